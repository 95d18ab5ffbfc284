"""The findings in plain sentences, which describe the model and claim no cause."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from logit_xl.derived.search import helpers_of
from logit_xl.errors import NotEstimableError, counted, listed, quoted
from logit_xl.estimands.contrasts import Pair, level_effects
from logit_xl.estimands.defaults import compared_values, main_variables, outcomes_to_compare
from logit_xl.estimands.imputed import effect_in_complete_rows
from logit_xl.estimands.intervals import Estimate
from logit_xl.estimands.odds import log_odds_ratio
from logit_xl.estimands.outcomes import outcome_of
from logit_xl.fitting.matched import MatchedFit
from logit_xl.fitting.models import Fit, Model
from logit_xl.products import dot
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


def _widest_pair(fit: Model, variable: Variable, values: tuple[float, float]) -> Pair | str:
    """The comparison. Of an unordered outcome's levels, it is for the one that moves most."""
    models = outcomes_to_compare(fit)
    pairs = (level_effects(model, variable, values, group_of(fit, None))[0] for model in models)
    return max(pairs, key=lambda pair: -1 if isinstance(pair, str) else float(np.ptp(pair.means)))


def _finding(fit: Model, variable: Variable, values: tuple[float, float], with_values: bool) -> str:
    """The sentences for a move between two values."""
    group, words, (base, value) = group_of(fit, None), vocabulary_of(fit), map(variable.column.label, values)
    pair = _widest_pair(fit, variable, values)
    if isinstance(pair, str):
        if with_values:
            return f"For {variable.name}, {value} cannot be compared with {base}. {pair}"
        return f"For {variable.name}, the data cannot compare {value} with {base}."
    (before, after), amount = pair.means, partial(words.amount, fit)
    which = f" for {quoted(pair.fit.asked)}" if pair.fit.asked else ""
    sentence = (
        f"With {variable.name} at {value} for everyone, the model gives {amount(after)}{words.unit}{which},"
        f" against {amount(before)}{words.unit} at {base}:"
        f" {amount(abs(after - before))}{words.difference_unit} {'higher' if after >= before else 'lower'}"
        f"{_certainty(fit, pair.difference())}"
    )
    if plain := effect_in_complete_rows(pair.fit, variable, values, None):
        way = "higher" if plain.value >= 0 else "lower"
        sentence += f" The complete rows alone give {amount(abs(plain.value))} {way}."
    arms = [at_level(fit, variable, level) for level in values]
    following, doubt = following_note(fit, arms, group, with_values), scenario_note(fit, arms, group)
    return " ".join(filter(None, [sentence, following, doubt and f"This {doubt}."]))


def _finding_within_sets(fit: Fit, variable: Variable, values: tuple[float, float], _: bool) -> str:
    base, value = map(variable.column.label, values)
    try:
        found = log_odds_ratio(fit, variable, values)
    except NotEstimableError as refusal:
        return f"For {variable.name}, {value} cannot be compared with {base}. {refusal}"
    ratio, lower, upper = (f"{np.exp(number):#.3g}".rstrip(".") for number in (found.value, *found.limits))
    doubt = ", which may be chance" * bool(found.limits[0] * found.limits[1] <= 0)
    return (
        f"With {variable.name} at {value}, the odds are {ratio} times those at {base} in the same set{doubt}"
        f" ({level_of(fit)}% interval {lower} to {upper})."
    )


def _summary(fit: Model) -> str:
    sample, words = fit.sample, vocabulary_of(fit)
    if isinstance(fit, MatchedFit):
        return (
            f"In {counted(fit.sets, 'matched set')}, {counted(sample.outcome.sum(), 'row')} with"
            f" {sample.event} are compared with {sample.cases - sample.outcome.sum():,.0f} without. Matching"
            " hides how common that is, so the findings are odds ratios, and not probabilities."
        )
    shares, weighted = group_of(fit, None).shares, " (weighted)" if fit.options.weighted_by else ""
    if levels := sample.levels:
        sizes = zip(levels.labels, outcome_of(fit).sizes(sample, shares), strict=True)
        each = [f"{quoted(label)} for {words.amount(fit, size)}{words.unit}" for label, size in sizes]
        found = f"{sample.event} is {listed(each, most=len(each))}"
    else:
        found = words.overall.format(
            amount=words.amount(fit, dot(shares, sample.outcome)), outcome=sample.event
        )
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
    averaging = (
        " Each average sets a predictor to one value for every row and averages the model's predictions"
        " (marginal standardisation)."
    ) * (not fit.options.matched)
    return (
        f"We fitted a {vocabulary_of(fit).name} regression of {fit.sample.event} on"
        f" {listed(formula.predictors, most=30) or 'an intercept alone'} ({formula}). {about_rows}"
        f" {about_errors}{averaging} {averaging_method(fit)}"
    )


def explanation_of(
    fit: Fit, values_of: _Compared, doubts: Iterable[str], methods: str, with_values: bool
) -> ResultTable:
    """The summary, each predictor's later values against its first, and then these cautions and methods."""
    rows = [(Topic.SUMMARY.value, _summary(fit))]
    finding = _finding_within_sets if fit.options.matched else _finding
    for variable in main_variables(fit):
        values = values_of(variable)
        for value in values[1 : _MOST_LEVELS + 1]:
            rows.append((variable.name, finding(fit, variable, (values[0], value), with_values)))
        if (more := len(values) - _MOST_LEVELS - 1) > 0:
            rows.append((variable.name, f"AVG_EFFECT gives the other {counted(more, 'level')}."))
    rows += [(Topic.CAUTION.value, caution) for caution in doubts]
    return by_topic(EXPLANATION, [*rows, (Topic.METHODS.value, methods)])


def explanation_table(fit: Fit) -> ResultTable:
    methods = methods_paragraph(fit, rows_line(fit), error_method(fit))
    return explanation_of(fit, compared_values, cautions(fit), methods, with_values=True)
