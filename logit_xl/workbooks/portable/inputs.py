"""Turns what a reader types, a predictor's name and a value, into the numbers that native formulas use."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from logit_xl.cells.values import Cell
from logit_xl.cells.words import name_key, number_text
from logit_xl.errors import LogitError
from logit_xl.language.changes import is_change
from logit_xl.terms.specification import Variable
from logit_xl.workbooks.portable.workings import NotLiveError, Workings
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.written import Reader

_DECIMALS = (1, 2)  # a number that is typed as text may end in zeros, as 2.0 and 2.50 do


@dataclass(frozen=True)
class Setting:
    which: Ref  # the predictor's place in the list, from 1; 0 for any other name
    code: Ref  # the number, or the level's code; "" for a value that the predictor cannot take
    name: str  # this and the next two are what the cells hold now
    place: int
    value: Cell


@dataclass
class Inputs:
    workings: Workings
    read: Reader
    variables: Sequence[Variable]  # those that a native formula can set
    _made: dict[tuple[Ref, ...], Ref] = field(default_factory=dict)

    @cached_property
    def _names(self) -> Ref:
        return self.workings.column("Predictor", [variable.name for variable in self.variables])

    @cached_property
    def _ends(self) -> list[Ref]:
        lows, highs = zip(*(variable.span for variable in self.variables), strict=True)
        return [self.workings.column("From", lows), self.workings.column("To", highs)]

    @cached_property
    def _levels(self) -> list[Ref]:
        rows = [
            (place, label, level)
            for place, variable in enumerate(self.variables, 1)
            for label, level in _named_levels(variable)
        ]
        columns = zip(("Predictor number", "Level", "Code"), zip(*rows, strict=True), strict=False)
        return [self.workings.column(header, column) for header, column in columns]

    def _place(self, name: Cell) -> int:
        if name in (None, ""):
            raise NotLiveError("a grid needs two predictors")
        keys = [name_key(variable.name) for variable in self.variables]
        if name_key(str(name)) not in keys:
            raise NotLiveError("some predictor is tied to others in a way that a formula cannot follow")
        return keys.index(name_key(str(name))) + 1

    def setting(self, name: Ref, value: Ref) -> Setting:
        place = self._place(self.read(name)[0][0])
        code = self._code_of(self.variables[place - 1], self.read(value)[0][0])
        if (name,) not in self._made:
            places = f"ROW({self._names})-{self._names.row - 1}"
            formula = f"IFERROR(SUMPRODUCT({same_text(self._names, str(name))}*({places})),0)"
            self._made[name,] = self.workings.value(f"Predictor in {name.area}", place, formula)
        which = self._made[name,]
        if (name, value) not in self._made:
            formula = f'IFERROR(IF(OR({which}=0,{value}=""),"",{self._code(which, value)}),"")'
            self._made[name, value] = self.workings.value(f"Value in {value.area}", code, formula, array=True)
        return Setting(which, self._made[name, value], self.variables[place - 1].name, place, code)

    def takes(self, name: Ref, value: Ref) -> bool:
        """Whether a native formula can take what these cells hold."""
        try:
            self.setting(name, value)
        except NotLiveError:
            return False
        return True

    def outside(self, setting: Setting) -> str:
        low, high = (f"INDEX({end},{setting.which})" for end in self._ends)
        return f"IF(ISNUMBER({setting.code}),OR({setting.code}<{low},{setting.code}>{high}),FALSE)"

    def _code(self, which: Ref, value: Ref) -> str:
        # A cell that keeps 10-19 as text keeps 35 as text too. VALUE would take either, the first as a
        # date, so a text counts as a number only if the number is written that way.
        read = f"VALUE({value})"
        plain = [
            f"TRIM({value})={text}"
            for text in (f'{read}&""', *(f"FIXED({read},{n},TRUE)" for n in _DECIMALS))
        ]
        if any(variable.column.is_date for variable in self.variables):
            plain.append(f'MID({value},5,1)="-"')
        number = f'IF(ISTEXT({value}),IF(OR({",".join(plain)}),{read},""),{value}+0)'
        if not self._levels:
            return number
        owners, labels, codes = self._levels
        found = f"({owners}={which})*{same_text(labels, f'TRIM({value})')}"
        level = f'IF(SUM({found})=1,SUM({found}*{codes}),"")'
        return f"IF(COUNTIF({owners},{which})=0,{number},{level})"

    def _code_of(self, variable: Variable, value: Cell) -> Cell:
        if value in (None, ""):
            return ""
        try:
            code = variable.column.value_of(value)
        except LogitError:
            code = None
        if variable.levels is not None and (code is not None or not is_change(value)):
            if code is None or code not in variable.levels:
                return ""
            labels = (variable.column.label(code), *(one.label for one in variable.column.pooled))
            if name_key(str(value).removesuffix(".0")) in map(name_key, labels):
                return code
        elif code is not None:
            plain = (variable.shown(code), number_text(code), *(f"{code:.{n}f}" for n in _DECIMALS))
            if not isinstance(value, str) or value in plain:
                return code
        raise NotLiveError('a value is given in words, such as "up 10%"')


def _named_levels(variable: Variable) -> list[tuple[Cell, float]]:
    """Each name that a reader may type for a level, with its code."""
    levels = variable.levels or ()
    own = [(variable.shown(level), level) for level in levels]
    return [*own, *((one.label, levels[-1]) for one in variable.column.pooled)]


def same_text(cells: Ref, text: str) -> str:
    """A test that ignores letter case and nothing else. Excel's = also takes æ for ae."""
    return f"EXACT(LOWER({cells}),LOWER({text}))"
