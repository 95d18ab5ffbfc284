"""Types new values into cells such as the model's text, as a reader would before a refit."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from logit_xl import limits
from logit_xl.areas import Address
from logit_xl.cells.columns import Column
from logit_xl.cells.numbers import read_number
from logit_xl.cells.table import Table
from logit_xl.cells.words import is_padded, level_key, natural_order
from logit_xl.choices import typed_list, typed_option
from logit_xl.errors import LogitError, listed, quoted, suggestion
from logit_xl.fill.draft import Draft
from logit_xl.fill.landmarks import journal_test, report_look_ups
from logit_xl.fill.model_cells import text_in
from logit_xl.fill.template import TemplateFile
from logit_xl.language.model import scores_in
from logit_xl.language.option_reading import read_options, saved_weight_option
from logit_xl.language.option_text import option_name, options_text, split_options
from logit_xl.terms.choosing import choose_formula
from logit_xl.terms.sample import column_reader
from logit_xl.workbooks.references import addresses_in, length_in_excel

_OPTIONS = "Options"  # the cell's name in our own workbooks
_ABOUT_LEVELS = ("levels", "missing", "reference")
_Pairs = list[tuple[str, str]]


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
    """Make a report's `levels` options fit the new data, and any journal table. Gives the cautions."""
    cautions: list[str] = []
    with suppress(LogitError):  # a fault in the options is refused by the model
        cell, test = cell_named(draft.template, _OPTIONS), journal_test(draft)
        text = draft.values.get(cell)
        if text != draft.template.sheets[cell.sheet].values.get(cell) or not report_look_ups(draft):
            return []  # it has just been set, or the workbook is the user's own
        pairs = split_options(str(text or ""))
        options = read_options([one for one in pairs if option_name(one[0]) in _ABOUT_LEVELS], data)
        terms = (str(draft.values.get(place)) for place in (journal_lists(draft, test) if test else ()))
        pieces = list(dict.fromkeys(piece for term in terms for piece in term.split(" × ")))
        column = column_reader(data, options, dict.fromkeys(data.names, "either"))
        cautions += _drop_lost_levels(draft, data, pairs, [column(name) for name, _ in options.levels])
        for name in (name for name in data.names if name not in options.categories):
            if shown := [one.removeprefix(f"{name} = ") for one in pieces if one.startswith(f"{name} = ")]:
                cautions += _keep_old_order(pairs, column(name), shown, dict(options.references).get(name))
        if cautions:
            draft.put(cell, options_text(pairs))
    return cautions


def journal_lists(draft: Draft, test: Address) -> list[Address]:
    """The cells that list the terms and effects for which an older report's journal table was laid out."""
    refs = addresses_in(draft.formulas[test].text, test.sheet)
    return [cell for ref in refs if ref.sheet == test.sheet for cell in ref.area.addresses()]


def _drop_lost_levels(draft: Draft, data: Table, pairs: _Pairs, columns: list[Column]) -> Iterator[str]:
    """List the new levels in each option that names a lost one. A score keeps its empty points.

    So does an ordinal outcome, where only the user can say at which place a new level belongs.
    """
    if not columns:
        return
    options, model = read_options(pairs, data), text_in(draft.template, "ModelText", draft.values)
    formula, _ = choose_formula(model or None, data, options)
    ordinal = formula.outcome_columns if options.family == "ordinal" else ()
    places = [place for place, (name, _) in enumerate(pairs) if option_name(name) == "levels"]
    for place, column in zip(places, columns, strict=True):
        if column.name in ordinal or not (column.levels and column.mismatch and column.mismatch.absent):
            continue
        if not column.mismatch.unlisted and column.name in scores_in(formula.terms):
            continue
        option, gone = pairs[place][0].strip(), listed(map(quoted, column.mismatch.absent))
        pairs[place] = option, typed_list(*column.levels)
        if length_in_excel(options_text(pairs)) > limits.TEXT_LENGTH:
            pairs[place] = option, typed_list(column.levels[0])  # the reference
        yield f"The option {option} lists the new levels: {quoted(column.name)} has no {gone} now."


def _keep_old_order(pairs: _Pairs, column: Column, shown: list[str], reference: str | None) -> Iterator[str]:
    """Keep a scale in alphabetical order, if the journal table has `shown` its levels so."""
    levels = column.levels or ()
    old = sorted(levels, key=lambda level: natural_order(level_key(level)))

    def compared(order: Sequence[str]) -> list[str]:
        base = column.label(column.value_of(reference)) if reference else order[0]
        return [level for level in order if level != base]

    if column.scale and compared(old) == shown != compared(levels):
        pairs += split_options(typed_option("levels", *old, column=column.name))
        yield (
            f"The option levels({column.name}) is added, to keep this workbook's alphabetical order. "
            "A new report would run from low to high."
        )
