"""What a scenario does to one variable: a value, or a change in words such as `up 10%`."""

import re
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from logit_xl.cells.columns import Column
from logit_xl.cells.raw import is_blank, plain_cell
from logit_xl.cells.words import name_key, tidy
from logit_xl.errors import LogitError, quoted

_CHANGE = re.compile(r"(up|down|at least|at most)(?: by)? ?(?=[^a-z])(.+)")

# What a value is compared with. It decides what a dummy's 0 does to the other dummies of its set.
Against: TypeAlias = Literal["nothing", "levels", "observed"]


@dataclass(frozen=True)
class Change:
    kind: Literal["set", "times", "plus", "at least", "at most", "observed"]
    amount: float = 0.0
    against: Against = "nothing"

    def apply(self, observed: Any) -> Any:
        """The new values: one number when they are the same for everyone."""
        match self.kind:
            case "set":
                return self.amount
            case "times":
                return observed * self.amount
            case "plus":
                return observed + self.amount
            case "at least":
                return np.maximum(observed, self.amount)
            case "at most":
                return np.minimum(observed, self.amount)
        return observed

    def typed(self, column: Column) -> str | float:
        """What a user would type for this change."""
        match self.kind:
            case "set":
                return column.shown(self.amount)
            case "times":
                return f"{'up' if self.amount >= 1 else 'down'} {100 * abs(self.amount - 1):.12g}%"
            case "plus":
                return f"{'up' if self.amount >= 0 else 'down'} {abs(self.amount):.15g}"
            case "at least" | "at most":
                return f"{self.kind} {self.amount:.15g}"
        return "observed"


def parse_change(typed: Any, column: Column) -> Change:
    cell = plain_cell(typed)
    if is_blank(cell):
        raise LogitError(f"The value for {quoted(column.name)} is blank. Type a number or a level.")
    if not isinstance(cell, str) or column.has_level(cell):
        return Change("set", column.value_of(cell))
    if name_key(cell) in ("observed", "as observed"):
        return Change("observed")
    found = _CHANGE.fullmatch(name_key(cell))
    if column.levels is None and not found and re.fullmatch(r"\+.*|-.*%", tidy(cell)):
        raise LogitError(
            f"The value {quoted(cell)} for {quoted(column.name)} could be a number or a change. "
            'Write a change in words, such as "up 10%" or "down 2".'
        )
    if column.levels is None and re.match("[<>≤≥]", tidy(cell)):
        raise LogitError(
            f"The value {quoted(cell)} for {quoted(column.name)} is a comparison. For a floor or a ceiling, "
            'write "at least 15" or "at most 40". To pick rows, put a condition in the argument where.'
        )
    if column.levels is not None or not found:
        return Change("set", column.value_of(cell))
    word, amount = found[1], column.value_of(found[2])
    if word in ("at least", "at most"):
        return Change("at least" if word == "at least" else "at most", amount)
    signed = amount if word == "up" else -amount
    if not found[2].endswith("%"):
        return Change("plus", signed)
    if signed < -1:
        raise LogitError(f"Column {quoted(column.name)} cannot go down by more than 100%.")
    return Change("times", 1 + signed)
