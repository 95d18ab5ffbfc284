"""A clean generated sheet, and ways to spoil it and to compare what comes back."""

import re

import numpy as np
import pytest

import logit_xl as lx
from tests.reference.frozen import people
from tests.reference.tables import coefficients, words

MODEL = "ill ~ age + income + sex + region"


def clean():
    return people("ill", "age", "income", "sex", "region")


def as_rows(frame):
    return [list(frame.columns), *frame.astype(object).to_numpy().tolist()]


def with_cell(column, value, row=7, frame=None):
    """The sheet with one cell changed. `row` is the sheet's row number: the header is row 1."""
    rows = as_rows(clean() if frame is None else frame)
    rows[row - 1][rows[0].index(column)] = value
    return rows


def assert_fits_as(expected, data, model=MODEL, options=None):
    """`data` gives the estimates and SEs that the clean frame `expected` does."""
    ours = coefficients(lx.logit_model(data, model, options))
    np.testing.assert_allclose(ours, coefficients(lx.logit_model(expected, MODEL)), rtol=1e-7)


def assert_refused(*named, by):
    """`by()` is refused in one line that holds each of `named`."""
    with pytest.raises(lx.LogitError) as refusal:
        by()
    message = str(refusal.value)
    assert "\n" not in message
    assert [text for text in named if text.casefold() not in message.casefold()] == [], message


def ways_on(data, model, options=None):
    """The options that a refusal offers: to make its codes missing, and to keep them."""
    with pytest.raises(lx.LogitError) as refusal:
        lx.logit_model(data, model, options)
    return re.findall(r'"(missing\([^"]*)"', str(refusal.value))


def notes(data, model=None, options=None):
    return words(lx.logit_notes(lx.logit_model(data, model, options)))


def right_or_refused(ask, expected, rel=1e-6):
    """For sheets that are open to doubt, where only a wrong number is a failure."""
    try:
        answer = ask()
    except lx.LogitError:
        return
    assert answer == pytest.approx(expected, rel=rel)
