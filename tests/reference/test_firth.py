"""Firth's fit against brglm2, and its profile limits against a direct search in R."""

import numpy as np
import pandas as pd
import pytest

import logit_xl as lx
from tests.reference.frozen import from_r, people
from tests.reference.tables import close, coefficients, labelled, limits, numbers

CASES = from_r("firth")


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_estimates_profile_limits_and_penalised_tests(case):
    table = labelled(lx.logit_fit(people(), case["model"], case["options"])).loc[case["terms"]]
    expected = numbers(case["coefficients"])
    assert numbers(table[["Estimate", "SE"]]) == close(expected[:, :2])
    assert numbers(table[limits(case["level"])])[1:] == close(np.exp(expected[1:, 2:4]), 1e-5)
    assert numbers(table["p"]) == close(expected[:, 4], 1e-5, absolute=0)
    assert numbers(table["Wald chi-square"]) == close((expected[:, 0] / expected[:, 1]) ** 2)
    assert numbers(table["Odds ratio"])[1:] == close(np.exp(expected[1:, 0]))
    data = people("age", "copies")
    ages = data["age"].repeat(data["copies"] if "counts" in case["options"] else 1)
    slope = expected[case["terms"].index("age"), 0]
    assert table.loc["age", "Standardized"] == pytest.approx(slope * ages.std() * np.sqrt(3) / np.pi)


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_probabilities_use_the_refitted_intercept(case):
    model = lx.logit_model(people(), case["model"], case["options"])
    assert lx.avg_prob(model, "age", 60) == pytest.approx(case["at_60"], rel=1e-6)


def test_fitted_probabilities_average_to_the_event_rate():
    case, data = CASES["separated"], people()
    fitted = numbers(lx.logit_predict(lx.logit_model(data, case["model"], case["options"]))).ravel()
    assert fitted[:5] == close(case["fitted"])
    assert fitted.mean() == pytest.approx(data["rare"].mean(), rel=1e-8)


def test_a_two_by_two_table_gains_a_half_in_each_cell():
    data = pd.DataFrame({"y": [0, 1, 0], "x": [0, 0, 1], "n": [12, 5, 9]})
    slope = coefficients(lx.logit_model(data, "y ~ x", "method=firth; counts=n"))[1, 0]
    assert slope == pytest.approx(np.log((0.5 / 9.5) / (5.5 / 12.5)), rel=1e-7)


def test_a_climb_from_far_out_does_not_stop_the_others():
    """The shuttle's O-rings before Challenger, as in Maindonald and Braun's DAAG."""
    heat = [53, 57, 58, 63, 66, 67, 67, 67, 68, 69, 70, 70, 70, 70, 72, 73, 75, 75, 76, 76, 78, 79, 81]
    erosion, blowby = np.zeros((2, 23))
    erosion[[0, 1, 2, 3, 10, 12]], blowby[[0, 17]] = [3, 1, 1, 1, 1, 1], 1
    total = erosion.copy()
    total[[0, 17]] = 5, 1
    data = pd.DataFrame({"blowby": blowby, "heat": heat, "erosion": erosion, "total": total})
    x = np.column_stack([np.ones(23), heat, erosion, total])
    mean = 1 / (1 + np.exp(-x @ coefficients(lx.logit_model(data, "blowby ~ .", "method=firth"))[:, 0]))
    variance = mean * (1 - mean)
    leverage = variance * np.diag(x @ np.linalg.solve(x.T * variance @ x, x.T))
    assert (blowby - mean + leverage * (0.5 - mean)) @ x == pytest.approx(0, abs=1e-6)


def test_many_levels_of_one_or_two_rows_each_gain_a_half():
    sizes = np.resize([1, 2, 1, 9], 60)
    events = np.minimum(np.arange(60) % 3, sizes)
    y = np.concatenate([np.arange(size) < some for size, some in zip(sizes, events, strict=True)]) * 1
    data = pd.DataFrame({"y": y, "site": np.repeat([f"s{k:02}" for k in range(60)], sizes)})
    table = lx.logit_fit(data, "y ~ site", "method=firth")
    log_odds = np.log((events + 0.5) / (sizes - events + 0.5))
    assert numbers(table["Estimate"])[1:] == pytest.approx(log_odds[1:] - log_odds[0], abs=1e-7)
    assert np.isfinite(numbers(table[limits(95)])[1:]).all()
