"""The arguments of a what-if: names, values and conditions, as scenarios and the rows to average over."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from logit_xl.cells.raw import cell_text, is_blank, plain_cell
from logit_xl.errors import LogitError, listed, quoted
from logit_xl.estimands.defaults import default_values, main_variables
from logit_xl.fitting.models import Model
from logit_xl.functions import arguments
from logit_xl.scenarios.scenario import Group, Scenario, change_of, group_of, side_by_side, variable_of
from logit_xl.terms.specification import Variable


def column_names(fit: Model, var: Any, name: str, required: bool = True) -> list[str]:
    names = [cell_text(cell) for cell in arguments.filled(var, name)]
    if len(names) == 1 and not fit.sample.table.has(names[0].strip("[]")):
        names = names[0].split(",")
    if required and not names:
        raise LogitError(f"The argument {name} is blank. Give a column's name.")
    return names


def named_variables(fit: Model, var: Any, name: str = "var", required: bool = True) -> list[Variable]:
    return [variable_of(fit, typed) for typed in column_names(fit, var, name, required)]


def require_distinct(variables: Sequence[Variable]) -> None:
    names = [variable.name for variable in variables]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise LogitError(f"A scenario cannot set {quoted(twice)} twice. Choose different variables.")


def _value_rows(
    variables: Sequence[Variable], value: Any, name: str
) -> tuple[arguments.Cells, tuple[int, ...]]:
    """A row of values for each scenario, and the shape that the results take."""
    require_distinct(variables)
    grid, count = arguments.cells(value, name), len(variables)
    if count == 1:
        return grid.reshape(-1, 1), grid.shape
    if grid.size == count and count in grid.shape:
        return grid.reshape(1, count), ()
    if grid.ndim < 2 or grid.shape[1] != count:
        names = listed(quoted(variable.name) for variable in variables)
        raise LogitError(
            f"The argument {name} needs {count} columns, one each for {names}, and a row for each scenario."
        )
    return grid, (len(grid),)


def shaped_scenarios(fit: Model, var: Any, value: Any, name: str) -> tuple[list[Scenario], tuple[int, ...]]:
    """Where names and values are matching ranges, a spare pair of cells with no name is skipped."""
    names, grid = arguments.cells(var, "var"), arguments.cells(value, name)
    spare = np.array([is_blank(cell) for cell in names.flat])
    if spare.any() and names.shape == grid.shape:
        grid = grid.ravel()[~spare]
    variables = named_variables(fit, var)
    _, shape = _value_rows(variables, grid, name)
    return side_by_side(fit, scenarios_of(variables, grid, name)), shape


def scenarios_of(variables: Sequence[Variable], value: Any, name: str) -> list[Scenario]:
    rows, _ = _value_rows(variables, value, name)
    return [tuple(map(change_of, variables, row)) for row in rows]


def rows_where(fit: Model, where: Any) -> Group:
    return group_of(fit, arguments.text(where, "where"))


def _table_rows(fit: Model, var: Any, values: Any) -> list[tuple[list[Variable], Sequence[Any]]]:
    variables = named_variables(fit, var, required=bool(arguments.filled(values, "values")))
    if not arguments.filled(values, "values"):  # then each variable in turn, at its usual values
        if not variables and not main_variables(fit):
            raise LogitError("The model has no predictors to set.")
        return [([v], [value]) for v in variables or main_variables(fit) for value in default_values(v)]
    names, grid = arguments.cells(var, "var"), arguments.cells(values, "values")
    in_a_column = names.shape == grid.shape == (names.size, 1)
    if len(variables) == grid.size > 1 and (in_a_column or len(set(variables)) < len(variables)):
        return [([variable], [value]) for variable, value in zip(variables, grid.flat, strict=True)]
    return [(variables, row) for row in _value_rows(variables, values, "values")[0]]


def _shown_values(variables: Sequence[Variable], scenario: Scenario, typed: Sequence[Any]) -> Any:
    """A level as the data spell it, and a change as it was typed."""
    parts = [
        variable.shown(change.amount) if change.kind == "set" else plain_cell(cell)
        for variable, (_, change), cell in zip(variables, scenario, typed, strict=True)
    ]
    return parts[0] if len(parts) == 1 else ", ".join(map(cell_text, parts))


def table_scenarios(fit: Model, var: Any, values: Any) -> tuple[list[Scenario], list[Any]]:
    """PROB_TABLE's scenarios, and what its Value column shows for each."""
    scenarios, shown = [], []
    for variables, typed in _table_rows(fit, var, values):
        scenarios.append(tuple(map(change_of, variables, typed)))
        shown.append(_shown_values(variables, scenarios[-1], typed))
    return side_by_side(fit, scenarios), shown


def compared_scenarios(
    variables: Sequence[Variable], value: Any, name: str
) -> tuple[list[Scenario], list[Any]]:
    """One side of PROB_DIFF, and each scenario's label. A lone "observed" goes for every variable."""
    grid = arguments.cells(value, name)
    if grid.size == 1 and cell_text(grid.flat[0]).strip().lower() == "observed":
        grid = np.repeat(grid, len(variables))
    rows, _ = _value_rows(variables, grid, name)
    scenarios = scenarios_of(variables, grid, name)
    return scenarios, [_shown_values(variables, *pair) for pair in zip(scenarios, rows, strict=True)]
