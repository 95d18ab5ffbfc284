"""Nested models in one table, and several doses against one."""

import re

import numpy as np
import pytest
import statsmodels.formula.api as smf
from pytest import approx

import logit_xl as lx
from tests.cells.sheets import assert_refused
from tests.reference.frozen import people
from tests.reference.tables import as_printed, labelled, numbers, words


def compared(*models, options=""):
    return lx.logit_compare(*(lx.logit_model(people(), model, options) for model in models))


def test_weighted_models_get_a_wald_test_of_the_added_terms():
    table = labelled(compared("ill ~ age", "ill ~ age + region + sex", options="weights=wt"))
    larger = lx.logit_model(people(), "ill ~ age + region + sex", "weights=wt")
    expected = lx.logit_test(larger, "region + sex").loc[0, ["F", "df", "p"]]  # which is held to R
    assert numbers(table.loc[["Wald F", "Wald df", "Wald p"], "Model 2"]) == approx(numbers(expected))
    assert table.loc["Tested against", "Model 2"] == "Model 1"
    assert np.isnan(table.loc["LR p", "Model 2"])


@pytest.mark.parametrize("second", ["ill ~ income + sex", "smoker ~ age + sex", "ill ~ age"])
def test_no_wald_test_unless_terms_are_added_for_the_same_outcome(second):
    assert "Wald p" not in words(compared("ill ~ age", second, options="weights=wt"))


def test_different_rows_get_a_caution_whose_option_mends_them():
    models = ("ill ~ sex", "ill ~ sex + gappy")
    whole = people().dropna(subset="gappy")
    smaller, larger = (smf.logit(model, whole).fit(disp=0) for model in models)
    apart = compared(*models)
    assert labelled(apart).loc["Wald p", "Model 2"] == approx(larger.pvalues["gappy"])
    together = compared(*models, options=re.search(r"the option (.*)\.", words(apart))[1])
    assert list(labelled(together).loc["N", ["Model 1", "Model 2"]]) == [len(whole)] * 2
    assert labelled(together).loc["LR chi-square", "Model 2"] == approx(2 * (larger.llf - smaller.llf))
    assert "different rows" not in words(together)


def test_complete_takes_a_list_and_refuses_an_unknown_column():
    data = people("ill", "age", "gappy").rename(columns={"gappy": "Pay, net ($)"})
    fit = lx.logit_fit(data, "ill", "complete=age, Pay, net ($)")
    assert list(fit["Term"]) == ["Intercept", "age", "Pay, net ($)"]
    assert_refused("No column", "height", by=lambda: lx.logit_fit(data, "ill ~ age", "complete=age, height"))


def test_a_caution_that_models_share_is_given_once():
    said = words(compared("rare ~ age", "rare ~ age + region", "rare ~ age + region + sex"))
    assert said.count("Separation") == said.count("Caution, Models 2 and 3: Separation") == 1


def test_crude_and_adjusted_odds_ratios():
    models = ("ill ~ smoker", "ill ~ smoker + age + income")
    table = labelled(compared(*models))
    for k, model in enumerate(models, 1):
        fit = smf.logit(model, people()).fit(disp=0)
        low, high = np.exp(fit.conf_int().loc["smoker"])
        assert table.loc["Ratio for smoker", f"Model {k}"] == approx(np.exp(fit.params["smoker"]))
        assert table.loc["Ratio for smoker", f"SE {k}"] == f"{low:#.3g} to {high:#.3g}"
    near_one = table.loc["Ratio for income", "SE 2"].split(" to ")
    assert list(np.exp(fit.conf_int().loc["income"])) == as_printed(*near_one)
    assert float(near_one[0]) < 1 < float(near_one[1])


def test_several_doses_against_one():
    model, doses = lx.logit_model(people(), "ill ~ spline(age, 3) + sex"), [30, 40, 60, 200]
    table = lx.prob_diff(model, "age", 40, doses)
    ratios = table[table["Measure"] == "Risk ratio"]
    assert list(ratios["To"]) == doses and list(np.diff(ratios.index)) == [1, 1, 1]
    assert numbers(ratios["Estimate"]) == approx(
        lx.avg_prob(model, "age", doses) / lx.avg_prob(model, "age", 40)
    )
    alone = labelled(lx.prob_diff(model, "age", 40, 60))
    assert numbers(ratios.iloc[2, 1:6]) == approx(numbers(alone.loc["Risk ratio"]))
    assert 'To 200: The "to" value is outside' in words(table)
    assert_refused("from_value", by=lambda: lx.prob_diff(model, "age", doses, 40))
