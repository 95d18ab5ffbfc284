"""Rules that work a helper out by arithmetic: powers, logs, products, sums and extremes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, ClassVar

import numpy as np

from logit_xl.derived.rules import Rule
from logit_xl.language.model import Atom

_NEWTON_STEPS = 40


@dataclass(frozen=True)
class Curve(Rule):
    """helper = w₀ + Σ wₖ basisₖ, which allows for any scale and shift."""

    weights: tuple[float, ...] = (0.0, 1.0)
    centre: float = 0.0  # of the first source, so that its powers keep their digits
    span: tuple[float, float] = (0.0, 0.0)  # of the first source

    degree: ClassVar[int] = 1
    function: ClassVar[str] = ""  # as a model writes it
    shareable = True

    @classmethod
    def basis(cls, inputs: list[Any], centre: Any) -> list[Any]:
        x = inputs[0] - centre
        return [x, *(x**power for power in range(2, cls.degree + 1))]

    def values(self, columns: Mapping[str, Any]) -> Any:
        parts = zip(self.weights[1:], self.basis(self.inputs(columns), self.centre), strict=True)
        return sum((weight * feature for weight, feature in parts), self.weights[0])

    def term(self) -> tuple[Atom, ...]:
        return tuple(Atom(name, self.function, self.degree) for name in self.names)


class Power(Curve):
    def inverse(self, wanted: Any) -> Any:
        """By Newton's method, if the curve only rises or only falls over the span."""
        curve, seen = np.polynomial.Polynomial(self.weights), np.linspace(*self.span, 50) - self.centre
        rises = np.diff(curve(seen))
        if not ((rises > 0).all() or (rises < 0).all()):
            return None
        x = sum(self.span) / 2 - self.centre + 0 * wanted
        for _ in range(1 if self.degree == 1 else _NEWTON_STEPS):
            x = x - (curve(x) - wanted) / curve.deriv()(x)
        return np.where(np.abs(curve(x) - wanted) <= 1e-9 * abs(rises.sum()), x + self.centre, np.nan)[()]

    def recentred(self, centre: float) -> Rule:
        shifted = np.polynomial.Polynomial([centre - self.centre, 1])
        moved = np.polynomial.Polynomial(self.weights)(shifted).coef
        weights = np.pad(moved, (0, len(self.weights) - len(moved)))
        return replace(self, centre=centre, weights=tuple(weights.tolist()))


class Copy(Power):
    words = "a rescaled copy of"


class Square(Power):
    words, degree = "a square of", 2


class Cube(Power):
    words, degree = "a cube of", 3


class Log(Curve):
    words, function = "a log of", "log"
    offset: ClassVar[float] = 0.0

    @classmethod
    def basis(cls, inputs: list[Any], centre: Any) -> list[Any]:
        return [np.log(inputs[0] + cls.offset)]

    def inverse(self, wanted: Any) -> Any:
        return np.exp((wanted - self.weights[0]) / self.weights[1]) - self.offset


class LogOfOneMore(Log):
    offset = 1.0


class SquareRoot(Curve):
    words, function, has_root = "a square root of", "sqrt", True

    @classmethod
    def basis(cls, inputs: list[Any], centre: Any) -> list[Any]:
        return [np.sqrt(inputs[0])]

    def inverse(self, wanted: Any) -> Any:
        root = (wanted - self.weights[0]) / self.weights[1]
        return np.where(np.real(root) >= 0, root * root, np.nan)[()]


class Interaction(Curve):
    """The product of two columns, either of which may have been centred first."""

    words, multiplies = "a product of", True

    @classmethod
    def basis(cls, inputs: list[Any], centre: Any) -> list[Any]:
        x, z = inputs[0] - centre, inputs[1]
        return [x, z, x * z]

    def recentred(self, centre: float) -> Rule:
        weights = np.array(self.weights)
        weights[[0, 2]] += (centre - self.centre) * weights[[1, 3]]
        return replace(self, centre=centre, weights=tuple(weights.tolist()))


class WeightedSum(Curve):
    words = "added up from"

    @classmethod
    def basis(cls, inputs: list[Any], centre: Any) -> list[Any]:
        return inputs

    def term(self) -> tuple[Atom, ...]:
        return ()


@dataclass(frozen=True)
class Product(Rule):
    """helper = scale × Π sourceₖ ^ powerₖ."""

    powers: tuple[int, ...] = ()
    scale: float = 1.0
    words, multiplies, shareable = "a product of", True, True

    def values(self, columns: Mapping[str, Any]) -> Any:
        parts = zip(self.inputs(columns), self.powers, strict=True)
        return math.prod((x if k == 1 else np.power(x, float(k)) for x, k in parts), start=self.scale)


class Maximum(Rule):
    words, shareable = "the largest of", True

    def values(self, columns: Mapping[str, Any]) -> Any:
        return reduce(np.maximum, self.inputs(columns))


class Minimum(Rule):
    words, shareable = "the smallest of", True

    def values(self, columns: Mapping[str, Any]) -> Any:
        return reduce(np.minimum, self.inputs(columns))


class Distance(Rule):
    words, shareable = "the distance between", True

    def values(self, columns: Mapping[str, Any]) -> Any:
        first, second = self.inputs(columns)
        return np.maximum(first - second, second - first)


class Excess(Rule):
    words, shareable = "the difference, if above zero, between", True

    def values(self, columns: Mapping[str, Any]) -> Any:
        first, second = self.inputs(columns)
        return np.maximum(first - second, 0.0)
