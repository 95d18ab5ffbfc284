"""The rows that a model uses, with their outcome and weights, and an account of the rows left out."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

import numpy as np

from logit_xl.arrays import Floats, Integers, Mask
from logit_xl.cells.columns import Column
from logit_xl.cells.reading import Expected, typed_column
from logit_xl.cells.table import Table
from logit_xl.errors import LogitError, StrayTextError, listed, quoted
from logit_xl.language.conditions import Condition, evaluate, named_values
from logit_xl.language.model import ModelFormula
from logit_xl.language.options import Options
from logit_xl.terms.codes import refuse_codes
from logit_xl.terms.left_out import LeftOut, Reason, reasons_text
from logit_xl.terms.outcome import (
    Coding,
    any_of,
    code_outcome,
    event_values,
    is_measured,
    never_varies,
    usual_event,
)
from logit_xl.terms.outcome_levels import OutcomeLevels, code_levels
from logit_xl.terms.outcome_questions import not_an_amount
from logit_xl.terms.totals import refuse_total_rows

_GROUPINGS = (
    "strata",
    "psu",
    "cluster",
    "matched",
)  # the other options that name a column take it as numbers


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows used. A table row of trials appears twice: once for its events and once for the rest."""

    table: Table
    column: Callable[[str], Column]  # any column of the table, typed, with all its rows
    rows: Integers  # each sample row's place in the table
    counts: Floats  # the cases that each row stands for
    weights: Floats  # for fitting: they include the counts, and sum to the number of cases
    average_weights: Floats  # for averaging, on the same scale
    left_out: tuple[LeftOut, ...]
    trials: Floats | None = None  # in every row of the table
    outcome: Floats = field(default_factory=lambda: np.empty(0))
    coding: Coding | None = None
    levels: OutcomeLevels | None = None  # where the outcome has several
    condition: Condition | None = None  # that makes the event, in the model or from a list of values
    event: str = ""  # such as "chd = 1"
    _used: dict[str, Column] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def cases(self) -> float:
        return float(self.counts.sum())

    @property
    def rows_left_out(self) -> int:
        return sum(len(group.rows) for group in self.left_out)

    @property
    def rows_used(self) -> int:
        """How many of the table's rows are used, so a row of trials counts once."""
        return len(self.table) - self.rows_left_out

    @cached_property
    def _is_whole_table(self) -> bool:
        return len(self) == len(self.table) and not self.left_out and self.rows[-1] == len(self) - 1

    def used(self, name: str) -> Column:
        """A column in the sample's rows."""
        if name not in self._used:
            column = self.column(name)
            self._used[name] = (
                column if self._is_whole_table else replace(column, values=column.values[self.rows])
            )
        return self._used[name]


def column_reader(table: Table, options: Options, expected: dict[str, Expected]) -> Callable[[str], Column]:
    """A function that types a column when first used, so that a stray word in an unused one does no harm."""
    levels = dict(options.levels)
    kinds: dict[str | None, Expected] = dict.fromkeys(
        (options.strata, options.psu, options.cluster, options.matched, *levels), "either"
    )
    kinds.update(expected.items())
    numeric = (name for option, name in options.named_columns.items() if option not in _GROUPINGS)
    kinds.update(dict.fromkeys((*numeric, *options.replicates), "numbers"))
    if amount := next((name for name in levels if kinds[name] == "numbers"), None):
        raise LogitError(
            f"levels({amount}) makes a category of a column that is needed as numbers. Take it out."
        )

    @cache
    def read(name: str) -> Column:
        column = typed_column(table, name, options.missing_codes(name), kinds.get(name, "unknown"))
        column = replace(
            column, all_real=name in options.all_real, renumbered=table.saved.renumbered.get(name)
        )
        return column.ordered(levels[name]) if name in levels else column

    return read


def require_amounts(table: Table, column: Column, what: str, whole: bool = False) -> None:
    is_wrong = column.values < 0
    if whole:
        is_wrong |= column.values % 1 > 0
    if (wrong := np.flatnonzero(is_wrong)).size:
        rule = "whole numbers, and not negative" if whole else "zero or more, never negative"
        cell = table.place(column.name, wrong[0])
        raise LogitError(cell, f" holds {column.values[wrong[0]]:g}, but {what} must be {rule}.")


def select_rows(
    table: Table,
    column: Callable[[str], Column],
    needed: Sequence[str],
    options: Options,
    known: Mask | None = None,
    events: str | None = None,
) -> Sample:
    """The sample, less each row for the first reason that applies.

    `known` marks the rows with an outcome. `events` is the outcome, which `non-events` may be added to.
    """
    keep = np.ones(len(table), dtype=bool)
    left_out = []

    def leave(unwanted: Mask, reason: Reason, subject: str = "") -> None:
        if (rows := np.flatnonzero(unwanted & keep)).size:
            keep[rows] = False
            cells = Counter(map(table.raw(subject).shown, rows[:1000]) if reason is Reason.MISSING else ())
            left_out.append(LeftOut(reason, rows, subject, tuple(text for text, _ in cells.most_common())))

    if options.subpop:
        leave(evaluate(options.subpop, column) != 1, Reason.OUTSIDE_SUBPOPULATION, str(options.subpop))
    if known is not None:
        leave(~known, Reason.NO_OUTCOME)
    for name in dict.fromkeys([*needed, *options.columns, *options.complete]):
        if not column(name).complete:
            leave(np.isnan(column(name).values), Reason.MISSING, name)
    amounts = {}
    for what in ("counts", "trials", "weights", "average_weights"):
        if name := getattr(options, what):
            require_amounts(table, column(name), what.replace("_", " "), whole=what in ("counts", "trials"))
            amounts[what] = column(name).values
            if what != "average_weights":
                leave(amounts[what] == 0, Reason.ZERO, name)
    if events and (rest := options.non_events):
        for name, what in ((events, "events"), (rest, "non-events")):
            require_amounts(table, column(name), what, whole=True)
        amounts["trials"] = np.nansum([column(events).values, column(rest).values], axis=0)
        leave(amounts["trials"] == 0, Reason.ZERO, f"{events} + {rest}")
    if not keep.any():
        raise LogitError(f"No rows are left to use: {reasons_text(left_out)}.")
    rows = np.flatnonzero(keep)
    if "counts" in amounts and "trials" not in amounts:
        refuse_total_rows(table, rows, amounts["counts"][None, rows])
    counts = amounts["counts"][rows] if "counts" in amounts else np.ones(len(rows))
    sample = Sample(table, column, rows, counts, counts, counts, tuple(left_out), amounts.get("trials"))
    return _weighted(sample, options)


def _weighted(sample: Sample, options: Options) -> Sample:
    def scaled(name: str | None, otherwise: Floats) -> Floats:
        if name is None:
            return otherwise
        weights = sample.counts * sample.column(name).values[sample.rows]
        if not weights.any():
            raise LogitError(f"The weights in {quoted(name)} are zero in every row used.")
        return weights / weights.sum() * sample.cases

    weights = scaled(options.weights, sample.counts)
    return replace(sample, weights=weights, average_weights=scaled(options.average_weights, weights))


def _split_trials(sample: Sample, name: str, options: Options, trials: Floats) -> Sample:
    table, rows = sample.table, sample.rows
    require_amounts(table, sample.column(name), "events out of trials", whole=True)
    events, total = sample.used(name).values, trials[rows]
    if (over := np.flatnonzero(events > total)).size:
        cell = table.place(name, rows[over[0]])
        raise LogitError(cell, f" counts {events[over[0]]:g} events in only {total[over[0]]:g} trials.")
    refuse_total_rows(table, rows, sample.counts * np.array([total, events]))
    counts = (sample.counts * np.array([events, total - events])).T.ravel()
    some = counts > 0
    outcome = np.tile([1.0, 0.0], len(rows))[some]
    split = replace(sample, rows=np.repeat(rows, 2)[some], counts=counts[some], outcome=outcome)
    whole = options.trials or f"{name} + {options.non_events}"
    return replace(_weighted(split, options), event=f"{name} out of {whole}")


def expected_kinds(formula: ModelFormula, options: Options) -> dict[str, Expected]:
    atoms = [atom for term in formula.terms for atom in term]
    named = dict(options.references).keys() | dict(options.pools)
    kinds: dict[str, Expected] = {name: "either" for name in formula.predictors if name in named}
    kinds |= {atom.column: "numbers" for atom in atoms if atom.function or atom.power > 1}
    conditions = (one for one in (formula.outcome, options.subpop) if isinstance(one, Condition))
    compared = {part.column for one in conditions for part in one.comparisons if part.is_ordered}
    for name in compared - kinds.keys() - options.categories - set(options.columns):
        kinds[name] = "ordered"
    kinds |= {atom.column: "either" for atom in atoms if atom.function == "score"}
    return kinds | {atom.column: "either" for atom in atoms if atom.function == "factor"}


def _repeats(event: str, condition: Condition, column: Callable[[str], Column]) -> bool:
    """Whether the option `event` names just the values that the condition does."""
    name, *others = condition.columns
    if others or any(part.operator != "=" for part in condition.comparisons):
        return False
    return set(event_values(column(name), event)) == named_values(condition, column(name))


def _with_outcome(
    table: Table, formula: ModelFormula, options: Options, expected: dict[str, Expected]
) -> Sample:
    outcome = formula.outcome
    if isinstance(outcome, str) and (options.counts_events or is_measured(options)):
        expected = {outcome: "numbers", **expected}
    column = column_reader(table, options, expected)
    needed = [] if options.impute else formula.predictors
    if isinstance(outcome, Condition):
        if options.has_levels:
            raise LogitError(
                f"The outcome {outcome} is a condition, which has two values. Name the column alone, or take "
                f"out family={options.family}."
            )
        if options.counts_events or (options.event and not _repeats(options.event, outcome, column)):
            option = "event" if options.event else "trials" if options.trials else "non-events"
            raise LogitError(f"The outcome {outcome} is a condition, so take out the {option} option.")
        truth = evaluate(outcome, column)
        sample = select_rows(table, column, needed, options, known=~np.isnan(truth))
        return replace(sample, outcome=truth[sample.rows], condition=outcome, event=str(outcome))
    if outcome == options.non_events:
        raise LogitError(f"The option non-events names the outcome, {quoted(outcome)}. Name the other count.")
    sample = select_rows(table, column, [outcome, *needed], options, events=outcome)
    if options.event and len(values := event_values(column(outcome), options.event)) > 1:
        condition = any_of(outcome, labels := [column(outcome).label(value) for value in values])
        return replace(
            sample,
            outcome=evaluate(condition, sample.used),
            coding=Coding(options.event),
            condition=condition,
            event=f"{outcome} = {listed(labels, most=len(labels), last='or')}",
        )
    if sample.trials is not None:
        return _split_trials(sample, outcome, options, sample.trials)
    if is_measured(options):
        return replace(sample, outcome=sample.used(outcome).values, event=outcome)
    if options.has_levels:
        numbers, levels = code_levels(table, column(outcome), sample.rows, sample.counts, options)
        return replace(sample, outcome=numbers, levels=levels, event=outcome)
    coded, coding = code_outcome(
        table, column(outcome), sample.rows, sample.counts, sample.left_out, formula, options
    )
    return replace(sample, outcome=coded, coding=coding, event=f"{outcome} = {coding.event}")


def draw_sample(table: Table, formula: ModelFormula, options: Options) -> Sample:
    """The rows for a model. They are refused if a code for missing would plainly pass for an answer."""
    expected = expected_kinds(formula, options)
    try:
        sample = _with_outcome(table, formula, options, expected)
    except StrayTextError as error:
        name = error.column or ""
        if name == formula.outcome and is_measured(options):
            column = typed_column(table, name, options.missing_codes(name))
            raise not_an_amount(column, formula, usual_event(column.levels or ())) from None
        raise
    refuse_codes(table, sample.used, replace(formula, outcome=sample.condition or formula.outcome), options)
    return sample


def require_variation(sample: Sample) -> None:
    if sample.outcome.min() == sample.outcome.max():
        raise never_varies(f"The outcome ({sample.event}) is the same", sample.rows_used, sample.left_out)
