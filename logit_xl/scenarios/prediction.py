"""The model's prediction for each row, of its own data or of new rows."""

from collections.abc import Mapping

import numpy as np

from logit_xl.arrays import Floats, Integers
from logit_xl.cells.reading import Expected, expected_like
from logit_xl.cells.table import Table
from logit_xl.fitting.models import Model
from logit_xl.scenarios.averaging import breaks_redundancy
from logit_xl.terms.design import Design
from logit_xl.terms.sample import column_reader


def new_values(fit: Model, table: Table, rows: Integers) -> dict[str, Floats]:
    """The predictors in these rows of a new table, typed and coded as they were in the fit."""
    variables = fit.specification.predictors
    expected: dict[str, Expected] = {
        name: "numbers" if variable.levels is None else expected_like(variable.column)
        for name, variable in variables.items()
    }
    column = column_reader(table, fit.options, expected)
    return {name: variable.encode(column(name), table, rows) for name, variable in variables.items()}


def linear_predictions(
    fit: Model, values: Mapping[str, Floats], size: int, errors: bool = False
) -> tuple[Floats, Floats]:
    """η and its SE. η is infinite where separation takes it there, and NaN where there is no prediction."""
    regressors = fit.specification.regressors
    eta, se = np.empty(size), np.full(size, np.nan)
    for rows, block in Design(regressors, values, size, np.zeros(len(regressors))).blocks():
        finite = fit.coefficients @ block
        sides = fit.divergence.sides_of(block) if fit.divergence else 0
        unknown = ~np.isfinite(finite) | breaks_redundancy(fit, block)
        eta[rows] = np.where(unknown, np.nan, np.where(sides == 0, finite, sides * np.inf))
        if errors and fit.covariance:
            se[rows] = fit.covariance.standard_errors(block.T)
    for column in values.values():
        eta[np.isnan(column)] = np.nan
    return eta, se
