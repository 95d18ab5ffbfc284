"""Finds flags and grades that a straight line through other predictors, or through their logs, separates.

Where the line is a plain sum or ratio, the helper follows it. Otherwise it is only known to be determined.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from logit_xl.arrays import Floats, Integers, Mask
from logit_xl.derived.arithmetic import Product, WeightedSum
from logit_xl.derived.chance import DOUBTFUL, log_choose
from logit_xl.derived.find_bands import cuts_and_levels, graph
from logit_xl.derived.predictors import MOST_GRADES, Predictors, Standardised, standardised
from logit_xl.derived.rules import Feature, Rule, Unknown
from logit_xl.derived.steps import Threshold
from logit_xl.fitting.glm import Logistic
from logit_xl.fitting.links import LINKS
from logit_xl.fitting.newton import State, maximise

_PROMISING_AUC = 0.93
_LOGISTIC = Logistic(LINKS["logit"])
_MOST_PRUNED = 16
_POWERS = ((1, -1), (-1, 1), (1, 1), (1, -2), (-2, 1))


class _Line(NamedTuple):
    weights: Floats
    loss: float  # minus the log likelihood; zero if every row is on its own side


def _line(features: Floats, on: Mask) -> _Line:
    """A logistic regression, which stops once it separates the rows."""
    design, y = np.vstack([np.ones(len(on)), features * math.sqrt(len(on))]), on.astype(float)
    ridge = 1e-9 * np.eye(len(design))  # the features may be redundant

    def objective(weights: Floats) -> State:
        terms = _LOGISTIC.terms(weights @ design, y)
        if np.abs(terms.score).max() < 0.5:  # every row is on its own side, so ℓ can rise to zero
            return State(0.0, 0 * weights, ridge)
        information = (design * terms.observed) @ design.T + ridge
        return State(terms.log_likelihood.sum(), design @ terms.score, information)

    best = maximise(objective, np.zeros(len(design)), np.ones(len(design)), tolerance=0.05)
    return _Line(best.coefficients[1:], -best.state.value)


def _auc(scores: Floats, on: Mask) -> float:
    ranks, count = np.flatnonzero(on[np.argsort(scores)]), np.count_nonzero(on)
    return float((ranks.sum() - count * (count - 1) / 2) / (count * (len(on) - count)))


def _separating_features(scale: Standardised, allowed: Integers, on: Mask) -> dict[int, float]:
    """Few features that separate the rows, each with its weight's sign. Least squares shows which to try."""
    unit, weights = scale.unit, np.zeros(len(scale.unit))
    inner = scale.gram[np.ix_(allowed, allowed)] + 1e-6 * np.eye(len(allowed))
    weights[allowed] = np.linalg.solve(inner, (unit @ on)[allowed])
    if _auc(weights @ unit, on) < _PROMISING_AUC or (line := _line(unit[allowed], on)).loss:
        return {}
    ranked = allowed[np.argsort(-np.abs(line.weights))].tolist()
    sizes = (size for size in (2, 4, 8, _MOST_PRUNED) if not _line(unit[ranked[:size]], on).loss)
    chosen = ranked[: next(sizes, len(ranked))]
    for place in chosen[::-1] if len(chosen) <= _MOST_PRUNED else ():
        rest = [other for other in chosen if other != place]
        chosen = chosen if _line(unit[rest], on).loss else rest
    return dict(sorted(zip(chosen, np.sign(_line(unit[chosen], on).weights).tolist(), strict=True)))


def _evidence(features: Floats, on: Mask, choices: int) -> float:
    """The evidence against a line happening to separate what the best feature alone leaves mixed.

    k features can split n points in at most (e n / k)ᵏ ways.
    """
    k = len(features)
    left = min(_line(feature[None], on).loss for feature in standardised(features))
    return left - k * (1 + math.log(max(len(on) / k, 1))) - log_choose(choices, k)


def _threshold(
    helper: str, signs: Mapping[Feature, float], columns: Mapping[str, Floats]
) -> Threshold | None:
    """The helper as bands of a plain sum, difference, ratio or product, cut where a person would cut it."""
    sources = tuple(signs)
    indexes: list[Rule] = [WeightedSum(helper, sources, weights=(0.0, *signs.values()))]
    if len(sources) == 2:
        indexes += [Product(helper, sources, powers=powers) for powers in _POWERS]
    for index in indexes:
        number = index.values(columns)
        points = graph(columns[helper], number) if np.isfinite(number).all() else None
        if points and np.count_nonzero(np.diff(points[1])) < len(np.unique(points[1])):
            cuts, levels = cuts_and_levels(*points)
            is_whole = not (number % 1).any()
            if all(cut.is_round or (is_whole and cut.above - cut.below < 1) for cut in cuts):
                return Threshold(helper, sources, cuts=cuts, levels=levels, index=index)
    return None


def find_threshold(helper: str, names: Sequence[str], predictors: Predictors) -> Rule | None:
    """The helper's rule, if a line through several of these columns cuts off a level on ample evidence."""
    levels, allowed = predictors.distinct[helper].tolist(), predictors.features_from(names)
    if not 1 < len(levels) <= MOST_GRADES or len(allowed) < 2 or len(predictors.features) < 3:
        return None
    # A line cuts off only the top or the bottom grade, and text does not say which those are.
    ends = levels if predictors.variables[helper].column.levels else [levels[0], levels[-1]]
    cut_off: dict[tuple[Feature, ...], set[float]] = {}
    for level, scale in product(ends[1:] if len(levels) == 2 else ends, predictors.scales):
        on = predictors.sample[helper] == level
        found = _separating_features(scale, allowed, on)
        signs = {predictors.features[place]: sign for place, sign in found.items()}
        if len(used := {source.name for source in signs}) > 1 and predictors.could_disagree(helper, signs):
            rows = predictors.units(helper, used, predictors.sample)
            if _evidence(scale.unit[list(found)][:, rows], on[rows], len(allowed)) > DOUBTFUL:
                if rule := _threshold(helper, signs, predictors.columns):
                    return rule
                cut_off.setdefault(tuple(signs), set()).add(level)
    # Grades need a line at each end, through the same columns.
    shared = [sources for sources, at in cut_off.items() if len(at) >= min(2, len(levels) - 1)]
    return Unknown(helper, min(shared, key=len)) if shared else None
