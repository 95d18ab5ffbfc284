"""Average predictions as estimates."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.errors import LogitError, NotEstimableError
from logit_xl.estimands.intervals import Estimate, Test, beside_separated_rows
from logit_xl.fitting.evidence import Evidence, evidence_for
from logit_xl.fitting.models import Fit, Model, once_per_model
from logit_xl.scenarios.averaging import Averages

Asked = TypeVar("Asked")
Found = TypeVar("Found")


def require_errors(fit: Model) -> None:
    if fit.covariance is None:
        raise LogitError(
            "This fit lies on the boundary, where SEs and intervals are not valid. Try family=poisson, or the"
            " logit link."
            if isinstance(fit, Fit)
            else "SEs and intervals need the coefficients' covariance, which a published table does not give."
        )


def require_probabilities(fit: Model, means: Floats) -> None:
    if (wrong := fit.scale.excludes(means) | ~np.isfinite(means)).any():
        raise NotEstimableError(
            f"Here the model gives {means[wrong][0]:.4g}, which is not a probability. "
            "Stay nearer the observed values, or use the logit link."
        )


def on_scale(fit: Model, means: Floats) -> Floats:
    """The means, with NaN for any that the model's outcome cannot have."""
    return np.where(fit.scale.excludes(means), np.nan, means)


@once_per_model
def _evidence(fit: Model, averages: Averages) -> list[Evidence]:
    evidence = evidence_for(fit, averages.gradient, of_probabilities=True)
    found = zip(evidence, averages.at_limit, averages.mean, averages.se, strict=True)
    return [beside_separated_rows(fit, *each) for each in found]


def estimates_of(fit: Model, averages: Averages) -> list[Estimate]:
    found = zip(averages.mean, averages.se, _evidence(fit, averages), strict=True)
    return [Estimate(mean, se, Test(np.nan, one), fit.options.level, fit.scale) for mean, se, one in found]


def each_apart(
    work_out: Callable[[Sequence[Asked]], Iterable[Found]], asked: Sequence[Asked]
) -> list[Found | str]:
    """Each answer, or the message that refuses it, so that one refusal does not spoil the others."""
    try:
        return list(work_out(asked))
    except NotEstimableError as refusal:
        if len(asked) == 1:
            return [str(refusal)]
        return [found for one in asked for found in each_apart(work_out, [one])]
