"""A figure as a native chart, with a workbook of its own that holds what is plotted and nothing else."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from io import BytesIO
from itertools import accumulate, chain, compress
from typing import Any, TypeVar
from zipfile import ZipFile

import numpy as np
from xlsxwriter import Workbook

from logit_xl.cells.values import Cell, Grid
from logit_xl.documents.blocks import Figure
from logit_xl.documents.outline import legible
from logit_xl.workbooks.charts import AXIS_ROWS, build_chart
from logit_xl.workbooks.contents import Axis, Series
from logit_xl.workbooks.pages import write_constant
from logit_xl.workbooks.references import Ref

AXIS_HEIGHT = 24.0  # points, under rows that have a chart beside them
_SHEET = "Chart"
_LINES, _POINTS = ("line", "dashes"), ("points", "line and points", "faint points", "unseen")
Record = TypeVar("Record", Series, Axis)


@dataclass(frozen=True)
class NativeChart:
    xml: bytes
    workbook: bytes  # which Word opens for Edit Data


@dataclass
class _Copies:
    """The cells of the chart's own sheet, a column for each range that it reads."""

    figure: Figure
    columns: list[list[Cell]] = field(default_factory=list)

    def add(self, cells: Sequence[Cell]) -> Ref:
        self.columns.append(
            [cell if isinstance(cell, int | float | str) else None for cell in cells] or [None]
        )
        return Ref(_SHEET, 1, len(self.columns), len(self.columns[-1]))

    def read(self, ref: Ref) -> Grid:
        cells = self.columns[ref.column - 1]
        return [[cell] for cell in cells] + [[None]] * (ref.rows - len(cells))

    def original(self, ref: Ref) -> list[Cell]:
        return list(chain(*self.figure.read(ref)))

    def of(self, record: Record, kept: Sequence[bool] = (), **given: Ref) -> Record:
        """The record, reading copies. Of a range with a cell for each point, they hold the `kept` ones."""

        def copied(key: str, value: Any) -> Any:
            if isinstance(value, Ref):
                cells = self.original(value)
                return self.add(list(compress(cells, kept)) if kept and key != "name" else cells)
            if isinstance(value, tuple):
                return tuple(copied(key, one) for one in value)
            return legible(value) if isinstance(value, str) else value

        fields: dict[str, Any] = {
            key: given.get(key) or copied(key, one) for key, one in vars(record).items()
        }
        return replace(record, **fields)


def is_scatter(figure: Figure) -> bool:
    """Whether a chart places its points by their y. Otherwise it gives each an equal share of its length."""
    return figure.chart.series[0].look in (*_LINES, *_POINTS)


def native_chart(figure: Figure, rows: Mapping[int, float] | None = None) -> NativeChart:
    """The chart. One that stands beside `rows` has only their points, and lines up with their heights."""
    copies, chart = _Copies(figure), figure.chart
    if rows and is_scatter(figure):
        series = [_lined_up(copies, one, rows) for one in chart.series]
        chart = replace(chart, y=replace(chart.y, low=-sum(rows.values()), high=0))
    elif rows:
        series = [copies.of(one, [row in rows for row in figure.place.area.rows]) for one in chart.series]
    else:  # a spare row has no x
        series = [
            copies.of(one, [x not in (None, "") for x in copies.original(one.x)]) for one in chart.series
        ]
    whiskers = [_whiskers(copies, one, *one.whiskers) for one in series if one.whiskers]
    series = [*whiskers, *(replace(one, whiskers=None) for one in series)]
    if is_scatter(figure):  # Writer loses a series that is shorter than a later one
        longest = max(one.y.rows for one in series)
        series = [replace(one, x=one.x.part(rows=longest), y=one.y.part(rows=longest)) for one in series]
    chart = replace(chart, series=series, x=copies.of(chart.x), y=copies.of(chart.y))
    heights = [*rows.values(), *[AXIS_HEIGHT / AXIS_ROWS] * AXIS_ROWS] if rows else figure.heights
    with Workbook(file := BytesIO(), {"in_memory": True}) as workbook:
        page = workbook.add_worksheet(_SHEET)
        for column, cells in enumerate(copies.columns):
            for row, cell in enumerate(cells):
                write_constant(page, row, column, None if cell == "" else cell)
        page.insert_chart(0, len(copies.columns), build_chart(workbook, chart, heights, copies.read))
    with ZipFile(file) as package:
        return NativeChart(package.read("xl/charts/chart1.xml"), file.getvalue())


def _lined_up(copies: _Copies, series: Series, rows: Mapping[int, float]) -> Series:
    """A scatter series with each point as far down its row as on the sheet. A line is cut to the rows."""
    figure, axis = copies.figure, copies.figure.chart.y
    assert axis.low is not None and axis.high is not None
    numbers = figure.place.area.rows[:-AXIS_ROWS]
    old = np.array([0, *accumulate(figure.heights[:-AXIS_ROWS])])
    new = np.array([0, *accumulate(rows.get(number, 0) for number in numbers)])
    y = np.array([cell if isinstance(cell, int | float) else np.nan for cell in copies.original(series.y)])
    depths = (axis.high - y) / (axis.high - axis.low) * old[-1]
    in_rows = np.isin(numbers.start - 1 + np.searchsorted(old, depths), list(rows))
    kept = np.isfinite(y) if series.look in _LINES else in_rows
    return copies.of(series, kept.tolist(), y=copies.add((-np.interp(depths[kept], old, new)).tolist()))


def _whiskers(copies: _Copies, points: Series, left: Ref, right: Ref) -> Series:
    """Each point's interval as a piece of a broken line, since Writer draws no error bars from a docx."""
    xs: list[Cell] = []
    ys: list[Cell] = []
    for cells in zip(*(chain(*copies.read(ref)) for ref in (points.x, points.y, left, right)), strict=True):
        if len(numbers := [cell for cell in cells if isinstance(cell, int | float)]) == len(cells):
            x, y, below, above = numbers
            xs += [x - below, x + above, x]
            ys += [y, y, None]
    return Series("Interval", copies.add(xs), copies.add(ys), "line", points.colour, in_legend=False)
