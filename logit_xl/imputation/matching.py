"""Predictive mean matching: each blank takes the value of a donor, an observed row that is predicted alike.

Rows have Bayesian bootstrap weights, both in the regression and in the choice of donor. That is the draw of
the parameters which makes the imputation proper, and it holds even where all predictions are tied.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.random import Generator

from logit_xl.arrays import Floats, Integers
from logit_xl.products import dot, weighted_squares

FEWEST_IN_CLASS = 15  # donors; with fewer, a class has no close matches
_WINDOW = (3, 10)  # the fewest and most donors on each side of a blank
_GRID = 2.0**24  # predictions are rounded to this many steps, so that equal rows tie exactly


@dataclass(frozen=True, eq=False)
class Covariates:
    """What a column is imputed from. The donors come first, and then the blanks."""

    matrix: Floats  # a row for each regressor, the intercept first, and a column for each case
    weights: Floats
    classes: Integers  # a donor comes from the same one
    groupings: list[Integers]  # such as clusters; each has random intercepts

    def take(self, cases: Integers) -> "Covariates":
        groupings = [groups[cases] for groups in self.groupings]
        return Covariates(
            self.matrix.take(cases, axis=1), self.weights[cases], self.classes[cases], groupings
        )


Matcher: TypeAlias = Callable[[Floats, Covariates, Generator], Integers]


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
    sizes, sums = (np.bincount(groups, one, count).astype(float) for one in (None, residuals))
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
    blanks = size + np.argsort(keys[size:] + rng.random(len(keys) - size) / 2)  # in order, for quick searches
    ordered, own = keys[order], classes[blanks]
    first, last = np.searchsorted(ordered, keys[blanks]), np.searchsorted(ordered, keys[blanks], "right")
    reach = np.clip(np.sqrt(sizes) / 3, *_WINDOW).astype(np.intp)[own]
    middle, ends = (first + last) // 2, np.cumsum(sizes)[own]
    first = np.clip(middle - reach, ends - sizes[own], first)
    last = np.clip(middle + reach, last, ends)
    totals = np.append(0, np.cumsum(weights[order]))
    drawn = totals[first] + rng.random(len(own)) * (totals[last] - totals[first])
    chosen = np.empty_like(blanks)
    chosen[blanks - size] = order[np.minimum(np.searchsorted(totals, drawn, "right"), last) - 1]
    return chosen


def match(target: Floats, given: Covariates, rng: Generator) -> Integers:
    """A donor for each blank, by the mean that a linear regression predicts. `target` is the donors'."""
    size, weights = len(target), given.weights[: len(target)]
    target = (target - target.mean()) / (np.ptp(target) or 1)
    predicted = ridge(given.matrix[:, :size], target[None], weights)[0] @ given.matrix
    for groups in given.groupings:
        effects = _random_intercepts(target - predicted[:size], groups[:size], groups.max() + 1, rng)
        predicted += effects[groups]
    return _nearest(predicted, given.classes, weights, rng)


def likeness_order(levels: Integers, matrix: Floats) -> Floats:
    """Each case's rank when levels are put in line by the first principal component of their means."""
    sizes = np.maximum(np.bincount(levels), 1)
    sums = np.array([np.bincount(levels, row - row.mean()) / (row.std() + 1e-9) for row in matrix])
    axis = np.linalg.svd(sums / np.sqrt(sizes), full_matrices=False)[2][0]
    places = np.round(axis / np.sqrt(sizes) * np.sign(axis[np.abs(axis).argmax()]), 9)
    return np.argsort(np.argsort(places, kind="stable"))[levels].astype(float)


def match_levels(ranks: Floats, given: Covariates, rng: Generator) -> Integers:
    """A donor for each blank of a category, by nested dichotomies: the levels are halved until one is left.

    Each level so gets a relation of its own to the covariates, with no multinomial fit to diverge.
    """
    is_upper = ranks > (ranks.min() + ranks.max()) / 2
    chosen = match(is_upper * 1.0, given, rng)
    for side in (is_upper, ~is_upper):
        donors, sent = np.flatnonzero(side), np.flatnonzero(side[chosen])
        if sent.size and np.ptp(ranks[donors]):
            part = given.take(np.concatenate([donors, len(ranks) + sent]))
            chosen[sent] = donors[match_levels(ranks[donors], part, rng)]
    return chosen


def group_means(matrix: Floats, groups: Integers) -> Floats:
    return np.array([np.bincount(groups, row) for row in matrix]) / np.maximum(np.bincount(groups), 1)


def match_clusters(
    matcher: Matcher, target: Floats, given: Covariates, clusters: Integers, rng: Generator
) -> Integers:
    """A donor for each blank of a cluster's own column: from its cluster, or from one with like means."""
    known, donors = np.unique(clusters[: len(target)], return_index=True)
    unknown = np.setdiff1d(clusters, known)
    means, chosen = group_means(given.matrix, clusters), np.empty(clusters.max() + 1, np.intp)
    chosen[known] = donors
    if unknown.size:
        order = np.concatenate([known, unknown])
        by_cluster = Covariates(means[:, order], rng.exponential(size=order.shape), order * 0, [])
        chosen[unknown] = donors[matcher(target[donors], by_cluster, rng)]
    return chosen[clusters[len(target) :]]
