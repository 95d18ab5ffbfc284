"""The published template: probabilities from a paper's coefficients, opening on the GCSE example."""

from collections.abc import Sequence
from dataclasses import dataclass

from logit_xl.cells.values import Cell
from logit_xl.workbooks.contents import Axis, ByEdition, Chart, Content, Formula, Input, Series
from logit_xl.workbooks.description import Book, Sheet
from logit_xl.workbooks.gallery import parts
from logit_xl.workbooks.references import Ref, literal
from logit_xl.workbooks.sections import what_ifs

_ROOM = 10  # terms
_CURVE_POINTS = 13
_NOT_UNDERSTOOD = (
    "⚠ One term must be Intercept, each term needs an estimate, and each variable needs one number. "
    "Without the add-in, a term can be a variable, a square (age^2) or a product of two (age × male)."
)


def _array(text: str) -> Formula:
    """An array formula. A cell that reads one must be one too, or in Calc it can miss the first edit."""
    return Formula(text, array=True)


@dataclass(frozen=True)
class Paper:
    """The inputs, and the cells through which the portable edition reads them."""

    model: Ref
    names: Ref
    values: Ref
    estimates: Ref
    factors: Ref  # for each term: its first factor's name and value, then its second's
    understood: Ref

    def probability(self, change: tuple[Ref, str] | None = None) -> ByEdition:
        """The probability at the values typed, or with one variable changed to another value."""
        values = str(self.values)
        factors = [str(self.factors.down(1)), str(self.factors.down(3))]
        if change:
            variable, value = change
            values = f'IF({self.names}={variable},{value},IF({values}="","",{values}))'
            factors = [
                f"IF({self.factors.down(2 * at)}={variable},{value},{own})" for at, own in enumerate(factors)
            ]
        log_odds = f"SUMPRODUCT({self.estimates},{','.join(factors)})"
        return ByEdition(
            _array(f"IF({self.understood},1/(1+EXP(-{log_odds})),NA())"),
            _array(f"PROB_AT({self.model},{self.names},{values})"),
        )


def describe() -> Book:
    book = Book("Probabilities from a published model")
    sheet = book.sheet("Published", [22, 14, 14, 14, 19, 17], one_page=True)
    look_ups = parts.look_ups_sheet(book)
    sheet.title(
        "Probabilities from a published model",
        "The example is from ReStore's module 4: the chance of five good GCSEs, from a test score at age 11.",
    )
    parts.start_here(
        sheet,
        "Type the paper's terms and estimates in the yellow cells. For an odds ratio of 1.5, type =LN(1.5).",
        "Give each variable a value. A yes-or-no variable, such as male, takes 1 or 0.",
        "Pick a variable to see how the probability moves with it, the others staying as you typed them.",
    )
    paper = _paper(sheet, look_ups)
    _curve(sheet, paper)
    return book


def _inputs(rows: Sequence[Sequence[Cell]]) -> list[list[Input]]:
    return [[Input(cell) for cell in row] for row in [*rows, *[[None, None]] * (_ROOM - len(rows))]]


def _paper(sheet: Sheet, look_ups: Sheet) -> Paper:
    sheet.heading("The model, and the person")
    terms = sheet.cells(
        _inputs([["Intercept", -0.337], ["score", 0.235]]), ["text", "value"], ["Term", "Estimate"]
    )
    sheet.row, sheet.column = terms.row - 1, 5
    person = sheet.cells(_inputs([["score", 0]]), ["text", "value"], ["Variable", "Value"])
    sheet.column = 1
    sheet.put(terms.cell(-1, 2), "Odds ratio", "header over value")
    for row in range(1, _ROOM):
        estimate = terms.cell(row, 1)
        sheet.put(terms.cell(row, 2), Formula(f'IF(ISNUMBER({estimate}),EXP({estimate}),"")'), "0.000")
    factors, understood = _factors(look_ups, terms, person)
    fit = ByEdition(
        Formula(f'IF({understood},"",{literal(_NOT_UNDERSTOOD)})'),
        Formula(f"LOGIT_COEFS({terms.down(0)},{terms.down(1)})"),
    )
    model = sheet.merge(sheet.take(1, name=parts.MODEL), fit, "model")
    paper = Paper(model, person.down(0), person.down(1), terms.down(1), factors, understood)
    result = sheet.labelled("Probability", paper.probability(), "result", name="Probability")
    why = ByEdition(None, Formula(f'IF(ISERROR({result}),"⚠ "&LOGIT_WHY({result}),"")'))
    sheet.put(result.cell(0, 1), why, "flag")
    return paper


def _factors(look_ups: Sheet, terms: Ref, person: Ref) -> tuple[Ref, Ref]:
    """Each term as a product of two factors, where a missing factor is 1; and whether every term is one."""
    names, values = person.down(0), person.down(1)
    header = ["First", "Value", "Second", "Value", "Term", "Understood"]
    table = look_ups.cells([[None]] * _ROOM, header=header)
    for row in range(_ROOM):
        first, _, second, _, term, _ = (table.cell(row, column) for column in range(6))
        square, colon = f'RIGHT({term},2)="^2"', f'FIND(":",{term}&":")'
        valued = [
            f'OR({name}="",SUMPRODUCT(({names}={name})*ISNUMBER({values}))=1)' for name in (first, second)
        ]
        formulas = (
            f'IF({term}="Intercept","",TRIM(LEFT({term},IF({square},LEN({term})-2,{colon}-1))))',
            f'IF({first}="",1,SUMPRODUCT(--({names}={first}),{values}))',
            f"IF({square},{first},TRIM(MID({term},{colon}+1,255)))",
            f'IF({second}="",1,SUMPRODUCT(--({names}={second}),{values}))',
            f'TRIM(SUBSTITUTE({terms.cell(row)},"×",":"))',
            f'AND(({term}<>"")=ISNUMBER({terms.cell(row, 1)}),{",".join(valued)})',
        )
        for column, formula in enumerate(formulas):
            look_ups.put(table.cell(row, column), Formula(formula))
    understood = f'AND({table.down(5)},SUMPRODUCT(--({table.down(4)}="Intercept"))=1)'
    return table, look_ups.labelled("All understood", Formula(understood))


def _curve(sheet: Sheet, paper: Paper) -> None:
    sheet.heading("Log odds and probability, as one variable moves")
    variable = sheet.labelled(
        "Variable", Input(Formula(str(paper.names.cell(0))), paper.names), name="Variable"
    )
    unknown = f'IF(SUMPRODUCT(--({paper.names}={variable}))=0,"⚠ Pick one of the variables above.","")'
    sheet.put(variable.cell(0, 1), Formula(unknown), "flag")
    steps = what_ifs.even_steps(sheet, (-30, 30), _CURVE_POINTS)
    charts = sheet.take(14)
    what_ifs.caption(sheet, str(variable))
    header: list[Content] = [
        Formula(str(variable)),
        "Log odds",
        "Odds",
        "Probability",
        "With one unit more",
        "Change, in points",
    ]
    table = sheet.cells([[step] for step in steps], "value", header)
    for row in range(table.rows):
        value, _, odds, p, later, _ = (table.cell(row, column) for column in range(6))
        figures: list[tuple[Content, str]] = [
            (ByEdition(_array(f"LN({odds})"), _array(f"LOG_ODDS({p})")), "0.000"),
            (ByEdition(_array(f"{p}/(1-{p})"), _array(f"ODDS({p})")), "number"),
            (paper.probability((variable, str(value))), "percent"),
            (paper.probability((variable, f"{value}+1")), "percent"),
            (_array(f"100*({later}-{p})"), "points"),
        ]
        for column, (figure, style) in enumerate(figures, 1):
            sheet.put(table.cell(row, column), figure, style)
    for place, title, column, y in (
        (charts.part(0, 0, columns=3), "Log odds", 1, Axis()),
        (charts.part(0, 3), "Probability", 3, Axis(None, "0%", 0, 1)),
    ):
        sheet.charts.append((place, Chart(title, [Series(title, table.down(0), table.down(column))], y=y)))
