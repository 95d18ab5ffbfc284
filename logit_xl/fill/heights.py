"""Makes the rows of a template tall enough for the user's headers and levels, which wrap as ours did not."""

from logit_xl.areas import Address
from logit_xl.files.package import Element
from logit_xl.fill.draft import Draft
from logit_xl.fill.worksheet import Worksheet
from logit_xl.formulas.sheets import Sheets
from logit_xl.workbooks.heights import height_of, pixels
from logit_xl.workbooks.styles import FONT_SIZE, Look
from logit_xl.workbooks.written import ANY_HEADERS

_ONE_LINE = 17  # points
_PLAIN_COLUMN = 9.14  # as a file gives it, with its padding
_PADDING = 5 / 7


def fit_rows(draft: Draft, calculation: Sheets) -> None:
    template = draft.template
    if ANY_HEADERS not in template.names():
        return
    [part] = template.package.related(template.package.workbook_part, "styles")
    looks = _wrapping_looks(template.tree(part))
    for sheet in template.sheets.values():
        if sheet.name == draft.data.area.sheet:
            continue
        merged = {area.corner: area for area in sheet.merged}
        for cell in sheet.cells_styled(looks):
            text, area = calculation.store.rows(cell.block())[0][0], merged.get(cell, cell.block())
            if isinstance(text, str) and text != sheet.values.get(cell):
                room = sum(_pixels(sheet, cell._replace(column=column)) for column in area.columns)
                needed = height_of(text, looks[sheet.style(cell.row, cell.column)], room) / len(area.rows)
                sheet.heighten(area.rows if needed > _ONE_LINE else range(0), needed)


def _wrapping_looks(styles: Element) -> dict[str | None, Look]:
    """The font's size and weight in each cell format that wraps its text, by the format's number."""
    fonts = [
        {
            "font_size": next((float(size.get("val", 0)) for size in font.iterfind("{*}sz")), FONT_SIZE),
            "bold": font.find("{*}b") is not None,
        }
        for font in styles.iterfind("{*}fonts/*")
    ]
    return {
        str(number): fonts[int(style.get("fontId", 0))]
        for number, style in enumerate(styles.iterfind("{*}cellXfs/*"))
        if any(one.get("wrapText") in ("1", "true") for one in style.iterfind("{*}alignment"))
    }


def _pixels(sheet: Worksheet, cell: Address) -> int:
    runs = sheet.root.iterfind("{*}cols/{*}col")
    own = (run for run in runs if int(run.get("min", 0)) <= cell.column <= int(run.get("max", 0)))
    width = next((float(run.get("width", _PLAIN_COLUMN)) for run in own), _PLAIN_COLUMN)
    return pixels(max(width - _PADDING, 1))
