"""The record of a model's helper columns, and what setting a flag or a band does to the columns beside it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

import numpy as np

from logit_xl.arrays import Floats, Mask
from logit_xl.derived.dummies import Exclusion
from logit_xl.derived.rules import Rule
from logit_xl.language.changes import Against

_FEWEST_CASES = 5  # to show that a band holds one value only


class Unsettled(Enum):
    """Why a scenario does not say what becomes of a sibling."""

    DOUBTFUL = auto()  # the two may be unrelated
    LONE = auto()  # it could be held off, or left as observed
    NOBODY = auto()  # no row has the flag off along with all of its siblings


@dataclass(frozen=True)
class Move:
    """A source that follows its bands: rows that are not yet in those bands take `value`."""

    source: str
    bands: Mapping[str, float]
    value: float  # the median of the rows that are in them; NaN if the data do not settle it
    is_fixed: bool  # whether all of those rows have that value


@dataclass(frozen=True, eq=False)
class Helpers:
    values: Mapping[str, Floats]  # of the predictors, and of any other column that a helper was made from
    rules: tuple[Rule, ...] = ()  # a helper's rule comes after the rules of its sources
    exclusions: tuple[Exclusion, ...] = ()
    counts: Floats = field(default_factory=lambda: np.empty(0))

    def __bool__(self) -> bool:
        return bool(self.rules or self.exclusions)

    def derived(self, name: str) -> bool:
        """Whether this column is made from others, so that they are the ones to vary."""
        return any(rule.helper == name and rule.certain and not rule.settable for rule in self.rules)

    def sources(self, name: str) -> list[str]:
        """The columns that a derived one is made from in the end, or any other column alone."""
        if not self.derived(name):
            return [name]
        own = (source for rule in self.rules if rule.helper == name for source in rule.names)
        return sorted({found for source in own for found in self.sources(source)})

    def related(self, name: str) -> set[str]:
        """This column and all that are linked to it, however indirectly, and cannot move apart from it."""
        binding = [rule for rule in self.rules if not rule.settable or rule.helper in self.leading]
        links = [{rule.helper, *rule.names} for rule in binding]
        links += [{one.flag, one.sibling} for one in self.exclusions]
        found = {name}
        while reached := [link for link in links if link & found and link - found]:
            found = found.union(*reached)
        return found

    @cached_property
    def by_flag(self) -> dict[str, list[Exclusion]]:
        found: dict[str, list[Exclusion]] = {}
        for one in self.exclusions:
            found.setdefault(one.flag, []).append(one)
        return found

    def _rows_with(self, settings: Mapping[str, float]) -> Mask:
        return np.all([self.values[name] == value for name, value in settings.items()], axis=0)

    def _implied(self, flag: str, levels: set[float]) -> dict[str, float]:
        """The siblings that any of these levels of a flag turns off, and those that they turn off in turn."""
        found: dict[str, float] = {}
        waiting = [(flag, level) for level in sorted(levels)]
        while waiting:
            name, level = waiting.pop()
            for one in self.by_flag.get(name, ()):
                if one.certain and one.on == level and one.sibling != flag and one.sibling not in found:
                    found[one.sibling] = one.off
                    waiting.append((one.sibling, one.off))
        return found

    def held_in_comparison(self, flag: str) -> dict[str, float]:
        """The value of each sibling in both arms of a comparison of a flag's two levels."""
        return self._implied(flag, {one.on for one in self.by_flag.get(flag, ())})

    def siblings(self, flag: str, level: float, against: Against) -> dict[str, float | Unsettled]:
        """What becomes of each sibling when everyone has this level of a flag. One not listed stays."""
        own = self.by_flag.get(flag, [])
        if not own:
            return {}
        implied, held = self._implied(flag, {level}), self.held_in_comparison(flag)
        is_level = bool((self.values[flag] == level).any())
        may_stay = against == "observed" and is_level
        doubts = [one.sibling for one in own if not one.certain and (one.on == level or not may_stay)]
        found: dict[str, float | Unsettled] = dict.fromkeys(doubts, Unsettled.DOUBTFUL)
        if held != implied and not may_stay:
            if is_level and not self._rows_with({flag: level, **held}).any():
                found |= dict.fromkeys(held, Unsettled.NOBODY)
            else:
                found |= held if against == "levels" and is_level else dict.fromkeys(held, Unsettled.LONE)
        return found | implied

    @cached_property
    def bands(self) -> dict[str, list[Rule]]:
        """For each number that has bands, their rules."""
        found: dict[str, list[Rule]] = {}
        for rule in (rule for rule in self.rules if rule.settable):
            found.setdefault(rule.names[0], []).append(rule)
        return found

    def _members(self, source: str, bands: Mapping[str, float]) -> Mask:
        """The rows that someone who moves into these bands comes to be like."""
        held = {name: value for band in bands for name, value in self.held_in_comparison(band).items()}
        others = {rule.helper: held[rule.helper] for rule in self.bands[source] if rule.helper in held}
        return self._rows_with({**others, **bands})

    @cached_property
    def leading(self) -> set[str]:
        """The bands that move their source, since some level fixes it, as `smoker = 0` fixes cigarettes."""
        return {
            rule.helper
            for source, rules in self.bands.items()
            for rule in rules
            for level in np.unique(self.values[rule.helper]).tolist()
            if self.counts[rows := self._members(source, {rule.helper: level})].sum() >= _FEWEST_CASES
            and not np.ptp(self.values[source][rows])
        }

    def moves(self, settings: Mapping[str, float]) -> list[Move]:
        """How sources follow when everyone is put into these bands."""
        found = []
        for source, rules in self.bands.items():
            given = [rule for rule in rules if rule.helper in settings]
            bands = {rule.helper: settings[rule.helper] for rule in given}
            if not self.leading & bands.keys():
                continue
            rows = self._members(source, bands)
            if not rows.any() or self.derived(source) or not all(rule.certain for rule in given):
                found.append(Move(source, bands, np.nan, False))
                continue
            values, counts = self.values[source][rows], self.counts[rows]
            median = np.quantile(values, 0.5, weights=counts, method="inverted_cdf")  # some row's own value
            found.append(Move(source, bands, float(median), not np.ptp(values)))
        return found
