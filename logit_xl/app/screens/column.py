"""The controls for one column: its role, its shape, its interactions, its missing values and its order."""

from collections.abc import Iterator

import numpy as np

from logit_xl.app.blocks import Action, Block, Button, Group, Paragraph, Pick
from logit_xl.app.model_edits import LINE, PREDICTOR, UNUSED
from logit_xl.app.profiles import Profile, codes_for, profile_of
from logit_xl.app.screens.in_force import InForce
from logit_xl.app.typed_model import TypedModel

ROLES = {
    PREDICTOR: "Predictor", UNUSED: "Not used", "weights": "Weight", "strata": "Stratum", "psu": "PSU",
    "cluster": "Cluster", "counts": "Count of like cases", "trials": "Number of trials",
    "non-events": "Count of non-events", "matched": "Matched set", "fpc": "Population size",
    "average weights": "Weight for averages only",
}  # fmt: skip
SHAPES = {
    LINE: "Straight line", "spline": "Curve", "log": "Logarithm", "sqrt": "Square root",
    "factor": "Categories", "score": "Score",
}  # fmt: skip
_MOST_VALUES, _AT_EACH_END = 30, 4


def _shape(now: InForce, model: TypedModel, name: str) -> Iterator[Pick]:
    profile, (atom, *more) = now.profile(name), model.atoms(name)
    if now.profile(name, is_ordered=False).is_amount:
        shapes = {function: words for function, words in SHAPES.items() if function != "score"}
        is_category = now.options.values("levels", name) or now.options.values("pool", name)
        function = atom.function or ("factor" if is_category else LINE)
    elif profile.column.scale and len(profile.values) > 2:
        shapes, function = {"": "Categories", "score": "Score: 1, 2, 3…"}, atom.function
    else:
        return
    picked = "typed" if more or atom.power > 1 or function not in shapes else function
    choices = [*shapes.items(), *[("typed", "As typed")] * (picked == "typed")]
    yield Pick("Shape", Action("edit", "shape", name), choices, picked)


def _as_predictor(now: InForce, model: TypedModel, name: str) -> Iterator[Block]:
    yield from _shape(now, model, name)
    taken = (name, *model.partners(name))
    if others := [other for other in now.table.names if other not in taken and now.role(other) == PREDICTOR]:
        choices = [("", "Choose a column"), *zip(others, others, strict=True)]
        yield Pick("Add an interaction with", Action("edit", "interaction", name), choices)


def _offered(profile: Profile) -> list[int]:
    """The places of the values that could be codes: words among numbers, the commonest and the extremes."""
    size, column = len(profile.values), profile.column
    if size <= _MOST_VALUES:
        return list(range(size))
    commonest = np.argsort(-profile.counts, kind="stable")[:_MOST_VALUES].tolist()
    if column.levels is None:
        ends = [*range(_AT_EACH_END), *range(size - _AT_EACH_END, size)]
        return sorted({*ends, *commonest[:_AT_EACH_END]})
    words = [at for at, label in enumerate(profile.labels) if not label[-1].isdigit()]
    return words if 0 < len(words) <= _MOST_VALUES else sorted(commonest)


def _missing(now: InForce, name: str) -> Iterator[Block]:
    """Values that are missing in every column are not offered."""
    profile, codes = profile_of(now.loaded, name, now.options.values("missing")), now.options.codes(name)
    chips = []
    for at in _offered(profile):
        label = profile.column.label(profile.values[at])
        action, is_missing = Action("edit", "missing", name, label), codes_for(now.table, name, codes, label)
        chips.append(Button(label, action, "chip", bool(is_missing), detail=f"{profile.counts[at]:,}"))
    yield Paragraph("Click a value to call it missing", "note")
    yield Group("row struck", chips, "missing")
    if now.options.says_rest_is_real(name) and name in now.assumed_missing:
        yield Paragraph(
            "A word among numbers can only be missing, unless its shape is Categories.", "warning"
        )


def _order(now: InForce, name: str) -> Iterator[Block]:
    profile = now.profile(name)
    if not (profile.column.levels and 1 < len(profile.values) <= _MOST_VALUES):
        return
    levels = []
    for label in profile.labels:
        moves = [
            Button(sign, Action("edit", "order", name, [label, move, profile.labels]), "quiet", label=words)
            for sign, move, words in (("↑", -1, f"Move {label} up"), ("↓", 1, f"Move {label} down"))
        ]
        levels.append(Group("level", [*moves, Paragraph(label)], label))
    reference = ", ".join(now.options.values("reference", name)) or "the first"
    compared = f" The others are compared with {reference}." * (not now.is_outcome(name))
    yield Paragraph(f"The order of the levels, from low to high.{compared}", "note")
    yield Group("levels", levels, "order")


def column_controls(now: InForce, model: TypedModel, name: str) -> Iterator[Block]:
    if not now.is_outcome(name):
        role = Pick("Role", Action("edit", "role", name), list(ROLES.items()), now.role(name))
        yield Group("fields", [role, *(_as_predictor(now, model, name) if role.value == PREDICTOR else ())])
        removals = [
            Button(f"Take out the interaction with {other}", Action("edit", "no_interaction", name, other))
            for other in model.partners(name)
        ]
        yield Group("row", removals, "interactions")
    yield from _missing(now, name)
    yield from _order(now, name)
