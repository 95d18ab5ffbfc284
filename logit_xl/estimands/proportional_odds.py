"""The score test that a term moves every cut of an ordered outcome alike."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.estimands.figures import Figure, Remark, Withheld, chi_square
from logit_xl.fitting.family import RowTerms, by_parameter, regressor_of
from logit_xl.fitting.levels import Levels, Ordinal
from logit_xl.fitting.likelihood import Likelihood
from logit_xl.fitting.models import Fit, once_for_all_levels
from logit_xl.fitting.replicates import replicate_weights
from logit_xl.libraries import chdtrc, fdtrc
from logit_xl.terms.blocks import Block

_NO_INFORMATION = 1e-9  # of a direction, beside the best known one
_MOST_SCALE = 1.5  # of the statistic's variance, beside a chi-square's, at which the usual p-value stands


class _Unequal(Ordinal):
    """The same model with its own slopes at each cut, and the expected information."""

    places = Levels.places

    def terms(self, eta: Floats, y: Floats) -> RowTerms:
        chances, below, above = self.pulls(eta)
        own = chances[:-1] * below * below + chances[1:] * above * above
        with_next = chances[1:-1] * above[:-1] * below[1:]
        return super().terms(eta, y)._replace(expected=np.vstack([own, with_next]))

    def squares(self, block: Block, information: Floats) -> Floats:
        each, cuts = list(map(block.squares, information)), range(self.count - 1)
        pairs = {(k, k): each[k] for k in cuts} | {(k, k + 1): each[len(cuts) + k] for k in cuts[:-1]}
        return np.block([[pairs.get((min(j, k), max(j, k)), 0 * each[0]) for k in cuts] for j in cuts])


def _sampling_variance(fit: Fit, wider: Likelihood, at: Floats, directions: Floats) -> Floats:
    """The variance of the score along these directions, between the design's units or replicates."""
    covariance, sample = fit.covariance, fit.sample
    assert covariance is not None
    scores = np.hstack([part for _, part in wider.influences(at, directions)])
    if covariance.replicates:
        shifts = [replicate_weights(sample, name) / sample.weights - 1 for name in fit.options.replicates]
        deviations = scores @ np.transpose(shifts) * np.sqrt(covariance.replicates.factors)
    else:
        assert covariance.units is not None
        deviations = covariance.units.deviations(scores)
    return deviations @ deviations.T


def _fourth_moments(wider: Likelihood, at: Floats, directions: Sequence[Floats]) -> Floats:
    """Σ wᵢ E|sᵢ|⁴ for each set of directions, where s is a case's score along them."""
    assert isinstance(wider.family, Ordinal)
    eta, moments = wider.predictors(at), np.zeros(len(directions))
    for block in wider.design.dense_blocks():
        chances, below, above = wider.family.pulls(eta[:, block.rows])
        chances *= wider.weights[block.rows]
        for place, lines in enumerate(directions):
            loadings = np.array([block.times(lines[:, own]) for own in wider.places])
            own = np.einsum("kqn,kqn->kn", loadings, loadings)
            squares = np.zeros(chances.shape)
            squares[:-1] = own * below * below
            squares[1:] += own * above * above
            squares[1:-1] += (
                2 * np.einsum("kqn,kqn->kn", loadings[:-1], loadings[1:]) * above[:-1] * below[1:]
            )
            moments[place] += np.einsum("kn,kn,kn", chances, squares, squares)
    return moments


def _allowing_for_rare_cells(usual: Figure, count: int, excess: float) -> Figure:
    """One case where few were expected can fail the test alone, since it adds E|s|⁴ to the variance.

    Where that is much, the p-value is from the scaled chi-square with the same mean and variance.
    """
    scale = 1 + excess / (2 * count)
    p = float(chdtrc(count / scale, usual.value / scale))
    return usual._replace(p=p, remarks=(Remark.RAISED,)) if scale > _MOST_SCALE and p > usual.p else usual


def _test(
    fit: Fit, wider: Likelihood, at: Floats, score: Floats, directions: Floats, excess: float
) -> Figure:
    """`directions` are uncorrelated, and by the model the score along each has a variance of one."""
    along, count, freedom = directions @ score, len(directions), fit.degrees_of_freedom
    statistic = float(along @ along)
    if count > freedom:
        return Figure(withheld=Withheld.FEW_DEGREES)
    if fit.options.se != "robust":
        return _allowing_for_rare_cells(chi_square(statistic, count), count, excess)
    # Where a rare level is absent the sandwich sees no variance, so it may only weaken the test.
    variance = _sampling_variance(fit, wider, at, directions)
    statistic = min(statistic, float(along @ np.linalg.pinv(variance, hermitian=True) @ along))
    if np.isinf(freedom):
        return chi_square(statistic, count)
    p = float(fdtrc(count, freedom, statistic / count))
    return Figure(statistic / count, df=count, p=p, remarks=(Remark.F_TEST,))


@once_for_all_levels
def proportional_odds_tests(fit: Fit) -> dict[int, Figure]:
    """The test for each term that can have one, by its place. Each frees only that term's slopes."""
    own, family = fit.likelihood, fit.family
    if not isinstance(family, Ordinal) or fit.covariance is None:
        return {}
    cuts, rank = own.places.shape
    limit = own.limit and own.limit._replace(flat=np.zeros((0, cuts * rank)))
    wider = replace(own, family=_Unequal(family.link, count=family.count), limit=limit)
    at = fit.solution.coefficients[own.places].ravel()
    _, score, information = wider(at, expected=True)
    shared = by_parameter(np.eye(cuts * rank), own.places) / own.column_scale
    fitted = shared @ np.linalg.pinv(shared.T @ information @ shared, 1e-12, hermitian=True) @ shared.T
    regressors = fit.specification.regressors
    kept = [j for j in range(len(regressors)) if j not in fit.redundant]
    # Each regressor as a mixture of the design's own columns.
    # Each cut has its own constant already, and that of a column far from zero would swamp the rest.
    mixtures = np.linalg.inv(own.design.to_raw[kept]).T * (np.arange(rank) > 0)
    columns = dict(zip(kept, mixtures, strict=True))
    infinite = {regressors[j].term for j in regressor_of(fit.places)[list(fit.not_estimable)]}
    found = {}
    for term in sorted({regressors[j].term for j in kept[1:]} - infinite):
        freed = np.kron(np.eye(cuts)[1:], [columns[j] for j in kept if regressors[j].term == term])
        sizes = np.einsum("ij,ij->i", freed @ information, freed)
        known = sizes > _NO_INFORMATION * max(sizes.max(), 0)  # a separated cut has none
        freed = freed[known] / np.sqrt(sizes[known])[:, None]
        freed -= freed @ information @ fitted
        sizes, axes = np.linalg.eigh(freed @ information @ freed.T)
        if (known := sizes > _NO_INFORMATION).any():
            found[term] = (axes[:, known] / np.sqrt(sizes[known])).T @ freed
    moments = _fourth_moments(wider, at, list(found.values()))
    return {
        term: _test(fit, wider, at, score, found[term], one) for term, one in zip(found, moments, strict=True)
    }
