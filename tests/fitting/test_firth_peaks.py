"""Beside a far outlier, or under separation, the penalised likelihood has several peaks."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit, log_expit
from scipy.stats import chi2

import logit_xl as lx


@pytest.mark.parametrize("outlier", [30, 100, 1000])
def test_no_point_of_a_grid_is_higher_than_the_fit(outlier):
    x = np.append(np.repeat([-1.0, 0, 1], 10), outlier)
    y = np.array([*[1] * 2, *[0] * 8, *[1] * 5, *[0] * 5, *[1] * 8, *[0] * 2, 1])
    design = np.column_stack([np.ones(len(x)), x])

    def penalised(*coefficients):
        eta = design @ coefficients
        information = (design.T * (expit(eta) * expit(-eta))) @ design
        return log_expit((2 * y - 1) * eta).sum() + np.linalg.slogdet(information)[1] / 2

    found = lx.logit_fit(pd.DataFrame({"x": x, "y": y}), "y", "method=firth")["Estimate"]
    grid = [penalised(a, b) for a in np.linspace(-0.3, 0.3, 13) for b in np.geomspace(1e-4, 3, 200)]
    assert penalised(*found) >= max(grid)


@pytest.mark.parametrize("seed", [18, 39, 45, 50])
def test_separated_skewed_rows_reach_the_highest_peak_in_any_order(seed):
    random = np.random.default_rng(seed)
    size = random.lognormal(0, 1.5, 25)
    a, b, x = ((size * random.lognormal(0, 0.3, 25)).round(3) for _ in range(3))
    y = (size > np.quantile(size, 0.7)) * 1
    axes, triangle = np.linalg.qr(np.column_stack([np.ones(25), a, b, x, x**2, x**3]))

    def loss(at):
        eta = axes @ at
        root = np.linalg.qr(axes * np.sqrt(expit(eta) * expit(-eta))[:, None], mode="r")
        return -log_expit((2 * y - 1) * eta).sum() - np.log(np.abs(np.diag(root)) + 1e-300).sum()

    starts = [axes.T @ (x - np.quantile(x, 0.7)) * slope for slope in np.geomspace(0.01, 3, 8)]
    least = min(minimize(loss, start).fun for start in starts)
    for shift in range(4):
        data = pd.DataFrame({"a": a, "b": b, "x": x, "y": y}).iloc[np.roll(np.arange(25), shift)]
        fit = lx.logit_model(data, "y ~ a + b + x + x^2 + x^3", "method=firth").fit
        assert loss(triangle @ fit.estimates) <= least + 1e-6


@pytest.mark.parametrize("seed", [0, 1, 5, 7])
def test_tests_and_limits_follow_the_highest_peak_with_a_coefficient_held(seed):
    random = np.random.default_rng(seed)
    x = random.lognormal(0, 1, (20, 3)).round(2)
    y = (x[:, 0] - x[:, 1] > 0.5) * 1
    design = np.column_stack([np.ones(20), x])

    def loss(at):
        eta = design @ at
        root = np.linalg.qr(design * np.sqrt(expit(eta) * expit(-eta))[:, None], mode="r")
        return -log_expit((2 * y - 1) * eta).sum() - np.log(np.abs(np.diag(root)) + 1e-300).sum()

    table = lx.logit_fit(pd.DataFrame(x, columns=[*"abc"]).assign(y=y), "y", "method=firth")
    least = loss(table["Estimate"].to_numpy())

    def statistic(value):
        starts = random.normal(size=(25, 3)) * random.lognormal(0.5, 1, (25, 1))
        return 2 * (min(minimize(lambda rest: loss(np.append(rest, value)), s).fun for s in starts) - least)

    row = table.iloc[3]
    assert statistic(0) >= chi2.isf(row["p"], 1) - 1e-4
    for limit in np.log([row["Lower 95%"], row["Upper 95%"]]):
        assert statistic(limit) >= chi2.isf(0.05, 1) - 1e-4
