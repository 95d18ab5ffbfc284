"""The sheets that each hold the model's figures in full: drivers, effects, coefficients and fit."""

from itertools import zip_longest

from logit_xl.fitting.pooled import ImputedFit
from logit_xl.tables.coefficients import term_labels
from logit_xl.tables.schemas import Topic
from logit_xl.workbooks.contents import Formula
from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.heights import width_for
from logit_xl.workbooks.report.decision import validation_on
from logit_xl.workbooks.report.shared import SharedStudy
from logit_xl.workbooks.report.study import Study
from logit_xl.workbooks.sections import decisions
from logit_xl.workbooks.sections.tables import PlacedTable

_SPARE_TERMS = 40
_ON_DRIVERS = (
    "Share is each predictor's part in what the model explains. From and To are set for everyone in turn, "
    "with all else as observed. A small p means a link that the other predictors do not account for."
)
_ON_OBSERVED = " Observed is the raw figure in those rows, or for a number in the rows nearer to each."
_BESIDE_COMPLETE_ROWS = "The last columns give each effect again, from the complete rows alone."


def drivers(study: Study, subject: str | Formula) -> Sheet | None:
    if not study.predictors:
        return None
    levels = dict.fromkeys(("from", "to"), study.level_width)
    figures = dict.fromkeys(("swing", "before", "after", "observed before", "observed after"), 11.5)
    sheet = Sheet("Drivers", study.widths("LOGIT_DRIVERS", share=8, df=5, note=36, **levels, **figures), True)
    sheet.title("Every predictor, ranked", subject)
    sheet.text(_ON_DRIVERS + _ON_OBSERVED * (not isinstance(study, SharedStudy)), "note")
    study.table(sheet, "LOGIT_DRIVERS", _SPARE_TERMS)
    return sheet


def effects(study: Study, subject: str | Formula) -> Sheet | None:
    if not study.has_averages:
        return None
    sheet = Sheet("Effects", study.widths("AVG_EFFECT", change=study.level_width + 14), landscape=True)
    sheet.title("Average effects", subject)
    if study.words.effects_note:
        sheet.text(study.words.effects_note, "note")
    if isinstance(study.model.fit, ImputedFit):
        sheet.text(_BESIDE_COMPLETE_ROWS, "note")
    study.table(sheet, "AVG_EFFECT", study.spare_scenarios, rows=study.effect_count + 1)
    return sheet


def coefficients(study: Study, notes: PlacedTable) -> Sheet:
    fit = study.model.fit
    widths = study.widths("LOGIT_FIT", term=width_for(term_labels(fit), 46, 70), statistic=17)
    sheet = Sheet("Coefficients", widths, landscape=True)
    sheet.title("Coefficients", Formula(f'{notes.cell(Topic.MODEL, "text")}&""'))
    if fit.options.family == "ordinal":
        sheet.text(Formula(f'{notes.cell(Topic.EVENT, "text")}&""'), "note")
    # A refit may bring more levels, or give each its own effects.
    more = study.levels.names.rows * len(fit.specification.regressors) if study.levels else 0
    study.table(sheet, "LOGIT_FIT", _SPARE_TERMS + more)
    return sheet


def fit_statistics(study: Study, validation: PlacedTable | None) -> Sheet:
    """The statistics under the validated AUC, or over the whole `validation` if no other sheet has it."""
    stacked = (
        study.widths("LOGIT_STATS", statistic=max(study.name_width, 36)),
        study.widths("LOGIT_TEST", term=0),
    )
    sheet = Sheet("Fit", list(map(max, zip_longest(*stacked, fillvalue=0))), landscape=True)
    sheet.title("How well the model fits")
    if validation:
        decisions.skill_sentence(sheet, validation)
    study.table(sheet, "LOGIT_STATS", spare=1)
    if not validation and study.answers("LOGIT_VALIDATE"):
        sheet.heading(decisions.SKILL)
        validation_on(study, sheet)
    if study.predictors:
        sheet.heading("Does each term add anything?")
        study.table(sheet, "LOGIT_TEST", spare=20)
    return sheet
