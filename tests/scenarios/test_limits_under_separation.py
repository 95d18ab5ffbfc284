"""Under separation, what has a limit gets it, and the cause is named by its fewest columns."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import linprog

import logit_xl as lx
from logit_xl.fitting.cones import cone_edges
from tests.cells.sheets import assert_refused
from tests.reference.frozen import people
from tests.reference.tables import average, labelled, words

MODEL = "rare ~ age + region"  # nobody in the West has the outcome


def with_a_new_department(outcome=0):
    """2,000 rows with risks of 20% and 40%, and one row of a new department."""
    cells = [
        (treated, y, n)
        for treated, events in ((0, 100), (1, 200))
        for y, n in ((1, events), (0, 500 - events))
    ]
    rows = [(y, treated, department) for treated, y, n in cells for department in "AB" for _ in range(n)]
    return pd.DataFrame([*rows, (outcome, 0, "New")], columns=["y", "treated", "department"])


@pytest.mark.parametrize("outcome", [0, 1])
@pytest.mark.parametrize("options", ["", "link=probit", "link=cloglog", "reference(department)=New"])
def test_one_row_of_a_new_level_leaves_the_other_averages_their_limits(outcome, options):
    model, share = (
        lx.logit_model(with_a_new_department(outcome), "y ~ treated + department", options),
        2000 / 2001,
    )
    gap = labelled(lx.prob_diff(model, "treated", 0, 1)).loc["Risk difference"]
    assert [gap["Estimate"], gap["SE"]] == approx([0.2 * share, np.sqrt((0.16 + 0.24) / 1000) * share])
    assert gap["Lower 95%"] == approx(gap["Estimate"] - 1.96 * gap["SE"], abs=1e-3)
    assert average(model, "treated", 1)[:2] == approx([(800 + outcome) / 2001, np.sqrt(0.24 / 1000) * share])
    assert_refused("New", by=lambda: lx.avg_prob(model, "department", "New"))


def test_averages_and_slopes_are_those_of_the_other_rows_times_their_share():
    rest = people().query("region != 'West'")
    model, outside, share = (
        lx.logit_model(people(), MODEL),
        smf.logit(MODEL, rest).fit(disp=0),
        len(rest) / 360,
    )
    assert lx.avg_prob(model, "age", 50) == approx(share * outside.predict(rest.assign(age=50)).mean())
    assert lx.avg_prob(model, "age", 50, None, "region <> West") == approx(
        outside.predict(rest.assign(age=50)).mean()
    )
    slopes, ours = outside.get_margeff(), lx.avg_effect(model, "age").iloc[0]
    assert [ours["Effect"], ours["SE"]] == approx(
        [share * slopes.margeff[-1], share * slopes.margeff_se[-1]], rel=1e-5
    )


def test_a_separated_row_is_predicted_at_its_limit_with_no_interval():
    model, west = lx.logit_model(people(), MODEL), (people()["region"] == "West").to_numpy()
    new = people().assign(age=lambda rows: rows["age"] + 1)
    outside = smf.logit(MODEL, people()[~west]).fit(disp=0)
    assert lx.logit_predict(model, new)[~west] == approx(outside.predict(new[~west]).to_numpy())
    assert not lx.logit_predict(model, new)[west].any()
    assert (np.isnan(lx.logit_predict(model, new, "upper")) == west).all()


def test_hold_out_statistics_count_separated_rows_at_their_limit():
    fitted, held = people()[1::2], people()[::2]
    outside = smf.logit(MODEL, fitted.query("region != 'West'")).fit(disp=0)
    risk = outside.predict(held.query("region != 'West'")).reindex(held.index, fill_value=0)
    table = labelled(lx.logit_calibration(lx.logit_model(fitted, MODEL), 5, held))
    assert table.loc["Brier score", "n"] == approx(((held["rare"] - risk) ** 2).mean())


def test_a_scenario_must_leave_each_separated_row_on_its_side():
    """The West has its own slope, so its limit is known only between its own youngest and oldest."""
    model, west = lx.logit_model(people(), "rare ~ age*region"), people().query("region == 'West'")["age"]
    rest = people().query("region != 'West'")
    outside = smf.logit("rare ~ age*region", rest).fit(disp=0)
    for age in (west.min(), 50, west.max()):
        assert lx.avg_prob(model, "age", age) == approx(outside.predict(rest.assign(age=age)).sum() / 360)
    for value in (west.min() - 1, west.max() + 1, "up 1"):
        assert_refused("West", by=lambda value=value: lx.avg_prob(model, "age", value))


def test_taking_people_out_of_a_separated_level_claims_nothing_from_them():
    data = with_a_new_department().assign(new=lambda rows: (rows["department"] == "New") * 1)
    table = lx.prob_diff(lx.logit_model(data, "y ~ treated + new"), "new", "observed", 0)
    gap = labelled(table).loc["Risk difference"]
    assert gap["Estimate"] == approx(0.2 / 2001)
    assert gap["Lower 95%"] < 0 < gap["Upper 95%"] < 0.001
    assert gap["p"] > 0.3  # Fisher's test gives 1 for one row
    assert "all had the same outcome" in words(table)


@pytest.mark.parametrize(
    ("rule", "named"),
    [("age > 50", ["age"]), ("age + income / 1000 > 80", ["age", "income"]),
     ("age + income / 1000 + 9 * noise > 80", ["age", "income", "noise"])],
)  # fmt: skip
def test_the_fewest_columns_that_separate_are_named(rule, named):
    data = people("score", "age", "sex", "income", "region", "noise", "smoker")
    with pytest.raises(lx.LogitError) as refusal:
        lx.logit_model(data.assign(y=data.eval(rule) * 1), "y")
    assert [name for name in data if f'"{name}"' in str(refusal.value)] == named


@pytest.mark.parametrize("choose", [lx.logit_step, lx.logit_subsets])
def test_selection_says_when_it_picks_a_column_that_separates(choose):
    said = words(choose(lx.logit_model(people(), "rare ~ age + noise + region")))
    assert '"region" = "West" has no events' in said
    assert "Separation" not in words(
        choose(lx.logit_model(with_a_new_department(), "y ~ treated + department"))
    )


@given(st.integers(0, 10**6), st.integers(1, 4), st.integers(0, 12))
def test_the_edges_of_a_cone_decide_what_a_linear_programme_does(seed, dimensions, extra):
    generator = np.random.default_rng(seed)
    faces = np.vstack([np.eye(dimensions), generator.integers(-2, 6, (extra, dimensions))])
    faces = faces[faces.sum(axis=1) > 0]  # so that the cone has an inside
    edges = cone_edges(faces)
    for row in generator.integers(-2, 6, (5, dimensions)):
        lowest = linprog(row, -faces, np.zeros(len(faces)), bounds=(-1, 1)).fun
        assert (edges @ row > -1e-9).all() == (lowest > -1e-9)
