"""The steps of a fill. Each either succeeds or names what stands in its way, before anything is written."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from logit_xl.areas import Address, Area
from logit_xl.cells.table import Table
from logit_xl.cells.words import name_key
from logit_xl.errors import LogitError, Part, damaged, listed, quoted
from logit_xl.files.package import TablePart, open_package
from logit_xl.fill import copies, levels, pivots, portable
from logit_xl.fill.absent import left_empty
from logit_xl.fill.coded import rows_for
from logit_xl.fill.columns import with_new_columns
from logit_xl.fill.destination import find_table, header_of, match_columns
from logit_xl.fill.draft import Draft
from logit_xl.fill.findings import rank_findings
from logit_xl.fill.heights import fit_rows
from logit_xl.fill.layout import main_model, renew_outcomes, require_layout
from logit_xl.fill.model_cells import Settings, model_settings
from logit_xl.fill.own_rows import as_it_stands, keep_rows
from logit_xl.fill.predictors import renew_predictors
from logit_xl.fill.refusals import new_refusals
from logit_xl.fill.renames import likely_renames, offer, read_renames, renamed
from logit_xl.fill.resizing import Resize
from logit_xl.fill.rows import replace_rows
from logit_xl.fill.settings import add_saved_weight, renew_orders, set_cells
from logit_xl.fill.template import TemplateFile
from logit_xl.formulas import calculate
from logit_xl.formulas.sheets import Sheets
from logit_xl.formulas.spreadsheet import Results
from logit_xl.formulas.syntax import outer_call
from logit_xl.functions import FUNCTIONS
from logit_xl.held import DataFile
from logit_xl.workbooks.portable.record import ResultBlock

_MOST_CAUSES = 10


@dataclass(frozen=True)
class Request:
    """What is to change in the workbook."""

    data: Table | None = None  # without it, the rows that are there are fitted again
    table: str | None = None
    renames: Sequence[str] = ()  # each `Old=New`
    models: Sequence[str] = ()
    options: str | None = None
    settings: Sequence[tuple[str, str]] = ()


@dataclass(frozen=True)
class Filled:
    data: Table
    cautions: list[str | LogitError]  # the latter, for one that offers flags


@dataclass(frozen=True)
class _Placed:
    """The draft with its rows in place, and what placing them came to."""

    draft: Draft
    data: Table
    settings: Settings
    resizes: list[Resize] = field(default_factory=list)
    cautions: list[str | LogitError] = field(default_factory=list)
    hints: list[Part] = field(default_factory=list)  # to add if a model is refused


def _settings(template: TemplateFile, request: Request, header: Sequence[str]) -> Settings:
    return [*model_settings(template, request.models, request.options, header), *request.settings]


def _own_rows(template: TemplateFile, table: TablePart, request: Request, source: DataFile) -> _Placed:
    table = as_it_stands(template, table)
    draft, data = keep_rows(template, table, source)
    return _Placed(draft, data, _settings(template, request, data.names))


def _new_rows(
    template: TemplateFile, old: TablePart, request: Request, data: Table, source: DataFile
) -> _Placed:
    sheet = template.sheets[old.area.sheet]
    header = list(map(str, header_of(sheet, old.area)))
    renames = read_renames(request.renames, header, data)
    data = renamed(data, renames)
    settings = _settings(template, request, data.names)
    rows, texts = rows_for(template, old.area, data, [*request.models, *(text for _, text in settings)])
    table = with_new_columns(template, old, rows, [look.hidden for look in data.given.looks])
    new = match_columns(template.sheets[table.area.sheet], table.area, rows)
    emptied = left_empty(template, table, new, rows, settings)
    draft = Draft(template, table, new.rows)
    resizes, left_behind = replace_rows(draft, table, new)

    cautions: list[str | LogitError] = []
    hints: list[Part] = []
    if renames:
        pairs = (f"{quoted(one.old)} holds the data's {quoted(one.new)}" for one in renames)
        cautions.append(f"The workbook keeps its headers: {listed(pairs)}.")
    if new.unused:
        cautions.append(f"Not used: the data's {listed(map(quoted, new.unused))}.")
        if any(name_key(name) in name_key(text) for name in new.unused for _, text in settings):
            hints += [" A workbook keeps its columns. For a model with a new one, use logit-xl report."]
    if table is not old:
        cautions.append(f"The workbook's columns are now {listed(map(quoted, new.rows[0]), most=12)}.")
        if 2 * sum(map(data.has, header)) > len(header):  # else they are other data altogether
            hints += offer(likely_renames(sheet.rows(old.area), rows))
    cautions += [LogitError(*emptied)] if emptied else []
    return _Placed(
        draft, data, settings, resizes, [*cautions, *_left_behind(left_behind, source), *texts], hints
    )


def fill(source: DataFile, request: Request, target: Path | BinaryIO, step: Callable[[str], None]) -> Filled:
    """Write to `target` the workbook `source`, changed as requested and recalculated."""
    if source.suffix.lower() not in (".xlsx", ".xlsm"):
        raise LogitError(f"{quoted(source.name)} is not an xlsx or xlsm workbook. Save it as one.")
    with open_package(source) as package:
        step("Reading the workbook")
        try:
            template = TemplateFile(package)
        except LogitError:
            raise
        except (ValueError, IndexError) as error:  # a number in its XML that is none, or points nowhere
            raise damaged(source, error) from error
        table = find_table(template, request.table)
        if request.data is None:
            placed = _own_rows(template, table, request, source)
        else:
            placed = _new_rows(template, table, request, request.data, source)
        draft, resizes = placed.draft, placed.resizes
        blocks = portable.take_out_blocks(draft)
        rank_findings(draft)
        set_cells(draft, placed.settings)
        resets: list[str | LogitError] = [*renew_orders(draft, placed.data)]
        add_saved_weight(draft, placed.data)
        stale = pivots.empty_stale(draft, resizes)

        step("Recalculating")
        emptied = [area for pivot in stale for area in pivots.room_of(draft, pivot)]
        book = draft.spreadsheet(emptied, blocks)
        if model := main_model(draft, book):
            require_layout(draft, model.fit)
            resets += levels.renew_levels(draft, book, model)
            resets += [*renew_predictors(draft, book, model.fit), *renew_outcomes(draft, book, model.fit)]
        calculation = _calculated(draft, blocks, emptied)
        levels.clear_old_journal(draft, calculation)
        results = calculation.results
        cautions = [*placed.cautions, *resets, *new_refusals(draft, calculation, placed.hints)]
        spills = draft.store(results)
        if blocks:
            portable.store_blocks(draft, blocks, calculation)
        fit_rows(draft, calculation)
        if results.absent:
            template.calculate_on_opening()
        pivots.forget_old_rows(draft, stale, calculation)
        if request.data is not None:
            copies.drop_note_on_rows(template)
        copies.refresh_drawings(template, calculation, resizes + spills)
        cautions += _not_calculated(results, stale)

        step("Writing")
        template.save(target)
    return Filled(placed.data, [*cautions, *placed.data.notes])


def _left_behind(cells: list[Address], source: DataFile) -> list[str]:
    advice = f"They belonged to the old rows, and are still in {quoted(source.name)}."
    places = listed(sorted(set(cells)), most=6)
    return [f"Left behind: the notes, links and one-off entries in {places}. {advice}"] if cells else []


def _not_calculated(results: Results, stale: list[pivots.Pivot]) -> list[str]:
    """What is blank until a spreadsheet program has opened the workbook, and why."""
    causes: dict[str, list[Address]] = {}
    for cell, cause in sorted(results.absent.items()):
        causes.setdefault(cause.reason, []).append(cell)
    first = {reason: results.absent[cells[0]] for reason, cells in causes.items()}
    lines = [f"{listed(cells, most=3)}. {first[reason]}" for reason, cells in causes.items()]
    lines += [f"The pivot table {quoted(pivot.name)} on {quoted(pivot.areas[0].sheet)}." for pivot in stale]
    opening = (
        "These have no stored result. Your spreadsheet works them out on opening, once editing is enabled:"
    )
    more = [f"and {len(lines) - _MOST_CAUSES:,} more."] * (len(lines) > _MOST_CAUSES)
    return [opening, *(f"  {line}" for line in lines[:_MOST_CAUSES] + more)] if lines else []


def _calculated(draft: Draft, blocks: list[ResultBlock], emptied: list[Area]) -> Sheets:
    """The calculated sheets. A fixed array too small for one of our tables grows, and they are redone."""
    while True:
        calculation = calculate(draft.spreadsheet(emptied, blocks))
        unfitted = calculation.results.unfitted
        growing = [cell for cell in unfitted if outer_call(draft.formulas[cell].text) in FUNCTIONS]
        for cell in growing:
            draft.resize_array(unfitted[cell], f"The result of {cell}")
        if not growing:
            return calculation
