"""What a live formula may hold when its reader may not see the rows."""

from logit_xl.derived.rules import Rule
from logit_xl.derived.search import helpers_of
from logit_xl.estimands.people import people_of
from logit_xl.fitting.models import Model


def can_share_formula(fit: Model) -> bool:
    """Whether the formula for one person's result holds no value from the data."""
    rules = (rule for rule in helpers_of(fit).rules if rule.certain and not rule.settable)
    regressors, variables = fit.specification.regressors, fit.variables
    # Where a number separates the outcomes, the formula's limits run through the people at the edge.
    separating = (variables[piece.variable] for j in fit.not_estimable for piece in regressors[j].pieces)
    return all(rule.shareable for rule in rules) and all(one.levels or one.two_valued for one in separating)


def about_a_round_centre(fit: Model, rule: Rule) -> Rule:
    """The same rule. A curve's own centre is the median of its source, and so somebody's value."""
    source = fit.variables.get(rule.names[0])
    if source is None or source.levels or source.two_valued:
        return rule
    return rule.recentred(float(people_of(fit.sample, fit.options).round_quantiles(source, (0, 0.5, 1))[1]))
