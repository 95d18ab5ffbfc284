"""Functions that fit a model and describe it."""

from typing import Any

import numpy as np

from logit_xl.cells.raw import cell_text, is_blank
from logit_xl.cells.table import Table, read_table
from logit_xl.equations.row_formula import row_formula
from logit_xl.errors import LogitError, listed, quoted
from logit_xl.estimands.shapes import Audience
from logit_xl.fitting.models import Model
from logit_xl.fitting.published import OPTIONS, published_model
from logit_xl.functions import arguments, helps
from logit_xl.functions.declaration import worksheet_function
from logit_xl.functions.models import NamedModel, fit_of, model_of, optional_table, remembered
from logit_xl.language.option_reading import read_options
from logit_xl.language.option_text import option_column, option_name
from logit_xl.tables.coefficients import coefficient_table
from logit_xl.tables.drivers import drivers_table
from logit_xl.tables.explanation import explanation_table, full_account
from logit_xl.tables.notes import notes_table
from logit_xl.tables.page_one import page_one_table
from logit_xl.tables.schema import ResultTable
from logit_xl.tables.statistics import statistics_table


@worksheet_function(
    "model",
    'LOGIT_MODEL(Data, "Left company? ~ Age + Overtime")',
    data=helps.DATA,
    model=helps.MODEL,
    options=helps.OPTIONS,
)
def logit_model(data: Any, model: Any = None, options: Any = None) -> NamedModel:
    """Fits a model, and gives one cell that the other functions take as their data.

    Formulas that point at this cell do not read the range again, so they are much quicker.
    """
    return model_of(data, model, options)


@worksheet_function("table", "LOGIT_FIT(Data)", data=helps.DATA, model=helps.MODEL, options=helps.OPTIONS)
def logit_fit(data: Any, model: Any = None, options: Any = None) -> ResultTable:
    """The table of coefficients, with standard errors, tests and odds ratios.

    Lines below the table state the event, the rows used and left out, and any caution.
    """
    return coefficient_table(model_of(data, model, options).fit)


@worksheet_function("table", "LOGIT_STATS(Data)", data=helps.DATA)
def logit_stats(data: Any) -> ResultTable:
    """Statistics of the whole fit: N, -2 log L, AIC, SC, overall tests, four kinds of R² and the AUC."""
    return statistics_table(fit_of(data).fitted)


@worksheet_function("table", "LOGIT_NOTES(Data)", data=helps.DATA)
def logit_notes(data: Any) -> ResultTable:
    """All that was done to the data: the event, reference levels, rows left out, conversions and cautions."""
    return notes_table(fit_of(data))


@worksheet_function("table", "LOGIT_DRIVERS(Data)", data=helps.DATA)
def logit_drivers(data: Any) -> ResultTable:
    """The predictors ranked by their share of what the model explains, each with its swing and its test.

    Correlated predictors share the credit, and many levels earn none. A swing runs between a number's
    quartiles, two levels, or the lowest and highest points of a curve.
    """
    return drivers_table(fit_of(data).fitted, Audience())


@worksheet_function(
    "table",
    "LOGIT_EXPLAIN(Data)",
    data=helps.DATA,
    show="all, for every finding; or summary, for the first page of a report. all if left out.",
)
def logit_explain(data: Any, show: Any = None) -> ResultTable:
    """The findings in plain sentences, from the greatest down, and a methods paragraph."""
    is_all = arguments.choice(show, "show", ("all", "summary")) == "all"
    return (explanation_table if is_all else page_one_table)(full_account(fit_of(data).fitted))


@worksheet_function("text", "LOGIT_WHY(B2)", sheets_only=True, cell="The cell whose formula gives an error.")
def logit_why(cell: Any) -> str:
    """Says why the formula in a cell gives an error."""
    # The host has already turned the cell into its formula's refusal, if it has one.
    return arguments.text(cell, "cell") or "No logit_xl function in that cell gives an error."


@worksheet_function(
    "text", 'LOGIT_FORMULA(LOGIT_MODEL(Data, "Left company? ~ Age + Overtime"))', data=helps.DATA
)
def logit_formula(data: Any) -> str:
    """The fitted probability as a plain formula for English-language Excel, which needs no add-in.

    Paste the text into a new column of an Excel table (Insert > Table) that holds the predictors.
    Anywhere else, replace each `[@name]` with a cell. A blank or an unknown level gives #N/A.
    The text has English function names, decimal points and commas between arguments. It will not paste
    into an Excel that uses another language, decimal commas or semicolons: use LOGIT_PREDICT there.
    """
    return row_formula(fit_of(data))


def _published_error(term: Any, cell: Any) -> float:
    if is_blank(cell):
        return np.nan
    error = arguments.as_number(cell, f"estimates (for {quoted(term)})")
    if error <= 0:
        raise LogitError(
            f"The SE for {quoted(term)} is {error:g}, but an SE is above zero. Type it without brackets, "
            "which a spreadsheet reads as a minus sign."
        )
    return error


def _published_rows(terms: Any, estimates: Any) -> list[tuple[str, float, float]]:
    """Each term with its estimate and its SE, which is NaN where there is none."""
    names, numbers = arguments.cells(terms, "terms"), arguments.cells(estimates, "estimates")
    count = names.size
    if numbers.size == count:
        pairs = [(cell, None) for cell in numbers.flat]
    elif numbers.shape == (count, 2) and names.shape != (1, 2):
        pairs = numbers.tolist()
    elif numbers.shape == (2, count):  # the terms run across, with the SEs below the estimates
        pairs = numbers.T.tolist()
    else:
        raise LogitError(
            f"There are {count:,} terms but {numbers.size:,} estimates. Give one estimate for each term."
        )
    rows = []
    for name, (estimate, error) in zip(names.flat, pairs, strict=True):
        if not (is_blank(name) and is_blank(estimate)):
            number = arguments.as_number(estimate, f"estimates (for {quoted(name)})")
            rows.append((cell_text(name), number, _published_error(name, error)))
    return rows


@worksheet_function(
    "model",
    'LOGIT_COEFS({"Intercept"; "age"; "male"}, {-7; 0.01; 2})',
    terms='The terms, such as Intercept, age, age^2, "race = Black" or "age × male".',
    estimates="A coefficient for each term (not its odds ratio). A second column may hold the SEs.",
    range="Rows to average over, with a header row. Without it, a scenario must give every variable a value.",
    options='Such as "link=probit", "reference(race)=White" or "average weights=wt".',
)
def logit_coefs(terms: Any, estimates: Any, range: Any = None, options: Any = None) -> NamedModel:
    """A model from a published table of coefficients, for use as the data of the other functions.

    It gives probabilities but no intervals for them, since those need the coefficients' covariance.
    """
    rows, pairs = _published_rows(terms, estimates), arguments.option_pairs(options)
    for name, _ in pairs:
        if option_name(name) not in OPTIONS:
            raise LogitError(
                f"LOGIT_COEFS cannot use the option {quoted(name)}. It takes {listed(OPTIONS, most=12)}."
            )

    def make(table: Table | None) -> Model:
        # With no data, the options are read against a table of just the columns that they name.
        named = [option_column(name) for name, _ in pairs if option_name(name) == "reference"]
        columns = read_table([["no data", *named], [0] * (len(named) + 1)]) if table is None else table
        return published_model(rows, table, read_options(pairs, columns))

    return remembered(optional_table(range, "range"), [rows, pairs, "published"], make)
