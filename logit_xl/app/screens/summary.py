"""Page one: how common the outcome is, what matters most, and how sure that is."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from logit_xl.app.analysis import Analysis, call
from logit_xl.app.blocks import (
    Action,
    Axis,
    Block,
    Button,
    Chart,
    Figure,
    Grid,
    Group,
    Heading,
    Paragraph,
    Trace,
)
from logit_xl.app.figures import figure, first_values, numbers
from logit_xl.app.refusals import or_refusal
from logit_xl.app.view import View
from logit_xl.errors import counted
from logit_xl.estimands.bends import bends_of
from logit_xl.estimands.shapes import Audience
from logit_xl.examples import ORIGINS
from logit_xl.tables.file_notes import file_notes
from logit_xl.tables.page_one import Part
from logit_xl.workbooks.styles import level_colours

_PAGE_ONE = call("LOGIT_EXPLAIN", show="summary")
_MOST_BARS = 15


def bend_buttons(analysis: Analysis) -> Group:
    buttons = [
        Button(f"Follow the bend in {name}", Action("edit", "shape", name, [atom.function, atom.size]))
        for name, (_, atom) in bends_of(analysis.fit, Audience()).items()
    ]
    return Group("row", buttons)


def _shares(analysis: Analysis, rows: list[int]) -> Grid:
    table, lines = analysis.answer(_PAGE_ONE), []
    for row in rows:
        share, name, doubt = (table.column(key)[row] for key in ("share", "lead", "text"))
        shown = figure(share, "0%", _PAGE_ONE.formula(row + 2, table.schema.place("share") + 1))
        lines.append([Figure(f"{name} ({doubt.lower()})" if doubt else name), replace(shown, bar=share)])
    return Grid("Each predictor’s part in what the model explains", ["Predictor", "Share"], lines)


def _distribution(analysis: Analysis) -> Iterator[Block]:
    """The share at each level of the outcome, along the predictor that matters most."""
    fit = analysis.fit
    if not (fit.sample.levels and analysis.predictors):
        return
    variable, labels = analysis.predictors[0], fit.sample.levels.labels
    values, cut = first_values(variable, _MOST_BARS)
    table = analysis.answer(call("PROB_TABLE", var=variable.name, values=(tuple(values),)))
    names = [figure(value, "value").text for value in values]
    means = numbers(table, "mean")
    colours = level_colours(len(labels), fit.options.family == "ordinal")
    traces = [Trace("bars", one, means[k :: len(labels)], names, colours[k]) for k, one in enumerate(labels)]
    caption = f"The share at each level, if everyone had this value of {variable.name}"
    yield Chart(caption, traces, Axis(in_percent=True))
    yield from cut


def summary(view: View) -> Iterator[Block]:
    analysis = view.analysis
    table = analysis.answer(_PAGE_ONE)
    parts, leads, texts, names = map(table.column, ("part", "lead", "text", "variable"))
    for part, places in groupby(range(len(parts)), lambda row: Part(parts[row])):
        rows = list(places)
        if part is Part.TITLE:
            yield Heading(view.study.title or texts[rows[0]])
        elif part is Part.COMMON:
            yield Paragraph(texts[rows[0]], "headline")
            if assumed := len(analysis.settled.assumptions):
                words = f"See our {counted(assumed, 'assumption')}"
                yield Group("row", [Button(words, Action("go", "questions"), "quiet")])
        elif part is Part.SHARES:
            yield from [_shares(analysis, rows)] * (len(rows) > 1)
            yield from or_refusal(_distribution(analysis))
        else:
            yield Heading(part.value, 3)
            for row in rows:
                label = analysis.fit.sample.table.labels.get(names[row])
                yield Paragraph(f"“{label}” " * bool(label) + texts[row], lead=leads[row])
    yield bend_buttons(analysis)
    example = view.study.data and view.study.data.example
    notes = [f"These are {ORIGINS[example]}"] if example else []
    for note in (*notes, *file_notes(analysis.fit.sample.table.saved, analysis.fit), *analysis.notes):
        yield Paragraph(note, "note")
