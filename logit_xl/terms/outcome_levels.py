"""The levels of an outcome that has several, and those of them that a what-if asks for."""

import re
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from logit_xl import limits
from logit_xl.arrays import Floats, Integers
from logit_xl.cells.columns import Column
from logit_xl.cells.scales import Basis, Scale
from logit_xl.cells.strays import as_missing
from logit_xl.cells.table import Table
from logit_xl.cells.words import level_key
from logit_xl.choices import Choice, typed_option
from logit_xl.errors import LogitError, Question, listed, quoted
from logit_xl.language.conditions import evaluate, parse_values, without_order
from logit_xl.language.options import Options
from logit_xl.libraries import unique
from logit_xl.terms.outcome_questions import stray_level

_FEW_OFF_SCALE = 0.2  # of the rows
_JOINT = re.compile(r",? or |,", re.IGNORECASE)
_AND_BEYOND = re.compile(
    r"(?P<level>.+) or (more|higher|above|(?P<down>less|fewer|lower|below))", re.IGNORECASE
)


class Asked(NamedTuple):
    levels: tuple[int, ...]
    label: str  # such as "at least Agree"


@dataclass(frozen=True, eq=False)
class OutcomeLevels:
    column: Column  # with one value for each level that some row used has, in the model's order
    reference: int  # in a multinomial model
    empty: tuple[str, ...]  # points of the scale that no row used has

    @property
    def labels(self) -> list[str]:
        return list(map(self.column.label, self.column.values.tolist()))

    @property
    def each(self) -> list[Asked]:
        return [Asked((level,), label) for level, label in enumerate(self.labels)]

    def at_least(self, level: int) -> Asked:
        """In an ordinal model, this level and those above it."""
        above = tuple(range(level, len(self.column.values)))
        return Asked(above, "at least " * (len(above) > 1) + self.labels[level])

    def _listed(self, text: str) -> list[float] | None:
        """The values in a list of levels, which may hold commas or "or". The longest reading wins."""
        column, joints = self.column, list(islice(_JOINT.finditer(text), 4 * limits.OUTCOME_LEVELS))
        starts, ends = [0, *(at.end() for at in joints)], [*(at.start() for at in joints), len(text)]
        readings: dict[int, list[float]] = {len(ends): []}  # of the text from each part on
        for first, last in product(reversed(range(len(ends))), repeat=2):
            if first <= last and first not in readings and last + 1 in readings:
                typed = text[starts[first] : ends[last]].strip()
                name = typed if column.has_level(typed) else typed.strip('"“”')
                if column.has_level(name):
                    readings[first] = [column.value_of(name), *readings[last + 1]]
                elif name.casefold() in map(str.casefold, self.empty):
                    readings[first] = readings[last + 1]
        return readings.get(0)

    def named(self, text: str) -> Asked:
        """The levels that `Agree`, `at least Agree` or `Bus or Train` stands for."""
        column, choose = self.column, f"Choose from {listed(map(quoted, self.labels), 12, last='or')}."
        if text.casefold() in map(str.casefold, self.empty):
            raise LogitError(f"No row used has {quoted(text)}, so it has no probability. {choose}")
        # A level may itself read as a condition, as At least once does.
        if (values := self._listed(text)) is not None:
            wanted = np.isin(column.values, values)
        else:
            found = _AND_BEYOND.fullmatch(text)
            condition = text
            if found and (column.levels is None or column.has_level(found["level"])):
                condition = f"at {'most' if found['down'] else 'least'} {found['level']}"
            wanted = evaluate(parse_values(condition, column.name), lambda _: column) == 1
        if wanted.all() or not wanted.any():
            which = "every" if wanted.any() else "no"
            raise LogitError(f"The outcome {quoted(text)} takes in {which} level of the rows used. {choose}")
        levels = tuple(np.flatnonzero(wanted).tolist())
        return Asked(levels, self.labels[levels[0]] if len(levels) == 1 else text)


def _is_alphabetical(levels: tuple[str, ...]) -> bool:
    return list(levels) in (sorted(levels), sorted(levels, key=level_key))


def _in_order(table: Table, column: Column, options: Options) -> Column:
    """The column with a scale that has all its levels, or the question of where they belong."""
    if column.levels is None or (column.scale and not column.off_scale()):
        return column
    if column.name in dict(options.levels) and column.mismatch and not column.mismatch.unlisted:
        return replace(column, scale=Scale(column.levels, Basis.LIST))
    if not column.scale:
        # A file's order is someone's choice, unless it is the alphabet's, which pandas gives by default.
        if table.raw(column.name).declared_levels and not _is_alphabetical(column.levels):
            return replace(column, scale=Scale(column.levels, Basis.LIST))
        refusal = without_order(column, "family=ordinal")
        unordered = Choice(options="family=multinomial", meaning="model levels that have no order")
        raise (
            Question(refusal.cause, *refusal.choices, unordered) if isinstance(refusal, Question) else refusal
        )
    off, points = column.off_scale(), column.scale.held(column.levels)
    is_few = bool(np.isnan(column.ranked(column.values)).mean() <= _FEW_OFF_SCALE)
    missing = as_missing(column.name, off)
    placed = typed_option("levels", *points, *off, column=column.name)
    raise Question(
        f"The outcome {quoted(column.name)} holds {listed(map(quoted, off))}, which its scale does not.",
        replace(missing, suggested=missing.suggested or is_few),
        Choice(options=placed, meaning="give each a place, by rearranging this list from low to high"),
        column=column.name,
    )


def _held_and_places(values: Floats) -> tuple[Floats, Integers]:
    held = np.sort(unique(values))  # by hashing, since they are few
    return held, np.searchsorted(held, values)


def code_levels(
    table: Table, whole: Column, rows: Integers, counts: Floats, options: Options
) -> tuple[Floats, OutcomeLevels]:
    """Each row's level as a number from 0, and what those stand for."""
    name, is_ordinal = whole.name, options.family == "ordinal"
    column = replace(whole, values=whole.values[rows])
    if column.levels is None:  # a label has 15 digits, and 0.1 + 0.2 is the same level as 0.3
        held, places = _held_and_places(column.values)
        column = replace(column, values=np.array([float(f"{value:.15g}") for value in held])[places])
    if fewest := dict(options.pools).get(name):
        column = column.with_rare_pooled(counts, fewest)
    elif name not in dict(options.levels) and (stray := stray_level(table, whole, rows)):
        raise stray
    held, places = _held_and_places(column.values)
    if len(held) == 2:
        cause = f"family={options.family} is for three levels or more, and {quoted(name)} has two."
        raise Question(cause, Choice(options="family=binomial", meaning="model them", suggested=True))
    advice = "Group its values, or use family=gaussian for an amount."
    limits.require(len(held), limits.OUTCOME_LEVELS, f"levels in the outcome {quoted(name)}", advice)
    column = _in_order(table, column, options) if is_ordinal and len(held) > 1 else column
    order = np.argsort(column.ranked(held)) if is_ordinal and column.scale else np.arange(len(held))
    column, base = replace(column, values=held[order]), dict(options.references).get(name)
    if base and is_ordinal:
        raise LogitError(f"Ordered levels have cut-points and no reference, so take out reference({name}).")
    if base and column.value_of(base) not in held:
        raise LogitError(f"The option reference({name}) names {quoted(base)}, which no row used has.")
    reference = int(np.argmax(column.values == column.value_of(base))) if base else 0
    labels = set(map(column.label, held.tolist()))
    points = column.scale.points if is_ordinal and column.scale else ()
    listed_absent = column.mismatch.absent if column.mismatch else ()
    empty = tuple(dict.fromkeys(point for point in (*points, *listed_absent) if point not in labels))
    return np.argsort(order)[places].astype(float), OutcomeLevels(column, reference, empty)
