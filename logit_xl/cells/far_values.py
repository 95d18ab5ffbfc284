"""Values that lie far from the rest of a column, as a code for missing does."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import product

import numpy as np

from logit_xl.arrays import Floats, Integers, odd_stride

_USUAL_CODE = re.compile(r"-[1-9]|[789]|-?9+[5-9](\.9+[5-9]?)?|-?(77+|88+)")
_MOST_CODES = 6  # at each end
_PILE = 3  # rows at one value
_FEWEST_OTHERS = 10  # rows
_MANY_VALUES = 15  # more than a rating scale or a series of doses has
_THIN_TAIL = 0.05  # of the rows
_SAMPLES = (200, 20_000)  # rows; a long tail needs the larger


class Strength(IntEnum):
    NONE = 0
    WEAK = 1
    STRONG = 2  # so plainly a code that a fit must not go ahead


@dataclass(frozen=True)
class FarValues:
    values: tuple[float, ...]
    rest: tuple[float, float]  # the span of the other values
    evidence: Strength


@dataclass(frozen=True)
class _End:
    """The outermost distinct values at one end, from the inside out, and the rest, from that end in."""

    values: Floats
    rows: Integers
    rest: Floats
    rest_rows: Integers

    @property
    def gap(self) -> float:
        return abs(self.values[0] - self.rest[0])

    @property
    def spans(self) -> float:
        """The gap, as a multiple of the range of the rest."""
        return self.gap / abs(self.rest[0] - self.rest[-1])

    @property
    def only_negatives(self) -> bool:
        return self.values[0] <= -1 and self.rest[0] >= 0

    @property
    def is_far(self) -> bool:
        return self.only_negatives or self.spans > (0.1 if _is_usual(self.values[0]) else 2)

    @property
    def codes(self) -> list[float]:
        """The values that may be codes. One in a single row is an outlier, unless its digits betray it."""
        pairs = zip(self.values.tolist(), self.rows, strict=True)
        return [value for value, rows in pairs if rows > 1 or _is_usual(value)]


def _is_usual(value: float) -> bool:
    return bool(_USUAL_CODE.fullmatch(f"{value:.15g}"))


def _cuts(values: Floats) -> list[int]:
    """How many of the first values may be set apart, most first: by a sudden gap, or by their sign."""
    first = values[: _MOST_CODES + 2].tolist()
    return [
        size
        for size in range(len(first) - 2, 0, -1)
        if abs(first[size - 1] - first[size]) > 2 * abs(first[size] - first[size + 1])
        or first[size - 1] < 0 <= first[size]
    ]


def _far_ends(values: Floats, rows: Integers) -> Iterator[list[_End]]:
    """Each way to cut distinct, sorted values into the rest and one or two far ends."""
    for below, above in product([*_cuts(values), 0], [*_cuts(values[::-1]), 0]):
        if below + above == 0 or below + above > len(values) - 2:
            continue
        ends = [
            _End(v[size - 1 :: -1], n[size - 1 :: -1], v[size : len(v) - other], n[size : len(v) - other])
            for v, n, size, other in ((values, rows, below, above), (values[::-1], rows[::-1], above, below))
            if size
        ]
        if all(end.is_far for end in ends):
            yield ends


def _of_negatives(end: _End) -> Strength:
    """The evidence for codes below a column that is otherwise never negative."""
    step = np.median(np.diff(end.rest[:10]))
    runs_on = np.abs(np.diff([end.rest[0], *end.values])).max() <= 2 * min(step, 1)
    if not runs_on:
        return Strength.STRONG
    # -1 beside 0 and 1 may be a real value. It stands out if it is commoner than they are.
    stands_out = end.rows.max() >= _PILE * end.rest_rows[:2].max()
    return Strength.WEAK if stands_out and len(end.rest) >= _MANY_VALUES else Strength.NONE


def _of_one_digit(end: _End) -> Strength:
    """The evidence for 7, 8 or 9 as codes above a short scale, which unlike a count does not thin out."""
    is_scale = end.rest[-1] >= 0 and end.rest[0] <= 5 and end.gap >= 3 and not (end.rest % 1).any()
    thins_out = end.rest_rows[0] < max(_PILE, _THIN_TAIL * end.rest_rows.sum())
    if not is_scale or end.values[-1] > 9 or (thins_out and end.rows.max() < _PILE * end.rest_rows[0]):
        return Strength.NONE
    return Strength.STRONG if end.spans > 2 else Strength.WEAK


def _of_usual_digits(end: _End) -> Strength:
    if end.spans > 2 or (end.spans > 0.5 and end.rows.max() >= _PILE):
        return Strength.STRONG
    is_pile = end.rows.max() >= _PILE * end.rest_rows[:3].max()
    return Strength.WEAK if is_pile else Strength.NONE


def _of_any_digits(end: _End) -> Strength:
    """The evidence from distance alone. Doses often rise tenfold, so beside few values it takes more."""
    has_many = len(end.rest) >= _MANY_VALUES
    if 0 in end.values:
        return Strength.WEAK if has_many and end.rows.max() >= _PILE else Strength.NONE
    if has_many:
        return Strength.STRONG if np.ptp(end.codes) < _MOST_CODES else Strength.WEAK
    if abs(end.values[0]) < 2 * np.abs(end.rest).max():  # such as years
        return Strength.NONE
    is_scale = bool((np.abs(np.diff(end.rest)) == 1).all())
    if end.spans > 10:  # beside a few doses or loan terms, it may well be the largest of them
        return Strength.STRONG if is_scale or end.values[0] < 0 else Strength.WEAK
    return Strength.WEAK if is_scale else Strength.NONE


def _evidence(end: _End) -> Strength:
    codes, pile = end.codes, end.rows.max()
    unusual = [code for code in codes if not _is_usual(code)]
    if not codes or pile < _PILE * (len(end.values) - len(codes)) or len(unusual) > 2:
        return Strength.NONE  # a long tail, or a second cluster of real values
    if end.only_negatives:
        found = _of_negatives(end)
    elif 0 < end.values[0] < 10 and _is_usual(end.values[0]):
        found = _of_one_digit(end)
    elif not unusual:
        found = _of_usual_digits(end)
    else:
        found = _of_any_digits(end) if end.spans > 2 else Strength.NONE
    is_ample = pile >= _PILE and end.rest_rows.sum() >= _FEWEST_OTHERS
    return found if is_ample else min(found, Strength.WEAK)


def _distinct(values: Floats) -> tuple[Floats, Integers]:
    return np.unique(values[~np.isnan(values)], return_counts=True)


def far_values(column: Floats) -> FarValues | None:
    """The values at either end that may be codes. Most columns are cleared by their extremes and a sample."""
    extremes = [np.fmin.reduce(column), np.fmax.reduce(column)]
    for size in _SAMPLES:
        values, rows = _distinct(np.append(column[:: odd_stride(len(column), size)], extremes))
        may_hide_a_third = len(values) == 2 and values[1] - values[0] > 1
        if not may_hide_a_third and not any(_far_ends(values, rows)):
            return None
    found = None
    for ends in _far_ends(*_distinct(column)):
        evidence = [_evidence(end) for end in ends]
        if all(evidence) and (found is None or max(evidence) > found.evidence):
            low, high = sorted(ends[0].rest[[0, -1]].tolist())
            codes = sorted(code for end in ends for code in end.codes)
            found = FarValues(tuple(codes), (low, high), max(evidence))
    return found
