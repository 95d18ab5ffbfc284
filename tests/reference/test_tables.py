"""Every column and row of every table, and every `show`, against R under each family, link and weighting."""

import math
import re
from functools import cache

import pandas as pd
import pytest
from pytest import approx

import logit_xl as lx
from logit_xl.formulas.alone import evaluate_alone
from tests.reference.frozen import from_r, people
from tests.reference.tables import as_printed, close, labelled

CASES = from_r("tables")
DATA = people(
    "ill", "score", "hits", "age", "sex", "region", "wt", "copies", "tries", "village", "stratum", "unit"
)
CALLS = sorted({(name, call["name"]) for name, case in CASES.items() for call in case["calls"]})
FIRST_ROWS_ONLY = ("logit_influence", "logit_predict")
WORDS = {"Note"}
# These have their outside values in tests of their own.
NOT_IN_R = {
    "logit_explain", "logit_notes", "logit_formula", "logit_model", "logit_coefs",
    "odds", "log_odds", "expit", "odds_ratio",
    "logit_drivers", "logit_describe", "logit_odds", "prob_subgroups", "logit_validate", "logit_cutoff",
}  # fmt: skip


@cache
def model_of(name, predictors="age + sex + region"):
    return lx.logit_model(DATA, f"{CASES[name]['outcome']} ~ {predictors}", CASES[name]["options"])


def calls_of(name, function):
    return [call for call in CASES[name]["calls"] if call["name"] == function]


def answer(name, call):
    """An argument {"rows": n} stands for the first n rows of the data."""
    models = [model_of(name, "age")] * (call["name"] == "logit_compare") + [model_of(name)]
    arguments = [DATA[: given["rows"]] if isinstance(given, dict) else given for given in call["arguments"]]
    return getattr(lx, call["name"])(*models, *arguments)


def agrees(ours, expected, header):
    if expected is None:
        return pd.isna(ours) or ours == ""
    if isinstance(expected, str):
        return ours == expected
    if isinstance(expected, list):  # an interval as text
        return expected == as_printed(*ours.split(" to "))
    is_limit = header.startswith(("Lower", "Upper"))
    tolerance = 1e-5 if is_limit or header in ("p", "LR p") else 1e-6
    return ours == approx(expected, rel=tolerance, abs=1e-8 if is_limit else 0)


def differences(table, call):
    assert sorted(set(table.columns) - WORDS) == sorted(call["header"])
    if call["name"] in FIRST_ROWS_ONLY:
        assert len(table) == len(DATA)
        table = table[: len(call["rows"])]
    return [
        (row[0], header, ours, expected)
        for header, column in zip(call["header"], zip(*call["rows"], strict=True), strict=True)
        for row, ours, expected in zip(call["rows"], table[header], column, strict=True)
        if not agrees(ours, expected, header)
    ]


@pytest.mark.parametrize(("name", "function"), CALLS)
def test_every_cell(name, function):
    for call in calls_of(name, function):
        ours = answer(name, call)
        if "header" in call:
            assert differences(ours, call) == [], call["arguments"]
        else:
            ours = pd.DataFrame([ours] if isinstance(ours, float) else ours).to_numpy().ravel()
            shown = ours[: len(call["numbers"])] if function in FIRST_ROWS_ONLY else ours
            assert shown == close(call["numbers"]), call["arguments"]


def test_no_function_lacks_an_outside_value():
    functions = {name for name in lx.__all__ if name.islower()}
    assert functions - NOT_IN_R == {function for _, function in CALLS}


def figures_in(text):
    return re.findall(r"\d+(?:\.\d+)?", re.sub(r"(?<=\d),(?=\d)", "", text))


def expected_table(call):
    return labelled(pd.DataFrame(call["rows"], columns=call["header"]))


@pytest.mark.parametrize("name", [name for name in CASES if calls_of(name, "prob_diff")])
def test_the_figures_in_the_findings(name):
    is_linear = "gaussian" in CASES[name]["options"]
    unit = 1 if is_linear else 100
    texts = labelled(lx.logit_explain(model_of(name)))["Text"]
    cases = expected_table(calls_of(name, "logit_stats")[0]).loc["N", "Value"]
    rate = re.search(r"is ([\d.]*\d)" if is_linear else r"([\d.]+)%", texts["Summary"])[1]
    assert [unit * CASES[name]["overall"]] == as_printed(rate)
    assert re.search(rf"\b{cases:,.0f} (cases|sampled)", texts["Summary"])

    regions = expected_table(calls_of(name, "prob_diff")[-1])
    gaps = regions.loc["Difference" if is_linear else "Risk difference"].set_index("To")["Estimate"]
    shown = re.findall(r"([\d.]+)%? with “(\w+)”", texts["region"])
    named = [gaps.get(level, 0) for _, level in shown]
    assert {min(0, *gaps), max(0, *gaps)} <= set(named)
    expected = [unit * (regions["Estimate"].iloc[0] + gap) for gap in named]
    assert expected == as_printed(*(figure for figure, _ in shown))


@pytest.mark.parametrize("name", CASES)
def test_the_saved_formula_gives_rs_prediction(name):
    expected = calls_of(name, "logit_predict")[0]["numbers"]
    for (_, row), prediction in zip(DATA[: len(expected)].iterrows(), expected, strict=True):
        formula = lx.logit_formula(model_of(name)).replace("[@age]", str(row["age"]))
        formula = formula.replace("[@sex]", f'"{row["sex"]}"').replace("[@region]", f'"{row["region"]}"')
        assert evaluate_alone(formula, None) == [[approx(prediction, rel=1e-6)]]


def test_the_notes_count_and_number_the_rows_left_out():
    data = people("ill", "gappy", "sex")[100:160]
    missing = [number for number, blank in enumerate(data["gappy"].isna(), 2) if blank]
    notes = labelled(lx.logit_notes(lx.logit_model(data, "ill ~ gappy + sex")))["Note"]
    assert list(map(int, figures_in(notes["Rows"]))) == [len(data) - len(missing), len(missing)]
    assert list(map(int, figures_in(notes["Left out"]))) == [len(missing), *missing]


@pytest.mark.parametrize(
    ("link", "effect", "mean", "latent_sd"),
    [
        ("logit", "Odds ratio", lambda eta: 1 / (1 + math.exp(-eta)), math.pi / math.sqrt(3)),
        ("probit", "Effect", lambda eta: math.erfc(-eta / math.sqrt(2)) / 2, 1),
        ("cloglog", "Hazard ratio", lambda eta: 1 - math.exp(-math.exp(eta)), math.pi / math.sqrt(6)),
        ("log", "Risk ratio", math.exp, math.nan),
        ("identity", "Risk difference", float, math.nan),
    ],
)
def test_a_published_model_by_algebra(link, effect, mean, latent_sd):
    intercept, slope, se, z = 0.1 if link == "identity" else -1.5, 0.008, 0.003, 1.959963984540054
    model = lx.logit_coefs(
        ["Intercept", "age"], [[intercept, 0.2], [slope, se]], DATA[["age"]], f"link={link}"
    )
    scale = math.exp if effect.endswith("ratio") else float
    expected = {
        "Estimate": slope,
        "SE": se,
        "Wald chi-square": (slope / se) ** 2,
        "p": math.erfc(slope / se / math.sqrt(2)),
        effect: scale(slope),
        "Lower 95%": scale(slope - z * se),
        "Upper 95%": scale(slope + z * se),
        "Standardized": slope * DATA["age"].std() / latent_sd,
    }
    assert dict(labelled(lx.logit_fit(model)).loc["age"]) == approx(expected, rel=1e-9, nan_ok=True)

    def risks(ages):
        return (intercept + slope * ages).map(mean)

    ages, step = DATA["age"], 1e-3
    assert lx.logit_predict(model) == close(risks(ages))
    older = risks(ages + 5)
    row = lx.prob_table(model, "age", "up 5").iloc[0]
    assert list(row[["N", "Mean", "SD", "Min", "Max"]]) == close(
        older.agg(["size", "mean", "std", "min", "max"])
    )
    slopes = (risks(ages + step) - risks(ages - step)) / (2 * step)
    assert list(lx.avg_effect(model)["Effect"]) == close([slopes.mean()])
