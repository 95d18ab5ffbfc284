"""The predictors as the searches for helper columns see them: sampled rows, features and precision."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logit_xl.arrays import Floats, Integers, odd_stride, patterns
from logit_xl.derived.rules import Feature
from logit_xl.libraries import unique
from logit_xl.terms.specification import Variable

MOST_LEVELS = 12  # of a category whose dummies may be sources of sums and products
MOST_GRADES = 8  # of a helper that lines or a tree sort into grades
_MOST_FEATURES = 300
_ROWS_SEARCHED = 3000


def distinct_rows(columns: Sequence[Floats]) -> Integers:
    """The first row of each distinct combination of values."""
    return patterns(columns, len(columns[0]))[0]


def representative(columns: Mapping[str, Floats], count: int) -> dict[str, Floats]:
    """About `count` evenly spaced rows of these columns, and some in which each rare dummy is on."""
    size, rare = max(map(len, columns.values())), []
    spaced = np.arange(0, size, odd_stride(size, count))
    for column in columns.values() if len(spaced) < size else ():
        seen = column[spaced]
        usual = np.partition(seen, len(seen) // 2)[len(seen) // 2]
        if np.count_nonzero(seen != usual) < 8:
            unusual = np.flatnonzero(column != usual)
            rare.append(unusual[:: max(1, len(unusual) // (count // 10))])
    rows = np.unique(np.concatenate([spaced, *rare])) if rare else spaced  # np.unique is slow on many rows
    return {name: column[rows] for name, column in columns.items()}


def rounding(values: Floats) -> float:
    """Half the last decimal place that the column uses. A two-valued column is not rounded at all."""
    distinct = np.unique(values)
    if len(distinct) <= 2:
        return 0.0
    coarsest = -3 if len(distinct) > 20 else 0  # a few values may all be round hundreds by design
    for places in range(coarsest, 9):
        scaled = distinct * 10.0**places
        if (np.abs(scaled - np.round(scaled)) < 1e-6).all():
            return 0.5 / 10.0**places
    return 0.0


def spread(values: Floats) -> float:
    """The standard deviation, or less if a few outliers make most of it."""
    distinct = np.unique(values)
    return float(min(values.std(), 3 * np.median(np.abs(distinct - np.median(distinct)))))


def is_measured(variable: Variable) -> bool:
    """Whether it is a number with more than two values."""
    return variable.column.levels is None and not variable.two_valued


def features_of(variable: Variable) -> list[Feature]:
    """What a helper may be worked out from: a number column's values, and a small category's dummies."""
    is_number, levels = variable.column.levels is None, variable.levels or ()
    if len(levels) > MOST_LEVELS or (is_number and len(levels) <= 2):
        levels = ()
    elif len(levels) == 2:  # one dummy says it all
        levels = levels[1:]
    dummies = [Feature(variable.name, level) for level in levels]
    return [Feature(variable.name), *dummies] if is_number else dummies


class Standardised(NamedTuple):
    columns: Mapping[str, Floats]
    unit: Floats  # a standardised row for each feature of those columns
    gram: Floats  # the features' correlations


@dataclass(frozen=True, eq=False)
class Predictors:
    """A model's predictors, with a sample of rows that is quick to search."""

    variables: Mapping[str, Variable]
    counts: Floats  # the cases in each row
    order: Sequence[str]  # of the columns in the sheet

    @cached_property
    def columns(self) -> dict[str, Floats]:
        return {name: variable.column.values for name, variable in self.variables.items()}

    @cached_property
    def sample(self) -> dict[str, Floats]:
        return representative(self.columns, _ROWS_SEARCHED)

    @cached_property
    def distinct(self) -> dict[str, Floats]:
        """Each column's values in the sample."""
        return {name: np.sort(unique(column)) for name, column in self.sample.items()}

    @cached_property
    def features(self) -> list[Feature]:
        sources = (source for variable in self.variables.values() for source in features_of(variable))
        return [source for source in sources if np.ptp(source.of(self.sample))][:_MOST_FEATURES]

    @cached_property
    def matrix(self) -> Floats:
        """The sample, with a row for each feature."""
        return np.array([source.of(self.sample) for source in self.features])

    @cached_property
    def scales(self) -> list[Standardised]:
        """The sample; and then with its positive numbers logged, so that products and ratios are sums."""
        numbers = [name for name, one in self.variables.items() if is_measured(one) and one.levels is None]
        logs = {name: np.log(self.sample[name]) for name in numbers if self.variables[name].span[0] > 0}
        found = []
        for columns in [self.sample, self.sample | logs] if logs else [self.sample]:
            unit = standardised(np.array([source.of(columns) for source in self.features]))
            found.append(Standardised(columns, unit, unit @ unit.T))
        return found

    def features_from(self, names: Iterable[str]) -> Integers:
        """The places of the features that come from these columns."""
        wanted = set(names)
        return np.flatnonzero([source.name in wanted for source in self.features])

    def units(self, helper: str, sources: Iterable[str], columns: Mapping[str, Floats]) -> Integers:
        """The rows of `columns` that count as evidence for a rule: one for each unit, if rows repeat units.

        They do if one column fixes the helper, as a firm's number would, or if the sources do not vary
        freely, and so make few more combinations than one of them has values.
        """
        inputs, sample = [columns[name] for name in sources], self.sample
        first = distinct_rows(inputs)
        is_nested = len(first) < min(1.5 * max(len(np.unique(x)) for x in inputs), len(inputs[0]) / 3)
        options = [first if is_nested else np.arange(len(inputs[0]))]
        if self.counts.max() > 1:  # a group's events and non-events are two rows
            options.append(distinct_rows(list(columns.values())))
        for name, values in self.distinct.items():
            is_repeated = name != helper and MOST_LEVELS < len(values) < len(sample[name]) / 3
            if is_repeated and len(distinct_rows([sample[name], sample[helper]])) == len(values):
                options.append(distinct_rows([columns[name]]))
        return min(options, key=len)

    def could_disagree(self, helper: str, sources: Iterable[Feature]) -> bool:
        """Whether the sources have enough combinations. Of very few, any column would be a function."""
        return len(distinct_rows([one.of(self.sample) for one in sources])) > 1.5 * len(self.distinct[helper])

    def are_before(self, names: Iterable[str], helper: str) -> bool:
        """Whether these columns stand to the helper's left, as the sources of a new column mostly do."""
        place = self.order.index
        return all(name not in self.variables or place(name) < place(helper) for name in names)


def standardised(matrix: Floats) -> Floats:
    """Each row with mean zero and length one, so that their products are correlations."""
    centred = matrix - matrix.mean(axis=1, keepdims=True)
    return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-300)
