"""The screen What if: a change to try, the curve along one predictor, and the heat map of two."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from logit_xl.app.analysis import Analysis, Call, call
from logit_xl.app.blocks import Axis, Block, Chart, Figure, Grid, Group, Heading, Paragraph, Trace
from logit_xl.app.figures import figure, first_values, numbers, outcome_pick
from logit_xl.app.refusals import or_refusal
from logit_xl.app.screens.changes import changes
from logit_xl.app.screens.summary import bend_buttons
from logit_xl.app.view import View
from logit_xl.errors import LogitError, listed
from logit_xl.estimands.defaults import default_values, values_along
from logit_xl.fitting.matched import no_probabilities
from logit_xl.tables.caveats import INTERVAL_NOTES
from logit_xl.tables.prose import sentence
from logit_xl.tables.schema import ResultTable
from logit_xl.tables.subgroups import conditions_of
from logit_xl.tables.vocabulary import level_of
from logit_xl.terms.specification import Variable
from logit_xl.workbooks.report.titles import title_of
from logit_xl.workbooks.styles import PALETTE

_MOST_LEVELS, _GRID_SIDE = 30, 15


class _Asking(NamedTuple):
    """The model, with the rows and the outcome's levels that every what-if is for."""

    analysis: Analysis
    where: str | None
    outcome: str | None

    def call(self, function: str, **named: Any) -> Call:
        return call(function, where=self.where, outcome=self.outcome, **named)

    @property
    def everyone(self) -> str:
        return f"everyone with {self.where}" if self.where else "everyone"

    def variable(self, name: str) -> Variable:
        return self.analysis.fit.variables[name]


def _notes(table: ResultTable, labels: Sequence[str], *passed_over: str) -> Iterator[Paragraph]:
    noted: dict[str, list[str]] = {}
    for label, note in zip(labels, table.column("note"), strict=True):
        if note and note not in passed_over:
            noted.setdefault(note, []).append(label)
    return (Paragraph(sentence(f"At {listed(at, 4)}: {note}"), "warning") for note, at in noted.items())


def _curve(view: View, asking: _Asking) -> Iterator[Block]:
    analysis = asking.analysis
    words, amounts_first = analysis.words, sorted(analysis.predictors, key=lambda one: one.is_category)
    yield (pick := view.pick("Predictor", "along", [one.name for one in amounts_first]))
    variable = asking.variable(pick.value)
    is_smooth = not (variable.is_category or variable.column.is_date)
    values, cut = (values_along(variable), []) if is_smooth else first_values(variable, _MOST_LEVELS)
    asked = asking.call("PROB_TABLE", var=variable.name, values=(tuple(values),))
    table, labels = analysis.answer(asked), [figure(value, "value").text for value in values]
    means, lower, upper = (numbers(table, key) for key in ("mean", "lower", "upper"))
    caption = (
        f"If {asking.everyone} had this value of {variable.name}, with its {level_of(analysis.fit)}% interval"
    )
    is_share = words.style == "percent"
    axis = Axis(words.measure, is_share, is_share)
    if is_smooth:
        trace = Trace("line", words.measure, values, means, PALETTE[0], lower, upper)
        yield Chart(caption, [trace], Axis(variable.name), axis)
    else:
        yield Chart(caption, [Trace("points", words.measure, means, labels, PALETTE[0], lower, upper)], axis)
    yield from (*cut, *_notes(table, labels))
    rows = [
        [Figure(label)]
        + [
            figure(
                column[row],
                words.style,
                asking.call("AVG_PROB", var=variable.name, value=value, show=show).formula(),
            )
            for column, show in ((means, None), (lower, "lower"), (upper, "upper"))
        ]
        for row, (label, value) in enumerate(zip(labels, values, strict=True))
    ]
    header = [
        variable.name,
        words.measure,
        *(table.header[table.schema.place(k)] for k in ("lower", "upper")),
    ]
    yield Group("folded", [Heading("The figures", 3), Grid(caption, header, rows)])
    yield bend_buttons(analysis)


def _heat_map(view: View, asking: _Asking) -> Iterator[Block]:
    analysis = asking.analysis
    names = [one.name for one in analysis.predictors]
    across = view.pick("Across", "across", names)
    down = view.pick("Down", "down", [name for name in names if name != across.value])
    yield Group("fields", [across, down])
    pair = (down.value, across.value)
    (side, cut), (top, also_cut) = (first_values(asking.variable(name), _GRID_SIDE) for name in pair)
    scenarios = tuple(product(side, top))
    table = analysis.answer(asking.call("PROB_TABLE", var=(pair,), values=scenarios))
    means = np.array(numbers(table, "mean"))
    known = means[~np.isnan(means)]
    shades = (means - known.min(initial=np.inf)) / (np.ptp(known) if known.size else 1)
    cells = [
        replace(
            figure(mean, analysis.words.style, asking.call("AVG_PROB", var=(pair,), value=(both,)).formula()),
            shade=shade,
        )
        for mean, shade, both in zip(means, shades, scenarios, strict=True)
    ]
    rows = [[figure(one, "value"), *cells[k * len(top) : (k + 1) * len(top)]] for k, one in enumerate(side)]
    caption = f"If {asking.everyone} had this {across.value} (across) and {down.value} (down)"
    yield Grid(caption, [down.value, *(figure(one, "value").text for one in top)], rows)
    yield from cut + also_cut
    yield from _notes(table, [f"({value})" for value in table.column("value")], *INTERVAL_NOTES.values())


def _groups(analysis: Analysis) -> dict[str, str]:
    """The words for each condition that picks one level of a predictor."""
    found = {"": "Everyone"}
    for one in analysis.predictors:
        if one.is_category and len(default_values(one)) <= _MOST_LEVELS:
            conditions = conditions_of(analysis.fit, one.name)
            found |= {where: f"{one.name}: {figure(label, 'value').text}" for label, where in conditions}
    return found


def what_if(view: View) -> Iterator[Block]:
    analysis = view.analysis
    if analysis.fit.options.matched:
        no_probabilities()
    if not analysis.predictors:
        raise LogitError("The model has no predictors to change. Tick some under Columns.")
    outcome, among = outcome_pick(view, analysis.fit), view.pick("Among", "among", _groups(analysis))
    asking = _Asking(analysis, among.value or None, outcome.value if outcome else None)
    yield Group(
        "spread", [Heading(title_of(analysis.fit)), Group("fields", [*filter(None, [outcome]), among])]
    )
    yield Group("card", [Heading("Try a change"), *changes(view, analysis, asking.call)], "change")
    cards = [Group("card", [Heading("Along one predictor"), *or_refusal(_curve(view, asking))])]
    if len(analysis.predictors) > 1:
        cards.append(Group("card", [Heading("Two at once"), *or_refusal(_heat_map(view, asking))]))
    yield Group("halves", cards)
