"""What a cell can hold, in the form that every host and file reader converts to."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import TypeAlias

ERROR_CODES = (
    "#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A", "#GETTING_DATA", "#SPILL!",
    "#CONNECT!", "#BLOCKED!", "#UNKNOWN!", "#FIELD!", "#CALC!", "#BUSY!", "#PYTHON!", "#TIMEOUT!",
    "#EXTERNAL!",
)  # fmt: skip
NO_STORED_RESULT = "#NO_STORED_RESULT"  # a file reader's mark for a formula that was never calculated


@dataclass(frozen=True)
class CellError:
    """A spreadsheet error value, such as `#N/A`."""

    code: str

    def __str__(self) -> str:
        return self.code


NOT_AVAILABLE = CellError("#N/A")
BAD_VALUE = CellError("#VALUE!")

Cell: TypeAlias = bool | int | float | str | date | time | timedelta | CellError | None
Grid: TypeAlias = Sequence[Sequence[Cell]]


@dataclass(frozen=True)
class ColumnLook:
    hidden: bool = False
    number_formats: frozenset[str] = frozenset()

    @property
    def number_format(self) -> str | None:
        """The one that all its numbers share. To impose another would show €40 as $40."""
        return min(self.number_formats) if len(self.number_formats) == 1 else None


@dataclass(frozen=True)
class Range:
    """Rows of cells that know where they sit, so that a message can give the sheet's own row number."""

    rows: Grid
    first_row: int = 1
    hidden_rows: int = 0  # by a filter that was on when the file was saved
    looks: Sequence[ColumnLook] = ()  # for each place in a row
    is_text: bool = False  # from a file such as a csv, which cannot tell a number from text
    letters: Sequence[str] = ()  # of the sheet's column at each place in a row, if they are known
    is_whole_sheet: bool = False  # no one chose these cells
    notes: tuple[str, ...] = ()  # on how the sheet was chosen
    sheet: str = ""  # its name, if the cells come from a workbook
    tabs: tuple[str, ...] = ()  # the names of all that workbook's visible sheets


_DAY_ZERO = datetime(1899, 12, 30)
LAST_DAY = 2_900_000  # a little short of the year 9999, the last that a date can hold


def serial_number(moment: date | time | timedelta) -> float:
    """A date, time or duration as a spreadsheet holds it: days, counted from 30 December 1899."""
    if isinstance(moment, time):
        moment = datetime.combine(_DAY_ZERO, moment)
    if isinstance(moment, date):
        full = moment if isinstance(moment, datetime) else datetime.combine(moment, time())
        moment = full.replace(tzinfo=None) - _DAY_ZERO
    return moment / timedelta(days=1)


def from_serial_number(days: float) -> datetime:
    return _DAY_ZERO + timedelta(days=days)
