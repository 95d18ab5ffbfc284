"""Lays out a sheet of data that is there to be read and printed, as a scored list is."""

from heapq import nlargest

from xlsxwriter.worksheet import Worksheet

from logit_xl.cells.values import ColumnLook
from logit_xl.workbooks.data_sheet import column_look
from logit_xl.workbooks.description import Book
from logit_xl.workbooks.heights import height_of, pixels
from logit_xl.workbooks.pages import Formats
from logit_xl.workbooks.styles import HEADER_OVER, look_of

_WIDEST_PAGE = 205  # characters across a page on its side, in type of about 7 points
_LONGEST_TRIED = 20  # of a column's texts, to find the one that needs the tallest row
_TALLEST_ROW = 62  # points; four lines
_FILTER_BUTTON = 14  # points


def lay_out_list(page: Worksheet, book: Book, formats: Formats) -> None:
    """Give the results their widths and looks, and print the other columns only if they fit legibly."""
    if not (book.data and (layout := book.data_layout)):
        return
    (header, *rows), count = book.data, len(layout.columns)
    widths = [width for width, _ in layout.columns]
    for column, name in enumerate(map(str, header[count:]), count):
        width, number_format = column_look(name, book.data, column)
        own = book.data_looks.get(name, ColumnLook())
        look = {"valign": "vcenter", "num_format": own.number_format or number_format or "General"}
        page.set_column(column, column, width, formats(look), {"hidden": own.hidden})
        widths.append(0 if own.hidden else width)
    height = 0.0
    for column, (width, style) in enumerate(layout.columns):
        page.set_column(column, column, width, formats(look := look_of(style)))
        if look.get("text_wrap"):
            texts = nlargest(
                _LONGEST_TRIED, (t for row in rows if isinstance(t := row[column], str)), key=len
            )
            height = max([height, *(height_of(text, look, pixels(width)) for text in texts)])
    page.set_default_row(min(height, _TALLEST_ROW))

    # The filter's button stands at the foot of a header, so the words keep above it.
    styles = [style for _, style in layout.columns] + ["text"] * (len(header) - count)
    height = 0.0
    for column, (name, width, style) in enumerate(zip(map(str, header), widths, styles, strict=True)):
        page.write_string(0, column, name, formats(look := look_of(HEADER_OVER + style) | {"valign": "top"}))
        height = max(height, height_of(name, look, pixels(width)) if width else 0)
    page.set_row(0, height + _FILTER_BUTTON)
    page.freeze_panes(1, layout.frozen)
    page.set_landscape()
    page.print_area(0, 0, len(rows), (len(header) if sum(widths) <= _WIDEST_PAGE else count) - 1)
