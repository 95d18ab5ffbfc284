"""A table's cells as the user gave them, for writing out again."""

import math
from dataclasses import dataclass
from datetime import date, time, timedelta
from decimal import Decimal
from numbers import Integral
from typing import Any

import numpy as np

from logit_xl.arrays import Integers
from logit_xl.cells.raw import from_series, plain_cell
from logit_xl.cells.values import Cell, CellError, ColumnLook, Range, serial_number
from logit_xl.libraries import DataFrame

DIGITS = 15  # that a spreadsheet keeps of a number
FIRST_SURE_DAY = 61  # Excel's calendar is a day out until March 1900, and has nothing before that year


@dataclass(frozen=True, eq=False)
class Given:
    data: Range | DataFrame  # without the header and what is above it
    places: list[int]  # of the table's columns in `data`

    @property
    def is_text(self) -> bool:
        return isinstance(self.data, Range) and self.data.is_text

    @property
    def looks(self) -> list[ColumnLook]:
        """How each of the table's columns was shown."""
        looks = self.data.looks if isinstance(self.data, Range) else ()
        return [looks[place] if looks else ColumnLook() for place in self.places]

    def cells(self, column: int, rows: Integers) -> list[Cell]:
        """One of the table's columns, in these rows."""
        place = self.places[column]
        if isinstance(self.data, Range):
            cells, first_day = [self.data.rows[row][place] for row in rows.tolist()], 0
        else:
            series, first_day = self.data.iloc[rows, place], FIRST_SURE_DAY
            cells = (from_series(series).numbers if series.dtype.kind == "f" else series).tolist()
        return [
            cell if type(cell) is float and math.isfinite(cell) else _storable(cell, first_day)
            for cell in cells
        ]


def _storable(cell: Any, first_day: int) -> Cell:
    """The cell as a sheet can hold it: as text, if as a number or date it would change."""
    plain = cell if isinstance(cell, CellError) else plain_cell(cell)
    if not isinstance(plain, float):
        return plain or None
    if isinstance(cell, bool | np.bool_):
        return bool(cell)
    if isinstance(cell, date):
        return cell if serial_number(cell) >= first_day else str(cell).removesuffix(" 00:00:00")
    if isinstance(cell, time | timedelta):
        return cell
    is_long = isinstance(cell, Integral | Decimal) and Decimal(f"{plain:.{DIGITS}g}") != Decimal(str(cell))
    return str(cell) if is_long or math.isinf(plain) else plain
