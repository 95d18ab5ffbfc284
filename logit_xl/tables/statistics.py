"""Statistics of the whole fit. One that means nothing under the fit's design is withheld, with the reason."""

from typing import Any

import numpy as np

from logit_xl.estimands.intervals import penalised_ratio
from logit_xl.estimands.joint_tests import joint_wald
from logit_xl.estimands.likelihoods import criterion, deviance
from logit_xl.estimands.scoring import APPARENT, area_under_curve, scored_rows
from logit_xl.fitting.estimate import likelihood_of
from logit_xl.fitting.models import Fit, once_per_model
from logit_xl.fitting.newton import inverse_root
from logit_xl.libraries import chdtrc, xlogy
from logit_xl.tables.caveats import RAISED, why_no_interval
from logit_xl.tables.schema import BLANK, ResultTable
from logit_xl.tables.schemas import (
    STATISTICS,
)
from logit_xl.terms.design import full_rank_basis


def why_no_likelihood(fit: Fit) -> str:
    if fit.options.family != "binomial":
        return f"family={fit.options.family} has no binomial likelihood"
    if fit.options.is_survey or fit.options.weights:
        return "with sampling weights or a survey design there is no true likelihood"
    return ""


def why_no_ratio_tests(fit: Fit, under_test: bool = False) -> str:
    """Why likelihoods cannot be compared, by a test or by AIC; empty when they can.

    A model `under_test` may be overdispersed, since the larger model's terms may be what it lacks.
    """
    if objection := why_no_likelihood(fit):
        return objection
    if fit.options.cluster:
        return "the likelihood treats clustered rows as independent"
    if fit.options.se == "robust":
        return "se=robust doubts the likelihood that this rests on"
    if fit.options.method == "firth":
        return "method=firth maximises a penalised likelihood"
    if fit.covariance and fit.covariance.overdispersion > 1 and not under_test:
        return "the rows vary more than the binomial likelihood allows"
    return ""


def _null_deviance(fit: Fit) -> float:
    cases, events = fit.sample.cases, float(fit.sample.weights @ fit.sample.outcome)
    return -2 * float(xlogy(events, events / cases) + xlogy(cases - events, 1 - events / cases))


def _score_statistic(fit: Fit) -> float:
    """U'I⁻¹U at the intercept-only fit."""
    likelihood = fit.likelihood
    if fit.divergence:
        basis = full_rank_basis(fit.specification.regressors, fit.frame.values, len(fit.sample))
        likelihood = likelihood_of(basis, fit.sample, fit.options, slice(None))
    state = likelihood(likelihood.null_coefficients(), expected=True)
    return float(np.sum((state.score @ inverse_root(state.information)) ** 2))


def _row(name: str, *numbers: Any, note: str = "", withheld: str = "") -> list[Any]:
    """`numbers` are the value, the intercept-only value, df and p, as far as they go."""
    if withheld:
        numbers, note = (), f"Withheld: {withheld}."
    return [name, *numbers, *[BLANK] * (4 - len(numbers)), note]


def _chi_square_row(name: str, chi_square: float, count: int, note: str = "") -> list[Any]:
    return _row(name, chi_square, BLANK, count, chdtrc(count, chi_square), note=note)


def _ratio_row(fit: Fit, slopes: list[int]) -> list[Any]:
    name = "Likelihood-ratio test"
    if fit.options.method == "firth":
        return _chi_square_row(
            name, penalised_ratio(fit, np.eye(len(fit.estimates))[slopes]), len(slopes), "Penalised."
        )
    if objection := why_no_ratio_tests(fit):
        return _row(name, withheld=objection)
    return _chi_square_row(name, _null_deviance(fit) - deviance(fit), len(slopes))


def _score_row(fit: Fit, slopes: list[int]) -> list[Any]:
    if objection := why_no_ratio_tests(fit):
        return _row("Score test", withheld=objection)
    return _chi_square_row("Score test", _score_statistic(fit), len(slopes))


def _wald_row(fit: Fit, slopes: list[int], with_size: bool) -> list[Any]:
    test = joint_wald(fit, slopes)
    if test.shortfall:
        return _row("Wald test", withheld=why_no_interval(fit, test.shortfall))
    if np.isnan(test.statistic):
        has_errors = fit.covariance and not fit.divergence
        return _row(
            "Wald test", withheld="too few degrees of freedom" if has_errors else "some terms have no SE"
        )
    freedom = fit.degrees_of_freedom
    notes = [
        (f"F, on {len(slopes)} and {freedom:.0f} df." if with_size else "F.") * bool(np.isfinite(freedom)),
        RAISED * test.is_raised,
    ]
    return _row("Wald test", test.statistic, BLANK, len(slopes), test.p, note=" ".join(filter(None, notes)))


def _tests(fit: Fit, with_size: bool) -> list[list[Any]]:
    slopes = [j for j in range(1, len(fit.estimates)) if j not in fit.redundant]
    if not slopes:
        names = ("Likelihood-ratio test", "Score test", "Wald test")
        return [_row(name, withheld="the model has no predictors") for name in names]
    return [_ratio_row(fit, slopes), _score_row(fit, slopes), _wald_row(fit, slopes, with_size)]


def _explained(fit: Fit) -> list[list[Any]]:
    sample, weights, fitted = fit.sample, fit.sample.weights, fit.fitted_means
    if fit.is_linear:
        total = weights @ (sample.outcome - weights @ sample.outcome / sample.cases) ** 2
        return [_row("R²", 1 - deviance(fit) / total)]
    null, note = _null_deviance(fit), "Weighted." if fit.options.weights else ""
    cox_snell = -np.expm1((deviance(fit) - null) / sample.cases)
    objection = "" if fit.options.family == "binomial" else why_no_likelihood(fit)
    events, others = weights * sample.outcome, weights * (1 - sample.outcome)
    return [
        _row("McFadden R²", 1 - deviance(fit) / null, note=note, withheld=objection),
        _row("Cox-Snell R²", cox_snell, note=note, withheld=objection),
        _row("Nagelkerke R²", cox_snell / -np.expm1(-null / sample.cases), note=note, withheld=objection),
        _row("Tjur R²", events @ fitted / events.sum() - others @ fitted / others.sum(), note=note),
        _row("AUC", area_under_curve(scored_rows(fit, None, weights))[0], note=f"{APPARENT} {note}".strip()),
    ]


def _rows(fit: Fit, with_size: bool) -> list[list[Any]]:
    sample, full, null = fit.sample, deviance(fit), _null_deviance(fit)
    no_events = "a linear regression has no events" if fit.is_linear else ""
    rows = [
        _row("N", sample.cases),
        _row("Events", sample.counts @ sample.outcome, withheld=no_events),
        _row("-2 log L", full, null, withheld=why_no_likelihood(fit)),
    ]
    for name in ("AIC", "SC"):
        scores = criterion(name, full, fit.rank, sample.cases), criterion(name, null, 1, sample.cases)
        rows.append(_row(name, *scores, withheld=why_no_ratio_tests(fit)))
    return [*rows, *_tests(fit, with_size), *_explained(fit)]


@once_per_model
def statistics_table(fit: Fit, with_size: bool = True) -> ResultTable:
    """The statistics. Without `with_size`, they do not show the design's degrees of freedom."""
    rows = _rows(fit, with_size)
    return STATISTICS.of_rows(
        [dict(zip([f.key for f in STATISTICS.fields], row, strict=False)) for row in rows]
    )


def statistic(fit: Fit, name: str) -> float:
    names, values, *_ = statistics_table(fit).columns
    return values[names.index(name)] if name in names else BLANK
