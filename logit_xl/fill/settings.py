"""Types new values into cells such as the model's text, as a reader would before a refit."""

from collections.abc import Iterable
from contextlib import suppress

from logit_xl import limits
from logit_xl.areas import Address
from logit_xl.cells.numbers import read_number
from logit_xl.cells.table import Table
from logit_xl.cells.words import is_padded
from logit_xl.choices import typed_list
from logit_xl.errors import LogitError, listed, quoted, suggestion
from logit_xl.fill.draft import Draft
from logit_xl.fill.landmarks import journal_test
from logit_xl.fill.template import TemplateFile
from logit_xl.language.options import (
    option_name,
    options_text,
    read_options,
    saved_weight_option,
    split_options,
)
from logit_xl.terms.sample import column_reader
from logit_xl.workbooks.references import length_in_excel

_OPTIONS = "Options"  # the cell's name in our own workbooks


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


def add_saved_weight(draft: Draft, data: Table) -> None:
    """Write the file's weight into the options, if the table has its column and they name no weight."""
    weight = data.saved.weight
    if weight and weight.column in draft.data.rows[0] and _OPTIONS in draft.template.names():
        cell = cell_named(draft.template, _OPTIONS)
        text = str(draft.values.get(cell) or "")
        for name, column in saved_weight_option(split_options(text), data):
            if cell not in draft.formulas:
                set_cells(draft, [(_OPTIONS, f"{text}; {name}={column}".removeprefix("; "))])


def renew_orders(draft: Draft, data: Table) -> list[str]:
    """List the new levels in each `levels` option of a report that names a lost one. Gives the cautions."""
    cautions = []
    with suppress(LogitError):  # a fault in the options is refused by the model
        cell = cell_named(draft.template, _OPTIONS)
        text = draft.values.get(cell)
        if text != draft.template.sheets[cell.sheet].values.get(cell) or not journal_test(draft):
            return []  # it has just been set, or the workbook is the user's own
        pairs = split_options(str(text or ""))
        options = read_options([one for one in pairs if option_name(one[0]) in ("levels", "missing")], data)
        places = [place for place, (name, _) in enumerate(pairs) if option_name(name) == "levels"]
        for place, (name, _) in zip(places, options.levels, strict=True):
            column = column_reader(data, options, {})(name)
            if column.levels and column.mismatch and column.mismatch.absent:
                option, gone = pairs[place][0].strip(), listed(map(quoted, column.mismatch.absent))
                pairs[place] = option, typed_list(*column.levels)
                if length_in_excel(options_text(pairs)) > limits.TEXT_LENGTH:
                    pairs[place] = option, typed_list(column.levels[0])  # the reference
                draft.put(cell, options_text(pairs))
                cautions.append(
                    f"The option {option} lists the new levels: {quoted(name)} has no {gone} now."
                )
    return cautions
