"""Generated data. Every call gives rows that no earlier call gave."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.measure import SEEDS


def numeric(rows: int, predictors: int, intercept: float = -1.0) -> pd.DataFrame:
    """`y`, then `x1`, `x2`, ... on different scales. Every fourth predictor is 0/1."""
    rng = np.random.default_rng(next(SEEDS))
    columns, log_odds = {}, np.full(rows, intercept)
    for j in range(1, predictors + 1):
        z = rng.standard_normal(rows)
        if j % 4 == 0:
            z = (z > 0.5).astype(float)
        log_odds += z * (-1) ** j * 1.2 / predictors**0.5
        columns[f"x{j}"] = z if j % 4 == 0 else 10.0 * j + j * z
    return pd.DataFrame({"y": (rng.random(rows) < expit(log_odds)).astype(float), **columns})


def with_category(frame: pd.DataFrame, name: str, levels: int) -> pd.DataFrame:
    """Add a text column. Each level has both outcomes, so that no level separates them."""
    order = np.random.default_rng(next(SEEDS)).permutation(len(frame))
    codes = frame.iloc[order].groupby("y").cumcount().sort_index() % levels
    return frame.assign(**{name: [f"{name} {code:03}" for code in codes]})


def with_design(frame: pd.DataFrame) -> pd.DataFrame:
    """Add sampling weights, and 20 strata of 4 PSUs."""
    rng = np.random.default_rng(next(SEEDS))
    psu = rng.permutation(len(frame)) % 80
    return frame.assign(wt=rng.lognormal(6, 0.6, len(frame)), stratum=psu // 4, psu=psu)


def as_rows(frame: pd.DataFrame) -> list[list[Any]]:
    """As a spreadsheet passes it: the header, then rows of floats and text."""
    numbers = frame.astype(dict.fromkeys(frame.select_dtypes("number"), float))
    return [list(frame.columns), *numbers.to_numpy(object).tolist()]


def with_five_levels(rows: int, predictors: int) -> pd.DataFrame:
    """As `numeric`, but `y` runs from 1 to 5, with proportional odds."""
    frame, rng = numeric(rows, predictors), np.random.default_rng(next(SEEDS))
    columns = frame.drop(columns="y")
    latent = (columns - columns.mean()) / columns.std() @ np.resize([0.4, -0.4], predictors)
    return frame.assign(y=1.0 + np.digitize(latent + rng.logistic(size=rows), [-2, -0.7, 0.5, 1.8]))


def with_blanks(frame: pd.DataFrame, columns: int) -> pd.DataFrame:
    """Blank a tenth of each of the first predictors."""
    blank = np.zeros(frame.shape, dtype=bool)
    blank[:, 1 : columns + 1] = np.random.default_rng(next(SEEDS)).random((len(frame), columns)) < 0.1
    return frame.mask(blank)
