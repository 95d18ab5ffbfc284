"""The workbook's columns that the new data lack: those that a report can do without, and the rest."""

from collections.abc import Iterator, Sequence

from pyopenvba.formula._calc.nodes import StructuredReference

from logit_xl.areas import Area
from logit_xl.cells.table import read_table
from logit_xl.cells.values import Grid
from logit_xl.cells.words import name_key
from logit_xl.choices import ForCommand
from logit_xl.errors import LogitError, Part, listed, quoted
from logit_xl.files.package import TablePart
from logit_xl.fill.destination import Matched
from logit_xl.fill.mentions import mentions, named_areas
from logit_xl.fill.model_cells import Settings, text_in
from logit_xl.fill.renames import likely_renames, offer
from logit_xl.fill.template import TemplateFile
from logit_xl.formulas.syntax import calls_of, nodes_in
from logit_xl.functions import FUNCTIONS
from logit_xl.language.option_reading import read_options
from logit_xl.language.option_text import split_options
from logit_xl.terms.choosing import choose_formula
from logit_xl.workbooks.portable.workings import WORKINGS_SHEET


def left_empty(
    template: TemplateFile, table: TablePart, new: Matched, given: Grid, settings: Settings
) -> list[Part]:
    """The caution for absent columns that nothing reads. Any other absent column is refused."""
    if not new.absent:
        return []
    old = [new.rows[0], *template.sheets[table.area.sheet].rows(table.area)[1:]]
    renames = [one for one in likely_renames(old, given) if name_key(one.old) in map(name_key, new.absent)]
    modelled = _modelled(template, old, settings)
    needed = new.absent
    if modelled is not None:
        read = {*modelled, *_read_by_formulas(template, table, list(map(str, old[0])))}
        needed = [name for name in needed if name_key(name) in set(map(name_key, read))]
    if not needed:
        names = listed(map(quoted, new.absent))
        return [f"Left empty: {names}, which the data lack and the model does not use.", *offer(renames)]
    parts: list[Part] = [f"The workbook needs {listed(map(quoted, needed))}, which the data lack."]
    parts += offer(renames)
    if unmatched := set(map(name_key, needed)) - {name_key(one.old) for one in renames}:
        if spare := [name for name in new.unused if name not in (one.new for one in renames)]:
            parts += [f" The data also have {listed(map(quoted, spare))}"]
            parts += [ForCommand(': match one with --rename "Old=New"'), "."]
        if modelled and name_key(modelled[0]) not in unmatched:
            parts += [ForCommand(" To do without a column, give a --model and --options that leave it out.")]
        elif len(needed) == 1:
            parts += [ForCommand(" To score rows that have no outcome yet, use logit-xl predict.")]
    raise LogitError(*parts)


def _modelled(template: TemplateFile, old: Grid, settings: Settings) -> Sequence[str] | None:
    """The columns that a report's model reads in the old rows, the outcome first. None if that is unknown."""
    if not all(map(template.area_named, ("Model", "ModelText", "Options"))):
        return None
    typed = {template.area_named(place): text for place, text in settings}
    model, options = (
        typed.get(template.area_named(n), text_in(template, n)) for n in ("ModelText", "Options")
    )
    try:
        table = read_table(old)
        chosen = read_options(split_options(options), table)
        formula = choose_formula(model, table, chosen)[0]
    except LogitError:
        return None
    return [*formula.outcome_columns, *formula.predictors, *chosen.columns_read]


def _read_by_formulas(template: TemplateFile, table: TablePart, header: Sequence[str]) -> Iterator[str]:
    """The columns that the user's own formulas read. A sum of the whole table is our note on its rows."""
    named, model, whole = named_areas(template), template.area_named("Model"), table.area
    places = {name_key(name): column for name, column in zip(header, whole.columns, strict=True)}

    def columns_of(node: StructuredReference) -> Area:
        left, right = sorted(places.get(name_key(end or ""), whole.left) for end in (node.first, node.last))
        return whole._replace(left=left, right=right)

    for sheet in (sheet for sheet in template.sheets.values() if sheet.name != WORKINGS_SHEET):
        for cell, formula in sheet.formulas.items():
            if cell.block() == model or not formula.text:
                continue
            by_name = [n for n in nodes_in(formula.text) if isinstance(n, StructuredReference) and n.first]
            areas = [
                columns_of(n) for n in by_name if name_key(n.table or table.name) == name_key(table.name)
            ]
            for area, _, is_list in mentions(formula.text, cell, named):
                shared = area.overlap(whole)
                is_part = shared and shared.columns != whole.columns
                if shared and (is_part or is_list or calls_of(formula.text, FUNCTIONS)):
                    areas.append(shared)
            yield from (header[column - whole.left] for area in areas for column in area.columns)
