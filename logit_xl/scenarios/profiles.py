"""The probability for one profile, and the average slope: two more uses of the averaging routine."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.derived.search import helpers_of
from logit_xl.errors import NotEstimableError, quoted
from logit_xl.fitting.models import Model
from logit_xl.fitting.pooled import copies_of
from logit_xl.language.changes import Change
from logit_xl.products import dot
from logit_xl.scenarios.averaging import Averages, Batch, average_batches, over_copies, require_size
from logit_xl.scenarios.following import Following, follow
from logit_xl.scenarios.scenario import Group, Scenario, changed_values, group_of
from logit_xl.terms.pieces import Piece
from logit_xl.terms.specification import Variable


def typical_values(fit: Model, group: Group) -> dict[str, float]:
    """Each column's weighted mean. A helper that is a curve or product follows the means of its sources."""
    means = {name: dot(group.shares, values) for name, values in group.values.items()}
    for rule in helpers_of(fit).rules:
        if rule.certain and not rule.jumps and all(source.level is None for source in rule.sources):
            means[rule.helper] = float(rule.values(means))
    return means


def _profile_row(
    fit: Model, scenario: Scenario, typical: Group, shares: Mapping[Piece, float]
) -> list[float]:
    """The design row of one profile. `shares` has each level's share of the rows."""
    changed = changed_values(fit, scenario, typical)
    profile = {**typical.values, **changed}
    for rule in helpers_of(fit).rules:
        if rule.certain and rule.multiplies and rule.helper not in changed:
            profile[rule.helper] = rule.values(profile)
    at = {name: typical.shares @ values if np.ndim(values) else values for name, values in profile.items()}

    def value_of(piece: Piece) -> float:
        if piece.kind != "level":
            return piece.of(at[piece.variable])
        if piece.variable not in changed:
            return shares[piece]
        is_at_level = piece.of(changed[piece.variable])
        return typical.shares @ is_at_level if np.ndim(is_at_level) else is_at_level

    return [math.prod(map(value_of, regressor.pieces)) for regressor in fit.specification.regressors]


def _profile_rows(fit: Model, scenarios: Sequence[Scenario]) -> Floats:
    group = group_of(fit, None)
    pieces = {piece for regressor in fit.specification.regressors for piece in regressor.pieces}
    shares = {p: dot(group.shares, p.of(group.values[p.variable])) for p in pieces if p.kind == "level"}
    start: dict[str, Any] = {name: np.float64(mean) for name, mean in typical_values(fit, group).items()}
    # A helper built on a level of an unnamed category is averaged over the rows, to give the level its share.
    for rule in helpers_of(fit).rules:
        start |= {s.name: group.values[s.name] for s in rule.sources if s.level is not None}
    stepped = {name for scenario in scenarios for name, change in scenario if change.kind == "levels"}
    start |= {name: group.values[name] for name in stepped}
    typical = replace(group, values=start)
    return np.array([_profile_row(fit, scenario, typical, shares) for scenario in scenarios], dtype=float)


def at_profiles(fit: Model, scenarios: Sequence[Scenario]) -> Averages:
    """Each profile's prediction. Unnamed numbers stand at their means, and categories at their shares."""
    require_size(len(scenarios), 1)
    rows = np.mean([_profile_rows(copy, scenarios) for copy in copies_of(fit)], axis=0)
    return average_batches(fit, [Batch(rows, {})], len(rows), None)


def _step(variable: Variable) -> float:
    return 1e-30 * (variable.span[1] - variable.span[0] or 1)


def following_slope(fit: Model, variable: Variable, group: Group) -> Following:
    """The variable moved by a tiny imaginary step, with the columns that follow it."""
    name, rules = variable.name, helpers_of(fit).rules
    moved = {name}
    for rule in reversed(rules):  # a helper first moves its source
        moved |= set(rule.names if rule.helper in moved and not rule.jumps and len(rule.names) == 1 else ())
    for rule in rules:
        if rule.helper != name and rule.certain and moved.intersection(rule.names):
            if rule.jumps or any(one.name in moved and one.level is not None for one in rule.sources):
                raise NotEstimableError(
                    f'{quoted(rule.helper)} jumps as this changes. Use PROB_DIFF with "up 1".'
                )
            moved.add(rule.helper)
    if name in helpers_of(fit).leading:
        raise NotEstimableError(f"{quoted(name)} moves only in steps. Use PROB_DIFF with two of its values.")
    changed = {name: group.values[name] + 1j * _step(variable)}
    return follow(fit, {name: Change("plus")}, changed, group.values)


def _average_slope(fit: Model, variable: Variable, group: Group) -> Averages:
    values, regressors = group.values[variable.name], fit.specification.regressors
    roots = any(p.kind == "sqrt" and p.variable == variable.name for r in regressors for p in r.pieces)
    roots |= any(r.has_root and variable.name in r.names for r in helpers_of(fit).rules)
    if roots and not values.all():
        raise NotEstimableError(
            f'A square root has no slope where {quoted(variable.name)} is 0. Use PROB_DIFF with "up 1".'
        )
    step, moved = _step(variable), {**group.values, **following_slope(fit, variable, group).values}
    used = {name: moved[name] for name in fit.variables}
    return average_batches(fit, [Batch(np.ones((1, len(regressors))), used, step)], 1, group)


def average_slope(fit: Model, variable: Variable, group: Group) -> Averages:
    """The mean of dμ/dv. Moving v by a tiny imaginary step gives each column's exact derivative."""
    return over_copies(fit, group, lambda model, rows: _average_slope(model, variable, rows))
