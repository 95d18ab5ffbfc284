"""A table as tidy rows again, for writing into a workbook. Fitting them gives the same answers."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from logit_xl.cells.labels import with_code
from logit_xl.cells.missing import match_codes
from logit_xl.cells.raw import RawColumn
from logit_xl.cells.reading import has_padded_codes, padded_texts, read_texts
from logit_xl.cells.table import Table, read_table
from logit_xl.cells.values import ERROR_CODES, LAST_DAY, NO_STORED_RESULT, Cell, CellError, from_serial_number
from logit_xl.errors import LogitError

_CODE = re.compile(r"0\d+|\d{16,}")  # as a number, it would lose its zeros or its last digits


def _cells(table: Table, name: str, raw: RawColumn, missing: Sequence[str]) -> list[Cell]:
    numbers, is_date = raw.numbers, raw.has_dates
    if raw.codes is not None and not any(map(_CODE.fullmatch, raw.texts[:1000])):
        with suppress(LogitError):  # then it stays as it is, and is refused only if a model uses it
            from_text, _, has_dates = read_texts(table, name, raw, np.ones(len(raw.texts), dtype=bool))
            if has_padded_codes(raw):
                from_text[padded_texts(raw)] = np.nan
            numbers = np.where(raw.codes < 0, numbers, from_text[raw.codes])
            is_date |= has_dates
    cells = numbers.astype(object)
    others = np.isnan(numbers)
    texts = [
        CellError(text) if text in (*ERROR_CODES, NO_STORED_RESULT) else text or None for text in raw.texts
    ]
    for code in match_codes(table, name, missing if name in table.saved.labels else ()):
        for place in code.labels:
            texts[place] = code.typed if code.number is None else with_code(raw.texts[place], code.number)
            others |= raw.codes == place
    cells[others] = None if raw.codes is None else np.array([*texts, None], dtype=object)[raw.codes[others]]
    if is_date:
        dated = (numbers > 60) & (numbers < LAST_DAY)  # Excel's calendar is a day out until March 1900
        cells[dated] = [from_serial_number(days) for days in numbers[dated].tolist()]
    return cells.tolist()


def plain_rows(data: Any, missing: Callable[[str], Sequence[str]] = lambda _: ()) -> list[list[Cell]]:
    """The header, then the data rows: no titles, blank rows or totals, and numbers as numbers.

    `missing` gives a column's codes for missing. A label is written with its code, so that it matches.
    """
    table = data if isinstance(data, Table) else read_table(data)
    named = zip(table.names, table.columns, strict=True)
    columns = [_cells(table, name, raw, missing(name)) for name, raw in named]
    header: list[Cell] = [None if name in table.unnamed else name for name in table.names]
    return [header, *map(list, zip(*columns, strict=True))]
