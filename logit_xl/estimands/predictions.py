"""Predictions for single rows, with their SEs and limits."""

from collections.abc import Iterator

import numpy as np

from logit_xl.arrays import Floats, Integers, patterns
from logit_xl.errors import LogitError, quoted
from logit_xl.estimands.averages import on_scale, require_errors
from logit_xl.estimands.outcomes import outcome_of
from logit_xl.fitting.evidence import evidence_for, is_ample_everywhere, usual_evidence
from logit_xl.fitting.family import by_parameter
from logit_xl.fitting.models import Model
from logit_xl.libraries import logit
from logit_xl.scenarios.prediction import predict_rows

_MOST_PROFILES, _MOST_WORK = 1000, 20_000_000  # distinct rows; and those times the rows fitted


def _groupings(fit: Model, values: dict[str, Floats], size: int) -> Iterator[Integers]:
    """Rows to judge together: identical ones or, in a long list, those at the same levels of each term."""
    _, profiles = patterns(values.values(), size)
    if profiles.max() < min(_MOST_PROFILES, _MOST_WORK / len(fit.sample)):
        yield profiles
        return
    levels = {
        name: values[name] if variable.levels else (values[name] == variable.span[1]) * 1.0
        for name, variable in fit.variables.items()
        if variable.is_category
    }
    terms = ({piece.variable for piece in regressor.pieces} for regressor in fit.specification.regressors)
    for names in {frozenset(names & levels.keys()) for names in terms}:
        yield patterns((levels[name] for name in names), size)[1]


def _reaches(fit: Model, values: dict[str, Floats], known: Integers) -> Floats:
    """How many SEs each known row's interval runs below and above it: the most that its groups need."""
    reach = np.transpose([usual_evidence(fit).reach(fit.options.level)])
    if is_ample_everywhere(fit) or not len(known):
        return reach
    values = {name: column[known] for name, column in values.items()}
    for groups in _groupings(fit, values, len(known)):
        totals = [
            np.bincount(groups, np.broadcast_to(regressor.of(values), len(known)))
            for regressor in fit.specification.regressors
        ]
        gradients = by_parameter(np.tile(np.transpose(totals), len(fit.places)), fit.places)
        evidence = evidence_for(fit, gradients, of_probabilities=True)
        reach = np.maximum(reach, np.transpose([one.reach(fit.options.level) for one in evidence])[:, groups])
    return reach


def predictions(fit: Model, values: dict[str, Floats], size: int, show: str) -> Floats:
    needs_errors = show in ("se", "lower", "upper")
    if needs_errors:
        require_errors(fit)
    (eta, *_), mean, se = predict_rows(fit, values, size, needs_errors)
    mean = on_scale(fit, mean)
    if show == "log odds":
        if not outcome_of(fit).has_risks:
            raise LogitError(f"A linear regression has no {quoted(show)}. Leave show out.")
        if fit.sample.levels:
            log_odds = logit(mean)
        else:
            log_odds = eta if fit.link.name == "logit" else np.log(mean / fit.link.complement(eta))
        return np.where(np.isfinite(log_odds), log_odds, np.nan)
    if show == "estimate":
        return mean
    se = np.where(np.isnan(mean), np.nan, se)
    if show == "se":
        return se
    known, limits = np.flatnonzero(np.isfinite(eta + mean)), np.full(size, np.nan)
    lower, upper = fit.scale.limits(mean[known], *_reaches(fit, values, known) * se[known])
    limits[known] = lower if show == "lower" else upper
    return limits
