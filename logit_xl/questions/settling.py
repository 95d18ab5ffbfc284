"""The model and options that a table can be fitted with, once each suggestion about it is taken."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from logit_xl.cells.table import Table
from logit_xl.choices import Choice
from logit_xl.errors import LogitError, Question
from logit_xl.language.options import read_options, split_options
from logit_xl.questions import fitted, gaps, leaks, levels, roles
from logit_xl.questions.draft import Draft, Unwanted
from logit_xl.terms.choosing import read_model, with_terms

Stage = Callable[[Draft], Question | None]

# Each is asked until it has no more to ask. The order matters: a later one judges the rows that are left.
_STAGES: tuple[Stage, ...] = (
    roles.survey_records,
    roles.row_labels,
    roles.without_headers,
    roles.sampling_columns,
    gaps.unreadable_outcome,
    roles.repeated_identifiers,
    gaps.unreadable_predictors,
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


@dataclass(frozen=True)
class Assumption:
    """A question whose suggestion was taken. Its choices are edits to what the user typed."""

    question: Question
    taken: Choice

    @property
    def instead(self) -> Choice | None:
        return next((choice for choice in self.question.choices if not choice.suggested), None)

    def __str__(self) -> str:
        return f"We chose to {self.taken.meaning}."


@dataclass(frozen=True)
class Settled:
    model: str | None
    options: str
    assumptions: tuple[Assumption, ...] = ()


def _question(stage: Stage, draft: Draft) -> Question | None:
    try:
        return stage(draft)
    except LogitError as refusal:
        question = draft.instead_of(refusal) or refusal
        if not isinstance(question, Question):
            raise
        return question


def _merged(assumed: list[Assumption], model: str) -> list[Assumption]:
    """The assumptions, with one for all the columns that are left out for one reason."""
    merged: dict[object, Assumption] = {}
    for one in assumed:
        question = one.question
        if not isinstance(question, Unwanted):
            merged[question] = one
            continue
        if (earlier := merged.get(question.causes)) and isinstance(earlier.question, Unwanted):
            question = Unwanted(model, [*earlier.question.names, *question.names], question.causes)
        merged[question.causes] = Assumption(question, question.choices[0])
    return list(merged.values())


@np.errstate(all="ignore")
def settle(table: Table, model: str | None, options: str, strict: bool = False) -> Settled:
    """Takes each suggestion, and raises a question that has none. `strict` takes none, as in a formula."""
    if strict:
        return Settled(model, options)
    outcome, scanner, _ = read_model(model, table, read_options(split_options(options), table))
    typed = with_terms(model, outcome, bool(scanner.rest))
    first = draft = Draft(table, typed, typed, options)
    assumed: list[Assumption] = []
    for stage in _STAGES:
        while question := _question(stage, draft):
            choice = question.suggested
            if not choice or any(choice.added == earlier.taken.added for earlier in assumed):
                raise question
            assumed.append(Assumption(question, choice))
            draft = draft.after(choice)
    if not assumed:
        return Settled(model, options)
    # What was assumed about a column no longer matters once it is left out.
    gone = set(first.formula.predictors) - {*draft.formula.predictors, *draft.options.columns}
    kept = [one for one in assumed if one.question.column not in gone or one.taken.terms.startswith("-")]
    kept = _merged(kept, typed)
    final = reduce(Draft.after, (one.taken for one in kept), first)
    return Settled(final.model, final.options_text, tuple(kept))
