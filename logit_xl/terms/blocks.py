"""Some cases of a design. Fitting sees them only through their products, whatever the storage."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from logit_xl.arrays import Floats, Integers
from logit_xl.products import product, weighted_squares


class DenseBlock(NamedTuple):
    rows: slice
    matrix: Floats  # a row for each of the design's columns

    def times(self, coefficients: Floats) -> Floats:
        """b·z for each case, and for each row b of the coefficients."""
        return product(coefficients, self.matrix)

    def sums(self, amounts: Floats) -> Floats:
        """Σ vᵢ zᵢ, for each row v of the amounts."""
        return product(amounts, self.matrix.T)

    def weighted_sums(self, amounts: Floats, weights: Floats) -> Floats:
        if len(amounts) < len(self.matrix):
            return self.sums(amounts * weights)
        return product(amounts, (self.matrix * weights).T)

    def run_sums(self, amounts: Floats, starts: Integers) -> list[Floats]:
        """The `sums` within each run of cases, given where each run starts."""
        runs = map(slice, starts, [*starts[1:], None])
        return [product(amounts[:, run], self.matrix[:, run].T) for run in runs]

    def squares(self, weights: Floats) -> Floats:
        """Σ wᵢ zᵢ zᵢ'."""
        return weighted_squares(self.matrix, weights)

    def diagonal(self, weights: Floats) -> Floats:
        """The diagonal of the `squares`."""
        return (self.matrix * self.matrix) @ weights

    def variances(self, root: Floats) -> Floats:
        """z'Vz for each case, where V = root root'."""
        whitened = self.times(root.T)
        return np.einsum("ij,ij->j", whitened, whitened)

    def extents(self) -> Floats:
        """Each column's largest size."""
        return np.abs(self.matrix).max(axis=1)

    def condensed(self) -> Floats:
        """Rows whose sums of squares and products are those of the cases."""
        return self.matrix.T


@dataclass(frozen=True, eq=False)
class CodedBlock:
    """The same, with one category's dummies held as each case's level. A level then adds no work."""

    rows: slice
    others: DenseBlock
    dummies: slice  # of the design's columns
    codes: Integers  # each case's place among the dummies, or the place after them

    @property
    def _levels(self) -> int:
        return self.dummies.stop - self.dummies.start

    @property
    def _width(self) -> int:
        return len(self.others.matrix) + self._levels

    @cached_property
    def _rest(self) -> Integers:
        return np.delete(np.arange(self._width), self.dummies)

    def _by_level(self, amounts: Floats) -> Floats:
        """Each level's total, for each row of the amounts."""
        totals = [np.bincount(self.codes, row, self._levels + 1)[:-1] for row in np.atleast_2d(amounts)]
        return np.reshape(totals, (*amounts.shape[:-1], self._levels))

    def _by_case(self, of_levels: Floats) -> Floats:
        padded = np.concatenate([of_levels, np.zeros((*of_levels.shape[:-1], 1))], axis=-1)
        return padded.take(self.codes, axis=-1)

    def _joined(self, of_others: Floats, of_levels: Floats) -> Floats:
        first = self.dummies.start
        return np.concatenate([of_others[..., :first], of_levels, of_others[..., first:]], axis=-1)

    def times(self, coefficients: Floats) -> Floats:
        eta = self.others.times(coefficients[..., self._rest])
        eta += self._by_case(coefficients[..., self.dummies])
        return eta

    def sums(self, amounts: Floats) -> Floats:
        return self._joined(self.others.sums(amounts), self._by_level(amounts))

    def weighted_sums(self, amounts: Floats, weights: Floats) -> Floats:
        return self.sums(amounts * weights)

    def squares(self, weights: Floats) -> Floats:
        squares = np.zeros((self._width, self._width))
        squares[self._rest] = across = self.sums(self.others.matrix * weights)
        squares[:, self._rest] = across.T
        np.fill_diagonal(squares[self.dummies, self.dummies], self._by_level(weights))
        return squares

    def diagonal(self, weights: Floats) -> Floats:
        return self._joined(self.others.diagonal(weights), self._by_level(weights))

    def variances(self, root: Floats) -> Floats:
        of_others, of_levels = root[self._rest], root[self.dummies]
        across = np.einsum("ij,ij->j", self._by_case(product(of_others, of_levels.T)), self.others.matrix)
        own = self._by_case(np.einsum("ij,ij->i", of_levels, of_levels))
        return self.others.variances(np.transpose(np.linalg.qr(of_others.T, mode="r"))) + 2 * across + own

    def extents(self) -> Floats:
        return self._joined(self.others.extents(), np.sign(self._by_level(np.ones(len(self.codes)))))

    def condensed(self) -> Floats:
        """A row for each level's means, and a triangle for the departures from them."""
        counts = self._by_level(np.ones(len(self.codes)))
        means = self._by_level(self.others.matrix) / np.maximum(counts, 1)
        departures = self.others.matrix - self._by_case(means)
        departures -= self._by_case(self._by_level(departures) / np.maximum(counts, 1))  # the means' rounding
        within = np.asarray(np.linalg.qr(departures.T, mode="r"))
        between = self._joined(means.T, np.eye(self._levels)) * np.sqrt(counts)[:, None]
        return np.vstack([between, self._joined(within, np.zeros((len(within), self._levels)))])

    def mixed(self, mixing: Floats) -> "CodedBlock":
        """The block of mixing' z, where the mixing may drop dummies but leaves the rest of them alone."""
        is_kept = np.count_nonzero(mixing, axis=1) > 0
        first, kept = int(is_kept[: self.dummies.start].sum()), is_kept[self.dummies]
        dummies = slice(first, first + int(kept.sum()))
        others = DenseBlock(self.rows, self.times(np.delete(mixing, dummies, axis=1).T))
        codes = np.where(np.append(kept, False), np.cumsum(np.append(kept, 0)) - 1, kept.sum())
        return CodedBlock(self.rows, others, dummies, codes[self.codes])


Block: TypeAlias = DenseBlock | CodedBlock
