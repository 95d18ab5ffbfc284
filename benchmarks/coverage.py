"""How often the 95% intervals of AVG_PROB and PROB_DIFF cover the average that they claim to estimate.

    python -m benchmarks.coverage [samples] [words in the names of the studies to run]

The data are generated from a fixed seed. Outcomes within a cluster are tied by a Gaussian copula, so the
model holds exactly for each person and every true average is known. Where there are blanks, they are in x,
and depend on the outcome and the treatment. A second table is for studies with thin evidence, where an
interval may also be withheld.
"""

import sys
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr, softmax
from tqdm import trange

import logit_xl as lx
from benchmarks.thin_studies import THIN_STUDIES, ThinStudy
from logit_xl.functions.models import forget_all

MODEL = "y ~ treated + x"
SEED = 20_240_611
SAMPLES = 5_000
TARGET, WIDER_TARGET = (94, 96), (93, 97)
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
    target: tuple[int, int] | None = TARGET
    family: str = "binomial"
    asked: tuple[int, ...] = (1,)  # the levels whose probability is estimated
    has_blanks: bool = False


SURVEY = "weights=weight; strata=stratum; psu=cluster"
ordinal = partial(Study, target=WIDER_TARGET, family="ordinal")
multinomial = partial(Study, target=WIDER_TARGET, family="multinomial")

STUDIES = [
    Study("Plain", 1_000, 1, of_population=False),
    Study("Robust, covariates sampled", 1_000, 1, "se=robust; covariates=sampled"),
    Study("100 clusters", 100, 15, "cluster=cluster"),
    Study(
        "100 clusters, covariates fixed", 100, 15, "cluster=cluster; covariates=fixed", of_population=False
    ),
    Study("Survey: weights, 10 strata, 100 PSUs", 100, 15, SURVEY),
    Study("Only 15 clusters", 15, 100, "cluster=cluster", target=None),
    Study("100 clusters, covariates fixed", 100, 15, "cluster=cluster; covariates=fixed", target=None),
    ordinal("Levels, ordinal: the top two of four", 1_000, 1, of_population=False, asked=(2, 3)),
    ordinal("Levels, ordinal: the second of four", 1_000, 1, of_population=False),
    ordinal("Levels, ordinal: the top two, survey", 100, 15, SURVEY, asked=(2, 3)),
    multinomial("Levels, multinomial: one of three", 1_000, 1, of_population=False),
    multinomial("Levels, multinomial: one of three, 100 clusters", 100, 15, "cluster=cluster"),
    Study(
        "Blanks, 20 imputations",
        500,
        1,
        "covariates=sampled; impute=20",
        target=WIDER_TARGET,
        has_blanks=True,
    ),
    Study("Blanks, rows dropped", 500, 1, "covariates=sampled", target=None, has_blanks=True),
]


def chances(family: str, treated: int | np.ndarray, x: np.ndarray) -> np.ndarray:
    """A row for each level of the outcome."""
    eta = -1 + 0.7 * treated + 1.2 * x
    if family == "multinomial":
        return softmax([0 * x, eta, 0.3 * treated - 0.5 * x], axis=0)
    shifts = [1.5, 0, -1] if family == "ordinal" else [0]
    return -np.diff(expit(np.add.outer([np.inf, *shifts, -np.inf], eta)), axis=0)


def draw(study: Study, generator: np.random.Generator) -> pd.DataFrame:
    cluster = np.repeat(np.arange(study.clusters), study.cluster_size)

    def normal(correlation: float) -> np.ndarray:
        shared, own = generator.normal(size=study.clusters)[cluster], generator.normal(size=len(cluster))
        return np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own

    x = normal(COVARIATE_CORRELATION)
    treated = (generator.random(len(x)) < expit(0.5 * x)).astype(int)
    at_least = np.cumsum(chances(study.family, treated, x)[:0:-1], axis=0)
    y = (ndtr(normal(OUTCOME_CORRELATION)) < at_least).sum(axis=0)
    weight = generator.uniform(1, 5, len(x))
    if study.has_blanks:
        x = np.where(generator.random(len(x)) < expit(-1.5 + y + y * treated), np.nan, x)
    return pd.DataFrame(
        {"y": y, "treated": treated, "x": x, "cluster": cluster, "stratum": cluster % 10, "weight": weight}
    )


def true_values(study: Study, x: np.ndarray, weights: np.ndarray | None = None) -> dict[str, float]:
    risks = (chances(study.family, treated, x)[list(study.asked)].sum(axis=0) for treated in (0, 1))
    without, with_it = (float(np.average(risk, weights=weights)) for risk in risks)
    return {
        "AVG_PROB": with_it,
        "Risk difference": with_it - without,
        "Risk ratio": with_it / without,
        "Odds ratio": with_it * (1 - without) / (without * (1 - with_it)),
    }


def intervals(data: pd.DataFrame, study: Study) -> dict[str, list[float]]:
    model = lx.logit_model(data, MODEL, f"family={study.family}; {study.options}")
    outcome = None if study.family == "binomial" else " or ".join(map(str, study.asked))
    contrast = lx.prob_diff(model, "treated", 0, 1, outcome=outcome)
    limits = {row["Measure"]: [row["Lower 95%"], row["Upper 95%"]] for row in contrast.to_dict("records")}
    average = [lx.avg_prob(model, "treated", 1, side, outcome=outcome) for side in ("lower", "upper")]
    return {"AVG_PROB": average, **limits}


def coverage(study: Study, samples: int) -> pd.Series:
    generator = np.random.default_rng(SEED)
    population = true_values(study, *np.polynomial.hermite_e.hermegauss(80))  # x is standard normal
    covered = []
    for _ in trange(samples, desc=study.name, leave=False, disable=None):
        forget_all()  # each new answer takes longer with a full cache
        data = draw(study, generator)
        truth = population if study.of_population else true_values(study, data["x"].to_numpy())
        limits = intervals(data, study)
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


def main(samples: int = SAMPLES, words: str = "") -> None:
    studies = [study for study in STUDIES if words in study.name]
    rates = pd.DataFrame([coverage(study, samples) for study in studies])
    labels = pd.DataFrame(
        {
            "Study": study.name,
            "Average over": "the population" if study.of_population else "these rows",
            "Target": "{}-{}".format(*study.target) if study.target else "none",
        }
        for study in studies
    )
    print(labels.join(rates).to_string(index=False, float_format="{:.1f}".format))
    thin = {study.name: thin_coverage(study, samples) for study in THIN_STUDIES if words in study.name}
    if thin:
        print(pd.DataFrame(thin).T.to_string(float_format="{:.1f}".format))
    print(f"{samples:,} samples each; simulation SE {100 * np.sqrt(0.95 * 0.05 / samples):.2f} points")
    held = (rates.iloc[k].between(*study.target).all() for k, study in enumerate(studies) if study.target)
    if not all(held) or any(shares["Misses"] > MOST_THIN_MISSES for shares in thin.values()):
        sys.exit("Coverage is off target.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]), *sys.argv[2:])
