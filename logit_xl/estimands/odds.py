"""The odds ratio between two values of a predictor, where it is the same for everyone."""

from collections.abc import Sequence

import numpy as np

from logit_xl.errors import NotEstimableError
from logit_xl.estimands.coefficients import coefficient_tests
from logit_xl.estimands.intervals import Estimate
from logit_xl.fitting.models import Fit
from logit_xl.scenarios.averaging import breaks_redundancy
from logit_xl.scenarios.scenario import at_level, changed_values, group_of
from logit_xl.terms.specification import Variable


def log_odds_ratio(fit: Fit, variable: Variable, values: Sequence[float]) -> Estimate:
    """The change in the log odds from the first value to the second."""
    assert fit.covariance is not None
    group = group_of(fit, None)
    arms = (at_level(fit, variable, value) for value in values)
    before, after = ({**group.values, **changed_values(fit, arm, group)} for arm in arms)
    shifts = [np.atleast_1d(one.of(after) - one.of(before)) for one in fit.specification.regressors]
    if any(np.ptp(shift) > 1e-9 * np.abs(shift).max() for shift in shifts):
        raise NotEstimableError("Its odds ratio depends on other predictors. LOGIT_FIT gives the terms.")
    direction = np.array([shift[0] for shift in shifts], dtype=float)
    if breaks_redundancy(fit, direction[:, None]).any():
        raise NotEstimableError("It does not vary within the sets, or the other predictors fix it there.")
    (test,), se = coefficient_tests(fit, direction[None]), fit.covariance.standard_errors(direction)
    return Estimate(float(direction @ fit.estimates), float(se), test, fit.options.level)
