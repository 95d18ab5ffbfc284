"""The predictors, ranked by their share of what the model explains, each with its joint test."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from logit_xl.arrays import Mask
from logit_xl.derived.search import helpers_of
from logit_xl.estimands.coefficients import inference_of
from logit_xl.estimands.defaults import main_variables
from logit_xl.estimands.figures import Figure
from logit_xl.estimands.importance import Credit, credits_of, ownership
from logit_xl.estimands.joint_tests import joint_wald, term_tests
from logit_xl.estimands.odds import Obstacle, crude_fit
from logit_xl.estimands.submodels import submodels_of
from logit_xl.fitting.models import Fit, once_for_all_levels
from logit_xl.libraries import chdtrc
from logit_xl.terms.specification import Variable

_MANY = 8  # predictors, among which one may well pass its test by chance
_PLAINLY_LINKED = 0.001
_DOMINANT = 0.25  # as a share


@dataclass(frozen=True, eq=False)
class Driver:
    variable: Variable
    share: float
    regressors: Mask  # those that are made from it
    test: Figure  # that all of its terms are zero
    is_clear: bool  # by that test; where there is none, by `is_linked`
    is_linked: bool  # plainly so, when no other predictor is allowed for
    is_among_many: bool  # it passes its test, but not Benjamini and Hochberg's allowance for the others


def joint_test(fit: Fit, regressors: Mask, is_dominant: bool = False) -> Figure:
    """The test that these regressors' terms are zero: LOGIT_TEST's Wald test, or else its likelihood ratio.

    Wald's fails where a term separates. It can also miss a dominant one that nearly does (Hauck and Donner).
    """
    models = submodels_of(fit)
    terms = frozenset(fit.specification.regressors[j].term for j in np.flatnonzero(regressors))
    places = models.places(terms)
    estimable = [place for place in places if place not in fit.not_estimable]
    wald = joint_wald(fit, estimable)._replace(df=len(estimable))
    has_failed = estimable != places or not inference_of(fit).has_wald_tests
    if has_failed or (is_dominant and wald.p >= 1 - fit.options.level):
        ratio = term_tests(models, terms)[1]
        if ratio.p <= (1 if has_failed else _PLAINLY_LINKED):
            return ratio
    return wald


def _false_discovery_limit(p_values: Iterable[float], alpha: float) -> float:
    ordered = sorted(p for p in p_values if p >= 0)
    if len(ordered) < _MANY:
        return alpha
    return max((p for k, p in enumerate(ordered, 1) if p <= alpha * k / len(ordered)), default=-1)


def _seems_linked(credit: Credit) -> bool:
    """Whether its gain alone is far beyond chance. That is rough: it takes the whole model's variance."""
    ratio = credit.alone / credit.by_chance if credit.terms else 0
    return ratio > 1 and chdtrc(credit.terms, credit.terms * ratio) < _PLAINLY_LINKED


def _is_linked_alone(fit: Fit, variable: Variable) -> bool:
    """Whether the fit of this predictor alone, as in a paper's crude column, is plainly significant."""
    own = frozenset(name for name in fit.variables if helpers_of(fit).sources(name) == [variable.name])
    if not isinstance(crude := crude_fit(fit, own), Fit):
        return crude is Obstacle.SEPARATION
    slopes = np.arange(len(crude.specification.regressors)) > 0
    return bool(crude.divergence) or joint_test(crude, slopes, is_dominant=True).p < _PLAINLY_LINKED


@once_for_all_levels
def drivers_of(fit: Fit) -> list[Driver]:
    variables, alpha = main_variables(fit), 1 - fit.options.level
    if not (names := [one.name for one in variables]):
        return []
    credits, owned = credits_of(fit, names), ownership(fit, names).T
    beyond_chance = {name: max(one.gain - one.by_chance, 0) for name, one in credits.items()}
    total = sum(beyond_chance.values()) or 1
    tests = [
        joint_test(fit, regressors, _seems_linked(credits[name]) and beyond_chance[name] > _DOMINANT * total)
        for name, regressors in zip(names, owned, strict=True)
    ]
    limit = _false_discovery_limit((one.p for one in tests), alpha)
    drivers = []
    for variable, regressors, test in zip(variables, owned, tests, strict=True):
        share, is_linked = beyond_chance[variable.name] / total, _seems_linked(credits[variable.name])
        is_linked = is_linked and (test.p <= limit or _is_linked_alone(fit, variable))
        is_clear = is_linked if np.isnan(test.p) else test.p < alpha
        drivers.append(Driver(variable, share, regressors, test, is_clear, is_linked, limit < test.p < alpha))
    return sorted(drivers, key=lambda one: (-one.share, np.nan_to_num(one.test.p, nan=1), one.variable.name))
