"""LOGIT_DESCRIBE against R's survey and pandas."""

import numpy as np
import pandas as pd
import pytest

import logit_xl as lx
from logit_xl.tables.printed import INDENT
from tests.reference.frozen import FOLDER, from_r, people
from tests.reference.tables import close, numbers, words

DATA = people("ill", "age", "income", "sex", "region", "score", "copies", "tries", "hits", "gappy")
SPREAD = ["Mean", "SD", "Median", "Lower quartile", "Upper quartile"]


def figures(table, variable, *statistics):
    """These statistics, in a row for everyone and then in one for each group."""
    return table[(table.Variable == variable) & table.Statistic.isin(statistics)].iloc[:, 3:].to_numpy().T


def spread(values):
    return [values.mean(), values.std(), *values.quantile([0.5, 0.25, 0.75])]


def parts(rows, by):
    return [rows, *(part for _, part in rows.groupby(by))]


@pytest.mark.parametrize("options", ["weights=wt; strata=stratum; psu=unit", "average weights=wt"])
def test_weighted_figures_are_those_of_rs_survey_and_the_counts_are_not_weighted(options):
    table = lx.logit_describe(lx.logit_model(people(), "ill ~ income + region", options))
    theirs = [from_r("papers")[group] for group in ("all", "well", "ill")]
    assert list(table.columns[3:]) == ["All", "ill: 0", "ill: 1"]
    assert figures(table, "income", *SPREAD) == close([one["income"] for one in theirs], 1e-9)
    assert figures(table, "region", "n") == close([one["cases"] for one in theirs])
    assert figures(table, "region", "%") == close([one["percent"] for one in theirs], 1e-9)
    assert 'weighted by "wt"' in words(table)


@pytest.mark.parametrize("by", [None, "ILL", "sex"])
def test_unweighted_figures_are_those_of_pandas(by):
    table = lx.logit_describe(lx.logit_model(DATA, "ill ~ age + age^2 + region"), by)
    groups = parts(DATA, "sex" if by == "sex" else "ill")
    assert figures(table, "age", *SPREAD) == close([spread(one.age) for one in groups])
    shares = [100 * one.region.value_counts(normalize=True).sort_index() for one in groups]
    assert figures(table, "region", "%") == close(shares)
    outcome = [one.ill.value_counts().sort_index() for one in groups] if by == "sex" else np.empty((3, 0))
    assert figures(table, "ill", "n") == close(outcome)


@pytest.mark.parametrize("by", [None, "sex"])
def test_grouped_counts_are_described_as_the_cases_that_they_stand_for(by):
    cases = DATA.loc[DATA.index.repeat(DATA.tries)]
    cases = cases.assign(hit=(cases.groupby(level=0).cumcount() < cases.hits) * 1)
    tally = cases.groupby(["hit", "gappy", "region", "sex"], dropna=False).size().reset_index(name="n")
    expected, *grouped = (
        lx.logit_describe(lx.logit_model(rows, f"{outcome} ~ gappy + region", options), by)
        for rows, outcome, options in (
            (cases.reset_index(drop=True), "hit", None),
            (tally, "hit", "counts=n"),
            (DATA, "hits", "trials=tries"),
        )
    )
    assert figures(expected, "gappy", "Missing")[0, 0] == cases.gappy.isna().sum() > 0
    for table in grouped:
        assert numbers(table.iloc[:, 3:]) == close(expected.iloc[:, 3:])


@pytest.mark.parametrize("outcome", ["ill", "ill > 0"])
def test_missing_counts_those_left_out_under_every_value_that_they_lack(outcome):
    rows = DATA.assign(region=DATA.region.mask(DATA.index % 4 == 0), ill=DATA.ill.mask(DATA.index < 9))
    table = lx.logit_describe(lx.logit_model(rows, f"{outcome} ~ gappy + region", "subpop=age >= 25"))
    inside = rows[rows.age >= 25]
    groups, used = parts(inside, "ill"), parts(inside.dropna(), "ill")
    assert (inside.gappy.isna() & inside.region.isna()).any()
    for name in ("gappy", "region"):
        assert list(figures(table, name, "Missing")[:, 0]) == [one[name].isna().sum() for one in groups]
    sizes = [[len(one), len(whole) - len(one)] for one, whole in zip(used, groups, strict=True)]
    assert figures(table, "Number in the sample", "N") == close(sizes)
    assert figures(table, "gappy", *SPREAD) == close([spread(one.gappy) for one in used])
    assert "count only under All" in words(table)


def test_imputed_values_are_counted_as_missing_and_never_described():
    rows = pd.read_csv(FOLDER / "generated_blanks.csv")
    model = lx.logit_model(rows, "ill ~ bmi + region", "impute=2")
    table, groups = lx.logit_describe(model), parts(rows, "ill")
    assert figures(table, "bmi", *SPREAD) == close([spread(one.bmi) for one in groups])
    assert list(figures(table, "bmi", "Missing")[:, 0]) == [one.bmi.isna().sum() for one in groups]
    shares = [100 * one.region.value_counts(normalize=True).sort_index() for one in groups]
    assert figures(table, "region", "%") == close(shares)
    by_region = lx.logit_describe(model, "region").set_index("Level")
    assert by_region.loc["Analysed", "region: (missing)"] == rows.region.isna().sum()


def test_an_ordered_outcome_has_its_groups_in_order():
    rows = DATA.join(pd.read_csv(FOLDER / "generated_levels.csv"))
    table = lx.logit_describe(lx.logit_model(rows, "view ~ gappy", "family=ordinal"))
    order = [header.removeprefix("view: ") for header in table.columns[4:]]
    assert order == ["Disagree", "Neutral", "Agree", "Strongly agree"]
    assert figures(table, "gappy", "Mean")[1:, 0] == close(rows.groupby("view").gappy.mean()[order])
    assert figures(table, "gappy", "Missing")[1:, 0] == close(
        rows.gappy.isna().groupby(rows.view).sum()[order]
    )


def test_an_amount_as_the_outcome_is_described_and_makes_no_groups():
    table = lx.logit_describe(lx.logit_model(DATA, "score ~ age", "family=gaussian"))
    assert list(table.columns[3:]) == ["All"]
    assert figures(table, "score", *SPREAD) == close([spread(DATA.score)])


def test_dates_are_given_as_dates_and_pooled_levels_as_the_model_has_them():
    rows = DATA.assign(day=pd.Timestamp("2020-01-01") + pd.to_timedelta(DATA.income % 400, "D"))
    model = lx.logit_model(rows, "ill ~ day + gappy + region", "pool(region)=80")
    table, used = lx.logit_describe(model, "region"), rows.dropna()
    assert figures(table, "day", "Median")[0, 0] == str(used.day.median().date())
    is_other = rows.region.isin(["North", "West"])
    assert list(table["region: Other"][:2]) == [
        (is_other & one).sum() for one in (rows.gappy.notna(), rows.gappy.isna())
    ]


def test_a_published_model_is_described_only_if_it_has_rows():
    table = lx.logit_describe(lx.logit_coefs(["Intercept", "age"], [-1, 0.02], DATA), "sex")
    assert figures(table, "age", *SPREAD) == close([spread(one.age) for one in parts(DATA, "sex")])
    with pytest.raises(lx.LogitError, match="no rows to describe"):
        lx.logit_describe(lx.logit_coefs(["Intercept", "age"], [-1, 0.02]))


def printed(rows, model, options=None, by=None):
    table = lx.logit_describe(lx.logit_model(rows, model, options), by, "printed")
    return [[label.replace(INDENT, ">"), *rest] for label, *rest in table.to_numpy().tolist()]


def test_the_printed_table_names_a_predictor_once_and_counts_only_the_gaps_that_there_are():
    used, gaps = parts(DATA.dropna(subset="gappy"), "ill"), parts(DATA[DATA.gappy.isna()], "ill")
    shown = printed(DATA, "ill ~ sex + gappy")
    assert [row[0] for row in shown] == [
        "Number in the sample", ">Analysed", ">Left out as incomplete", "sex", ">Female", ">Male", "gappy",
        ">Mean (SD)", ">Median (quartiles)", ">Missing, left out",
    ]  # fmt: skip
    men = (one.sex == "Male" for one in used)
    assert shown[5][1:] == [f"{one.sum()} ({100 * one.mean():.1f})" for one in men]
    assert shown[-1][1:] == [str(len(one)) for one in gaps]


def test_a_printed_percentage_rounds_a_half_up_and_keeps_none_and_all_for_themselves():
    tally = [["drug", "ill", "n"], ["a", 0, 1], ["b", 0, 15], ["a", 1, 1], ["b", 1, 3999]]
    assert printed(tally, "ill ~ drug", "counts=n")[-2:] == [
        [">a", "2 (<0.1)", "1 (6.3)", "1 (<0.1)"],  # 6.25
        [">b", "4,014 (>99.9)", "15 (93.8)", "3,999 (>99.9)"],
    ]


@pytest.mark.parametrize(
    ("values", "mean", "median"),
    [
        (np.arange(1.0, 10), "5.0 (2.7)", "5 (3 to 7)"),
        (np.arange(-4.0, 5) / 1000, "0.0000 (0.0027)", "0.0000 (−0.0020 to 0.0020)"),
        (np.arange(1.0, 10) * 1e4, "50,000 (27,386)", "50,000 (30,000 to 70,000)"),
        (np.arange(1991.0, 2000), "1995.0 (2.7)", "1995 (1993 to 1997)"),
        (pd.date_range("2021-03-01", periods=9), "2021-03-05 (2.7)", "2021-03-05 (2021-03-03 to 2021-03-07)"),
    ],
)
def test_a_printed_number_has_the_decimals_that_its_spread_needs(values, mean, median):
    shown = printed(
        pd.DataFrame({"x": values, "ill": [0, 1, 0, 0, 1, 1, 0, 1, 0]}), "ill ~ x", "family=gaussian"
    )
    assert [row[1] for row in shown[-2:]] == [mean, median]  # the SD of nine steps is √7.5 steps
