"""The values of a predictor that a shared report may show: round ones, and those that many people have."""

import numpy as np

from logit_xl.estimands.defaults import FEW_VALUES, compared_values, default_values, round_values
from logit_xl.estimands.people import FEWEST, People
from logit_xl.libraries import unique
from logit_xl.terms.specification import Variable


def usual_range(variable: Variable, people: People) -> tuple[float, float]:
    """The observed range, drawn in to round numbers that have several people beyond each."""
    low, *_, high = people.round_quantiles(variable, (0, 0.1, 0.5, 0.9, 1)).tolist()
    return low, high


def shared_values(variable: Variable, people: People) -> list[str | float]:
    """The full report's values, less those that would point to a few people."""
    usual, observed = default_values(variable), variable.column.values
    if variable.levels is not None or variable.two_valued:
        return usual
    distinct, (low, high) = unique(observed), people.inner_range(observed)
    if len(distinct) <= FEW_VALUES:
        common = [value for value in sorted(distinct.tolist()) if people.among(observed == value) >= FEWEST]
        kept, least = list(map(variable.shown, common)), 2
    else:
        kept, least = [one for one in usual if low <= variable.column.value_of(one) <= high], 3
    if len(kept) >= least:
        return kept
    inner = round_values(*usual_range(variable, people), FEW_VALUES, not (distinct % 1).any())
    return list(map(variable.shown, inner.tolist()))


def shared_comparison(variable: Variable, people: People) -> list[float]:
    """The values that the findings compare: the full report's, unless they reach the outermost people."""
    usual = compared_values(variable)
    if variable.levels is not None or variable.two_valued:
        return usual
    low, high = people.inner_range(variable.column.values)
    common = [people.among(variable.column.values == value) >= FEWEST for value in usual]
    has_few_values = len(np.unique(variable.column.values)) <= FEW_VALUES
    if low <= usual[0] < usual[1] <= high and (all(common) or not has_few_values):
        return usual
    first, *_, last = shared_values(variable, people)
    return [variable.column.value_of(first), variable.column.value_of(last)]
