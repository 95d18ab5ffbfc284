"""Pooled estimates agree with mice, with theory, and with the data as they were before the blanks."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from scipy.special import expit
from statsmodels.api import families

from tests.imputation.pooled import imputed, pooled
from tests.reference.frozen import FOLDER, from_r


def test_coefficients_match_mice():
    mice = from_r("imputation")
    expected, ours = (
        mice["coefficients"],
        pooled(pd.read_csv(FOLDER / "generated_blanks.csv"), mice["model"], copies=100),
    )
    estimates, errors, shares = np.array([ours[term] for term in expected["term"]]).T
    assert (estimates - expected["estimate"]) / expected["se"] == approx(0, abs=0.3)
    assert errors == approx(expected["se"], rel=0.1)
    assert shares == approx(expected["fmi"], abs=0.12)


def test_imputation_adds_no_information_to_a_two_by_two_table():
    """Woolf's SE of the observed cells is the whole truth. Donors drawn with fixed odds would give less."""
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"y": rng.integers(0, 2, 1000), "x": rng.integers(0, 2, 1000) * 1.0})
    data.loc[rng.random(1000) < 0.6, "x"] = np.nan
    woolf = np.sqrt((1 / pd.crosstab(data.y, data.x)).sum(axis=None))
    assert pooled(data, "y ~ x", copies=200)["x"][1] == approx(woolf, rel=0.06)


@pytest.mark.parametrize("options", ["", "family=gaussian"])
@pytest.mark.parametrize(
    ("ours", "theirs"), [("x:z", "x:z"), ("x^2", "I(x**2)"), ("product", "product"), ("square", "square")]
)
def test_an_interaction_or_a_curve_is_not_diluted(ours, theirs, options):
    rng, size = np.random.default_rng(1), 12_000
    z = rng.normal(size=size)
    x = 0.5 * z + rng.normal(size=size)
    data = pd.DataFrame({"x": x, "z": z, "product": x * z, "square": x * x})
    eta = 0.4 * x - 0.4 * z + 0.5 * (x * z if ours in ("x:z", "product") else x * x - 1)
    data["y"] = eta + rng.normal(size=size) if options else (rng.random(size) < expit(eta)) * 1
    whole = (smf.ols if options else smf.logit)(f"y ~ x + z + {theirs}", data).fit().params
    data.loc[rng.random(size) < expit((data.y > 0.5) + 0.3 * z - 1), ["x", "product", "square"]] = np.nan
    estimates = [one[0] for one in pooled(data, f"y ~ x + z + {ours}", options, copies=4).values()]
    assert estimates == approx(whole.to_numpy(), abs=0.05)


@pytest.mark.parametrize("family", ["ordinal", "multinomial"])
def test_each_level_of_the_outcome_keeps_its_own_mean(family):
    rng = np.random.default_rng(2)
    y = rng.integers(0, 3, 3000)
    data = pd.DataFrame({"y": y, "x": rng.normal(np.array([0, 1, 0])[y]), "z": rng.normal(size=3000)})
    data.loc[rng.random(3000) < 0.4, "x"] = np.nan
    frames = imputed(data, "y ~ x*z", f"family={family}", copies=10)
    filled = pd.Series(np.mean([frame.values["x"] for frame in frames], axis=0))
    assert filled.groupby(y).mean().to_numpy() == approx(data.x.groupby(y).mean().to_numpy(), abs=0.05)


def test_weights_that_mark_a_different_slope_are_heeded():
    rng, size = np.random.default_rng(3), 8000
    data = pd.DataFrame({"x": rng.normal(size=size), "wt": rng.choice([1, 9], size, p=[0.8, 0.2])})
    data["y"] = (rng.random(size) < expit(data.x * (data.wt == 9))) * 1
    whole = smf.glm("y ~ x", data, family=families.Binomial(), freq_weights=data.wt).fit().params["x"]
    data.loc[rng.random(size) < 0.4, "x"] = np.nan
    assert pooled(data, "y ~ x", "weights=wt", copies=10)["x"][0] == approx(whole, abs=0.08)
