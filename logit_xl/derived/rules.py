"""What every rule offers: a helper column's values, its formula and its words."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from logit_xl.derived.expressions import Expression, operand
from logit_xl.language.model import Atom


@dataclass(frozen=True)
class Feature:
    """A column's values or, with a level, whether each row is at that level."""

    name: str
    level: float | None = None

    def of(self, columns: Mapping[str, Any]) -> Any:
        values = columns[self.name]
        return values if self.level is None else (np.real(values) == self.level) * 1.0


@dataclass(frozen=True)
class Rule:
    """How a helper is made from its sources. A rule that is not certain is never followed."""

    helper: str
    sources: tuple[Feature, ...]
    certain: bool = True
    miss: float = 0.0  # the mean error, as a share of the helper's spread

    words: ClassVar[str]  # between "the helper is" and the names of its sources
    movers: ClassVar[str] = "those who join that group"  # whose source moves when the helper is set
    jumps: ClassVar[bool] = False  # then its sources have no slope
    settable: ClassVar[bool] = False  # whether a scenario may set the helper and name none of its sources
    multiplies: ClassVar[bool] = False  # whether it stands for an interaction of its sources
    has_root: ClassVar[bool] = False  # then it has no slope where its source is zero
    shareable: ClassVar[bool] = False  # whether it is free of cuts, which lie between people's own values
    reads_helper: ClassVar[bool] = False  # whether `values` needs the helper's own column

    @property
    def names(self) -> tuple[str, ...]:
        """The columns that the helper is made from."""
        return tuple(dict.fromkeys(source.name for source in self.sources))

    def inputs(self, columns: Mapping[str, Any]) -> list[Any]:
        return [source.of(columns) for source in self.sources]

    def values(self, columns: Mapping[str, Any]) -> Any:
        """The helper's values, which are not finite where the data do not settle them.

        Each column is a number, an array, a complex array (for slopes) or an `Expression`.
        """
        raise NotImplementedError

    def formula(self, references: Mapping[str, str]) -> str:
        """The same values as a spreadsheet formula. Each reference must stand alone."""
        return operand(self.values({name: Expression(text) for name, text in references.items()}))

    def keeps_source(self, old: Any, new: Any) -> Any:
        """Which rows keep their source's value, when a helper that moves it changes level so."""
        return (old == new) * 1.0

    def inverse(self, wanted: Any) -> Any:
        """The source's values that give these values of the helper, or None if they do not fix it."""
        return None

    def recentred(self, centre: float) -> "Rule":
        """The same rule about another centre of its first source, if its formula has one."""
        return self

    def constraint(self, label: Callable[[float], str]) -> str:
        """In words, what it holds its source to, given how the helper's levels read. Empty if nothing."""
        return ""

    def term(self) -> tuple[Atom, ...]:
        """The term that would take the helper's place in a model, if there is one."""
        return ()


@dataclass(frozen=True)
class Unknown(Rule):
    """A helper that its sources determine, or nearly do, in a way that the data do not show."""

    certain: bool = False
    words = "worked out from"
