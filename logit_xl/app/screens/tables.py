"""The screen Tables: those for a paper, and those for a statistician."""

from collections.abc import Iterator

from logit_xl.app.analysis import call
from logit_xl.app.blocks import Action, Block, Button, Group, Heading, Paragraph
from logit_xl.app.figures import whole_table
from logit_xl.app.refusals import or_refusal
from logit_xl.app.view import View
from logit_xl.tables.schemas import Topic

_TABLES = {
    "Table 1": ("Characteristics of the sample", call("LOGIT_DESCRIBE", show="printed")),
    "Table 2": ("Crude and adjusted results", call("LOGIT_ODDS", show="printed")),
    "Probabilities": ("With each value set for everyone in turn", call("PROB_TABLE")),
    "Effects": ("Average marginal effects", call("AVG_EFFECT")),
    "Coefficients": ("The model’s coefficients", call("LOGIT_FIT")),
    "Fit": ("How well the model fits these rows", call("LOGIT_STATS")),
    "Methods": ("Notes on the model", call("LOGIT_NOTES")),
}


def tables(view: View) -> Iterator[Block]:
    analysis, name = view.analysis, view.chosen("table", list(_TABLES))
    yield Group(
        "row", [Button(one, Action("set", "table", value=one), "chip", one == name) for one in _TABLES]
    )
    caption, asked = _TABLES[name]
    blocks: list[Block] = [Heading(name)]
    if name == "Methods":
        told = analysis.answer(call("LOGIT_EXPLAIN"))
        blocks.append(Paragraph(told.column("text")[list(told.column("topic")).index(Topic.METHODS.value)]))
    yield Group("card", blocks + or_refusal(whole_table(caption, analysis, asked)))
