"""The table of which rows sway the fit."""

from logit_xl.estimands.influence import influence_of
from logit_xl.fitting.models import Fit
from logit_xl.tables.schema import ResultTable
from logit_xl.tables.schemas import INFLUENCE


def influence_table(fit: Fit) -> ResultTable:
    return INFLUENCE.of_columns(influence_of(fit)._asdict())
