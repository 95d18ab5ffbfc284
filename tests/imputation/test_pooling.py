"""Pooled answers against mice, and against Rubin's rules applied to statsmodels' fit of each copy."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from scipy import stats
from scipy.special import expit, logit

import logit_xl as lx
from logit_xl.functions.models import forget_all
from tests.reference.frozen import FOLDER, from_r
from tests.reference.tables import close, labelled, numbers, words

DATA, MICE, COPIES = pd.read_csv(FOLDER / "generated_blanks.csv"), from_r("imputation"), 6


@pytest.fixture(scope="module")
def model():
    return lx.logit_model(DATA, "ill ~ age + bmi + smoker", f"impute={COPIES}")


@pytest.fixture(scope="module")
def copies(model):
    frames = [DATA.assign(**copy.frame.values) for copy in model.fit.copies]
    return [(smf.logit("ill ~ age + bmi + smoker", rows).fit(disp=0, tol=1e-12), rows) for rows in frames]


def rubin(estimates, variances):
    """The estimate, its SE, Barnard and Rubin's degrees of freedom, and the information that is missing."""
    between = (1 + 1 / COPIES) * np.var(estimates, axis=0, ddof=1)
    total, complete = np.mean(variances, axis=0) + between, len(DATA) - 4
    share = between / total
    large, observed = (COPIES - 1) / share**2, (complete + 1) / (complete + 3) * complete * (1 - share)
    freedom, increase = large * observed / (large + observed), share / (1 - share)
    return np.mean(estimates, axis=0), total**0.5, freedom, (increase + 2 / (large + 3)) / (1 + increase)


def averaged(copies, *scenarios, where="age > 0"):
    """The last scenario's average, less the first's if there are two, pooled."""
    found = []
    for fit, rows in copies:
        mean, gradient = 0, 0
        for scenario in scenarios:
            x = rows.query(where).assign(one=1, **scenario)[["one", "age", "bmi", "smoker"]].to_numpy()
            p = expit(x @ fit.params)
            mean, gradient = p.mean() - mean, p * (1 - p) @ x / len(x) - gradient
        found.append((mean, gradient @ fit.cov_params() @ gradient))
    return rubin(*zip(*found, strict=True))


def test_coefficients(model, copies):
    estimate, se, freedom, missing = rubin(
        [fit.params for fit, _ in copies], [fit.bse**2 for fit, _ in copies]
    )
    table, reach = lx.logit_fit(model), stats.t.ppf(0.975, freedom) * se
    expected = [estimate, se, 2 * stats.t.sf(np.abs(estimate / se), freedom), missing]
    assert close(expected) == numbers(table[["Estimate", "SE", "p", "Missing information"]]).T
    assert numbers(table["Upper 95%"])[1:] == close(np.exp(estimate + reach)[1:])
    assert numbers(lx.logit_test(model)["p"]) == close(expected[2][1:])


@pytest.mark.parametrize("where", ["age > 0", "bmi > 27"])
def test_an_average_and_a_difference(model, copies, where):
    mean, se, freedom, _ = averaged(copies, {"smoker": 1}, where=where)
    lower = expit(logit(mean) - stats.t.ppf(0.975, freedom) * se / (mean * (1 - mean)))
    found = [lx.avg_prob(model, "smoker", 1, show, where) for show in ("estimate", "se", "lower")]
    assert found == close([mean, se, lower])
    gap = labelled(lx.prob_diff(model, "smoker", 0, 1, where)).loc["Risk difference", ["Estimate", "SE"]]
    assert numbers(gap) == close(averaged(copies, {"smoker": 0}, {"smoker": 1}, where=where)[:2])


def test_a_slope_stands_beside_that_of_the_complete_rows(model, copies):
    margins = [fit.get_margeff() for fit, _ in copies]
    estimate, se, *_ = rubin([one.margeff[1] for one in margins], [one.margeff_se[1] ** 2 for one in margins])
    dropped = smf.logit("ill ~ age + bmi + smoker", DATA).fit(disp=0).get_margeff().margeff[1]
    row = lx.avg_effect(model, "bmi").loc[0, ["Effect", "SE", "Complete rows alone"]]
    assert numbers(row) == close([estimate, se, dropped], 1e-5)
    assert words(lx.logit_explain(model)).count("The complete rows alone give") == 3


def test_averages_match_mice():
    model = lx.logit_model(DATA, MICE["model"], "impute=60")
    for one in MICE["averages"]:
        mean, se = (lx.avg_prob(model, one["column"], one["value"], show) for show in ("estimate", "se"))
        assert (mean, se) == (approx(one["estimate"], abs=0.25 * one["se"]), approx(one["se"], rel=0.1))
    gap, expected = labelled(lx.avg_effect(model, "smoker")).iloc[0], MICE["difference"]
    assert gap["Effect"] == approx(expected["estimate"], abs=0.25 * expected["se"])
    assert gap["SE"] == approx(expected["se"], rel=0.1)
    assert gap["Missing information"] == approx(expected["fmi"], abs=0.12)


def test_no_imputed_value_is_shown_as_a_rows_own(model, copies):
    found, is_blank = lx.logit_predict(model), DATA[["bmi", "smoker"]].isna().any(axis=1).to_numpy()
    slopes = np.mean([fit.params for fit, _ in copies], axis=0)
    expected = expit(DATA.assign(one=1)[["one", "age", "bmi", "smoker"]].to_numpy() @ slopes)
    assert (np.isnan(found) == is_blank).all() and found[~is_blank] == close(expected[~is_blank])
    groups = labelled(lx.prob_by(model, "smoker"))
    assert list(groups["n"]) == [
        *DATA.smoker.value_counts().sort_index(),
        DATA.smoker.isna().sum(),
        len(DATA),
    ]


def test_a_cell_changes_only_with_the_seed():
    def slope(options):
        forget_all()
        return lx.logit_fit(DATA, "ill ~ bmi", options)["Estimate"][1]

    assert slope("impute=3") == slope("impute=3") != slope("impute=3; seed=7")


def test_dropping_over_a_tenth_of_the_rows_names_the_remedy():
    def notes(lost, column="age"):
        data = DATA.assign(**{column: DATA[column].mask(DATA.index < lost)})
        return words(lx.logit_fit(data, "ill ~ age"))

    assert ["impute=20" in text for text in (notes(80), notes(81), notes(200, "ill"))] == [False, True, False]
