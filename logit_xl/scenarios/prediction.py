"""The model's prediction for each row, of its own data or of new rows."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from logit_xl.arrays import Floats, Integers, Mask
from logit_xl.cells.columns import Column
from logit_xl.cells.reading import Expected, expected_like
from logit_xl.cells.table import Table
from logit_xl.fitting.family import FAR
from logit_xl.fitting.models import Model
from logit_xl.scenarios.averaging import breaks_redundancy
from logit_xl.terms.blocks import DenseBlock
from logit_xl.terms.design import Design
from logit_xl.terms.sample import Sample, column_reader


class Predictions(NamedTuple):
    """Each row's prediction: at its limit where separation takes it there, and NaN where there is none."""

    eta: Floats  # a row for each linear predictor; infinite where the mean is at a limit
    mean: Floats
    se: Floats  # of the mean; NaN unless it was asked for


def new_columns(fit: Model, table: Table) -> Callable[[str], Column]:
    """A function that types a new table's predictors as they were in the fit."""
    expected: dict[str, Expected] = {
        name: "numbers" if variable.levels is None else expected_like(variable.column)
        for name, variable in fit.specification.predictors.items()
    }
    return column_reader(table, fit.options, expected)


def new_values(fit: Model, table: Table, rows: Integers) -> dict[str, Floats]:
    """The predictors in these rows of a new table, coded as in the fit. Any unusable cell is refused."""
    ones, column = np.ones(len(rows)), new_columns(fit, table)
    return fit.specification.frame(Sample(table, column, rows, ones, ones, ones, ())).values


def design_of(fit: Model, values: Mapping[str, Floats], size: int) -> Iterator[DenseBlock]:
    regressors = fit.specification.regressors
    return Design(regressors, values, size, np.zeros(len(regressors))).dense_blocks()


def predict_block(
    fit: Model, block: DenseBlock, is_blank: Mask | bool = False
) -> tuple[Floats, Floats, Floats]:
    """η, μ and ∂μ/∂η for some rows of the design, as in `Predictions`."""
    eta = block.times(fit.coefficients[fit.places])
    unknown = is_blank | ~np.isfinite(eta).all(axis=0) | breaks_redundancy(fit, block.matrix)
    if fit.divergence:
        sides = fit.divergence.sides_of(block.matrix)
        unknown |= np.isnan(sides).any(axis=0)
        ends = fit.family.ends(sides)
        eta = np.where(ends == 0, eta + FAR * sides, ends * np.inf)
    eta = np.where(unknown, np.nan, eta)
    mean, slopes = fit.family.mean(eta)
    return eta, np.where(np.isinf(eta[0]), fit.link.mean(eta[0]), mean), slopes


def predict_rows(fit: Model, values: Mapping[str, Floats], size: int, errors: bool = False) -> Predictions:
    """The prediction for each of these rows, whose SE is that of Σₖ ∂μ/∂ηₖ · ηₖ."""
    places = fit.places
    found = Predictions(np.empty((len(places), size)), np.empty(size), np.full(size, np.nan))
    for block in design_of(fit, values, size):
        is_blank = np.isnan([column[block.rows] for column in values.values()]).sum(axis=0) > 0
        eta, found.mean[block.rows], slopes = predict_block(fit, block, is_blank)
        found.eta[:, block.rows] = eta
        if errors and fit.covariance:
            roots = np.array([block.times(fit.covariance.root[own].T) for own in places])
            slopes = np.where(np.isinf(eta), 0, slopes)
            steepest = np.abs(slopes).max(axis=0)  # taken out, since a tiny slope's square would underflow
            mixed = np.einsum("kjn,kn->jn", roots, slopes / np.where(steepest, steepest, 1))
            found.se[block.rows] = steepest * np.linalg.norm(mixed, axis=0)
    return found
