"""How well the model fits: statistics, tests, calibration and the ROC curve."""

from logit_xl.estimands.scoring import APPARENT
from logit_xl.workbooks import blocks
from logit_xl.workbooks.contents import Axis, Chart, Series
from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.report.study import Study

_CHART_ROWS = 19


def fit_statistics(study: Study, sheet: Sheet) -> None:
    sheet.title("How well the model fits")
    study.table(sheet, "LOGIT_STATS", spare=1)
    if study.effects:
        sheet.heading("Does each term add anything?")
        study.table(sheet, "LOGIT_TEST", spare=20)


def diagnostics(study: Study, sheet: Sheet, with_rows: bool) -> None:
    """Leaves the sheet empty when the model predicts no risks to check."""
    if not study.answers("LOGIT_CALIBRATION"):
        return
    sheet.title("Predicted risk against what happened", APPARENT)
    place = sheet.take(_CHART_ROWS)
    sheet.heading("Calibration, by group of predicted risk")
    groups = study.table(sheet, "LOGIT_CALIBRATION", spare=blocks.RISK_GROUPS).part(1, 0, blocks.RISK_GROUPS)
    x, y = blocks.points(study.helpers, groups.down(5), groups.down(4))
    agreement = Series("Perfect agreement", x, x, "dashes", colour=-1)
    axes = Axis("Mean predicted", "0%", low=0), Axis("Observed", "0%", low=0)
    calibration = Chart("Calibration", [Series("Risk groups", x, y, "points"), agreement], *axes)
    sheet.charts.append((place.part(columns=3), calibration))
    if with_rows:  # in a small study each point of the curve is one person
        roc = study.table(study.helpers, "LOGIT_ROC", spare=5, rows=blocks.ROC_POINTS + 1).part(
            1, 0, blocks.ROC_POINTS
        )
        x, y = blocks.points(study.helpers, roc.down(2), roc.down(3))
        series = [Series("Model", x, y), Series("Chance", x, x, "dashes", colour=-1)]
        axes = Axis("1 − specificity", "0%", 0, 1), Axis("Sensitivity", "0%", 0, 1)
        sheet.charts.append((place.part(0, 3), Chart("ROC curve", series, *axes)))
