"""The what-ifs (a heat map, a curve and a calculator), with the inputs and notes that go round them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from logit_xl.cells.values import Cell
from logit_xl.tables.vocabulary import Vocabulary
from logit_xl.workbooks.calls import call_text
from logit_xl.workbooks.contents import Axis, ByEdition, Chart, Formula, Input, Notice, Series, WhatIf
from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.sections.tables import PlacedTable

Wording = Callable[[Ref], str]  # a formula for what readers call the predictor that a cell names
_LOGISTIC = Vocabulary("logistic")
_LIVE_WITH_ADD_IN = (
    "Yellow cells are yours to change. Every result follows them, and refits when the data change."
)


def live_note(sheet: Sheet) -> None:
    """Say which cells follow the inputs in this edition."""
    sheet.text(ByEdition(Notice("live cells"), _LIVE_WITH_ADD_IN), "note")


def setting(value: str | float | None = None, choices: Sequence[Cell] | Ref | None = None) -> ByEdition:
    """An input that needs the add-in. The portable edition shows it as a plain value."""
    given = None if value == "" else value
    return ByEdition(given, Input(given, choices))


@dataclass(frozen=True)
class Suggestions:
    """Values to try: the columns `variable` and `value`, with a run of rows for each predictor."""

    table: PlacedTable
    look_ups: Sheet

    def is_of(self, name: Ref) -> str:
        """A test of each row. Calc compares an add-in's text rightly only once it is joined to something."""
        return f'({self.table.column("variable")}&""={name})'

    def count(self, name: Ref) -> str:
        return f'IF({name}="",0,IFERROR(SUMPRODUCT(--{self.is_of(name)}),0))'

    def values(self, name: Ref, most: int) -> list[Formula]:
        """The first values of the predictor that a cell names, and then blanks."""
        values = self.table.column("value")
        count = self.look_ups.labelled("Values", Formula(self.count(name)))
        # MATCH would take the ? or * in a header for a wildcard.
        last = f"SUMPRODUCT(MAX({self.is_of(name)}*ROW({values})))-ROW({values.cell(0)})+1"
        before = self.look_ups.labelled("Rows above", Formula(f"IF({count}>0,{last}-{count},0)"))
        return [Formula(f'IF({k}<={count},INDEX({values},{before}+{k}),"")') for k in range(1, most + 1)]

    def names(self, most: int) -> Ref:
        """Cells that name each predictor once, for a drop-down."""
        index, variables = self.look_ups.take(most, 2), self.table.column("variable")
        for row in range(most):
            name, start = index.cell(row), index.cell(row, 1)
            self.look_ups.put(start, Formula(f"{start.cell(-1)}+{self.count(name.cell(-1))}") if row else 1)
            self.look_ups.put(name, Formula(f'IFERROR(INDEX({variables},{start})&"","")'))
        return index.down(0)


@dataclass(frozen=True)
class HeatMap:
    down: Ref  # the drop-downs
    across: Ref
    side: Ref  # the values
    top: Ref


def heat_map(
    sheet: Sheet,
    model: Ref,
    offered: Suggestions,
    pickers: Sequence[Input],
    size: tuple[int, int],
    value_style: str,
    words: Vocabulary = _LOGISTIC,
    outcome: Ref | None = None,
    wording: Wording = str,
) -> HeatMap:
    """Averages for two predictors, whose values follow the drop-downs until they are typed over."""
    rows, columns = size
    down, across = (
        sheet.labelled(label, picker, "text", columns)
        for label, picker in zip(("Down the side", "Across the top"), pickers, strict=True)
    )
    frame = sheet.take(rows + 2, columns + 1)
    top, side, results = frame.part(1, 1, 1), frame.down(0, first=2), frame.part(2, 1)
    sheet.merge(frame.cell(1), Formula(wording(down)), "down")
    sheet.merge(frame.part(0, 1, 1), Formula(wording(across)), "across")
    settings = ((down, side), (across, top))
    for name, cells in settings:
        for offset, value in zip(cells.offsets(), offered.values(name, cells.area.size), strict=True):
            sheet.put(cells.cell(*offset), Input(value), value_style)
    sheet.put(results, WhatIf("PROB_GRID", model, settings, gaps=True, outcome=outcome), words.style)
    sheet.rules += [(results, "heat map"), (side, "spare inputs"), (top, "spare inputs")]
    also = "an outcome from its list and " if outcome else ""
    advice = f"⚠ Pick {also}two different predictors, and give each one values that it can take."
    flag(sheet, WhatIf("range check", model, settings, gaps=True, outcome=outcome))
    flag(sheet, Formula(f'IF(SUMPRODUCT(--ISERROR({results}))>0,"{advice}","")'))
    return HeatMap(down, across, side, top)


def flag(sheet: Sheet, warning: Formula | WhatIf) -> None:
    """A line for a warning that is usually blank."""
    sheet.put(sheet.take(1, 1), warning, "flag")


def even_steps(sheet: Sheet, ends: Sequence[float | Formula], points: int) -> list[Formula]:
    """Evenly spaced values between two inputs, which are written here."""
    low, high = (sheet.labelled(label, Input(end)) for label, end in zip(("From", "To"), ends, strict=True))
    return [Formula(f"{low}+({high}-{low})*{step}/{points - 1}") for step in range(points)]


def curve(
    sheet: Sheet,
    model: Ref,
    name: Ref,
    values: Sequence[Input | Formula],
    words: Vocabulary = _LOGISTIC,
    outcome: Ref | None = None,
    wording: Wording = str,
) -> Ref:
    """Rows of value, average and its limits, for the predictor that a cell names."""
    header: list[str | Formula] = [Formula(wording(name)), words.measure, "Lower", "Upper"]
    body = sheet.cells([[value] for value in values], ["value", words.style], header)
    tried, averages, *limits = map(body.down, range(body.columns))
    sheet.put(averages, WhatIf("AVG_PROB", model, ((name, tried),), outcome=outcome), words.style)
    for cells, limit in zip(limits, ("lower", "upper"), strict=True):
        call = call_text("AVG_PROB", model, name, tried, f'"{limit}"', outcome=outcome)
        sheet.put(cells, Formula(call), words.style)
    flag(sheet, WhatIf("range check", model, ((name, tried),), outcome=outcome))
    return body


def curve_chart(body: Ref, title: str, words: Vocabulary = _LOGISTIC) -> Chart:
    """The line of a `curve` between its limits, with this title on the vertical axis."""
    x, averages, lower, upper = map(body.down, range(body.columns))
    series = [
        Series(averages.cell(-1), x, averages),
        Series("Confidence limits", x, lower, "dashes"),
        Series("Upper limit", x, upper, "dashes", in_legend=False),
    ]
    return Chart(None, series, y=Axis(title, "0%", low=0) if words.style == "percent" else Axis(title))


def caption(sheet: Sheet, formula: str, rows: int = 1) -> None:
    """A chart's changing title, in a cell: Calc does not update a chart's own title that is tied to one."""
    sheet.merge(sheet.take(rows), Formula(formula), "centred")


def calculator(
    sheet: Sheet,
    model: Ref,
    person: Mapping[str, Input],
    columns: int,
    words: Vocabulary = _LOGISTIC,
    outcome: Ref | None = None,
) -> Ref:
    """The prediction for one person, under a heading that is `columns` wide. Returns the inputs."""
    sheet.heading("One person", columns)
    body = sheet.cells(list(person.items()), ["text", "value"], ["Predictor", "Value"])
    names, values = body.down(0), body.down(1)
    large = "result" if words.style == "percent" else words.style
    label = Formula(f'"{words.prediction} of "&{outcome}') if outcome else words.prediction
    sheet.labelled(label, WhatIf("PROB_AT", model, ((names, values),), outcome=outcome), large)
    for limit in ("lower", "upper"):
        call = call_text("PROB_AT", model, names, values, f'"{limit}"', outcome=outcome)
        shown = Formula(f'IFERROR({call},"none")')
        sheet.cells([[f"{limit.capitalize()} confidence limit", shown]], ["note", words.style])
    flag(sheet, WhatIf("range check", model, ((names, values),), outcome=outcome))
    return values
