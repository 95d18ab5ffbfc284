"""Generated studies in which the usual interval for a risk difference claims too much."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numpy.random import Generator


@dataclass(frozen=True)
class ThinStudy:
    name: str
    draw: Callable[[Generator, float, float], pd.DataFrame]
    options: str = ""
    risks: tuple[float, float] = (0.3, 0.3)  # without the treatment, and with it


def two_groups(treated: int, others: int, generator: Generator, *risks: float) -> pd.DataFrame:
    group = np.repeat([0, 1], [others, treated])
    return pd.DataFrame({"y": (generator.random(len(group)) < np.take(risks, group)) * 1, "treated": group})


def own_risks(generator: Generator, means: np.ndarray, correlation: float) -> np.ndarray:
    """Beta-distributed risks about these means, which give two people with one risk this correlation."""
    size = 1 / correlation - 1
    return generator.beta(means * size, (1 - means) * size)


def treated_clusters(treated: int, spread: float, generator: Generator, *risks: float) -> pd.DataFrame:
    """30 clusters of about 40 people. `spread` is the SD of the log of their sizes."""
    group = (np.arange(30) < treated) * 1
    cluster = np.repeat(np.arange(30), np.ceil(40 * generator.lognormal(0, spread, 30)).astype(int))
    risk = own_risks(generator, np.take(risks, group), 0.05)[cluster]
    return pd.DataFrame(
        {"y": (generator.random(len(risk)) < risk) * 1, "treated": group[cluster], "cluster": cluster}
    )


def varying_rows(
    rows: int, correlation: float, spread: float, generator: Generator, *risks: float
) -> pd.DataFrame:
    """Rows of about 200 trials. `spread` is the SD of the log of their numbers."""
    group, trials = np.arange(rows) % 2, np.ceil(200 * generator.lognormal(0, spread, rows)).astype(int)
    events = generator.binomial(trials, own_risks(generator, np.take(risks, group), correlation))
    return pd.DataFrame({"y": events, "treated": group, "n": trials})


def stratified(generator: Generator, *risks: float) -> pd.DataFrame:
    """40 strata, each with two PSUs of 60 people."""
    psu = np.repeat(np.arange(80), 60)
    group = generator.integers(0, 2, len(psu))
    risk = own_risks(generator, np.tile(risks, (80, 1)), 0.02)[psu, group]
    return pd.DataFrame(
        {"y": (generator.random(len(psu)) < risk) * 1, "treated": group, "psu": psu, "stratum": psu // 2}
    )


def wild_weights(generator: Generator, *risks: float) -> pd.DataFrame:
    return two_groups(100, 100, generator, *risks).assign(weight=generator.lognormal(0, 1.5, 200))


CLUSTER, TRIALS, SURVEY = "cluster=cluster", "trials=n", "strata=stratum; psu=psu; subpop=stratum < "
THIN_STUDIES = [
    ThinStudy("1 treated cluster among 30", partial(treated_clusters, 1, 0), CLUSTER),
    ThinStudy("2 treated clusters among 30", partial(treated_clusters, 2, 0), CLUSTER),
    ThinStudy("3 treated clusters among 30", partial(treated_clusters, 3, 0), CLUSTER),
    ThinStudy("5 among 30, of very unequal sizes", partial(treated_clusters, 5, 1), CLUSTER, (0.3, 0.45)),
    ThinStudy("20 rows of trials, 20 times the binomial variance", partial(varying_rows, 20, 0.1, 0), TRIALS),
    ThinStudy("8 rows of trials, 3 times the binomial variance", partial(varying_rows, 8, 0.01, 0), TRIALS),
    ThinStudy("40 such rows, of very unequal sizes", partial(varying_rows, 40, 0.05, 1), TRIALS, (0.3, 0.45)),
    ThinStudy("A subpopulation within 1 of 40 strata", stratified, f"{SURVEY}1"),
    ThinStudy("A subpopulation within 3 of 40 strata", stratified, f"{SURVEY}3"),
    ThinStudy("12 exposed rows, risks of 30%", partial(two_groups, 12, 500)),
    ThinStudy("12 exposed rows, 30% against 70%", partial(two_groups, 12, 500), risks=(0.3, 0.7)),
    ThinStudy("12 exposed rows, risks of 1%", partial(two_groups, 12, 2000), risks=(0.01, 0.01)),
    ThinStudy(
        "Poisson, 3 exposed rows, risks of 60%", partial(two_groups, 3, 200), "family=poisson", (0.6, 0.6)
    ),
    ThinStudy(
        "Poisson, 30 exposed rows, risks of 70%", partial(two_groups, 30, 200), "family=poisson", (0.7, 0.7)
    ),
    ThinStudy(
        "Firth, 12 exposed rows, risks of 15%", partial(two_groups, 12, 200), "method=firth", (0.15, 0.15)
    ),
    ThinStudy(
        "Firth, 12 exposed rows, 30% against 5%", partial(two_groups, 12, 200), "method=firth", (0.3, 0.05)
    ),
    ThinStudy("Lognormal(0, 1.5) weights on 200 rows", wild_weights, "weights=weight", (0.3, 0.45)),
]
