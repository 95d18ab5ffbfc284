"""The function that compares two scenarios within groups."""

from typing import Any

from logit_xl.errors import LogitError
from logit_xl.estimands.defaults import compared_values
from logit_xl.functions import arguments, helps
from logit_xl.functions.declaration import worksheet_function
from logit_xl.functions.scenario_arguments import (
    column_names,
    compared_scenarios,
    fit_asking,
    named_variables,
)
from logit_xl.scenarios.scenario import arms
from logit_xl.tables.by_level import by_level
from logit_xl.tables.schema import ResultTable
from logit_xl.tables.subgroups import Side, subgroup_table


@worksheet_function(
    "table",
    'PROB_SUBGROUPS(Data, "Overtime", "No", "Yes", "Department")',
    data=helps.DATA,
    var=helps.VAR,
    from_value='The value to compare from, or "observed". With both values "", the usual ones are compared.',
    to_value='The value to compare to: a number, a level, a change such as "up 10%", or a range of them.',
    by="The name of the column that makes the groups. A number with many values is cut into bands.",
    outcome=helps.EACH_OUTCOME,
)
def prob_subgroups(
    data: Any, var: Any, from_value: Any, to_value: Any, by: Any, outcome: Any = None
) -> ResultTable:
    """Compares two scenarios in each group: both probabilities, the difference and the ratio.

    Each row is what PROB_DIFF gives for the condition in the column Where. The last rows test whether the
    differences are equal, whether the ratios are, and whether the interaction's coefficients are zero. With
    no such interaction there is no test, and a line gives the model to use. The usual values are a
    category's reference and each other level, or a number's quartiles.
    """
    fit = fit_asking(data, outcome, required=False)
    variables, names = named_variables(fit, var), column_names(fit, by, "by")
    if len(names) > 1:
        raise LogitError(f"PROB_SUBGROUPS groups by one column, not {len(names)}.")
    if not fit.has_rows:
        raise LogitError("This model has no rows to put into groups. Give LOGIT_COEFS a range of data.")
    is_given = arguments.filled(from_value, "from_value") or arguments.filled(to_value, "to_value")
    if not is_given and len(variables) == 1 and (usual := compared_values(variables[0])):
        from_value, *to_value = map(variables[0].shown, usual)
    starts, start_labels = compared_scenarios(variables, from_value, "from_value")
    ends, labels = compared_scenarios(variables, to_value, "to_value")
    if len(starts) > 1:
        raise LogitError(
            "PROB_SUBGROUPS compares with one scenario. Give from_value one value for each variable."
        )
    (start, ends), column = arms(fit, starts[0], ends), fit.sample.table.name(names[0])
    first, others = Side(start, start_labels[0]), list(map(Side, ends, labels))
    return by_level(fit, lambda one: subgroup_table(one, first, others, column), in_blocks=True)
