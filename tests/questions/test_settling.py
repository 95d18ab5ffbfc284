"""What a report assumes about generated data of each kind, and what it leaves alone."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st

import logit_xl as lx
from logit_xl.cells.table import read_table
from logit_xl.language.option_text import edited
from logit_xl.questions.settling import settle
from tests.reference.tables import coefficients

ROWS = 400
RNG = np.random.default_rng(3)
AGE, SMOKER = RNG.integers(20, 70, ROWS), RNG.integers(0, 2, ROWS)
ILL = (RNG.random(ROWS) < 1 / (1 + np.exp(3.2 - 0.04 * AGE - 0.7 * SMOKER))).astype(int)
PLACE = np.arange(ROWS)
BASE = pd.DataFrame({"ill": ILL, "age": AGE, "smoker": SMOKER})
SKEWED = RNG.lognormal(0, 0.6, ROWS)


def settled(data, model="ill", options=""):
    return settle(read_table(data), model, options)


def edits(data, model="ill", options=""):
    return [one.taken.added for one in settled(data, model, options).assumptions]


def with_cells(values, cells):
    column = pd.Series(values, dtype=object)
    column[list(cells)] = list(cells.values())
    return column


KINDS = [
    ({"uid": RNG.permutation(ROWS) + 5000}, "- uid"),
    ({"obsno": PLACE + 1}, "- obsno"),
    ({"X": PLACE + 1}, "- X"),
    ({"Title": [f"Report {chr(65 + n % 26)}{n // 2}" for n in PLACE]}, "- Title"),
    ({"Timestamp": 45000 + SKEWED}, "- Timestamp"),
    ({"Subject": PLACE // 4}, "cluster=Subject"),
    ({"famid": PLACE // 5}, "cluster=famid"),
    ({"Ward ID": PLACE % 3 + 1}, "levels(Ward ID)=1, 2, 3"),
    ({"race": PLACE % 3 + 1}, "levels(race)=1, 2, 3"),
    ({"weight": (70 + 12 * RNG.normal(size=ROWS)).round(1)}, "+ weight"),
    ({"weight": SKEWED / SKEWED.mean()}, "weights=weight"),
    ({"pweight": (100 * SKEWED).round()}, "weights=pweight"),
    ({"count": RNG.poisson(4, ROWS)}, "+ count"),
    ({"days off": ILL * RNG.integers(1, 60, ROWS)}, "- days off"),
    ({"seen": np.where(PLACE < 6, 1 - ILL, ILL)}, "- seen"),
    ({"treated": np.where(ILL * (PLACE % 3), "Yes", "No")}, "- treated"),
    ({"income": np.where(PLACE % 3, np.nan, SKEWED)}, "- income"),
    ({"diagnosed": np.where(ILL * (PLACE % 9), np.nan, SKEWED)}, "- diagnosed"),
    ({"wave": np.ones(ROWS)}, "- wave"),
    ({"kids": with_cells(PLACE % 3, dict.fromkeys(range(30), "3+"))}, "levels(kids)=0, 1, 2, 3+"),
    ({"dose": with_cells(SKEWED.round(2), {4: "?", 9: "?"})}, "missing(dose)=?"),
    ({"dose": with_cells((5 + SKEWED).round(2), {4: "<5", 9: "<5"})}, "missing(dose)=<5"),
    ({"dose": with_cells(SKEWED.round(2), {4: "#DIV/0!"})}, "missing(dose)=#DIV/0!"),
    ({"ticket": with_cells(PLACE * 7 % 300, {n: f"PC {n}" for n in range(90)})}, "- ticket"),
    ({"income": with_cells(SKEWED.round(2), {4: -99})}, "missing(income)=-99"),
    ({"pet": with_cells(np.take(["Cat", "Dog"], PLACE % 2), {4: "Refused"})}, "missing(pet)=Refused"),
    ({"town": with_cells(np.take(["Ayr", "Rye"], PLACE % 2), {4: "Ely", 9: "Looe"})}, "pool(town)=5"),
    ({"pay": SKEWED, "index": 0.37 * AGE + 1.91 * SKEWED - 2.3 * SMOKER + 0.1}, "- index"),
]


@pytest.mark.parametrize(("columns", "edit"), KINDS, ids=[edit for _, edit in KINDS])
def test_each_kind_of_column_gets_its_edit_and_each_alternative_is_kept(columns, edit):
    data = BASE.assign(**columns)
    found = settled(data)
    [one] = found.assumptions
    assert one.taken.added == edit
    assert 0 < lx.avg_prob(lx.logit_model(data, found.model, found.options), "age", 40) < 1
    if one.instead:
        assert edit not in edits(data, *edited(one.instead, "ill", ""))


@pytest.mark.parametrize(
    "columns",
    [
        {"school": RNG.binomial(30, 0.5, ROWS)},  # years of it
        {"paid": RNG.permutation(ROWS) * 7},
        {"year": PLACE + 1600},
        {"child": np.take(["no", "yes"], PLACE % 2)},
        {"weight": (70 + 12 * RNG.normal(size=ROWS)).round(1), "height": 170 + 9 * RNG.normal(size=ROWS)},
        {"income": np.where(PLACE % 4, SKEWED, np.nan)},
        {"job": np.take(["Clerk", "Nurse", "Unknown"], PLACE % 3)},
        {"test": ILL + RNG.normal(0, 0.6, ROWS)},
        {"habit": np.take(["none", "daily"], SMOKER)},
        {"age2": AGE**2},
    ],
    ids=lambda columns: next(iter(columns)),
)
def test_an_ordinary_predictor_is_left_alone(columns):
    found = settled(BASE.assign(**columns))
    assert (found.model, found.options, found.assumptions) == ("ill", "", ())


def test_a_column_that_the_model_names_is_never_left_out():
    data = BASE.assign(
        seen=np.where(PLACE < 18, 1 - ILL, ILL), uid=PLACE, gaps=np.where(PLACE % 3, np.nan, SKEWED)
    )
    assert edits(data, "ill ~ age + seen + uid + gaps") == []
    assert edits(data, "ill ~ . + gaps") == ["- uid"] != edits(data)


@pytest.mark.parametrize(
    ("header", "common", "rare", "event"),
    [
        ("status", "Dead", "Alive", "Dead"),
        ("test", "Pos.", "Neg.", "Pos."),
        ("survived", "Survived", "Died", "Survived"),
        ("fate", "Died", "Survived", "Died"),
        ("work", "Employed", "Unemployed", "Employed"),
        ("visit", "Rearrest", "No rearrest", "Rearrest"),
        ("sign", 1, -1, "1"),
        ("colour", "Red", "Blue", "Blue"),
        ("code", 2, 1, "1"),
    ],
)
def test_the_event_is_told_by_its_words_or_else_is_the_rarer(header, common, rare, event):
    data = pd.DataFrame({header: np.where(ILL, rare, common), "age": AGE})
    assert edits(data, header) == [f"event={event}"]
    with pytest.raises(lx.LogitError, match="as the event"):
        lx.logit_fit(data)


def test_the_settled_model_is_the_one_that_a_statistician_would_type():
    data = BASE.assign(
        ill=with_cells(np.where(ILL, "Dead", "Alive"), {0: "Refused"}),
        age=with_cells(AGE, {1: "?", 2: -99}),
        id=PLACE // 2,
        cause=np.where(ILL, "Heart", None),
    )
    found = settled(data)
    theirs = smf.logit("ill ~ age + smoker", BASE[3:]).fit(disp=0)
    ours = coefficients(lx.logit_model(data, found.model, found.options))
    np.testing.assert_allclose(ours[:, 0], theirs.params, rtol=1e-6)
    assert "cluster=id" in found.options


def test_leaving_out_a_blank_column_says_what_it_saved():
    [one] = settled(BASE.assign(income=np.where(PLACE < 100, SKEWED, np.nan))).assumptions
    assert "400 rows can be used, against 100" in one.cause


@pytest.mark.parametrize("header", ["Freq", "n"])
def test_a_table_of_counts_gives_what_its_rows_do(header):
    table = BASE.groupby(["smoker", "ill"]).size().rename(header).reset_index()
    found = settled(table)
    model = lx.logit_model(table, found.model, found.options)
    assert lx.avg_prob(model, "smoker", 1) == pytest.approx(ILL[SMOKER == 1].mean())


def test_pupils_are_clustered_by_their_school():
    assert edits(BASE.assign(student=PLACE // 2, school=PLACE // 10)) == ["cluster=school", "- student"]


def test_follow_up_time_does_not_predict_its_own_end():
    assert edits(BASE.rename(columns={"ill": "status"}).assign(time=SKEWED), "status") == ["- time"]


def test_the_other_dummies_of_the_outcome_go_together():
    data = BASE.assign(well=(1 - ILL) * (PLACE % 3 == 0), fair=(1 - ILL) * (PLACE % 3 == 1))
    assert edits(data.assign(poor=(1 - ILL) * (PLACE % 3 == 2))) == ["- well - fair - poor"]


def test_firth_is_for_separation_in_few_rows():
    assert edits(pd.DataFrame({"ill": [0, 0, 0, 1, 1, 1], "dose": [1, 2, 3, 4, 5, 6]})) == ["method=firth"]


def test_a_named_column_that_gives_ample_cases_away_is_doubted():
    (firth,) = settled(BASE.assign(bill=ILL * 5 + SKEWED / 10), "ill ~ age + bill").assumptions
    assert "recorded after the outcome" in firth.cause and firth.instead.added == "- bill"


def test_nothing_is_assumed_about_the_cells_of_a_column_that_is_left_out():
    assert edits(BASE.assign(pay=with_cells(np.where(PLACE % 3, np.nan, SKEWED), {0: "?"}))) == ["- pay"]


def test_a_question_with_no_suggestion_is_raised():
    data = pd.concat([BASE] * 3).assign(weight=np.tile((20 * SKEWED).round(1), 3))
    with pytest.raises(lx.LogitError, match="sampling weight, or a measurement"):
        settled(data)


@settings(max_examples=25)
@given(st.lists(st.sampled_from(KINDS), min_size=2, max_size=5), st.integers(30, ROWS))
def test_any_mixture_settles_into_a_model_that_a_formula_takes_and_that_raises_no_more(kinds, rows):
    data = BASE.assign(**{name: values for columns, _ in kinds for name, values in columns.items()})[:rows]
    found = settled(data)
    assert len(lx.logit_fit(data, found.model, found.options)) > 1
    assert not [edit for edit in edits(data, found.model, found.options) if edit.startswith("event")]


def test_the_times_of_microsoft_forms_are_no_predictors():
    start = pd.Timestamp("2026-03-01") + pd.to_timedelta(RNG.permutation(ROWS), "h")
    data = BASE.assign(**{"Start time": start, "Completion time": start + pd.to_timedelta(SKEWED, "m")})
    assert edits(data) == ["- Start time - Completion time"]


def test_under_imputation_a_column_goes_only_if_it_cannot_be_imputed():
    data = BASE.assign(pay=np.where(PLACE % 3, np.nan, SKEWED), tips=np.where(PLACE % 20, np.nan, SKEWED**2))
    assert edits(data) == ["- pay - tips"] and edits(data, "ill", "impute=5") == ["- tips"]


def test_sets_of_one_case_and_its_controls_are_matched_unless_the_options_rule_it_out():
    data = BASE.assign(ill=(PLACE % 4 == 0) * 1, quartet=[f"S{n // 4}" for n in PLACE])
    assert edits(data) == ["matched=quartet"]
    assert "matched=quartet" not in edits(data, options="link=probit")


def test_an_answer_that_is_kept_off_the_scale_makes_the_levels_unordered():
    data = BASE.assign(ill=RNG.choice(["Disagree", "Neutral", "Agree", "Don't know"], ROWS))
    assert edits(data, options="missing(ill)=none") == ["family=multinomial"]
