"""Residuals and leverage: which rows sway the fit."""

from typing import NamedTuple

import numpy as np

from logit_xl.arrays import Floats, Integers
from logit_xl.errors import LogitError
from logit_xl.estimands.averages import on_scale
from logit_xl.estimands.outcomes import outcome_of, require_two_values
from logit_xl.fitting.models import Fit
from logit_xl.fitting.pooled import ImputedFit
from logit_xl.roots import inverse_root


class Influence(NamedTuple):
    """The residuals and sway of each row of the range. A row's trials stay together."""

    row: Integers  # its number in the sheet
    observed: Floats
    fitted: Floats
    pearson: Floats
    deviance: Floats
    leverage: Floats
    cook: Floats


def _leverages(fit: Fit) -> Floats:
    """h = w z'I⁻¹z for each sample row, and zero for a separated one."""
    likelihood, at = fit.likelihood, fit.solution.coefficients
    root = inverse_root(likelihood(at, expected=True).information)
    information = likelihood.family.terms(likelihood.predictors(at), likelihood.outcome).expected[0]
    leverages = np.zeros(len(fit.sample))
    leverages[fit.rows] = likelihood.weights * information * likelihood.design.variances(root)
    return leverages


def influence_of(fit: Fit) -> Influence:
    """Each row's influence. Cook's D = r² h / (k (1 - h)²), with r the Pearson residual."""
    require_two_values(fit)
    if fit.options.correlation == "exchangeable":
        raise LogitError("Leverage here is for independent rows. Take out the option correlation.")
    if isinstance(fit, ImputedFit):
        raise LogitError("A row's residual differs in each imputed copy. Take out the option impute.")
    if fit.on_boundary:
        raise LogitError("This fit lies on the boundary, where leverage has no meaning. Use the logit link.")
    sample = fit.sample
    rows, first, place = np.unique(sample.rows, return_index=True, return_inverse=True)
    weights, leverage = np.bincount(place, sample.weights), np.bincount(place, _leverages(fit)).astype(float)
    y, mean = np.bincount(place, sample.weights * sample.outcome) / weights, fit.fitted_means[first]
    variance, deviance = outcome_of(fit).variance_and_deviance(y, mean)
    pearson = np.where(y == mean, 0, (y - mean) * np.sqrt(weights / variance))
    residual = np.sign(y - mean) * np.sqrt(weights * np.maximum(deviance, 0))
    cook = pearson**2 * leverage / (fit.rank * outcome_of(fit).dispersion(fit, pearson) * (1 - leverage) ** 2)
    return Influence(
        sample.table.row_numbers(rows), y, on_scale(fit, mean), pearson, residual, leverage, cook
    )
