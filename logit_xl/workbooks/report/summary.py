"""The report's first sheet: how common the outcome is, what matters most, how sure, and what was assumed."""

from collections.abc import Mapping

from logit_xl.tables.page_one import Part
from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.report.study import Study

_USUAL_CERTAINTIES = 4  # a caution, and the three lines that every model has


def findings(study: Study, sheet: Sheet, meanings: Mapping[str, str]) -> None:
    page, count = study.page_one, len(study.predictors)
    page.how_common(sheet)
    page.paragraphs(sheet, Part.MATTERS, max(count, 1), meanings)
    if count > 1:
        page.shares(sheet, count)
    page.paragraphs(sheet, Part.SURE, _USUAL_CERTAINTIES + len(study.cautions))
