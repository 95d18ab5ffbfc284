"""A column's cells as arrays, before anything is decided about what they mean."""

import struct
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, time, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logit_xl.arrays import Floats, Integers, Mask
from logit_xl.cells.numbers import sure_numbers, uses_decimal_commas
from logit_xl.cells.values import Grid, serial_number
from logit_xl.cells.words import number_text, tidy
from logit_xl.libraries import (
    NA,
    CategoricalDtype,
    NaT,
    Series,
    StringDtype,
    Timestamp,
    factorize,
    infer_dtype,
)

_ROWS_AT_ONCE = 400
_LONG_FILE = 5000  # rows
_SINGLE_DIGITS = (7, 6)  # the shorter wins where both fit
_ALL_NUMBERS = ("floating", "integer", "mixed-integer-float", "boolean", "empty")


@dataclass(frozen=True, eq=False)
class RawColumn:
    numbers: Floats  # NaN where the cell is not a number
    codes: Integers | None = None  # each cell's place in `texts`, or -1; None when no cell is text
    texts: tuple[str, ...] = ()  # distinct; an error value is its code
    has_dates: bool = False
    declared_levels: bool = False  # a pandas category, whose texts are in their declared order

    def take(self, rows: Integers) -> "RawColumn":
        return replace(
            self, numbers=self.numbers[rows], codes=None if self.codes is None else self.codes[rows]
        )

    def blank(self) -> Mask:
        empty = np.isnan(self.numbers)
        if self.codes is not None:
            empty &= np.array([*(len(text) < 9 and not tidy(text) for text in self.texts), True])[self.codes]
        return empty

    def text_counts(self) -> Integers:
        """How many cells hold each text."""
        codes = np.arange(0) if self.codes is None else self.codes
        return np.bincount(codes + 1, minlength=len(self.texts) + 1)[1:]

    def cell(self, row: int) -> str | float | None:
        if self.codes is not None and self.codes[row] >= 0:
            return tidy(self.texts[self.codes[row]]) or None
        return None if np.isnan(self.numbers[row]) else float(self.numbers[row])

    def shown(self, row: int) -> str:
        return cell_text(self.cell(row))


def plain_cell(cell: Any) -> str | float | None:
    """A cell as text, a number or nothing."""
    if isinstance(cell, str):
        return cell
    if type(cell) is float:
        return cell if cell == cell else None
    if cell is None or cell is NA or cell is NaT:
        return None
    if isinstance(cell, Real | Decimal | np.bool_):
        number = float(min(max(cell, -1e308), 1e308)) if isinstance(cell, int) else float(cell)
        return None if np.isnan(number) else number
    if isinstance(cell, np.datetime64):
        return plain_cell(Timestamp(cell))
    return serial_number(cell) if isinstance(cell, date | time | timedelta) else str(cell)


def cell_text(cell: Any) -> str:
    plain = plain_cell(cell)
    return number_text(plain) if isinstance(plain, float) else plain or ""


def is_blank(cell: Any) -> bool:
    plain = plain_cell(cell)
    return plain is None or (isinstance(plain, str) and not tidy(plain))


def _from_distinct(codes: Integers, distinct: list[Any], declared_levels: bool = False) -> RawColumn:
    if set(map(type, distinct)) == {str}:
        return RawColumn(np.full(len(codes), np.nan), codes, tuple(distinct), False, declared_levels)
    cells = list(map(plain_cell, distinct))
    is_text = np.array([*(isinstance(cell, str) for cell in cells), False])
    numbers = np.array([*(cell if isinstance(cell, float) else np.nan for cell in cells), np.nan])
    return RawColumn(
        numbers[codes],
        np.where(is_text, np.cumsum(is_text) - 1, -1)[codes] if is_text.any() else None,
        tuple(cell for cell in cells if isinstance(cell, str)),
        any(issubclass(kind, date) for kind in set(map(type, distinct))),
        declared_levels,
    )


def _from_cells(cells: NDArray[np.object_]) -> RawColumn:
    try:
        if infer_dtype(cells, skipna=True) in _ALL_NUMBERS:
            return RawColumn(cells.astype(float))
        codes, distinct = factorize(cells)
    except (TypeError, OverflowError, UnicodeError):  # NA, a huge integer, or a list in a cell
        codes, distinct = np.arange(len(cells)), cells
    return _from_distinct(codes, distinct.tolist())


def _as_floats(cells: tuple[Any, ...]) -> Floats | None:
    """The cells as numbers, or None unless every one is a number or blank."""
    try:
        return np.frombuffer(struct.pack(f"{len(cells)}d", *cells))
    except struct.error:
        return np.array(cells, dtype=float) if set(map(type, cells)) <= {float, type(None)} else None


def _columns(
    rows: Grid, width: int, as_floats: Callable[[tuple[Any, ...]], Floats | None]
) -> list[RawColumn]:
    """The rows' columns, made a few hundred rows at a time, while the processor has them cached."""
    numbers = np.empty((width, len(rows)))
    mixed: dict[int, list[Any]] = {}  # the columns that have shown something other than numbers
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        for j, cells in enumerate(zip(*rows[start : start + _ROWS_AT_ONCE], strict=True)):
            if j in mixed:
                mixed[j] += cells
            elif (floats := as_floats(cells)) is None:
                mixed[j] = [*(row[j] for row in rows[:start]), *cells]
            else:
                numbers[j, start : start + len(cells)] = floats
    return [
        _from_cells(np.fromiter(mixed[j], object, len(rows))) if j in mixed else RawColumn(numbers[j])
        for j in range(width)
    ]


def from_rows(rows: Grid, width: int, is_text: bool) -> list[RawColumn]:
    """The rows' columns. A long text file's numbers are read here, which spares a look at each spelling."""
    if is_text and len(rows) > _LONG_FILE:
        columns = _columns(rows, width, sure_numbers)
        if not uses_decimal_commas(column.texts for column in columns):  # else their points are evidence
            return columns
    return _columns(rows, width, _as_floats)


def shortest_decimals(singles: Floats) -> Floats:
    """The decimals that single precision stands for: 0.2 for 0.200000003, which `dose <= 0.2` omits."""
    decimals = singles
    with np.errstate(all="ignore"):  # zero has no log
        magnitude = np.floor(np.log10(np.abs(singles)))
        for digits in _SINGLE_DIGITS:
            scale = 10 ** np.clip(digits - 1 - magnitude, 0, 22)  # higher powers of ten are not exact
            rounded = np.round(singles * scale) / scale
            decimals = np.where(rounded.astype(np.float32) == singles, rounded, decimals)
    return decimals


def from_series(series: Series) -> RawColumn:
    """A copy of a DataFrame's column, so that editing the frame cannot change a fit made from it."""
    kind = series.dtype.kind
    if isinstance(series.dtype, CategoricalDtype):
        codes = series.cat.codes.to_numpy().astype(np.intp)
        return _from_distinct(codes, series.cat.categories.tolist(), declared_levels=True)
    if kind in "biuf":
        numbers = series.to_numpy(dtype=float, na_value=np.nan, copy=True)
        is_single = kind == "f" and series.dtype.itemsize == 4
        return RawColumn(shortest_decimals(numbers) if is_single else numbers)
    if kind == "M":
        days = (series.dt.tz_localize(None) - Timestamp("1970-01-01")) / np.timedelta64(1, "D")
        return RawColumn(days.to_numpy(dtype=float) + serial_number(date(1970, 1, 1)), has_dates=True)
    if isinstance(series.dtype, StringDtype):
        codes, distinct = series.factorize()
        return _from_distinct(codes, distinct.tolist())
    return _from_cells(series.to_numpy(dtype=object))
