"""Makes the new data's cells fit the workbook: its columns of numbers, its codes for missing, its weight."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from logit_xl.areas import Area
from logit_xl.cells.layout import is_number_or_date
from logit_xl.cells.plain import given_rows
from logit_xl.cells.raw import cell_text
from logit_xl.cells.table import Table
from logit_xl.cells.values import CellError, Grid
from logit_xl.cells.words import MISSING, level_key, name_key, tidy
from logit_xl.errors import LogitError, quoted
from logit_xl.fill.template import TemplateFile
from logit_xl.formulas.syntax import texts_in
from logit_xl.language.model import ModelFormula, Term, factors_in, read_outcome, read_terms, scores_in
from logit_xl.language.option_reading import read_options
from logit_xl.language.option_text import option_column, option_name, split_options
from logit_xl.language.options import Options
from logit_xl.language.scanner import Scanner

_ABOUT_CELLS = ("levels", "pool", "missing", "weights", "average weights", "counts", "trials", "non-events")


def _texts(template: TemplateFile, data: Area) -> Iterator[str]:
    """Each text outside the data that may be a model or options: in one or two cells, or in a formula."""
    for sheet in template.sheets.values():
        for cell, value in sheet.values.items():
            if isinstance(value, str) and not data.holds(cell):
                beside = sheet.values.get(cell._replace(column=cell.column + 1))
                is_whole = beside is None or "=" in value or "~" in value
                yield value if is_whole else f"{value}={beside}"
        for text in (formula.text for formula in sheet.formulas.values() if '"' in formula.text):
            with suppress(LogitError):  # the calculation reports it
                yield from texts_in(text)


def _options(texts: Collection[str], data: Table) -> Iterator[Options]:
    for text in texts:
        with suppress(LogitError):  # most texts are not options, and a fault in one is refused by its model
            pairs = [pair for pair in split_options(text) if option_name(pair[0]) in _ABOUT_CELLS]
            if pairs := [pair for pair in pairs if data.has(option_column(pair[0]) or data.names[0])]:
                yield read_options(pairs, data)


def _model_in(text: str, data: Table, headers: Sequence[str]) -> tuple[list[str], list[Term]]:
    """The outcome's columns and the terms, as far as a text has them. A dot stands for every column."""
    outcome, terms = list[str](), list[Term]()
    with suppress(LogitError):
        scanner = Scanner(text, [*headers, *data.names], "model")
        try:
            outcome, starts = ModelFormula(read_outcome(scanner), ()).outcome_columns, {scanner.at}
        except LogitError:  # a list of predictors, or an outcome that a formula supplies
            starts = {0, scanner.text.find("~") + 1}
        for start in starts:
            scanner.at = start
            with suppress(LogitError):
                terms += read_terms(scanner, data.names)
    return outcome, terms


def _held_numbers(template: TemplateFile, area: Area) -> dict[str, bool]:
    """Whether most of each filled column of the workbook's own rows is numbers or dates, by its header."""
    held = {}
    for header, *cells in zip(*template.sheets[area.sheet].rows(area), strict=True):
        filled = (cell for cell in cells if not isinstance(cell, CellError | None))
        real = (cell for cell in filled if not isinstance(cell, str) or level_key(cell) not in MISSING)
        if kinds := Counter(isinstance(cell, str | bool) for cell in real):
            held[name_key(cell_text(header))] = kinds[False] >= kinds[True]
    return held


def rows_for(template: TemplateFile, area: Area, data: Table, typed: Sequence[str]) -> tuple[Grid, list[str]]:
    """The data as rows, with any cautions: as they came, but where the workbook expects numbers.

    Labels carry each code that the workbook, or `typed`, declares missing.
    """
    texts = dict.fromkeys([*_texts(template, area), *typed])
    headers = [
        tidy(cell_text(name)) for name in template.sheets[area.sheet].rows(area._replace(bottom=area.top))[0]
    ]
    models = [_model_in(text, data, headers) for text in texts if "~" in text or "+" in text or text in typed]
    declared, terms = list(_options(texts, data)), [term for _, terms in models for term in terms]
    held = _held_numbers(template, area)
    factors = (
        factors_in(terms) | scores_in(terms) | {name for options in declared for name in options.categories}
    )
    used = {atom.column for term in terms for atom in term}
    used = used or {name for name in data.names if name_key(name) not in held}  # a model takes all by default
    used = used.union(*(outcome for outcome, _ in models), *(options.amounts for options in declared))
    summed = {name for name in data.names if held.get(name_key(name))}

    def missing(name: str) -> list[str]:
        return [code for options in declared for code in options.missing_codes(name)]

    rows = given_rows(data, used - factors, summed - factors, missing)
    # A report calls a column with no header by its place in the user's range.
    rows[0] = [name if name_key(name) in held else own for name, own in zip(data.names, rows[0], strict=True)]
    for place, name in enumerate(data.names):  # the workbook may know a column by its label
        if name_key(name) not in held and name_key(data.labels.get(name, name)) in held:
            rows[0][place] = data.labels[name]
    return rows, list(_text_cautions(rows, held))


def _text_cautions(rows: Grid, held: dict[str, bool]) -> Iterator[str]:
    """A caution for each column that held numbers, and now gets text that looks like numbers or dates."""
    for place, name in enumerate(rows[0]):
        cells = (row[place] for row in rows[1:]) if held.get(name_key(cell_text(name))) else ()
        texts = dict.fromkeys(cell for cell in cells if isinstance(cell, str))
        if example := next(filter(is_number_or_date, texts), None):
            yield (
                f"Column {quoted(name)} held numbers or dates, but now holds text such as {quoted(example)}, "
                "since converting it might change some values. Formulas such as SUM pass over text."
            )
