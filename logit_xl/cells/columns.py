"""Typed columns: each is numbers or levels, with its missing cells known and its conversions noted."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.cells import words
from logit_xl.cells.dates import read_dates
from logit_xl.cells.far_values import FarValues, far_values
from logit_xl.cells.labels import split_label
from logit_xl.cells.numbers import read_number
from logit_xl.cells.raw import cell_text, plain_cell
from logit_xl.cells.saved import Renumbering
from logit_xl.cells.scales import Basis, Scale, as_listed, place_on
from logit_xl.cells.values import LAST_DAY, from_serial_number
from logit_xl.cells.words import level_key, number_text
from logit_xl.errors import LogitError, counted, listed, quoted, suggestion

LARGEST = 1e100  # sums of squares of such numbers cannot overflow
OTHER = "Other"
_MOST_NAMED = 30


class Mismatch(NamedTuple):
    """Where a list of levels and the rows differ."""

    absent: tuple[str, ...]
    unlisted: tuple[str, ...]


class Pooled(NamedTuple):
    """A rare level that has become part of the last one."""

    label: str
    cell: str | float  # as the data hold it


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    values: Floats  # NaN where missing; for levels, each row's place in `levels`
    levels: tuple[str, ...] | None = None
    is_date: bool = False
    notes: tuple[str, ...] = ()
    complete: bool = False  # known to have no missing value
    all_real: bool = False  # the user has said that no other value is a code for missing
    unmatched: tuple[str, ...] = ()  # the user's codes for missing that no cell holds
    renumbered: Renumbering | None = None
    mismatch: Mismatch | None = None  # with the order that it was given
    numbers: tuple[float, ...] = ()  # what each level is in its cells, if they hold numbers or dates
    scale: Scale | None = None  # its levels from low to high, which need not be the order of `levels`
    pooled: tuple[Pooled, ...] = ()

    @property
    def is_ordered(self) -> bool:
        """A typed list of levels does not make it so, since that may only pick the reference."""
        return self.scale is not None and self.scale.basis is not Basis.LIST

    @cached_property
    def far(self) -> FarValues | None:
        return None if self.all_real or self.levels else far_values(self.values)

    @cached_property
    def ranks(self) -> Floats:
        """Each level's place on the scale. NaN for one that is off it, such as Don't know."""
        places = {point: place for place, point in enumerate(self.scale.points if self.scale else ())}
        return np.array([places.get(level, np.nan) for level in self.levels or ()], dtype=float)

    def ranked(self, values: Floats) -> Floats:
        """These values' places on the scale."""
        return np.append(self.ranks, np.nan)[np.nan_to_num(values, nan=-1).astype(int)]

    def rank_of(self, text: str) -> float:
        """The place on the scale of a level that the user typed, or of a point that no row holds."""
        assert self.scale and self.levels
        if not self.has_level(text) and (place := place_on(self.scale, self.levels, text)) is not None:
            return place
        if np.isnan(rank := self.ranks[int(self.value_of(text))]):
            low, *_, high = map(quoted, self.scale.held(self.levels))
            problem = f"{quoted(text)} is not on the scale of {quoted(self.name)}, from {low} to {high}."
            raise LogitError(problem, column=self.name)
        return float(rank)

    def off_scale(self) -> list[str]:
        """The levels that some row holds and the scale does not."""
        off = np.flatnonzero(np.isnan(self.ranks)).tolist()
        return [self.label(value) for value in off if (self.values == value).any()]

    def label(self, value: float) -> str:
        if self.levels is not None:
            return self.levels[int(value)]
        if self.is_date and 0 < value < LAST_DAY:
            return from_serial_number(value).isoformat(" ", "minutes").removesuffix(" 00:00")
        return number_text(value)

    def shown(self, value: float) -> str | float:
        """A value as it goes in a cell."""
        return self.label(value) if self.levels or self.is_date else value

    def cells_at(self, value: float) -> list[str | float]:
        """Each text or number that a cell at this level may hold."""
        if self.levels is None:
            return [value]
        place = int(value)
        own = self.numbers[place] if place < len(self.numbers) else self.levels[place]
        return [own, *(one.cell for one in self.pooled if place == len(self.levels) - 1)]

    def value_of(self, typed: Any) -> float:
        """A number or level that the user typed, on the scale of `values`."""
        cell = plain_cell(typed)
        if self.levels is not None:
            text = self._labels.get(cell) or cell_text(cell)
            if not self.has_level(text):
                problem = f"Column {quoted(self.name)} has no level {quoted(text)}. "
                raise LogitError(problem, suggestion(text, self.levels), column=self.name)
            return float(self._places[level_key(text)])
        number = self._number_in(cell) if isinstance(cell, str) else cell
        if number is None or not abs(number) <= LARGEST:
            raise LogitError(f"Column {quoted(self.name)} holds numbers, and {quoted(typed)} is not one.")
        return number

    def ordered(self, first: Sequence[str]) -> "Column":
        """The column as a category with these levels first, and any others after them."""
        held = np.unique(self.values[~np.isnan(self.values)]).tolist()
        named = (self._places.get(level_key(t), np.nan) if self.levels else self._number_in(t) for t in first)
        found = {text: value for text, value in zip(first, named, strict=True) if value in held}
        order = list(dict.fromkeys([*found.values(), *held]))
        places = np.append(np.argsort(order), np.nan)[np.searchsorted(held, self.values)]
        levels, absent = tuple(map(self.label, order)), tuple(text for text in first if text not in found)
        mismatch = Mismatch(absent, levels[len(set(found.values())) :])
        numbers = () if self.levels else tuple(order)
        if self.levels:
            known, points = self.scale, [self.label(found[t]) if t in found else t for t in first]
        else:
            known = Scale(tuple(map(self.label, held)), Basis.BANDS)
            points = [self.label(x) for x in map(self._number_in, first) if not np.isnan(x)]
        return replace(
            self,
            values=places,
            levels=levels,
            is_date=False,
            numbers=numbers,
            renumbered=None,
            mismatch=mismatch,
            scale=as_listed(list(dict.fromkeys(points)), levels, known),
        )

    def by_rank(self) -> "Column":
        """The column with each point of its scale as a level, in order. Any other level becomes missing."""
        assert self.scale
        points = self.scale.points
        numbers = tuple(map(self._number_in, points)) if self.numbers else ()
        return replace(self, values=self.ranked(self.values), levels=points, numbers=numbers)

    def with_rare_pooled(self, counts: Floats, fewest: int) -> "Column":
        """A complete column with its levels of fewer than `fewest` cases as one, placed last."""
        held, places = np.unique(self.values, return_inverse=True)
        is_other = held == self._places.get(level_key(OTHER), np.nan)
        is_rare = (np.bincount(places, counts) < fewest) & ~is_other
        if not is_rare.any():
            return self
        is_kept = ~(is_rare | is_other)
        kept, other = held[is_kept].tolist(), next(map(self.label, held[is_other]), OTHER)
        pooled = tuple(Pooled(self.label(value), self.cells_at(value)[0]) for value in held[is_rare].tolist())
        names = listed((quoted(one.label) for one in pooled), most=_MOST_NAMED)
        note = f"{quoted(other)} takes in each level with fewer than {counted(fewest, 'row')}: {names}."
        return replace(
            self,
            values=np.where(is_kept, np.cumsum(is_kept) - 1.0, len(kept))[places],
            levels=(*map(self.label, kept), other),
            is_date=False,
            notes=(*self.notes, note),
            numbers=tuple(cell for value in kept if not isinstance(cell := self.cells_at(value)[0], str)),
            renumbered=None,
            scale=None,
            pooled=pooled,
        )

    @cached_property
    def _labels(self) -> dict[object, str]:
        """The label of each number or date that has become a level."""
        own = zip(self.numbers, self.levels or (), strict=False)
        return dict([*own, *((one.cell, one.label) for one in self.pooled)])

    @cached_property
    def _places(self) -> dict[str, int]:
        """Each level's place, under every spelling that means it."""
        levels = self.levels or ()
        named = {level: place for place, level in enumerate(levels)}
        named |= {one.label: len(levels) - 1 for one in self.pooled}
        places = {level_key(level): place for level, place in named.items()}
        if not places.keys() <= words.YES_NO.keys():
            coded = [split_label(level) for level in named]
            bare = [level_key(parts.words) if parts else "" for parts in coded]  # Yes, for "1. Yes"
            uses = Counter(bare)
            pairs = zip(bare, named.values(), strict=True)
            return {key: place for key, place in pairs if key and uses[key] == 1} | places
        by_meaning = {words.YES_NO[key]: place for key, place in places.items()}
        spellings = {**words.YES_NO, "1": 1.0, "0": 0.0}
        return {word: by_meaning[meaning] for word, meaning in spellings.items() if meaning in by_meaning}

    def has_level(self, text: str) -> bool:
        return level_key(text) in self._places

    def _number_in(self, text: str) -> float:
        """The number or date in a text, or NaN. Yes and No are numbers in a column of ones and zeros."""
        if level_key(text) in words.YES_NO and np.isin(self.values[~np.isnan(self.values)], (0, 1)).all():
            return words.YES_NO[level_key(text)]
        number = read_number(text)
        return float(read_dates([text])[0]) if number is None else number
