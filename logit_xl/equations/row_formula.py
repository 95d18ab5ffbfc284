"""The fit as one formula that a user can paste into a table, with no add-in."""

import re
from collections.abc import Iterator

from logit_xl.cells.columns import Column
from logit_xl.cells.missing import match_codes
from logit_xl.cells.words import tidy
from logit_xl.choices import formula_string
from logit_xl.derived.expressions import literal
from logit_xl.equations.parts import FORMULA_LENGTH, mean_formula, piece_formula, range_test
from logit_xl.errors import LogitError
from logit_xl.estimands.outcomes import require_two_values
from logit_xl.fitting.models import Model
from logit_xl.terms.pieces import Piece

_LONGEST_TEXT = 120  # a formula's text holds 255 characters, and quotes are doubled


def _text(value: str) -> str:
    parts = [value[k : k + _LONGEST_TEXT] for k in range(0, len(value), _LONGEST_TEXT)] or [""]
    return "&".join(map(formula_string, parts))


def _cell(name: str) -> str:
    """This row's cell in the table's column."""
    escaped = re.sub(r"([\[\]#'@])", r"'\1", name)
    return f"[@{name}]" if name.isalnum() else f"[@[{escaped}]]"


def _is_level(column: Column, level: float) -> str:
    cell = _cell(column.name)
    tests = [
        f"(TRIM({cell})={_text(held)})" if isinstance(held, str) else f"({cell}+0={literal(held)})"
        for held in column.cells_at(level)
    ]
    return tests[0] if len(tests) == 1 else f"({'+'.join(tests)}>0)"


def _is_not_missing(fit: Model, name: str) -> Iterator[str]:
    """Tests that the cell is neither blank nor a code for missing, however the data spell that code."""
    table, typed = fit.sample.table, fit.options.missing_codes(name)
    texts = ["", *typed]
    for code in match_codes(table, name, typed) if table.has(name) else ():
        texts += [tidy(table.raw(name).texts[place]) for place in sorted(code.texts)]
        if code.number is not None:
            yield f"({_cell(name)}<>{literal(code.number)})"
    yield from (f"(TRIM({_cell(name)})<>{_text(text)})" for text in dict.fromkeys(texts))


def _checks(fit: Model) -> Iterator[str]:
    """Tests that no number is missing, and that each category is at a level that the model knows."""
    for name, variable in fit.variables.items():
        if variable.column.levels is None or variable.column.numbers:
            yield from _is_not_missing(fit, name)
        if variable.levels is not None:
            yield f"({'+'.join(_is_level(variable.column, level) for level in variable.levels)}>0)"


def row_formula(fit: Model) -> str:
    """The formula for a new column of the data's table. A blank or an unknown level gives #N/A."""
    require_two_values(fit)

    def write(piece: Piece) -> str:
        variable = fit.variables[piece.variable]
        if piece.kind == "level":
            return _is_level(variable.column, piece.level)
        if piece.kind == "score":
            scores = (
                f"{literal(piece.of(x))}*{_is_level(variable.column, x)}" for x in variable.levels or ()
            )
            return f"({'+'.join(scores)})"
        cell = _cell(piece.variable)  # a spline compares it with a knot, and any text is above every number
        return piece_formula(piece, f"({cell}+0)" if piece.kind == "spline" else cell)

    mean = mean_formula(fit, write)
    if in_range := range_test(fit, mean):
        mean = f"IF({in_range},{mean},NA())"
    checks = "*".join(_checks(fit))
    formula = f"=IF({checks},{mean},NA())" if checks else f"={mean}"
    if len(formula) > FORMULA_LENGTH:
        raise LogitError(
            f"This model's formula is longer than the {FORMULA_LENGTH:,} characters a cell takes. Use"
            " LOGIT_PREDICT."
        )
    return formula
