"""The conditional logit against R's clogit and against algebra, and what it refuses."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import logit_xl as lx
from logit_xl import limits
from logit_xl.errors import LogitError
from logit_xl.estimands.coefficients import standard_errors
from logit_xl.scenarios.prediction import predict_rows
from tests.reference.frozen import FOLDER, from_r
from tests.reference.tables import close, labelled, numbers

pytestmark = pytest.mark.filterwarnings("error")
CASES = from_r("matched")
SETS = pd.read_csv(FOLDER / "generated_sets.csv")


def fitted(data, model, name="set"):
    return lx.logit_model(data, model, f"matched={name}").fit


def labels(fit, places):
    return [fit.specification.regressors[j].label for j in places]


def pairs(both=0, case_only=0, control_only=0, neither=0):
    """Matched pairs, by which of the two was exposed."""
    exposed = np.repeat([[1, 1], [1, 0], [0, 1], [0, 0]], [both, case_only, control_only, neither], axis=0)
    rows = np.arange(exposed.size)
    return pd.DataFrame({"set": rows // 2, "ill": 1 - rows % 2, "exposed": exposed.ravel()})


@pytest.fixture(scope="module", params=CASES)
def case(request):
    return CASES[request.param]


@pytest.fixture(scope="module")
def model(case):
    return lx.logit_model(SETS, case["model"], f"matched={case['matched']}")


def test_the_coefficients(case, model):
    table, expected = labelled(lx.logit_fit(model)), numbers(case["coefficients"])
    assert list(table.index[table["Estimate"] == "redundant"]) == case["redundant"]
    table = table[table["Estimate"] != "redundant"]
    assert list(table.index) == case["terms"]
    assert numbers(table[["Estimate", "SE", "p"]]) == close(expected[:, [0, 1, 4]], 1e-5)
    assert numbers(table[["Lower 95%", "Upper 95%"]]) == close(np.exp(expected[:, 2:4]))
    assert f"{case['rows']} rows used, in {case['sets']} sets" in table.attrs["notes"][1]


def test_the_statistics(case, model):
    table = labelled(lx.logit_stats(model))
    full, null = -2 * case["log_likelihood"], -2 * case["null_log_likelihood"]
    assert numbers(table.loc[["-2 log L", "AIC"], ["Value", "Intercept only"]]) == close(
        np.array([[full, null], [case["aic"], null]])
    )
    tests = table.loc[["Likelihood-ratio test", "Score test", "Wald test"], ["Value", "df", "p"]]
    assert numbers(tests) == close(numbers([case["ratio"], case["score"], case["wald"]]), 1e-5)
    assert list(table.loc[["Events", "McFadden R²"], "Value"]) == close([case["events"], 1 - full / null])
    assert "no probabilities" in table.loc["AUC", "Note"]


def test_each_terms_tests(case, model):
    table = labelled(lx.logit_test(model))
    for term, tests in case["tests"].items():
        found = table.loc[term, ["Chi-square", "df", "p", "LR chi-square", "df", "LR p"]]
        assert numbers(found) == close([*tests["wald"], *tests["ratio"]], 1e-5)


def test_nested_models_are_compared_by_their_likelihoods():
    data = pairs(7, 30, 12, 20)
    models = (lx.logit_model(data, f"ill ~ {terms}", "matched=set") for terms in ("1", "exposed"))
    expected = 2 * (30 * np.log(30 / 21) + 12 * np.log(12 / 21))
    assert labelled(lx.logit_compare(*models)).loc["LR chi-square", "Model 2"] == close(expected)


def test_the_findings_are_odds_ratios():
    data = pairs(7, 30, 12, 20).assign(age=lambda rows: 20 + rows["set"])
    findings = labelled(lx.logit_explain(lx.logit_model(data, "ill", "matched=set")))["Text"]
    lower, upper = 2.5 * np.exp(np.array([-1.96, 1.96]) * (1 / 30 + 1 / 12) ** 0.5)
    assert "2.50 times" in findings["exposed"] and f"{lower:.2f} to {upper:.2f}" in findings["exposed"]
    assert "does not vary within the sets" in findings["age"]


def test_pairs_give_the_ratio_of_the_discordant():
    fit = fitted(pairs(7, 30, 12, 20), "ill ~ exposed")
    assert [fit.estimates[1], standard_errors(fit)[1]] == close([np.log(30 / 12), (1 / 30 + 1 / 12) ** 0.5])


def test_units_origin_and_row_order_do_not_matter():
    moved = SETS.assign(
        dose=SETS["dose"] * 1e-6 + SETS["clinic"].str[1:].astype(int), income=SETS["income"] + 1e9
    )
    fit = fitted(moved.sample(frac=1, random_state=0), CASES["n:m"]["model"], "clinic")
    found = np.array([fit.estimates[1:], standard_errors(fit)[1:]]) * [1e-6, 1, 1, 1, 1]
    assert np.transpose(found) == close(numbers(CASES["n:m"]["coefficients"])[:, :2])


def test_a_term_that_the_others_fix_within_sets_is_redundant():
    fit = fitted(SETS, "quartet_case ~ dose + onset + smoker", "quartet")  # onset = age - dose
    assert labels(fit, fit.redundant) == ["Intercept", "onset"]
    assert fit.null_direction[1:] / fit.null_direction[1] == close([1, 1, 0])


def test_only_matching_variables_leave_the_null_model():
    fit = fitted(SETS, "quartet_case ~ age", "quartet")
    assert (fit.rank, fit.log_likelihood) == (0, close(-120 * np.log(4)))


def test_sets_without_a_case_or_a_control_are_left_out():
    data = pairs(2, 5, 3, 2)
    data.loc[[0, 23], "ill"] = [0, 1]
    (left_out,) = fitted(data, "ill ~ exposed").sample.left_out
    assert left_out.rows.tolist() == [0, 1, 22, 23]
    assert str(left_out) == 'the set in "set" has no case or no control'
    with pytest.raises(LogitError, match='No set in column "set" has both a case'):
        fitted(data.assign(set=range(24)), "ill ~ exposed")


def test_separation_within_sets_names_only_its_columns():
    data = pairs(10, 6, 0, 24).assign(noise=np.random.default_rng(0).normal(size=80))
    with pytest.raises(LogitError, match='Separation: "exposed" tells cases from their controls in 6 sets'):
        fitted(data, "ill ~ noise + exposed")
    data["other"] = data["ill"] * 0.1 - data["noise"] + data["set"]
    with pytest.raises(LogitError, match=r'"noise" and "other" together tell .* in 40 sets'):
        fitted(data, "ill ~ noise + other")


def test_a_wild_value_is_not_separation():
    data = pairs(0, 30, 12, 1)
    data.loc[84, "exposed"] = 10**7
    assert fitted(data, "ill ~ exposed").estimates[1] == close(np.log(30 / 12))


def test_the_largest_set_is_fitted_and_a_larger_one_refused():
    rows = np.arange(limits.MATCHED_SET + 1)
    data = pd.DataFrame({"set": 1, "ill": rows % 50 == 0, "exposed": rows % 3 == 0}) * 1
    assert fitted(data[:-1], "ill ~ exposed").sets == 1
    with pytest.raises(LogitError, match='Too many rows in one set of "set": 501'):
        fitted(data, "ill ~ exposed")


def test_no_route_gives_a_probability():
    fit = fitted(pairs(7, 30, 12, 20), "ill ~ exposed")
    for ask in (lambda: fit.fitted_means, lambda: predict_rows(fit, {"exposed": np.ones(1)}, 1)):
        with pytest.raises(LogitError, match="no probabilities"):
            ask()


def test_statsmodels_loads_only_when_needed_and_leaves_warnings_alone():
    code = """
import sys, warnings, numpy as np, pandas as pd, logit_xl as lx
data = pd.read_csv(sys.argv[1])
lx.logit_model(data, "ill ~ dose", "cluster=clinic")
assert "statsmodels" not in sys.modules
filters = list(warnings.filters)
lx.logit_model(data, "ill ~ dose", "cluster=clinic; family=poisson; correlation=exchangeable")
lx.logit_model(data, "ill ~ dose", "matched=clinic")
assert "statsmodels" in sys.modules and warnings.filters == filters
"""
    run = subprocess.run([sys.executable, "-c", code, FOLDER / "generated_sets.csv"], capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"")
