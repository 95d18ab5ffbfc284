"""The exact test for separation: which rows some direction of the coefficients predicts perfectly."""

import numpy as np

from logit_xl.arrays import Floats, Mask
from logit_xl.errors import LogitError
from logit_xl.fitting.likelihood import Likelihood
from logit_xl.fitting.newton import Solution
from logit_xl.libraries import linprog

_STRICT = 1e-7  # a margin that is surely above zero
_SLACK = 1e-9  # a margin that is zero but for rounding
_NO_PULL = 1e-3  # of a row's score on the fit


def _best_margins(signed: Floats, active: Mask) -> Floats:
    """The margins sᵢ·d ≥ 0 with the greatest sum for |d| ≤ 1. Rows join the programme only once violated."""
    gain = signed[active].mean(axis=0)
    binding = np.zeros(len(signed), dtype=bool)
    while True:
        rows = signed[binding]
        answer = linprog(
            -gain / max(np.abs(gain).max(), 1e-12), -rows, np.zeros(len(rows)), bounds=(-1, 1),
            options={"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10},
        )  # fmt: skip
        if not answer.success:
            raise LogitError(
                "The fit did not converge, and the test for separation failed. Try method=firth."
            )
        margins = signed @ answer.x
        violated = np.flatnonzero(active & ~binding & (margins < -_SLACK))
        if not violated.size:
            return margins
        _, distinct = np.unique(margins[violated], return_index=True)
        binding[violated[distinct[: 50 + 2 * signed.shape[1]]]] = True


def separated_rows(likelihood: Likelihood, solution: Solution) -> Mask:
    """Rows whose fitted probability runs to their own outcome as the coefficients run to infinity."""
    family, outcome = likelihood.family, likelihood.outcome
    suspects = np.isin(outcome, family.open_ends)
    eta = likelihood.design.times(solution.coefficients)
    if suspects.all() and (eta * (2 * outcome - 1) > _STRICT).all():
        return suspects  # the coefficients themselves are the proof
    if solution.status != "stuck":  # then a row that still pulls on the fit is not separated
        suspects &= likelihood.weights * np.abs(family.terms(eta, outcome).score) < _NO_PULL
    return separable(likelihood, suspects)


def separable(likelihood: Likelihood, suspects: Mask) -> Mask:
    """The suspects that some direction predicts perfectly, while it leaves all the other rows unchanged."""
    outcome, separated = likelihood.outcome, np.zeros(len(suspects), dtype=bool)
    pinned, scale = likelihood.design.take(np.flatnonzero(~suspects)), likelihood.column_scale
    _, sizes, directions = np.linalg.svd(pinned.triangle() / scale)
    free = directions[sizes <= 1e-11 * sizes[0]] / scale  # these leave η unchanged in all the other rows
    if not suspects.any() or not free.size:
        return separated
    rows = np.flatnonzero(suspects)
    signed = (likelihood.design.take(rows).times(free) * (2 * outcome[rows] - 1)).T
    lengths = np.linalg.norm(signed, axis=1)
    active = lengths > _SLACK
    signed /= np.maximum(lengths, _SLACK)[:, None]
    # Rows already separated need no constraint: enough of the earlier direction outweighs any later one.
    while active.any() and (found := active & (_best_margins(signed, active) > _STRICT)).any():
        separated[rows[found]] = True
        active &= ~found
    return separated
