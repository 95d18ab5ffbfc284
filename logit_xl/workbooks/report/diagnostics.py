"""How well the model fits: statistics, tests, calibration and the ROC curve."""

from logit_xl.estimands.scoring import RISK_GROUPS, ROC_POINTS
from logit_xl.tables.caveats import APPARENT
from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.report.study import Study
from logit_xl.workbooks.sections import risk_charts


def fit_statistics(study: Study, sheet: Sheet) -> None:
    sheet.title("How well the model fits")
    study.table(sheet, "LOGIT_STATS", spare=1)
    if study.effects:
        sheet.heading("Does each term add anything?")
        study.table(sheet, "LOGIT_TEST", spare=20)


def diagnostics(study: Study, sheet: Sheet, with_rows: bool) -> None:
    """The calibration and the ROC curve. The sheet stays empty when the model predicts no risks."""
    if not study.answers("LOGIT_CALIBRATION"):
        return
    sheet.title("Predicted risk against what happened", APPARENT)
    place = sheet.take(risk_charts.CHART_ROWS)
    sheet.heading("Calibration, by group of predicted risk")
    groups = study.table(sheet, "LOGIT_CALIBRATION", spare=RISK_GROUPS)
    sheet.charts.append((place.part(columns=3), risk_charts.calibration_chart(study.look_ups, groups)))
    if with_rows:  # in a small study each point of the curve is one person
        roc = study.table(study.look_ups, "LOGIT_ROC", spare=5, rows=ROC_POINTS + 1)
        sheet.charts.append((place.part(0, 3), risk_charts.roc_chart(study.look_ups, roc)))
