"""Which cells are words, and which row is the header, below any titles."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

import numpy as np

from logit_xl.cells.dates import read_dates
from logit_xl.cells.numbers import AmbiguousTextError, looks_like_number
from logit_xl.cells.raw import cell_text, is_blank, plain_cell
from logit_xl.cells.values import Cell, Grid
from logit_xl.cells.words import MISSING, TRUTH, name_key
from logit_xl.errors import LogitError, quoted

_ROWS_SAMPLED = 30

Row = dict[int, str | float]  # the filled cells, by position


def filled_cells(row: Sequence[Cell]) -> Row:
    cells = ((j, plain_cell(cell)) for j, cell in enumerate(row) if cell is not None)
    return {j: cell for j, cell in cells if cell is not None and not is_blank(cell)}


@lru_cache(4096)
def is_number_or_date(text: str) -> bool:
    try:
        return looks_like_number(text) or not np.isnan(read_dates([text])[0])
    except AmbiguousTextError:
        return True


def is_word(cell: str | float) -> bool:
    if not isinstance(cell, str) or name_key(cell) in MISSING or name_key(cell) in TRUTH:
        return False
    return not is_number_or_date(cell)


def has_a_number(row: Row) -> bool:
    return any(not isinstance(cell, str) or is_number_or_date(cell) for cell in row.values())


def heads_numbers(row: Row, below: list[Row]) -> bool:
    """Whether some word in `row` stands above a column of numbers."""
    for j, cell in row.items():
        column = [other[j] for other in below[-9:] if j in other]
        if is_word(cell) and column and 2 * sum(map(is_word, column)) < len(column):
            return True
    return False


def _is_header(row: Row, below: list[Row]) -> bool:
    if heads_numbers(row, below):
        return True
    words = {j: name_key(str(cell)) for j, cell in row.items() if is_word(cell)}
    others = [other for other in below if other != row]
    recurring = any(name_key(str(other.get(j))) == word for j, word in words.items() for other in others)
    return len(words) == len(row) and not recurring


def header_position(grid: Grid, first_row: int) -> int:
    """The first row that is as wide as the data, provided that it reads as a header."""
    sample = list(islice(((i, row) for i, row in enumerate(map(filled_cells, grid)) if row), _ROWS_SAMPLED))
    if not sample:
        raise LogitError("The data range is empty. Select the header row and the rows below it.")
    rows = [row for _, row in sample]
    widest = max(map(len, rows))
    body = [row for row in rows if 2 * len(row) > widest]
    busy = {j for j in set().union(*body) if 2 * sum(j in row for row in body) > len(body)}
    k = next((k for k, row in enumerate(rows) if busy <= row.keys()), 0)
    if not _is_header(rows[k], rows[k + 1 :]):  # a header with a gap in it is narrower than its data
        wide = [i for i in range(k) if 2 * len(busy & rows[i].keys()) > len(busy)]
        k = next((i for i in wide if _is_header(rows[i], rows[i + 1 :])), k)
    # A title can be as wide as a narrow table. Then a row that is all words still follows it.
    while k + 2 < len(rows) and all(map(is_word, rows[k + 1].values())):
        spaced = sample[k + 1][0] > sample[k][0] + 1 or has_a_number(rows[k])
        if not (spaced and busy <= rows[k + 1].keys() and heads_numbers(rows[k + 1], rows[k + 2 :])):
            break
        k += 1
    if not _is_header(rows[k], rows[k + 1 :]):
        raise LogitError(
            f"The data have no header row: row {first_row + sample[k][0]} starts with "
            f"{quoted(cell_text(next(iter(rows[k].values()))))}, which looks like data. "
            "Select the range with its column names."
        )
    return sample[k][0]
