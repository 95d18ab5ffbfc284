"""The rows that a workbook already holds, for a refit that leaves them and all their notes where they are."""

from dataclasses import replace
from datetime import date, time, timedelta
from itertools import count, takewhile

from logit_xl.areas import Address
from logit_xl.cells.table import Table, read_table
from logit_xl.cells.values import Range
from logit_xl.files.package import TablePart
from logit_xl.files.spreadsheets import read_sheet
from logit_xl.fill.columns import with_headers
from logit_xl.fill.destination import header_of
from logit_xl.fill.draft import Draft
from logit_xl.fill.template import TemplateFile
from logit_xl.held import DataFile
from logit_xl.workbooks.data_sheet import distinct_headers
from logit_xl.workbooks.description import DATA_SHEET, DATA_TABLE


def as_it_stands(template: TemplateFile, table: TablePart) -> TablePart:
    """Our Data table, fitted to the cells that have been pasted over it. Calc does not resize one."""
    old, sheet = table.area, template.sheets[table.area.sheet]
    if (
        (table.name, old.sheet) != (DATA_TABLE, DATA_SHEET)
        or table.has_totals
        or not template.area_named("Model")
    ):
        return table
    headed = takewhile(lambda at: Address(old.sheet, old.top, at) in sheet.values, count(old.left))
    within = (cell.column for cell in sheet.values if old.holds(cell))
    right = max([old.left, *headed, *within])
    bottom = max([old.top + 1, *(cell.row for cell in sheet.values if old.left <= cell.column <= right)])
    area = old._replace(right=right, bottom=bottom)
    if area == old:
        return table
    cells = zip(area.columns, header_of(sheet, area), strict=True)
    names = distinct_headers([str(name or f"Column {at}") for at, name in cells])
    for cell, name in zip(area._replace(bottom=area.top).addresses(), names, strict=True):
        sheet.write(cell, name)
        sheet.values[cell] = name
    return with_headers(template, replace(table, area=area), names)


def keep_rows(template: TemplateFile, table: TablePart, source: DataFile) -> tuple[Draft, Table]:
    """A draft on the table's own rows, and those rows as data."""
    area, sheet = table.area, template.sheets[table.area.sheet]
    rows = [header_of(sheet, area), *sheet.rows(area)[1:]]
    for row, typed in zip(rows[1:], read_sheet(source, area.sheet, area).rows[1:], strict=False):
        for place, read in enumerate(typed):  # only the reader knows a date by its format
            row[place] = read if isinstance(read, date | time | timedelta) else row[place]
    data = read_table(Range([list(row) for row in rows], area.top))
    for cell, formula in sheet.formulas.items():
        for result in filter(area.holds, formula.extent(cell).addresses()):
            rows[result.row - area.top][result.column - area.left] = None
    draft = Draft(template, table, rows)
    _, formulas = draft.take_out([area])
    draft.formulas |= formulas
    return draft, data
