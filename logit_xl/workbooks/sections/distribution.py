"""An outcome with several levels: a drop-down of them, and their shares in each scenario as stacked bars."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from logit_xl import limits
from logit_xl.cells.values import Cell
from logit_xl.estimands.defaults import usual_outcome
from logit_xl.fitting.models import Model
from logit_xl.tables.schemas import GROUPS, with_outcome
from logit_xl.workbooks.charts import AXIS_ROWS
from logit_xl.workbooks.contents import Axis, Chart, Content, Formula, Input, Series
from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.heights import height_of, pixel_width
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.sections.tables import PlacedTable, result_table
from logit_xl.workbooks.sections.what_ifs import Suggestions, flag
from logit_xl.workbooks.styles import HEADER_OVER, KEY, level_colours, look_of

_SPARE_LEVELS = 2
_LONGEST_NAME = 50  # characters
_BAR_HEIGHT = 18.0  # points
_HEADING, _UNKNOWN = "If everyone had this value of ", " (not estimable)"
_OUTGROWN = "⚠ The outcome's levels no longer fit this layout. Make the workbook anew."


@dataclass(frozen=True)
class Levels:
    """The look-ups that list the outcome's levels. They follow a refit, and end in blanks."""

    names: Ref
    observed: Ref  # each one's share of the rows
    count: Ref  # 0 when they do not fit
    choices: Ref  # what a what-if can ask for
    usual: str  # the choice to open on
    colours: Sequence[str]


class Bar(NamedTuple):
    label: Formula | str
    text: str  # the most that the label could say today, by which rows get their height
    shares: Sequence[Formula] = ()  # none for a heading


def room_for_levels(count: int) -> int:
    return min(count + _SPARE_LEVELS, limits.OUTCOME_LEVELS)


def list_levels(look_ups: Sheet, model: Ref, fit: Model) -> Levels:
    """The levels, read from PROB_BY, whose last rows are the totals for each in turn."""
    assert fit.sample.levels
    column, is_ordered = fit.sample.levels.column.name, fit.options.family == "ordinal"
    today = len(fit.sample.levels.labels)
    room = room_for_levels(today)
    groups = len(set(fit.sample.used(column).values.tolist())) + _SPARE_LEVELS + 1
    by = look_ups.cells([[column]], "flag")
    table = result_table(look_ups, "PROB_BY", model, by, rows=groups * room + 4, schema=with_outcome(GROUPS))
    labels, cases = table.column("outcome"), table.column("cases")
    rows = look_ups.labelled("Rows", Formula(f"COUNT({cases})"))
    found = f"{rows}/SUMPRODUCT(--EXACT({labels},{labels.cell(0)}))"
    fits = f"AND(COUNT({labels})=0,{rows}<{labels.rows},{found}<={room})"
    count = look_ups.labelled("Levels", Formula(f"IFERROR(IF({fits},{found},0),0)"))
    parts = (f'INDEX({labels},{{}})&""', f"INDEX({table.column('observed')},{rows}-{count}+{{}})")
    listed = look_ups.cells(
        [[Formula(f'IF({k}<={count},{part.format(k)},"")') for part in parts] for k in range(1, room + 1)]
    )
    choices = names = listed.down(0)
    if is_ordered:  # then each level but the two ends, with those above it
        above = f'IF({{0}}<2*{count}-1,"at least "&INDEX({names},{{0}}-{count}+1),"")'
        choice = f"IF({{0}}<={count},INDEX({names},{{0}}),{above})"
        choices = look_ups.cells([[Formula(choice.format(k))] for k in range(1, 2 * room - 1)])
    colours = level_colours(today, is_ordered)[:room]
    return Levels(names, listed.down(1), count, choices, usual_outcome(fit).label, colours)


def outcome_picker(sheet: Sheet, levels: Levels, columns: int) -> Ref:
    """The drop-down that says which levels a what-if gives the probability of."""
    return sheet.labelled("Probability of", Input(levels.usual, levels.choices), "text", columns)


def scenario_bars(
    levels: Levels, offered: Suggestions, every_level: PlacedTable, name: Ref, today: Sequence[Cell]
) -> Iterator[Bar]:
    """A heading, and a bar for each value of the predictor that a cell names. There is room for `today`'s."""
    look_ups, most = offered.look_ups, len(today)
    values, means = map(every_level.column, ("value", "mean"))
    count = look_ups.labelled("Values", Formula(offered.count(name)))
    some = f'IF({count}>{most}," ({most} of its "&{count}&" values)","")'
    short = f'LEFT({name},{_LONGEST_NAME})&IF(LEN({name})>{_LONGEST_NAME},"…","")'  # to keep to one line
    yield Bar(Formula(f'IF({count}=0,"","{_HEADING}"&{short}&{some})'), _HEADING)
    for formula, text in zip(offered.values(name, most), today, strict=True):
        value = look_ups.labelled("Value", formula)
        own = f'{Suggestions(every_level, look_ups).is_of(name)}*EXACT({values}&"",{value}&"")'
        # The chart would stretch some of the levels to 100%, so it gets all or none.
        found = f"IF(SUM({own}*ISNUMBER({means}))={levels.count},MATCH(1,{own},0),0)"
        first = look_ups.labelled("First row", Formula(f"IFERROR({found},0)", array=True))
        shares = [
            Formula(f'IF(AND({first}>0,{k}<{levels.count}),INDEX({means},{first}+{k}),"")')
            for k in range(levels.names.rows)
        ]
        label = Formula(f'{value}&IF(AND({first}=0,{value}<>""),"{_UNKNOWN}","")')
        yield Bar(label, f"{text}{_UNKNOWN}", shares)


def observed_bar(levels: Levels) -> Bar:
    return Bar("As observed", "As observed", [Formula(str(cell)) for cell in levels.observed.cells()])


def _labels(sheet: Sheet, bars: Sequence[Bar]) -> Ref:
    """Each bar's label. A heading runs across the page."""
    rows = sheet.take(len(bars))
    for row, bar in enumerate(bars):
        style = "indented" if row and bar.shares else "label"
        sheet.merge(rows.cell(row) if bar.shares else rows.part(row, 0, 1), bar.label, style)
    return rows.down(0)


def share_table(sheet: Sheet, levels: Levels, bars: Sequence[Bar]) -> None:
    """The shares as figures, for a sheet that can hold no chart."""
    header: list[Content] = ["Scenario", *(Formula(str(cell)) for cell in levels.names.cells())]
    sheet.cells([header], [HEADER_OVER + "text", HEADER_OVER + "value"])
    figures = _labels(sheet, bars).part(0, 1, columns=levels.names.rows)
    for row, bar in enumerate(bars):
        for column, share in enumerate(bar.shares):
            sheet.put(figures.cell(row, column), share, "percent")
    sheet.rules.append((figures, "heat map"))
    flag(sheet, Formula(f'IF({levels.count}=0,"{_OUTGROWN}","")'))


def stacked_bars(sheet: Sheet, look_ups: Sheet, levels: Levels, bars: Sequence[Bar]) -> None:
    """The bars beside their labels, under a key."""
    _legend(sheet, levels)
    labels = _labels(sheet, bars)
    figures = look_ups.cells([bar.shares or [None] for bar in bars], "percent")
    series = [
        Series(name, labels, figures.down(k), "shares", colour, in_legend=False)
        for k, (name, colour) in enumerate(zip(levels.names.cells(), levels.colours, strict=True))
    ]
    beside = labels.part(0, 1, labels.rows + AXIS_ROWS, len(sheet.widths) - labels.column)
    sheet.charts.append((beside, Chart(None, series, y=Axis(number_format="0%"), beside_rows=True)))
    beside_bar, whole = (pixel_width(sheet, ref) for ref in (labels, labels.part(columns=len(sheet.widths))))
    needed = [height_of(bar.text, look_of("label"), beside_bar if bar.shares else whole) for bar in bars]
    sheet.heights |= dict.fromkeys(labels.area.rows, max([_BAR_HEIGHT, *needed]))  # as bars are evenly spaced
    sheet.skip(AXIS_ROWS)
    flag(sheet, Formula(f'IF({levels.count}=0,"{_OUTGROWN}","")'))


def _legend(sheet: Sheet, levels: Levels) -> None:
    """A key in cells. The chart's own would list the spare series too."""
    across = len(sheet.widths) - sheet.column
    keys = sheet.take(-(-levels.names.rows // across)).part(0, 1)
    sheet.put(keys.cell(0, -1), "Key", "note")
    for key, name, colour in zip(keys.cells(), levels.names.cells(), levels.colours, strict=False):
        sheet.put(key, Formula(str(name)), KEY + colour)
    sheet.rules.append((keys, "spare inputs"))
    sheet.heights[sheet.take(1).row] = _BAR_HEIGHT / 2  # so that the key is not read as a bar
