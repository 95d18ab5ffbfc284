"""A scored list as a workbook: its top on one page, the model, and every row with its results in front."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from heapq import nlargest
from typing import Any, NamedTuple

import numpy as np

from logit_xl import limits
from logit_xl.areas import LAST_ROW
from logit_xl.arrays import Floats
from logit_xl.cells.names import Names
from logit_xl.cells.plain import given_rows
from logit_xl.cells.table import Table
from logit_xl.cells.values import Cell, ColumnLook
from logit_xl.errors import counted
from logit_xl.estimands.reasons import outcome_sd
from logit_xl.fitting.models import Fit
from logit_xl.fitting.scales import MEANS
from logit_xl.functions.models import NamedModel, table_of
from logit_xl.questions.settling import Assumption
from logit_xl.tables.reasons import Texts, decimals_for
from logit_xl.tables.scores import Scores, score_rows
from logit_xl.tables.sharing.notes import WITHHELD, shared_cautions, shared_notes
from logit_xl.tables.vocabulary import level_of, vocabulary_of
from logit_xl.workbooks.data_sheet import column_look, distinct_headers
from logit_xl.workbooks.description import DATA_SHEET, Book, ListLayout, Sheet
from logit_xl.workbooks.heights import width_for
from logit_xl.workbooks.list_sheet import WIDEST_PAGE
from logit_xl.workbooks.report.assumptions import shared_assumptions
from logit_xl.workbooks.report.titles import title_of
from logit_xl.workbooks.write import book_bytes

TOP_SHEET = "Top of the list"
_TOP = 25  # rows
_SAMPLE = 500  # rows that decide a column's width
_NARROWEST_WORDS = 26  # characters
_PERCENT = '[<0.0005]"<0.1%";[>=0.9995]">99.9%";0.0%'


class _Column(NamedTuple):
    header: str
    cells: list[Cell]
    width: float
    style: str


def list_table(fit: Fit, rows: Any) -> Table:
    """The list, with its repeated headers numbered if the model's were, as a report's are."""
    table = table_of(rows, "rows")
    names = distinct_headers(table.names)
    pairs = zip(table.names, names, strict=True)
    known = [new if new != old and fit.sample.table.has(new) else old for old, new in pairs]
    return table if known == list(table.names) else replace(table, names=Names(known, table.labels))


def describe_scores(
    model: NamedModel, rows: Any, origin: str | None = None, assumed: Sequence[Assumption] = ()
) -> Book:
    """The book for these rows, scored by this model."""
    fit = model.fit.fitted
    return scores_book(score_rows(fit, list_table(fit, rows)), origin, assumed)


@np.errstate(all="ignore")
def scores_book(scores: Scores, origin: str | None = None, assumed: Sequence[Assumption] = ()) -> Book:
    """A book whose data are the rows in their own order: rank, identifiers, results, then other columns."""
    fit, table = scores.fit, scores.table
    amounts = {table.name(name) for name, one in fit.variables.items() if one.levels is None}
    own = given_rows(table, amounts)
    rank, *results = _results(scores)
    names = distinct_headers([*table.names, rank.header, *(one.header for one in results)])
    looks, added = dict(zip(names, table.given.looks, strict=False)), names[len(table.names) :]
    rank, *results = (one._replace(header=name) for one, name in zip([rank, *results], added, strict=True))
    who = [_identifier(names[place], own, place, looks[names[place]]) for place in scores.identifiers]
    leading = [rank, *who, *results]
    printed = len(leading) - len(scores.by_level)
    leading[:printed] = _within_page(leading[:printed])
    others = [place for place in range(len(table.names)) if place not in scores.identifiers]
    data: list[list[Cell]] = [[*(one.header for one in leading), *(names[place] for place in others)]]
    lines = zip(zip(*(one.cells for one in leading), strict=True), own[1:], strict=True)
    data += ([*first, *map(row.__getitem__, others)] for first, row in lines)
    book = Book(
        title_of(fit),
        data,
        data_looks={str(name): looks.get(str(name), ColumnLook()) for name in data[0]},
        data_layout=ListLayout([(one.width, one.style) for one in leading], 1 + (len(who) or 1), printed),
    )
    _top(book, scores, leading[:printed], origin, assumed)
    _about(book, scores, origin)
    return book


def xlsx_bytes(book: Book) -> bytes:
    limits.require(len(book.data or ()), LAST_ROW, "rows for a sheet", "Write the list as a csv file.")
    return book_bytes(book, "excel")  # it has no formulas, so it needs no record for a refit


def _decimals(fit: Fit) -> int:
    return decimals_for(outcome_sd(fit))


def _results(scores: Scores) -> Iterator[_Column]:
    """The columns that are added. A list with no identifier gets its file's row numbers."""
    fit = scores.fit
    measure = vocabulary_of(fit).prediction
    style = f"#,##0.{'0' * _decimals(fit)}".rstrip(".") if fit.scale is MEANS else _PERCENT
    largest = np.nanmax(np.abs(scores.estimates))
    room = len(f"{largest:,.{_decimals(fit)}f}") + 3 if fit.scale is MEANS else 11

    def figures(header: str, numbers: Floats, style: str = style, least: float = room) -> _Column:
        cells = numbers.astype(object)
        cells[np.isnan(numbers)] = None
        return _Column(header, cells.tolist(), width_for(header.split(), least, max(least, 16)), style)

    def words(header: str, texts: Texts, most: float) -> _Column:
        some = nlargest(_SAMPLE, filter(None, texts.tolist()), key=len)
        return _Column(header, texts.tolist(), width_for(some, len(header) + 4, most), "indented")

    digits = len(f"{scores.table.row_numbers(-1):,}") + 2
    yield figures("Rank", scores.ranks, "integer", digits)
    if not scores.identifiers:
        yield figures("Row", scores.table.row_numbers(slice(None)), "0", digits)
    yield figures(f"{measure}: {fit.asked}" if fit.asked else measure, scores.estimates)
    for end, numbers in zip(("Lower", "Upper"), scores.limits, strict=False):
        yield figures(f"{end} {level_of(fit)}%", numbers)
    for number, texts in enumerate(scores.reason_texts, 1):
        yield words(f"Reason {number}", texts, 44)
    yield words("Note", scores.notes, 38)
    for level, numbers in scores.by_level.items():
        yield figures(f"{measure}: {level}", numbers)


def _identifier(header: str, rows: list[list[Cell]], place: int, look: ColumnLook) -> _Column:
    width, number_format = column_look("", rows, place)
    cells = [row[place] for row in rows[1:]]
    is_text = any(isinstance(cell, str) for cell in cells[:_SAMPLE])
    style = look.number_format or number_format or "General"
    return _Column(
        header,
        cells,
        width_for(header.split(), width + 1, _NARROWEST_WORDS),
        "indented" if is_text and style == "General" else style,
    )


def _within_page(columns: Sequence[_Column]) -> list[_Column]:
    """The columns, with the widest words wrapped as far as the page needs."""
    most = max(one.width for one in columns)
    while most > _NARROWEST_WORDS and sum(min(one.width, most) for one in columns) > WIDEST_PAGE:
        most -= 1
    return [one._replace(width=min(one.width, most)) for one in columns]


def _how_to_read(scores: Scores) -> str:
    fit, typical = scores.fit, scores.reasons.typical
    if np.isnan(typical):
        return "This model can give no reasons."
    if fit.scale is MEANS:
        amount, unit = f"{typical:,.{_decimals(fit)}f}", "The number after a reason says"
    else:
        decimals = min(max(1, decimals_for(typical) - 3), 6)
        amount, unit = f"{typical:.{decimals}%}", "The percentage points after a reason say"
    return (
        f"A row that is typical in every way gets {amount}. The reasons say what raises a row above that, or "
        f"lowers it below. {unit} how far that one value moves the row, against a typical mix of values with "
        "all else the same, so they need not add up. They are patterns in the data, and need not be causes."
    )


def _warnings(sheet: Sheet, fit: Fit) -> None:
    for caution in shared_cautions(fit):
        sheet.text(f"⚠ {caution}", "warning")


def _top(
    book: Book, scores: Scores, columns: Sequence[_Column], origin: str | None, assumed: Sequence[Assumption]
) -> None:
    """The highest rows in order, less any column that is empty in all of them."""
    scored, size = int(np.isfinite(scores.ranks).sum()), len(scores.table)
    order = np.argsort(scores.ranks, kind="stable")[:scored]
    rows = order[:_TOP].tolist()
    columns = [one for one in columns if any(one.cells[row] is not None for row in rows)]
    sheet = book.sheet(TOP_SHEET, [one.width for one in columns], landscape=True, one_page=True)
    sheet.text(book.title, "title")
    if origin:
        sheet.text(origin, "note")
    last = scores.ranks[rows[-1]]
    tied = int((scores.ranks[order[_TOP:]] == last).sum())
    sentences = [
        f"The {len(rows)} highest of {size:,} rows." if len(rows) < size else "Every row, highest first.",
        f"Rank {last:.0f} is shared by {counted(tied, 'more row')}." * bool(tied),
        f"{counted(size - scored, 'row')} could not be scored." * (scored < size),
        f"The sheet {DATA_SHEET} has the whole list in its own order, with all its columns.",
    ]
    sheet.text(" ".join(filter(None, sentences)))
    _warnings(sheet, scores.fit)
    sheet.skip()
    lines = [[one.cells[row] for one in columns] for row in rows]
    sheet.cells(lines, [one.style for one in columns], [one.header for one in columns])
    sheet.skip()
    sheet.text(_how_to_read(scores), "note")
    shared_assumptions(sheet, assumed)


def _about(book: Book, scores: Scores, origin: str | None) -> None:
    """The sheet that says which model scored the list. Its readers may not see the rows that were fitted."""
    fit, table, about = scores.fit, scores.table, book.sheet("About", (20, 90))
    about.text(book.title, "title")
    if origin:
        about.text(origin, "note")
    about.text(
        f"The sheet {DATA_SHEET} has {counted(len(table), 'row')}, each with its results on the left. To put "
        "the highest first, sort by Rank. The list's own columns are printed only if they fit the page."
    )
    if trimmed := trimmed_note(table):
        about.text(trimmed, "note")
    _warnings(about, fit)
    about.heading("The model, and the rows that it was fitted to")
    about.cells(shared_notes(fit, fit), ["label", "text"])
    about.text(f"{WITHHELD} from this sheet. A report on the same model has the full notes.", "note")


def trimmed_note(table: Table) -> str | None:
    return f"Trimmed from the list. {' '.join(table.notes)}" if table.notes else None
