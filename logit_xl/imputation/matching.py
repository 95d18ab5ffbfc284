"""Predictive mean matching: each blank takes the value of a donor, an observed row that is predicted alike.

Rows have Bayesian bootstrap weights, both in the regression and in the choice of donor. That is the draw of
the parameters which makes the imputation proper, and it holds even where all predictions are tied.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from logit_xl.arrays import Floats, Integers
from logit_xl.products import dot, weighted_squares

FEWEST_IN_CLASS = 15  # donors; with fewer, a class has no close matches
_WINDOW = (3, 10)  # the fewest and most donors on each side of a blank
_GRID = 2.0**24  # predictions are rounded to this many steps, so that equal rows tie exactly


@dataclass(frozen=True, eq=False)
class Covariates:
    """What a column is imputed from."""

    matrix: Floats  # a row for each regressor, the intercept first, and a column for each case
    weights: Floats
    classes: Integers  # a donor comes from the same one
    groupings: list[Integers]  # such as clusters; each has random intercepts


def ridge(matrix: Floats, targets: Floats, weights: Floats) -> Floats:
    """b = (R + λI)⁻¹ r for each target, on the correlations. λ = (p/n)² matters only where rows are few."""
    gram, sums = weighted_squares(matrix, weights), (targets * weights) @ matrix.T
    means = gram[0] / gram[0, 0]
    centred = gram - np.outer(means, gram[0])
    squares = centred.diagonal()
    scale = np.where(squares > 1e-10 * gram.diagonal(), squares, np.inf) ** -0.5  # zero for a constant
    penalty = (1e-9 + (len(matrix) / len(weights)) ** 2) * np.eye(len(matrix))
    cross = (sums - sums[:, :1] * means) * scale
    slopes = np.linalg.solve(centred * scale * scale[:, None] + penalty, cross.T).T * scale
    slopes[:, 0] = sums[:, 0] / gram[0, 0] - slopes @ means
    return slopes


def _random_intercepts(residuals: Floats, groups: Integers, count: int, rng: Generator) -> Floats:
    """A draw of u ~ N(τ² Σe / (σ² + nτ²), τ²σ² / (σ² + nτ²)) for each group, with τ² and σ² by moments."""
    size, residuals = len(residuals), residuals - residuals.mean()
    sizes, sums = np.bincount(groups, minlength=count) * 1.0, np.bincount(groups, residuals, count)
    seen, explained = np.count_nonzero(sizes), dot(sums, sums / np.maximum(sizes, 1))
    if seen in (1, size):
        return np.zeros(count)
    within = max(dot(residuals, residuals) - explained, 1e-12) / (size - seen)
    between = max(explained - (seen - 1) * within, 0) / (size - dot(sizes, sizes) / size)
    share = between / (within + sizes * between)
    return share * sums + np.sqrt(share * within) * rng.standard_normal(count)


def _nearest(predicted: Floats, classes: Integers, weights: Floats, rng: Generator) -> Integers:
    """For each case after the donors, which have `weights`, one of the nearest donors or of all that tie."""
    size = len(weights)
    sizes = np.bincount(classes[:size], minlength=classes.max() + 1)
    classes = np.where(sizes < FEWEST_IN_CLASS, sizes.argmax(), np.arange(len(sizes)))[classes]
    sizes = np.bincount(classes[:size])
    keys = np.rint((predicted - predicted.min()) * (_GRID / (np.ptp(predicted) + 1e-9))) + 2 * _GRID * classes
    order = np.argsort(keys[:size] + rng.random(size) / 2)
    ordered, own = keys[order], classes[size:]
    first, last = np.searchsorted(ordered, keys[size:]), np.searchsorted(ordered, keys[size:], "right")
    reach = np.clip(np.sqrt(sizes) / 3, *_WINDOW).astype(np.intp)[own]
    middle, ends = (first + last) // 2, np.cumsum(sizes)[own]
    first = np.clip(middle - reach, ends - sizes[own], first)
    last = np.clip(middle + reach, last, ends)
    totals = np.append(0, np.cumsum(weights[order]))
    drawn = totals[first] + rng.random(len(own)) * (totals[last] - totals[first])
    return order[np.minimum(np.searchsorted(totals, drawn, "right"), last) - 1]


def match(target: Floats, given: Covariates, donors: Integers, blanks: Integers, rng: Generator) -> Integers:
    """A donor for each blank, by the mean that a linear regression predicts. `target` is the donors'."""
    size, rows, weights = len(donors), np.concatenate([donors, blanks]), given.weights[donors]
    target = (target - target.mean()) / (np.ptp(target) or 1)
    matrix = given.matrix.take(rows, axis=1)
    predicted = ridge(matrix[:, :size], target[None], weights)[0] @ matrix
    for grouping in given.groupings:
        groups = grouping[rows]
        effects = _random_intercepts(target - predicted[:size], groups[:size], groups.max() + 1, rng)
        predicted += effects[groups]
    return donors[_nearest(predicted, given.classes[rows], weights, rng)]


def likeness_order(levels: Integers, matrix: Floats) -> Floats:
    """Each case's rank when levels are put in line by the first principal component of their means."""
    sizes = np.maximum(np.bincount(levels), 1)
    sums = np.array([np.bincount(levels, row - row.mean()) / (row.std() + 1e-9) for row in matrix])
    axis = np.linalg.svd(sums / np.sqrt(sizes), full_matrices=False)[2][0]
    places = np.round(axis / np.sqrt(sizes) * np.sign(axis[np.abs(axis).argmax()]), 9)
    return np.argsort(np.argsort(places, kind="stable"))[levels] * 1.0


def match_levels(
    ranks: Floats, given: Covariates, donors: Integers, blanks: Integers, rng: Generator
) -> Integers:
    """A donor for each blank of a category, by nested dichotomies: the levels are halved until one is left.

    Each level so gets a relation of its own to the covariates, with no multinomial fit to diverge.
    """
    cut = (ranks.min() + ranks.max()) / 2
    chosen = match((ranks > cut) * 1.0, given, donors, blanks, rng)
    is_upper = ranks[np.searchsorted(donors, chosen)] > cut
    for side, sent in ((ranks > cut, is_upper), (ranks <= cut, ~is_upper)):
        if sent.any() and np.ptp(ranks[side]):
            chosen[sent] = match_levels(ranks[side], given, donors[side], blanks[sent], rng)
    return chosen
