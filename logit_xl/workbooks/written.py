"""Cells as they go into a file."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from logit_xl.areas import Address
from logit_xl.cells.values import Cell, Grid
from logit_xl.formulas import CellFormula
from logit_xl.formulas.sheets import Sheets
from logit_xl.workbooks.references import Ref

FORMAT_PROPERTY, FORMAT_VERSION = "logit_xl format", 1  # in every workbook, for later releases to read
ANY_HEADERS = "logit_xl_any_headers"  # a defined name that lets `fill` replace the table's columns
REPORT = "logit_xl_report"  # names a cell among the look-ups of a report, and of no other workbook
LAID_OUT_FOR = "logit_xl_layout"  # names a cell with the kind of model, unless that is the usual one
MOST_LEVELS = "logit_xl_most_levels"  # names a cell with the room that there is for an outcome's levels
DATA_NOTE = "logit_xl note on these rows"  # the description of a text box that goes when the rows do
OUTGROWN = "⚠ More rows than fit here."

Reader = Callable[[Ref], Grid]  # the values in some cells once the workbook is calculated


@dataclass(frozen=True)
class Written:
    """A constant, or a formula with its stored result."""

    place: Address
    value: Cell
    formula: CellFormula | None = None  # an array's other cells follow as constants


def reader_of(sheets: Sheets) -> Reader:
    return lambda ref: sheets.rows(ref.area)


def written_at(ref: Ref, value: Cell, formula: str | None = None, array: bool = False) -> Written:
    return Written(ref.start, value, CellFormula(formula, (1, 1) if array else None) if formula else None)


def constants(corner: Ref, rows: Grid) -> Iterator[Written]:
    for row, values in enumerate(rows, corner.row):
        for column, value in enumerate(values, corner.column):
            yield Written(Address(corner.sheet, row, column), value)
