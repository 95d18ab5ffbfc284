"""Says where the rows come from, for as long as they are the rows on the Data sheet."""

from logit_xl import examples
from logit_xl.areas import column_letters
from logit_xl.cells.raw import plain_cell
from logit_xl.cells.values import Grid
from logit_xl.workbooks.contents import Formula
from logit_xl.workbooks.description import DATA_SHEET, Book
from logit_xl.workbooks.references import literal

_FIRST_ROWS = 20


def origin_note(book: Book, example: str, before: str = "") -> Formula | str:
    return note_on_rows(book, f"These are {examples.ORIGINS[example]}", before)


def note_on_rows(book: Book, note: str, before: str = "") -> Formula | str:
    """A note that goes when the rows are replaced. It outlasts a sort, and an edit below the first rows."""
    if not (book.data and book.with_data):
        return before + note
    whole = f"{DATA_SHEET}!$A:${column_letters(len(book.data[0]))}"
    first = book.data_cells.part(1, 0, _FIRST_ROWS)
    tests = [_holds(whole, book.data[1:]), _holds(str(first), book.data[1 : _FIRST_ROWS + 1])]
    if not any(type(cell) in (int, float) and cell for row in book.data for cell in row):
        tests = [f"COUNTA({whole})={sum(cell is not None for row in book.data for cell in row)}"]
    return Formula(f"IF(OR({','.join(tests)}),{literal(before + note)},{literal(before)})")


def _holds(cells: str, rows: Grid) -> str:
    numbers = (plain_cell(cell) for row in rows for cell in row if not isinstance(cell, bool))
    squares = sum(number**2 for number in numbers if isinstance(number, float))
    # Calc's SUMSQ counts TRUE as 1, and Excel's does not.
    truths = sum(cell is True for row in rows for cell in row)
    totals = dict.fromkeys([squares, squares + truths])
    return ",".join(f"IFERROR(ABS(SUMSQ({cells})/{literal(total)}-1)<1E-11,FALSE)" for total in totals)
