"""Finds the data in a range that may also hold summaries, look-up lists and notes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from logit_xl.arrays import Integers
from logit_xl.cells.blocks import SMALL, Block, has_odd_rows, separate_blocks
from logit_xl.cells.headers import Header, read_header
from logit_xl.cells.names import Names
from logit_xl.cells.raw import RawColumn, from_rows, is_blank
from logit_xl.cells.rivals import Outline, likeliest
from logit_xl.cells.summaries import data_rows
from logit_xl.cells.values import Grid, Range
from logit_xl.choices import Choice
from logit_xl.errors import LogitError, Question, counted, listed, quoted

_MOST_OFFERED = 6


@dataclass(frozen=True, eq=False)
class Found:
    header: Header
    columns: Sequence[RawColumn]  # every column of the range, from the row below the header
    places: Integers | None = None  # of the rows that those hold, if some empty ones are passed over
    within: Sequence[int] | None = None  # the table's own columns, if others are left out
    notes: tuple[str, ...] = ()

    def rows_in_range(self, rows: Integers) -> Integers:
        return self.header.last + 1 + (rows if self.places is None else self.places[rows])


def _rows_worth_reading(rows: Grid) -> Integers | None:
    """Where most rows may be empty, the filled ones, and one row of each gap to show that it is there."""
    gap = rows[len(rows) // 2] if len(rows) else ()  # a file's reader has one list for all its empty rows
    if not len(gap) or any(cell is not None for cell in gap):
        return None
    filled = np.array([row is not gap for row in rows])
    return np.flatnonzero(filled | np.roll(filled, -1))


def _below(header: Header, cells: Range, stop: int | None = None) -> Found:
    body = cells.rows[header.last + 1 : stop]
    places = _rows_worth_reading(body)
    rows = body if places is None else [body[place] for place in places.tolist()]
    return Found(header, from_rows(rows, len(cells.rows[0]), cells.is_text), places)


def _is_one_table(grid: Grid, whole: Found) -> bool:
    """A quick test: no gap, nothing above the header, and nothing odd in the first or last rows."""
    if whole.header.first or not all(whole.header.names):
        return False
    if min(whole.columns, key=lambda column: len(column.texts)).blank().any():
        return False
    body = range(whole.header.last + 1, len(grid))
    return not body or not has_odd_rows(grid, body, [*body[:SMALL], *body[SMALL:][-SMALL:]])


def _as_block(grid: Grid, whole: Found) -> Block:
    top = np.array([list(map(is_blank, row)) for row in grid[: whole.header.last + 1]])
    blank = np.vstack([top, np.array([column.blank() for column in whole.columns]).T])
    rows = np.append(np.arange(len(top)), whole.rows_in_range(np.arange(len(blank) - len(top))))
    return Block(grid, rows, np.arange(len(grid[0])), ~blank).part()


def _address(cells: Range, block: Block, top: int | None = None) -> str:
    """The block's cells. A formula is not told its range's columns, so there they are counted."""
    first, last = cells.first_row + (block.rows[0] if top is None else top), cells.first_row + block.rows[-1]
    left, right = block.columns[[0, -1]]
    if cells.letters:
        return ":".join(dict.fromkeys([f"{cells.letters[left]}{first}", f"{cells.letters[right]}{last}"]))
    rows = f"row {first}" if first == last else f"rows {first} to {last}"
    return f"{rows} of the range's " + (
        f"column {left + 1}" if left == right else f"columns {left + 1} to {right + 1}"
    )


def _first_names(header: Header) -> str:
    return listed(map(quoted, filter(None, header.names)), most=3)


def _chosen(cells: Range, blocks: list[Block], model: str) -> tuple[Block, Header] | None:
    """The block that holds the data, unless the largest has no header."""
    if not max(blocks, key=lambda block: block.filled.sum()).header:
        return None
    tables = [(block, block.header) for block in blocks if block.header and block.height]
    outlines = [
        Outline(Names(header.names, dict(zip(header.names, header.labels, strict=True))), block.height)
        for block, header in tables
    ]
    rivals = [tables[place] for place in likeliest(outlines, model)] if tables else []
    if len(rivals) < 2:
        return rivals[0] if rivals else None
    ways = [
        Choice(
            cells=_address(cells, block, header.first),
            meaning=f"read the {counted(block.height, 'row')} of {_first_names(header)}",
        )
        for block, header in rivals[:_MOST_OFFERED]
    ]
    cause = f"Which of these {len(rivals)} tables holds the data? If all do, put their rows under one header."
    if cells.letters:
        raise Question(cause, *ways)
    raise LogitError(f"{cause} Otherwise select {listed((way.cells for way in ways), last='or')}.")


def _adds_nothing(whole: Found, block: Block, header: Header, others: list[Block]) -> bool:
    """Whether all else is titles and totals, which the reading of any table passes over and names."""
    if whole.header.last != header.last or any(
        len(one.columns) > 1 and one.header and one.height for one in others
    ):
        return False
    beside = (one for one in others if one.rows[-1] >= header.first and one.rows[0] <= block.rows[-1])
    rows = whole.rows_in_range(data_rows(whole.columns, whole.header.names)[0])
    return not any(beside) and not (rows > block.rows[-1]).any()


def _in_block(cells: Range, block: Block, header: Header, others: list[Block]) -> Found:
    def widened(texts: list[str]) -> list[str]:
        by_place = dict(zip(block.columns.tolist(), texts, strict=True))
        return [by_place.get(place, "") for place in range(len(cells.rows[0]))]

    wide = replace(header, names=widened(header.names), labels=widened(header.labels))
    rest = listed(_address(cells, one) for one in sorted(others, key=lambda one: one.rows[0]))
    note = (
        f"The data are in {_address(cells, block, header.first)}. Left out, as other tables or notes: {rest}."
    )
    return replace(_below(wide, cells, block.rows[-1] + 1), within=block.columns.tolist(), notes=(note,))


def _ask_about_second_row(cells: Range, block: Block, header: Header) -> None:
    """A whole sheet has no one's word for where its header is. A chosen range starts with it."""
    if header.doubtful and cells.is_whole_sheet:
        row = cells.first_row + header.last + 1
        raise Question(
            f"Row {row} has only words, some of them above numbers. Is it part of the header? If so,"
            " delete it or the row above.",
            Choice(cells=_address(cells, block, header.last + 1), meaning=f"take row {row} as the header"),
            Choice(cells=_address(cells, block, header.first), meaning=f"read row {row} as data"),
        )


def find_data(cells: Range, model: str = "") -> Found:
    """The header and columns of the range's data. The columns that `model` names tell tables apart."""
    grid, refusal = cells.rows, None
    try:
        header = read_header(grid, cells.first_row)
    except LogitError as error:
        if not len(grid) or not len(grid[0]):
            raise
        header, refusal = Header(0, 0, [], []), error  # another table may be what hides it
    whole = _below(header, cells)
    if not refusal and not header.doubtful and _is_one_table(grid, whole):
        return whole
    everything = _as_block(grid, whole)
    blocks = separate_blocks(everything)
    if len(blocks) > 1 and (chosen := _chosen(cells, blocks, model)):
        block, own = chosen
        others = [one for one in blocks if one is not block]
        needs_more = len(Names(header.names).found_in(model)) > len(Names(own.names).found_in(model))
        if refusal or not (needs_more or _adds_nothing(whole, block, own, others)):
            _ask_about_second_row(cells, block, own)
            return _in_block(cells, block, own, others)
    if refusal:
        raise refusal
    _ask_about_second_row(cells, everything, header)
    return whole
