"""Odds ratios between values of a predictor, crude and adjusted. Other links give their own effects."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import reduce
from typing import TypeAlias

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.derived.search import helpers_of
from logit_xl.errors import LogitError, NotEstimableError
from logit_xl.estimands.coefficients import coefficient_tests, inference_of
from logit_xl.estimands.comparisons import Comparison, Spacing, compare, comparisons_of
from logit_xl.estimands.defaults import compared_levels, main_variables
from logit_xl.estimands.intervals import Estimate
from logit_xl.estimands.submodels import Submodels
from logit_xl.fitting.divergence import signs_along
from logit_xl.fitting.estimate import SeparationError
from logit_xl.fitting.levels import Multinomial
from logit_xl.fitting.models import Fit
from logit_xl.fitting.pooled import ImputedFit, copies_of, pooled
from logit_xl.scenarios.averaging import breaks_redundancy
from logit_xl.terms.specification import Variable


class Obstacle(Enum):
    SEPARATION = auto()
    REDUNDANCY = auto()
    DISCLOSURE = auto()  # to readers who may not see the rows


Found: TypeAlias = Estimate | Obstacle | LogitError  # an estimate is on the scale of the link


@dataclass(frozen=True, eq=False)
class Ratio:
    """A row of a paper's Table 2. A reference row has no estimates."""

    comparison: Comparison
    outcome: int | None  # of unordered levels, the one that is compared with the reference
    adjusted: Found | None
    crude: Found | None = None
    events: float = np.nan
    cases: float = np.nan


def _obstacle(fit: Fit, of_regressors: Floats, of_parameters: Floats) -> Obstacle | None:
    if breaks_redundancy(fit, of_regressors[:, None]).any():
        return Obstacle.REDUNDANCY
    if fit.divergence and signs_along(fit.divergence.span, of_parameters[:, None]).any():
        return Obstacle.SEPARATION
    return None if of_regressors.any() else Obstacle.REDUNDANCY


def _estimates(fit: Fit, directions: Sequence[Floats], predictor: int = 0) -> list[Estimate | Obstacle]:
    """k·β for each change k in the regressors, in one of the model's linear predictors."""
    rows = np.zeros((len(directions), len(fit.estimates)))
    rows[:, fit.places[predictor]] = np.reshape(directions, (-1, fit.places.shape[1]))
    obstacles = [_obstacle(fit, *pair) for pair in zip(directions, rows, strict=True)]
    rows = rows[[not obstacle for obstacle in obstacles]]
    errors = fit.covariance.standard_errors(rows) if fit.covariance else np.full(len(rows), np.nan)
    tests = coefficient_tests(fit, rows) if len(rows) else []
    found = (
        inference_of(fit).combination(row, Estimate(float(row @ fit.estimates), se, test, fit.options.level))
        for row, se, test in zip(rows, errors.tolist(), tests, strict=True)
    )
    return [obstacle or next(found) for obstacle in obstacles]


def _each_apart(fit: Fit, directions: Sequence[Floats], predictor: int) -> Sequence[Found]:
    """The estimates. One that is refused, as when Firth's profile does not converge, spares the rest."""
    try:
        return _estimates(fit, directions, predictor)
    except LogitError as refusal:
        if len(directions) == 1:
            return [refusal.with_traceback(None)]
    return [_each_apart(fit, [direction], predictor)[0] for direction in directions]


def log_odds_ratio(fit: Fit, variable: Variable, values: Sequence[float]) -> Estimate:
    """The change in the log odds from the first value to the second, if it is the same for everyone."""
    if isinstance(direction := compare(fit, variable, values[0], values[1]).direction, LogitError):
        raise direction
    if isinstance(found := _estimates(fit, [direction])[0], Obstacle):
        raise NotEstimableError("It does not vary within the sets, or the other predictors fix it there.")
    return found


def _outcomes(fit: Fit) -> Sequence[int | None]:
    return list(fit.family.others) if isinstance(fit.family, Multinomial) else [None]


def _found(
    whole: Fit, fit: Fit | Obstacle | LogitError, comparisons: Sequence[Comparison]
) -> dict[tuple[Comparison, int | None], Found]:
    """Each comparison's estimate for each outcome, from the whole model or a fit of some of its terms."""
    found: dict[tuple[Comparison, int | None], Found] = {}
    asked = [one for one in comparisons if not one.is_reference]
    directions = {one: one.direction for one in asked if isinstance(one.direction, np.ndarray)}
    for predictor, outcome in enumerate(_outcomes(whole)):
        found |= {(one, outcome): one.direction for one in asked if isinstance(one.direction, LogitError)}
        if isinstance(fit, Fit):
            fitted = set(fit.specification.regressors)
            kept = np.array([one in fitted for one in whole.specification.regressors])
            estimates = _each_apart(fit, [direction[kept] for direction in directions.values()], predictor)
            found |= zip([(one, outcome) for one in directions], estimates, strict=True)
        else:
            found |= {(one, outcome): fit for one in directions}
    return found


def crude_fit(fit: Fit, columns: frozenset[str]) -> Fit | Obstacle | LogitError:
    """The refit, on the same rows, of just the terms that are made of these columns."""
    terms = fit.specification.terms
    subset = frozenset(k for k, term in enumerate(terms) if all(atom.column in columns for atom in term))
    if len(subset) == len(terms):
        return fit
    # Rows of trials differ by the predictors left out, which would pass for overdispersion.
    is_binomial = not (fit.covariance and fit.covariance.overdispersion > 1)
    options = replace(fit.options, strictly_binomial=is_binomial, covariates="fixed")

    def refit(one: Fit) -> Fit:
        return Submodels(replace(one, options=options)).refit(subset, errors=True)

    try:
        if not isinstance(fit, ImputedFit):
            return refit(fit)
        if columns & fit.blanks.keys():
            return pooled(list(map(refit, fit.copies)), fit.blanks)
        return pooled([refit(fit.copies[0])] * len(fit.copies), fit.blanks)
    except SeparationError:
        return Obstacle.SEPARATION
    except LogitError as refusal:
        return refusal.with_traceback(None)


def _tallies(fit: Fit, comparison: Comparison) -> Iterator[Floats]:
    """The cases with each outcome in a row's group, in each imputed copy. None have a stated number."""
    settings = [*comparison.where, *[(comparison.variable, comparison.end)] * (comparison.step is None)]
    if not all(compared_levels(variable) for variable, _ in settings):
        return
    wanted = {variable.name: value for variable, value in settings}
    wanted = helpers_of(fit).held_in_comparison(comparison.variable.name) | wanted
    is_imputed = isinstance(fit, ImputedFit) and wanted.keys() & fit.blanks.keys()
    for copy in copies_of(fit) if is_imputed else [fit]:
        sample, values = copy.sample, helpers_of(copy).values
        counts = reduce(np.multiply, (values[name] == value for name, value in wanted.items()), sample.counts)
        outcomes = np.zeros(len(sample)) if fit.options.family == "gaussian" else sample.outcome
        yield np.bincount(outcomes.astype(np.intp), counts).astype(float)


def _with_rows(fit: Fit, rows: Sequence[Ratio], comparisons: Sequence[Comparison]) -> Iterator[Ratio]:
    """One predictor's rows, with their crude estimates and their counts."""
    columns = frozenset().union(*(one.columns for one in comparisons))
    crude = _found(fit, crude_fit(fit, columns), comparisons)
    tallies = {one: np.mean(each, axis=0) for one in comparisons if (each := list(_tallies(fit, one)))}
    has_events = fit.options.family not in ("gaussian", "ordinal")
    for row in rows:
        row = replace(row, crude=crude.get((row.comparison, row.outcome)))
        if (tally := tallies.get(row.comparison)) is not None:
            events = tally[1 if row.outcome is None else row.outcome] if has_events else np.nan
            row = replace(row, events=events, cases=tally.sum())
        yield row


def _without_rows(fit: Fit, row: Ratio) -> Ratio:
    """The row, withheld if its ratio and the coefficients could give back a helper's cut or median."""
    columns, rules = row.comparison.columns, helpers_of(fit).rules
    is_telling = len(columns) > 1 and any(rule.helper in columns and not rule.shareable for rule in rules)
    return replace(row, adjusted=Obstacle.DISCLOSURE) if is_telling and row.adjusted else row


def ratios_of(fit: Fit, spacing: Spacing, with_rows: bool = True) -> list[Ratio]:
    """Every predictor's rows, for each outcome in turn. Only `with_rows` are there counts and crude fits."""
    each = [comparisons_of(fit, variable, spacing) for variable in main_variables(fit)]
    adjusted, outcomes = _found(fit, fit, [one for own in each for one in own]), _outcomes(fit)
    found: list[Ratio] = []
    for own in each:
        rows = [Ratio(one, outcome, adjusted.get((one, outcome))) for outcome in outcomes for one in own]
        found += _with_rows(fit, rows, own) if with_rows else (_without_rows(fit, row) for row in rows)
    return sorted(found, key=lambda row: outcomes.index(row.outcome))
