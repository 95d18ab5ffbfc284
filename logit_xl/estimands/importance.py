"""How much of the fit each predictor brings, on average over the orders in which they could be added.

That is Shapley's value, or LMG in a linear model. Other models are first made into a weighted linear one
with the same deviance, so that an order costs one Cholesky factor and no refit.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from logit_xl.arrays import Floats, Integers, Mask
from logit_xl.derived.search import helpers_of
from logit_xl.estimands.defaults import outcomes_to_compare
from logit_xl.estimands.outcomes import outcome_of
from logit_xl.fitting.links import LINKS
from logit_xl.fitting.models import Fit
from logit_xl.fitting.pooled import copies_of
from logit_xl.products import lengths, sparse_product
from logit_xl.terms.design import Design

_MOST_ORDERS, _FEWEST_ORDERS = 720, 20  # all that six predictors have
_WORK = 720 * 60**3  # orders × regressors³
_RIDGE = 1e-11  # by which columns that are tied share their credit
_NEAR_AN_END = 1e-3  # of the overall rate


class Credit(NamedTuple):
    gain: float  # in deviance, or in the sum of squares
    alone: float  # the gain with no other predictor
    by_chance: float  # the gain that it would have with no effect
    terms: float  # its part of the regressors


def ownership(fit: Fit, names: Sequence[str]) -> Mask:
    """For each regressor, which of these predictors it is made from."""
    sources = {name: helpers_of(fit).sources(name) for name in fit.variables}
    used = (
        {source for piece in one.pieces for source in sources[piece.variable]}
        for one in fit.specification.regressors
    )
    return np.array([[name in own for name in names] for own in used], dtype=bool)


def _linearised(fit: Fit) -> tuple[Floats, Floats]:
    """Each row's fitted log odds less the overall ones, and a weight that makes its square the deviance."""
    means, weights = fit.fitted_means, fit.sample.weights
    overall = weights @ means / weights.sum()
    if not outcome_of(fit).has_risks:
        return means - overall, weights
    risks = np.clip(means, _NEAR_AN_END * overall, 1 - _NEAR_AN_END * (1 - overall))
    if fit.options.family == "ordinal":  # all of its cuts hold more information than this one
        shares = outcome_of(fit).sizes(fit.sample, weights) / weights.sum()
        weights = weights * (1 - (shares**3).sum()) / 3 / (overall * (1 - overall))
    gaps = LINKS["logit"].of(risks) - LINKS["logit"].of(overall)
    gained = 2 * (risks * np.log(risks / overall) + (1 - risks) * np.log((1 - risks) / (1 - overall)))
    return gaps, weights * np.where(np.abs(gaps) > 1e-4, gained / gaps**2, overall * (1 - overall))


def _products(fit: Fit, centre: Floats) -> Floats:
    """The weighted sums of products of the regressors and, last, of what they are to explain."""
    gaps, weights = _linearised(fit)
    squares, across = np.zeros((len(centre),) * 2), np.zeros((1, len(centre)))
    for block in Design(fit.specification.regressors, fit.frame.values, len(gaps), centre).blocks():
        squares += block.squares(weights[block.rows])
        across += block.sums((weights * gaps)[None, block.rows])
    return np.block([[squares, across.T], [across, weights @ gaps**2]])


def _within_sets(fit: Fit) -> Floats:
    """The same for matched sets, from the information."""
    assert fit.covariance is not None
    errors = np.linalg.norm(fit.covariance.root, axis=1)
    errors[errors == 0] = np.inf
    root = np.linalg.pinv(fit.covariance.root / errors[:, None]) / errors
    whole = np.column_stack([root, root @ fit.estimates])
    return whole.T @ whole


def _orders(count: int, size: int) -> Iterator[Integers]:
    """Each predictor's turn in every order, or in a fixed draw of them that has each one's reverse too."""
    most = min(max(_WORK // size**3, _FEWEST_ORDERS), _MOST_ORDERS)
    if math.factorial(count) <= most:
        yield from map(np.array, permutations(range(count)))
        return
    generator = np.random.default_rng(0)
    for _ in range(most // 2):
        yield (turns := generator.permutation(count))
        yield count - 1 - turns


def _gains(products: Floats, owners: Mask) -> Floats:
    """Each predictor's mean gain, and its gain alone. A regressor comes in with the last of its owners."""
    size, count = owners.shape
    scale = np.sqrt(np.diag(products)) + 1e-300
    scaled = products / scale / scale[:, None] + _RIDGE * np.eye(size + 1)
    scaled[-1, -1] = 2  # only the rest of the last row is read, so rounding must not fail it

    def by_turn(turns: Integers, last: int) -> Floats:
        turn = (owners * turns).max(axis=1)
        order = np.append(np.argsort(turn, kind="stable")[: (turn <= last).sum()], size)
        added = np.linalg.cholesky(scaled[np.ix_(order, order)])[-1, :-1] ** 2
        return np.bincount(turn[order[:-1]], added, last + 1) * products[-1, -1]

    in_orders = [by_turn(turns + 1, count)[turns + 1] for turns in _orders(count, size)]
    return np.array(
        [np.mean(in_orders, axis=0), [by_turn(2 - own, 1)[1] for own in np.eye(count, dtype=int)]]
    )


def _design_effects(fit: Fit) -> Floats:
    """For each regressor, its variance over the one that the information alone gives; 0 if it is dropped."""
    ratios = np.ones(len(fit.estimates))
    if covariance := fit.covariance:
        plain = lengths(sparse_product(covariance.to_raw, covariance.own_root)) ** 2
        ratios = np.where(plain > 0, (covariance.root**2).sum(axis=1) / plain, 1)
    effects = ratios[fit.places].mean(axis=0)
    effects[list(fit.redundant)] = 0
    return effects


def credits_of(fit: Fit, names: Sequence[str]) -> dict[str, Credit]:
    """Each predictor's credit. An unordered outcome's is summed over each level against the rest."""
    names = sorted(names)  # so that the order of the columns does not choose among the orders
    owners, centre = ownership(fit, names), fit.likelihood.design.centre
    if fit.options.matched:
        each = [_within_sets(fit)]
    else:
        each = [
            np.mean([_products(copy.fitted, centre) for copy in copies_of(model)], axis=0)
            for model in outcomes_to_compare(fit)
        ]
    gains = np.sum([_gains(products, owners) for products in each], axis=0)
    parts, effects = len(each) * owners / np.maximum(owners.sum(axis=1), 1)[:, None], _design_effects(fit)
    return dict(zip(names, map(Credit, *gains, effects @ parts, (effects > 0) @ parts), strict=True))
