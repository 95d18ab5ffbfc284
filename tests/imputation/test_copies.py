"""Completed copies keep what was observed, share what was learned, and stay rows that could be real."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import logit_xl as lx
from logit_xl import LogitError, limits
from tests.imputation.pooled import imputed
from tests.reference.tables import words


def people(size=600, seed=0):
    rng = np.random.default_rng(seed)
    age, smoker = rng.integers(18, 80, size) * 1.0, (rng.random(size) < 0.4) * 1.0
    return pd.DataFrame({
        "y": (rng.random(size) < 0.1 + age / 200 + smoker / 4) * 1,
        "age": age,
        "income": rng.lognormal(10, 0.5, size).round(),
        "smoker": smoker,
        "region": rng.choice(["East", "North", "South", "West"], size).astype(object),
    })  # fmt: skip


def blanked(data, *groups, share=0.25, seed=1):
    """The data with blanks at random. The columns of a group are blank together."""
    rng, data = np.random.default_rng(seed), data.copy()
    for group in groups:
        data.loc[rng.random(len(data)) < share, group.split()] = np.nan
    return data


def cells(frame):
    """A copy's predictors, as conditions see them."""
    columns = {name: frame.sample.used(name) for name in frame.variables}
    return pd.DataFrame({name: list(map(one.shown, one.values)) for name, one in columns.items()})


def completions(data, model, options=""):
    """Each copy's cells, once they are seen to be full and to keep every observed value."""
    for copy in map(cells, imputed(data, model, options)):
        assert copy.notna().all(axis=None)
        assert ((copy == data[copy.columns]) | data[copy.columns].isna()).all(axis=None)
        yield copy


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(
    size=st.integers(60, 300),
    share=st.floats(0, 0.5),
    seed=st.integers(0, 999),
    terms=st.sampled_from(["age + income + smoker", "age^2 + log(income)*smoker", "spline(age, 3) + income"]),
    region=st.sampled_from(["region", "region*smoker", "region:age"]),
    options=st.sampled_from(["", "family=gaussian", "weights=wt; strata=half", "cluster=village"]),
)
def test_every_blank_gets_a_value_that_its_column_holds(size, share, seed, terms, region, options):
    rows = np.arange(size)
    data = people(size, seed).assign(wt=1 + rows % 7, half=rows % 2, village=rows // 5)
    data = blanked(data, "age", "income", "smoker", "region", share=share, seed=seed)
    for copy in completions(data, f"y ~ {terms} + {region}", options):
        assert all(copy[name].isin(data[name]).all() for name in copy)


def test_the_seed_decides_the_copies_and_more_copies_leave_the_first_alone():
    data, model = blanked(people(), "age", "region"), "y ~ age + region"
    few, more, other = (imputed(data, model, copies=m, seed=s) for m, s in ((2, 1), (3, 1), (2, 2)))
    assert cells(few[1]).equals(cells(more[1]))
    assert not cells(few[0]).equals(cells(few[1]))
    assert not cells(few[0]).equals(cells(other[0]))


def test_units_do_not_change_the_donors():
    data, model = blanked(people(), "age", "income"), "y ~ age + income + region"
    first, second = (imputed(one, model)[0] for one in (data, data.assign(income=data.income * 1e6)))
    assert first.values["age"] == approx(second.values["age"])


def test_copies_share_a_specification_and_complete_columns_and_keep_the_tables_rows():
    data = blanked(people(), "age", "y")
    result, used = imputed(data, "y ~ spline(age, 3) + income"), data.dropna(subset="y")
    first, second, _ = result
    assert first.specification is second.specification
    assert first.specification.regressors[3].pieces[0].knots[1:] == approx(
        used.age.quantile([1 / 3, 2 / 3, 1])
    )
    assert first.values["income"] is second.values["income"] is second.helpers.values["income"]
    assert first.sample.used("income") is second.sample.used("income")
    assert (first.sample.column("age").values[used.index] == first.values["age"]).all()


def test_levels_are_pooled_by_their_observed_rows():
    data = people()
    data.loc[:29, "region"] = ["Isles"] * 18 + ["Abroad"] * 12
    data.loc[np.arange(600) % 3 == 0, "region"] = np.nan  # leaves 12 and 8
    frame = imputed(data, "y ~ age + region", "pool(region)=13")[0]
    assert frame.variables["region"].column.levels == ("East", "North", "South", "West", "Other")
    assert (cells(frame).region.isin(["Isles", "Abroad"]) == (frame.values["region"] == 4)).all()


def test_helpers_are_worked_out_from_their_imputed_sources():
    data = people().eval("age2 = age**2 \n both = age * smoker")
    data["band"] = np.where(data.age < 50, "younger", "older").astype(object)
    data = blanked(data, "age age2 band both", "smoker both", "age2")
    for copy in completions(data, "y ~ age + smoker + age2 + both + band"):
        assert copy.age2.to_numpy() == approx(copy.age**2)
        assert copy.both.to_numpy() == approx(copy.age * copy.smoker, abs=1e-9)
        assert ((copy.band == "older") == (copy.age >= 50)).all()


def test_a_helper_is_found_when_no_row_is_complete():
    data = people().assign(age2=lambda d: d.age**2)
    data = blanked(data, "age age2")
    for k, name in enumerate(["income", "smoker", "region"]):
        data.loc[k::3, name] = np.nan
    for copy in completions(data, "y ~ age + age2 + income + smoker + region"):
        assert copy.age2.to_numpy() == approx(copy.age**2)


def test_a_source_stays_within_its_observed_band():
    data = people().assign(band=lambda d: pd.cut(d.age, [0, 30, 60, 99], labels=list("abc")).astype(object))
    for copy in completions(blanked(data, "age", "band"), "y ~ age + band + smoker"):
        assert (pd.cut(copy.age, [0, 30, 60, 99], labels=list("abc")).astype(object) == copy.band).all()


@pytest.mark.parametrize("names", ["North South West", "East North South West"])
@pytest.mark.parametrize("together", [True, False])
def test_a_set_of_dummies_stays_a_set(names, together):
    data, dummies = people(1500), names.split()
    data = blanked(data.join(pd.get_dummies(data.region) * 1.0), *([names] if together else dummies))
    for copy in completions(data, "y ~ age + " + " + ".join(dummies)):
        assert set(copy[dummies].sum(axis=1)) == ({1} if len(dummies) == 4 else {0, 1})
        assert copy[dummies].mean().to_numpy() == approx(0.25, abs=0.04)


def test_an_amount_is_zero_where_its_flag_is_off():
    data = people().assign(cigarettes=lambda d: d.smoker * np.random.default_rng(3).integers(1, 40, 600))
    for copy in completions(blanked(data, "smoker", "cigarettes"), "y ~ age + smoker + cigarettes"):
        assert ((copy.cigarettes > 0) == copy.smoker).all()


def test_a_clusters_own_column_has_one_value_in_each_cluster():
    data = people().assign(village=np.arange(600) // 15)
    data["height"] = np.random.default_rng(2).normal(size=40)[data.village]
    data.loc[data.village % 5 == 0, "height"] = np.nan
    for copy in completions(blanked(data, "height"), "y ~ age + height", "cluster=village"):
        assert (copy.height.groupby(data.village).nunique() == 1).all()


def test_separation_and_a_category_of_200_levels_do_no_harm():
    data = people(3000).assign(town=[f"town {k % 200}" for k in range(3000)])
    data.loc[data.region == "West", "y"] = 1
    for copy in completions(blanked(data, "town", "region", share=0.1), "y ~ age + region + town"):
        assert copy.town.nunique() == 200


def test_with_no_blanks_the_fit_is_the_usual_one():
    usual, asked = (lx.logit_model(people(), "y ~ age + region", options) for options in ("", "impute=5"))
    assert lx.logit_fit(asked).equals(lx.logit_fit(usual))
    assert "nothing was imputed" in words(lx.logit_notes(asked))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda d: d.assign(age=d.age[:30]), '"age" has a value in only 30 of 600 rows'),
        (lambda d: d.assign(age=d.age[d.smoker == 1]), 'blank in every row where "smoker" is "0"'),
        (lambda d: d.assign(age=d.age[:300], income=d.income[300:]), 'row where "age" has a value'),
        (lambda d: blanked(d, "income").assign(smoker=lambda d: d.income > 2e4), "taken a blank for 0"),
        (lambda d: d.assign(age=d.age[d.y == 1]), "blank in every row where the outcome"),
        (lambda d: blanked(d, "income").assign(age=lambda d: d.income.fillna(0) ** 2), "taken a blank for 0"),
    ],
)
def test_blanks_that_nothing_can_fill_are_refused(change, words):
    with pytest.raises(LogitError, match=words):
        imputed(change(people()), "y ~ income + smoker + age")


def test_a_total_beside_a_blank_part_is_refused():
    data = blanked(people().eval("total = age + income / 1000"), "age")
    with pytest.raises(LogitError, match=r'"total", row .* goes with "age"'):
        imputed(data, "y ~ age + income + total")


@pytest.mark.parametrize("limit", ["IMPUTED_CELLS", "IMPUTATION_WORK"])
def test_work_past_a_limit_is_refused(limit, monkeypatch):
    monkeypatch.setattr(limits, limit, 1000)
    with pytest.raises(LogitError, match="the limit is 1,000"):
        imputed(blanked(people(), "age"), "y ~ age")


def test_groups_that_the_imputation_did_not_see_get_no_fitted_average():
    data = people()
    model = lx.logit_model(blanked(data.assign(senior=data["age"] >= 60), "age"), "y ~ age", "impute=3")
    with pytest.raises(LogitError, match='imputed without "senior"'):
        lx.avg_effect(model, "age", "senior = TRUE")
    groups = lx.prob_by(model, "senior")
    assert groups["Mean fitted"].isna().all()
    assert groups["Proportion"].iloc[-1] == approx(data["y"].mean())


def test_a_subpopulation_cannot_rest_on_a_predictor_that_is_to_be_imputed():
    with pytest.raises(LogitError, match="give the condition as where"):
        lx.logit_model(blanked(people(), "age"), "y ~ age", "subpop=age > 40; impute=3")


def test_a_question_that_a_count_of_none_rules_out_is_not_imputed():
    data = people().assign(children=np.arange(600) % 15)
    data["age at birth"] = np.where(data["children"] > 0, 20 + np.arange(600) % 17, np.nan)
    with pytest.raises(LogitError, match='blank in every row where "children" is "0"'):
        lx.logit_model(data, "y ~ children + age at birth", "impute=3")


@pytest.mark.parametrize(("share", "is_said"), [(0.2, False), (0.88, True)])
def test_a_term_that_rests_mostly_on_imputed_values_gets_a_caution(share, is_said):
    notes = lx.logit_notes(lx.logit_model(blanked(people(), "age", share=share), "y ~ age", "impute=20"))
    assert notes["Note"].str.contains('Most of the information on "age"').any() == is_said


def test_few_clusters_are_not_counted_as_missing_information():
    data = people().assign(town=np.arange(600) % 6)
    data.loc[0, "age"] = np.nan
    assert lx.logit_fit(data, "y ~ age", "psu=town; impute=20")["Missing information"].max() < 0.05
