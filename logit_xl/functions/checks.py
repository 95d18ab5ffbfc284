"""Functions that check a model against its own rows or a hold-out range."""

import math
from typing import Any

from logit_xl.errors import LogitError
from logit_xl.estimands.cutoffs import Costs
from logit_xl.estimands.held_out import FOLDS
from logit_xl.functions import arguments, helps
from logit_xl.functions.declaration import worksheet_function
from logit_xl.functions.models import fit_of, optional_table
from logit_xl.tables.decisions import cutoff_table, validation_table
from logit_xl.tables.diagnostics import calibration_table, classification_table, influence_table, roc_table
from logit_xl.tables.schema import ResultTable


@worksheet_function(
    "table",
    "LOGIT_CLASSIFY(Data, 0.3)",
    data=helps.DATA,
    cutoff="The probability at or above which a row is predicted to be an event. 0.5 if left out.",
    rows=helps.HOLD_OUT,
)
def logit_classify(data: Any, cutoff: Any = None, rows: Any = None) -> ResultTable:
    """Right and wrong predictions at a cutoff, with sensitivity, specificity and accuracy."""
    return classification_table(
        fit_of(data).fitted, arguments.number(cutoff, "cutoff", 0.5, 0, 1), optional_table(rows, "rows")
    )


@worksheet_function("table", "LOGIT_ROC(Data)", data=helps.DATA, rows=helps.HOLD_OUT)
def logit_roc(data: Any, rows: Any = None) -> ResultTable:
    """The area under the ROC curve with its interval, and up to 101 points of the curve."""
    return roc_table(fit_of(data).fitted, optional_table(rows, "rows"))


@worksheet_function(
    "table",
    "LOGIT_CALIBRATION(Data)",
    data=helps.DATA,
    groups="How many groups of risk. 10 if left out.",
    rows=helps.HOLD_OUT,
)
def logit_calibration(data: Any, groups: Any = None, rows: Any = None) -> ResultTable:
    """Observed against predicted events by risk group, with lift, Hosmer-Lemeshow and the Brier score."""
    count = int(arguments.number(groups, "groups", 10, 2, 1000, whole=True))
    return calibration_table(fit_of(data).fitted, count, optional_table(rows, "rows"))


@worksheet_function(
    "table",
    "LOGIT_VALIDATE(Data)",
    data=helps.DATA,
    folds="How many parts to hold out in turn. 10 if left out.",
)
def logit_validate(data: Any, folds: Any = None) -> ResultTable:
    """The AUC, Brier score and calibration slope: on the fitted rows, and by cross-validation.

    Quote the validated figures. [Decisions](decisions.md) says how they are found.
    """
    count = int(arguments.number(folds, "folds", FOLDS, 2, 100, whole=True))
    return validation_table(fit_of(data).fitted, count)


def _cost(argument: Any, name: str) -> float:
    if (
        arguments.text(argument, name) is None
        or not (cost := arguments.number(argument, name, 0, -math.inf, math.inf)) > 0
    ):
        raise LogitError(f"The argument {name} needs a number above zero.")
    return cost


@worksheet_function(
    "table",
    "LOGIT_CUTOFF(Data, 5, 1)",
    data=helps.DATA,
    missed_cost="What it costs to leave an event unflagged.",
    false_alarm_cost="What it costs to flag a case that has no event, in the same units.",
    rows=helps.HOLD_OUT,
)
def logit_cutoff(data: Any, missed_cost: Any, false_alarm_cost: Any, rows: Any = None) -> ResultTable:
    """The cheapest cutoff, and the cost, share flagged and share of events caught along the range.

    [Decisions](decisions.md) says which cutoff to use.
    """
    costs = Costs(_cost(missed_cost, "missed_cost"), _cost(false_alarm_cost, "false_alarm_cost"))
    return cutoff_table(fit_of(data).fitted, costs, optional_table(rows, "rows"))


@worksheet_function("table", "LOGIT_INFLUENCE(Data)", data=helps.DATA)
def logit_influence(data: Any) -> ResultTable:
    """Residuals, leverage and Cook's distance for each row used, by its row number."""
    return influence_table(fit_of(data).fitted)
