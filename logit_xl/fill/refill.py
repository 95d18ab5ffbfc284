"""The steps of a fill. Each either succeeds or names what stands in its way, before anything is written."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from logit_xl.areas import Address, Area
from logit_xl.cells.table import Table
from logit_xl.cells.values import Cell, CellError
from logit_xl.errors import LogitError, damaged, listed, quoted
from logit_xl.files.package import open_package
from logit_xl.fill import copies, landmarks, levels, pivots, portable
from logit_xl.fill.coded import rows_for
from logit_xl.fill.columns import with_new_columns
from logit_xl.fill.destination import find_table, match_columns
from logit_xl.fill.draft import Draft
from logit_xl.fill.rows import replace_rows
from logit_xl.fill.settings import add_saved_weight, renew_orders, set_cells
from logit_xl.fill.template import TemplateFile
from logit_xl.formulas import calculate
from logit_xl.formulas.sheets import Sheets
from logit_xl.formulas.spreadsheet import Results
from logit_xl.formulas.syntax import outer_call
from logit_xl.functions import FUNCTIONS
from logit_xl.functions.sheet import REFUSAL_MARK
from logit_xl.workbooks.portable.record import ResultBlock

_MOST_CAUSES = 10


@dataclass(frozen=True)
class Filled:
    rows: int
    cautions: list[str]


def fill(
    source: Path,
    data: Table,
    target: Path,
    table_name: str | None,
    settings: Sequence[tuple[str, str]],
    step: Callable[[str], None],
) -> Filled:
    """Write to `target` the workbook `source` with `data` in its table."""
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
        old_table = find_table(template, table_name)
        rows, texts = rows_for(template, old_table.area, data, [text for _, text in settings])
        table = with_new_columns(template, old_table, rows, [look.hidden for look in data.given.looks])
        new = match_columns(template.sheets[table.area.sheet], table.area, rows)
        draft = Draft(template, table, new.rows)
        resizes, left_behind = replace_rows(draft, table, new)
        blocks = portable.take_out_blocks(draft)
        set_cells(draft, settings)
        resets = renew_orders(draft, data)
        add_saved_weight(draft, data)
        stale = pivots.empty_stale(draft, resizes)

        step("Recalculating")
        emptied = [area for pivot in stale for area in pivots.room_of(draft, pivot)]
        resets += levels.renew_levels(draft, draft.spreadsheet(emptied, blocks))
        calculation = _calculated(draft, blocks, emptied)
        levels.clear_old_journal(draft, calculation)
        results = calculation.results
        refusals = _new_refusals(template, calculation)
        cautions = [*_left_behind(left_behind, source), *resets, *refusals, *texts]
        spills = draft.store(results)
        if blocks:
            portable.store_blocks(draft, blocks, calculation)
        if results.absent:
            template.calculate_on_opening()
        pivots.forget_old_rows(draft, stale, calculation)
        copies.drop_note_on_rows(template)
        copies.refresh_drawings(template, calculation, resizes + spills)
        cautions += _not_calculated(results, stale)

        step("Writing")
        template.save(target)
    if table is not old_table:
        cautions.insert(0, f"The workbook's columns are now {listed(map(quoted, new.rows[0]), most=12)}.")
    if new.unused:
        cautions.insert(0, f"Not used: the data's {listed(map(quoted, new.unused))}.")
    return Filled(len(new.rows) - 1, cautions)


def _left_behind(cells: list[Address], source: Path) -> list[str]:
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


def _is_refusal(value: Cell) -> bool:
    return isinstance(value, CellError) or (isinstance(value, str) and value.startswith(REFUSAL_MARK))


def _new_refusals(template: TemplateFile, calculation: Sheets) -> list[str]:
    """What the new data make go wrong. A refused model, or a table cut short, stops the fill."""
    book, results = calculation.book, calculation.results
    cells: dict[str, list[Address]] = {}
    for cell, rows in results.cells.items():
        shown = rows[0][0]
        if landmarks.says_outgrown(shown):
            raise LogitError(
                f"The table above {cell} now needs more rows than it has. "
                "Make a new workbook with logit-xl report."
            )
        if _is_refusal(shown) and not _is_refusal(template.sheets[cell.sheet].values.get(cell)):
            refusal = results.refusals.get(cell)
            message = refusal.worded() if refusal else str(shown).removeprefix(REFUSAL_MARK)
            if refusal and outer_call(book.formulas[cell].text) in ("LOGIT_MODEL", "LOGIT_FIT"):
                header = book.tables[0].corner.row
                counting = f" (The header counts as row {header}.)" if refusal.place else ""
                names = [name for name in ("Outcome", "ModelText") if name in template.names()]
                advice = f' To change the model, add --set "{names[0]}=...".' if names else ""
                raise LogitError(
                    f"The model in {cell} cannot be fitted to the new data. {message}{counting}{advice}"
                )
            cells.setdefault(message, []).append(cell)
    return [f"See {listed(places, most=3)}: {message}" for message, places in cells.items()]
