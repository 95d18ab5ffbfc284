"""The tables of a shared report: the full report's, less all that could describe a few people."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from logit_xl.arrays import Integers
from logit_xl.errors import quoted
from logit_xl.estimands.defaults import CURVE_FRACTIONS, FEW_VALUES, main_variables
from logit_xl.estimands.people import FEWEST
from logit_xl.estimands.scoring import RISK_GROUPS
from logit_xl.estimands.shapes import Audience
from logit_xl.libraries import unique
from logit_xl.scenarios.scenario import change_of, group_of, side_by_side
from logit_xl.tables.coefficients import coefficients_under
from logit_xl.tables.contrasts import effect_table
from logit_xl.tables.decisions import validation_table
from logit_xl.tables.diagnostics import calibration_table
from logit_xl.tables.drivers import drivers_table
from logit_xl.tables.explanation import Account, explanation_table
from logit_xl.tables.methods import averaging_method, error_method
from logit_xl.tables.notes import Caution
from logit_xl.tables.probabilities import probability_rows
from logit_xl.tables.schema import ResultTable
from logit_xl.tables.schemas import COEFFICIENTS, NOTES, PERSONAL, PROBABILITIES, Topic, by_topic
from logit_xl.tables.sharing.model import SharedModel
from logit_xl.tables.sharing.notes import (
    WITHHELD,
    can_show_size,
    shared_cautions,
    shared_notes,
    shared_rows_line,
)
from logit_xl.tables.sharing.values import shared_comparison, shared_values
from logit_xl.tables.statistics import statistics_table, tests_table
from logit_xl.tables.vocabulary import level_of
from logit_xl.terms.specification import Variable


def withheld_sentence(model: SharedModel) -> str:
    clusters = model.fit.options.cluster
    return (
        f"{WITHHELD}: the lowest and highest values, small counts, notes on single rows, "
        "cutoffs and the ROC chart."
        + (f" Each cluster of {quoted(clusters)} counts as one person." if clusters else "")
    )


def _coefficients(model: SharedModel) -> ResultTable:
    """The coefficients. A standardized one gives the predictor's SD, which one outlier can make."""
    fit, schema = model.fit, COEFFICIENTS.without("standardized")
    return coefficients_under(schema, fit, shared_rows_line(fit, model.own), shared_cautions(fit))


def _effects(model: SharedModel) -> ResultTable:
    return effect_table(model.fit, main_variables(model.fit), group_of(model.fit, None), with_values=False)


def _probabilities(model: SharedModel) -> ResultTable:
    """The averages, without the columns that describe single people."""
    fit, group, rows = model.fit, group_of(model.fit, None), []
    for variable in main_variables(fit):
        values = shared_values(variable, model.people)
        scenarios = side_by_side(fit, [(change_of(variable, value),) for value in values])
        found = zip(values, probability_rows(fit, scenarios, group, with_values=False), strict=True)
        rows += [{"variable": variable.name, "value": value, **row} for value, row in found]
    return PROBABILITIES.without(*PERSONAL).worded(level=level_of(fit)).of_rows(rows)


def _audience(model: SharedModel) -> Audience:
    def along(variable: Variable) -> list[float]:
        if len(unique(variable.column.values)) <= FEW_VALUES:
            return list(map(variable.column.value_of, shared_values(variable, model.people)))
        return sorted(set(model.people.round_quantiles(variable, CURVE_FRACTIONS).tolist()))

    return Audience(partial(shared_comparison, people=model.people), along, sees_rows=False)


def shared_account(model: SharedModel) -> Account:
    fit, rows = model.fit, shared_rows_line(model.fit, model.own)
    cautions = [Caution(text, text) for text in shared_cautions(fit)]
    return Account(fit, _audience(model), cautions, rows, error_method(fit, can_show_size(fit)))


def _notes(model: SharedModel) -> ResultTable:
    rows = [("Withheld", withheld_sentence(model))]
    rows += [("Refitted", model.differences)] * bool(model.differences)
    rows += shared_notes(model.fit, model.own)
    rows += [(Topic.CAUTION.value, caution) for caution in shared_cautions(model.fit)]
    rows += [("Averages", averaging_method(model.fit))] * bool(model.fit.covariance)
    return by_topic(NOTES, rows)


def _calibration(model: SharedModel) -> ResultTable:
    people, is_event = model.people, model.fit.sample.outcome == 1

    def joined(groups: Integers) -> Integers:
        """For each group, its line of the table, given each row's group."""
        lines, start = np.zeros(groups.max() + 1, dtype=np.intp), 0
        for end in range(1, len(lines)):
            parts = (groups >= start) & (groups < end), groups >= end
            if all(people.among(part & side) >= FEWEST for part in parts for side in (is_event, ~is_event)):
                lines[end:], start = lines[start] + 1, end
        return lines

    table = calibration_table(model.fit, RISK_GROUPS, None, joined)
    rule = f"Groups are joined until each has {FEWEST} people with each outcome. The test uses them unjoined."
    return replace(table, footer=[rule, *table.footer])


SHARED_TABLES: dict[str, Callable[[SharedModel], ResultTable]] = {
    "LOGIT_FIT": _coefficients,
    "AVG_EFFECT": _effects,
    "PROB_TABLE": _probabilities,
    "LOGIT_DRIVERS": lambda model: drivers_table(model.fit, _audience(model)),
    "LOGIT_EXPLAIN": lambda model: explanation_table(shared_account(model)),
    "LOGIT_NOTES": _notes,
    "LOGIT_CALIBRATION": _calibration,
    "LOGIT_VALIDATE": lambda model: validation_table(model.fit),
    "LOGIT_STATS": lambda model: statistics_table(model.fit, can_show_size(model.fit)),  # of the whole sample
    "LOGIT_TEST": lambda model: tests_table(model.fit, [], can_show_size(model.fit)),
}
