"""A predictor that the others determine follows the scenario, or stops it."""

import numpy as np
import pytest
from pytest import approx

import logit_xl as lx
from tests.cells.sheets import assert_refused, right_or_refused
from tests.derived.made import arms, averager, people, smokers, with_outcome
from tests.reference.tables import labelled, words

TERMS = "age + kg + height + left + right + male + urban + region + made"

# How the column is made, and a change to one of its sources.
FOLLOWED = {
    "and": (lambda d: (d.age > 60) & (d.male == 1), "age", 75),
    "and, by its flag": (lambda d: (d.age > 60) & (d.male == 1), "male", 1),
    "or": (lambda d: (d.age > 65) | (d.kg > 95), "age", 75),
    "or, turned off": (lambda d: (d.age > 65) | (d.kg > 95), "age", 40),
    "or of flags": (lambda d: (d.male == 1) | (d.urban == 0), "male", 0),
    "one and not both": (lambda d: d.male != d.urban, "male", 0),
    "between": (lambda d: d.age.between(40, 59) & (d.male == 0), "age", 50),
    "and with levels": (
        lambda d: d.region.isin(["Hill", "West"]) & (d.age < 50) & (d.urban == 1), "region", "West",
    ),
    "and within or": (
        lambda d: ((d.age > 50) & (d.male == 1)) | (d.region == "East") | (d.left < 5), "age", 70,
    ),
    "threshold on a sum": (lambda d: d.left + d.right >= 45, "left", 30),
    "one above another": (lambda d: d.left > d.right, "left", "up 5"),
    "threshold on a ratio": (lambda d: d.kg / d.age > 1.5, "age", 47),
    "obese": (lambda d: d.kg / d.height**2 >= 30, "kg", 91),
    "grades of a sum": (lambda d: np.digitize(d.left + d.right, [25, 50]), "left", 30),
    "a limit for each sex": (lambda d: d.kg > np.where(d.male, 95, 80), "kg", 90),
    "larger": (lambda d: np.maximum(d.left, d.right), "left", 30),
    "smallest of three": (lambda d: d[["left", "right", "age"]].min(axis=1), "left", 30),
    "distance": (lambda d: (d.left - d.right).abs(), "left", 30),
    "excess": (lambda d: (d.left - d.right).clip(lower=0), "left", 30),
}  # fmt: skip
STOPPED = {
    "two ands": (lambda d: ((d.age > 60) & (d.male == 1)) | ((d.left > 25) & (d.urban == 1)), "age", 75),
    "two of three": (lambda d: (d.age > 60) * 1 + (d.kg > 90) + (d.left > 25) >= 2, "age", 75),
    "count of criteria": (lambda d: (d.age > 60) * 1 + (d.kg > 90) + d.male, "age", 75),
    "threshold on a score": (lambda d: 0.7 * d.age + 0.4 * d.kg + 9 * d.male > 75, "age", 75),
    "body surface": (lambda d: (0.2025 * d.kg**0.425 * d.height**0.725).round(2), "kg", 100),
    "coarse score": (lambda d: (0.03 * d.age + 0.04 * d.kg + 0.6 * d.male).round(), "age", 75),
}


def build(make, rows=2000, seed=0):
    data = people(rows, seed).assign(made=lambda d: make(d) * 1)
    return with_outcome(
        data, -1.5 + 0.01 * data.age + 0.8 * data.made / data.made.std() - data.made.mean() / data.made.std()
    )


def expected(data, make, var, value):
    moved = data.assign(**{var: data[var] + 5 if value == "up 5" else value})
    return averager(data, TERMS)(**{var: moved[var], "made": make(moved) * 1})


@pytest.mark.parametrize("name", FOLLOWED)
@pytest.mark.parametrize("reverse", [False, True])
def test_an_established_rule_is_followed_and_named(name, reverse):
    make, var, value = FOLLOWED[name]
    data = build(make)
    model = lx.logit_model(data.iloc[:, ::-1] if reverse and name != "one and not both" else data, "y")
    table = lx.prob_table(model, var, value)
    assert table["Mean"][0] == approx(expected(data, make, var, value))
    assert '"made" follows.' in table["Note"][0]


@pytest.mark.parametrize("name", FOLLOWED)
@pytest.mark.parametrize(("rows", "seed"), [(300, 1), (700, 2), (2000, 3), (12_000, 4)])
def test_a_determined_column_never_stays_put(name, rows, seed):
    make, var, value = FOLLOWED[name]
    data = build(make, rows, seed)
    model = lx.logit_model(data, "y")
    right_or_refused(lambda: lx.avg_prob(model, var, value), expected(data, make, var, value), rel=0.005)


@pytest.mark.parametrize("name", STOPPED)
@pytest.mark.parametrize(("rows", "seed"), [(300, 1), (700, 2), (2000, 3), (12_000, 4)])
def test_a_determined_column_with_no_known_rule_stops_the_scenario(name, rows, seed):
    make, var, value = STOPPED[name]
    model = lx.logit_model(build(make, rows, seed), "y")
    assert_refused("made", "observed", by=lambda: lx.avg_prob(model, var, value))


def test_a_rule_that_is_not_established_stops_only_its_own_columns_and_can_be_overruled():
    data = build(STOPPED["threshold on a score"][0])
    model, theirs = lx.logit_model(data, "y"), averager(data, TERMS)
    assert_refused("made", "observed", by=lambda: lx.avg_prob(model, "age", 75))
    assert lx.avg_prob(model, "age, kg, made", [75, "observed", "observed"]) == approx(theirs(age=75))
    assert lx.avg_prob(model, "left", 10) == approx(theirs(left=10))


def test_a_value_between_those_that_place_a_cut_is_refused():
    model = lx.logit_model(build(FOLLOWED["and"][0]), "y")
    assert_refused("made", "do not show", by=lambda: lx.avg_prob(model, "age", 60.5))
    assert 0 < lx.avg_prob(model, "age, male", [60.5, 0]) < 1


def test_a_profile_gives_an_unnamed_flag_its_share():
    data = build(FOLLOWED["and"][0])[["age", "male", "made", "y"]]
    share = data.male.mean()
    for made in (data.made, data.made.map({0: "No", 1: "Yes"})):
        model = lx.logit_model(data.assign(made=made), "y")
        assert lx.prob_at(model, "age", 75) == approx(
            lx.expit(lx.logit_fit(model)["Estimate"] @ [1, 75, share, share])
        )


@pytest.mark.parametrize(
    "make",
    [lambda d: d.left - d.right, lambda d: 0.3 * d.left + 2 * d.right + 5 * d.male],
    ids=["difference", "score"],
)
def test_an_exact_sum_follows_so_that_its_parts_can_move(make):
    data = build(make)
    assert lx.avg_prob(lx.logit_model(data, "y"), "left", 30) == approx(
        averager(data, TERMS.removesuffix(" + made"))(left=30)
    )


def test_a_rounded_score_follows_to_within_its_rounding():
    def score(d):
        return 0.37 * d.age + 0.21 * d.kg + 4 * d.male

    data = build(lambda d: score(d).round())
    theirs = averager(data, TERMS)(age=75, made=score(data.assign(age=75)))
    assert lx.avg_prob(lx.logit_model(data.iloc[:, ::-1], "y"), "age", 75) == approx(theirs, abs=1e-3)


@pytest.mark.parametrize("terms", ["age + region + zone", "zone + age + region"])
def test_a_category_that_groups_another_follows_it(terms):
    data = with_outcome(people(), (people().region == "West") * 1.0)
    data["zone"] = data.region.map({"East": "a", "Hill": "b", "North": "a", "South": "c", "West": "b"})
    model, theirs = lx.logit_model(data, f"y ~ {terms}"), averager(data, "age + region")
    assert lx.avg_prob(model, "region", "West") == approx(theirs(region="West"))
    assert lx.avg_prob(model, "zone", "c") == approx(theirs(region="South"))  # its only member
    assert_refused("zone", "region", by=lambda: lx.avg_prob(model, "zone", "a"))


def test_nobody_smoking_means_no_cigarettes():
    data = smokers()
    theirs = averager(data, "age + cigs + smoker")
    table = lx.prob_diff(data.pipe(lx.logit_model, "y"), "smoker", "observed", 0)
    fraction = labelled(table).loc["Attributable fraction", "Estimate"]
    assert fraction == approx(1 - theirs(smoker=0, cigs=0) / theirs())
    assert fraction > 2 * (1 - theirs(smoker=0) / theirs())
    assert '"cigs" becomes 0' in words(table)


def test_new_smokers_smoke_the_median_and_every_result_says_so():
    data = smokers()
    model, theirs = lx.logit_model(data, "y"), averager(data, "age + cigs + smoker")
    median = data.cigs[data.smoker == 1].quantile(0.5, "lower")
    none, everyone = theirs(smoker=0, cigs=0), theirs(smoker=1, cigs=data.cigs.replace(0, median))
    assert arms(lx.prob_diff(model, "smoker", 0, 1)) == approx([none, everyone])
    assert lx.avg_effect(model, "smoker")["Effect"][0] == approx(everyone - none)
    for table in (
        lx.prob_diff(model, "smoker", 0, 1),
        lx.avg_effect(model),
        lx.prob_table(model),
        lx.logit_explain(model),
    ):
        assert f'"cigs" becomes {median}, the median' in words(table)
    assert lx.avg_prob(model, "smoker, cigs", [1, 5]) == approx(theirs(smoker=1, cigs=5))
    b = lx.logit_fit(model)["Estimate"]
    assert lx.prob_at(model, "smoker", 1) == approx(lx.expit(b @ [1, data.age.mean(), median, 1]))


def test_dummies_that_fix_their_source_only_together():
    data = smokers().assign(light=lambda d: d.cigs.between(1, 15) * 1, heavy=lambda d: (d.cigs > 15) * 1)
    model, theirs = lx.logit_model(data, "y ~ cigs + light + heavy"), averager(data, "cigs + light + heavy")
    cigs = data.cigs.where(data.light == 1, data.cigs[data.light == 1].quantile(0.5, "lower"))
    both = [theirs(cigs=0, light=0, heavy=0), theirs(cigs=cigs, light=1, heavy=0)]
    assert arms(lx.prob_diff(model, "light", 0, 1)) == approx(both)
    quit_light = theirs(cigs=data.cigs * data.heavy, light=0)
    assert arms(lx.prob_diff(model, "light", "observed", 0))[1] == approx(quit_light)


def test_every_result_names_the_column_that_followed():
    model = lx.logit_model(build(lambda d: d.age**2), "y")
    tables = [
        lx.prob_table(model, "age"),
        lx.prob_diff(model, "age", 30, [40, 60]),
        lx.avg_effect(model, "age"),
    ]
    assert all('"made" follows.' in words(table) for table in (*tables, lx.logit_explain(model)))
    assert '"made" is a square of "age"' in words(lx.logit_notes(model))
    assert "follows" not in words(lx.prob_table(model, "kg"))
