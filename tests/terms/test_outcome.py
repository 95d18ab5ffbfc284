"""Ways to say what the event is. The expected numbers are statsmodels', on outcomes coded beforehand."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

import logit_xl as lx
from tests.reference.tables import coefficients, words
from tests.test_choices import question

SCALE = ["Disagree", "Neither", "Agree", "Strongly agree"]
COMMAS = ["No", "Yes", "Yes, a little", "Yes, a lot"]


def answers(levels=SCALE, rows=120):
    random = np.random.default_rng(3)
    return pd.DataFrame({"view": random.choice(levels, rows), "age": random.integers(20, 70, rows)})


def expected(data, events):
    return smf.logit("y ~ age", data.assign(y=data.view.isin(events) * 1)).fit(disp=False).params.to_numpy()


@pytest.mark.parametrize(
    ("levels", "event"),
    [
        (SCALE, "agree, Strongly agree"),
        (SCALE, "Agree or Strongly agree"),
        (COMMAS, '"Yes, a little", "Yes, a lot"'),
        (COMMAS, "Yes, a little, Yes, a lot"),
        ([1, 2, 4, 5], "4,5"),
    ],
)
def test_several_values_make_the_event(levels, event):
    data = answers(levels)
    model = lx.logit_model(data, "view ~ age", f"event={event}")
    assert coefficients(model)[:, 0] == approx(expected(data, levels[2:]))
    assert f"is view = {levels[2]} or {levels[3]}." in words(lx.logit_notes(model))
    assert lx.logit_classify(model, 0.5, data).equals(lx.logit_classify(model, 0.5))


@pytest.mark.parametrize("event", ["Yes, a lot", '"Yes, a lot"'])
def test_one_value_may_hold_a_comma(event):
    data = answers(["Yes", "Yes, a lot"])
    model = lx.logit_model(data, "view ~ age", f"event={event}")
    assert coefficients(model)[:, 0] == approx(expected(data, ["Yes, a lot"]))


@pytest.mark.parametrize(
    ("levels", "event", "cause"),
    [
        (SCALE, "Agree", "must have two values"),
        (SCALE, "Agree, agree", "must have two values"),
        (SCALE, "Agree, Strongly agre", 'Did you mean "Strongly agree"'),
        ([1, 2, 3], "3, 4", 'lists "4"'),
        (SCALE, ", ".join(SCALE), "never varies"),
        ([*SCALE, "-9. Refused"], "Agree, Strongly agree", "would count as answers"),
    ],
)
def test_a_doubtful_event_is_refused(levels, event, cause):
    assert cause in str(question(answers(levels), "view ~ age", f"event={event}"))
