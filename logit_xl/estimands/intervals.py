"""Estimates, whose intervals and tests claim no more than their evidence allows."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from logit_xl.fitting.evidence import Evidence, Widening
from logit_xl.fitting.models import Model
from logit_xl.fitting.scales import MEANS, Scale

_NEXT_TO_ZERO = 0.01  # SEs; nearer, the two SEs agree, but their ratio would be that of two rounding errors
_MOST_FROM_SEPARATED = 0.4  # of the SE; beside it, a 95% interval still holds 93%


class Test(NamedTuple):
    """A test that an effect is zero."""

    ratio: float  # how many SEs it lies from zero
    evidence: Evidence

    @property
    def p(self) -> float:
        return self.evidence.p(self.ratio)


@dataclass(frozen=True, eq=False)
class Estimate:
    """A number, with all that its interval and its test need."""

    value: float
    se: float
    test: Test  # with the evidence; the ratio is NaN where zero is no hypothesis
    level: float
    scale: Scale = MEANS
    region: tuple[float, float] | None = None  # limits that were found already, such as a profile's

    @property
    def limits(self) -> tuple[Any, Any]:
        """The lower and upper limit; NaN when the interval is withheld."""
        if self.region:
            return self.region
        below, above = np.multiply(self.test.evidence.reach(self.level), self.se)
        return self.scale.limits(np.asarray(self.value), below, above)


def agreeing_with(test: Test, estimate: float, se: float, level: float) -> Estimate:
    """An effect whose interval reaches zero exactly when the test's p is one minus the level.

    The test may be on another scale. So towards zero the SE bends from its own value, at the estimate, to
    the one that the test implies.
    """
    reach, errors = test.evidence.reach(level), [se, se]
    if estimate * test.ratio > 0 and se > 0 and abs(test.ratio) > _NEXT_TO_ZERO:
        side = int(estimate < 0)
        part = min(reach[side] / abs(test.ratio), 1)
        errors[side] = 1 / ((1 - part) / se + part * test.ratio / estimate)
    lower, upper = estimate - reach[0] * errors[0], estimate + reach[1] * errors[1]
    return Estimate(estimate, se, test, level, region=(lower, upper))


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
