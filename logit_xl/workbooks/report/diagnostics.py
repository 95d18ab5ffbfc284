"""How well the model fits: its statistics and tests."""

from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.report.decision import validation_on
from logit_xl.workbooks.report.study import Study
from logit_xl.workbooks.sections import decisions
from logit_xl.workbooks.sections.tables import PlacedTable


def fit_statistics(study: Study, sheet: Sheet, validation: PlacedTable | None) -> None:
    """The statistics under the validated AUC, or over the whole `validation` if no other sheet has it."""
    sheet.title("How well the model fits")
    if validation:
        decisions.skill_sentence(sheet, validation)
    study.table(sheet, "LOGIT_STATS", spare=1)
    if not validation and study.answers("LOGIT_VALIDATE"):
        sheet.heading(decisions.SKILL)
        validation_on(study, sheet)
    if study.effects:
        sheet.heading("Does each term add anything?")
        study.table(sheet, "LOGIT_TEST", spare=20)
