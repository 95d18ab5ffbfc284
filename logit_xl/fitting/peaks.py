"""A rough search for the highest peak of Firth's likelihood, from many starts at once.

Where a few rows hold most of the information, each choice of those rows has a peak of its own.
"""

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.fitting.likelihood import Likelihood

_MOST_STARTS, _FEWEST_STARTS = 96, 6
_WORK = 50_000_000  # starts × rows × terms³, since each term's limits need searches of their own
_ROUNDS = ((12, 3), (12, 4), (24, 8))  # so many steps, after which one climb in so many goes on
_SPREAD = (-0.5, 3.0)  # the log of a start's distance, in SEs


def starts_afforded(likelihood: Likelihood) -> int:
    rows, terms = likelihood.design.size, likelihood.design.rank
    count = min(_MOST_STARTS, _WORK // (rows * terms**3))
    return count if count >= _FEWEST_STARTS and rows >= terms else 0


def likeliest_peak(likelihood: Likelihood, origin: Floats, directions: Floats) -> Floats:
    """The θ at which origin + directions θ came highest. Each direction is about an SE long."""
    rows = likelihood.design.times(np.eye(len(origin))).T
    moves, offset, y, weights = rows @ directions, rows @ origin, likelihood.outcome, likelihood.weights
    own = np.eye(moves.shape[1])

    def heights_and_steps(at: Floats) -> tuple[Floats, Floats]:
        eta = offset + at @ moves.T
        terms = likelihood.family.terms(eta, y)
        axes, triangles = np.linalg.qr(np.sqrt(weights * terms.expected)[..., None] * rows)
        penalty = np.log(np.abs(np.einsum("kii->ki", triangles)) + 1e-300).sum(axis=1)
        leverages = np.einsum("kni,kni->kn", axes, axes)
        scores = (weights * terms.score + leverages * (0.5 - y + terms.score)) @ moves
        curvature = moves.T * (terms.expected * (weights + leverages))[:, None] @ moves
        curvature = curvature * (1 + 1e-9 * own) + 1e-3 * own  # the tails have none
        return terms.log_likelihood @ weights + penalty, np.linalg.solve(curvature, scores[..., None])[..., 0]

    random, count = np.random.default_rng(0), starts_afforded(likelihood)
    at = random.normal(size=(count, moves.shape[1])) * np.exp(random.uniform(*_SPREAD, (count, 1)))
    (heights, steps), reach = heights_and_steps(at), np.ones(count)
    for length, thinning in _ROUNDS:
        for _ in range(length):
            trial = at + reach[:, None] * steps
            new_heights, new_steps = heights_and_steps(trial)
            rose = new_heights >= heights
            at[rose], heights[rose], steps[rose] = trial[rose], new_heights[rose], new_steps[rose]
            reach = np.where(rose, np.minimum(1.5 * reach, 2), reach / 3)
        kept = np.argsort(-heights)[: -(-len(at) // thinning)]
        at, heights, steps, reach = at[kept], heights[kept], steps[kept], reach[kept]
    return at[0]
