"""What is not evidence of a helper column: a header, an outlier, or as many numbers fitted as points."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import logit_xl as lx
from logit_xl.derived.search import helpers_of
from tests.derived.made import averager, people, with_outcome

NAMES = [
    ["med_statin", "med_insulin", "med_aspirin", "size", "per_head", "size_per_head", "total"],
    ["race2", "race3", "race4", "total_income", "overall", "sum", "part"],
    ["statin", "insulin", "aspirin", "a", "b", "c", "d"],
]


def borderline(seed):
    """Flags that seldom or never meet, and a product or sum whose direction is open, in any order."""
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([40, 80, 200, 600]))
    group = rng.choice(4, rows, p=rng.dirichlet([8, 1, 1, 1]))
    a, b, other = rng.integers(1, 30, (3, rows))
    numbers = [a, b, a * b if seed % 2 else a + b, other]
    columns = [*((group == k) * 1 for k in (1, 2, 3)), *rng.permutation(numbers)]
    return pd.DataFrame(dict(enumerate(columns))), rng.normal(size=rows) + group + a / 10


def answers(data, names, y):
    model = lx.logit_model(data.set_axis(names, axis=1).assign(y=y), "y", "family=gaussian")
    found = []
    for name, column in zip(names, data.to_numpy().T, strict=True):
        low, high = column.min(), column.max()
        for values in ([low], [high], [low, high], ["observed", low]):
            found += lx.prob_table(model, name, values)["Mean"].tolist()
    found += lx.avg_effect(model, names)["Effect"].tolist()
    return pd.to_numeric(pd.Series(found), errors="coerce").to_numpy()


@pytest.mark.parametrize("seed", range(30))
def test_renaming_columns_never_turns_one_number_into_another(seed):
    data, y = borderline(seed)
    rng = np.random.default_rng(seed)
    namings = [*NAMES, *([*names[:3], *rng.permutation(names[3:]).tolist()] for names in NAMES)]
    found = np.array([answers(data, names, y) for names in namings])
    answered = found[:, ~np.isnan(found).all(axis=0)]
    assert answered.size
    assert np.nanmax(answered, axis=0) == approx(np.nanmin(answered, axis=0), rel=1e-7, abs=1e-9)


def test_a_shared_stem_raises_a_doubt_and_settles_nothing():
    place = np.arange(120)
    data = pd.DataFrame(
        {"statin": (place < 10) * 1, "insulin": (place >= 110) * 1, "y": (place % 5 < 1 + place // 50) * 1}
    )
    data.loc[[1, 2], "y"] = 1
    assert lx.avg_prob(lx.logit_model(data, "y"), "statin", 1) == approx(
        averager(data, "statin + insulin")(statin=1)
    )
    with pytest.raises(lx.LogitError, match="may be one set of dummies"):
        lx.avg_prob(lx.logit_model(data.add_prefix("med_"), "med_y"), "med_statin", 1)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("far", [30, 1e3, 1e5])
def test_one_outlier_makes_no_curve(seed, far):
    rng = np.random.default_rng(seed)
    a, b, c = rng.lognormal(0, 0.5, (3, 150)).round(2)
    a[0], b[0] = far, far**2
    model = lx.logit_model(
        pd.DataFrame({"a": a, "b": b, "c": c, "y": rng.normal(size=150)}), "y", "family=gaussian"
    )
    assert not helpers_of(model.fit).rules


@pytest.mark.parametrize("rows", [12, 2000])
def test_four_numbers_through_four_points_are_no_product(rows):
    site = np.arange(rows) % 4
    data = pd.DataFrame({"north": site // 2, "coast": site % 2, "rain": np.array([610, 745, 980, 820])[site]})
    data["y"] = (np.arange(rows) // 4 % 3 < 1 + site // 3) * 1
    model = lx.logit_model(data, "y")
    assert not helpers_of(model.fit).rules
    assert lx.avg_prob(model, "north", 1) == approx(averager(data, "north + coast + rain")(north=1))


def test_a_pure_product_of_two_flags_needs_no_more_points():
    data = people()[["male", "urban"]].assign(
        both=lambda d: (d.male - d.male.mean()) * (d.urban - d.urban.mean())
    )
    data = with_outcome(data, data.male * data.urban)
    assert lx.avg_prob(lx.logit_model(data, "y"), "male", 1) == approx(averager(data, "male * urban")(male=1))


@pytest.mark.parametrize("seed", range(40))
def test_columns_that_are_only_correlated_are_left_alone(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([30, 60, 200, 1000]))
    z = rng.normal(size=(10, rows)) + rng.uniform(0, 1) * rng.normal(size=rows)
    columns = [
        *(z[:3] * 10 + 50).round(),
        *np.exp(z[3:5]).round(2),
        z[5].round().clip(-2, 2),
        *(z[6:] > 0.5) * 1,
    ]
    data = pd.DataFrame(dict(zip("abcdefghij", columns, strict=True))).assign(y=rng.normal(size=rows))
    assert not helpers_of(lx.logit_model(data, "y", "family=gaussian").fit).rules


def test_figures_that_a_few_units_repeat_are_no_evidence():
    rng = np.random.default_rng(0)
    unit = np.repeat(np.arange(14), 50)
    size, age = rng.normal(size=(2, 14))
    data = pd.DataFrame({"size": size[unit], "age": age[unit], "y": rng.normal(size=700)})
    data["flag"] = ((data["size"] > -0.7) & (data.age > -0.5)) * 1
    assert not helpers_of(lx.logit_model(data, "y", "family=gaussian").fit).rules


def test_series_that_rise_together_are_not_curves_of_each_other():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.gamma(2, size=(40, 3)).cumsum(axis=0).round(3), columns=list("abc"))
    assert not helpers_of(
        lx.logit_model(data.assign(y=rng.normal(size=40)), "y", "family=gaussian").fit
    ).rules


@pytest.mark.parametrize("seed", range(60))
def test_no_table_of_small_numbers_breaks_a_what_if(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([12, 25, 60, 300]))
    a, b, c = (rng.integers(0, rng.choice([2, 3, 6, 40]), rows) for _ in range(3))
    made = [a * b, a + b, np.maximum(a, c), a > 0, (a > 1) & (b > 0), a > b, a == 1, a * 0, a * 1e90, c // 2]
    columns = [a, b, c, *(made[k] * 1 for k in rng.choice(len(made), 3, replace=False))]
    data = pd.DataFrame(dict(zip("abcdef", rng.permutation(columns), strict=True)))
    data["g"] = np.array(["low", "mid", "top"])[np.minimum(a, 2)]
    model = lx.logit_model(
        data.assign(y=rng.normal(size=rows)), "y ~ a + b + c + d + e + f + g", "family=gaussian"
    )
    for function in (lx.prob_table, lx.avg_effect, lx.logit_explain, lx.logit_notes):
        assert len(function(model))
