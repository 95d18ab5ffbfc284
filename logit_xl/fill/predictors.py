"""Keeps a report's what-ifs on the model's predictors, once an edit has added or removed some."""

from collections.abc import Iterator, Sequence

from pyopenvba.formula._calc.nodes import render

from logit_xl.areas import Address, parse_area
from logit_xl.cells.words import name_key
from logit_xl.choices import Flags, ForCommand
from logit_xl.equations.parts import settable
from logit_xl.errors import LogitError, quoted
from logit_xl.estimands.defaults import main_variables
from logit_xl.fill.draft import Draft
from logit_xl.fill.landmarks import journal_test, report_look_ups
from logit_xl.fill.layout import typed_flags
from logit_xl.fill.levels import calculator_inputs, put_list, rules_of
from logit_xl.fitting.models import Model
from logit_xl.formulas import Spreadsheet
from logit_xl.formulas.syntax import calls_of
from logit_xl.workbooks.write import LISTS_SHEET


def renew_predictors(draft: Draft, book: Spreadsheet, fit: Model) -> list[str | LogitError]:
    """Give the heat map and the curve the new predictors. Gives a caution for each cell that is reset."""
    if LISTS_SHEET not in draft.template.sheets or not report_look_ups(draft):
        return []
    allowed = settable(fit)
    choices = [one for one in main_variables(fit) if one in allowed]
    measured = [one.name for one in choices if not (one.is_category or one.column.is_date)]
    resets: list[str | LogitError] = [
        *_renew(draft, _pickers(book, "PROB_GRID"), [one.name for one in choices]),
        *_renew(draft, _pickers(book, "AVG_PROB"), measured),
    ]
    laid_out = {name_key(name) for _, name in calculator_inputs(draft, book)}
    if not laid_out or laid_out == {name_key(one.name) for one in main_variables(fit)}:
        return resets
    parts, them = ("and the journal table were", "them") if journal_test(draft) else ("was", "it")
    advice = LogitError(
        f"The calculator {parts} laid out for other predictors.",
        ForCommand(f" To have {them} anew, run logit-xl report on this workbook with "),
        Flags(pairs=(("--sheet", draft.data.area.sheet), *typed_flags(draft))),
        ForCommand("."),
    )
    return [*resets, advice]


def _pickers(book: Spreadsheet, function: str) -> set[Address]:
    """The cells that name a predictor for this function."""
    calls = ((cell, call) for cell, one in book.formulas.items() for call in calls_of(one.text, [function]))
    areas = (parse_area(render(name), cell.sheet) for cell, call in calls for name in call.args[1:4:2])
    return {area.corner for area in areas if area and area.size == 1}


def _renew(draft: Draft, pickers: set[Address], names: Sequence[str]) -> Iterator[str]:
    """List these names in the pickers' drop-downs, and move on each picker whose own is not among them."""
    sheets = [draft.template.sheets[name] for name in {cell.sheet for cell in pickers}]
    merged = (area for sheet in sheets for area in sheet.merged if area.corner in pickers)
    covered = dict.fromkeys([*pickers, *(cell for area in merged for cell in area.addresses())], "")
    rules = [rule for sheet in sheets for rule in rules_of(sheet, covered) if rule.predictors]
    if not names or all(set(map(draft.values.get, rule.source.addresses())) == set(names) for rule in rules):
        return
    source = put_list(draft, names)
    for rule in rules:
        *_, formula = rule.element.findall("{*}formula1")[0].iter()
        formula.text = source.absolute
    held = {
        cell: str(draft.values.get(cell, "")) for rule in rules for cell in pickers & rule.predictors.keys()
    }
    spare = (name for name in names if name_key(name) not in map(name_key, held.values()))
    for cell, name in sorted(held.items()):
        if name_key(name) not in map(name_key, names) and (new := next(spare, None)):
            draft.put(cell, new)
            yield f"{cell} is now {quoted(new)}, since the model has no {quoted(name)}."
