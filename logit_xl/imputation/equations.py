"""The imputation models: for each column with blanks, what predicts it and what it must agree with."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from logit_xl.arrays import Floats, Integers, patterns
from logit_xl.derived.helpers import Helpers
from logit_xl.derived.rules import Rule, Unknown
from logit_xl.derived.steps import Gate
from logit_xl.language.options import Options
from logit_xl.terms.pieces import Piece, Regressor
from logit_xl.terms.specification import ModelFrame, Variable

_MOST_DUMMIES = 30  # a category with more levels predicts by random intercepts, as clusters do
_FEWEST_REPEATS = 10  # rows that agree with their cluster, to show that a column belongs to the cluster


@dataclass(frozen=True, eq=False)
class Equation:
    name: str
    donors: Integers
    blanks: Integers
    target: Floats | None  # on the model's scale, or ranks of levels; None if levels have no order
    has_dummies: bool
    is_curved: bool
    moves: frozenset[str]  # the column, and the helpers that follow it
    partners: tuple[Regressor, ...]  # what the model multiplies it by
    ties: tuple[str, ...]  # a donor must agree on these, or on whether they are zero if they are amounts
    is_of_cluster: bool  # whether each cluster has one value


@dataclass(frozen=True, eq=False)
class System:
    """All that the chains share."""

    helpers: Helpers  # its values have NaN for the blanks
    rules: tuple[Rule, ...]  # that fill helpers' blanks
    equations: tuple[Equation, ...]  # the column with the fewest blanks first
    regressors: tuple[Regressor, ...]
    large: tuple[str, ...]  # the categories that are not among the regressors
    discrete: Mapping[str, Floats]  # the values of each flag and category
    outcomes: Floats  # a row for each dummy, or one of amounts
    classes: Integers | None  # the outcome's levels, if it has levels
    design: Floats  # the weights, and their products with the outcome
    groupings: tuple[Integers, ...]  # strata, and then clusters or PSUs


def columns_in(regressor: Regressor) -> set[str]:
    return {piece.variable for piece in regressor.pieces}


def _target(variable: Variable, pieces: list[Piece]) -> Floats | None:
    column = variable.column
    if not any(piece.kind == "level" for piece in pieces):
        return replace(pieces[0], power=1).of(column.values)
    if column.levels is None or variable.two_valued:
        return np.searchsorted(variable.levels or (), column.values).astype(float)
    return column.ranked(column.values) if column.scale and not column.off_scale() else None


def _ties(name: str, helpers: Helpers, discrete: Mapping[str, Floats]) -> tuple[str, ...]:
    """Sibling dummies, both sides of a gate, and a band or flag that has values where its source has none."""
    values, found = helpers.values, [one.sibling for one in helpers.by_flag.get(name, ()) if one.certain]
    for rule in helpers.rules:
        if isinstance(rule, Gate) and name in (rule.helper, *rule.names):
            found += [rule.helper, *rule.names]
        elif name in rule.names and (rule.jumps or rule.helper in discrete) and not isinstance(rule, Unknown):
            is_given = np.isnan(values[name]) & ~np.isnan(values[rule.helper])
            found += [rule.helper, *(one for one in rule.names if one in discrete)] if is_given.any() else []
    return tuple(one for one in dict.fromkeys(found) if one != name)


def _is_of_cluster(values: Floats, clusters: Integers) -> bool:
    shared = np.empty(clusters.max() + 1)
    shared[clusters] = values
    return (shared[clusters] == values).all() and len(values) - len(np.unique(clusters)) >= _FEWEST_REPEATS


def _equation(name: str, frame: ModelFrame, system: System) -> Equation:
    moves = {name}
    partners: list[tuple[Piece, ...]] = []
    for rule in system.rules:
        if moves & set(rule.names):
            others = [one for one in rule.sources if rule.multiplies and one.name not in moves]
            partners += [
                (Piece(one.name, "", "value" if one.level is None else "level", level=one.level or 0),)
                for one in others
                if not np.isnan(system.helpers.values[one.name]).any() or one.name in frame.variables
            ]
            moves.add(rule.helper)
    for regressor in (one for one in system.regressors if moves & columns_in(one)):
        partners.append(tuple(piece for piece in regressor.pieces if piece.variable not in moves))
    every = (piece for regressor in frame.specification.regressors for piece in regressor.pieces)
    pieces = list(dict.fromkeys(piece for piece in every if piece.variable == name))
    values, has_dummies = frame.values[name], any(piece.kind == "level" for piece in pieces)
    donors = np.flatnonzero(~np.isnan(values))
    return Equation(
        name, donors, np.flatnonzero(np.isnan(values)), _target(frame.variables[name], pieces), has_dummies,
        is_curved=not has_dummies and (len(pieces) > 1 or pieces[0].power > 1 or len(moves) > 1),
        moves=frozenset(moves),
        partners=tuple(Regressor(one) for one in dict.fromkeys(partners) if one),
        ties=_ties(name, system.helpers, system.discrete),
        is_of_cluster=bool(system.groupings) and _is_of_cluster(values[donors], system.groupings[-1][donors]),
    )  # fmt: skip


def system_of(frame: ModelFrame, helpers: Helpers, options: Options) -> System:
    """An equation for each column that has blanks and is not worked out from others."""
    sample, variables = frame.sample, frame.variables
    classes = None if options.family == "gaussian" else np.unique(sample.outcome, return_inverse=True)[1]
    if classes is None:
        outcomes = (sample.outcome[None] - sample.outcome.mean()) / (sample.outcome.std() or 1)
    else:
        outcomes = (classes == np.arange(1, classes.max() + 1)[:, None]) * 1.0
    weights = sample.average_weights - 1
    units = [sample.used(name).values for name in (options.strata, options.psu or options.cluster) if name]
    large = tuple(name for name, one in variables.items() if len(one.levels or ()) > _MOST_DUMMIES)
    rules = tuple(rule for rule in helpers.rules if not isinstance(rule, Gate | Unknown))
    system = System(
        helpers, rules, (),
        regressors=tuple(one for one in frame.specification.regressors if columns_in(one).isdisjoint(large)),
        large=large,
        discrete={
            name: np.unique(one.column.values[~np.isnan(one.column.values)])
            for name, one in variables.items()
            if one.is_category
        },
        outcomes=outcomes, classes=classes,
        design=np.vstack([weights, weights * outcomes]) if np.ptp(weights) else outcomes[:0],
        groupings=tuple(patterns(units[: k + 1], len(sample))[1] for k in range(len(units))),
    )  # fmt: skip
    followers = {rule.helper for rule in rules}
    names = [name for name, values in frame.values.items() if np.isnan(values).any()]
    equations = [_equation(name, frame, system) for name in names if name not in followers]
    return replace(system, equations=tuple(sorted(equations, key=lambda one: len(one.blanks))))
