"""The links, and the paths that only large data take, on generated rows."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx

import logit_xl as lx
from logit_xl.fitting.links import LINKS

THEIRS = {"logit": "Logit", "probit": "Probit", "cloglog": "CLogLog", "log": "Log", "identity": "Identity"}


@pytest.mark.parametrize("name", LINKS)
def test_links(name):
    ours, theirs, eta = LINKS[name], getattr(sm.families.links, THEIRS[name])(), np.linspace(-3, 1.5, 10)
    mean = ours.mean(eta)
    assert mean == approx(theirs.inverse(eta))
    assert ours.complement(eta) == approx(1 - mean)
    assert ours.of(mean) == approx(eta)
    assert ours.slope(eta, mean) == approx(theirs.inverse_deriv(eta))
    assert ours.slope(eta, mean) * ours.bend(eta, mean) == approx(theirs.inverse_deriv2(eta))


def test_a_tail_that_one_minus_the_mean_would_lose():
    assert LINKS["cloglog"].complement(np.array([5.0])) == approx(np.exp(-np.exp(5)), rel=1e-12, abs=0)


@pytest.fixture(scope="module")
def large():
    """Enough rows for blocks and a warm start, with a dummy so rare that a sample of them misses it."""
    random = np.random.default_rng(7)
    data = pd.DataFrame(random.normal(size=(150_000, 7))).add_prefix("x")
    data["rare"] = data.index.isin(range(1, 50, 9)) * 1.0
    data["y"] = (random.random(len(data)) < 1 / (1 + np.exp(1 - data["x0"] + data["x1"] / 2))) * 1.0
    data.loc[data["rare"] == 1, "y"] = [0, 1] * 3
    return data


@pytest.mark.parametrize("columns", [8, 7, 2])
def test_a_large_fit_and_its_average(large, columns):
    design = sm.add_constant(large.iloc[:, :columns])
    theirs = sm.Logit(large["y"], design).fit(disp=0, tol=1e-12)
    model = lx.logit_model(large[[*design.columns[1:], "y"]], "y")
    table = lx.logit_fit(model)
    assert table["Estimate"].to_numpy() == approx(theirs.params.to_numpy(), rel=1e-8)
    assert table["SE"].to_numpy() == approx(theirs.bse.to_numpy(), rel=1e-7)

    moved = design.assign(x0=1.5)
    risks = theirs.predict(moved)
    gradient = moved.mul(risks * (1 - risks), axis=0).mean()
    assert lx.avg_prob(model, "x0", 1.5) == approx(risks.mean(), rel=1e-8)
    assert lx.avg_prob(model, "x0", 1.5, "se") == approx(
        np.sqrt(gradient @ theirs.cov_params() @ gradient), rel=1e-7
    )


def test_rows_whose_first_text_comes_late_read_as_the_frame_does(large):
    data = large[["x0", "y"]].head(2000)
    rows = [list(data.columns), *data.to_numpy().tolist()]
    rows[1500][0], rows[900][0] = repr(rows[1500][0]), None
    theirs = sm.Logit(data["y"].drop(899), sm.add_constant(data["x0"].drop(899))).fit(disp=0)
    assert lx.logit_fit(rows)["Estimate"].to_numpy() == approx(theirs.params.to_numpy())
