"""A report keeps its data's levels as constants, in drop-downs and labels. None outlasts its data."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from itertools import chain, count, takewhile
from typing import NamedTuple

import numpy as np
from lxml import etree

from logit_xl.areas import Address, Area, parse_area
from logit_xl.cells.values import Cell, Grid
from logit_xl.cells.words import name_key
from logit_xl.errors import LogitError, quoted
from logit_xl.estimands.defaults import default_values
from logit_xl.files.package import Element
from logit_xl.fill.contents import Contents
from logit_xl.fill.settings import cell_named
from logit_xl.fill.worksheet import Worksheet
from logit_xl.fitting.models import Fit
from logit_xl.functions.models import NamedModel, model_of
from logit_xl.tables.methods import event_line
from logit_xl.terms.specification import Variable
from logit_xl.workbooks.references import Ref, addresses_in, parse_ref
from logit_xl.workbooks.report.sheets import TITLE_STARTS, title_of
from logit_xl.workbooks.write import LISTS_SHEET

Read = Callable[[Area], Grid]

# How saved workbooks mark these parts: the header of a calculator, and the journal table's test.
_CALCULATOR, _SAME_TERMS = ["Predictor", "Value"], "Same terms"


class _Rule(NamedTuple):
    """A drop-down that reads the Lists sheet. Excel shares one among all the cells that have its list."""

    element: Element
    source: Area
    predictors: dict[Address, str]  # whose levels each cell takes; empty unless all stand in a calculator


def renew_levels(contents: Contents, read: Read) -> list[str]:
    """A caution for each input or title that named a level now gone. It has a new one, so calculate again.

    `read` gives the results for the new rows. The drop-downs get their levels, and old labels are cleared.
    """
    if LISTS_SHEET not in contents.template.sheets:
        return []
    try:
        model = model_of(read(cell_named(contents.template, "Model").block())[0][0])
    except LogitError:  # not a workbook of ours, or a refusal that the fill goes on to report
        return []
    rules = [
        rule for sheet in contents.template.sheets.values() for rule in _rules(sheet, contents.data.rows[0])
    ]
    stale = {cell for rule in rules if rule.predictors for cell in rule.source.addresses()}
    cautions: list[str] = []
    if test := _journal_test(contents):  # a report, whose lists are all ours, even those of a deleted sheet
        _clear_old_journal(contents, test, read)
        cautions += _retitle(contents, model, test.sheet)
        stale |= {cell for cell in contents.values if cell.sheet == LISTS_SHEET}
    for cell in stale.difference(*(rule.source.addresses() for rule in rules if not rule.predictors)):
        _put(contents, cell, None)
    renewed = (_renew(contents, rule, model.fit.fitted, read) for rule in rules if rule.predictors)
    return [*cautions, *chain.from_iterable(renewed)]


def _put(contents: Contents, cell: Address, value: Cell) -> None:
    contents.take_out([cell.block()])
    if value is not None:
        contents.values[cell] = value
    contents.template.sheets[cell.sheet].write(cell, value)


def _retitle(contents: Contents, model: NamedModel, look_ups: str) -> Iterator[str]:
    """The title names the event. Yields a caution if that has changed."""
    template, new = contents.template, title_of(model)
    for part in template.package.related("", "core-properties"):
        for title in template.tree(part).iterfind("{*}title"):
            if (old := title.text) and old != new and old.startswith(TITLE_STARTS):
                for cell, value in list(contents.values.items()):
                    if isinstance(value, str) and (value == old or value.startswith(f"{old}.")):
                        _put(contents, cell, new + value.removeprefix(old))
                        if cell.sheet == look_ups:  # beside the line that it goes by
                            _put(contents, cell._replace(column=cell.column - 1), event_line(model.fit))
                title.text = new
                template.touch(part)
                yield f"The title is now {new}."


def _journal_test(contents: Contents) -> Address | None:
    """The cell that compares the fit's terms with those that the journal table was laid out for."""
    labelled = (cell._replace(column=2) for cell, value in contents.values.items() if value == _SAME_TERMS)
    return next((cell for cell in labelled if cell in contents.formulas), None)


def _clear_old_journal(contents: Contents, test: Address, read: Read) -> None:
    """Once one of the journal table's terms is gone, so are its list of them and its labels."""
    refs = addresses_in(contents.formulas[test].text, test.sheet)
    listed = [cell for ref in refs if ref.sheet == test.sheet for cell in ref.area.addresses()]
    columns = ((read(ref.cell(row).area)[0][0] for row in count()) for ref in refs if ref.sheet != test.sheet)
    fitted = {label for column in columns for label in takewhile(bool, column)}  # the tables may have grown
    if {contents.values[cell] for cell in listed if cell in contents.values} <= fitted:
        return
    watching = Ref(*test)
    lines = {
        cell._replace(column=cell.column - 1)
        for cell, formula in contents.formulas.items()
        if test.sheet in formula.text and watching in addresses_in(formula.text, cell.sheet)
    }
    for cell in [*listed, *(lines & contents.values.keys())]:
        _put(contents, cell, None)


def _renew(contents: Contents, rule: _Rule, fit: Fit, read: Read) -> Iterator[str]:
    """Give each of the rule's cells a list of its own. Yields a caution for each cell that is reset."""
    template = contents.template
    old = [row[0] for row in template.sheets[LISTS_SHEET].rows(rule.source)]
    variables = {name_key(name): variable for name, variable in fit.variables.items()}
    for cell, name in rule.predictors.items():
        variable = variables.get(name_key(name))
        new = default_values(variable) if variable else _still_there(contents, name, old, read)
        taken = {place.column for place in contents.values if place.sheet == LISTS_SHEET}
        source = Ref(LISTS_SHEET, 1, next(at for at in count(1) if at not in taken), len(new) or 1)
        for place, level in zip(source.area.addresses(), new or [""], strict=True):
            _put(contents, place, level)
        rule.element.addprevious(_copy_for(rule.element, cell, source))
        template.touch(template.sheet_parts[cell.sheet])
        held = contents.values.get(cell)
        if held is not None and held in old and not (_takes(variable, held) if variable else held in new):
            _put(contents, cell, _commonest(variable) if variable else None)
            yield f"{cell} is reset: {quoted(name)} has no {quoted(held)} now."
    if (siblings := rule.element.getparent()) is not None:
        siblings.remove(rule.element)
        siblings.set("count", str(len(siblings)))


def _rules(sheet: Worksheet, header: Sequence[Cell]) -> Iterator[_Rule]:
    """The sheet's rules. Excel saves them in an extension, with elements in place of attributes."""
    names = {name_key(str(name)) for name in header}
    for rule in sheet.root.iter("{*}dataValidation"):
        source = parse_ref(rule.findtext("{*}formula1/{*}f") or rule.findtext("{*}formula1") or "")
        if not source or source.sheet != LISTS_SHEET:
            continue
        places = (rule.get("sqref") or rule.findtext("{*}sqref") or "").split()
        areas = [area for place in places if (area := parse_area(place, sheet.name))]
        size = sum(area.size for area in areas)
        cells = [cell for area in areas for cell in area.addresses()] if size <= len(names) else []
        predictors = {cell: name for cell in cells if (name := _predictor_at(sheet, cell, names))}
        yield _Rule(rule, source.area, predictors if len(predictors) == size else {})


def _predictor_at(sheet: Worksheet, cell: Address, names: set[str]) -> str | None:
    """The name beside a cell, if an unbroken run of names leads up to a calculator's header."""
    beside = sheet.rows(Area(sheet.name, 1, cell.column - 1, cell.row, cell.column))
    for line in reversed(beside[:-1]):
        if line == _CALCULATOR:
            return str(beside[-1][0]) if name_key(str(beside[-1][0])) in names else None
        if name_key(str(line[0])) not in names:
            break
    return None


def _copy_for(shared: Element, cell: Address, source: Ref) -> Element:
    """The rule for one cell alone, with another list."""
    rule = deepcopy(shared)
    etree.strip_attributes(rule, "{*}uid")
    *_, formula = rule.findall("{*}formula1")[0].iter()
    formula.text = source.address
    if (place := rule.find("{*}sqref")) is None:
        rule.set("sqref", cell.a1)
    else:
        place.text = cell.a1
    return rule


def _still_there(contents: Contents, name: str, levels: Sequence[Cell], read: Read) -> Sequence[Cell]:
    """Those of the levels that a column still holds, though the model has dropped it."""
    header, *rows = read(contents.data.area)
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
