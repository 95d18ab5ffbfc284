"""The survey template: a complex sample, and a five-point answer both cut in two and whole."""

from collections import Counter
from dataclasses import replace

from logit_xl.cells.values import Grid
from logit_xl.estimands.defaults import default_values
from logit_xl.functions.models import model_of
from logit_xl.tables.schemas import PROBABILITIES, with_outcome
from logit_xl.workbooks.contents import Content, Formula
from logit_xl.workbooks.description import Book, Sheet
from logit_xl.workbooks.gallery import parts
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.sections import what_ifs
from logit_xl.workbooks.sections.distribution import list_levels, observed_bar, scenario_bars, stacked_bars
from logit_xl.workbooks.sections.tables import probability_table, result_table, widths_of
from logit_xl.workbooks.sections.what_ifs import Suggestions, setting

_PREDICTORS = 30
_GRID_SIZE = (8, 8)
_WIDTHS = widths_of("PROB_TABLE", value=20, note=26)
_UNCUT_WIDTHS = (26, 14, *[11] * 9, 20)
_TALLY_OPTIONS = "counts=People; missing(Satisfaction)=9"
_UNWEIGHTED = "⚠ The options name no weights, so these results speak only for the sample."
_AROUND_BARS = 7  # rows of heading, legend, observed shares, axis and warning
_AROUND_GRID = 7  # rows of drop-downs, headers and warnings


def describe() -> Book:
    book, origin = parts.example_book("A complex survey", "nhanes")
    title = "Population estimates from a complex survey"
    sheet = parts.page(book, "Survey", _WIDTHS, title, origin, landscape=True)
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
    tally, tallied = _five_points(book.sheet("Five points", _WIDTHS, one_page=True))
    uncut = book.sheet("All five points", _UNCUT_WIDTHS, one_page=True)
    parts.table_sheet(book, "Tests", "LOGIT_TEST", _PREDICTORS + parts.FOOTER_ROWS, term=54)
    parts.fit_sheets(book, 2 * _PREDICTORS)
    sheet.row = grid_row
    look_ups = parts.look_ups_sheet(book)
    parts.grid(sheet, model, Suggestions(table, look_ups), _PREDICTORS, _GRID_SIZE)
    _uncut(uncut, look_ups, tally, tallied)
    parts.take_any_headers(look_ups)
    return book


def _five_points(sheet: Sheet) -> tuple[Ref, Grid]:
    """A five-point answer, cut in two. Returns the tally, which leaves the Data table to the survey."""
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
    options = sheet.labelled("Options", _TALLY_OPTIONS, "text", width)
    fit = sheet.take(1).part(0, 1)
    sheet.heading("Share who would be satisfied")
    result_table(sheet, "PROB_TABLE", fit.cell(0), rows=7)
    sheet.heading("The answers, tallied")
    rows: list[list[Content]] = [[*kind, setting(people)] for kind, people in sorted(tally.items())]
    names = [*header[1:], header[0], "People"]
    body = sheet.cells(rows, ["text", "text", "integer"], names)
    sheet.put(fit.cell(0, -1), "Status", "label")
    sheet.merge(fit, Formula(f"LOGIT_MODEL({body.part(-1)},{text},{options})"), "model")
    return body.part(-1), [names, *([*kind, people] for kind, people in tally.items())]


def _uncut(sheet: Sheet, look_ups: Sheet, tally: Ref, rows: Grid) -> None:
    """The same answer with all its points, as an ordinal model."""
    sheet.title(
        "The same answer, uncut",
        f"An ordinal model of the tally on the sheet {tally.sheet}: 1 is very dissatisfied, and 5 is very "
        "satisfied. For such a model of your own rows, run: logit-xl report yours.csv",
    )
    typed = {"Model": "Satisfaction ~ Region + Customer", "Options": f"family=ordinal; {_TALLY_OPTIONS}"}
    width, fit = len(sheet.widths) - 1, model_of(rows, *typed.values()).fit
    text, options = (sheet.labelled(*pair, "text", width) for pair in typed.items())
    model = sheet.labelled("Status", Formula(f"LOGIT_MODEL({tally},{text},{options})"), "model", width)
    levels = list_levels(look_ups, model, fit)
    shown = {name: default_values(variable) for name, variable in fit.variables.items()}
    count = sum(map(len, shown.values()))
    first = result_table(
        look_ups, "PROB_TABLE", model, rows=count + parts.FOOTER_ROWS, outcome=levels.names.cell(0)
    )
    below = replace(sheet, row=sheet.row + count + len(shown) + _AROUND_BARS)
    below.heading("Each point, with its interval")
    schema = with_outcome(PROBABILITIES)
    every_level = result_table(below, "PROB_TABLE", model, rows=count * levels.names.rows, schema=schema)
    sheet.heading("The share at each point")
    bars, offered = [observed_bar(levels)], Suggestions(first, look_ups)
    for name, values in shown.items():
        bars += scenario_bars(levels, offered, every_level, look_ups.cells([[name]], "flag"), values)
    stacked_bars(sheet, look_ups, levels, bars)
    sheet.row = below.row
