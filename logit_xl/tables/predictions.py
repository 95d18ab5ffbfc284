"""A prediction for each row of a range, to be shown beside it."""

import numpy as np

from logit_xl.cells.table import Table
from logit_xl.errors import LogitError
from logit_xl.estimands.predictions import predictions
from logit_xl.fitting.models import Model
from logit_xl.scenarios.prediction import new_values
from logit_xl.tables.schema import RowValues
from logit_xl.tables.vocabulary import level_of, vocabulary_of


def row_predictions(fit: Model, new_rows: Table | None, show: str) -> RowValues:
    table = fit.sample.table if new_rows is None else new_rows
    if new_rows is None and not fit.has_rows:
        raise LogitError("This model has no rows of its own. Give LOGIT_PREDICT the rows to predict.")
    if new_rows is None:
        positions, values = table.positions[fit.sample.rows], fit.frame.values
    else:
        positions, values = table.positions, new_values(fit, table, np.arange(len(table)))
    below = table.height - table.header_position - 1
    numbers, is_data = np.full(below, np.nan), np.zeros(below, dtype=bool)
    numbers[positions] = predictions(fit, values, len(positions), show)
    is_data[table.positions] = True
    labels = {"estimate": vocabulary_of(fit).prediction, "log odds": "Log odds", "se": "SE"}
    labels |= {"lower": f"Lower {level_of(fit)}%", "upper": f"Upper {level_of(fit)}%"}
    return RowValues(labels[show], table.header_position, numbers, is_data)
