"""All that is taken from scipy, pandas, statsmodels and xxhash between cells and a written report.

A host where only numpy is compiled stands in for this module, and for nothing else.
"""

import warnings
from collections.abc import Callable
from typing import Any

from pandas import NA, CategoricalDtype, DataFrame, NaT, Series, StringDtype, Timestamp, factorize, unique
from pandas.api.types import infer_dtype
from scipy.special import chdtrc, expit, fdtrc, logit, ndtr, ndtri, stdtr, stdtrit, xlogy
from xxhash import xxh3_128

__all__ = [
    "NA", "CategoricalDtype", "DataFrame", "NaT", "Series", "StringDtype", "Timestamp", "chdtrc",
    "conditional_logit", "exchangeable_gee", "expit", "factorize", "fdtrc", "infer_dtype", "linprog", "logit",
    "ndtr", "ndtri", "stdtr", "stdtrit", "unique", "xlogy", "xxh3_128",
]  # fmt: skip

_LINKS = {"logit": "Logit", "probit": "Probit", "cloglog": "CLogLog", "log": "Log", "identity": "Identity"}


def linprog(*arguments: Any, **named: Any) -> Any:
    """scipy's linear programme, which is slow to import and rarely needed."""
    from scipy import optimize

    return optimize.linprog(*arguments, **named)


def conditional_logit(outcome: Any, columns: Any, sets: Any) -> Callable[[Any], tuple[float, Any]]:
    """statsmodels' conditional log-likelihood and its score, as a function of the slopes."""
    with warnings.catch_warnings(action="ignore"):  # which also undoes the filters that its import adds
        from statsmodels.discrete.conditional_models import ConditionalLogit

    model = ConditionalLogit(outcome, columns, groups=sets, hasconst=False)
    return lambda slopes: (float(model.loglike(slopes)), model.score(slopes))


def exchangeable_gee(outcome: Any, columns: Any, clusters: Any, family: str, link: str, start: Any) -> Any:
    """The coefficients at which statsmodels' GEE stops, whether or not it has converged."""
    with warnings.catch_warnings(action="ignore"):  # first, since the import adds filters of its own
        from statsmodels.genmod import cov_struct, families
        from statsmodels.genmod.generalized_estimating_equations import GEE

    with warnings.catch_warnings(action="ignore"):
        kind = getattr(families, family.title())(getattr(families.links, _LINKS[link])())
        model = GEE(outcome, columns, clusters, family=kind, cov_struct=cov_struct.Exchangeable())
        # Its default takes the terms from the count of pairs, which may leave none. geepack takes nothing.
        return model.fit(start_params=start, maxiter=100, ctol=1e-7, ddof_scale=0).params
