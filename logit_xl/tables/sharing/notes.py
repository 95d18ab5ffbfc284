"""What a shared workbook says about its model. Each line is made here, from names and large counts only."""

from collections.abc import Iterator

import numpy as np

from logit_xl.derived.search import helpers_of
from logit_xl.errors import listed, quoted
from logit_xl.estimands.people import FEWEST, people_of
from logit_xl.fitting.models import Fit
from logit_xl.language.conditions import Condition, named_values
from logit_xl.scenarios.refusals import describe
from logit_xl.tables.caveats import counted_unless_few
from logit_xl.tables.methods import error_method
from logit_xl.tables.notes import caution_records, columns_read, model_notes, reference_note

WITHHELD = f"Whatever would describe fewer than {FEWEST} people, or quote a row or a cell, is withheld"


def shared_cautions(fit: Fit) -> list[str]:
    return list(dict.fromkeys(caution.shared for caution in caution_records(fit)))


def shared_rows_line(fit: Fit, own: Fit) -> str:
    """The cases used, and one total for the rows that `own` leaves out, so that no small part shows."""
    used = counted_unless_few(fit.sample.cases, "case")
    line = f"The model was fitted to {used}."
    if not own.sample.left_out:
        return line
    rows = counted_unless_few(own.sample.rows_left_out, "row")
    return f"{line} Missing values or the options left out {rows}."


def can_show_size(fit: Fit) -> bool:
    """Whether the design's size may be given. Less the cases used, it could count a few who were left out."""
    options = fit.options
    return not (options.is_survey and fit.sample.left_out) or bool(options.psu or options.replicates)


def _can_be_quoted(condition: Condition, fit: Fit) -> bool:
    """Whether no value in it picks out a few rows, as `name <> Jo Smith` or `pay < 987654` would."""
    for part in condition.comparisons:
        column = fit.sample.column(part.column)
        for value in named_values(Condition(((part,),)), column):
            below, at, above = (np.sum(np.sign(column.values - value) == side) for side in (-1, 0, 1))
            is_round = column.is_date or float(f"{value:.3g}") == value
            if at < FEWEST and not (part.is_ordered and is_round and min(below, above) >= FEWEST):
                return False
    return True


def _option_notes(fit: Fit) -> Iterator[tuple[str, str]]:
    """Notes on the options: not as typed, since a code for missing or a condition may quote a cell."""
    options = fit.options
    if subpop := options.subpop:
        columns = listed(map(quoted, subpop.columns))
        which = f"where {subpop}" if _can_be_quoted(subpop, fit) else f"that meet a condition on {columns}"
        yield "Subpopulation", f"Only the rows {which} are used."
    if design := [f"{option}={name}" for option, name in options.named_columns.items()]:
        yield "Design", "; ".join(design)
    if options.missing:
        yield "Missing values", "Codes for missing values were given in the options."


def shared_notes(fit: Fit, own: Fit) -> list[tuple[str, str]]:
    """Topics and notes on `fit`, which is `own` or a refit of it."""
    people, sample = people_of(fit.sample, fit.options), own.sample
    rows = [*model_notes(fit, shared_rows_line(fit, own)), *_option_notes(fit)]
    gaps = [name for name in columns_read(own) if np.isnan(sample.column(name).values).sum() >= FEWEST]
    if gaps:
        rows.append(("Left out", f"Values are missing in {listed(map(quoted, gaps), most=30)}."))
    for variable in fit.variables.values():
        if variable.levels and people.among(variable.column.values == variable.reference) >= FEWEST:
            rows.append(reference_note(variable))
    rows += [("Columns", note) for note in fit.notes]
    rows += [("Helper column", f"{describe(rule)}.") for rule in helpers_of(fit).rules]
    if people.among(np.ones(len(fit.sample), dtype=bool)) >= FEWEST:
        rows.append(("Standard errors", error_method(fit, can_show_size(fit))))
    return rows
