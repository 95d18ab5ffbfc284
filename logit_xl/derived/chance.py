"""Evidence for a rule: minus the log of the chance that unrelated columns would show so neat a pattern."""

import math

import numpy as np

from logit_xl.arrays import Floats

CERTAIN, DOUBTFUL = -math.log(1e-6), -math.log(1e-3)


def log_choose(n: float, k: float) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def log_orders(values: Floats, counts: Floats | None = None) -> float:
    """The log of the number of ways to shuffle a column: the evidence in foretelling all of it."""
    sizes = np.bincount(np.unique(values, return_inverse=True)[1], counts)
    return math.lgamma(sizes.sum() + 1) - sum(map(math.lgamma, sizes + 1))
