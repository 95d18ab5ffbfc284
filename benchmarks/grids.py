"""A two-way grid of average probabilities with standard errors, from a model that is already fitted."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import statsmodels.formula.api as smf
from marginaleffects import avg_predictions

import logit_xl
from benchmarks.data import numeric
from benchmarks.measure import Comparison, Entrant, race

VALUES = {"x1": np.linspace(8, 12, 10).tolist(), "x2": np.linspace(16, 24, 10).tolist()}


def both_fits(model: str) -> tuple[Any, Any]:
    frame = numeric(15_406, 4)
    return logit_xl.logit_model(frame, model), smf.logit(model, frame).fit(disp=False)


def with_logit_xl(fits: tuple[Any, Any]) -> list[Any]:
    return [
        logit_xl.prob_grid(fits[0], "x1", VALUES["x1"], "x2", VALUES["x2"], show)
        for show in ("estimate", "se")
    ]


def with_marginaleffects(fits: tuple[Any, Any]) -> list[Any]:
    table = avg_predictions(fits[1], variables=VALUES, by=list(VALUES)).sort(list(VALUES))
    return [table["estimate"].to_numpy(), table["std_error"].to_numpy()]


def run(quick: bool) -> Iterator[Comparison]:
    # marginaleffects differentiates numerically.
    entrants = [Entrant("logit_xl", with_logit_xl), Entrant("marginaleffects", with_marginaleffects, 1e-3)]
    for label, model, target in [
        ("", "y ~ x1 + x2 + x3 + x4", 50),
        (", with interactions", "y ~ x1*x2 + x1*x4 + x2*x3", 50),
    ]:
        ours, theirs = race(partial(both_fits, model), entrants, 1 if quick else 5)
        work = f"10 × 10 grid with SEs, 15,406 rows{label}"
        yield Comparison(work, ours, "marginaleffects avg_predictions", theirs, target)
