"""Comparisons and changes along a scale."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import logit_xl as lx
from logit_xl.language.option_text import edited
from tests.cli.running import succeed
from tests.language.likert import AGREEMENT, answers, fitted
from tests.workbooks.engine import Engine
from tests.workbooks.studies import assert_recalculates, at, report, stored, what_if

DATA = answers([*AGREEMENT, "Don't know"])
ON_SCALE = DATA[DATA.place < 5]
MODEL = "left ~ pay + age"


def share(data, condition, options=None):
    return 1 / (1 + np.exp(-lx.logit_fit(data, f"{condition} ~ 1", options)["Estimate"][0]))


@pytest.mark.parametrize(
    ("condition", "places"),
    [
        ("pay >= Agree", [3, 4]),
        ("pay > agree", [4]),
        ("pay <= Disagree", [0, 1]),
        ("pay between Disagree and Agree", [1, 2, 3]),
        ('pay between "Neutral" and "Agree"', [2, 3]),
        ("pay > Strongly disagree and at most Neutral", [1, 2]),
        ("pay >= Somewhat agree", [3, 4]),
    ],
)
def test_a_comparison_leaves_out_rows_that_are_off_the_scale(condition, places):
    assert share(DATA, condition) == approx(ON_SCALE.place.isin(places).mean())


def test_subpop_and_where_take_neither_side_for_a_non_answer():
    assert share(DATA, "left", "subpop=pay >= Agree") == approx(DATA.left[DATA.place.isin([3, 4])].mean())
    found = lx.avg_prob(lx.logit_model(DATA, MODEL), "age", "observed", where="pay < Neutral")
    assert found == approx(DATA.left[DATA.place < 2].mean())


@pytest.mark.parametrize("order", [AGREEMENT[::-1], sorted(AGREEMENT)])
def test_an_order_for_the_tables_never_turns_the_words_round(order):
    declared = ON_SCALE.assign(pay=pd.Categorical(ON_SCALE.pay, order))
    for data, options in ((declared, None), (ON_SCALE, f"levels(pay)={', '.join(order)}")):
        assert share(data, "pay >= Agree", options) == approx((ON_SCALE.place >= 3).mean())
        assert list(lx.prob_table(lx.logit_model(data, "left ~ pay", options))["Value"]) == order


def test_a_list_with_an_unknown_word_still_goes_by_the_known_ones():
    data = answers(["Disagree", "Torn", "Agree", "Strongly agree"])
    found = share(data, "pay >= Agree", "levels(pay)=Strongly agree, Agree, Torn, Disagree")
    assert found == approx((data.place >= 2).mean())
    with pytest.raises(lx.LogitError, match="has no order"):
        share(data, "pay >= Agree", "levels(pay)=Agree, Disagree, Strongly agree, Torn")


@pytest.mark.parametrize(
    ("labels", "condition"),
    [
        (["<5", "5-9", "10-64", "65 and over"], "pay >= 10-64"),
        (["<5", "5-9", "10-64", "65 and over"], "pay between 10-64 and 65 and over"),
        (["<5", "5-9", "10-64", "65 and over"], "pay >= 10"),
        (["<5", "5-9", "10-64", "65 and over"], "pay > 9"),
        (["0", "1", "2-3", "4+"], "pay at least 2"),
        (["(0,5]", "(5,10]", "(10,20]", "(20,Inf]"], "pay > 10"),
        (["<$10k", "$10k to under $20k", "$20k to under $50k", "$50k+"], "pay >= $20,000"),
        (["Under 6 months", "6-11 months", "1-2 years", "3+ years"], "pay >= 1-2 years"),
        (["1 - Poor", "2 - Fair", "3 - Good", "4 - Excellent"], "pay >= 3"),
        (["1 - Poor", "2 - Fair", "3 - Good", "4 - Excellent"], "pay > Fair"),
    ],
)
def test_bands_and_numbered_labels_are_compared(labels, condition):
    data = answers(labels)
    assert share(data, condition) == approx((data.place >= 2).mean())


@pytest.mark.parametrize(
    ("labels", "condition", "words"),
    [
        (["<5", "5-9", "10+"], "pay >= 7", 'split the band "5-9"'),
        (["<5", "5-9", "10+"], "pay <= 10", 'split the band "10[+]"'),
        (["0-10", "10-20", "20-30"], "pay >= 10", 'split the band "0-10"'),
        (["1-6 months", "1-2 years", "3+ years"], "pay >= 3", "no level"),
    ],
)
def test_a_number_that_parts_no_bands_is_refused(labels, condition, words):
    with pytest.raises(lx.LogitError, match=words):
        share(answers(labels), condition)


@pytest.mark.parametrize(
    "labels",
    [
        ["Under 1 year ago", "1-2 years ago", "3+ years ago", "Never"],
        ["Strongly disagree", "Disagree", "Not sure", "Agree", "Strongly agree"],
    ],
)
def test_a_list_places_never_and_not_sure(labels):
    data, options = answers(labels), f"levels(pay)={', '.join(labels)}"
    assert share(data, f"pay > {labels[2]}", options) == approx((data.place > 2).mean())


@pytest.mark.parametrize("condition", ["pay >= Agre", "pay = Agree or Strongly agre", "pay <> Agre"])
def test_a_misspelt_level_is_refused(condition):
    with pytest.raises(lx.LogitError, match=r'Did you mean "(Strongly a|A)gree"'):
        share(DATA, condition)


def test_a_non_answer_is_no_threshold():
    with pytest.raises(lx.LogitError, match="not on the scale"):
        share(DATA, "pay >= Don't know")


def test_text_with_no_order_is_offered_one():
    data = answers(["North", "South, far", "East"])
    data["pay"] = pd.Categorical(data.pay, ["North", "South, far", "East"])
    with pytest.raises(lx.LogitError, match="has no order") as refusal:
        share(data, "pay > North")
    (choice,) = refusal.value.choices
    assert not choice.suggested
    assert share(data, "pay > North", edited(choice, None, None)[1]) == approx((data.place > 0).mean())


@pytest.mark.parametrize(
    ("change", "places"),
    [
        ("up 1", [1, 2, 3, 4, 4, 5]),
        ("Down by 2 levels", [0, 0, 0, 1, 2, 5]),
        ("at least Agree", [3, 3, 3, 3, 4, 5]),
        ("at most Neutral", [0, 1, 2, 2, 2, 5]),
    ],
)
def test_a_change_stops_at_the_ends_and_leaves_non_answers(change, places):
    theirs, model = fitted("left ~ C(place) + age", DATA), lx.logit_model(DATA, MODEL)
    moved = DATA.assign(place=np.array(places)[DATA.place])
    assert lx.avg_prob(model, "pay", change) == approx(theirs.predict(moved).mean())
    at_means = np.log(1 / (1 / theirs.predict(moved) - 1)).mean()
    assert lx.prob_at(model, "pay", change) == approx(1 / (1 + np.exp(-at_means)))
    assert '"Don\'t know" are off the scale' in lx.prob_table(model, "pay", change)["Note"][0]


def test_a_helper_column_follows_a_step():
    data = ON_SCALE.assign(agreeing=(ON_SCALE.place == 3) * ON_SCALE.age)
    moved = data.assign(place=np.minimum(data.place + 1, 4), agreeing=(data.place == 2) * data.age)
    expected = fitted("left ~ C(place) + age + agreeing", data).predict(moved).mean()
    assert lx.avg_prob(lx.logit_model(data, f"{MODEL} + agreeing"), "pay", "up 1") == approx(expected)


@pytest.mark.parametrize(
    ("labels", "change", "words"),
    [
        (["Poor", "Good", "Excellent"], "up 1", "none of the rows used has"),
        (AGREEMENT, "up 10%", "whole levels"),
        (["North", "South", "East"], "up 1", "has no order"),
    ],
)
def test_a_change_with_no_level_to_go_to_is_refused(labels, change, words):
    with pytest.raises(lx.LogitError, match=words):
        lx.avg_prob(lx.logit_model(answers(labels), MODEL), "pay", change)


def test_a_portable_workbook_stores_a_change(tmp_path):
    (book, path), new = report(tmp_path, ON_SCALE, MODEL), tmp_path / "new.xlsx"
    result, ((_, inputs),) = what_if(book, "PROB_AT")
    typed = ["--set", f"{at(inputs.cell(0))}=up 1", "--set", f"{at(inputs.cell(1))}=41"]
    succeed("fill", path, "--data", path, "--sheet", "Data", *typed, "-o", new)
    assert_recalculates(Engine(), new)
    expected = lx.prob_at(lx.logit_model(ON_SCALE, MODEL), ["pay", "age"], ["up 1", 41])
    assert stored(new)[result.sheet][result.row - 1][result.column - 1] == approx(expected)
