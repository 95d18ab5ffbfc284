"""An amount that is zero for a whole group follows that group. Other hand-made formulas stop a scenario."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import logit_xl as lx
from tests.cells.sheets import assert_refused
from tests.derived.made import arms, averager, habits, people, with_outcome
from tests.reference.tables import words


@pytest.mark.parametrize(
    ("terms", "var", "value", "zeroed"),
    [
        ("age + cigs + years + smoker", "smoker", 0, ["cigs", "years"]),
        ("age + cigs + status", "status", "Never", ["cigs"]),
        ("age + cigs + ever + status", "status", "Never", ["cigs", "ever"]),
        ("age + reported + smoker", "smoker", 0, ["reported"]),
    ],
)
def test_a_level_that_fixes_amounts_at_zero_moves_them_all(terms, var, value, zeroed):
    table = lx.prob_diff(lx.logit_model(habits(), f"y ~ {terms}"), var, "observed", value)
    average = averager(habits(), terms)
    assert arms(table) == approx([average(), average(**{var: value}, **dict.fromkeys(zeroed, 0))])
    assert all(f'"{name}" becomes 0' in words(table) for name in zeroed)


def test_only_those_who_had_none_are_given_an_amount():
    data, terms = habits(), "age + ever + status"
    median = np.quantile(data.query("status == 'Former'")["ever"], 0.5, method="inverted_cdf")
    expected = averager(data, terms)(
        status="Former", ever=data["ever"].where(data["status"] != "Never", median)
    )
    assert lx.avg_prob(lx.logit_model(data, f"y ~ {terms}"), "status", "Former") == approx(expected)


def test_setting_the_amount_moves_the_level_where_only_one_suits():
    data, terms = habits(), "age + cigs + status"
    model, average = lx.logit_model(data, f"y ~ {terms}"), averager(data, terms)
    assert lx.avg_prob(model, "cigs", 10) == approx(average(cigs=10, status="Current"))
    assert lx.avg_prob(model, "cigs", "up 10%") == approx(average(cigs=1.1 * data["cigs"]))
    assert lx.prob_at(model, ["age", "cigs"], [50, 10]) == approx(average(age=50, cigs=10, status="Current"))
    assert_refused("status", by=lambda: lx.avg_prob(model, "cigs", 0))
    assert_refused(
        "smoker", by=lambda: lx.avg_prob(lx.logit_model(data, "y ~ cigs + years + smoker"), "cigs", 0)
    )


@pytest.mark.parametrize(
    "make",
    [
        lambda d: (d.age > 60) * d.kg,
        lambda d: np.maximum(d.age - 60, 0) * d.male,
        lambda d: d.age**2 * d.male,
        lambda d: np.log(d.age) * d.male,
        lambda d: ((140 - d.age) * d.kg / 72 * np.where(d.male, 1, 0.85)).round(1),
        lambda d: d.age * d.kg + 100 * d.left,
    ],
)
def test_any_other_formula_of_the_predictors_stops_the_scenario(make):
    data, terms = people().assign(made=make), "age + kg + male + left + urban + made"
    data = with_outcome(data, -1 + 0.7 * (data.made - data.made.mean()) / data.made.std())
    model = lx.logit_model(data, f"y ~ {terms}")
    assert_refused("made", "age", by=lambda: lx.avg_prob(model, "age", 75))
    assert lx.avg_prob(model, "urban", 1) == approx(averager(data, terms)(urban=1))


@pytest.mark.parametrize("rows", [6, 10, 16, 20])
@pytest.mark.parametrize("seed", range(5))
def test_the_trials_behind_a_few_rows_do_not_link_unrelated_columns(rows, seed):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame({"beds": rng.normal(400, 90, rows).round(), "treated": np.arange(rows) % 2, "n": 100})
    model = lx.logit_model(data.assign(y=rng.binomial(100, 0.3, rows)), "y ~ treated + beds", "trials=n")
    assert "Helper column" not in words(lx.logit_notes(model))
