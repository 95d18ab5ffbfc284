"""The probability of the levels that a drop-down names, as a native formula."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from logit_xl.cells.raw import cell_text
from logit_xl.cells.words import name_key
from logit_xl.equations.levels import multinomial_formula, ordinal_formula
from logit_xl.errors import LogitError
from logit_xl.fitting.levels import Multinomial
from logit_xl.fitting.models import Model
from logit_xl.terms.pieces import Piece
from logit_xl.workbooks.portable.inputs import same_text
from logit_xl.workbooks.portable.workings import NotLiveError, Workings
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.written import Reader


@dataclass
class Outcomes:
    fit: Model
    workings: Workings
    read: Reader
    _places: dict[Ref, Ref] = field(default_factory=dict)

    @cached_property
    def _asked(self) -> dict[str, tuple[int, ...]]:
        """Each text that a formula takes, with the levels that the functions take it for."""
        levels = self.fit.sample.levels
        assert levels
        asked = {}
        for text in (start + label for start in ("", "at least ", "at most ") for label in levels.labels):
            with suppress(LogitError):
                asked[text] = levels.named(text).levels
        if isinstance(self.fit.family, Multinomial):
            return asked
        return {text: run for text, run in asked.items() if run[-1] - run[0] == len(run) - 1}

    @cached_property
    def _texts(self) -> Ref:
        return self.workings.column("Outcome", list(self._asked))

    @cached_property
    def _cuts(self) -> list[Ref]:
        """For each text, the intercepts of the cuts below and above its levels; a blank at either end."""
        cuts = [None, *self.fit.coefficients[self.fit.places[:, 0]].tolist(), None]
        below, above = zip(*((cuts[run[0]], cuts[run[-1] + 1]) for run in self._asked.values()), strict=True)
        return [self.workings.column("Cut below", below), self.workings.column("Cut above", above)]

    @cached_property
    def _marks(self) -> Ref:
        """A column for each text, with 1 beside each level that it asks for."""
        levels = range(len(self.fit.places) + 1)
        columns = [
            self.workings.column(text, [int(k in asked) for k in levels])
            for text, asked in self._asked.items()
        ]
        return columns[0].part(columns=len(columns))

    @cached_property
    def _coefficients(self) -> list[Ref]:
        """For each regressor, its coefficient for each level."""
        assert isinstance(self.fit.family, Multinomial)
        by_level = np.insert(self.fit.coefficients[self.fit.places], self.fit.family.reference, 0, axis=0)
        named = zip(self.fit.specification.regressors, by_level.T.tolist(), strict=True)
        return [self.workings.column(regressor.label, column) for regressor, column in named]

    def place(self, cell: Ref) -> Ref:
        """The cell that finds a drop-down's text among those that a formula takes, or else gives 0."""
        if self.fit.divergence:
            raise NotLiveError("some levels of the outcome never occur in some group")
        if cell not in self._places:
            keys, key = list(map(name_key, self._asked)), name_key(cell_text(self.read(cell)[0][0]))
            if keys.count(key) != 1:
                raise NotLiveError("the outcome is not one from its drop-down")
            found = f"1*{same_text(self._texts, f'TRIM({cell})')}"
            formula = f"IFERROR(IF(SUM({found})=1,MATCH(1,{found},0),0),0)"
            label = f"Outcome in {cell.area}"
            self._places[cell] = self.workings.value(label, keys.index(key) + 1, formula, array=True)
        return self._places[cell]

    def mean(self, cell: Ref, write: Callable[[Piece], str]) -> str:
        place = self.place(cell)
        if isinstance(self.fit.family, Multinomial):
            asked = f"INDEX({self._marks},0,{place})"
            formula = multinomial_formula(self.fit, write, list(map(str, self._coefficients)), asked)
        else:
            formula = ordinal_formula(self.fit, write, *(f"INDEX({cuts},{place})" for cuts in self._cuts))
        return f"IF({place}>0,{formula},NA())"
