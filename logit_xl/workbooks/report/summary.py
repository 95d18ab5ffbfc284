"""The report's first sheet: how common the outcome is, what matters most, how sure, and what was assumed."""

from collections.abc import Mapping

from logit_xl.tables.page_one import Part
from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.report.study import Study
from logit_xl.workbooks.report.what_ifs import distribution
from logit_xl.workbooks.sections.distribution import stacked_bars
from logit_xl.workbooks.sections.tables import PlacedTable

_USUAL_CERTAINTIES = 4  # a caution, and the three lines that every model has


def findings(
    study: Study, sheet: Sheet, meanings: Mapping[str, str], every_level: PlacedTable | None
) -> None:
    page, count = study.page_one, len(study.predictors)
    page.how_common(sheet)
    page.paragraphs(sheet, Part.MATTERS, max(count, 1), meanings)
    if count > 1:
        page.shares(sheet, count)
    if study.levels:
        stacked_bars(sheet, study.look_ups, study.levels, distribution(study, sheet, every_level))
    page.paragraphs(sheet, Part.SURE, _USUAL_CERTAINTIES + len(study.cautions))
