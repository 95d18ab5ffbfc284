"""Where the data sit in a range: the header below any titles, and the rows above any totals."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice

import numpy as np

from logit_xl.arrays import Floats, Integers
from logit_xl.cells.dates import read_dates
from logit_xl.cells.numbers import AmbiguousTextError, looks_like_number, read_numbers
from logit_xl.cells.raw import RawColumn, cell_text, is_blank, plain_cell
from logit_xl.cells.values import Cell, Grid
from logit_xl.cells.words import MISSING, TRUTH, name_key
from logit_xl.errors import LogitError, quoted

_ROWS_SAMPLED = 30
_ROWS_BELOW = 12
_FEW_ROWS = 5  # among so few, a row may sum the others by chance
_LONGEST_LEVEL = 25  # a longer text alone in the last row is a footnote
_TOTAL = re.compile(
    r"(grand |overall |column )?(totals?|sums?|summe|gesamt(summe|ergebnis)?|ergebnis"
    r"|totale|totaal|somme|suma|total général|total general|合计|合計|итого) ?(:|\(.*\)|n ?=.*)?"
)
_ALSO_A_NAME = frozenset({"sum", "suma", "somme", "summe"})
_SUMMARY = re.compile(
    r"(average|avg|mean|median|count|min|max|minimum|maximum|range|variance|n|all|s\.?d\.?"
    r"|(std?\.?|standard) ?dev(\.|iation)?):?"
)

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


def _mostly_numbers(column: RawColumn, rows: Integers) -> bool:
    cells = [cell for row in rows[:15] if (cell := column.cell(row)) is not None]
    return 2 * sum(map(is_word, cells)) < len(cells)


def _amounts(column: RawColumn) -> Floats:
    """Each cell's number, whether or not it is stored as text."""
    if column.codes is not None:
        with suppress(AmbiguousTextError):
            from_text = np.append(read_numbers(column.texts), np.nan)[column.codes]
            return np.where(column.codes < 0, column.numbers, from_text)
    return column.numbers


def _is_number(cell: str | float | None) -> bool:
    return isinstance(cell, float) or (cell is not None and looks_like_number(cell))


def _names_a_total(text: str) -> bool:
    return bool(_TOTAL.fullmatch(name_key(text)) or _SUMMARY.fullmatch(name_key(text)))


def _sums_the_rest(columns: Sequence[RawColumn], row: int, above: Integers) -> bool:
    numeric = [column for column in columns if _is_number(column.cell(row))]
    labels = [column.shown(row) for column in columns if not _is_number(column.cell(row))]
    if any(label and not _names_a_total(label) for label in labels):
        return False
    telling_sums = 0  # a sum tells when it exceeds every one of its parts
    for amounts in map(_amounts, sorted(numeric, key=lambda column: len(column.texts))):  # quickest first
        if not math.isclose(np.nansum(amounts[above]), amounts[row], rel_tol=1e-9):
            return False
        telling_sums += not (amounts[above] >= amounts[row]).any()
    if len(above) <= _FEW_ROWS:
        return bool(labels) and telling_sums >= 2
    return telling_sums >= 1


def _is_odd(column: RawColumn, row: int, above: Integers) -> bool:
    """Whether the cell is neither 0 nor 1 in a column of those, as a count or a mean of them is."""
    seen = {column.shown(other) for other in above[:200]} - {""}
    return seen == {"0", "1"} and column.shown(row) not in seen


def _shows_a_total(column: RawColumn, row: int, above: Integers) -> bool:
    """Whether the cell's number is odd, is its column's only fraction, or is near its sum or beyond it."""
    amounts = _amounts(column)
    own, parts = amounts[row], amounts[above]
    is_sum = math.isclose(own, np.nansum(parts), rel_tol=0.01, abs_tol=1e-9) or own > np.nansum(np.abs(parts))
    is_mean = own % 1 > 0 and not (parts % 1 > 0).any()
    return (is_sum and own not in parts) or is_mean or _is_odd(column, row, above)


def _has_a_level(column: RawColumn, row: int, above: Integers) -> bool:
    """Whether the cell holds a word that some rows above it have, and others have not."""
    cell = column.cell(row)
    if cell is None or column.codes is None or column.codes[row] < 0 or not is_word(cell):
        return False
    if not any(map(str.isalnum, str(cell))):  # a dash stands in a total row as in any other
        return False
    alike = column.codes[above] == column.codes[row]
    return bool(alike.any() and not alike.all() and not _names_a_total(str(cell)))


def _is_vast(column: RawColumn, row: int, above: Integers) -> bool:
    amounts = np.abs(_amounts(column))
    return bool(amounts[row] > 2 * np.nanmax(amounts[above], initial=0))


def _is_a_case(label: str, columns: Sequence[RawColumn], row: int, above: Integers) -> bool:
    """Whether a row that is called Sum, Total or Max is like any other, so that this is only its name."""
    is_name, is_apart = name_key(label) in _ALSO_A_NAME, row > above[-1] + 1
    if is_apart and not is_name:
        return False
    numeric = [column for column in columns if _is_number(column.cell(row))]
    if any(_shows_a_total(column, row, above) for column in numeric):
        return False
    vast = [_is_vast(column, row, above) for column in numeric]
    if any(_has_a_level(column, row, above) for column in columns):
        return not any(vast)
    # With only numbers to go by, a Total may hold rates or means, which look like the rest.
    return is_name and not is_apart and bool(vast) and not any(vast)


def _below_the_data(columns: Sequence[RawColumn], row: int, above: Integers) -> str | None:
    """What the last row is, if it is not data."""
    cells = [(column, cell) for column in columns if (cell := column.cell(row)) is not None]
    for column, cell in cells:
        if not isinstance(cell, str) or column.codes is None or not is_word(cell):
            continue
        total, summary = _TOTAL.fullmatch(name_key(cell)), _SUMMARY.fullmatch(name_key(cell))
        lone = len(cells) == 1 and len(columns) > 1
        if not (total or summary or lone) or (column.codes[above] == column.codes[row]).any():
            continue
        among_numbers = _mostly_numbers(column, above)
        if not among_numbers and _is_a_case(cell, columns, row, above):
            continue
        # A level can be called Average, but then its row's other numbers look like the rest.
        apart = row > above[-1] + 1 or (summary and any(_is_odd(other, row, above) for other in columns))
        if total or among_numbers or apart or (lone and len(cell) > _LONGEST_LEVEL):
            return f"a total row ({quoted(cell)})" if total or summary else f"a footnote ({quoted(cell)})"
    return "a total row" if _sums_the_rest(columns, row, above) else None


def data_rows(columns: Sequence[RawColumn]) -> tuple[Integers, list[tuple[int, str]]]:
    """The rows that hold data, and what each filled row below them is."""
    blank = columns[0].blank()
    for column in columns[1:]:
        if not blank.any():
            break
        blank &= column.blank()
    rows = np.flatnonzero(~blank)
    below: list[tuple[int, str]] = []
    while len(rows) > 2 and len(below) < _ROWS_BELOW:
        what = _below_the_data(columns, rows[-1], rows[:-1])
        if what is None:
            break
        below.insert(0, (int(rows[-1]), what))
        rows = rows[:-1]
    return rows, below
