"""GEE against R's geeglm and against algebra, and what it refuses."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import logit_xl as lx
from logit_xl.errors import LogitError
from logit_xl.estimands.coefficients import standard_errors
from logit_xl.fitting import correlated
from logit_xl.fitting.correlated import fit_correlated
from logit_xl.fitting.evidence import evidence_for
from logit_xl.scenarios.averaging import average
from logit_xl.scenarios.prediction import predict_rows
from logit_xl.scenarios.scenario import change_of, group_of
from tests.reference.frozen import FOLDER, from_r
from tests.reference.tables import close, labelled, numbers

pytestmark = pytest.mark.filterwarnings("error")
CASES = from_r("correlated")
VISITS = pd.read_csv(FOLDER / "generated_visits.csv")


def fitted(data, model, options="cluster=clinic"):
    return lx.logit_model(data, model, f"{options}; correlation=exchangeable").fit


def averages(fit, name, *values):
    scenarios = [((name, change_of(fit.variables[name], value)[1]),) for value in values]
    return average(fit, scenarios, group_of(fit, None))


@pytest.fixture(params=CASES)
def case(request):
    return CASES[request.param]


def test_estimates_and_fitted_means(case):
    fit = fitted(VISITS, case["model"], case["options"])
    estimate, se, *_ = numbers(case["coefficients"]).T
    assert fit.estimates == close(estimate, 1e-5)
    assert standard_errors(fit) == close(se, 1e-5)
    assert fit.correlation == close(case["correlation"], 1e-5)
    assert fit.degrees_of_freedom == case["clusters"] - 1
    assert fit.fitted_means[:5] == close(case["fitted"], 1e-5)
    assert predict_rows(fit, fit.frame.values, len(VISITS))[1][:5] == close(case["fitted"], 1e-5)


@pytest.mark.parametrize("covariates", ["sampled", "fixed"])
def test_averages_and_differences(case, covariates):
    fit = fitted(VISITS, case["model"], f"{case['options']}; covariates={covariates}")
    for one in case["averages"]:
        found = averages(fit, one["var"], one["value"])
        assert [*found.mean, *found.se] == close(one[covariates], 1e-5)
    for one in case["differences"]:
        found = averages(fit, one["var"], one["from"], one["to"])
        assert [*np.diff(found.mean), found.se_from_first[1]] == close(one[covariates], 1e-5)


def test_the_functions_give_these_and_no_likelihood(case):
    model = lx.logit_model(VISITS, case["model"], f"{case['options']}; correlation=exchangeable")
    assert numbers(lx.logit_fit(model)[["Estimate", "SE"]]) == close(
        numbers(case["coefficients"])[:, :2], 1e-5
    )
    for one in case["averages"]:
        found = [lx.avg_prob(model, one["var"], one["value"], show) for show in ("estimate", "se")]
        assert found == close(one["sampled"], 1e-5)
    statistics = labelled(lx.logit_stats(model))["Value"]
    assert statistics["Wald test"] == close(case["wald"][0], 1e-5)
    assert statistics.filter(regex="log L|AIC|McFadden").isna().all()
    assert f"correlation of {case['correlation']:.3f}" in " ".join(lx.logit_notes(model)["Note"])


def test_units_and_redundant_terms_do_not_matter():
    moved = VISITS.assign(
        score=VISITS["score"] * 1e9, age=VISITS["age"] * 1e-6 + 5, twice=2 * VISITS["treated"]
    )
    case = CASES["linear"]
    fit = fitted(moved, f"{case['model']} + twice", case["options"])
    assert fit.redundant == (6,)
    found = np.array([fit.estimates, standard_errors(fit)])[:, 1:6] * [1e-6, 1, 1, 1, 1] / 1e9
    assert np.transpose(found) == close(numbers(case["coefficients"])[1:, :2], 1e-5)


def test_equal_clusters_with_nothing_varying_inside_give_the_ordinary_fit():
    data = VISITS.groupby("clinic").filter(lambda rows: len(rows) >= 4).groupby("clinic").head(4)
    ordinary = lx.logit_model(data[data["clinic"] < "C30"], "ill ~ treated", "cluster=clinic").fit
    fit = fit_correlated(ordinary)
    assert fit.estimates == close(ordinary.estimates)
    assert standard_errors(fit) == close(standard_errors(ordinary))
    for ours, theirs in zip(evidence_for(fit, np.eye(2)), evidence_for(ordinary, np.eye(2)), strict=True):
        assert ours.reach(0.95) == close(theirs.reach(0.95))


def test_a_refit_without_errors_has_none():
    ordinary = lx.logit_model(VISITS, CASES["logit"]["model"], "cluster=clinic").fit
    fit = fit_correlated(replace(ordinary, covariance=None))
    assert fit.covariance is None
    assert fit.correlation == close(CASES["logit"]["correlation"], 1e-5)


@pytest.mark.parametrize(
    ("changes", "model", "options", "cause"),
    [
        ({"clinic": range(len(VISITS))}, "ill ~ age", "", "has one row"),
        ({"ill": VISITS["ill"] * (VISITS["region"] != "South")}, "ill ~ region", "", 'Separation: "region"'),
        ({"ill": VISITS["ill"] | (VISITS["age"] > 55)}, "ill ~ age", "link=log", "reaches 0 or 1"),
        ({"wt": VISITS["treated"] + 1}, "ill ~ age", "weights=wt", "together with weights"),
    ],
)
def test_refusals(changes, model, options, cause):
    with pytest.raises(LogitError, match=cause):
        fitted(VISITS.assign(**changes), model, f"cluster=clinic; {options}")


def test_clusters_that_never_vary_inside_are_refused():
    data = pd.DataFrame({"clinic": np.arange(90) // 3, "ill": np.arange(90) // 3 % 2})
    with pytest.raises(LogitError, match="comes out at 1,"):
        fitted(data, "ill ~ 1")


def test_a_correlation_too_negative_for_the_largest_cluster_is_held_at_zero():
    data = pd.DataFrame({"clinic": [*np.arange(80) // 2, *[40] * 5], "ill": [*[0, 1] * 40, 1, 1, 1, 1, 0]})
    fit = fitted(data, "ill ~ 1")
    assert (fit.held_at_zero, fit.correlation, fit.estimates[0]) == (True, 0, close(np.log(44 / 41)))
    ordinary = lx.logit_model(data, "ill ~ 1", "cluster=clinic").fit
    assert standard_errors(fit) == close(standard_errors(ordinary))


def test_a_negative_correlation_stands_in_equal_clusters():
    data = pd.DataFrame({"clinic": np.arange(80) // 2, "ill": [*[0, 1] * 36, *[0, 0, 1, 1] * 2]})
    fit = fitted(data, "ill ~ 1")
    assert (fit.held_at_zero, fit.correlation) == (False, close((4 - 36) / 40))


@pytest.mark.parametrize("factor", [1, np.nan])
def test_coefficients_that_do_not_solve_the_equations_are_refused(monkeypatch, factor):
    monkeypatch.setattr(correlated, "exchangeable_gee", lambda *given: given[-1] * factor)
    with pytest.raises(LogitError, match="did not converge"):
        fitted(VISITS, "ill ~ age")
