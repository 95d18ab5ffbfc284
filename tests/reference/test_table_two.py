"""LOGIT_ODDS against R's survey, statsmodels and the algebra of a two-by-two table."""

import numpy as np
import pandas as pd
import patsy
import pytest
import statsmodels.formula.api as smf
from scipy.stats import norm

import logit_xl as lx
from logit_xl.fitting.profiles import PenalisedProfile
from logit_xl.tables.printed import INDENT
from tests.reference.frozen import FOLDER, from_r, people, with_replicate_columns
from tests.reference.tables import close, labelled, numbers, words

DATA = people().join(pd.read_csv(FOLDER / "generated_levels.csv"))
CRUDE, ADJUSTED = slice(5, 9), slice(9, 13)


def row_of(table, variable, value, group=""):
    (place,) = np.flatnonzero((table.Variable == variable) & (table.Value == value) & (table.Group == group))
    return table.iloc[place]


def wald(estimate, se, scale=np.exp):
    return [*scale(estimate + norm.ppf([0.5, 0.025, 0.975]) * se), 2 * norm.sf(abs(estimate / se))]


def contrast(formula, start, end, rows=DATA):
    """The odds ratio by statsmodels, between two settings of the first row."""
    fit, terms = (
        smf.logit(formula, rows).fit(disp=False, tol=1e-12),
        patsy.dmatrix(formula.split("~")[1], rows),
    )
    before, after = (patsy.dmatrix(terms.design_info, rows[:1].assign(**one))[0] for one in (start, end))
    change = np.subtract(after, before)
    return wald(change @ fit.params, np.sqrt(change @ fit.cov_params() @ change))


def test_a_survey_with_a_curve_and_an_interaction_matches_rs_survey():
    design = "weights=wt; strata=stratum; psu=unit"
    model = lx.logit_model(DATA, "ill ~ age + age^2 + income + sex*smoker", design)
    table, theirs = lx.logit_odds(model, "age=40, 60; income=10000"), from_r("papers")
    rows = {
        "age": ("age", 60), "income": ("income", "per 10,000"),
        "women": ("smoker", 1, "sex = Female"), "men": ("smoker", 1, "sex = Male"),
    }  # fmt: skip
    for key, place in rows.items():
        row, expected = row_of(table, *place), numbers(theirs[key])
        compared = [0, 4] if "widened" in row.Note else slice(None)  # we allow for few PSUs, and R does not
        assert numbers(row.iloc[5:13])[compared] == close(expected[compared], 1e-5), key
        assert (numbers(row.iloc[[6, 10]]) <= expected[[1, 5]] * (1 + 1e-5)).all()
    assert "widened" not in row_of(table, *rows["women"]).Note


def test_counts_and_crude_ratios_are_those_of_the_two_by_two_table_in_each_group():
    table = lx.logit_odds(lx.logit_model(DATA, "ill ~ gappy + smoker*region"))
    for region, rows in DATA.dropna(subset="gappy").groupby("region"):
        (a, b), (c, d) = cells = pd.crosstab(rows.smoker, rows.ill).to_numpy()
        reference, smokers = (row_of(table, "smoker", value, f"region = {region}") for value in (0, 1))
        assert [reference.Events, reference.N, smokers.Events, smokers.N] == [b, a + b, d, c + d]
        assert numbers(smokers.iloc[CRUDE]) == close(wald(np.log(a * d / b / c), np.sqrt((1 / cells).sum())))
        assert (reference["Crude odds ratio"], reference.Note) == (1, "reference")


KINDS = [
    ("ill", ""), ("ill", "link=probit; level=90"), ("ill", "link=cloglog"), ("ill", "family=poisson"),
    ("ill", "link=identity"), ("rare", "method=firth"), ("ill", "se=robust"), ("ill", "cluster=stratum"),
    ("ill", "counts=copies"), ("ill", "weights=wt; replicates={jk}; replicate type=jk1"),
    ("ill", "weights=wt; subpop=age > 30"), ("score", "family=gaussian"), ("view", "family=ordinal"),
    ("travel", "family=multinomial"), ("ill", "impute=3"), ("ill", "matched=village"),
    ("ill", "cluster=village; correlation=exchangeable"),
]  # fmt: skip


def coefficients(model, name):
    """The effect, limits and p of the terms of this predictor, as LOGIT_FIT has them."""
    table = lx.logit_fit(model)
    return numbers(table[table.Term.str.contains(name)].iloc[:, [5, 6, 7, 4]])


@pytest.mark.parametrize(("outcome", "options"), KINDS)
def test_plain_terms_are_those_of_the_fit_and_of_the_fit_to_each_alone(outcome, options):
    options, number = with_replicate_columns(options), "gappy" if "impute" in options else "age"
    model = lx.logit_model(DATA, f"{outcome} ~ {number} + region", options)
    table = lx.logit_odds(model, 1)
    for name in (number, "region"):
        rows = table[(table.Variable == name) & (table.Note != "reference")]
        assert numbers(rows.iloc[:, ADJUSTED]) == close(coefficients(model, name), 1e-8)
        if "impute" not in options:
            alone = lx.logit_model(DATA, f"{outcome} ~ {name}", options)
            assert numbers(rows.iloc[:, CRUDE]) == close(coefficients(alone, name), 1e-8)


def test_an_imputed_predictors_crude_ratio_is_pooled_by_rubins_rules():
    model = lx.logit_model(DATA, "ill ~ gappy + income", "impute=4")
    copies = (DATA.assign(gappy=copy.frame.values["gappy"]) for copy in model.fit.copies)
    fits = [smf.logit("ill ~ gappy", rows).fit(disp=False) for rows in copies]
    slopes, errors = np.transpose([(fit.params.gappy, fit.bse.gappy) for fit in fits])
    row = row_of(lx.logit_odds(model, 1), "gappy", "per unit")
    ratio, _, upper, _ = np.log(numbers(row.iloc[CRUDE]))
    assert ratio == pytest.approx(slopes.mean()) and len(DATA) == row.N
    se = np.sqrt(np.mean(errors**2) + 1.25 * slopes.var(ddof=1))
    assert norm.ppf(0.975) < (upper - ratio) / se < 2.1  # t, with many degrees of freedom


@pytest.mark.parametrize(
    ("outcome", "options", "effect", "none"),
    [
        ("ill", "family=poisson", "risk ratio", 1),
        ("ill", "link=identity", "risk difference", 0),
        ("score", "family=gaussian", "difference", 0),
    ],
)
def test_the_headers_and_the_reference_follow_the_model(outcome, options, effect, none):
    row = row_of(lx.logit_odds(lx.logit_model(DATA, f"{outcome} ~ age + sex", options)), "sex", "Female")
    assert row[f"Crude {effect}"] == row[f"Adjusted {effect}"] == none


def test_unordered_levels_each_have_their_own_events():
    table = lx.logit_odds(lx.logit_model(DATA, "travel ~ sex + age", "family=multinomial"))
    cells = pd.crosstab(DATA.sex, DATA.travel)
    row, (a, b, c, d) = (
        row_of(table, "sex", "Male", f"outcome: Train vs {cells.columns[0]}"),
        cells.iloc[:, [0, -1]].stack(),
    )
    assert (row.Events, row.N) == (d, cells.loc["Male"].sum())
    assert row["Crude odds ratio"] == pytest.approx(a * d / b / c)


def test_rows_of_trials_give_the_crude_interval_of_their_cases():
    """The predictor that is left out makes the rows differ, and that is no overdispersion."""
    rows = pd.DataFrame({"dose": [0, 1, 2, 3] * 2, "drug": list("aaaabbbb"), "n": 100})
    rows = rows.assign(ill=[12, 27, 50, 73, 18, 38, 62, 82])
    row = row_of(lx.logit_odds(lx.logit_model(rows, "ill ~ dose + drug", "trials=n")), "drug", "b")
    assert (row.Events, row.N) == (200, 400)
    assert numbers(row.iloc[CRUDE]) == close(wald(np.log(238 / 162), np.sqrt(1 / 162 + 1 / 238 + 2 / 200)))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("log(age)", "np.log(age)"), ("age + age2", "age + I(age**2)"), ("spline(age, 2)", "cr(age, 3)")],
)
def test_a_curve_is_compared_with_its_middle_at_stated_values(ours, theirs):
    theirs = theirs.replace("cr(age, 3)", f"cr(age, knots=[{DATA.age.median()}], constraints='center')")
    table = lx.logit_odds(lx.logit_model(DATA.assign(age2=DATA.age**2), f"ill ~ {ours} + sex"))
    rows = table[table.Variable == "age"]
    assert set(table.Variable) == {"age", "sex"}
    assert numbers(rows.Value) == pytest.approx(DATA.age.quantile([0.1, 0.25, 0.5, 0.75, 0.9]), abs=0.5)
    assert list(rows.Note == "reference") == [False, False, True, False, False]
    ends = {"age": rows.Value.iloc[2]}, {"age": rows.Value.iloc[4]}
    assert numbers(rows.iloc[4, ADJUSTED]) == close(contrast(f"ill ~ {theirs} + sex", *ends))
    assert numbers(rows.iloc[4, CRUDE]) == close(contrast(f"ill ~ {theirs}", *ends))


@pytest.mark.parametrize("terms", ["age*smoker", "age + smoker + both"])
def test_a_number_in_an_interaction_has_a_slope_in_each_group_and_is_held_at_stated_values(terms):
    model = lx.logit_model(DATA.assign(both=DATA.age * DATA.smoker), f"ill ~ {terms} + sex")
    slope = row_of(lx.logit_odds(model), "age", "per 10", "smoker = 1")
    ends = {"smoker": 1, "age": 0}, {"smoker": 1, "age": 10}
    assert numbers(slope.iloc[ADJUSTED]) == close(contrast("ill ~ age*smoker + sex", *ends))
    assert (DATA.smoker == 1).sum() == slope.N
    assert lx.logit_odds(model).query("Variable == 'smoker'").Group.nunique() == 3
    row = row_of(lx.logit_odds(model, "age=30, 150"), "smoker", 1, "age = 150")
    ends = {"smoker": 0, "age": 150}, {"smoker": 1, "age": 150}
    assert numbers(row.iloc[CRUDE]) == close(contrast("ill ~ age*smoker", *ends))
    assert np.isnan(row.N) and "outside" in row.Note


def test_many_partners_vary_one_at_a_time():
    table = lx.logit_odds(lx.logit_model(DATA, "ill ~ smoker*(sex + region + age)"), "age=40, 60")
    groups = set(table[table.Variable == "smoker"].Group)
    assert len(groups) == 1 + 1 + 3 + 1
    row, held = (
        row_of(table, "smoker", 1, "sex = Male; region = East; age = 40"),
        {"sex": "Male", "region": "East", "age": 40},
    )
    ends = ({**held, "smoker": value} for value in (0, 1))
    assert numbers(row.iloc[ADJUSTED]) == close(contrast("ill ~ smoker*(sex + region + age)", *ends))


def test_hand_made_dummies_give_the_categorys_counts_and_ratios():
    rows = DATA.join(pd.get_dummies(DATA.region, dtype=int))
    dummies = lx.logit_odds(lx.logit_model(rows, "ill ~ age + North + South + West"))
    whole = lx.logit_odds(lx.logit_model(rows, "ill ~ age + region"))
    assert numbers(row_of(dummies, "West", 1).iloc[3:13]) == close(row_of(whole, "region", "West").iloc[3:13])
    assert (DATA.region == "East").sum() == row_of(dummies, "West", 0).N


def test_a_score_is_given_per_level():
    model = lx.logit_model(DATA, "ill ~ score(view) + age")
    row = row_of(lx.logit_odds(model), "view", "per level")
    assert numbers(row.iloc[ADJUSTED]) == close(coefficients(model, "view")[0])


def test_a_level_with_no_events_says_so_and_spares_the_rest():
    rows = DATA.assign(ill=DATA.ill * (DATA.region != "West"))
    table = lx.logit_odds(lx.logit_model(rows, "ill ~ region + age"))
    west, others = row_of(table, "region", "West"), rows[rows.region != "West"]
    assert west.Events == 0 and west["Crude odds ratio"] == west["Adjusted odds ratio"] == "not estimable"
    assert "separate" in west.Note and f"({west.Footnote}) {west.Note}" in words(table)
    ends = {"region": "East"}, {"region": "North"}
    assert numbers(row_of(table, "region", "North").iloc[CRUDE]) == close(
        contrast("ill ~ region", *ends, others)
    )


def test_an_empty_cell_of_an_interaction_has_no_ratio():
    rows = DATA[(DATA.region != "West") | (DATA.smoker == 0)]
    row = row_of(lx.logit_odds(lx.logit_model(rows, "ill ~ smoker*region")), "smoker", 1, "region = West")
    assert (row.N, row["Adjusted odds ratio"]) == (0, "not estimable")


def test_a_crude_profile_that_fails_spares_the_adjusted_ratio(monkeypatch):
    limit = PenalisedProfile.limit

    def failing(self, *rest):
        if len(self.best.coefficients) == 2:
            raise lx.LogitError("It did not converge.")
        return limit(self, *rest)

    monkeypatch.setattr(PenalisedProfile, "limit", failing)
    model = lx.logit_model(DATA, "rare ~ noise + region", "method=firth")
    table = lx.logit_odds(model, 1)
    row = row_of(table, "noise", "per unit")
    assert row.Note == "Crude not estimable. It did not converge."
    assert numbers(row.iloc[ADJUSTED]) == close(coefficients(model, "noise")[0])
    assert row_of(table, "region", "West")["Crude odds ratio"] > 0


@pytest.mark.parametrize(
    ("per", "steps"),
    [
        (None, [10, 10_000]),
        (2, [2, 2]),
        ("AGE=5", [5, 10_000]),
        ([["age", 5], ["income", 500]], [5, 500]),
        ({"income": 0.5}, [10, 0.5]),
    ],
)
def test_the_forms_of_per(per, steps):
    model = lx.logit_model(DATA, "ill ~ age + income")
    table, slopes = lx.logit_odds(model, per), labelled(lx.logit_fit(model)).Estimate[1:]
    assert list(table.Value) == [f"per {step:,}" for step in steps]
    assert numbers(table["Adjusted odds ratio"]) == close(np.exp(slopes * steps))


@pytest.mark.parametrize(
    ("per", "reason"),
    [
        (0, "above zero"),
        ("age=-1", "above zero"),
        ("ten", "one step for every number"),
        ([5, 10], "one step for every number"),
        ("sex=2", "has levels"),
        ("agee=2", 'Did you mean "age"'),
        ("age=30, 30", "two different values"),
        ("age=30, old", "is not one"),
    ],
)
def test_a_step_that_means_nothing_is_refused(per, reason):
    with pytest.raises(lx.LogitError, match=reason):
        lx.logit_odds(lx.logit_model(DATA, "ill ~ age + sex"), per)


def printed(rows, model, options=None, per=None):
    table = lx.logit_odds(lx.logit_model(rows, model, options), per, "printed")
    return table.assign(Predictor=table.Predictor.str.replace(INDENT, ">")).set_index("Predictor")


def test_the_printed_table_names_a_predictor_once_above_its_groups():
    table = printed(DATA, "ill ~ sex*smoker + age*smoker", per="age=10")
    assert list(table.index[:8]) == [
        "sex", ">smoker = 0", ">>Female", ">>Male", ">smoker = 1", ">>Female", ">>Male", "smoker",
    ]  # fmt: skip
    assert list(table.index[-3:]) == ["age (per 10)", ">smoker = 0", ">smoker = 1"]
    ends = ({"age": age, "smoker": 1} for age in (40, 50))
    figures = contrast("ill ~ sex*smoker + age*smoker", *ends)
    assert table.iloc[-1, 3] == "{:.2f} ({:.2f} to {:.2f})".format(*figures)


def test_a_printed_multinomial_table_has_a_block_for_each_outcome():
    labels = printed(DATA, "travel ~ age", "family=multinomial", 10).index
    assert list(labels[1::2]) == [">age (per 10)"] * (DATA.travel.nunique() - 1)
    assert all(label.startswith("Outcome: ") for label in labels[::2])


@pytest.mark.parametrize(
    ("counts", "options", "header", "reference", "shown", "p"),
    [
        (
            (4e6, 4e6, 4e6, 4.004e6),
            "",
            "odds ratio\n(95",
            1,
            "1.0010 (0.9990 to 1.0030)",
            "0.317",
        ),  # SE 0.001
        (
            (200, 200, 6e6, 200),
            "",
            "odds ratio\n(95",
            1,
            "<0.001 (<0.001 to <0.001)",
            "<0.001",
        ),  # 1 in 30,000
        (
            (200, 200, 200, 2e6),
            "",
            "odds ratio\n(95",
            1,
            ">9,999 (7,865.89 to >9,999)",
            "<0.001",
        ),  # SE √0.015
        ((50, 50, 50, 50), "level=0.9", "odds ratio\n(90", 1, "1.00 (0.63 to 1.59)", ">0.999"),  # SE √0.08
        ((50, 50, 80, 20), "link=identity", "risk difference\n(95", 0, "−0.30 (−0.43 to −0.17)", "<0.001"),
    ],
)
def test_a_printed_figure_is_that_of_a_two_by_two_table(counts, options, header, reference, shown, p):
    tally = [
        ["drug", "ill", "n"],
        *([drug, k % 2, n] for k, (drug, n) in enumerate(zip("aabb", counts, strict=True))),
    ]
    table = printed(tally, "ill ~ drug", f"counts=n; reference(drug)=a; {options}")
    assert list(table[f"Adjusted {header}% CI)"]) == ["", f"{reference} (reference)", shown]
    assert list(table.loc[">b"]) == [f"{counts[3]:,.0f}/{sum(counts[2:]):,.0f}", shown, p, shown, p]
