"""The option `levels`, and values in quotes."""

import numpy as np
import pandas as pd
import pytest

import logit_xl as lx
from tests.cells.sheets import assert_refused, notes

RISKS = {"Low": 0.2, "Medium": 0.5, "High": 0.8}
MODEL, ORDER = "ill ~ size", "levels(size)=Low, Medium, High"


def sizes(*names):
    """Ten rows of each level, whose risks are 0.2, 0.5 and 0.8."""
    levels = zip(names or RISKS, RISKS.values(), strict=True)
    return pd.DataFrame([{"ill": int(k < 10 * risk), "size": n} for n, risk in levels for k in range(10)])


def order(data, options, model=MODEL):
    return list(lx.prob_table(lx.logit_model(data, model, options))["Value"])


def odds_ratios(data, options):
    return list(np.exp(lx.logit_fit(data, MODEL, options)["Estimate"][1:]))


@pytest.mark.parametrize(
    "options",
    [
        ORDER,
        "Levels(SIZE) = low ,MEDIUM,  high",
        'levels([size])="Low", "Medium" , High; link=logit',
        "levels(size)=None, Low, Medium, Large, High",
        "levels(size)=Low, Medium",
        [["levels(size)", "Low, Medium, High"], ["link", "logit"]],
        [[ORDER], ["link=logit"]],
        {"levels(size)": ["Low", "Medium", "High"]},
    ],
)
def test_the_first_level_is_the_reference_and_the_rest_follow(options):
    model = lx.logit_model(sizes(), MODEL, options)
    assert odds_ratios(sizes(), options) == pytest.approx([4, 16])
    assert order(sizes(), options) == list(lx.prob_by(model, "size")["size"][:3]) == list(RISKS)
    assert "levels(size)" not in notes(sizes(), MODEL, options)


def test_a_reference_overrides_the_first_level_and_keeps_the_order():
    assert odds_ratios(sizes(), f"{ORDER}; reference(size)=Medium") == pytest.approx([1 / 4, 4])


def test_a_subpopulation_may_lack_the_first_level():
    assert odds_ratios(sizes(), f"{ORDER}; subpop=size <> Low") == pytest.approx([4])


def test_a_misspelt_level_gets_a_caution():
    options = "levels(size)=Lwo, Medium, High"
    assert order(sizes(), options) == ["Medium", "High", "Low"]
    assert '"Lwo", which no cell holds. It does not list "Low"' in notes(sizes(), MODEL, options)
    assert "see cautions" in repr(lx.logit_model(sizes(), MODEL, options))


def test_numbers_become_a_category():
    model = lx.logit_model(sizes(3, 1, 2.5), MODEL, "levels(size)=3.0, 1, 2.5, more")
    assert list(np.exp(lx.logit_fit(model)["Estimate"][1:])) == pytest.approx([4, 16])
    assert lx.avg_prob(model, "size", [2.5, 3]) == pytest.approx([0.8, 0.2])
    assert lx.logit_predict(model, pd.DataFrame({"size": [1, None, 2.5]})) == pytest.approx(
        [0.5, np.nan, 0.8], nan_ok=True
    )
    assert order(sizes(1, 2, "3+"), "levels(size)=3+, 2, 1") == ["3+", "2", "1"]


def test_quotes_let_a_value_hold_commas_semicolons_and_quotes():
    names = ["Yes, often", 'A "few"; rarely', '5" [or so']
    typed = '"Yes, often", "A ""few""; rarely", 5" [or so'
    for options in (f"link=logit; levels(size)={typed}; level=90", {"levels(size)": names}):
        assert order(sizes(*names), options) == names
    options = 'missing(size)="Yes, often"; reference(size)="A ""few""; rarely"'
    assert odds_ratios(sizes(*names), options) == pytest.approx([4])
    data = sizes().assign(**{"a, b; c": [None, *range(29)]})
    assert lx.logit_predict(lx.logit_model(data, MODEL, 'complete="a, b; c", size'))[1] == pytest.approx(
        1 / 9
    )


def test_an_outcomes_order_does_not_choose_its_event():
    assert odds_ratios(sizes(), f"{ORDER}; levels(ill)=1, 0") == pytest.approx([4, 16])
    data = sizes().assign(ill=sizes()["ill"].map({0: "Alive", 1: "Dead"}))
    assert_refused("which is the event", by=lambda: lx.logit_model(data, MODEL, "levels(ill)=Alive, Dead"))


def test_other_rows_are_matched_by_name():
    model, others = lx.logit_model(sizes(), MODEL, ORDER), sizes()[10:][::-1]
    assert lx.logit_predict(model, others) == pytest.approx(others["size"].map(RISKS).to_numpy())
    groups = lx.logit_calibration(model, 2, others)
    assert list(groups["Expected events"][:2]) == pytest.approx([5, 8])
    rows = sizes("Low", "Huge", "High")
    assert list(np.isnan(lx.logit_predict(model, rows))) == list(rows["size"] == "Huge")
    assert_refused("has not seen", by=lambda: lx.logit_predict(model, rows[rows["size"] == "Huge"]))


@pytest.mark.parametrize(
    ("model", "options", "named"),
    [
        (MODEL, "levels(size)=Low, High, low", '"Low" twice'),
        (MODEL, f"{ORDER}; {ORDER}", "given twice"),
        (MODEL, "levels=Low, High", "name a column"),
        (MODEL, "levels(sise)=Low", 'Did you mean "size"'),
        (MODEL, "weights=n; levels(n)=2, 1", "needed as numbers"),
        ("ill ~ log(n)", "levels(n)=2, 1", "needed as numbers"),
        ("n ~ size", "family=gaussian; levels(n)=2, 1", "needed as numbers"),
    ],
)
def test_refusals(model, options, named):
    assert_refused(named, by=lambda: lx.logit_model(sizes().assign(n=[1, 2] * 15), model, options))


def test_an_inch_mark_or_an_apostrophe_opens_no_quotation():
    options = 'reference(size)=7"; missing(size)=5", Don\'t know; link=logit'
    assert odds_ratios(sizes('5"', '7"', "6' tall"), options) == pytest.approx([4])


def test_a_quote_left_open_does_not_swallow_the_next_option():
    options = 'missing(size)="none; reference(size)=Medium; missing(size)="Low"'
    assert odds_ratios(sizes(), options) == pytest.approx([4])


def test_a_condition_may_quote_a_semicolon():
    options = 'subpop=size <> "a; b" and size <> "a; b"; link=logit'
    assert odds_ratios(sizes("a; b", "e", "f"), options) == pytest.approx([4])


def test_numbers_in_one_pair_of_quotes_are_a_list_unless_they_are_a_label():
    model = lx.logit_model(sizes(1, 2, 3), "ill ~ 1", 'missing(size)="1, 2"; complete=size')
    assert lx.logit_predict(model)[-1] == pytest.approx(0.8)
    assert odds_ratios(sizes("1, 2", "1", "2"), 'missing(size)="1, 2"') == pytest.approx([4])


def test_a_header_may_begin_with_a_quote():
    data = sizes().assign(**{'"Big" one': [None, *range(29)]})
    model = lx.logit_model(data, MODEL, 'complete="Big" one')
    assert lx.logit_predict(model)[1] == pytest.approx(1 / 9)
