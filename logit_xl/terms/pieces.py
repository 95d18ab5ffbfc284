"""The columns of a design. Each is a product of pieces, and each piece is a function of one variable."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal

import numpy as np

from logit_xl.arrays import Floats

Kind = Literal["value", "log", "sqrt", "level", "score", "spline"]


@dataclass(frozen=True)
class Piece:
    variable: str
    label: str
    kind: Kind = "value"
    power: int = 1
    level: float = 0.0
    knots: tuple[float, ...] = ()  # a spline's first knot, this piece's own, and the last two
    of_spline: bool = False

    def of(self, x: Any) -> Any:
        """Its values, from numbers, complex numbers (for exact slopes) or a formula's `Expression`."""
        if self.kind == "level":
            return np.equal(np.real(x), self.level).astype(float)
        if self.kind == "spline":
            return _natural_cubic(x, *self.knots)
        if self.kind == "log":
            x = np.log(x)
        elif self.kind == "sqrt":
            x = np.sqrt(x)
        elif self.kind == "score":  # the levels' places start at 0
            x = x + 1
        return x if self.power == 1 else x**self.power


def _natural_cubic(x: Any, first: float, knot: float, next_to_last: float, last: float) -> Any:
    """(d(knot) - d(next_to_last)) / (last - first)², where d(k) = ((x - k)₊³ - (x - last)₊³) / (last - k)."""

    def cubed_above(k: float, weight: float) -> Any:
        gap = x - k  # an array is multiplied out, since numpy's power is slow
        cube = gap * gap * gap if isinstance(gap, np.ndarray) else gap**3
        return weight / (last - first) ** 2 * (np.real(x) > k) * cube

    own, final = 1 / (last - knot), -1 / (last - next_to_last)
    return cubed_above(knot, own) + cubed_above(next_to_last, final) + cubed_above(last, -own - final)


@dataclass(frozen=True)
class Regressor:
    pieces: tuple[Piece, ...]  # none for the intercept
    term: int = -1  # its term's place in the formula

    @property
    def label(self) -> str:
        return " × ".join(piece.label for piece in self.pieces) or "Intercept"

    def of(self, values: Mapping[str, Any]) -> Any:
        """The product of its pieces, leaving out those whose variable is not in `values`."""
        product: Any = None
        for piece in self.pieces:
            if piece.variable in values:
                part = piece.of(values[piece.variable])
                product = part if product is None else product * part
        return 1.0 if product is None else product


def runs_of_dummies(regressors: Sequence[Regressor], centre: Floats) -> list[tuple[str | None, range]]:
    """The regressors in runs: one category's uncentred dummies, with its name, or else other regressors."""

    def category(regressor: Regressor, middle: float) -> str | None:
        pieces = regressor.pieces
        return pieces[0].variable if len(pieces) == 1 and pieces[0].kind == "level" and not middle else None

    runs, start = [], 0
    for name, members in groupby(map(category, regressors, centre.tolist())):
        runs.append((name, range(start, start := start + len(list(members)))))
    return runs


def design_blocks(
    regressors: Sequence[Regressor], values: Mapping[str, Floats], size: int, step: int, centre: Floats
) -> Iterator[tuple[slice, Floats]]:
    """X - centre, `step` cases at a time, with a row for each regressor."""
    runs = runs_of_dummies(regressors, centre)
    levels = np.array([[regressor.pieces[0].level if regressor.pieces else 0] for regressor in regressors])
    for start in range(0, size, step):
        rows = slice(start, min(start + step, size))
        part = {name: column[rows] for name, column in values.items()}
        block = np.empty((len(regressors), rows.stop - start))
        for name, places in runs:
            if name is None:
                for j in places:
                    np.subtract(regressors[j].of(part), centre[j], out=block[j])
            else:  # all at once, which matters when there are hundreds
                run = slice(places.start, places.stop)
                block[run] = levels[run] == part[name]
        yield rows, block
