"""The screen Subgroups: one comparison within each group, and the test that the groups differ."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from logit_xl.app.analysis import call
from logit_xl.app.blocks import Action, Axis, Block, Button, Chart, Group, Heading, Paragraph, Trace, notice
from logit_xl.app.figures import figure, footer, gap_name, grid, numbers, outcome_pick
from logit_xl.app.view import View
from logit_xl.errors import LogitError
from logit_xl.estimands.defaults import compared_values
from logit_xl.scenarios.interactions import interacting_pairs
from logit_xl.tables.vocabulary import level_of
from logit_xl.workbooks.report.subgroups import HOW_TO_READ
from logit_xl.workbooks.report.titles import title_of
from logit_xl.workbooks.styles import PALETTE

_KEYS = ("group", "estimate", "lower", "upper", "p", "before", "after", "cases", "note")
_GAPS = ("estimate", "lower", "upper")
_NO_INTERACTION = (
    "The model has no interaction of these two, so it cannot say whether the effect differs between groups."
)


def subgroups(view: View) -> Iterator[Block]:
    analysis = view.analysis
    fit, words, pairs = analysis.fit, analysis.words, interacting_pairs(analysis.fit)
    if len(analysis.predictors) < 2:
        raise LogitError("Subgroups need two predictors: one to change, and one to make the groups.")
    paired = {name for pair in pairs for name in pair}
    names = [one.name for one in sorted(analysis.predictors, key=lambda one: one.name not in paired)]
    var = view.pick("The effect of", "effect of", names)
    partners = {name for pair in pairs if var.value in pair for name in pair}
    others = [name for name in names if name != var.value]
    others.sort(key=lambda name: (name not in partners, not fit.variables[name].is_category))
    by, outcome = view.pick("In each group of", "by", others), outcome_pick(view, fit)
    variable = fit.variables[var.value]
    start, *ends = map(variable.shown, compared_values(variable))
    shown = {f"{figure(end, 'value').text} against {figure(start, 'value').text}": end for end in ends}
    to = view.pick("Comparing", "comparing", list(shown))
    yield Heading("Does the effect differ between groups?")
    yield Paragraph(title_of(fit), "note")
    yield Group("fields", [var, to, by, *filter(None, [outcome])])
    if by.value not in partners:
        add = Button("Add the interaction", Action("edit", "interaction", var.value, by.value), "main")
        yield notice(_NO_INTERACTION, "note", add)
        return
    asked = call(
        "PROB_SUBGROUPS", var=var.value, from_value=start, to_value=shown[to.value], by=by.value,
        outcome=outcome and outcome.value,
    )  # fmt: skip
    table = analysis.answer(asked)
    count = list(table.column("where")).index("") + 1  # the groups, and then everyone
    labels = [figure(label, "value").text for label in table.column("group")[:count]]
    gaps, lower, upper = (np.array(numbers(table, key)[:count]) * words.difference_factor for key in _GAPS)
    trace = Trace(
        "points", words.difference, gaps.tolist(), labels, PALETTE[0], lower.tolist(), upper.tolist()
    )
    caption = f"{var.value}: {to.value}, with its {level_of(fit)}% interval"
    below = range(count, len(table.column("group")))
    tests = grid("Whether the groups differ", table, asked, ("group", "p", "note"), below)
    each = grid("Each group", table, asked, _KEYS, range(count), words, _GAPS)
    at = {key: table.header[table.schema.place(key)] for key in ("estimate", "before", "after")}
    headers = {at["estimate"]: gap_name(words)}
    headers |= {
        at[key]: f"If {figure(one, 'value').text}"
        for key, one in (("before", start), ("after", shown[to.value]))
    }
    blocks: list[Block] = [
        Chart(caption, [trace], Axis(gap_name(words), from_zero=True)),
        replace(each, header=[headers.get(text, text) for text in each.header]),
        replace(tests, header=["Test", *tests.header[1:]]),
        Paragraph(HOW_TO_READ, "note"),
    ]
    yield Group("card", [*blocks, *footer(table)])
