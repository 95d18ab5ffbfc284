"""Spreadsheet formula text that takes part in numpy arithmetic, so that a rule or term is written once."""

from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

_COMPARISON, _SUM, _PRODUCT, FACTOR, _ATOM = range(5)  # from the loosest binding to the tightest
_OPERATORS: dict[np.ufunc, tuple[str, int]] = {
    np.equal: ("=", _COMPARISON),
    np.greater: (">", _COMPARISON),
    np.greater_equal: (">=", _COMPARISON),
    np.less_equal: ("<=", _COMPARISON),
    np.add: ("+", _SUM),
    np.subtract: ("-", _SUM),
    np.multiply: ("*", _PRODUCT),
    np.divide: ("/", _PRODUCT),
    np.power: ("^", FACTOR),
}
# MAX and MIN would reduce a whole column to one number.
_FUNCTIONS: dict[np.ufunc, str] = {
    np.log: "LN({0})",
    np.sqrt: "SQRT({0})",
    np.maximum: "IF({0}>{1},{0},{1})",
    np.minimum: "IF({0}<{1},{0},{1})",
}


def literal(number: float) -> str:
    """A number as formula text that can stand beside any operator."""
    text = f"{number:.15G}"  # a spreadsheet reads no more digits
    return f"({text})" if number < 0 else text


class Expression(NDArrayOperatorsMixin):
    """The text of a value or of a whole column. What is NaN or infinite in numpy is an error in a sheet."""

    def __init__(self, text: str, binding: int = _ATOM) -> None:
        self.text, self.binding = text, binding

    @property
    def real(self) -> "Expression":
        return self

    def astype(self, _: type[float]) -> "Expression":
        """Itself, since a sheet's arithmetic takes TRUE for 1."""
        return self

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **_: Any) -> "Expression":
        if ufunc in _FUNCTIONS:
            return Expression(_FUNCTIONS[ufunc].format(*(operand(one, _SUM) for one in inputs)))
        sign, binding = _OPERATORS[ufunc]
        left, right = operand(inputs[0], max(binding, _SUM)), operand(inputs[1], binding + 1)
        return Expression(left + sign + right, binding)


def operand(value: Expression | float, binding: int = _ATOM) -> str:
    """A value's text, in brackets if it binds more loosely than its place needs."""
    if not isinstance(value, Expression):
        return literal(value)
    return value.text if value.binding >= binding else f"({value.text})"
