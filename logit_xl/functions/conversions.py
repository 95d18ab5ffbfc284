"""Conversions between probabilities, odds and log odds."""

from typing import Any

import numpy as np

from logit_xl import libraries, limits
from logit_xl.arrays import Floats
from logit_xl.errors import LogitError
from logit_xl.functions import arguments
from logit_xl.functions.declaration import worksheet_function

_PROBABILITY = "A probability from 0 to 1, or a range of them."


def _numbers(argument: Any, name: str) -> Floats:
    grid = arguments.cells(argument, name, limits.ROWS)
    return np.array([arguments.as_number(cell, name) for cell in grid.flat]).reshape(grid.shape)


def _odds(argument: Any, name: str, zero_allowed: bool) -> Floats:
    p = _numbers(argument, name)
    too_low = p < 0 if zero_allowed else p <= 0
    if (wrong := too_low | (p >= 1)).any():
        rule = "from 0 to below 1" if zero_allowed else "above 0 and below 1"
        raise LogitError(f"The argument {name} must be a probability {rule}, not {p[wrong][0]:g}.")
    return p / (1 - p)


@worksheet_function("numbers", "ODDS(5/8)", p=_PROBABILITY)
def odds(p: Any) -> Floats:
    """The odds for a probability: p / (1 - p)."""
    return _odds(p, "p", zero_allowed=True)


@worksheet_function("numbers", "LOG_ODDS(0.25)", p=_PROBABILITY)
def log_odds(p: Any) -> Floats:
    """The log odds (logit) of a probability."""
    return np.log(_odds(p, "p", zero_allowed=False))


@worksheet_function("numbers", "EXPIT(-1.1)", x="Log odds, or a range of them.")
def expit(x: Any) -> Floats:
    """The probability for some log odds: 1 / (1 + EXP(-x))."""
    return libraries.expit(_numbers(x, "x"))


@worksheet_function(
    "numbers", "ODDS_RATIO(0.4, 0.25)", p1=_PROBABILITY, p2="The probability to compare it with."
)
def odds_ratio(p1: Any, p2: Any) -> Floats:
    """The odds of the first probability divided by the odds of the second."""
    first, second = _odds(p1, "p1", zero_allowed=True), _odds(p2, "p2", zero_allowed=False)
    try:
        return first / second
    except ValueError:
        raise LogitError(
            "The ranges p1 and p2 must have the same shape, unless one is a single cell."
        ) from None
