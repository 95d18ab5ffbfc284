"""Functions that check a model against its own rows or a hold-out range."""

from typing import Any

from logit_xl.functions import arguments, helps
from logit_xl.functions.declaration import worksheet_function
from logit_xl.functions.models import fit_of, optional_table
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


@worksheet_function("table", "LOGIT_INFLUENCE(Data)", data=helps.DATA)
def logit_influence(data: Any) -> ResultTable:
    """Residuals, leverage and Cook's distance for each row used, by its row number."""
    return influence_table(fit_of(data).fitted)
