"""The edits that take a file, typed text, or an answer to a question."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from logit_xl import examples
from logit_xl.app.edit import Edit
from logit_xl.app.refusals import words_of
from logit_xl.app.study import EXAMPLE, Source, Study
from logit_xl.app.typed_model import read_typed
from logit_xl.cells.table import Table
from logit_xl.cells.words import tidy
from logit_xl.choices import Choice
from logit_xl.errors import EncodingError, LogitError
from logit_xl.language.option_reading import read_options
from logit_xl.language.option_text import edited, split_options
from logit_xl.language.scanner import as_typed
from logit_xl.terms.choosing import read_model, with_terms


def example(edit: Edit) -> Study:
    model, options = examples.MODELS.get(edit.value, ("", None))
    return Study(Source(EXAMPLE, f"{edit.value}.csv"), model, options or "")


def _carried_over(edit: Edit, source: Source) -> Study:
    """The study of a new file, with the old model and options unless the file lacks their columns."""
    study = edit.study
    with suppress(LogitError):  # until a sheet or a range is chosen, there is no telling
        table = edit.shelf.loaded(source).table
        try:
            read_typed(study.model, table)
            read_options(split_options(study.options), table)
        except LogitError as refusal:
            if study.model:
                start = "The model starts anew, since it does not suit this file. Undo brings it back."
                edit.remarks.append(f"{start} {words_of(refusal)}")
            return Study(source)
    return replace(
        study, data=source, assumed="", listing=None if study.listing == study.data else study.listing
    )


def _usual_outcome(table: Table, options: str) -> str:
    return as_typed(str(read_model(None, table, read_options(split_options(options), table))[0]))


def file(edit: Edit) -> Study:
    """Take a file, unless no control could make it readable: then the study stays as it was."""
    source, shelf = Source(**edit.entered), edit.shelf
    shelf.file(source)
    if edit.about == "workbook":
        return replace(edit.study, workbook=source, flags=())
    if edit.about == "listing":
        return replace(edit.study, listing=source, matches=())
    if report := shelf.report(source):
        source = replace(source, is_report=True)
        model = report.model or _usual_outcome(shelf.loaded(source).table, report.options)
        missed, alarm = report.costs
        return Study(source, model, report.options, missed_cost=missed, false_alarm_cost=alarm)
    try:
        shelf.rows(source)
    except LogitError as refusal:
        if not (refusal.choices or isinstance(refusal, EncodingError)):
            raise
    return _carried_over(edit, source)


def anew(edit: Edit) -> Study:
    return Study(edit.study.data)


def own_rows(edit: Edit) -> Study:
    return replace(edit.study, listing=edit.study.data, matches=())


def match(edit: Edit) -> Study:
    """Say which column of the list stands for a predictor."""
    others = [pair for pair in edit.study.matches if edit.about != pair[0] and edit.entered != pair[1]]
    return replace(edit.study, matches=(*others, *[(edit.about, edit.entered)] * bool(edit.entered)))


def reading(edit: Edit) -> Study:
    """Change how a file is read. `value` names the field of its source."""
    entered = edit.entered.strip() if isinstance(edit.entered, str) else edit.entered
    changes = {"cells": "", edit.value: entered} if edit.value == "sheet" else {edit.value: entered}
    return replace(
        edit.study, assumed="", **{edit.about: replace(getattr(edit.study, edit.about), **changes)}
    )


def text(edit: Edit) -> Study:
    """Type one of the study's texts. The model and options may be pasted together, as two lines."""
    first, *rest = edit.entered.strip().splitlines() or [""]
    if edit.about == "model" and len(rest) == 1 and "=" in rest[0]:
        return replace(edit.study, model=first, options=rest[0].strip())
    line: Any = ("; " if edit.about == "options" else " ").join([first, *rest])
    return replace(edit.study, **{edit.about: line})


def choice(edit: Edit) -> Study:
    """Take one of a refusal's or a question's ways on."""
    study, fields = edit.study, edit.value
    if "pairs" in fields:
        return replace(study, flags=(*study.flags, *map(tuple, fields["pairs"])))
    taken = Choice(**fields)
    if taken.sheet or taken.cells:
        source = getattr(study, edit.about)
        source = replace(source, sheet=taken.sheet or source.sheet, cells=taken.cells or "")
        return replace(study, **{edit.about: source})
    if taken.terms:
        has_terms = tidy(study.model) != edit.model.outcome
        taken = replace(taken, model=with_terms(study.model, edit.model.outcome, has_terms))
    model, options = edited(taken, study.model, study.options)
    return replace(study, model=model or "", options=options, assumed="")


STUDY_EDITS = (example, file, anew, own_rows, match, reading, text, choice)
