"""Draws one described sheet: looks, cells and drop-downs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, time, timedelta
from typing import Any

from xlsxwriter.worksheet import Worksheet

from logit_xl import limits
from logit_xl.cells.values import BAD_VALUE, ERROR_CODES, Cell, CellError, serial_number
from logit_xl.errors import LogitError
from logit_xl.workbooks.contents import Entry, Input
from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.references import Ref, fits_excel, seen_from
from logit_xl.workbooks.styles import HEADER_OVER, Look, look_of
from logit_xl.workbooks.written import Written

Formats = Callable[[Look], Any]  # a look as one of the workbook's formats
Looks = dict[tuple[int, int], Look]


class _EmptyText(str):
    """Empty text that does not equal "", for which XlsxWriter would store no result."""

    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        return False


def storable(error: CellError) -> str:
    """An error's code in a file, which holds the newer ones, such as #SPILL!, as #VALUE!."""
    return error.code if error.code in ERROR_CODES[:7] else BAD_VALUE.code


def looks_of(entries: Iterable[Entry]) -> Looks:
    looks: Looks = {}
    for entry in entries:
        for row, column in entry.ref.offsets():
            over = HEADER_OVER if entry.shape == "table" and row == 0 else ""
            place = (entry.ref.row + row, entry.ref.column + column)
            looks[place] = look_of(over + entry.style(column), isinstance(entry.content, Input))
    return looks


def write_constant(page: Worksheet, row: int, column: int, value: Cell, look: Any = None) -> None:
    """Write a value at a row and column that count from 0. Text stays text whatever it starts with."""
    if isinstance(value, str):
        limits.require(len(value), limits.TEXT_LENGTH, "characters in a cell", "Shorten it, or leave it out.")
        page.write_string(row, column, value, look)
    elif isinstance(value, date | time | timedelta):
        page.write_number(row, column, serial_number(value), look)
    elif isinstance(value, CellError):
        page.write_error(row, column, storable(value), look)
    else:
        page.write(row, column, value, look)


def write_cell(page: Worksheet, cell: Written, look: Any = None) -> None:
    row, column = cell.place.row - 1, cell.place.column - 1
    if cell.formula is None:
        write_constant(page, row, column, cell.value, look)
        return
    value = storable(cell.value) if isinstance(cell.value, CellError) else cell.value
    formula = seen_from(cell.place.sheet, cell.formula.text)
    if not fits_excel(formula):
        raise LogitError(f"The formula for {cell.place} is too long for Excel.")
    arguments = (formula, look, _EmptyText() if value in ("", None) else value)
    if size := cell.formula.size:
        write = page.write_dynamic_array_formula if cell.formula.spills else page.write_array_formula
        write(row, column, row + size[0] - 1, column + size[1] - 1, *arguments)
    else:
        page.write_formula(row, column, *arguments)


def draw_cells(
    page: Worksheet, entries: Sequence[Entry], looks: Looks, cells: Iterable[Written], formats: Formats
) -> None:
    for entry in entries:
        if entry.shape == "merged":
            page.merge_range(*entry.ref.corners, "", formats(looks[entry.ref.row, entry.ref.column]))
    for (row, column), look in looks.items():
        page.write_blank(row - 1, column - 1, None, formats(look))
    for cell in cells:
        look = looks.get((cell.place.row, cell.place.column), {})
        write_cell(page, cell, formats(look))


def set_up_page(page: Worksheet, sheet: Sheet, heights: Mapping[int, float]) -> None:
    for column, width in enumerate(sheet.widths):
        page.set_column(column, column, width)
    for row, height in heights.items():
        page.set_row(row - 1, height)
    if sheet.hidden:
        page.hide()
    page.hide_gridlines(2)
    page.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})  # as in a printed table


def add_drop_down(page: Worksheet, ref: Ref, choices: Ref) -> None:
    # Only a warning: new data may bring a level that the list lacks.
    message = {"error_type": "warning", "error_message": "That value is not in the list."}
    page.data_validation(*ref.corners, {"validate": "list", "source": f"={choices.address}", **message})
