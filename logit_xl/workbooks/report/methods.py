"""The sheet Methods, which holds the model that every other sheet reads, with all its findings and notes."""

from typing import NamedTuple

from logit_xl.functions.models import NamedModel
from logit_xl.tables.schemas import Topic
from logit_xl.tables.sharing.model import SharedModel
from logit_xl.workbooks.contents import Formula
from logit_xl.workbooks.description import DATA, Sheet
from logit_xl.workbooks.heights import width_for
from logit_xl.workbooks.references import Ref, literal
from logit_xl.workbooks.report.rows import ReportInputs
from logit_xl.workbooks.report.shared import SharedStudy
from logit_xl.workbooks.report.study import Study, layout_of
from logit_xl.workbooks.sections.tables import PlacedTable, widths_of
from logit_xl.workbooks.sections.what_ifs import setting
from logit_xl.workbooks.written import LAID_OUT_FOR, MOST_LEVELS, REPORT

_SPARE_FINDINGS = 8


class Methods(NamedTuple):
    sheet: Sheet
    typed: tuple[Ref, Ref] | None  # the model's text and its options, where there are rows to refit
    notes: PlacedTable


def methods(fitted: NamedModel, source: ReportInputs, shared: SharedModel | None) -> tuple[Study, Methods]:
    sheet = Sheet(
        "Methods", widths_of("LOGIT_NOTES", topic=width_for(fitted.fit.variables, 22, 30), text=100)
    )
    look_ups = Sheet("Look-ups", widths_of("PROB_TABLE"), hidden=True)
    sheet.title("Methods and notes")
    typed = None
    if not shared:
        typed = (
            sheet.labelled("Model, if given", setting(source.settled.model), "text", name="ModelText"),
            sheet.labelled("Options, if given", setting(source.settled.options), "text", name="Options"),
        )
    arguments = f"{DATA},{typed[0]},{typed[1]}" if typed else literal(fitted.label)
    cell = sheet.labelled("Status", Formula(f"LOGIT_MODEL({arguments})"), "model", name="Model")
    study = SharedStudy(fitted, cell, look_ups, shared) if shared else Study(fitted, cell, look_ups)
    _mark_for_fill(study)
    if source.labels:
        with sheet.in_document():
            sheet.heading("What the columns are")
            sheet.cells(list(source.labels.items()), ["label", "text"])
    sheet.heading("Findings and methods")
    unused = len(fitted.fit.sample.table.names) - len(fitted.fit.variables)
    _for_document(study, study.table(sheet, "LOGIT_EXPLAIN", _SPARE_FINDINGS + min(unused, _SPARE_FINDINGS)))
    sheet.heading("What was done to the data")
    return study, Methods(sheet, typed, study.table(sheet, "LOGIT_NOTES", spare=40))


def _mark_for_fill(study: Study) -> None:
    study.look_ups.labelled("Workbook", "report", name=REPORT)
    if layout := layout_of(study.model.fit):
        study.look_ups.labelled("Laid out for", " ".join(layout), name=LAID_OUT_FOR)
    if study.levels:
        study.look_ups.labelled("Most levels", study.levels.names.rows, name=MOST_LEVELS)


def _for_document(study: Study, explanation: PlacedTable) -> None:
    """The last of LOGIT_EXPLAIN: its methods paragraph, and every caution in full."""
    sheet, texts, count = study.look_ups, explanation.column("text"), len(study.cautions)
    last = study.look_up("Methods row", f'IFERROR(SUM(--({texts}<>"")),0)')
    with sheet.in_document():
        sheet.heading(Topic.METHODS.value)
        sheet.text(Formula(f'IF({last}>0,INDEX({texts},{last}),"")'))
        for above in range(count, 0, -1):
            sheet.text(Formula(f'IF({last}>{above},"⚠ "&INDEX({texts},{last}-{above}),"")'), "warning")
