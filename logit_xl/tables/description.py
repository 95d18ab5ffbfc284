"""A paper's Table 1: each predictor in the model's rows, overall and by group. Every cell is one figure."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum
from typing import Any

import numpy as np

from logit_xl import limits
from logit_xl.arrays import Floats, Integers
from logit_xl.cells.columns import Column
from logit_xl.cells.raw import cell_text
from logit_xl.errors import LogitError, quoted
from logit_xl.estimands.defaults import compared_levels, main_variables
from logit_xl.estimands.description import Description, Recruits, recruits_of
from logit_xl.fitting.models import Fit, Model, once_per_model
from logit_xl.fitting.pooled import ImputedFit
from logit_xl.tables.groups import grouping
from logit_xl.tables.schema import Field, ResultTable, Schema

_SIZE, _LEFT_OUT = "Number in the sample", "left out"
_MOST_GROUPS = 100
_LONGEST_NAME = 20  # in a group's header; the line below the table names a longer one


class Statistic(Enum):
    """The kinds of row, in the order in which a predictor has them."""

    CASES = "N"
    COUNT = "n"
    PERCENT = "%"
    MEAN = "Mean"
    SD = "SD"
    MEDIAN = "Median"
    LOWER = "Lower quartile"
    UPPER = "Upper quartile"
    MISSING = "Missing"


_OF_SPREAD = (Statistic.MEAN, Statistic.SD, Statistic.MEDIAN, Statistic.LOWER, Statistic.UPPER)
_Row = tuple[str, str | float, Statistic, Sequence[Any] | Floats]


def _schema(groups: Sequence[str]) -> Schema:
    """The labels, a column for everyone, and one for each group. Those are known by their place, from 0."""
    labels = (Field(key, key.capitalize(), "text") for key in ("variable", "level", "statistic"))
    return Schema([*labels, *(Field(str(k), text, "statistic") for k, text in enumerate(["All", *groups]))])


def _outcome_column(fit: Fit, recruits: Recruits) -> Column:
    """The outcome as a column of the recruits, with the event last."""
    sample, name = fit.sample, str(fit.formula.outcome)
    if sample.levels:
        return Column(name, recruits.outcome, tuple(sample.levels.labels))
    if sample.trials is not None:
        return Column(sample.event, recruits.outcome, ("Non-events", "Events"))
    if sample.condition:
        return Column(sample.event, recruits.outcome, ("No", "Yes"))
    return Column(
        name, recruits.outcome, (sample.coding.other, sample.coding.event) if sample.coding else None
    )


def _groups(recruits: Recruits, by: Column | None) -> tuple[list[str], Integers]:
    """The headers of the groups that the model's rows fall into, and each person's place among them."""
    if by is None:
        return [], np.full(len(recruits.rows), -1)
    labels, places = grouping(by, None)
    held = np.unique(places[: recruits.used])
    limits.require(len(held), _MOST_GROUPS, "groups", "Group by a column with fewer values.")
    start = f"{by.name}: " * (len(by.name) <= _LONGEST_NAME)
    headers = [start + cell_text(labels[place]) for place in held]
    return headers, np.where(np.isin(places, held), np.searchsorted(held, places), -1)


def _spread_rows(description: Description, column: Column) -> Iterator[_Row]:
    for statistic, figures in zip(_OF_SPREAD, zip(*description.spreads(column), strict=True), strict=True):
        if column.is_date and statistic is not Statistic.SD:
            figures = tuple("" if np.isnan(day) else column.label(np.floor(day)) for day in figures)
        yield column.name, "", statistic, figures


def _level_rows(description: Description, column: Column, levels: Sequence[float]) -> Iterator[_Row]:
    ordered = sorted(levels)
    for level, cases, shares in zip(ordered, *description.shares(column, np.array(ordered)), strict=True):
        yield column.name, column.shown(level), Statistic.COUNT, cases
        yield column.name, column.shown(level), Statistic.PERCENT, 100 * shares


def _rows(description: Description, by: Column | None, outcome: Column | None) -> Iterator[_Row]:
    recruits, fit = description.recruits, description.recruits.fit
    yield _SIZE, "Analysed", Statistic.CASES, description.cases()
    yield _SIZE, "Left out as incomplete", Statistic.CASES, description.left_out()
    if outcome and outcome is not by:
        column, levels = replace(outcome, values=fit.sample.outcome), range(len(outcome.levels or ()))
        yield from _level_rows(description, column, levels) if levels else _spread_rows(description, column)
        yield column.name, _LEFT_OUT, Statistic.MISSING, description.left_out(np.isnan(recruits.outcome))
    for variable in (one for one in main_variables(fit) if not by or one.name != by.name):
        column, own = fit.as_observed(variable.column), compared_levels(variable)
        yield from _level_rows(description, column, own) if own else _spread_rows(description, column)
        if isinstance(fit, ImputedFit):
            yield column.name, "imputed", Statistic.MISSING, description.blanks(column)
        else:
            lacks = np.isnan(fit.sample.column(column.name).values[recruits.rows])
            yield column.name, _LEFT_OUT, Statistic.MISSING, description.left_out(lacks)


def _footer(description: Description, by: Column | None, rows: Sequence[_Row]) -> Iterator[str]:
    fit, left_out = description.recruits.fit, description.left_out()
    if by:
        yield f"The groups are by {quoted(by.name, 250)}."
    if weights := fit.options.weighted_by:
        yield f"Percentages, means, SDs and quartiles are weighted by {quoted(weights)}; the counts are not."
    if isinstance(fit, ImputedFit):
        yield "Missing values were imputed for the model, but these figures are of the observed values alone."
    if left_out[0]:
        lacks = any(row[1:3] == (_LEFT_OUT, Statistic.MISSING) and row[3][0] for row in rows)
        but = ", except under Missing, once for each value that they lack" * lacks
        yield f"Those left out are in no other figure{but}."
    if by and left_out[0] > left_out[1:].sum():
        yield "Where their group is unknown, they count only under All."


@once_per_model
def description_table(fit: Model, by: str | None) -> ResultTable:
    """The table by a column, or else by the outcome unless that is an amount."""
    if not fit.has_rows:
        raise LogitError("This model has no rows to describe. Give LOGIT_COEFS a range of data.")
    recruits, name = recruits_of(fit), by and fit.sample.table.name(by)
    outcome = _outcome_column(fit, recruits) if isinstance(fit, Fit) else None
    if outcome and name in (None, outcome.name) and (name or outcome.levels):
        column: Column | None = outcome
    else:
        column = recruits.column(name) if name else None
    headers, places = _groups(recruits, column)
    description = Description(recruits, places, len(headers))
    rows = list(_rows(description, column, outcome))
    cells = (
        {"variable": variable, "level": level, "statistic": statistic.value}
        | {str(place): figure for place, figure in enumerate(figures)}
        for variable, level, statistic, figures in rows
    )
    return _schema(headers).of_rows(cells, _footer(description, column, rows))
