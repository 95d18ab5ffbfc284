"""Makes the new data's cells fit the workbook: its columns of numbers, its codes for missing, its weight."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from pyopenvba.formula._calc.nodes import Text

from logit_xl.areas import Area
from logit_xl.cells.layout import is_number_or_date
from logit_xl.cells.plain import given_rows
from logit_xl.cells.raw import cell_text
from logit_xl.cells.table import Table
from logit_xl.cells.values import Cell, CellError, Grid
from logit_xl.cells.words import MISSING, level_key, name_key
from logit_xl.errors import LogitError, quoted
from logit_xl.fill.draft import Draft
from logit_xl.fill.settings import cell_named, set_cells
from logit_xl.fill.template import TemplateFile
from logit_xl.formulas.syntax import nodes_in
from logit_xl.language.model import Term, read_terms
from logit_xl.language.options import Options, option_name, read_options, saved_weight_option, split_options
from logit_xl.language.scanner import Scanner
from logit_xl.terms.amounts import factors_in, weights_in

_ABOUT_CELLS = ("missing", "weights", "average weights", "counts", "trials")  # options
_OPTIONS = "Options"  # the cell's name in our own workbooks


def _texts(template: TemplateFile, data: Area) -> Iterator[str]:
    """Each text outside the data that may be a model or options: in one or two cells, or in a formula."""
    for sheet in template.sheets.values():
        for cell, value in sheet.values.items():
            if isinstance(value, str) and not data.holds(cell):
                beside = sheet.values.get(cell._replace(column=cell.column + 1))
                is_whole = beside is None or "=" in value or "~" in value
                yield value if is_whole else f"{value}={beside}"
        for text in (formula.text for formula in sheet.formulas.values() if '"' in formula.text):
            yield from (node.value for node in nodes_in(text) if isinstance(node, Text))


def _options(texts: Collection[str], data: Table) -> Iterator[Options]:
    for text in texts:
        with suppress(LogitError):  # most texts are not options, and a fault in one is refused by its model
            if pairs := [pair for pair in split_options(text) if option_name(pair[0]) in _ABOUT_CELLS]:
                yield read_options(pairs, data)


def _terms(texts: Collection[str], data: Table) -> Iterator[Term]:
    """The terms of each text that is a model, or a list of predictors. A dot stands for every column."""
    for text in texts:
        if "~" in text or "+" in text:
            with suppress(LogitError):
                scanner = Scanner(text.rpartition("~")[2], data.names, "model")
                yield from read_terms(scanner, lambda: list(data.names))


def _held_numbers(template: TemplateFile, area: Area) -> dict[str, bool]:
    """Whether most of each filled column of the workbook's own rows is numbers or dates, by its header."""
    held = {}
    for header, *cells in zip(*template.sheets[area.sheet].rows(area), strict=True):
        filled = (cell for cell in cells if not isinstance(cell, CellError | None))
        real = (cell for cell in filled if not isinstance(cell, str) or level_key(cell) not in MISSING)
        if kinds := Counter(isinstance(cell, str | bool) for cell in real):
            held[name_key(cell_text(header))] = kinds[False] >= kinds[True]
    return held


def rows_for(template: TemplateFile, area: Area, data: Table, typed: Sequence[str]) -> list[list[Cell]]:
    """The data as rows: as they came, but for the columns in which the workbook expects numbers.

    Labels carry each code that the workbook, or `typed`, declares missing.
    """
    texts = dict.fromkeys([*_texts(template, area), *typed])
    declared, terms = list(_options(texts, data)), list(_terms(texts, data))
    held, factors = _held_numbers(template, area), factors_in(terms)
    used = {atom.column for term in terms for atom in term}
    used = used or {name for name in data.names if name_key(name) not in held}  # a model takes all by default
    outcomes = {name_key(text.partition("~")[0]) for text in texts if "~" in text or text in typed}
    used |= {name for name in data.names if name_key(name) in outcomes}
    used = used.union(*map(weights_in, declared))
    summed = {name for name in data.names if held.get(name_key(name))}

    def missing(name: str) -> list[str]:
        return [code for options in declared for code in options.missing_codes(name)]

    rows = given_rows(data, used - factors, summed - factors, missing)
    # A report calls a column with no header by its place in the user's range.
    rows[0] = [name if name_key(name) in held else own for name, own in zip(data.names, rows[0], strict=True)]
    return rows


def text_cautions(template: TemplateFile, area: Area, rows: Grid) -> list[str]:
    """A caution for each column that held numbers, and now gets text that looks like numbers or dates."""
    held, cautions = _held_numbers(template, area), []
    for place, name in enumerate(rows[0]):
        cells = (row[place] for row in rows[1:]) if held.get(name_key(cell_text(name))) else ()
        texts = dict.fromkeys(cell for cell in cells if isinstance(cell, str))
        if example := next(filter(is_number_or_date, texts), None):
            cautions.append(
                f"Column {quoted(name)} held numbers or dates, but now holds text such as {quoted(example)}, "
                "since converting it might change some values. Formulas such as SUM pass over text."
            )
    return cautions


def add_saved_weight(draft: Draft, data: Table) -> None:
    """Write the file's weight into the options, if the table has its column and they name no weight."""
    weight = data.saved.weight
    if weight and weight.column in draft.data.rows[0] and _OPTIONS in draft.template.names():
        cell = cell_named(draft.template, _OPTIONS)
        text = str(draft.values.get(cell) or "")
        for name, column in saved_weight_option(split_options(text), data):
            if cell not in draft.formulas:
                set_cells(draft, [(_OPTIONS, f"{text}; {name}={column}".removeprefix("; "))])
