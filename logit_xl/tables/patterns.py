"""A pattern in one sentence: two values compared, a list of levels, or the shape of a curve."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logit_xl.errors import listed
from logit_xl.estimands.intervals import Estimate
from logit_xl.estimands.outcomes import outcome_of
from logit_xl.estimands.shapes import Pattern, Shape
from logit_xl.fitting.models import Fit
from logit_xl.tables.caveats import why
from logit_xl.tables.prose import (
    Rounding,
    in_quotes,
    rounding_for,
    value_text,
)
from logit_xl.tables.vocabulary import level_of

_LISTED_LEVELS = 5
_EXACT_VALUES = 7  # a curve with no more is drawn through all of its values


def subject_of(fit: Fit) -> str:
    if fit.asked:
        return f"the share for {in_quotes(fit.asked)}"
    return "the share" if outcome_of(fit).has_risks else "the average"


def _ratio(logarithm: float) -> str:
    return f"{np.exp(logarithm):#.3g}".rstrip(".")


def is_clear(gap: Estimate | None) -> bool:
    return bool(gap and gap.limits[0] * gap.limits[1] > 0)


@dataclass(frozen=True)
class Telling:
    """A pattern, with the words for its parts."""

    pattern: Pattern

    @cached_property
    def rounding(self) -> Rounding:
        return rounding_for(self.pattern.fit, self.pattern.heights)

    @property
    def is_category(self) -> bool:
        return bool(self.pattern.variable.levels or self.pattern.variable.two_valued)

    def height(self, place: int) -> str:
        return self.rounding.average(self.pattern.heights[place])

    def value(self, place: int) -> str:
        return value_text(self.pattern.variable, self.pattern.values[place])

    def point(self, place: int) -> str:
        return f"{self.height(place)} at {self.value(place)}"

    @cached_property
    def named(self) -> list[int]:
        """The places that the sentence names, in its order."""
        pattern, variable = self.pattern, self.pattern.variable
        places = list(range(len(pattern.values)))
        in_order = variable.column.scale or variable.column.numbers or not variable.column.levels
        if len(places) > _LISTED_LEVELS:
            return [pattern.start, pattern.end]
        if not self.is_category or (in_order and pattern.shape is Shape.LEVELS):
            return places
        return sorted(places, key=lambda place: -pattern.heights[place])

    def certainty(self, show: Rounding | None) -> str:
        """The end of a comparison: its interval, or why it has none. Without `show`, it is of a ratio."""
        fit, gap = self.pattern.fit, self.pattern.gap
        assert gap
        if shortfall := gap.test.evidence.shortfall:
            return f". The interval is withheld: {why(fit, shortfall)}."
        if np.isnan(gap.limits[0]):
            return "."
        way = -1 if gap.value < 0 else 1
        ends = map(show.limit, sorted(way * end for end in gap.limits)) if show else map(_ratio, gap.limits)
        doubt = "" if is_clear(gap) else ", which may be chance"
        return f"{doubt} ({level_of(fit)}% interval {' to '.join(ends)})."

    def two(self) -> str:
        pattern, (first, second) = self.pattern, self.named
        if self.is_category:
            told = (
                f"would be {self.height(first)} if this were {self.value(first)} for everyone, and"
                f" {self.height(second)} if it were {self.value(second)}"
            )
        elif self.height(0) == self.height(1):
            told = f"is {self.height(0)} both at {self.value(0)} and at {self.value(1)}"
        else:
            told = f"{'rises' if pattern.swing > 0 else 'falls'} from {self.point(0)} to {self.point(1)}"
        return (
            f"{told}: a gap of {self.rounding.gap(*sorted(pattern.heights))}{self.certainty(self.rounding)}"
        )

    def levels(self) -> str:
        each = [f"{self.height(place)} with {self.value(place)}" for place in self.named]
        told = (
            f"be {listed(each)}" if len(each) == len(self.pattern.values) else f"run from {' to '.join(each)}"
        )
        return f"would {told}."

    def curve(self) -> str:
        pattern, heights = self.pattern, self.pattern.heights
        low, high, near = pattern.start, pattern.end, "near" if len(heights) > _EXACT_VALUES else "at"
        lowest, highest = (f"{near} {self.value(place)} ({self.height(place)})" for place in (low, high))
        if pattern.shape is Shape.WAVE:
            return f"rises and falls: it is lowest {lowest}, and highest {highest}."
        if pattern.shape is Shape.SLOPE:
            chord = np.interp(pattern.values, pattern.ends, heights[[low, high]])
            knee = low + int(np.abs(heights - chord)[low : high + 1].argmax())
            points = listed(map(self.point, sorted({low, knee, high})))
            return f"{'rises' if pattern.swing > 0 else 'falls'} unevenly: {points}."
        is_trough = pattern.shape is Shape.TROUGH
        turn, away = (low, heights) if is_trough else (high, -heights)
        sides = map(self.point, (int(away[:turn].argmax()), turn + int(away[turn:].argmax())))
        told = f"is lowest {lowest}, and higher" if is_trough else f"is highest {highest}, and lower"
        return f"{told} on both sides: {listed(sides)}."

    def odds(self) -> str:
        pattern = self.pattern
        base, other = self.value(pattern.start), self.value(pattern.end)
        told = f"Within a set, the odds at {other} are {_ratio(pattern.swing)} times those at {base}"
        return told + (self.certainty(None) if pattern.gap else ": those two lie furthest apart.")

    def __str__(self) -> str:
        if self.pattern.fit.options.matched:
            return self.odds()
        tell = {Shape.TWO: self.two, Shape.LEVELS: self.levels}.get(self.pattern.shape, self.curve)
        start = "If everyone had the same value, t" if self.pattern.shape is Shape.LEVELS else "T"
        return f"{start}{subject_of(self.pattern.fit)[1:]} {tell()}"
