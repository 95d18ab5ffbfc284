"""-2 log L, the criteria and tests that are made from it, and when they mean nothing."""

import numpy as np

from logit_xl.estimands.coefficients import inference_of
from logit_xl.estimands.figures import Figure, Withheld, chi_square
from logit_xl.fitting.models import Fit
from logit_xl.fitting.pooled import ImputedFit
from logit_xl.fitting.scales import MEANS


def deviance(fit: Fit) -> float:
    return -2 * fit.log_likelihood


def criterion(name: str, minus_two_log_l: float, rank: int, cases: float) -> float:
    return minus_two_log_l + rank * (2 if name == "AIC" else float(np.log(cases)))


def ratio_test(larger: tuple[float, int], smaller: tuple[float, int]) -> Figure:
    """The likelihood-ratio test, from each model's -2 log L and rank."""
    return chi_square(max(0.0, smaller[0] - larger[0]), larger[1] - smaller[1])


def why_no_likelihood(fit: Fit) -> Withheld | None:
    if isinstance(fit, ImputedFit):
        return Withheld.IMPUTED
    if fit.options.family in ("poisson", "gaussian"):
        return Withheld.LINEAR if fit.scale is MEANS else Withheld.POISSON
    if fit.options.correlation == "exchangeable":
        return Withheld.GEE
    return Withheld.SURVEY if fit.options.is_survey or fit.options.weights else None


def why_no_ratio_tests(fit: Fit, under_test: bool = False) -> Withheld | None:
    """Why likelihoods cannot be compared, by a test or by AIC.

    A model `under_test` may be overdispersed, since the larger model's terms may be what it lacks.
    """
    if objection := why_no_likelihood(fit):
        return objection
    if fit.options.cluster or fit.options.se == "robust":
        return Withheld.CLUSTERED if fit.options.cluster else Withheld.ROBUST
    is_overdispersed = fit.covariance and fit.covariance.overdispersion > 1 and not under_test
    return inference_of(fit).objection or (Withheld.OVERDISPERSED if is_overdispersed else None)
