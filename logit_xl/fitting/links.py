"""Links from the linear predictor η to the mean μ.

statsmodels' links give μ alone, and 1 - μ then rounds to zero well inside real data (from η = 3.6
under cloglog). These keep both tails. The tests hold them against statsmodels.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.libraries import logit, ndtr, ndtri

Curve = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Link:
    name: str
    of: Curve  # η(μ)
    mean: Curve  # μ(η)
    complement: Curve  # 1 - μ
    slope: Callable[[Floats, Floats], Floats]  # μ', given η and μ
    bend: Callable[[Floats, Floats], Floats]  # μ'' / μ'
    limits: tuple[float, float]  # of η, beyond which μ or 1 - μ underflows
    open_ends: tuple[float, ...]  # the outcomes that μ nears only as η runs to infinity


def _expit(eta: Floats) -> Floats:
    mean = np.negative(eta, out=np.empty_like(eta))  # in place, several times quicker than scipy's expit
    np.exp(mean, out=mean)
    mean += 1
    return np.reciprocal(mean, out=mean)


def _expit_slope(eta: Floats, mean: Floats) -> Floats:
    slope = 1 - mean
    slope *= mean
    return slope


LINKS = {
    link.name: link
    for link in (
        Link("logit", logit, _expit, lambda e: _expit(-e), _expit_slope, lambda e, m: 1 - 2 * m,
             (-700, 700), (0, 1)),
        Link("probit", ndtri, ndtr, lambda e: ndtr(-e), lambda e, m: np.exp(-e * e / 2) / np.sqrt(2 * np.pi),
             lambda e, m: -e, (-37, 37), (0, 1)),
        Link("cloglog", lambda m: np.log(-np.log1p(-m)), lambda e: -np.expm1(-np.exp(e)),
             lambda e: np.exp(-np.exp(e)), lambda e, m: np.exp(e - np.exp(e)),
             lambda e, m: -np.expm1(np.minimum(e, 700)), (-700, 6.5), (0, 1)),
        Link("log", np.log, np.exp, lambda e: -np.expm1(e), lambda e, m: m, lambda e, m: np.ones_like(e),
             (-700, 300), (0,)),
        Link("identity", lambda m: m, lambda e: e + 0, lambda e: 1 - e, lambda e, m: np.ones_like(e),
             lambda e, m: np.zeros_like(e), (-np.inf, np.inf), ()),
    )
}  # fmt: skip
