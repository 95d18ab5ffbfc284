"""A fit's helper columns, which are searched for once."""

from logit_xl.arrays import Floats
from logit_xl.derived.helpers import Helpers
from logit_xl.derived.predictors import Predictors
from logit_xl.derived.search import find_helpers
from logit_xl.errors import LogitError
from logit_xl.fitting.models import Model, once_per_model
from logit_xl.terms.specification import Variable

_MOST_OUTSIDERS = 20


def _outsiders(fit: Model) -> dict[str, Floats]:
    """Two-valued columns outside the model: `age*male` needs `male`, whether or not that is a predictor."""
    found, table = {}, fit.sample.table
    for name in [name for name in table.names if name not in fit.variables][:_MOST_OUTSIDERS]:
        try:
            if len(table.raw(name).texts) <= 10 and (variable := Variable(fit.sample.used(name))).two_valued:
                found[name] = variable.column.values
        except LogitError:
            continue  # a column that the model does not use may hold anything
    return found


@once_per_model
def helpers_of(fit: Model) -> Helpers:
    variables, table = fit.variables, fit.sample.table
    if not fit.has_rows or len(variables) < 2:
        return Helpers(fit.frame.values)
    return find_helpers(Predictors(variables, fit.sample.counts, table.names), _outsiders(fit))
