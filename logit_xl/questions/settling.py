"""The model and options that a table can be fitted with, once each suggestion about it is taken."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from logit_xl.cells.table import Table
from logit_xl.choices import Choice
from logit_xl.errors import LogitError, Question, meaning_of
from logit_xl.language.option_reading import read_options
from logit_xl.language.option_text import split_options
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
    roles.spare_weights,
    gaps.unreadable_outcome,
    roles.matched_sets,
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
    """A suggestion that was taken. The question's choices are edits to what the user typed."""

    question: Question
    taken: Choice
    more: tuple[str, ...] = ()  # other columns for which the same was assumed

    @property
    def instead(self) -> Choice | None:
        return next((choice for choice in self.question.choices if not choice.suggested), None)

    @property
    def cause(self) -> str:
        if isinstance(self.question, Unwanted):
            return self.question.causes[-1 if self.more or self.taken.columns[1:] else 0]
        return f"For example: {self.question.cause}" if self.more else self.question.cause

    def __str__(self) -> str:
        return f"We chose to {meaning_of(replace(self.taken, columns=self.taken.columns + self.more))}."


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


def _merged(assumed: list[Assumption]) -> Iterator[Assumption]:
    """The assumptions, with one for all the columns that were treated alike for one reason."""
    alike: dict[object, list[Assumption]] = {}
    for one in assumed:
        reason = one.question.causes if isinstance(one.question, Unwanted) else one.taken.terms
        alike.setdefault((one.taken.meaning, reason), []).append(one)
    for first, *rest in alike.values():
        names = dict.fromkeys(name for one in rest for name in one.taken.columns)
        yield replace(first, more=tuple(name for name in names if name not in first.taken.columns))


def _is_only_about(one: Assumption, columns: set[str]) -> bool:
    return bool(one.taken.columns) and columns.issuperset(one.taken.columns)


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
    kept = [one for one in assumed if one.taken.terms.startswith("-") or not _is_only_about(one, gone)]
    final = reduce(Draft.after, (one.taken for one in kept), first)
    return Settled(final.model, final.options_text, tuple(_merged(kept)))
