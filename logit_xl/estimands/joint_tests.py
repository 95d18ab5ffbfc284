"""Tests that several coefficients are all zero. Wald's statistic is W = b'V⁻¹b."""

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.estimands.figures import Figure, Remark, chi_square
from logit_xl.estimands.inference import inference_of
from logit_xl.estimands.intervals import Test
from logit_xl.estimands.likelihoods import deviance, ratio_test, why_no_ratio_tests
from logit_xl.estimands.submodels import Submodels, Subset
from logit_xl.fitting.evidence import evidence_for, usual_evidence
from logit_xl.fitting.models import Model
from logit_xl.libraries import fdtrc, ndtri, stdtrit


def _independent_contrasts(fit: Model, places: list[int]) -> Floats | None:
    """The uncorrelated contrasts, each with an SE of one, that lie nearest the coefficients themselves."""
    if fit.covariance is None or set(places) & set(fit.not_estimable):
        return None
    root = fit.covariance.root[places]
    errors = np.linalg.norm(root, axis=1)
    if not 0 < len(places) <= min(fit.degrees_of_freedom, root.shape[1]) or not (errors > 0).all():
        return None
    axes, sizes, _ = np.linalg.svd(root / errors[:, None], full_matrices=False)
    if sizes[-1] < 1e-11 * sizes[0]:
        return None
    contrasts = np.zeros((len(places), len(fit.estimates)))
    contrasts[:, places] = (axes / sizes) @ axes.T / errors
    return contrasts


def wald_statistic(fit: Model, places: list[int]) -> float:
    contrasts = _independent_contrasts(fit, places)
    return np.nan if contrasts is None else float(((contrasts @ fit.estimates) ** 2).sum())


def _usual_ratio(fit: Model, test: Test) -> float:
    """The ratio that would have this test's p-value on the usual evidence."""
    if test.p == usual_evidence(fit).p(test.ratio):
        return test.ratio
    tail, freedom = max(test.p / 2, 1e-300), fit.degrees_of_freedom
    return float(ndtri(tail) if np.isinf(freedom) else stdtrit(freedom, tail))


def joint_wald(fit: Model, places: list[int]) -> Figure:
    """Wald's test; with finite degrees of freedom, by F = W / q.

    W is a sum of squared ratios. For the p-value, each counts as its own evidence allows.
    """
    if (contrasts := _independent_contrasts(fit, places)) is None:
        return Figure()
    ratios, count, freedom = contrasts @ fit.estimates, len(places), fit.degrees_of_freedom
    tests = list(map(Test, ratios, evidence_for(fit, contrasts)))
    if shortfall := next(filter(None, (test.evidence.shortfall for test in tests)), None):
        return Figure(withheld=shortfall)
    statistic, allowed = float(ratios @ ratios), sum(_usual_ratio(fit, test) ** 2 for test in tests)
    raised = (Remark.RAISED,) if allowed < statistic * (1 - 1e-6) else ()
    if np.isinf(freedom):
        return chi_square(allowed, count, *raised)._replace(value=statistic)
    p = float(fdtrc(count, freedom, allowed / count))
    return Figure(statistic / count, df=count, p=p, remarks=(Remark.F_TEST, *raised))


def term_tests(models: Submodels, subset: Subset) -> tuple[Figure, Figure]:
    """The Wald and likelihood-ratio tests that these terms have no effect."""
    fit, places = models.fit, models.places(subset)
    wald = joint_wald(fit, places)._replace(df=len(places))
    if own := inference_of(fit).own_ratio_test(places):
        return wald._replace(p=own.p, withheld=None, remarks=own.remarks if places else ()), own
    if objection := why_no_ratio_tests(fit):
        return wald, Figure(withheld=objection)
    ratio = ratio_test((deviance(fit), fit.rank), models.deviance_and_rank(models.everything - subset))
    # With fewer degrees of freedom, a redundant term stands in for the one under test.
    return wald, ratio if ratio.df == len(places) else Figure()
