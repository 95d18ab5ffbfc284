"""Write logit_xl/__init__.pyi from the declarations: `python -m tools.make_stub`."""

import inspect
import subprocess
import sys
from pathlib import Path

from logit_xl.functions import FUNCTIONS
from logit_xl.functions.declaration import Function
from logit_xl.tables.schema import RowValues

STUB = Path(__file__).resolve().parents[1] / "logit_xl" / "__init__.pyi"
_OPENING = """\
# Written by tools/make_stub.py from the declarations in logit_xl/functions.
from collections.abc import Iterable, Mapping
from datetime import date
from typing import TypeAlias, overload

from pandas import DataFrame

from logit_xl.arrays import Floats
from logit_xl.errors import LogitError as LogitError
from logit_xl.functions.models import NamedModel

__version__: str
_Cell: TypeAlias = str | float | date
_Cells: TypeAlias = _Cell | Iterable[object]
_Rows: TypeAlias = DataFrame | Iterable[Iterable[object]]
_Data: TypeAlias = _Rows | NamedModel
_Options: TypeAlias = str | Mapping[str, object] | Iterable[object]
"""
# An argument's name means the same in every function. One that is not here takes a cell or a range.
_NAMES_BY_TYPE = {
    "_Data": ("data", *(f"model{k}" for k in range(1, 11))),
    "_Rows": ("rows", "range"),
    "_Options": ("options",),
    "str": ("model", "show", "where", "direction"),
    "str | float": ("criterion",),
    "float": ("cutoff",),
    "int": ("best", "groups"),
}
_TYPES = {name: kind for kind, names in _NAMES_BY_TYPE.items() for name in names}
_RESULTS = {"table": "DataFrame", "model": "NamedModel", "text": "str", "numbers": "Floats"}
_ALWAYS_A_GRID = "PROB_GRID"


def _signature(function: Function, cells: str, result: str) -> str:
    arguments = (
        f"{one.name}: {_TYPES.get(one.name, cells)}{' | None = None' * one.optional}"
        for one in function.arguments
    )
    return f"def {function.name.lower()}({', '.join(arguments)}) -> {result}: ..."


def _lines(function: Function) -> list[str]:
    is_column = inspect.signature(function.answer).return_annotation is RowValues
    if function.returns != "numbers" or is_column or function.name == _ALWAYS_A_GRID:
        return [_signature(function, "_Cells", _RESULTS[function.returns])]
    single, any_shape = (
        _signature(function, "_Cell", "float"),
        _signature(function, "_Cells", "float | Floats"),
    )
    return ["@overload", single, "@overload", any_shape]


def stub() -> str:
    functions = (function for function in FUNCTIONS.values() if not function.sheets_only)
    return "\n".join([_OPENING, *(line for function in functions for line in _lines(function)), ""])


if __name__ == "__main__":
    STUB.write_text(stub(), encoding="utf-8")
    subprocess.run([sys.executable, "-m", "ruff", "format", "--quiet", STUB], check=True)
