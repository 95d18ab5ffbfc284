"""A range, DataFrame or file's rows as one table of named columns, with a digest of its content."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from logit_xl import limits
from logit_xl.arrays import Integers
from logit_xl.cells.given import Given
from logit_xl.cells.layout import data_rows, header_position
from logit_xl.cells.numbers import uses_decimal_commas
from logit_xl.cells.raw import RawColumn, cell_text, from_rows, from_series
from logit_xl.cells.saved import NOTHING_SAVED, Saved, saved_with
from logit_xl.cells.values import ERROR_CODES, Grid, Range
from logit_xl.cells.words import name_key, tidy
from logit_xl.errors import LogitError, Place, counted, quoted, suggestion
from logit_xl.libraries import DataFrame

_PANDAS_BLANK_HEADER = re.compile(r"Unnamed: \d+")


@dataclass(frozen=True, eq=False)
class Table:
    names: tuple[str, ...]
    columns: tuple[RawColumn, ...]
    unnamed: frozenset[str]  # names that we gave to columns with no header
    positions: Integers  # of each data row, counted from the row below the header
    header_position: int  # in the range as given
    height: int  # of the range as given
    first_row: int
    notes: tuple[str, ...]
    given: Given
    saved: Saved = NOTHING_SAVED

    def __len__(self) -> int:
        return len(self.positions)

    def without_given(self) -> "Table":
        """The table for a fit to keep. The cells that it was read from take far more memory."""
        return replace(self, given=Given(Range([]), []))

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for j, name in enumerate(self.names):
            places.setdefault(name_key(name), []).append(j)
        return places

    def has(self, typed: str) -> bool:
        return name_key(typed) in self._places

    def _place(self, typed: str) -> int:
        places = self._places.get(name_key(typed))
        if not places and typed.startswith("[") and typed.endswith("]"):
            places = self._places.get(name_key(typed[1:-1]))
        if not places:
            raise LogitError(f"No column {quoted(typed)}. {suggestion(typed, self.names)}")
        if len(places) > 1:
            raise LogitError(f"The header {quoted(typed)} is repeated. Give each column its own name.")
        return places[0]

    def name(self, typed: str) -> str:
        """The header that `typed` means, as the sheet spells it."""
        return self.names[self._place(typed)]

    def raw(self, typed: str) -> RawColumn:
        return self.columns[self._place(typed)]

    def row_numbers(self, rows: Any) -> Any:
        """The sheet's own numbers for these data rows."""
        return self.first_row + self.header_position + 1 + self.positions[rows]

    def place(self, name: str | None, row: int) -> Place:
        """The cell of a data row, or with no name the whole row."""
        return Place(int(self.row_numbers(row)), name)

    @cached_property
    def decimal_commas(self) -> bool:
        return uses_decimal_commas(column.texts for column in self.columns)

    @cached_property
    def digest(self) -> str:
        shape = [self.names, self.header_position, self.height, self.first_row, self.notes, len(self)]
        shape += [*sorted(self.unnamed), repr(self.saved)]
        content = hashlib.sha256(json.dumps(shape).encode())
        if self.positions[-1] >= len(self):  # some rows are skipped
            content.update(self.positions.astype(np.int64).data)
        for column in self.columns:
            content.update(json.dumps([column.texts, column.declared_levels, column.has_dates]).encode())
            numbered = column.codes is None or not np.isnan(column.numbers).all()
            content.update(b"numbers" if numbered else b"no numbers")
            if numbered:
                content.update(np.ascontiguousarray(column.numbers).data)
            if column.codes is not None:
                content.update(column.codes.astype(np.int32).data)
        return content.hexdigest()

    @cached_property
    def nbytes(self) -> int:
        return sum(
            column.numbers.nbytes * (1 if column.codes is None else 2) + 64 * len(column.texts)
            for column in self.columns
        )


def _header(cell: Any) -> str:
    text = tidy(cell_text(cell))
    return "" if _PANDAS_BLANK_HEADER.fullmatch(text) else text


def _require_size(rows: int, columns: int) -> None:
    limits.require(rows, limits.ROWS, "rows", "Use a sample, or group the rows and use the counts option.")
    limits.require(columns, limits.COLUMNS, "columns", "Select only the columns that the model needs.")


def _assemble(
    headers: Sequence[str],
    columns: Sequence[RawColumn],
    body: Range | DataFrame,
    header_at: int,
    places: Integers | None = None,
) -> Table:
    """The table. `body` is all below the header; the columns hold its rows at `places`, or all of them."""
    length, first_row = (len(body.rows), body.first_row) if isinstance(body, Range) else (len(body), 1)
    wanted = [j for j, header in enumerate(headers) if header or not columns[j].blank().all()]
    names = tuple(headers[j] or f"Column {j + 1}" for j in wanted)
    unnamed = frozenset(name for name, j in zip(names, wanted, strict=True) if not headers[j])
    if broken := next((name for name in names if name in ERROR_CODES), None):
        raise LogitError(
            f"A header in row {first_row + header_at} is {broken}. Type the column's name there."
        )
    columns = [columns[j] for j in wanted]
    rows, below = data_rows(columns) if columns else (np.arange(0), [])
    if not len(rows):
        raise LogitError("The data have a header but no rows. Select the header row and the rows below it.")
    if len(rows) < len(columns[0].numbers):
        columns = [column.take(rows) for column in columns]
    if places is not None:
        rows, below = places[rows], [(int(places[row]), what) for row, what in below]
    notes = [f"Row {first_row + header_at + 1 + row} is {what}, not data." for row, what in below]
    if blanks := int(rows[-1]) + 1 - len(rows):
        notes.append(f"Skipped {counted(blanks, 'blank row')} among the data.")
    if header_at:
        notes.insert(0, f"The header is row {first_row + header_at}; the rows above it are not data.")
    height, given = header_at + 1 + length, Given(body, wanted)
    return Table(names, tuple(columns), unnamed, rows, header_at, height, first_row, tuple(notes), given)


def _rows_worth_reading(rows: Grid) -> Integers | None:
    """Where most rows may be empty, the filled ones, and one row of each gap to show that it is there."""
    gap = rows[len(rows) // 2] if len(rows) else ()  # a file's reader has one list for all its empty rows
    if not len(gap) or any(cell is not None for cell in gap):
        return None
    filled = np.array([row is not gap for row in rows])
    return np.flatnonzero(filled | np.roll(filled, -1))


def _from_range(cells: Range) -> Table:
    grid = cells.rows
    if not all(issubclass(kind, list | tuple | np.ndarray) for kind in set(map(type, grid))):
        raise LogitError("The data must be a range with a header row, or a cell that holds LOGIT_MODEL.")
    widths = set(map(len, grid))
    width = max(widths, default=0)
    _require_size(len(grid) - 1, width)
    if len(widths) > 1:
        grid = [[*row, *[None] * (width - len(row))] for row in grid]
    at = header_position(grid, cells.first_row)
    body = grid[at + 1 :]
    places = _rows_worth_reading(body)
    columns = from_rows(body if places is None else [body[place] for place in places.tolist()], width)
    return _assemble([_header(cell) for cell in grid[at]], columns, replace(cells, rows=body), at, places)


def _from_frame(frame: DataFrame) -> Table:
    _require_size(*frame.shape)
    headers = [_header(label) for label in frame.columns]
    numbered = list(frame.columns) == list(range(frame.shape[1]))
    if numbered or not all(headers[1:]):  # pandas took a title, or nothing, for the header
        rows = frame.to_numpy(dtype=object).tolist()
        return _from_range(Range(rows if numbered else [headers, *rows]))
    return _assemble(headers, [from_series(series) for _, series in frame.items()], frame, 0)


def read_table(data: Any) -> Table:
    if isinstance(data, DataFrame):
        return replace(_from_frame(data), saved=saved_with(data))
    if isinstance(data, Range):
        return replace(_from_range(data), saved=saved_with(data))
    if isinstance(data, np.ndarray):
        data = data.tolist()
    return _from_range(Range(data if isinstance(data, list | tuple) else [data]))
