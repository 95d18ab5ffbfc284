"""Charts of predicted risk against what happened."""

from logit_xl.estimands.scoring import RISK_GROUPS, ROC_POINTS
from logit_xl.workbooks.contents import Axis, Chart, Formula, Series
from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.sections.tables import PlacedTable

CHART_ROWS = 19


def calibration_chart(look_ups: Sheet, table: PlacedTable) -> Chart:
    groups = table.first(RISK_GROUPS)
    x, y = points(look_ups, groups.column("predicted"), groups.column("observed"))
    series = [Series("Risk groups", x, y, "points"), Series("Perfect agreement", x, x, "dashes", colour=-1)]
    return Chart("Calibration", series, Axis("Mean predicted", "0%", low=0), Axis("Observed", "0%", low=0))


def roc_chart(look_ups: Sheet, table: PlacedTable) -> Chart:
    curve = table.first(ROC_POINTS)
    x, y = (  # a spare row repeats the curve's last point
        look_ups.put(look_ups.take(ROC_POINTS, 1), Formula(f"IF(ISNUMBER({shares}),{shares},1)"), "value")
        for shares in map(curve.column, ("false_alarms", "sensitivity"))
    )
    series = [Series("Model", x, y), Series("Chance", x, x, "dashes", colour=-1)]
    titles = "False alarms (1 − specificity)", "Events caught (sensitivity)"
    across, up = (Axis(title, "0%", 0, 1) for title in titles)
    return Chart("ROC curve", series, across, up)


def points(look_ups: Sheet, x: Ref, y: Ref) -> tuple[Ref, Ref]:
    """Two columns of a table as a chart's coordinates. A spare row repeats the point before it."""
    body = look_ups.take(x.rows, 2)
    for row, column in body.offsets():
        own, before = (x, y)[column].cell(row), body.cell(row - 1, column) if row else 0
        drawn = f"COUNT({x.cell(row)},{y.cell(row)})=2"
        look_ups.put(body.cell(row, column), Formula(f"IF({drawn},{own},{before})"), "value")
    return body.down(0), body.down(1)
