"""Finds flags and grades that a small decision tree gives exactly, such as "two of these three criteria".

A tree shows that the helper is determined, and does not show the rule, so its sources cannot move.
"""

import math
from collections.abc import Sequence

import numpy as np

from logit_xl.arrays import Floats, Integers, odd_stride
from logit_xl.derived.chance import CERTAIN, log_orders
from logit_xl.derived.predictors import MOST_GRADES, Predictors
from logit_xl.derived.rules import Rule, Unknown

_MOST_SPLITS = 40
_MOST_SOURCES = 6
_SLIVERS = 0.25
_GLANCE = 400


def _best_cuts(matrix: Floats, classes: Integers) -> tuple[Floats, Floats]:
    """For each feature, the most that one cut lowers Gini's impurity (less a constant), and that cut."""
    order = np.argsort(matrix, axis=1)
    values, ordered = np.take_along_axis(matrix, order, axis=1), classes[order]
    sizes, gains = np.arange(1, len(classes)), np.zeros((len(matrix), len(classes) - 1))
    for one in np.unique(classes):
        seen = np.cumsum(ordered == one, axis=1)
        gains += seen[:, :-1] ** 2 / sizes + (seen[:, -1:] - seen[:, :-1]) ** 2 / sizes[::-1]
    gains[np.diff(values) == 0] = -1
    return gains.max(axis=1), values[np.arange(len(matrix)), gains.argmax(axis=1)]


def _tree_features(matrix: Floats, target: Floats) -> list[int]:
    """The features of a tree with pure leaves. Each must explain more than it took to choose it.

    A greedy cut can miss the true one by a few rows, so a feature that has earned its place may cut again
    for less, until the cuts that explained little have cost a good share of all that there was to explain.
    """
    classes, budget = np.unique(target, return_inverse=True)[1], _SLIVERS * log_orders(target)
    used: list[int] = []
    nodes = [np.arange(len(target))]
    for _ in range(_MOST_SPLITS):
        rows = nodes.pop(max(range(len(nodes)), key=lambda k: len(nodes[k])))
        gains, cuts = _best_cuts(matrix[:, rows], classes[rows])
        for best in (int(gains.argmax()), *sorted(used, key=lambda k: -gains[k])[:1]):
            sides = [rows[(matrix[best, rows] <= cuts[best]) == side] for side in (True, False)]
            cost = math.log(len(matrix) * len(np.unique(matrix[best, rows]))) + 3
            explained = log_orders(target[rows]) - sum(log_orders(target[side]) for side in sides)
            if explained > cost:
                break
        budget -= max(cost - explained, 0)
        if gains[best] < 0 or budget < 0 or (explained <= cost and best not in used):
            return []
        used += [best] * (best not in used)
        nodes += [side for side in sides if np.ptp(target[side])]
        if not nodes:
            return sorted(used)
    return []


def find_tree(helper: str, names: Sequence[str], predictors: Predictors) -> Rule | None:
    """A doubt, if a tree fits a few rows, then the sample, then one row for each unit that rows repeat."""
    target, allowed = predictors.sample[helper], predictors.features_from(names)
    if not 1 < len(predictors.distinct[helper]) <= MOST_GRADES or len(allowed) < 2:
        return None
    for rows in (slice(None, None, odd_stride(len(target), _GLANCE)), slice(None)):
        if not (found := _tree_features(predictors.matrix[allowed, rows], target[rows])):
            return None
    sources = tuple(predictors.features[k] for k in allowed[found])
    rule, matrix = Unknown(helper, sources), predictors.matrix[allowed]
    if not (1 < len(rule.names) <= _MOST_SOURCES and predictors.could_disagree(helper, sources)):
        return None
    units = predictors.units(helper, rule.names, predictors.sample)
    is_ample = log_orders(target[units]) > CERTAIN + len(found) * math.log(len(allowed) * len(units))
    return rule if is_ample and _tree_features(matrix[:, units], target[units]) else None
