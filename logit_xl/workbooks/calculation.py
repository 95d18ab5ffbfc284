"""Settles a description for one edition, and calculates it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from logit_xl import formulas
from logit_xl.areas import Address
from logit_xl.cells.values import Cell, Grid
from logit_xl.errors import LogitError
from logit_xl.workbooks.calls import is_array, live_text
from logit_xl.workbooks.contents import ByEdition, Edition, Entry, Formula, Input, Notice, WhatIf
from logit_xl.workbooks.description import DATA_SHEET, DATA_TABLE, Book
from logit_xl.workbooks.references import Ref


@dataclass(frozen=True)
class Calculated:
    values: Mapping[Address, Cell]
    sizes: Mapping[Address, tuple[int, int]]  # of each formula's result
    data: Grid

    def read(self, ref: Ref) -> Grid:
        if ref.sheet == DATA_SHEET and self.data:
            top, left, bottom, right = ref.corners
            return [row[left : right + 1] for row in self.data[top : bottom + 1]]
        area = ref.area
        return [[self.values.get(Address(ref.sheet, row, at)) for at in area.columns] for row in area.rows]


def entries_for(entries: Iterable[Entry], edition: Edition) -> list[Entry]:
    def settled(entry: Entry) -> Entry:
        if not isinstance(entry.content, ByEdition):
            return entry
        return replace(entry, content=entry.content.portable if edition == "portable" else entry.content.live)

    return list(map(settled, entries))


def held_by(entry: Entry) -> Cell | Formula | WhatIf | Notice:
    """What a settled entry puts in its cells."""
    assert not isinstance(entry.content, ByEdition)
    return entry.content.value if isinstance(entry.content, Input) else entry.content


def result_cells(entry: Entry) -> Ref:
    return entry.ref.cell(0) if entry.shape == "merged" else entry.ref


def names_of(entries: Iterable[Entry]) -> dict[str, str]:
    return {entry.ref.name: result_cells(entry).address for entry in entries if entry.ref.name}


def calculate(book: Book, entries: Sequence[Entry]) -> Calculated:
    """Every edition stores what the logit_xl formulas give, so one calculation serves them all."""
    values: dict[Address, Cell] = {}
    to_do = {}
    for entry in entries:
        content = held_by(entry)
        if isinstance(content, Formula | WhatIf | Notice):
            several = entry.shape in ("array", "table")
            array = several or is_array(content)
            to_do[entry.ref.start] = formulas.Formula(
                live_text(content), None if several else (1, 1), array=array
            )
        elif content is not None:
            values[entry.ref.start] = content
    tables = [formulas.Table(DATA_TABLE, book.data_cells.start, book.data)] if book.data else []
    sheets = [sheet.name for sheet in book.sheets] + [DATA_SHEET] * len(tables)
    results = formulas.calculate(formulas.Spreadsheet(sheets, values, to_do, tables, names_of(entries)))
    for (sheet, top, left), rows in results.cells.items():
        for row, cells in enumerate(rows, top):
            values |= {Address(sheet, row, column): cell for column, cell in enumerate(cells, left)}
    sizes = {start: (len(rows), len(rows[0])) for start, rows in results.cells.items()}
    for entry in entries:
        rows_needed, columns_needed = sizes.get(entry.ref.start, (1, 1))
        if rows_needed > entry.ref.rows or columns_needed > entry.ref.columns:
            raise LogitError(
                f"A result of {rows_needed} × {columns_needed} cells does not fit {entry.ref.area}."
            )
    return Calculated(values, sizes, book.data or [])
