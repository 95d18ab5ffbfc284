"""The screen Columns: a line for each, on which it becomes the outcome or a predictor."""

from collections.abc import Iterator

from logit_xl.app.blocks import Action, Block, Button, Entry, Group, Heading, Paragraph, Tick, notice
from logit_xl.app.model_edits import PREDICTOR
from logit_xl.app.refusals import or_refusal, words_of
from logit_xl.app.screens.column import ROLES, SHAPES, column_controls
from logit_xl.app.screens.in_force import InForce, in_force
from logit_xl.app.screens.outcome import outcome_controls
from logit_xl.app.view import View
from logit_xl.errors import LogitError, counted, listed

_MOST_SHOWN, _FEW = 150, 15


def _tags(now: InForce, name: str) -> list[str]:
    role = now.role(name)
    if role != PREDICTOR or not now.model:
        return [ROLES[role]] if role in now.options.roles.values() else []
    tags = [SHAPES.get(atom.function, "") for atom in now.model.atoms(name) if atom.function]
    partners = now.model.partners(name)
    return [*filter(None, tags), *[f"Interacts with {listed(partners, 3)}"] * bool(partners)]


def _line(view: View, now: InForce, name: str) -> Group:
    is_outcome, is_open = now.is_outcome(name), view.settings.get("column") == name
    try:
        profile = now.profile(name)
        summary, picture = profile.summary, [profile.histogram]
    except LogitError as refusal:
        summary, picture = words_of(refusal), []
    about = [Paragraph(name, "headline"), Paragraph(summary, "note", " · ".join(_tags(now, name)))]
    about += [Paragraph(label, "note")] if (label := now.table.labels.get(name)) else []
    choose = Action("edit", "outcome", name)
    controls: list[Block] = [Button("Outcome", choose, "chip", is_outcome, label=f"Outcome: {name}")]
    if now.model:
        tick = Tick(
            "Predictor", Action("edit", "role", name), now.role(name) == PREDICTOR, f"Predictor: {name}"
        )
        controls += [tick] * (not is_outcome)
        toggle = Action("set", "column", value="" if is_open else name)
        controls.append(Button("More", toggle, "quiet", expanded=is_open, label=f"More: {name}"))
    blocks: list[Block] = [Group("about", about), Group("picture", picture), Group("row", controls)]
    if now.model and is_open:
        blocks.append(Group("panel", or_refusal(column_controls(now, now.model, name))))
    return Group("column chosen" if is_outcome else "column", blocks, name)


def columns(view: View) -> Iterator[Block]:
    _ = view.loaded  # whose refusal has its own buttons
    try:
        now = in_force(view)
    except LogitError as refusal:
        anew = Button("Start the model anew", Action("edit", "anew"))
        yield notice(f"{words_of(refusal)} Correct the text below, or press Undo.", "error", anew)
        return
    if now.model:
        yield Group(
            "card sought", or_refusal(outcome_controls(now, now.model)), f"of {now.model.outcome_columns}"
        )
    head: list[Block] = [Heading("Columns" if now.model else "Which column is the outcome?")]
    if now.model:
        ticks = (("Tick all", True), ("Tick none", False))
        head += [Group("row", [Button(t, Action("edit", "everything", value=v), "quiet") for t, v in ticks])]
    blocks: list[Block] = [Group("spread", head)]
    if not now.model:
        blocks.append(
            Paragraph("It is the thing to explain or predict, such as who left or who agreed.", "note")
        )
    names = list(now.table.names)
    if len(names) > _FEW:
        sought = view.settings.get("find", "")
        blocks.append(Entry("Find a column", Action("set", "find"), sought))
        names = [
            n for n in names if sought.strip().casefold() in f"{n} {now.table.labels.get(n, '')}".casefold()
        ]
    blocks += (_line(view, now, name) for name in names[:_MOST_SHOWN])
    if (more := len(names) - _MOST_SHOWN) > 0:
        blocks.append(Paragraph(f"Find one by name to see any of {counted(more, 'more column')}.", "note"))
    yield Group("card", blocks, "columns")
