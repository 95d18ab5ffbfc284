"""The end of the Word document: the methods paragraph, and every caution."""

from logit_xl.tables.schemas import Topic
from logit_xl.workbooks.contents import Formula
from logit_xl.workbooks.report.study import Study
from logit_xl.workbooks.sections.tables import PlacedTable


def methods_for_document(study: Study, explanation: PlacedTable) -> None:
    """They end LOGIT_EXPLAIN, in the other order. The workbook has that table, so these lines are hidden."""
    sheet, texts = study.look_ups, explanation.column("text")
    last = study.look_up("Methods row", f'IFERROR(SUM(--({texts}<>"")),0)')
    with sheet.in_document():
        sheet.heading(Topic.METHODS.value)
        sheet.text(Formula(f'IF({last}>0,INDEX({texts},{last}),"")'))
        for above in range(len(study.cautions), 0, -1):
            sheet.text(Formula(f'IF({last}>{above},"⚠ "&INDEX({texts},{last}-{above}),"")'), "warning")
