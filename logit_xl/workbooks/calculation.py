"""Settles a description for one edition, and calculates it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from logit_xl.areas import Address
from logit_xl.cells.values import Cell
from logit_xl.errors import LogitError
from logit_xl.formulas import CellFormula, SheetTable, Spreadsheet, calculate
from logit_xl.formulas.sheets import Sheets
from logit_xl.workbooks.calls import is_array, live_text
from logit_xl.workbooks.contents import ByEdition, Edition, Entry, Formula, Input, Notice, WhatIf
from logit_xl.workbooks.description import DATA_SHEET, DATA_TABLE, Book
from logit_xl.workbooks.references import Ref


def entries_for(entries: Iterable[Entry], edition: Edition) -> list[Entry]:
    """The entries, settled: each holds only what it does in this edition."""
    settled = []
    for entry in entries:
        if isinstance(content := entry.content, ByEdition):
            entry = replace(entry, content=content.portable if edition == "portable" else content.live)
        settled.append(entry)
    return settled


def held_by(entry: Entry) -> Cell | Formula | WhatIf | Notice:
    """What a settled entry puts in its cells."""
    assert not isinstance(entry.content, ByEdition)
    return entry.content.value if isinstance(entry.content, Input) else entry.content


def result_cells(entry: Entry) -> Ref:
    return entry.ref.cell(0) if entry.shape == "merged" else entry.ref


def names_of(entries: Iterable[Entry]) -> dict[str, str]:
    return {entry.ref.name: result_cells(entry).address for entry in entries if entry.ref.name}


def calculated(book: Book, entries: Sequence[Entry]) -> Sheets:
    """The sheets with every result. All editions store what the logit_xl formulas give."""
    values: dict[Address, Cell] = {}
    formulas = {}
    for entry in entries:
        content = held_by(entry)
        if isinstance(content, Formula | WhatIf | Notice):
            size, spills = (1, 1) if is_array(content) else None, entry.shape in ("array", "table")
            formulas[entry.ref.start] = CellFormula(live_text(content), size, spills)
        elif content is not None:
            values[entry.ref.start] = content
    tables = [SheetTable(DATA_TABLE, book.data_cells.start, book.data)] if book.data else []
    names = [sheet.name for sheet in book.sheets] + [DATA_SHEET] * len(tables)
    sheets = calculate(Spreadsheet(names, values, formulas, tables, names_of(entries)))
    for room in (entry.ref.area for entry in entries if entry.ref.start in formulas):
        result = room.corner.block_of(sheets.results.cells[room.corner])
        if room.span(result) != room:
            raise LogitError("A result of {} × {} cells does not fit {}.".format(*result.shape, room))
    return sheets
