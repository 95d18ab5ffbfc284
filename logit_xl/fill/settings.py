"""Types new values into cells such as the model's text, as a reader would before a refit."""

from collections.abc import Iterable

from logit_xl.areas import Address
from logit_xl.cells.numbers import read_number
from logit_xl.cells.words import is_padded
from logit_xl.errors import LogitError, quoted, suggestion
from logit_xl.fill.draft import Draft
from logit_xl.fill.template import TemplateFile


def cell_named(template: TemplateFile, place: str) -> Address:
    """The cell that `place` stands for: a defined name that is not hidden, or an address with its sheet."""
    area = None if place.casefold().startswith("logit_xl_") else template.area_named(place)
    if not area or area.size > 1 or area.sheet not in template.sheets:
        plain = [name for name in template.names() if "!" not in name and "logit_xl" not in name]
        raise LogitError(f"The workbook has no cell {quoted(place)}. {suggestion(place, plain)}".strip())
    return area.corner


def set_cells(draft: Draft, settings: Iterable[tuple[str, str]]) -> None:
    for place, text in settings:
        cell = cell_named(draft.template, place)
        page = draft.template.sheets[cell.sheet]
        is_result = cell in draft.formulas or (cell in page.values and cell not in draft.values)
        if is_result or draft.data.area.holds(cell):
            raise LogitError(f"{quoted(place)} holds a result or data, so it cannot be set.")
        is_level = is_padded(text) and any(text in row for row in draft.data.rows)  # 1.10 is not 1.1
        number = None if is_level else read_number(text)
        draft.put(cell, (text or None) if number is None else number)
