"""A prediction for each row of a range, to be shown beside it."""

from collections.abc import Iterator

import numpy as np

from logit_xl.arrays import Floats, Integers, patterns
from logit_xl.cells.table import Table
from logit_xl.errors import LogitError, quoted
from logit_xl.estimands.intervals import reaches
from logit_xl.fitting.evidence import evidence_for, is_ample_everywhere, usual_evidence
from logit_xl.fitting.models import Model
from logit_xl.scenarios.prediction import linear_predictions, new_values
from logit_xl.tables.probabilities import require_errors
from logit_xl.tables.schema import RowValues
from logit_xl.tables.vocabulary import level_of, vocabulary_of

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
        if variable.levels or variable.two_valued
    }
    terms = ({piece.variable for piece in regressor.pieces} for regressor in fit.specification.regressors)
    for names in {frozenset(names & levels.keys()) for names in terms}:
        yield patterns((levels[name] for name in names), size)[1]


def _reaches(fit: Model, values: dict[str, Floats], known: Integers) -> Floats:
    """How many SEs each known row's interval runs below and above it: the most that its groups need."""
    reach = reaches(fit, [usual_evidence(fit)])
    if is_ample_everywhere(fit) or not len(known):
        return reach
    values = {name: column[known] for name, column in values.items()}
    for groups in _groupings(fit, values, len(known)):
        totals = [
            np.bincount(groups, np.broadcast_to(regressor.of(values), len(known)))
            for regressor in fit.specification.regressors
        ]
        evidence = evidence_for(fit, np.transpose(totals), of_probabilities=True)
        reach = np.maximum(reach, reaches(fit, evidence)[:, groups])
    return reach


def _predictions(fit: Model, values: dict[str, Floats], size: int, show: str) -> Floats:
    needs_errors = show in ("se", "lower", "upper")
    if needs_errors:
        require_errors(fit)
    eta, se = linear_predictions(fit, values, size, needs_errors)
    mean = fit.link.mean(eta)
    mean[fit.scale.excludes(mean)] = np.nan
    if show == "log odds":
        if fit.is_linear:
            raise LogitError(f"A linear regression has no {quoted(show)}. Leave show out.")
        log_odds = eta if fit.link.name == "logit" else np.log(mean / fit.link.complement(eta))
        return np.where(np.isfinite(log_odds), log_odds, np.nan)
    if show == "estimate":
        return mean
    se = np.where(np.isnan(mean), np.nan, np.where(np.isinf(eta), 0, se * fit.link.slope(eta, mean)))
    if show == "se":
        return se
    known, limits = np.flatnonzero(np.isfinite(eta + mean)), np.full(size, np.nan)
    lower, upper = fit.scale.limits(mean[known], *_reaches(fit, values, known) * se[known])
    limits[known] = lower if show == "lower" else upper
    return limits


def row_predictions(fit: Model, new_rows: Table | None, show: str) -> RowValues:
    table = fit.sample.table if new_rows is None else new_rows
    if new_rows is None and not fit.has_rows:
        raise LogitError("This model has no rows of its own. Give LOGIT_PREDICT the rows to predict.")
    if new_rows is None:
        positions, values = table.positions[fit.sample.rows], fit.frame.values
    else:
        positions, values = table.positions, new_values(fit, table, np.arange(len(table)))
    below = table.height - table.header_position - 1
    numbers, is_data = np.full(below, np.nan), np.zeros(below, dtype=bool)
    numbers[positions] = _predictions(fit, values, len(positions), show)
    is_data[table.positions] = True
    labels = {"estimate": vocabulary_of(fit).prediction, "log odds": "Log odds", "se": "SE"}
    labels |= {"lower": f"Lower {level_of(fit)}%", "upper": f"Upper {level_of(fit)}%"}
    return RowValues(labels[show], table.header_position, numbers, is_data)
