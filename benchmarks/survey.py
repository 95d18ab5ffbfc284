"""A survey fit and its average probabilities, against R's survey package."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

import logit_xl
from benchmarks.data import numeric, with_design
from benchmarks.measure import Comparison, Entrant, in_r, race


def with_logit_xl(frame: pd.DataFrame) -> list[Any]:
    model = logit_xl.logit_model(frame, "y", "weights=wt; strata=stratum; psu=psu")
    fit, margins = logit_xl.logit_fit(model), logit_xl.prob_table(model, "x4", [0, 1])
    return [fit["Estimate"], fit["SE"], margins["Mean"], margins["SE"]]


def run(quick: bool) -> Iterator[Comparison]:
    rows = 10_000 if quick else 100_000
    # R stops one iteration short.
    entrants = [Entrant("logit_xl", with_logit_xl), Entrant("R survey", partial(in_r, "survey"), 1e-4, True)]
    ours, theirs = race(lambda: with_design(numeric(rows, 10)), entrants, 1 if quick else 3)
    yield Comparison(f"survey fit and margins, {rows:,} × 10", ours, "R survey", theirs, 10)
