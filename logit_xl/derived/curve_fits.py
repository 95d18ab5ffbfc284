"""Fits one curve to one helper, and weighs the agreement against the numbers that were fitted."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from logit_xl.arrays import Floats, Integers, Mask, has_two_values
from logit_xl.derived.arithmetic import Copy, Curve, Interaction
from logit_xl.derived.chance import CERTAIN, DOUBTFUL, log_orders
from logit_xl.derived.predictors import distinct_rows, rounding, spread
from logit_xl.derived.rules import Feature

# How far a curve may miss, as a share of the helper's spread.
EXACT = 1e-9
_SINGLE_PRECISION = 1e-6
_SIX_DIGITS = 1e-4
_SOURCE_ROUNDED = 1e-3  # after the helper was made from it
_NEAR = 0.02

# How many rows that could have disagreed it takes to be certain.
_SPARE_IF_EXACT = 3
_SPARE_IF_ROUNDED = 8


def least_squares(matrix: Floats, target: Floats) -> Floats | None:
    """The weights of the matrix's columns, or None if the rows do not fix them."""
    scale = np.abs(matrix).max(axis=0)
    if not (np.isfinite(scale) & (scale > 0)).all():
        return None
    solved, _, rank, _ = np.linalg.lstsq(matrix / scale, target, rcond=1e-10)
    return solved / scale if rank == len(scale) else None


@dataclass(frozen=True, eq=False)
class CurveFit:
    curve: Curve
    inputs: list[Floats]
    matrix: Floats
    target: Floats

    @cached_property
    def errors(self) -> Floats:
        return np.abs(self.target - self.matrix @ self.curve.weights)

    @cached_property
    def scale(self) -> float:
        return spread(self.target)

    @cached_property
    def points(self) -> Integers:
        """A row for each distinct combination of the sources."""
        return distinct_rows(self.inputs)

    def rows_not_typed_over(self, allowed: float) -> Mask | None:
        """The rows that miss the curve through them by no more than this, if they are nine in ten."""
        errors = self.errors
        for _ in range(2):
            best = errors <= np.quantile(errors, 0.9)
            if (weights := least_squares(self.matrix[best], self.target[best])) is not None:
                errors = np.abs(self.target - self.matrix @ weights)
        agreeing = errors / self.scale <= allowed
        is_varied = len(np.unique(self.target[agreeing])) >= _SPARE_IF_ROUNDED
        return agreeing if is_varied and agreeing.mean() >= 0.9 else None

    def rule(self) -> Curve | None:
        """The curve: certain where every row agrees to within rounding, and doubtful where they nearly do."""
        if (certain := self._certainty()) is None:
            return None
        span = float(self.inputs[0].min()), float(self.inputs[0].max())
        return replace(self.curve, certain=certain, span=span, miss=float(self.errors.mean() / self.scale))

    def _certainty(self) -> bool | None:
        size, is_copy = self.matrix.shape[1], isinstance(self.curve, Copy)
        worst = self.errors.max() / self.scale
        if has_two_values(self.target) and (worst > _SINGLE_PRECISION or self.curve.degree > 1):
            return None
        if not (is_copy or self._beats_a_line()):
            return None
        # The rows that could have disagreed, less the numbers fitted. The commonest value counts little.
        alike = int(np.unique(self.target, return_counts=True)[1].max())
        spare = len(self.target) - alike - size + 2 * (isinstance(self.curve, Interaction) and alike > 2)
        points, is_exact = len(self.points), self.errors.max() < EXACT * self.target.std()
        if not is_copy and self._is_saturated():
            return self._certainty_when_saturated(spare) if is_exact else None
        if is_exact:
            return None if spare < 1 else is_copy or spare >= _SPARE_IF_EXACT
        if points >= 2 * size and spare >= _SPARE_IF_ROUNDED:
            return self._certainty_when_rounded(spare)
        # With so few points, only a close agreement means anything.
        closest = _SINGLE_PRECISION if is_copy else _NEAR ** max(1, 3 / max(points - size, 1))
        if points > size and spare >= 1 and (worst < closest or (not is_copy and self._is_plain(_NEAR))):
            return bool(worst < _SIX_DIGITS and spare >= _SPARE_IF_EXACT)
        return None

    def _beats_a_line(self) -> bool:
        """Whether it fits far better than a line. Columns that only rise together fit a square no better."""
        line = np.column_stack([self.matrix[:, 0], self.inputs[0] - self.curve.centre, *self.inputs[1:]])
        weights = least_squares(line, self.target)
        left = 0 if weights is None else np.abs(self.target - line @ weights).mean()
        return bool(left > max(3 * self.errors.mean(), 1e-8 * self.target.std()))

    def _is_saturated(self) -> bool:
        """Whether some point has a weight to itself, so that the curve would pass through it anywhere."""
        axes = np.linalg.qr(self.matrix[self.points] / np.abs(self.matrix).max(axis=0))[0]
        return bool((axes**2).sum(axis=1).max() > 1 - 1e-12)

    def _is_plain(self, allowed: float) -> bool:
        """Whether a multiple of a bare power or product, about a usual origin, misses by less than this."""
        origins = [[x - at for at in (0, x.mean(), x.min(), (x.min() + x.max()) / 2)] for x in self.inputs]
        bare = np.array([math.prod(parts) ** self.curve.degree for parts in product(*origins)])
        targets = [self.target]
        if has_two_values(self.target):  # "one and not both" is a product of flags that are coded -1 and 1
            targets.append(self.target - (self.target.min() + self.target.max()) / 2)
        misses = [bare * (bare @ y / (bare**2).sum(axis=1))[:, None] - y for y in targets]
        return bool((np.abs(misses).max(axis=2) / self.scale < allowed).any())

    def _certainty_when_saturated(self, spare: int) -> bool | None:
        """The verdict where the fit proves nothing, so that one fitted number must have been enough."""
        if not self._is_plain(EXACT):
            return None
        if not has_two_values(self.target):
            return True if spare >= 1 or not isinstance(self.curve, Interaction) else None
        evidence = log_orders(self.target) / 1.5  # there are many pairs of flags to try
        return evidence > CERTAIN if evidence > DOUBTFUL else None

    def _errors_are_smooth(self) -> bool:
        """Whether the errors change smoothly, as between two trends. Those of rounding jump about."""
        _, rows = np.unique(self.inputs[0], return_index=True)
        errors = (self.target - self.matrix @ self.curve.weights)[rows]
        return len(np.unique(self.target)) == len(rows) and np.diff(errors).var() < 0.5 * errors.var()

    def _is_a_count(self) -> bool:
        """Whether the target goes up by one at each value of the source, as a year does along any trend."""
        distinct = np.unique(self.target)
        return len(distinct) == len(np.unique(self.inputs[0])) and bool((np.diff(distinct) == 1).all())

    def _certainty_when_rounded(self, spare: int) -> bool | None:
        """The verdict on an inexact fit. A copy must be closer, since two measures of a thing often agree."""
        target, misses, is_copy = self.target, self.errors / self.scale, isinstance(self.curve, Copy)
        allowed = rounding(target) * (1.02 + 3 / np.sqrt(len(target))) / self.scale  # the fit errs a little
        if misses.max() < (_SINGLE_PRECISION if is_copy else _SOURCE_ROUNDED):
            return True
        if misses.max() <= allowed and ((allowed < 0.1 and spare >= 50) if is_copy else allowed < 0.3):
            return is_copy or (None if self._is_a_count() else not self._errors_are_smooth())
        typed_over = self.rows_not_typed_over(min(allowed, _SOURCE_ROUNDED) + EXACT) is not None
        return False if typed_over or (not is_copy and misses.mean() < _NEAR) else None


def fit_curve(
    kind: type[Curve], helper: str, sources: tuple[Feature, ...], columns: Mapping[str, Floats]
) -> CurveFit | None:
    """The least-squares curve of this kind, or None if these rows do not fix one."""
    target, inputs = columns[helper], [source.of(columns) for source in sources]
    centre = float(np.median(inputs[0]))
    matrix = np.column_stack([np.ones(len(target)), *kind.basis(inputs, centre)])
    weights = least_squares(matrix, target)
    if weights is None or not target.std():
        return None
    curve = kind(helper, sources, weights=tuple(weights.tolist()), centre=centre)
    return CurveFit(curve, inputs, matrix, target)
