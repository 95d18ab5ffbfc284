"""Row order, units and reference levels never change a probability."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import logit_xl as lx
from tests.reference.frozen import people
from tests.reference.tables import average

COLUMNS = ["ill", "age", "income", "sex", "region", "wt", "copies", "village", "stratum", "unit"]
MODELS = st.sampled_from(
    [
        "ill ~ age + income + region",
        "ill ~ age*region + income + income^2",
        "ill ~ spline(age, 3) + income*sex + region",
    ]
)
OPTIONS = st.sampled_from(
    [
        "",
        "link=probit",
        "counts=copies",
        "cluster=village",
        "weights=wt; strata=stratum; psu=unit",
        "method=firth",
    ]
)
few = settings(max_examples=20)


def answers(data, model, options, age=60):
    fitted = lx.logit_model(data, model, options)
    return np.concatenate([average(fitted, "age", age), average(fitted, "region", "South")])


@few
@given(MODELS, OPTIONS, st.integers(0, 2**32 - 1))
def test_row_and_column_order(model, options, seed):
    data = people(*COLUMNS)
    shuffled = data.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    assert answers(shuffled, model, options) == approx(answers(data, model, options), rel=1e-6)


@few
@given(MODELS, OPTIONS, st.integers(-12, 12), st.sampled_from([0, 1950, -45_000, 1.7e9]))
def test_units(model, options, power, shift):
    data = people(*COLUMNS)
    converted = data.assign(income=data["income"] * 10.0**power, age=data["age"] + shift)
    assert answers(converted, model, options, 60 + shift) == approx(answers(data, model, options), rel=1e-6)


@few
@given(MODELS, OPTIONS, st.sampled_from(["North", "South", "West"]))
def test_reference_level(model, options, level):
    data = people(*COLUMNS)
    assert answers(data, model, f"reference(region)={level}; {options}") == approx(
        answers(data, model, options), rel=1e-6
    )


@pytest.mark.parametrize("powers", ["year^2", "year^2 + year^3", "year2"])
def test_a_year_beside_its_square(powers):
    data = people("ill", "age", "income").assign(year=lambda d: 2015 + d["age"] // 10)
    since = data.assign(year=data["year"] - 2020)
    model = f"ill ~ year + {powers} + income + income^2"
    raw, centred = (lx.logit_model(each.assign(year2=each["year"] ** 2), model) for each in (data, since))
    assert average(raw, "year", 2022) == approx(average(centred, "year", 2), rel=1e-6)
