"""The report's first sheet: how common the outcome is, what matters most, how sure, and what was assumed."""

from functools import partial
from typing import NamedTuple

from logit_xl.tables.methods import event_line
from logit_xl.tables.page_one import Part
from logit_xl.tables.schemas import Topic
from logit_xl.tables.sharing.model import SharedModel
from logit_xl.tables.sharing.tables import withheld_sentence
from logit_xl.workbooks.contents import Formula
from logit_xl.workbooks.description import Book, Sheet
from logit_xl.workbooks.heights import width_for
from logit_xl.workbooks.origin import note_on_rows, origin_note
from logit_xl.workbooks.references import Ref, literal
from logit_xl.workbooks.report.assumptions import assumptions, shared_assumptions
from logit_xl.workbooks.report.methods import Methods
from logit_xl.workbooks.report.rows import ReportInputs
from logit_xl.workbooks.report.study import Study
from logit_xl.workbooks.report.what_ifs import distribution
from logit_xl.workbooks.sections.distribution import stacked_bars
from logit_xl.workbooks.sections.page_one import TEXT_WIDTHS
from logit_xl.workbooks.sections.tables import PlacedTable

_WHERE_TYPED = "The model and options are at the top of the sheet Methods."


class Front(NamedTuple):
    """What page one says besides the model's results."""

    book: Book
    source: ReportInputs
    shared: SharedModel | None
    example: str | None
    title: str | None


def summary(study: Study, front: Front, methods: Methods, every_level: PlacedTable | None) -> Sheet:
    (book, source, shared, example, title), page, count = front, study.page_one, len(study.predictors)
    sheet = Sheet("Summary", (width_for(study.model.fit.variables, 26, 36), *TEXT_WIDTHS), one_page=True)
    with sheet.in_document():
        sheet.title(title or page.title, origin_note(book, example) if example else None)
        if shared and shared.differences:
            sheet.text(f"⚠ {shared.differences}", "warning")
        page.how_common(sheet)
        page.paragraphs(sheet, Part.MATTERS, count, source.labels)
        if count > 1:
            page.shares(sheet, count)
        if study.levels:
            stacked_bars(sheet, study.look_ups, study.levels, distribution(study, sheet, every_level))
        page.paragraphs(sheet, Part.SURE, 5 + len(study.cautions))
        if methods.typed:
            about_rows = partial(_while_same_rows, study, book, methods.notes.cell(Topic.EVENT, "text"))
            assumptions(sheet, study.look_ups, source.settled, methods.typed, _WHERE_TYPED, about_rows)
        else:
            shared_assumptions(sheet, source.settled.assumptions)
        for note in source.file_notes:
            sheet.text(note_on_rows(book, note), "note")
        if shared:
            sheet.text(f"This report holds no rows. {withheld_sentence(shared)}", "note")
    return sheet


def _while_same_rows(study: Study, book: Book, event: Ref, note: str) -> Formula | str:
    """A note on the rows. That test reads their numbers, so this one also watches the outcome's levels."""
    shown = note_on_rows(book, note)
    if not (study.levels and isinstance(shown, Formula)):
        return shown
    return Formula(f'IF(EXACT({event},{literal(event_line(study.model.fit))}),{shown.text},"")')
