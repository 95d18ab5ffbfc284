"""Finds helpers that multiply or divide several others, or that pick between them."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

import numpy as np

from logit_xl.arrays import Floats, Integers
from logit_xl.derived.arithmetic import Distance, Excess, Maximum, Minimum, Product
from logit_xl.derived.predictors import Predictors, distinct_rows, is_measured
from logit_xl.derived.rules import Feature, Rule, Unknown

_MOST_SEARCHED = 100
_SPARE_ROWS = 10
_FEWEST_WINS = 3  # rows in which each source alone gives the largest or smallest


def _powers(helper: str, numbers: Mapping[str, Floats], rows: Integers) -> dict[str, int]:
    """Whole powers of other columns whose product gives the helper: a line through the logs."""
    logs = np.log(np.abs([column[rows] for column in numbers.values()]))
    usable = np.isfinite(logs).all(axis=1) & (np.ptp(logs, axis=1) > 0)
    centred = {name: x - x.mean() for name, x, ok in zip(numbers, logs, usable, strict=True) if ok}
    target = centred.pop(helper, None)
    if target is None or not 0 < len(centred) < len(rows) - _SPARE_ROWS:
        return {}
    matrix = np.column_stack(list(centred.values()))
    gram = matrix.T @ matrix
    powers = np.rint(np.linalg.solve(gram + 1e-10 * np.diag(gram.diagonal()), matrix.T @ target))
    if (target - matrix @ powers).std() >= 0.03 * target.std():
        return {}
    found = {name: int(power) for name, power in zip(centred, powers, strict=True) if power}
    return found if len(distinct_rows([centred[name] for name in found])) > _SPARE_ROWS else {}


def find_products(predictors: Predictors, made: Collection[str]) -> Iterator[Rule]:
    """Products such as age × male × urban, and ratios such as weight / height², which are only suspected."""
    variables, columns = predictors.variables.values(), predictors.columns
    names = [one.name for one in variables if is_measured(one) and one.name not in made][:_MOST_SEARCHED]
    numbers = {name: columns[name] for name in names}
    for helper, values in numbers.items():
        nonzero = np.flatnonzero(values != 0)
        nonzero = nonzero[:: max(1, len(nonzero) // 300)]
        powers = _powers(helper, numbers, nonzero) if len(nonzero) else {}
        gates = [
            Feature(one.name, float(columns[one.name][nonzero[0]]))
            for one in (variables if powers and not values.all() else ())
            if (one.two_valued or one.levels)
            and one.name not in powers
            and not np.ptp(columns[one.name][nonzero])
        ]
        sources = (*map(Feature, powers), *gates)
        if len(sources) < 2 or not (gates or predictors.are_before(powers, helper)):
            continue
        rule = Product(helper, sources, powers=(1,) * len(sources))
        bare = rule.values(columns)
        rule = replace(rule, scale=float(values[nonzero[0]] / bare[nonzero[0]]))
        yield rule if np.allclose(rule.scale * bare, values, 1e-9, 0) else Unknown(helper, sources)


def find_extremes(predictors: Predictors) -> Iterator[Rule]:
    """The largest or smallest of some columns, and the distance or excess between two."""
    names = [name for name, one in predictors.variables.items() if is_measured(one)][: 3 * _MOST_SEARCHED]
    if len(names) < 3 or len(predictors.counts) < 2 * _SPARE_ROWS:
        return
    matrix = np.array([predictors.sample[name] for name in names])
    glance = matrix[:, :: max(1, matrix.shape[1] // 30)]
    for rule in (*_bounds(names, matrix, glance), *_differences(names, matrix, glance)):
        target = predictors.columns[rule.helper]
        if np.allclose(rule.values(predictors.columns), target, 1e-9, 1e-9 * target.std()):
            yield rule


def _bounds(names: list[str], matrix: Floats, glance: Floats) -> Iterator[Rule]:
    for kind, sign in ((Maximum, 1), (Minimum, -1)):
        for k, helper in enumerate(names):
            under = np.flatnonzero((sign * (glance[k] - glance) >= 0).all(axis=1))
            gaps = sign * (matrix[k] - matrix[under])
            inside = (gaps >= 0).all(axis=1) & gaps.any(axis=1)
            reaches = gaps[inside] == 0
            wins = (reaches & (reaches.sum(axis=0) == 1)).sum(axis=1)
            if np.count_nonzero(wins >= _FEWEST_WINS) > 1:
                yield kind(helper, tuple(Feature(names[j]) for j in under[inside][wins > 0]))


def _differences(names: list[str], matrix: Floats, glance: Floats) -> Iterator[Rule]:
    """Possible distances and excesses, found by matching one digest of each pair to those of the columns."""
    mix = np.sqrt(np.arange(2, glance.shape[1] + 2))
    excess = np.maximum(glance[:, None] - glance, 0) @ mix
    for kind, digests in ((Distance, np.triu(excess + excess.T)), (Excess, excess)):
        for k, wanted in enumerate(glance @ mix):
            for first, second in np.argwhere(np.abs(digests - wanted) < 1e-9 * wanted):
                gaps = matrix[first] - matrix[second]
                if k not in (first, second) and min((gaps > 0).sum(), (gaps < 0).sum()) >= _FEWEST_WINS:
                    yield kind(names[k], (Feature(names[first]), Feature(names[second])))
