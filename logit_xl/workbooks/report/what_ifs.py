"""The report's sheets of what-ifs: which predictors they open on, and the notes that stand beside them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, islice

import numpy as np

from logit_xl.cells.values import Cell
from logit_xl.estimands.defaults import FEW_VALUES, main_variables
from logit_xl.libraries import unique
from logit_xl.tables.caveats import INTERVAL_NOTES
from logit_xl.tables.schemas import PERSONAL
from logit_xl.terms.specification import Variable
from logit_xl.workbooks.contents import Formula, Input
from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.heights import height_of, pixel_width
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.report.shared import SharedStudy
from logit_xl.workbooks.report.study import Study
from logit_xl.workbooks.sections import what_ifs
from logit_xl.workbooks.sections.distribution import Bar, observed_bar, scenario_bars
from logit_xl.workbooks.sections.tables import ABOUT_PROBABILITIES, PlacedTable
from logit_xl.workbooks.styles import look_of

_GRID_SIDE = 7
_CURVE_POINTS = 21
_PAIRS_TRIED = _MOST_BARS = 10
_ROOMY_ROW = 21.0  # points


def what_if(study: Study, subject: str | Formula) -> Sheet | None:
    if study.model.fit.options.matched:
        return None
    sheet = Sheet("What if", (study.name_width, study.level_width, *[11] * 8))
    sheet.title("What if", subject)
    what_ifs.live_note(sheet)
    heat_map(study, sheet)
    outcome = study.outcome_picker(sheet, 3) if study.predictors else None
    calculator(study, sheet, outcome)
    curve(study, sheet, outcome)
    return sheet


def probabilities(study: Study, subject: str | Formula) -> tuple[list[Sheet], PlacedTable | None]:
    """The sheet of averages; and with several outcome levels, one more for them all, with its table."""
    if not study.has_averages:
        return [], None
    is_shared, widths = (
        isinstance(study, SharedStudy),
        partial(study.widths, value=study.level_width, mean=13),
    )
    one = Sheet("Probabilities", widths("PROB_TABLE", "outcome", *PERSONAL * is_shared), landscape=True)
    one.title(subject, ABOUT_PROBABILITIES)
    if not is_shared:
        what_ifs.live_note(one)
    study.probabilities(one, study.outcome_picker(one, 3))
    if not study.levels:
        return [one], None
    every = Sheet("Every level", widths("PROB_TABLE"), landscape=True)
    every.title(subject, ABOUT_PROBABILITIES)
    return [one, every], study.probabilities(every)


def heat_map(study: Study, sheet: Sheet) -> None:
    """The two greatest predictors against each other, if the model can set any two."""
    for pair in islice(combinations(study.choices, 2), _PAIRS_TRIED):
        down, across = sorted(pair, key=lambda variable: len(study.values(variable)))
        values = [study.values(variable)[:_GRID_SIDE] for variable in (down, across)]
        if study.answers("PROB_GRID", down.name, [values[0]], across.name, [values[1]]):
            break
    else:
        return
    words, offered = study.words, study.suggestions
    sheet.heading(f"What if everyone had these values? {words.measure} for each pair", len(sheet.widths))
    note_line, size = sheet.take(1), (_GRID_SIDE, _GRID_SIDE)
    pickers = [Input(variable.name, study.names(study.choices)) for variable in (down, across)]
    outcome = study.outcome_picker(sheet, _GRID_SIDE)
    grid = what_ifs.heat_map(sheet, study.cell, offered, pickers, size, study.value_style, words, outcome)
    # The heat map has no intervals, so it passes over a note that is only about one, in any design.
    on_intervals = _interval_notes(study)
    notes = '&" "&'.join(_note(study, name, on_intervals) for name in (grid.down, grid.across))
    most = f"MAX({offered.count(grid.down)},{offered.count(grid.across)})"
    cut = f'IF({most}>{_GRID_SIDE},"Only the first {_GRID_SIDE} levels fit: type another over any. ","")'
    sheet.merge(note_line, Formula(f"TRIM({cut}&{notes})"), "note")
    texts = [str(value) for one in study.choices for value in study.values(one)[:_GRID_SIDE]]
    for cell in (grid.top.cell(0), *map(grid.side.cell, range(_GRID_SIDE))):
        _make_room(sheet, cell, texts)


def distribution(study: Study, sheet: Sheet, every_level: PlacedTable | None) -> list[Bar]:
    """Under a heading, the bars to show: as observed, and then along the predictor that matters most."""
    assert study.levels
    sheet.heading("The share at each level", len(sheet.widths))
    if not every_level:
        return [observed_bar(study.levels)]
    name = study.page_one.greatest()
    room = max(map(study.values, study.predictors), key=len)[:_MOST_BARS]
    return [
        observed_bar(study.levels),
        *scenario_bars(study.levels, study.suggestions, every_level, name, room),
    ]


def _interval_notes(study: Study) -> Ref:
    return study.look_ups.cells([[note] for note in dict.fromkeys(INTERVAL_NOTES.values())], "flag")


def _note(study: Study, name: Ref, passed_over: Ref | None = None) -> str:
    """A formula for the first note on a predictor's values."""
    values, notes = map(study.suggestions.table.column, ("value", "note"))
    wanted = f'{study.suggestions.is_of(name)}*({notes}<>"")'
    if passed_over:
        wanted += f'*ISERROR(MATCH({notes}&"",{passed_over},0))'
    place = study.look_up("Note", f"IFERROR(MATCH(1,{wanted},0),0)")
    return f'IF({place}=0,"",{name}&" at "&INDEX({values},{place})&": "&INDEX({notes},{place}))'


def curve(study: Study, sheet: Sheet, outcome: Ref | None) -> None:
    """The greatest measured predictor's curve, if there is one, with its chart beside it."""
    measured = [one for one in study.choices if not (one.is_category or one.column.is_date)]
    smooth_first = sorted(measured, key=lambda one: len(unique(one.column.values)) <= FEW_VALUES)
    first = next(
        (one for one in smooth_first if study.answers("AVG_PROB", one.name, [_steps(study, one)])), None
    )
    if first is None:
        return
    sheet.heading(f"{study.words.measure} along one predictor", len(sheet.widths))
    name = sheet.labelled("Predictor", Input(first.name, study.names(measured)), "text", columns=3)
    own = f"IF({study.suggestions.is_of(name)},{study.suggestions.table.column('value')})"
    ends = [Formula(f'IF({name}="","",{study.look_up(end, f"{end}({own})")})') for end in ("MIN", "MAX")]
    steps = what_ifs.even_steps(sheet, ends, _CURVE_POINTS)
    body = what_ifs.curve(sheet, study.cell, name, steps, study.words, outcome)
    _make_room(sheet, body.cell(-1), study.names(measured))
    # The notes are for one level of the outcome, and another's intervals may differ.
    sheet.text(Formula(_note(study, name, outcome and _interval_notes(study))), "note", len(sheet.widths))
    beside = replace(sheet, row=body.row - 1, column=body.area.right + 1)
    start = f'"Probability of "&{outcome}&", if' if outcome else '"If'
    what_ifs.caption(beside, f'{start} everyone had this value of "&{body.cell(-1)}', rows=2)
    beside.chart(what_ifs.curve_chart(body, study.words.measure, study.words), body.rows - 1)


def _make_room(sheet: Sheet, cell: Ref, texts: Sequence[str]) -> None:
    """Make a cell's row fit the longest text, since it does not grow when a drop-down changes its text."""
    needed = (height_of(text, look_of("label"), pixel_width(sheet, cell)) for text in texts)
    sheet.heights[cell.row] = max(_ROOMY_ROW, *needed)


def _steps(study: Study, variable: Variable) -> list[float]:
    values = study.values(variable)
    return np.linspace(float(values[0]), float(values[-1]), _CURVE_POINTS).tolist()


def calculator(study: Study, sheet: Sheet, outcome: Ref | None) -> None:
    usual = {one: _usual(study, one) for one in main_variables(study.model.fit)}
    if usual and study.answers("PROB_AT", [[one.name] for one in usual], [[usual[one]] for one in usual]):
        levels = {one: study.values(one) for one in usual if one.is_category}
        person = {one.name: Input(value, levels.get(one)) for one, value in usual.items()}
        inputs = what_ifs.calculator(sheet, study.cell, person, len(sheet.widths), study.words, outcome)
        study.range_warning(sheet, {one: inputs.cell(row) for row, one in enumerate(usual)})


def _usual(study: Study, variable: Variable) -> Cell:
    """The commonest level, or the round value nearest the median: never one person's own row."""
    values = variable.column.values
    if variable.is_category:
        distinct, counts = np.unique(values, return_counts=True)
        return variable.shown(float(distinct[counts.argmax()]))
    median = float(np.median(values))
    return min(study.values(variable), key=lambda value: abs(variable.column.value_of(value) - median))
