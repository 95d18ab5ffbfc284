"""What a live formula may hold when its reader may not see the rows."""

from dataclasses import replace

import numpy as np

from logit_xl.derived import arithmetic
from logit_xl.derived.rules import Rule
from logit_xl.derived.steps import Grouping
from logit_xl.estimands.people import people_of
from logit_xl.fitting.models import Model
from logit_xl.scenarios.helpers import helpers_of

# Any other rule may hold a cut, which lies between two people's own values.
_PLAIN_RULES = (
    arithmetic.Curve, arithmetic.Product, arithmetic.Maximum, arithmetic.Minimum, arithmetic.Distance,
    arithmetic.Excess, Grouping,
)  # fmt: skip


def can_share_formula(fit: Model) -> bool:
    """Whether the formula for one person's result holds no value from the data."""
    rules = (rule for rule in helpers_of(fit).rules if rule.certain and not rule.settable)
    regressors, variables = fit.specification.regressors, fit.variables
    # Where a number separates the outcomes, the formula's limits run through the people at the edge.
    separating = (variables[piece.variable] for j in fit.not_estimable for piece in regressors[j].pieces)
    return all(isinstance(rule, _PLAIN_RULES) for rule in rules) and all(
        one.levels or one.two_valued for one in separating
    )


def about_a_round_centre(fit: Model, rule: Rule) -> Rule:
    """The same rule. A curve's own centre is the median of its source, and so somebody's value."""
    source = fit.variables.get(rule.names[0])
    if not isinstance(rule, arithmetic.Curve) or source is None or source.levels or source.two_valued:
        return rule
    centre = float(people_of(fit.sample, fit.options).round_quantiles(source, (0, 0.5, 1))[1])
    shift, weights = centre - rule.centre, np.array(rule.weights)
    if isinstance(rule, arithmetic.Interaction):
        weights[[0, 2]] += shift * weights[[1, 3]]
    elif isinstance(rule, arithmetic.Copy | arithmetic.Square | arithmetic.Cube):
        moved = np.polynomial.Polynomial(weights)(np.polynomial.Polynomial([shift, 1])).coef
        weights = np.pad(moved, (0, len(weights) - len(moved)))
    else:
        return rule  # its formula has no centre
    return replace(rule, centre=centre, weights=tuple(weights.tolist()))
