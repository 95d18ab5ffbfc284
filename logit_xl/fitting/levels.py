"""The families of an outcome with several levels, which are numbered from 0."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logit_xl.arrays import Floats, Integers
from logit_xl.fitting.family import FAR, Family, Margins, RowTerms
from logit_xl.products import product
from logit_xl.terms.blocks import Block


@dataclass(frozen=True, kw_only=True)
class Levels(Family):
    """The mean that it gives is the probability of the levels `asked` for."""

    count: int
    bounds = (0, 1)

    def places(self, columns: int) -> Integers:
        return np.arange((self.count - 1) * columns).reshape(-1, columns)

    @property
    def is_asked(self) -> Floats:
        assert self.asked, "a probability needs its levels named"
        return np.isin(range(self.count), self.asked).astype(float)

    def observed(self, y: Floats) -> Floats:
        return self.is_asked[y.astype(int)]

    def totals(self, y: Floats, weights: Floats) -> Floats:
        return np.bincount(y.astype(int), weights, self.count).astype(float)

    @abstractmethod
    def chances(self, eta: Floats) -> Floats:
        """Each level's probability."""

    def ends(self, sides: Floats) -> Floats:
        level = self.null_predictors(np.arange(self.count, dtype=float), np.ones(self.count))
        is_possible = self.chances((sides.T * FAR + level).T) > 1e-100
        asked = self.is_asked > 0
        return np.subtract(is_possible[asked].max(axis=0), is_possible[~asked].max(axis=0), dtype=float)


class Ordinal(Levels):
    """P(y > k) = F(ηₖ), for a symmetric F. The slopes come first, then minus each cut-point.

    A case links only the two cuts beside it, so its information is a diagonal, then the line next to that.
    """

    def places(self, columns: int) -> Integers:
        return np.array([[columns - 1 + k, *range(columns - 1)] for k in range(self.count - 1)])

    def null_predictors(self, y: Floats, weights: Floats) -> Floats:
        above = np.cumsum(self.totals(y, weights)[::-1])[::-1]
        return self.link.of(above[1:] / above[0])

    def _padded(self, eta: Floats) -> Floats:
        """η, after a cut that everyone is above and before one that nobody is."""
        padded = np.empty((len(eta) + 2, *eta.shape[1:]))
        padded[-1], padded[0] = self.link.limits
        eta.clip(*self.link.limits, out=padded[1:-1])
        return padded

    def _tail(self, eta: Floats) -> tuple[Floats, Floats]:
        """The smaller of F and 1 - F, which keeps its digits, and the density."""
        below = -np.abs(eta)
        tail = self.link.mean(below)
        return tail, self.link.slope(below, tail)

    def _bend(self, eta: Floats, tail: Floats) -> Floats:
        return -np.sign(eta) * self.link.bend(-np.abs(eta), tail)

    @staticmethod
    def _between(cuts: Floats, tails: Floats) -> Floats:
        """F at each cut less F at the next."""
        is_high = cuts > 0
        signed = np.where(is_high, -tails, tails)
        return (is_high[:-1] * 1.0 - is_high[1:]) + signed[:-1] - signed[1:]

    def chances(self, eta: Floats) -> Floats:
        cuts = self._padded(eta)
        return self._between(cuts, self._tail(cuts)[0])

    def terms(self, eta: Floats, y: Floats) -> RowTerms:
        """ℓ = log(F(ηᵧ₋₁) - F(ηᵧ)). SEs use the observed information, as in Stata and R's clm."""
        size = len(y)
        own = y.astype(int) * size + np.arange(2 * size).reshape(2, size)  # the cuts below and above a case
        cuts = self._padded(eta).take(own)
        tails, densities = self._tail(cuts)
        chance = self._between(cuts, tails)
        pulls = densities / chance * np.array([[1], [-1]])
        score, information = np.zeros((self.count + 1, size)), np.zeros((2 * self.count, size))
        score.ravel()[own] = pulls
        information.ravel()[own] = pulls * (pulls - self._bend(cuts, tails))
        information.ravel()[own[0] + self.count * size] = pulls[0] * pulls[1]
        observed = np.delete(information, [0, self.count, -1], axis=0)
        return RowTerms(np.log(chance), score[1:-1], observed, observed)

    def squares(self, block: Block, information: Floats) -> Floats:
        """The cuts share their slopes, so one product of the design with itself serves them all."""
        own, with_next = np.split(information, [self.count - 1])
        by_cut = own.copy()
        by_cut[:-1] += with_next
        by_cut[1:] += with_next
        across, slopes = block.sums(by_cut)[:, 1:], block.squares(by_cut.sum(axis=0))[1:, 1:]
        beside = np.diag(with_next.sum(axis=1), 1)
        return np.block([[slopes, across.T], [across, np.diag(own.sum(axis=1)) + beside + beside.T]])

    def pulls(self, eta: Floats) -> tuple[Floats, Floats, Floats]:
        """Each level's probability, and ∂ℓ/∂η at each cut of a case just below it, and of one just above."""
        cuts = self._padded(eta)
        tails, densities = self._tail(cuts)
        chances = self._between(cuts, tails)
        divisors = np.where(chances, chances, np.inf)
        return chances, -densities[1:-1] / divisors[:-1], densities[1:-1] / divisors[1:]

    def mean(self, eta: Floats) -> tuple[Floats, Floats]:
        cuts = self._padded(eta)
        tails, densities = self._tail(cuts)
        mean = self._between(cuts, tails)[list(self.asked)].sum(axis=0)
        return mean, (densities[1:-1].T * np.diff(self.is_asked)).T

    def curvature(self, eta: Floats, mean: Floats, slopes: Floats, change: Floats) -> Floats:
        return slopes * change * self._bend(eta, self._tail(eta)[0])

    @cached_property
    def margins(self) -> Margins:
        """A case is above each cut below its level, and below the rest."""
        cuts = np.arange(self.count - 1)
        signs = np.array([np.diag(np.where(cuts < level, 1.0, -1.0)) for level in range(self.count)])
        return Margins(signs, signs)


@dataclass(frozen=True, kw_only=True)
class Multinomial(Levels):
    """Each η is the log of the odds of one level against the reference."""

    reference: int

    @property
    def others(self) -> list[int]:
        return [level for level in range(self.count) if level != self.reference]

    def null_predictors(self, y: Floats, weights: Floats) -> Floats:
        totals = self.totals(y, weights)
        return np.log(totals[self.others] / totals[self.reference])

    def chances(self, eta: Floats) -> Floats:
        odds = np.insert(eta, self.reference, 0, axis=0)
        odds -= odds.max(axis=0)
        np.exp(odds, out=odds)
        return odds / odds.sum(axis=0)

    def terms(self, eta: Floats, y: Floats) -> RowTerms:
        chances = self.chances(eta)
        own, others = chances[y.astype(int), np.arange(len(y))], chances[self.others]
        rests = product(1 - np.eye(self.count)[self.others], chances)  # 1 - p, with its digits kept
        information = (-others[:, None] * others).reshape(-1, len(y))
        information[:: self.count] = others * rests
        score = np.where(np.array(self.others)[:, None] == y, rests, -others)
        return RowTerms(np.log(own)[None], score, information, information)

    def mean(self, eta: Floats) -> tuple[Floats, Floats]:
        chances = self.chances(eta)
        mean = chances[list(self.asked)].sum(axis=0)
        return mean, chances[self.others] * np.subtract.outer(self.is_asked[self.others], mean)

    def curvature(self, eta: Floats, mean: Floats, slopes: Floats, change: Floats) -> Floats:
        others = self.chances(eta)[self.others]
        return slopes * (change - (others * change).sum(axis=0)) - others * (slopes * change).sum(axis=0)

    @cached_property
    def margins(self) -> Margins:
        """A case's level leads each other level. Raising every η leaves the reference behind."""
        axes = np.eye(self.count)[:, self.others]
        ahead = axes - np.eye(self.count)[:, [self.reference]]
        rivals = [np.delete(np.arange(self.count), level) for level in range(self.count)]
        return Margins(axes[:, None] - axes[rivals], -ahead[rivals])
