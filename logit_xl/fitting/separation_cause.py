"""The cause of a separation: the fewest columns that bring it about, and their levels."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import Literal

import numpy as np

from logit_xl.arrays import Floats, Mask
from logit_xl.errors import counted, listed, quoted
from logit_xl.fitting.glm import Logistic
from logit_xl.fitting.likelihood import Likelihood
from logit_xl.fitting.links import LINKS
from logit_xl.fitting.separation import separable
from logit_xl.terms.design import full_rank_basis
from logit_xl.terms.specification import ModelFrame, Variable

_MOST_NAMED = 3
_MOST_SETS_TRIED = 200  # of each size above one

Relation = Literal["=", "below", "above"]


@dataclass(frozen=True)
class PureGroup:
    """The cases at one level of a column, or to one side of a value, which all have one outcome."""

    column: str
    relation: Relation
    label: str
    has_events: bool
    cases: float


@dataclass(frozen=True)
class Separation:
    columns: tuple[str, ...]
    groups: tuple[PureGroup, ...]  # none unless they hold all the separated cases
    cases: float
    unit: Literal["row", "case"]

    def __str__(self) -> str:
        if self.groups:
            return f"Separation: {listed(map(self._clause, self.groups), most=_MOST_NAMED)}."
        verb = "predicts" if len(self.columns) == 1 else "together predict"
        columns = listed(map(quoted, self.columns))
        return f"Separation: {columns} {verb} the outcome of {counted(self.cases, self.unit)} perfectly."

    def _clause(self, group: PureGroup) -> str:
        label = quoted(group.label) if group.relation == "=" else group.label
        share, size = "only events" if group.has_events else "no events", counted(group.cases, self.unit)
        return f"{quoted(group.column)} {group.relation} {label} has {share} ({size})"


def _suspect_groups(variable: Variable, outcome: Floats) -> Iterator[tuple[Relation, float, Mask]]:
    """Each level; or, where the events' values and the others' do not overlap, each side of the gap."""
    values = variable.column.values
    if variable.levels is not None or variable.two_valued:
        yield from (("=", level, values == level) for level in variable.levels or variable.span)
        return
    events, others = values[outcome == 1], values[outcome == 0]
    cut = min(events.max(), others.max())
    if max(events.min(), others.min()) >= cut:
        yield "below", cut, values < cut
        yield "above", cut, values > cut


def _pruned(
    names: frozenset[str], optional: list[str], suffice: Callable[[frozenset[str]], bool]
) -> frozenset[str]:
    """The names, less every optional one that can be spared. Halves are tried before single names."""
    if suffice(fewer := names - set(optional)):
        return fewer
    half = len(optional) // 2
    return _pruned(_pruned(names, optional[half:], suffice), optional[:half], suffice) if half else names


def _fewest_columns(frame: ModelFrame, separated: Mask, names: list[str]) -> list[str]:
    """The smallest set of these columns that separates the same rows; of very many, one with none spare."""
    specification, sample = frame.specification, frame.sample

    @cache
    def suffice(kept: frozenset[str]) -> bool:
        regressors = [r for r in specification.regressors if all(p.variable in kept for p in r.pieces)]
        basis = full_rank_basis(regressors, {name: frame.values[name] for name in kept}, len(sample))
        logistic = Logistic(LINKS["logit"])
        likelihood = Likelihood(basis.design, basis.column_scale, logistic, sample.outcome, sample.counts)
        return bool((separable(likelihood, separated) == separated).all())

    def first_of(size: int) -> frozenset[str] | None:
        return next(filter(suffice, map(frozenset, combinations(names, size))), None)

    if len(names) == 1:
        return names
    best = first_of(1) or _pruned(frozenset(names), names, suffice)
    smaller = (
        first_of(size) for size in range(2, len(best)) if math.comb(len(names), size) <= _MOST_SETS_TRIED
    )
    best = next(filter(None, smaller), best)
    return [name for name in names if name in best]


def separation_cause(frame: ModelFrame, separated: Mask, places: Sequence[int]) -> Separation:
    """What separates these rows. `places` are the regressors that have no finite estimate."""
    specification, sample = frame.specification, frame.sample
    suspects = dict.fromkeys(piece.variable for j in places for piece in specification.regressors[j].pieces)
    names = _fewest_columns(frame, separated, list(suspects))
    groups, covered = [], np.zeros(len(sample), dtype=bool)
    for name in names:
        for relation, value, rows in _suspect_groups(frame.variables[name], sample.outcome):
            if rows.any() and separated[rows].all() and np.ptp(outcomes := sample.outcome[rows]) == 0:
                label = frame.variables[name].column.label(value)
                groups.append(PureGroup(name, relation, label, bool(outcomes[0]), sample.counts[rows].sum()))
                covered |= rows
    whole = tuple(groups) if (covered == separated).all() else ()
    unit: Literal["row", "case"] = "row" if sample.cases == sample.rows_used else "case"
    return Separation(tuple(names), whole, sample.counts[separated].sum(), unit)
