"""The questions about an outcome's several levels, and how a what-if names them. The data are generated."""

import numpy as np
import pandas as pd
import pytest

import logit_xl as lx
from logit_xl.errors import Question
from logit_xl.functions.models import table_of
from logit_xl.language.option_text import edited
from logit_xl.questions.settling import settle

AGREE = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
TRAVEL = ["Bus", "Car", "Train"]
FIVE = [1, 2, 3, 4, 5]
AWKWARD = ["At least once", "Bus", "Bus or coach", "Car", "Car, own"]
OFTEN = ["Never", "Once or twice", "At least weekly", "Daily, or more"]
IN_ORDER = 'family=ordinal; levels(q)=Never, Once or twice, At least weekly, "Daily, or more"'


def answers(levels, strays=()):
    generator = np.random.default_rng(0)
    x = generator.normal(size=400)
    places = pd.qcut(x + generator.logistic(size=400), len(levels), labels=False)
    return pd.DataFrame({"q": [*strays, *(levels[k] for k in places[len(strays) :])], "x": x})


def question(data, model="q ~ x", options=""):
    with pytest.raises(Question) as raised:
        lx.logit_model(data, model, options)
    return raised.value


SETTLED = [
    (AGREE, [], "family=ordinal"),
    (FIVE, [], "family=ordinal"),
    ([-2, -1, 0, 1, 2], [], "family=ordinal"),
    ([0, 1, 2, 3], [4, 4, 5, 9], "family=ordinal"),  # a count that thins out
    (range(1, 11), [], "family=ordinal"),
    (TRAVEL, [], "family=multinomial"),
    (TRAVEL, ["Ferry"], "family=multinomial"),
    (AGREE, ["Don't know"] * 30, "missing(q)=Don't know; family=ordinal"),
    (TRAVEL, ["Refused"] * 9, "missing(q)=Refused; family=multinomial"),
    (FIVE, [9] * 10, "missing(q)=9; family=ordinal"),
    (FIVE, [-9], "missing(q)=-9; family=ordinal"),
    (FIVE, [-1] * 20, "missing(q)=-1; family=ordinal"),
    (range(1, 8), [9] * 20, "missing(q)=9; family=ordinal"),
    (range(11), [77, 88] * 5, "missing(q)=77, 88; family=ordinal"),
    ([0, 1], [9] * 30, "missing(q)=9"),
]
SLIPS = [(AGREE, ["Agre"]), (TRAVEL, ["Trian"]), (FIVE, [44]), (FIVE, [3.5]), (["No", "Yes"], ["Yse"])]


@pytest.mark.parametrize(("levels", "strays", "options"), SETTLED)
def test_what_a_report_assumes(levels, strays, options):
    assert settle(table_of(answers(levels, strays), "data"), "q", "").options == options


@pytest.mark.parametrize("options", ["", "family=ordinal", "family=multinomial"])
@pytest.mark.parametrize("code", [9, -9, -1, 99])
def test_a_cell_asks_about_a_code_beside_a_scale(code, options):
    assert question(answers(FIVE, [code] * 2), options=options).suggested.options == f"missing(q)={code}"


@pytest.mark.parametrize("options", ["", "family=multinomial"])
@pytest.mark.parametrize(("levels", "strays"), SLIPS)
def test_a_slip_is_shown_and_nothing_is_assumed(levels, strays, options):
    asked = question(answers(levels, strays), options=options)
    assert f'holds "{strays[0]}"' in str(asked)
    assert not asked.suggested


def test_a_slip_that_is_called_real_becomes_a_level():
    asked = question(answers(TRAVEL, ["Trian"]), options="missing(q)=none")
    assert asked.suggested.options == "family=multinomial"


@pytest.mark.parametrize(("levels", "strays"), [*SLIPS, *(case[:2] for case in SETTLED)])
def test_every_choice_leads_to_a_fit(levels, strays):
    data = answers(levels, strays)

    def follow(model, options, taken):
        try:
            lx.logit_model(data, model, options)
        except Question as asked:
            assert taken < 4
            for choice in asked.choices:
                new_model, new_options = edited(choice, model, options)
                follow(new_model or model, new_options, taken + 1)

    follow("q ~ x", "", 0)


@pytest.mark.parametrize(
    ("levels", "options", "meanings"),
    [
        (AGREE, "family=ordinal", {
            "agree": [3], '"Agree"': [3], "AT LEAST agree": [3, 4], "at most Disagree": [0, 1],
            "Agree or higher": [3, 4], "Disagree or less": [0, 1], "Agree,Neutral": [2, 3],
        }),
        (FIVE, "family=ordinal", {4: [3], "at least 4": [3, 4], "1 or 2": [0, 1], "4 or more": [3, 4]}),
        ([0.1, 0.2, 0.1 + 0.2, 1 / 3], "family=ordinal", {0.3: [2], 1 / 3: [3], "at most 0.3": [0, 1, 2]}),
        (TRAVEL, "family=multinomial", {"bus OR train": [0, 2]}),
        (AWKWARD, "family=multinomial", {
            "bus or coach": [2], "Bus or Car": [1, 3], "Bus or coach or Car": [2, 3], "Car, own, Bus": [1, 4],
            '"Bus or coach" or Car': [2, 3], "at least once": [0], "At least once or Bus": [0, 1],
        }),
        (OFTEN, IN_ORDER, {
            "at least weekly": [2], "at least At least weekly": [2, 3], "at least Daily, or more": [3],
            "Never or Once or twice": [0, 1], "At least weekly or Daily, or more": [2, 3],
        }),
    ],
)  # fmt: skip
def test_the_outcome_argument(levels, options, meanings):
    data = answers(levels).iloc[:370]
    model = lx.logit_model(data, "q ~ 1", options)
    for outcome, places in meanings.items():
        share = data["q"].isin([levels[k] for k in places]).mean()
        assert lx.logit_predict(model, outcome=outcome)[0] == pytest.approx(share), outcome


@pytest.mark.parametrize(
    "outcome", ["Plane", "Bus or Plane", "at least Car", "Bus or Car or Train", "Car or more"]
)
def test_an_outcome_that_names_no_probability_is_refused(outcome):
    with pytest.raises(lx.LogitError):
        lx.avg_prob(lx.logit_model(answers(TRAVEL), "q ~ x", "family=multinomial"), "x", 0, outcome=outcome)


def test_numbers_with_one_label_are_one_level():
    model = lx.logit_model(answers([0.1, 0.2, 0.3, 0.1 + 0.2]), "q ~ x", "family=ordinal")
    assert lx.prob_table(model, "x", 0)["Mean"].sum() == pytest.approx(1)
