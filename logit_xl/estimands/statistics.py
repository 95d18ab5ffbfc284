"""Statistics of the whole fit. One that means nothing under the fit's design is withheld."""

from enum import Enum
from functools import partial

import numpy as np

from logit_xl.estimands.coefficients import inference_of
from logit_xl.estimands.figures import Figure, Remark, Withheld, chi_square
from logit_xl.estimands.joint_tests import joint_wald
from logit_xl.estimands.likelihoods import criterion, deviance, why_no_likelihood, why_no_ratio_tests
from logit_xl.estimands.outcomes import outcome_of, sum_of_squares
from logit_xl.estimands.scoring import scored_rows
from logit_xl.estimands.submodels import submodels_of
from logit_xl.fitting.estimate import likelihood_of
from logit_xl.fitting.matched import MatchedFit
from logit_xl.fitting.models import Fit, once_per_model
from logit_xl.fitting.pooled import ImputedFit
from logit_xl.libraries import xlogy
from logit_xl.roots import inverse_root
from logit_xl.terms.basis import full_rank_basis


class Statistic(Enum):
    CASES = "N"
    EVENTS = "Events"
    DEVIANCE = "-2 log L"
    AIC = "AIC"
    SC = "SC"
    RATIO_TEST = "Likelihood-ratio test"
    SCORE_TEST = "Score test"
    WALD_TEST = "Wald test"
    R_SQUARED = "R²"
    MCFADDEN = "McFadden R²"
    COX_SNELL = "Cox-Snell R²"
    NAGELKERKE = "Nagelkerke R²"
    TJUR = "Tjur R²"
    AUC = "AUC"


def _null_deviance(fit: Fit) -> float:
    if isinstance(fit, MatchedFit):
        return -2 * fit.null_log_likelihood
    sizes = outcome_of(fit).sizes(fit.sample, fit.sample.weights)
    return -2 * float(xlogy(sizes, sizes / fit.sample.cases).sum())


def _score_statistic(fit: Fit) -> float:
    """U'I⁻¹U at the intercept-only fit."""
    likelihood = fit.likelihood
    if fit.divergence:
        basis = full_rank_basis(fit.specification.regressors, fit.frame.values, len(fit.sample))
        likelihood = likelihood_of(basis, fit.sample, fit.options, slice(None))
    state = likelihood(likelihood.null_coefficients(), expected=True)
    return float(np.sum((state.score @ inverse_root(state.information)) ** 2))


def _tests(fit: Fit) -> tuple[Figure, Figure, Figure]:
    """The likelihood-ratio, score and Wald tests that every slope is zero."""
    slopes = submodels_of(fit).places(range(len(fit.specification.terms)))
    if not slopes:
        return (Figure(withheld=Withheld.NO_PREDICTORS),) * 3
    objection = why_no_ratio_tests(fit)
    ratio = chi_square(_null_deviance(fit) - deviance(fit), len(slopes)).unless(objection)
    score = Figure(withheld=objection) if objection else chi_square(_score_statistic(fit), len(slopes))
    wald = joint_wald(fit, slopes)
    if np.isnan(wald.value) and not wald.withheld:
        has_errors = fit.covariance and not fit.divergence
        wald = Figure(withheld=Withheld.FEW_DEGREES if has_errors else Withheld.NO_ERRORS)
    return inference_of(fit).own_ratio_test(slopes) or ratio, score, wald


def _explained(fit: Fit) -> dict[Statistic, Figure]:
    if isinstance(fit, ImputedFit):
        each = list(map(_explained, fit.copies))
        return {
            name: first._replace(
                value=float(np.mean([one[name].value for one in each])),
                remarks=(Remark.POOLED, *first.remarks),
            )
            for name, first in each[0].items()
        }
    sample, weights = fit.sample, fit.sample.weights
    if not outcome_of(fit).has_risks:
        return {Statistic.R_SQUARED: Figure(1 - deviance(fit) / sum_of_squares(sample))}
    null, remarks = _null_deviance(fit), (Remark.WEIGHTED,) if fit.options.weights else ()
    cox_snell = -np.expm1((deviance(fit) - null) / sample.cases)
    objection = None if (reason := why_no_likelihood(fit)) is Withheld.SURVEY else reason
    figure = partial(Figure, remarks=remarks)
    found = {
        Statistic.MCFADDEN: figure(1 - deviance(fit) / null).unless(objection),
        Statistic.COX_SNELL: figure(cox_snell).unless(objection),
        Statistic.NAGELKERKE: figure(cox_snell / -np.expm1(-null / sample.cases)).unless(objection),
    }
    if fit.options.matched:
        of_probabilities = Statistic.COX_SNELL, Statistic.NAGELKERKE, Statistic.TJUR, Statistic.AUC
        return found | dict.fromkeys(of_probabilities, Figure(withheld=Withheld.MATCHED))
    if sample.levels:
        return found | dict.fromkeys((Statistic.TJUR, Statistic.AUC), Figure(withheld=Withheld.LEVELS))
    events, others, fitted = weights * sample.outcome, weights * (1 - sample.outcome), fit.fitted_means
    area, _ = scored_rows(fit, None, weights).area_under_curve()
    return found | {
        Statistic.TJUR: figure(events @ fitted / events.sum() - others @ fitted / others.sum()),
        Statistic.AUC: Figure(area, remarks=(Remark.APPARENT, *remarks)),
    }


def _overall(fit: Fit) -> dict[Statistic, Figure]:
    cases, full, null = fit.sample.cases, deviance(fit), _null_deviance(fit)
    events = outcome_of(fit).events(fit.sample)
    no_events = Withheld.LEVELS if fit.sample.levels else Withheld.NO_EVENTS
    found = {
        Statistic.CASES: Figure(cases),
        Statistic.EVENTS: Figure(events).unless(no_events if np.isnan(events) else None),
        Statistic.DEVIANCE: Figure(full, null).unless(why_no_likelihood(fit)),
    }
    for name in (Statistic.AIC, Statistic.SC):
        scores = (
            criterion(name.value, full, fit.rank, cases),
            criterion(name.value, null, fit.intercepts, cases),
        )
        found[name] = Figure(*scores).unless(why_no_ratio_tests(fit))
    return found


@once_per_model
def fit_statistics(fit: Fit) -> dict[Statistic, Figure]:
    found = _overall(fit)
    found[Statistic.RATIO_TEST], found[Statistic.SCORE_TEST], found[Statistic.WALD_TEST] = _tests(fit)
    return found | _explained(fit)


def statistic(fit: Fit, name: Statistic) -> float:
    """One statistic's value; NaN when it is withheld, or this kind of model has none."""
    return (_overall(fit).get(name) or fit_statistics(fit).get(name, Figure())).value
