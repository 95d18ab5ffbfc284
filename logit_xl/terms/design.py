"""The design matrix, made a block of rows at a time and never held whole."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np

from logit_xl.arrays import Floats, Integers, odd_stride
from logit_xl.libraries import factorize
from logit_xl.terms.blocks import Block, CodedBlock, DenseBlock
from logit_xl.terms.pieces import Regressor, design_blocks, runs_of_dummies

_BLOCK_CELLS = 150_000  # fits the processor's cache
_HELD_CELLS = 1_500_000
_FEWEST_CODED = 16  # dummies; fewer are quicker to multiply out

# glibc hands freed memory back at once, and maps it afresh for the next block, until it has seen a larger
# array freed (mallopt(3), M_MMAP_THRESHOLD). This one is never touched, and can halve a pass's time.
np.empty(3_000_000)


@dataclass(frozen=True, eq=False)
class Design:
    """Z = mixing' (X - centre), stored with a row for each regressor and a column for each case."""

    regressors: Sequence[Regressor]
    values: Mapping[str, Floats]
    size: int
    centre: Floats
    mixing: Floats | None = None  # only where the columns are redundant or nearly so; `coded` are not mixed
    longest: int = sys.maxsize  # the most rows in a block

    @property
    def rank(self) -> int:
        return len(self.regressors) if self.mixing is None else self.mixing.shape[1]

    @cached_property
    def to_raw(self) -> Floats:
        """The matrix that turns coefficients of Z into coefficients of X."""
        to_raw = np.eye(len(self.regressors)) if self.mixing is None else self.mixing.copy()
        to_raw[0] -= self.centre @ to_raw
        return to_raw

    def take(self, rows: slice | Integers) -> "Design":
        size = len(range(self.size)[rows]) if isinstance(rows, slice) else len(rows)
        return replace(self, values={name: column[rows] for name, column in self.values.items()}, size=size)

    def thinned(self, rows: int) -> "Design":
        return self.take(slice(None, None, odd_stride(self.size, rows)))

    @cached_property
    def coded(self) -> range:
        """The regressors that blocks hold as codes: the dummies of the largest category, if it is large."""
        runs = (run for name, run in runs_of_dummies(self.regressors, self.centre) if name)
        largest = max(runs, key=len, default=range(0))
        return largest if len(largest) >= _FEWEST_CODED else range(0)

    @cached_property
    def _codes(self) -> Integers:
        pieces = [self.regressors[j].pieces[0] for j in self.coded]
        places = {piece.level: place for place, piece in enumerate(pieces)}
        codes, held = factorize(self.values[pieces[0].variable])
        return np.array([*(places.get(value, len(places)) for value in held.tolist()), len(places)])[codes]

    def dense_blocks(self) -> Iterator[DenseBlock]:
        """Blocks that are small however many columns there are, for work that grows with their number."""
        step = min(max(2048, _BLOCK_CELLS // len(self.regressors)), self.longest)
        for rows, matrix in design_blocks(self.regressors, self.values, self.size, step, self.centre):
            block = DenseBlock(rows, matrix)
            yield block if self.mixing is None else DenseBlock(rows, block.times(self.mixing.T))

    def _coded_blocks(self) -> Iterator[CodedBlock]:
        dummies = slice(self.coded.start, self.coded.stop)
        others = [*self.regressors[: dummies.start], *self.regressors[dummies.stop :]]
        # Each block gives a square of all the columns, which must be a small part of its work.
        step = min(max(2048, max(_BLOCK_CELLS, len(self.regressors) ** 2) // len(others)), self.longest)
        centre = np.delete(self.centre, dummies)
        for rows, matrix in design_blocks(others, self.values, self.size, step, centre):
            block = CodedBlock(rows, DenseBlock(rows, matrix), dummies, self._codes[rows])
            yield block if self.mixing is None else block.mixed(self.mixing)

    def _make_blocks(self) -> Iterator[Block]:
        return self._coded_blocks() if self.coded else self.dense_blocks()

    @cached_property
    def _held_blocks(self) -> list[Block]:
        return list(self._make_blocks())

    @property
    def held_cells(self) -> int:
        """How many numbers are kept between passes: all of a small design, and none of a large one."""
        cells = self.size * (len(self.regressors) - len(self.coded))
        return cells if cells <= _HELD_CELLS else 0

    def blocks(self) -> Iterator[Block]:
        return iter(self._held_blocks) if self.held_cells else self._make_blocks()

    def times(self, coefficients: Floats) -> Floats:
        return np.concatenate([block.times(coefficients) for block in self.blocks()], axis=-1)

    def gram(self) -> Floats:
        """Z Z'."""
        return reduce(
            np.add, (block.squares(np.ones(block.rows.stop - block.rows.start)) for block in self.blocks())
        )

    def variances(self, root: Floats) -> Floats:
        return np.concatenate([block.variances(root) for block in self.blocks()])

    def triangle(self) -> Floats:
        """R of the QR decomposition of Z', which keeps twice the digits that Z Z' does."""
        triangle: Any = np.zeros((0, self.rank))
        for block in self.blocks():
            triangle = np.linalg.qr(np.vstack([triangle, block.condensed()]), mode="r")
        return np.pad(triangle, [(0, self.rank - len(triangle)), (0, 0)])
