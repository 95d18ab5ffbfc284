"""The values that a shared report may show, or hold in a formula: round ones, and those that many have."""

import numpy as np

from logit_xl.derived.rules import Rule
from logit_xl.derived.search import helpers_of
from logit_xl.estimands.defaults import FEW_VALUES, compared_values, default_values, round_values
from logit_xl.estimands.people import FEWEST, People, people_of
from logit_xl.fitting.models import Model
from logit_xl.libraries import unique
from logit_xl.terms.specification import Variable


def usual_range(variable: Variable, people: People) -> tuple[float, float]:
    """The observed range, drawn in to round numbers that have several people beyond each."""
    low, *_, high = people.round_quantiles(variable, (0, 0.1, 0.5, 0.9, 1)).tolist()
    return low, high


def shared_values(variable: Variable, people: People) -> list[str | float]:
    """The full report's values, less those that would point to a few people."""
    usual, observed = default_values(variable), variable.column.values
    if variable.is_category:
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
    if variable.is_category:
        return usual
    low, high = people.inner_range(variable.column.values)
    common = [people.among(variable.column.values == value) >= FEWEST for value in usual]
    has_few_values = len(np.unique(variable.column.values)) <= FEW_VALUES
    if low <= usual[0] < usual[1] <= high and (all(common) or not has_few_values):
        return usual
    first, *_, last = shared_values(variable, people)
    return [variable.column.value_of(first), variable.column.value_of(last)]


def can_share_formula(fit: Model) -> bool:
    """Whether the formula for one person's result holds no value from the data."""
    rules = (rule for rule in helpers_of(fit).rules if rule.certain and not rule.settable)
    regressors, variables = fit.specification.regressors, fit.variables
    # Where a number separates the outcomes, the formula's limits run through the people at the edge.
    separating = (
        variables[piece.variable]
        for j in fit.regressors_of(fit.not_estimable)
        for piece in regressors[j].pieces
    )
    return all(rule.shareable for rule in rules) and all(one.is_category for one in separating)


def about_a_round_centre(fit: Model, rule: Rule) -> Rule:
    """The same rule. A curve's own centre is the median of its source, and so somebody's value."""
    source = fit.variables.get(rule.names[0])
    if source is None or source.is_category:
        return rule
    return rule.recentred(float(people_of(fit.sample, fit.options).round_quantiles(source, (0, 0.5, 1))[1]))
