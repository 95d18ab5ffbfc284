"""The coefficients as estimates, and their tests: by their SEs, or by Firth's penalised likelihood."""

from dataclasses import replace
from functools import cached_property
from itertools import starmap

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.estimands.figures import Figure, Remark, Withheld, chi_square
from logit_xl.estimands.intervals import Estimate, Test
from logit_xl.estimands.outcomes import outcome_of
from logit_xl.fitting.evidence import Evidence, evidence_for
from logit_xl.fitting.family import regressor_of
from logit_xl.fitting.firth import Penalised
from logit_xl.fitting.models import FirthFit, Model, PublishedModel
from logit_xl.fitting.pooled import ImputedFit
from logit_xl.fitting.profiles import PenalisedProfile
from logit_xl.products import lengths
from logit_xl.terms.basis import centred


class Wald:
    """The usual inference. Its members are the places where another kind may depart from it."""

    objection: Withheld | None = None  # to comparing likelihoods
    has_wald_tests = has_other_links = True
    events_per_term = 5  # with fewer, the estimates may be unstable

    def __init__(self, fit: Model) -> None:
        self.fit = fit

    def test(self, direction: Floats, usual: Test) -> Test:
        """The test that k·β is zero."""
        return usual

    def coefficient(self, place: int, usual: Estimate) -> Estimate:
        return usual

    def combination(self, direction: Floats, usual: Estimate) -> Estimate:
        """k·β, with limits of the same kind as a coefficient's."""
        return usual

    def own_ratio_test(self, places: list[int]) -> Figure | None:
        """The test that these coefficients are zero, if it is not by comparing -2 log L."""
        return None


class Profile(Wald):
    """Firth's inference, from the profile of the penalised likelihood."""

    objection = Withheld.PENALISED
    has_wald_tests = has_other_links = False
    events_per_term = 0

    @cached_property
    def _profile(self) -> PenalisedProfile:
        return PenalisedProfile(Penalised(self.fit.fitted.likelihood), self.fit.fitted.solution)

    def _ratio(self, directions: Floats) -> float:
        """Firth's likelihood-ratio statistic for k·β being zero in every row k."""
        fit = self.fit.fitted
        assert fit.covariance is not None
        drop = self._profile.drop_when_zero(directions @ fit.covariance.to_raw)
        return drop / fit.covariance.overdispersion

    def test(self, direction: Floats, usual: Test) -> Test:
        """The test by the signed root of that statistic, which itself allows for skew towards zero."""
        if not direction.any():
            return usual
        ratio = float(np.sign(direction @ self.fit.estimates) * np.sqrt(self._ratio(direction[None])))
        is_towards_zero = usual.evidence.skew * ratio > 0
        return Test(ratio, usual.evidence.without_skew() if is_towards_zero else usual.evidence)

    def coefficient(self, place: int, usual: Estimate) -> Estimate:
        """The coefficient with profile limits. The intercept has none."""
        has_limits = place > 0 and place not in self.fit.redundant
        return self.combination((np.arange(len(self.fit.estimates)) == place) * float(has_limits), usual)

    def combination(self, direction: Floats, usual: Estimate) -> Estimate:
        """k·β with profile limits, which need no allowance for skew."""
        fit, test = self.fit.fitted, Test(usual.test.ratio, usual.test.evidence.without_skew())
        assert fit.covariance is not None
        if not direction.any():
            return replace(usual, test=test, region=(np.nan, np.nan))
        below, above = np.multiply(test.evidence.reach(usual.level), np.sqrt(fit.covariance.overdispersion))
        direction = direction @ fit.covariance.to_raw
        lower, upper = (self._profile.limit(direction, root) for root in (-below, above))
        return replace(usual, test=test, region=(lower, upper))

    def own_ratio_test(self, places: list[int]) -> Figure:
        ratio = self._ratio(np.eye(len(self.fit.estimates))[places]) if places else np.nan
        return chi_square(ratio, len(places), Remark.PENALISED)


def inference_of(fit: Model) -> Wald:
    return Profile(fit) if isinstance(fit, FirthFit) else Wald(fit)


def standard_errors(fit: Model) -> Floats:
    if fit.covariance is not None:
        errors = lengths(fit.covariance.root)
    elif isinstance(fit, PublishedModel):
        errors = fit.errors.copy()
    else:
        errors = np.full(len(fit.estimates), np.nan)
    errors[[*fit.parameters_of(fit.redundant), *fit.not_estimable]] = np.nan
    return errors


def coefficient_tests(fit: Model, directions: Floats) -> list[Test]:
    """For each row k, the test that k·β is zero."""
    if fit.covariance is None:
        return [Test(np.nan, Evidence())] * len(directions)
    ratios = directions @ fit.estimates / fit.covariance.standard_errors(directions)
    return list(map(inference_of(fit).test, directions, map(Test, ratios, evidence_for(fit, directions))))


def coefficients_of(fit: Model) -> list[Estimate]:
    errors = standard_errors(fit)
    if fit.covariance is None:
        tests = [Test(ratio, Evidence()) for ratio in fit.estimates / errors]
    else:
        tests = coefficient_tests(fit, np.diag(np.isfinite(errors) * 1.0))
    usual = (Estimate(*each, fit.options.level) for each in zip(fit.estimates, errors, tests, strict=True))
    return list(starmap(inference_of(fit).coefficient, enumerate(usual)))


def standardized(fit: Model) -> Floats:
    """b × SD(x) / SD(the outcome, or its latent error)."""
    if isinstance(fit, ImputedFit):
        return np.mean(list(map(standardized, fit.copies)), axis=0)
    sample, regressors, values = fit.sample, fit.specification.regressors, fit.frame.values
    if np.isnan(divisor := outcome_of(fit).sd(fit)):
        return np.full(len(fit.estimates), np.nan)
    sums, squares = np.zeros((2, len(regressors)))
    for block in centred(regressors, values, len(sample)).blocks():
        sums += block.sums(sample.weights[block.rows])
        squares += block.diagonal(sample.weights[block.rows])
    spread = np.sqrt(np.maximum(squares - sums**2 / sample.cases, 0) / (sample.cases - 1))
    return fit.estimates * spread[regressor_of(fit.places)] / divisor
