"""A function's answer as blocks, in which each number can be copied as its formula."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from logit_xl.app.analysis import Analysis, Call
from logit_xl.app.blocks import Block, Figure, Formula, Grid, Paragraph, Pick, notice
from logit_xl.app.view import View
from logit_xl.estimands.defaults import usual_outcome
from logit_xl.fitting.models import Fit
from logit_xl.tables.schema import ResultTable
from logit_xl.workbooks.number_formats import as_shown

_WORDS = ("text", "label", "remark")  # of the styles
_MOST_ROWS = 500


def figure(value: Any, style: str, formula: Formula | None = None, row_label: object = None) -> Figure:
    if isinstance(value, str):
        return Figure(value, formula if style not in _WORDS and any(map(str.isdigit, value)) else None)
    if not math.isfinite(value):
        return Figure("")
    return Figure(as_shown(float(value), style, row_label).replace("-", "−"), formula, float(value))


def numbers(table: ResultTable, key: str) -> list[float]:
    """A column, with a blank where it holds words such as "not estimable"."""
    return [math.nan if isinstance(cell, str) else cell for cell in table.column(key)]


def grid(
    caption: str,
    table: ResultTable,
    asked: Call,
    keys: Sequence[str] = (),
    rows: Iterable[int] | None = None,
    styles: Mapping[str, str] = {},
) -> Grid:
    """These columns and rows of the table, or else all that hold anything."""
    fields = [table.schema.fields[table.schema.place(key)] for key in keys] or table.schema.fields
    labels = table.columns[0]
    rows = list(range(min(len(labels), _MOST_ROWS)) if rows is None else rows)
    columns: dict[int, list[Figure]] = {}
    for field in fields:
        at, style = table.schema.place(field.key), styles.get(field.key, field.format)
        cells = [figure(table.columns[at][r], style, asked.formula(r + 2, at + 1), labels[r]) for r in rows]
        if any(cell.text for cell in cells):
            columns[at] = cells
    words = [k for k, at in enumerate(columns) if table.schema.fields[at].format in _WORDS]
    header = [table.header[at] for at in columns]
    return Grid(caption, header, list(zip(*columns.values(), strict=True)), words)


def footer(table: ResultTable) -> Iterator[Block]:
    for line in table.footer:
        yield notice(line, "warning") if line in table.cautions else Paragraph(line, "note")


def whole_table(caption: str, analysis: Analysis, asked: Call, *keys: str) -> Iterator[Block]:
    """The table and the lines below it. A linear model's averages are no percentages."""
    table = analysis.answer(asked)
    styles = {field.key: analysis.words.style for field in table.schema.fields if field.format == "percent"}
    yield grid(caption, table, asked, keys, styles=styles)
    if (more := len(table.columns[0]) - _MOST_ROWS) > 0:
        yield Paragraph(f"The workbook has {more:,} more rows.", "note")
    yield from footer(table)


def outcome_pick(view: View, fit: Fit, text: str = "Probability of") -> Pick | None:
    """The choice among an outcome's several levels, which starts at the usual ones."""
    if not (levels := fit.sample.levels):
        return None
    cuts = range(1, len(levels.labels)) if fit.options.family == "ordinal" else ()
    asked = [usual_outcome(fit), *levels.each, *map(levels.at_least, cuts)]
    return view.pick(text, "outcome", [one.label for one in asked])
