"""The risk template: three measures of one comparison, the links, a cutoff, and Kleinman's example."""

from collections.abc import Sequence
from typing import Literal

from logit_xl.estimands.scoring import RISK_GROUPS
from logit_xl.workbooks.contents import Axis, ByEdition, Chart, Content, Formula, Input, Series
from logit_xl.workbooks.description import Book, Sheet
from logit_xl.workbooks.gallery import parts
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.sections import decisions
from logit_xl.workbooks.sections.tables import result_table, widths_of
from logit_xl.workbooks.sections.what_ifs import setting
from logit_xl.workbooks.styles import AS_TYPED

_TERMS = 30
# By column of LOGIT_LINKS. A Poisson fit is dashed, in the colour of the binomial one with the same link.
_LOOKS: dict[str, tuple[Literal["points", "line and points", "dashes"], int]] = {
    "observed": ("points", 6),
    "logit": ("line and points", 0),
    "probit": ("line and points", 5),
    "cloglog": ("line and points", 3),
    "log_binomial": ("line and points", 1),
    "linear_binomial": ("line and points", 2),
    "log_poisson": ("dashes", 1),
    "linear_poisson": ("dashes", 2),
}


def describe() -> Book:
    book, origin = parts.example_book("Odds and risks", "cohort")
    title = "Odds ratio, risk ratio and risk difference"
    first = parts.page(book, "Measures", widths_of("PROB_DIFF"), title, origin, one_page=True)
    look_ups = parts.look_ups_sheet(book)
    _measures(first, look_ups)
    _links(book, look_ups)
    _decision(book, look_ups)
    parts.take_any_headers(look_ups)
    _kleinman(book.sheet("Homelessness", [16, *[15] * 5], one_page=True))
    parts.fit_sheets(book, _TERMS)
    return book


def _measures(sheet: Sheet, look_ups: Sheet) -> None:
    parts.start_here(
        sheet,
        "The tables compare the risk if everyone had one value of the exposure with the risk if everyone had "
        "the other. When the outcome is common, the odds ratio lies further from 1 than the risk ratio.",
        "Links tries other shapes of model, Decision says whom to flag, and Homelessness works through a "
        "published example.",
        parts.own_rows("risk", "Then name your columns below.", '--model "outcome ~ exposure + age + sex"'),
    )
    parts.stored_note(sheet)
    sheet.heading("The comparison")
    width, as_typed = len(sheet.widths) - 1, AS_TYPED + "text"
    outcome = sheet.labelled("Outcome", setting("Chronic cough", parts.HEADERS), "text", width, "Outcome")
    exposure = sheet.labelled("Exposure", setting("Smoker", parts.HEADERS), as_typed, width, "Exposure")
    typed = [sheet.labelled(f"{end} (optional)", setting(), as_typed, width, end) for end in ("From", "To")]
    others = sheet.labelled("Adjust for", setting("Age + Sex"), "text", width, "AdjustFor")
    options = sheet.labelled("Options", setting(), "text", width, "Options")
    parts.event_note(sheet)
    before, after = _ends(look_ups, exposure, typed)
    change = f'"From: "&{exposure}&" is "&{before}&". To: it is "&{after}&"."'
    sheet.text(Formula(f'IF({before}="","",{change})'), "label")
    alone = f'{outcome}&" ~ ["&{exposure}&"]"'
    for heading, text, name in (
        ("Adjusted", f'{alone}&IF({others}="",""," + "&{others})', parts.MODEL),
        ("Crude: the exposure alone", alone, "Crude"),
    ):
        sheet.heading(heading)
        fit = sheet.merge(
            parts.two_lines(sheet, sheet.take(1, name=name)), parts.fitted(f"{text},{options}"), "model"
        )
        result_table(sheet, "PROB_DIFF", fit, exposure, before, after, rows=14)


def _ends(look_ups: Sheet, exposure: Ref, typed: Sequence[Ref]) -> list[Ref]:
    """The two values to compare: those typed, or else the exposure's first and last in PROB_TABLE."""
    table = result_table(look_ups, "PROB_TABLE", parts.MODEL, exposure, rows=_TERMS + parts.FOOTER_ROWS)
    values, last = table.column("value"), f"COUNT({table.column('mean')})"
    usual = (f'IF({last}=0,"",INDEX({values},{place}))' for place in (1, last))
    return [
        look_ups.labelled(label, Formula(f'IF({cell}="",{value},{cell})'))
        for label, cell, value in zip(("From", "To"), typed, usual, strict=True)
    ]


def _links(book: Book, look_ups: Sheet) -> None:
    about = (
        "The cases are put in ten groups by their risk. A link fits well when its line stays near the points."
    )
    sheet = parts.page(book, "Links", widths_of("LOGIT_LINKS", row=46), "Which link fits?", about)
    place = sheet.take(26)
    sheet.skip()
    table = result_table(sheet, "LOGIT_LINKS", parts.MODEL, rows=80)
    groups = look_ups.cells([[group + 1] for group in range(RISK_GROUPS)], header=["Risk group"])
    series = []
    for key, look in _LOOKS.items():
        risks = map(table.column(key).cell, range(RISK_GROUPS))
        drawn = look_ups.cells([[Formula(f"IF(ISNUMBER({risk}),{risk},NA())")] for risk in risks])
        series.append(Series(table.header(key), groups, drawn, *look))
    x = Axis("Risk group", "0", 1, RISK_GROUPS)
    sheet.charts.append((place, Chart("Observed and fitted risk", series, x, Axis("Risk", "0%", low=0))))


def _decision(book: Book, look_ups: Sheet) -> None:
    sheet = parts.page(book, "Decision", decisions.DECISION_WIDTHS, decisions.TITLE, one_page=True)
    validation = result_table(look_ups, "LOGIT_VALIDATE", parts.MODEL, rows=decisions.VALIDATION_ROWS)
    decisions.costs(sheet, look_ups, parts.MODEL, validation)
    sheet.heading(decisions.SKILL)
    decisions.skill_sentence(sheet, validation)
    result_table(sheet, "LOGIT_VALIDATE", parts.MODEL, rows=decisions.VALIDATION_ROWS)


def _probability(log_odds: str) -> ByEdition:
    return ByEdition(Formula(f"1/(1+EXP(-({log_odds})))"), Formula(f"EXPIT({log_odds})"))


def _kleinman(sheet: Sheet) -> None:
    sheet.title(
        "Kleinman's example: homelessness",
        "From the coefficients alone. The odds ratio is the same at every age. The risk ratio comes close "
        "to it only while the outcome is rare: raise the intercept to -1 and see them part.",
    )
    sheet.heading("The published model, in log odds")
    terms = sheet.cells(
        [["Intercept", Input(-7)], ["age", Input(0.01)], ["male", Input(2)]],
        ["text", "value"],
        ["Term", "Estimate"],
    )
    intercept, per_year, male = (terms.cell(row, 1) for row in range(3))
    sheet.heading("Men against women")
    header = ["Age", "Women's risk", "Men's risk", "Risk difference", "Risk ratio", "Odds ratio"]
    table = sheet.cells([[Input(age)] for age in (20, 35, 50, 65, 80)], "value", header)
    for row in range(table.rows):
        age, women, men = (table.cell(row, column) for column in range(3))
        log_odds = f"{intercept}+{per_year}*{age}"
        figures: list[Content] = [
            _probability(log_odds),
            _probability(f"{log_odds}+{male}"),
            Formula(f"{men}-{women}"),
            Formula(f"{men}/{women}"),
            ByEdition(
                Formula(f"{men}/(1-{men})/({women}/(1-{women}))"), Formula(f"ODDS_RATIO({men},{women})")
            ),
        ]
        for column, figure in enumerate(figures, 1):
            sheet.put(table.cell(row, column), figure, "0.000%" if column < 4 else "0.000")
    sheet.text(
        "At 50, Kleinman prints a risk ratio of 6.66, because he divides the rounded risks 0.01 and 0.0015.",
        "note",
    )
