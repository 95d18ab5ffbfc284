"""The sheet that holds the table of data."""

import math
import re
from collections.abc import Mapping, Sequence
from datetime import date, datetime, time, timedelta

from xlsxwriter.utility import xl_col_to_name, xl_pixel_width
from xlsxwriter.worksheet import Worksheet

from logit_xl import limits
from logit_xl.cells.given import DIGITS
from logit_xl.cells.values import Cell, CellError, ColumnLook, Grid
from logit_xl.cells.words import name_key
from logit_xl.errors import listed, quoted
from logit_xl.workbooks.description import DATA_TABLE, Book
from logit_xl.workbooks.heights import height_of, pixels
from logit_xl.workbooks.pages import Formats, write_constant
from logit_xl.workbooks.printing import set_up_printing
from logit_xl.workbooks.references import length_in_excel
from logit_xl.workbooks.styles import AMBER, FONT, HEADER_OVER, look_of
from logit_xl.workbooks.written import DATA_NOTE

_LONGEST_HEADER = 255  # in an Excel table
_SAMPLE = 500  # rows that decide a column's width
_NARROWEST, _WIDEST_FOR_HEADER, _WIDEST = 11, 24, 50
_FILTER_BUTTON = 3
_SHOWN_IN_FULL = 1e11  # Excel shows a longer whole number as 1.23457E+11, and saves it so in a csv file
WHOLE, DAY, MOMENT, CLOCK, DURATION = "0", "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss", "h:mm:ss", "[h]:mm:ss"


def distinct_headers(names: Sequence[str]) -> list[str]:
    """The headers with any repeat numbered. A model may pass over a repeat, but a table allows none."""
    longest = max(map(length_in_excel, names))
    limits.require(longest, _LONGEST_HEADER, "characters in a header", "A workbook needs a shorter one.")
    taken = set(map(name_key, names))
    seen: set[str] = set()
    headers = []
    for name in names:
        if name_key(name) in seen:
            copies = [f"{name[:100]} ({number})" for number in range(2, len(names) + 2)]
            name = next(copy for copy in copies if name_key(copy) not in taken | seen)
        seen.add(name_key(name))
        headers.append(name)
    return headers


def lost_formats(looks: Mapping[str, ColumnLook]) -> list[str]:
    """A sentence on the columns whose numbers had several formats, if there are any."""
    names = [quoted(name) for name, look in looks.items() if len(look.number_formats) > 1]
    lost = f"The numbers in {listed(names)} had several formats, such as currencies, which are not copied."
    return [lost] if names else []


def column_look(name: str, rows: Grid, column: int) -> tuple[float, str | None]:
    """A column's width, and its number format if it holds dates, times or long whole numbers."""
    sample = [row[column] for row in rows[1:_SAMPLE] if row[column] is not None]
    shown = max(map(_characters, sample), default=0)
    for_header = min(_characters(name) + _FILTER_BUTTON, _WIDEST_FOR_HEADER)
    return min(max(_NARROWEST, shown, for_header), _WIDEST), _number_format([row[column] for row in rows[1:]])


class DataPage(Worksheet):  # type: ignore[misc]
    """A sheet whose numbers go straight from its rows into the file. XlsxWriter's own way is far slower."""

    def take(self, rows: Grid) -> None:
        """The rows whose cells are numbers or blank, unless they are written in the usual way."""
        self._rows = rows
        self._check_dimensions(len(rows) - 1, len(rows[0]) - 1)

    def _write_rows(self) -> None:
        columns = range(len(self._rows[0]))
        looks = (self.col_info[column].column_format for column in columns)
        styles = [f' s="{look._get_xf_index()}"' if look else "" for look in looks]
        tags = [(f'<c r="{xl_col_to_name(column)}', f'"{styles[column]}><v>') for column in columns]
        for row, cells in enumerate(self._rows):
            self._write_row(row, None, self.row_info.get(row))
            others, number, parts = self.table.get(row, {}), str(row + 1), list[str]()
            for column, (cell, (start, end)) in enumerate(zip(cells, tags, strict=True)):
                if column in others:
                    self.fh.write("".join(parts))
                    parts.clear()
                    self._write_cell(row, column, others[column])
                elif cell is not None:
                    parts.append(f"{start}{number}{end}{cell:.16G}</v></c>")
            self.fh.write("".join(parts))
            self._xml_end_tag("row")


def draw_data(page: DataPage, book: Book, formats: Formats) -> None:
    rows, note = book.data or [[]], book.data_note
    header = [str(name) for name in rows[0]]
    header_look = look_of(HEADER_OVER + "text")
    height, formatted = 0.0, []
    for column, name in enumerate(header):
        width, number_format = column_look(name, rows, column)
        look = book.data_looks.get(name, ColumnLook())
        number_format = look.number_format or number_format
        formatted.append(formats({"num_format": number_format}) if number_format else None)
        page.set_column(column, column, width, formatted[-1], {"hidden": look.hidden})
        height = max(height, height_of(name, header_look, pixels(width)))
    page.set_row(0, height)
    columns = [{"header": _escaped(name), "header_format": formats(header_look)} for name in header]
    table = {"name": DATA_TABLE, "style": "Table Style Light 1", "columns": columns}
    page.add_table(0, 0, max(len(rows) - 1, 1), len(header) - 1, table)
    for column, name in enumerate(header):
        page.write_string(0, column, name, formats(header_look))
    page.take(rows)
    for row, cells in enumerate(rows[1:], 1):
        for column, cell in enumerate(cells):
            if cell is None or (type(cell) is float and math.isfinite(cell)):
                continue
            is_among_numbers = isinstance(cell, date | time | timedelta) and not formatted[column]
            own = formats({"num_format": _number_format([cell])}) if is_among_numbers else None
            write_constant(page, row, column, cell, own)
    if note:
        box = {"width": 320, "height": 30 + len(note) // 2, "font": {"name": FONT, "color": AMBER}}
        page.insert_textbox(1, len(header) + 1, note, box | {"description": DATA_NOTE})
    page.freeze_panes(1, 0)
    page.repeat_rows(0)
    set_up_printing(page, landscape=len(header) > 8)


def _escaped(name: str) -> str:
    """A table's column name as the file spells it. XlsxWriter does this for cells only."""
    return re.sub(r"_(?=x[0-9A-Fa-f]{4}_)|[\x00-\x1f\ufffe\uffff]", lambda odd: f"_x{ord(odd[0]):04X}_", name)


def _characters(cell: Cell) -> float:
    text = f"{cell:.10g}" if isinstance(cell, float) else str(cell)
    text = f"{cell:.0f}" if isinstance(cell, float) and _SHOWN_IN_FULL <= abs(cell) < 10**DIGITS else text
    return xl_pixel_width(text[:200]) / 7 + 2


def _number_format(cells: list[Cell]) -> str | None:
    """The format that suits all of these cells, if they need one."""
    kinds = set(map(type, cells)) - {str, CellError, type(None)}
    if kinds == {float}:
        long = (cell for cell in cells if type(cell) is float and _SHOWN_IN_FULL <= cell < 10**DIGITS)
        return WHOLE if any(long) and not any(cell % 1 for cell in cells if type(cell) is float) else None
    if kinds and all(issubclass(kind, date) for kind in kinds):
        return MOMENT if any(isinstance(cell, datetime) and cell.time() != time() for cell in cells) else DAY
    if kinds and all(issubclass(kind, time | timedelta) for kind in kinds):
        return CLOCK if kinds == {time} else DURATION
    return None
