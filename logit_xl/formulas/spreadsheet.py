"""What a calculation is given, and what it gives back."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from logit_xl.areas import Address, Area
from logit_xl.cells.values import Cell, Grid
from logit_xl.errors import LogitError


class FormulaError(LogitError):
    """A formula cannot be calculated here. The message goes on from "the formula ..."."""

    def __init__(self, reason: str, cell: Address | None = None) -> None:
        super().__init__(f"The formula{f' in {cell}' if cell else ''} {reason}")
        self.reason = reason
        self.cell = cell

    def needed_by(self, reader: Address) -> "FormulaError":
        """The refusal of a logit_xl formula that reads this one's result."""
        advice = "Replace that formula with its values, or with one that can be calculated."
        return FormulaError(f"needs {self.cell}, whose formula {self.reason} {advice}", reader)


@dataclass(frozen=True)
class CellFormula:
    """A formula as it stands in its cell, in a file or in a calculation."""

    text: str
    size: tuple[int, int] | None = None  # the rows and columns of an array formula; None for an ordinary one
    spills: bool = False  # then it finds its own size, and `size` is the last one
    attributes: tuple[tuple[str, str], ...] = ()  # what else its file says of it, to be written back

    def extent(self, cell: Address) -> Area:
        return cell.block(*self.size or (1, 1))


@dataclass(frozen=True)
class SheetTable:
    name: str
    corner: Address
    rows: Grid  # the header first
    has_totals: bool = False  # the totals row is not among `rows`

    @cached_property
    def area(self) -> Area:
        return self.corner.block_of(self.rows)


@dataclass(frozen=True)
class Refill:
    """How a saved workbook has changed. A result that cannot be had here is then kept, or left absent."""

    changed: Sequence[Area] = ()
    pivots: Sequence[Area] = ()  # emptied, until a spreadsheet program refreshes them
    hidden_rows: Collection[tuple[str, int]] = ()
    stored: Mapping[Address, Grid] = field(default_factory=dict)  # each stands unless it reads a change


@dataclass(frozen=True)
class Spreadsheet:
    sheets: Sequence[str]
    values: Mapping[Address, Cell] = field(default_factory=dict)
    formulas: Mapping[Address, CellFormula] = field(default_factory=dict)
    tables: Sequence[SheetTable] = ()
    names: Mapping[str, str] = field(default_factory=dict)  # "Name", or "Sheet!Name" for one sheet only
    data: Mapping[str, object] = field(default_factory=dict)  # on no sheet, for our functions alone
    refill: Refill | None = None  # without it, a formula that cannot be calculated is refused


@dataclass(frozen=True)
class Results:
    cells: dict[Address, list[list[Cell]]] = field(default_factory=dict)
    refusals: dict[Address, LogitError] = field(default_factory=dict)
    absent: dict[Address, FormulaError] = field(default_factory=dict)  # with the formula that is the cause
    unfitted: dict[Address, Area] = field(default_factory=dict)  # the room that too small an array needs


def same_cell(old: Cell, new: Cell) -> bool:
    if type(old) is float and type(new) is float:
        return math.isclose(old, new, rel_tol=1e-14)  # some programs store only 15 digits
    return type(old) is type(new) and old == new
