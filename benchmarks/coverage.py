"""How often the 95% intervals of AVG_PROB and PROB_DIFF cover the average that they claim to estimate.

    python -m benchmarks.coverage [samples]

The data are generated from a fixed seed. Outcomes within a cluster are tied by a Gaussian copula, so the
logistic model holds exactly for each person and every true average is known. A second table is for
studies with thin evidence, where an interval may also be withheld.
"""

import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr
from tqdm import trange

import logit_xl as lx
from benchmarks.thin_studies import THIN_STUDIES, ThinStudy

MODEL = "y ~ treated + x"
SEED = 20_240_611
SAMPLES = 5_000
TARGET = (94, 96)
MOST_THIN_MISSES = 8
OUTCOME_CORRELATION = 0.15
COVARIATE_CORRELATION = 0.5


@dataclass(frozen=True)
class Study:
    name: str
    clusters: int
    cluster_size: int
    options: str = ""
    of_population: bool = True  # or else the true average is over the sample's own rows
    held_to_target: bool = True


STUDIES = [
    Study("Plain", 1_000, 1, of_population=False),
    Study("Robust, covariates sampled", 1_000, 1, "se=robust; covariates=sampled"),
    Study("100 clusters", 100, 15, "cluster=cluster"),
    Study(
        "100 clusters, covariates fixed", 100, 15, "cluster=cluster; covariates=fixed", of_population=False
    ),
    Study("Survey: weights, 10 strata, 100 PSUs", 100, 15, "weights=weight; strata=stratum; psu=cluster"),
    Study("Only 15 clusters", 15, 100, "cluster=cluster", held_to_target=False),
    Study(
        "100 clusters, covariates fixed", 100, 15, "cluster=cluster; covariates=fixed", held_to_target=False
    ),
]


def risk(treated: int | np.ndarray, x: np.ndarray) -> np.ndarray:
    return expit(-1 + 0.7 * treated + 1.2 * x)


def draw(study: Study, generator: np.random.Generator) -> pd.DataFrame:
    cluster = np.repeat(np.arange(study.clusters), study.cluster_size)

    def normal(correlation: float) -> np.ndarray:
        shared, own = generator.normal(size=study.clusters)[cluster], generator.normal(size=len(cluster))
        return np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own

    x = normal(COVARIATE_CORRELATION)
    treated = (generator.random(len(x)) < expit(0.5 * x)).astype(int)
    y = (ndtr(normal(OUTCOME_CORRELATION)) < risk(treated, x)).astype(int)
    weight = generator.uniform(1, 5, len(x))
    return pd.DataFrame(
        {"y": y, "treated": treated, "x": x, "cluster": cluster, "stratum": cluster % 10, "weight": weight}
    )


def true_values(x: np.ndarray, weights: np.ndarray | None = None) -> dict[str, float]:
    without, with_it = (float(np.average(risk(treated, x), weights=weights)) for treated in (0, 1))
    return {
        "AVG_PROB": with_it,
        "Risk difference": with_it - without,
        "Risk ratio": with_it / without,
        "Odds ratio": with_it * (1 - without) / (without * (1 - with_it)),
    }


def intervals(data: pd.DataFrame, options: str) -> dict[str, list[float]]:
    model = lx.logit_model(data, MODEL, options)
    contrast = lx.prob_diff(model, "treated", 0, 1)
    limits = {row["Measure"]: [row["Lower 95%"], row["Upper 95%"]] for row in contrast.to_dict("records")}
    return {"AVG_PROB": [lx.avg_prob(model, "treated", 1, side) for side in ("lower", "upper")], **limits}


def coverage(study: Study, samples: int) -> pd.Series:
    generator = np.random.default_rng(SEED)
    population = true_values(*np.polynomial.hermite_e.hermegauss(80))  # x is standard normal
    covered = []
    for _ in trange(samples, desc=study.name, leave=False, disable=None):
        data = draw(study, generator)
        truth = population if study.of_population else true_values(data["x"].to_numpy())
        limits = intervals(data, study.options)
        covered.append({name: limits[name][0] <= value <= limits[name][1] for name, value in truth.items()})
    return 100 * pd.DataFrame(covered).mean()


def thin_coverage(study: ThinStudy, samples: int) -> pd.Series:
    """The percentages of samples in which the risk difference's interval holds, misses or is withheld."""
    generator, truth, results = np.random.default_rng(SEED), study.risks[1] - study.risks[0], []
    for _ in trange(samples, desc=study.name, leave=False, disable=None):
        try:
            model = lx.logit_model(study.draw(generator, *study.risks), "y ~ treated", study.options)
            gap = lx.prob_diff(model, "treated", 0, 1).set_index("Measure").loc["Risk difference"]
            lower, upper = gap["Lower 95%"], gap["Upper 95%"]
        except lx.LogitError:
            lower = upper = np.nan
        results.append("Withheld" if np.isnan(lower) else "Holds" if lower <= truth <= upper else "Misses")
    shares = pd.Series(results).value_counts(normalize=True)
    return 100 * shares.reindex(["Holds", "Misses", "Withheld"], fill_value=0)


def main(samples: int = SAMPLES) -> None:
    rates = pd.DataFrame([coverage(study, samples) for study in STUDIES])
    labels = pd.DataFrame(
        {
            "Study": study.name,
            "Average over": "the population" if study.of_population else "these rows",
            "Target": "{}-{}".format(*TARGET) if study.held_to_target else "none",
        }
        for study in STUDIES
    )
    print(labels.join(rates).to_string(index=False, float_format="{:.1f}".format))
    thin = pd.DataFrame({study.name: thin_coverage(study, samples) for study in THIN_STUDIES}).T
    print(thin.to_string(float_format="{:.1f}".format))
    print(f"{samples:,} samples each; simulation SE {100 * np.sqrt(0.95 * 0.05 / samples):.2f} points")
    held = rates[[study.held_to_target for study in STUDIES]]
    if not held.stack().between(*TARGET).all() or (thin["Misses"] > MOST_THIN_MISSES).any():
        sys.exit("Coverage is off target.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
