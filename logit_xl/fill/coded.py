"""Carries a statistics file's codes for missing, and its weight, into a workbook that holds only cells."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from logit_xl.cells.plain import plain_rows
from logit_xl.cells.table import Table
from logit_xl.cells.values import Cell
from logit_xl.errors import LogitError
from logit_xl.files.areas import Area
from logit_xl.fill.contents import Contents
from logit_xl.fill.settings import cell_named, set_cells
from logit_xl.fill.template import Template
from logit_xl.language.options import option_name, read_options, saved_weight_option, split_options

_OPTIONS = "Options"  # the cell's name in our own workbooks
_IN_QUOTES = re.compile(r'"([^"]*)"')


def _texts(template: Template, data: Area) -> Iterator[str]:
    """Each text outside the data that may give options: in a cell, in a pair of cells, or in a formula."""
    for sheet in template.sheets.values():
        for cell, value in sheet.values.items():
            if isinstance(value, str) and not data.overlap(cell.block()):
                beside = sheet.values.get(cell._replace(column=cell.column + 1))
                yield value if beside is None or "=" in value else f"{value}={beside}"
        for formula in sheet.formulas.values():
            yield from _IN_QUOTES.findall(formula.text)


def rows_for(template: Template, area: Area, data: Table, typed: Sequence[str]) -> list[list[Cell]]:
    """The data as rows, whose labels carry each code that the workbook, or `typed`, declares missing."""
    declared = []
    for text in [*_texts(template, area), *typed] if data.saved.labels else ():
        with suppress(LogitError):  # most texts are not options, and a fault in one is refused by its model
            pairs = [pair for pair in split_options(text) if option_name(pair[0]) == "missing"]
            declared += [read_options(pairs, data)] if pairs else []
    return plain_rows(data, lambda name: [code for one in declared for code in one.missing_codes(name)])


def add_saved_weight(contents: Contents, data: Table) -> None:
    """Write the file's weight into the options, if the table has its column and they name no weight."""
    weight = data.saved.weight
    if weight and weight.column in contents.data.rows[0] and _OPTIONS in contents.template.names():
        cell = cell_named(contents.template, _OPTIONS)
        text = str(contents.values.get(cell) or "")
        for name, column in saved_weight_option(split_options(text), data):
            if cell not in contents.formulas:
                set_cells(contents, [(_OPTIONS, f"{text}; {name}={column}".removeprefix("; "))])
