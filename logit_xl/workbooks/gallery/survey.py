"""The survey template: a complex sample, and a five-point answer cut in two."""

from collections import Counter

from logit_xl.workbooks.contents import Content, Formula
from logit_xl.workbooks.description import Book, Sheet
from logit_xl.workbooks.gallery import parts
from logit_xl.workbooks.sections import what_ifs
from logit_xl.workbooks.sections.tables import probability_table, result_table, widths_of
from logit_xl.workbooks.sections.what_ifs import Suggestions, setting

_PREDICTORS = 30
_GRID_SIZE = (8, 8)
_WIDTHS = widths_of("PROB_TABLE", value=20, note=26)
_UNWEIGHTED = "⚠ The options name no weights, so these results speak only for the sample."
_AROUND_GRID = 7  # rows of drop-downs, headers and warnings


def describe() -> Book:
    book, origin = parts.example_book("A complex survey", "nhanes")
    sheet = parts.page(book, "Survey", _WIDTHS, "Population estimates from a complex survey", origin)
    parts.start_here(
        sheet,
        "The options name the columns that hold the weights, strata and sampling units (PSUs). Every average "
        "then speaks for the population, and every interval allows for the design.",
        "For part of the population, keep all the rows and add an option such as: subpop=Age >= 18",
        parts.own_rows(
            "survey",
            "Then name your columns in the model and the options.",
            '--model "outcome ~ age + sex" --options "weights=wt; strata=stratum; psu=cluster"',
        ),
    )
    what_ifs.live_note(sheet)
    sheet.heading("The model")
    design = "weights=Weight; strata=Stratum; psu=PSU"
    model = parts.model_cells(sheet, "High cholesterol ~ Age group + Sex", design)
    parts.event_note(sheet)
    what_ifs.flag(sheet, Formula(f'IF(ISERROR(SEARCH("weights",Options)),"{_UNWEIGHTED}","")'))
    sheet.heading("What if everyone had these values, and all else as it is?")
    grid_row = sheet.row
    sheet.skip(_GRID_SIZE[0] + _AROUND_GRID)
    sheet.heading("Each predictor in turn, with design-based intervals")
    table = probability_table(sheet, model, 7 * _PREDICTORS + parts.FOOTER_ROWS, parts.ANY_VALUE)
    _five_points(book.sheet("Five points", _WIDTHS, one_page=True))
    parts.table_sheet(book, "Tests", "LOGIT_TEST", _PREDICTORS + parts.FOOTER_ROWS, term=54)
    parts.fit_sheets(book, 2 * _PREDICTORS)
    sheet.row = grid_row
    look_ups = parts.look_ups_sheet(book)
    parts.grid(sheet, model, Suggestions(table, look_ups), _PREDICTORS, _GRID_SIZE)
    parts.take_any_headers(look_ups)
    return book


def _five_points(sheet: Sheet) -> None:
    """A five-point answer, cut in two. Its rows are tallied here, to leave the Data table to the survey."""
    header, *answers = parts.example_rows("opinion")
    tally = Counter((region, customer, answer) for answer, region, customer in answers)
    sheet.title(
        "A five-point answer, cut in two",
        "Generated answers, which describe no real people. 1 is very dissatisfied, 5 is very satisfied, "
        "and 9 is no answer. The same kind of model works on your own rows on the Survey sheet.",
    )
    width = len(sheet.widths) - 1
    cut = sheet.labelled("Satisfied means at least", setting(4, [2, 3, 4, 5]), name="Cut")
    text = sheet.labelled("Model", Formula(f'"Satisfaction >= "&{cut}&" ~ Region + Customer"'), "text", width)
    options = sheet.labelled("Options", "counts=People; missing(Satisfaction)=9", "text", width)
    fit = sheet.take(1).part(0, 1)
    sheet.heading("Share who would be satisfied")
    result_table(sheet, "PROB_TABLE", fit.cell(0), rows=7)
    sheet.heading("The answers, tallied")
    rows: list[list[Content]] = [[*kind, setting(people)] for kind, people in sorted(tally.items())]
    body = sheet.cells(rows, ["text", "text", "integer"], [*header[1:], header[0], "People"])
    sheet.put(fit.cell(0, -1), "Fit", "label")
    sheet.merge(fit, Formula(f"LOGIT_MODEL({body.part(-1)},{text},{options})"), "note")
