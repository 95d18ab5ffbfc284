"""Whether a row's numbers are the sums, means or other statistics of some other rows."""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import cache

import numpy as np

from logit_xl.arrays import Floats, Integers
from logit_xl.cells.numbers import AmbiguousTextError, looks_like_number, read_numbers
from logit_xl.cells.raw import RawColumn

_NEARLY = 1e-9
_SMALL_COUNT = 30  # two cells of a case may both be so small a number by chance
_PLAIN = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_PICKS: tuple[Callable[[Floats], float], ...] = (np.min, np.max, np.median)


def _amounts(column: RawColumn) -> Floats:
    if column.codes is None:
        return column.numbers
    try:
        numbers = read_numbers(column.texts)
    except AmbiguousTextError:  # a mean of 14.043 among whole numbers; if it is one, that settles it
        numbers = np.array([float(text) if _PLAIN.fullmatch(text) else np.nan for text in column.texts])
    return np.where(column.codes < 0, column.numbers, np.append(numbers, np.nan)[column.codes])


def _keys(column: RawColumn) -> Floats:
    """Numbers that tell its cells apart, with no text read."""
    return column.numbers if column.codes is None else np.fmax(column.codes, column.numbers)


def _is_number(cell: str | float | None) -> bool:
    return isinstance(cell, float) or (cell is not None and looks_like_number(cell))


def _decimals(number: float) -> int:
    return max(0, -int(Decimal(f"{number:.12g}").as_tuple().exponent))


def _agreement(own: float, parts: Floats) -> bool | None:
    """None if `own` is no sum, count, mean or spread of the parts. Else whether it is also unlike them."""
    if not len(parts) or not np.isfinite(own) or not np.isfinite(parts).all():
        return None
    count, places = len(parts), _decimals(own)
    spread = float(parts.std(ddof=1)) if count > 1 else 0.0
    # Among 0s and 1s, every whole number would be a rounded mean.
    rounding = (0.5001 * 10.0**-places if places else min(0.5, spread / 8)) + _NEARLY * abs(own)
    is_count, is_sum = own == count, abs(own - parts.sum()) <= rounding
    if is_sum and not parts.min() <= own <= parts.max():
        return True
    if is_count and own > parts.max() + 1:  # else it may be the next row's number
        return True
    others = (parts.mean(), spread, parts.std(), spread**2, spread / count**0.5)
    if any(abs(own - other) <= rounding for other in others):
        is_finer = bool(places) and np.allclose(parts, parts.round(places - 1), rtol=_NEARLY, atol=0)
        return is_finer or (spread > 1e4 * rounding and own not in parts)
    return False if is_count or is_sum else None


class Amounts:
    """Some columns' numbers, whether or not they are stored as text. Each is read only when it is needed."""

    def __init__(self, columns: Sequence[RawColumn]) -> None:
        self.columns = sorted(columns, key=lambda column: len(column.texts))  # quickest first
        self.of, self.keys = cache(_amounts), cache(_keys)
        self._distinct: dict[tuple[RawColumn, bytes], Floats] = {}

    def distinct(self, column: RawColumn, rows: Integers) -> Floats:
        """The column's `keys` in a few rows, each once."""
        if (asked := (column, rows.tobytes())) not in self._distinct:
            self._distinct[asked] = np.unique(self.keys(column)[rows])
        return self._distinct[asked]

    def numeric(self, row: int) -> list[RawColumn]:
        return [column for column in self.columns if _is_number(column.cell(row))]

    def _pairs(self, row: int, others: Integers) -> Iterator[tuple[float, Floats]]:
        for amounts in map(self.of, self.numeric(row)):
            parts = amounts[others]
            yield float(amounts[row]), parts[~np.isnan(parts)]

    def evidence(self, row: int, others: Integers, misses: int = 0) -> int | None:
        """How many of the row's numbers can only be statistics of the others. None if too many are none."""
        found: list[bool] = []
        counts: list[bool] = []
        for own, parts in self._pairs(row, others):
            counts.append(own == len(parts) and own not in parts)
            if (agreement := _agreement(own, parts)) is not None:
                found.append(agreement)
            elif (misses := misses - 1) < 0:
                return None
        if len(counts) > 1 and all(counts) and len(others) > _SMALL_COUNT:
            return len(counts)
        return sum(found) if found else None

    def could_summarise(self, row: int, others: Integers) -> bool:
        """Whether its numbers are all statistics of the others, if only such as a case could have."""
        return self.evidence(row, others) is not None or any(
            self.numeric(row)
            and all(len(parts) and abs(own - pick(parts)) < 0.0051 for own, parts in self._pairs(row, others))
            for pick in _PICKS
        )
