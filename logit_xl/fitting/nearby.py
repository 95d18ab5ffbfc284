"""The likelihood's maximum with some terms left out, for many such models in each pass over the rows.

Each starts from the whole fit and steps by its information, so no pass needs the design's squares.
"""

from collections.abc import Sequence

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.fitting.likelihood import Likelihood
from logit_xl.fitting.newton import Solution

_MOST_PASSES = 10
_SETTLED = 1e-9  # the last step's squared length in SEs, as a share of the fall in the likelihood


def _values_and_scores(likelihood: Likelihood, at: Floats) -> tuple[Floats, Floats]:
    values, scores = np.zeros(len(at)), np.zeros(at.shape)
    for block in likelihood.design.blocks():
        terms = likelihood.family.terms(block.times(at), likelihood.outcome[block.rows])
        values += terms.log_likelihood @ likelihood.weights[block.rows]
        scores += block.sums(terms.score * likelihood.weights[block.rows])
    return values, scores


def maxima_without(likelihood: Likelihood, whole: Solution, contrasts: Sequence[Floats]) -> Floats:
    """The maximum with each set of contrasts held at zero; NaN where that is too far from the whole fit."""
    assert whole.root is not None
    root, held, starts = whole.root, [], []
    for lines in contrasts:
        axes, triangle = np.linalg.qr((lines @ root).T)
        held.append(axes)
        starts.append(
            whole.coefficients - root @ (axes @ np.linalg.solve(triangle.T, lines @ whole.coefficients))
        )
    found, going, at, last = np.full(len(held), np.nan), np.arange(len(held)), np.array(starts), np.inf
    for _ in range(_MOST_PASSES):
        values, scores = _values_and_scores(likelihood, at)
        steps = np.array(
            [step - held[k] @ (step @ held[k]) for k, step in zip(going, scores @ root, strict=True)]
        )
        squares = (steps * steps).sum(axis=1)
        is_settled = squares < _SETTLED * (whole.state.value - values)
        found[going[is_settled]] = (values + squares / 2)[is_settled]
        if not (goes_on := ~is_settled & (squares < last / 4)).any():
            break
        going, at, last = going[goes_on], (at + steps @ root.T)[goes_on], squares[goes_on]
    return found
