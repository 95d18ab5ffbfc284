"""Intervals on thin evidence claim no more than exact methods do, and every route gives one verdict."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep

import logit_xl as lx
from benchmarks.thin_studies import stratified, treated_clusters, two_groups, varying_rows, wild_weights
from tests.cells.sheets import assert_refused
from tests.reference.frozen import people
from tests.reference.tables import labelled, limits, numbers, words

MODEL = "y ~ treated"


def two_by_two(events, exposed, other_events, others):
    counts = [events, exposed - events, other_events, others - other_events]
    return pd.DataFrame({"y": np.repeat([1, 0, 1, 0], counts), "treated": np.repeat([1, 1, 0, 0], counts)})


def difference(data, options=""):
    return labelled(lx.prob_diff(lx.logit_model(data, MODEL, options), "treated", 0, 1)).loc[
        "Risk difference"
    ]


def fisher(data):
    return stats.fisher_exact(pd.crosstab(data["treated"], data["y"])).pvalue


@pytest.mark.parametrize("cells", [(1, 12, 300, 1000), (1, 12, 20, 2000), (11, 12, 700, 1000)])
def test_a_small_group_is_not_declared_different_where_fishers_test_has_doubts(cells):
    data = two_by_two(*cells)
    gap = difference(data)
    assert fisher(data) > 0.05
    assert gap["p"] == approx(fisher(data), rel=0.5)
    assert gap["Lower 95%"] < 0 < gap["Upper 95%"]
    assert "may be chance" in words(lx.logit_explain(lx.logit_model(data, MODEL)))


@pytest.mark.parametrize("risk", [0.005, 0.01, 0.04, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99])
def test_the_exact_chance_of_a_miss_with_12_exposed_rows(risk):
    gaps = {events: difference(two_by_two(events, 12, 3000, 10_000)) for events in range(1, 12)}
    missed = [
        events for events, gap in gaps.items() if not gap["Lower 95%"] <= risk - 0.3 <= gap["Upper 95%"]
    ]
    assert stats.binom.pmf(missed, 12, risk).sum() < 0.08


@pytest.mark.parametrize("options", ["family=poisson", "family=poisson; link=identity"])
def test_three_events_of_three_prove_nothing_under_poisson(options):
    data = two_by_two(3, 3, 110, 200)
    model = lx.logit_model(data, MODEL, options)
    assert fisher(data) > 0.25
    assert difference(data, options)[[*limits(), "p"]].isna().all()
    assert np.isnan([lx.logit_fit(model)["p"][1], lx.logit_test(model)["p"][0]]).all()
    assert "too few cases without the event" in words(lx.logit_fit(model))
    assert_refused("withheld", by=lambda: lx.avg_prob(model, "treated", 1, "lower"))


def test_firths_comparison_has_the_p_of_the_penalised_likelihood():
    """In a two-by-two table the penalty is half a case in each cell."""
    cells = np.array([[0, 12], [44, 156]]) + 0.5
    expected = stats.chi2_contingency(cells, correction=False, lambda_="log-likelihood").pvalue
    gap = difference(two_by_two(0, 12, 44, 200), "method=firth")
    assert 0.05 < expected < 0.1
    assert gap["p"] == approx(expected)
    assert gap["Upper 95%"] > 0


@pytest.mark.parametrize("spread", [0, 1])
@pytest.mark.parametrize("model", [MODEL, "y ~ treated + x"])
def test_one_treated_cluster_gives_no_interval(spread, model):
    generator = np.random.default_rng(1)
    data = treated_clusters(1, spread, generator, 0.3, 0.3)
    fitted = lx.logit_model(data.assign(x=generator.normal(size=len(data))), model, "cluster=cluster")
    table = lx.prob_table(fitted, "treated")
    assert list(table["Lower 95%"].isna()) == [False, True]
    whole_tables = (lx.avg_effect, lx.logit_explain, lx.logit_fit, lx.logit_test, lx.logit_stats)
    for answer in (table, lx.prob_diff(fitted, "treated", 0, 1), *(ask(fitted) for ask in whole_tables)):
        assert "a single cluster" in words(answer)
    assert (np.isnan(lx.logit_predict(fitted, None, "upper")) == (data["treated"] == 1)).all()


@pytest.mark.parametrize("treated", [2, 3, 5])
def test_a_few_treated_clusters_get_students_interval_on_their_own_rates(treated):
    data = treated_clusters(treated, 0, np.random.default_rng(2), 0.3, 0.3)
    rates = data.query("treated == 1").groupby("cluster")["y"].mean()
    mean, model = rates.mean(), lx.logit_model(data, MODEL, "cluster=cluster")
    margin = stats.t.ppf(0.975, treated - 1) * rates.sem() / (mean * (1 - mean))
    ours = [lx.avg_prob(model, "treated", 1, side) for side in ("lower", "upper")]
    assert ours == approx(lx.expit(np.log(mean / (1 - mean)) + np.array([-margin, margin])), rel=2e-3)


def test_rows_that_vary_more_than_binomially_get_the_quasibinomial_test():
    data = varying_rows(20, 0.1, 0, np.random.default_rng(3), 0.3, 0.3)
    outside = sm.GLM(np.column_stack([data["y"], data["n"] - data["y"]]), sm.add_constant(data["treated"]),
                     sm.families.Binomial()).fit(tol=1e-12)  # fmt: skip
    errors = outside.bse * np.sqrt(outside.pearson_chi2 / 18)
    p = 2 * stats.t.sf(abs(outside.params / errors), 18)
    model = lx.logit_model(data, MODEL, "trials=n")
    assert numbers(lx.logit_fit(model)[["SE", "p"]]) == approx(np.column_stack([errors, p]))
    assert difference(data, "trials=n")["p"] == approx(p[1])
    assert np.isnan(lx.logit_test(model)["LR p"][0])
    assert numbers(lx.logit_fit(data, MODEL, "trials=n; se=model")["SE"]) == approx(numbers(outside.bse))
    for options in ("se=robust", "family=poisson", "method=firth"):
        assert difference(data, f"trials=n; {options}")["p"] == approx(p[1], rel=0.05)


@pytest.mark.parametrize("strata", [1, 3])
def test_a_subpopulation_has_the_degrees_of_freedom_of_its_own_strata(strata):
    data = stratified(np.random.default_rng(4), 0.3, 0.3)
    model = lx.logit_model(data, MODEL, f"strata=stratum; psu=psu; subpop=stratum < {strata}")
    assert lx.logit_test(model)["Denominator df"][0] == strata


def test_wild_weights_miss_at_most_8_times_in_100():
    generator = np.random.default_rng(5)
    gaps = pd.DataFrame(difference(wild_weights(generator, 0.3, 0.45), "weights=weight") for _ in range(200))
    assert ((gaps["Lower 95%"] > 0.15) | (gaps["Upper 95%"] < 0.15)).mean() <= 0.08
    assert gaps["p"].notna().mean() > 0.95


@pytest.mark.parametrize("options", ["", "se=robust", "family=poisson", "cluster=cluster", "weights=weight"])
def test_ample_data_keep_the_usual_interval(options):
    generator = np.random.default_rng(6)
    data = two_groups(2000, 2000, generator, 0.2, 0.4)
    gap = difference(data.assign(cluster=data.index % 100, weight=generator.uniform(1, 4, 4000)), options)
    margin = (1.984 if "cluster" in options else 1.96) * gap["SE"]
    assert numbers(gap[limits()]) == approx(gap["Estimate"] + np.array([-margin, margin]), abs=0.03 * margin)


@settings(max_examples=40)
@given(
    st.integers(0, 10**6),
    st.sampled_from([25, 60, 150]),
    st.sampled_from(["", "link=probit", "method=firth", "weights=weight", "cluster=cluster", "level=80"]),
)
def test_every_route_gives_one_verdict(seed, size, options):
    generator = np.random.default_rng(seed)
    data = pd.DataFrame(
        {
            "x": generator.normal(size=size),
            "treated": np.arange(size) % 4 // 3,
            "cluster": np.arange(size) % 7,
        }
    )
    data["weight"] = generator.lognormal(0, 1, size)
    data["y"] = (generator.random(size) < lx.expit(0.6 * data["x"] + data["treated"] - 0.5)) * 1
    data.loc[[0, 1, 3, 7], "y"] = [0, 1, 0, 1]
    model = lx.logit_model(data, "y ~ x + treated", options)
    level = 80 if "level" in options else 95
    coefficients, effects = labelled(lx.logit_fit(model)), labelled(lx.avg_effect(model))
    for name, sentence in labelled(lx.logit_explain(model))["Text"][["x", "treated"]].items():
        p, table = coefficients.loc[name, "p"], labelled(lx.prob_diff(model, name, 0, 1))
        is_clear = p < 1 - level / 100
        for row, null in ((effects.loc[name], 0), (table.iloc[2], 0), (table.iloc[3], 1), (table.iloc[4], 1)):
            lower, upper = row[limits(level)]
            assert row["p"] == approx(p, nan_ok=True)
            assert (lower > null or upper < null) == is_clear
        assert not (table.iloc[2][limits(level)].abs() > 1).any()
        assert ("may be chance" in sentence or "withheld" in sentence) != is_clear
        assert labelled(lx.logit_test(model)).loc[name, "p"] == approx(p, nan_ok=True)


@pytest.mark.parametrize(
    "cells", [(120, 200, 30, 50), (150, 500, 150, 500), (21, 70, 90, 300), (40, 100, 280, 700)]
)
@pytest.mark.parametrize("options", ["", "link=probit", "se=robust"])
def test_equal_risks_have_nearly_newcombes_interval(cells, options):
    model = lx.logit_model(two_by_two(*cells), MODEL, options)
    gap = lx.prob_diff(model, "treated", 0, 1).iloc[2]
    assert numbers(gap[limits()]) == approx(confint_proportions_2indep(*cells, method="newcomb"), rel=0.04)
    assert "e-1" not in labelled(lx.logit_explain(model)).loc["treated", "Text"]


def test_a_linear_model_of_a_yes_or_no_outcome_claims_nothing_from_one_event():
    model = lx.logit_model(two_by_two(1, 12, 60, 200), MODEL, "family=gaussian; se=robust")
    assert np.isnan(lx.logit_fit(model)["p"][1])


def test_a_difference_stays_within_100_points():
    assert 0.2 < difference(two_by_two(5, 6, 1, 9))["Upper 95%"] < 1


def test_a_prediction_has_the_interval_of_the_same_profile():
    model, rows = lx.logit_model(people(), "rare ~ age + sex", "cluster=village"), people("age", "sex")[:20]
    for side in ("lower", "upper"):
        assert lx.logit_predict(model, rows, side) == approx(
            lx.prob_at(model, ["age", "sex"], rows.to_numpy(), side)
        )


def loans(spread=2):
    generator = np.random.default_rng(7)
    grade = generator.integers(0, 5, 3000)
    rate = 6 + 3 * grade + generator.uniform(-spread, spread, 3000)
    data = pd.DataFrame(
        {"grade": np.take(list("ABCDE"), grade), "rate": rate, "age": generator.normal(40, 9, 3000)}
    )
    return data.assign(y=(generator.random(3000) < lx.expit(rate / 6 - 3)) * 1)


def test_a_what_if_that_pulls_collinear_predictors_apart_says_so():
    model, said = lx.logit_model(loans(), "y"), "unlike any in the data"
    table = lx.prob_table(model)
    assert list(table["Note"].str.contains(said)) == list(table["Variable"] != "age")
    assert said in words(lx.prob_diff(model, "grade", "A", "E"))
    assert said in labelled(lx.logit_explain(model)).loc["rate", "Text"]
    assert said in lx.avg_effect(model, "grade")["Note"][0]
    assert "see cautions" in str(model)
    assert said not in words(lx.prob_table(model, [["grade", "rate"]], [["B", 9]]))
    assert said not in words(lx.prob_table(model, "rate", ["up 0.1"]))
    assert said in words(lx.prob_diff(lx.logit_model(loans(spread=1), "y"), "grade", "A", "E"))  # as bands
    expected = smf.logit("y ~ grade + rate + age", loans()).fit(disp=0).predict(loans().assign(rate=9)).mean()
    assert lx.avg_prob(model, "rate", 9) == approx(expected)


@pytest.mark.parametrize(
    "model", ["ill ~ age + age^2 + age*sex", "ill ~ age + age2 + region", "ill ~ spline(age, 4) + sex"]
)
def test_a_predictor_is_not_collinear_with_its_own_terms(model):
    assert "go closely together" not in words(
        lx.logit_explain(lx.logit_model(people().eval("age2 = age ** 2"), model))
    )


@pytest.mark.parametrize("check", [lx.logit_roc, lx.logit_classify, lx.logit_calibration])
def test_a_check_on_the_fitted_rows_is_labelled(check):
    model = lx.logit_model(people()[::2], "ill ~ age")
    assert "on the fitted rows" in words(check(model))
    assert "on the fitted rows" not in words(check(model, rows=people()[1::2]))
    assert "on the fitted rows" in labelled(lx.logit_stats(model)).loc["AUC", "Note"]
