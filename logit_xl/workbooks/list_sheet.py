"""Lays out a sheet of data that is there to be read and printed, as a scored list is."""

from collections.abc import Mapping
from heapq import nlargest

from xlsxwriter.worksheet import Worksheet

from logit_xl.cells.values import ColumnLook, Grid
from logit_xl.workbooks.data_sheet import column_look
from logit_xl.workbooks.description import ListLayout
from logit_xl.workbooks.heights import height_of, pixels
from logit_xl.workbooks.pages import Formats
from logit_xl.workbooks.styles import HEADER_OVER, RULE, look_of

WIDEST_PAGE = 210  # characters across a page on its side, in type of about 7 points
_LONGEST_TRIED = 20  # of a column's texts, to find the one that needs the tallest row
_ONE_LINE, _FOUR_LINES, _FILTER_BUTTON = 17.0, 60.0, 14  # points


def lay_out_list(
    page: Worksheet, rows: Grid, looks: Mapping[str, ColumnLook], layout: ListLayout, formats: Formats
) -> None:
    """Give the results their widths and looks, and print the other columns only if they fit legibly."""
    header, last_row = list(map(str, rows[0])), len(rows) - 1
    widths, header_height, row_height = [], 0.0, _ONE_LINE
    for column, name in enumerate(header):
        own = looks.get(name, ColumnLook())
        if column < len(layout.columns):
            width, style = layout.columns[column]
            look = look_of(style)
        else:
            (width, number_format), style = column_look(name, rows, column), "text"
            look = {"valign": "vcenter", "num_format": own.number_format or number_format or "General"}
        page.set_column(column, column, width, formats(look), {"hidden": own.hidden})
        over = look_of(HEADER_OVER + style) | {"valign": "top"}  # clear of the filter's button
        page.write_string(0, column, name, formats(over))
        widths.append(0 if own.hidden else width)
        header_height = max(header_height, 0 if own.hidden else height_of(name, over, pixels(width)))
        for text in _longest(rows, column) if look.get("text_wrap") else ():
            row_height = max(row_height, height_of(text, look, pixels(width - 1)))
    page.set_row(0, header_height + _FILTER_BUTTON)
    page.set_default_row(min(row_height, _FOUR_LINES))  # one for all, since a sort leaves heights behind
    page.freeze_panes(1, layout.frozen)
    line = {"type": "formula", "criteria": "TRUE", "format": formats({"bottom": 1, "bottom_color": RULE})}
    page.conditional_format(1, 0, last_row, len(header) - 1, line)
    page.set_landscape()
    page.set_margins(0.4, 0.4, 0.5, 0.7)
    page.print_area(0, 0, last_row, (len(header) if sum(widths) <= WIDEST_PAGE else layout.printed) - 1)


def _longest(rows: Grid, column: int) -> list[str]:
    return nlargest(
        _LONGEST_TRIED, {text for row in rows[1:] if isinstance(text := row[column], str)}, key=len
    )
