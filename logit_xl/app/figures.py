"""A function's answer as blocks, in which each number can be copied as its formula."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from logit_xl.app.analysis import Analysis, Call
from logit_xl.app.blocks import Block, Figure, Formula, Grid, Paragraph, Pick, notice
from logit_xl.app.view import View
from logit_xl.estimands.defaults import default_values, usual_outcome
from logit_xl.fitting.models import Fit
from logit_xl.tables.schema import ResultTable
from logit_xl.tables.vocabulary import Vocabulary
from logit_xl.terms.specification import Variable
from logit_xl.workbooks.number_formats import as_shown

_WORDS = ("text", "label", "remark")  # of the styles
_MOST_ROWS = 500


def figure(value: Any, style: str, formula: Formula | None = None, row_label: object = None) -> Figure:
    if isinstance(value, str):
        return Figure(value, formula if style not in _WORDS and any(map(str.isdigit, value)) else None)
    if not math.isfinite(value):
        return Figure("")
    return Figure(as_shown(float(value), style, row_label).replace("-", "−"), formula, float(value))


def gap_figure(gap: Any, words: Vocabulary, formula: Formula | None = None) -> Figure:
    """A difference of averages: in points, if they are probabilities."""
    if (factor := words.difference_factor) > 1 and not isinstance(gap, str):
        gap, formula = gap * factor, formula and formula._replace(after=f"{formula.after}*{factor}")
    return figure(gap, words.difference_style, formula)


def gap_name(words: Vocabulary) -> str:
    return "Difference" + " in points" * (words.difference_factor > 1)


def first_values(variable: Variable, most: int) -> tuple[list[str | float], list[Paragraph]]:
    """The values at which to show a predictor, and a note if there is no room for them all."""
    values = default_values(variable)
    note = f"Only the first {most} of the {len(values)} levels of {variable.name} are shown. See Tables."
    return values[:most], [Paragraph(note, "warning")] * (len(values) > most)


def numbers(table: ResultTable, key: str) -> list[float]:
    """A column, with a blank where it holds words such as "not estimable"."""
    return [math.nan if isinstance(cell, str) else cell for cell in table.column(key)]


def grid(
    caption: str,
    table: ResultTable,
    asked: Call,
    keys: Sequence[str] = (),
    rows: Iterable[int] | None = None,
    words: Vocabulary | None = None,
    gaps: Sequence[str] = (),
) -> Grid:
    """These columns and rows, or else all that hold anything. `words` say how averages are shown."""
    fields = [table.schema.fields[table.schema.place(key)] for key in keys] or table.schema.fields
    labels = table.columns[0]
    rows = list(range(min(len(labels), _MOST_ROWS)) if rows is None else rows)
    columns: dict[int, list[Figure]] = {}
    for field in fields:
        at = table.schema.place(field.key)
        style = words.style if words and field.format == "percent" else field.format
        found = [(table.columns[at][row], asked.formula(row + 2, at + 1), labels[row]) for row in rows]
        cells = [
            gap_figure(value, words, formula)
            if words and field.key in gaps
            else figure(value, style, formula, label)
            for value, formula, label in found
        ]
        if any(cell.text for cell in cells):
            columns[at] = cells
    texts = [k for k, at in enumerate(columns) if table.schema.fields[at].format in _WORDS]
    header = [table.header[at] for at in columns]
    return Grid(caption, header, list(zip(*columns.values(), strict=True)), texts)


def footer(table: ResultTable) -> Iterator[Block]:
    for line in table.footer:
        yield notice(line, "warning") if line in table.cautions else Paragraph(line, "note")


def whole_table(caption: str, analysis: Analysis, asked: Call, *keys: str) -> Iterator[Block]:
    table = analysis.answer(asked)
    yield grid(caption, table, asked, keys, words=analysis.words)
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
