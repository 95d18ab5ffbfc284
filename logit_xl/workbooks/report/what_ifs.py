"""The report's what-if blocks, whose values follow the predictor picked in a drop-down."""

from dataclasses import dataclass, replace
from itertools import combinations, islice

import numpy as np

from logit_xl.cells.values import Cell
from logit_xl.estimands.defaults import main_variables
from logit_xl.terms.specification import Variable
from logit_xl.workbooks import blocks
from logit_xl.workbooks.contents import Axis, Formula, Input
from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.heights import height_of, pixel_width
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.report.study import Study, is_measured
from logit_xl.workbooks.styles import look_of

GRID_SIDE = 7
_CURVE_POINTS = 21
_PAIRS_TRIED = 10
_ROOMY_ROW = 21.0  # points


@dataclass(frozen=True)
class Suggestions:
    """Each predictor's levels or round values: the first two columns of a PROB_TABLE."""

    study: Study
    table: Ref

    def values(self, name: Ref, count: int) -> list[Formula]:
        names, values = self.table.down(0, first=1), self.table.down(1, first=1)
        first = self.study.place_of(name, names)
        places = (f"{first}+{offset}" if offset else str(first) for offset in range(count))
        return [
            Formula(f'IF({first}=0,"",IF(INDEX({names},{at})={name},INDEX({values},{at}),""))')
            for at in places
        ]

    def note(self, name: Ref, on_columns: bool = False) -> str:
        """A formula for the first note on a predictor's values, or the first that quotes some column."""
        names, values, notes = (self.table.down(column, first=1) for column in (0, 1, self.table.columns - 1))
        wanted = f'ISNUMBER(FIND("""",{notes}))' if on_columns else f'({notes}<>"")'
        place = self.study.helper("Note", f"IFERROR(MATCH(1,({names}={name})*{wanted},0),0)")
        return f'IF({place}=0,"",{name}&" at "&INDEX({values},{place})&": "&INDEX({notes},{place}))'

    def ends(self, name: Ref) -> list[Formula]:
        names, values = self.table.down(0, first=1), self.table.down(1, first=1)
        ends = (self.study.helper(end, f"{end}(IF({names}={name},{values}))") for end in ("MIN", "MAX"))
        return [Formula(f'IF({name}="","",{end})') for end in ends]


def suggestions(study: Study) -> Suggestions:
    return Suggestions(study, study.suggested(spare_scenarios(study) + GRID_SIDE))


def spare_scenarios(study: Study) -> int:
    return 20 + study.scenario_count // 2


def heat_map(study: Study, sheet: Sheet, suggested: Suggestions) -> bool:
    """The two clearest predictors against each other. False when the model has no such pair."""
    for pair in islice(combinations(study.choices, 2), _PAIRS_TRIED):
        down, across = sorted(pair, key=lambda variable: len(study.values(variable)))
        values = [study.values(variable)[:GRID_SIDE] for variable in (down, across)]
        if study.answers("PROB_GRID", down.name, [values[0]], across.name, [values[1]]):
            break
    else:
        return False
    sheet.heading(f"What if everyone had these values? {study.measure} for each pair", len(sheet.widths))
    blocks.live_note(sheet)
    # Under this line the grid puts its two drop-downs, each beside its label.
    name_cells = [Ref(sheet.name, sheet.row + offset, sheet.column + 1) for offset in (1, 2)]
    notes = '&" "&'.join(suggested.note(cell, on_columns=True) for cell in name_cells)
    sheet.text(Formula(f"TRIM({notes})"), "note", len(sheet.widths))
    side, top = (suggested.values(cell, GRID_SIDE) for cell in name_cells)
    names = study.names(study.choices)
    grid = blocks.what_if_grid(
        sheet, study.cell, (down.name, side), (across.name, top), names, study.style, study.value_style
    )
    offered = [str(value) for one in study.choices for value in study.values(one)[:GRID_SIDE]]
    for row in range(-1, grid.rows):
        _make_room(sheet, grid.cell(row, -1 if row >= 0 else 0), offered)
    return True


def curve(study: Study, sheet: Sheet, suggested: Suggestions) -> Ref | None:
    """The clearest measured predictor's curve, if there is one, with its chart beside it."""
    measured = [one for one in study.choices if is_measured(one) and not one.column.is_date]
    first = next((one for one in measured if study.answers("AVG_PROB", one.name, [_steps(study, one)])), None)
    if first is None:
        return None
    sheet.heading(f"{study.measure} along one predictor", len(sheet.widths))
    name = sheet.labelled("Predictor", Input(first.name, study.names(measured)), "text", columns=3)
    low, high = (
        sheet.labelled(*end) for end in zip(("From", "To"), map(Input, suggested.ends(name)), strict=True)
    )
    top = sheet.row
    table = blocks.curve(sheet, study.cell, name, blocks.even_steps(low, high, _CURVE_POINTS), study.style)
    _make_room(sheet, table.cell(-1), study.names(measured))
    sheet.text(Formula(suggested.note(name)), "note", len(sheet.widths))
    beside = replace(sheet, row=top, column=table.area.right + 1)
    curve_chart(study, beside, table, table.rows - 1)
    return table


def curve_chart(study: Study, sheet: Sheet, table: Ref, rows: int) -> None:
    """The title is a cell: Calc would not update a chart's own title when the predictor changes."""
    sheet.merge(sheet.take(2), Formula(f'"If everyone had this value of "&{table.cell(-1)}'), "centred")
    y = Axis(study.measure) if study.model.fit.is_linear else None
    sheet.chart(blocks.curve_chart(table, None, None, y=y), rows)


def _make_room(sheet: Sheet, cell: Ref, texts: list[str]) -> None:
    """A row does not grow when a drop-down changes its text, so it is made to fit the longest."""
    needed = (height_of(text, look_of("label"), pixel_width(sheet, cell)) for text in texts)
    sheet.heights[cell.row] = max(_ROOMY_ROW, *needed)


def _steps(study: Study, variable: Variable) -> list[float]:
    values = study.values(variable)
    return np.linspace(float(values[0]), float(values[-1]), _CURVE_POINTS).tolist()


def calculator(study: Study, sheet: Sheet) -> None:
    variables = main_variables(study.model.fit)
    profile = {variable.name: _usual(study, variable) for variable in variables}
    if profile and study.answers(
        "PROB_AT", [[name] for name in profile], [[one] for one in profile.values()]
    ):
        sheet.heading("One person", len(sheet.widths))
        levels = {one.name: study.values(one) for one in variables if not is_measured(one)}
        result = blocks.calculator(sheet, study.cell, profile, levels, study.style)
        study.range_warning(sheet, {one: result.cell(at - len(profile)) for at, one in enumerate(variables)})


def _usual(study: Study, variable: Variable) -> Cell:
    """The commonest level, or the round value nearest the median: never one person's own row."""
    values = variable.column.values
    if not is_measured(variable):
        distinct, counts = np.unique(values, return_counts=True)
        return variable.shown(float(distinct[counts.argmax()]))
    median = float(np.median(values))
    return min(study.values(variable), key=lambda value: abs(variable.column.value_of(value) - median))
