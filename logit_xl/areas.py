"""Places on a sheet, and their A1 spelling. Rows and columns count from 1."""

import re
from collections.abc import Sequence, Sized
from functools import cache
from typing import NamedTuple

from xlsxwriter.utility import quote_sheetname, xl_cell_to_rowcol, xl_col_to_name

LAST_ROW = 1_048_576
LAST_COLUMN = 16_384
_CORNER = re.compile(r"(?:\$?([A-Z]{1,3}))?(?:\$?([0-9]{1,7}))?", re.IGNORECASE | re.ASCII)
_MOVING = re.compile(r"(?<![$A-Za-z])([A-Za-z]+)|(?<![$0-9])([0-9]+)")  # a column or a row with no $


class Address(NamedTuple):
    sheet: str
    row: int
    column: int

    @property
    def a1(self) -> str:
        return f"{column_letters(self.column)}{self.row}"

    def block(self, height: int = 1, width: int = 1) -> "Area":
        """The area that has this cell at its top left."""
        return Area(self.sheet, self.row, self.column, self.row + height - 1, self.column + width - 1)

    def block_of(self, grid: Sequence[Sized]) -> "Area":
        """The area that these rows fill from this cell."""
        return self.block(len(grid), len(grid[0]))

    def __str__(self) -> str:
        return sheet_prefix(self.sheet) + self.a1


class Area(NamedTuple):
    sheet: str
    top: int
    left: int
    bottom: int
    right: int

    @property
    def corner(self) -> Address:
        return Address(self.sheet, self.top, self.left)

    @property
    def rows(self) -> range:
        return range(self.top, self.bottom + 1)

    @property
    def columns(self) -> range:
        return range(self.left, self.right + 1)

    @property
    def shape(self) -> tuple[int, int]:
        return self.bottom - self.top + 1, self.right - self.left + 1

    @property
    def size(self) -> int:
        return len(self.rows) * len(self.columns)

    @property
    def on_sheet(self) -> bool:
        return 1 <= self.top <= self.bottom <= LAST_ROW and 1 <= self.left <= self.right <= LAST_COLUMN

    @property
    def a1(self) -> str:
        last = Address(self.sheet, self.bottom, self.right)
        return last.a1 if last == self.corner else f"{self.corner.a1}:{last.a1}"

    @property
    def absolute(self) -> str:
        """The address with its sheet and $ signs."""
        first = f"${column_letters(self.left)}${self.top}"
        last = f"${column_letters(self.right)}${self.bottom}"
        return sheet_prefix(self.sheet) + (first if first == last else f"{first}:{last}")

    def holds(self, cell: Address) -> bool:
        return cell.sheet == self.sheet and cell.row in self.rows and cell.column in self.columns

    def addresses(self) -> list[Address]:
        return [Address(self.sheet, row, column) for row in self.rows for column in self.columns]

    def overlap(self, other: "Area") -> "Area | None":
        top, bottom = max(self.top, other.top), min(self.bottom, other.bottom)
        left, right = max(self.left, other.left), min(self.right, other.right)
        meets = self.sheet == other.sheet and top <= bottom and left <= right
        return Area(self.sheet, top, left, bottom, right) if meets else None

    def span(self, other: "Area") -> "Area":
        """The smallest area that holds both."""
        top, left = min(self.top, other.top), min(self.left, other.left)
        return Area(self.sheet, top, left, max(self.bottom, other.bottom), max(self.right, other.right))

    def __str__(self) -> str:
        return sheet_prefix(self.sheet) + self.a1


@cache
def sheet_prefix(sheet: str) -> str:
    return f"{quote_sheetname(sheet)}!"


@cache
def column_letters(column: int) -> str:
    return xl_col_to_name(column - 1)


@cache
def column_number(letters: str) -> int:
    return xl_cell_to_rowcol(f"{letters.upper()}1")[1] + 1


def parse_area(text: str, sheet: str = "") -> Area | None:
    """The area `B2`, `$B$2:D9`, `B:D` or `2:9`, on `sheet` unless it names its own. Other text gives None."""
    named, cells = split_sheet(text)
    start, colon, end = cells.partition(":")
    first, last = _CORNER.fullmatch(start), _CORNER.fullmatch(end if colon else start)
    if not first or not last:
        return None
    letters, digits = [first[1], last[1]], [first[2], last[2]]
    whole_lines = colon and ((all(letters) and not any(digits)) or (all(digits) and not any(letters)))
    if not (whole_lines or all(letters + digits)):
        return None
    left, right = sorted(map(column_number, letters)) if all(letters) else (1, LAST_COLUMN)
    top, bottom = sorted(map(int, digits)) if all(digits) else (1, LAST_ROW)
    area = Area(named or sheet, top, left, bottom, right)
    return area if area.on_sheet else None


def split_sheet(reference: str) -> tuple[str | None, str]:
    """`'My sheet'!A1` as the sheet's name and the rest."""
    found = re.fullmatch(r"(?:'((?:[^']|'')+)'|([^'!\[]+))!(.+)", reference, re.DOTALL)
    if not found:
        return None, reference
    return found[2] or found[1].replace("''", "'"), found[3]


def shifted(address: str, down: int, across: int) -> str:
    """An address as it reads once its formula is copied so far: #REF! if that takes it off the sheet."""

    def moved(part: re.Match[str]) -> str:
        number = column_number(part[1]) + across if part[1] else int(part[2]) + down
        return "#" if number < 1 else column_letters(number) if part[1] else str(number)

    sheet, mark, cells = address.rpartition("!")
    cells = _MOVING.sub(moved, cells)
    return sheet + mark + (cells if parse_area(cells) else "#REF!")
