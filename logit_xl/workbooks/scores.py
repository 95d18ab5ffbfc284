"""A list of people or cases, each with its probability beside its own columns."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from logit_xl.arrays import Mask
from logit_xl.cells.plain import given_rows
from logit_xl.cells.table import Table
from logit_xl.cells.values import Cell, ColumnLook
from logit_xl.errors import LogitError, counted, listed
from logit_xl.fitting.models import Fit
from logit_xl.functions.models import NamedModel, table_of
from logit_xl.questions.settling import Assumption
from logit_xl.scenarios.new_rows import read_new_rows
from logit_xl.scenarios.prediction import predict_rows
from logit_xl.tables.probabilities import OUTSIDE, row_predictions
from logit_xl.tables.sharing.notes import WITHHELD, shared_cautions, shared_notes
from logit_xl.tables.vocabulary import vocabulary_of
from logit_xl.workbooks.data_sheet import distinct_headers
from logit_xl.workbooks.description import DATA_SHEET, Book
from logit_xl.workbooks.report.assumptions import shared_assumptions
from logit_xl.workbooks.report.sheets import title_of


@np.errstate(all="ignore")
def describe_scores(
    model: NamedModel, rows: Any, origin: str | None = None, assumed: Sequence[Assumption] = ()
) -> Book:
    """A book whose data are `rows`, then LOGIT_PREDICT's estimate and limits, then a note.

    An outcome with several levels has an estimate for each, and no limits.
    """
    fit, table = model.fit.fitted, table_of(rows, "rows")
    models = list(map(fit.asking, fit.sample.levels.each)) if fit.sample.levels else [fit]
    shows = ("estimate", "lower", "upper") if fit.covariance and len(models) == 1 else ("estimate",)
    results = [row_predictions(one, table, show) for one in models for show in shows]
    numbers = np.column_stack([result.values[result.is_data] for result in results])
    missing = np.isnan(numbers)
    notes = list(_row_notes(models, table, missing))
    if missing[:, 0].all():
        raise LogitError("No row can be scored. ", table.place(None, 0), f" has the note: {notes[0]}.")
    header = distinct_headers([*table.names, *(result.label for result in results), "Note"])
    figures = np.where(missing, None, numbers.astype(object)).tolist()  # type: ignore[call-overload]
    amounts = [name for name, one in fit.variables.items() if one.levels is None]
    own_rows = given_rows(table, set(map(table.name, amounts)))[1:]
    lines = zip(own_rows, figures, notes, strict=True)
    data: list[list[Cell]] = [[*header], *([*own, *shown, note] for own, shown, note in lines)]
    added = [ColumnLook(number_formats=frozenset([vocabulary_of(fit).prediction_format]))] * len(results)
    looks = dict(zip(header, table.given.looks + added, strict=False))
    note = f"Trimmed from the list. {' '.join(table.notes)}" if table.notes else None
    book = Book(title_of(model), data, data_note=note, data_looks=looks)
    _about(book, fit, len(table), origin, assumed)
    return book


def _about(book: Book, fit: Fit, rows: int, origin: str | None, assumed: Sequence[Assumption]) -> None:
    """The sheet that says which model scored the list. Its readers may not see the rows that were fitted."""
    about = book.sheet("About", (20, 90))
    about.text(book.title, "title")
    if origin:
        about.text(origin, "note")
    about.text(f"The sheet {DATA_SHEET} has {counted(rows, 'row')}, each with its result on the right.")
    for caution in shared_cautions(fit):
        about.text(f"⚠ {caution}", "warning")
    shared_assumptions(about, assumed)
    about.heading("The model, and the rows that it was fitted to")
    about.cells(shared_notes(fit, fit), ["label", "text"])
    about.text(f"{WITHHELD} from this sheet. A report on the same model has the full notes.", "note")


def _row_notes(models: Sequence[Fit], table: Table, missing: Mask) -> Iterator[str | None]:
    """Why a row has no result, or why its result is a guess."""
    fit = models[0]
    values, unusable, new_levels = read_new_rows(fit, table)
    spans = {name: one.span for name, one in fit.variables.items() if one.levels is None}
    lacking = {
        name: np.isnan(column) & ~unusable[name] & ~new_levels[name] for name, column in values.items()
    }
    faults = {
        "A level that the model has not seen": new_levels,
        "Not a usable value": unusable,
        "Missing": lacking,
    }
    beyond = {
        name: ((values[name] < low) | (values[name] > high)).tolist() for name, (low, high) in spans.items()
    }
    limits = [np.isinf(predict_rows(one, values, len(table)).eta[0]) for one in models if fit.divergence]
    at_limit = [any(row) for row in zip(*limits, strict=True)]
    alike = "never had some of the outcomes" if fit.sample.levels else "all had the same outcome"
    for row, (has_none, *no_limits) in enumerate(missing.tolist()):
        if has_none:
            found = {fault: [name for name in values if rows[name][row]] for fault, rows in faults.items()}
            causes = (f"{fault}: {listed(names)}" for fault, names in found.items() if names)
            yield ". ".join(causes) or "The model cannot predict this row"
        elif at_limit and at_limit[row]:
            yield f"Not a certainty: the fitted rows like this one {alike}"
        elif names := [name for name, rows in beyond.items() if rows[row]]:
            yield f"{OUTSIDE.capitalize()}: {listed(names)}"
        else:
            yield "Too little evidence for an interval" if any(no_limits) else None
