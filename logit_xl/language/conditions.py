"""Conditions such as `sex = Female and age >= 65`, for outcomes, subpopulations and `where`."""

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from logit_xl import limits
from logit_xl.arrays import Floats
from logit_xl.cells.bands import sides_of
from logit_xl.cells.columns import Column
from logit_xl.cells.scales import Basis, Scale, answers_among
from logit_xl.cells.words import level_key
from logit_xl.choices import Choice, ForCommand, typed_option
from logit_xl.errors import LogitError, Question, quoted
from logit_xl.language.scanner import Scanner

_OPERATOR = r"==|<>|!=|>=|<=|=>|=<|[=<>≥≤≠]|at least |at most "
_SYNONYMS = {"==": "=", "!=": "<>", "≠": "<>", "≥": ">=", "=>": ">=", "≤": "<=", "=<": "<="}
_SYNONYMS |= {"at least ": ">=", "at most ": "<="}
_IN_QUOTES = r"""(?:"[^"]*"|'[^']*'|“[^”]*”)"""
_ORDERINGS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_JOINT = re.compile(r" (?:and|or) |~|$", re.IGNORECASE)
_LIST_JOINT = re.compile(r" or |, ", re.IGNORECASE)
_MOST_COMPARISONS = 100
_MOST_LISTED = 30  # levels
_UNKNOWN = 0.5  # between false and true, so that `and` is the minimum and `or` the maximum


@dataclass(frozen=True)
class Comparison:
    column: str
    operator: str
    value: str

    @property
    def is_ordered(self) -> bool:
        return self.operator in _ORDERINGS

    def __str__(self) -> str:
        return f"{self.column} {self.operator} {self.value}"


@dataclass(frozen=True)
class Condition:
    """True when all the comparisons of any one alternative hold: `and` binds tighter than `or`."""

    alternatives: tuple[tuple[Comparison, ...], ...]

    @property
    def comparisons(self) -> list[Comparison]:
        return [part for parts in self.alternatives for part in parts]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(part.column for part in self.comparisons))

    def __str__(self) -> str:
        return " or ".join(" and ".join(map(str, parts)) for parts in self.alternatives)


def typed_value(label: str) -> str:
    """A level as it can safely be written in a condition."""
    if not re.search(r"""[~=<>"'“]| and | or """, label, re.IGNORECASE):
        return label
    return f"“{label}”" if '"' in label else f'"{label}"'


def _value(scanner: Scanner, ordered: bool) -> str:
    """The text up to the next comparison, so that `Research and Development` needs no quotes."""
    if in_quotes := scanner.take(rf"{_IN_QUOTES}(?= ?$| ?~| and | or )"):
        return in_quotes[1:-1]
    start = scanner.at
    for joint in _JOINT.finditer(scanner.text, start):
        scanner.at = joint.end()
        if (
            joint[0] in ("", "~")
            or scanner.known_header()
            or (ordered and scanner.take(_OPERATOR))
            or scanner.take(r"(?:(?! and | or )[^~=<>]){1,200}[=<>]")
        ):
            scanner.at = joint.start()
            break
    value = scanner.text[start : scanner.at].strip()
    if not value:
        raise scanner.error("a value to compare with")
    return value


def _comparisons(scanner: Scanner, column: str) -> list[Comparison]:
    """What follows a column's name. `between` includes both its ends."""
    if scanner.take("between "):
        in_quotes = scanner.take(f"{_IN_QUOTES}(?= and )")
        low = in_quotes[1:-1] if in_quotes else scanner.take(r"(?:<=?)?(?:(?! and )[^~=<>]){1,200}(?= and )")
        if not (low and scanner.take("and ")):
            raise scanner.error('two ends, as in "age between 25 and 54"')
        high = _value(scanner, ordered=True)
        return [Comparison(column, ">=", low), Comparison(column, "<=", high)]
    if sign := scanner.take(_OPERATOR):
        sign = _SYNONYMS.get(sign.lower(), sign)
        return [Comparison(column, sign, _value(scanner, ordered=sign in _ORDERINGS))]
    return [Comparison(column, "=", "Yes")]


def read_condition(scanner: Scanner, first_column: str) -> Condition:
    """Read on from a column name that has just been read. A name alone means that it is yes, or 1."""
    alternatives: list[list[Comparison]] = [[]]
    column = first_column
    while True:
        alternatives[-1] += _comparisons(scanner, column)
        limits.require(sum(map(len, alternatives)), _MOST_COMPARISONS, "comparisons", "Add a column for it.")
        if scanner.take("or "):
            alternatives.append([])
        elif not scanner.take("and "):
            return Condition(tuple(map(tuple, alternatives)))
        # A sign alone carries on with the same column, as in `age >= 25 and <= 54`.
        if not re.match(_OPERATOR, scanner.rest, re.IGNORECASE):
            column = scanner.header()


def starts_comparison(scanner: Scanner) -> bool:
    return bool(re.match(f"{_OPERATOR}|between ", scanner.rest, re.IGNORECASE))


def parse_condition(text: str, headers: Sequence[str], what: str) -> Condition:
    scanner = Scanner(text, headers, what)
    condition = read_condition(scanner, scanner.header())
    if scanner.rest:
        raise scanner.error('a comparison such as "age >= 65", or "and", or "or"')
    return condition


def parse_values(text: str, name: str) -> Condition:
    """A condition on one column, typed without its name: `Bus or Train`, `at least Agree`."""
    scanner = Scanner(text, (), "outcome")
    if not starts_comparison(scanner):
        return Condition(((Comparison(name, "=", text),),))
    condition = read_condition(scanner, name)
    if scanner.rest:
        raise scanner.error('one comparison, such as "at least Agree"')
    return condition


def _wanted_values(column: Column, text: str) -> list[float]:
    if column.levels is None and re.fullmatch(r"\d+(,\d\d?)+", text) and not np.nansum(column.values % 1):
        text = text.replace(",", ", ")  # among whole numbers, 1,2 is a list
    try:
        return [column.value_of(text)]
    except LogitError:
        choices = _LIST_JOINT.split(text)
        if len(choices) == 1:
            raise
        return [column.value_of(choice) for choice in choices]


def named_values(condition: Condition, column: Column) -> set[float]:
    """The values that the condition compares this column with."""
    own = (part for part in condition.comparisons if part.column == column.name)
    named = (part for part in own if not (part.is_ordered and column.scale) or column.has_level(part.value))
    return {value for part in named for value in _wanted_values(column, part.value)}


def without_order(column: Column, use: str, otherwise: str = "") -> LogitError:
    """The refusal of something that needs the levels in order."""
    if column.pooled:
        problem = f"Pooled levels have no order, so {use} cannot be used. Take out pool({column.name})."
        return LogitError(problem, column=column.name)
    levels = column.levels or ()
    cause = (
        f"Column {quoted(column.name)} holds text, which has no order, so {use} cannot be used.{otherwise}"
    )
    if len(levels) > _MOST_LISTED or len(answers_among(levels)) < 2:
        return LogitError(cause, column=column.name)
    meaning = "give it one, with the levels rearranged from low to high"
    listing = Choice(
        options=typed_option("levels", *levels, column=column.name), meaning=meaning, is_draft=True
    )
    return Question(cause, listing, column=column.name)


def _threshold(comparison: Comparison, column: Column, scale: Scale) -> float:
    """The place on the scale to compare with: a level's, or that of a number which falls between bands."""
    text, with_higher = comparison.value, comparison.operator in (">=", "<")
    is_amount = scale.basis is Basis.BANDS and not column.has_level(text)
    if not (sides := is_amount and sides_of(scale.points, text, with_higher)):
        return column.rank_of(text)
    if split := next((band for band, side in sides.items() if not side), None):
        raise LogitError(
            f"{comparison} would split the band {quoted(split)}. Compare with a band, as in "
            f"{replace(comparison, value=split)}.",
            column=column.name,
        )
    return sum(side < 0 for side in sides.values()) - 0.5


def _holds(comparison: Comparison, column: Column, values: Floats) -> Floats:
    """Whether it holds of each value. That is unknown of a missing one, and of a level off the scale."""
    sign, text = comparison.operator, comparison.value
    if not comparison.is_ordered:
        holds = np.isin(values, _wanted_values(column, text), invert=sign == "<>")
    elif column.levels is None:
        holds = _ORDERINGS[sign](values, column.value_of(text))
    elif column.scale:
        values = column.ranked(values)
        holds = _ORDERINGS[sign](values, _threshold(comparison, column, column.scale))
    else:
        own = [column.label(column.value_of(text))] if column.has_level(text) else []
        example = " or ".join(list(dict.fromkeys([*own, *column.levels]))[:2])
        raise without_order(column, sign, f" Name the levels, as in {column.name} = {example}.")
    return np.where(np.isnan(values), _UNKNOWN, holds)


def _refuse_renumbered(comparison: Comparison, column: Column, by_code: Mapping[float, float]) -> None:
    """Refuse a comparison that picks some rows by their codes and others by the numbers in their labels."""
    codes, labels = np.array(list(by_code.items())).T
    for at in np.flatnonzero(_holds(comparison, column, codes) != _holds(comparison, column, labels))[:1]:
        raise LogitError(
            f"{comparison} would compare the file's codes, but in {quoted(column.name)} the code "
            f"{column.label(codes[at])} is labelled {quoted(column.label(labels[at]))}. To compare on the "
            "labelled scale, read the labels",
            ForCommand(f": leave out --codes-of {column.name}, or --codes"),
            ".",
        )


def _compare(comparison: Comparison, column: Column) -> Floats:
    if column.renumbered and column.renumbered.is_complete:  # else the codes are the only scale there is
        _refuse_renumbered(comparison, column, column.renumbered.labels)
    return _holds(comparison, column, column.values)


def _names_pool(comparison: Comparison, column: Column) -> bool:
    """Whether it names the level into which this column's rare ones were pooled."""
    if comparison.is_ordered or not column.levels or comparison.column != column.name:
        return False
    text = comparison.value
    named = [text] if column.has_level(text) else _LIST_JOINT.split(text)
    return level_key(column.levels[-1]) in map(level_key, named)


def evaluate(condition: Condition, column: Callable[[str], Column], pooled: Sequence[Column] = ()) -> Floats:
    """1 where it holds, 0 where it does not, and NaN where a missing value leaves that open.

    In the `pooled` columns, Other means all that it took in, while a rare level still means only itself.
    """

    def truth_of(part: Comparison) -> Floats:
        return _compare(part, next((one for one in pooled if _names_pool(part, one)), column(part.column)))

    def all_of(parts: Sequence[Comparison]) -> Floats:
        return reduce(np.minimum, map(truth_of, parts))

    truth = reduce(np.maximum, map(all_of, condition.alternatives))
    return np.where(truth == _UNKNOWN, np.nan, truth)
