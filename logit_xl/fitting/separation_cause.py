"""The cause of a separation: the fewest columns that bring it about, and their levels."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import Literal

import numpy as np

from logit_xl.arrays import Mask
from logit_xl.errors import counted, listed, quoted
from logit_xl.fitting.family import Family, regressor_of
from logit_xl.fitting.likelihood import Likelihood
from logit_xl.fitting.separation import separable
from logit_xl.terms.basis import full_rank_basis
from logit_xl.terms.sample import Sample
from logit_xl.terms.specification import ModelFrame, Variable

_MOST_NAMED = 3
_MOST_SETS_TRIED = 200  # of each size above one

Relation = Literal["=", "below", "above"]


@dataclass(frozen=True)
class PureGroup:
    """The cases at one level of a column, or to one side of a value, in which some outcome never occurs."""

    column: str
    relation: Relation
    label: str
    outcomes: str  # such as "no events"
    cases: float


@dataclass(frozen=True)
class Separation:
    columns: tuple[str, ...]
    groups: tuple[PureGroup, ...]  # none unless they hold all the separated cases
    cases: float
    unit: Literal["row", "case"]
    is_perfect: bool = True  # each of the cases is left just one outcome

    def __str__(self) -> str:
        if self.groups:
            return f"Separation: {listed(map(self._clause, self.groups), most=_MOST_NAMED)}."
        verb = "predicts" if len(self.columns) == 1 else "together predict"
        columns = listed(map(quoted, self.columns))
        cases = counted(self.cases, self.unit)
        if not self.is_perfect:
            return f"Separation: some level of the outcome is ruled out for {cases} by {columns}."
        return f"Separation: {columns} {verb} the outcome of {cases} perfectly."

    def _clause(self, group: PureGroup) -> str:
        label = quoted(group.label) if group.relation == "=" else group.label
        size = counted(group.cases, self.unit)
        return f"{quoted(group.column)} {group.relation} {label} has {group.outcomes} ({size})"


def _outcomes_in(sample: Sample, rows: Mask) -> str:
    """Which outcomes these rows have, or lack; empty if they have them all."""
    seen = set(np.unique(sample.outcome[rows]).tolist())
    if sample.levels is None:
        return "" if len(seen) > 1 else "only events" if 1 in seen else "no events"
    labels = list(map(quoted, sample.levels.labels))
    if len(seen) == 1:
        return f"only {labels[int(seen.pop())]}"
    absent = [label for level, label in enumerate(labels) if level not in seen]
    return f"no {listed(absent, most=_MOST_NAMED, last='or')}" if absent else ""


def _suspect_groups(variable: Variable, sample: Sample) -> Iterator[tuple[Relation, float, Mask]]:
    """Each level; or, where the events' values and the others' do not overlap, each side of the gap."""
    values = variable.column.values
    if variable.is_category:
        yield from (("=", level, values == level) for level in variable.levels or variable.span)
        return
    if sample.levels:
        return
    events, others = values[sample.outcome == 1], values[sample.outcome == 0]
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


def _fewest_columns(frame: ModelFrame, family: Family, widened: Mask, names: list[str]) -> list[str]:
    """The smallest set of these columns that separates the same rows; of very many, one with none spare."""
    specification, sample = frame.specification, frame.sample

    @cache
    def suffice(kept: frozenset[str]) -> bool:
        regressors = [r for r in specification.regressors if all(p.variable in kept for p in r.pieces)]
        basis = full_rank_basis(regressors, {name: frame.values[name] for name in kept}, len(sample))
        scale = basis.column_scale[regressor_of(family.places(basis.design.rank))]
        likelihood = Likelihood(basis.design, scale, family, sample.outcome, sample.counts)
        return bool((separable(likelihood, widened) == widened).all())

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


def separation_cause(frame: ModelFrame, family: Family, widened: Mask, places: Sequence[int]) -> Separation:
    """What widens these margins. `places` are the regressors that have no finite estimate."""
    specification, sample, separated = frame.specification, frame.sample, widened.max(axis=0)
    suspects = dict.fromkeys(piece.variable for j in places for piece in specification.regressors[j].pieces)
    names = _fewest_columns(frame, family, widened, list(suspects))
    groups, covered = [], np.zeros(len(sample), dtype=bool)
    for name in names:
        for relation, value, rows in _suspect_groups(frame.variables[name], sample):
            if rows.any() and separated[rows].all() and (outcomes := _outcomes_in(sample, rows)):
                label = frame.variables[name].column.label(value)
                groups.append(PureGroup(name, relation, label, outcomes, sample.counts[rows].sum()))
                covered |= rows
    whole = tuple(groups) if (covered == separated).all() else ()
    unit: Literal["row", "case"] = "row" if sample.cases == sample.rows_used else "case"
    is_perfect = bool(widened[:, separated].all())
    return Separation(tuple(names), whole, sample.counts[separated].sum(), unit, is_perfect)
