"""One model under every link and family, side by side."""

from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.errors import LogitError
from logit_xl.estimands.scoring import risk_groups, scored_rows
from logit_xl.fitting.estimate import fit_frame
from logit_xl.fitting.models import Fit
from logit_xl.tables.coefficients import shown_estimates, standard_errors
from logit_xl.tables.schema import BLANK, ResultTable
from logit_xl.tables.schemas import (
    LINKS,
)
from logit_xl.tables.statistics import statistic

_RISK_GROUPS = 10
_LINK_FITS = {
    "Logit": ("binomial", "logit"), "Probit": ("binomial", "probit"), "Cloglog": ("binomial", "cloglog"),
    "Log-binomial": ("binomial", "log"), "Linear-binomial": ("binomial", "identity"),
    "Log-Poisson": ("poisson", "log"), "Linear-Poisson": ("poisson", "identity"),
}  # fmt: skip


def _refit(fit: Fit, family: str, link: str) -> Fit:
    options = fit.options
    if family == "poisson":
        se = "robust"
    elif options.is_survey or options.cluster or options.family == "binomial":
        se = options.se
    else:  # robust only because the model given is Poisson
        se = "model"
    options = replace(options, family=family, link=link, se=se)
    return fit_frame(fit.formula, fit.frame, options)


def _summary(fit: Fit) -> list[Any]:
    """The status, -2 log L and AIC, then each estimate and its SE."""
    problems = {
        "on the boundary": fit.on_boundary,
        "separation": fit.divergence,
        "risks above 1": fit.scale.excludes(fit.fitted_means).any(),
    }
    status = ", ".join(problem for problem, found in problems.items() if found) or "converged"
    estimates = chain.from_iterable(zip(shown_estimates(fit), standard_errors(fit), strict=True))
    return [status, statistic(fit, "-2 log L"), statistic(fit, "AIC"), *estimates]


def links_table(fit: Fit) -> ResultTable:
    if fit.options.method == "firth":
        raise LogitError("LOGIT_LINKS cannot be used with method=firth, which is for the logit link alone.")
    scored, weights = scored_rows(fit, None), fit.sample.average_weights
    groups = risk_groups(scored, _RISK_GROUPS)[scored.place]

    def by_group(values: Floats) -> list[float]:
        totals = np.bincount(groups, weights * values, _RISK_GROUPS)
        means = totals / np.bincount(groups, weights, _RISK_GROUPS)
        return np.where(fit.scale.excludes(means), BLANK, means).tolist()

    labels = [*(f"Risk group {k + 1}" for k in range(_RISK_GROUPS)), "Status", "-2 log L", "AIC"]
    for regressor in fit.specification.regressors:
        labels += [regressor.label, f"SE of {regressor.label}"]
    columns: list[list[Any]] = [labels, by_group(fit.sample.outcome)]
    footer = []
    for name, (family, link) in _LINK_FITS.items():
        try:
            other = _refit(fit, family, link)
        except LogitError as refusal:
            columns.append([*[BLANK] * _RISK_GROUPS, "no fit"])
            footer.append(f"{name}: {refusal}")
        else:
            columns.append([*by_group(other.fitted_means), *_summary(other)])
    footer.append(
        "Rows are grouped by their risk under the model given. The Poisson fits have robust SEs and no"
        " binomial likelihood."
    )
    return LINKS.of_columns(dict(zip([f.key for f in LINKS.fields], columns, strict=True)), footer)
