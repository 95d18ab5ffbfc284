"""Each row's rank in a list, and the predictors that do most to put it there."""

from dataclasses import dataclass

import numpy as np

from logit_xl.arrays import Floats, Integers, Mask
from logit_xl.derived.search import helpers_of
from logit_xl.fitting.models import Model
from logit_xl.fitting.scales import MEANS
from logit_xl.scenarios.prediction import design_of, predict_block
from logit_xl.scenarios.typical import Typical, Values, population_of, typical_predictors
from logit_xl.terms.blocks import DenseBlock

MOST_REASONS = 3
NO_REASON = -1
_ROUNDING = 1e-10  # by which the predictions of identical rows may differ, as a share of their size
# A reason is negligible below a share of the row's p(1 - p), which is about a tenth on its odds, or of a
# measured outcome's SD. So is a later one, below a share of the first, or of the overall p(1 - p).
_OF_VARIANCE, _OF_SD, _OF_FIRST, _OF_OVERALL = 0.1, 0.05, 0.05, 0.02
_OWED_TO_LEVEL = 0.25  # of its effect, for a number to count as high or low


@dataclass(frozen=True, eq=False)
class Reasons:
    """The arrays have a line for each of the main reasons, largest first, and a column for each row."""

    predictors: list[tuple[str, ...]]  # each is one column, or several that move together
    chosen: Integers  # places among the predictors, or NO_REASON
    effects: Floats  # the row's prediction, less its prediction with that predictor typical
    sides: Integers  # 1 where the effect comes of a high number, -1 of a low one, and otherwise 0
    is_ordinary: Mask  # the rows in which every effect is known, and none is a reason
    typical: float  # the prediction with all predictors typical. Reasons raise the rows above it


def ranks_of(fit: Model, means: Floats) -> Floats:
    """1 for the highest. Ties share the best of their places, and a row with no prediction has NaN."""
    order = np.argsort(-means)[: np.count_nonzero(~np.isnan(means))]
    ordered, ranks = means[order], np.full(len(means), np.nan)
    size = np.abs(ordered).max(initial=0) if fit.scale is MEANS else ordered
    is_new = -np.diff(ordered, prepend=np.inf) > _ROUNDING * size
    ranks[order] = np.maximum.accumulate(is_new * np.arange(1, len(order) + 1))
    return ranks


def _mean(fit: Model, block: DenseBlock) -> Floats:
    return fit.scale.clip(predict_block(fit, block)[1])


def _effects(typical: Typical, values: Values, means: Floats) -> Floats:
    blocks = design_of(typical.fit, values, len(means))
    return means - np.concatenate([_mean(typical.fit, typical.of(block, values)) for block in blocks])


def _sides(typical: Typical, name: str, values: Values, means: Floats, effects: Floats) -> Integers:
    """1 or -1 for a number in its top or bottom third, where that is the cause of its effect.

    If risk is flat until 80, then 70 lowers it no more than the median does, and not by being high.
    """
    population, own = typical.population, values[name]
    low, median, high = population.quantiles(name, 1 / 3, 1 / 2, 2 / 3)
    at_median = Typical(typical.fit, typical.names, population.where(name, median))
    is_cause = _effects(at_median, values, means) / effects > _OWED_TO_LEVEL
    return np.sign(own - median).astype(np.intp) * ((own <= low) | (own >= high)) * is_cause


def _least_effects(fit: Model, means: Floats) -> Floats:
    if fit.scale is not MEANS:
        return np.maximum(_OF_VARIANCE * means * (1 - means), _ROUNDING * means + np.finfo(float).tiny)
    return np.full(len(means), _OF_SD * outcome_sd(fit))


def outcome_sd(fit: Model) -> float:
    observed = fit.family.observed(fit.sample.outcome)
    return float(np.sqrt(np.cov(observed, aweights=fit.sample.average_weights, ddof=0)))


@np.errstate(all="ignore")
def reasons_for(fit: Model, values: Values, means: Floats) -> Reasons:
    """What raises each row whose prediction is above the typical one, and what lowers each of the others."""
    shape = MOST_REASONS, len(means)
    chosen, effects, sides = np.full(shape, NO_REASON), np.full(shape, np.nan), np.zeros(shape, dtype=np.intp)
    is_ordinary, population = np.zeros(len(means), dtype=bool), population_of(fit)
    if not (population and fit.variables):
        return Reasons([], chosen, effects, sides, is_ordinary, np.nan)
    predictors, regressors = typical_predictors(fit, population), fit.specification.regressors
    centre = np.array([[population.mean(one.of(population.values))] for one in regressors])
    typical, means = float(_mean(fit, DenseBlock(slice(1), centre))[0]), fit.scale.clip(means)
    least, count = _least_effects(fit, means), min(MOST_REASONS, len(predictors))
    least_later = 0 if fit.scale is MEANS else _OF_OVERALL * outcome_sd(fit) ** 2
    for block in design_of(fit, values, len(means)):
        rows = block.rows
        each = means[rows] - np.array([_mean(fit, one.of(block, values)) for one in predictors])
        pushes = np.where(means[rows] > typical, each, -each)
        order = np.argsort(-pushes, axis=0, kind="stable")[:count]  # NaN goes last
        largest = np.take_along_axis(pushes, order, axis=0)
        matters = largest >= least[rows]
        matters[1:] &= largest[1:] >= np.maximum(_OF_FIRST * largest[0], least_later)
        chosen[:count, rows] = np.where(matters, order, NO_REASON)
        effects[:count, rows] = np.where(matters, np.take_along_axis(each, order, axis=0), np.nan)
        is_ordinary[rows] = ~matters[0] & ~np.isnan(each).any(axis=0)
    for place, one in enumerate(predictors):
        amounts = [
            name for name in one.names if not (fit.variables[name].is_category or is_implied(fit, name))
        ]
        if len(amounts) == 1 and (cells := np.nonzero(chosen == place))[1].size:
            own = {name: column[cells[1]] for name, column in values.items()}
            sides[cells] = _sides(one, amounts[0], own, means[cells[1]], effects[cells])
    return Reasons([one.names for one in predictors], chosen, effects, sides, is_ordinary, typical)


def is_implied(fit: Model, name: str) -> bool:
    """Whether other predictors' values give this column's, so that a reason need not name it."""
    rules = (rule for rule in helpers_of(fit).rules if rule.helper == name)
    return any(
        rule.certain and not rule.reads_helper and fit.variables.keys() >= {*rule.names} for rule in rules
    )
