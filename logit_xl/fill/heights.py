"""Fits the rows of our own workbooks to their new texts, which wrap as the old ones did not."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.fill.draft import Draft
from logit_xl.fill.landmarks import report_look_ups
from logit_xl.fill.template import TemplateFile
from logit_xl.fill.trees import Element
from logit_xl.fill.worksheet import Worksheet
from logit_xl.formulas.sheets import Sheets
from logit_xl.workbooks.heights import PLAIN_ROW, pixels, room_for
from logit_xl.workbooks.styles import FONT_SIZE, Look
from logit_xl.workbooks.written import ANY_HEADERS

_PLAIN_COLUMN = 9.14  # as a file gives it, with its padding
_PADDING = 5 / 7


def fit_rows(draft: Draft, calculation: Sheets) -> None:
    """Grow each row that its text has outgrown. One that just fitted its old text may shrink or close too."""
    template = draft.template
    if ANY_HEADERS not in template.names() and not report_look_ups(draft):
        return
    [part] = template.package.related(template.package.workbook_part, "styles")
    looks, held = _wrapping_looks(template.tree(part)), set(_rows_beside_charts(template))
    for sheet in template.sheets.values():
        needs = {} if sheet.name == draft.data.area.sheet else _needs(sheet, looks, calculation)
        for row, (old, new) in needs.items():
            is_ours_to_set = new > sheet.height(row) or abs(sheet.height(row) - old) < 1
            if new != old and is_ours_to_set and (sheet.name, row) not in held:
                sheet.set_height(row, new or PLAIN_ROW)


def _rows_beside_charts(template: TemplateFile) -> Iterator[tuple[str, int]]:
    """Such rows keep their heights, or a bar would no longer line up with its label."""
    for sheet, drawing in template.drawings():
        for anchor in template.tree(drawing):
            first, last = (int(anchor.findtext(f"{{*}}{end}/{{*}}row") or -1) for end in ("from", "to"))
            yield from ((sheet, row + 1) for row in range(first, last))


def _needs(sheet: Worksheet, looks: dict[str | None, Look], calculation: Sheets) -> dict[int, Floats]:
    """By row, the height for its old texts and for its new ones."""
    merged, width = {area.corner: area for area in sheet.merged}, cache(partial(_pixels, sheet))
    needs: dict[int, Floats] = defaultdict(lambda: np.zeros(2))
    for cell in sheet.cells_styled(looks):
        area, look = merged.get(cell, cell.block()), looks[sheet.style(cell.row, cell.column)]
        both = sheet.values.get(cell), calculation.store.rows(cell.block())[0][0]
        texts, room = (one if isinstance(one, str) else "" for one in both), sum(map(width, area.columns))
        own = [room_for(text, look, room, len(area.rows)) for text in texts]
        for row in area.rows:
            needs[row] = np.maximum(needs[row], own)
    return needs


def _wrapping_looks(styles: Element) -> dict[str | None, Look]:
    """The font's size and weight and the alignment of each cell format that wraps, by its number."""
    fonts = [
        {
            "font_size": next((float(size.get("val", 0)) for size in font.iterfind("{*}sz")), FONT_SIZE),
            "bold": font.find("{*}b") is not None,
        }
        for font in styles.iterfind("{*}fonts/*")
    ]
    return {
        str(number): fonts[int(style.get("fontId", 0))] | {"valign": alignment.get("vertical", "bottom")}
        for number, style in enumerate(styles.iterfind("{*}cellXfs/*"))
        for alignment in style.iterfind("{*}alignment")
        if alignment.get("wrapText") in ("1", "true")
    }


def _pixels(sheet: Worksheet, column: int) -> int:
    runs = sheet.root.iterfind("{*}cols/{*}col")
    own = (run for run in runs if int(run.get("min", 0)) <= column <= int(run.get("max", 0)))
    width = next((float(run.get("width", _PLAIN_COLUMN)) for run in own), _PLAIN_COLUMN)
    return pixels(max(width - _PADDING, 1))
