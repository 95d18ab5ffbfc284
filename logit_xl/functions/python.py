"""The functions as Python callers see them: floats, arrays and DataFrames."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

from logit_xl.functions import FUNCTIONS
from logit_xl.functions.declaration import Function
from logit_xl.libraries import DataFrame
from logit_xl.tables.schema import ResultTable, RowValues


def _finite(column: Any) -> Any:
    if isinstance(column, np.ndarray):
        return np.where(np.isinf(column), np.nan, column) if column.dtype.kind == "f" else column.copy()
    return [np.nan if isinstance(cell, float) and np.isinf(cell) else cell for cell in column]


def _for_python(result: Any) -> Any:
    if isinstance(result, ResultTable):
        frame = DataFrame(dict(enumerate(map(_finite, result.columns))), copy=False)
        frame.columns = list(result.header)
        frame.attrs["notes"] = list(result.footer)
        return frame
    if isinstance(result, RowValues):
        return result.values
    return float(result) if isinstance(result, np.ndarray | np.floating) and result.ndim == 0 else result


def _public(function: Function) -> Callable[..., Any]:
    @wraps(function.answer)
    def public(*values: Any, **named: Any) -> Any:
        return _for_python(function.answer(*values, **named))

    helps = "\n".join(f"{argument.name}: {argument.help}" for argument in function.arguments)
    public.__doc__ = f"{inspect.getdoc(function.answer)}\n\n{helps}"
    return public


API = {name.lower(): _public(function) for name, function in FUNCTIONS.items() if not function.sheets_only}
