"""Native charts, tied to cells."""

from collections.abc import Sequence
from typing import Any

from xlsxwriter import Workbook

from logit_xl.workbooks.contents import Axis, Chart, Series
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.styles import FONT, GREY, INK, PALETTE, RULE, ink_on
from logit_xl.workbooks.written import Reader

AXIS_ROWS = 2  # under a chart that stands beside rows
_MARKERS = ("circle", "square", "diamond", "triangle", "x", "plus", "star")  # so colour is never the only cue
_KINDS = {
    "bars": {"type": "column"},
    "ranked bars": {"type": "bar"},
    "shares": {"type": "bar", "subtype": "percent_stacked"},
}
_SHARE = '[<0.045]"";0%'  # a narrower part of a bar has no room for its figure
_SMALL = {"name": FONT, "size": 9, "color": GREY, "bold": False}
_LABEL = _SMALL | {"size": 10, "color": INK}


def build_chart(workbook: Workbook, chart: Chart, heights: Sequence[float], read: Reader) -> Any:
    """The chart in XlsxWriter's terms. `heights` are those of the rows that it covers."""
    look = chart.series[0].look
    built = workbook.add_chart(dict(_KINDS.get(look, {"type": "scatter", "subtype": "straight"})))
    for series in chart.series:
        built.add_series(_series(series, read))
    font = {"name": FONT, "size": 11, "color": INK, "bold": True}
    built.set_title({"name": _name(chart.title), "name_font": font} if chart.title else {"none": True})
    unlisted = [at for at, series in enumerate(chart.series) if not series.in_legend]
    several = len(chart.series) - len(unlisted) > 1
    legend = {"position": "bottom", "font": _SMALL, "delete_series": unlisted}
    built.set_legend(legend if several else {"none": True})
    built.set_chartarea({"border": {"none": True}})
    built.show_hidden_data()
    x, y = _axis(chart.x), _axis(chart.y)
    if look == "shares":  # XlsxWriter calls a bar chart's upright axis y
        x = y | {"label_position": "high", "major_gridlines": {"visible": False}, "line": {"none": True}}
        y = {"reverse": True, "visible": False}
    elif look == "ranked bars":  # each has its figure, so they need no scale
        x, y = y | {"visible": False, "major_gridlines": {"visible": False}}, x | {"reverse": True}
        y |= {
            "major_gridlines": {"visible": False},
            "num_font": _LABEL,
            "interval_unit": 1,
            "line": {"color": RULE},
        }
    elif chart.beside_rows:
        x |= {"major_gridlines": y.pop("major_gridlines"), "line": {"color": RULE}}
        y |= {"crossing": "min", "label_position": "none"}
        y |= {"major_gridlines": {"visible": False}, "line": {"color": INK}}
    else:
        x |= {"major_gridlines": {"visible": False}} | ({} if look == "bars" else {"crossing": "min"})
    if chart.beside_rows:
        clear, height = {"fill": {"none": True}}, sum(heights[:-AXIS_ROWS]) / sum(heights)
        left, width = (0.015, 0.95) if look == "shares" else (0.06, 0.88)
        built.set_plotarea({"layout": {"x": left, "y": 0.001, "width": width, "height": height}, **clear})
        built.set_chartarea({"border": {"none": True}, **clear})
    built.set_x_axis(x)
    built.set_y_axis(y)
    return built


def _name(name: str | Ref) -> Any:
    # XlsxWriter takes text that looks like Sheet!A1 for a reference.
    return [name.sheet, *name.corners[:2]] if isinstance(name, Ref) else name.replace("!", "!\u200b")


def _axis(axis: Axis) -> dict[str, Any]:
    return {
        "name": _name(axis.title) if axis.title else None,
        "name_font": _SMALL | {"size": 10},
        "num_font": _SMALL,
        "num_format": axis.number_format,
        "min": axis.low,
        "max": axis.high,
        "label_position": "low",
        "major_tick_mark": "none",
        "line": {"color": GREY},
        "major_gridlines": {"visible": True, "line": {"color": RULE, "width": 0.5}},
    }


def _series(series: Series, read: Reader) -> dict[str, Any]:
    if isinstance(series.colour, str):
        colour, shape = series.colour, _MARKERS[0]
    else:
        colour, shape = PALETTE[series.colour % len(PALETTE)], _MARKERS[max(series.colour, 0) % len(_MARKERS)]
    marker = {"type": shape, "size": 7, "fill": {"color": colour}, "border": {"color": colour}}
    faint = {
        "type": "circle",
        "size": 4,
        "fill": {"color": colour, "transparency": 55},
        "border": {"none": True},
    }
    line, no_line = {"color": colour, "width": 2.25}, {"none": True}
    looks: dict[str, dict[str, Any]] = {
        "line": {"line": line},
        "dashes": {"line": line | {"width": 1, "dash_type": "dash"}},
        "line and points": {"line": line | {"width": 1.5}, "marker": marker},
        "points": {"line": no_line, "marker": marker},
        "faint points": {"line": no_line, "marker": faint},
        "unseen": {"line": no_line},
        "bars": {"fill": {"color": colour}, "gap": 60},
        "ranked bars": {
            "fill": {"color": colour},
            "gap": 40,
            "overlap": 100,
            "data_labels": {"value": True, "num_format": "0%;;", "font": _LABEL},
        },
        "shares": {
            "fill": {"color": colour},
            "border": {"color": "#FFFFFF", "width": 0.5},
            "gap": 20,
            "data_labels": {"value": True, "num_format": _SHARE, "font": _SMALL | {"color": ink_on(colour)}},
        },
    }
    options = {"name": _name(series.name), **looks[series.look]}
    for key, ref in (("categories", series.x), ("values", series.y)):
        options |= {key: [ref.sheet, *ref.corners], f"{key}_data": _cache(ref, read)}
    if series.whiskers:
        bars: dict[str, Any] = {"type": "custom", "end_style": 0, "line": line | {"width": 1.5}}
        for side, ref in zip(("minus", "plus"), series.whiskers, strict=True):
            bars |= {f"{side}_values": f"={ref.address}", f"{side}_data": _cache(ref, read)}
        options["x_error_bars"] = bars
    return options


def _cache(ref: Ref, read: Reader) -> list[Any]:
    """What a preview draws. An empty cell or an error is a gap, and never a zero."""
    cells = (cell for row in read(ref) for cell in row)
    return [cell if isinstance(cell, int | float | str) and cell != "" else None for cell in cells]
