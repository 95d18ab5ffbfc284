"""The coefficients as estimates, and tests of their combinations."""

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.estimands.inference import inference_of
from logit_xl.estimands.intervals import Estimate, Test
from logit_xl.estimands.outcomes import outcome_of
from logit_xl.fitting.evidence import Evidence, evidence_for
from logit_xl.fitting.models import Model, PublishedModel, once_per_model
from logit_xl.terms.design import Design


def standard_errors(fit: Model) -> Floats:
    if fit.covariance is not None:
        errors = np.linalg.norm(fit.covariance.root, axis=1)
    elif isinstance(fit, PublishedModel):
        errors = fit.errors.copy()
    else:
        errors = np.full(len(fit.estimates), np.nan)
    errors[[*fit.redundant, *fit.not_estimable]] = np.nan
    return errors


def coefficient_tests(fit: Model, directions: Floats) -> list[Test]:
    """For each row k, the test that k·β is zero."""
    if fit.covariance is None:
        return [Test(np.nan, Evidence())] * len(directions)
    ratios = directions @ fit.estimates / fit.covariance.standard_errors(directions)
    return list(map(inference_of(fit).test, directions, map(Test, ratios, evidence_for(fit, directions))))


@once_per_model
def coefficients_of(fit: Model) -> list[Estimate]:
    errors = standard_errors(fit)
    if fit.covariance is None:
        tests = [Test(ratio, Evidence()) for ratio in fit.estimates / errors]
    else:
        tests = coefficient_tests(fit, np.diag(np.isfinite(errors) * 1.0))
    usual = (Estimate(*each, fit.options.level) for each in zip(fit.estimates, errors, tests, strict=True))
    return [inference_of(fit).coefficient(place, one) for place, one in enumerate(usual)]


def standardized(fit: Model) -> Floats:
    """b × SD(x) / SD(the outcome, or its latent error)."""
    sample, regressors, values = fit.sample, fit.specification.regressors, fit.frame.values
    if np.isnan(divisor := outcome_of(fit).sd(fit)):
        return np.full(len(regressors), np.nan)
    first_row = {name: column[0] for name, column in values.items()}
    origin = np.array([regressor.of(first_row) for regressor in regressors])  # so that squares lose no digits
    sums, squares = np.zeros(len(regressors)), np.zeros(len(regressors))
    for rows, block in Design(regressors, values, len(sample), origin).blocks():
        sums += block @ sample.weights[rows]
        squares += (block * block) @ sample.weights[rows]
    spread = np.sqrt(np.maximum(squares - sums**2 / sample.cases, 0) / (sample.cases - 1))
    return fit.estimates * spread / divisor
