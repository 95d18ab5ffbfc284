"""Squares, products, logs and dummies built by hand follow the scenario, as terms would."""

from functools import partial
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import logit_xl as lx
from tests.cells.sheets import assert_refused, notes, right_or_refused
from tests.reference.frozen import people
from tests.reference.tables import average, labelled, numbers, words


def base():
    return people("ill", "age", "income", "smoker", "sex", "region").assign(
        male=lambda d: (d.sex == "Male") * 1
    )


# name: (helper columns, the other predictors, the same model in terms, variable, value, tolerance)
HELPERS = {
    "square": (lambda d: [d.age**2], "age", "age + age^2", "age", 70, 1e-7),
    "scaled square": (lambda d: [d.age**2 / 100], "age", "age + age^2", "age", 70, 1e-7),
    "centred square": (lambda d: [(d.age - d.age.mean()) ** 2], "age", "age + age^2", "age", 70, 1e-7),
    "rounded square": (lambda d: [(d.age**2 / 100).round(1)], "age", "age + age^2", "age", 70, 5e-3),
    "cube": (lambda d: [d.age**2, d.age**3], "age", "age + age^2 + age^3", "age", "up 10", 1e-6),
    "product": (lambda d: [d.age * d.male], "age + male", "age*male", "age", 70, 1e-7),
    "product, by its dummy": (lambda d: [d.age * d.male], "age + male", "age*male", "male", 1, 1e-7),
    "centred product": (lambda d: [(d.age - 40) * (d.male - 0.5)], "age + male", "age*male", "age", 70, 1e-7),
    "product with a level": (lambda d: [d.age * d.male], "age + sex", "age*sex", "sex", "Male", 1e-7),
    "product of numbers": (lambda d: [d.age * d.income / 1e3], "age + income", "age*income", "age", 70, 1e-7),
    "product of dummies": (lambda d: [d.smoker * d.male], "smoker + male", "smoker*male", "male", 0, 1e-7),
    "square by dummy": (
        lambda d: [d.age**2, d.age * d.male, d.age**2 * d.male], "age + male",
        "age*male + age^2 + age^2:male", "age", 70, 1e-6,
    ),
    "log": (lambda d: [np.log(d.income)], "income", "income + log(income)", "income", 20_000, 1e-7),
    "rounded log10": (
        lambda d: [np.log10(d.income).round(3)], "income", "income + log(income)", "income", 20_000, 5e-3,
    ),
    "root": (lambda d: [np.sqrt(d.income)], "income", "income + sqrt(income)", "income", 20_000, 1e-7),
}  # fmt: skip


def with_helpers(make):
    data = base()
    built = {f"h{number}": column for number, column in enumerate(make(data), 1)}
    return data.assign(**built), " + ".join(built)


@pytest.mark.parametrize("name", HELPERS)
@pytest.mark.parametrize("helpers_first", [False, True])
def test_a_helper_column_follows_its_source(name, helpers_first):
    make, others, in_terms, var, value, tolerance = HELPERS[name]
    data, helpers = with_helpers(make)
    model = f"ill ~ {helpers} + {others}" if helpers_first else f"ill ~ {others} + {helpers}"
    by_hand, by_terms = lx.logit_model(data, model), lx.logit_model(data, f"ill ~ {in_terms}")
    assert average(by_hand, var, value) == approx(average(by_terms, var, value), rel=tolerance)
    effects = [numbers(lx.avg_effect(each, var)[["Effect", "SE"]]) for each in (by_hand, by_terms)]
    assert effects[0] == approx(effects[1], rel=10 * tolerance)
    assert "h1" in notes(data, model)


def test_a_profile_rebuilds_helpers_from_the_mean():
    data, _ = with_helpers(lambda d: [d.age**2])
    by_hand, by_terms = (lx.logit_model(data, f"ill ~ smoker + age + {square}") for square in ("h1", "age^2"))
    assert lx.prob_at(by_hand, "smoker", 1) == approx(lx.prob_at(by_terms, "smoker", 1))


def test_setting_a_helper_moves_its_source_where_only_one_value_fits():
    rising, u_shaped = (
        lx.logit_model(with_helpers(make)[0], "ill ~ age + h1")
        for make in (lambda d: [d.age**2], lambda d: [(d.age - 45) ** 2])
    )
    assert lx.avg_prob(rising, "h1", 4900) == approx(lx.avg_prob(rising, "age", 70))
    assert_refused("h1", "age", by=lambda: lx.avg_prob(u_shaped, "h1", 100))


@pytest.mark.parametrize("dummies", ["North + South + West", "East + North + South + West"])
def test_a_set_of_dummies_acts_as_one_category(dummies):
    data = base().join(pd.get_dummies(base()["region"], dtype=int))
    by_hand, by_terms = (
        lx.logit_model(data, f"ill ~ age + {dummies}"),
        lx.logit_model(data, "ill ~ age + region"),
    )
    for level in ("North", "West"):
        assert average(by_hand, level, 1) == approx(average(by_terms, "region", level))
    assert "South" in notes(data, f"ill ~ age + {dummies}")


@pytest.mark.parametrize(
    ("make", "source", "value", "copy_value"),
    [(lambda d: [d.age * 12], "age", 70, 840), (lambda d: [2024 - d.age], "age", 70, 1954),
     (lambda d: [1 - d.smoker], "smoker", 1, 0)],
)  # fmt: skip
def test_a_redundant_column_is_dropped_visibly_and_still_answers(make, source, value, copy_value):
    data, _ = with_helpers(make)
    model = lx.logit_model(data, f"ill ~ sex + {source} + h1")
    expected = average(lx.logit_model(data, f"ill ~ sex + {source}"), source, value)
    assert labelled(lx.logit_fit(model)).loc["h1", "Estimate"] == "redundant"
    assert average(model, source, value) == approx(expected)
    assert average(model, "h1", copy_value) == approx(expected)


def test_a_constant_column_says_nothing_about_other_values():
    model = lx.logit_model(base().assign(year=2024), "ill ~ age + year")
    assert "redundant" in words(lx.logit_fit(model))
    assert_refused("year", by=lambda: lx.avg_prob(model, "year", 2025))


def test_columns_that_only_resemble_each_other_stay_apart():
    data = base()
    data["h1"] = data["age"] ** 2 * np.random.default_rng(1).uniform(0.8, 1.2, len(data))
    model = lx.logit_model(data, "ill ~ age + h1")
    intercept, per_year, per_unit = lx.logit_fit(model)["Estimate"]
    assert lx.avg_prob(model, "age", 70) == approx(
        np.mean(lx.expit(intercept + 70 * per_year + per_unit * data["h1"]))
    )


def test_a_square_with_a_few_wrong_cells_is_doubtful():
    data, _ = with_helpers(lambda d: [d.age**2])
    data.loc[[3, 90], "h1"] += 700
    model = lx.logit_model(data, "ill ~ sex + age + h1")
    assert_refused("h1", "age^2", by=lambda: lx.avg_prob(model, "age", 70))
    assert 0 < lx.avg_prob(model, "sex", "Male") < 1


@pytest.mark.parametrize("stored", [np.float32, lambda square: square.round(2)], ids=["single", "rounded"])
def test_a_rounded_square_of_a_five_point_scale_follows(stored):
    data = people("ill").assign(rating=people()["tries"].clip(upper=5))
    data["h1"] = stored((data["rating"] - data["rating"].mean()) ** 2)
    expected = lx.avg_prob(lx.logit_model(data, "ill ~ rating + rating^2"), "rating", 5)
    right_or_refused(lambda: lx.avg_prob(data, "rating", 5), expected, rel=2e-3)


@pytest.mark.parametrize("order", list(permutations(["year", "other", "h1"])), ids=" ".join)
@pytest.mark.parametrize("other", ["smoker", "score"])
def test_a_product_with_a_year_follows_in_any_column_order(order, other):
    data = people("ill").assign(year=2010 + people()["age"] % 12, other=people()[other])
    data = data.assign(h1=data["year"] * data["other"])[["ill", *order]]
    by_hand, by_terms = lx.logit_model(data, "ill"), lx.logit_model(data, "ill ~ year*other")
    for var, value in [("year", 2020), ("other", data["other"].max())]:
        right_or_refused(partial(lx.avg_prob, by_hand, var, value), lx.avg_prob(by_terms, var, value))


@pytest.mark.parametrize("members", [4, 6, 8, 11])
@pytest.mark.parametrize("centre", [0, 45])
def test_a_rounded_product_with_a_rare_dummy_never_stays_put(members, centre):
    data = people("ill").assign(x=people()["age"] + people()["noise"] / 7)
    data["rare"] = (data.index % 30 == 0) * (data.index < 30 * members) * 1
    data["h1"] = ((data["x"] - centre) * data["rare"]).round(3)
    expected = lx.avg_prob(lx.logit_model(data, "ill ~ x*rare"), "rare", 1)
    right_or_refused(lambda: lx.avg_prob(data, "rare", 1), expected, rel=1e-3)
