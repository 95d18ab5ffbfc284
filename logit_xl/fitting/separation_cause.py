"""The cause of a separation: the fewest columns that bring it about, and their levels."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import combinations

import numpy as np

from logit_xl.arrays import Floats, Mask
from logit_xl.errors import counted, listed, quoted
from logit_xl.fitting.families import family_of
from logit_xl.fitting.likelihood import Likelihood
from logit_xl.fitting.separation import separable
from logit_xl.terms.design import full_rank_basis
from logit_xl.terms.sample import Sample
from logit_xl.terms.specification import ModelFrame, Variable

_MOST_NAMED = 3
_MOST_SETS_TRIED = 200  # of each size above one


def _size(sample: Sample, rows: Mask) -> str:
    return counted(sample.counts[rows].sum(), "row" if sample.cases == sample.rows_used else "case")


def _suspect_groups(variable: Variable, outcome: Floats) -> Iterator[tuple[str, Mask]]:
    """Each level; or, where the events' values and the others' do not overlap, each side of the gap."""
    values, label = variable.column.values, variable.column.label
    if variable.levels is not None or variable.two_valued:
        for level in variable.levels or variable.span:
            yield f"= {quoted(label(level))}", values == level
        return
    events, others = values[outcome == 1], values[outcome == 0]
    cut = min(events.max(), others.max())
    if max(events.min(), others.min()) >= cut:
        yield f"below {label(cut)}", values < cut
        yield f"above {label(cut)}", values > cut


def _pure_groups(variable: Variable, sample: Sample, separated: Mask) -> Iterator[tuple[str, Mask]]:
    for condition, rows in _suspect_groups(variable, sample.outcome):
        outcomes = sample.outcome[rows]
        if rows.any() and separated[rows].all() and np.ptp(outcomes) == 0:
            share = "only events" if outcomes[0] else "no events"
            yield f"{quoted(variable.name)} {condition} has {share} ({_size(sample, rows)})", rows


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
        logistic = family_of("binomial", "logit")
        likelihood = Likelihood(basis.design, basis.reach, logistic, sample.outcome, sample.counts)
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


def describe_separation(frame: ModelFrame, separated: Mask, places: Sequence[int]) -> str:
    """A sentence that names the cause. `places` are the regressors that have no finite estimate."""
    specification, sample = frame.specification, frame.sample
    suspects = dict.fromkeys(piece.variable for j in places for piece in specification.regressors[j].pieces)
    names = _fewest_columns(frame, separated, list(suspects))
    groups, covered = [], np.zeros(len(sample), dtype=bool)
    for name in names:
        for text, rows in _pure_groups(frame.variables[name], sample, separated):
            groups.append(text)
            covered |= rows
    if (covered == separated).all():
        return f"Separation: {listed(groups, most=_MOST_NAMED)}."
    verb = "predicts" if len(names) == 1 else "together predict"
    columns = listed(map(quoted, names))
    return f"Separation: {columns} {verb} the outcome of {_size(sample, separated)} perfectly."
