"""What a kind of model must offer, to run on the one loop, the one sandwich and the one averaging routine.

The parameters give each case m linear predictors η. From those come its likelihood, and the probability
that is asked for. In every array here, the predictors run along the first axis and the cases along the last.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from logit_xl.arrays import Floats, Integers, Mask
from logit_xl.fitting.links import Link
from logit_xl.fitting.scales import PROBABILITIES, Scale
from logit_xl.terms.blocks import Block
from logit_xl.terms.design import Design

FAR = 400.0  # a change in η that takes a probability to its limit, and overflows nothing


class RowTerms(NamedTuple):
    """Each case's log-likelihood, and its first two derivatives with respect to η."""

    log_likelihood: Floats  # one row; NaN where η is outside the family's range
    score: Floats  # m rows
    observed: Floats  # the information that Newton's steps use: m × m rows
    expected: Floats  # the information that SEs use


class Margins(NamedTuple):
    """The m combinations of η by which a case's own outcome leads the others, for each outcome in turn."""

    signs: Floats  # outcomes × margins × predictors
    away: Floats  # likewise: a change in η that widens this margin, and narrows none

    def of(self, y: Floats, eta: Floats) -> Floats:
        return np.einsum("njk,kn->jn", self.signs[y.astype(int)], eta)

    def along(self, directions: Floats, design: Design, y: Floats, wanted: Mask) -> Floats:
        """A line for each wanted margin: its change along each direction of the predictors' coefficients."""
        lines = []
        for k, is_wanted in enumerate(wanted):
            if (rows := np.flatnonzero(is_wanted)).size:
                changes = design.take(rows).times(directions.reshape(-1, design.rank))
                by_predictor = changes.reshape(*directions.shape[:2], -1)
                lines.append(np.einsum("nk,dkn->nd", self.signs[y[rows].astype(int), k], by_predictor))
        return np.vstack(lines)

    def sides(self, y: Floats, widened: Mask) -> Floats:
        """The way that each η goes, 1 or -1 or 0, as these margins run to infinity."""
        return np.einsum("njk,jn->kn", self.away[y.astype(int)], widened)


_SIGNS = np.array([[[-1.0]], [[1.0]]])


@dataclass(frozen=True)
class Family(ABC):
    link: Link
    asked: tuple[int, ...] = ()  # of an outcome's several levels, those whose probability is the mean
    scale: ClassVar[Scale] = PROBABILITIES
    bounds: ClassVar[tuple[int, ...]] = ()  # of the mean, at which a fit may be separated or on a boundary

    @abstractmethod
    def places(self, columns: int) -> Integers:
        """For each predictor and design column, its parameter's place. A lone predictor's are in order."""

    @abstractmethod
    def null_predictors(self, y: Floats, weights: Floats) -> Floats:
        """The m values of η that fit these outcomes best when everyone is alike."""

    @abstractmethod
    def terms(self, eta: Floats, y: Floats) -> RowTerms: ...

    @abstractmethod
    def mean(self, eta: Floats) -> tuple[Floats, Floats]:
        """μ, the probability or mean that is asked for, and its m slopes ∂μ/∂η."""

    @abstractmethod
    def curvature(self, eta: Floats, mean: Floats, slopes: Floats, change: Floats) -> Floats:
        """∂²μ/∂η² · change: how the slopes move as η does."""

    def squares(self, block: Block, information: Floats) -> Floats:
        """Σ Iᵢ ⊗ zᵢzᵢ' by parameter, given each case's m × m information."""
        if len(information) == 1:
            return block.squares(information[0])
        m = math.isqrt(len(information))
        pairs = {(j, k): block.squares(information[j * m + k]) for j in range(m) for k in range(j + 1)}
        return np.block([[pairs[max(j, k), min(j, k)] for k in range(m)] for j in range(m)])

    def observed(self, y: Floats) -> Floats:
        """What μ is the mean of, in each case."""
        return y

    @property
    def margins(self) -> Margins:
        return Margins(_SIGNS, _SIGNS)

    def ends(self, sides: Floats) -> Floats:
        """1 or -1 where μ runs to its top or bottom as η goes to these sides, and 0 where it does neither."""
        return sides[0]

    def unit(self, y: Floats) -> float:
        """A large change in η, against which Newton's steps are judged."""
        return 1.0

    @property
    def open_ends(self) -> list[int]:
        """The bounds that μ nears only as η runs to infinity."""
        return [end for end in self.bounds if end in self.link.open_ends]

    @property
    def edges(self) -> list[int]:
        """The bounds that a finite η can reach."""
        return [end for end in self.bounds if end not in self.link.open_ends]


def by_parameter(derivatives: Floats, places: Integers) -> Floats:
    """Derivatives by each parameter, from those by each predictor's coefficients along the last axis."""
    if len(places) == 1:
        return derivatives
    return derivatives @ np.eye(places.max() + 1)[places.ravel()]


def regressor_of(places: Integers) -> Integers:
    """The design column that each parameter multiplies."""
    columns = np.empty(places.max() + 1, dtype=np.intp)
    columns[places] = np.arange(places.shape[1])
    return columns
