"""The score test that a term moves every cut of an ordered outcome alike."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.estimands.figures import Figure, Remark, Withheld, chi_square
from logit_xl.fitting.family import Family, RowTerms, by_parameter, regressor_of
from logit_xl.fitting.levels import Levels, Ordinal
from logit_xl.fitting.likelihood import Likelihood
from logit_xl.fitting.models import Fit, once_for_all_levels
from logit_xl.fitting.replicates import replicate_weights
from logit_xl.libraries import chdtrc, fdtrc
from logit_xl.products import dot

_NO_INFORMATION = 1e-9  # of a direction, beside the best known one
_MOST_SCALE = 1.5  # of the statistic's variance, beside a chi-square's, at which the usual p-value stands


def _each_level(family: Ordinal, eta: Floats) -> Iterator[tuple[Floats, Floats]]:
    """Each level's probability, and the score that a case would have at it."""
    for level, chance in enumerate(family.chances(eta)):
        score = Ordinal.terms(family, eta, np.full(len(chance), level)).score
        yield chance, np.nan_to_num(score, posinf=0, neginf=0)


class _Unequal(Ordinal):
    """The same model with its own slopes at each cut, and the expected information."""

    places, squares = Levels.places, Family.squares

    def terms(self, eta: Floats, y: Floats) -> RowTerms:
        expected = np.zeros((len(eta) ** 2, len(y)))
        for chance, score in _each_level(self, eta):
            expected += (score[:, None] * (score * chance)).reshape(-1, len(y))
        return super().terms(eta, y)._replace(expected=expected)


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


def _allowing_for_rare_cells(usual: Figure, wider: Likelihood, at: Floats, directions: Floats) -> Figure:
    """One case where few were expected can fail the test alone, since it adds E|s|⁴ to the variance.

    Where that is much, the p-value is from the scaled chi-square with the same mean and variance.
    """
    assert isinstance(wider.family, Ordinal)
    eta, count, excess = wider.predictors(at), len(directions), 0.0
    for block in wider.design.blocks():
        loadings = np.array([block.times(directions[:, own]) for own in wider.places])
        for chance, score in _each_level(wider.family, eta[:, block.rows]):
            squares = (np.einsum("kn,kqn->qn", score, loadings) ** 2).sum(axis=0)
            excess += dot(wider.weights[block.rows] * chance, squares**2)
    scale = 1 + excess / (2 * count)
    p = float(chdtrc(count / scale, usual.value / scale))
    return usual._replace(p=p, remarks=(Remark.RAISED,)) if scale > _MOST_SCALE and p > usual.p else usual


def _test(fit: Fit, wider: Likelihood, at: Floats, score: Floats, directions: Floats) -> Figure:
    """`directions` are uncorrelated, and by the model the score along each has a variance of one."""
    along, count, freedom = directions @ score, len(directions), fit.degrees_of_freedom
    statistic = float(along @ along)
    if count > freedom:
        return Figure(withheld=Withheld.FEW_DEGREES)
    if fit.options.se != "robust":
        return _allowing_for_rare_cells(chi_square(statistic, count), wider, at, directions)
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
            found[term] = _test(fit, wider, at, score, (axes[:, known] / np.sqrt(sizes[known])).T @ freed)
    return found
