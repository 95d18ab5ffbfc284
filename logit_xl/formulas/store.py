"""The cells on the sheets while they are being calculated: their values, and sets of them."""

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator
from heapq import merge
from itertools import repeat
from operator import itemgetter

from logit_xl import limits
from logit_xl.areas import Address, Area
from logit_xl.cells.values import Cell, Grid
from logit_xl.formulas.spreadsheet import FormulaError, SheetTable, Spreadsheet


class Places:
    """A set of areas, most of them single cells, that is quick to search. Each is known by its corner."""

    def __init__(self, areas: Iterable[Area] = ()) -> None:
        self._blocks: dict[Address, Area] = {}
        self._rows: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        for area in sorted(areas):
            self.add(area)

    def add(self, area: Area) -> None:
        if area.size > 1:
            self._blocks[area.corner] = area.span(self._blocks.get(area.corner, area))
        else:
            insort(self._rows[area.sheet][area.left], area.top)

    def remove(self, corner: Address) -> None:
        if not self._blocks.pop(corner, None):
            rows = self._rows[corner.sheet][corner.column]
            del rows[bisect_left(rows, corner.row)]

    def meeting(self, area: Area) -> list[Address]:
        found = [corner for corner, block in self._blocks.items() if block.overlap(area)]
        columns = self._rows[area.sheet]
        for column in columns.keys() & area.columns if columns else ():
            rows = columns[column]
            inside = rows[bisect_left(rows, area.top) : bisect_right(rows, area.bottom)]
            found += [Address(area.sheet, row, column) for row in inside]
        return found


class Store:
    """Every cell's value. Tables stay as the rows that they came in, and other values lie over them."""

    def __init__(self, book: Spreadsheet) -> None:
        self._tables = book.tables
        self._columns: dict[str, dict[int, dict[int, Cell]]] = defaultdict(lambda: defaultdict(dict))
        self._bottoms: dict[str, dict[int, int]] = defaultdict(dict)
        for table in book.tables:
            self.use(table.area)
        for address, value in book.values.items():
            self.put(address, [[value]])

    def use(self, area: Area) -> None:
        bottoms = self._bottoms[area.sheet]
        for column in area.columns:
            bottoms[column] = max(bottoms.get(column, 0), area.bottom)

    def used_part(self, area: Area) -> Area:
        """The area without the empty rows at its foot and the empty columns at its right."""
        bottoms = self._bottoms[area.sheet]
        columns = bottoms.keys() & area.columns or {area.left}
        bottom = max(area.top, *(bottoms.get(column, 0) for column in columns))
        return area._replace(bottom=min(area.bottom, bottom), right=max(columns))

    def put(self, corner: Address, grid: Grid) -> None:
        self.use(corner.block_of(grid))
        for column, cells in enumerate(zip(*grid, strict=True), corner.column):
            self._columns[corner.sheet][column].update(enumerate(cells, corner.row))

    def _loose(self, area: Area) -> list[tuple[int, int, Cell]]:
        found: list[tuple[int, int, Cell]] = []
        wanted, columns = area.rows, self._columns[area.sheet]
        for column in columns.keys() & area.columns:
            cells = columns[column]
            rows = wanted if len(wanted) < len(cells) else cells
            found += [(row, column, cells[row]) for row in rows if row in cells and row in wanted]
        return found

    def first_filled(self, area: Area) -> Address | None:
        filled = [Address(area.sheet, row, at) for row, at, cell in self._loose(area) if cell is not None]
        filled += [shared.corner for table in self._tables if (shared := table.area.overlap(area))]
        return min(filled, default=None)

    def filled(self, area: Area) -> Iterator[tuple[int, int, Cell]]:
        """The row, column and value of each cell that is not blank, row by row."""
        sources: list[Iterable[tuple[int, int, Cell]]] = [sorted(self._loose(area), key=itemgetter(0, 1))]
        for table in self._tables:
            if shared := table.area.overlap(area):
                sources.append(_numbered(table, shared))
        in_order = merge(*filter(None, sources), key=itemgetter(0, 1))
        return (found for found in in_order if found[2] is not None)

    def rows(self, area: Area) -> Grid:
        if area.size > limits.ROWS + sum(table.area.size for table in self._tables):
            raise FormulaError(
                f"reads {area}, which is too many cells. Clear any stray ones far from the rest."
            )
        loose = self._loose(area)
        for table in self._tables:
            if table.area == area and not loose:
                return table.rows
        grid: list[list[Cell]] = [[None] * len(area.columns) for _ in area.rows]
        for table in self._tables:
            if shared := table.area.overlap(area):
                _, top, left = table.corner
                source = slice(shared.left - left, shared.right - left + 1)
                target = slice(shared.left - area.left, shared.right - area.left + 1)
                for row in shared.rows:
                    grid[row - area.top][target] = table.rows[row - top][source]
        for row, column, value in loose:
            grid[row - area.top][column - area.left] = value
        return grid


def _numbered(table: SheetTable, part: Area) -> Iterator[tuple[int, int, Cell]]:
    (_, top, left), columns = table.corner, part.columns
    for row in part.rows:
        yield from zip(repeat(row), columns, table.rows[row - top][part.left - left :])
