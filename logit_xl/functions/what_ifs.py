"""Functions that answer in probabilities."""

from typing import Any

from logit_xl.arrays import Floats
from logit_xl.errors import LogitError
from logit_xl.estimands.defaults import main_variables
from logit_xl.functions import arguments, helps
from logit_xl.functions.declaration import worksheet_function
from logit_xl.functions.models import fit_of, optional_table
from logit_xl.functions.scenario_arguments import (
    column_names,
    compared_scenarios,
    fit_asking,
    named_variables,
    require_distinct,
    rows_where,
    scenarios_of,
    shaped_scenarios,
    table_scenarios,
)
from logit_xl.scenarios.averaging import average, require_size
from logit_xl.scenarios.profiles import at_profiles
from logit_xl.scenarios.scenario import arms, side_by_side
from logit_xl.tables.by_level import by_level
from logit_xl.tables.contrasts import difference_table, differences_table, effect_table
from logit_xl.tables.groups import group_table
from logit_xl.tables.probabilities import SHOWN, probability_table, row_predictions, shown_numbers
from logit_xl.tables.schema import ResultTable, RowValues


@worksheet_function(
    "numbers",
    'AVG_PROB(Data, "Overtime", "No")',
    data=helps.DATA,
    var=helps.VAR,
    value=helps.VALUE,
    show=helps.SHOW,
    where=helps.WHERE,
    outcome=helps.OUTCOME,
)
def avg_prob(
    data: Any, var: Any, value: Any, show: Any = None, where: Any = None, outcome: Any = None
) -> Floats:
    """The share who would have the outcome if everyone had this value, and all else stayed as it is.

    With several names in var, each row of value is one scenario.
    """
    fit, shown = fit_asking(data, outcome), arguments.choice(show, "show", SHOWN)
    scenarios, shape = shaped_scenarios(fit, var, value)
    return shown_numbers(fit, average(fit, scenarios, rows_where(fit, where)), shown).reshape(shape)


@worksheet_function(
    "table",
    'PROB_TABLE(Data, "Age", {25; 35; 45; 55})',
    data=helps.DATA,
    var="A predictor's name, or several. Every predictor if left out.",
    values="The values to try. Each level, or round numbers, if left out.",
    where=helps.WHERE,
    outcome=helps.EACH_OUTCOME,
)
def prob_table(
    data: Any, var: Any = None, values: Any = None, where: Any = None, outcome: Any = None
) -> ResultTable:
    """A row for each scenario: the mean probability, its spread across people, and its interval.

    A column of names beside a column of values gives one scenario for each row. A row of names sets them
    together.
    """
    fit = fit_asking(data, outcome, required=False)
    scenarios, labels = table_scenarios(fit, var, values)
    return by_level(fit, lambda one: probability_table(one, scenarios, labels, rows_where(fit, where)))


@worksheet_function(
    "numbers",
    'PROB_GRID(Data, "Age", {25; 40; 55}, "Overtime", {"No", "Yes"})',
    data=helps.DATA,
    row_var="The predictor that varies down the grid.",
    row_values="Its values, one for each row of the grid.",
    col_var="The predictor that varies across the grid.",
    col_values="Its values, one for each column of the grid.",
    show=helps.SHOW,
    where=helps.WHERE,
    outcome=helps.OUTCOME,
)
def prob_grid(
    data: Any,
    row_var: Any,
    row_values: Any,
    col_var: Any,
    col_values: Any,
    show: Any = None,
    where: Any = None,
    outcome: Any = None,
) -> Floats:
    """A two-way what-if grid of average probabilities, from one formula."""
    fit, shown = fit_asking(data, outcome), arguments.choice(show, "show", SHOWN)
    of_rows, of_columns = named_variables(fit, row_var, "row_var"), named_variables(fit, col_var, "col_var")
    require_distinct([*of_rows, *of_columns])
    down = side_by_side(fit, scenarios_of(of_rows, row_values, "row_values"))
    across = side_by_side(fit, scenarios_of(of_columns, col_values, "col_values"))
    require_size(len(down) * len(across), len(fit.sample))
    averages = average(fit, [row + column for row in down for column in across], rows_where(fit, where))
    return shown_numbers(fit, averages, shown).reshape(len(down), len(across))


@worksheet_function(
    "table",
    'PROB_BY(Data, "Age", {20; 30; 40; 50})',
    data=helps.DATA,
    var="The name of a column to group by, or a range of two names.",
    breaks="The lowest value of each group, for the first column. Chosen for you if left out.",
)
def prob_by(data: Any, var: Any, breaks: Any = None) -> ResultTable:
    """The observed proportion in each group, beside the model's mean fitted probability."""
    fit = fit_of(data)
    names = column_names(fit, var, "var")
    if len(names) > 2:
        raise LogitError(f"PROB_BY groups by one or two columns, not {len(names)}.")
    return by_level(fit.fitted, lambda one: group_table(one, names, arguments.filled(breaks, "breaks")))


@worksheet_function(
    "numbers",
    "LOGIT_PREDICT(Data)",
    data=helps.DATA,
    rows="New rows to predict, with a header row. The model's own rows if left out.",
    show='"probability" (the default), "log odds", "se", "lower" or "upper".',
    outcome=helps.OUTCOME,
)
def logit_predict(data: Any, rows: Any = None, show: Any = None, outcome: Any = None) -> RowValues:
    """A probability for every row. Enter it beside the top of the range, and it lines up.

    A row that was left out, or that the model cannot predict, gets #N/A. Python gives an array for the
    rows below the header, with NaN in those places.
    """
    synonyms = {"probability": "estimate", "logodds": "log odds", "log_odds": "log odds", "logit": "log odds"}
    shown = arguments.choice(show, "show", (*SHOWN, "log odds"), synonyms)
    return row_predictions(fit_asking(data, outcome), optional_table(rows, "rows"), shown)


@worksheet_function(
    "numbers",
    'PROB_AT(Data, "Age", 30)',
    data=helps.DATA,
    var=helps.VAR,
    value=helps.VALUE,
    show=helps.SHOW,
    outcome=helps.OUTCOME,
)
def prob_at(data: Any, var: Any, value: Any, show: Any = None, outcome: Any = None) -> Floats:
    """The probability for one profile: these values, other numbers at their means, categories at shares."""
    fit, shown = fit_asking(data, outcome), arguments.choice(show, "show", SHOWN)
    scenarios, shape = shaped_scenarios(fit, var, value)
    return shown_numbers(fit, at_profiles(fit, scenarios), shown).reshape(shape)


@worksheet_function(
    "table",
    'PROB_DIFF(Data, "Overtime", "No", "Yes")',
    data=helps.DATA,
    var=helps.VAR,
    from_value='The value to compare from, or "observed".',
    to_value='The value to compare to: a number, a level, a change such as "up 10%", or a range of them.',
    where=helps.WHERE,
    outcome=helps.EACH_OUTCOME,
)
def prob_diff(
    data: Any, var: Any, from_value: Any, to_value: Any, where: Any = None, outcome: Any = None
) -> ResultTable:
    """Compares two scenarios: risk difference, risk ratio, odds ratio and number needed to treat.

    When one value is "observed", the attributable fraction is given too: the share of today's events that
    the other scenario would remove, and negative if it adds some. With a range as to_value, such as several
    doses, each is compared with from_value, and a last column names it.
    """
    fit = fit_asking(data, outcome, required=False)
    variables = named_variables(fit, var)
    starts, _ = compared_scenarios(variables, from_value, "from_value")
    ends, labels = compared_scenarios(variables, to_value, "to_value")
    if len(starts) > 1:
        raise LogitError("PROB_DIFF compares with one scenario. Give from_value one value for each variable.")
    (start, ends), group = arms(fit, starts[0], ends), rows_where(fit, where)
    if len(ends) == 1:
        return by_level(fit, lambda one: difference_table(one, start, ends[0], group), in_blocks=True)
    return by_level(fit, lambda one: differences_table(one, start, ends, labels, group), in_blocks=True)


@worksheet_function(
    "table",
    "AVG_EFFECT(Data)",
    data=helps.DATA,
    var="A predictor's name, or several. Every predictor if left out.",
    where=helps.WHERE,
    outcome=helps.EACH_OUTCOME,
)
def avg_effect(data: Any, var: Any = None, where: Any = None, outcome: Any = None) -> ResultTable:
    """Average marginal effects: the change in probability per unit, or from a reference level."""
    fit = fit_asking(data, outcome, required=False)
    variables = named_variables(fit, var, required=False) or main_variables(fit)
    return by_level(fit, lambda one: effect_table(one, variables, rows_where(fit, where)))
