"""A range, DataFrame or file's rows as one table of named columns, with a digest of its content."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from logit_xl import limits
from logit_xl.arrays import Integers
from logit_xl.cells.finding import Found, find_data
from logit_xl.cells.given import Given
from logit_xl.cells.headers import Header, header_text, read_header
from logit_xl.cells.names import names_of, short_names
from logit_xl.cells.numbers import uses_decimal_commas
from logit_xl.cells.profile import ROWS_PROFILED
from logit_xl.cells.raw import RawColumn, from_series
from logit_xl.cells.saved import NOTHING_SAVED, Saved, saved_with
from logit_xl.cells.summaries import data_rows
from logit_xl.cells.values import ERROR_CODES, Range
from logit_xl.cells.words import name_key, tidy
from logit_xl.errors import LogitError, Place, counted, listed, quoted, suggestion
from logit_xl.libraries import DataFrame, xxh3_128

_MOST_ROW_NOTES = 6


@dataclass(frozen=True, eq=False)
class Table:
    names: tuple[str, ...]  # a `Names`, which also knows their labels
    columns: tuple[RawColumn, ...]
    unnamed: frozenset[str]  # names that we gave to columns with no header
    positions: Integers  # of each data row, counted from the row below the header
    header_position: int  # of its last row, in the range as given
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

    @property
    def labels(self) -> Mapping[str, str]:
        """By name, a column's question, unit or variable label, or all of a header that was too long."""
        return names_of(self.names).labels

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for j, name in enumerate(self.names):
            places.setdefault(name_key(name), []).append(j)
        return places | {key: places[name_key(name)] for key, name in names_of(self.names).aliases.items()}

    def has(self, typed: str) -> bool:
        return name_key(typed) in self._places

    def _place(self, typed: str) -> int:
        places = self._places.get(name_key(typed))
        if not places and typed.startswith("[") and typed.endswith("]"):
            places = self._places.get(name_key(typed[1:-1]))
        if not places:
            raise LogitError(
                f"No column {quoted(typed)}. {suggestion(typed, [*self.names, *self.labels.values()])}"
            )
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
        shape += [*sorted(self.unnamed), repr(self.saved), *self.labels.items()]
        content = xxh3_128(json.dumps(shape).encode())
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


def _require_size(rows: int, columns: int) -> None:
    limits.require(rows, limits.ROWS, "rows", "Use a sample, or group the rows and use the counts option.")
    limits.require(columns, limits.COLUMNS, "columns", "Select only the columns that the model needs.")


def _header_notes(header: Header, first_row: int, is_placed: bool) -> list[str]:
    first, last = first_row + header.first, first_row + header.last
    above = "; the rows above it are not data" if header.first and not is_placed else ""
    if first < last:
        return [f"The header is rows {first} {'and' if last == first + 1 else 'to'} {last}{above}."]
    return [f"The header is row {first}{above}."] if above else []


def _row_notes(others: Mapping[int, str]) -> list[str]:
    if len(others) > _MOST_ROW_NOTES:
        return [f"Rows {listed(map(str, others))} are totals, notes or the header again, not data."]
    return [f"Row {row} is {what}, not data." for row, what in others.items()]


def _assemble(found: Found, body: Range | DataFrame) -> Table:
    """The table. `body` is all that is below the header."""
    length, first_row = (len(body.rows), body.first_row) if isinstance(body, Range) else (len(body), 1)
    header, columns, places = found.header, found.columns, found.places
    wanted = [
        j for j in found.within or range(len(columns)) if header.names[j] or not columns[j].blank().all()
    ]
    headers = [header.names[j] or f"Column {j + 1}" for j in wanted]
    names = short_names(headers, [header.labels[j] for j in wanted])
    unnamed = frozenset(name for name, j in zip(names, wanted, strict=True) if not header.names[j])
    if broken := next((name for name in names if name in ERROR_CODES), None):
        raise LogitError(
            f"A header in row {first_row + header.first} is {broken}. Type the column's name there."
        )
    columns = [columns[j] for j in wanted]
    rows, others = data_rows(columns, [header.names[j] for j in wanted]) if columns else (np.arange(0), {})
    if not len(rows):
        raise LogitError("The data have a header but no rows. Select the header row and the rows below it.")
    if len(rows) < len(columns[0].numbers):
        columns = [column.take(rows) for column in columns]
    if places is not None:
        rows, others = places[rows], {int(places[row]): what for row, what in others.items()}
    notes = [*(body.notes if isinstance(body, Range) else ()), *found.notes]
    notes += _header_notes(header, first_row, is_placed=bool(found.notes))
    notes += _row_notes({first_row + header.last + 1 + row: what for row, what in others.items()})
    if blanks := int(rows[-1]) + 1 - len(rows) - sum(row < int(rows[-1]) for row in others):
        notes.append(f"Skipped {counted(blanks, 'blank row')} among the data.")
    height, given = header.last + 1 + length, Given(body, wanted)
    return Table(names, tuple(columns), unnamed, rows, header.last, height, first_row, tuple(notes), given)


def _from_range(cells: Range, model: str) -> Table:
    grid = cells.rows
    if not all(issubclass(kind, list | tuple | np.ndarray) for kind in set(map(type, grid))):
        raise LogitError("The data must be a range with a header row, or a cell that holds LOGIT_MODEL.")
    widths = set(map(len, grid))
    width = max(widths, default=0)
    _require_size(len(grid) - 1, width)
    if limits.IN_BROWSER:
        filled = sum(len(row) - row.count(None) - row.count("") for row in grid)
        advice = "Keep only the rows and columns that you need, or use the installed app."
        limits.require(filled, limits.BROWSER_CELLS, "filled cells for a browser", advice)
    if len(widths) > 1:
        grid = [[*row, *[None] * (width - len(row))] for row in grid]
    found = find_data(replace(cells, rows=grid), model)
    return _assemble(found, replace(cells, rows=grid[found.header.last + 1 :]))


def _has_header_among_rows(frame: DataFrame, headers: list[str], columns: list[RawColumn]) -> bool:
    """Whether pandas took the second row of a header for data."""
    if not len(frame) or any(one.declared_levels or not np.isnan(one.numbers[0]) for one in columns):
        return False
    try:
        return read_header([headers, *frame[:ROWS_PROFILED].to_numpy(dtype=object).tolist()], 1).last > 0
    except LogitError:
        return False


def _from_frame(frame: DataFrame, model: str) -> Table:
    _require_size(*frame.shape)
    headers = [header_text(label) for label in frame.columns]
    numbered = list(frame.columns) == list(range(frame.shape[1]))
    if not numbered and all(headers[1:]):  # else pandas took a title, or nothing, for the header
        columns = [from_series(series) for _, series in frame.items()]
        if not _has_header_among_rows(frame, headers, columns):
            labels = saved_with(frame).variable_labels
            header = Header(0, 0, headers, [tidy(labels.get(name, "")) for name in headers])
            return _assemble(Found(header, columns), frame)
    rows = frame.to_numpy(dtype=object).tolist()
    return _from_range(Range(rows if numbered else [headers, *rows]), model)


def read_table(data: Any, model: str | None = None) -> Table:
    """The data as a table. Where a range holds several, the columns that `model` names help to choose."""
    if isinstance(data, Table):
        return data
    if isinstance(data, DataFrame):
        return replace(_from_frame(data, model or ""), saved=saved_with(data))
    if isinstance(data, Range):
        return replace(_from_range(data, model or ""), saved=saved_with(data))
    if isinstance(data, np.ndarray):
        data = data.tolist()
    return _from_range(Range(data if isinstance(data, list | tuple) else [data]), model or "")
