"""The score test that a term moves every cut of an ordered outcome alike."""

from dataclasses import replace

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.estimands.figures import Figure, Remark, Withheld, chi_square
from logit_xl.fitting.family import Family, RowTerms, by_parameter, regressor_of
from logit_xl.fitting.levels import Levels, Ordinal
from logit_xl.fitting.likelihood import Likelihood
from logit_xl.fitting.models import Fit, once_for_all_levels
from logit_xl.fitting.replicates import replicate_weights
from logit_xl.libraries import fdtrc

_NO_INFORMATION = 1e-9  # of a direction, beside the best known one


class _Unequal(Ordinal):
    """The same model with its own slopes at each cut, and the expected information."""

    places, squares = Levels.places, Family.squares

    def terms(self, eta: Floats, y: Floats) -> RowTerms:
        expected = np.zeros((len(eta) ** 2, len(y)))
        for level, chance in enumerate(self.chances(eta)):
            score = np.nan_to_num(super().terms(eta, np.full(len(y), level)).score, posinf=0, neginf=0)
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


def _test(fit: Fit, wider: Likelihood, at: Floats, score: Floats, directions: Floats) -> Figure:
    """`directions` are uncorrelated, and by the model the score along each has a variance of one."""
    along, count, freedom = directions @ score, len(directions), fit.degrees_of_freedom
    statistic = float(along @ along)
    if count > freedom:
        return Figure(withheld=Withheld.FEW_DEGREES)
    if fit.options.se == "robust":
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
    columns = dict(zip(kept, np.linalg.inv(own.design.to_raw[kept]).T, strict=True))
    infinite = {regressors[j].term for j in regressor_of(fit.places)[list(fit.not_estimable)]}
    found = {}
    for term in sorted({regressors[j].term for j in kept[1:]} - infinite):
        freed = np.kron(np.eye(cuts)[1:], [columns[j] for j in kept if regressors[j].term == term])
        freed /= np.sqrt(np.einsum("ij,ij->i", freed @ information, freed))[:, None] + 1e-300
        freed -= freed @ information @ fitted
        sizes, axes = np.linalg.eigh(freed @ information @ freed.T)
        known = sizes > _NO_INFORMATION
        found[term] = _test(fit, wider, at, score, (axes[:, known] / np.sqrt(sizes[known])).T @ freed)
    return found
