"""Finds sets of dummies, and any other pair of flags with a combination of values that no row has."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations, product

import numpy as np

from logit_xl.arrays import Floats, Mask
from logit_xl.cells.words import YES_NO, level_key
from logit_xl.derived.chance import log_choose
from logit_xl.products import dot
from logit_xl.terms.specification import Variable

# Holding a sibling off describes real people even if the set is a coincidence, so it needs less proof.
_CERTAIN, _DOUBTFUL = -math.log(1e-4), -math.log(1e-2)
_FEWEST_ROWS_COVERED = 10  # in fewer, one dummy or another may be on in every row by chance
_RARE = 0.05  # a sibling this rare moves an average too little for a header to stop it


@dataclass(frozen=True)
class Exclusion:
    """In every row where `flag` is at `on`, `sibling` is at `off`."""

    flag: str
    on: float
    sibling: str
    off: float
    certain: bool


def _off_and_on(variable: Variable) -> tuple[float, float]:
    """A flag's off and on values. On is 1 or Yes, and under any other coding the rarer value."""
    (low, high), column = variable.span, variable.column
    meanings = [YES_NO.get(level_key(column.label(value)), value) for value in (low, high)]
    if 0 in meanings and all(level_key(level) in YES_NO for level in column.levels or ()):
        return (low, high) if meanings[0] == 0 else (high, low)
    return (low, high) if np.mean(column.values == high) <= 0.5 else (high, low)


def _share_a_stem(first: str, second: str) -> bool:
    """Whether two headers begin alike, as `race2` and `race3` do, and `is_male` and `is_smoker` do not."""
    one, other = (re.match(r"[^\W\d_]{3,}(?=[_.:=\d])", name.casefold()) for name in (first, second))
    return bool(one and other and one[0] == other[0] and one[0] not in ("has", "had", "was"))


def _never_together(first: Mask, second: Mask) -> bool:
    """Whether no row has both on. For most pairs the first few hundred rows settle it."""
    return not (first[:500] & second[:500]).any() and not (first & second).any()


def _evidence_apart(on: Mapping[str, float], size: float, tries: int) -> dict[str, float]:
    """For each flag, the evidence against the rows where it is on, placed at random, missing the others'."""
    free = size - sum(on.values())
    return {name: log_choose(size, k) - log_choose(free + k, k) - math.log(tries) for name, k in on.items()}


class Flags:
    """The two-valued predictors. Each has a side 0, where it is off, and a side 1."""

    def __init__(self, variables: Sequence[Variable], counts: Floats) -> None:
        flags = [variable for variable in variables if variable.two_valued]
        self._levels = {flag.name: _off_and_on(flag) for flag in flags}
        self._rows = {f.name: [f.column.values == level for level in self._levels[f.name]] for f in flags}
        self._size, self._cases = len(counts), float(counts.sum())
        self._sizes = {name: [np.count_nonzero(x) for x in rows] for name, rows in self._rows.items()}
        self._counts = counts

    def _sets(self, names: Sequence[str]) -> Iterator[list[str]]:
        """Groups of which no two are ever on together, each grown from its commonest flags."""
        ranked = sorted((name for name in names if name in self._rows), key=lambda n: -self._sizes[n][1])
        placed: set[str] = set()
        for first in ranked:
            if first in placed:
                continue
            members, taken = [first], self._rows[first][1].copy()
            for name in sorted(ranked, key=placed.__contains__):
                if _never_together(taken, self._rows[name][1]):
                    members.append(name)
                    taken |= self._rows[name][1]
            placed.update(members if len(members) > 2 else ())
            if len(members) > 1:
                yield members

    def in_complete_sets(self, names: Sequence[str]) -> set[str]:
        """The flags of each set that has one on in every row, and so has no reference level."""
        complete = (one for one in self._sets(names) if sum(self._sizes[n][1] for n in one) == self._size)
        return {name for members in complete for name in members}

    def is_remainder(self, flag: str, others: Sequence[str]) -> bool:
        """Whether a flag is, in nearly every row, "none of" its siblings among these columns."""
        if flag not in self._rows:
            return False
        off, on = self._rows[flag]
        siblings = [self._rows[name][1] for name in others if name in self._rows]
        siblings = [rows for rows in siblings if _never_together(on, rows)]
        return len(siblings) > 1 and bool(np.any(siblings, axis=0)[off].mean() > 1 - _RARE)

    def _verdicts(self, sides: Mapping[str, int], tries: int) -> dict[str, bool | None]:
        """Whether each flag is certainly apart from the rest, or doubtfully, or neither.

        A few grouped rows prove little, so the cases that they stand for can only raise a doubt.
        """
        rows = cases = {name: float(self._sizes[name][side]) for name, side in sides.items()}
        if self._cases != self._size:
            cases = {name: dot(self._counts, self._rows[name][side] * 1.0) for name, side in sides.items()}
        by_rows = _evidence_apart(rows, self._size, tries)
        by_cases = _evidence_apart(cases, self._cases, tries)
        if sum(rows.values()) == self._size >= _FEWEST_ROWS_COVERED:
            return dict.fromkeys(sides, True)
        # Once there is a set, a rare flag that keeps clear of it needs less to be counted in.
        needed = _DOUBTFUL if sum(one > _CERTAIN for one in by_rows.values()) > 1 else _CERTAIN
        return {n: True if by_rows[n] > needed else False if by_cases[n] > _DOUBTFUL else None for n in sides}

    def exclusions(self, names: Sequence[str]) -> list[Exclusion]:
        """Every exclusion among these columns. Their headers can raise a doubt, and never settle one."""
        names = [name for name in names if name in self._rows]
        groups = [(dict.fromkeys(one, 1), max(1, len(names) - len(one))) for one in self._sets(names)]
        for pair, sides in product(combinations(names, 2), product((1, 0), repeat=2)):
            if _never_together(*(self._rows[name][side] for name, side in zip(pair, sides, strict=True))):
                groups.append((dict(zip(pair, sides, strict=True)), math.comb(len(names), 2)))
        found: dict[tuple[str, float, str, float], bool] = {}
        for group, tries in groups:
            verdicts = self._verdicts(group, tries)
            for flag, sibling in permutations(group, 2):
                is_alike = group[flag] and group[sibling] and _share_a_stem(flag, sibling)
                is_suspect = is_alike and self._sizes[sibling][1] >= _RARE * self._size
                if is_suspect or None not in (verdicts[flag], verdicts[sibling]):
                    on, off = self._levels[flag][group[flag]], self._levels[sibling][1 - group[sibling]]
                    key = flag, on, sibling, off
                    found[key] = found.get(key, False) or bool(verdicts[flag] and verdicts[sibling])
        ordered = sorted(found, key=lambda key: (names.index(key[0]), names.index(key[2])))
        return [Exclusion(*key, found[key]) for key in ordered]
