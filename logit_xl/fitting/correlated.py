"""Generalised estimating equations (GEE), in which any two rows of a cluster share one correlation, a.

They are Σ Z'D R⁻¹ r = 0 over the clusters, where r holds Pearson's residuals and D each row's μ' / SD.
In a cluster of n rows, R⁻¹ = (I - c 11') / (1 - a), with c = a / (1 + (n - 1) a).
"""

from contextlib import suppress
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from logit_xl import limits
from logit_xl.arrays import Floats, Integers
from logit_xl.errors import LogitError, quoted
from logit_xl.fitting.covariance import Covariance, require_variation_between_units, root_of
from logit_xl.fitting.likelihood import Likelihood
from logit_xl.fitting.models import Fit
from logit_xl.fitting.newton import Solution
from logit_xl.fitting.sandwich import sampling_units
from logit_xl.libraries import exchangeable_gee
from logit_xl.products import dot, product, weighted_squares
from logit_xl.roots import inverse_root

_SOLVED = 1e-5  # the step that is left, in SEs
_CLEAR_OF_EDGE = 1e-6
_MOST_WEIGHT = 1.5  # of a row in the largest cluster, against one in a cluster of the mean size


@dataclass(frozen=True, eq=False, kw_only=True)
class CorrelatedFit(Fit):
    """A fit by GEE, which maximises nothing.

    Its `log_likelihood` and its covariance's `inverse_information` are those of independent rows, at these
    estimates. The small-sample evidence needs the second to agree with the `likelihood`.
    """

    correlation: float
    held_at_zero: bool  # since its estimate was too negative for clusters so unequal in size


def _refusal(cause: str) -> LogitError:
    return LogitError(f"{cause} Take out the option correlation: the SEs will still allow for the clusters.")


def _require_suitable(fit: Fit, sizes: Integers) -> None:
    if fit.divergence:
        raise _refusal(f"{fit.separation} GEE needs every estimate to be finite.")
    if sizes.max() == 1:
        raise _refusal(f"Every cluster in {quoted(fit.options.cluster)} has one row, so none are correlated.")
    advice = "Take out the option correlation."
    limits.require(len(sizes), limits.GEE_CLUSTERS, "clusters for GEE", advice)
    limits.require(len(fit.sample) * fit.rank, limits.GEE_CELLS, "rows × terms for GEE", advice)


def _require_clear_of_edges(likelihood: Likelihood, at: Floats, on_boundary: bool = False) -> None:
    family, mean = likelihood.family, likelihood.family.link.mean(likelihood.predictors(at))
    if on_boundary or any(((1 - mean if end else mean) < _CLEAR_OF_EDGE).any() for end in family.edges):
        raise LogitError(
            f"With the {family.link.name} link, some fitted probability reaches 0 or 1, where GEE has no "
            "solution. Use the logit link, or take out the option correlation."
        )


def _solve(fit: Fit, start: Floats, columns: Floats, clusters: Integers) -> Floats:
    """The coefficients at which statsmodels stops. If it breaks down, the start, where the cause shows."""
    unit = fit.family.unit(fit.sample.outcome)
    outcome, family = fit.sample.outcome / unit, fit.options.family  # only a measured outcome has units
    with suppress(np.linalg.LinAlgError):
        found = unit * exchangeable_gee(outcome, columns.T, clusters, family, fit.link.name, start / unit)
        if np.isfinite(found).all():
            return found
    return start


def _standardised(fit: Fit, eta: Floats) -> tuple[Floats, Floats]:
    """D and r."""
    terms = fit.family.terms(eta[None], fit.sample.outcome)
    slopes = np.sqrt(terms.expected[0])
    return slopes, terms.score[0] / (slopes + 1e-300)


def _correlation(fit: Fit, eta: Floats, clusters: Integers) -> float:
    """The mean product of two residuals in one cluster, over their mean square."""
    (_, residuals), sizes = _standardised(fit, eta), np.bincount(clusters)
    totals, squares = np.bincount(clusters, residuals), dot(residuals, residuals)
    return float(np.divide((totals @ totals - squares) / (sizes @ (sizes - 1)), squares / len(residuals)))


def _favours_largest(correlation: float, sizes: Integers) -> bool:
    """Whether a row of the largest cluster would count for too much. Its weight is 1 / (1 + (n - 1) a).

    Chance alone often gives so negative a correlation. The fit then follows that cluster, and its SEs shrink.
    """
    usual, largest = (1 + (size - 1) * correlation for size in (sizes.mean(), sizes.max()))
    return bool(usual > _MOST_WEIGHT * largest + _CLEAR_OF_EDGE)


def _require_possible(correlation: float, largest: int) -> None:
    """Refuses a correlation with which R would not be positive definite."""
    lowest = -1 / (largest - 1)
    if min(1 - correlation, 1 - correlation / lowest) < _CLEAR_OF_EDGE:
        raise _refusal(
            f"The correlation within clusters comes out at {correlation:.3g}, but in a cluster of "
            f"{largest:,} rows it must lie between {lowest:.3g} and 1."
        )


def pooled_within(slopes: Floats, clusters: Integers, correlation: float) -> tuple[Floats, Floats, Floats]:
    """The share of each cluster's total that its rows give up, the slopes' totals, and the bread."""
    shared = correlation / (1 + (np.bincount(clusters) - 1).clip(0) * correlation)
    totals = np.array([np.bincount(clusters, row) for row in slopes], dtype=float)
    return shared, totals, product(slopes, slopes.T) - weighted_squares(totals, shared)  # 1 - a cancels


def _influence(fit: Fit, at: Floats, correlation: float, columns: Floats, clusters: Integers) -> Floats:
    """Each row's part of its cluster's influence B⁻¹Z'DR⁻¹r, where B = Σ Z'DR⁻¹DZ.

    It is refused unless these coefficients solve the equations.
    """
    factors, residuals = _standardised(fit, at @ columns)
    shared, _, bread = pooled_within(slopes := columns * factors, clusters, correlation)
    scores = slopes * (residuals - (shared * np.bincount(clusters, residuals))[clusters])
    with suppress(np.linalg.LinAlgError):
        root = inverse_root(bread)
        influence = product(root @ root.T, scores)
        steps, errors = np.abs(influence.sum(axis=1)), np.linalg.norm(influence, axis=1)
        if np.isfinite(errors).all() and (steps < _SOLVED * errors).all():
            return influence
    raise _refusal("GEE did not converge, as can happen when clusters are few or very unequal in size.")


def fit_correlated(independent: Fit) -> CorrelatedFit:
    """The refit of a clustered model by GEE. It has a covariance if that model has."""
    likelihood, to_raw = independent.likelihood, independent.likelihood.to_raw
    units = sampling_units(independent.sample, independent.options)
    assert units.of_row is not None
    clusters, sizes = units.of_row, np.bincount(units.of_row)
    _require_suitable(independent, sizes)
    start = independent.solution.coefficients
    _require_clear_of_edges(likelihood, start, independent.on_boundary)
    # statsmodels judges the equations by their raw size, so the columns are put in units of their SEs.
    axes = inverse_root(likelihood(start, expected=True).information)
    columns, start = likelihood.design.times(axes.T), np.linalg.inv(axes) @ start
    with np.errstate(all="ignore"):  # what runs away is refused
        found, correlation = start, _correlation(independent, start @ columns, clusters)
        if not _favours_largest(correlation, sizes):
            found = _solve(independent, start, columns, clusters)
            correlation = _correlation(independent, found @ columns, clusters)
        if held_at_zero := _favours_largest(correlation, sizes):
            found, correlation = start, 0.0
        _require_clear_of_edges(likelihood, at := axes @ found)
        _require_possible(correlation, sizes.max())
        influence = _influence(independent, found, correlation, columns, clusters)
    state, covariance = likelihood(at, expected=True), None
    root = inverse_root(state.information)
    if independent.covariance:
        deviations = units.deviations(influence := product(axes, influence))
        require_variation_between_units(to_raw, influence, deviations)
        covariance = Covariance(
            to_raw @ root_of(deviations), to_raw, root, units.degrees_of_freedom, units,
            deviations if independent.options.covariates == "sampled" else None,
        )  # fmt: skip
    changed: dict[str, Any] = {
        "estimates": to_raw @ at, "coefficients": to_raw @ at, "covariance": covariance,
        "solution": Solution(at, state, "converged", root), "log_likelihood": state.value,
    }  # fmt: skip
    kept = {field.name: getattr(independent, field.name) for field in fields(Fit) if field.init}
    return CorrelatedFit(**kept | changed, correlation=correlation, held_at_zero=held_at_zero)
