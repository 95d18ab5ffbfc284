"""The one fitting loop: Newton's method with step-halving, on any concave objective."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.roots import inverse_root

_ITERATIONS = 200
_HALVINGS = 30
_MOST_BLOCKED = 12  # trial steps that leave the domain, before the maximum is presumed to be near its edge
_TOLERANCE = 1e-7  # on the last step, in units of η; the error left after it is about its square
_LONG_STEP, _NO_GAIN = 1e-3, 1e-8  # a long step that gains nothing is the mark of separation
_ROUNDING = 1e-13  # a step may lose this share of the objective and still count as uphill


class State(NamedTuple):
    value: float  # NaN outside the objective's domain
    score: Floats
    information: Floats


Objective = Callable[[Floats], State]


@dataclass(frozen=True, eq=False)
class Solution:
    coefficients: Floats
    state: State
    status: Literal["converged", "diverging", "stuck"]  # diverging: long steps that gain nothing
    root: Floats | None = None  # of the inverse information, where the loop converged

    @property
    def converged(self) -> bool:
        return self.status == "converged"


def maximise(
    objective: Objective,
    start: Floats,
    column_scale: Floats,
    *,
    patient: bool = False,
    tolerance: float = _TOLERANCE,
) -> Solution:
    """β ← β + I⁻¹U. Convergence is judged on the step, since under separation the gain alone goes to zero."""
    at, state, blocked = start, objective(start), 0
    if not np.isfinite(state.value):
        return Solution(at, state, "stuck")
    for _ in range(_ITERATIONS):
        try:
            root = inverse_root(state.information)
        except np.linalg.LinAlgError:
            break
        step = root @ (state.score @ root)
        length = np.abs(step * column_scale).max(initial=0)
        if length < tolerance * (1 + np.abs(at * column_scale).max(initial=0) / 100):
            return Solution(at + step, state, "converged", root)
        if not patient and length > _LONG_STEP and state.score @ step < _NO_GAIN:
            return Solution(at, state, "diverging")
        if not patient and blocked > _MOST_BLOCKED:
            break
        for _ in range(_HALVINGS):
            trial = objective(at + step)
            if np.isnan(trial.value):
                blocked += 1
            if trial.value >= state.value - _ROUNDING * (abs(state.value) + 1):
                break
            step = step / 2
        else:
            break
        at, state = at + step, trial
    return Solution(at, state, "stuck")


def restricted(objective: Objective, origin: Floats, directions: Floats) -> Objective:
    """The objective at origin + directions θ, as a function of θ."""

    def within(theta: Floats) -> State:
        value, score, information = objective(origin + directions @ theta)
        return State(value, score @ directions, directions.T @ information @ directions)

    return within
