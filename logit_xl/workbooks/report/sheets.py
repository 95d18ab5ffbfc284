"""The report's sheets, and what goes on each."""

from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np

from logit_xl.fitting.models import Model
from logit_xl.fitting.pooled import ImputedFit
from logit_xl.functions.models import NamedModel
from logit_xl.questions.settling import Settled
from logit_xl.tables.coefficients import term_labels
from logit_xl.tables.methods import event_line
from logit_xl.tables.schemas import PERSONAL, Topic
from logit_xl.tables.sharing.model import SharedModel, shared_model
from logit_xl.tables.sharing.tables import withheld_sentence
from logit_xl.tables.vocabulary import vocabulary_of
from logit_xl.workbooks.contents import Formula
from logit_xl.workbooks.description import DATA, Book, Sheet
from logit_xl.workbooks.heights import width_for
from logit_xl.workbooks.origin import note_on_rows, origin_note
from logit_xl.workbooks.references import Ref, literal
from logit_xl.workbooks.report import what_ifs
from logit_xl.workbooks.report.assumptions import assumptions, shared_assumptions
from logit_xl.workbooks.report.diagnostics import diagnostics, fit_statistics
from logit_xl.workbooks.report.findings import distribution, findings, forest_plot
from logit_xl.workbooks.report.paper import paper
from logit_xl.workbooks.report.rows import ReportInputs, report_inputs
from logit_xl.workbooks.report.shared import SharedStudy, as_model
from logit_xl.workbooks.report.study import Study, layout_of, schema_of
from logit_xl.workbooks.sections.distribution import stacked_bars
from logit_xl.workbooks.sections.tables import ABOUT_PROBABILITIES, PlacedTable, widths_of
from logit_xl.workbooks.sections.what_ifs import live_note, setting
from logit_xl.workbooks.written import LAID_OUT_FOR, MOST_LEVELS, REPORT

_LONGEST_LABEL = 1_000
_LONGEST_TITLE = 120
_NO_WHAT_IFS = "There are no what-ifs, because a model of matched sets gives no probabilities."
_BESIDE_COMPLETE_ROWS = "The last columns give each effect again, from the complete rows alone."
_WHERE_TYPED = "The model and options are at the top of the sheet Methods."


def describe_report(
    data: Any,
    model: str | None = None,
    options: Any = None,
    *,
    with_data: bool = True,
    strict: bool = False,
    example: str | None = None,
) -> Book:
    """The report on `data`, `model` and `options`, which are what LOGIT_MODEL takes.

    With `strict` it assumes nothing, and without `with_data` it is fit to share. `example` names the bundled
    rows that `data` holds, so that the first sheet can say where they come from.
    """
    source = report_inputs(data, model, options, strict)
    return report_on(source, None if with_data else shared_model(source.fitted.fit.fitted), example)


@np.errstate(all="ignore")
def report_on(source: ReportInputs, shared: SharedModel | None, example: str | None) -> Book:
    """The report on rows that are already tidied and fitted. With `shared`, on that model, with no rows."""
    if shared:
        fitted = as_model(shared, source.fitted)
        book = Book(title_of(fitted), with_data=False)
    else:
        fitted = source.fitted
        trimmed = f"Trimmed from the source. {' '.join(source.notes)}" if source.notes else None
        book = Book(title_of(fitted), source.rows, data_note=trimmed, data_looks=source.looks)
    fit, names = fitted.fit, label_width(fitted, 28)
    terms, variables = width_for(term_labels(fit), 46, 70), fit.variables.values()
    levels = width_for((one.column.label(level) for one in variables for level in one.levels or ()), 14, 32)
    outcomes = width_for(fit.sample.levels.labels if fit.sample.levels else (), 14, 32)
    withheld = PERSONAL if shared else ()

    def widths(function: str, *without: str, **chosen: float) -> list[float]:
        return widths_of(schema_of(function, fit), *without, variable=names, outcome=outcomes, **chosen)

    stacked = widths("LOGIT_STATS", statistic=max(names, 36)), widths("LOGIT_TEST", term=0)
    summary = book.sheet("Summary", (names + 12, *[11.5] * what_ifs.GRID_SIDE), one_page=True)
    estimates, contrasts, averages, each_level = (
        book.sheet(name, columns, landscape=True)
        for name, columns in (
            ("Coefficients", widths("LOGIT_FIT", term=terms, statistic=17)),
            ("Effects", widths("AVG_EFFECT", change=levels + 14)),
            ("Probabilities", widths("PROB_TABLE", "outcome", *withheld, value=levels, mean=13)),
            ("Every level", widths("PROB_TABLE", value=levels, mean=13)),
        )
    )
    what_if = book.sheet("What if", (names, levels, 11, 11, *[10] * 6))
    statistics = book.sheet("Fit", list(map(max, zip_longest(*stacked, fillvalue=0))), landscape=True)
    calibration = book.sheet("Diagnostics", widths_of("LOGIT_CALIBRATION", group=30), one_page=True)
    methods = book.sheet("Methods", widths_of("LOGIT_NOTES", topic=min(names, 36) - 6, text=100))
    look_ups = book.sheet("Look-ups", widths_of("PROB_TABLE"))
    look_ups.hidden = True

    methods.title("Methods and notes")
    typed = None if shared else _typed(methods, source.settled)
    arguments = f"{DATA},{typed[0]},{typed[1]}" if typed else literal(fitted.label)
    cell = methods.labelled("Fitted", Formula(f"LOGIT_MODEL({arguments})"), "text", name="Model")
    study = SharedStudy(fitted, cell, look_ups, shared) if shared else Study(fitted, cell, look_ups)
    look_ups.labelled("Workbook", "report", name=REPORT)
    if layout := layout_of(fit):
        look_ups.labelled("Laid out for", " ".join(layout), name=LAID_OUT_FOR)
    if study.levels:
        look_ups.labelled("Most levels", study.levels.names.rows, name=MOST_LEVELS)
    methods.heading("Findings and methods")
    explanation = study.table(methods, "LOGIT_EXPLAIN", spare=4)
    methods.heading("What was done to the data")
    notes = study.table(methods, "LOGIT_NOTES", spare=40)

    title = book.title if shared else while_same_event(study, book.title, notes.cell(Topic.EVENT, "text"))
    has_averages = study.effects and not fit.options.matched
    effects = _averages(study, title, contrasts, averages) if has_averages else None
    every_level = _every_level(study, title, each_level) if effects and study.levels else None
    if fit.variables:
        book.sheets.insert(1, paper(study, title))
    _coefficients(study, estimates, notes)
    fit_statistics(study, statistics)
    diagnostics(study, calibration, book.with_data)

    curve = None if fit.options.matched else _what_if(study, title, what_if)
    summary.title(title, origin_note(book, example) if example else None)
    for note in source.file_notes:
        summary.text(note_on_rows(book, note), "note")
    if shared:
        summary.text(withheld_sentence(shared), "note")
        if shared.differences:
            summary.text(f"⚠ {shared.differences}", "warning")
    findings(study, summary, explanation, notes)
    if typed:
        about_rows = partial(_while_same_rows, study, book, notes.cell(Topic.EVENT, "text"))
        assumptions(summary, look_ups, source.settled, typed, _WHERE_TYPED, about_rows)
    else:
        shared_assumptions(summary, source.settled.assumptions)
    if source.labels:
        summary.heading("What the columns are", len(summary.widths))
    for name, label in source.labels.items():
        summary.text(f"{name}: {label[:_LONGEST_LABEL]}", "indented", len(summary.widths))
    if fit.options.matched:
        summary.text(_NO_WHAT_IFS, "note")
    if study.levels:
        _bars(study, summary, every_level)
    elif effects and any(effect.is_estimable for effect in study.effects):
        forest_plot(study, summary, effects)
    if not what_ifs.heat_map(study, summary) and curve and not study.levels:
        what_ifs.curve_chart(study, summary, curve, rows=22)
    book.sheets = [sheet for sheet in book.sheets if sheet.entries]
    return book


def title_of(model: NamedModel) -> str:
    event = model.fit.sample.event
    shown = event if len(event) <= _LONGEST_TITLE else f"{event[:_LONGEST_TITLE]}…"
    return vocabulary_of(model.fit).title.format(outcome=shown)


def while_same_event(study: Study, title: str, event: Ref | str) -> Formula:
    """The title, until a refit has another event. Then it is `event`: the line that says so."""
    start, kept = study.look_ups.cells([[event_start(study.model.fit), title]], "flag").cells()
    line = f"LEFT({event},LEN({start}))" if study.levels else event
    return Formula(f'IFERROR(IF(EXACT({line},{start}),{kept},{event}&""),"")')


def event_start(fit: Model) -> str:
    """The line that names the event, as far as any list of levels: a title outlasts a change in those."""
    line, named = event_line(fit), f" is {fit.sample.event}"
    return line[: line.index(named) + len(named) + 1] if fit.sample.levels else line


def _while_same_rows(study: Study, book: Book, event: Ref, note: str) -> Formula | str:
    """A note on the rows. That test reads their numbers, so this one also watches the outcome's levels."""
    shown = note_on_rows(book, note)
    if not (study.levels and isinstance(shown, Formula)):
        return shown
    return Formula(f'IF(EXACT({event},{literal(event_line(study.model.fit))}),{shown.text},"")')


def label_width(model: NamedModel, least: float) -> float:
    return width_for(model.fit.variables, least, 55)


def _typed(sheet: Sheet, settled: Settled) -> tuple[Ref, Ref]:
    """A cell each for the model and options."""
    model = sheet.labelled("Model, if given", setting(settled.model), "text", name="ModelText")
    return model, sheet.labelled("Options, if given", setting(settled.options), "text", name="Options")


def _averages(study: Study, title: str | Formula, effects: Sheet, probabilities: Sheet) -> PlacedTable:
    """The average probabilities and the average effects. Returns the effects."""
    probabilities.title(title, ABOUT_PROBABILITIES)
    if not isinstance(study, SharedStudy):
        live_note(probabilities)
    study.probabilities(probabilities, study.outcome_picker(probabilities, 3))
    effects.title("Average effects", title)
    if study.words.effects_note:
        effects.text(study.words.effects_note, "note")
    if isinstance(study.model.fit, ImputedFit):
        effects.text(_BESIDE_COMPLETE_ROWS, "note")
    return study.table(effects, "AVG_EFFECT", study.spare_scenarios, rows=len(study.effects) + 1)


def _every_level(study: Study, title: str | Formula, sheet: Sheet) -> PlacedTable:
    sheet.title(title, ABOUT_PROBABILITIES)
    return study.probabilities(sheet)


def _bars(study: Study, sheet: Sheet, every_level: PlacedTable | None) -> None:
    assert study.levels
    stacked_bars(sheet, study.look_ups, study.levels, distribution(study, sheet, every_level))
    if every_level:
        where = f"Every predictor is on the sheet {every_level.ref.sheet}, with intervals and any notes."
        sheet.text(where, "note")


def _what_if(study: Study, title: str | Formula, sheet: Sheet) -> Ref | None:
    """The calculator and the curve. Returns the curve."""
    sheet.title("What if", title)
    live_note(sheet)
    outcome = study.outcome_picker(sheet, 3) if study.effects else None
    what_ifs.calculator(study, sheet, outcome)
    return what_ifs.curve(study, sheet, outcome)


def _coefficients(study: Study, sheet: Sheet, notes: PlacedTable) -> None:
    sheet.title("Coefficients", Formula(str(study.cell)))
    fit = study.model.fit
    if fit.options.family == "ordinal":
        sheet.text(Formula(f'{notes.cell(Topic.EVENT, "text")}&""'), "note")
    # A refit may bring more levels, or give each its own effects.
    more = study.levels.names.rows * len(fit.specification.regressors) if study.levels else 0
    study.table(sheet, "LOGIT_FIT", spare=40 + more)
