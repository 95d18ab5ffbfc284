"""Finds the template's table of data, and matches the new columns to it."""

from collections.abc import Iterator
from dataclasses import dataclass

from pyopenvba.formula._calc.nodes import render

from logit_xl.areas import Address, Area
from logit_xl.cells.values import Cell, Grid
from logit_xl.cells.words import name_key
from logit_xl.choices import ForCommand
from logit_xl.errors import LogitError, listed, quoted, suggestion
from logit_xl.files.package import TablePart
from logit_xl.fill.cell_xml import as_text
from logit_xl.fill.template import TemplateFile
from logit_xl.fill.worksheet import Worksheet
from logit_xl.formulas.syntax import calls_of
from logit_xl.functions import FUNCTIONS
from logit_xl.workbooks.portable.record import RECORD_SHEET

_TAKE_DATA = [name for name, function in FUNCTIONS.items() if function.arguments[0].name == "data"]


@dataclass(frozen=True)
class Matched:
    rows: list[list[Cell]]  # the template's header, then the new rows in its order of columns
    calculated: list[int]  # the sheet's columns that keep their formula
    unused: list[str]  # columns of the new data that have no place
    absent: list[str]  # columns of the workbook that the new data lack, and leave empty


def find_table(template: TemplateFile, name: str | None) -> TablePart:
    """The table asked for; else the only one, or the one called Data; else the range that the models read."""
    names = [table.name for table in template.tables]
    for table in template.tables:
        if table.name.casefold() == (name or "Data").casefold() or (not name and len(names) == 1):
            return table
    if name:
        raise LogitError(f"The workbook has no table {quoted(name)}. {suggestion(name, names)}".strip())
    if names:
        raise LogitError(
            "Which table holds the data?",
            ForCommand(f" Add --table with {listed(map(quoted, names), last='or')}."),
        )
    if RECORD_SHEET in template.sheets:
        raise LogitError("The workbook has no table of data to fill. Make it anew with logit-xl report.")
    if len(ranges := set(_ranges_modelled(template))) != 1:
        raise LogitError(
            "The workbook has no table of data to fill. Select its data, choose Insert > Table, and save it."
        )
    area = ranges.pop()
    sheet = template.sheets[area.sheet]
    filled = [cell.row for cell in (*sheet.values, *sheet.formulas) if area.holds(cell)] or [area.top]
    used = area._replace(top=min(filled), bottom=max(*filled, min(filled) + 1))
    return TablePart(str(area), None, used)


def _ranges_modelled(template: TemplateFile) -> Iterator[Area]:
    for sheet in template.sheets.values():
        for call in (call for one in sheet.formulas.values() for call in calls_of(one.text, _TAKE_DATA)):
            area = template.area_named(render(call.args[0]), sheet.name) if call.args else None
            if area and len(area.rows) > 1 and area.sheet in template.sheets:
                yield area


def header_of(sheet: Worksheet, area: Area) -> list[Cell]:
    return list(map(as_text, sheet.rows(area._replace(bottom=area.top))[0]))


def match_columns(sheet: Worksheet, area: Area, data: Grid) -> Matched:
    header = header_of(sheet, area)
    given = [str(name or f"Column {at}") for at, name in enumerate(data[0], 1)]
    keys = [name_key(name) for name in given]
    places: list[int | None] = []
    calculated, missing = [], []
    for column, name in zip(area.columns, map(str, header), strict=True):
        has_formula = [Address(area.sheet, row, column) in sheet.formulas for row in area.rows[1:]]
        found = keys.count(name_key(name))
        if all(has_formula) or (2 * sum(has_formula) >= len(has_formula) and not found):
            calculated.append(column)
        elif found > 1:
            raise LogitError(
                f"The header {quoted(name)} is repeated in the data. Give each column its own name."
            )
        elif name and not found:
            missing.append(name)
        places.append(keys.index(name_key(name)) if found and column not in calculated else None)
    unused = [name for place, name in enumerate(given) if place not in places]
    rows = [[None if place is None else row[place] for place in places] for row in data[1:]]
    return Matched([header, *rows], calculated, unused, missing)
