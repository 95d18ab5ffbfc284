"""Which of several tables holds the data, be they blocks of one sheet or sheets of one workbook."""

from collections.abc import Sequence
from typing import NamedTuple

from logit_xl.cells.names import Names
from logit_xl.cells.words import name_key

_FEWEST_CASES = 15  # a table with fewer rows, beside a much larger one, is a summary


class Outline(NamedTuple):
    names: Names
    height: int  # below the header

    @property
    def size(self) -> int:
        return self.height * len(self.names)


def likeliest(tables: Sequence[Outline], model: str) -> list[int]:
    """The places of those that have most of the model's columns, and are not dwarfed by another that has."""
    found = [len(table.names.found_in(model)) for table in tables]
    places = [place for place, count in enumerate(found) if count == max(found)]
    largest = max((tables[place] for place in places), key=lambda table: table.size)

    def is_rival(table: Outline) -> bool:
        if list(map(name_key, table.names)) == list(map(name_key, largest.names)):
            return True
        return (5 if table.height >= _FEWEST_CASES else 2) * table.size > largest.size

    return [place for place in places if is_rival(tables[place])]
