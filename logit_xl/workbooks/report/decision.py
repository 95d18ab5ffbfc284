"""The sheet Decision: which cases to flag, and how well the model predicts."""

from dataclasses import replace

from logit_xl.estimands.outcomes import outcome_of
from logit_xl.estimands.scoring import RISK_GROUPS, ROC_POINTS
from logit_xl.workbooks.contents import Formula
from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.report.shared import SharedStudy
from logit_xl.workbooks.report.study import Study
from logit_xl.workbooks.sections import decisions, risk_charts
from logit_xl.workbooks.sections.tables import PlacedTable

_CHART_ROWS = 16


def decision(
    study: Study, title: str | Formula, costs: decisions.TypedCosts
) -> tuple[Sheet | None, PlacedTable | None]:
    """The sheet, unless the model predicts no risks; and its table of validation, if it has one."""
    fit, with_rows = study.model.fit, not isinstance(study, SharedStudy)
    is_validated, is_calibrated = map(study.answers, ("LOGIT_VALIDATE", "LOGIT_CALIBRATION"))
    if fit.sample.levels or not outcome_of(fit).has_risks or not (is_validated or is_calibrated):
        return None, None
    sheet = Sheet("Decision", decisions.DECISION_WIDTHS)
    has_costs = is_validated and with_rows  # in a small study, a step in the cutoff is one person
    sheet.title(decisions.TITLE if has_costs else "Predicted risk against what happened", title)
    validation = validation_on(study, study.look_ups) if is_validated else None
    if validation and with_rows:
        decisions.costs(sheet, study.look_ups, study.cell, validation, costs)
    with sheet.in_document():  # which has no costs, since a reader cannot type their own there
        if validation:
            sheet.heading(decisions.SKILL)
            decisions.skill_sentence(sheet, validation)
        charts = sheet.take(_CHART_ROWS) if is_calibrated else None
        if validation:
            sheet.skip(bool(charts))
            validation_on(study, sheet)
    if charts:
        _calibration(study, sheet, charts, with_rows)
    return sheet, validation


def validation_on(study: Study, sheet: Sheet) -> PlacedTable:
    return study.table(sheet, "LOGIT_VALIDATE", spare=0, rows=decisions.VALIDATION_ROWS)


def _calibration(study: Study, sheet: Sheet, charts: Ref, with_rows: bool) -> None:
    sheet.heading("Calibration, by group of predicted risk")
    groups = study.table(sheet, "LOGIT_CALIBRATION", spare=RISK_GROUPS)
    drawn = [(charts.part(columns=3), risk_charts.calibration_chart(study.look_ups, groups))]
    if with_rows:  # in a small study each point of the curve is one person
        roc = study.table(study.look_ups, "LOGIT_ROC", spare=5, rows=ROC_POINTS + 1)
        drawn.append((charts.part(0, 3), risk_charts.roc_chart(study.look_ups, roc)))
    sheet.charts += [(place, replace(one, title=f"{one.title}, on the fitted rows")) for place, one in drawn]
