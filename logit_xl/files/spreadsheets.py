"""One sheet of an xlsx, xlsm, xls or ods file, through calamine."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import date, timedelta
from itertools import chain
from pathlib import Path
from typing import Any

import python_calamine as calamine

from logit_xl import limits
from logit_xl.cells.values import BAD_VALUE, ERROR_CODES, NO_STORED_RESULT, Cell, CellError
from logit_xl.errors import LogitError, listed, quoted, suggestion
from logit_xl.files import filters, uncalculated
from logit_xl.files.areas import Area
from logit_xl.files.package import Package, damaged, open_package

SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
_MOST_CELLS = 100_000_000  # calamine's own limit, empty cells between the corners included
_MOST_NOTE_ROWS = 4
_PLAIN = {float, int, str, bool, type(None)}
_TOO_WIDE = "Delete whatever lies far below or beside the data."
_PHANTOM_LEAP_DAY = date(1900, 2, 28)  # calamine's reading of both day 59 and day 60


@contextmanager
def _opened(path: Path, tables: bool = False) -> Iterator[tuple[calamine.CalamineWorkbook, Package | None]]:
    with nullcontext() if path.suffix.lower() == ".xls" else open_package(path) as package:
        try:
            with calamine.CalamineWorkbook.from_path(path, load_tables=tables) as book:
                yield book, package
        except calamine.CalamineError as error:
            if "Cell limit" in str(error):
                raise LogitError(f"A sheet spans more than {_MOST_CELLS:,} cells. {_TOO_WIDE}") from error
            raise damaged(path, error) from error


def _sheet(book: calamine.CalamineWorkbook, wanted: str | None, merges: bool) -> calamine.CalamineSheet:
    """The sheet asked for; else the one called Data; else the only one that shows more than notes."""
    tabs = [tab for tab in book.sheets_metadata if tab.typ == calamine.SheetTypeEnum.WorkSheet]
    for tab in tabs:
        if tab.name.casefold() == (wanted or "Data").casefold():
            return book.get_sheet_by_name(tab.name, load_merged_cells=merges)
    if wanted:
        raise LogitError(f"No sheet {quoted(wanted)}. {suggestion(wanted, book.sheet_names)}")
    shown = [tab.name for tab in tabs if tab.visible == calamine.SheetVisibleEnum.Visible]
    sheets = [book.get_sheet_by_name(name, load_merged_cells=merges) for name in shown]
    filled = [sheet for sheet in sheets if sheet.end] or sheets[:1]
    filled = [sheet for sheet in filled if sheet.width > 1 and sheet.height > _MOST_NOTE_ROWS] or filled
    if len(filled) != 1:
        names = listed((quoted(sheet.name) for sheet in filled or tabs), last="or")
        raise LogitError(f"Which sheet holds the data? Add --sheet with {names}.")
    return filled[0]


def _cell(value: Any, excel: bool) -> Cell:
    if type(value) is calamine.CellError:  # Calc has its own codes, such as Err:502
        return CellError(value.value) if value.value in ERROR_CODES else BAD_VALUE
    # Excel counts a 29 February 1900, so a small number formatted as a date or time would come out one high.
    if excel and isinstance(value, date) and value.year == 1900 and value.month < 3:
        if value.toordinal() == _PHANTOM_LEAP_DAY.toordinal():
            return "59 or 60, formatted as a date"
        return value - timedelta(days=1)
    return value


def _fill_merged(rows: list[list[Cell]], sheet: calamine.CalamineSheet) -> None:
    """A cell merged down several rows stands for each. Left blank, all but the first would be left out."""
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row) and row.count(None) < len(row):
                row[left] = rows[top][left]


def read_sheet(path: Path, wanted: str | None) -> tuple[list[list[Cell]], list[int]]:
    """Every row from A1, and the numbers of those that a filter hides."""
    with _opened(path) as (book, package):
        excel = path.suffix.lower() != ".ods"
        sheet = _sheet(book, wanted, merges=excel)
        find = uncalculated.in_xlsx if excel else uncalculated.in_ods
        places = find(package, sheet.name) if package else []
        corners = [*places, [index + 1 for index in sheet.end or (0, 0)]]
        height, width = (max(counts) for counts in zip(*corners, strict=True))
        limits.require(height * width, _MOST_CELLS, "cells from A1 to the sheet's last cell", _TOO_WIDE)
        hidden = (filters.in_xlsx if excel else filters.in_ods)(package, sheet.name) if package else []
        rows: list[list[Any]] = sheet.to_python(
            skip_empty_area=False, preserve_errors=True, empty_as_none=True
        )
    if not set(map(type, chain.from_iterable(rows))) <= _PLAIN:
        rows = [[cell if type(cell) in _PLAIN else _cell(cell, excel) for cell in row] for row in rows]
    if places:
        rows = [row + [None] * (width - len(row)) for row in rows + [[]] * (height - len(rows))]
    for row, column in places:
        rows[row - 1][column - 1] = CellError(NO_STORED_RESULT)
    if excel:
        _fill_merged(rows, sheet)
    return rows, hidden


def find_table(path: Path, name: str) -> Area | None:
    """Where an Excel table lies, from its header to its last row of data."""
    if path.suffix.lower() not in (".xlsx", ".xlsm"):
        return None
    with _opened(path, tables=True) as (book, _):
        for found in book.table_names or ():
            if found.casefold() == name.casefold():
                table = book.get_table_by_name(found)
                if table.start and table.end:
                    (top, left), (bottom, right) = table.start, table.end
                    return Area(table.sheet, max(top, 1), left + 1, bottom + 1, right + 1)
    return None
