"""The summary's findings: in sentences, with the cautions, and as a forest plot or stacked bars."""

from itertools import accumulate

from logit_xl.estimands.steps import step_of
from logit_xl.tables.schemas import Topic
from logit_xl.workbooks.charts import AXIS_ROWS
from logit_xl.workbooks.contents import Axis, Chart, Formula, Series
from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.heights import height_of, pixel_width
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.report.study import Study, is_measured
from logit_xl.workbooks.sections.distribution import Bar, observed_bar, scenario_bars
from logit_xl.workbooks.sections.tables import PlacedTable
from logit_xl.workbooks.sections.what_ifs import flag
from logit_xl.workbooks.styles import HEADER_OVER, look_of

_SENTENCES, _CAUTIONS = 6, 2
_TWO_LINES = 31.5  # points
_CAUTION, _METHODS = Topic.CAUTION.value, Topic.METHODS.value
_MOST_ROWS, _SPARE_ROWS = 16, 1
_MOST_BARS, _BARS_EACH = 18, 10
_ROW_HEIGHT = 18.0  # points; a row is taller when its label needs more lines
_OTHER_OUTCOME = "⚠ This report is not laid out for an outcome with several levels. Make it anew."
_FIGURES = ("estimate", "lower", "upper")


def findings(study: Study, sheet: Sheet, explanation: PlacedTable, notes: PlacedTable) -> None:
    """Sentences picked from LOGIT_EXPLAIN and LOGIT_NOTES, which stand in full on another sheet."""
    where, width = f"on the sheet {explanation.ref.sheet}", len(sheet.widths)
    # A predictor may bear a topic's name, so the findings are known by their place: after the summary,
    # and before the cautions and the methods. The notes name no predictor, so they count the cautions.
    topics, summary = explanation.column("topic"), explanation.cell(Topic.SUMMARY, "text")
    cautions = f'COUNTIF({notes.column("topic")},"{_CAUTION}")'
    after = f'MIN({cautions},COUNTIF({topics},"{_CAUTION}"))+MIN(1,COUNTIF({topics},"{_METHODS}"))'
    last = study.look_up("Last finding", f'IFERROR(SUM(--({topics}<>""))-({after}),0)')
    is_finding = f"(ROW({topics})>ROW({summary}))*(ROW({topics})<ROW({topics.cell(0)})+{last})"

    def sentence(table: PlacedTable, topic: str, offset: int, mark: str, among: str = "1") -> Formula:
        name = study.look_ups.cells([[topic]], "flag")
        wanted = f'({table.column("topic")}&""={name})*{among}'
        found = f"IF(SUM({wanted})>{offset},MATCH(1,{wanted},0)+{offset},0)"  # so that ? and * are not wild
        place = study.look_up("Place", f"IFERROR({found},0)")
        return Formula(f'IF({place}>0,"{mark} "&INDEX({table.column("text")},{place}),"")')

    # When the model is refused, the table is one cell that says why.
    sheet.text(Formula(f'IF({summary}="",{explanation.header("topic")},{summary})'), columns=width)
    for effect in study.effects:
        if (effect.is_estimable or study.model.fit.options.matched) and effect in study.strongest[
            :_SENTENCES
        ]:
            offset = [other for other in study.effects if other.variable is effect.variable].index(effect)
            finding = sentence(explanation, effect.variable.name, offset, "•", is_finding)
            sheet.heights[sheet.text(finding, "indented", width).row] = _TWO_LINES  # a refit may lengthen it
    if len(study.effects) > _SENTENCES:
        sheet.text(f"These are the clearest findings. The rest are {where}.", "note", width)
    shown = min(len(study.cautions), _CAUTIONS)
    for offset in range(shown):
        sheet.text(sentence(notes, _CAUTION, offset, "⚠"), "warning", width)
    more = f"⚠ There are {'more ' if shown else ''}cautions about this fit {where}."
    flag(sheet, Formula(f'IF({cautions}>{shown},"{more}","")'))


def distribution(study: Study, sheet: Sheet, every_level: PlacedTable | None) -> list[Bar]:
    """Under a heading, the bars to show: as observed, and then as many of the clearest predictors as fit."""
    assert study.levels
    sheet.heading("The share at each level", len(sheet.widths))
    shown: dict[str, list[str | float]] = {}
    for variable in dict.fromkeys(effect.variable for effect in study.strongest if effect.is_estimable):
        values = study.values(variable)[:_BARS_EACH]
        if sum(1 + len(some) for some in (*shown.values(), values)) > _MOST_BARS:
            break
        shown[variable.name] = values
    scenarios = scenario_bars(study.levels, study.suggestions, every_level, shown) if every_level else ()
    return [observed_bar(study.levels), *scenarios]


def forest_plot(study: Study, sheet: Sheet, effects: PlacedTable) -> None:
    """The clearest rows of AVG_EFFECT, a slope being given for a round step, with their plot beside them."""
    steps = {
        (one.variable.name, one.change): step_of(one.variable)
        for one in study.effects
        if is_measured(one.variable)
    }
    slopes = study.look_ups.cells([("", "", 1.0, ""), *(key + step for key, step in steps.items())], "flag")
    shown = {row: one for row, one in enumerate(study.effects) if one in study.strongest[:_MOST_ROWS]}
    rows = list(shown if len(shown) < len(study.effects) else range(len(shown) + _SPARE_ROWS))
    sheet.heading(study.words.effects_heading, len(sheet.widths))
    body = sheet.cells(
        [_line(study, effects, row, slopes) for row in rows],
        ["text", study.words.difference_style],
        ["Change", "Effect", *(Formula(str(effects.header(limit))) for limit in ("lower", "upper"))],
    )
    heights, room = [_ROW_HEIGHT] * body.rows, pixel_width(sheet, body.cell(0))
    for row, one in enumerate(shown.values()):
        _, change = steps.get((one.variable.name, one.change), (1, one.change))
        label = f"{one.variable.name}: {change}" + " (not estimable)" * (not one.is_estimable)
        heights[row] = max(height_of(label, look_of("text"), room), _ROW_HEIGHT)
    _plot(sheet, study.look_ups, body, heights)
    names = effects.column("variable")
    rest = f"These are {len(rows)} of the effects. All of them are on the sheet {names.sheet}."
    note = f'IF({names.cell(len(rows))}="","","{rest}")'
    has_levels = f'{effects.header("estimate")}&""="Outcome"'  # after an edit that an add-in refits
    sheet.text(Formula(f'IF({has_levels},"{_OTHER_OUTCOME}",{note})'), "note", len(sheet.widths))


def _line(study: Study, effects: PlacedTable, row: int, slopes: Ref) -> list[Formula]:
    """One effect's label, estimate and limits. An effect that is no slope takes the first of `slopes`."""
    name, change, *figures = (effects.column(key).cell(row) for key in ("variable", "change", *_FIGURES))
    names, changes, steps, wordings = map(slopes.down, range(slopes.columns))
    place = study.look_up("Step", f'IFERROR(MATCH(1,({names}={name}&"")*({changes}={change}&""),0),1)')
    wording = f'IF({place}>1,", "&INDEX({wordings},{place}),": "&{change})'
    doubt = f'IF(ISNUMBER({figures[0]}),""," (not estimable)")'
    line = [Formula(f'IF({name}="","",{name}&{wording}&{doubt})')]
    for cell in figures:
        figure = f"{cell}*INDEX({steps},{place})*{study.words.difference_factor}"
        if study.words.difference_style == "points":  # a steep slope cannot last a whole step
            figure = f"MAX(-100,MIN(100,{figure}))"
        line.append(Formula(f'IF(ISNUMBER({cell}),{figure},"")'))
    return line


def _plot(sheet: Sheet, look_ups: Sheet, body: Ref, heights: list[float]) -> None:
    """The chart beside the rows, as far as the page's edge. A row that lacks a figure is not drawn."""
    points = []
    for row, bottom in enumerate(accumulate(heights)):
        estimate, lower, upper = (body.cell(row, column) for column in range(1, body.columns))
        drawn, middle = f"COUNT({body.part(row, 1, 1)})=3", heights[row] / 2 - bottom
        # Text among a scatter chart's x values would turn them all into 1, 2, 3, so it goes off the top.
        choices = [(estimate, 0), (middle, 999), (f"{estimate}-{lower}", 0), (f"{upper}-{estimate}", 0)]
        choices += [(f"MIN({lower},0)", 0), (f"MAX({upper},0)", 0)]
        points.append([Formula(f"IF({drawn},{shown},{hidden})") for shown, hidden in choices])
    x, y, left, right, *ends = map(look_ups.cells(points).down, range(6))
    beside = body.part(0, body.columns, body.rows + AXIS_ROWS, len(sheet.widths) - body.area.right)
    sheet.merge(beside.part(-1, rows=1), None, HEADER_OVER + "text")
    series = Series(body.cell(-1, 1), x, y, "points", whiskers=(left, right))
    reach = [Series("Limits", end, y, "unseen", in_legend=False) for end in ends]  # an axis ignores whiskers
    plot = Chart(None, [series, *reach], y=Axis(low=-sum(heights), high=0), beside_rows=True)
    sheet.charts.append((beside, plot))
    sheet.heights |= zip(body.area.rows, heights, strict=True)
    sheet.skip(AXIS_ROWS)
