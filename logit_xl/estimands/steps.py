"""The round steps and values at which a number's effect is stated."""

import math
from collections.abc import Sequence

import numpy as np

from logit_xl.terms.specification import Variable

_FRACTIONS = (0.1, 0.25, 0.5, 0.75, 0.9)
_OUTER_FRACTIONS = (0, 0.01, 0.5, 0.99, 1)


def step_of(variable: Variable) -> tuple[float, str]:
    """A round change of about one SD, with its wording: an effect per dollar would read as zero."""
    values = variable.column.values
    middle = float(np.ptp(variable.quantiles(0.05, 0.95))) / 2  # a few outliers can make most of an SD
    most = 1.5 * (min(float(values.std()), middle or math.inf) or 1)
    step = 10.0 ** math.floor(math.log10(most))
    step *= 5 if 5 * step <= most else 1
    step = step if (values % 1).any() else max(step, 1)
    return step, step_wording(variable, step)


def step_wording(variable: Variable, step: float) -> str:
    amount = f"{step:,.12g}"
    if variable.column.is_date:
        return "per day" if step == 1 else f"per {amount} days"
    return f"per {'level' if variable.levels else 'unit'}" if step == 1 else f"per {amount}"


def stated_values(variable: Variable) -> list[float]:
    """Up to five round values from a number's 10th percentile to its 90th, or all of so few."""
    distinct = np.unique(variable.column.values)
    if len(distinct) <= len(_FRACTIONS):
        return distinct.tolist()
    marks = round_quantiles(variable, _FRACTIONS)
    # Where most rows have one value, two points would show no curve.
    return marks if len(marks) > 2 else round_quantiles(variable, _OUTER_FRACTIONS)


def round_quantiles(variable: Variable, fractions: Sequence[float]) -> list[float]:
    """The distinct quantiles, each rounded as far as its neighbours allow."""
    if len(marks := np.unique(variable.quantiles(*fractions))) < 2:
        return marks.tolist()
    gaps = np.diff(marks)
    nearest = np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps))
    places = -np.floor(np.log10(nearest / 2)).astype(int)
    places = places if (variable.column.values % 1).any() else np.minimum(places, 0)
    rounded = map(round, marks.tolist(), places.tolist())
    return np.unique(np.clip(list(rounded), *variable.span)).tolist()
