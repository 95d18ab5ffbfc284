"""Finds helpers that add others up: totals, differences, and scores with weights of their own."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np

from logit_xl.arrays import Floats, Integers
from logit_xl.derived.arithmetic import WeightedSum
from logit_xl.derived.curve_fits import CurveFit, fit_curve
from logit_xl.derived.predictors import (
    Predictors,
    Standardised,
    distinct_rows,
    is_measured,
    rounding,
    spread,
    standardised,
)
from logit_xl.derived.rules import Feature, Rule, Unknown

_UNEXPLAINED = 0.15  # the most variance that the other predictors may leave in a helper
_RIDGE = 1e-11
_SPARE_IF_EXACT = 4  # points beyond the numbers fitted
_POINTS_FOR_EACH_WEIGHT = 8  # when the helper was rounded
_FINE, _COARSE = 0.3, 0.7  # half a rounding step, as a share of the helper's spread
_NEAR = 0.02
_SMOOTH = 0.003  # what a cubic may miss of another smooth formula, as a share of the spread
_MOST_FOR_A_CUBIC, _MOST_FOR_A_SURFACE = 4, 8  # sources


def _left_by(gram: Floats, places: list[int], target: int) -> float:
    """The share of the target's variance that these features leave."""
    inner = gram[np.ix_(places, places)] + _RIDGE * np.eye(len(places))
    return float(1 - gram[target, places] @ np.linalg.solve(inner, gram[places, target]))


def _needed(gram: Floats, target: int, allowed: Integers, size: int) -> list[int]:
    """The features that the target's regression needs, by forward selection and then backward."""
    swept, chosen = gram.copy(), list[int]()
    worth = 1 + 16 / size  # the fall in variance at a t of four
    while len(chosen) < min(len(allowed), size - 2) and swept[target, target] > 1e-12:
        left = swept.diagonal()[allowed]
        gains = np.where(left > 1e-10, swept[target, allowed] ** 2 / left, 0)
        if (swept[target, target] - gains.max()) * worth >= swept[target, target]:
            break
        chosen.append(best := int(allowed[gains.argmax()]))
        swept -= np.outer(swept[best], swept[best]) / swept[best, best]
    most = max(swept[target, target] * worth, 1e-9)
    for place in list(chosen):
        if _left_by(gram, rest := [other for other in chosen if other != place], target) <= most:
            chosen = rest
    return sorted(chosen)


def _has_plain_direction(fitted: CurveFit, predictors: Predictors) -> bool:
    """Whether it is plain which column is the helper. If a + b = c, any of the three could be.

    The last column is, if it adds the others up, or if it alone goes below zero, as a difference does.
    """
    curve = fitted.curve
    signs = [
        weight > 0 or one.level is not None
        for weight, one in zip(curve.weights[1:], curve.sources, strict=True)
    ]
    is_difference = fitted.target.min() < 0 <= min(x.min() for x in fitted.inputs)
    return predictors.are_before(curve.names, curve.helper) and (all(signs) or is_difference)


def _rule(fitted: CurveFit, predictors: Predictors) -> Rule | None:
    curve, size = fitted.curve, fitted.matrix.shape[1]
    points, worst = len(fitted.points), fitted.errors.max() / fitted.scale
    if worst < 1e-6:
        is_whole = np.allclose(curve.weights, np.rint(curve.weights))  # then nothing was really fitted
        if points < size + (1 if is_whole else _SPARE_IF_EXACT):
            return None
        return replace(curve, certain=_has_plain_direction(fitted, predictors))
    if points < _POINTS_FOR_EACH_WEIGHT * size:
        return None
    own = rounding(fitted.target) / fitted.scale
    inherited = np.abs(curve.weights[1:]) @ [rounding(x) for x in fitted.inputs] / fitted.scale
    doubtful = replace(curve, certain=False, miss=float(fitted.errors.mean() / fitted.scale))
    if worst <= own * (1.02 + 3 * np.sqrt(size / points)) and own < _COARSE:
        # Rounding shows which column is the helper, unless a source's own rounding could be what is seen.
        is_plain = inherited < own or predictors.are_before(curve.names, curve.helper)
        return replace(doubtful, certain=bool(own < _FINE and is_plain))
    agreeing = fitted.rows_not_typed_over(min(1.1 * own, 1e-3) + 1e-6)
    typed_over = agreeing is not None and all(np.ptp(x[agreeing]) for x in fitted.inputs)
    return doubtful if typed_over or worst <= min(own + inherited, 5 * _NEAR) else None


def _power_law(
    helper: str, sources: tuple[Feature, ...], logs: Mapping[str, Floats], steps: Floats
) -> Rule | None:
    """A doubt, where the helper is a product of any powers to within `steps`, its rounding."""
    fitted = fit_curve(WeightedSum, helper, sources, logs)
    if fitted is None or len(fitted.points) < _POINTS_FOR_EACH_WEIGHT * fitted.matrix.shape[1]:
        return None
    allowed = np.minimum(1.3 * steps, 5 * _NEAR * fitted.scale) + 1e-3 * fitted.scale
    return Unknown(helper, sources) if (fitted.errors <= allowed).all() else None


def _smooth_law(
    helper: str, sources: tuple[Feature, ...], columns: Mapping[str, Floats], steps: Floats
) -> Rule | None:
    """A doubt, where a cubic surface gives the helper to within `steps`, its rounding, or all but exactly."""
    target, inputs = columns[helper], standardised(np.array([source.of(columns) for source in sources]))
    degree = 3 if len(inputs) <= _MOST_FOR_A_CUBIC else 2
    terms = list(map(math.prod, combinations_with_replacement([np.ones(len(target)), *inputs], degree)))
    if len(distinct_rows(list(inputs))) < _POINTS_FOR_EACH_WEIGHT * len(terms):
        return None
    matrix, scale = standardised(np.array(terms[1:])).T, spread(target)
    errors = target - target.mean() - matrix @ np.linalg.lstsq(matrix, target, rcond=1e-9)[0]
    allowed = np.minimum(steps, _NEAR * scale) + _SMOOTH * scale
    return Unknown(helper, sources) if np.mean(np.abs(errors) <= allowed) > 0.95 else None


def _regressions(
    predictors: Predictors, scale: Standardised, candidates: Mapping[str, list[str]]
) -> Iterator[tuple[str, tuple[Feature, ...]]]:
    """Each number that two or more other columns nearly explain, with the features that it needs."""
    gram, features = scale.gram, predictors.features
    unexplained = 1 / np.abs(np.linalg.inv(gram + 1e-9 * np.eye(len(gram))).diagonal())
    for place in np.flatnonzero(unexplained < _UNEXPLAINED).tolist():
        name = features[place].name
        if name in candidates and features[place].level is None and is_measured(predictors.variables[name]):
            needed = _needed(gram, place, predictors.features_from(candidates[name]), scale.unit.shape[1])
            if len({features[k].name for k in needed}) > 1:
                yield name, tuple(features[k] for k in needed)


def find_sums(predictors: Predictors, candidates: Mapping[str, list[str]]) -> Iterator[Rule]:
    """The sums and smooth laws. Each candidate comes with the columns that may be its sources."""
    if len(predictors.features) < 3:
        return
    sample, found = predictors.sample, set()
    for helper, sources in _regressions(predictors, predictors.scales[0], candidates):
        glance = fit_curve(WeightedSum, helper, sources, sample)
        if glance and np.median(glance.errors) <= 0.1 * glance.scale + rounding(glance.target):
            fitted = fit_curve(WeightedSum, helper, sources, predictors.columns)
            if fitted and (rule := _rule(fitted, predictors)):
                found |= {helper, *rule.names}
                yield rule
    for scale in reversed(predictors.scales):
        for helper, sources in _regressions(predictors, scale, candidates):
            if helper in found:
                continue
            is_logged, raw = scale.columns[helper] is not sample[helper], sample[helper]
            steps = rounding(raw) / (raw if is_logged else np.ones(len(raw)))
            rule = _power_law(helper, sources, scale.columns, steps) if is_logged else None
            if rule is None and len(sources) <= _MOST_FOR_A_SURFACE:
                rule = _smooth_law(helper, sources, scale.columns, steps)
            if rule:
                found.add(helper)
                yield rule
