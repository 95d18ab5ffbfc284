"""The covariance of the coefficients, kept as a square root so that badly scaled columns lose no digits."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logit_xl.arrays import Floats, Integers
from logit_xl.errors import LogitError
from logit_xl.fitting.dispersion import Dispersion, dispersion_of
from logit_xl.fitting.glm import Gaussian
from logit_xl.fitting.likelihood import Likelihood
from logit_xl.fitting.replicates import Replicates, refit_replicates
from logit_xl.fitting.sandwich import Units, sampling_units
from logit_xl.language.options import Options
from logit_xl.libraries import ndtr, ndtri, stdtr, stdtrit
from logit_xl.products import lengths, product, sparse_product
from logit_xl.roots import inverse_root
from logit_xl.terms.sample import Sample


@dataclass(frozen=True, eq=False)
class Covariance:
    root: Floats  # V = root root', for the raw coefficients
    to_raw: Floats
    own_root: Floats  # of the inverse information, for the design's own coefficients
    degrees_of_freedom: float = np.inf
    units: Units | None = None
    deviations: Floats | None = None  # of the units' influence on the design's own coefficients
    replicates: Replicates | None = None
    dispersion: Dispersion | None = None

    @cached_property
    def inverse_information(self) -> Floats:
        return self.own_root @ self.own_root.T

    @property
    def overdispersion(self) -> float:
        """The factor by which V has been multiplied because rows of trials vary more than binomially."""
        return self.dispersion.factor if self.dispersion and self.dispersion.is_clear else 1.0

    def standard_errors(self, gradients: Floats) -> Floats:
        return lengths(sparse_product(gradients, self.root))


def critical_value(level: float, degrees_of_freedom: float = np.inf) -> float:
    tail = (1 + level) / 2
    return float(ndtri(tail) if np.isinf(degrees_of_freedom) else stdtrit(degrees_of_freedom, tail))


def two_sided_p(ratio: Floats, degrees_of_freedom: float) -> Floats:
    below = -np.abs(ratio)
    return 2 * (ndtr(below) if np.isinf(degrees_of_freedom) else stdtr(degrees_of_freedom, below))


def root_of(deviations: Floats) -> Floats:
    """A square R with R R' = D D', which is singular when there are few units."""
    squares = product(deviations, deviations.T)
    scale = np.sqrt(np.diag(squares)) + 1e-300
    sizes, axes = np.linalg.eigh(squares / scale / scale[:, None])
    return scale[:, None] * axes * np.sqrt(np.where(sizes > 1e-14, sizes, 0))


def require_variation_between_units(to_raw: Floats, influence: Floats, deviations: Floats) -> None:
    within, between = (np.linalg.norm(to_raw @ root_of(part), axis=1) for part in (influence, deviations))
    if (between < 1e-6 * within).any():
        raise LogitError(
            "Some term is estimated from a single cluster or PSU, so its SE would be zero. "
            "Take out the predictor that marks the clusters, or the cluster option."
        )


def estimate_covariance(
    likelihood: Likelihood,
    at: Floats,
    information: Floats,
    rows: slice | Integers,
    sample: Sample,
    options: Options,
) -> Covariance:
    """I⁻¹, or the sandwich of the influences. The likelihood has the sample's `rows`."""
    root = own = inverse_root(information)
    to_raw, freedom, units, deviations = likelihood.to_raw, np.inf, None, None
    if options.replicates:
        refits = refit_replicates(likelihood, at, rows, sample, options)
        root = root_of((refits.coefficients - at).T * np.sqrt(refits.factors))
        return Covariance(to_raw @ root, to_raw, own, refits.degrees_of_freedom, replicates=refits)
    if isinstance(likelihood.family, Gaussian):
        freedom = sample.cases - likelihood.design.rank
        root = root * np.sqrt(np.divide(-2 * likelihood(at).value, freedom))
    if options.se == "robust" or options.covariates == "sampled":
        units = sampling_units(sample, options)
        influence = np.zeros((len(at), len(sample)))  # a separated row has none
        for part, influences in likelihood.influences(at, own @ own.T):
            influence[:, part if isinstance(rows, slice) else rows[part]] = influences
        deviations = units.deviations(influence)
        if units.of_row is not None and not options.fpc:
            require_variation_between_units(to_raw, influence, deviations)
        if isinstance(likelihood.family, Gaussian) and options.se == "robust" and not options.is_survey:
            deviations *= np.sqrt(np.divide(sample.cases - 1, freedom))  # as Stata's regress
        if options.se == "robust":
            root = root_of(deviations)
        if options.is_survey or options.cluster:
            freedom = units.degrees_of_freedom
    dispersion = dispersion_of(likelihood, at, rows, sample, options)
    if dispersion and dispersion.is_clear:
        root, freedom = root * np.sqrt(dispersion.factor), min(freedom, dispersion.degrees_of_freedom)
        deviations = None if deviations is None else deviations * np.sqrt(dispersion.factor)
    kept = deviations if options.covariates == "sampled" else None
    return Covariance(sparse_product(to_raw, root), to_raw, own, freedom, units, kept, dispersion=dispersion)
