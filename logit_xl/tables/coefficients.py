"""The table of coefficients."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.errors import listed, quoted
from logit_xl.estimands.intervals import Test, coefficient_tests, reaches
from logit_xl.fitting.evidence import Evidence, usual_evidence
from logit_xl.fitting.firth import Penalised
from logit_xl.fitting.models import Fit, Model, PublishedModel, once_per_model
from logit_xl.tables.caveats import evidence_note
from logit_xl.tables.methods import event_line, rows_line
from logit_xl.tables.notes import cautions
from logit_xl.tables.schema import BLANK, Line, ResultTable
from logit_xl.tables.schemas import (
    COEFFICIENTS,
)
from logit_xl.tables.vocabulary import level_of, vocabulary_of
from logit_xl.terms.design import Design

_LATENT_SD = {"logit": np.pi / np.sqrt(3), "probit": 1.0, "cloglog": np.pi / np.sqrt(6)}


def standard_errors(fit: Model) -> Floats:
    if fit.covariance is not None:
        errors = np.linalg.norm(fit.covariance.root, axis=1)
    elif isinstance(fit, PublishedModel):
        errors = fit.errors.copy()
    else:
        errors = np.full(len(fit.estimates), BLANK)
    errors[[*fit.redundant, *fit.not_estimable]] = BLANK
    return errors


def shown_estimates(fit: Model) -> list[Any]:
    words = {**dict.fromkeys(fit.redundant, "redundant"), **dict.fromkeys(fit.not_estimable, "not estimable")}
    return [words.get(j, estimate) for j, estimate in enumerate(fit.estimates.tolist())]


def _standardized(fit: Model) -> Floats:
    """b × SD(x) / SD(latent error), as SAS gives it. A linear regression divides by SD(y)."""
    sample, regressors = fit.sample, fit.specification.regressors
    if fit.is_linear and isinstance(fit, Fit):
        deviations = sample.outcome - sample.weights @ sample.outcome / sample.cases
        divisor = np.sqrt(sample.weights @ deviations**2 / (sample.cases - 1))
    elif fit.link.name in _LATENT_SD and fit.has_rows:
        divisor = _LATENT_SD[fit.link.name]
    else:
        return np.full(len(regressors), BLANK)
    values = fit.frame.values
    first_row = {name: column[0] for name, column in values.items()}
    origin = np.array([regressor.of(first_row) for regressor in regressors])  # so that squares lose no digits
    sums, squares = np.zeros(len(regressors)), np.zeros(len(regressors))
    for rows, block in Design(regressors, values, len(sample), origin).blocks():
        sums += block @ sample.weights[rows]
        squares += (block * block) @ sample.weights[rows]
    spread = np.sqrt(np.maximum(squares - sums**2 / sample.cases, 0) / (sample.cases - 1))
    return fit.estimates * spread / divisor


def _profile_limits(fit: Fit, reach: Floats) -> Floats:
    """Lower and upper limits from the penalised likelihood. The intercept's are never shown."""
    assert fit.covariance is not None
    penalised, best = Penalised(fit.likelihood), fit.solution
    limits = np.full(reach.shape, BLANK)
    for j in set(range(1, len(fit.estimates))) - set(fit.redundant):
        roots = reach[:, j] * [-1, 1] * np.sqrt(fit.covariance.overdispersion)
        limits[:, j] = [penalised.profile_limit(best, fit.covariance.to_raw[j], root) for root in roots]
    return limits


@once_per_model
def _tests(fit: Model) -> list[Test]:
    errors = standard_errors(fit)
    if fit.covariance is None:
        return [Test(ratio, Evidence()) for ratio in fit.estimates / errors]
    tests = coefficient_tests(fit, np.diag(np.isfinite(errors) * 1.0))
    if fit.options.method == "firth":  # whose profile limits need no allowance for skew
        return [Test(ratio, evidence.without_skew()) for ratio, evidence in tests]
    return tests


def evidence_lines(fit: Model) -> Iterator[Line]:
    """A line for each reason why some coefficients' intervals are not the usual ones."""
    terms: dict[Line, list[str]] = {}
    for regressor, test in zip(fit.specification.regressors, _tests(fit), strict=True):
        if note := evidence_note(fit, test.evidence):
            is_same = test.p == usual_evidence(fit).p(test.ratio)
            line = Line(note if is_same else f"p-value and {note}", bool(test.evidence.shortfall))
            terms.setdefault(line, []).append(quoted(regressor.label))
    for line, labels in terms.items():
        yield Line(f"For {listed(labels, most=5)}, {line.text}.", line.is_caution)


@once_per_model
def coefficient_table(fit: Model) -> ResultTable:
    regressors, errors, freedom = fit.specification.regressors, standard_errors(fit), fit.degrees_of_freedom
    tests, ratios = _tests(fit), fit.estimates / errors
    p, reach = [test.p for test in tests], reaches(fit, [test.evidence for test in tests])
    if fit.options.method == "firth":
        lower, upper = _profile_limits(fit.fitted, reach)
    else:
        lower, upper = fit.estimates - reach[0] * errors, fit.estimates + reach[1] * errors
    effects = np.array([fit.estimates, lower, upper])
    effects = np.vstack([np.exp(effects) if vocabulary_of(fit).is_ratio else effects, _standardized(fit)])
    # A spline's coefficients mean nothing one by one.
    splines = [j for j, r in enumerate(regressors) if any(piece.of_spline for piece in r.pieces)]
    effects[:, [0, *splines, *fit.redundant, *fit.not_estimable]] = BLANK
    test, statistics = ("Wald chi-square", ratios**2) if np.isinf(freedom) else ("t", ratios)
    columns = {
        "term": [r.label for r in regressors],
        "estimate": shown_estimates(fit),
        "se": errors,
        "statistic": statistics,
        "p": p,
    }
    columns |= dict(zip(("effect", "lower", "upper", "standardized"), effects, strict=True))
    warnings = [Line(f"Caution: {caution}", True) for caution in cautions(fit)]
    schema = COEFFICIENTS.worded(test=test, effect=vocabulary_of(fit).effect, level=level_of(fit))
    return schema.of_columns(columns, [event_line(fit), rows_line(fit), *warnings, *evidence_lines(fit)])
