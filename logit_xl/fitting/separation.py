"""The exact test for separation: which margins some direction of the coefficients widens without end.

A case of an outcome with two values has one margin, so it is then predicted perfectly. See `Margins`.
"""

from itertools import product

import numpy as np

from logit_xl.arrays import Floats, Mask
from logit_xl.errors import LogitError
from logit_xl.fitting.family import by_parameter
from logit_xl.fitting.glm import Glm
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
                "The fit did not converge, and the test for separation failed. Use fewer terms or, for an "
                "outcome with two values, try method=firth."
            )
        margins = signed @ answer.x
        violated = np.flatnonzero(active & ~binding & (margins < -_SLACK))
        if not violated.size:
            return margins
        _, distinct = np.unique(margins[violated], return_index=True)
        binding[violated[distinct[: 50 + 2 * signed.shape[1]]]] = True


def separated_margins(likelihood: Likelihood, solution: Solution) -> Mask:
    """The margins that run to infinity with the coefficients: a line for each, and a column for each case."""
    family, outcome, at = likelihood.family, likelihood.outcome, solution.coefficients
    margins = family.margins.of(outcome, eta := likelihood.predictors(at))
    if isinstance(family, Glm):
        suspects, pulls = np.isin(outcome, family.open_ends)[None], np.abs(family.terms(eta, outcome).score)
    else:
        suspects, pulls = np.ones(margins.shape, dtype=bool), family.link.complement(margins)
    if suspects.all() and (margins > _STRICT).all():
        return suspects  # the coefficients themselves are the proof
    if solution.status != "stuck":  # then a margin that still pulls on the fit is not separated
        suspects &= likelihood.weights * pulls < _NO_PULL
    return separable(likelihood, suspects)


def moving_only(likelihood: Likelihood, margins: Mask) -> Floats:
    """The directions that leave all other margins unchanged. Times the column scale, they are orthonormal."""
    signs, scale, pinned = likelihood.family.margins.signs, likelihood.column_scale, []
    for outcome, k in product(*map(range, signs.shape[:2])):
        rows = np.flatnonzero((likelihood.outcome == outcome) & ~margins[k])
        triangle = likelihood.design.take(rows).triangle()
        pinned.append(by_parameter(np.kron(signs[outcome, k], triangle), likelihood.places))
    _, sizes, directions = np.linalg.svd(np.vstack(pinned) / scale, full_matrices=False)
    return directions[sizes <= 1e-11 * sizes[0]] / scale


def separable(likelihood: Likelihood, suspects: Mask) -> Mask:
    """The suspects that some direction widens, while it narrows none and leaves the other margins alone."""
    separated = np.zeros(suspects.shape, dtype=bool)
    if not suspects.any() or not (free := moving_only(likelihood, suspects)).size:
        return separated
    margins = likelihood.family.margins
    signed = margins.along(free[:, likelihood.places], likelihood.design, likelihood.outcome, suspects)
    lengths = np.linalg.norm(signed, axis=1)
    active, widened = lengths > _SLACK, np.zeros(len(signed), dtype=bool)
    signed /= np.maximum(lengths, _SLACK)[:, None]
    # Those already widened need no constraint: enough of the earlier direction outweighs any later one.
    while active.any() and (found := active & (_best_margins(signed, active) > _STRICT)).any():
        widened |= found
        active &= ~found
    separated[suspects] = widened
    return separated
