"""Average effects, and the measures that are made from a difference or a ratio."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from logit_xl.errors import NotEstimableError
from logit_xl.estimands.averages import each_apart
from logit_xl.estimands.intervals import Estimate, Test, agreeing_with
from logit_xl.estimands.pairs import Pair, pairs_of, sole_tests
from logit_xl.fitting.evidence import evidence_for
from logit_xl.fitting.models import Model
from logit_xl.language.changes import Change
from logit_xl.scenarios.profiles import average_slope
from logit_xl.scenarios.scenario import Group, Scenario, at_level
from logit_xl.terms.specification import Variable


def number_needed(gap: Estimate) -> Estimate:
    """The number needed to treat, 1 / |difference|. It has limits only if the difference's exclude zero."""
    lower, upper = gap.limits
    fewest, most = sorted([1 / abs(lower), 1 / abs(upper)]) if lower * upper > 0 else (np.nan, np.nan)
    value = 1 / abs(gap.value) if gap.value else np.nan
    return Estimate(value, np.nan, gap.test._replace(ratio=np.nan), gap.level, region=(fewest, most))


def attributable_fraction(ratio: Estimate, start: Scenario, end: Scenario) -> Estimate | None:
    """1 - (the scenario's probability / the observed one), if just one of the two is as observed."""
    from_observed, to_observed = (all(change.kind == "observed" for _, change in one) for one in (start, end))
    if from_observed == to_observed:
        return None
    kept, (lower, upper) = ratio.value, ratio.limits
    if to_observed:
        kept, lower, upper = 1 / kept, 1 / upper, 1 / lower
    return replace(ratio, value=1 - kept, se=kept * ratio.se / ratio.value, region=(1 - upper, 1 - lower))


def level_effects(fit: Model, variable: Variable, values: Sequence[float], group: Group) -> list[Pair | str]:
    """Each later value against the first, or the message that refuses it."""
    start, *ends = (at_level(fit, variable, value) for value in values)
    return each_apart(lambda some: pairs_of(fit, start, some, group), ends)


def slope_effect(fit: Model, variable: Variable, group: Group) -> Estimate | str:
    """The average slope, or the message that refuses it."""
    nudged = ((variable.name, Change("plus", (variable.span[1] - variable.span[0]) / 1000)),)
    try:
        slope = average_slope(fit, variable, group)
        (test,) = sole_tests(fit, (), [nudged], group)
    except NotEstimableError as refusal:
        return str(refusal)
    value, se = slope.mean[0], slope.se[0]
    test = test or Test(value / se, *evidence_for(fit, slope.gradient))
    return agreeing_with(test, value, se, fit.options.level)
