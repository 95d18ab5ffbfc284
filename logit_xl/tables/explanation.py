"""The findings in plain sentences, which describe the model and claim no cause."""

from collections.abc import Callable, Iterator

import numpy as np

from logit_xl.errors import NotEstimableError, counted, listed
from logit_xl.estimands.defaults import main_variables
from logit_xl.estimands.pairs import Pair
from logit_xl.fitting.models import Fit, Model
from logit_xl.scenarios.helpers import helpers_of
from logit_xl.scenarios.scenario import Group, at_level, group_of
from logit_xl.tables.caveats import scenario_note, why_no_interval
from logit_xl.tables.contrasts import pairs_of
from logit_xl.tables.helper_notes import following_note
from logit_xl.tables.methods import averaging_method, error_method, rows_line
from logit_xl.tables.notes import cautions
from logit_xl.tables.schema import ResultTable
from logit_xl.tables.schemas import (
    EXPLANATION,
    Topic,
)
from logit_xl.tables.vocabulary import vocabulary_of
from logit_xl.terms.specification import Variable

_MOST_LEVELS = 8


def _amount(fit: Model, number: float) -> str:
    return vocabulary_of(fit).amount(fit, number)


def _typical_pair(variable: Variable) -> list[float]:
    """The quartiles, rounded to be easy to read."""
    for tail in (0.25, 0.05, 0):
        low, high = variable.quantiles(tail, 1 - tail)
        if low < high:
            places = max(1 - int(np.floor(np.log10(high - low))), -9)
            places = places if (variable.column.values % 1).any() else min(places, 0)
            return np.clip(np.round([low, high], places), *variable.span).tolist()
    return []


def _certainty(fit: Model, pair: Pair) -> str:
    """The end of a finding's sentence: its interval, or why it has none."""
    gap, interval = pair.difference(), f"{100 * fit.options.level:g}% interval"
    if shortfall := pair.test.evidence.shortfall:
        return f". The interval is withheld: {why_no_interval(fit, shortfall)}."
    if np.isnan(gap.lower):
        return "."
    if gap.lower * gap.upper > 0:
        low, high = sorted([abs(gap.lower), abs(gap.upper)])
        return f" ({interval} {_amount(fit, low)} to {_amount(fit, high)})."
    ends = f"{_amount(fit, abs(gap.lower))} lower to {_amount(fit, abs(gap.upper))} higher"
    return f", which may be chance ({interval} {ends})."


def comparison_sentence(
    fit: Model, variable: Variable, values: tuple[float, float], pair: Pair, following: str
) -> str:
    """The finding for a move between two values. `following` says which other columns move too."""
    (before, after), (base, value) = pair.means, map(variable.column.label, values)
    unit, points = vocabulary_of(fit).unit, vocabulary_of(fit).difference_unit
    sentence = (
        f"With {variable.name} at {value} for everyone, the model gives {_amount(fit, after)}{unit},"
        f" against {_amount(fit, before)}{unit} at {base}:"
        f" {_amount(fit, abs(after - before))}{points} {'higher' if after >= before else 'lower'}"
        f"{_certainty(fit, pair)}"
    )
    doubt = scenario_note(fit, [at_level(fit, variable, level) for level in values], group_of(fit, None))
    return " ".join(filter(None, [sentence, following, doubt and f"This {doubt}."]))


def _comparison(fit: Model, variable: Variable, base: float, value: float, group: Group) -> str:
    start, end = (at_level(fit, variable, level) for level in (base, value))
    try:
        (pair,) = pairs_of(fit, start, [end], group)
    except NotEstimableError as refusal:
        label = variable.column.label
        return f"For {variable.name}, {label(value)} cannot be compared with {label(base)}. {refusal}"
    return comparison_sentence(fit, variable, (base, value), pair, following_note(fit, [start, end], group))


def compared_values(variable: Variable) -> list[float]:
    """The values that the findings compare, each of the others with the first."""
    if variable.levels is not None:
        return [variable.reference, *(level for level in variable.levels if level != variable.reference)]
    return list(variable.span) if variable.two_valued else _typical_pair(variable)


def findings_on(
    fit: Model,
    variable: Variable,
    values: list[float],
    compare: Callable[[Model, Variable, float, float, Group], str],
) -> Iterator[str]:
    group = group_of(fit, None)
    for value in values[1 : _MOST_LEVELS + 1]:
        yield compare(fit, variable, values[0], value, group)
    if len(values) > _MOST_LEVELS + 1:
        yield f"AVG_EFFECT gives the other {counted(len(values) - _MOST_LEVELS - 1, 'level')}."


def summary_sentence(fit: Model) -> str:
    sample = fit.sample
    overall = _amount(fit, float(group_of(fit, None).shares @ sample.outcome))
    weighted = " (weighted)" if fit.options.weighted_by else ""
    found = vocabulary_of(fit).overall.format(amount=overall, outcome=sample.event)
    return (
        f"Of {counted(sample.cases, 'case')}, {found}{weighted}. Each comparison below leaves the other"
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


def explanation_table(fit: Fit) -> ResultTable:
    methods = methods_paragraph(fit, rows_line(fit), error_method(fit))
    rows = [(Topic.SUMMARY.value, summary_sentence(fit))]
    for variable in main_variables(fit):
        findings = findings_on(fit, variable, compared_values(variable), _comparison)
        rows += [(variable.name, text) for text in findings]
    rows += [(Topic.CAUTION.value, caution) for caution in cautions(fit)]
    return EXPLANATION.of_rows(
        {"topic": topic, "text": text} for topic, text in [*rows, ("Methods", methods)]
    )
