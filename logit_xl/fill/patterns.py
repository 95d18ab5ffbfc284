"""A column's own formula, as against one row's exception to it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

from logit_xl.areas import Address, Area
from logit_xl.cells.values import Cell
from logit_xl.errors import LogitError
from logit_xl.fill.mentions import mentions
from logit_xl.formulas.spreadsheet import CellFormula, FormulaError
from logit_xl.formulas.syntax import copied

Typed: TypeAlias = Cell | CellFormula  # what was typed into a cell
_CANDIDATES = 3


def moved(entry: Typed, source: Address, targets: Sequence[Address]) -> list[Typed]:
    if not isinstance(entry, CellFormula):
        return [entry] * len(targets)
    return [replace(entry, text=text) for text in copied(entry.text, source, targets)]


def _edges(column: Area, usual: CellFormula, last: Address) -> list[tuple[int, int]]:
    """How many rows at the top and at the foot may lack the rows that the usual formula reads."""
    steps: dict[str, list[int]] = defaultdict(list)
    for one in mentions(usual.text, last, {}):
        steps[one.area.sheet] += [row - last.row for row in one.moving_rows]
    own = [0, *steps.pop(column.sheet, [])]
    # On another sheet the rows may start higher or lower, so either end may be the one.
    spread = max((max(rows) - min(rows) for rows in steps.values() if rows), default=0)
    edges = [(max(-min(own), spread), max(own)), (-min(own), max(*own, spread))]
    return [(min(head, len(column.rows) - 1), min(foot, len(column.rows) - 1)) for head, foot in edges]


def refilled(column: Area, old: Sequence[Typed], count: int) -> tuple[list[Typed], list[Address]]:
    """The entries for `count` new rows, and the old cells that were exceptions.

    The first rows of a running total keep their own formulas, as do the last of one that looks ahead.
    """
    cells, new_cells = column.addresses(), column.corner.block(count).addresses()
    for cell, entry in zip(cells, old, strict=True):
        if isinstance(entry, CellFormula) and entry.size not in (None, (1, 1)):
            raise FormulaError("is an array inside the data, so it cannot be filled down.", cell)
    at_foot = [moved(entry, cell, cells[-1:])[0] for cell, entry in zip(cells, old, strict=True)]
    counts = Counter(entry for entry in at_foot if isinstance(entry, CellFormula))
    readings = []
    for usual, _ in counts.most_common(_CANDIDATES):
        for head, foot in _edges(column, usual, cells[-1]):
            odd = [cells[at] for at in range(head, len(cells) - foot) if at_foot[at] != usual]
            readings.append((odd, usual, head, foot))
    odd, usual, head, foot = min(readings, key=lambda reading: len(reading[0]))
    if len(odd) >= counts[usual]:
        raise LogitError(f"The formulas in {column} differ from row to row. Give that column one formula.")
    entries = [*old[:head], *moved(usual, cells[-1], new_cells[head:])][:count]
    for back in range(1, min(foot, count - head) + 1):
        [entries[-back]] = moved(old[-back], cells[-back], [new_cells[-back]])
    return entries, [cell for cell in odd if old[cell.row - column.top] is not None]
