"""Average predictions as estimates."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.errors import LogitError, NotEstimableError
from logit_xl.estimands.intervals import Estimate, Test, beside_separated_rows
from logit_xl.fitting.evidence import evidence_for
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
def estimates_of(fit: Model, averages: Averages) -> list[Estimate]:
    """Each average as an estimate. A grid may have thousands, so their limits are found all at once."""
    means, errors, level, scale = averages.mean, averages.se, fit.options.level, fit.scale
    usual = evidence_for(fit, averages.gradient, of_probabilities=True, between=averages.share_between)
    evidence = list(map(partial(beside_separated_rows, fit), usual, averages.at_limit, means, errors))
    lower, upper = scale.limits(means, *np.transpose([one.reach(level) for one in evidence]) * errors)
    return [
        Estimate(mean, se, Test(np.nan, one), level, scale, (low, high))
        for mean, se, one, low, high in zip(means, errors, evidence, lower, upper, strict=True)
    ]


def each_apart(
    work_out: Callable[[Sequence[Asked]], Iterable[Found]], asked: Sequence[Asked]
) -> list[Found | str]:
    """Each answer, or the message that refuses it, so that one refusal does not spoil the others."""
    try:
        return list(work_out(asked))
    except NotEstimableError as refusal:
        if len(asked) == 1:
            return [str(refusal)]
        half = len(asked) // 2
        return [*each_apart(work_out, asked[:half]), *each_apart(work_out, asked[half:])]
