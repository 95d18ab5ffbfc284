"""Intervals and tests that claim no more than their evidence allows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.fitting.evidence import Evidence, Widening, evidence_for
from logit_xl.fitting.firth import Penalised
from logit_xl.fitting.models import Fit, Model, once_per_model
from logit_xl.scenarios.averaging import Averages

_NEXT_TO_ZERO = 0.01  # SEs; nearer, the two SEs agree, but their ratio would be that of two rounding errors
_MOST_FROM_SEPARATED = 0.4  # of the SE; beside it, a 95% interval still holds 93%


class Inference(NamedTuple):
    estimate: float
    se: float
    lower: float
    upper: float
    p: float


class Test(NamedTuple):
    """A test that an effect is zero."""

    ratio: float  # how many SEs it lies from zero
    evidence: Evidence

    @property
    def p(self) -> float:
        return self.evidence.p(self.ratio)


def penalised_ratio(fit: Fit, directions: Floats) -> float:
    """Firth's likelihood-ratio statistic for k·β being zero in every row k."""
    assert fit.covariance is not None
    drop = Penalised(fit.likelihood).drop_when_zero(fit.solution, directions @ fit.covariance.to_raw)
    return drop / fit.covariance.overdispersion


def _profile_test(fit: Model, direction: Floats, evidence: Evidence) -> Test:
    """By the signed root of Firth's likelihood-ratio statistic, which itself allows for skew towards zero."""
    ratio = float(np.sign(direction @ fit.estimates) * np.sqrt(penalised_ratio(fit.fitted, direction[None])))
    return Test(ratio, evidence.without_skew() if evidence.skew * ratio > 0 else evidence)


def coefficient_tests(fit: Model, directions: Floats) -> list[Test]:
    """For each row k, the test that k·β is zero."""
    if fit.covariance is None:
        return [Test(np.nan, Evidence())] * len(directions)
    ratios = directions @ fit.estimates / fit.covariance.standard_errors(directions)
    return [
        _profile_test(fit, direction, evidence)
        if fit.options.method == "firth" and direction.any()
        else Test(ratio, evidence)
        for direction, ratio, evidence in zip(directions, ratios, evidence_for(fit, directions), strict=True)
    ]


def infer(fit: Model, estimate: float, se: float, test: Test) -> Inference:
    """An effect's interval, which reaches zero exactly when the test's p is one minus the level.

    The test may be on another scale. So towards zero the SE bends from its own value, at the estimate, to
    the one that the test implies.
    """
    reach, errors = test.evidence.reach(fit.options.level), [se, se]
    if estimate * test.ratio > 0 and se > 0 and abs(test.ratio) > _NEXT_TO_ZERO:
        side = int(estimate < 0)
        part = min(reach[side] / abs(test.ratio), 1)
        errors[side] = 1 / ((1 - part) / se + part * test.ratio / estimate)
    lower, upper = estimate - reach[0] * errors[0], estimate + reach[1] * errors[1]
    return Inference(float(estimate), float(se), float(lower), float(upper), test.p)


def beside_separated_rows(fit: Model, evidence: Evidence, share: float, mean: float, se: float) -> Evidence:
    """The evidence, widened if this share of separated rows matters: the SE takes them as certain."""
    if fit.divergence is None or not se > 0:
        return evidence
    cases = fit.sample.counts[fit.divergence.separated].sum()
    # Each could have varied as the other rows do, but a large group by no more than about one event.
    variance = min(mean * (1 - mean), len(fit.divergence.span) / cases)
    unseen = abs(share) * np.sqrt(max(variance, 0) / cases) / se
    if unseen <= _MOST_FROM_SEPARATED:
        return evidence
    return replace(evidence, scale=float(np.hypot(evidence.scale, unseen)), widening=Widening.SEPARATED_ROWS)


@once_per_model
def evidence_for_averages(fit: Model, averages: Averages) -> list[Evidence]:
    evidence = evidence_for(fit, averages.gradient, of_probabilities=True)
    found = zip(evidence, averages.at_limit, averages.mean, averages.se, strict=True)
    return [beside_separated_rows(fit, *each) for each in found]


def reaches(fit: Model, evidence: Sequence[Evidence]) -> Floats:
    """How many SEs each interval runs below its estimate, and above it."""
    known = {each: each.reach(fit.options.level) for each in set(evidence)}
    return np.array([known[each] for each in evidence]).T
