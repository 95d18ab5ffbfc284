"""What the user is told when helper columns or sibling dummies cannot follow a scenario."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain

from logit_xl.choices import formula_string
from logit_xl.derived.helpers import Unsettled
from logit_xl.derived.rules import Rule
from logit_xl.derived.search import helpers_of
from logit_xl.errors import NotEstimableError, UnsettledError, listed, quoted
from logit_xl.fitting.models import Fit, Model
from logit_xl.language.changes import Change
from logit_xl.language.model import Term

_NAME_ALL = 'name them all in var, with a value or "observed" for each'


def names(columns: Iterable[str]) -> str:
    return listed(map(quoted, columns))


def describe(rule: Rule) -> str:
    """The rule in words, such as: "age2" is a square of "age"."""
    verb = "is" if rule.certain else "looks like it may be"
    return f"{quoted(rule.helper)} {verb} {rule.words} {names(rule.names)}"


def label(fit: Model, name: str, level: float) -> str:
    """A value as it reads in a sentence."""
    column = fit.variables[name].column
    return quoted(column.label(level)) if column.levels else column.label(level)


def _overruling(fit: Model, rule: Rule) -> str:
    if not isinstance(fit, Fit) or not rule.term():
        return f"To go on, {_NAME_ALL}; or use fewer of them."

    def rewritten(term: Term) -> Term:
        return tuple(chain.from_iterable(rule.term() if a.column == rule.helper else [a] for a in term))

    terms = tuple(dict.fromkeys(map(rewritten, fit.specification.terms)))
    return f'If it is, type the model as "{replace(fit.formula, terms=terms)}". If not, {_NAME_ALL}.'


def cannot_change_alone(fit: Model, rule: Rule) -> NotEstimableError:
    advice = f"Set {names(rule.names)} instead, or {_NAME_ALL}." if rule.certain else _overruling(fit, rule)
    return NotEstimableError(f"Column {describe(rule)}, so it cannot change alone. {advice}")


def would_have_to_change(fit: Model, rule: Rule) -> NotEstimableError:
    return NotEstimableError(
        f"Column {describe(rule)}, and would have to change too. {_overruling(fit, rule)}"
    )


def not_settled(rule: Rule) -> UnsettledError:
    return UnsettledError(
        f"Column {describe(rule)}, and the data do not show how they go together at this value. "
        f"To go on, {_NAME_ALL}."
    )


def never_together(fit: Model, levels: Mapping[str, float]) -> NotEstimableError:
    both = " and ".join(f"{quoted(name)} at {label(fit, name, level)}" for name, level in levels.items())
    return NotEstimableError(f"No row has {both}, so this scenario describes nobody. Change one of them.")


def pulled_both_ways(sibling: str, first: str, second: str) -> NotEstimableError:
    return NotEstimableError(
        f"Here {quoted(first)} and {quoted(second)} need different values of {quoted(sibling)}. "
        f"To go on, {_NAME_ALL}."
    )


def _array(cells: Iterable[str | float]) -> str:
    """An array constant to paste into a formula, so nothing in it is cut short."""
    texts = (formula_string(" ".join(c.split())) if isinstance(c, str) else f"{c:.15g}" for c in cells)
    return "{" + ", ".join(texts) + "}"


def unsettled_siblings(
    fit: Model, named: Mapping[str, Change], left: Mapping[str, tuple[str, Unsettled]]
) -> NotEstimableError:
    """The refusal for siblings that are `left`, each with the flag and the reason that leave it open."""
    helpers, variables = helpers_of(fit), fit.variables
    flag, reason = next(iter(left.values()))
    together = names([flag, *(name for name, cause in left.items() if cause == (flag, reason))])
    if reason is Unsettled.NOBODY:
        return NotEstimableError(
            f"Columns {together} are one set of dummies, and no row has them all off. Name in var the one "
            "to turn on instead; or leave one out of the model, to be the reference."
        )
    flags = [cause for cause, _ in left.values()]
    off = {one.sibling: one.off for cause in flags for one in helpers.by_flag[cause]}
    off |= {name: value for cause in flags for name, value in helpers.held_in_comparison(cause).items()}
    # A sibling that is named may have siblings of its own, which would raise the question again.
    further = {one.sibling: None for name in left for one in helpers.by_flag.get(name, ())}
    further |= {other: None for name in left for other in helpers.held_in_comparison(name)}
    rest = [name for name in further if name not in left and name not in named]
    typed = [change.typed(variables[name].column) for name, change in named.items()]
    held = [variables[name].shown(off[name]) for name in left]
    start = (
        f"Columns {together} look like they may be one set of dummies."
        if reason is Unsettled.DOUBTFUL
        else f"Columns {together} are one set of dummies, so this value of {quoted(flag)} can be read"
        " in two ways."
    )
    return NotEstimableError(
        f"{start} Give var as {_array([*named, *left, *rest])}, with the values"
        f" {_array([*typed, *held, *['observed'] * len(rest)])} to set the others too, or"
        f" {_array([*typed, *['observed'] * (len(left) + len(rest))])} to leave them as they are."
    )
