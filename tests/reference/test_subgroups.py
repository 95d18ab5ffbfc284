"""PROB_SUBGROUPS against R and algebra, and against the other routes to its figures."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from scipy import stats
from scipy.linalg import block_diag
from scipy.special import expit

import logit_xl as lx
from logit_xl.estimands.subgroups import compare_within
from logit_xl.scenarios.scenario import change_of, group_of
from tests.reference.frozen import FOLDER, from_r, people, with_replicate_columns
from tests.reference.tables import close, labelled, limits, numbers, words

CASES = from_r("subgroups")
DATA = people().join(pd.read_csv(FOLDER / "generated_levels.csv"))
BLANKS = pd.read_csv(FOLDER / "generated_blanks.csv")
CROSSED, SURVEY = "ill ~ age + smoker*region", "weights=wt; strata=stratum; psu=unit"
DIFFERENCES, RATIOS = "Test of equal differences", "Test of equal ratios"
INTERACTION = "Test of the model's interaction"


def groups_in(table):
    return table[table["Where"].fillna("") != ""]


def heterogeneity(model, var, start, end, by, outcome=None):
    """The tests as records, whose statistics have every digit."""
    conditions = groups_in(lx.prob_subgroups(model, var, start, end, by, outcome))["Where"]
    fit = model.fit.asking(model.fit.sample.levels.named(outcome)) if outcome else model.fit
    scenarios = ((change_of(fit.variables[var], value),) for value in (start, end))
    return compare_within(fit, *scenarios, by, [group_of(fit, one) for one in conditions]).heterogeneity


@pytest.mark.parametrize("name", CASES)
def test_the_averages_their_errors_and_the_tests_match_r(name):
    case = CASES[name]
    model = lx.logit_model(DATA, case["model"], with_replicate_columns(case["options"]))
    table, rel = lx.prob_subgroups(model, *case["call"]), 1e-4 if name == "multinomial" else 1e-5
    assert numbers(groups_in(table).iloc[:, 2:4]) == close(case["means"], rel)
    assert numbers(groups_in(table)["SE"]) == close(case["se"], rel)
    found = zip(heterogeneity(model, *case["call"]), (DIFFERENCES, RATIOS), case["tests"], strict=False)
    for test, label, expected in found:
        assert (test.value, test.df) == (approx(expected["statistic"], rel=rel), expected["df"])
        p, note = labelled(table).loc[label, ["p", "Note"]]
        assert p > expected["p"] if "p is raised" in note else p == approx(expected["p"], rel=rel)


def assert_rows_are_prob_diffs(model, table, var, start, outcome=None):
    for _, row in table[table["N"].notna()].iterrows():
        own = labelled(lx.prob_diff(model, var, start, row["To"], row["Where"], row.get("Outcome", outcome)))
        gap, ratio = own.loc["Risk difference"], own.loc["Risk ratio", ["Estimate", *limits()]]
        expected = [*own["Estimate"][:2], *gap, *ratio]
        assert numbers(row["Probability (from)":"Ratio upper 95%"]) == approx(expected, 1e-12, nan_ok=True)


@pytest.mark.parametrize(
    ("data", "model", "options", "call"),
    [
        (DATA, CROSSED, "method=firth", ("smoker", 0, 1, "region")),
        (DATA, CROSSED, SURVEY + "; subpop=age >= 30", ("smoker", "observed", 0, "income")),
        (DATA, CROSSED, "cluster=village; correlation=exchangeable", ("age", 30, [45, "up 10%"], "sex")),
        (DATA, CROSSED, "pool(region)=85", ("smoker", 0, 1, "region")),
        (DATA, "hits ~ age*sex", "trials=tries", ("age", 30, 60, "sex")),
        (DATA, "view ~ age + smoker*sex", "family=ordinal", ("smoker", 0, 1, "sex", "at least Agree")),
        (DATA, "travel ~ age*sex", "family=multinomial", ("age", 30, 60, "sex")),
        (BLANKS, "ill ~ smoker*bmi + sex", "impute=2", ("smoker", 0, 1, "bmi")),
    ],
)
def test_each_row_is_prob_diff_in_that_group(data, model, options, call):
    model = lx.logit_model(data, model, options)
    table = lx.prob_subgroups(model, *call)
    assert_rows_are_prob_diffs(model, table, *call[:2], *call[4:])
    assert groups_in(table)["N"].sum() == approx(table["N"].sum() / 2)


def test_an_imputed_models_test_pools_the_covariance_across_groups():
    copies, found = 5, []
    model = lx.logit_model(BLANKS, "ill ~ smoker*region", f"impute={copies}")
    for copy in model.fit.copies:  # the model is saturated, so each average is a cell's own rate
        cells = BLANKS.assign(**copy.frame.values).groupby(["region", "smoker"])["ill"]
        rates, gap = cells.mean().to_numpy(), np.diff(block_diag(*[[-1, 1]] * 4), axis=0)
        found.append((gap @ rates, gap * (rates * (1 - rates) / cells.size().to_numpy()) @ gap.T))
    gaps, within = map(np.array, zip(*found, strict=True))
    total = within.mean(axis=0) + (1 + 1 / copies) * np.cov(gaps.T)
    wald = gaps.mean(axis=0) @ np.linalg.solve(total, gaps.mean(axis=0))
    test = heterogeneity(model, "smoker", 0, 1, "region").differences
    assert test.value == approx(wald / 3, rel=1e-6) and test.p > stats.chi2.sf(wald, 3)


@pytest.mark.parametrize("options", ["", SURVEY, "method=firth"])
def test_the_last_row_is_logit_tests_own(options):
    model = lx.logit_model(DATA, CROSSED, options)
    table = labelled(lx.prob_subgroups(model, "smoker", 0, 1, "region"))
    assert table.loc[INTERACTION, "p"] == approx(lx.logit_test(model)["p"].iloc[-1])


@pytest.mark.parametrize(
    ("model", "options", "by", "row"),
    [
        ("score ~ smoker*age + sex", "family=gaussian", "age", DIFFERENCES),
        ("score ~ smoker*spline(age, 3)", "family=gaussian", "age", DIFFERENCES),
        ("ill ~ smoker*sex + age", "family=poisson; link=log", "sex", RATIOS),
    ],
)
def test_on_the_links_own_scale_the_groups_differ_just_as_the_coefficients_say(model, options, by, row):
    table = labelled(lx.prob_subgroups(lx.logit_model(DATA, model, options), "smoker", 0, 1, by))
    assert table.loc[row, "p"] == approx(table.loc[INTERACTION, "p"])


@pytest.mark.parametrize(
    ("model", "call", "added"),
    [
        ("ill ~ age + smoker + sex", ("smoker", 0, 1, "sex"), "smoker*sex"),
        ("ill ~ age + smoker*sex", ("smoker", 0, 1, "tries"), "smoker*factor(tries)"),
        ("ill ~ age + age^2", ("age", 30, 60, "sex"), "age*sex + age^2*sex"),
        ("score >= 45 ~ smoker + log(income)", ("smoker", 0, 1, "income"), "smoker*log(income)"),
    ],
)
def test_with_no_interaction_there_is_no_test_but_a_model_that_has_one(model, call, added):
    table = lx.prob_subgroups(lx.logit_model(DATA, model), *call)
    assert table["p"][-3:].isna().all() and table["p"][:-3].notna().all()
    [offered] = re.findall(r'has no interaction.* use the model "(.*)"\.$', table.attrs["notes"][0])
    assert offered.endswith(f" + {added}")
    assert lx.prob_subgroups(lx.logit_model(DATA, offered), *call)["p"].notna().all()


def test_products_and_dummies_made_by_hand_are_interactions_too():
    flags = {name: (DATA.region == name) * 1 for name in ("North", "South", "West")}
    products = {f"age{name}": DATA.age * flag for name, flag in flags.items()}
    by_hand = lx.logit_model(
        DATA.assign(**flags, **products), "ill ~ " + " + ".join(["age", *flags, *products])
    )
    found, expected = (
        lx.prob_subgroups(model, "age", 30, 60, "region")
        for model in (by_hand, lx.logit_model(DATA, "ill ~ age*region"))
    )
    assert numbers(found["p"]) == close(expected["p"]) and not found.attrs["notes"][0].startswith("Caution")


def test_a_term_that_stands_in_for_a_main_effect_is_not_tested_as_an_interaction():
    nested, crossed = (
        labelled(lx.prob_subgroups(lx.logit_model(DATA, model), "age", 30, 60, "sex"))
        for model in ("ill ~ sex + age:sex", "ill ~ sex*age")
    )
    assert nested.loc[DIFFERENCES, "p"] == approx(crossed.loc[DIFFERENCES, "p"])
    assert "lacks a term" in nested.loc[INTERACTION, "Note"]


@pytest.mark.parametrize(
    "values",
    [
        ['5" or less', 'it\'s "big" and more', "a or b", "=1+1", "x ~ y, z", "Overall"],
        [0.1 + 0.2, 0.3, 1.234, 1234, -1e-07, 2e21],
        (np.arange(60) - 20) / 7e5,
        np.arange(60) * 1001,
        pd.date_range("2020-01-01", periods=3, freq="7h"),
        pd.date_range("2020-01-01", periods=60, freq="9D"),
    ],
)
def test_any_column_makes_the_groups_that_prob_by_does(values):
    name = "Q1 [a] and b >= c?"
    model = lx.logit_model(DATA.assign(**{name: np.resize(values, len(DATA))}), "ill ~ age")
    groups, expected = groups_in(lx.prob_subgroups(model, "age", 30, 60, name)), lx.prob_by(model, name)[:-1]
    assert groups.iloc[:, :2].to_numpy().tolist() == expected[expected.n > 0].iloc[:, :2].to_numpy().tolist()


def test_rows_with_no_group_count_only_overall():
    table = lx.prob_subgroups(lx.logit_model(DATA, "ill ~ smoker"), "smoker", 0, 1, "gappy")
    assert groups_in(table)["N"].sum() == DATA.gappy.count() < labelled(table).loc["Overall", "N"]
    assert f'includes {DATA.gappy.isna().sum()} cases with no value of "gappy"' in words(table)


def test_a_group_with_no_answer_spoils_neither_the_others_nor_their_test():
    rows = DATA.assign(smoker=DATA.smoker.mask(DATA.region == "West", 0))
    table, rest = (
        labelled(lx.prob_subgroups(lx.logit_model(some, "ill ~ smoker*region"), "smoker", 0, 1, "region"))
        for some in (rows, rows[rows.region != "West"])
    )
    assert list(table.loc[["West", "Overall"], "Risk difference"]) == ["not estimable"] * 2
    assert table.loc[DIFFERENCES, "p"] == approx(rest.loc[DIFFERENCES, "p"])
    assert "only 3 of the 4 groups" in table.loc[DIFFERENCES, "Note"]


def test_a_value_that_a_group_never_has_is_marked():
    rows = DATA[(DATA.sex == "Male") | (DATA.age < 50)]
    notes = labelled(lx.prob_subgroups(lx.logit_model(rows, "ill ~ age*sex"), "age", 30, 60, "sex"))["Note"]
    assert (notes["Female"], notes["Male"]) == ('the "to" value is outside this group\'s own range', "")


def test_grouping_by_the_changed_column_gives_the_effect_on_those_who_have_it():
    table = labelled(lx.prob_subgroups(lx.logit_model(DATA, "ill ~ age*smoker"), "smoker", 0, 1, "smoker"))
    fit, smokers = smf.logit("ill ~ age*smoker", DATA).fit(disp=0, tol=1e-12), DATA[DATA.smoker == 1]
    expected = fit.predict(smokers).mean() - fit.predict(smokers.assign(smoker=0)).mean()
    assert table.loc[1.0, "Risk difference"] == approx(expected) and table["p"][-3:].isna().all()


def test_blank_values_compare_the_quartiles_or_each_level_with_the_reference():
    model = lx.logit_model(DATA, "ill ~ age*sex + region*sex", "reference(region)=South")
    ages, regions = (lx.prob_subgroups(model, name, "", "", "sex") for name in ("age", "region"))
    assert list(ages.loc[0, ["From", "To"]]) == approx(DATA.age.quantile([0.25, 0.75]).tolist(), abs=0.5)
    assert regions.equals(lx.prob_subgroups(model, "region", "South", ["East", "North", "West"], "sex"))


def test_published_coefficients_give_the_rows_and_no_test():
    model = lx.logit_coefs(["Intercept", "age", "smoker", "age:smoker"], [-2, 0.03, 0.5, 0.01], DATA)
    table = labelled(lx.prob_subgroups(model, "age", 30, 60, "smoker"))
    assert table.loc[1.0, "Risk ratio"] == approx(expit(0.9) / expit(-0.3))
    assert table["p"].isna().all() and "gives no SEs" in table.loc[DIFFERENCES, "Note"]


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (("smoker", 0, 1, ""), "argument by is blank"),
        (("smoker", 0, 1, ["sex", "region"]), "by one column, not 2"),
        (("smoker", 0, 1, "regoin"), 'No column "regoin"'),
        (("smoker", 0, 1, "name"), "Too many groups: 360"),
        (("smoker", 0, 1, "empty"), "blank in every row"),
        (("smoker", 0, "", "sex"), "is blank"),
        (("smoker", [0, 1], 1, "sex"), "compares with one scenario"),
    ],
)
def test_refusals(call, reason):
    model = lx.logit_model(DATA.assign(name=[f"P{k}x" for k in DATA.index], empty=None), CROSSED)
    with pytest.raises(lx.LogitError, match=reason):
        lx.prob_subgroups(model, *call)


def test_groups_that_the_imputation_did_not_see_are_refused():
    with pytest.raises(lx.LogitError, match='imputed without "sex"'):
        lx.prob_subgroups(lx.logit_model(BLANKS, "ill ~ bmi + age", "impute=2"), "bmi", 22, 30, "sex")
