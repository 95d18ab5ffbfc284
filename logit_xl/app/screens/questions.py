"""The screen Questions: each suggestion that was taken, with the other answers as buttons."""

from collections.abc import Iterator

from logit_xl.app.blocks import Action, Block, Button, Group, Heading, Paragraph
from logit_xl.app.refusals import choice_button
from logit_xl.app.view import View

_ABOUT = "Your data could be read in more than one way here. Leave each as it is, or click another answer."
_NONE = "Nothing is assumed. Any answers that you gave are in the model and options, and Undo takes one back."


def questions(view: View) -> Iterator[Block]:
    assumptions = view.analysis.settled.assumptions
    yield Heading("What we assumed")
    yield Paragraph(_ABOUT if assumptions else _NONE, "note")
    for one in assumptions:
        others = [choice_button(choice) for choice in one.question.choices if not choice.suggested]
        told = [Paragraph(str(one), "headline"), Paragraph(one.cause)]
        told.append(Paragraph(one.taken.added, "note", "In a formula:"))
        yield Group("card", [*told, Group("row", others)], one.taken.added)
    yield Group("row", [Button("See the answer", Action("go", "summary"), "main")])
