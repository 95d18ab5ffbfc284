"""Inputs that once gave a wrong number or a crash."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

import logit_xl as lx
from logit_xl import examples
from logit_xl.formulas.alone import evaluate_alone
from tests.reference.tables import close, labelled, limits, numbers, words

CHD = pd.read_csv(examples.path("chd"))


@pytest.mark.parametrize("far", [-200, -300, -400, -1000])
def test_a_comparison_with_a_probability_that_is_next_to_nothing(far):
    """The difference is then the other probability, and the log of the ratio is nearly linear in β."""
    table = labelled(lx.prob_diff(lx.logit_model(CHD, "chd ~ age"), "age", far, 50))
    fit = smf.logit("chd ~ age", CHD).fit(disp=False, tol=1e-12)
    at_50 = fit.get_prediction(pd.DataFrame({"age": [50]}))
    assert numbers(table.loc["Risk difference", limits()]) == close(at_50.conf_int()[0], 1e-5)
    gradient = (1 - at_50.predicted[0]) * np.array([1, 50]) - [1, far]
    se, ratio = table.loc["Risk ratio", ["SE", "Estimate"]]
    assert se / ratio == approx(np.sqrt(gradient @ fit.cov_params() @ gradient), rel=1e-6)


def test_a_maximum_that_is_level_with_the_boundary_is_reported_as_on_it():
    """The score is zero at μ = (2 + x) / 6, which is zero for one row."""
    data = pd.DataFrame({"y": [0, 1, 0, 0, 1, 1, 0, 1, 0], "x": [0, 1, 3, -2, 1, 1, 1, 0, 1]})
    table = lx.logit_fit(data, "y ~ x", "family=poisson; link=identity")
    assert numbers(table["Estimate"]) == close([2 / 6, 1 / 6])
    assert table["SE"].isna().all() and "boundary" in words(table)


def test_a_table_of_a_model_with_no_predictors_is_refused():
    with pytest.raises(lx.LogitError, match="no predictors"):
        lx.prob_table(lx.logit_model(CHD, "chd ~ 1"))


@pytest.mark.parametrize("formula", ["0=1E999", '1E999&""', "1^1E999"])
def test_a_typed_number_too_large_for_a_cell_is_refused(formula):
    with pytest.raises(lx.LogitError):
        evaluate_alone(formula, None)
