"""The report's sheets, in their order: what a director reads comes first, and what few need comes last."""

from typing import Any

import numpy as np

from logit_xl.tables.schemas import Topic
from logit_xl.tables.sharing.model import SharedModel, shared_model
from logit_xl.workbooks.description import Book
from logit_xl.workbooks.report import details, methods, what_ifs
from logit_xl.workbooks.report.decision import decision
from logit_xl.workbooks.report.paper import paper
from logit_xl.workbooks.report.rows import ReportInputs, report_inputs
from logit_xl.workbooks.report.shared import as_model
from logit_xl.workbooks.report.subgroups import subgroups
from logit_xl.workbooks.report.summary import Front, summary
from logit_xl.workbooks.report.titles import title_of, while_same_event
from logit_xl.workbooks.sections.decisions import TypedCosts


def describe_report(
    data: Any,
    model: str | None = None,
    options: Any = None,
    *,
    with_data: bool = True,
    strict: bool = False,
    example: str | None = None,
    title: str | None = None,
) -> Book:
    """The report on `data`, `model` and `options`, which are what LOGIT_MODEL takes.

    With `strict` it assumes nothing, and without `with_data` it is fit to share. `example` names the bundled
    rows that `data` holds, so that the first sheet can say where they come from. `title` heads that sheet.
    """
    source = report_inputs(data, model, options, strict)
    return report_on(source, None if with_data else shared_model(source.fitted.fit.fitted), example, title)


@np.errstate(all="ignore")
def report_on(
    source: ReportInputs,
    shared: SharedModel | None,
    example: str | None,
    title: str | None = None,
    costs: TypedCosts = (None, None),
) -> Book:
    """The report on rows that are already tidied and fitted. With `shared`, on that model, with no rows."""
    fitted = as_model(shared, source.fitted) if shared else source.fitted
    about = title_of(fitted.fit)
    if shared:
        book = Book(title or about, with_data=False)
    else:
        trimmed = f"Trimmed from the source. {' '.join(source.notes)}" if source.notes else None
        book = Book(title or about, source.rows, data_note=trimmed, data_looks=source.looks)
    study, method = methods.methods(fitted, source, shared)
    event = method.notes.cell(Topic.EVENT, "text")
    subject = about if shared else while_same_event(study, about, event)
    averages, every_level = what_ifs.probabilities(study, subject)
    deciding, validation = decision(study, subject, costs)
    sheets = [
        summary(study, Front(book, source, shared, example, title), method, every_level),
        details.drivers(study, subject),
        what_ifs.what_if(study, subject),
        *averages,
        subgroups(study, subject),
        deciding,
        *paper(study, subject),
        details.effects(study, subject),
        details.coefficients(study, method.notes),
        details.fit_statistics(study, validation),
        method.sheet,
        study.look_ups,
    ]
    book.sheets = [sheet for sheet in sheets if sheet]
    return book
