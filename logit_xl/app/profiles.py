"""A column at a glance: its kind, its blanks and its values."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logit_xl.app.blocks import Histogram
from logit_xl.app.shelf import Loaded
from logit_xl.arrays import Floats, Integers
from logit_xl.cells.columns import Column
from logit_xl.cells.missing import match_codes
from logit_xl.cells.reading import typed_column
from logit_xl.cells.table import Table
from logit_xl.errors import counted, listed

_BARS = 12


@dataclass(frozen=True, eq=False)
class Profile:
    column: Column
    values: Floats  # distinct, in order
    counts: Integers

    @cached_property
    def labels(self) -> list[str]:
        return list(map(self.column.label, self.values.tolist()))

    @property
    def is_amount(self) -> bool:
        return self.column.levels is None and len(self.values) > 2

    @property
    def summary(self) -> str:
        column, size = self.column, len(self.values)
        blanks = len(column.values) - self.counts.sum()
        if not size:
            return "Empty"
        low, high = (column.label(float(f"{end:.8g}")) for end in self.values[[0, -1]])
        if self.is_amount:
            kind = f"{'Dates' if column.is_date else 'Numbers'}, {low} to {high}"
        elif size <= 2:
            kind = f"{low} or {high}" if size == 2 else f"Always {low}"
        else:
            kind = counted(size, "ordered level" if column.is_ordered else "level")
        return f"{kind} · {blanks:,} missing" if blanks else kind

    @cached_property
    def histogram(self) -> Histogram:
        if self.is_amount and len(self.values) > _BARS:
            heights = np.histogram(self.values, _BARS, weights=self.counts)[0]
            return Histogram((heights / heights.max()).round(2).tolist(), "The spread of its values")
        places = np.sort(np.argsort(-self.counts, kind="stable")[:_BARS])
        each = (f"{self.column.label(self.values[at])}: {self.counts[at]:,}" for at in places)
        return Histogram((self.counts[places] / self.counts.max(initial=1)).round(2).tolist(), listed(each))


def profile_of(loaded: Loaded, name: str, codes: Sequence[str] = (), order: Sequence[str] = ()) -> Profile:
    """The column with these codes missing, and in this order. Words among numbers make it a category."""
    key = name, tuple(codes), tuple(order)
    if key not in loaded.profiles:
        column = typed_column(loaded.table, name, codes, "either")
        column = column.ordered(order) if order else column
        known = column.values[~np.isnan(column.values)]
        loaded.profiles[key] = Profile(column, *np.unique(known, return_counts=True))
    return loaded.profiles[key]


def codes_for(table: Table, name: str, codes: Sequence[str], label: str) -> list[str]:
    """Those of a column's codes for missing that stand for the value with this label."""
    (value,) = match_codes(table, name, [label])
    matches = match_codes(table, name, codes)
    is_number = value.number is not None
    return [
        one.typed for one in matches if one.texts & value.texts or (is_number and one.number == value.number)
    ]
