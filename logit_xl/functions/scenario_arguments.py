"""The arguments of a what-if: names, values and conditions, as scenarios and the rows to average over."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from logit_xl.cells.raw import cell_text, is_blank, plain_cell
from logit_xl.errors import LogitError, listed, quoted
from logit_xl.estimands.defaults import default_values, main_variables, usual_outcome
from logit_xl.fitting.matched import no_probabilities
from logit_xl.fitting.models import Model
from logit_xl.functions import arguments
from logit_xl.functions.models import fit_of
from logit_xl.scenarios.scenario import Group, Scenario, change_of, group_of, side_by_side
from logit_xl.terms.specification import Variable


def fit_asking(data: Any, outcome: Any, required: bool = True) -> Model:
    """The model, giving the probability of the levels that `outcome` names. A table needs none named."""
    fit, text = fit_of(data), arguments.text(outcome, "outcome")
    if fit.options.matched:
        no_probabilities()
    if (levels := fit.sample.levels) is None:
        if text:
            raise LogitError(
                "The argument outcome is for family=ordinal and family=multinomial. Leave it out here."
            )
        return fit
    if text is None and required:
        example = quoted(usual_outcome(fit).label)
        raise LogitError(
            f"{quoted(fit.sample.event)} has {len(levels.labels)} levels, so give the last argument, "
            f"outcome, as in {example}. The levels are {listed(map(quoted, levels.labels), most=12)}."
        )
    return fit.asking(levels.named(text)) if text else fit


def column_names(fit: Model, var: Any, name: str, required: bool = True) -> list[str]:
    names = [cell_text(cell) for cell in arguments.filled(var, name)]
    if len(names) == 1 and not fit.sample.table.has(names[0].strip("[]")):
        names = names[0].split(",")
    if required and not names:
        raise LogitError(f"The argument {name} is blank. Give a column's name.")
    return names


def named_variables(fit: Model, var: Any, name: str = "var", required: bool = True) -> list[Variable]:
    return [fit.frame.variable(typed) for typed in column_names(fit, var, name, required)]


def require_distinct(variables: Sequence[Variable]) -> None:
    names = [variable.name for variable in variables]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise LogitError(f"A scenario cannot set {quoted(twice)} twice. Choose different variables.")


def _value_rows(variables: Sequence[Variable], value: Any, name: str) -> arguments.Cells:
    """A row of values for each scenario."""
    require_distinct(variables)
    grid, count = arguments.cells(value, name), len(variables)
    if count > 1 and grid.shape[-1:] != (count,) and grid.shape != (count, 1):
        names = listed(quoted(variable.name) for variable in variables)
        raise LogitError(
            f"The argument {name} needs {count} columns, one each for {names}, and a row for each scenario."
        )
    return grid.reshape(-1, count)


def scenarios_of(variables: Sequence[Variable], value: Any, name: str) -> list[Scenario]:
    return [tuple(map(change_of, variables, row)) for row in _value_rows(variables, value, name)]


def shaped_scenarios(fit: Model, var: Any, value: Any) -> tuple[list[Scenario], tuple[int, ...]]:
    """The scenarios, and the shape that their results take. A spare pair of cells with no name is skipped."""
    names, grid = arguments.cells(var, "var"), arguments.cells(value, "value")
    spare = np.array([is_blank(cell) for cell in names.flat])
    if spare.any() and names.shape == grid.shape:
        grid = grid.ravel()[~spare]
    variables = named_variables(fit, var)
    scenarios = side_by_side(fit, scenarios_of(variables, grid, "value"))
    if len(variables) == 1:
        return scenarios, grid.shape
    return scenarios, grid.shape[:1] if len(scenarios) > 1 else ()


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
    return [(variables, row) for row in _value_rows(variables, values, "values")]


def _labelled(rows: Iterable[tuple[Sequence[Variable], Sequence[Any]]]) -> tuple[list[Scenario], list[Any]]:
    """Each row's scenario and its label: a level as the data spell it, and a change as it was typed."""
    scenarios, labels = [], []
    for variables, typed in rows:
        scenarios.append(tuple(map(change_of, variables, typed)))
        parts = [
            variable.shown(change.amount) if change.kind == "set" else plain_cell(cell)
            for variable, (_, change), cell in zip(variables, scenarios[-1], typed, strict=True)
        ]
        labels.append(parts[0] if len(parts) == 1 else ", ".join(map(cell_text, parts)))
    return scenarios, labels


def table_scenarios(fit: Model, var: Any, values: Any) -> tuple[list[Scenario], list[Any]]:
    """PROB_TABLE's scenarios, and what its Value column shows for each."""
    scenarios, labels = _labelled(_table_rows(fit, var, values))
    return side_by_side(fit, scenarios), labels


def compared_scenarios(
    variables: Sequence[Variable], value: Any, name: str
) -> tuple[list[Scenario], list[Any]]:
    """One side of PROB_DIFF, and each scenario's label. A lone "observed" goes for every variable."""
    grid = arguments.cells(value, name)
    if grid.size == 1 and cell_text(grid.flat[0]).strip().lower() == "observed":
        grid = np.repeat(grid, len(variables))
    return _labelled((variables, row) for row in _value_rows(variables, grid, name))
