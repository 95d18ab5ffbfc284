"""What a specification learned from its rows applies unchanged to other rows."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy.interpolate import CubicSpline

import logit_xl as lx
from logit_xl.errors import LogitError
from logit_xl.fitting.estimate import fit_frame

MODEL = "ill ~ spline(age, 3) + ward"


@pytest.fixture(scope="module")
def patients():
    random = np.random.default_rng(1)
    age, ward = random.uniform(20, 80, 400), random.choice(["east", "north", "south", "west"], 400)
    return pd.DataFrame({"ill": (random.random(400) < age / 120) * 1, "age": age, "ward": ward})


def refitted(first, rows):
    """The first model's specification on these rows, which alone would give other knots and codes."""
    frame = first.specification.frame(lx.logit_model(rows, "ill ~ age + ward").fit.sample)
    return fit_frame(first.formula, frame, first.options)


def test_a_resample_keeps_the_knots_levels_and_reference(patients):
    first = lx.logit_model(patients, MODEL, "reference(ward)=south").fit
    rows = patients[patients.ward != "east"].sample(300, replace=True, weights="age", random_state=0)
    again = refitted(first, rows)
    knots = np.quantile(patients.age, [0, 1 / 3, 2 / 3, 1])
    splines = CubicSpline(knots, np.eye(4), bc_type="natural")(rows.age)
    columns = np.column_stack([splines, rows.ward == "north", rows.ward == "west"])
    expected = sm.Logit(rows.ill.to_numpy(), columns).fit(disp=False)
    labels = [regressor.label for regressor in again.specification.regressors]
    assert labels[-3:] == ["ward = east", "ward = north", "ward = west"]
    assert again.redundant == (labels.index("ward = east"),)
    assert again.estimates[-2:] == approx(expected.params[-2:])
    assert again.fitted_means == approx(expected.predict())


def test_a_level_that_was_not_learned_is_refused(patients):
    first = lx.logit_model(patients[patients.ward != "east"], MODEL).fit
    with pytest.raises(LogitError, match='"east", a level that the model has not seen'):
        refitted(first, patients)
