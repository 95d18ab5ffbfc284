"""Finds flags that a chain of ANDs and ORs gives, such as `age > 60 AND male`.

Such a chain is a decision list: some one condition holds only in rows with one answer, and among the rows
that it leaves, so does another.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from logit_xl.arrays import Floats, Integers, Mask
from logit_xl.derived.chance import CERTAIN, DOUBTFUL, log_choose
from logit_xl.derived.predictors import Predictors, distinct_rows, spread
from logit_xl.derived.rules import Feature, Rule, Unknown
from logit_xl.derived.steps import Among, Beyond, Criteria, Cut

_MOST_CONDITIONS = 12
_GLANCE = 120  # rows with the flag on, and as many with it off
_LEAST_SHARE = 0.08  # of the remaining rows with its answer, that a condition must decide


@dataclass(frozen=True, eq=False)
class Step:
    name: str
    side: int  # 1 for over a cut, -1 for under one, and 0 for among some levels
    answer: bool
    meets: Mask


def _meeting(x: Floats, side: int, against: Floats) -> Mask:
    """The rows that meet the widest condition which none of the values `against` meets."""
    return side * x > (side * against).max() if side else ~np.isin(x, against)


def _best_step(columns: Mapping[str, Floats], is_category: Mask, on: Mask, left: Mask) -> Step | None:
    """The condition that decides the largest share of the rows `left` with one answer."""
    names, numbers = list(columns), np.array([x[left] for x in columns.values()])
    options = []
    for answer in (True, False):
        own, against = numbers[:, on[left] == answer], numbers[:, on[left] != answer]
        over, under = own > against.max(axis=1, keepdims=True), own < against.min(axis=1, keepdims=True)
        for side, meets in ((1, over), (-1, under)):
            shares = meets.mean(axis=1) * ~is_category
            options.append((shares.max(), int(shares.argmax()), side, answer))
        for k in np.flatnonzero(is_category).tolist():
            options.append((_meeting(own[k], 0, against[k]).mean(), k, 0, answer))
    share, k, side, answer = max(options, key=lambda option: option[0])
    if share < _LEAST_SHARE:
        return None
    x = columns[names[k]]
    return Step(names[k], side, answer, _meeting(x, side, x[left & (on != answer)]))


def _answers(steps: Sequence[Step], otherwise: bool, size: int) -> Mask:
    answers = np.full(size, otherwise)
    for step in reversed(steps):
        answers[step.meets] = step.answer
    return answers


def decision_list(columns: Mapping[str, Floats], on: Mask, predictors: Predictors) -> list[Step]:
    """Conditions that give every row's answer, none of them needless. Empty if there are none."""
    variables = (predictors.variables[name] for name in columns)
    is_category = np.array([bool(one.column.levels) and not one.two_valued for one in variables])
    steps: list[Step] = []
    left = np.ones(len(on), dtype=bool)
    while on[left].any() and not on[left].all():
        if len(steps) == _MOST_CONDITIONS or not (step := _best_step(columns, is_category, on, left)):
            return []
        steps.append(step)
        left &= ~step.meets
    for step in steps[::-1]:
        rest = [other for other in steps if other is not step]
        if (_answers(rest, bool(on[left][0]), len(on)) == on).all():
            steps = rest
    return steps


def _deciding_rows(steps: Sequence[Step], place: int) -> Mask:
    """The rows whose answer turns on one condition: they reach it, and those after it say otherwise."""
    step = steps[place]
    rows = _answers(steps[place + 1 :], not steps[-1].answer, len(step.meets)) != step.answer
    return rows & ~np.any([earlier.meets for earlier in steps[:place]], axis=0)


def _condition(step: Step, rows: Mask, predictors: Predictors) -> Beyond | Among:
    """The condition as narrowly as the rows that it decides can place it."""
    x = predictors.columns[step.name]
    inside, outside = x[rows & step.meets], x[rows & ~step.meets]
    if not step.side or predictors.variables[step.name].two_valued:
        return Among(step.name, tuple(np.unique(inside).tolist()), tuple(np.unique(outside).tolist()))
    lower, upper = (outside, inside) if step.side > 0 else (inside, outside)
    return Beyond(step.name, Cut.between(float(lower.max()), float(upper.min()), spread(x)), step.side > 0)


def _rule(helper: str, steps: Sequence[Step], on: Mask, predictors: Predictors) -> Rule | None:
    """The rule, if each condition foretells more than it took to choose its column, and cut or levels."""
    names = list(dict.fromkeys(step.name for step in steps))
    counted = np.zeros(len(on))
    counted[predictors.units(helper, names, predictors.columns)] = 1
    # The cases behind grouped rows count only in a cross-table. Elsewhere each row may be a unit of its own.
    cells = len(distinct_rows([predictors.columns[name] for name in names]))
    is_table = len(names) > 1 and cells == math.prod(len(predictors.distinct[name]) for name in names)
    cases = predictors.counts if is_table else counted
    deciding = [_deciding_rows(steps, place) for place in range(len(steps))]
    costs = [
        math.log(2 * len(predictors.variables))
        + (math.log(size - 1) if step.side else (size - 1) * math.log(2))
        for step in steps
        for size in [len(predictors.distinct[step.name])]
    ]

    def weakest(counts: Floats) -> float:
        parts = zip(steps, deciding, costs, strict=True)
        return min(log_choose(counts[rows].sum(), counts[rows & s.meets].sum()) - c for s, rows, c in parts)

    if weakest(counted) < DOUBTFUL or log_choose(counted.sum(), counted[on].sum()) - sum(costs) < CERTAIN:
        is_ample = log_choose(cases.sum(), cases[on].sum()) - sum(costs) > CERTAIN
        return Unknown(helper, tuple(map(Feature, names))) if is_ample and weakest(cases) > 0 else None
    conditions = [_condition(step, rows, predictors) for step, rows in zip(steps, deciding, strict=True)]
    sources = [Feature(one.name, one.inside[0] if isinstance(one, Among) else None) for one in conditions]
    answers = tuple(zip(conditions, (step.answer for step in steps), strict=True))
    return Criteria(helper, tuple(sources), conditions=answers, levels=predictors.variables[helper].span)


def _glance(on: Mask) -> Integers:
    sides = np.flatnonzero(on), np.flatnonzero(~on)
    return np.concatenate([rows[:: max(1, len(rows) // _GLANCE)] for rows in sides])


def find_criteria(helper: str, names: Sequence[str], predictors: Predictors) -> Rule | None:
    """A flag's rule from these columns, if it holds in a few rows, then in the sample, then in every row."""
    variables, sample = predictors.variables, predictors.sample
    if not (names and variables[helper].two_valued):
        return None
    seen, on = (columns[helper] == variables[helper].span[1] for columns in (sample, predictors.columns))
    for rows in (_glance(seen), slice(None)):
        if not (steps := decision_list({name: sample[name][rows] for name in names}, seen[rows], predictors)):
            return None
    if len(on) > len(seen):
        used = {step.name: predictors.columns[step.name] for step in steps}
        cost = len(steps) * math.log(len(names) * len(seen))
        if not (steps := decision_list(used, on, predictors)):  # a few rows in very many break the rule
            is_ample = log_choose(len(seen), seen.sum()) - cost > 2 * CERTAIN
            return Unknown(helper, tuple(map(Feature, used))) if is_ample else None
    return _rule(helper, steps, on, predictors) if len(steps) > 1 else None
