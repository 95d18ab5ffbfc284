"""What a model's rows are like, overall and in groups, and what is missing from them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logit_xl.arrays import Floats, Integers, Mask, quantiles
from logit_xl.cells.columns import Column
from logit_xl.fitting.models import Fit, Model
from logit_xl.language.conditions import evaluate
from logit_xl.terms.left_out import Reason

_QUARTILES = np.array([0.5, 0.25, 0.75])


class Spread(NamedTuple):
    mean: float = np.nan
    sd: float = np.nan
    median: float = np.nan
    lower: float = np.nan  # quartile
    upper: float = np.nan


class Shares(NamedTuple):
    """A row for each level, and a column for everyone and then for each group."""

    cases: Floats
    shares: Floats  # weighted, of those who have a value


def spread_of(values: Floats, counts: Floats, weights: Floats) -> Spread:
    """The weighted mean, SD and quartiles of the values that are there, as R's survey gives them.

    Where the weights only count cases, the quartiles are those of R's `quantile`.
    """
    known = ~np.isnan(values) & (weights > 0)
    if not known.any():
        return Spread()
    values, counts, weights = values[known], counts[known], weights[known]
    mean, cases = np.average(values, weights=weights), counts.sum()
    variance = np.average((values - mean) ** 2, weights=weights) * np.divide(cases, cases - 1)
    if np.ptp(each := weights / counts) <= 1e-12 * each.max():
        marks = quantiles(values, counts, _QUARTILES)
    else:
        marks = np.quantile(values, _QUARTILES, weights=weights, method="inverted_cdf")
    return Spread(float(mean), float(np.sqrt(variance)), *marks.tolist())


@dataclass(frozen=True, eq=False)
class Recruits:
    """The model's rows, and then those that it left out as incomplete, which have no weight.

    A row of trials appears twice in either part: once for its events and once for the rest.
    """

    fit: Model
    rows: Integers  # in the table
    counts: Floats
    outcome: Floats  # as the model numbers it; NaN where it is missing, or is a level that the model lacks

    @property
    def used(self) -> int:
        return len(self.fit.sample)

    def column(self, name: str) -> Column:
        """A column as it was observed, in the model's own levels if it is a predictor."""
        sample, left_out = self.fit.sample, self.rows[self.used :]
        variable = self.fit.variables.get(name)
        own = self.fit.as_observed(variable.column if variable else sample.used(name))
        rest = replace(sample.column(name), values=sample.column(name).values[left_out])
        return replace(own, values=np.append(own.values, variable.coded(rest) if variable else rest.values))


def _left_out_outcomes(fit: Fit, rows: Integers) -> Floats:
    sample = fit.sample
    if sample.condition:
        return evaluate(sample.condition, sample.column)[rows]
    whole = sample.column(str(fit.formula.outcome))
    if fit.options.family == "gaussian":
        return whole.values[rows]
    held, first = np.unique(whole.values[sample.rows], return_index=True)
    places = np.minimum(np.searchsorted(held, whole.values[rows]), len(held) - 1)
    return np.where(held[places] == whole.values[rows], sample.outcome[first][places], np.nan)


def recruits_of(fit: Model) -> Recruits:
    sample, options = fit.sample, fit.options
    gaps = (one.rows for one in sample.left_out if one.reason in (Reason.MISSING, Reason.NO_OUTCOME))
    rows = np.concatenate([np.empty(0, dtype=np.intp), *gaps])
    counts = sample.column(options.counts).values[rows] if options.counts else np.ones(len(rows))
    if not isinstance(fit, Fit):
        outcomes = np.full(len(sample) + len(rows), np.nan)
    elif sample.trials is None:
        outcomes = np.append(sample.outcome, _left_out_outcomes(fit, rows))
    else:
        events = sample.column(str(fit.formula.outcome)).values[rows]
        rest = np.maximum(sample.trials[rows] - np.nan_to_num(events), 0)
        outcomes = np.concatenate([sample.outcome, np.ones(len(rows)), 0 * events])
        rows, counts = np.tile(rows, 2), np.append(counts * events, counts * rest)
    return Recruits(
        fit, np.append(sample.rows, rows), np.append(sample.counts, np.nan_to_num(counts)), outcomes
    )


@dataclass(frozen=True, eq=False)
class Description:
    """Summaries of the recruits, each for everyone and then for each group."""

    recruits: Recruits
    groups: Integers  # each one's, from 0; -1 for one who is in none
    size: int

    @cached_property
    def _members(self) -> list[slice | Integers]:
        used = self.groups[: self.recruits.used]
        return [slice(0, len(used)), *(np.flatnonzero(used == group) for group in range(self.size))]

    def _totals(self, amounts: Floats, part: slice) -> Floats:
        within = np.bincount(self.groups[part] + 1, amounts, self.size + 1)[1:]
        return np.append(amounts.sum(), within)

    def cases(self) -> Floats:
        return self._totals(self.recruits.fit.sample.counts, slice(self.recruits.used))

    def left_out(self, among: Mask | bool = True) -> Floats:
        """The cases left out as incomplete, among these recruits."""
        part = slice(self.recruits.used, None)
        return self._totals((self.recruits.counts * among)[part], part)

    def blanks(self, column: Column) -> Floats:
        """The model's own cases that lack a value, which it has imputed."""
        part = slice(self.recruits.used)
        return self._totals(self.recruits.counts[part] * np.isnan(column.values), part)

    def spreads(self, column: Column) -> Iterator[Spread]:
        sample = self.recruits.fit.sample
        for rows in self._members:
            yield spread_of(column.values[rows], sample.counts[rows], sample.average_weights[rows])

    def shares(self, column: Column, levels: Floats) -> Shares:
        """The cases at each of these levels, which are in rising order."""
        sample, places = (
            self.recruits.fit.sample,
            np.searchsorted(levels, column.values),
        )  # a blank comes last
        cases, weights = (
            np.transpose(
                [np.bincount(places[rows], one[rows], len(levels) + 1)[:-1] for rows in self._members]
            )
            for one in (sample.counts, sample.average_weights)
        )
        return Shares(cases.astype(float), weights / weights.sum(axis=0))
