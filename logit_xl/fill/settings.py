"""Types new values into cells such as the model's text, as a reader would before a refit."""

from collections.abc import Iterable

from logit_xl.areas import Address, parse_area, split_sheet
from logit_xl.cells.numbers import read_number
from logit_xl.cells.words import is_padded
from logit_xl.errors import LogitError, quoted, suggestion
from logit_xl.fill.contents import Contents
from logit_xl.fill.template import Template


def cell_named(template: Template, place: str) -> Address:
    """`place` is a defined name, or an address with its sheet."""
    names = {name: text for name, text in template.names().items() if "logit_xl" not in name}
    addresses = {name.casefold(): text for name, text in names.items()}
    sheet, cells = split_sheet(addresses.get(place.casefold(), place))
    area = parse_area(cells, sheet or "")
    if not area or area.size > 1 or area.sheet not in template.sheets:
        plain = [name for name in names if "!" not in name]
        raise LogitError(f"The workbook has no cell {quoted(place)}. {suggestion(place, plain)}".strip())
    return area.corner


def set_cells(contents: Contents, settings: Iterable[tuple[str, str]]) -> None:
    for place, text in settings:
        cell = cell_named(contents.template, place)
        page = contents.template.sheets[cell.sheet]
        is_result = cell in contents.formulas or (cell in page.values and cell not in contents.values)
        if is_result or contents.data.area.overlap(cell.block()):
            raise LogitError(f"{quoted(place)} holds a result or data, so it cannot be set.")
        is_level = is_padded(text) and any(text in row for row in contents.data.rows)  # 1.10 is not 1.1
        number = None if is_level else read_number(text)
        contents.values[cell] = (text or None) if number is None else number
        contents.changed.append(cell.block())
        page.write(cell, contents.values[cell])
