"""-2 log L, and the criteria that are made from it."""

import numpy as np

from logit_xl.fitting.models import Fit


def deviance(fit: Fit) -> float:
    return -2 * fit.log_likelihood


def criterion(name: str, minus_two_log_l: float, rank: int, cases: float) -> float:
    return minus_two_log_l + rank * (2 if name == "AIC" else float(np.log(cases)))
