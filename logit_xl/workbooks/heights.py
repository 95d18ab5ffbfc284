"""Row heights for wrapped text. Excel never fits a merged cell's row, and Calc fits none on opening."""

import math
from collections.abc import Iterable, Mapping, Sequence

from xlsxwriter.utility import xl_pixel_width

from logit_xl.workbooks.contents import Entry
from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.styles import FONT_SIZE, Look
from logit_xl.workbooks.written import Written

_PIXELS_PER_CHARACTER = 7
_SLACK = 1.03  # other fonts and printers wrap a little sooner
_CLOSED, PLAIN_ROW, _ONE_LINE, _TALLEST_ROW = 0.75, 15, 17, 409  # points
_PLAIN_COLUMN = 8.43
_SPACING = 7.5  # above a heading, or below a paragraph


def pixels(width: float) -> int:
    return round(width * _PIXELS_PER_CHARACTER) + 5


def pixel_width(sheet: Sheet, ref: Ref) -> int:
    widths = [*sheet.widths, *[_PLAIN_COLUMN] * (ref.column + ref.columns)]
    return sum(map(pixels, widths[ref.column - 1 : ref.column - 1 + ref.columns]))


def pixel_heights(heights: Mapping[int, float], ref: Ref) -> list[int]:
    return [int(heights.get(row, PLAIN_ROW) * 4 / 3) for row in ref.area.rows]


def row_heights(
    sheet: Sheet,
    entries: Sequence[Entry],
    looks: Mapping[tuple[int, int], Look],
    cells: Iterable[Written],
    is_live: bool,
) -> dict[int, float]:
    """Heights in points, by row. One plain line gets none, so that Excel can still fit it to longer text."""
    merged = {entry.ref.start: entry.ref for entry in entries if entry.shape == "merged"}
    under_charts = {row: PLAIN_ROW for place, _ in sheet.charts for row in place.area.rows}
    heights = {**under_charts, **sheet.heights, **(sheet.live_heights if is_live else {})}
    for cell in cells:
        own = Ref(*cell.place)
        ref, look = merged.get(own.start, own), looks.get((own.row, own.column), {})
        text = cell.value if isinstance(cell.value, str) and look.get("text_wrap") else ""
        if needed := room_for(text, look, pixel_width(sheet, ref), ref.rows):
            heights |= {row: max(heights.get(row, 0), needed) for row in ref.area.rows}
    return heights


def room_for(text: str, look: Look, width: int, rows: int) -> float:
    """The height of each of a cell's rows; 0 for a plain line. An empty paragraph's row is closed."""
    if look.get("valign") == "top" and not text:
        return _CLOSED
    needed = height_of(text, look, width) / rows + _SPACING * (look.get("valign") in ("top", "bottom"))
    return needed if needed > _ONE_LINE else 0


def width_for(labels: Iterable[str], least: float, most: float) -> float:
    """A column's width for these labels, which wrap beyond `most`."""
    needed = max(map(xl_pixel_width, labels), default=0) * _SLACK / _PIXELS_PER_CHARACTER + 3
    return round(min(max(needed, least), most))


def height_of(text: str, look: Look, room: int) -> float:
    """Points needed for `text` when it wraps at `room` pixels."""
    size = look.get("font_size", FONT_SIZE)
    room = int((room - 4) * FONT_SIZE / size / _SLACK / (1.05 if look.get("bold") else 1))
    lines = sum(_lines(paragraph, room) for paragraph in text.split("\n"))
    points = math.ceil((lines * size * 1.3 + 2) / 0.75) * 0.75  # whole pixels
    return min(points, _TALLEST_ROW - _SPACING)


def _lines(paragraph: str, room: int) -> int:
    lines, used = 1, 0
    if len(paragraph) * 2 * _PIXELS_PER_CHARACTER < room:
        return lines
    for word in paragraph.split(" "):
        width = xl_pixel_width(word + " ")
        if used and used + width > room:
            lines, used = lines + 1, 0
        extra, used = divmod(used + width, room + 1)
        lines += extra
    return lines
