"""How a workbook prints. No sheet of results has a print area, since a refit could outgrow it."""

from collections.abc import Iterator, Mapping

from xlsxwriter.worksheet import Worksheet

from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.heights import pixel_heights, pixels
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.styles import HEADER_OVER

_EMPTY_CELL = "AMJ1:AMJ2"  # the last column that older releases of Calc have
_LEFT_OUT = "&L&8To print the rows of this sheet, clear its print area."
_SHORT_SIDE, _LONG_SIDE = 660, 900  # pixels that both A4 and Letter have within the margins, and to spare


def set_up_printing(page: Worksheet, landscape: bool, one_page: bool = False) -> None:
    if landscape:
        page.set_landscape()
    page.fit_to_pages(1, 1 if one_page else 0)
    page.set_margins(0.6, 0.6, 0.6, 0.7)
    page.set_footer("&L&8&A&R&8Page &P of &N")


def leave_out(page: Worksheet) -> None:
    """Keep a visible sheet's rows off the paper, which only an empty print area can do."""
    page.print_area(_EMPTY_CELL)
    page.set_header(_LEFT_OUT)


def print_sheet(page: Worksheet, sheet: Sheet, heights: Mapping[int, float]) -> None:
    set_up_printing(page, sheet.landscape, sheet.one_page)
    if sheet.one_page:
        return
    headings = sorted(entry.ref.row for entry in sheet.entries if entry.style(0) == "heading")
    page.set_h_pagebreaks([row - 1 for row in _page_starts(sheet, headings, heights)])
    # A sheet can repeat only one header. It is the last, unless something else would come under it.
    header = max(
        (one.ref.row for one in sheet.entries if one.shape == "table" or HEADER_OVER in one.style(0)),
        default=0,
    )
    if header > max([0, *headings, *(place.row for place, _ in sheet.charts)]):
        page.repeat_rows(header - 1)


def _page_starts(sheet: Sheet, headings: list[int], heights: Mapping[int, float]) -> Iterator[int]:
    """The headings that start a page, because the chart under each might otherwise be cut in two."""
    across, down = (_LONG_SIDE, _SHORT_SIDE) if sheet.landscape else (_SHORT_SIDE, _LONG_SIDE)
    room, top = down * max(sum(map(pixels, sheet.widths)) / across, 1), 1
    for place in sorted((place for place, _ in sheet.charts), key=lambda place: place.row):
        heading = max((row for row in headings if row <= place.row), default=0)
        rows = Ref(sheet.name, top, 1, place.area.bottom + 1 - top)
        if heading > top and sum(pixel_heights(heights, rows)) > room:
            yield (top := heading)
