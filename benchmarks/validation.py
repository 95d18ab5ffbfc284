"""The AUC on pure noise, where the truth is 0.5: its mean, and how often its 95% interval misses that.

    python -m benchmarks.validation [samples]

The data are generated from a fixed seed.
"""

import sys
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit

import logit_xl as lx

SEED = 20_240_615
SAMPLES = 500
MOST_MISSES, MOST_BIAS = 0.08, 0.02


class Study(NamedTuple):
    rows: int
    predictors: int
    rate: float = 0.5
    options: str = ""
    clusters: int = 0  # which differ in their risk, and fix half of the predictors


STUDIES = [
    Study(60, 5), Study(200, 10), Study(200, 30), Study(1000, 1), Study(1000, 20), Study(300, 5, 0.03),
    Study(400, 5, options="weights=weight"), Study(200, 5, options="impute=2"),
    Study(600, 6, options="cluster=site", clusters=12), Study(600, 6, options="cluster=site", clusters=100),
]  # fmt: skip


def noise(study: Study, rng: np.random.Generator) -> tuple[pd.DataFrame, str]:
    """Rows whose predictors say nothing of the outcome, and their model."""
    x, site = rng.normal(size=(study.rows, study.predictors)), np.arange(study.rows) % (study.clusters or 1)
    lean = np.full(study.rows, logit(study.rate))
    if study.clusters:
        half = study.predictors // 2
        x[:, :half], lean = x[site, :half], lean + rng.normal(size=study.clusters)[site]
    if "impute" in study.options:
        x[:, :2][rng.random((study.rows, 2)) < 0.3] = np.nan
    frame = pd.DataFrame(x).add_prefix("x")
    outcome, weight = rng.binomial(1, expit(lean)), rng.lognormal(size=study.rows)
    return frame.assign(y=outcome, site=site, weight=weight), f"y ~ {' + '.join(frame)}"


def measured(study: Study, samples: int) -> dict[str, float]:
    rng, rows = np.random.default_rng(SEED), []
    while len(rows) < samples:
        try:
            model = lx.logit_model(*noise(study, rng), study.options)
        except lx.LogitError:  # a sample with next to no events
            continue
        rows.append(lx.logit_validate(model).iloc[0])
    areas, found = pd.DataFrame(rows), {}
    for way in ("Apparent", "Validated"):
        misses = (areas[f"{way} lower 95%"] > 0.5) | (areas[f"{way} upper 95%"] < 0.5)
        found |= {way: areas[way].mean(), f"{way} misses": misses.mean()}
    return found


def main(samples: int = SAMPLES) -> None:
    table = pd.DataFrame([study._asdict() | measured(study, samples) for study in STUDIES])
    print(table.to_string(index=False, float_format="{:.3f}".format))
    if (table["Validated misses"] > MOST_MISSES).any() or (abs(table["Validated"] - 0.5) > MOST_BIAS).any():
        sys.exit("Validation finds skill in noise.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
