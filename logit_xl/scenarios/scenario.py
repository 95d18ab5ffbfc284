"""A scenario, the rows that it is averaged over, and the values that it gives them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import starmap
from typing import Any, TypeAlias

import numpy as np

from logit_xl.arrays import Floats, Integers
from logit_xl.derived.search import helpers_of
from logit_xl.errors import LogitError, NotEstimableError, listed, quoted
from logit_xl.fitting.models import Model, once_for_all_levels
from logit_xl.fitting.pooled import ImputedFit
from logit_xl.language.changes import Against, Change, parse_change
from logit_xl.language.conditions import Condition, evaluate, parse_condition
from logit_xl.scenarios.following import Following, follow
from logit_xl.terms.specification import Variable, require_domain

Scenario: TypeAlias = tuple[tuple[str, Change], ...]


@dataclass(frozen=True, eq=False)
class Group:
    """The sample rows that an average is taken over."""

    rows: slice | Integers
    values: Mapping[str, Floats]
    shares: Floats  # the weights, summing to one
    cases: float
    where: str | Condition | None = None


@once_for_all_levels
def group_of(fit: Model, where: str | Condition | None) -> Group:
    sample = fit.sample
    rows: slice | Integers = slice(None)
    if where is not None and not fit.has_rows:
        raise LogitError("This model has no rows to choose among. Give LOGIT_COEFS a range of data.")
    if where is not None:
        names = sample.table.names
        condition = parse_condition(where, names, "where condition") if isinstance(where, str) else where
        pooled = [one.column for one in fit.variables.values() if one.column.pooled]
        rows = np.flatnonzero(evaluate(condition, sample.used, pooled) == 1)
        name = isinstance(fit, ImputedFit) and rows.size and fit.imputed_without(condition.columns, rows)
        if name:
            raise LogitError(
                f"Blanks were imputed without {quoted(name)}, so an average within its groups would be"
                " biased. Add it to the model, or take out the option impute."
            )
    weights = sample.average_weights[rows]
    if not weights.any():
        raise LogitError(f"None of the rows used meets the condition {quoted(where)}.")
    values = {name: column[rows] for name, column in helpers_of(fit).values.items()}
    cases = float(sample.counts[rows].sum())
    if where is not None and isinstance(fit, ImputedFit):  # the condition may read an imputed column
        cases = float(np.mean([group_of(copy, where).cases for copy in fit.copies]))
    return Group(rows, values, weights / weights.sum(), cases, where)


def _require_right_scale(variable: Variable, value: float, typed: Any) -> None:
    """Refuses the usual slips of scale, since a lone number cannot be marked as far outside the data."""
    low, high = variable.span
    if not (value < low or value > high):
        return
    share_for_points = isinstance(typed, str) and typed.strip().endswith("%") and high > 1
    points_for_share = low >= 0 and high <= 1 and value > 10
    year_for_date = variable.column.is_date and value < 3000 < low / 2
    unknown_code = (low, high) in ((0, 1), (1, 2)) and variable.two_valued
    if share_for_points or points_for_share or year_for_date or unknown_code:
        ends = " to ".join(map(variable.column.label, variable.span))
        raise LogitError(
            f"The value {quoted(str(typed).removesuffix('.0'))} is not on the scale of"
            f" {quoted(variable.name)}, which runs from {ends}."
        )


def change_of(variable: Variable, typed: Any) -> tuple[str, Change]:
    change = parse_change(typed, variable.column, variable.levels)
    if change.kind == "set":
        variable.require_level(change.amount)
    if change.kind in ("set", "at least", "at most") and variable.levels is None:
        _require_right_scale(variable, change.amount, typed)
    return variable.name, change


def at_level(fit: Model, variable: Variable, level: float) -> Scenario:
    """One arm of a comparison of levels, in which a dummy's siblings are off whatever its own level."""
    return ((variable.name, Change("set", level, "levels")),)


def _readings(fit: Model, name: str, change: Change, others: Collection[tuple[str, Change]]) -> set[Against]:
    """What a flag's value is compared with, among these other settings."""
    may_have_siblings = name in helpers_of(fit).by_flag or helpers_of(fit).derived(name)  # as a copy may
    if not (change.kind == "set" and may_have_siblings and fit.variables[name].two_valued):
        return set()
    rivals: dict[Change, Against] = {Change("set", x): "levels" for x in fit.variables[name].span}
    rivals[Change("observed")] = "observed"
    return {against for rival, against in rivals.items() if rival != change and (name, rival) in others}


def side_by_side(fit: Model, scenarios: Sequence[Scenario]) -> list[Scenario]:
    """Scenarios that are shown together, so that each is compared with all the rest."""
    settings = {setting for scenario in scenarios for setting in scenario}

    def read(name: str, change: Change) -> tuple[str, Change]:
        found = _readings(fit, name, change, settings)
        against: Against = "levels" if "levels" in found else "observed"
        return name, replace(change, against=against) if found else change

    return [tuple(starmap(read, scenario)) for scenario in scenarios]


def arms(fit: Model, start: Scenario, ends: Sequence[Scenario]) -> tuple[Scenario, list[Scenario]]:
    """A scenario, and several that are each compared with it and not with each other.

    A starting 0 that is compared both with 1 and with "observed" would need two readings, so it gets none.
    """
    settings = {setting for end in ends for setting in end}

    def read(name: str, change: Change) -> tuple[str, Change]:
        found = _readings(fit, name, change, settings if (name, change) in start else start)
        return name, replace(change, against=found.pop()) if len(found) == 1 else change

    return tuple(starmap(read, start)), [tuple(starmap(read, end)) for end in ends]


def following(fit: Model, scenario: Scenario, group: Group) -> Following:
    """The columns that a scenario names, with all those that follow."""
    changed = {
        name: change.apply(group.values[name]) for name, change in scenario if change.kind != "observed"
    }
    return follow(fit, dict(scenario), changed, group.values) if helpers_of(fit) else Following(changed)


def _on_levels(name: str, values: Any, levels: Floats) -> Any:
    """The level that each value means, which arithmetic may have missed by a rounding error."""
    nearest = levels[np.searchsorted((levels[:-1] + levels[1:]) / 2, values)]
    if not (np.abs(values - nearest) <= 1e-9 * (1 + np.abs(nearest))).all():
        raise NotEstimableError(f"Column {quoted(name)} is a category, and this scenario leaves its levels.")
    return nearest


def changed_values(fit: Model, scenario: Scenario, group: Group) -> dict[str, Any]:
    """Each column that the scenario moves: a number where everyone gets the same value, else an array."""
    variables = fit.variables
    if not fit.has_rows:
        given = {name for name, change in scenario if change.kind == "set"}
        if unset := [name for name in variables if name not in given]:
            raise LogitError(
                f"This model has no rows to average over. Give {listed(map(quoted, unset))} a value too, "
                "or give LOGIT_COEFS a range of data."
            )
    changed = following(fit, scenario, group).values
    for name, values in changed.items():
        if name in variables and (levels := variables[name].levels):
            changed[name] = _on_levels(name, values, np.array(levels))
    for regressor in fit.specification.regressors:
        for piece in regressor.pieces:
            if piece.kind in ("log", "sqrt") and piece.variable in changed:
                place = f"In this scenario {quoted(piece.variable)}"
                require_domain(piece, np.atleast_1d(changed[piece.variable]), place)
    return changed


def is_outside(fit: Model, scenario: Scenario, group: Group) -> bool:
    """Whether the scenario takes some row beyond the observed range of a variable."""
    for name, change in scenario:
        (low, high), values = fit.variables[name].span, change.apply(group.values[name])
        if np.min(values) < low or np.max(values) > high:
            return True
    return False
