"""A forest plot: estimates and their intervals, each drawn beside its own row."""

from collections.abc import Sequence
from itertools import accumulate

from logit_xl.workbooks.charts import AXIS_ROWS
from logit_xl.workbooks.contents import Axis, Chart, Formula, Series
from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.styles import HEADER_OVER

ROW_HEIGHT = 18.0  # points; a row is taller when its label needs more lines


def forest_plot(
    sheet: Sheet, look_ups: Sheet, figures: Ref, heights: Sequence[float], columns: int, totals: int = 0
) -> None:
    """The plot in the `columns` to the right of `figures`: an estimate and its limits, under a header.

    They must be the sheet's last rows. One that lacks a figure is not drawn, and the first `totals` are grey.
    """
    points = []
    for row, bottom in enumerate(accumulate(heights)):
        estimate, lower, upper = (line := figures.part(row, 0, 1)).cells()
        # Text among a scatter chart's x values would turn them all into 1, 2, 3, so it goes off the top.
        choices = [(estimate, 0), (heights[row] / 2 - bottom, 999)]
        choices += [(f"{estimate}-{lower}", 0), (f"{upper}-{estimate}", 0)]
        choices += [(f"MIN({lower},0)", 0), (f"MAX({upper},0)", 0)]
        points.append([Formula(f"IF(COUNT({line})=3,{shown},{hidden})") for shown, hidden in choices])
    drawn = look_ups.cells(points)

    def dots(rows: Ref, colour: int) -> Series:
        x, y, left, right = map(rows.down, range(4))
        return Series(figures.cell(-1), x, y, "points", colour, (left, right), in_legend=False)

    series = [dots(drawn.part(totals), 0), *([dots(drawn.part(rows=totals), -1)] if totals else [])]
    # An axis ignores whiskers, so unseen points stand at their ends.
    series += [Series("Limits", drawn.down(end), drawn.down(1), "unseen", in_legend=False) for end in (4, 5)]
    beside = figures.part(0, figures.columns, figures.rows + AXIS_ROWS, columns)
    sheet.merge(beside.part(-1, rows=1), None, HEADER_OVER + "text")
    sheet.charts.append((beside, Chart(None, series, y=Axis(low=-sum(heights), high=0), beside_rows=True)))
    sheet.heights |= zip(figures.area.rows, heights, strict=True)
    sheet.skip(AXIS_ROWS)
