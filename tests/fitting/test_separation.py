"""Separation is found exactly, named, and never shown as a large coefficient."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy.optimize import linprog

import logit_xl as lx
from tests.cells.sheets import assert_refused
from tests.reference.frozen import people
from tests.reference.tables import coefficients, labelled, numbers, words

MODEL = "rare ~ age + region"  # nobody in the West has the outcome


def not_estimable(model):
    table = lx.logit_fit(model)
    return list(table["Term"][table["Estimate"] == "not estimable"])


@pytest.mark.parametrize(
    "options",
    [
        "",
        "event=0",
        "link=probit",
        "link=cloglog",
        "link=log",
        "family=poisson",
        "weights=wt",
        "counts=copies",
        "cluster=village",
    ],
)
def test_a_category_with_no_events(options):
    model = lx.logit_model(people(), MODEL, options)
    assert not_estimable(model) == ["region = West"]
    assert all(word in words(lx.logit_fit(model)) for word in ("West", "firth"))
    rest = people().query("region != 'West'")
    assert numbers(lx.logit_fit(model)["Estimate"][:-1]) == approx(
        coefficients(lx.logit_model(rest, MODEL, options))[:, 0]
    )


@pytest.mark.parametrize(
    "ask",
    [
        lambda model: lx.avg_prob(model, "region", "West"),
        lambda model: lx.avg_prob(model, "age", 50, None, "region = West"),
        lambda model: lx.prob_at(model, "age", 50),
        lambda model: lx.prob_diff(model, "region", "East", "West"),
    ],
)
def test_a_scenario_that_depends_on_it_is_refused(ask):
    assert_refused("region", "West", "method=firth", by=lambda: ask(lx.logit_model(people(), MODEL)))


def test_when_the_reference_level_separates_the_other_levels_still_answer():
    model = lx.logit_model(people(), MODEL, "reference(region)=West")
    assert not_estimable(model) == ["Intercept", "region = East", "region = North", "region = South"]
    assert lx.avg_prob(model, "region", "North") == approx(
        lx.avg_prob(lx.logit_model(people(), MODEL), "region", "North")
    )


def test_no_wald_test_is_given_for_a_separated_category():
    assert np.isnan(labelled(lx.logit_test(lx.logit_model(people(), MODEL))).loc["region", "p"])


def test_one_empty_cell_of_an_interaction():
    data = people("ill", "sex", "region")
    data.loc[(data["sex"] == "Male") & (data["region"] == "South"), "ill"] = 1
    assert not_estimable(lx.logit_model(data, "ill ~ sex*region")) == ["sex = Male × region = South"]


def test_a_combination_that_nobody_has_cannot_be_asked_about():
    data = people("ill", "sex", "region").query("not (sex == 'Male' and region == 'South')")
    model = lx.logit_model(data, "ill ~ sex*region")
    assert_refused("South", by=lambda: lx.avg_prob(model, "sex", "Male"))
    rate = data.query("sex == 'Male' and region == 'East'")["ill"].mean()
    assert lx.avg_prob(model, "sex", "Male", None, "region = East") == approx(rate)


@pytest.mark.parametrize("rule", ["age > 50", "age + income / 1000 > 80"])
def test_complete_separation_gives_no_estimates(rule):
    data = people("age", "income")
    data["y"] = data.eval(rule) * 1
    try:
        table = lx.logit_fit(data, "y ~ age + income")
    except lx.LogitError as refusal:
        assert "method=firth" in str(refusal)
    else:
        assert set(table["Estimate"]) == {"not estimable"}


def test_ties_at_the_threshold_are_separation_too():
    data = pd.DataFrame({"dose": [1, 2, 3, 3, 3, 4, 5] * 3, "y": [0, 0, 0, 1, 1, 1, 1] * 3})
    assert not_estimable(lx.logit_model(data, "y ~ dose")) == ["Intercept", "dose"]


def test_one_overlapping_pair_is_not_separation():
    data = pd.DataFrame({"x": np.arange(200.0), "y": [0] * 99 + [1, 0] + [1] * 99})
    expected = sm.Logit(data["y"], sm.add_constant(data["x"] - 99.5)).fit(disp=0, maxiter=200)
    assert coefficients(lx.logit_model(data, "y ~ x"))[1] == approx([expected.params["x"], expected.bse["x"]])


def test_a_far_outlier_is_not_separation():
    data = people("ill", "age").astype(float)
    far = pd.concat([data, pd.DataFrame({"ill": [1.0], "age": [1e7]})])
    assert coefficients(lx.logit_model(far, "ill ~ age")) == approx(
        coefficients(lx.logit_model(data, "ill ~ age"))
    )


def test_a_tiny_separated_group_in_many_rows():
    generator = np.random.default_rng(5)
    data = pd.DataFrame({"x": generator.normal(size=60_000), "flag": 0})
    data["y"] = (generator.random(len(data)) < 0.02) * 1
    data.loc[31_337, ["flag", "y"]] = [1, 0]
    assert not_estimable(lx.logit_model(data, "y ~ x + flag")) == ["flag"]


def small_study(seed):
    """Few rows and strong effects, so that about half of these are separated."""
    generator = np.random.default_rng(seed)
    size = generator.choice([10, 20, 40])
    data = pd.DataFrame(
        {
            "dose": generator.integers(0, 4, size),
            "flag": np.arange(size) % 5 == 0,
            "level": np.exp(generator.normal(size=size)),
        }
    ).astype(float)
    risk = 1 / (1 + np.exp(-(data - data.mean()) @ generator.normal(0, 1.5, 3)))
    return data.assign(y=[0, 1, *(generator.random(size) < risk)[2:] * 1])


def separates(data):
    """Whether some direction moves no row the wrong way, and some row the right way."""
    signed = sm.add_constant(data.drop(columns="y")).mul(2 * data["y"] - 1, axis=0).to_numpy()
    return linprog(-signed.sum(axis=0), -signed, np.zeros(len(data)), bounds=(-1, 1)).fun < -1e-7


@pytest.mark.parametrize("seed", range(30))
def test_separation_agrees_with_a_linear_programme(seed):
    data = small_study(seed)
    try:
        found = bool(not_estimable(lx.logit_model(data, "y")))
    except lx.LogitError as refusal:
        found = "Separation" in str(refusal)
    assert found == separates(data)


@pytest.mark.parametrize("seed", range(30))
def test_firth_answers_small_studies_with_limits_that_agree_with_its_tests(seed):
    table = lx.logit_fit(small_study(seed), "y", "method=firth")[1:]
    assert ((table["Lower 95%"] < table["Odds ratio"]) & (table["Odds ratio"] < table["Upper 95%"])).all()
    assert list(table["p"] < 0.05) == list((table["Lower 95%"] > 1) | (table["Upper 95%"] < 1))


@pytest.mark.parametrize("link", ["logit", "probit", "cloglog"])
def test_a_group_that_only_a_wild_value_keeps_from_separating_is_flagged(link):
    data = people("ill", "age").assign(flag=0)
    data.loc[data.index[data["ill"] == 1][:12], "flag"] = 1
    data.loc[359] = [0, -3000, 1]
    try:
        said = " ".join(lx.logit_fit(data, "ill", f"link={link}").attrs["notes"])
    except lx.LogitError as refusal:
        said = str(refusal)
    assert "firth" in said


@pytest.mark.parametrize("seed", range(5))
def test_values_that_span_90_powers_of_ten_are_refused_plainly(seed):
    generator = np.random.default_rng(seed)
    x = 10.0 ** generator.uniform(-40, 50, 60)
    data = pd.DataFrame({"x": x, "y": np.where(x > 1e25, 1, generator.integers(0, 2, 60))})
    assert_refused("extreme value", by=lambda: lx.prob_table(lx.logit_model(data, "y ~ x")))
