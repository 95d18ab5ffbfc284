"""Cells as they go into a file."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from logit_xl.cells.values import Cell, Grid
from logit_xl.formulas.sheets import Sheets
from logit_xl.workbooks.references import Ref

FORMAT_PROPERTY, FORMAT_VERSION = "logit_xl format", 1  # in every workbook, for later releases to read
ANY_HEADERS = "logit_xl_any_headers"  # a defined name that lets `fill` replace the table's columns
DATA_NOTE = "logit_xl note on these rows"  # the description of a text box that goes when the rows do
OUTGROWN = "⚠ More rows than fit here."

Reader = Callable[[Ref], Grid]  # the values in some cells once the workbook is calculated


@dataclass(frozen=True)
class Written:
    """A constant, or a formula with its stored result."""

    sheet: str
    row: int
    column: int
    value: Cell
    formula: str | None = None
    array: bool = False
    size: tuple[int, int] = (1, 1)  # of an array; its other cells follow as constants
    spills: bool = False


def reader_of(sheets: Sheets) -> Reader:
    return lambda ref: sheets.rows(ref.area)


def written_at(ref: Ref, value: Cell, formula: str | None = None, array: bool = False) -> Written:
    return Written(ref.sheet, ref.row, ref.column, value, formula, array)


def constants(corner: Ref, rows: Grid) -> Iterator[Written]:
    for row, values in enumerate(rows, corner.row):
        for column, value in enumerate(values, corner.column):
            yield Written(corner.sheet, row, column, value)
