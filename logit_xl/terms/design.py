"""The design matrix, centred and of full rank, made a block of rows at a time and never held whole."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from logit_xl.arrays import Floats, Integers, odd_stride
from logit_xl.errors import LogitError, quoted
from logit_xl.products import product, weighted_squares
from logit_xl.terms.pieces import Regressor, design_blocks

_BLOCK_CELLS = 100_000  # fits the processor's cache
_HELD_CELLS = 1_000_000
_ROWS_SAMPLED = 2000
_REDUNDANT = 1e-9  # the share of a column that the earlier ones must leave unexplained
_WELL_CONDITIONED = 1e-5  # the least eigenvalue of the columns' correlations


class Block(NamedTuple):
    """Some cases of a design. Fitting sees them only through these products, whatever the storage."""

    rows: slice
    matrix: Floats

    def times(self, coefficients: Floats) -> Floats:
        """b·z for each case, and for each row b of the coefficients."""
        return product(coefficients, self.matrix)

    def sums(self, amounts: Floats) -> Floats:
        """Σ vᵢ zᵢ, for each row v of the amounts."""
        return product(amounts, self.matrix.T)

    def run_sums(self, amounts: Floats, starts: Integers) -> list[Floats]:
        """The `sums` within each run of cases, given where each run starts."""
        runs = map(slice, starts, [*starts[1:], None])
        return [product(amounts[:, run], self.matrix[:, run].T) for run in runs]

    def squares(self, weights: Floats) -> Floats:
        """Σ wᵢ zᵢ zᵢ'."""
        return weighted_squares(self.matrix, weights)


@dataclass(frozen=True, eq=False)
class Design:
    """Z = mixing' (X - centre), stored with a row for each regressor and a column for each case."""

    regressors: Sequence[Regressor]
    values: Mapping[str, Floats]
    size: int
    centre: Floats
    mixing: Floats | None = None  # only where the columns are redundant or nearly so

    @property
    def rank(self) -> int:
        return len(self.regressors) if self.mixing is None else self.mixing.shape[1]

    @cached_property
    def to_raw(self) -> Floats:
        """The matrix that turns coefficients of Z into coefficients of X."""
        uncentre = np.eye(len(self.regressors))
        uncentre[0] -= self.centre
        return uncentre if self.mixing is None else uncentre @ self.mixing

    def take(self, rows: slice | Integers) -> "Design":
        size = len(range(self.size)[rows]) if isinstance(rows, slice) else len(rows)
        return replace(self, values={name: column[rows] for name, column in self.values.items()}, size=size)

    def _make_blocks(self) -> Iterator[Block]:
        step = max(2048, _BLOCK_CELLS // len(self.regressors))
        for rows, block in design_blocks(self.regressors, self.values, self.size, step, self.centre):
            yield Block(rows, block if self.mixing is None else product(self.mixing.T, block))

    @cached_property
    def _held_blocks(self) -> list[Block]:
        return list(self._make_blocks())

    @property
    def held_cells(self) -> int:
        """How many numbers are kept between passes: all of a small design, and none of a large one."""
        cells = self.size * len(self.regressors)
        return cells if cells <= _HELD_CELLS else 0

    def blocks(self) -> Iterator[Block]:
        return iter(self._held_blocks) if self.held_cells else self._make_blocks()

    def times(self, coefficients: Floats) -> Floats:
        return np.concatenate([block.times(coefficients) for block in self.blocks()], axis=-1)

    def triangle(self) -> Floats:
        """R of the QR decomposition of Z', which keeps twice the digits that Z Z' does."""
        triangle: Any = np.zeros((self.rank, self.rank))
        for _, block in self.blocks():
            triangle = np.linalg.qr(np.vstack([triangle, block.T]), mode="r")
        return triangle

    def thinned(self, rows: int) -> "Design":
        return self.take(slice(None, None, odd_stride(self.size, rows)))


@dataclass(frozen=True, eq=False)
class Basis:
    design: Design
    column_scale: Floats  # each column's largest size in Z, by which a change in its coefficient is judged
    dropped: tuple[int, ...]
    null_space: Floats  # for each dropped regressor, a direction of the raw coefficients that moves no row


def _gram_and_scale(design: Design) -> tuple[Floats, Floats]:
    gram, column_scale = np.zeros((design.rank, design.rank)), np.zeros(design.rank)
    for _, block in design.blocks():
        gram += product(block, block.T)
        column_scale = np.maximum(column_scale, np.abs(block).max(axis=1))
    if not np.isfinite(gram).all():
        label = design.regressors[int(np.argmax(column_scale))].label
        raise LogitError(
            f"The values of {quoted(label)} are too large to use. Divide the column by a million or so."
        )
    return gram, column_scale


def _is_well_conditioned(gram: Floats, centre: Floats) -> bool:
    norms = np.sqrt(np.diag(gram))
    if (norms <= 1e-9 * np.abs(centre) * norms[0]).any():
        return False
    return bool(np.linalg.eigvalsh(gram / np.outer(norms, norms))[0] > _WELL_CONDITIONED)


def _orthogonal_basis(design: Design, never: Sequence[int]) -> Basis:
    """The columns that the earlier ones do not explain, made orthogonal."""
    size = len(design.regressors)
    triangle = design.triangle()
    norms = np.linalg.norm(triangle, axis=0)
    noise = _REDUNDANT * norms + 1e-13 * np.abs(design.centre) * norms[0]  # centring itself rounds
    axes, kept = np.zeros((size, 0)), []
    for j in sorted(set(range(size)) - set(never)):
        rest = triangle[:, j] - axes @ (axes.T @ triangle[:, j])
        rest -= axes @ (axes.T @ rest)  # a second pass restores orthogonality lost to rounding
        if np.linalg.norm(rest) > noise[j]:
            axes = np.column_stack([axes, rest / np.linalg.norm(rest)])
            kept.append(j)
    inverse = np.linalg.inv(np.triu(axes.T @ triangle[:, kept]))
    mixing = np.zeros((size, len(kept)))
    mixing[kept] = inverse * (norms[0] * np.sign(inverse[0, 0]))  # so that the first column stays all ones
    dropped = [j for j in range(size) if j not in kept and j not in never]
    # Each dropped column, less the mixture of kept ones that equals it, is zero in every row.
    null_space = np.zeros((len(dropped), size))
    null_space[:, kept] = -(inverse @ axes.T @ triangle[:, dropped]).T
    null_space[np.abs(null_space) * norms <= 100 * noise[dropped, None]] = 0
    null_space[range(len(dropped)), dropped] = 1
    intercepts = null_space[:, 0] - null_space @ design.centre
    negligible = 1e-9 * (np.abs(null_space) @ (np.abs(design.centre) + norms / norms[0]))
    null_space[:, 0] = np.where(np.abs(intercepts) > negligible, intercepts, 0)
    mixed = replace(design, mixing=mixing)
    return Basis(mixed, _gram_and_scale(mixed)[1], tuple(dropped), null_space)


def full_rank_basis(
    regressors: Sequence[Regressor], values: Mapping[str, Floats], size: int, never: Sequence[int] = ()
) -> Basis:
    """The centred design, less its redundant regressors. `never` lists those already known to be so."""
    plain = Design(regressors, values, size, np.zeros(len(regressors)))
    few = np.hstack([block for _, block in plain.thinned(100).blocks()])
    centre = np.sort(few, axis=1)[:, few.shape[1] // 2]  # a median, which one wild value cannot move
    centre[0] = 0
    design = replace(plain, centre=centre)
    # If some of the rows have full rank then all of them have, so a sample usually settles it.
    parts = [design] if size < 2 * _ROWS_SAMPLED else [design.thinned(_ROWS_SAMPLED), design]
    for part in parts:
        gram, column_scale = _gram_and_scale(part)
        if not never and _is_well_conditioned(gram, centre):
            return Basis(design, column_scale, (), np.zeros((0, len(regressors))))
    return _orthogonal_basis(design, never)
