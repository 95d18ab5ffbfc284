"""The questions that an outcome raises when it is not what the family needs, with their ways on."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import compress, permutations, takewhile, zip_longest

import numpy as np

from logit_xl import limits
from logit_xl.arrays import Floats, Integers, Mask
from logit_xl.cells.columns import Column
from logit_xl.cells.far_values import Strength
from logit_xl.cells.labels import non_answers
from logit_xl.cells.reading import typed_column
from logit_xl.cells.scales import Basis, recognise
from logit_xl.cells.strays import as_missing
from logit_xl.cells.table import Table
from logit_xl.choices import Choice, typed_option
from logit_xl.errors import LogitError, Part, Question, counted, listed, quoted
from logit_xl.language.conditions import Comparison, Condition, typed_value
from logit_xl.language.model import ModelFormula
from logit_xl.language.option_reading import no_codes
from logit_xl.language.options import Options
from logit_xl.terms.headers import CATEGORY_HEADER, spaced

_TRIALS = re.compile(r"\b(n|m|total|tot|trials?|tested|exposed|size|at risk|attempts?|all|denom\w*)\b")
_NON_EVENTS = re.compile(
    r"^not?\b(?! *of\b)"
    r"|\b(lived|alive|living|well|healthy|stayed|lost|losses|absent|miss(es|ed)?|others?|rest)\b"
    r"|\b(non|surv|fail|neg|reject|unaffected|unsuccess)|controls?\b"
)
_MOST_OFFERED = 2  # columns for each option
_TOP_OF_SCALE = 10
_RARE_ROWS, _RARE_SHARE = 2, 0.01  # a level with no more than either may be a slip
_THIN_TAIL = 0.02  # of the rows
_MOST_SUGGESTED, _ROWS_PER_LEVEL = 12, 5
_USUAL_CODE = re.compile(r"-[1-9]|[89]|-?(9+[5-9]|77+|88+)")
_MOST_GROUPS = 100  # in a longer table, a column that is always larger is likelier to be an identifier


def _with_condition(formula: ModelFormula, sign: str, label: str, meaning: str) -> Choice:
    condition = Condition(((Comparison(formula.outcome_columns[0], sign, typed_value(label)),),))
    return Choice(str(replace(formula, outcome=condition)), meaning=meaning)


def _are_counts(values: Floats) -> bool:
    return bool(values.size and values.min() >= 0 and not (values % 1).any())


def _counting_choices(table: Table, column: Column, rows: Integers, options: Options) -> Iterator[Choice]:
    """Columns that may hold the trials, being never less than the events, or else the other cases."""
    events = column.values[rows]
    never_less: dict[str, float] = {}
    totals, rests = [], []
    for name in table.names:
        if name == column.name or name in options.columns:
            continue
        with suppress(LogitError):  # a column that cannot be read is not offered
            other = typed_column(table, name, options.missing_codes(name), "numbers")
            known = ~np.isnan(other.values[rows])
            own, counts = events[known], other.values[rows][known]
            if other.is_date or not _are_counts(counts) or (np.diff(counts) == 1).all():
                continue
            header = spaced(name)
            if _NON_EVENTS.search(header) or not np.ptp(own + counts):
                rests.append(name)
            if (counts >= own).all() and (counts > own).any():
                never_less[name] = counts.mean()
                totals += [name] * bool(_TRIALS.search(header) or not np.ptp(counts))
    is_rating = events.max() <= _TOP_OF_SCALE and len(events) > 3 * len(np.unique(events))
    if never_less and len(events) <= _MOST_GROUPS and not (totals or rests or is_rating):
        totals = [min(never_less, key=never_less.__getitem__)]
    for option, names, role in (("trials", totals, "the trials"), ("non-events", rests, "the other cases")):
        for name in names[:_MOST_OFFERED]:
            meaning = f"count events in {quoted(column.name)} and {role} in {quoted(name)}"
            yield Choice(options=typed_option(option, name), meaning=meaning)


def _are_rare(counts: Integers) -> Mask:
    return (counts <= max(_RARE_ROWS, _RARE_SHARE * counts.sum())) & (5 * counts <= counts.max())


def _is_mistyped(label: str, meant: str) -> bool:
    """Whether one word differs, and only by a letter or by their order. Type A is no slip for Type B."""
    words = [spaced(text).split() for text in (label, meant)]
    pairs = [pair for pair in zip_longest(*words, fillvalue="") if pair[0] != pair[1]]
    if len(pairs) != 1:
        return False
    typed, word = pairs[0]
    is_near = abs(len(typed) - len(word)) < 2 and SequenceMatcher(None, typed, word).ratio() >= 0.8
    return (
        len(word) > 2 and not re.search(r"\d|^[ivx]+$", word) and (is_near or sorted(typed) == sorted(word))
    )


def _rating_points(labels: list[str], counts: Integers) -> list[str]:
    """The run 1, 2, 3 and so on, if it is a rating scale. A count starts at 0, or thins out."""
    sizes = dict(zip(labels, counts, strict=True))
    points = list(takewhile(sizes.__contains__, map(str, range(1, _TOP_OF_SCALE + 2))))
    runs_on = {"0", str(len(points) + 2)} - {"9"}  # past a gap of one, as a sparse count may
    is_rating = 2 < len(points) <= _TOP_OF_SCALE and runs_on.isdisjoint(sizes)
    return points if is_rating and sizes[points[-1]] >= _THIN_TAIL * counts.sum() else []


def _non_answers(column: Column, labels: list[str], counts: Integers) -> list[str]:
    """The labels that mean no answer: by their words, or as codes, such as 9 beside 1 to 5."""
    if column.all_real or column.is_date:
        return []
    if column.levels is not None:
        return non_answers(labels)
    far = list(map(column.label, column.far.values)) if column.far else []
    if column.far and column.far.evidence is Strength.STRONG:
        return [label for label in labels if label in far]
    points = _rating_points(labels, counts)
    return [
        one for one in labels if _USUAL_CODE.fullmatch(one) and (one not in points if points else one in far)
    ]


def _slips(column: Column, labels: list[str], counts: Integers) -> list[str]:
    """The labels that are nearly a far commoner one, or are rare and alone keep the rest from a scale."""
    if column.all_real or column.is_date or column.scale or len(labels) > 2 * limits.OUTCOME_LEVELS:
        return []
    sizes, is_rare = dict(zip(labels, counts, strict=True)), _are_rare(counts)
    if column.levels is None:
        points = _rating_points(labels, counts)
        others = [label for label in labels if label not in points]
        return others if points and set(others) <= set(compress(labels, is_rare)) else []
    common = tuple(compress(labels, ~is_rare))
    if len(common) > 2 and recognise(common):
        return [label for label in compress(labels, is_rare) if not recognise((*common, label))]
    pairs = ((label, other) for label, other in permutations(labels, 2) if 4 * sizes[label] <= sizes[other])
    return list(dict.fromkeys(label for label, other in pairs if _is_mistyped(label, other)))


def stray_level(table: Table, column: Column, rows: Integers) -> Question | None:
    """The question about an outcome's levels that look like non-answers, or else like typing slips."""
    values, first, counts = np.unique(column.values[rows], return_index=True, return_counts=True)
    if len(values) > 2 * limits.OUTCOME_LEVELS:
        return None
    labels = list(map(column.label, values))
    codes = _non_answers(column, labels, counts)
    if not (strays := codes or _slips(column, labels, counts)):
        return None
    missing, at = replace(as_missing(column.name, strays), suggested=bool(codes)), labels.index(strays[0])
    more = f", and {counted(counts[at] - 1, 'more cell')} like it" * int(counts[at] > 1)
    advice = "" if missing.suggested else " If that is a slip, correct it."
    as_real = typed_option("missing", no_codes(table, column.name), column=column.name)
    return Question(
        (table.place(column.name, rows[first[at]]), f" holds {quoted(strays[0])}{more}.{advice}"),
        missing,
        Choice(options=as_real, meaning="take it as a level of the outcome"),
    )


def _families(column: Column, counts: Integers, may_suggest: bool) -> list[Choice]:
    """The families that keep every level, the likelier first."""
    if column.is_date or len(counts) > min(limits.OUTCOME_LEVELS, counts.sum() / _ROWS_PER_LEVEL):
        return []
    ordinal = Choice(options="family=ordinal", meaning="model every level of {}, from low to high")
    unordered = Choice(options="family=multinomial", meaning="model every level of {}, in no order")
    if column.levels is None:
        found = [unordered, ordinal] if CATEGORY_HEADER.search(spaced(column.name)) else [ordinal, unordered]
    elif not column.scale or (column.all_real and column.off_scale()):
        found = [unordered]
    elif column.scale.basis is Basis.CYCLE:
        found = [unordered, ordinal]
    else:
        found = [ordinal, unordered]
    has_two_real = len(counts) - _are_rare(counts).sum() <= 2 and not column.scale
    is_short = len(counts) <= _MOST_SUGGESTED
    found[0] = replace(found[0], suggested=bool(may_suggest and is_short and not has_two_real))
    return [replace(choice, columns=(column.name,)) for choice in found]


def too_many_values(
    table: Table, column: Column, rows: Integers, formula: ModelFormula, options: Options, event: float | None
) -> Question:
    """The question for an outcome with three values or more. `event` is the one that the options name."""
    values, first, counts = np.unique(column.values[rows], return_index=True, return_counts=True)
    labels = [column.label(value) for value in values[:50]]
    shown = listed(map(quoted, labels))
    problem = f"The outcome {quoted(column.name)} must have two values, but it has {len(values):,}: {shown}. "
    codes = _non_answers(column, labels, counts[: len(labels)])
    has_two_answers = len(values) - len(codes) == 2
    rarest = labels.index(codes[0]) if has_two_answers else int(np.argsort(-counts, kind="stable")[2])
    stray = column.label(values[rarest])
    cause: tuple[Part, ...] = (problem, table.place(None, rows[first[rarest]]), f" holds {quoted(stray)}.")
    if has_two_answers:
        return Question(cause, replace(as_missing(column.name, codes), suggested=True), column=column.name)
    may_keep_levels = event is None and options.allows_levels
    has_several = may_keep_levels and 3 < len(values) <= limits.OUTCOME_LEVELS
    if has_several and (question := stray_level(table, column, rows)):
        return question
    choices: list[Choice] = []
    advice, counting = " If that is a slip, correct it.", ""
    if event is None and column.levels is None and not column.is_date and _are_counts(values):
        choices += _counting_choices(table, column, rows, options)
        if not choices and (values[0] == 0 or values[-1] > _TOP_OF_SCALE):
            counting = " If it counts events, name the column of totals with the option trials=…."
    if may_keep_levels and not _slips(column, labels, counts[: len(labels)]):
        choices += _families(column, counts, may_suggest=not choices)
    elif event is None and not may_keep_levels and not _are_rare(counts)[rarest]:
        advice = " With these options it cannot have several levels."
    if len(values) > limits.OUTCOME_LEVELS and 2 * np.sort(counts)[-2:].sum() < counts.sum():  # no mere slips
        cause, advice = (problem.rstrip(),), ""
        if may_keep_levels and column.levels is None:
            choices.append(Choice(options="family=gaussian", meaning="model its average"))
    elif any(choice.suggested for choice in choices):
        cause, advice = (f"The outcome {quoted(column.name)} has {len(values)} levels: {shown}.",), ""
        if column.levels and not column.scale:
            advice = (
                f" If they have an order, use family=ordinal, and list them with levels({column.name})=…."
            )
    elif len(values) == 3 and values[rarest] != event:
        option = typed_option("missing", stray, column=column.name)
        choices.append(Choice(options=option, meaning="leave such rows out"))
    if event is None and column.levels is None:
        cut = column.label(values[len(values) // 2])
        choices.append(_with_condition(formula, ">=", cut, "make the higher values the event"))
    else:
        doubtful = {*codes, stray} if len(values) == 3 else codes
        last = next((label for label in reversed(labels) if label not in doubtful), labels[0])
        label = last if event is None else column.label(event)
        choices.append(_with_condition(formula, "=", label, "set one value against all the others"))
    return Question((*cause, advice, counting), *choices, column=column.name)


def not_an_amount(column: Column, formula: ModelFormula, event: str | None) -> Question:
    """The question for a linear regression of words. `event` is the level that is plainly one, if any is."""
    levels = column.levels or ()
    cause = (
        f"family=gaussian is a linear regression of an amount, but the outcome {quoted(column.name)} holds "
        f"{listed(map(quoted, levels))}."
    )
    linear = _with_condition(formula, "=", event or levels[-1], "fit a straight line to a probability")
    binomial = Choice(options="family=binomial", meaning="model its probability in the usual way")
    return Question(cause, *[binomial] * (len(levels) == 2), linear, column=column.name)
