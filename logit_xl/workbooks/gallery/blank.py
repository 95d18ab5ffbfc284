"""The blank template. No formula here knows a header, so that any data can be pasted in."""

from logit_xl.tables.page_one import Part
from logit_xl.workbooks.contents import Axis, ByEdition, Chart, Content, Series, WhatIf
from logit_xl.workbooks.description import Book, Sheet
from logit_xl.workbooks.gallery import parts
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.sections import what_ifs
from logit_xl.workbooks.sections.page_one import TEXT_WIDTHS, PageOne, page_one_of
from logit_xl.workbooks.sections.tables import ABOUT_PROBABILITIES, probability_table, widths_of
from logit_xl.workbooks.sections.what_ifs import Suggestions, setting

_PREDICTORS = 40
_TERMS = 100
_SCENARIOS = 300


def describe() -> Book:
    book, origin = parts.example_book("Logistic regression", "staff")
    title = "Your data, answered in probabilities"
    start = parts.page(book, "Start", [30, *[12] * 8], title, origin, one_page=True)
    parts.start_here(
        start,
        ByEdition(
            'For your own rows, run: logit-xl fill blank.xlsx --data yours.csv --model "its outcome"',
            "Clear the Data sheet, and paste your own rows at A1, headers first.",
        ),
        ByEdition(
            "The outcome is the column with two values that the others are to explain.",
            "Pick the outcome: a column with two values, such as Yes and No. Every other column is a "
            "predictor, unless you list some, as in Age + Overtime.",
        ),
        "Try what-ifs below, and read the Summary sheet.",
    )
    what_ifs.live_note(start)
    model = _model(start)
    summary = book.sheet("Summary", (30, *TEXT_WIDTHS), one_page=True)
    parts.table_sheet(book, "Findings", "LOGIT_EXPLAIN", _TERMS, lines=4, topic=34, text=120)
    about = "How far the average probability moves. 0.050 is five percentage points."
    parts.table_sheet(book, "Effects", "AVG_EFFECT", _TERMS, about, variable=50, change=36, note=26)
    title, widths = "Average probabilities", widths_of("PROB_TABLE", variable=50, value=26, note=26)
    averages = parts.page(book, "Probabilities", widths, title, ABOUT_PROBABILITIES, landscape=True)
    table = probability_table(averages, model, _SCENARIOS + parts.FOOTER_ROWS, parts.ANY_VALUE)
    parts.fit_sheets(book, _TERMS)
    look_ups = parts.look_ups_sheet(book)
    _what_if(start, model, Suggestions(table, look_ups))
    _summary(summary, page_one_of(model, look_ups), origin)
    parts.take_any_headers(look_ups)
    return book


def _summary(sheet: Sheet, page: PageOne, origin: Content) -> None:
    sheet.title(page.title, origin)
    page.how_common(sheet)
    page.paragraphs(sheet, Part.MATTERS, _PREDICTORS)
    page.shares(sheet, _PREDICTORS)
    page.paragraphs(sheet, Part.SURE, _PREDICTORS)


def _what_if(sheet: Sheet, model: Ref, offered: Suggestions) -> None:
    sheet.heading("What if everyone had these values, and all else as it is?")
    grid = parts.grid(sheet, model, offered, _PREDICTORS, (8, 8))
    averages = offered.look_ups.take(grid.side.rows, 1)
    offered.look_ups.put(averages, WhatIf("AVG_PROB", model, ((grid.down, grid.side),), gaps=True))
    what_ifs.caption(sheet, f'"Average probability by "&{grid.down}')
    series = Series("Probability", grid.side, averages, "bars")
    sheet.chart(Chart(None, [series], y=Axis(None, "0%", low=0)), 14)


def _model(sheet: Sheet) -> Ref:
    sheet.heading("The model")
    width = len(sheet.widths) - 1
    outcome = sheet.labelled("Outcome", setting("Left company?", parts.HEADERS), "text", width, "Outcome")
    predictors = sheet.labelled("Predictors (optional)", setting(), "text", width, "Predictors")
    options = sheet.labelled("Options (optional)", setting(), "text", width, "Options")
    text = f'{outcome}&IF({predictors}="",""," ~ "&{predictors})'
    return sheet.labelled("Status", parts.fitted(f"{text},{options}"), "model", width, parts.MODEL)
