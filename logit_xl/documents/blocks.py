"""What a document is made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from logit_xl.workbooks.contents import Chart
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.styles import HEADER_OVER
from logit_xl.workbooks.written import Reader


@dataclass(frozen=True)
class Piece:
    """A cell as its sheet shows it."""

    text: str
    style: str
    columns: range  # on the sheet


@dataclass(frozen=True)
class Row:
    number: int  # on the sheet
    pieces: Sequence[Piece]  # from the left, with no blank among them

    @property
    def is_header(self) -> bool:
        return self.pieces[0].style.startswith(HEADER_OVER)


@dataclass(frozen=True)
class Paragraph:
    style: str  # as on the sheet, or else "subheading"
    text: str
    lead: str = ""  # opens it in bold


@dataclass(frozen=True)
class Key:
    """What each colour of a chart stands for."""

    names: Sequence[tuple[str, str]]  # a colour and its name


@dataclass(frozen=True)
class Figure:
    chart: Chart
    place: Ref
    width: int  # on the sheet, in pixels
    heights: Sequence[int]  # of the rows that it covers there
    read: Reader
    caption: str


@dataclass(frozen=True)
class Table:
    rows: Sequence[Row]
    figure: Figure | None = None  # it stands beside the rows


Block: TypeAlias = Paragraph | Key | Figure | Table
