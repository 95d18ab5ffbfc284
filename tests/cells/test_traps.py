"""Sheets that invite a wrong number in silence. Each must give the right one, or a refusal."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import logit_xl as lx
from tests.cells.sheets import as_rows, assert_refused, right_or_refused
from tests.reference.frozen import people
from tests.reference.tables import coefficients, numbers, statistic

EAST = [["East", dose, dead, 20] for dose, dead in enumerate([2, 7, 9, 17], 1)]
WEST = [["West", dose, dead, 20] for dose, dead in enumerate([1, 4, 12, 15], 1)]
HEADER = ["site", "dose", "dead", "n"]
TOTALLED = {
    "total on top": [["Total", 20, 67, 160], *EAST, *WEST],
    "subtotals": [
        *EAST,
        ["East Total", 10, 35, 80],
        *WEST,
        ["West Total", 10, 32, 80],
        ["Grand Total", 20, 67, 160],
    ],
    "subtotals with one label": [*EAST, ["Total", 10, 35, 80], *WEST, ["Total", 10, 32, 80]],
    "all": [*EAST, *WEST, ["All sites", 20, 67, 160]],
    "unlabelled": [*EAST, *WEST, [None, 20, 67, 160]],
    "unlabelled, as text": [[str(cell) for cell in row] for row in [*EAST, *WEST, ["", 20, 67, 160]]],
    "mean dose beside the sums": [*EAST, *WEST, ["Overall", 2.5, 67, 160]],
    "few groups": [*EAST, [None, 10, 35, 80]],
}


def with_others_as_observed(data, model, var, value):
    """The average probability by plain algebra, for a model whose terms are columns."""
    table = lx.logit_fit(data, model)
    columns = data.assign(Intercept=1, **{var: value})[list(table["Term"])]
    return np.mean(1 / (1 + np.exp(-numbers(columns) @ numbers(table["Estimate"]))))


@pytest.mark.parametrize("layout", TOTALLED)
def test_totals_are_never_counted_as_groups(layout):
    cases = 80 if layout == "few groups" else 160
    right_or_refused(
        lambda: statistic(lx.logit_model([HEADER, *TOTALLED[layout]], "dead ~ dose", "trials=n"), "N"), cases
    )


def test_yes_and_no_are_not_guessed_for_a_column_coded_one_and_two():
    model = lx.logit_model(
        people("ill", "age", "smoker").assign(smoker=lambda d: d["smoker"] + 1), "ill ~ age + smoker"
    )
    assert_refused("smoker", by=lambda: lx.avg_prob(model, "smoker", "No"))
    assert_refused("smoker", by=lambda: lx.avg_prob(model, "age", 50, None, "smoker = Yes"))
    assert_refused("smoker", by=lambda: lx.avg_prob(model, "age", 50, None, "smoker"))


@pytest.mark.parametrize("spelling", ["1.{}", "2024000000000000000{:02}"])
def test_cluster_codes_that_read_as_one_number_stay_apart(spelling):
    data = people("ill", "age", "village")
    expected = coefficients(lx.logit_model(data, "ill ~ age", "cluster=village"))
    coded = data.assign(village=data["village"].map(spelling.format))
    right_or_refused(lambda: coefficients(lx.logit_model(coded, "ill ~ age", "cluster=village")), expected)


def test_whole_number_cluster_codes_too_long_for_a_float_stay_apart():
    data = people("ill", "age", "village")
    expected = coefficients(lx.logit_model(data, "ill ~ age", "cluster=village"))
    coded = data.assign(village=data["village"] + 2 * 10**16)
    right_or_refused(lambda: coefficients(lx.logit_model(coded, "ill ~ age", "cluster=village")), expected)


def test_a_minus_sign_is_not_taken_for_arithmetic_in_silence():
    assert_refused("age", by=lambda: lx.logit_fit(people(), "ill ~ sex + income - age"))


def test_a_list_of_codes_is_not_a_decimal():
    data = people("ill", "age", "tries")
    model = lx.logit_model(data, "ill ~ age")
    right_or_refused(
        lambda: lx.prob_table(model, "age", [50], "tries <> 1,2")["N"].iloc[0], (data["tries"] > 2).sum()
    )


@pytest.mark.parametrize("rates", [[4.1, 5.0, 7.9], [4.1, 5.0, 7.2, 9.9], [5.0, 8.1, 4.4, 6.3, 7.0]], ids=str)
@pytest.mark.parametrize(("var", "value"), [("jobless", 5.0), ("year", 2020)])
def test_a_yearly_figure_is_not_a_power_of_the_year(rates, var, value):
    data = people("ill", "age", "village")
    wave = data["village"] % len(rates)
    data = data.assign(year=2019 + wave, jobless=np.array(rates)[wave])
    model = "ill ~ age + year + jobless"
    expected = with_others_as_observed(data, model, var, value)
    right_or_refused(lambda: lx.avg_prob(lx.logit_model(data, model), var, value), expected)


@pytest.mark.parametrize("names", [("asthma", "gout"), ("dx_asthma", "dx_gout"), ("drug1", "drug2")], ids=str)
def test_rare_flags_that_never_meet_by_chance_are_not_a_dummy_set(names):
    data = people("ill")
    sick, well = data.index[data["ill"] == 1], data.index[data["ill"] == 0]
    data[names[0]] = data.index.isin([*sick[:5], *well[:2]]) * 1
    data[names[1]] = data.index.isin([*sick[5:7], *well[2:8]]) * 1
    right_or_refused(
        lambda: lx.avg_prob(data, names[0], 1), with_others_as_observed(data, "ill", names[0], 1)
    )


BUILT = {
    "log with zero for no income": ("income", 50_000, lambda x: np.log(np.maximum(x, 1))),
    "log of one more": ("income", 50_000, np.log1p),
    "log of thousands, plus one": ("income", 50_000, lambda x: np.log(x / 1000 + 1)),
    "fourth power": ("age", 70, lambda x: x**4 / 1e6),
    "reciprocal": ("age", 70, lambda x: 1 / x),
    "years past 50": ("age", 70, lambda x: np.maximum(x - 50, 0)),
    "capped": ("age", 70, lambda x: np.minimum(x, 60)),
    "over 65": ("age", 70, lambda x: (x >= 65) * 1),
    "middle-aged": ("age", 70, lambda x: ((x >= 40) & (x < 60)) * 1),
    "decade": ("age", 72, lambda x: x // 10),
    "square of the log": ("age", 70, lambda x: np.log(x) ** 2),
    "truncated square": ("age", 70, lambda x: x**2 // 100),
}


@pytest.mark.parametrize("name", BUILT)
def test_no_function_of_a_column_stays_put_when_the_column_moves(name):
    var, value, build = BUILT[name]
    data = people("ill", "age", "income")
    data.loc[::5, "income"] = 0
    data = data.assign(built=build(data[var]))[["ill", var, "built"]]
    model = lx.logit_model(data, "ill")
    expected = lx.expit(coefficients(model)[:, 0] @ [1, value, build(np.array(value))])
    right_or_refused(lambda: lx.avg_prob(model, var, value), expected, rel=0.01)


def test_a_three_way_product_follows():
    data = people("ill", "age", "smoker", "noise").assign(built=lambda d: d["age"] * d["smoker"] * d["noise"])
    expected = lx.avg_prob(lx.logit_model(data, "ill ~ age + smoker + noise + age:smoker:noise"), "age", 70)
    right_or_refused(lambda: lx.avg_prob(data, "age", 70), expected)


def test_dummies_times_a_number_follow_both():
    data = people("ill", "age").join(pd.get_dummies(people()["region"], dtype=int, drop_first=True))
    data = data.assign(**{f"age_{level}": data["age"] * data[level] for level in ["North", "South", "West"]})
    by_hand, by_terms = lx.logit_model(data, "ill"), lx.logit_model(people(), "ill ~ age*region")
    assert lx.avg_prob(by_hand, "South", 1) == approx(lx.avg_prob(by_terms, "region", "South"))
    assert lx.avg_prob(by_hand, "age", 70) == approx(lx.avg_prob(by_terms, "age", 70))
    assert lx.prob_at(by_hand, "age", 70) == approx(lx.prob_at(by_terms, "age", 70))


@pytest.mark.parametrize("labels", [("No", "Yes"), (False, True), (2, 1), (-1, 1)], ids=str)
def test_dummies_in_any_coding_are_one_set(labels):
    dummies = pd.get_dummies(people()["region"], dtype=int, drop_first=True).map(labels.__getitem__)
    model = lx.logit_model(people("ill", "age").join(dummies), "ill")
    expected = lx.avg_prob(lx.logit_model(people(), "ill ~ age + region"), "region", "South")
    right_or_refused(lambda: lx.avg_prob(model, "South", labels[1]), expected)


def test_thousands_written_with_points_are_not_read_as_decimals():
    data = people("ill", "income").assign(income=lambda d: d["income"] // 30)
    written = data.assign(income=[f"{income:,}".replace(",", ".") for income in data["income"]])
    right_or_refused(
        lambda: coefficients(lx.logit_model(as_rows(written))), coefficients(lx.logit_model(data))
    )


def test_new_rows_are_matched_by_header_and_level_not_by_position():
    data = people("ill", "age", "region")
    model = lx.logit_model(data, "ill ~ age + region")
    west = (data["region"] == "West").to_numpy()
    new = data.loc[west, ["region", "age"]].assign(region=" WEST").rename(columns=str.upper)
    assert numbers(lx.logit_predict(model, new)) == approx(numbers(lx.logit_predict(model))[west])


def test_a_hold_out_sample_keeps_the_models_event():
    data = people("ill", "age", "sex")
    worded = data.assign(ill=data["ill"].map({0: "Well", 1: "Ill"}))
    model = lx.logit_model(worded[:240], "ill ~ age + sex", "event=Ill")
    expected = lx.logit_roc(lx.logit_model(data[:240], "ill ~ age + sex"), data[240:])["Value"].iloc[0]
    assert lx.logit_roc(model, worded[240:])["Value"].iloc[0] == approx(expected)
    right_or_refused(lambda: lx.logit_roc(model, data[240:])["Value"].iloc[0], expected)


@pytest.mark.parametrize("value", [0, 1])
def test_before_and_after_can_be_set_with_the_year_as_observed(value):
    data = people("ill", "age").assign(
        year=2005 + people()["village"], post=lambda d: (d["year"] >= 2015) * 1
    )
    ours = lx.avg_prob(lx.logit_model(data, "ill"), ["post", "year"], [[value, "observed"]])
    assert ours == approx(with_others_as_observed(data, "ill", "post", value))


@pytest.mark.parametrize(
    ("var", "value"),
    [("age", "50%"), ("age", "at least 50%"), ("age", "down 150%"), ("joined", 2020), ("smoker", 2)],
)
def test_a_value_on_the_wrong_scale(var, value):
    data = people("ill", "age", "smoker")
    data["joined"] = pd.Timestamp("2019-01-01") + pd.to_timedelta(people()["income"] % 1000, "D")
    assert_refused(var, by=lambda: lx.avg_prob(lx.logit_model(data, "ill"), var, value))


def test_mixed_spellings_of_yes_and_no_are_two_levels():
    data = people("ill", "smoker")
    spelled = [
        [("No", "Yes"), ("N", "Y"), (0, 1)][row % 3][smokes] for row, smokes in enumerate(data["smoker"])
    ]
    expected = coefficients(lx.logit_model(data, "ill"))
    right_or_refused(lambda: coefficients(lx.logit_model(data.assign(smoker=spelled), "ill")), expected)


@pytest.mark.parametrize("mark", ["-", "--", "?"])
def test_a_placeholder_is_not_a_level_in_silence(mark):
    data = people("ill", "sex")
    data.loc[::20, "sex"] = mark
    table = lx.logit_fit(data, "ill")
    assert len(table) == 2 or any("Caution" in line and mark in line for line in table.attrs["notes"])


def test_as_many_terms_as_clusters_give_no_certainty():
    def is_certain():
        return (
            numbers(lx.logit_fit(people(), "ill ~ factor(stratum)", "cluster=stratum")["SE"]) < 1e-6
        ).any()

    right_or_refused(lambda: int(is_certain()), 0)
