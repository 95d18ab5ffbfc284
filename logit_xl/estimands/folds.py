"""Dealing a model's cases into folds at random, so that those who are not independent stay together."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from logit_xl.arrays import Floats, Integers, patterns
from logit_xl.errors import LogitError
from logit_xl.estimands.outcomes import outcome_of
from logit_xl.fitting.models import Fit
from logit_xl.fitting.pooled import ImputedFit
from logit_xl.fitting.sandwich import sampling_units

FEWEST_UNITS = 4
_MOST_DEALT = 1_000_000  # counted cases; more are drawn by row, and then balance themselves
_LOWERED = 0.8  # of its weight, below which a replicate has dropped a row, or scaled it down
_MANY_REPEATS, _PATTERNS_PER_TERM = 10, 10


class Unit(Enum):
    """What is held out whole."""

    CASE = auto()
    CLUSTER = auto()
    PSU = auto()
    ROW = auto()  # of trials that vary more than binomially
    COPIES = auto()  # of one row


class Folds(NamedTuple):
    """Each entry is the part of a sample row that one fold holds. Only a row of counts has several parts."""

    rows: Integers
    counts: Floats
    fold: Integers
    units: Integers | None  # None where each case is its own
    unit: Unit
    number: int  # of folds


def _alike(fit: Fit) -> tuple[Integers, Integers]:
    """The rows in the order of their values, and each row's pattern of predictors."""
    values = [fit.variables[name].column.values for name in sorted(fit.variables)]
    sample = fit.sample
    order = np.lexsort([sample.average_weights / sample.counts, sample.outcome, *values])
    is_new = np.zeros(len(order), dtype=bool)
    for column in values:
        is_new[1:] |= np.diff(column[order]) != 0
    pattern = np.empty_like(order)
    pattern[order] = np.cumsum(is_new)
    return order, pattern


def _are_copies(fit: Fit, pattern: Integers) -> bool:
    """Whether cases with the same predictors share their outcome far too often to be different people."""
    sample = fit.sample
    if sample.levels or not outcome_of(fit).has_risks or pattern.max() < _PATTERNS_PER_TERM * fit.rank:
        return False
    cases, events = (np.bincount(pattern, sample.counts * each) for each in (1, sample.outcome))
    risk = fit.scale.clip(np.bincount(pattern, sample.counts * fit.fitted_means) / cases)
    expected = (1 - risk**cases - (1 - risk) ** cases).sum()
    mixed = int(np.count_nonzero((events > 0) & (events < cases)))
    return bool(expected > _MANY_REPEATS * max(mixed, 1))


def _units(fit: Fit, pattern: Integers) -> tuple[Unit, Integers | None]:
    sample, options = fit.sample, fit.options
    if options.cluster or options.psu:
        return Unit.CLUSTER if options.cluster else Unit.PSU, sampling_units(sample, options).of_row
    if options.replicates:  # the rows of a PSU are lowered in the same replicates
        full = sample.used(str(options.weights)).values
        lowered = ((sample.used(name).values < _LOWERED * full).astype(float) for name in options.replicates)
        if (psus := patterns(lowered, len(sample))[1]).any():
            return Unit.PSU, psus
    if fit.covariance and fit.covariance.overdispersion > 1:
        return Unit.ROW, sample.rows
    return (Unit.COPIES, pattern) if _are_copies(fit, pattern) else (Unit.CASE, None)


def _renumbered(fit: Fit, units: Integers, kinds: Integers) -> Integers:
    """The units, numbered by the kinds of row that they hold, whatever their names or places."""
    units, sample = np.unique(units, return_inverse=True)[1], fit.sample
    cases, first, second = (np.bincount(units, sample.counts * (1.0 * kinds) ** power) for power in range(3))
    weights = np.bincount(units, sample.average_weights).round(9)
    outcomes = np.bincount(units, sample.outcome)
    return np.argsort(np.lexsort([outcomes, weights, second, first / cases]))[units]


def _deal(strata: Integers, count: int, rng: np.random.Generator) -> Integers:
    """A fold for each unit: shuffled, and then dealt in turn, one stratum after another."""
    shuffled = rng.permutation(len(strata))
    fold = np.empty_like(shuffled)
    fold[shuffled[np.argsort(strata[shuffled], kind="stable")]] = np.arange(len(strata)) % count
    return fold


def _possible(wanted: int, units: float, holding: Floats) -> int:
    """How many folds can each have two outcomes and about three units, given the units with each outcome."""
    if units < FEWEST_UNITS:
        raise LogitError(f"Validation needs at least {FEWEST_UNITS} separate cases, clusters or PSUs.")
    if (most := np.sort(holding)[-2:][0]) < 2:
        raise LogitError(
            "Validation needs each outcome in at least 2 separate cases, clusters or PSUs: one to fit the "
            "model, and one to test it."
        )
    return int(min(wanted, max(units // 3, 2), most))


def folds_of(fit: Fit, wanted: int) -> Folds:
    """Up to this many folds, with the outcomes spread evenly. The order of the rows makes no difference."""
    sample, rng = fit.sample, np.random.default_rng(fit.options.seed)
    order, pattern = _alike(fit)
    unit, units = _units(fit, pattern)
    outcomes = (sample.outcome * outcome_of(fit).has_risks).astype(np.intp)
    strata = outcomes
    if isinstance(fit, ImputedFit):  # only complete rows are tested, so they too are spread evenly
        strata = outcomes + (outcomes.max() + 1) * fit.is_imputed
    rows = np.arange(len(sample))
    if units is not None:
        units = _renumbered(fit, units, pattern * (outcomes.max() + 1) + outcomes)
        holds = np.zeros((outcomes.max() + 1, units.max() + 1))
        holds[outcomes, units] = 1
        count = _possible(wanted, units.max() + 1, holds.sum(axis=1))
        kinds = (np.arange(len(holds)) @ holds / holds.sum(axis=0) * 2).astype(np.intp)  # mixed in between
        return Folds(rows, sample.counts, _deal(kinds, count, rng)[units], units, unit, count)
    count = _possible(wanted, sample.cases, np.bincount(outcomes, sample.counts).astype(float))
    if sample.cases == len(sample):
        return Folds(order, sample.counts, _deal(strata[order], count, rng), None, unit, count)
    if sample.cases > _MOST_DEALT:
        shares = rng.multinomial(sample.counts[order].astype(np.int64), np.full(count, 1 / count))
        places, fold = np.nonzero(shares)
        return Folds(order[places], shares[places, fold].astype(float), fold, None, unit, count)
    cases = np.repeat(order, sample.counts[order].astype(np.intp))
    parts, sizes = np.unique(cases * count + _deal(strata[cases], count, rng), return_counts=True)
    return Folds(parts // count, sizes.astype(float), parts % count, None, unit, count)
