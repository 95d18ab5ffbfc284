"""How the outcome moves with one predictor: between two values, among its levels, or along a curve."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

import numpy as np

from logit_xl.arrays import Floats, Mask
from logit_xl.derived.search import helpers_of
from logit_xl.errors import NotEstimableError
from logit_xl.estimands.averages import each_apart, require_probabilities
from logit_xl.estimands.comparisons import Spacing, comparisons_of
from logit_xl.estimands.contrasts import pairs_of
from logit_xl.estimands.defaults import compared_values, outcomes_to_compare, values_along
from logit_xl.estimands.intervals import Estimate
from logit_xl.estimands.odds import log_odds_ratio
from logit_xl.fitting.models import Fit
from logit_xl.language.conditions import Condition
from logit_xl.scenarios.averaging import average
from logit_xl.scenarios.scenario import at_level, group_of
from logit_xl.terms.specification import Variable

_ENOUGH_CASES = 30  # in a level, for it to be named as the highest or lowest
_MOST_LEVELS = 100
_BEYOND = 1.25  # swings, by which the overall rate lies from the further quartile's
_REAL_TURN = 0.25  # of the curve's range, by which it must come back


class Shape(Enum):
    TWO = auto()  # two values that were chosen without seeing the outcome
    LEVELS = auto()
    SLOPE = auto()  # a curve that does not turn
    TROUGH = auto()
    PEAK = auto()
    WAVE = auto()


class Audience(NamedTuple):
    """The values at which a predictor may be shown, and whether anything may be quoted from the rows."""

    compared: Callable[[Variable], list[float]] = compared_values
    along: Callable[[Variable], list[float]] = values_along
    sees_rows: bool = True


@dataclass(frozen=True, eq=False)
class Pattern:
    """The average at each value. With matched sets, it is the log odds against the first."""

    fit: Fit  # asking for the levels of its outcome that are described
    variable: Variable
    shape: Shape
    values: Sequence[float]
    heights: Floats
    start: int = 0  # the places of the two values that its swing lies between
    end: int = 1
    gap: Estimate | None = None  # where those are not picked for being far apart, which an SE would ignore
    refused: Sequence[float] = ()  # levels that are not too small, and for which the model has no answer
    steep: Sequence[float] = ()  # the two numbers between which most of a line's swing lies, if not its ends

    @property
    def ends(self) -> tuple[float, float]:
        return self.values[self.start], self.values[self.end]

    @property
    def swing(self) -> float:
        return float(self.heights[self.end] - self.heights[self.start])


def between(fit: Fit, variable: Variable, values: Sequence[float], where: Condition | None = None) -> Pattern:
    """Two values compared, over all of the rows or those that meet a condition."""
    if fit.options.matched:
        gap = log_odds_ratio(fit, variable, values)
        return Pattern(fit, variable, Shape.TWO, values, np.array([0, gap.value]), gap=gap)
    start, end = (at_level(fit, variable, value) for value in values)
    (pair,) = pairs_of(fit, start, [end], group_of(fit, where))
    return Pattern(fit, variable, Shape.TWO, values, pair.means, gap=pair.difference())


def _heights(fit: Fit, variable: Variable, origin: float, values: Sequence[float]) -> Iterable[float]:
    if fit.options.matched:
        return [log_odds_ratio(fit, variable, (origin, value)).value for value in values]
    means = average(fit, [at_level(fit, variable, value) for value in values], group_of(fit, None)).mean
    require_probabilities(fit, means)
    return means


def profile(fit: Fit, variable: Variable, values: Sequence[float]) -> tuple[list[float], Floats]:
    """Those of the values that the model can answer for, and its answers."""
    found = each_apart(partial(_heights, fit, variable, values[0]), values)
    known = {value: one for value, one in zip(values, found, strict=True) if not isinstance(one, str)}
    if len(known) < 2:
        raise NotEstimableError(next(one for one in found if isinstance(one, str)))
    return list(known), np.array(list(known.values()))


def _among_levels(fit: Fit, variable: Variable) -> Pattern:
    levels = np.array(variable.levels)
    sizes = np.bincount(np.searchsorted(levels, variable.column.values), fit.sample.counts, len(levels))
    largest = np.sort(sizes)[::-1]
    least = max(min(_ENOUGH_CASES, largest[1] / 2), largest[:_MOST_LEVELS][-1], 1)
    values, heights = profile(fit, variable, large := levels[sizes >= least].tolist())
    ends, refused = (int(heights.argmin()), int(heights.argmax())), [x for x in large if x not in values]
    return Pattern(fit, variable, Shape.LEVELS, values, heights, *ends, refused=refused)


def along_curve(fit: Fit, variable: Variable, points: Sequence[float]) -> Pattern:
    values, heights = profile(fit, variable, points)
    low, high = int(heights.argmin()), int(heights.argmax())

    def comes_back(turn: int, side: range) -> bool:
        """Whether the curve clearly leaves its lowest or highest point on this side."""
        far = max(side, key=lambda place: abs(heights[place] - heights[turn]), default=turn)
        if abs(heights[far] - heights[turn]) <= _REAL_TURN * np.ptp(heights):
            return False
        gap = between(fit, variable, (values[turn], values[far])).gap
        return bool(gap and gap.test.p < 1 - fit.options.level)

    has_trough, has_peak = (
        comes_back(turn, range(turn)) and comes_back(turn, range(turn + 1, len(values)))
        for turn in (low, high)
    )
    if not (has_trough or has_peak):
        return Pattern(fit, variable, Shape.SLOPE, values, heights, min(low, high), max(low, high))
    shape = Shape.WAVE if has_trough and has_peak else Shape.TROUGH if has_trough else Shape.PEAK
    return Pattern(fit, variable, shape, values, heights, low, high)


def is_curved(fit: Fit, variable: Variable, regressors: Mask) -> bool:
    """Whether a number enters the model in more than one form, and so may turn."""
    owned = (fit.specification.regressors[j] for j in np.flatnonzero(regressors))
    forms = {
        one for each in owned for one in each.pieces if variable.name in helpers_of(fit).sources(one.variable)
    }
    if {one.variable for one in forms} - {variable.name}:  # a helper column may be a copy or a product
        return not any(one.step for one in comparisons_of(fit, variable, Spacing()))
    return len(forms) > 1 or any(one.power > 1 for one in forms)


def widest(fit: Fit, pattern_in: Callable[[Fit], Pattern]) -> Pattern | str:
    """The pattern, or the message that refuses it. Of unordered levels, it is for the one that moves most."""
    found = each_apart(lambda models: map(pattern_in, models), outcomes_to_compare(fit))
    return max(found, key=lambda one: -1 if isinstance(one, str) else abs(one.swing))


def _along_line(fit: Fit, variable: Variable, audience: Audience) -> Pattern:
    """Between the quartiles; or further out where, as with a rare event, nearly all happens beyond them."""
    pattern, sample = between(fit, variable, audience.compared(variable)), fit.sample
    if fit.options.matched or not (pattern.gap and pattern.gap.test.p < 1 - fit.options.level):
        return pattern
    overall = np.average(fit.fitted_means, weights=sample.average_weights)
    low, *_, high = audience.along(variable)
    if np.abs(pattern.heights - overall).max() > _BEYOND * abs(pattern.swing):
        (first, third), ends = pattern.values, (min(low, pattern.values[0]), max(high, pattern.values[1]))
        steep = (third, ends[1]) if (overall - pattern.heights[0]) * pattern.swing > 0 else (ends[0], first)
        return replace(between(fit, variable, ends), steep=steep if steep[0] < steep[1] else ())
    return pattern


def pattern_of(fit: Fit, variable: Variable, regressors: Mask, audience: Audience) -> Pattern | str:
    if len(values := audience.compared(variable)) > 2:
        return widest(fit, lambda model: _among_levels(model, variable))
    if len(values) < 2:
        return "It has only one value."
    if variable.is_category:
        return widest(fit, lambda model: between(model, variable, values))
    if is_curved(fit, variable, regressors):
        return widest(fit, lambda model: along_curve(model, variable, audience.along(variable)))
    return widest(fit, lambda model: _along_line(model, variable, audience))
