"""Conditional formats. Unlike a cell's own look, they follow a table that grows or shrinks at a refit."""

from collections.abc import Iterator, Sequence

from xlsxwriter.worksheet import Worksheet

from logit_xl.tables.schemas import PROBABILITIES
from logit_xl.workbooks.contents import Edition, Entry, WhatIf
from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.pages import Formats
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.styles import GREY, HEAT_HIGH, HEAT_LOW, INPUT, RULE, Look

Condition = tuple[Ref, str, Look]
_SPARE: Look = {"bg_color": "#FFFFFF", "border": 1, "border_color": "#FFFFFF"}
_LINE: Look = {"bottom": 1, "bottom_color": RULE}


def add_rules(
    page: Worksheet, sheet: Sheet, entries: Sequence[Entry], formats: Formats, edition: Edition
) -> None:
    conditions = [condition for entry in entries for condition in _of_entry(entry, edition)]
    for ref, rule in sheet.rules:
        if rule == "heat map":
            scale = {"type": "2_color_scale", "min_color": HEAT_LOW, "max_color": HEAT_HIGH}
            page.conditional_format(*ref.corners, scale)
        elif rule == "spare inputs":
            conditions.append((ref, f'{ref.start.a1}=""', _SPARE))
        else:
            conditions.append((ref, f"{_filled(ref)}>0", _LINE))
    for _, chart in sheet.charts:  # #N/A is how a cell leaves a gap in a chart
        drawn = [series.y for series in chart.series if series.y.sheet == sheet.name]
        conditions += [(ref, f"ISNA({ref.start.a1})", {"font_color": RULE}) for ref in drawn]
    for ref, test, look in conditions:
        page.conditional_format(*ref.corners, {"type": "formula", "criteria": test, "format": formats(look)})


def _filled(ref: Ref) -> str:
    """How many cells in the first row of `ref` show something."""
    first, last = ref.start.a1, ref.cell(0, ref.columns - 1).start.a1
    return f"({ref.columns}-COUNTBLANK(${first}:${last}))"


def _of_entry(entry: Entry, edition: Edition) -> Iterator[Condition]:
    body = entry.ref.part(1) if entry.shape == "table" and entry.ref.rows > 1 else entry.ref
    content = entry.content
    if edition == "portable" and isinstance(content, WhatIf) and content.function == "PROB_TABLE":
        values, means = (body.down(PROBABILITIES.place(key)) for key in ("value", "mean"))
        yield values, f"AND(_xlfn.ISFORMULA({means.start.a1}),NOT(_xlfn.ISFORMULA({values.start.a1})))", INPUT
    for column in range(body.columns if entry.shape != "merged" else 1):
        cells, cell = body.down(column), body.cell(0, column).start.a1
        if entry.style(column) == "statistic":
            yield cells, f"IF(ISNUMBER({cell}),{cell}=INT({cell}))", {"num_format": "#,##0", **_LINE}
        if entry.style(column) in ("number", "statistic"):
            size = f"ABS(N({cell}))"
            yield cells, f"AND({size}>0,OR({size}<0.00005,{size}>=1E7))", {"num_format": "0.00E+00", **_LINE}
            yield cells, f"AND({size}>0,{size}<0.005)", {"num_format": "0.00000", **_LINE}
    if entry.shape == "table":
        yield body, f"{_filled(body)}>1", _LINE
        yield body.down(0), f"{_filled(body)}=1", {"font_color": GREY}
