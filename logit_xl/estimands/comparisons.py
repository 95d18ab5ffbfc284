"""The comparisons that a paper lists for a predictor, each as a combination of the regressors.

A level is compared with the reference, a straight line is given for a step, and a curve is compared between
stated values. Where that depends on a partner, as under an interaction, each is made in each of its groups.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.derived.search import helpers_of
from logit_xl.errors import NotEstimableError
from logit_xl.estimands.defaults import compared_levels
from logit_xl.estimands.steps import stated_values, step_of
from logit_xl.fitting.models import Model
from logit_xl.language.changes import Change
from logit_xl.scenarios.direction import regressor_changes
from logit_xl.scenarios.scenario import Group, Scenario, at_level, changed_values, group_of
from logit_xl.terms.specification import Variable

Settings: TypeAlias = tuple[tuple[Variable, float], ...]

_MOST_GROUPS = 12  # of several partners together; beyond it, they vary one at a time
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Spacing:
    """How numbers are to be compared. Whatever it does not say comes from their values."""

    step: float | None = None  # for every straight line
    typed: tuple[tuple[str, tuple[float, ...]], ...] = ()  # by column: a step, or the values to compare
    usual_values: Callable[[Variable], list[float]] = stated_values

    def of(self, variable: Variable) -> tuple[float, ...]:
        return dict(self.typed).get(variable.name, ())

    def values(self, variable: Variable) -> list[float]:
        """The levels or values to compare, the reference first. Unless one was typed, it is the middle."""
        if levels := compared_levels(variable):
            return levels
        if len(typed := self.of(variable)) > 1:
            return list(typed)
        values, median = self.usual_values(variable), variable.quantiles(0.5)[0]
        middle = min(values, key=lambda value: abs(value - median))
        if typed:
            spaced = (middle + k * typed[0] for k in (-2, -1, 1, 2))
            low, high = variable.span
            values = [value for value in spaced if low <= value <= high] or [middle + typed[0]]
        return [middle, *(value for value in values if value != middle)]

    def groups(self, partner: Variable) -> list[float]:
        """The values at which a partner is held. Of a number's usual ones, the middle and the two ends."""
        if compared_levels(partner) or len(self.of(partner)) > 1:
            return self.values(partner)
        values = replace(self, typed=()).values(partner)
        return list(dict.fromkeys([values[0], min(values), max(values)]))


@dataclass(frozen=True, eq=False)
class Comparison:
    variable: Variable
    where: Settings  # of its partners
    start: float
    end: float  # the same as the start in a reference row
    direction: Floats | NotEstimableError  # the change in each regressor
    columns: frozenset[str] = frozenset()  # all that it sets or moves
    step: float | None = None  # for a slope, whose direction is scaled to it

    @property
    def is_reference(self) -> bool:
        return self.start == self.end and self.step is None

    @property
    def arms(self) -> list[Scenario]:
        return [scenario_of((*self.where, (self.variable, value))) for value in (self.start, self.end)]


def scenario_of(settings: Settings) -> Scenario:
    return tuple((variable.name, Change("set", value, "levels")) for variable, value in settings)


class _Shift(NamedTuple):
    """What changes between two scenarios."""

    direction: Floats | None  # None if it differs from row to row
    columns: frozenset[str]  # that either sets or moves
    others: list[str]  # the further columns that the changing regressors read


def _shift(fit: Model, arms: Sequence[Scenario], group: Group) -> _Shift:
    first, second = (changed_values(fit, arm, group) for arm in arms)
    regressors, read = fit.specification.regressors, list[str]()
    direction = np.zeros(len(regressors))
    for j, change in regressor_changes(fit, group.values, first, second):
        direction[j] = change[0]
        if np.ptp(change) > _ROUNDING * np.abs(change).max():
            read += [piece.variable for piece in regressors[j].pieces]
    others = _sources(fit, read, {**group.values, **first})
    return _Shift(None if read else direction, frozenset({*first, *second}), others)


def _sources(fit: Model, names: Sequence[str], values: Mapping[str, Any]) -> list[str]:
    """The columns that these are made from, less any that the scenario gives one value."""
    helpers, found = helpers_of(fit), []
    for name in dict.fromkeys(name for name in names if np.ndim(values[name])):
        rules = (rule for rule in helpers.rules if rule.helper == name and helpers.derived(name))
        found += _sources(fit, rule.names, values) if (rule := next(rules, None)) else [name]
    return list(dict.fromkeys(found))


def compare(fit: Model, variable: Variable, start: float, end: float, where: Settings = ()) -> Comparison:
    """One value against another, with a refusal for its direction if that is not the same for everyone."""
    refusal = NotEstimableError("Its odds ratio depends on other predictors. LOGIT_ODDS gives each group's.")
    found = Comparison(variable, where, start, end, refusal)
    try:
        for group in _groups_to_try(fit, variable, (start, end)):
            if (shift := _shift(fit, found.arms, group)).direction is not None:
                return replace(found, direction=shift.direction, columns=shift.columns)
    except NotEstimableError as error:
        return replace(found, direction=error)
    return found


def _groups_to_try(fit: Model, variable: Variable, levels: Sequence[float]) -> Iterator[Group]:
    """Everyone. Then, if a level fixes another column as "no smoker" does cigarettes, that level's rows."""
    yield (everyone := group_of(fit, None))
    for level in levels if variable.name in helpers_of(fit).leading else ():
        rows = np.flatnonzero(variable.column.values == level)
        yield replace(everyone, rows=rows, values={name: one[rows] for name, one in everyone.values.items()})


def _partners(fit: Model, variable: Variable, values: Sequence[float]) -> list[Variable]:
    """The columns on which some comparison among these values depends. A helper may read one not fitted."""
    names: list[str] = []
    start, *ends = (at_level(fit, variable, value) for value in dict.fromkeys(values))
    for end in ends:
        with suppress(NotEstimableError):
            shift = _shift(fit, (start, end), group_of(fit, None))
            names += [name for name in shift.others if name not in shift.columns]
    return [fit.variables.get(name) or Variable(fit.sample.used(name)) for name in dict.fromkeys(names)]


def _groups(fit: Model, partners: Sequence[Variable], spacing: Spacing) -> Iterator[Settings]:
    """The partners' settings, less those that cannot be, as when two dummies of one set are both on."""
    values = list(map(spacing.groups, partners))
    usual = tuple(own[0] for own in values)
    if math.prod(map(len, values)) <= _MOST_GROUPS:
        chosen = set(product(*values))
    else:
        chosen = {(*usual[:k], value, *usual[k + 1 :]) for k, own in enumerate(values) for value in own}
    for group in sorted(chosen):
        with suppress(NotEstimableError):
            where = tuple(zip(partners, group, strict=True))
            changed_values(fit, scenario_of(where), group_of(fit, None))
            yield where


def _is_straight(fit: Model, variable: Variable, groups: Sequence[Settings], values: Sequence[float]) -> bool:
    """Whether each regressor changes at one rate along the whole of a number or a score, in every group."""
    pieces = (piece for one in fit.specification.regressors for piece in one.pieces)
    if variable.two_valued or any(one.variable == variable.name and one.kind == "level" for one in pieces):
        return False
    low, _ = variable.span
    jumping = {rule.helper for rule in helpers_of(fit).rules if rule.jumps} - {variable.name}
    for where in groups:
        whole = compare(fit, variable, *variable.span, where)
        if isinstance(whole.direction, NotEstimableError):
            continue  # one row will say why
        rate = whole.direction / np.ptp(variable.span)
        if whole.columns & jumping - {partner.name for partner, _ in where}:
            return False
        for value in values:
            part = compare(fit, variable, low, value, where).direction
            if isinstance(part, NotEstimableError) or not np.allclose(part, rate * (value - low), 1e-6, 0):
                return False
    return True


def _slope(fit: Model, variable: Variable, where: Settings, step: float) -> Comparison:
    low, high = variable.span
    found = replace(compare(fit, variable, low, high, where), step=step)
    if isinstance(found.direction, NotEstimableError):
        return found
    return replace(found, direction=found.direction / (high - low) * step)


def comparisons_of(fit: Model, variable: Variable, spacing: Spacing) -> list[Comparison]:
    """A predictor's rows, group by group. A category's reference comes first, and a curve's in its place."""
    values, typed = spacing.values(variable), spacing.of(variable)
    if np.ptp(variable.span) == 0:
        refusal = NotEstimableError("It is the same in every row used.")
        return [Comparison(variable, (), values[0], values[0], refusal, step=1)]
    partners = _partners(fit, variable, [*values, *variable.span])
    groups = list(_groups(fit, partners, spacing)) or [()]
    if len(typed) < 2 and _is_straight(fit, variable, groups, values):
        step = typed[0] if typed else 1 if variable.levels else spacing.step or step_of(variable)[0]
        return [_slope(fit, variable, where, step) for where in groups]
    shown = values if compared_levels(variable) else sorted(values)
    return [compare(fit, variable, values[0], value, where) for where in groups for value in shown]
