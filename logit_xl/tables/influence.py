"""Residuals and leverage: which rows sway the fit."""

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.errors import LogitError
from logit_xl.fitting.models import Fit
from logit_xl.fitting.newton import inverse_root
from logit_xl.libraries import xlogy
from logit_xl.products import product
from logit_xl.tables.schema import BLANK, ResultTable
from logit_xl.tables.schemas import (
    INFLUENCE,
)


def _leverages(fit: Fit) -> Floats:
    """h = w z'I⁻¹z for each sample row, and zero for a separated one."""
    likelihood, at = fit.likelihood, fit.solution.coefficients
    root, parts = inverse_root(likelihood(at, expected=True).information), []
    for rows, block in likelihood.design.blocks():
        information = likelihood.family.terms(at @ block, likelihood.outcome[rows]).expected
        parts.append(information * (product(root.T, block) ** 2).sum(axis=0))
    leverages = np.zeros(len(fit.sample))
    leverages[fit.rows] = likelihood.weights * np.concatenate(parts)
    return leverages


def _variance_and_deviance(family: str, y: Floats, mean: Floats) -> tuple[Floats, Floats]:
    """Of a single case."""
    if family == "gaussian":
        return np.ones(len(y)), (y - mean) ** 2
    of_events = xlogy(y, y) - xlogy(y, mean)
    if family == "poisson":
        return mean, 2 * (of_events - y + mean)
    return mean * (1 - mean), 2 * (of_events + xlogy(1 - y, 1 - y) - xlogy(1 - y, 1 - mean))


def influence_table(fit: Fit) -> ResultTable:
    """Cook's D = r² h / (k (1 - h)²), with r the Pearson residual. A row's trials stay together."""
    if fit.on_boundary:
        raise LogitError("This fit lies on the boundary, where leverage has no meaning. Use the logit link.")
    sample = fit.sample
    rows, first, place = np.unique(sample.rows, return_index=True, return_inverse=True)
    weights, leverage = np.bincount(place, sample.weights), np.bincount(place, _leverages(fit)).astype(float)
    y, mean = np.bincount(place, sample.weights * sample.outcome) / weights, fit.fitted_means[first]
    variance, deviance = _variance_and_deviance(fit.options.family, y, mean)
    pearson = np.where(y == mean, 0, (y - mean) * np.sqrt(weights / variance))
    dispersion = pearson @ pearson / (sample.cases - fit.rank) if fit.is_linear else 1
    columns = {
        "row": sample.table.row_numbers(rows),
        "observed": y,
        "fitted": np.where(fit.scale.excludes(mean), BLANK, mean),
        "pearson": pearson,
        "deviance": np.sign(y - mean) * np.sqrt(weights * np.maximum(deviance, 0)),
        "leverage": leverage,
        "cook": pearson**2 * leverage / (fit.rank * dispersion * (1 - leverage) ** 2),
    }
    return INFLUENCE.of_columns(columns)
