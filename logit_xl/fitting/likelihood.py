"""The weighted log-likelihood of a design, and its maximum."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from logit_xl.arrays import Floats, Integers
from logit_xl.fitting.family import FAR, Family, by_parameter
from logit_xl.fitting.newton import Solution, State, maximise
from logit_xl.products import dot
from logit_xl.terms.blocks import Block
from logit_xl.terms.design import Design

_WARM_START_ROWS = 10_000


class Limit(NamedTuple):
    """Separation that rules some levels out for a case, and leaves it a choice among the rest."""

    sides: Floats  # of each η, in each case
    flat: Floats  # combinations of the parameters that then make no difference, and are held at zero


@dataclass(frozen=True, eq=False)
class Likelihood:
    design: Design
    column_scale: Floats  # for each parameter
    family: Family
    outcome: Floats
    weights: Floats
    limit: Limit | None = None

    @cached_property
    def places(self) -> Integers:
        return self.family.places(self.design.rank)

    def _predictors_in(self, block: Block, parameters: Floats) -> Floats:
        eta = block.times(parameters[self.places])
        return eta + FAR * self.limit.sides[:, block.rows] if self.limit else eta

    def __call__(self, parameters: Floats, expected: bool = False) -> State:
        """ℓ = Σ wℓᵢ, U = Σ w ℓᵢ' ⊗ zᵢ and I = Σ -w ℓᵢ'' ⊗ zᵢzᵢ', in one pass over the rows."""
        value, sums, information = 0.0, np.zeros(self.places.shape), np.zeros((len(parameters),) * 2)
        for block in self.design.blocks():
            terms = self.family.terms(self._predictors_in(block, parameters), self.outcome[block.rows])
            weights = self.weights[block.rows]
            value += dot(weights, terms.log_likelihood[0])
            if not math.isfinite(value):
                value = np.nan
                break
            sums += block.sums(weights * terms.score)
            second = terms.expected if expected else terms.observed
            information += self.family.squares(block, weights * second)
        score = by_parameter(sums.ravel(), self.places)
        if self.limit:
            flat, off = self.limit.flat, self.limit.flat @ parameters
            return State(value - dot(off, off) / 2, score - off @ flat, information + flat.T @ flat)
        return State(value, score, information)

    def predictors(self, parameters: Floats) -> Floats:
        """η, with a row for each linear predictor."""
        return np.hstack([self._predictors_in(block, parameters) for block in self.design.blocks()])

    def influences(self, at: Floats, inverse: Floats) -> Iterator[tuple[slice, Floats]]:
        """I⁻¹ Uᵢ for each row, a block at a time."""
        for block in self.design.dense_blocks():
            terms = self.family.terms(self._predictors_in(block, at), self.outcome[block.rows])
            scores = zip(self.places, terms.score * self.weights[block.rows], strict=True)
            yield block.rows, reduce(np.add, (block.times(inverse[:, own]) * score for own, score in scores))

    @cached_property
    def to_raw(self) -> Floats:
        """The matrix that turns these parameters into those of the regressors as they were given."""
        if len(self.places) == 1:
            return self.design.to_raw
        raw = self.family.places(len(self.design.regressors))
        matrix = np.zeros((raw.max() + 1, len(self.column_scale)))
        matrix[raw[:, :, None], self.places[:, None]] = self.design.to_raw
        return matrix

    def null_coefficients(self) -> Floats:
        """The parameters that put everyone at the overall rate, which every link allows."""
        parameters = np.zeros(len(self.column_scale))
        parameters[self.places[:, 0]] = self.family.null_predictors(self.outcome, self.weights)
        return parameters

    def maximum(self, start: Floats | None = None, patient: bool = False) -> Solution:
        return maximise(self, self._start() if start is None else start, self.column_scale, patient=patient)

    def _start(self) -> Floats:
        """Where to start. On many rows, the fit to a ninth of them saves most passes over the rest."""
        is_small = self.design.size < max(_WARM_START_ROWS, 500 * self.design.rank)
        if is_small or self.family.edges or self.limit:
            return self.null_coefficients()
        few = slice(None, None, 9)
        if 1 < len(self.places) >= len(np.unique(self.outcome[few])):  # they lack a level of the outcome
            return self.null_coefficients()
        design = self.design.take(few)
        part = replace(self, design=design, outcome=self.outcome[few], weights=self.weights[few])
        rough = maximise(part, part._start(), self.column_scale, tolerance=0.05)
        return rough.coefficients if rough.converged else self.null_coefficients()

    def maximum_within_bounds(self) -> Solution:
        """A maximum on or near the edge of the range of μ, found by following a barrier.

        Moving each outcome a little towards a half adds ε log μ and ε log(1 - μ) to the likelihood,
        which is a log barrier. It is relaxed step by step.
        """
        at = before = replace(self, outcome=0.05 + 0.9 * self.outcome).null_coefficients()
        for epsilon in 10.0 ** np.arange(-1, -11, -1):
            softened = replace(self, outcome=epsilon + (1 - 2 * epsilon) * self.outcome)
            ahead = at + (at - before) / 10  # the path is nearly straight in ε
            start = ahead if self._allows(ahead) else at
            solution = maximise(softened, start, self.column_scale, patient=True, tolerance=epsilon / 100)
            if not solution.converged and epsilon > 1e-8:
                return solution
            if self._allows(solution.coefficients):
                before, at = at, solution.coefficients
        return Solution(at, self(at), "converged")

    def _allows(self, coefficients: Floats) -> bool:
        terms = self.family.terms(self.predictors(coefficients), self.outcome)
        return bool(np.isfinite(terms.log_likelihood).all())
