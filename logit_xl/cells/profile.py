"""What some rows' columns hold, by which another row is judged to be one of them or not."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from logit_xl.cells.layout import Row, has_a_number, is_word
from logit_xl.cells.words import MISSING, may_mean_missing, name_key

ROWS_PROFILED = 200
_FEWEST_FOR_LEVELS = 6
_NEARLY_A_NUMBER = re.compile(r"[<>≤≥~≈]?=? ?-?\d[\d.,]* ?[\w+*%]{0,6}|#\S+|\d+ ?[-–] ?\d+")  # or an error


def could_be_a_label(cell: str | float) -> bool:
    """Whether it is a word, other than those that stand among numbers: `<5`, `3+`, Refused."""
    return is_word(cell) and not may_mean_missing(str(cell)) and not _NEARLY_A_NUMBER.fullmatch(str(cell))


def _key(cell: str | float) -> str | float:
    return name_key(cell) if isinstance(cell, str) else cell


class Profile:
    def __init__(self, rows: Iterable[Row]) -> None:
        self.cells: defaultdict[int, Counter[str | float]] = defaultdict(Counter)
        self.height = 0
        for row in rows:
            self.height += 1
            for j, cell in row.items():
                self.cells[j][_key(cell)] += 1
        self.busy = {j for j, cells in self.cells.items() if 2 * cells.total() > self.height}
        self.of_numbers = {j for j, cells in self.cells.items() if _are_numbers(cells)}
        self.of_levels = {
            j
            for j, cells in self.cells.items()
            if j not in self.of_numbers and cells.total() >= max(2 * len(cells), _FEWEST_FOR_LEVELS)
        }

    def has(self, j: int, cell: str | float) -> bool:
        return _key(cell) in self.cells.get(j, ())

    def known(self, row: Row) -> list[int]:
        """Where the row has a value that others have in that column."""
        return [j for j, cell in row.items() if self.has(j, cell)]

    def strangers(self, row: Row) -> list[int]:
        """Where the row has a label among numbers, or a label or number that is none of the levels."""
        new = (j for j, cell in row.items() if not self.has(j, cell))
        return [
            j
            for j in new
            if (j in self.of_numbers and could_be_a_label(row[j]))
            or (j in self.of_levels and (could_be_a_label(row[j]) or has_a_number({j: row[j]})))
        ]


def _are_numbers(cells: Counter[str | float]) -> bool:
    common = [(cell, count) for cell, count in cells.most_common(12) if not may_mean_missing(str(cell))]
    words = sum(count for cell, count in common if is_word(cell))
    return 2 * words < sum(count for cell, count in common if cell not in MISSING)
