"""A fit with standard errors, from a DataFrame."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import rustystats
import statsmodels.api as sm
from glum import GeneralizedLinearRegressor
from sklearn.linear_model import LogisticRegression

import logit_xl
from benchmarks.data import numeric
from benchmarks.measure import Comparison, Entrant, race, timed


def with_logit_xl(frame: pd.DataFrame) -> tuple[Any, ...]:
    table = logit_xl.logit_fit(frame, "y")
    return table["Estimate"], table["SE"]


def with_statsmodels(outcome: Any, design: Any) -> tuple[Any, ...]:
    fit = sm.Logit(outcome, design).fit(disp=False)
    return fit.params, fit.bse


def with_glum(frame: pd.DataFrame) -> tuple[Any, ...]:
    predictors = frame.drop(columns="y")
    fit = GeneralizedLinearRegressor(family="binomial", alpha=0).fit(predictors, frame["y"])
    errors = fit.std_errors(predictors, frame["y"], robust=False, dispersion=1.0)
    return np.r_[fit.intercept_, fit.coef_], errors


def with_rustystats(frame: pd.DataFrame) -> tuple[float, Any]:
    """Timed from its own kind of DataFrame."""

    def fit(rows: pl.DataFrame) -> tuple[Any, ...]:
        terms = {name: {"type": "linear"} for name in rows.columns[1:]}
        found = rustystats.glm_dict("y", terms, rows, family="binomial").fit()
        return found.params, found.bse()

    return timed(fit, pl.from_pandas(frame))


def with_scikit_learn(frame: pd.DataFrame) -> tuple[Any, ...]:
    fit = LogisticRegression(C=np.inf, solver="newton-cholesky").fit(frame.drop(columns="y"), frame["y"])
    return (np.r_[fit.intercept_, fit.coef_[0]],)


def design_of(frame: pd.DataFrame) -> pd.DataFrame:
    return sm.add_constant(frame.drop(columns="y"))


def frame_and_arrays() -> tuple[Any, ...]:
    frame = numeric(15_406, 4)
    return frame, frame["y"].to_numpy(), design_of(frame).to_numpy()


def run(quick: bool) -> Iterator[Comparison]:
    entrants = [
        Entrant("logit_xl", with_logit_xl),
        Entrant("statsmodels Logit", lambda frame: with_statsmodels(frame["y"], design_of(frame))),
        # These keep their default stopping rules, which are looser than ours.
        Entrant("rustystats", with_rustystats, 1e-3, times_itself=True),
        Entrant("glum", with_glum, 5e-3),
        Entrant("scikit-learn", with_scikit_learn, 5e-3),
    ]
    for rows, repeats in [(20_000, 1)] if quick else [(100_000, 7), (1_000_000, 3)]:
        ours, statsmodels, rusty, glum, scikit = race(partial(numeric, rows, 20), entrants, repeats)
        work = f"fit with SEs, {rows:,} × 20"
        yield Comparison(work, ours, "rustystats", rusty, 2)
        yield Comparison(work, ours, "statsmodels Logit", statsmodels, 2)
        yield Comparison(work, ours, "glum", glum, 2)
        yield Comparison(work, ours, "scikit-learn newton-cholesky, no SEs", scikit, 1)
    entrants = [
        Entrant("logit_xl", lambda data: with_logit_xl(data[0])),
        Entrant("statsmodels Logit", lambda data: with_statsmodels(*data[1:])),
    ]
    ours, theirs = race(frame_and_arrays, entrants, 3 if quick else 25)
    yield Comparison("fit with SEs, 15,406 × 4", ours, "statsmodels Logit on ready arrays", theirs, 1)
