"""The model and options that a table can be fitted with, once each question about it is answered."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from logit_xl.cells.table import Table
from logit_xl.choices import Choice
from logit_xl.errors import LogitError, Question
from logit_xl.language.options import edited, read_options, split_options
from logit_xl.questions import fitted, gaps, leaks, levels, roles
from logit_xl.questions.draft import Draft, Unwanted
from logit_xl.terms.choosing import read_model, with_terms

# Each is asked until it has no more to ask. The order matters: a later one judges the rows that are left.
_STAGES: tuple[Callable[[Draft], Question | None], ...] = (
    roles.survey_records,
    roles.row_labels,
    roles.without_headers,
    roles.sampling_columns,
    roles.repeated_identifiers,
    gaps.unreadable,
    roles.free_text,
    roles.follow_up_times,
    gaps.missing_codes,
    gaps.costly_blanks,
    gaps.constants,
    levels.group_codes,
    levels.rare_levels,
    leaks.giveaways,
    fitted.by_fitting,
)

Answer = tuple[LogitError, Choice]
Ask = Callable[[LogitError], Choice | None]


@dataclass(frozen=True)
class Assumption:
    question: Question
    taken: Choice
    instead: Choice | None  # as an edit to what the user typed

    def __str__(self) -> str:
        return f"We chose to {self.taken.meaning}."


@dataclass(frozen=True)
class Settled:
    model: str | None
    options: str
    assumptions: tuple[Assumption, ...] = ()


Answerer = Callable[[Table, str | None, str], Settled]


def as_given(_: Table, model: str | None, options: str) -> Settled:
    """Assumes nothing, as a formula does."""
    return Settled(model, options)


def _answer(refusal: LogitError, ask: Ask | None) -> Choice:
    suggested = refusal.suggested if isinstance(refusal, Question) else None
    if choice := suggested or (ask and refusal.choices and ask(refusal)):
        return choice
    raise refusal


def _first_draft(table: Table, model: str | None, options: str, ask: Ask | None) -> Draft:
    try:
        outcome, scanner, _ = read_model(model, table, read_options(split_options(options), table))
    except LogitError as refusal:
        if not ask or not refusal.choices:
            raise
        return _first_draft(table, *edited(_answer(refusal, ask), model, options), ask)
    typed = with_terms(model, outcome, bool(scanner.rest))
    return Draft(table, typed, typed, options)


def _question(stage: Callable[[Draft], Question | None], draft: Draft) -> LogitError | None:
    try:
        return stage(draft)
    except LogitError as refusal:
        return draft.instead_of(refusal) or refusal


def _merged(answers: list[Answer], model: str) -> list[Answer]:
    """The answers, with one for all the columns that are left out for one reason."""
    merged: dict[object, Answer] = {}
    for question, choice in answers:
        key = question.causes if isinstance(question, Unwanted) else question
        if (
            key in merged
            and isinstance(earlier := merged[key][0], Unwanted)
            and isinstance(question, Unwanted)
        ):
            both = Unwanted(model, [*earlier.names, *question.names], earlier.causes)
            merged[key] = both, both.choices[0]
        else:
            merged[key] = question, choice
    return list(merged.values())


def _assumption(question: Question, taken: Choice, typed: str) -> Assumption:
    other = next((choice for choice in question.choices if choice is not taken), None)
    return Assumption(question, taken, replace(other, model=typed) if other and other.terms else other)


@np.errstate(all="ignore")
def settle(table: Table, model: str | None, options: str, ask: Ask | None = None) -> Settled:
    """Takes each suggestion. A question that has none is put to `ask`, or else raised."""
    first = draft = _first_draft(table, model, options, ask)
    answers: list[Answer] = []
    for stage in _STAGES:
        while question := _question(stage, draft):
            choice = _answer(question, ask)
            if choice.added and any(choice.added == earlier.added for _, earlier in answers):
                raise question
            answers.append((question, choice))
            draft = draft.after(choice)
    if not answers and not ask:
        return Settled(model, options)
    # What was assumed about a column no longer matters once it is left out.
    gone = set(first.formula.predictors) - {*draft.formula.predictors, *draft.options.columns}
    answers = [(one, choice) for one, choice in answers if one.column not in gone or choice.terms[:1] == "-"]
    answers = _merged(answers, first.model)
    final = reduce(Draft.after, (choice for _, choice in answers), first)
    assumed = ((one, choice) for one, choice in answers if isinstance(one, Question) and choice.suggested)
    return Settled(final.model, final.options_text, tuple(_assumption(*one, first.model) for one in assumed))
