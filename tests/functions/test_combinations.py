"""Features that are each right alone, used together. Expected values come from algebra."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import logit_xl as lx


def notes(model):
    return " ".join(lx.logit_notes(model)["Note"])


def test_the_share_of_rows_left_out_counts_a_row_of_trials_once():
    data = pd.DataFrame({"dose": [1, 2, 3, 4, 5, 6, 7, None, None, None], "dead": range(3, 13), "n": 20})
    assert "left out 30% of the rows" in notes(lx.logit_model(data, "dead ~ dose", "trials=n"))


def test_risks_above_one_count_a_row_of_trials_once():
    data = pd.DataFrame({"dose": range(6), "dead": [2, 8, 14, 18, 19, 19], "n": 20})
    model = lx.logit_model(data, "dead ~ dose", "trials=n; family=poisson")
    intercept, slope = lx.logit_fit(model)["Estimate"]
    assert (intercept + slope * data.dose > 0).sum() == 1
    assert "above 1 for 1 row," in notes(model)


def test_separation_in_grouped_data_counts_cases_as_cases():
    data = pd.DataFrame({"arm": ["A", "B", "C"], "ill": [5, 9, 0], "n": [20, 21, 22]})
    assert "no events (22 cases)" in notes(lx.logit_model(data, "ill ~ arm", "trials=n"))


@pytest.mark.parametrize("constant", [99, -1])
def test_a_constant_that_looks_like_a_missing_code_is_just_redundant(constant):
    data = pd.DataFrame({"year": constant, "ill": [1, 0, 0, 0] * 3})
    assert lx.logit_fit(data, "ill ~ year")["Estimate"].tolist() == [approx(np.log(1 / 3)), "redundant"]


@pytest.mark.parametrize("arms", [["None", "Drug", "Diet", "Both"], ["Standard", "Combined"]])
def test_arms_of_equal_size_are_not_totals_whatever_their_names(arms):
    data = pd.DataFrame({"arm": arms * 2, "cured": range(11, 11 + 2 * len(arms)), "n": 50})
    rate = data[data.arm == arms[-1]].cured.sum() / 100
    assert lx.avg_prob(lx.logit_model(data, "cured ~ arm", "trials=n"), "arm", arms[-1]) == approx(rate)


def test_counts_in_two_arms_of_equal_size_are_not_totals():
    data = pd.DataFrame(
        {"arm": ["Standard"] * 2 + ["Combined"] * 2, "cured": [1, 0] * 2, "n": [20, 80, 35, 65]}
    )
    assert lx.avg_prob(lx.logit_model(data, "cured ~ arm", "counts=n"), "arm", "Combined") == approx(0.35)


def test_a_set_of_dummies_in_a_few_grouped_rows_is_not_changed_one_at_a_time():
    data = pd.DataFrame({"north": [0, 1, 0, 0], "east": [0, 0, 1, 0], "west": [0, 0, 0, 1]})
    model = lx.logit_model(data.assign(ill=[20, 50, 90, 120], n=300), "ill ~ north + east + west", "trials=n")
    with pytest.raises(lx.LogitError, match="one set of dummies"):
        lx.avg_prob(model, "north", 1)
    assert lx.avg_prob(model, "north, east, west", [1, 0, 0]) == approx(50 / 300)


def test_a_band_in_a_few_grouped_rows_is_not_left_behind():
    data = pd.DataFrame({"age": range(30, 80, 5), "ill": [5, 9, 8, 14, 15, 19, 22, 41, 47, 52], "n": 100})
    model = lx.logit_model(data.assign(retired=data.age >= 65), "ill ~ age + retired", "trials=n")
    with pytest.raises(lx.LogitError, match="a grouping of"):
        lx.avg_prob(model, "age", 70)


def test_two_published_terms_across_a_row_have_their_errors_below_them():
    model = lx.logit_coefs([["Intercept", "age"]], [[-2.0, 0.05], [0.4, 0.01]])
    assert lx.prob_at(model, "age", 40) == approx(0.5)
    assert lx.logit_fit(model)["SE"].tolist() == [0.4, 0.01]


@pytest.mark.parametrize("error", ["(0.01)", -0.01, 0])
def test_a_published_error_must_be_above_zero(error):
    with pytest.raises(lx.LogitError, match='SE for "age"'):
        lx.logit_coefs(["Intercept", "age"], [[-2.0, 0.4], [0.05, error]])


def test_a_published_linear_regression_has_a_table_with_rows_to_average_over():
    model = lx.logit_coefs(["Intercept", "age"], [3, 2], pd.DataFrame({"age": [1, 2, 6]}), "family=gaussian")
    assert lx.logit_fit(model)["Estimate"].tolist() == [3, 2]
    assert lx.avg_prob(model, "age", "up 1") == approx(3 + 2 * 4)


def test_a_hold_out_may_have_new_levels_outside_the_subpopulation():
    data = pd.DataFrame(
        {"area": ["A"] * 4 + ["B"] * 4 + ["C"] * 4, "ill": [1, 0, 0, 0, 1, 1, 1, 0] + [1, 0] * 2}
    )
    model = lx.logit_model(data, "ill ~ area", "subpop=area = A or B")
    assert dict(lx.logit_classify(model, 0.5, data).to_numpy())["Accuracy"] == approx(6 / 8)


def test_a_group_that_one_replicate_drops_has_an_estimate_but_no_error():
    data = pd.DataFrame({"site": np.repeat([1, 2, 3], 8), "x": [0, 1] * 12, "w": 1.0})
    data["ill"] = [0, 1, 1, 1, 0, 0, 0, 1] * 2 + [1, 0, 0, 1, 1, 1, 0, 0]
    for site in (1, 2, 3):
        data[f"r{site}"] = 1.5 * (data.site != site)
    model = lx.logit_model(data, "ill ~ x", "weights=w; replicates=r1:r3; replicate type=jk1")
    assert lx.avg_prob(model, "x", 1, None, "site = 1") == approx(8 / 12)
    with pytest.raises(lx.LogitError, match="covariates=fixed"):
        lx.avg_prob(model, "x", 1, "se", "site = 1")


def test_a_blank_header_is_not_the_header_that_we_would_give_it():
    rows = [[k, k % 5, k % 7, k % 3 == 0] for k in range(30)]
    assert "Column 1" in lx.logit_fit([["Column 1", "a", "b", "ill"], *rows], "ill")["Term"].tolist()
    assert lx.logit_fit([[None, "a", "b", "ill"], *rows], "ill")["Term"].tolist() == ["Intercept", "a", "b"]


def staff(**columns):
    return pd.DataFrame({**columns, "left": [1, 0, 0] * 20})


def test_a_measure_called_an_index_is_no_identifier():
    data = staff(**{"Body mass index": np.linspace(18.01, 35.07, 60)})
    assert lx.logit_fit(data, "left")["Term"].tolist() == ["Intercept", "Body mass index"]


def test_an_identifier_with_one_repeat_is_not_taken_for_an_amount():
    with pytest.raises(lx.LogitError, match="looks like an identifier"):
        lx.logit_fit(staff(**{"Employee no.": [*range(1, 60), 7]}), "left")


def test_single_precision_numbers_are_the_decimals_that_they_show():
    model = lx.logit_model(staff(dose=np.repeat(np.float32([0.1, 0.2, 0.7]), 20)), "left ~ dose")
    assert lx.prob_table(model, "dose", 0.2, "dose <= 0.2")["N"].tolist() == [40]
    assert lx.prob_by(model, "dose", [0.1, 0.7])["n"].tolist() == [40, 20, 60]
