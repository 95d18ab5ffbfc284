"""Mistyped, ambiguous and unsupported requests are refused by name."""

import pytest

import logit_xl as lx
from tests.cells.sheets import MODEL, assert_refused, clean, with_cell
from tests.reference.frozen import people
from tests.reference.tables import statistic, words

DESIGN = "weights=wt; strata=stratum; psu=unit"


@pytest.mark.parametrize(
    ("model", "named"),
    [
        ("ill ~ incme", ["incme", '"income"']),
        ("il ~ age", ['"ill"']),
        ("ill ~ age +", []),
        ("ill ~ (age", []),
        ("ill ~ age ~ sex", []),
        ("ill ~ exp(age)", ["exp"]),
        ("ill ~ log(sex)", ["sex"]),
        ("ill ~ sex^2", ["sex"]),
        ("ill ~ age + ill", ["ill"]),
        ("age > 50 ~ age", ["age"]),
        ("ill ~ age - 1", []),
        ("ill ~ 0 + age", []),
        ("region = Eastt ~ age", ['"East"']),
        ("ill ~ . - incme", ['"income"']),
        ("ill ~ age sex", []),
        ("ill ~ __import__('os').getcwd()", []),
        ("ill ~ spline(age, 0)", ["spline"]),
        ("ill ~ spline(smoker, 4)", ["smoker"]),
    ],
)
def test_a_bad_model(model, named):
    assert_refused(*named, by=lambda: lx.logit_fit(people().iloc[:, :8], model))


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("wieghts=wt", ['"weights"']),
        ("weights=wgt", ['"wt"']),
        ("weights=", ["weights"]),
        ("weights", ["weights"]),
        ("weights=noise", ["noise", "negative"]),
        ("weights=sex", ["sex"]),
        ("weights=wt; weights=copies", ["weights"]),
        ("counts=wt", ["wt", "whole"]),
        ("link=logti", ['"logit"']),
        ("event=2", ["2"]),
        ("level=195", ["level"]),
        ("level=0", ["level"]),
        ("reference(region)=Eastt", ['"East"']),
        ("reference(age)=40", ["age"]),
        ("missing(agee)=9", ['"age"']),
        ("se=hc3", ["robust"]),
        ("covariates=random", ["sampled"]),
        ("weights=wt; strata=lone; psu=village", ["6", "adjust", "average", "certainty"]),
        ("weights=wt; strata=stratum; psu=unit; fpc=age", ["age"]),
        ("weights=wt; strata=stratum; fpc=villages", ["villages"]),
        ("weights=wt; subpop=age > 500", ["subpop"]),
        ("weights=wt; replicates=jk1, jk2, jk3", ["replicate type"]),
        ("weights=wt; replicates=fay1, fay2; replicate type=fay", ["fay"]),
        ("fay=0.3", ["fay"]),
        ("replicate type=brr", ["replicate"]),
        ("lonely psu=adjust", ["lonely psu"]),
        ("method=firth; link=probit", ["firth"]),
        ("method=firth; weights=wt", ["firth"]),
        ("method=firth; cluster=village", ["firth"]),
        ("method=firth; se=robust", ["firth"]),
        ("family=poisson; link=probit", ["probit"]),
        ("family=gaussian; link=logit", ["gaussian"]),
        ("weights=wt; average weights=copies", ["average weights"]),
        ("cluster=village; psu=unit", ["cluster"]),
    ],
)
def test_a_bad_or_unsupported_option(options, named):
    assert_refused(*named, by=lambda: lx.logit_fit(people(), MODEL, options))


@pytest.mark.parametrize(
    ("var", "value", "where", "named"),
    [
        ("agee", 50, None, ['"age"']),
        ("region", "Eastt", None, ['"East"']),
        ("region", 1, None, ["region"]),
        ("age", None, None, ["value"]),
        ("age", "", None, ["value"]),
        ("age", [40, None], None, []),
        ("age", "old", None, ["old"]),
        ("age", "up 1,234", None, ["1,234"]),
        ("age", "1,234", None, ["1,234"]),
        ("age", "+10%", None, ["up 10%"]),
        ("age", float("nan"), None, []),
        ("region", "up 1", None, ["region"]),
        ("smoker", 1, None, ["smoker"]),
        ("ill", 1, None, ["ill"]),
        (["age", "age"], [[30, 40]], None, ["age"]),
        (["age", "sex"], [[30, "Male", 2]], None, []),
        ("age", 50, "sex = Mal", ['"Male"']),
        ("age", 50, "age > 500", ["age > 500"]),
        ("age", 50, "sex > 3", ["sex"]),
        ("age", 50, "age > 1,234", ["1,234"]),
        ("age", 50, "age >", []),
        ("age", 50, "sex", []),
    ],
)
def test_a_bad_scenario(var, value, where, named):
    assert_refused(*named, by=lambda: lx.avg_prob(lx.logit_model(people(), MODEL), var, value, None, where))


@pytest.mark.parametrize(
    ("value", "same_as"),
    [("up 2,5", "up 2.5"), ("UP 10 %", "up 10%"), ("down -2", "up 2"), ("50", 50), ("50,5", 50.5)],
)
def test_spellings_of_one_value(value, same_as):
    model = lx.logit_model(clean(), MODEL)
    assert lx.avg_prob(model, "age", value) == lx.avg_prob(model, "age", same_as)


@pytest.mark.parametrize(
    ("where", "query"),
    [
        ("SEX=female AND age>=65", "sex == 'Female' and age >= 65"),
        ("region <> East", "region != 'East'"),
        ("smoker = 1", "smoker == 1"),
        ("gappy < 40", "gappy < 40"),
        ("gappy <> 40", "gappy < 40 or gappy > 40"),
        ("ill = 1", "ill == 1"),
        ("noise > -0,5", "noise > -0.5"),
    ],
)
def test_where_picks_rows_by_their_observed_values(where, query):
    table = lx.prob_table(lx.logit_model(people(), MODEL), "age", [50], where)
    assert table["N"].iloc[0] == len(people().query(query))


def test_a_scenario_outside_a_logs_domain():
    assert_refused(
        "income", by=lambda: lx.avg_prob(lx.logit_model(clean(), "ill ~ log(income)"), "income", 0)
    )


def test_a_scenario_outside_the_observed_range_is_marked():
    table = lx.prob_table(lx.logit_model(clean(), MODEL), "age", [50, 120])
    assert [isinstance(note, str) and "outside" in note for note in table["Note"]] == [False, True]


def test_a_category_cannot_be_the_weights_even_when_it_is_a_factor():
    assert_refused("region", by=lambda: lx.logit_fit(clean(), "ill ~ age + factor(region)", "weights=region"))


def test_more_terms_than_rows():
    assert_refused("rows", by=lambda: lx.logit_fit(clean().iloc[:5], "ill ~ age*income*sex + region"))


def test_more_events_than_trials():
    rows = with_cell("hits", 9, frame=people("hits", "tries", "age"))
    assert_refused("hits", "row 7", by=lambda: lx.logit_fit(rows, "hits ~ age", "trials=tries"))


@pytest.mark.parametrize("columns", [["ill", "age", "smoker"], ["age", "ill", "income"]])
def test_with_no_model_an_unclear_outcome_is_asked_for(columns):
    assert_refused("outcome", by=lambda: lx.logit_fit(people(*columns)))


@pytest.mark.parametrize("header", ["weight", "wt", "Sample weight", "stratum", "PSU"])
def test_with_no_model_a_design_column_is_ambiguous(header):
    data = people("ill", "age", "village").rename(columns={"village": header})
    assert_refused(header, "LOGIT_MODEL", by=lambda: lx.logit_fit(data))


@pytest.mark.parametrize("options", [DESIGN, "weights=wt", "cluster=village"])
def test_a_likelihood_ratio_test_is_withheld_under_a_design(options):
    model = lx.logit_model(people(), MODEL, options)
    assert lx.logit_test(model)["LR p"].isna().all()
    assert str(statistic(model, "Likelihood-ratio test")) == "nan"
    assert statistic(model, "Likelihood-ratio test", "Note")


@pytest.mark.parametrize("function", ["logit_subsets", "logit_step"])
def test_selection_by_likelihood_is_refused_under_a_design(function):
    assert_refused(by=lambda: getattr(lx, function)(lx.logit_model(people(), MODEL, DESIGN)))


def test_a_new_level_in_new_rows_is_not_the_reference_level():
    model = lx.logit_model(clean(), MODEL)
    try:
        predicted = lx.logit_predict(model, with_cell("region", "Abroad"))
    except lx.LogitError as refusal:
        assert "Abroad" in str(refusal)
    else:
        assert str(predicted[5]) == "nan"


def test_users_text_comes_back_as_it_was_typed():
    data = clean().rename(columns={"sex": "=1+1"}).replace({"Male": 'a"b', "Female": "@SUM(A1)"})
    model = lx.logit_model(data, "ill ~ [=1+1]", [["reference(=1+1)", "@SUM(A1)"]])
    assert '=1+1 = a"b' in words(lx.logit_fit(model))
    assert lx.avg_prob(model, "=1+1", 'a"b') == pytest.approx(clean().query("sex == 'Male'")["ill"].mean())
