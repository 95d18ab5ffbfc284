"""Firth's penalised likelihood, its peaks, and the refitted intercept (FLIC) used for probabilities."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.errors import LogitError
from logit_xl.fitting.likelihood import Likelihood
from logit_xl.fitting.newton import Objective, Solution, State, maximise, restricted
from logit_xl.fitting.peaks import likeliest_peak, starts_afforded
from logit_xl.roots import inverse_root

_EXACT_CURVATURE_RANK = 40
_SWAYING = 0.2  # a row's leverage
_FLATTEST = 1e-8
_WILDEST = 1e100  # of a scaled curvature; beyond it only rounding is left, and no eigenvalue can be found
_NOTHING_LEFT = 1e-10  # of U'I⁻¹U, the squared distance to the peak in SEs


@dataclass(frozen=True, eq=False)
class Penalised:
    likelihood: Likelihood

    def __call__(self, coefficients: Floats) -> State:
        """ℓ* = ℓ + ½ log|I| and U* = U + Z (h (½ - μ)), with h the leverages."""
        plain = self.likelihood(coefficients)
        try:
            root = inverse_root(plain.information)
        except np.linalg.LinAlgError:
            return plain._replace(value=np.nan)
        rank = len(root)
        score, curvature = plain.score.copy(), plain.information.copy()
        # The exact curvature converges fastest, but on many rows the penalty adds next to nothing to it.
        exact = rank <= _EXACT_CURVATURE_RANK and self.likelihood.design.size <= 200 * rank
        skew = np.zeros((rank, rank * rank if exact else 0))
        for block in self.likelihood.design.blocks():
            mean = self.likelihood.family.link.mean(block.times(coefficients))
            variance = mean * (1 - mean)
            information = self.likelihood.weights[block.rows] * variance
            leverage = information * block.variances(root)
            score += block.sums(leverage * (0.5 - mean))
            if exact:
                curvature += block.squares(leverage * (3 * variance - 0.5))
                whitened = block.times(root.T)
                pairs = (whitened * (information * (1 - 2 * mean)))[:, None] * whitened
                skew += block.sums(pairs.reshape(rank * rank, -1)).T
            elif leverage.max() > _SWAYING:  # as in a level of one row, whose curvature the penalty doubles
                curvature += block.squares(leverage * variance)
        value = plain.value - float(np.log(np.diag(root)).sum())
        return State(value, score, curvature + skew @ skew.T / 2 if exact else curvature)

    def maximum(self) -> Solution:
        """The highest peak. Beside a far outlier there can be two, so it climbs from several starts."""
        likelihood, plain = self.likelihood, self.likelihood.maximum()
        # Under separation the plain fit stops very far out.
        shares = (0.5, 1) if plain.converged else (0.5, 1, 0.1)
        starts = [likelihood.null_coefficients(), *(share * plain.coefficients for share in shares)]
        best = highest_peak(self, starts, likelihood.column_scale)
        if self.may_have_rivals(best.coefficients):
            root = inverse_root(best.state.information)
            rival = best.coefficients + root @ likeliest_peak(likelihood, best.coefficients, root)
            best = highest_peak(self, [best.coefficients, rival], likelihood.column_scale)
        return best

    def may_have_rivals(self, peak: Floats) -> bool:
        """Whether to search for a higher peak. Rivals arise where a few rows hold the information."""
        likelihood = self.likelihood
        if not starts_afforded(likelihood):
            return False
        try:
            variances = likelihood.design.variances(inverse_root(likelihood(peak).information))
        except np.linalg.LinAlgError:
            return True
        information = likelihood.family.terms(likelihood.predictors(peak), likelihood.outcome).expected
        return bool((likelihood.weights * information * variances).max() > _SWAYING)


def _uphill(state: State) -> State:
    """The state with a positive curvature, so that steps climb in the tails, which are not concave."""
    scale = np.sqrt(np.abs(np.diag(state.information))) + 1e-150
    scaled = state.information / np.outer(scale, scale)
    if not (np.isfinite(state.value) and np.abs(scaled).max(initial=0) < _WILDEST):
        return state._replace(value=np.nan)
    with suppress(np.linalg.LinAlgError):  # far quicker than the eigenvalues
        inverse_root(scaled - _FLATTEST * np.eye(len(scale)))
        return state
    sizes, axes = np.linalg.eigh(scaled)
    root = scale[:, None] * axes * np.sqrt(np.maximum(np.abs(sizes), _FLATTEST))
    return state._replace(information=root @ root.T)


def _is_peak(climb: Solution) -> bool:
    """Whether it reached a top. Rounding in log|I| can block the last tiny steps of a climb that did."""
    value, score, information = climb.state
    if climb.converged or np.isnan(value):
        return climb.converged
    return bool(score @ np.linalg.solve(information, score) < _NOTHING_LEFT)


def highest_peak(
    objective: Objective, starts: Iterable[Floats], column_scale: Floats, tolerance: float = 1e-9
) -> Solution:
    climbs = [
        maximise(lambda at: _uphill(objective(at)), start, column_scale, patient=True, tolerance=tolerance)
        for start in starts
    ]
    if not (peaks := list(filter(_is_peak, climbs))):
        raise LogitError("Firth's method did not converge, so there are no numbers to give. Use fewer terms.")
    best = max(peaks, key=lambda peak: peak.state.value + 1e-8 * peak.converged)  # on a tie, the more exact
    return replace(best, status="converged")


def with_refitted_intercept(likelihood: Likelihood, coefficients: Floats) -> Floats:
    """The same slopes, with the intercept at which the probabilities average to the observed rate."""
    intercept = np.eye(len(coefficients))[:, :1]
    shift = highest_peak(restricted(likelihood, coefficients, intercept), [np.zeros(1)], np.ones(1))
    return coefficients + intercept @ shift.coefficients
