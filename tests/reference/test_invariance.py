"""Pairs of requests that algebra says must give the same answers."""

import numpy as np
import pytest
from pytest import approx

import logit_xl as lx
from tests.reference.frozen import people, with_replicate_columns
from tests.reference.tables import figures, labelled, numbers

MODEL = "ill ~ age*sex + region + log(income)"
ANSWERS = {
    "fit": lx.logit_fit,
    "stats": lx.logit_stats,
    "test": lx.logit_test,
    "table": lx.prob_table,
    "by": lambda model: lx.prob_by(model, "region"),
    "by bands": lambda model: lx.prob_by(model, "age"),
    "diff": lambda model: lx.prob_diff(model, "sex", "observed", "Female"),
    "effect": lx.avg_effect,
    "classify": lx.logit_classify,
    "roc": lx.logit_roc,
    "calibration": lx.logit_calibration,
    "subsets": lx.logit_subsets,
    "step": lx.logit_step,
    "links": lx.logit_links,
}


def answer(name, model):
    """A table's numbers, or the words of its refusal."""
    try:
        return figures(ANSWERS[name](model))
    except lx.LogitError as refusal:
        return str(refusal)


def assert_same(name, first, second):
    one, other = answer(name, first), answer(name, second)
    assert one == (other if isinstance(other, str) else approx(other, rel=1e-6, abs=1e-10, nan_ok=True))


@pytest.mark.parametrize("name", ANSWERS)
@pytest.mark.parametrize(
    "options",
    [
        "weights=wt",
        "average weights=wt",
        "weights=wt; strata=stratum; psu=unit; fpc=villages",
        "weights=wt; replicates={fay}; replicate type=fay; fay=0.3",
    ],
)
def test_the_scale_of_sampling_weights_changes_nothing(name, options):
    data, options = people(), with_replicate_columns(options)
    scaled = data.assign(**data.filter(regex=r"^(wt|fay\d+)$") * 1000)
    assert_same(name, lx.logit_model(data, MODEL, options), lx.logit_model(scaled, MODEL, options))


@pytest.mark.parametrize("name", ANSWERS)
@pytest.mark.parametrize(
    "more", ["", "cluster=village", "se=robust; covariates=sampled", "average weights=wt"]
)
def test_counts_equal_repeated_rows(name, more):
    data = people("ill", "age", "sex", "region", "income", "copies", "village", "wt")
    repeated = data.loc[data.index.repeat(data["copies"])]
    assert_same(
        name, lx.logit_model(data, MODEL, f"counts=copies; {more}"), lx.logit_model(repeated, MODEL, more)
    )


@pytest.mark.parametrize("name", ANSWERS)
def test_trials_equal_a_row_for_each_trial(name):
    data = people("hits", "tries", "age", "sex", "region", "income").rename(columns={"hits": "ill"})
    expanded = data.loc[data.index.repeat(data["tries"])]
    expanded = expanded.assign(ill=(expanded.groupby(level=0).cumcount() < expanded["ill"]).astype(int))
    assert_same(name, lx.logit_model(data, MODEL, "trials=tries; se=model"), lx.logit_model(expanded, MODEL))


@pytest.mark.parametrize("name", ANSWERS)
def test_a_count_of_zero_is_no_row(name):
    data = people("ill", "age", "sex", "region", "income", "copies")
    data["copies"] -= 1
    data.loc[data["copies"].idxmin(), ["region", "age"]] = ["Offshore", 500]
    present = data[data["copies"] > 0]
    assert_same(
        name, lx.logit_model(data, MODEL, "counts=copies"), lx.logit_model(present, MODEL, "counts=copies")
    )


def test_a_population_size_and_a_sampling_fraction_are_one_fpc():
    data = people()
    data["share"] = data.groupby("stratum")["village"].transform("nunique") / data["villages"]
    design = "weights=wt; strata=stratum; psu=unit; fpc="
    assert_same(
        "fit", lx.logit_model(data, MODEL, design + "share"), lx.logit_model(data, MODEL, design + "villages")
    )


def test_a_difference_is_two_averages_and_its_relatives_follow():
    model = lx.logit_model(people(), MODEL, "weights=wt")
    before, after = lx.avg_prob(model, "sex", ["Female", "Male"])
    table = labelled(lx.prob_diff(model, "sex", "Female", "Male"))
    odds_ratio = after * (1 - before) / (before * (1 - after))
    expected = [before, after, after - before, after / before, odds_ratio, 1 / (after - before)]
    assert numbers(table["Estimate"]) == approx(expected)
    bounds = numbers(table.loc[["Risk difference", "Number needed to treat"], ["Lower 95%", "Upper 95%"]])
    assert bounds[1] == approx(1 / bounds[0, ::-1])


def test_the_attributable_fraction_starts_from_the_observed_rate():
    data = people("ill", "age", "smoker")
    model = lx.logit_model(data, "ill ~ age + smoker")
    expected = 1 - lx.avg_prob(model, "smoker", 0) / data["ill"].mean()
    for ends in [("observed", 0), (0, "observed")]:
        table = labelled(lx.prob_diff(model, "smoker", *ends))
        assert table.loc["Attributable fraction", "Estimate"] == approx(expected)


def test_the_probability_table_summarises_each_rows_probability():
    data = people("ill", "age", "smoker", "wt")
    model = lx.logit_model(data, "ill ~ age + smoker", "average weights=wt")
    intercept, per_year, smoking = lx.logit_fit(model)["Estimate"]
    risks = 1 / (1 + np.exp(-(intercept + per_year * data["age"] + smoking)))
    weights = data["wt"] / data["wt"].mean()
    mean = np.average(risks, weights=weights)
    sd = np.sqrt((weights * (risks - mean) ** 2).sum() / (len(data) - 1))
    row = lx.prob_table(model, "smoker", [1]).iloc[0]
    assert numbers(row[["N", "Mean", "SD", "Min", "Max"]]) == approx(
        [360, mean, sd, risks.min(), risks.max()]
    )


@pytest.mark.parametrize("link", ["logit", "probit", "cloglog"])
def test_a_printed_table_typed_back_in_is_the_same_model(link):
    data = people("ill", "age", "sex", "region", "income")
    model = lx.logit_model(data, "ill ~ age*sex + age^2 + region + log(income)", f"link={link}")
    table = lx.logit_fit(model)
    typed = lx.logit_coefs(list(table["Term"]), list(table["Estimate"]), data, f"link={link}")
    for var, value in [("age", 70), ("region", "East"), ("region", "West"), ("income", "up 10%")]:
        assert lx.avg_prob(typed, var, value) == approx(lx.avg_prob(model, var, value))
