"""The one combination of coefficients, if there is one, on which two scenarios' difference turns."""

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.fitting.divergence import signs_along
from logit_xl.fitting.glm import Glm
from logit_xl.fitting.models import Model
from logit_xl.products import dot
from logit_xl.scenarios.scenario import Group, Scenario, changed_values


def sole_direction(fit: Model, start: Scenario, end: Scenario, group: Group) -> Floats | None:
    """k such that every row's η changes by a multiple of k·β, and no multiple is below zero.

    The difference then has the sign of k·β, so that one test serves for both.
    """
    if not isinstance(fit.family, Glm):  # then μ need not rise with η
        return None
    changes = [changed_values(fit, scenario, group) for scenario in (start, end)]
    before, after = ({**group.values, **changed} for changed in changes)
    moved = {name for name in changes[0] | changes[1] if np.any(before[name] != after[name])}
    direction, multiples = np.zeros(len(fit.coefficients)), None
    for j, regressor in enumerate(fit.specification.regressors):
        if not any(piece.variable in moved for piece in regressor.pieces):
            continue
        shift = np.atleast_1d(regressor.of(after) - regressor.of(before))
        if not shift.any():
            continue
        if multiples is None:
            multiples = np.abs(shift) / np.abs(shift).max()
        shift, multiples = np.broadcast_arrays(shift, multiples)
        direction[j] = dot(shift, multiples) / dot(multiples, multiples)
        if np.abs(shift - direction[j] * multiples).max() > 1e-7 * abs(direction[j]):
            return None
    if multiples is None:
        return None
    direction /= np.abs(direction).max()
    return None if fit.divergence and signs_along(fit.divergence.direction, direction) else direction
