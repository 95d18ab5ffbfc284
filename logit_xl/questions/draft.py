"""A model and options on their way to a fit, with what the questions need to know of the rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.cells.columns import Column
from logit_xl.cells.table import Table
from logit_xl.choices import Choice
from logit_xl.errors import LogitError, Question
from logit_xl.imputation.copies import blanks_in, completed
from logit_xl.language.model import Atom, ModelFormula, read_terms
from logit_xl.language.option_reading import read_options
from logit_xl.language.option_text import edited, split_options
from logit_xl.language.options import Options
from logit_xl.terms.choosing import named_in, read_model, why_no_data
from logit_xl.terms.codes import amounts_in
from logit_xl.terms.edits import keeping_first, leaving_out
from logit_xl.terms.outcome import is_measured
from logit_xl.terms.sample import Sample, column_reader, draw_sample, expected_kinds


class Unwanted(Question):
    """Columns that are best left out. `causes` are the reason for one column, and for several."""

    def __init__(self, table: Table, model: str, names: Sequence[str], causes: tuple[str, ...]) -> None:
        super().__init__(causes[0], leaving_out(model, names), *keeping_first(table, model, names))
        self.causes = causes


@dataclass(frozen=True, eq=False)
class Draft:
    table: Table
    typed: str  # the user's own model, with a ~ so that terms can be added
    model: str
    options_text: str

    def after(self, choice: Choice) -> "Draft":
        model, options = edited(replace(choice, model=self.model), self.model, self.options_text)
        return replace(self, model=model or self.model, options_text=options)

    @cached_property
    def options(self) -> Options:
        return read_options(split_options(self.options_text), self.table)

    @cached_property
    def formula(self) -> ModelFormula:
        """The model before any column is judged."""
        outcome, scanner, others = read_model(self.model, self.table, self.options)
        return ModelFormula(
            outcome, read_terms(scanner, others, lambda one: not why_no_data(self.table, one))
        )

    @cached_property
    def plain(self) -> list[str]:
        """The predictors that a minus would take out whole, since no function or product holds them."""
        held = {atom.column for term in self.formula.terms for atom in term if term != (Atom(atom.column),)}
        return [name for name in self.formula.predictors if name not in held]

    @cached_property
    def optional(self) -> list[str]:
        """The predictors that may be left out, since the user did not name them."""
        named = named_in(self.typed, self.table, self.options)
        return [name for name in self.plain if name not in named]

    @cached_property
    def column(self) -> Callable[[str], Column]:
        return column_reader(self.table, self.options, expected_kinds(self.formula, self.options))

    @cached_property
    def amounts(self) -> list[str]:
        """The predictors that are not categories."""
        found = amounts_in(self.formula, self.table, self.column)
        return [name for name in found if name not in self.options.categories]

    @cached_property
    def answered(self) -> Sample:
        """The rows that have an outcome, whatever predictors they lack."""
        try:
            return draw_sample(self.table, ModelFormula(self.formula.outcome, ()), self.options)
        except Question as question:
            choices = map(self._with_typed_terms, question.choices)
            raise Question(question.about, *choices, column=question.column) from None

    def _with_typed_terms(self, choice: Choice) -> Choice:
        """A choice of another outcome, which keeps the user's own terms."""
        if not choice.model:
            return choice
        new, typed = (read_model(one, self.table, self.options)[1] for one in (choice.model, self.typed))
        return replace(choice, model=f"{new.text[: new.at]} {typed.rest}")

    @cached_property
    def sample(self) -> Sample:
        """The rows used. Under the option impute, one completed copy stands for them all."""
        sample = draw_sample(self.table, self.formula, self.options)
        if self.options.impute and blanks_in(self.formula, sample):
            return completed(self.formula, sample, self.options, 1, self.options.seed)[0].sample
        return sample

    def cases_by_outcome(self, sample: Sample) -> Floats:
        """Each row's cases: in a line for each outcome, the event being second, or in one for an amount."""
        if is_measured(self.options):
            return sample.counts[None]
        outcomes = np.arange(len(sample.levels.labels) if sample.levels else 2)
        return sample.counts * (sample.outcome == outcomes[:, None])

    @cached_property
    def rarer(self) -> float:
        """The cases outside the commonest outcome, which limit how many terms can be estimated."""
        sizes = np.sort(self.cases_by_outcome(self.sample).sum(axis=1))
        equations = len(sizes) - 1 if self.options.family == "multinomial" else 1
        return float(sizes[: max(1, len(sizes) - 1)].sum()) / equations

    @cached_property
    def unsettled(self) -> list[str]:
        """The optional predictors that no answer has yet kept, or made a category."""
        kept = named_in(self.model, self.table, self.options) | self.options.categories
        return [name for name in self.optional if name not in kept]

    def leave_out(self, names: Sequence[str], *causes: str) -> Question | None:
        """The suggestion to leave these columns out, if there are any."""
        return Unwanted(self.table, self.typed, names, causes) if names else None

    def instead_of(self, refusal: LogitError) -> Question | None:
        """The suggestion to leave out the column that a refusal is about, where it has no other."""
        if isinstance(refusal, Question) and refusal.suggested:
            return None
        if refusal.column is None or refusal.column not in self.optional:
            return None
        cause = refusal.cause if isinstance(refusal, Question) else str(refusal)
        others = (choice for choice in refusal.choices if choice.meaning and not choice.terms)
        return Question(cause, leaving_out(self.typed, [refusal.column]), *others)
