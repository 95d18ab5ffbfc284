"""What each level of a flag or band does to other columns, as a table that native formulas look up.

The core works out every entry, so the formulas cannot come to a different reading.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from logit_xl.cells.values import Cell
from logit_xl.derived.expressions import literal
from logit_xl.derived.helpers import Helpers, Unsettled
from logit_xl.language.changes import Against
from logit_xl.terms.specification import Variable
from logit_xl.workbooks.portable.inputs import Setting
from logit_xl.workbooks.portable.workings import Workings
from logit_xl.workbooks.references import Ref, merged

_OPEN = "open"  # the scenario does not say what becomes of this column
_BANDED = "banded"  # one of this column's bands is set, and it stays
_READINGS: tuple[Against, ...] = ("nothing", "levels")
_NO_CASE, _FIRST_CASE = 1, 3  # rows of the table; between them is each column's place among the predictors


class _Case(NamedTuple):
    place: int
    level: float
    opposite: int  # the first row for a flag's other level; a lone reading's row has the compared one below
    entries: dict[str, Cell]


@dataclass
class Siblings:
    workings: Workings
    helpers: Helpers
    variables: Sequence[Variable]  # those that a native formula can set
    _rows: dict[tuple[Setting, ...], dict[Setting, Ref]] = field(default_factory=dict)

    @cached_property
    def sources(self) -> dict[str, list[str]]:
        """Each number that can follow its bands, with those bands."""
        bands = {source: [rule.helper for rule in rules] for source, rules in self.helpers.bands.items()}
        return {source: names for source, names in bands.items() if self.helpers.leading.intersection(names)}

    def _entries(self, name: str, level: float, against: Against) -> dict[str, Cell]:
        siblings = self.helpers.siblings(name, level, against)
        held = {other: value for other, value in siblings.items() if not isinstance(value, Unsettled)}
        given = {name: level, **held}
        banded = {source: _BANDED for source, bands in self.sources.items() if given.keys() & bands}
        moves = {
            one.source: _OPEN if math.isnan(one.value) else one.value for one in self.helpers.moves(given)
        }
        return {**dict.fromkeys(siblings, _OPEN), **held, **banded, **moves}

    @cached_property
    def _cases(self) -> list[_Case]:
        cases: list[_Case] = []
        concerned = set(self.helpers.by_flag).union(*self.sources.values())
        for place, variable in enumerate(self.variables, 1):
            if variable.name in concerned:
                first, levels = _FIRST_CASE + len(cases), sorted(set(variable.column.values.tolist()))
                for k, level in enumerate(levels):
                    opposite = first + len(_READINGS) * (1 - k) if variable.two_valued else -1
                    cases += [
                        _Case(place, level, opposite, self._entries(variable.name, level, one))
                        for one in _READINGS
                    ]
        return cases

    @cached_property
    def _keys(self) -> list[Ref]:
        keys = [(0, 0, 0)] * (_FIRST_CASE - 1) + [(c.place, c.level, c.opposite) for c in self._cases]
        headers = ("Predictor number", "Code", "Row of its other code")
        return list(map(self.workings.column, headers, zip(*keys, strict=True)))

    @cached_property
    def columns(self) -> dict[str, Ref]:
        """For each column that some case moves, its entry in every case. They stand side by side."""
        places = {variable.name: place for place, variable in enumerate(self.variables, 1)}
        return {
            name: self.workings.column(
                name, [None, places.get(name, -1), *(c.entries.get(name) for c in self._cases)]
            )
            for name in dict.fromkeys(name for case in self._cases for name in case.entries)
        }

    def rows(self, together: Sequence[Setting]) -> dict[Setting, Ref]:
        """For settings that are shown together, the cells that hold their rows of the table."""
        key = tuple(together)
        if key not in self._rows:
            places, _, opposites = self._keys
            firsts = [self._first_row(setting) for setting in together]
            shown, numbers = firsts[0][0].part(rows=len(firsts)), [number for _, number in firsts]
            self._rows[key] = {}
            for setting, (first, number) in zip(together, firsts, strict=True):
                row = number + (self._cases[number - _FIRST_CASE].opposite in numbers) if number else _NO_CASE
                formula = (
                    f"IF({first}>0,{first}+(COUNTIF({shown},INDEX({opposites},{first}))>0),"
                    f'IF(COUNTIF({places},{setting.which})>0,"",{_NO_CASE}))'
                )
                is_stray = not number and any(case.place == setting.place for case in self._cases)
                self._rows[key][setting] = self.workings.value(
                    "Case", "" if is_stray else row, formula, array=True
                )
        return self._rows[key]

    def _first_row(self, setting: Setting) -> tuple[Ref, int]:
        """The cell that finds a setting's first row of the table, or 0, and what it holds now."""
        places, codes, _ = self._keys
        rows = (
            k for k, case in enumerate(self._cases, _FIRST_CASE) if case[:2] == (setting.place, setting.value)
        )
        found = f"IFERROR(MATCH(1,({places}={setting.which})*({codes}={setting.code}),0),0)"
        row = next(rows, 0)
        return self.workings.value(
            "First case", row, f"IF(ISNUMBER({setting.code}),{found},0)", array=True
        ), row

    def are_settled(self, rows: dict[Setting, Ref]) -> str:
        """A test that one or two settings leave no column open, and do not contradict each other."""
        block = next(iter(self.columns.values())).part(columns=len(self.columns))
        places, entries = block.part(1, 0, 1), [f"INDEX({block},{row},0)" for row in rows.values()]
        unnamed = "*".join(f"({places}<>{setting.which})" for setting in rows)
        is_open = "+".join(f'({one}="{_OPEN}")' for one in entries)
        not_held = "*".join(f"(1-ISNUMBER({one}))" for one in entries)
        faults = [f"SUMPRODUCT(({is_open})*{not_held}*{unnamed})"]
        if len(rows) == 2:
            first, second = entries
            faults.append(f"SUMPRODUCT(ISNUMBER({first})*ISNUMBER({second})*({first}<>{second})*{unnamed})")
            faults.append(
                "*".join(
                    f"SUMPRODUCT(({places}={other.which})*ISNUMBER({own})*({own}<>{other.code}))"
                    for own, other in zip(entries, reversed(rows), strict=True)
                )
            )
            # The table has no row for two bands.
            for source in filter(self.columns.__contains__, self.sources):
                cells = [f"INDEX({self.columns[source]},{row})" for row in rows.values()]
                faults.append(f"(COUNTA({','.join(cells)})=2)*COUNT({','.join(cells)})")
        return f"IF(COUNT({','.join(map(str, rows.values()))})={len(rows)},{'+'.join(faults)}=0,FALSE)"

    def are_apart(self, settings: Mapping[str, Setting]) -> list[str]:
        """Cells that test that no flag is on together with a sibling, where all of them have settings."""
        tests = []
        for flag, exclusions in self.helpers.by_flag.items():
            own, certain = settings[flag], [(one, settings[one.sibling]) for one in exclusions if one.certain]
            clashes = [f"({own.code}={literal(one.on)})*({x.code}<>{literal(one.off)})" for one, x in certain]
            holds = not any(own.value == one.on and x.value != one.off for one, x in certain)
            if clashes:
                tests.append(self.workings.value("Apart", holds, f"{'+'.join(clashes)}=0", array=True))
        return list(map(str, merged(tests)))
