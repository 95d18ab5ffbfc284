"""Gives a renamed column of the new data the workbook's header, which its models and formulas know."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import product
from typing import NamedTuple, TypeVar

from logit_xl.cells.names import Names
from logit_xl.cells.table import Table
from logit_xl.cells.values import Cell, Grid
from logit_xl.cells.words import name_key, tidy
from logit_xl.choices import Flags, ForCommand
from logit_xl.errors import LogitError, Part, listed, quoted, suggestion

_SAMPLE = 500  # rows that show what a column holds
_LIKELY = 0.6
_ANY_ANSWER = {"yes", "no", "y", "n", "true", "false"}  # two columns that share these need not be one

Held = TypeVar("Held")


class Rename(NamedTuple):
    old: str  # in the workbook
    new: str  # in the data


def read_renames(texts: Iterable[str], header: Sequence[str], data: Table) -> list[Rename]:
    """Each `Old=New`, or `New=Old` if only that order fits. A header may itself hold an equals sign."""
    known = {name_key(name): tidy(name) for name in header}
    renames: list[Rename] = []
    for text in texts:
        splits = [(text[: sign.start()], text[sign.end() :]) for sign in re.finditer("=", text)]
        fitting = (
            Rename(known[name_key(old)], data.name(new))
            for old, new in [*splits, *(split[::-1] for split in splits)]
            if name_key(old) in known and data.has(new)
        )
        if not (rename := next(fitting, None)):
            raise _no_such_pair(text, splits, known, data)
        if any(old == rename.old or new == rename.new for old, new in set(renames) - {rename}):
            raise LogitError(f"--rename {quoted(text)} names a column that is already matched. Keep one.")
        renames.append(rename)
    return list(dict.fromkeys(renames))


def _no_such_pair(
    text: str, splits: Sequence[tuple[str, str]], known: Mapping[str, str], data: Table
) -> LogitError:
    start = f"--rename {quoted(text)} must be the workbook's header, =, and the data's."
    for one, other in [*splits, *(split[::-1] for split in splits)]:
        if name_key(one) in known:
            return LogitError(f"{start} The data have no {quoted(other)}. {suggestion(other, data.names)}")
    typed = [other if data.has(one) else one for one, other in splits]
    lacks = (
        f" The workbook has no {quoted(typed[0])}. {suggestion(typed[0], known.values())}" if typed else ""
    )
    return LogitError(start + lacks)


def renamed(data: Table, renames: Collection[Rename]) -> Table:
    """The data under the workbook's headers. A column that already had one of them gives way."""
    if not renames:
        return data
    taken = {name_key(rename.old) for rename in renames}
    names = {name: f"{name} (replaced)" if name_key(name) in taken else name for name in data.names}
    names |= {new: old for old, new in renames}

    def rekeyed(by_column: Mapping[str, Held]) -> dict[str, Held]:
        return {names.get(name, name): held for name, held in by_column.items()}

    saved, weight = data.saved, data.saved.weight
    saved = replace(
        saved,
        labels=rekeyed(saved.labels),
        scales=rekeyed(saved.scales),
        renumbered=rekeyed(saved.renumbered),
        weight=weight and replace(weight, column=names.get(weight.column, weight.column)),
    )
    unnamed = frozenset(name for name in data.unnamed if names[name] == name)
    return replace(
        data,
        names=Names(map(names.__getitem__, data.names), rekeyed(data.labels)),
        unnamed=unnamed,
        saved=saved,
    )


class _Column(NamedTuple):
    name: str
    place: tuple[int, int]  # from the first column, and from the last
    texts: set[Cell]  # none, in a column that is mostly numbers or dates


def _columns_only_in(rows: Grid, other: Grid) -> Iterator[_Column]:
    shared = {name_key(str(name)) for name in other[0]}
    for place, (name, *cells) in enumerate(zip(*rows[:_SAMPLE], strict=True)):
        if name and name_key(str(name)) not in shared:
            texts = [name_key(cell) for cell in cells if isinstance(cell, str)]
            is_text = 2 * len(texts) > len(cells) - cells.count(None)
            yield _Column(tidy(str(name)), (place, len(rows[0]) - place), set(texts) if is_text else set())


def _likeness(old: _Column, new: _Column) -> float:
    """The evidence from their headers, their places and their levels that two columns are one."""
    short, long = sorted((re.sub(r"[\W_]", "", name_key(one.name))[:100] for one in (old, new)), key=len)
    words = max(SequenceMatcher(None, short, long).ratio(), 0.8 * (len(short) > 2 and short in long))
    levels = len(old.texts & new.texts - _ANY_ANSWER) / max(len(old.texts | new.texts), 1)
    is_other_kind = bool(old.texts) != bool(new.texts)
    return words + levels + _LIKELY * (old.place == new.place) - _LIKELY * is_other_kind


def likely_renames(old_rows: Grid, new_rows: Grid) -> list[Rename]:
    """The columns that the new rows lack, each with the one that has probably taken its place."""
    pairs = list(product(_columns_only_in(old_rows, new_rows), _columns_only_in(new_rows, old_rows)))
    pairs.sort(key=lambda pair: -_likeness(*pair))
    found = []
    while pairs and _likeness(*pairs[0]) >= (_LIKELY if len(pairs) > 1 else 0):  # the last two need less
        old, new = pairs[0]
        found.append(Rename(old.name, new.name))
        pairs = [pair for pair in pairs if pair[0] is not old and pair[1] is not new]
    return found


def offer(renames: Sequence[Rename]) -> list[Part]:
    """The sentence that offers these as flags, as parts of a refusal."""
    guesses = listed((f"{quoted(old)} is now {quoted(new)}" for old, new in renames), most=4)
    pairs = tuple(("--rename", f"{old}={new}") for old, new in renames)
    flags = Flags(pairs=pairs, meaning=f"take it that {guesses}")
    return [ForCommand(f" If {guesses}, add "), flags, ForCommand(".")] if renames else []
