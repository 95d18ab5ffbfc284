"""Rules that sort rows into groups: bands of a number, groups of levels, and flags made with AND and OR.

Where the data do not settle a value, each rule divides by zero, which shows alike in numpy and in a sheet.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from logit_xl.derived.rules import Rule
from logit_xl.errors import listed, quoted

_WIDEST_ROUND_GAP = 0.09  # as a share of the round step, which is the chance of holding a multiple of it


@dataclass(frozen=True)
class Cut:
    """A threshold, which the data place somewhere from `below` to `above`."""

    below: float
    above: float
    is_round: bool = False

    @classmethod
    def between(cls, below: float, above: float, spread: float) -> "Cut":
        """The cut between two neighbouring values. A very round number in a narrow gap is taken for it."""
        slack = min(1e-9 * spread + 1e-12 * abs(above), (above - below) / 4)  # for errors of arithmetic
        unit = 10.0 ** math.floor(math.log10(spread))
        for step in (unit * part for part in (5, 1, 0.5, 0.1, 0.05, 0.01)):
            at = math.ceil((below - slack) / step) * step
            if step <= spread and at <= above + slack and above - below <= _WIDEST_ROUND_GAP * step:
                # The round number itself is settled only if some row has it.
                low, high = at <= below + slack, at >= above - slack
                return cls(at + slack if low else at - slack, at - slack if high else at + slack, True)
        return cls(below + slack, above - slack)


@dataclass(frozen=True)
class Bands(Rule):
    """One level for each stretch of a number. The outer bands are open-ended."""

    cuts: tuple[Cut, ...] = ()
    levels: tuple[float, ...] = ()
    words, jumps, settable = "a grouping of", True, True

    def number(self, columns: Mapping[str, Any]) -> Any:
        return self.sources[0].of(columns)

    def values(self, columns: Mapping[str, Any]) -> Any:
        x = np.real(self.number(columns))
        starts, ends = [x >= cut.above for cut in self.cuts], [x <= cut.below for cut in self.cuts]
        return _level_of(self.levels, [a * b for a, b in zip([1.0, *starts], [*ends, 1.0], strict=True)])


@dataclass(frozen=True, kw_only=True)
class Threshold(Bands):
    """Bands of a sum or ratio that is not itself a predictor."""

    index: Rule
    words, settable = "set by a threshold on", False

    def number(self, columns: Mapping[str, Any]) -> Any:
        return self.index.values(columns)


@dataclass(frozen=True)
class Gate(Rule):
    """A flag or category whose `closed` levels hold an amount at zero. The amount need not fix its level."""

    closed: tuple[float, ...] = ()
    opened: tuple[float, ...] = ()
    zero_is_usual: bool = False  # at the open levels too
    is_shared: bool = False  # with another amount, which a change of level would have to move as well
    words, jumps, settable, reads_helper = "tied to the zeros of", True, True, True
    movers = "those from a group that has none"

    def values(self, columns: Mapping[str, Any]) -> Any:
        """Each row's own level where that suits its amount, or else the only level that does."""
        own, zero = columns[self.helper], (np.real(self.sources[0].of(columns)) == 0) * 1.0
        suits = zero * _among(own, self.closed) + _among(own, self.opened) * (
            1.0 if self.zero_is_usual else 1 - zero
        )
        sides = [] if self.is_shared else [(self.closed, zero), (self.opened, 1 - zero)]
        moves = {levels[0]: (1 - suits) * rows for levels, rows in sides if len(levels) == 1}
        return _level_of((own, *moves), [suits, *moves.values()])

    def keeps_source(self, old: Any, new: Any) -> Any:
        return _among(old, self.opened) * _among(new, self.opened)

    def constraint(self, label: Callable[[float], str]) -> str:
        levels = listed(map(label, self.closed), last="or")
        return f"{quoted(self.names[0])} is 0 wherever {quoted(self.helper)} is {levels}"


def _among(values: Any, levels: tuple[float, ...]) -> Any:
    return sum((values == level) * 1.0 for level in levels)


@dataclass(frozen=True)
class Grouping(Rule):
    """One value for each level of a category. Each source is one of those levels."""

    levels: tuple[float, ...] = ()
    words, jumps, shareable = "fixed by the level of", True, True

    def values(self, columns: Mapping[str, Any]) -> Any:
        return _level_of(self.levels, self.inputs(columns))

    def inverse(self, wanted: Any) -> Any:
        pairs = zip(self.sources, self.levels, strict=True)
        members = [source.level for source, level in pairs if np.all(wanted == level)]
        return members[0] if len(members) == 1 else None


def _level_of(levels: tuple[float, ...], within: list[Any]) -> Any:
    return np.divide(sum(level * rows for level, rows in zip(levels, within, strict=True)), sum(within, 0.0))


@dataclass(frozen=True)
class Beyond:
    """The condition that a number is over a cut, or under it."""

    name: str
    cut: Cut
    over: bool

    def bounds(self, columns: Mapping[str, Any]) -> tuple[Any, Any]:
        """Whether each row surely meets the condition, and whether it may."""
        x = np.real(columns[self.name])
        high, low = (x >= self.cut.above) * 1.0, (x <= self.cut.below) * 1.0
        return (high, 1 - low) if self.over else (low, 1 - high)


@dataclass(frozen=True)
class Among:
    """The condition that a category is at one of some levels. A level in neither list is not settled."""

    name: str
    inside: tuple[float, ...]
    outside: tuple[float, ...]

    def bounds(self, columns: Mapping[str, Any]) -> tuple[Any, Any]:
        x = np.real(columns[self.name])
        return _among(x, self.inside), 1 - _among(x, self.outside)


@dataclass(frozen=True)
class Criteria(Rule):
    """A decision list, which is any chain of ANDs and ORs: the first condition that a row meets decides."""

    conditions: tuple[tuple[Beyond | Among, bool], ...] = ()  # each with whether it turns the flag on
    levels: tuple[float, float] = (0.0, 1.0)  # off and on
    words, jumps = "set by conditions on", True

    @property
    def has_negation(self) -> bool:
        """Whether some category or flag enters with a NOT."""
        among = [(one, turns_on) for one, turns_on in self.conditions if isinstance(one, Among)]
        return any((one.inside > one.outside) != turns_on for one, turns_on in among)

    def values(self, columns: Mapping[str, Any]) -> Any:
        least = most = float(not self.conditions[-1][1])
        for condition, turns_on in reversed(self.conditions):
            surely, maybe = condition.bounds(columns)
            if turns_on:
                least, most = 1 - (1 - surely) * (1 - least), 1 - (1 - maybe) * (1 - most)
            else:
                least, most = (1 - maybe) * least, (1 - surely) * most
        return _level_of(self.levels, [1 - most, least])
