"""The sentences that say which other columns a result moved, and which helper columns a model has."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from logit_xl.derived.helpers import Move
from logit_xl.derived.search import helpers_of
from logit_xl.errors import NotEstimableError, listed, quoted
from logit_xl.fitting.models import Model
from logit_xl.scenarios.following import Following
from logit_xl.scenarios.profiles import following_slope
from logit_xl.scenarios.refusals import describe, label, names
from logit_xl.scenarios.scenario import Group, Scenario, following
from logit_xl.terms.specification import Variable


def _held(fit: Model, arms: Sequence[Following]) -> Iterator[str]:
    """Clauses on the siblings held. One held in only some arms is named with the flag that holds it."""
    groups: dict[str, dict[str, None]] = {}
    for arm in arms:
        for sibling, (flag, level) in arm.held.items():
            words = f"held at {label(fit, sibling, arm.values[sibling])}"
            if not all(
                sibling in other.held and other.values[sibling] == arm.values[sibling] for other in arms
            ):
                words += f" only when {quoted(flag)} is set to {label(fit, flag, level)}"
            elif len(arms) > 1:
                words += " in both" if len(arms) == 2 else " throughout"
            groups.setdefault(words, {})[sibling] = None
    for words, siblings in groups.items():
        yield f"{names(siblings)} {'is' if len(siblings) == 1 else 'are'} {words}"


def _moved(fit: Model, move: Move, with_values: bool) -> str:
    if not with_values:  # a median is somebody's own value
        return f"{quoted(move.source)} moves with {names(move.bands)}"
    bands = listed(f"{quoted(name)} is {label(fit, name, level)}" for name, level in move.bands.items())
    value = label(fit, move.source, move.value)
    if move.is_fixed:
        return f"{quoted(move.source)} becomes {value} where {bands}"
    who = helpers_of(fit).bands[move.source][0].movers  # a gate comes before any band
    return f"{quoted(move.source)} becomes {value}, the median where {bands}, for {who}"


def _sentence(fit: Model, arms: Sequence[Following], with_values: bool) -> str:
    followed = dict.fromkeys(name for arm in arms for name in arm.followed)
    parts = [f"{names(followed)} {'follows' if len(followed) == 1 else 'follow'}"] if followed else []
    moves = (_moved(fit, move, with_values) for arm in arms for move in arm.moves)
    parts += [*_held(fit, arms), *dict.fromkeys(moves)]
    return f"{'; '.join(parts)}." if parts else ""


def following_note(fit: Model, scenarios: Sequence[Scenario], group: Group, with_values: bool = True) -> str:
    """Which columns these scenarios move besides their own. Empty if none does, or if one is refused."""
    try:
        arms = [following(fit, one, group) for one in scenarios] if helpers_of(fit) else []
        return _sentence(fit, arms, with_values)
    except NotEstimableError:
        return ""


def slope_note(fit: Model, variable: Variable, group: Group, with_values: bool = True) -> str:
    """Which columns follow a variable in its average slope. Empty if none does, or if it is refused."""
    try:
        return _sentence(fit, [following_slope(fit, variable, group)], with_values) if helpers_of(fit) else ""
    except NotEstimableError:
        return ""


def _sets(links: Iterable[tuple[tuple[str, float], tuple[str, float]]]) -> list[list[tuple[str, float]]]:
    """Groups in which every two are linked, which between them hold every link."""
    pairs = dict.fromkeys(pair for first, second in links for pair in ((first, second), (second, first)))
    members = list(dict.fromkeys(first for first, _ in pairs))
    groups: list[list[tuple[str, float]]] = []
    for first, second in pairs:
        if not any(first in group and second in group for group in groups):
            groups.append(group := [first, second])
            group.extend(one for one in members if all((one, other) in pairs for other in group))
    return groups


def _set_notes(fit: Model, certain: bool) -> Iterator[str]:
    variables = fit.variables
    links = [
        ((one.flag, one.on), (one.sibling, next(x for x in variables[one.sibling].span if x != one.off)))
        for one in helpers_of(fit).exclusions
        if one.certain == certain
    ]
    for group in _sets(links):
        members = listed((f"{quoted(name)} = {label(fit, name, level)}" for name, level in group), most=30)
        yield f"No row has {'both' if len(group) == 2 else 'two of'} {members}" + (
            ", so they act as one set of dummies: setting one of these values rules out the rest, and a"
            " comparison of one column's two values rules them out in both."
            if certain
            else ". They may be one set of dummies, so a scenario that sets one must name the others."
        )


def helper_notes(fit: Model) -> Iterator[str]:
    """LOGIT_NOTES' lines: one for each helper column, and one for each set of dummies."""
    helpers = helpers_of(fit)
    for rule in helpers.rules:
        if not rule.certain:
            yield f"{describe(rule)}, so scenarios that change only one of them are refused."
        elif constraint := rule.constraint(partial(label, fit, rule.helper)):
            yield f"{constraint}, and scenarios keep it so."
        elif rule.helper in helpers.leading:
            yield (
                f"{describe(rule)}, and each follows the other. Those whom a scenario moves to another group"
                f" take that group's median {quoted(rule.names[0])}."
            )
        else:
            yield f"{describe(rule)}, so it follows in every scenario."
    yield from _set_notes(fit, certain=True)
    yield from _set_notes(fit, certain=False)
