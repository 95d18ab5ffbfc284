"""Takes the place of `logit_xl/libraries.py` in a browser, where only numpy is compiled."""

from hashlib import sha256 as xxh3_128  # slower, but any long digest will do
from types import SimpleNamespace
from typing import Any

import numpy as np
from pyodide.ffi import to_js
from wasm_builds import highs

from logit_xl import limits
from logit_xl.web.wasm.special import chdtrc, expit, fdtrc, logit, ndtr, ndtri, stdtr, stdtrit, xlogy

__all__ = [
    "NA", "CategoricalDtype", "DataFrame", "NaT", "Series", "StringDtype", "Timestamp", "chdtrc",
    "conditional_logit", "exchangeable_gee", "expit", "factorize", "fdtrc", "infer_dtype", "linprog", "logit",
    "ndtr", "ndtri", "stdtr", "stdtrit", "unique", "xlogy", "xxh3_128",
]  # fmt: skip


class _FromPandas:
    """Data come only as cells here, so nothing is ever one of these."""


NA = NaT = CategoricalDtype = DataFrame = Series = StringDtype = Timestamp = _FromPandas


def unique(values: Any) -> Any:
    """In the order in which they first come."""
    return values[np.sort(np.unique(values, return_index=True)[1])]


def factorize(values: Any) -> tuple[Any, Any]:
    """Each value's place among the distinct ones, which are in the order they come; -1 for None and NaN."""
    places: dict[Any, int] = {}
    codes = [
        -1 if one is None or one != one else places.setdefault(one, len(places)) for one in values.tolist()
    ]
    return np.array(codes, dtype=np.intp), np.fromiter(places, values.dtype, len(places))


def infer_dtype(cells: Any, skipna: bool) -> str:
    """We ask only whether all are numbers."""
    return "floating" if set(map(type, cells)) <= {float, int, type(None)} else "mixed"


def linprog(costs: Any, rows: Any, most: Any, bounds: tuple[float, float], options: dict[str, float]) -> Any:
    """The least of costs·x, for rows·x ≤ most and x within the bounds."""
    arrays = (to_js(np.ravel(one).astype(float)) for one in (costs, rows, most))
    x = highs(*arrays, *bounds, to_js(options))
    return SimpleNamespace(success=bool(x), x=np.frombuffer(x.to_bytes()) if x else None)


def conditional_logit(*_: Any) -> Any:
    limits.require_installed("The option matched")


def exchangeable_gee(*_: Any) -> Any:
    limits.require_installed("The option correlation")
