"""logit-xl report"""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from logit_xl.cli.options import (
    FILE,
    DataFlags,
    edition_option,
    model_options,
    output_options,
    source_options,
    workbook_path,
)
from logit_xl.cli.questions import show_assumptions, strict_option
from logit_xl.cli.terminal import printable, progress, say, show_table
from logit_xl.errors import LogitError, quoted

if TYPE_CHECKING:
    from logit_xl.tables.schema import ResultTable

_COLUMNS = ("variable", "value", "mean", "lower", "upper", "note")
_ODDS_COLUMNS = ("term", "effect", "lower", "upper", "p")
_SHOWN = 60  # rows of the table; the workbook has them all
_LONGEST_NOTE = 40  # characters; a longer one is printed once, under the table


@click.command(short_help="Fit a model to a data file and write a finished workbook.")
@click.argument("data", type=FILE, required=False)
@model_options
@click.option("--title", metavar="TEXT", help="The title of the first page.  [default: the question asked]")
@strict_option
@edition_option("portable")
@click.option("--no-data", is_flag=True, help="Leave out the rows, and all that describes under 5 people.")
@output_options("DATA-report.xlsx")
@source_options
def report(
    data: Path | None,
    model: str | None,
    options: str | None,
    title: str | None,
    strict: bool,
    edition: Any,
    no_data: bool,
    output: Path | None,
    force: bool,
    source: DataFlags,
) -> None:
    """Fit a model to DATA, print its probabilities, and write a finished workbook.

    With -o NAME.docx it writes a Word document of the findings, tables, figures and methods.

    DATA is an xlsx, xlsm, xls, ods, csv, tsv, parquet, sav, dta or sas7bdat file.
    """
    path = source.path(data)
    output = output or Path(f"{path.stem}-report{'-no-data' * no_data}.xlsx")
    for_word = output.suffix.lower() == ".docx"
    output = workbook_path(output, _suffix(output), path)
    if for_word and edition != "portable":
        raise LogitError("A Word document has no editions. Leave out --edition, or write an xlsx workbook.")
    with progress(3) as step:
        step("Reading the data")
        from logit_xl.files.output import replacing, write_bytes
        from logit_xl.functions import FUNCTIONS
        from logit_xl.tables.sharing.model import shared_model, why_not_shared
        from logit_xl.tables.sharing.tables import withheld_sentence
        from logit_xl.workbooks.data_sheet import lost_formats
        from logit_xl.workbooks.report.rows import report_inputs
        from logit_xl.workbooks.report.sheets import report_on
        from logit_xl.workbooks.report.titles import title_of
        from logit_xl.workbooks.write import write_book

        with replacing(output, force) as draft, source.reading(path, model) as rows:
            step("Fitting")
            study = report_inputs(rows, model, options, strict)
            fitted = study.fitted
            shared = shared_model(fitted.fit.fitted) if no_data else None
            book = report_on(study, shared, source.example, title and title.strip())
            subject = title_of(fitted.fit)
            estimates = FUNCTIONS["LOGIT_FIT"].answer(fitted)
            has_averages = fitted.fit.variables and not fitted.fit.options.matched
            table = FUNCTIONS["PROB_TABLE"].answer(fitted) if has_averages else None
            step("Writing")
            if for_word:
                from logit_xl.documents.write import document_bytes

                write_bytes(draft, document_bytes(book))
            else:
                write_book(book, draft, edition)
    if source.origin:
        say(f"These are {source.origin}\n")
    if table:
        say(printable(f"{subject}, with each value set for everyone in turn") + "\n")
        _show(_side_by_side(table) if fitted.fit.sample.levels else _columns(table, _COLUMNS), left=2)
    elif fitted.fit.options.matched:
        say(printable(subject) + "\n")
        _show([*_columns(estimates, _ODDS_COLUMNS), [""] * (len(estimates.column("term")) + 1)], left=1)
    else:
        say("No column is left as a predictor, so the report says only how common the outcome is.")
    say()
    notes = [
        *estimates.footer,
        *study.notes,
        *study.file_notes,
        *(f"{name}: {label}" for name, label in study.labels.items()),
        *lost_formats(book.data_looks),
    ]
    for note in dict.fromkeys([*notes, *fitted.fit.notes]):
        say(printable(note))
    show_assumptions(study.settled, options)
    holds = "none of the rows" if no_data or for_word else "every row of the data"
    if not (no_data or why_not_shared(fitted.fit.fitted)):
        without = "results for groups of under 5 people" if for_word else "them"
        holds += f". For a copy without {without}, add --no-data"
    say(f"\nWrote {output}, which holds {holds}.")
    if shared:
        say(printable(withheld_sentence(shared)))
        if shared.differences:
            warning = "The table above is the full report's, and not this file's."
            say(printable(f"{warning} {shared.differences}"))


def _suffix(output: Path) -> str:
    """How the name must end, which says the kind of file."""
    suffix = output.suffix.lower()
    if suffix not in ("", ".xlsx", ".docx") and not output.is_dir():
        raise LogitError(f"The report's name must end in .xlsx or .docx, and {quoted(output.name)} does not.")
    return suffix or ".xlsx"


def _columns(table: "ResultTable", keys: Sequence[str]) -> list[list[str]]:
    """These columns as text, each under its header."""

    def text(value: object, key: str) -> str:
        if not isinstance(value, float):
            return str(value)
        return "" if not math.isfinite(value) else f"{value:.10g}" if key == "value" else f"{value:.4f}"

    return [
        [table.header[table.schema.place(key)], *(text(cell, key) for cell in table.column(key))]
        for key in keys
    ]


def _side_by_side(table: "ResultTable") -> list[list[str]]:
    """The columns of PROB_TABLE for every level, as a column of means for each."""
    keys = ("variable", "value", "outcome", "mean", "note")
    variables, values, (_, *outcomes), (_, *means), (header, *notes) = _columns(table, keys)
    levels = list(dict.fromkeys(outcomes))
    count = len(levels)
    parts = ("; ".join(notes[at : at + count]).split("; ") for at in range(0, len(notes), count))
    joined = (dict.fromkeys(filter(None, clauses)) for clauses in parts)
    return [
        *([column[0], *column[1::count]] for column in (variables, values)),
        *([level, *means[k::count]] for k, level in enumerate(levels)),
        [header, *map("; ".join, joined)],
    ]


def _show(columns: list[list[str]], left: int) -> None:
    """Print a table whose last column holds notes."""
    *figures, notes = (column[: _SHOWN + 1] for column in columns)
    long_notes = dict.fromkeys(note for note in notes if len(note) > _LONGEST_NOTE)
    marks = {note: f"see note {number}" for number, note in enumerate(long_notes, 1)}
    show_table(list(zip(*figures, [marks.get(note, note) for note in notes], strict=True)), left)
    for number, note in enumerate(long_notes, 1):
        say(printable(f"Note {number}: {note}"))
    if (more := len(columns[0]) - 1 - _SHOWN) > 0:
        say(f"... and {more} more rows, which an xlsx report has.")
