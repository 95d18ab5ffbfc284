"""The separate tables on a sheet. It is cut across and down, again and again, wherever two parts differ.

A blank row or column is no reason by itself, since tables have those too.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from logit_xl.arrays import Integers, Mask
from logit_xl.cells.headers import Header, read_header
from logit_xl.cells.layout import Row, filled_cells, has_a_number, heads_numbers, is_word
from logit_xl.cells.profile import ROWS_PROFILED, Profile, could_be_a_label
from logit_xl.cells.values import Cell, Grid
from logit_xl.cells.words import name_key
from logit_xl.errors import LogitError

SMALL = 30  # rows, the most that a summary or a look-up list is taken to have
_MOST_CUTS = 200  # gaps looked at in one block, half from each end
_DEEPEST = 8
_TITLE_ROWS = 3


@dataclass(frozen=True, eq=False)
class Block:
    """Some rows and columns of a range, none of them empty."""

    grid: Grid  # the whole range
    rows: Integers  # places in the grid
    columns: Integers
    filled: Mask  # rows × columns

    def part(self, rows: slice = slice(None), columns: slice | Mask = slice(None)) -> "Block":
        filled = self.filled[rows][:, columns]
        down, across = filled.any(axis=1), filled.any(axis=0)
        return replace(
            self,
            rows=self.rows[rows][down],
            columns=self.columns[columns][across],
            filled=filled[down][:, across],
        )

    def row(self, at: int) -> Row:
        cells = filled_cells(self.grid[self.rows[at]])
        return {j: cells[j] for j in self.columns[self.filled[at]].tolist() if j in cells}

    def sample(self, start: int, stop: int, most: int = SMALL) -> list[Row]:
        return [self.row(at) for at in range(start, min(stop, start + most, len(self.rows)))]

    @cached_property
    def header(self) -> Header | None:
        """Its header, if it has one. That counts rows as the grid does, and columns as the block does."""
        places, columns = self.rows[:ROWS_PROFILED].tolist(), self.columns.tolist()
        top: list[list[Cell]] = []
        sources: list[int] = []
        for before, place in pairwise([places[0] - 1, *places]):
            for source in (place - 1, place) if place > before + 1 else (place,):
                top.append([self.grid[source][j] for j in columns])
                sources.append(source)
        try:
            found = read_header(top, 1)
        except LogitError:
            return None
        return replace(found, first=sources[found.first], last=sources[found.last])

    @property
    def body_start(self) -> int:
        return int(np.searchsorted(self.rows, self.header.last + 1)) if self.header else 0

    @property
    def height(self) -> int:
        return len(self.rows) - self.body_start


def _is_heading(row: Row, above: Profile, below: list[Row]) -> bool:
    """Whether the row is the header of another table than the one above."""
    words = {j: cell for j, cell in row.items() if could_be_a_label(cell)}
    if len(words) < 2 or 2 * len(words) < len(row) or above.of_levels.intersection(above.known(words)):
        return False
    if len(words) < len(row) and len(words.keys() & above.of_numbers) < 2:
        return False
    is_apart = any(j in above.of_numbers or j not in above.cells for j in words)
    return is_apart or heads_numbers(words, below)


def _is_misfit(row: Row, above: Profile) -> bool:
    """Whether more speaks against the row than for it. In a full row, a new level says nothing."""
    strangers = above.strangers(row)
    if 2 * len(above.busy & row.keys()) > len(above.busy):
        strangers = [j for j in strangers if j in above.of_numbers or not is_word(row[j])]
        return len(strangers) > len(above.known(row))
    return len(strangers) >= max(len(above.known(row)), 1) or not row.keys() & above.cells.keys()


def _have_own_labels(rows: list[Row], above: Profile) -> bool:
    """Whether each row has a new label, as in a summary. A new level or a word for no result would recur."""
    labels = [tuple(row[j] for j in above.strangers(row) if is_word(row[j])) for row in rows]
    return len(rows) > 1 and all(labels) and len(set(labels)) == len(labels)


def _are_misfits(rows: list[Row], above: Profile) -> bool:
    if _have_own_labels(rows, above) and not any(map(above.known, rows)):
        return True
    return _is_misfit(rows[0], above) and 2 * sum(_is_misfit(row, above) for row in rows) >= len(rows)


def _has_heading(rows: list[Row], above: Profile) -> bool:
    """Whether the rows start with a header, under any titles."""
    for k, row in enumerate(rows[:_TITLE_ROWS]):
        if _is_heading(row, above, rows[k + 1 :]):
            return True
        if len(row) > 1 and has_a_number(row):
            break
    return False


def _profile(block: Block, start: int, stop: int) -> Profile:
    """Of the last of these rows, which are clear of any titles and header."""
    return Profile(block.sample(max(start + (stop - start > 2), stop - ROWS_PROFILED), stop, ROWS_PROFILED))


def _between(block: Block, cuts: list[int]) -> list[Block]:
    return [block.part(slice(*ends)) for ends in pairwise([0, *cuts, len(block.rows)])] if cuts else []


def _at_blank_rows(block: Block) -> list[Block]:
    """Cut at each gap that a header follows, and before rows that neither fit nor have data after them."""
    gaps = (np.flatnonzero(np.diff(block.rows) > 1) + 1).tolist()
    if len(gaps) > _MOST_CUTS:
        gaps = gaps[: _MOST_CUTS // 2] + gaps[-_MOST_CUTS // 2 :]
    cuts: list[int] = []
    start, misfits, above = 0, None, Profile([])
    for gap, stop in pairwise([*gaps, len(block.rows)]):
        rows = block.sample(gap, stop, SMALL // 3)
        if not misfits and (_has_heading(rows, above) or _are_misfits(rows, above)):
            above = _profile(block, start, gap)  # only now, since most gaps are within a table
        if _has_heading(rows, above):
            cuts += [misfits, gap] if misfits else [gap]
            start, misfits, above = gap, None, Profile([])
        else:
            misfits = (misfits or gap) if _are_misfits(rows, above) else None
    return _between(block, [*cuts, misfits] if misfits else cuts)


@dataclass(frozen=True)
class _Columns:
    """How each of a block's columns lies against one of its tables."""

    names: list[str]  # its cell in the table's header, as a key
    ends: Integers  # its last row
    is_full: Mask  # it is filled from the table's first rows to its last
    is_short: Mask  # it has a few cells, all near the top


def _against(block: Block, table: Block) -> _Columns | None:
    if not (header := table.header) or not table.height:
        return None
    body, top = table.rows[table.body_start :], np.searchsorted(block.rows, header.first)
    heads = [block.row(at) for at in range(top, np.searchsorted(block.rows, header.last + 1))]
    names = [" ".join(name_key(str(row[j])) for row in heads if j in row) for j in block.columns.tolist()]
    last = block.rows[len(block.rows) - 1 - block.filled[::-1].argmax(axis=0)]
    within = block.filled[(block.rows >= body[0]) & (block.rows <= body[-1])].sum(axis=0)
    is_full = (2 * within > len(body)) & (np.abs(last - body[-1]) <= 1 + len(body) // 20)
    is_short = last < body[min(SMALL, len(body) // 3)]
    return _Columns(names, last, is_full, is_short)


def _at_blank_columns(block: Block) -> list[Block]:
    """Cut off each run of columns that does not go with the largest, row for row."""
    strip = np.cumsum(np.diff(block.columns, prepend=-1) > 1)
    if strip[0] == strip[-1]:
        return []
    largest = np.bincount(strip, block.filled.sum(axis=0)).argmax()
    joined = strip == largest
    lie = _against(block, _tall_part(block.part(columns=joined)))
    names, own = np.array(lie.names if lie else [""] * len(strip)), joined.copy()
    apart = []
    for number in np.unique(strip[~joined]).tolist():
        columns = strip == number
        repeats = np.isin(names[columns], names[own]) & (names[columns] != "")
        is_twin = columns.sum() > 1 and repeats.all()
        is_named = (names[columns] != "").all() and not repeats.any()
        if (
            lie
            and not is_twin
            and (lie.is_full[columns].any() or (is_named and not lie.is_short[columns].all()))
        ):
            joined |= columns
        else:
            apart.append(block.part(columns=columns))
    return [block.part(columns=joined), *apart] if apart else []


def _tall(block: Block) -> Mask:
    counts = block.filled.sum(axis=0)
    return 2 * counts > counts.max()


def _tall_part(block: Block) -> Block:
    """The block from its first well-filled column to its last."""
    tall = np.flatnonzero(_tall(block))
    return (
        block
        if tall[-1] - tall[0] + 1 == len(block.columns)
        else block.part(columns=slice(tall[0], tall[-1] + 1))
    )


def _at_the_sides(block: Block) -> list[Block]:
    """Cut off a short table that touches this one, and has a column with no name in this one's header."""
    if (header := block.header) and header.first < header.last and all(header.names):
        return []  # a survey, whose later questions few people answered
    table = _tall_part(block)
    if table is block or not (lie := _against(block, table)):
        return []
    left, right = np.searchsorted(block.columns, table.columns[[0, -1]]).tolist()
    kept = np.ones(len(block.columns), dtype=bool)
    apart = []
    for outwards in (range(left - 1, -1, -1), range(right + 1, len(kept))):
        side: list[int] = []
        for j in reversed(outwards):
            if lie.names[j] and not lie.is_short[j]:
                break
            side.insert(0, j)
        while len(side) > 1 and all(lie.names[j] for j in side[:2]) and np.ptp(lie.ends[side[:2]]):
            del side[0]
        if len(side) > 1 and not all(is_word(lie.names[j]) for j in side):
            kept[side] = False
            apart.append(block.part(columns=slice(min(side), max(side) + 1)))
    return [block.part(columns=kept), *apart] if apart else []


def has_odd_rows(grid: Grid, body: Sequence[int] | Integers, rows: Iterable[int]) -> bool:
    """A quick sign of another table: the last row is unlike the middle one, or `rows` have stray words."""
    middle, last = (filled_cells(grid[body[at]]) for at in (len(body) // 2, -1))
    places = {j for j, cell in middle.items() if not is_word(cell)}
    if 2 * len(last) <= len(middle) or has_a_number({j: last[j] for j in last.keys() - places}):
        return True
    texts = {cell for at in rows for j in places if isinstance(cell := grid[at][j], str)}
    return any(text[:1].isalpha() and is_word(text) for text in texts)


def _under_the_last_row(block: Block) -> list[Block]:
    """Cut off a summary that starts on the row after the data."""
    height = len(block.rows)
    if height < SMALL // 2 or not has_odd_rows(block.grid, block.rows, block.rows[1:][-SMALL:]):
        return []
    first = max(height - SMALL, height // 2)
    above, rows = _profile(block, first // 4, first), block.sample(first, height)
    is_new = [_is_new(row, above) for row in rows]
    for k, row in enumerate(rows[:-1]):
        rest = rows[k + 1 :]
        is_unlike = (is_new[k] or above.strangers(row)) and 2 * sum(is_new[k + 1 :]) > len(rest)
        if is_unlike and _is_heading(row, above, rest[:2]):
            has_title = (
                k > 0
                and len(rows[k - 1]) == 1
                and not has_a_number(rows[k - 1])
                and not above.known(rows[k - 1])
            )
            return _between(block, [first + k - has_title])
        if _is_misfit(row, above) and _have_own_labels(rows[k:], above):
            return _between(block, [first + k])
    return []


def _is_new(row: Row, above: Profile) -> bool:
    """Whether the row lacks most columns, or has a value that a column of few values has not."""
    few = (j for j in row if j in above.cells and 10 * len(above.cells[j]) <= max(above.height, 20))
    return (
        _is_misfit(row, above) or not above.busy <= row.keys() or any(not above.has(j, row[j]) for j in few)
    )


def _over_the_header(block: Block) -> list[Block]:
    """Cut off a summary that ends on the row before the header."""
    rows = block.sample(0, SMALL)
    for k in range(2, min(len(rows), len(block.rows) // 2)):
        if all(map(could_be_a_label, rows[k].values())) and not all(map(is_word, rows[k - 1].values())):
            below = Profile(block.sample(k + 1, len(block.rows), ROWS_PROFILED))
            is_header = below.busy <= rows[k].keys() and below.of_numbers and not below.known(rows[k])
            if is_header and all(below.strangers(row) or _is_new(row, below) for row in rows[:k]):
                return _between(block, [k])
    return []


_CUTS: tuple[Callable[[Block], list[Block]], ...] = (
    _at_blank_rows,
    _at_blank_columns,
    _at_the_sides,
    _under_the_last_row,
    _over_the_header,
)


def separate_blocks(block: Block, depth: int = 0) -> list[Block]:
    for cut in _CUTS if depth < _DEEPEST and len(block.rows) > 2 else ():
        if parts := cut(block):
            return [one for part in parts for one in separate_blocks(part, depth + 1)]
    return [block]
