"""The kinds of array that the statistics pass around, and a few helpers for them."""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]


def quantiles(values: Floats, counts: Floats, fractions: Floats) -> Floats:
    """The quantiles, by R's default method, of rows that each stand for `counts` cases."""
    if (counts == 1).all():
        return np.quantile(values, fractions)
    order = np.argsort(values)
    ordered, ends = values[order], np.cumsum(counts[order])
    ranks = np.round(fractions * (ends[-1] - 1), 9)
    places = np.searchsorted(ends, [np.floor(ranks), np.ceil(ranks)], side="right")
    below, above = ordered[np.minimum(places, len(values) - 1)]
    return below + (ranks % 1) * (above - below)


def has_two_values(values: Floats) -> bool:
    """Whether there are just two values besides NaN. Most columns show a third in their first few rows."""
    for part in (values[:20], values):
        low, high = np.fmin.reduce(part), np.fmax.reduce(part)
        if ((part > low) & (part < high)).any():
            return False
    return bool(low < high)


def patterns(columns: Iterable[Floats], size: int) -> tuple[Integers, Integers]:
    """The first row of each distinct combination of these columns' values, and each row's combination."""
    first, codes = np.zeros(1, dtype=np.intp), np.zeros(size, dtype=np.intp)
    for column in columns:
        distinct, places = np.unique(column, return_inverse=True)
        _, first, codes = np.unique(codes.astype(np.int64) * len(distinct) + places, True, True)
        if len(first) == size:  # later columns can split nothing, and would not change the order
            break
    return first, codes


def odd_stride(size: int, count: int) -> int:
    """The step that takes about `count` rows. It is odd, since rows often come in pairs."""
    return max(1, size // count) | 1
