"""logit-xl predict"""

from dataclasses import replace
from pathlib import Path

import click

from logit_xl.cli.options import FILE, DataFlags, model_options, output_options, source_options, workbook_path
from logit_xl.cli.questions import show_assumptions, strict_option
from logit_xl.cli.refusals import worded
from logit_xl.cli.terminal import printable, progress, say
from logit_xl.errors import LogitError, counted, listed, quoted


@click.command(short_help="Give each row of a list its probability.")
@click.argument("data", type=FILE, required=False)
@click.option("--rows", "listing", type=FILE, help="The file that holds the list.  [default: DATA]")
@click.option("--rows-sheet", metavar="NAME", help="The sheet that holds the list.")
@model_options
@strict_option
@output_options("ROWS-predicted.xlsx; a name may end in .csv")
@source_options
def predict(
    data: Path | None,
    listing: Path | None,
    rows_sheet: str | None,
    model: str | None,
    options: str | None,
    strict: bool,
    output: Path | None,
    force: bool,
    source: DataFlags,
) -> None:
    """Fit a model to DATA, and write a copy of a list with a probability beside each row.

    The list needs the predictors' columns, but no outcome.

    \b
    logit-xl predict staff.xlsx --model "Left company?" --rows june.xlsx
    """
    path = source.path(data)
    list_path = listing or path
    output = output or Path(f"{list_path.stem}-predicted.xlsx")
    suffix = ".csv" if output.suffix.lower() == ".csv" else ".xlsx"
    output = workbook_path(output, suffix, path, list_path)
    list_source = source
    if listing or rows_sheet:
        alike = list_path.suffix.lower() == path.suffix.lower()
        list_source = replace(source if alike else DataFlags(), sheet=rows_sheet, cell_range=None)
    with progress(3) as step:
        step("Fitting")
        from logit_xl.cells.saved import Saved, saved_with
        from logit_xl.files.output import replacing, write_csv
        from logit_xl.fitting.matched import no_probabilities
        from logit_xl.functions.models import model_of, table_of
        from logit_xl.questions.settling import settle
        from logit_xl.tables.file_notes import file_notes
        from logit_xl.tables.methods import event_line, rows_line
        from logit_xl.tables.notes import cautions
        from logit_xl.workbooks.data_sheet import lost_formats
        from logit_xl.workbooks.scores import describe_scores
        from logit_xl.workbooks.write import write_book

        with replacing(output, force) as draft:
            with source.reading(path, model) as rows:
                settled = settle(table_of(rows, "data", model), model, options or "", strict)
                fitted = model_of(rows, settled.model, settled.options)
            step("Predicting")
            fit = fitted.fit.fitted
            if fit.options.matched:
                no_probabilities()
            origin = source.origin and f"The model was fitted to {source.origin}"
            notes = list(file_notes(fit.sample.table.saved, fit))
            try:
                with list_source.reading(list_path) as rows:
                    if list_source is not source:
                        hidden = Saved(hidden_rows=saved_with(rows).hidden_rows)
                        notes += [f"In the list: {note}" for note in file_notes(hidden, None)]
                    book = describe_scores(fitted, rows, origin or " ".join(notes), settled.assumptions)
            except LogitError as error:
                message = worded(error, options or "", "--rows-sheet")
                raise LogitError(f"In the list, {quoted(list_path.name)}: {message}") from error
            step("Writing")
            scored = book.data or []
            if suffix == ".csv":
                with draft.open("w", encoding="utf-8-sig", newline="") as stream:  # Excel needs the mark
                    write_csv(scored, stream, [look.number_format for look in book.data_looks.values()])
            else:
                write_book(book, draft, "portable")
    if suffix == ".csv" and (unhidden := [name for name, look in book.data_looks.items() if look.hidden]):
        notes.append(f"A csv file cannot hide columns, so it shows {listed(map(quoted, unhidden))}.")
    if list_source is not source:
        notes += [f"In the data: {note}" for note in fit.sample.table.notes]
    about = [origin, f"The model is {fit.formula}.", event_line(fit), f"To fit it: {rows_line(fit)}"]
    for line in filter(
        None, [*about, *notes, *lost_formats(book.data_looks), book.data_note, *cautions(fit)]
    ):
        say(printable(line))
    show_assumptions(settled, options)
    noted = sum(row[-1] is not None for row in scored[1:])
    see = f" See the last column for a note on {noted:,} of them." if noted else ""
    say(f"\nWrote {output} with {counted(len(scored) - 1, 'row')}.{see}")
