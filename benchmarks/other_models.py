"""Ordered and unordered outcomes, and imputation."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from statsmodels.miscmodels.ordinal_model import OrderedModel

import logit_xl
from benchmarks.data import numeric, with_blanks, with_five_levels
from benchmarks.measure import Comparison, Entrant, in_r, race


def with_logit_xl(options: str, terms: slice, frame: pd.DataFrame) -> tuple[Any, ...]:
    table = logit_xl.logit_fit(frame, "y", options)[terms]
    return table["Estimate"], table["SE"]


def with_ordered_model(frame: pd.DataFrame) -> tuple[Any, ...]:
    fit = OrderedModel(frame["y"], frame.drop(columns="y"), distr="logit").fit(method="bfgs", disp=False)
    return fit.params[:10], fit.bse[:10]


def with_mnlogit(frame: pd.DataFrame) -> tuple[Any, ...]:
    fit = sm.MNLogit(frame["y"], sm.add_constant(frame.drop(columns="y"))).fit(disp=False)
    return np.transpose(fit.params), np.transpose(fit.bse)


def _ours(options: str, terms: slice = slice(None)) -> Entrant:
    return Entrant("logit_xl", partial(with_logit_xl, options, terms))


def run(quick: bool) -> Iterator[Comparison]:
    rows, repeats = (5_000, 1) if quick else (50_000, 3)
    make = partial(with_five_levels, rows, 10)
    orm = Entrant("R rms::orm", partial(in_r, "ordinal"), 1e-4, times_itself=True)
    ordered = Entrant("statsmodels OrderedModel", with_ordered_model, 1e-3)
    ours, *theirs = race(make, [_ours("family=ordinal", slice(10)), orm, ordered], repeats)
    for peer, time, target in zip((orm, ordered), theirs, (5, 20), strict=True):
        yield Comparison(f"ordinal, {rows:,} × 10, five levels", ours, peer.name, time, target)
    ours, time = race(make, [_ours("family=multinomial"), Entrant("MNLogit", with_mnlogit)], repeats)
    yield Comparison(f"multinomial, {rows:,} × 10, five levels", ours, "statsmodels MNLogit", time, 2)
    mice = Entrant("R mice", partial(in_r, "imputed"), 0.3, times_itself=True)  # both draw at random
    ours, time = race(lambda: with_blanks(numeric(5_000, 10), 5), [_ours("impute=20"), mice], 1)
    yield Comparison("20 imputations, fitted and pooled, 5,000 × 10", ours, mice.name, time, 10)
