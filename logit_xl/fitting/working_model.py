"""How an estimate and its sandwich SE would vary if the rows varied as the fit says.

An estimate with the gradient g errs by Σ aᵢ wᵢ ℓᵢ', where the loading aᵢ = zᵢ'I⁻¹g. The sandwich squares each
unit's total tⱼ of those terms, but with fitted residuals, which are too small. Its variance estimate is
a quadratic form t'Pt, whose mean and spread give its bias and its Satterthwaite degrees of freedom, as in
Bell and McCaffrey's method. The rows of a unit share one correlation, as in Imbens and Kolesár's.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logit_xl.arrays import Floats, Integers
from logit_xl.fitting.covariance import Covariance
from logit_xl.fitting.glm import Binomial, Poisson
from logit_xl.fitting.models import Fit, once_per_model
from logit_xl.fitting.replicates import replicate_weights
from logit_xl.fitting.sandwich import Units
from logit_xl.products import dot, product, weighted_squares

_ALL_UNITS, _HEAVIEST_UNITS = 400, 100  # among more, the fit shrinks only the heaviest ones' residuals much
_AMPLE_UNITS, _AMPLE_UNITS_PER_TERM = 40, 10
_NO_RESIDUAL = 0.05  # of a unit's variance, left in its residuals


class SandwichQuality(NamedTuple):
    seen: float = 1.0  # the mean of the variance estimate, over the true variance
    degrees_of_freedom: float = np.inf
    unseen: float = 0.0  # the share of the variance in units that the fit passes right through


class WorkingModel:
    """The moments of each row's score under a fit with one linear predictor, but for separated rows."""

    def __init__(self, fit: Fit, covariance: Covariance) -> None:
        self.fit, self.covariance, family = fit, covariance, fit.family
        self.counts, self.weights = fit.sample.counts[fit.rows], fit.likelihood.weights
        eta = np.clip(fit.likelihood.design.times(fit.solution.coefficients), *fit.link.limits)
        at_zero, at_one = (family.terms(eta, np.full(len(eta), y)) for y in (0.0, 1.0))
        self.is_binary = bool(np.isin(fit.sample.outcome, (0, 1)).all())
        self._mean = fit.link.mean(eta)
        self._case_information = at_one.expected  # the variance of one case's ℓ'
        self.score_factor = at_one.score - at_zero.score  # ℓ' / (y - μ)
        self.variance = self.weights**2 / self.counts * self._case_information  # of wᵢ ℓᵢ'
        asymmetry = 1 - 2 * self._mean if isinstance(family, Binomial) else float(isinstance(family, Poisson))
        self.third_moment = self.variance * self.weights / self.counts * self.score_factor * asymmetry
        self._information = self.weights * self._case_information
        self._spread = self.weights * np.sqrt(self._case_information)
        self._is_clustered = covariance.units is not None and covariance.units.of_row is not None

    @cached_property
    def _unit_of_row(self) -> Integers:
        assert self.covariance.units is not None
        of_row = self.covariance.units.of_row
        return (np.arange(len(self.fit.sample)) if of_row is None else of_row)[self.fit.rows]

    @cached_property
    def _by_unit(self) -> Integers:
        return np.argsort(self._unit_of_row)

    @cached_property
    def _correlation(self) -> float:
        """The mean product of two standardised residuals in one cluster or PSU."""
        if not self._is_clustered:
            return 0.0
        residuals = (self.fit.likelihood.outcome - self._mean) * self.score_factor
        residuals /= np.sqrt(self._case_information) + 1e-300
        sizes, totals = (np.bincount(self._unit_of_row, self.counts * part) for part in (1, residuals))
        squares, pairs = dot(self.counts, residuals**2), sizes @ (sizes - 1)
        if not (pairs and squares):
            return 0.0
        return float(np.clip((totals @ totals - squares) / pairs / (squares / sizes.sum()), 0, 1))

    def _totals(self, units: Integers, amounts: Floats) -> Floats:
        """Σ amountᵢ zᵢ within each of these units, given in rising order, for each row of `amounts`."""
        rows = self._by_unit[np.isin(self._unit_of_row, units)[self._by_unit]]
        design, places = self.fit.likelihood.design, np.searchsorted(units, self._unit_of_row[rows])
        totals, amounts = np.zeros((len(units), len(amounts), design.rank)), amounts[:, rows]
        for block in design.take(rows).dense_blocks():
            starts = np.flatnonzero(np.diff(places[block.rows], prepend=-1))
            totals[places[block.rows][starts]] += block.run_sums(amounts[:, block.rows], starts)
        return totals.transpose(1, 2, 0)

    @cached_property
    def _true_covariance(self) -> Floats:
        """The covariance of the design's own coefficients."""
        blocks, inverse = self.fit.likelihood.design.blocks(), self.covariance.inverse_information
        meat = (1 - self._correlation) * sum(block.squares(self.variance[block.rows]) for block in blocks)
        if self._correlation:
            (shared,) = self._totals(np.unique(self._unit_of_row), self._spread[None])
            meat = meat + self._correlation * product(shared, shared.T)
        return inverse @ meat @ inverse

    @cached_property
    def _terms_between_units(self) -> float:
        """How many terms' worth of information lies between the units, and not within them."""
        if not self._is_clustered:
            return self.fit.rank
        information, units = self._information, np.unique(self._unit_of_row)
        (totals,) = self._totals(units, information[None])
        shares = (totals * (self.covariance.inverse_information @ totals)).sum(axis=0)
        return float((shares / (np.bincount(self._unit_of_row, information)[units] + 1e-300)).sum())

    def _is_ample(self, units: float) -> bool:
        """Whether an estimate that rests on this many units evenly loses next to nothing by the fit."""
        if units < _AMPLE_UNITS:
            return False
        most_terms = units / _AMPLE_UNITS_PER_TERM
        return self.fit.rank <= most_terms or self._terms_between_units <= most_terms

    def _shrinkage(self, pulls: Floats, covariances: Floats) -> Floats:
        """What fitting adds to the covariance of the totals, given -∂t/∂β and Cov(the score, t)."""
        moved = self.covariance.inverse_information @ covariances
        return np.vstack([pulls, moved]).T @ np.vstack([self._true_covariance @ pulls - moved, -pulls])

    @cached_property
    def _replicate_shifts(self) -> Floats:
        """For each replicate, the share of each row's influence that goes into its deviation."""
        fit, replicates = self.fit, self.covariance.replicates
        assert replicates is not None
        weights = np.array([replicate_weights(fit.sample, name)[fit.rows] for name in fit.options.replicates])
        return (weights / self.weights - 1) * np.sqrt(replicates.factors)[:, None]

    def _of_replicates(self, loadings: Floats) -> SandwichQuality:
        shifts, design = self._replicate_shifts * loadings, self.fit.likelihood.design
        pulls, covariances = np.zeros((2, design.rank, len(shifts)))
        for block in design.blocks():
            pulls += block.sums(shifts[:, block.rows] * self._information[block.rows]).T
            covariances += block.sums(shifts[:, block.rows] * self.variance[block.rows]).T
        deviations = weighted_squares(shifts, self.variance) + self._shrinkage(pulls, covariances)
        mean = np.trace(deviations)
        return SandwichQuality(mean / dot(self.variance, loadings**2), mean**2 / (deviations**2).sum())

    def _unit_variances(self, loadings: Floats, units: Units) -> tuple[Floats, Floats]:
        """The variance of each unit's total, and the total of its rows' SDs."""
        of_row, count, correlation = self._unit_of_row, len(units.stratum), self._correlation
        own = np.bincount(of_row, self.variance * loadings * loadings, count)
        shared = np.bincount(of_row, self._spread * loadings, count) if correlation else np.zeros(count)
        return ((1 - correlation) * own + correlation * shared**2) / units.copies, shared.astype(float)

    def _after_fitting(self, loadings: Floats, units: Units, heavy: Integers) -> Iterator[SandwichQuality]:
        """The quality for each row of loadings, allowing for how the fit shrinks these units' residuals."""
        count = len(loadings)
        amounts = [self._information * loadings, self.variance * loadings, self._spread[None]]
        totals = self._totals(heavy, np.vstack(amounts)) / units.copies[heavy]
        for row, pulls, own in zip(loadings, totals[:count], totals[count:-1], strict=True):
            variances, shared = self._unit_variances(row, units)
            shrinkage = self._shrinkage(pulls, own + self._correlation * (totals[-1] * shared[heavy] - own))
            target, squares = units.independent_moments(variances)
            mean, squares = np.add((target, squares), units.added_moments(variances, heavy, shrinkage))
            variances[heavy[np.diag(shrinkage) < (_NO_RESIDUAL - 1) * variances[heavy]]] = 0
            yield SandwichQuality(
                mean / target, mean**2 / squares, 1 - units.independent_moments(variances)[0] / target
            )

    def _of_units(self, loadings: Floats, units: Units) -> list[SandwichQuality]:
        count, found = len(units.stratum), [SandwichQuality()] * len(loadings)
        thin: dict[tuple[int, ...], list[int]] = {}
        for place, row in enumerate(loadings):
            variances, _ = self._unit_variances(row, units)
            target, squares = units.independent_moments(variances)
            if squares and not self._is_ample(target**2 / squares):
                most = count if count <= _ALL_UNITS else _HEAVIEST_UNITS
                heavy = np.argpartition(variances * units.copies, -most)[-most:]
                thin.setdefault(tuple(sorted(heavy.tolist())), []).append(place)
        for shared_units, places in thin.items():  # these estimates share one pass over those units' rows
            qualities = self._after_fitting(loadings[places], units, np.array(shared_units))
            for place, quality in zip(places, qualities, strict=True):
                found[place] = quality
        return found

    def sandwich_quality(self, loadings: Floats) -> list[SandwichQuality]:
        """The bias and degrees of freedom of the variance estimate, for each row of loadings."""
        if self.covariance.replicates:
            return list(map(self._of_replicates, loadings))
        if self.covariance.units and self.fit.options.se == "robust":
            return self._of_units(loadings, self.covariance.units)
        return [SandwichQuality()] * len(loadings)


@once_per_model
def working_model(fit: Fit, covariance: Covariance) -> WorkingModel:
    return WorkingModel(fit, covariance)
