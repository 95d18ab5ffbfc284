"""What a kind of model must offer, to run on the one loop, the one sandwich and the one averaging routine.

The parameters give each case m linear predictors η. From those come its likelihood, and the probability
that is asked for. In every array here, the predictors run along the first axis and the cases along the last.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from logit_xl.arrays import Floats, Integers
from logit_xl.fitting.links import Link
from logit_xl.fitting.scales import PROBABILITIES, Scale


class RowTerms(NamedTuple):
    """Each case's log-likelihood, and its first two derivatives with respect to η."""

    log_likelihood: Floats  # one row; NaN where η is outside the family's range
    score: Floats  # m rows
    observed: Floats  # the information that Newton's steps use: m × m rows
    expected: Floats  # the information that SEs use


@dataclass(frozen=True)
class Family(ABC):
    link: Link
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
