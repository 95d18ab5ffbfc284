"""logit-xl report"""

from pathlib import Path
from typing import Any

import click

from logit_xl.cli.options import (
    FILE,
    Source,
    edition_option,
    model_options,
    output_options,
    source_options,
    workbook_path,
)
from logit_xl.cli.terminal import printable, progress, say, show_table

_SHOWN = 60  # rows of the table; the workbook has them all
_LONGEST_NOTE = 40  # characters; a longer one is printed once, under the table


@click.command(short_help="Fit a model to a data file and write a finished workbook.")
@click.argument("data", type=FILE, required=False)
@model_options
@edition_option("portable")
@click.option("--no-data", is_flag=True, help="Leave out the rows, and all that describes under 5 people.")
@output_options("DATA-report.xlsx")
@source_options
def report(
    data: Path | None,
    model: str | None,
    options: str | None,
    edition: Any,
    no_data: bool,
    output: Path | None,
    force: bool,
    source: Source,
) -> None:
    """Fit a model to DATA, print its probabilities, and write a finished workbook.

    DATA is an xlsx, xlsm, xls, ods, csv, tsv, parquet, sav, dta or sas7bdat file.
    """
    path = source.path(data)
    output = workbook_path(output or Path(f"{path.stem}-report{'-no-data' * no_data}.xlsx"), ".xlsx", path)
    with progress(3) as step:
        step("Reading the data")
        import logit_xl
        from logit_xl.files.output import replacing
        from logit_xl.tables.sharing.model import shared_model
        from logit_xl.tables.sharing.tables import withheld_sentence
        from logit_xl.workbooks.data_sheet import lost_formats
        from logit_xl.workbooks.report.rows import source_of
        from logit_xl.workbooks.report.sheets import report_on
        from logit_xl.workbooks.write import write_book

        with replacing(output, force) as draft, source.reading(path) as rows:
            step("Fitting")
            study = source_of(rows, model, options)
            fitted = study.fitted
            shared = shared_model(fitted.fit.fitted) if no_data else None
            book = report_on(study, shared, source.example)
            table, notes = logit_xl.prob_table(fitted), logit_xl.logit_fit(fitted).attrs["notes"]
            step("Writing the workbook")
            write_book(book, draft, edition)
    if source.origin:
        say(f"These are {source.origin}\n")
    say(printable(f"{book.title}, with each value set for everyone in turn") + "\n")
    _show(table)
    say()
    for note in dict.fromkeys(
        [
            *notes,
            *study.notes,
            *study.file_notes,
            *lost_formats(book.data_looks),
            *table.attrs["notes"],
            *fitted.fit.notes,
        ]
    ):
        say(printable(note))
    holds = "none of the rows" if no_data else "every row of the data. For a copy without them, add --no-data"
    say(f"\nWrote {output}, which holds {holds}.")
    if shared:
        say(printable(withheld_sentence(shared)))
        if shared.differences:
            say(
                printable(
                    f"The table above is the full report's, and not this workbook's. {shared.differences}"
                )
            )


def _show(table: Any) -> None:
    columns = [0, 1, 3, -3, -2, -1]  # variable, value, mean, the two limits and the note

    def text(value: object, place: int) -> str:
        if not isinstance(value, float):
            return str(value)
        return "" if value != value else f"{value:.10g}" if place == 1 else f"{value:.4f}"

    rows = [
        [text(row[place], place) for place in columns] for row in table.head(_SHOWN).to_numpy(dtype=object)
    ]
    long_notes = list(dict.fromkeys(row[-1] for row in rows if len(row[-1]) > _LONGEST_NOTE))
    marks = {note: f"see note {number}" for number, note in enumerate(long_notes, 1)}
    rows = [[*row[:-1], marks.get(row[-1], row[-1])] for row in rows]
    show_table([[table.columns[place] for place in columns], *rows], left=2)
    for number, note in enumerate(long_notes, 1):
        say(printable(f"Note {number}: {note}"))
    if len(table) > _SHOWN:
        say(f"... and {len(table) - _SHOWN} more rows in the workbook.")
