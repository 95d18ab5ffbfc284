"""Writes a described workbook in one edition, with every formula's result stored."""

import io
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from traceback import clear_frames

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.worksheet import Worksheet

from logit_xl import limits
from logit_xl.areas import LAST_ROW
from logit_xl.cells.values import Cell
from logit_xl.errors import LogitError
from logit_xl.scratch import scratch_folder
from logit_xl.workbooks import pages, printing
from logit_xl.workbooks.calculation import calculated, entries_for, names_of
from logit_xl.workbooks.charts import build_chart
from logit_xl.workbooks.contents import Edition, Entry, Input
from logit_xl.workbooks.data_sheet import DataPage, draw_data
from logit_xl.workbooks.description import DATA_SHEET, Book, Sheet
from logit_xl.workbooks.editions import plain_cells
from logit_xl.workbooks.heights import pixel_heights, pixel_width, row_heights
from logit_xl.workbooks.list_sheet import lay_out_list
from logit_xl.workbooks.portable.freezing import freeze
from logit_xl.workbooks.portable.record import blocks_of, record_of
from logit_xl.workbooks.portable.workings import WORKINGS_SHEET
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.rules import add_rules
from logit_xl.workbooks.styles import Look, look_of
from logit_xl.workbooks.written import FORMAT_PROPERTY, FORMAT_VERSION, Reader, Written, constants, reader_of

LISTS_SHEET = "Lists"
_SETTINGS = {"use_future_functions": True}
_EXCEL_365 = 191029  # Excel recalculates on opening a file whose calculation id is older than its own


def write_book(book: Book, path: Path | str, edition: Edition) -> None:
    workbook = _drawn(book, Workbook(str(path), _SETTINGS), edition)
    try:
        _save(workbook, Path(path))
    except (FileCreateError, OSError) as error:
        raise LogitError(f"Cannot write the workbook: {error}") from error


def book_bytes(book: Book, edition: Edition) -> bytes:
    """The file's content, made with no part of it on disk."""
    _drawn(book, Workbook(content := io.BytesIO(), _SETTINGS | {"in_memory": True}), edition).close()
    return content.getvalue()


def _drawn(book: Book, workbook: Workbook, edition: Edition) -> Workbook:
    if not book.with_data and edition != "portable":
        raise LogitError(f"The {edition} edition refits from its rows. Only the portable one can go without.")
    if book.data and book.with_data:
        limits.require(len(book.data), LAST_ROW, "rows for a sheet", "Leave the rows out, as --no-data does.")
    entries = entries_for((entry for sheet in book.sheets for entry in sheet.entries), edition)
    sheets = calculated(book, entries)
    read = reader_of(sheets)
    cells = list(plain_cells(entries, sheets, edition))
    hidden_names: dict[str, str] = {}
    if edition == "portable":
        blocks = blocks_of(book, entries)
        record, hidden_names = record_of(blocks)
        rows = book.data if book.with_data else None
        cells += record + freeze(blocks, read, book.data_cells.area, rows)
    _draw(workbook, book, entries, cells, read, edition)
    for name, address in (names_of(entries) | hidden_names).items():
        workbook.define_name(name, f"={address}")
        workbook.defined_names[-1][-1] = name in hidden_names  # the "hidden" flag has no setter
    workbook.set_properties({"title": book.title[:255]})
    workbook.set_custom_property(FORMAT_PROPERTY, FORMAT_VERSION)
    workbook.set_custom_property("logit_xl edition", edition)
    workbook.set_size(2200, 1400)
    # Where the add-in is missing, recalculating would turn every stored result into #NAME?.
    workbook.calc_on_load, workbook.calc_id = False, _EXCEL_365
    return workbook


def _save(workbook: Workbook, path: Path) -> None:
    """Write the file, and leave none of XlsxWriter's temporary parts behind if it is stopped."""
    with scratch_folder(path) as folder:
        workbook.tmpdir = str(folder)
        try:
            workbook.close()
        except BaseException as error:
            # Windows cannot delete a file that is open.
            clear_frames(error.__traceback__)
            for part in (workbook, *workbook.worksheets()):
                if part.fh:
                    part.fh.close()
            raise


def _draw(
    workbook: Workbook,
    book: Book,
    entries: Sequence[Entry],
    cells: Sequence[Written],
    read: Reader,
    edition: Edition,
) -> None:
    known = cache(lambda items: workbook.add_format(dict(items)))

    def formats(look: Look) -> object:
        return known(tuple(look.items()))

    cells_on = defaultdict(list)
    lists = _lists(entries)
    for cell in [*cells, *(c for items, ref in lists.items() for c in constants(ref, [[i] for i in items]))]:
        cells_on[cell.place.sheet].append(cell)
    for sheet in book.sheets:
        page = workbook.add_worksheet(sheet.name)
        own = [entry for entry in entries if entry.ref.sheet == sheet.name]
        written = cells_on.pop(sheet.name, [])
        looks = pages.looks_of(own)
        pages.draw_cells(page, own, looks, written, formats)
        heights = row_heights(sheet, own, looks, written, edition != "portable")
        pages.set_up_page(page, sheet, heights)
        printing.print_sheet(page, sheet, heights)
        add_rules(page, sheet, own, formats, edition)
        for entry in own:
            if isinstance(entry.content, Input) and (choices := entry.content.choices):
                source = choices if isinstance(choices, Ref) else lists[tuple(choices)]
                pages.add_drop_down(page, entry.ref, source)
        _add_charts(workbook, page, sheet, heights, read)
    if book.data and book.with_data:
        draw_data(page := workbook.add_worksheet(DATA_SHEET, DataPage), book, formats)
        if book.data_layout:
            lay_out_list(page, book.data, book.data_looks, book.data_layout, formats)
        else:
            printing.leave_out(page)
    for name, written in sorted(cells_on.items(), key=lambda item: item[0] != WORKINGS_SHEET):
        page = workbook.add_worksheet(name)
        for cell in written:
            pages.write_cell(page, cell)
        # Rows about people are never hidden, or they might be passed on unawares.
        if name == WORKINGS_SHEET and book.data and book.with_data:
            page.set_column(0, 0, 44)
            page.set_column(1, max(cell.place.column for cell in written), 14)
            page.set_row(0, None, formats(look_of("label") | {"text_wrap": False}))
            printing.set_up_printing(page, landscape=True)
            printing.leave_out(page)
        else:
            page.hide()


def _lists(entries: Sequence[Entry]) -> dict[tuple[Cell, ...], Ref]:
    """The cells that hold each drop-down's choices. A list typed into the rule could not hold a comma."""
    offered = (entry.content.choices for entry in entries if isinstance(entry.content, Input))
    lists = dict.fromkeys(tuple(choices) for choices in offered if isinstance(choices, Sequence) and choices)
    return {choices: Ref(LISTS_SHEET, 1, column, len(choices)) for column, choices in enumerate(lists, 1)}


def _add_charts(
    workbook: Workbook, page: Worksheet, sheet: Sheet, heights: dict[int, float], read: Reader
) -> None:
    for place, chart in sheet.charts:
        rows = pixel_heights(heights, place)
        built = build_chart(workbook, chart, rows, read)
        built.set_size({"width": pixel_width(sheet, place) - 1, "height": sum(rows) - 1})
        description = chart.title if isinstance(chart.title, str) else "Chart"
        page.insert_chart(*place.corners[:2], built, {"description": description})
