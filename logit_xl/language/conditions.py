"""Conditions such as `sex = Female and age >= 65`, for outcomes, subpopulations and `where`."""

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from logit_xl import limits
from logit_xl.arrays import Floats, Mask
from logit_xl.cells.columns import Column
from logit_xl.errors import LogitError, quoted
from logit_xl.language.scanner import Scanner

_OPERATOR = r"==|<>|!=|>=|<=|=>|=<|[=<>≥≤≠]"
_SYNONYMS = {"==": "=", "!=": "<>", "≠": "<>", "≥": ">=", "=>": ">=", "≤": "<=", "=<": "<="}
_ORDERINGS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_JOINT = re.compile(r" (?:and|or) |~|$", re.IGNORECASE)
_MOST_COMPARISONS = 100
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


def _value(scanner: Scanner, ordered: bool) -> str:
    """The text up to the next comparison, so that `Research and Development` needs no quotes."""
    if in_quotes := scanner.take(r"""("[^"]*"|'[^']*'|“[^”]*”)(?= ?$| ?~| and | or )"""):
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
        low = scanner.take(r"(?:(?! and | or )[^~=<>]){1,200} and ")
        if not low:
            raise scanner.error('two ends, as in "age between 25 and 54"')
        high = _value(scanner, ordered=True)
        return [Comparison(column, ">=", low[: -len(" and ")]), Comparison(column, "<=", high)]
    if sign := scanner.take(_OPERATOR):
        sign = _SYNONYMS.get(sign, sign)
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
        if not re.match(_OPERATOR, scanner.rest):  # else the same column, as in `age >= 25 and <= 54`
            column = scanner.header()


def starts_comparison(scanner: Scanner) -> bool:
    return bool(re.match(f"{_OPERATOR}|between ", scanner.rest, re.IGNORECASE))


def parse_condition(text: str, headers: Sequence[str], what: str) -> Condition:
    scanner = Scanner(text, headers, what)
    condition = read_condition(scanner, scanner.header())
    if scanner.rest:
        raise scanner.error('a comparison such as "age >= 65", or "and", or "or"')
    return condition


def _wanted_values(column: Column, text: str) -> list[float]:
    if column.levels is None and re.fullmatch(r"\d+(,\d\d?)+", text) and not np.nansum(column.values % 1):
        text = text.replace(",", ", ")  # among whole numbers, 1,2 is a list
    try:
        return [column.value_of(text)]
    except LogitError:
        choices = re.split(r" or |, ", text, flags=re.IGNORECASE)
        if len(choices) == 1:
            raise
        return [column.value_of(choice) for choice in choices]


def named_values(condition: Condition, column: Column) -> set[float]:
    """The values that the condition compares this column with."""
    own = (part for part in condition.comparisons if part.column == column.name)
    return {value for part in own for value in _wanted_values(column, part.value)}


def _holds(comparison: Comparison, column: Column, values: Floats) -> Mask:
    if not comparison.is_ordered:
        return np.isin(values, _wanted_values(column, comparison.value), invert=comparison.operator == "<>")
    if column.levels is None:
        return _ORDERINGS[comparison.operator](values, column.value_of(comparison.value))
    raise LogitError(
        f"Column {quoted(column.name)} holds text, which has no order, so {comparison.operator} cannot "
        f"be used. Name the levels, as in {column.name} = {' or '.join(column.levels[-2:])}.",
        column=column.name,
    )


def _refuse_renumbered(comparison: Comparison, column: Column, by_code: Mapping[float, float]) -> None:
    """Refuse a comparison that picks some rows by their codes and others by the numbers in their labels."""
    codes, labels = np.array(list(by_code.items())).T
    for at in np.flatnonzero(_holds(comparison, column, codes) != _holds(comparison, column, labels))[:1]:
        raise LogitError(
            f"{comparison} would compare the file's codes, but in {quoted(column.name)} the code "
            f"{column.label(codes[at])} is labelled {quoted(column.label(labels[at]))}. To compare on the "
            f"labelled scale, leave out --codes-of {column.name}, or --codes."
        )


def _compare(comparison: Comparison, column: Column) -> Floats:
    if column.renumbered and column.renumbered.is_complete:  # else the codes are the only scale there is
        _refuse_renumbered(comparison, column, column.renumbered.labels)
    return np.where(np.isnan(column.values), _UNKNOWN, _holds(comparison, column, column.values))


def evaluate(condition: Condition, column: Callable[[str], Column]) -> Floats:
    """1 where it holds, 0 where it does not, and NaN where a missing value leaves that open."""

    def all_of(parts: Sequence[Comparison]) -> Floats:
        return reduce(np.minimum, (_compare(part, column(part.column)) for part in parts))

    truth = reduce(np.maximum, map(all_of, condition.alternatives))
    return np.where(truth == _UNKNOWN, np.nan, truth)
