"""The workbook as pyOpenVBA's formula engine reads it, part-way through a calculation."""

import math
from collections.abc import Iterator
from datetime import date, time, timedelta

from pyopenvba.formula._calc import values as engine
from pyopenvba.formula._calc.cells import CellError as EngineError
from pyopenvba.formula._calc.evaluator import TableShape
from pyopenvba.formula._calc.nodes import Node

from logit_xl import limits
from logit_xl.areas import LAST_COLUMN, LAST_ROW, Address, Area, split_sheet
from logit_xl.cells.values import Cell, CellError, Grid, serial_number
from logit_xl.formulas.spreadsheet import FormulaError, Refill, Results, Spreadsheet
from logit_xl.formulas.store import Places, Store
from logit_xl.formulas.syntax import calls_of, parse

_VAST = 1_000_000  # cells; a whole column is more
_SMALL = 1_000  # cells that any formula may read, whatever others have


class NotYetError(Exception):
    """The formula reads cells that must be calculated first."""

    def __init__(self, cells: list[Address]) -> None:
        self.cells = cells


def for_engine(cell: Cell) -> engine.Scalar:
    if isinstance(cell, float | str | bool):
        return cell
    if isinstance(cell, CellError):
        return EngineError(cell.code)
    if isinstance(cell, date | time | timedelta):
        return serial_number(cell)
    return engine.EMPTY if cell is None else float(cell)


def from_engine(value: engine.Scalar) -> Cell:
    if isinstance(value, EngineError):
        return CellError(value.code)
    if isinstance(value, float) and not math.isfinite(value):
        return CellError("#NUM!")
    return None if isinstance(value, engine.Empty) else value


def require_room(values: float) -> None:
    if values > limits.ROWS:
        raise FormulaError(f"works through more than {limits.ROWS:,} values.")


def area_of(area: engine.Area) -> Area:
    return Area(area.sheet, area.top, area.left, area.bottom, area.right)


class Sheets:
    epoch_1904, name, folder = False, "", None

    def __init__(self, book: Spreadsheet, extents: dict[Address, Area]) -> None:
        self.book = book
        self.refill = book.refill or Refill()
        self.results = Results()
        self.store = Store(book)
        self.pending = Places(extents.values())
        self.unknown = Places(self.refill.pivots)
        self.changed = Places(self.refill.changed)
        self.areas_read: set[Area] = set()
        self.cells_allowed = math.inf
        self.answers: dict[object, engine.Value] = {}
        for area in extents.values():
            self.store.use(area)
        self._sheets = {sheet.casefold(): sheet for sheet in book.sheets}
        self._names = {split_sheet(name.casefold()): text for name, text in book.names.items()}
        self._tables = {
            table.name.casefold(): TableShape(
                table.name,
                *table.area._replace(bottom=table.area.bottom + table.has_totals),
                1,
                table.has_totals,
                tuple(map(str, table.rows[0])),
            )
            for table in book.tables
        }

    def require_known(self, area: Area) -> None:
        self.areas_read.add(area)
        if waiting := self.pending.meeting(area):
            raise NotYetError(waiting)
        for cell in self.unknown.meeting(area):
            cause = self.results.absent.get(cell)
            raise FormulaError(cause.reason, cause.cell) if cause else FormulaError("reads a pivot table.")

    def rows(self, area: Area) -> Grid:
        """The area's cells, once they are all known. A vast area stops where its contents do."""
        self.require_known(area)
        return self.store.rows(self.store.used_part(area) if area.size > _VAST else area)

    def spend(self, cells: int) -> None:
        if cells > _SMALL:
            if cells > self.cells_allowed:
                raise FormulaError("would take too long to calculate here.")
            self.cells_allowed -= cells

    def cell(self, sheet: str, row: int, column: int) -> engine.Scalar:
        return for_engine(self.rows(Area(sheet, row, column, row, column))[0][0])

    def cells(self, area: engine.Area) -> Iterator[tuple[int, int, engine.Scalar]]:
        self.require_known(area_of(area))
        self.spend(self.store.used_part(area_of(area)).size)
        return ((row, column, for_engine(cell)) for row, column, cell in self.store.filled(area_of(area)))

    def used(self, sheet: str) -> tuple[int, int]:
        return self.store.used_part(Area(sheet, 1, 1, LAST_ROW, LAST_COLUMN))[3:]

    def sheet_key(self, name: str) -> str | None:
        return self._sheets.get(name.casefold())

    def sheet_order(self) -> list[str]:
        return list(self.book.sheets)

    def defined_name(self, name: str, sheet: str | None) -> Node | None:
        text = self._names.get((sheet and sheet.casefold(), name.casefold()))
        return None if text is None else parse(text)

    def table(self, name: str) -> TableShape | None:
        return self._tables.get(name.casefold())

    def table_at(self, sheet: str, row: int, column: int) -> TableShape | None:
        here = (one for one in self._tables.values() if one.sheet == sheet and one.top <= row <= one.bottom)
        return next((one for one in here if one.left <= column <= one.right), None)

    def formula_text(self, sheet: str, row: int, column: int) -> str | None:
        formula = self.book.formulas.get(Address(sheet, row, column))
        return formula.text if formula else None

    def row_hidden(self, sheet: str, row: int) -> bool:
        if (sheet, row) in self.refill.hidden_rows:  # a file does not say whether a filter hid it
            raise FormulaError("takes a subtotal over hidden rows.")
        return False

    row_filtered = row_hidden

    def subtotal(self, sheet: str, row: int, column: int) -> bool:
        return bool(calls_of(self.formula_text(sheet, row, column) or "", ["SUBTOTAL", "AGGREGATE"]))

    def spill(self, sheet: str, row: int, column: int) -> engine.Area | None:
        anchor = Address(sheet, row, column)
        self.require_known(anchor.block())
        grid = self.results.cells.get(anchor)
        return engine.Area(*anchor.block_of(grid)) if grid else None
