"""All that is taken from scipy and pandas between cells and a written report.

A host where only numpy is compiled stands in for this module, and for nothing else.
"""

from typing import Any

from pandas import NA, CategoricalDtype, DataFrame, NaT, Series, StringDtype, Timestamp, factorize, unique
from pandas.api.types import infer_dtype
from scipy.special import chdtrc, expit, fdtrc, logit, ndtr, ndtri, stdtr, stdtrit, xlogy

__all__ = [
    "NA", "CategoricalDtype", "DataFrame", "NaT", "Series", "StringDtype", "Timestamp", "chdtrc", "expit",
    "factorize", "fdtrc", "infer_dtype", "linprog", "logit", "ndtr", "ndtri", "stdtr", "stdtrit", "unique",
    "xlogy",
]  # fmt: skip


def linprog(*arguments: Any, **named: Any) -> Any:
    """scipy's linear programme, which is slow to import and rarely needed."""
    from scipy import optimize

    return optimize.linprog(*arguments, **named)
