"""The one averaging routine: m = Σ sᵢ μ(Bxᵢ) under each scenario, with its gradient and standard error.

Each column of the design is a product of pieces. Those of variables that a scenario sets to one
value are a constant c, and the rest are the same for every such scenario, so xᵢ = c ∘ uᵢ and many
scenarios share one pass over the rows.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from logit_xl import limits
from logit_xl.arrays import Floats, Integers, Mask
from logit_xl.errors import NotEstimableError, UnsettledError, listed, quoted
from logit_xl.fitting.divergence import signs_along
from logit_xl.fitting.estimate import separation_remedy
from logit_xl.fitting.family import FAR, by_parameter
from logit_xl.fitting.models import Model, once_for_all_levels, once_per_model
from logit_xl.fitting.pooled import ImputedFit, between
from logit_xl.fitting.replicates import replicate_weights
from logit_xl.products import product
from logit_xl.scenarios.scenario import Group, Scenario, changed_values, group_of
from logit_xl.terms.blocks import DenseBlock
from logit_xl.terms.design import Design
from logit_xl.terms.pieces import Piece, Regressor

_BLOCK_CELLS = 50_000
_HELD_CELLS = 4_000_000
_MOST_AT_ONCE = 50


@dataclass(frozen=True, eq=False)
class Batch:
    constants: Floats  # c, a row for each scenario
    values: Mapping[str, Any]  # the variables that make up u
    step: float = 0.0  # when not zero, `values` are complex and the slope of μ is averaged in place of μ


@dataclass(frozen=True, eq=False)
class Averages:
    """The average under each scenario, with its uncertainty."""

    mean: Floats
    se: Floats  # NaN when the fit has no covariance
    se_from_first: Floats  # of the difference from the first scenario
    covariance_with_first: Floats
    lowest: Floats  # this and the next two are NaN unless the spread was asked for
    highest: Floats
    sd: Floats
    at_limit: Floats  # the share of the rows that separation holds at 0 or 1
    gradient: Floats  # a row for each scenario
    between: Floats | None = None  # likewise, where imputed copies were pooled: see `pooled.between`

    @property
    def share_between(self) -> Floats | None:
        """The share of each average's variance that lies between imputed copies."""
        return None if self.between is None else (self.between**2).sum(axis=1) / self.se**2


def breaks_redundancy(fit: Model, block: Floats, constants: Floats | float = 1.0) -> Mask:
    """Which predictions depend on how redundant terms share their effect, which the data cannot show."""
    if fit.null_direction is None:
        return np.zeros(block.shape[1], dtype=bool)
    return signs_along(constants * fit.null_direction, block) != 0


def depends_on_separation(fit: Model) -> UnsettledError:
    return UnsettledError(f"{fit.separation} This answer depends on it. {separation_remedy(fit.options)}")


def depends_on_redundancy(fit: Model) -> NotEstimableError:
    labels = listed((quoted(fit.specification.regressors[j].label) for j in fit.redundant), most=3)
    return NotEstimableError(
        f"The data cannot answer this: the other terms fix {labels} in every row, and this scenario "
        "breaks that tie. Leave one of the tied columns out, or name them together in var."
    )


@dataclass(frozen=True, eq=False)
class _Sums:
    mean: Floats
    gradient: Floats
    at_limit: Floats
    each: Floats | None  # every row's value, where the covariates count as sampled


class _Spread:
    """The lowest and highest of each scenario's values and their variance, gathered block by block."""

    def __init__(self, count: int) -> None:
        self.lowest, self.highest = np.full(count, np.inf), np.full(count, -np.inf)
        self._squares = np.zeros(count)
        self._origin: Floats | None = None  # some row's value, about which squares lose no digits

    def add(self, values: Floats, shares: Floats) -> None:
        counted = values if shares.all() else values[:, shares > 0]
        if not counted.size:
            return
        if self._origin is None:
            self._origin = counted[:, 0].copy()
        self.lowest = np.minimum(self.lowest, counted.min(axis=1))
        self.highest = np.maximum(self.highest, counted.max(axis=1))
        self._squares += (values - self._origin[:, None]) ** 2 @ shares

    def sd(self, mean: Floats, cases: float) -> Floats:
        assert self._origin is not None
        variance = np.maximum(self._squares - (mean - self._origin) ** 2, 0)
        return np.sqrt(variance * np.divide(cases, cases - 1))


def _require_estimable(fit: Model, constants: Floats, block: Floats, shares: Floats) -> None:
    if fit.null_direction is not None and breaks_redundancy(fit, block, constants)[:, shares > 0].any():
        raise depends_on_redundancy(fit)


def _sides(fit: Model, constants: Floats, block: Floats, counted: Mask) -> Floats:
    """The infinity that each η runs to, under each scenario. One that the data leave open is refused."""
    assert fit.divergence is not None
    sides = np.zeros((len(fit.places), len(constants), len(counted)))
    for place, rows in enumerate(fit.divergence.moves(block, constants) & counted):
        if rows.any():
            sides[:, place, rows] = fit.divergence.sides_of(constants[place, :, None] * block[:, rows])
    if np.isnan(sides).any():
        raise depends_on_separation(fit)
    return sides


@once_for_all_levels
def _unset_parts(fit: Model, names: frozenset[str]) -> tuple[list[Regressor], Integers]:
    """The distinct u that these variables make, and each regressor's. A set category's dummies share one."""
    parts: dict[tuple[Piece, ...], int] = {}
    each = (tuple(one for one in r.pieces if one.variable in names) for r in fit.specification.regressors)
    places = [parts.setdefault(pieces, len(parts)) for pieces in each]
    return list(map(Regressor, parts)), np.array(places)


def _derivatives(parts: Sequence[Regressor], batch: Batch, rows: slice) -> tuple[list[int], Floats]:
    """Those of the parts that the batch's step moves, and their slopes in these rows."""
    moved = {name for name, column in batch.values.items() if np.iscomplexobj(column)}
    moving = [j for j, part in enumerate(parts) if any(one.variable in moved for one in part.pieces)]
    slopes = np.zeros((len(moving), rows.stop - rows.start))
    for line, j in zip(slopes, moving, strict=True):
        line[:] = np.imag(
            parts[j].of({one.variable: batch.values[one.variable][rows] for one in parts[j].pieces})
        )
    return moving, slopes / batch.step


def _sum_up(
    fit: Model, batch: Batch, coefficients: Floats, group: Group | None, spread: _Spread | None = None
) -> _Sums:
    """Each scenario's average and its gradient. With no group, each scenario is one profile."""
    family, constants = fit.family, batch.constants
    parts, part_of = _unset_parts(fit, frozenset(batch.values))
    shares, own_ends = np.ones(1) if group is None else group.shares, None
    if fit.divergence:  # a profile is nobody's own row, so it has no end to stay at
        own_ends = np.zeros(1) if group is None else family.ends(fit.divergence.sides[:, group.rows])
    places, count, size = fit.places, len(constants), len(shares)
    weights = np.zeros((len(places) * count, len(parts)))
    np.add.at(weights.T, part_of, (constants * coefficients[places][:, None]).reshape(len(weights), -1).T)
    shape = (len(places), count, -1)  # linear predictors × scenarios × rows
    mean, at_limit, gradient = np.zeros(count), np.zeros(count), np.zeros(weights.shape)
    each = np.empty((count, size)) if fit.covariance and fit.covariance.deviations is not None else None
    values = {name: np.real(column) for name, column in batch.values.items()}
    at_once = max(1024, _BLOCK_CELLS // max(count, 6))
    design = Design(parts, values, size, np.zeros(len(parts)), longest=at_once)
    is_open = fit.divergence or fit.null_direction is not None  # then the data may leave an answer open
    for block in design.dense_blocks() if is_open else design.blocks():
        rows, share, eta = block.rows, shares[block.rows], block.times(weights).reshape(shape)
        if is_open and isinstance(block, DenseBlock):
            _require_estimable(fit, constants, matrix := block.matrix[part_of], share)
        if own_ends is not None:
            sides = _sides(fit, constants, matrix, share > 0)
            eta, ends = eta + FAR * sides, family.ends(sides)
            held = ends != 0
            if (held & (ends != own_ends[rows])).any():  # a separated row may only stay where it is
                raise depends_on_separation(fit)
        value, slope = family.mean(eta)
        if own_ends is not None:
            value, slope = np.where(held, ends > 0, value), np.where(held, 0, slope)
            at_limit += held @ share
        if batch.step:  # dμ(Bx)/dv = μ'·Bx', whose gradient is μ''Bx' ⊗ x + μ' ⊗ x'
            moving, derivatives = _derivatives(parts, batch, rows)
            if is_open:
                matrix = np.equal.outer(part_of, moving) @ derivatives
                _require_estimable(fit, constants, matrix, share)
                if fit.divergence and (fit.divergence.moves(matrix, constants) & ~held)[:, share > 0].any():
                    raise depends_on_separation(fit)  # a row that is not at a limit needs a finite slope too
            gradient[:, moving] += slope.reshape(len(weights), -1) @ (derivatives * share).T
            change = (weights[:, moving] @ derivatives).reshape(shape)
            value, slope = (slope * change).sum(axis=0), family.curvature(eta, value, slope, change)
        mean += value @ share
        gradient += block.weighted_sums(slope.reshape(len(weights), -1), share)
        if each is not None:
            each[:, rows] = value
        if spread is not None:
            spread.add(value, share)
    if (at_limit > 1 - 1e-9).any():  # nothing but the separated rows' own outcomes would be left
        raise depends_on_separation(fit)
    by_coefficient = (gradient[:, part_of].reshape(shape) * constants).swapaxes(0, 1).reshape(count, -1)
    return _Sums(mean, by_parameter(by_coefficient, places), at_limit, each)


def _error_roots(fit: Model, batch: Batch, group: Group | None, sums: _Sums) -> Floats:
    """A row for each scenario, whose length is its SE, and whose differences give the SEs of differences."""
    covariance = fit.covariance
    if covariance is None:
        return np.full((len(sums.mean), 1), np.nan)
    if group is None or fit.options.covariates == "fixed":
        return sums.gradient @ covariance.root
    if replicates := covariance.replicates:
        means = []
        for name, coefficients in zip(fit.options.replicates, replicates.coefficients, strict=True):
            weights = replicate_weights(fit.sample, name)[group.rows]
            reweighted = replace(group, shares=weights / weights.sum())
            means.append(_sum_up(fit, batch, covariance.to_raw @ coefficients, reweighted).mean)
        return (np.array(means) - sums.mean).T * np.sqrt(replicates.factors)
    # Row i's influence on m is sᵢ (μᵢ - m), plus the gradient times its influence on β.
    assert covariance.units and covariance.deviations is not None and sums.each is not None
    own = np.zeros((len(sums.mean), len(fit.sample)))
    own[:, group.rows] = (sums.each - sums.mean[:, None]) * group.shares
    return covariance.units.deviations(own) + product(
        sums.gradient @ covariance.to_raw, covariance.deviations
    )


def average_batches(
    fit: Model, batches: Iterable[Batch], count: int, group: Group | None, with_spread: bool = False
) -> Averages:
    """The averages over a group, or else of profiles. The batches hold `count` scenarios, in order."""
    mean, se, from_first, with_first, lowest, highest, sd, at_limit = np.full((8, count), np.nan)
    gradient, first, places = np.empty((count, len(fit.coefficients))), None, slice(0, 0)
    for batch in batches:
        places = slice(places.stop, places.stop + len(batch.constants))
        spread = _Spread(len(batch.constants)) if with_spread else None
        sums = _sum_up(fit, batch, fit.coefficients, group, spread)
        roots = _error_roots(fit, batch, group, sums)
        if first is None:
            first = roots[0]
        mean[places], at_limit[places], gradient[places] = sums.mean, sums.at_limit, sums.gradient
        se[places], from_first[places] = np.linalg.norm(roots, axis=1), np.linalg.norm(roots - first, axis=1)
        with_first[places] = roots @ first
        if spread is not None and group is not None:
            lowest[places], highest[places] = spread.lowest, spread.highest
            sd[places] = spread.sd(sums.mean, group.cases)
    return Averages(mean, se, from_first, with_first, lowest, highest, sd, at_limit, gradient)


def over_copies(fit: Model, group: Group, averages_in: Callable[[Model, Group], Averages]) -> Averages:
    """A model's averages. Those of an imputed one are found in each copy, and pooled by Rubin's rules."""
    if not isinstance(fit, ImputedFit):
        return averages_in(fit, group)
    each = [averages_in(copy, group_of(copy, group.where)) for copy in fit.copies]
    means, se, from_first, with_first, lowest, highest, sd, at_limit, gradients = (
        np.array([getattr(one, field.name) for one in each]) for field in fields(Averages)[:-1]
    )
    spread = between(means)
    return Averages(
        means.mean(axis=0),
        np.sqrt((se**2).mean(axis=0) + (spread**2).sum(axis=1)),
        np.sqrt((from_first**2).mean(axis=0) + ((spread - spread[0]) ** 2).sum(axis=1)),
        with_first.mean(axis=0) + spread @ spread[0],
        lowest.min(axis=0), highest.max(axis=0), sd.mean(axis=0), at_limit.mean(axis=0),
        gradients.mean(axis=0), spread,
    )  # fmt: skip


def _batch(fit: Model, settings: Sequence[Mapping[str, Any]], group: Group) -> Batch:
    """The batch for scenarios that set the same variables, each to one value; or for one of any kind."""
    regressors, first = fit.specification.regressors, settings[0]
    fixed = {name: np.array([each[name] for each in settings]) for name in first if not np.ndim(first[name])}
    constants = np.empty((len(settings), len(regressors)))
    for j, regressor in enumerate(regressors):
        constants[:, j] = regressor.of(fixed)
    rest = [name for name in fit.variables if name not in fixed]
    return Batch(constants, {name: first.get(name, group.values[name]) for name in rest})


def _batches(fit: Model, scenarios: Sequence[Scenario], group: Group) -> Iterator[Batch]:
    most = _MOST_AT_ONCE
    if fit.options.covariates == "sampled":  # then every row's value is kept for each scenario
        most = min(most, max(1, _HELD_CELLS // len(fit.sample)))
    waiting: list[dict[str, Any]] = []
    for place, scenario in enumerate(scenarios):
        changed = changed_values(fit, scenario, group)
        alone = any(isinstance(values, np.ndarray) and values.ndim for values in changed.values())
        if waiting and (alone or changed.keys() != waiting[-1].keys()):
            yield _batch(fit, waiting, group)
            waiting = []
        waiting.append(changed)
        if alone or len(waiting) == most or place == len(scenarios) - 1:
            yield _batch(fit, waiting, group)
            waiting = []


def require_size(count: int, rows: int) -> None:
    limits.require(count, limits.SCENARIOS, "scenarios", "Use fewer values.")
    limits.require(count * rows, limits.SCENARIO_WORK, "rows × scenarios", "Use fewer values.")


def average(fit: Model, scenarios: Sequence[Scenario], group: Group, spread: bool = False) -> Averages:
    require_size(len(scenarios), len(group.shares) * (fit.options.impute or 1))
    return _averages(fit, tuple(scenarios), group, spread)


@once_per_model
def _averages(fit: Model, scenarios: tuple[Scenario, ...], group: Group, spread: bool) -> Averages:
    """The averages, kept so that a grid's estimates, SEs and limits in four cells are computed once."""

    def averages_in(model: Model, rows: Group) -> Averages:
        return average_batches(model, _batches(model, scenarios, rows), len(scenarios), rows, spread)

    return over_copies(fit, group, averages_in)


def joint_root(fit: Model, scenarios: Sequence[Scenario], groups: Sequence[Group]) -> Floats:
    """R, with a row for each group's scenarios in turn, such that R R' is the covariance of their averages.

    For an imputed model it ends with a column for each copy, as the coefficients' root does.
    """

    def in_copy(model: Model) -> tuple[Floats, Floats]:
        means, roots = [], []
        for group in groups if model is fit else (group_of(model, one.where) for one in groups):
            for batch in _batches(model, scenarios, group):
                sums = _sum_up(model, batch, model.coefficients, group)
                means.append(sums.mean)
                roots.append(_error_roots(model, batch, group, sums))
        # A root may have a column for each row. This one is no wider than it is tall, with the same R R'.
        return np.concatenate(means), np.transpose(np.linalg.qr(np.vstack(roots).T, mode="r"))

    if not isinstance(fit, ImputedFit):
        return in_copy(fit)[1]
    means, roots = zip(*map(in_copy, fit.copies), strict=True)
    return np.hstack([np.hstack(roots) / np.sqrt(len(roots)), between(np.array(means))])
