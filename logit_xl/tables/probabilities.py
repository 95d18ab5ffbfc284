"""Probabilities as numbers and as tables: averages, and a prediction beside each row of a range."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.cells.table import Table
from logit_xl.errors import LogitError, NotEstimableError
from logit_xl.estimands.averages import (
    each_apart,
    estimates_of,
    on_scale,
    require_errors,
    require_probabilities,
)
from logit_xl.estimands.predictions import predictions
from logit_xl.fitting.models import Model
from logit_xl.scenarios.averaging import Averages, average
from logit_xl.scenarios.new_rows import read_new_rows
from logit_xl.scenarios.scenario import Group, Scenario, is_outside
from logit_xl.tables.caveats import clauses, evidence_note, refusal_note, scenario_note, why
from logit_xl.tables.helper_notes import following_note
from logit_xl.tables.schema import BLANK, ResultTable, RowValues
from logit_xl.tables.schemas import PROBABILITIES, cells_of
from logit_xl.tables.vocabulary import level_of, vocabulary_of

SHOWN = ("estimate", "se", "lower", "upper")
OUTSIDE = "outside the observed range"


def shown_numbers(fit: Model, averages: Averages, show: str) -> Floats:
    require_probabilities(fit, averages.mean)
    if show == "estimate":
        return fit.scale.clip(averages.mean)
    require_errors(fit)
    if fit.options.replicates and np.isnan(averages.se).any():
        raise LogitError(
            "Some replicate weight is zero in all the rows averaged over, so no SE can be found. "
            "Widen the where condition, or add the option covariates=fixed."
        )
    if show == "se":
        return averages.se.copy()
    found = estimates_of(fit, averages)
    if shortfall := next(filter(None, (one.test.evidence.shortfall for one in found)), None):
        raise NotEstimableError(f"The interval is withheld: {why(fit, shortfall)}.")
    return np.array([one.limits[show == "upper"] for one in found])


def probability_rows(
    fit: Model, scenarios: Sequence[Scenario], group: Group, with_values: bool = True
) -> Iterator[dict[str, Any]]:
    """Each scenario's numbers and note. Without `with_values`, they tell nothing of any one row."""

    def rows(some: Sequence[Scenario]) -> Iterator[dict[str, Any]]:
        found = average(fit, some, group, spread=with_values)
        require_probabilities(fit, found.mean)
        extremes = np.column_stack([found.lowest, found.highest])
        for scenario, mean, sd, ends in zip(some, estimates_of(fit, found), found.sd, extremes, strict=True):
            note = clauses(
                OUTSIDE * (with_values and is_outside(fit, scenario, group)),
                "the average includes predictions outside 0 to 1" * bool(fit.scale.excludes(ends).any()),
                scenario_note(fit, [scenario], group),
                evidence_note(fit, mean.test.evidence),
                following_note(fit, [scenario], group, with_values),
            )
            lowest, highest = on_scale(fit, ends)
            yield {**cells_of(mean, "mean"), "sd": sd, "min": lowest, "max": highest, "note": note}

    for row in each_apart(rows, scenarios):
        if isinstance(row, str):
            row = cells_of(row, "mean") | {"note": refusal_note(row, with_values)}
        yield {"cases": group.cases if fit.has_rows else BLANK, **row}


def probability_table(
    fit: Model, scenarios: Sequence[Scenario], typed: Sequence[Any], group: Group
) -> ResultTable:
    """A row for each scenario. `typed` has each one's value as it is to be shown."""
    rows = probability_rows(fit, scenarios, group)
    return PROBABILITIES.worded(level=level_of(fit)).of_rows(
        {"variable": ", ".join(name for name, _ in scenario), "value": value, **row}
        for scenario, value, row in zip(scenarios, typed, rows, strict=True)
    )


def row_predictions(fit: Model, new_rows: Table | None, show: str) -> RowValues:
    table = fit.sample.table if new_rows is None else new_rows
    if new_rows is None and not fit.has_rows:
        raise LogitError("This model has no rows of its own. Give LOGIT_PREDICT the rows to predict.")
    if new_rows is None:
        positions = table.positions[fit.sample.rows]
        values = {name: fit.as_observed(one.column).values for name, one in fit.variables.items()}
    else:
        positions, values = table.positions, read_new_rows(fit, table).values
    below = table.height - table.header_position - 1
    numbers, is_data = np.full(below, np.nan), np.zeros(below, dtype=bool)
    numbers[positions] = predictions(fit, values, len(positions), show)
    is_data[table.positions] = True
    labels = {"estimate": vocabulary_of(fit).prediction, "log odds": "Log odds", "se": "SE"}
    labels |= {"lower": f"Lower {level_of(fit)}%", "upper": f"Upper {level_of(fit)}%"}
    label = f"{labels[show]}: {fit.asked}" if fit.asked else labels[show]
    return RowValues(label, table.header_position, numbers, is_data)
