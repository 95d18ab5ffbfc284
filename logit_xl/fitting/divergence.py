"""Where predictions go as the coefficients of a separated fit run to infinity."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logit_xl.arrays import Floats, Integers, Mask
from logit_xl.fitting.cones import cone_edges
from logit_xl.fitting.family import Family, regressor_of
from logit_xl.fitting.separation_cause import Separation, separation_cause
from logit_xl.terms.design import Design
from logit_xl.terms.specification import ModelFrame

_RELATIVE_ROUNDING, _ABSOLUTE_ROUNDING = 1e-7, 1e-10


def signs_along(directions: Floats, block: Floats) -> Floats:
    """The sign of each design row's change along each direction, with rounding error counted as none."""
    used = np.flatnonzero(directions.any(axis=tuple(range(directions.ndim - 1))))  # often one of hundreds
    directions, block = directions[..., used], block[used]
    change = directions @ block
    is_real = np.abs(change) > _RELATIVE_ROUNDING * (np.abs(directions) @ np.abs(block)) + _ABSOLUTE_ROUNDING
    return np.sign(change) * is_real


def scaled(
    directions: Floats, frame: ModelFrame, of: Integers | slice = slice(None), rounding: float = 1e-12
) -> Floats:
    """The directions, each at the length that moves no row by more than one. `of` are their regressors."""
    values, regressors = frame.values, frame.specification.regressors
    sizes = np.array([np.abs(regressor.of(values)).max() or 1.0 for regressor in regressors])[of]
    directions = directions / (np.abs(directions) @ sizes)[:, None]
    return np.where(np.abs(directions) * sizes > rounding, directions, 0)


def mixture(directions: Floats) -> Floats:
    """One generic mixture of the directions: a design row that is orthogonal to it is orthogonal to all."""
    return np.random.default_rng(0).uniform(1, 2, len(directions)) @ directions


@dataclass(frozen=True, eq=False)
class Divergence:
    frame: ModelFrame
    family: Family
    widened: Mask  # each sample row's margins that run to infinity
    span: Floats  # a basis of the directions that leave every other margin unchanged

    @cached_property
    def sides(self) -> Floats:
        """For each linear predictor and sample row: 1 or -1 where η runs to that infinity, else 0."""
        return self.family.margins.sides(self.frame.sample.outcome, self.widened)

    @property
    def separated(self) -> Mask:
        return self.widened.max(axis=0)

    @property
    def not_estimable(self) -> tuple[int, ...]:
        return tuple(np.flatnonzero(self.span.any(axis=0)).tolist())

    @cached_property
    def _places(self) -> Integers:
        return self.family.places(len(self.frame.specification.regressors))

    @cached_property
    def cause(self) -> Separation:
        regressors = regressor_of(self._places)[list(self.not_estimable)]
        return separation_cause(self.frame, self.family, self.widened, regressors.tolist())

    @cached_property
    def rays(self) -> Floats:
        """The directions whose positive mixtures are all the ways in which the likelihood nears its top."""
        frame, owners = self.frame, regressor_of(self._places)
        regressors, span = frame.specification.regressors, scaled(self.span, frame, owners)
        design = Design(regressors, frame.values, len(frame.sample), np.zeros(len(regressors)))
        faces = self.family.margins.along(span[:, self._places], design, frame.sample.outcome, self.widened)
        edges = cone_edges(faces)
        # Both ways along the whole span leaves every prediction that moves undecided.
        return np.vstack([span, -span]) if edges is None else scaled(edges @ span, frame, owners)

    @cached_property
    def direction(self) -> Floats:
        """One way to infinity, which moves every row that any of the rays moves."""
        return mixture(self.rays)

    def moves(self, block: Floats, constants: Floats) -> Mask:
        """For each row of constants, the design rows whose η goes to infinity once multiplied by it."""
        return (signs_along(constants * self.direction[self._places][:, None], block) != 0).max(axis=0)

    def sides_of(self, block: Floats) -> Floats:
        """The infinity that each design row runs to, as in `sides`; NaN where it depends on the way."""
        margins = self.family.margins
        leads = signs_along(margins.signs @ self.direction[self._places], block)
        likeliest = leads.min(axis=1).argmax(axis=0)  # an outcome that falls behind no other
        widened = leads[likeliest, :, np.arange(len(likeliest))].T > 0
        sides = margins.sides(likeliest.astype(float), widened)
        for outcome, signs in enumerate(margins.signs):
            rows = np.flatnonzero(widened.any(axis=0) & (likeliest == outcome))
            narrows = signs_along(signs @ self.rays[:, self._places], block[:, rows]) < 0
            sides[:, rows[(narrows & widened[:, rows]).any(axis=(0, 1))]] = np.nan
        return sides
