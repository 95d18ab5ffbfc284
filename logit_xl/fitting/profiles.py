"""The profile of Firth's likelihood: its highest value while some contrasts of the coefficients are held."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.errors import LogitError
from logit_xl.fitting.firth import Penalised, highest_peak
from logit_xl.fitting.newton import Solution, State, restricted
from logit_xl.fitting.peaks import likeliest_peak
from logit_xl.roots import inverse_root

_QUICK_STEPS = 10
_SETTLED = 1e-7  # a last step's squared length in SEs, as a share of the statistic
_HIGHER = 1e-6
_ROUNDING = 1e-12  # of the likelihood; the root of so small a statistic would show in p
_MOST_RETRIES = 5


class _Point(NamedTuple):
    at: Floats
    height: float


@dataclass(frozen=True, eq=False)
class PenalisedProfile:
    objective: Penalised
    best: Solution

    @cached_property
    def _root(self) -> Floats:
        return inverse_root(self.best.state.information)

    def _statistic(self, height: float) -> float:
        return max(0.0, 2 * (self.best.state.value - height))

    def _quickly(self, contrasts: Floats, z: float = 0.0) -> _Point | None:
        """The peak where the contrasts are zero or, given z, where one lies so far from its estimate.

        Each step goes to that point of the quadratic, as in Venzon and Moolgavkar's method. Far from a
        quadratic the steps do not shrink, and it gives None.
        """
        at, state, root, last = self.best.coefficients, self.best.state, self._root, np.inf
        with suppress(np.linalg.LinAlgError):
            for _ in range(_QUICK_STEPS):
                uphill, held = state.score @ root, contrasts @ root
                top = state.value + uphill @ uphill / 2
                if z:
                    spare = z * z + 2 * (top - self.best.state.value)
                    pull = held[0] * np.sign(z) * np.sqrt(max(spare, 0) / (held[0] @ held[0]))
                else:
                    pull = -np.linalg.solve(held @ held.T, contrasts @ at + held @ uphill) @ held
                step = uphill + pull
                found, length = _Point(at + root @ step, top - pull @ pull / 2), step @ step
                if length < _SETTLED * self._statistic(found.height):
                    return found
                if not length < last / 2 or np.isnan((state := self.objective(found.at)).value):
                    break
                at, root, last = found.at, inverse_root(state.information), length
        return None

    def _holding(
        self, contrasts: Floats, values: Floats, near: Floats, search: bool = False
    ) -> tuple[Floats, State]:
        """The peak where contrasts · β = values, climbed from the quadratic guess about `near`."""
        likelihood, held, root = self.objective.likelihood, len(values), self._root
        axes, triangle = np.linalg.qr((contrasts @ root).T, mode="complete")
        origin = near + root @ axes[:, :held] @ np.linalg.solve(triangle[:held].T, values - contrasts @ near)
        directions = root @ axes[:, held:]
        column_scale = np.abs(directions * likelihood.column_scale[:, None]).max(axis=0)
        starts, within = [np.zeros(len(column_scale))], restricted(self.objective, origin, directions)
        if search:
            starts.append(likeliest_peak(likelihood, origin, directions))
        at = origin + directions @ highest_peak(within, starts, column_scale, tolerance=1e-5).coefficients
        return at, self.objective(at)

    def _rival(self, contrasts: Floats, peak: _Point) -> _Point | None:
        """A higher peak at which the contrasts have the same values."""
        with suppress(LogitError):
            if self.objective.may_have_rivals(peak.at):
                at, state = self._holding(contrasts, contrasts @ peak.at, peak.at, search=True)
                return _Point(at, state.value) if state.value > peak.height + _HIGHER else None
        return None

    def drop_when_zero(self, contrasts: Floats) -> float:
        """The penalised likelihood-ratio statistic for contrasts · β = 0."""
        if not (peak := self._quickly(contrasts)):
            ends = self.best.coefficients, self.objective.likelihood.null_coefficients()
            near = min(ends, key=lambda at: float(np.abs(contrasts @ at).sum()))
            at, state = self._holding(contrasts, np.zeros(len(contrasts)), near)
            peak = _Point(at, state.value)
        drop = self._statistic((self._rival(contrasts, peak) or peak).height)
        return drop if drop > _ROUNDING * (1 + abs(self.best.state.value)) else 0.0

    def _outwards(self, contrast: Floats, z: float, at: Floats) -> Floats | None:
        """The limit beyond a peak that is within it, by Newton's steps on the distance, kept in a bracket."""
        estimate, spread = float(contrast @ self.best.coefficients), self._root @ (contrast @ self._root)
        along = np.sign(z) * spread / (contrast @ spread)
        inside, outside, failures = abs(float(contrast @ at) - estimate), np.inf, 0
        distance = inside or abs(z) * float(contrast @ spread) ** 0.5
        for _ in range(60):
            try:
                found, state = self._holding(contrast[None], np.array([estimate + np.sign(z) * distance]), at)
            except LogitError:  # too long a stride into the tail
                distance, failures = (inside + distance) / 2, failures + 1
                if failures > _MOST_RETRIES:
                    break
                continue
            root = np.sqrt(self._statistic(state.value)) + 1e-150
            if root < abs(z):  # a peak is followed from inside, so that it is not lost
                inside, at = distance, found
            else:
                outside = distance
            move = (abs(z) - root) * root / abs(float(state.score @ along))
            if abs(move) < 1e-4 * distance:
                return found + along * move
            if outside - inside < 1e-9 * distance:
                return found
            fits = inside < distance + move < min(outside, 2 * distance)
            distance = distance + move if fits else min(2 * distance, (inside + outside) / 2)
        return None

    def limit(self, contrast: Floats, z: float) -> float:
        """The value of contrast · β at which the signed root of that statistic equals z."""
        quick, height = self._quickly(contrast[None], z), self.best.state.value - z * z / 2
        at = quick.at if quick else self._outwards(contrast, z, self.best.coefficients)
        for _ in range(_MOST_RETRIES):
            if at is None or not (rival := self._rival(contrast[None], _Point(at, height))):
                break
            at = self._outwards(contrast, z, rival.at)
        return np.nan if at is None else float(contrast @ at)
