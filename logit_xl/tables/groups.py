"""Observed and fitted rates by group."""

import math
from collections.abc import Sequence
from itertools import pairwise, product
from typing import Any

import numpy as np

from logit_xl import limits
from logit_xl.arrays import Floats, Integers
from logit_xl.cells.columns import Column
from logit_xl.errors import LogitError, quoted
from logit_xl.estimands.averages import on_scale
from logit_xl.estimands.defaults import round_values
from logit_xl.estimands.outcomes import outcome_of
from logit_xl.estimands.scoring import Groups
from logit_xl.fitting.models import Fit
from logit_xl.fitting.pooled import ImputedFit
from logit_xl.tables.schema import BLANK, ResultTable
from logit_xl.tables.schemas import GROUPS, TWO_WAY_GROUPS
from logit_xl.tables.vocabulary import vocabulary_of

TOTAL = "Total"
_MOST_VALUES = 20  # a number column with more is cut into bands
_MOST_BREAKS = 9


def _band_labels(column: Column, bounds: Floats, distinct: Floats) -> list[Any]:
    label = column.label
    if (distinct % 1).any() or (bounds % 1).any():
        ranges = [f"{label(low)} to under {label(high)}" for low, high in pairwise(bounds)]
        return [*ranges, f"{label(bounds[-1])} or more"]
    joint = " to " if bounds[0] < 0 or column.is_date else "-"
    tops = [*(bounds[1:] - 1), max(distinct[-1], bounds[-1])]
    return [
        label(low) if low == top else label(low) + joint + label(top)
        for low, top in zip(bounds, tops, strict=True)
    ]


def bands_of(column: Column, breaks: Sequence[Any] | None = None) -> tuple[list[Any], Floats]:
    """The groups' labels, and the lowest value of each."""
    distinct = np.unique(column.values[~np.isnan(column.values)])
    if breaks and column.levels is not None:
        raise LogitError(f"Column {quoted(column.name)} holds text, so it takes no breaks.")
    if not distinct.size or (not breaks and (column.levels is not None or len(distinct) <= _MOST_VALUES)):
        bounds = distinct
        labels = [column.shown(value) for value in distinct.tolist()]
    else:
        if breaks:
            bounds = np.array([column.value_of(typed) for typed in breaks])
        else:
            bounds = round_values(distinct[0], distinct[-1], _MOST_BREAKS, not (distinct % 1).any())
        if (np.diff(bounds) <= 0).any():
            raise LogitError("The breaks must rise: each is the lowest value of its group, as in 20, 30, 40.")
        labels = _band_labels(column, bounds, distinct)
        if distinct[0] < bounds[0]:
            bounds, labels = np.append(-np.inf, bounds), [f"Under {column.label(bounds[0])}", *labels]
    return labels, bounds


def grouping(column: Column, breaks: Sequence[Any] | None) -> tuple[list[Any], Integers]:
    """The groups' labels, and each row's group."""
    (labels, bounds), known = bands_of(column, breaks), ~np.isnan(column.values)
    places = np.where(known, np.searchsorted(bounds, column.values, side="right") - 1, len(labels))
    return labels if known.all() else [*labels, "(missing)"], places


def group_table(fit: Fit, names: Sequence[str], breaks: Sequence[Any] | None) -> ResultTable:
    """A row for each group of one or two columns, and a total. The breaks apply to the first."""
    sample = fit.sample
    pooled = {name: one.column for name, one in fit.variables.items() if one.column.pooled and not breaks}
    columns = [fit.as_observed(pooled.get(n) or sample.used(n)) for n in map(sample.table.name, names)]
    labels, places = zip(*(grouping(c, None if k else breaks) for k, c in enumerate(columns)), strict=True)
    shape = [len(part) for part in labels]
    limits.require(math.prod(shape), limits.SCENARIOS, "groups", "Group by a column with fewer values.")
    groups = Groups(np.ravel(np.ravel_multi_index(places, shape)), math.prod(shape), sample.average_weights)
    cases = groups.totals(sample.counts)
    outcome = fit.family.observed(sample.outcome)
    events = groups.totals(sample.counts * outcome) if outcome_of(fit).has_risks else cases * BLANK
    total_row = (TOTAL,) if len(columns) == 1 else (TOTAL, "")
    keys = zip(*product(*labels), total_row, strict=True)
    table: dict[str, Any] = {
        **dict(zip(("group", "second"), keys, strict=False)),
        "cases": cases,
        "absent": cases - events,
        "present": events,
        "observed": groups.means(outcome),
        "mean": [] if columns[0].levels else groups.means(columns[0].values),
        "fitted": on_scale(fit, groups.means(fit.fitted_means)),
    }
    footer = []
    if isinstance(fit, ImputedFit) and (name := fit.imputed_without(column.name for column in columns)):
        table["fitted"] = []
        footer.append(f"There is no mean fitted, since blanks were imputed without {quoted(name)}.")
    if weighted := fit.options.weighted_by:
        footer.append(f"Proportions and means are weighted by {quoted(weighted)}; the counts are not.")
    schema = (GROUPS if len(columns) == 1 else TWO_WAY_GROUPS).worded(
        column=columns[0].name, second=columns[-1].name, observed=vocabulary_of(fit).observed
    )
    return schema.of_columns(table, footer)
