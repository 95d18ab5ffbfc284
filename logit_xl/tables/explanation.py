"""The findings in plain sentences, which describe the model and claim no cause."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from logit_xl.derived.search import helpers_of
from logit_xl.errors import counted, listed
from logit_xl.estimands.contrasts import level_effects
from logit_xl.estimands.defaults import compared_values, main_variables
from logit_xl.estimands.intervals import Estimate
from logit_xl.fitting.models import Fit, Model
from logit_xl.scenarios.scenario import at_level, group_of
from logit_xl.tables.caveats import scenario_note, why
from logit_xl.tables.helper_notes import following_note
from logit_xl.tables.methods import averaging_method, error_method, rows_line
from logit_xl.tables.notes import cautions
from logit_xl.tables.schema import ResultTable
from logit_xl.tables.schemas import EXPLANATION, Topic, by_topic
from logit_xl.tables.vocabulary import level_of, vocabulary_of
from logit_xl.terms.specification import Variable

_MOST_LEVELS = 8
_Compared = Callable[[Variable], list[float]]


def _certainty(fit: Model, gap: Estimate) -> str:
    """The end of a finding's sentence: its interval, or why it has none."""
    (lower, upper), amount = gap.limits, partial(vocabulary_of(fit).amount, fit)
    if shortfall := gap.test.evidence.shortfall:
        return f". The interval is withheld: {why(fit, shortfall)}."
    if np.isnan(lower):
        return "."
    if lower * upper > 0:
        low, high = sorted([abs(lower), abs(upper)])
        return f" ({level_of(fit)}% interval {amount(low)} to {amount(high)})."
    ends = f"{amount(abs(lower))} lower to {amount(abs(upper))} higher"
    return f", which may be chance ({level_of(fit)}% interval {ends})."


def _finding(fit: Model, variable: Variable, values: tuple[float, float], with_values: bool) -> str:
    """The sentences for a move between two values."""
    group, words, (base, value) = group_of(fit, None), vocabulary_of(fit), map(variable.column.label, values)
    (pair,) = level_effects(fit, variable, values, group)
    if isinstance(pair, str):
        if with_values:
            return f"For {variable.name}, {value} cannot be compared with {base}. {pair}"
        return f"For {variable.name}, the data cannot compare {value} with {base}."
    (before, after), amount = pair.means, partial(words.amount, fit)
    sentence = (
        f"With {variable.name} at {value} for everyone, the model gives {amount(after)}{words.unit},"
        f" against {amount(before)}{words.unit} at {base}:"
        f" {amount(abs(after - before))}{words.difference_unit} {'higher' if after >= before else 'lower'}"
        f"{_certainty(fit, pair.difference())}"
    )
    arms = [at_level(fit, variable, level) for level in values]
    following, doubt = following_note(fit, arms, group, with_values), scenario_note(fit, arms, group)
    return " ".join(filter(None, [sentence, following, doubt and f"This {doubt}."]))


def _summary(fit: Model) -> str:
    sample, words = fit.sample, vocabulary_of(fit)
    overall = words.amount(fit, float(group_of(fit, None).shares @ sample.outcome))
    weighted = " (weighted)" if fit.options.weighted_by else ""
    found = words.overall.format(amount=overall, outcome=sample.event)
    rate = f"Of {counted(sample.cases, 'case')}, {found}{weighted}."
    if not fit.variables:
        return f"{rate} The model has no predictors."
    return (
        f"{rate} Each comparison below leaves the other"
        f" predictors as observed{', unless it says otherwise' * bool(helpers_of(fit))}. It is an association"
        " in these data, and need not be what a real change would bring."
    )


def methods_paragraph(fit: Fit, about_rows: str, about_errors: str) -> str:
    formula = fit.formula
    return (
        f"We fitted a {vocabulary_of(fit).name} regression of {fit.sample.event} on"
        f" {listed(formula.predictors, most=30) or 'an intercept alone'} ({formula}). {about_rows}"
        f" {about_errors} Each average sets a predictor to one value for every row and averages the"
        f" model's predictions (marginal standardisation). {averaging_method(fit)}"
    )


def explanation_of(
    fit: Fit, values_of: _Compared, doubts: Iterable[str], methods: str, with_values: bool
) -> ResultTable:
    """The summary, each predictor's later values against its first, and then these cautions and methods."""
    rows = [(Topic.SUMMARY.value, _summary(fit))]
    for variable in main_variables(fit):
        values = values_of(variable)
        for value in values[1 : _MOST_LEVELS + 1]:
            rows.append((variable.name, _finding(fit, variable, (values[0], value), with_values)))
        if (more := len(values) - _MOST_LEVELS - 1) > 0:
            rows.append((variable.name, f"AVG_EFFECT gives the other {counted(more, 'level')}."))
    rows += [(Topic.CAUTION.value, caution) for caution in doubts]
    return by_topic(EXPLANATION, [*rows, (Topic.METHODS.value, methods)])


def explanation_table(fit: Fit) -> ResultTable:
    methods = methods_paragraph(fit, rows_line(fit), error_method(fit))
    return explanation_of(fit, compared_values, cautions(fit), methods, with_values=True)
