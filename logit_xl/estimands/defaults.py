"""Which predictors to show, and at which values, when the user has not said."""

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.derived.search import helpers_of
from logit_xl.estimands.steps import round_quantiles
from logit_xl.fitting.models import Kind, Model
from logit_xl.libraries import unique
from logit_xl.scenarios.scenario import Scenario, change_of, side_by_side
from logit_xl.terms.outcome_levels import Asked
from logit_xl.terms.specification import Variable

FEW_VALUES, _CURVE_POINTS = 7, 21
CURVE_FRACTIONS = np.linspace(0.05, 0.95, 10).tolist()
_FEW_ON_ONE_SIDE = 0.15


def main_variables(fit: Model) -> list[Variable]:
    """The predictors, less the helper columns that follow them."""
    helpers = helpers_of(fit)
    return [variable for name, variable in fit.variables.items() if not helpers.derived(name)]


def round_values(low: float, high: float, most: int, whole: bool = False) -> Floats:
    """Up to `most` evenly spaced round numbers from `low` to `high`."""
    unit = 10.0 ** np.floor(np.log10((high - low) / most))
    for step in unit * np.array([1, 2, 2.5, 5, 10, 20]):
        first, last = np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9)
        if last - first < most and not (whole and step % 1):
            break
    values = np.array([float(f"{k * step:.14g}") + 0.0 for k in np.arange(first, last + 1)])
    return values if len(values) > 1 else np.array([low, high])


def default_values(variable: Variable) -> list[str | float]:
    """A category's levels, or round numbers across the middle 96% of a number's values."""
    observed = variable.column.values
    if variable.levels is not None:
        values = np.array(variable.levels)
    elif len(distinct := unique(observed)) <= FEW_VALUES:
        values = np.sort(distinct[~np.isnan(distinct)])
    else:
        low, high = variable.quantiles(0.02, 0.98)
        low, high = variable.span if low == high else (low, high)
        values = round_values(low, high, FEW_VALUES, not (distinct % 1).any())
    return [variable.shown(value) for value in values.tolist()]


def compared_levels(variable: Variable) -> list[float]:
    """The levels of a category or flag, with the reference first; none for any other number."""
    if variable.levels is not None:
        return [variable.reference, *(level for level in variable.levels if level != variable.reference)]
    return list(variable.span) if variable.two_valued else []


def compared_values(variable: Variable) -> list[float]:
    """The values that a finding compares: the levels, or the quartiles rounded to be easy to read."""
    if levels := compared_levels(variable):
        return levels
    for tail in (0.25, 0.05, 0):
        low, high = variable.quantiles(tail, 1 - tail)
        if low < high:
            places = max(1 - int(np.floor(np.log10(high - low))), -9)
            places = places if (variable.column.values % 1).any() else min(places, 0)
            return np.clip(np.round([low, high], places), *variable.span).tolist()
    return []


def default_scenarios(fit: Model, variable: Variable) -> list[Scenario]:
    """A scenario for each of a predictor's default values."""
    return side_by_side(fit, [(change_of(variable, value),) for value in default_values(variable)])


def usual_outcome(fit: Model) -> Asked:
    """The levels to show first: the top of an ordered outcome, or an unordered one's commonest level.

    The top begins past the middle, unless that leaves few cases on one side. Then it is the evenest split.
    """
    levels, sample = fit.sample.levels, fit.sample
    assert levels
    shares = np.bincount(sample.outcome.astype(int), sample.average_weights) / sample.cases
    if fit.options.family != "ordinal":
        return levels.each[int(shares.argmax())]
    uneven, first = np.abs(np.cumsum(shares) - shares - 0.5), (len(shares) + 1) // 2
    first = first if uneven[first] < 0.5 - _FEW_ON_ONE_SIDE else 1 + int(uneven[1:].argmin())
    return levels.at_least(first)


def with_a_mean(fit: Kind) -> Kind:
    """The model, giving the probability of its usual outcome if it has several."""
    return fit.asking(usual_outcome(fit)) if fit.sample.levels else fit


def outcomes_to_compare(fit: Kind) -> list[Kind]:
    """The models among which a finding is sought: one for each unordered level, or else the usual one."""
    if fit.sample.levels and fit.options.family == "multinomial":
        return list(map(fit.asking, fit.sample.levels.each))
    return [with_a_mean(fit)]


def values_along(variable: Variable) -> list[float]:
    """Round numbers across the middle 90% of a number's values, close enough to show where a curve turns."""
    if len(distinct := np.sort(unique(variable.column.values))) <= _CURVE_POINTS:
        low, high = variable.quantiles(0.02, 0.98)
        common = distinct[(low <= distinct) & (distinct <= high)]
        return (common if len(common) > 1 else distinct).tolist()
    low, early, late, high = variable.quantiles(0.05, 0.2, 0.8, 0.95)
    low, high = variable.span if low == high else (low, high)
    even = round_values(low, high, _CURVE_POINTS, not (distinct % 1).any()).tolist()
    if even[0] <= early and late <= even[-1]:
        return even
    return round_quantiles(variable, CURVE_FRACTIONS)  # most rows lie within one step
