"""The controls for the outcome: which values are the event, or that every level is modelled."""

from collections.abc import Iterator

import numpy as np

from logit_xl import limits
from logit_xl.app.blocks import Action, Block, Button, Entry, Group, Heading, Paragraph, Tick
from logit_xl.app.profiles import Profile
from logit_xl.app.screens.in_force import InForce
from logit_xl.app.typed_model import TypedModel
from logit_xl.language.scanner import as_typed

_COPIES = "20"


def _events(now: InForce, name: str) -> list[str]:
    """The values that count as the event."""
    if not now.fit:
        return now.options.values("event")
    sample = now.fit.sample
    if not (sample.coding or sample.condition):
        return []
    column = sample.used(name)
    return list(map(column.label, np.unique(column.values[sample.outcome == 1]).tolist()))


def _event_chips(now: InForce, name: str, profile: Profile) -> Iterator[Block]:
    counted, is_binary = _events(now, name), len(profile.values) <= 2
    chips = []
    for label, count in zip(profile.labels, profile.counts, strict=True):
        action = Action("edit", "event", name, [label, None if is_binary else counted])
        if is_binary and label in counted:  # a click must not cost the reader's words
            action = Action("edit", "outcome", name)
        chips.append(Button(label, action, "chip", label in counted, detail=f"{count:,}"))
    yield Paragraph("Which value is the event?" if is_binary else "Which values make the event?", "note")
    yield Group("row", chips, "event")


def _kinds(now: InForce, model: TypedModel, name: str) -> Iterator[Block]:
    profile, families = now.profile(name), {}
    if len(profile.values) <= limits.OUTCOME_LEVELS:
        yield from _event_chips(now, name, profile)
        if len(profile.values) > 2:
            families = {"ordinal": "Every level, in order", "multinomial": "Every level, in no order"}
    elif profile.is_amount:
        least = model.outcome.removeprefix(f"{as_typed(name)} >=").strip() if ">=" in model.outcome else ""
        yield Entry("The event is a value of at least", Action("edit", "threshold", name), least)
    families |= {"gaussian": "Its average"} if profile.is_amount else {}
    if families:
        yield Paragraph("Or model", "note")
        chips = [
            Button(
                words, Action("edit", "family", name, family), "chip", now.options.value("family") == family
            )
            for family, words in families.items()
        ]
        yield Group("row", chips, "family")


def outcome_controls(now: InForce, model: TypedModel) -> Iterator[Block]:
    (name, *others), options = model.outcome_columns, now.options
    yield Heading(f"Outcome: {model.outcome if others else name}")
    if not (others or options.value("trials") or options.value("non-events")):
        yield from _kinds(now, model, name)
    label = Action("edit", "option", "label")
    yield Entry(
        "In your reader’s words", label, options.value("label"), "Optional, such as: left the company"
    )
    is_imputed = bool(options.value("impute"))
    if is_imputed or (now.fit and now.fit.sample.rows_left_out and now.fit.options.allows_imputation):
        action = Action("edit", "option", "impute", _COPIES)
        yield Tick("Keep rows that lack a predictor, by imputing it", action, is_imputed)
