"""Ways to say what the event is. The expected numbers are statsmodels', on outcomes coded beforehand."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx

import logit_xl as lx
from logit_xl.language.option_text import edited
from tests.fill.designed import filled
from tests.reference.tables import coefficients, words
from tests.test_choices import question
from tests.workbooks.studies import report, stored, text_of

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


def doses():
    """One row has no cases and one a blank, and the rest vary more than binomially."""
    died, lived = [0, 9, 2, 14, 8, 19, 0, 5, 12], [20, 9, 19, 5, 13, 0, 0, None, 9]
    return pd.DataFrame({"dose": np.arange(9) / 2, "died": died, "lived": lived})


@pytest.mark.parametrize("more", ["", "se=model", "weights=w", "counts=w", "link=probit"])
def test_non_events_give_what_trials_do(more):
    data = doses().assign(w=[1, 2, 3] * 3).drop(columns=[] if "=w" in more else "w").fillna(4)
    data.loc[7, "dose"] = None
    totals = data.assign(n=data.died + data.lived).drop(columns="lived")
    by_rest = lx.logit_model(data, "died ~ .", f"non-events=lived; {more}")
    assert coefficients(by_rest) == approx(
        coefficients(lx.logit_model(totals, "died ~ .", f"trials=n; {more}"))
    )


def test_non_events_are_reported_and_refilled(tmp_path):
    data = doses()
    used = data.dropna().query("died + lived > 0")
    fit = smf.glm("died + lived ~ dose", used, family=sm.families.Binomial()).fit()
    assert coefficients(lx.logit_model(data, "died", "Non events=lived"))[:, 0] == approx(
        fit.params.to_numpy()
    )
    path = filled(report(tmp_path, data[:6], "died", "non-events=lived")[1], data)
    text = "\n".join(map(text_of, stored(path).values()))
    assert "“died out of died + lived”" in text and '"died + lived" is zero' in text


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (doses().assign(lived=-1), "non-events=lived", "non-events must be whole"),
        (doses(), "non-events=died", "names the outcome"),
        (doses(), "non-events=lived; trials=dose", "cannot be used together"),
        (
            pd.concat([doses()[:6], doses()[:6].sum().to_frame().T.assign(dose=9)]),
            "non-events=lived",
            "is a total",
        ),
    ],
)
def test_counts_that_cannot_be_right_are_refused(data, options, cause):
    assert cause in str(question(data, "died ~ dose", options))


FAMILIES = ["family=ordinal", "family=multinomial"]


@pytest.mark.parametrize(
    ("data", "model", "options", "offered"),
    [
        (doses(), "died", None, ["non-events=lived", "died >= 9 ~ dose + lived"]),
        (
            doses().assign(k=30 + doses().died % 2).drop(columns="lived"),
            "died ~ dose",
            None,
            ["trials=k", "died >= 9 ~ dose"],
        ),
        (
            answers().assign(**{"Case no": range(500, 620)}),
            "age ~ view",
            None,
            ["family=gaussian", "age >= 45 ~ view"],
        ),
        (answers([1, 2, 3, 4, 5]), "view", None, [*FAMILIES, "view >= 3 ~ age"]),
        (
            answers(["A", "B", "C", "Up ~ or age = 5"]),
            "view",
            None,
            [FAMILIES[1], 'view = "Up ~ or age = 5" ~ age'],
        ),
        (answers(SCALE), "view", "event=agree", ["view = Agree ~ age"]),
        (answers(["No", "Yes"] * 9 + ["Yse"]), "view", None, ["missing(view)=Yse", "view = Yes ~ age"]),
        (answers(["No", "Yes"]), "view", "family=gaussian", ["family=binomial", "view = Yes ~ age"]),
    ],
)
def test_each_way_on_from_an_outcome_works(data, model, options, offered):
    choices = question(data, model, options).choices
    assert [choice.model or choice.options for choice in choices] == offered
    for choice in choices:
        assert choice.meaning and len(lx.logit_fit(data, *edited(choice, model, options))) > 1


def test_a_non_answer_outside_the_listed_events_gets_a_caution():
    model = lx.logit_model(answers([*SCALE, "Refused"]), "view ~ age", "event=Agree, Strongly agree")
    assert 'counts "Refused" in "view" as a real answer' in words(lx.logit_notes(model))
