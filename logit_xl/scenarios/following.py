"""What a scenario does to the columns that it does not name: helpers, their sources, and sibling dummies."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.derived.helpers import Helpers, Move, Unsettled
from logit_xl.derived.search import helpers_of
from logit_xl.fitting.models import Model
from logit_xl.language.changes import Against, Change
from logit_xl.scenarios import refusals


@dataclass
class Following:
    """The new values of every column that moves, and why those moved that the scenario does not name."""

    values: dict[str, Any]
    followed: list[str] = field(default_factory=list)  # by a rule
    held: dict[str, tuple[str, float]] = field(default_factory=dict)  # each sibling, with its flag and level
    moves: list[Move] = field(default_factory=list)


def _level(values: Any, column: Floats) -> float:
    """The one value that everyone gets, freed of errors of arithmetic. NaN if there is no such value."""
    first = float(np.real(np.ravel(values)[0]))
    if np.ndim(values) and (values != first).any():
        return np.nan
    nearest = float(column[np.abs(column - first).argmin()])
    return nearest if abs(nearest - first) <= 1e-9 * (1 + abs(first)) else first


def _lead_sources(fit: Model, now: Following, against: dict[str, Against]) -> None:
    """Moves the source of each helper that is changed alone, where only one value of the source fits."""
    for rule in reversed(helpers_of(fit).rules):
        if rule.helper not in now.values or rule.settable or against.keys() & rule.names:
            continue
        values = rule.inverse(now.values[rule.helper]) if rule.certain else None
        if values is None:
            raise refusals.cannot_change_alone(fit, rule)
        if not np.isfinite(values).all():
            raise refusals.not_settled(rule)
        source = rule.names[0]
        now.values[source], against[source] = values, against[rule.helper]
        now.followed.append(source)


def _hold_siblings(
    fit: Model, now: Following, levels: Mapping[str, float], against: Mapping[str, Against]
) -> dict[str, tuple[str, Unsettled]]:
    """Holds the flags' siblings, and gives those that are left open, each with its flag and the reason."""
    helpers = helpers_of(fit)
    unsettled: dict[str, tuple[str, Unsettled]] = {}
    for flag, level in levels.items():
        for one in helpers.by_flag.get(flag, ()):
            if one.certain and one.on == level and levels.get(one.sibling, one.off) != one.off:
                raise refusals.never_together(fit, {flag: level, one.sibling: levels[one.sibling]})
        for sibling, value in helpers.siblings(flag, level, against[flag]).items():
            if sibling in against:
                continue
            if isinstance(value, Unsettled):
                unsettled.setdefault(sibling, (flag, value))
            elif now.values.setdefault(sibling, value) == value:
                now.held.setdefault(sibling, (flag, level))
            else:
                raise refusals.pulled_both_ways(sibling, now.held[sibling][0], flag)
    return {sibling: cause for sibling, cause in unsettled.items() if sibling not in now.held}


def _move_sources(helpers: Helpers, now: Following, moves: list[Move], observed: Mapping[str, Any]) -> None:
    for move in moves:
        rules = [rule for rule in helpers.bands[move.source] if rule.helper in move.bands]
        if np.isnan(move.value):
            raise refusals.not_settled(rules[0])
        stays = np.all(
            [rule.keeps_source(observed[rule.helper], move.bands[rule.helper]) for rule in rules], axis=0
        )
        values = np.where(stays, observed[move.source], move.value)
        now.values[move.source] = values if (values != move.value).any() else move.value
        now.moves.append(move)


@np.errstate(all="ignore")  # a rule divides by zero where the data do not settle it
def follow(
    fit: Model, named: Mapping[str, Change], changed: Mapping[str, Any], observed: Mapping[str, Any]
) -> Following:
    """The columns that a scenario has `changed`, and all that must change with them.

    A column that is `named` is the user's business, even if only as "observed".
    """
    helpers, now = helpers_of(fit), Following(dict(changed))
    against: dict[str, Against] = {
        name: change.against if change.kind == "set" else "observed" for name, change in named.items()
    }
    _lead_sources(fit, now, against)
    levels = {
        name: _level(values, helpers.values[name])
        for name, values in now.values.items()
        if name in helpers.by_flag or any(rule.helper == name and rule.settable for rule in helpers.rules)
    }
    if left := _hold_siblings(fit, now, levels, against):
        raise refusals.unsettled_siblings(fit, named, left)
    moves = helpers.moves(levels | {name: now.values[name] for name in now.held})
    _move_sources(helpers, now, [move for move in moves if move.source not in against], observed)
    for rule in helpers.rules:
        if rule.helper in against or not now.values.keys() & rule.names:
            continue
        if not rule.certain:
            raise refusals.would_have_to_change(fit, rule)
        if rule.helper in now.held and not against.keys() & rule.names:
            continue  # its source was moved to suit it
        now.values[rule.helper] = rule.values({**observed, **now.values})
        if not np.isfinite(now.values[rule.helper]).all():
            raise refusals.not_settled(rule)
        now.followed.append(rule.helper)
        now.held.pop(rule.helper, None)
    return now
