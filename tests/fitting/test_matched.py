"""The conditional logit against R's clogit and against algebra, and what it refuses."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import logit_xl as lx
from logit_xl.errors import LogitError
from logit_xl.estimands.coefficients import coefficient_tests, standard_errors
from logit_xl.estimands.joint_tests import joint_wald
from logit_xl.fitting import matched
from logit_xl.fitting.matched import fit_matched, informative_sets
from logit_xl.scenarios.prediction import predict_rows
from logit_xl.terms.choosing import choose_formula
from logit_xl.terms.sample import draw_sample
from logit_xl.terms.specification import learn
from tests.reference.frozen import FOLDER, from_r
from tests.reference.tables import close, numbers

pytestmark = pytest.mark.filterwarnings("error")
CASES = from_r("matched")
SETS = pd.read_csv(FOLDER / "generated_sets.csv")


def fitted(data, model, name="set"):
    plain = lx.logit_model(data, f"{model.split('~')[0]} ~ 1").fit
    formula, _ = choose_formula(model, plain.sample.table, plain.options)
    sample = informative_sets(draw_sample(plain.sample.table, formula, plain.options), name)
    return fit_matched(formula, learn(formula, sample, plain.options), plain.options, name)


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
def fit(case):
    return fitted(SETS, case["model"], case["matched"])


def test_estimates_and_limits(case, fit):
    slopes = [j for j in range(len(fit.estimates)) if j not in fit.redundant]
    assert labels(fit, slopes) == case["terms"]
    assert labels(fit, fit.redundant) == ["Intercept", *case["redundant"]]
    estimate, se, _, _, p = numbers(case["coefficients"]).T
    assert fit.estimates[slopes] == close(estimate)
    assert standard_errors(fit)[slopes] == close(se)
    assert [test.p for test in coefficient_tests(fit, np.eye(len(fit.estimates))[slopes])] == close(p, 1e-5)
    assert fit.estimates[0] == 0 and np.isnan(standard_errors(fit)[0])
    assert joint_wald(fit, slopes).value == close(case["wald"][0])


def test_likelihoods_and_counts(case, fit):
    assert (fit.sample.rows_used, fit.sets, fit.rank) == (case["rows"], case["sets"], len(case["terms"]))
    assert fit.log_likelihood == close(case["log_likelihood"], 1e-9)
    assert fit.null_log_likelihood == close(case["null_log_likelihood"], 1e-9)
    _, score, information = fit.likelihood(fit.likelihood.null_coefficients())
    assert score @ np.linalg.solve(information, score) == close(case["score"][0])


def test_refits_with_fewer_terms(case, fit):
    def log_likelihood(is_kept):
        kept = tuple(one for one in fit.specification.regressors if one.term < 0 or is_kept(one.term))
        frame = replace(fit.frame, specification=replace(fit.specification, regressors=kept))
        return fit_matched(fit.formula, frame, fit.options, case["matched"], errors=False).log_likelihood

    last = len(fit.specification.terms) - 1
    expected = list(case["tests"].values())[-1]["ratio"][0]
    assert 2 * (fit.log_likelihood - log_likelihood(lambda term: term != last)) == close(expected)
    assert log_likelihood(lambda term: False) == close(case["null_log_likelihood"], 1e-9)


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
    rows = np.arange(matched.MOST_IN_A_SET + 1)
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
from logit_xl.fitting import correlated, matched
fit = lx.logit_model(pd.read_csv(sys.argv[1]), "ill ~ dose", "cluster=clinic; link=log; family=poisson").fit
assert "statsmodels" not in sys.modules
filters = list(warnings.filters)
correlated.fit_correlated(fit)
matched.fit_matched(fit.formula, fit.frame, fit.options, "clinic")
assert "statsmodels" in sys.modules and warnings.filters == filters
"""
    run = subprocess.run([sys.executable, "-c", code, FOLDER / "generated_sets.csv"], capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"")
