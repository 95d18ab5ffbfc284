"""The model's prediction for each row, of its own data or of new rows."""

from collections.abc import Mapping

import numpy as np

from logit_xl.arrays import Floats, Integers
from logit_xl.cells.columns import Column
from logit_xl.cells.reading import Expected, expected_like
from logit_xl.cells.table import Table
from logit_xl.errors import LogitError, listed, quoted
from logit_xl.fitting.record import Fit
from logit_xl.scenarios.averaging import breaks_redundancy
from logit_xl.terms.design import Design
from logit_xl.terms.sample import column_reader
from logit_xl.terms.specification import Variable


def _as_fitted(table: Table, rows: Integers, column: Column, variable: Variable) -> Floats:
    """Recode a category's levels to the fit's. A level that the fit never saw is refused."""
    if variable.levels is None:
        return column.values[rows]
    seen, first, places = np.unique(column.values[rows], return_index=True, return_inverse=True)
    codes = np.full(len(seen), np.nan)
    for k in np.flatnonzero(~np.isnan(seen)):
        try:
            codes[k] = variable.column.value_of(column.label(seen[k]) if column.levels else seen[k])
            variable.require_level(codes[k])
        except LogitError:
            known = listed(quoted(variable.column.label(level)) for level in variable.levels)
            raise LogitError(
                f"{table.where(column.name, rows[first[k]])} holds {quoted(column.label(seen[k]))}, a level"
                f" that the model has not seen. It knows {known}."
            ) from None
    return codes[places]


def new_values(fit: Fit, table: Table, rows: Integers) -> dict[str, Floats]:
    """The predictors in these rows of a new table, typed and coded as they were in the fit."""
    variables = fit.specification.variables
    expected: dict[str, Expected] = {
        name: "numbers" if variable.levels is None else expected_like(variable.column)
        for name, variable in variables.items()
    }
    column = column_reader(table, fit.options, expected)
    return {name: _as_fitted(table, rows, column(name), variable) for name, variable in variables.items()}


def linear_predictions(
    fit: Fit, values: Mapping[str, Floats], size: int, errors: bool = False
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
