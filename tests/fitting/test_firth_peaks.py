"""Beside a far outlier the penalised likelihood has two peaks."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, log_expit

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
