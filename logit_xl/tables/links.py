"""One model under every link and family, side by side."""

from itertools import chain
from typing import Any

from logit_xl.arrays import Floats
from logit_xl.errors import LogitError
from logit_xl.estimands.averages import on_scale
from logit_xl.estimands.coefficients import inference_of, standard_errors
from logit_xl.estimands.scoring import RISK_GROUPS, Groups, scored_rows
from logit_xl.estimands.statistics import Statistic, statistic
from logit_xl.estimands.submodels import under_link
from logit_xl.fitting.models import Fit
from logit_xl.tables.coefficients import shown_estimates
from logit_xl.tables.schema import BLANK, ResultTable
from logit_xl.tables.schemas import LINKS

_FITS = {  # the family and link in each column
    "logit": ("binomial", "logit"), "probit": ("binomial", "probit"), "cloglog": ("binomial", "cloglog"),
    "log_binomial": ("binomial", "log"), "linear_binomial": ("binomial", "identity"),
    "log_poisson": ("poisson", "log"), "linear_poisson": ("poisson", "identity"),
}  # fmt: skip


def _summary(fit: Fit) -> list[Any]:
    """The status, -2 log L and AIC, then each estimate and its SE."""
    problems = {
        "on the boundary": fit.on_boundary,
        "separation": fit.divergence,
        "risks above 1": fit.scale.excludes(fit.fitted_means).any(),
    }
    status = ", ".join(problem for problem, found in problems.items() if found) or "converged"
    estimates = chain.from_iterable(zip(shown_estimates(fit), standard_errors(fit), strict=True))
    return [status, statistic(fit, Statistic.DEVIANCE), statistic(fit, Statistic.AIC), *estimates]


def links_table(fit: Fit) -> ResultTable:
    if not inference_of(fit).has_other_links:
        raise LogitError("LOGIT_LINKS cannot be used with method=firth, which is for the logit link alone.")
    scored = scored_rows(fit, None)
    groups = Groups(scored.risk_groups(RISK_GROUPS)[scored.place], RISK_GROUPS, fit.sample.average_weights)

    def by_group(values: Floats) -> list[Any]:
        return on_scale(fit, groups.means(values)[:RISK_GROUPS]).tolist()

    labels = [*(f"Risk group {k + 1}" for k in range(RISK_GROUPS)), "Status", "-2 log L", "AIC"]
    for regressor in fit.specification.regressors:
        labels += [regressor.label, f"SE of {regressor.label}"]
    columns, footer = {"row": labels, "observed": by_group(fit.sample.outcome)}, []
    for key, (family, link) in _FITS.items():
        try:
            other = under_link(fit, family, link)
        except LogitError as refusal:
            columns[key] = [*[BLANK] * RISK_GROUPS, "no fit"]
            footer.append(f"{LINKS.fields[LINKS.place(key)].header}: {refusal}")
        else:
            columns[key] = [*by_group(other.fitted_means), *_summary(other)]
    footer.append(
        "Rows are grouped by their risk under the model given. The Poisson fits have robust SEs and no"
        " binomial likelihood."
    )
    return LINKS.of_columns(columns, footer)
