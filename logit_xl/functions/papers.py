"""The two tables that a paper prints."""

from typing import Any

from logit_xl.cells.numbers import read_number
from logit_xl.cells.raw import cell_text
from logit_xl.derived.search import helpers_of
from logit_xl.errors import LogitError, quoted
from logit_xl.estimands.comparisons import Spacing
from logit_xl.estimands.defaults import compared_levels
from logit_xl.fitting.models import Fit
from logit_xl.functions import arguments, helps
from logit_xl.functions.declaration import worksheet_function
from logit_xl.functions.models import fit_of
from logit_xl.language.option_text import list_values
from logit_xl.tables.description import description_table
from logit_xl.tables.odds import ratio_listing, ratio_table
from logit_xl.tables.printed_description import printed_description
from logit_xl.tables.printed_odds import printed_ratios
from logit_xl.tables.schema import ResultTable
from logit_xl.terms.specification import Variable

_FORMS = 'Give one step for every number, or text such as "age=10; income=1000" or "age=30, 50, 70".'
_SHOW = "numbers, for one figure in each cell; or printed, for text as in a journal. numbers if left out."


def _is_printed(show: Any) -> bool:
    return arguments.choice(show, "show", ("numbers", "printed")) == "printed"


@worksheet_function(
    "table",
    'LOGIT_DESCRIBE(LOGIT_MODEL(Data, "Left company? ~ Age + Overtime"))',
    data=helps.DATA,
    by="The column whose groups stand side by side. The outcome if left out.",
    show=_SHOW,
)
def logit_describe(data: Any, by: Any = None, show: Any = None) -> ResultTable:
    """A paper's Table 1: n and %, mean and SD, median and quartiles, and missing, overall and by group.

    It describes the rows that the model used, weighted as its averages are. The counts are never weighted.
    """
    is_printed, table = _is_printed(show), description_table(fit_of(data), arguments.text(by, "by"))
    return printed_description(table) if is_printed else table


def _step(cell: Any) -> float:
    if not 0 < (step := arguments.as_number(cell, "per")) < 1e100:
        raise LogitError(f"A step in the argument per must be above zero, and {step:g} is not.")
    return step


def _numbers(fit: Fit, variable: Variable, text: str) -> tuple[float, ...]:
    """A step, or the values to compare."""
    if compared_levels(variable) or helpers_of(fit).derived(variable.name):
        cause = "has levels" if compared_levels(variable) else "is worked out from other columns"
        raise LogitError(f"The argument per names {quoted(variable.name)}, which {cause}. Take it out.")
    if read_number(text) is not None or len(parts := list_values(text)) < 2:
        return (_step(text),)
    if len(values := tuple(dict.fromkeys(map(variable.column.value_of, parts)))) < 2:
        raise LogitError(f"The argument per needs two different values of {quoted(variable.name)}.")
    return values


def _spacing(fit: Fit, per: Any) -> Spacing:
    cells = [] if isinstance(per, dict) else arguments.filled(per, "per")
    if len(cells) == 1 and "=" not in cell_text(cells[0]):
        if read_number(cell_text(cells[0])) is None:
            raise LogitError(f"The argument per cannot be {quoted(cells[0])}. {_FORMS}")
        return Spacing(_step(cells[0]))
    try:
        pairs = arguments.option_pairs(per)
    except LogitError:
        raise LogitError(f"The argument per cannot be read. {_FORMS}") from None
    named = ((fit.frame.variable(name), text) for name, text in pairs)
    return Spacing(typed=tuple((one.name, _numbers(fit, one, text)) for one, text in named))


@worksheet_function(
    "table",
    'LOGIT_ODDS(LOGIT_MODEL(Data, "Left company? ~ Age + Overtime"), "Age=10")',
    data=helps.DATA,
    per='A step for every number, steps such as "age=10; income=1000", or values such as "age=30, 50, 70".',
    show=_SHOW,
)
def logit_odds(data: Any, per: Any = None, show: Any = None) -> ResultTable:
    """A paper's Table 2: reference rows, events and N, and crude and adjusted ratios with their intervals.

    A number is given per a round step, and a curve is compared between stated values. Under an interaction
    there is a ratio for each group. `per` may also be a two-column range of names and steps.
    """
    fit = fit_of(data).fitted
    spacing = _spacing(fit, per)
    return printed_ratios(ratio_listing(fit, spacing)) if _is_printed(show) else ratio_table(fit, spacing)
