"""Headers that hold the grammar's own signs."""

import numpy as np
import pytest

import logit_xl as lx
from tests.cells.sheets import assert_fits_as, assert_refused, clean

SIGNS = ["Employee-ID", "ID + suffix", "ID ~ ward", "Ward:ID", "ID [old]", "ID (new)", "[ID]", "a - ID]"]


@pytest.mark.parametrize("name", SIGNS)
@pytest.mark.parametrize("model", ["ill ~ . - [{}]", "ill ~ . - {}", "ill ~ . - (spare + [{}])"])
def test_a_column_that_is_taken_out_is_never_checked(name, model):
    data = clean().assign(**{name: np.arange(len(clean())) // 2})
    assert_refused("identifier", by=lambda: lx.logit_model(data, "ill ~ ."))
    assert_fits_as(clean(), data.assign(spare=1) if "spare" in model else data, model.format(name))


@pytest.mark.parametrize("name", SIGNS)
def test_such_a_header_can_be_an_outcome_or_a_predictor(name):
    for old in ("ill", "age"):
        model = "ill ~ age + income + sex + region".replace(old, f"[{name}]")
        assert_fits_as(clean(), clean().rename(columns={old: name}), model)


@pytest.mark.parametrize("model", ["ill ~ . - [age-ID]", "ill ~ . - ID:age"])
def test_only_the_column_that_is_taken_out_escapes_the_check(model):
    data = clean().assign(ID=np.arange(len(clean())) // 2, **{"age-ID": np.arange(len(clean()))})
    assert_refused('"ID" looks like an identifier', by=lambda: lx.logit_model(data, model))
