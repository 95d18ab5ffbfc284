"""Where predictions go as the coefficients of a separated fit run to infinity."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logit_xl.arrays import Floats, Mask
from logit_xl.fitting.cones import cone_edges
from logit_xl.fitting.separation_cause import Separation, separation_cause
from logit_xl.terms.design import Design
from logit_xl.terms.specification import ModelFrame

_RELATIVE_ROUNDING, _ABSOLUTE_ROUNDING = 1e-7, 1e-10


def signs_along(directions: Floats, block: Floats) -> Floats:
    """The sign of each design row's change along each direction, with rounding error counted as none."""
    change = directions @ block
    is_real = np.abs(change) > _RELATIVE_ROUNDING * (np.abs(directions) @ np.abs(block)) + _ABSOLUTE_ROUNDING
    return np.sign(change) * is_real


def scaled(directions: Floats, frame: ModelFrame) -> Floats:
    """The directions, each at the length that moves no row of the data by more than one."""
    values, regressors = frame.values, frame.specification.regressors
    sizes = np.array([np.abs(regressor.of(values)).max() or 1.0 for regressor in regressors])
    directions = directions / (np.abs(directions) @ sizes)[:, None]
    return np.where(np.abs(directions) * sizes > 1e-12, directions, 0)


def mixture(directions: Floats) -> Floats:
    """One generic mixture of the directions: a design row that is orthogonal to it is orthogonal to all."""
    return np.random.default_rng(0).uniform(1, 2, len(directions)) @ directions


@dataclass(frozen=True, eq=False)
class Divergence:
    frame: ModelFrame
    sides: Floats  # for each sample row: 1 or -1 where its η runs to that infinity, else 0
    span: Floats  # a basis of the directions that leave every other row's η unchanged

    @property
    def separated(self) -> Mask:
        return self.sides != 0

    @property
    def not_estimable(self) -> tuple[int, ...]:
        return tuple(np.flatnonzero(self.span.any(axis=0)).tolist())

    @cached_property
    def cause(self) -> Separation:
        return separation_cause(self.frame, self.separated, self.not_estimable)

    @cached_property
    def rays(self) -> Floats:
        """The directions whose positive mixtures are all the ways in which the likelihood nears its top."""
        regressors, span = self.frame.specification.regressors, scaled(self.span, self.frame)
        design = Design(regressors, self.frame.values, len(self.sides), np.zeros(len(regressors)))
        rows = np.flatnonzero(self.sides)
        edges = cone_edges((design.take(rows).times(span) * self.sides[rows]).T)
        # Both ways along the whole span leaves every prediction that moves undecided.
        return np.vstack([span, -span]) if edges is None else scaled(edges @ span, self.frame)

    @cached_property
    def direction(self) -> Floats:
        """One way to infinity, which moves every row that any of the rays moves."""
        return mixture(self.rays)

    def sides_of(self, block: Floats) -> Floats:
        """The infinity that each design row runs to, as in `sides`; NaN where it depends on the way."""
        sides = signs_along(self.direction, block)
        moving = np.flatnonzero(sides)
        sides[moving[(signs_along(self.rays, block[:, moving]) == -sides[moving]).any(axis=0)]] = np.nan
        return sides
