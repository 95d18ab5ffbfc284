"""What a scenario does to one variable: a value, or a change in words such as `up 10%`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from logit_xl.cells.columns import Column
from logit_xl.cells.raw import is_blank, plain_cell
from logit_xl.cells.words import name_key, tidy
from logit_xl.errors import LogitError, quoted
from logit_xl.language.conditions import without_order

_CHANGE = re.compile(r"(up|down|at least|at most)(?: by)? ?(?=[^a-z])(.+)")
_STEPS = re.compile(r" ?(\d{1,3}|one|a)(?: (?:level|step|point|band)s?)?")

# What a value is compared with. It decides what a dummy's 0 does to the other dummies of its set.
Against: TypeAlias = Literal["nothing", "levels", "observed"]


@dataclass(frozen=True)
class Change:
    kind: Literal["set", "times", "plus", "at least", "at most", "levels", "observed"]
    amount: float = 0.0
    against: Against = "nothing"
    moves: tuple[float, ...] = ()  # for "levels": what each level becomes, and the words that said so
    words: str = ""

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
            case "levels":
                return np.take(self.moves, np.asarray(observed, dtype=int))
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
        return self.words or "observed"


def is_change(typed: Any) -> bool:
    """Whether a cell reads as a change in words."""
    return isinstance(typed, str) and bool(_CHANGE.fullmatch(name_key(typed)))


def _along_scale(typed: str, word: str, rest: str, column: Column, levels: Sequence[float]) -> Change:
    """A move among ordered levels. It stops at the ends of those in use, and leaves any off the scale."""
    if not column.scale:
        raise without_order(column, quoted(typed), " Name a level.")
    ranks = column.ranked(np.array(levels))
    own = {rank: level for rank, level in zip(ranks.tolist(), levels, strict=True) if not np.isnan(rank)}
    if word == "at least":
        targets = np.maximum(list(own), np.ceil(column.rank_of(rest.strip())))
    elif word == "at most":
        targets = np.minimum(list(own), np.floor(column.rank_of(rest.strip())))
    elif found := _STEPS.fullmatch(rest):
        steps = (int(found[1]) if found[1].isdigit() else 1) * (1 if word == "up" else -1)
        targets = np.clip(np.add(list(own), steps), min(own, default=0), max(own, default=0))
    else:
        raise LogitError(f'Column {quoted(column.name)} moves by whole levels, as in "{word} 1".')
    moves = list(map(float, range(len(column.ranks))))
    for level, target in zip(own.values(), targets.tolist(), strict=True):
        if target not in own:
            raise LogitError(
                f"{quoted(typed)} would move {quoted(column.label(level))} in {quoted(column.name)} to a "
                "level that none of the rows used has. Name a level instead."
            )
        moves[int(level)] = own[target]
    return Change("levels", moves=tuple(moves), words=tidy(typed))


def parse_change(typed: Any, column: Column, levels: Sequence[float] | None = None) -> Change:
    """The change that was typed. `levels` has those that a category takes in the model."""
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
    if found and column.levels is not None and levels:
        return _along_scale(cell, found[1], found[2], column, levels)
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
