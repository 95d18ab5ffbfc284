"""logit-xl predict"""

from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from logit_xl.cli.options import FILE, DataFlags, model_options, output_options, source_options, workbook_path
from logit_xl.cli.questions import show_assumptions, strict_option
from logit_xl.cli.refusals import worded
from logit_xl.cli.terminal import printable, progress, say
from logit_xl.errors import LogitError, counted, listed, quoted

if TYPE_CHECKING:
    from logit_xl.fill.saved_model import SavedModel
    from logit_xl.fitting.models import Fit
    from logit_xl.questions.settling import Settled
    from logit_xl.tables.scores import Scores


@click.command(short_help="Give each row of a list its probability, rank and reasons.")
@click.argument("data", type=FILE, required=False)
@click.option("--rows", "listing", type=FILE, help="The file that holds the list.  [default: DATA]")
@click.option("--rows-sheet", metavar="NAME", help="The sheet that holds the list.")
@click.option("--outcome", metavar="LEVELS", help='Of several levels, those to rank by: "at least Agree".')
@model_options
@strict_option
@output_options("ROWS-predicted.xlsx; a name may end in .csv")
@source_options
def predict(
    data: Path | None,
    listing: Path | None,
    rows_sheet: str | None,
    outcome: str | None,
    model: str | None,
    options: str | None,
    strict: bool,
    output: Path | None,
    force: bool,
    source: DataFlags,
) -> None:
    """Fit a model to DATA, and write a copy of a list with each row's rank, probability and main reasons.

    DATA is a data file, or a report, whose rows, model and options are used. Then --model replaces its
    model, and --options adds to its options. The list needs the predictors' columns, but no outcome.

    \b
    logit-xl predict staff.xlsx --model "Left company?" --rows june.xlsx
    logit-xl predict staff-report.xlsx --rows june.xlsx
    """
    path = source.path(data)
    list_path = listing or path
    output = output or Path(f"{list_path.stem}-predicted.xlsx")
    suffix = ".csv" if output.suffix.lower() == ".csv" else ".xlsx"
    output = workbook_path(output, suffix, path, list_path)
    with progress(3) as step:
        step("Fitting")
        from logit_xl.files.csv_bytes import csv_bytes
        from logit_xl.files.output import replacing, write_bytes
        from logit_xl.fill.saved_model import saved_model
        from logit_xl.tables.file_notes import file_notes
        from logit_xl.tables.methods import event_line, rows_line
        from logit_xl.tables.notes import cautions
        from logit_xl.tables.scores import ranked_by, score_rows
        from logit_xl.workbooks.data_sheet import lost_formats
        from logit_xl.workbooks.scores import list_table, scores_book, trimmed_note, xlsx_bytes

        with replacing(output, force) as draft:
            # A sheet or range with a model of its own asks for nothing that a report holds.
            report = None if model and (source.sheet or source.cell_range) else saved_model(path)
            if report and (source.sheet or source.cell_range):
                raise LogitError(
                    "A report is fitted to its own rows. To use --sheet or --range, add --model."
                )
            with nullcontext(report.rows) if report else source.reading(path, model) as rows:
                fit, settled = _fitted(rows, report, model, options, strict)
                fit = ranked_by(fit, outcome)
                scores = None if listing or rows_sheet else score_rows(fit, list_table(fit, rows))
            step("Predicting")
            notes = list(file_notes(fit.sample.table.saved, fit))
            if scores is None:
                alike = report or list_path.suffix.lower() == path.suffix.lower()
                flags = replace(source if alike else DataFlags(), sheet=rows_sheet, cell_range=None)
                try:
                    scores, said = _scored(fit, list_path, flags)
                except LogitError as error:
                    message = worded(error, options or "", "--rows-sheet")
                    raise LogitError(f"In the list, {quoted(list_path.name)}: {message}") from error
                notes += [f"In the list: {note}" for note in said]
            origin = source.origin and f"The model was fitted to {source.origin}"
            if report:
                origin = f"The model comes from {quoted(path.name, 200)}"
                origin += ", with changes." if model or options is not None else "."
            book = scores_book(scores, origin or " ".join(notes), settled.assumptions)
            step("Writing")
            is_csv = suffix == ".csv"
            write_bytes(draft, csv_bytes(book.data or [], book.data_looks) if is_csv else xlsx_bytes(book))
    if is_csv and (unhidden := [name for name, look in book.data_looks.items() if look.hidden]):
        notes.append(f"A csv file cannot hide columns, so it shows {listed(map(quoted, unhidden))}.")
    if listing or rows_sheet:
        notes += [f"In the data: {note}" for note in fit.sample.table.notes]
    about = [origin, f"The model is {fit.formula}."]
    about += [f"Its options are {settled.options}."] * bool(report and settled.options)
    about += [event_line(fit), f"To fit it: {rows_line(fit)}"]
    about += [f"Rows are ranked by {quoted(fit.asked)}. To choose other levels, add --outcome."] * bool(
        fit.asked
    )
    notes += lost_formats(book.data_looks)
    for line in filter(None, [*about, *notes, trimmed_note(scores.table), *cautions(fit)]):
        say(printable(line))
    show_assumptions(settled, options)
    noted = sum(map(bool, scores.notes))
    see = f" There is a note on {noted:,} of them, after the reasons." if noted else ""
    say(f"\nWrote {output} with {counted(len(scores.table), 'row')}.{see}")


def _fitted(
    rows: Any, report: "SavedModel | None", model: str | None, options: str | None, strict: bool
) -> tuple["Fit", "Settled"]:
    """The fit, and its model and options. Nothing more is assumed about a report's own model."""
    import numpy as np

    from logit_xl.functions.models import model_of, table_of
    from logit_xl.questions.settling import settle

    table = table_of(rows, "data", model or (report.model if report else None))
    if report:
        strict = strict or not model
        model, options = report.changed(table, model, options)
    settled = settle(table, model, options or "", strict)
    with np.errstate(all="ignore"):
        return model_of(rows, settled.model, settled.options).fit.fitted, settled


def _scored(fit: "Fit", path: Path, flags: DataFlags) -> tuple["Scores", list[str]]:
    """The results for a list in a file of its own, and notes on how it was read."""
    from logit_xl.cells.saved import Saved, saved_with
    from logit_xl.fill.saved_model import fitted_as_codes
    from logit_xl.tables.file_notes import file_notes
    from logit_xl.tables.scores import score_rows
    from logit_xl.workbooks.scores import list_table

    with flags.reading(path) as rows:
        saved = saved_with(rows)
        notes = list(file_notes(Saved(hidden_rows=saved.hidden_rows), None))
        if not (coded := list(fitted_as_codes(fit, saved))):
            return score_rows(fit, list_table(fit, rows)), notes
    notes.append(f"Codes are used for {listed(map(quoted, coded))}, since the model has those and no labels.")
    named = flags.codes if isinstance(flags.codes, tuple) else ()
    with replace(flags, codes=(*named, *coded)).reading(path) as rows:
        return score_rows(fit, list_table(fit, rows)), notes
