"""The weighted log-likelihood of a design, and its maximum."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from logit_xl.arrays import Floats, Integers
from logit_xl.fitting.family import Family, by_parameter
from logit_xl.fitting.newton import Solution, State, maximise
from logit_xl.products import dot
from logit_xl.terms.design import Design

_WARM_START_ROWS = 10_000


@dataclass(frozen=True, eq=False)
class Likelihood:
    design: Design
    column_scale: Floats  # for each parameter
    family: Family
    outcome: Floats
    weights: Floats

    @cached_property
    def places(self) -> Integers:
        return self.family.places(self.design.rank)

    def __call__(self, parameters: Floats, expected: bool = False) -> State:
        """ℓ = Σ wℓᵢ, U = Σ w ℓᵢ' ⊗ zᵢ and I = Σ -w ℓᵢ'' ⊗ zᵢzᵢ', in one pass over the rows."""
        places, (m, rank) = self.places, self.places.shape
        value, score, information = 0.0, np.zeros((m, rank)), np.zeros((m, rank, m, rank))
        for block in self.design.blocks():
            terms = self.family.terms(block.times(parameters[places]), self.outcome[block.rows])
            weights = self.weights[block.rows]
            value += dot(weights, terms.log_likelihood[0])
            if not math.isfinite(value):
                value = np.nan
                break
            score += block.sums(weights * terms.score)
            for pair, second in enumerate(terms.expected if expected else terms.observed):
                information[pair // m, :, pair % m] += block.squares(weights * second)
        half = by_parameter(information.reshape(m * rank, -1), places)
        return State(value, by_parameter(score.ravel(), places), by_parameter(half.T, places).T)

    def predictors(self, parameters: Floats) -> Floats:
        """η, with a row for each linear predictor."""
        return self.design.times(parameters[self.places])

    def influences(self, at: Floats, inverse: Floats) -> Iterator[tuple[slice, Floats]]:
        """I⁻¹ Uᵢ for each row, a block at a time."""
        for block in self.design.blocks():
            terms = self.family.terms(block.times(at[self.places]), self.outcome[block.rows])
            scores = zip(self.places, terms.score * self.weights[block.rows], strict=True)
            yield block.rows, reduce(np.add, (block.times(inverse[:, own]) * score for own, score in scores))

    @cached_property
    def to_raw(self) -> Floats:
        """The matrix that turns these parameters into those of the regressors as they were given."""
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
        if self.design.size < max(_WARM_START_ROWS, 500 * self.design.rank) or self.family.edges:
            return self.null_coefficients()
        few = slice(None, None, 9)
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
