"""How well a model predicts: on the rows that it was fitted to, and on rows that were held out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum
from typing import NamedTuple

import numpy as np

from logit_xl.arrays import Floats, Integers
from logit_xl.errors import LogitError
from logit_xl.estimands.folds import Folds, Unit
from logit_xl.estimands.held_out import FOLDS, HeldOut, held_out
from logit_xl.estimands.intervals import Estimate, Test
from logit_xl.estimands.outcomes import outcome_of
from logit_xl.estimands.scoring import distinct_risks, own_means, scored_rows
from logit_xl.fitting.evidence import Evidence
from logit_xl.fitting.family import Family
from logit_xl.fitting.glm import Gaussian, Logistic
from logit_xl.fitting.likelihood import Likelihood
from logit_xl.fitting.links import LINKS
from logit_xl.fitting.models import Fit, once_for_all_levels
from logit_xl.fitting.sandwich import Units
from logit_xl.fitting.scales import MEANS, PROBABILITIES
from logit_xl.libraries import logit
from logit_xl.products import dot
from logit_xl.terms.basis import full_rank_basis
from logit_xl.terms.pieces import Piece, Regressor

_SEPARATED = 8.0  # log odds from the overall rate
_CERTAIN = 1e-9  # how near a risk may come to 0 or 1, when its log odds are taken
_UNITS_FOR_A_SLOPE = 20  # with 10 clusters, its 95% interval would hold the truth only 86% of the time
_LINE = (Regressor(()), Regressor((Piece("x", "x"),)))


class Measure(Enum):
    AUC = "AUC"
    BRIER = "Brier"
    R_SQUARED = "R²"  # in place of those two, for a measured outcome
    SLOPE = "Calibration slope"


class Skill(NamedTuple):
    """One measure, both ways. A value or a limit that the rows cannot give is NaN."""

    apparent: Estimate
    validated: Estimate


@dataclass(frozen=True, eq=False)
class Validation:
    measures: Mapping[Measure, Skill]  # with several levels, means over the cuts or the levels
    folds: int  # fewer than were asked for, if events or clusters are few
    unit: Unit
    steadied: int  # refits with separation or an unseen level, which needed a faint prior


class _Tested(NamedTuple):
    """Predictions beside outcomes. Only those of one fold come from the same coefficients."""

    outcome: Floats
    weights: Floats
    predicted: Floats
    usual: Floats  # the prediction without predictors
    fold: Integers
    units: Integers | None = None  # whose own pairs are not compared
    is_steadied: bool = False  # then a prior's strength sets how near a separated row comes to 0 or 1


class _Found(NamedTuple):
    value: float
    influence: Floats  # each part's, which sum to zero


def _pairs(tested: _Tested, ranks: Integers, groups: Integers) -> Floats:
    """For each part, the weight of the other outcome in its group: what is ranked rightly, and all."""
    keys, places = np.unique(groups.astype(np.int64) * len(ranks) + ranks, return_inverse=True)
    owners = (keys // len(ranks)).astype(np.intp)
    found = np.zeros((2, len(ranks)))
    for is_event in (True, False):
        own = (tested.outcome == 1) == is_event
        rivals = np.bincount(places, tested.weights * ~own)
        totals = np.bincount(owners, rivals)
        below = np.cumsum(rivals) - rivals / 2 - (np.cumsum(totals) - totals)[owners]
        right = below if is_event else totals[owners] - below
        found[:, own] = right[places[own]], totals[groups[own]]
    return found


def _auc(tested: _Tested) -> _Found:
    """The share of pairs that are ranked rightly. Pairs across folds would pull it below a half on noise."""
    ranks = distinct_risks(tested.predicted)[1]
    right, pairs = _pairs(tested, ranks, tested.fold) - (
        0 if tested.units is None else _pairs(tested, ranks, tested.units)
    )
    total = dot(tested.weights, pairs)
    area = np.divide(dot(tested.weights, right), total if total > 1e-9 * tested.weights.sum() else np.nan)
    return _Found(np.clip(area, 0, 1), 2 * tested.weights * (right - area * pairs) / total)


def _error_over(tested: _Tested, whole: Floats) -> _Found:
    """Σ w (y - μ)² / Σ w · whole."""
    errors, total = (tested.outcome - tested.predicted) ** 2, dot(tested.weights, whole)
    ratio = np.divide(dot(tested.weights, errors), total)
    return _Found(ratio, tested.weights * (errors - ratio * whole) / total)


def _brier(tested: _Tested) -> _Found:
    return _error_over(tested._replace(predicted=tested.predicted.clip(0, 1)), np.ones(len(tested.outcome)))


def _r_squared(tested: _Tested) -> _Found:
    spread = (tested.outcome - np.average(tested.outcome, weights=tested.weights)) ** 2
    unexplained, influence = _error_over(tested, spread)
    return _Found(1 - unexplained, -influence)


def _slope(tested: _Tested, family: Family, x: Floats) -> _Found:
    """The slope of the outcome on x, which is measured from each refit's own overall rate."""
    basis = full_rank_basis(_LINE, {"x": x}, len(x))
    scale = basis.column_scale / family.unit(tested.outcome)
    line = Likelihood(basis.design, scale, family, tested.outcome, tested.weights)
    if (
        basis.dropped
        or np.ptp(x) < 1e-6 * family.unit(tested.outcome)
        or (best := line.maximum()).root is None
    ):
        return _Found(np.nan, x * np.nan)
    influences = np.hstack([one for _, one in line.influences(best.coefficients, best.root @ best.root.T)])
    return _Found(line.to_raw[1] @ best.coefficients, line.to_raw[1] @ influences)


def _slope_of_log_odds(tested: _Tested) -> _Found:
    own, usual = (logit(risk.clip(_CERTAIN, 1 - _CERTAIN)) for risk in (tested.predicted, tested.usual))
    if tested.is_steadied and (is_finite := np.abs(own - usual) < _SEPARATED).any():
        tested = tested._replace(weights=tested.weights * is_finite)
    return _slope(tested, Logistic(LINKS["logit"]), own - usual)


def _slope_of_means(tested: _Tested) -> _Found:
    return _slope(tested, Gaussian(LINKS["identity"]), tested.predicted - tested.usual)


_Measurer = Callable[[_Tested], _Found]
_OF_RISKS: dict[Measure, _Measurer] = {
    Measure.AUC: _auc, Measure.BRIER: _brier, Measure.SLOPE: _slope_of_log_odds,
}  # fmt: skip
_OF_MEANS: dict[Measure, _Measurer] = {Measure.R_SQUARED: _r_squared, Measure.SLOPE: _slope_of_means}


def _events(fit: Fit) -> list[Fit]:
    """The model of each event: being above each cut of an ordered outcome, or in each level of another."""
    if not fit.sample.levels:
        return [fit]
    levels = range(len(fit.sample.levels.labels))
    asked = [levels[k:] for k in levels[1:]] if fit.options.family == "ordinal" else [[k] for k in levels]
    return [replace(fit, family=replace(fit.family, asked=tuple(one))) for one in asked]


def _both_ways(fit: Fit, held: HeldOut) -> Iterator[tuple[_Tested, _Tested]]:
    for model in _events(fit):
        folds, outcome = held.folds, model.family.observed(held.outcome)
        fitted = own_means(model)[folds.rows]
        usual = model.family.mean(held.null_eta)[0]
        yield (
            _Tested(outcome, held.weights, fitted, np.full_like(usual, usual.mean()), 0 * folds.fold),
            _Tested(
                outcome, held.weights, held.means(model), usual, folds.fold, folds.units, held.steadied > 0
            ),
        )


def _mean(measure: _Measurer, events: Sequence[_Tested]) -> _Found:
    """The mean over the events that have a value, each weighted by the variance of its outcome."""
    known = [(one, found) for one in events if np.isfinite((found := measure(one)).value)]
    if not known:
        return _Found(np.nan, events[0].weights * np.nan)
    shares = np.array([np.cov(one.outcome, aweights=one.weights, ddof=0) for one, _ in known]) + 1e-300
    values, influences = zip(*(found for _, found in known), strict=True)
    return _Found(float(np.average(values, weights=shares)), np.average(influences, 0, shares))


def _standard_error(folds: Folds, influence: Floats) -> float:
    """The sandwich's SE, with the held-out units as its clusters."""
    copies = folds.counts if folds.units is None else np.ones(folds.units.max() + 1)
    size = copies.sum(keepdims=True)
    units = Units(folds.units, np.zeros(len(copies), np.intp), copies, size, size / (size - 1), size > 0, 0)
    error = float(np.linalg.norm(units.deviations(influence[None])))
    # None can be had when every pair is ranked rightly, though a new pair may not be.
    return error if error > 1e-12 * np.abs(influence).sum() + 1e-14 else np.nan


def _evidence(folds: Folds, events: Sequence[_Tested]) -> Evidence:
    """Satterthwaite's degrees of freedom: few when the events, the clusters or the heavy rows are."""
    pulls = sum(one.weights * np.abs(one.outcome - one.usual) for one in events)
    totals, copies = (pulls, folds.counts) if folds.units is None else (np.bincount(folds.units, pulls), 1)
    squares = totals**2 / copies
    return Evidence(max(np.sum(squares) ** 2 / np.sum(squares**2 / copies) - 1, 1))


def _skill(fit: Fit, folds: Folds, measure: Measure, evidence: Evidence, found: Sequence[_Found]) -> Skill:
    """The estimates. Each fold helps to fit the others, which adds optimism² / terms to the variance."""
    scale = PROBABILITIES if measure in (Measure.AUC, Measure.BRIER) else MEANS
    apparent, validated = (
        Estimate(value, _standard_error(folds, influence), Test(np.nan, evidence), fit.options.level, scale)
        for value, influence in found
    )
    optimism = np.nan_to_num(apparent.value - validated.value)
    if measure is Measure.AUC and folds.unit is Unit.CASE and apparent.se > 0:
        with suppress(LogitError):  # the same interval as LOGIT_ROC's, where it has one
            if not (rows := scored_rows(fit, None)).why_no_tests:
                apparent = rows.area_estimate(fit.options.level)
    shared = optimism / np.sqrt(fit.rank - fit.intercepts)
    if measure is Measure.SLOPE and folds.units is not None and folds.units.max() + 1 < _UNITS_FOR_A_SLOPE:
        shared = np.nan
    both = apparent, replace(validated, se=np.hypot(validated.se, shared))
    if measure is Measure.R_SQUARED:
        return Skill(*(replace(one, region=tuple(np.minimum(one.limits, 1))) for one in both))
    return Skill(*both)


@once_for_all_levels
@np.errstate(all="ignore")
def _validation(fit: Fit, folds: int) -> Validation:
    held = held_out(fit, folds)
    ways = list(zip(*_both_ways(fit, held), strict=True))
    evidence = _evidence(held.folds, ways[0])
    measures = {
        name: _skill(fit, held.folds, name, evidence, [_mean(measure, events) for events in ways])
        for name, measure in (_OF_RISKS if outcome_of(fit).has_risks else _OF_MEANS).items()
    }
    return Validation(measures, held.folds.number, held.folds.unit, held.steadied)


def validation_of(fit: Fit, folds: int = FOLDS) -> Validation:
    """The model's skill by seeded cross-validation, which is worked out once."""
    return _validation(fit, folds)
