"""The tables of a shared report. Those that could describe a few people are built afresh from numbers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from logit_xl.arrays import Integers
from logit_xl.errors import NotEstimableError, quoted
from logit_xl.estimands.defaults import main_variables
from logit_xl.estimands.intervals import evidence_for_averages
from logit_xl.estimands.people import FEWEST, People, people_of
from logit_xl.fitting.models import Fit, Model
from logit_xl.scenarios.averaging import average
from logit_xl.scenarios.scenario import Group, Scenario, at_level, change_of, group_of, side_by_side
from logit_xl.tables.caveats import evidence_note, scenario_note
from logit_xl.tables.coefficients import coefficient_table, evidence_lines
from logit_xl.tables.contrasts import NOT_ESTIMABLE, effects_of, pairs_of
from logit_xl.tables.diagnostics import calibration_table
from logit_xl.tables.explanation import (
    comparison_sentence,
    findings_on,
    methods_paragraph,
    summary_sentence,
)
from logit_xl.tables.helper_notes import following_note, slope_note
from logit_xl.tables.methods import averaging_method, error_method, event_line
from logit_xl.tables.probabilities import average_limits, require_probabilities
from logit_xl.tables.schema import BLANK, Line, ResultTable
from logit_xl.tables.schemas import (
    EFFECTS,
    EXPLANATION,
    NOTES,
    PROBABILITIES,
    TESTS,
    Topic,
)
from logit_xl.tables.sharing.model import SharedModel
from logit_xl.tables.sharing.notes import (
    WITHHELD,
    can_show_size,
    shared_cautions,
    shared_notes,
    shared_rows_line,
)
from logit_xl.tables.sharing.values import shared_comparison, shared_values
from logit_xl.tables.statistics import statistics_table
from logit_xl.tables.term_tests import tests_table
from logit_xl.tables.vocabulary import level_of
from logit_xl.terms.specification import Variable

_NO_ANSWER = "The data cannot answer this."  # the refusal itself may quote a value
_RISK_GROUPS = 10


def _people(model: SharedModel) -> People:
    return people_of(model.fit.sample, model.fit.options)


def _note(*clauses: str) -> str:
    return "; ".join(filter(None, clauses))


def withheld_sentence(model: SharedModel) -> str:
    clusters = model.fit.options.cluster
    return (
        f"{WITHHELD}: the lowest and highest values, small counts, notes on single rows and the ROC chart."
        + (f" Each cluster of {quoted(clusters)} counts as one person." if clusters else "")
    )


def _coefficients(model: SharedModel) -> ResultTable:
    """Up to the limits. A standardized coefficient gives the predictor's SD, which one outlier can make."""
    fit, full = model.fit, coefficient_table(model.fit)
    cautions = [Line(f"Caution: {caution}", True) for caution in shared_cautions(fit)]
    footer: list[Line | str] = [
        event_line(fit),
        shared_rows_line(fit, model.own),
        *cautions,
        *evidence_lines(fit),
    ]
    schema = full.schema.without("standardized")
    return schema.of_columns({field.key: full.column(field.key) for field in schema.fields}, footer)


def _effects(model: SharedModel) -> ResultTable:
    fit, group, rows = model.fit, group_of(model.fit, None), []
    for variable in main_variables(fit):
        for effect in effects_of(fit, variable, group):
            if not effect.numbers:
                rows.append([variable.name, effect.change, *NOT_ESTIMABLE, _NO_ANSWER])
                continue
            if effect.levels:
                arms = [at_level(fit, variable, level) for level in effect.levels]
                following = following_note(fit, arms, group, with_values=False)
            else:
                following = slope_note(fit, variable, group, with_values=False)
            rows.append([variable.name, effect.change, *effect.numbers, _note(effect.doubts, following)])
    return EFFECTS.worded(level=level_of(fit)).of_rows(
        [dict(zip([f.key for f in EFFECTS.fields], row, strict=False)) for row in rows]
    )


def _averages(fit: Fit, scenarios: Sequence[Scenario], group: Group) -> Iterator[list[float | str]]:
    """Each scenario's mean, SE, limits and note."""
    try:
        found = average(fit, scenarios, group)
        require_probabilities(fit, found.mean)
    except NotEstimableError:
        if len(scenarios) == 1:
            yield ["not estimable", BLANK, BLANK, BLANK, _NO_ANSWER]
        else:
            yield from (row for scenario in scenarios for row in _averages(fit, [scenario], group))
        return
    numbers = np.column_stack([found.mean, found.se, *average_limits(fit, found)]).tolist()
    for scenario, row, evidence in zip(scenarios, numbers, evidence_for_averages(fit, found), strict=True):
        following = following_note(fit, [scenario], group, with_values=False)
        yield [*row, _note(scenario_note(fit, [scenario], group), evidence_note(fit, evidence), following)]


def _probabilities(model: SharedModel) -> ResultTable:
    """With no Min, Max or SD: the first two are single people's results."""
    fit, group, people, rows = model.fit, group_of(model.fit, None), _people(model), []
    for variable in main_variables(fit):
        values = shared_values(variable, people)
        scenarios = side_by_side(fit, [(change_of(variable, value),) for value in values])
        found = zip(values, _averages(fit, scenarios, group), strict=True)
        rows += [[variable.name, value, group.cases, *row] for value, row in found]
    schema = PROBABILITIES.without("sd", "min", "max").worded(level=level_of(fit))
    return schema.of_rows([dict(zip([f.key for f in schema.fields], row, strict=False)) for row in rows])


def _comparison(fit: Model, variable: Variable, base: float, value: float, group: Group) -> str:
    start, end = (at_level(fit, variable, level) for level in (base, value))
    try:
        (pair,) = pairs_of(fit, start, [end], group)
    except NotEstimableError:
        label = variable.column.label
        return f"For {variable.name}, the data cannot compare {label(value)} with {label(base)}."
    following = following_note(fit, [start, end], group, with_values=False)
    return comparison_sentence(fit, variable, (base, value), pair, following)


def _explanation(model: SharedModel) -> ResultTable:
    fit, people = model.fit, _people(model)
    rows = [(Topic.SUMMARY.value, summary_sentence(fit))]
    for variable in main_variables(fit):
        findings = findings_on(fit, variable, shared_comparison(variable, people), _comparison)
        rows += [(variable.name, text) for text in findings]
    rows += [(Topic.CAUTION.value, caution) for caution in shared_cautions(fit)]
    methods = methods_paragraph(fit, shared_rows_line(fit, model.own), error_method(fit, can_show_size(fit)))
    return EXPLANATION.of_rows(
        {"topic": topic, "text": text} for topic, text in [*rows, ("Methods", methods)]
    )


def _notes(model: SharedModel) -> ResultTable:
    fit = model.fit
    rows = [("Withheld", withheld_sentence(model))]
    rows += [("Refitted", model.differences)] * bool(model.differences)
    rows += [
        *shared_notes(fit, model.own),
        *((Topic.CAUTION.value, caution) for caution in shared_cautions(fit)),
    ]
    rows += [("Averages", averaging_method(fit))] * bool(fit.covariance)
    return NOTES.of_rows({"topic": topic, "text": text} for topic, text in rows)


def _calibration(model: SharedModel) -> ResultTable:
    people, is_event = _people(model), model.fit.sample.outcome == 1

    def joined(groups: Integers) -> Integers:
        """For each group, its line of the table, given each row's group."""
        lines, start = np.zeros(groups.max() + 1, dtype=np.intp), 0
        for end in range(1, len(lines)):
            parts = (groups >= start) & (groups < end), groups >= end
            if all(people.among(part & side) >= FEWEST for part in parts for side in (is_event, ~is_event)):
                lines[end:], start = lines[start] + 1, end
        return lines

    table = calibration_table(model.fit, _RISK_GROUPS, None, joined)
    rule = f"Groups are joined until each has {FEWEST} people with each outcome. The test uses them unjoined."
    return replace(table, footer=[rule, *table.footer])


def _tests(model: SharedModel) -> ResultTable:
    table = tests_table(model.fit, [])
    columns = list(table.columns)
    if not can_show_size(model.fit):
        columns[TESTS.place("denominator")] = [BLANK] * len(columns[0])
    return replace(table, columns=columns)


SHARED_TABLES: dict[str, Callable[[SharedModel], ResultTable]] = {
    "LOGIT_FIT": _coefficients,
    "AVG_EFFECT": _effects,
    "PROB_TABLE": _probabilities,
    "LOGIT_EXPLAIN": _explanation,
    "LOGIT_NOTES": _notes,
    "LOGIT_CALIBRATION": _calibration,
    "LOGIT_STATS": lambda model: statistics_table(model.fit, can_show_size(model.fit)),  # of the whole sample
    "LOGIT_TEST": _tests,
}
