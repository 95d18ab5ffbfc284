"""A fit with a category of hundreds of levels. The answers compared are the numbers' slopes."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
import pyfixest
from glum import GeneralizedLinearRegressor

import logit_xl
from benchmarks.data import numeric, with_category
from benchmarks.measure import Comparison, Entrant, race

NUMBERS = [f"x{j}" for j in range(1, 7)]


def with_logit_xl(frame: pd.DataFrame) -> tuple[Any, ...]:
    table = logit_xl.logit_fit(frame, f"y ~ {' + '.join(NUMBERS)} + town")[1:7]
    return table["Estimate"], table["SE"]


def with_pyfixest(frame: pd.DataFrame) -> tuple[Any, ...]:
    fit = pyfixest.feglm(f"y ~ {' + '.join(NUMBERS)} | town", frame, family="logit", vcov="iid")
    return fit.coef(), fit.se()


def with_glum(frame: pd.DataFrame) -> tuple[Any, ...]:
    predictors = frame.drop(columns="y").astype({"town": "category"})
    fit = GeneralizedLinearRegressor(family="binomial", alpha=0, drop_first=True).fit(predictors, frame["y"])
    return fit.coef_[:6], fit.std_errors(predictors, frame["y"], robust=False, dispersion=1.0)[1:7]


def run(quick: bool) -> Iterator[Comparison]:
    rows, levels = (10_000, 90) if quick else (100_000, 900)
    entrants = [
        Entrant("logit_xl", with_logit_xl),
        Entrant("pyfixest", with_pyfixest, 1e-2),  # its SEs have a small-sample factor
        Entrant("glum", with_glum, 1e-2),
    ]
    times = race(lambda: with_category(numeric(rows, 6), "town", levels), entrants, 1 if quick else 5)
    work = f"fit with SEs, {rows:,} × 6 and {levels} levels"
    yield Comparison(work, times[0], "pyfixest feglm, which absorbs the levels", times[1], 1)
    yield Comparison(work, times[0], "glum", times[2], 10)
