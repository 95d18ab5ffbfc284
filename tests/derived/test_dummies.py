"""A comparison of a dummy's two values has its siblings off in both arms."""

import json
import re
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import logit_xl as lx
from logit_xl.derived.search import helpers_of
from tests.cells.sheets import assert_refused
from tests.derived.made import arms, averager, people, three_groups, with_outcome
from tests.reference.tables import labelled, words

HELD = '"other" is held at 0'


@pytest.fixture(scope="module")
def model():
    return lx.logit_model(three_groups(), "y ~ black + other")


def spellings(ask):
    """The var, and the two lists of values, that a refusal offers."""
    with pytest.raises(lx.LogitError) as refusal:
        ask()
    return [json.loads(f"[{cells}]") for cells in re.findall(r"\{(.*?)\}", str(refusal.value))]


@pytest.mark.parametrize("order", list(permutations(["black", "other", "y"])), ids=" ".join)
@pytest.mark.parametrize("codes", [(0, 1), ("No", "Yes"), (False, True), (2, 1), ("out", "in")], ids=str)
def test_equal_risks_differ_by_nothing(order, codes):
    data = three_groups()[list(order)]
    data[["black", "other"]] = data[["black", "other"]].map(codes.__getitem__)
    for ends in (codes, codes[::-1]):
        table = lx.prob_diff(lx.logit_model(data, "y"), "black", *ends)
        assert arms(table) == approx([0.3, 0.3])
        gap = labelled(table).loc["Risk difference"]
        assert [gap["SE"], gap["p"]] == approx([np.sqrt(2 * 0.3 * 0.7 / 500), 1])
        assert re.search('"other" is held at .* in both', words(table))


def test_every_function_makes_the_same_comparison(model):
    assert np.ravel(lx.avg_prob(model, "other", [0, 1])) == approx([0.3, 0.6])
    assert np.ravel(lx.prob_at(model, "black", [1, 0])) == approx([0.3, 0.3])
    for table in (lx.prob_table(model, "black", [0, 1]), lx.prob_table(model).iloc[:2]):
        assert table["Mean"].tolist() == approx([0.3, 0.3])
        assert table["Variable"].tolist() == ["black"] * 2 and all(HELD in note for note in table["Note"])
    effects = lx.avg_effect(model)
    assert effects["Effect"].tolist() == approx([0, 0.3], abs=1e-9) and HELD in effects["Note"][0]
    sentence = labelled(lx.logit_explain(model)).loc["black", "Text"]
    assert "30.0% if this were 0 for everyone, and 30.0% if it were 1" in sentence and HELD in sentence
    assert "one set of dummies" in words(lx.logit_notes(model))


def test_a_range_of_to_values(model):
    assert lx.prob_diff(model, "other", 0, [0, 1])["Estimate"][:3].tolist() == approx([0.3, 0.3, 0.6])
    table = lx.prob_diff(model, "black", "observed", [0, 1])
    assert table["Estimate"][:3].tolist() == approx([0.4, 0.4, 0.3])
    assert_refused("two ways", by=lambda: lx.prob_diff(model, "black", 0, [1, "observed"]))


def test_from_observed_to_zero_moves_only_those_who_have_it(model):
    assert arms(lx.prob_diff(model, "other", "observed", 0)) == approx([0.4, 0.3])
    assert arms(lx.prob_diff(model, "black", 0, "observed")) == approx([0.4, 0.4])
    assert "held" not in words(lx.prob_diff(model, "black", "observed", 0))
    assert f'{HELD} only when "black" is set to 1' in words(lx.prob_diff(model, "black", "observed", 1))


def test_a_lone_zero_is_refused_with_both_spellings(model):
    var, off, observed = spellings(lambda: lx.avg_prob(model, "black", 0))
    assert [lx.avg_prob(model, var, values) for values in (off, observed)] == approx([0.3, 0.4])
    assert_refused("two ways", by=lambda: lx.prob_at(model, "black", 0))
    assert "two ways" in lx.prob_table(model, "black", 0)["Note"][0]


def test_named_siblings_are_the_users_business_unless_two_are_on(model):
    assert lx.avg_prob(model, "black, other", [0, 1]) == approx(0.6)
    assert lx.avg_prob(model, "black, other", [1, "observed"]) == approx(0.4)
    assert_refused("black", "other", "nobody", by=lambda: lx.avg_prob(model, "black, other", [1, 1]))


def clinic():
    """Two sets that overlap: no man is pregnant, and nobody who is pregnant is on a statin."""
    data, rng = people()[["age", "male"]], np.random.default_rng(3)
    data["pregnant"] = (1 - data.male) * (rng.random(len(data)) < 0.2)
    data["statin"] = (1 - data.pregnant) * (rng.random(len(data)) < 0.3)
    return with_outcome(data, -2 + 0.02 * data.age + 0.3 * data.male + 1.5 * data.pregnant - data.statin)


def test_sets_that_overlap():
    data, terms = clinic(), "age + male + pregnant + statin"
    model, theirs = lx.logit_model(data, "y"), averager(data, terms)
    assert arms(lx.prob_diff(model, "male", 0, 1)) == approx([theirs(male=k, pregnant=0) for k in (0, 1)])
    expected = [theirs(pregnant=k, male=0, statin=0) for k in (0, 1)]
    assert arms(lx.prob_diff(model, "pregnant", 0, 1)) == approx(expected)
    grid = np.array([[theirs(age=age, male=k, pregnant=0) for k in (0, 1)] for age in (30, 60)])
    assert np.asarray(lx.prob_grid(model, "age", [30, 60], "male", [0, 1])) == approx(grid)
    assert np.asarray(lx.prob_grid(model, "male", [0, 1], "age", [30, 60])) == approx(grid.T)
    var, off, observed = spellings(lambda: lx.avg_prob(model, "age, male", ["up 10%", 0]))
    assert lx.avg_prob(model, var, off) == approx(theirs(age=data.age * 1.1, male=0, pregnant=0))
    assert lx.avg_prob(model, var, observed) == approx(theirs(age=data.age * 1.1, male=0))
    assert helpers_of(model.fit).related("male") == {"male", "pregnant", "statin"}
    assert helpers_of(model.fit).related("age") == {"age"}


@pytest.mark.parametrize("codes", [(1, 0), ("Woman", "Man"), ("F", "M"), (2, 1)], ids=str)
def test_it_does_not_matter_which_way_a_flag_is_coded(codes):
    data = clinic()
    theirs = averager(data, "age + male + pregnant + statin")
    model = lx.logit_model(data.assign(male=data.male.map(codes.__getitem__)), "y")
    assert arms(lx.prob_diff(model, "male", *codes)) == approx([theirs(male=k, pregnant=0) for k in (0, 1)])


def test_a_complete_set_has_no_zero_to_compare_with():
    data = three_groups().assign(white=lambda d: 1 - d.black - d.other)
    model = lx.logit_model(data, "y")
    assert lx.avg_prob(model, "other", 1) == approx(0.6)
    assert_refused("no row has them all off", by=lambda: lx.prob_diff(model, "other", 0, 1))
    assert arms(lx.prob_diff(model, "white, other", [1, 0], [0, 1])) == approx([0.3, 0.6])


def test_a_rare_member_does_not_block_its_set():
    group = np.repeat(list("abcde"), [200, 300, 300, 194, 6])
    data = pd.get_dummies(group, drop_first=True, dtype=int).assign(y=np.arange(1000) % 3 // 2)
    assert arms(lx.prob_diff(lx.logit_model(data, "y"), "b", 0, 1)) == approx(
        [data.y[group == level].mean() for level in "ab"]
    )


def test_dummies_for_bands_of_a_predictor_are_a_set_too():
    data = people()[["age"]].assign(mid=lambda d: d.age.between(40, 59) * 1, old=lambda d: (d.age >= 60) * 1)
    data = with_outcome(data, -1 + data.mid + 2 * data.old)
    model, theirs = lx.logit_model(data, "y"), averager(data, "age + mid + old")
    assert arms(lx.prob_diff(model, "mid", 0, 1)) == approx([theirs(mid=k, old=0) for k in (0, 1)])
    assert lx.avg_prob(model, "age", 70) == approx(theirs(age=70, mid=0, old=1))
