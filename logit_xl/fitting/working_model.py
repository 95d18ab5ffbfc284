"""How an estimate and its sandwich SE would vary if the rows varied as the fit says.

An estimate with the gradient g errs by Σ aᵢ wᵢ ℓᵢ', where the loading aᵢ = zᵢ'I⁻¹g. The sandwich squares each
unit's total tⱼ of those terms, but with fitted residuals, which are too small. Its variance estimate is
a quadratic form t'Pt, whose mean and spread give its bias and its Satterthwaite degrees of freedom, as in
Bell and McCaffrey's method. The rows of a unit share one correlation, as in Imbens and Kolesár's.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logit_xl.arrays import Floats, Integers
from logit_xl.fitting.covariance import Covariance
from logit_xl.fitting.record import Fit
from logit_xl.fitting.replicates import replicate_weights
from logit_xl.fitting.sandwich import Units
from logit_xl.products import dot, product, weighted_squares

_HEAVIEST_UNITS = 400  # the fit shrinks the others' residuals too little to matter
_AMPLE_UNITS, _AMPLE_UNITS_PER_TERM = 60, 6
_NO_RESIDUAL = 0.05  # of a unit's variance, left in its residuals


class SandwichQuality(NamedTuple):
    seen: float = 1.0  # the mean of the variance estimate, over the true variance
    degrees_of_freedom: float = np.inf
    unseen: float = 0.0  # the share of the variance in units that the fit passes right through


@dataclass(frozen=True, eq=False)
class WorkingModel:
    """Each array has an entry for each row that is not separated."""

    fit: Fit
    covariance: Covariance
    counts: Floats
    weights: Floats
    mean: Floats
    case_information: Floats  # the variance of one case's ℓ'
    score_factor: Floats  # ℓ' / (y - μ)

    @cached_property
    def variance(self) -> Floats:
        """The variance of wᵢ ℓᵢ'."""
        return self.weights**2 / self.counts * self.case_information

    @cached_property
    def third_moment(self) -> Floats:
        asymmetry = 1 - 2 * self.mean if self.fit.options.family == "binomial" else 1
        return self.variance * self.weights / self.counts * self.score_factor * asymmetry

    @cached_property
    def _spread(self) -> Floats:
        return self.weights * np.sqrt(self.case_information)

    @cached_property
    def _unit_of_row(self) -> Integers:
        assert self.covariance.units is not None
        of_row = self.covariance.units.of_row
        return (np.arange(len(self.fit.sample)) if of_row is None else of_row)[self.fit.fitted.rows]

    @cached_property
    def _correlation(self) -> float:
        """The mean product of two standardised residuals in one cluster or PSU."""
        if self.covariance.units is None or self.covariance.units.of_row is None:
            return 0.0
        residuals = (self.fit.fitted.likelihood.outcome - self.mean) * self.score_factor
        residuals /= np.sqrt(self.case_information) + 1e-300
        sizes, totals = (np.bincount(self._unit_of_row, self.counts * part) for part in (1, residuals))
        squares, pairs = dot(self.counts, residuals**2), sizes @ (sizes - 1)
        if not (pairs and squares):
            return 0.0
        return float(np.clip((totals @ totals - squares) / pairs / (squares / sizes.sum()), 0, 1))

    def _totals(self, units: Integers, amounts: Floats) -> Floats:
        """Σ amountᵢ zᵢ within each of these units, given in rising order, for each row of `amounts`."""
        rows = np.flatnonzero(np.isin(self._unit_of_row, units))
        rows = rows[np.argsort(self._unit_of_row[rows], kind="stable")]
        design, places = (
            self.fit.fitted.likelihood.design.take(rows),
            np.searchsorted(units, self._unit_of_row[rows]),
        )
        totals = np.zeros((len(amounts), design.rank, len(units)))
        for part, block in design.blocks():
            present, starts = np.unique(places[part], return_index=True)
            totals[:, :, present] += np.add.reduceat(block * amounts[:, None, rows[part]], starts, axis=2)
        return totals

    @cached_property
    def _true_covariance(self) -> Floats:
        """The covariance of the design's own coefficients."""
        blocks, inverse = self.fit.fitted.likelihood.design.blocks(), self.covariance.inverse_information
        meat = (1 - self._correlation) * sum(
            weighted_squares(block, self.variance[rows]) for rows, block in blocks
        )
        if self._correlation:
            (shared,) = self._totals(np.unique(self._unit_of_row), self._spread[None])
            meat = meat + self._correlation * product(shared, shared.T)
        return inverse @ meat @ inverse

    def _shrinkage(self, pulls: Floats, covariances: Floats) -> Floats:
        """What fitting adds to the covariance of the totals, given -∂t/∂β and Cov(the score, t)."""
        cross = pulls.T @ self.covariance.inverse_information @ covariances
        return pulls.T @ self._true_covariance @ pulls - cross - cross.T

    @cached_property
    def _replicate_shifts(self) -> Floats:
        """For each replicate, the share of each row's influence that goes into its deviation."""
        plan = self.covariance.replicates
        assert plan is not None
        weights = np.array(
            [replicate_weights(self.fit.sample, name)[self.fit.fitted.rows] for name in plan.names]
        )
        return (weights / self.weights - 1) * np.sqrt(plan.factors)[:, None]

    def _of_replicates(self, loadings: Floats) -> SandwichQuality:
        shifts, design = self._replicate_shifts * loadings, self.fit.fitted.likelihood.design
        pulls, covariances = np.zeros((2, design.rank, len(shifts)))
        for rows, block in design.blocks():
            pulls += product(block * (self.weights[rows] * self.case_information[rows]), shifts[:, rows].T)
            covariances += product(block * self.variance[rows], shifts[:, rows].T)
        deviations = weighted_squares(shifts, self.variance) + self._shrinkage(pulls, covariances)
        mean = np.trace(deviations)
        return SandwichQuality(mean / dot(self.variance, loadings**2), mean**2 / (deviations**2).sum())

    def _of_units(self, loadings: Floats, units: Units) -> SandwichQuality:
        of_row, count, correlation = self._unit_of_row, len(units.stratum), self._correlation
        own = (1 - correlation) * self.variance * loadings
        shared = np.bincount(of_row, self._spread * loadings, count)
        each = (np.bincount(of_row, own * loadings, count) + correlation * shared**2) / units.copies
        target, squares = units.independent_moments(each)
        ample = max(_AMPLE_UNITS, _AMPLE_UNITS_PER_TERM * self.fit.rank)
        if target**2 >= ample * squares:
            return SandwichQuality()
        heavy = np.sort(
            np.argpartition(each * units.copies, max(0, count - _HEAVIEST_UNITS))[-_HEAVIEST_UNITS:]
        )
        amounts = [
            self.weights * self.case_information * loadings,
            own + correlation * self._spread * shared[of_row],
        ]
        shrinkage = self._shrinkage(*self._totals(heavy, np.array(amounts)) / units.copies[heavy])
        form, form_squared = units.form_among(heavy, each)
        change = form @ shrinkage
        mean = target + np.trace(change)
        squares += 2 * (form_squared * shrinkage).sum() + (change * change.T).sum()
        fitted_exactly = np.diag(shrinkage) < (_NO_RESIDUAL - 1) * each[heavy]
        unseen = float((np.diag(form) * each[heavy])[fitted_exactly].sum())
        return SandwichQuality(mean / target, mean**2 / squares, unseen / target)

    def sandwich_quality(self, loadings: Floats) -> SandwichQuality:
        if self.covariance.replicates:
            return self._of_replicates(loadings)
        if self.covariance.units and self.fit.options.se == "robust":
            return self._of_units(loadings, self.covariance.units)
        return SandwichQuality()


def working_model(fit: Fit, covariance: Covariance) -> WorkingModel:
    likelihood, link = fit.fitted.likelihood, fit.link
    eta = np.clip(likelihood.design.times(fit.fitted.solution.coefficients), *link.limits)
    at_zero, at_one = (likelihood.family.terms(eta, np.full(len(eta), y)) for y in (0.0, 1.0))
    counts = fit.sample.counts[fit.fitted.rows]
    return WorkingModel(
        fit,
        covariance,
        counts,
        likelihood.weights,
        link.mean(eta),
        at_one.expected,
        at_one.score - at_zero.score,
    )
