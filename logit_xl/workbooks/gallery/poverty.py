"""The poverty template: Vartanian's handout on probability estimates, with a what-if sheet."""

from logit_xl.estimands.statistics import Statistic
from logit_xl.examples import published
from logit_xl.tables import schemas
from logit_xl.tables.schema import Field, Schema
from logit_xl.workbooks.contents import Content, Formula, Input, WhatIf
from logit_xl.workbooks.description import Book, Sheet
from logit_xl.workbooks.gallery import parts
from logit_xl.workbooks.gallery.single_cells import in_single_cells
from logit_xl.workbooks.origin import origin_note
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.sections import what_ifs
from logit_xl.workbooks.sections.tables import PlacedTable
from logit_xl.workbooks.sections.what_ifs import Suggestions

_VALUES = {
    "wagehd": (0, 2.5, 5, 7.5, 10, 12.5, 15, 20, 25),
    "edhd": (8, 10, 12, 14, 16),
    "pubhouse": (0, 1),
    "bigcit": (0, 1),
}
_PAIRS = Schema((Field("variable", "Variable"), Field("value", "Value")))
_GRID_SIZE = (9, 5)
_LEFT_COLUMNS = 6
_CURVE_POINTS = 11
_TINY = '[<0.0001]"<0.0001";0.0000'
_MEANINGS = {
    "wagehd": "Head's hourly wage ($)",
    "edhd": "Head's years of school",
    "pubhouse": "Public housing (1 = yes)",
    "bigcit": "City over 750,000 (1 = yes)",
}
_PERSON = {"wagehd": Input(5), "edhd": Input(12), "pubhouse": Input(0, (0, 1)), "bigcit": Input(1, (0, 1))}
_RESULT_HEIGHT = 21.0  # points; the curve's rows stand beside a large result, and all match it
_MISPRINT = (
    "* The handout misprints this row: its program multiplies 16 by the wage coefficient, not the schooling "
    "one, which amounts to 42.4 years of school. The figures under Here use the right one."
)


def describe() -> Book:
    book, origin = parts.example_book("Poverty", "poverty")
    printing, widths = {"landscape": True, "one_page": True}, [27, *[11] * 5, 3, 24, *[13] * 3]
    what_if = parts.page(book, "What if", widths, "What share would be poor?", origin, **printing)
    key = origin_note(book, "poverty", "Here: this workbook's fit. Handout: Vartanian's printed figures. ")
    handout = parts.page(book, "Handout", [22, *[15] * 10], "Beside the published figures", key, **printing)
    model = parts.model_cells(handout, "inpov ~ pubhouse + bigcit + wagehd + edhd", "average weights=weight")
    _coefficients(handout)
    _statistics(handout)
    _probabilities(handout, model)
    parts.notes_sheet(book, 16)
    _what_if(what_if, parts.look_ups_sheet(book), model)
    return in_single_cells(book)


def _what_if(sheet: Sheet, look_ups: Sheet, model: Ref) -> None:
    parts.start_here(
        sheet,
        "The grid shows the share who would be poor if everyone had those values, all else as it is.",
        "Pick other variables from the drop-downs, or type other values.",
        parts.own_rows("poverty", "The model is on the Handout sheet."),
    )
    what_ifs.live_note(sheet)
    meanings = look_ups.cells(list(_MEANINGS.items()))

    def meaning(name: Ref) -> str:
        return f"IFERROR(VLOOKUP({name},{meanings},2,FALSE),{name})"

    pairs = [(name, value) for name, values in _VALUES.items() for value in values]
    offered = Suggestions(PlacedTable(look_ups.cells([("Variable", "Value"), *pairs]), _PAIRS), look_ups)
    heading = sheet.heading("Two variables together", _LEFT_COLUMNS)
    parts.grid(sheet, model, offered, len(_VALUES), _GRID_SIZE, "value", meaning)
    second_row = sheet.row
    inputs = what_ifs.calculator(sheet, model, _PERSON, _LEFT_COLUMNS)
    for row, name in enumerate(_PERSON):
        sheet.merge(inputs.part(row, 1, 1, 3), _MEANINGS[name], "remark")

    sheet.row, sheet.column = heading.row, _LEFT_COLUMNS + 2
    sheet.heading("One variable, with its confidence band")
    variable = sheet.labelled("Variable", Input("wagehd", ["wagehd", "edhd"]), "text", 3, "Variable")
    what_ifs.caption(sheet, f'"By "&LOWER({meaning(variable)})')
    place = sheet.take(second_row - sheet.row)
    sheet.heading("The curve in figures")
    first_row = sheet.row
    steps = what_ifs.even_steps(sheet, [0, Formula(f'IF({variable}="edhd",16,20)')], _CURVE_POINTS)
    curve = what_ifs.curve(sheet, model, variable, steps, wording=meaning)
    sheet.heights |= dict.fromkeys(range(first_row, sheet.row), _RESULT_HEIGHT)
    sheet.charts.append((place, what_ifs.curve_chart(curve, "Share who would be poor")))


def _paired(*names: str) -> list[Content]:
    return [f"{name}\n{source}" for name in names for source in ("Here", "Handout")]


def _coefficients(sheet: Sheet) -> None:
    rows = []
    for row in published.POVERTY_COEFFICIENTS:
        cells: list[Content] = [row.term]
        printed = (row.estimate, row.se, row.wald, row.standardized, row.odds_ratio)
        keys = ("estimate", "se", "statistic", "standardized", "effect")
        for key, figure in zip(keys, printed, strict=True):
            cells += [None if figure is None else parts.figure("LOGIT_FIT", row.term, key), figure]
        rows.append(cells)
    formats = [style for style in ("0.0000", "0.0000", "#,##0.0", "0.000", "0.000") for _ in range(2)]
    sheet.heading("Coefficients")
    header = ["Term", *_paired("Estimate", "SE", "Wald χ²", "Standardized", "Odds ratio")]
    sheet.cells(rows, ["text", *formats], header)


def _statistics(sheet: Sheet) -> None:
    def here(name: str, key: str = "value") -> Formula:
        return parts.figure("LOGIT_STATS", name, key)

    counts = {Statistic.CASES.value: published.POVERTY_ROWS, Statistic.EVENTS.value: published.POVERTY_EVENTS}
    sheet.heading("Fit statistics")
    header = ["Statistic", *_paired("Full model", "Intercept only")]
    sheet.cells([[name, here(name), n] for name, n in counts.items()], ["text", "integer"], header)
    rows: list[list[Content]] = [
        [name, here(name), full, here(name, "null"), null]
        for name, (full, null) in published.POVERTY_FIT.items()
    ]
    rows += [[name, here(name), value] for name, value in published.POVERTY_TESTS.items()]
    sheet.rules.append((sheet.cells(rows, ["text", "#,##0.0"]), "lines"))


def _probabilities(sheet: Sheet, model: Ref) -> None:
    scenarios = (*published.POVERTY_SCENARIOS, published.POVERTY_MISPRINT)
    rows: list[list[Content]] = [
        [row.variable, row.value, None, row.mean, None, row.sd, None, row.minimum, None, row.maximum]
        for row in scenarios
    ]
    styles = ["text", "value", *["0.0000"] * 4, _TINY, _TINY, "0.0000"]
    sheet.heading("Predicted probabilities, with one variable set for everyone")
    body = sheet.cells(rows, styles, ["Variable", "Value", *_paired("Mean", "SD", "Minimum", "Maximum")])
    for row in range(body.rows):
        variable, value = body.cell(row), body.cell(row, 1)
        sheet.put(body.cell(row, 2), WhatIf("AVG_PROB", model, ((variable, value),)), styles[2])
        for column, key in ((4, "sd"), (6, "min"), (8, "max")):
            place = schemas.PROBABILITIES.place(key) + 1
            # As text, because Calc cannot tell an add-in whether an optional argument is 0 or blank.
            figure = Formula(f'INDEX(PROB_TABLE({model},{variable},{value}&""),2,{place})')
            sheet.put(body.cell(row, column), figure, styles[column])
    sheet.put(body.cell(body.rows - 1, body.columns), "  * misprint", "warning")
    sheet.text(_MISPRINT, "warning")
