"""What is said of an imputed model from its copies' tests, and from its complete rows."""

from collections.abc import Sequence

import numpy as np

from logit_xl.errors import LogitError
from logit_xl.estimands.contrasts import level_effects, slope_effect
from logit_xl.estimands.figures import Figure, Remark
from logit_xl.estimands.intervals import Estimate
from logit_xl.estimands.proportional_odds import proportional_odds_tests
from logit_xl.fitting.models import Fit, Model
from logit_xl.fitting.pooled import ImputedFit
from logit_xl.imputation.fits import on_complete_rows
from logit_xl.language.conditions import Condition
from logit_xl.libraries import fdtrc
from logit_xl.scenarios.scenario import group_of
from logit_xl.terms.specification import Variable


def _combined(tests: Sequence[Figure], most_freedom: float) -> Figure:
    """One F test from the copies' statistics: D₂ of Li, Meng, Raghunathan and Rubin."""
    copies, count = len(tests), tests[0].df
    squares = np.array([one.value * (one.df if Remark.F_TEST in one.remarks else 1) for one in tests])
    increase = (1 + 1 / copies) * np.sqrt(squares).var(ddof=1) + 1e-12
    value = np.maximum((squares.mean() / count - (copies + 1) / (copies - 1) * increase) / (1 + increase), 0)
    freedom = min(count ** (-3 / copies) * (copies - 1) * (1 + 1 / increase) ** 2, most_freedom)
    return Figure(value, df=count, p=float(fdtrc(count, freedom, value)), remarks=(Remark.F_TEST,))


def odds_tests(fit: Fit) -> dict[int, Figure]:
    """The tests of proportional odds by term, pooled if the model is imputed."""
    if not isinstance(fit, ImputedFit):
        return proportional_odds_tests(fit)
    each = list(map(proportional_odds_tests, fit.copies))
    terms = [term for term in each[0] if all(term in one and one[term].df > 0 for one in each)]
    return {term: _combined([one[term] for one in each], fit.degrees_of_freedom) for term in terms}


def effect_in_complete_rows(
    fit: Model, variable: Variable, values: Sequence[float] | None, where: str | Condition | None
) -> Estimate | None:
    """The difference between two values, or else the slope, had an imputed model's rows been dropped."""
    if not isinstance(fit, ImputedFit) or not (plain := on_complete_rows(fit)):
        return None
    try:
        own, group = plain.variables[variable.name], group_of(plain, where)
        found = level_effects(plain, own, values, group)[0] if values else slope_effect(plain, own, group)
    except LogitError:
        return None
    return None if isinstance(found, str) else found if isinstance(found, Estimate) else found.difference()
