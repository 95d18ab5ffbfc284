"""Finds amounts that are zero for a whole group, such as cigarettes, or a hand-made `age^2 * male`."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.derived.chance import CERTAIN, log_choose
from logit_xl.derived.find_bands import graph, turns
from logit_xl.derived.find_criteria import decision_list
from logit_xl.derived.predictors import MOST_LEVELS, Predictors, is_measured
from logit_xl.derived.rules import Feature, Rule, Unknown
from logit_xl.derived.steps import Gate

_LEAST_ZERO = 0.05  # of the rows
_FEWEST_STEPS = 10  # of a curve, which leaves a chance of 1 in 10! that unrelated values keep its order


def _amounts(predictors: Predictors, chosen: Mapping[str, Rule]) -> list[str]:
    """The numbers with a pile at zero that are not known to be helpers."""
    numbers = (name for name, one in predictors.variables.items() if is_measured(one) and not one.levels)
    return [n for n in numbers if n not in chosen and _LEAST_ZERO <= np.mean(predictors.sample[n] == 0) < 1]


def _is_curve_of(helper: Floats, source: Floats) -> bool:
    points = graph(helper, source)
    return bool(points and np.count_nonzero(np.diff(points[1])) >= _FEWEST_STEPS and not turns(points[1]))


def find_gated_curves(predictors: Predictors, chosen: Mapping[str, Rule]) -> Iterator[Rule]:
    """Columns that other predictors switch to zero, and that otherwise only rise or fall with one more."""
    sample = predictors.sample
    for helper in _amounts(predictors, chosen):
        nonzero = sample[helper] != 0
        others = {name: column for name, column in sample.items() if name != helper}
        for source in (name for name in others if is_measured(predictors.variables[name])):
            if _is_curve_of(sample[helper][nonzero], sample[source][nonzero]):
                if switches := [step.name for step in decision_list(others, nonzero, predictors)]:
                    yield Unknown(helper, tuple(map(Feature, dict.fromkeys([source, *switches]))))
                break


def _gate(flag: str, amount: str, predictors: Predictors, tries: int) -> Gate | None:
    levels, is_zero = predictors.distinct[flag], predictors.sample[amount] == 0
    closed = levels[~np.isin(levels, predictors.sample[flag][~is_zero])]
    if not closed.size:
        return None
    inside = int(np.isin(predictors.sample[flag], closed).sum())
    evidence = log_choose(len(is_zero), inside) - log_choose(int(is_zero.sum()), inside)
    if evidence < CERTAIN + math.log(tries) + len(levels) * math.log(2):
        return None
    is_open, is_zero = ~np.isin(predictors.columns[flag], closed), predictors.columns[amount] == 0
    if not is_zero[~is_open].all():
        return None
    return Gate(
        flag,
        (Feature(amount),),
        closed=tuple(closed.tolist()),
        opened=tuple(np.unique(predictors.columns[flag][is_open]).tolist()),
        zero_is_usual=bool(is_zero[is_open].mean() >= _LEAST_ZERO),
    )


def find_gates(predictors: Predictors, chosen: Mapping[str, Rule]) -> Iterator[Gate]:
    """The gates of each flag or category, unless its rule says more. An amount has its widest gate only."""
    variables, amounts = predictors.variables, _amounts(predictors, chosen)
    flags = [
        name for name, one in variables.items() if one.two_valued or 0 < len(one.levels or ()) <= MOST_LEVELS
    ]

    def width(gate: Gate) -> tuple[int, int]:
        """Of two that close the same rows, a category says more than a flag that is made from it."""
        return np.isin(predictors.sample[gate.helper], gate.closed).sum(), len(gate.closed + gate.opened)

    by_flag: dict[str, list[Gate]] = {}
    for amount in amounts:
        tried = (_gate(flag, amount, predictors, len(amounts) * len(flags)) for flag in flags)
        if gate := max(filter(None, tried), key=width, default=None):
            by_flag.setdefault(gate.helper, []).append(gate)
    for flag, gates in by_flag.items():
        gated = {name for gate in gates for name in gate.names}
        if flag not in chosen or (len(gates) > 1 and gated.issuperset(chosen[flag].names)):
            yield from (replace(gate, is_shared=len(gates) > 1) for gate in gates)
