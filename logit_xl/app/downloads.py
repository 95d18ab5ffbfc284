"""The files that the page saves. Each is made in memory, by the code that the commands use."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from io import BytesIO
from typing import Any, NamedTuple

from logit_xl import examples
from logit_xl.app.blocks import Pick
from logit_xl.app.figures import outcome_pick
from logit_xl.app.screens.decision import read_cost
from logit_xl.app.view import View
from logit_xl.cells.names import Names
from logit_xl.cells.saved import Saved, saved_with
from logit_xl.cells.table import read_table
from logit_xl.errors import LogitError, counted, listed, quoted
from logit_xl.files.csv_bytes import csv_bytes
from logit_xl.fill.saved_model import fitted_as_codes
from logit_xl.functions.models import forget_all, remembered_fits
from logit_xl.tables.file_notes import file_notes, remarks
from logit_xl.tables.scores import ranked_by, score_rows
from logit_xl.tables.sharing.model import shared_model, why_not_shared
from logit_xl.tables.sharing.tables import withheld_sentence
from logit_xl.workbooks.data_sheet import lost_formats
from logit_xl.workbooks.description import Book
from logit_xl.workbooks.report.rows import report_inputs
from logit_xl.workbooks.report.sheets import report_on
from logit_xl.workbooks.scores import list_table, scores_book, trimmed_note, xlsx_bytes
from logit_xl.workbooks.selection import sheet_on
from logit_xl.workbooks.steps import steps
from logit_xl.workbooks.write import book_bytes

_EDITIONS = {
    "portable": "Portable",
    "excel": "Excel with the Windows add-in",
    "office": "Excel with the Office add-in",
    "calc": "Calc with the extension",
}


class Download(NamedTuple):
    name: str
    content: bytes
    holds: str  # how the sentence "Saved X" goes on. Without it, the host says what it did.
    notes: Sequence[str | LogitError] = ()


def edition_pick(view: View) -> Pick:
    return view.pick("Edition", "edition", _EDITIONS)


def without_rows(view: View) -> bool:
    return bool(view.settings.get("without rows")) and not why_not_shared(view.analysis.fit)


def _report(view: View) -> tuple[Book, str, list[str]]:
    """The report, the stem of its name, and the notes on it."""
    study, is_shared = view.study, without_rows(view)
    assert study.data
    view.step("Laying out the report", False)
    inputs = report_inputs(view.loaded.table, study.model, study.options)
    shared = shared_model(inputs.fitted.fit.fitted) if is_shared else None
    costs = read_cost(study.missed_cost), read_cost(study.false_alarm_cost)
    book = report_on(inputs, shared, study.data.example, study.title or None, costs)
    notes = [withheld_sentence(shared), shared.differences] if shared else lost_formats(book.data_looks)
    stem = f"{study.data.stem.removesuffix('-report')}-report{'-no-data' * is_shared}"
    view.step("Writing the file", False)
    return book, stem, list(filter(None, notes))


def workbook(view: View) -> Download:
    book, stem, notes = _report(view)
    edition: Any = edition_pick(view).value if book.with_data else "portable"
    holds = "every row of the data" if book.with_data else "none of the rows"
    return Download(f"{stem}.xlsx", book_bytes(book, edition), f", which holds {holds}", notes)


def live_sheet(view: View) -> Download:
    """The steps that draw a sheet of formulas on the selected cells. The add-in then finds it a free name."""
    analysis, name = view.analysis, "logit_xl new sheet"
    assert view.study.data
    view.step("Laying out the report", False)
    layout = sheet_on(analysis.model, analysis.settled, view.study.data.reference, name)
    return Download("steps.json", json.dumps(steps(layout, name)).encode(), "")


def document(view: View) -> Download:
    from logit_xl.documents.write import document_bytes

    book, stem, notes = _report(view)
    return Download(
        f"{stem}.docx", document_bytes(book), ", which holds none of the rows", notes * (not book.with_data)
    )


def scored_list(view: View) -> tuple[Book, list[str]]:
    """The study's list with its results, and the notes on it."""
    analysis, study, outcome = view.analysis, view.study, outcome_pick(view, view.analysis.fit)
    fit = ranked_by(analysis.fit, outcome.value if outcome else None)

    def score() -> tuple[Book, list[str]]:
        assert study.listing and study.data
        view.step("Scoring the list", True)
        rows = view.shelf.rows(study.listing)
        notes = list(file_notes(Saved(hidden_rows=saved_with(rows).hidden_rows), None))
        if coded := tuple(fitted_as_codes(fit, saved_with(rows))):
            notes.append(f"Codes are used for {listed(map(quoted, coded))}, as in the model.")
            rows = view.shelf.rows(replace(study.listing, codes=coded))
        table, new_names = list_table(fit, rows), {own: name for name, own in study.matches}
        names = Names((new_names.get(name, name) for name in table.names), table.labels)
        scores = score_rows(fit, replace(table, names=names))
        origin = examples.ORIGINS.get(study.data.example or "", f"{quoted(study.data.name, 200)}.")
        if noted := sum(map(bool, scores.notes)):
            notes.append(f"There is a note on {counted(noted, 'row')}, after the reasons.")
        notes += filter(None, [trimmed_note(scores.table)])
        return scores_book(scores, f"The model was fitted to {origin}", analysis.settled.assumptions), notes

    return view.memory.result((analysis, study.listing, study.matches, fit.asked), score)


def _scores(view: View, suffix: str, content_of: Callable[[Book], bytes]) -> Download:
    book, source = scored_list(view)[0], view.study.listing
    assert book.data and source
    view.step("Writing the file", False)
    holds = f" with {counted(len(book.data) - 1, 'row')}"
    return Download(
        f"{source.stem}-predicted{suffix}", content_of(book), holds, lost_formats(book.data_looks)
    )


def scores(view: View) -> Download:
    return _scores(view, ".xlsx", xlsx_bytes)


def scores_csv(view: View) -> Download:
    saved = _scores(view, ".csv", lambda book: csv_bytes(book.data or [], book.data_looks))
    hidden = [name for name, look in scored_list(view)[0].data_looks.items() if look.hidden]
    note = f"A csv file cannot hide columns, so it shows {listed(map(quoted, hidden))}."
    return saved._replace(notes=[*saved.notes, *[note] * bool(hidden)])


def refill(view: View) -> Download:
    from logit_xl.fill.refill import Request, fill

    study = view.study
    assert study.workbook and study.data
    given = {
        flag: [text for own, text in study.flags if own == flag]
        for flag in ("--rename", "--model", "--options", "--set")
    }
    request = Request(
        read_table(view.shelf.rows(study.data)),
        renames=given["--rename"],
        models=given["--model"][-1:],
        options=next(reversed(given["--options"]), None),
        settings=[text.partition("=")[::2] for text in given["--set"]],
    )
    forget_all()  # so that the remarks are on this workbook's fits alone
    file = view.shelf.file(study.workbook)
    filled = fill(file, request, target := BytesIO(), lambda step: view.step(step, False))
    notes = [*filled.cautions, *remarks(filled.data.saved, remembered_fits())]
    name = f"{study.workbook.stem}-filled{file.suffix.lower()}"
    return Download(name, target.getvalue(), f" with {counted(len(filled.data), 'row')}", notes)


DOWNLOADS = {make.__name__: make for make in (workbook, live_sheet, document, scores, scores_csv, refill)}
