"""Renews the levels that a report keeps as constants, in drop-downs and labels. None outlasts its data."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from itertools import chain, count, takewhile
from typing import NamedTuple

import numpy as np
from lxml import etree
from pyopenvba.formula._calc.nodes import render

from logit_xl.areas import Address, Area, parse_area
from logit_xl.cells.values import Cell, Grid
from logit_xl.cells.words import name_key
from logit_xl.errors import LogitError, quoted
from logit_xl.estimands.defaults import default_values
from logit_xl.fill.draft import Draft
from logit_xl.fill.landmarks import journal_test, report_look_ups
from logit_xl.fill.settings import cell_named, journal_lists
from logit_xl.fill.trees import Element
from logit_xl.fill.worksheet import Worksheet
from logit_xl.fitting.models import Fit
from logit_xl.formulas import Spreadsheet, calculate
from logit_xl.formulas.sheets import Sheets
from logit_xl.formulas.syntax import calls_of
from logit_xl.functions.models import NamedModel
from logit_xl.terms.specification import Variable
from logit_xl.workbooks.references import Ref, addresses_in
from logit_xl.workbooks.report.titles import event_start, title_of
from logit_xl.workbooks.write import LISTS_SHEET


class _Rule(NamedTuple):
    """A drop-down that reads the Lists sheet. Excel shares one among all the cells that have its list."""

    element: Element
    source: Area
    predictors: dict[Address, str]  # whose levels each cell takes; empty unless all stand in a calculator


def renew_levels(draft: Draft, book: Spreadsheet, model: NamedModel) -> list[str]:
    """Give the drop-downs the new model's levels. Gives a caution for each input or title that is reset."""
    inputs = dict(calculator_inputs(draft, book))
    rules = [rule for sheet in draft.template.sheets.values() for rule in rules_of(sheet, inputs)]
    stale = {cell for rule in rules if rule.predictors for cell in rule.source.addresses()}
    cautions: list[str] = []
    if look_ups := report_look_ups(draft):  # its lists are all ours, even those of a deleted sheet
        cautions += _retitle(draft, model, look_ups)
        stale |= {cell for cell in draft.values if cell.sheet == LISTS_SHEET}
    for cell in stale.difference(*(rule.source.addresses() for rule in rules if not rule.predictors)):
        draft.put(cell, None)
    rows = calculate(book, only=[cell_named(draft.template, "Model")]).store.rows(draft.data.area)
    renewed = (_renew(draft, rule, model.fit.fitted, rows) for rule in rules if rule.predictors)
    return [*cautions, *chain.from_iterable(renewed)]


def _retitle(draft: Draft, model: NamedModel, look_ups: str) -> Iterator[str]:
    """Put the new event in the title. Yields a caution if it has changed."""
    template, new = draft.template, title_of(model.fit)
    is_older = journal_test(draft)  # which may keep its title on any sheet
    ours = {value for cell, value in draft.values.items() if is_older or cell.sheet == look_ups}
    for part in template.package.related("", "core-properties"):
        for title in template.tree(part).iterfind("{*}title"):
            if (old := title.text) and old != new and old in ours:  # else the user typed it
                for cell, value in list(draft.values.items()):
                    if isinstance(value, str) and (value == old or value.startswith(f"{old}.")):
                        draft.put(cell, new + value.removeprefix(old))
                        if cell.sheet == look_ups:  # beside the line that it goes by
                            draft.put(cell._replace(column=cell.column - 1), event_start(model.fit))
                title.text = new
                yield f"The title is now {new}."


def clear_old_journal(draft: Draft, sheets: Sheets) -> None:
    """Clear the labels and the list of terms of an older report's journal table, once the fit lacks one."""
    if not (test := journal_test(draft)):
        return
    refs = addresses_in(draft.formulas[test].text, test.sheet)
    listed = journal_lists(draft, test)
    tops = [ref for ref in refs if ref.sheet != test.sheet]
    columns = ((sheets.store.rows(top.cell(row).area)[0][0] for row in count()) for top in tops)
    fitted = {label for column in columns for label in takewhile(bool, column)}  # the tables may have grown
    if {draft.values[cell] for cell in listed if cell in draft.values} <= fitted:
        return
    watching = Ref(*test)
    lines = {
        cell._replace(column=cell.column - 1)
        for cell, formula in draft.formulas.items()
        if test.sheet in formula.text and watching in addresses_in(formula.text, cell.sheet)
    }
    for cell in [*listed, *(lines & draft.values.keys())]:
        draft.put(cell, None)


def put_list(draft: Draft, choices: Sequence[Cell]) -> Area:
    """The free column in which a drop-down's choices have now been put."""
    taken = {place.column for place in draft.values if place.sheet == LISTS_SHEET}
    source = Address(LISTS_SHEET, 1, next(at for at in count(1) if at not in taken)).block(len(choices))
    for place, choice in zip(source.addresses(), choices, strict=True):
        draft.put(place, choice)
    return source


def _renew(draft: Draft, rule: _Rule, fit: Fit, rows: Grid) -> Iterator[str]:
    """Give each of the rule's cells a list of its own. Yields a caution for each cell that is reset."""
    template = draft.template
    old = [row[0] for row in template.sheets[LISTS_SHEET].rows(rule.source)]
    variables = {name_key(name): variable for name, variable in fit.variables.items()}
    for cell, name in rule.predictors.items():
        variable = variables.get(name_key(name))
        new = default_values(variable) if variable else _still_there(rows, name, old)
        source = put_list(draft, new or [""])
        rule.element.addprevious(_copy_for(rule.element, cell, source))
        held = draft.values.get(cell)
        if held is not None and held in old and not (_takes(variable, held) if variable else held in new):
            draft.put(cell, _commonest(variable) if variable else None)
            yield f"{cell} is reset: {quoted(name)} has no {quoted(held)} now."
        elif (
            variable and variable.column.levels and held in old and held not in new and _takes(variable, held)
        ):
            draft.put(cell, variable.shown(variable.column.value_of(held)))  # as Y is now, for yes
    if (siblings := rule.element.getparent()) is not None:
        siblings.remove(rule.element)
        siblings.set("count", str(len(siblings)))


def calculator_inputs(draft: Draft, book: Spreadsheet) -> Iterator[tuple[Address, str]]:
    """Each cell that gives PROB_AT a value, with the column of the data that it stands for."""
    columns = {name_key(str(name)) for name in draft.data.rows[0]}
    for cell, formula in book.formulas.items():
        for call in calls_of(formula.text, ["PROB_AT"]):
            areas = [area for one in call.args[1:3] if (area := parse_area(render(one), cell.sheet))]
            if len(areas) == 2 and areas[0].size == areas[1].size <= len(columns):
                for label, value in zip(*map(Area.addresses, areas), strict=True):
                    if name_key(name := str(draft.values.get(label))) in columns:
                        yield value, name


def rules_of(sheet: Worksheet, inputs: Mapping[Address, str]) -> Iterator[_Rule]:
    """The sheet's rules. Excel saves them in an extension, with elements in place of attributes."""
    for rule in sheet.root.iter("{*}dataValidation"):
        source = parse_area(rule.findtext("{*}formula1/{*}f") or rule.findtext("{*}formula1") or "")
        if source and source.sheet == LISTS_SHEET:
            places = (rule.get("sqref") or rule.findtext("{*}sqref") or "").split()
            areas = [area for place in places if (area := parse_area(place, sheet.name))]
            predictors = {cell: inputs[cell] for area in areas for cell in filter(area.holds, inputs)}
            is_whole = len(predictors) == sum(area.size for area in areas)
            yield _Rule(rule, source, predictors if is_whole else {})


def _copy_for(shared: Element, cell: Address, source: Area) -> Element:
    """The rule for one cell alone, with another list."""
    rule = deepcopy(shared)
    etree.strip_attributes(rule, "{*}uid")
    *_, formula = rule.findall("{*}formula1")[0].iter()
    formula.text = source.absolute
    if (place := rule.find("{*}sqref")) is None:
        rule.set("sqref", cell.a1)
    else:
        place.text = cell.a1
    return rule


def _still_there(data: Grid, name: str, levels: Sequence[Cell]) -> Sequence[Cell]:
    """Those of the levels that a column still holds, though the model has dropped it."""
    header, *rows = data
    place = [name_key(str(cell)) for cell in header].index(name_key(name))
    held = {row[place] for row in rows}
    return [level for level in levels if level is not None and level in held]


def _takes(variable: Variable, value: Cell) -> bool:
    try:
        variable.require_level(variable.column.value_of(value))
    except LogitError:
        return False
    return True


def _commonest(variable: Variable) -> Cell:
    values, counts = np.unique(variable.column.values, return_counts=True)
    return variable.shown(float(values[counts.argmax()]))
