"""Wald's test that several coefficients are all zero: W = b'V⁻¹b."""

from typing import NamedTuple

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.estimands.intervals import Test
from logit_xl.fitting.evidence import Shortfall, evidence_for, usual_evidence
from logit_xl.fitting.models import Model
from logit_xl.libraries import chdtrc, fdtrc, ndtri, stdtrit


class JointTest(NamedTuple):
    statistic: float = np.nan  # W; with finite degrees of freedom, F = W / q
    p: float = np.nan
    is_raised: bool = False  # whether p allows for thin evidence
    shortfall: Shortfall | None = None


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


def joint_wald(fit: Model, places: list[int]) -> JointTest:
    """W is a sum of squared ratios. For the p-value, each counts as its own evidence allows."""
    if (contrasts := _independent_contrasts(fit, places)) is None:
        return JointTest()
    ratios, count, freedom = contrasts @ fit.estimates, len(places), fit.degrees_of_freedom
    tests = list(map(Test, ratios, evidence_for(fit, contrasts)))
    if shortfall := next(filter(None, (test.evidence.shortfall for test in tests)), None):
        return JointTest(shortfall=shortfall)
    statistic, allowed = float(ratios @ ratios), sum(_usual_ratio(fit, test) ** 2 for test in tests)
    is_raised = bool(allowed < statistic * (1 - 1e-6))
    if np.isinf(freedom):
        return JointTest(statistic, float(chdtrc(count, allowed)), is_raised)
    return JointTest(statistic / count, float(fdtrc(count, freedom, allowed / count)), is_raised)
