"""The survey, risk and compare templates on rows with other headers. The expected fits are statsmodels'."""

import shutil

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

from tests.cli.running import refusal, succeed
from tests.fill.designed import arguments, parts
from tests.workbooks.gallery.reading import beside, rows_labelled, sheets_of, troubles
from tests.workbooks.repair import repair_causes

SHIFT = "Q4. Which shift did you work most often in the past twelve months (day, or night)?"
_random = np.random.default_rng(4)
ROWS = pd.DataFrame(
    {
        "shift": _random.choice(["Day", "Night"], 200),
        "years": _random.integers(1, 30, 200),
        "pw": _random.uniform(1, 3, 200).round(2),
    }
).assign(hurt=lambda rows: 1 * (_random.logistic(size=200) < (rows["shift"] == "Night") - 0.03 * rows.years))
NAMED = ROWS.rename(columns={"shift": SHIFT, "hurt": "Hurt?"})
MODEL = f"Hurt? ~ {SHIFT} + years"


@pytest.fixture
def filled(built, tmp_path):
    def fill(name, edition, *flags, gone):
        template = tmp_path / "template.xlsx"
        shutil.copy(built(name, edition), template)
        succeed(*arguments(template, NAMED, "out.xlsx"), *flags)
        out = tmp_path / "out.xlsx"
        assert troubles(sheets_of(out)) == [] and repair_causes(out) == []
        assert [word for word in gone if word.encode() in b"".join(parts(out).values())] == []
        return sheets_of(out)

    return fill


def risk_at(fit, shift, weights=None):
    return np.average(fit.predict(ROWS.assign(shift=shift)), weights=weights)


def test_survey(filled, tmp_path):
    flags = ("--model", MODEL, "--options", "weights=pw")
    rows = filled("survey", "excel", *flags, gone=["cholesterol", "Stratum", "Hispanic"])["Survey"]
    fit = smf.glm("hurt ~ shift + years", ROWS, family=sm.families.Binomial(), var_weights=ROWS.pw).fit()
    *_, night = rows_labelled(rows, SHIFT)
    assert night[2] == pytest.approx(risk_at(fit, "Night", ROWS.pw))
    assert "NHANES" not in str(rows)
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx")["Coefficients"]
    [long] = [cell.row for cell in sheet["A"] if cell.value == f"{SHIFT} = Night"]
    assert sheet.row_dimensions[long].height > 25


def test_risk_compares_the_first_predictors_values(filled):
    rows = filled("risk", "portable", "--model", MODEL, gone=["Smoker", "cough"])["Measures"]
    fits = [smf.logit(model, ROWS).fit(disp=False) for model in ("hurt ~ shift + years", "hurt ~ shift")]
    ratios = [risk_at(fit, "Night") / risk_at(fit, "Day") for fit in fits]
    assert [row[0] for row in rows_labelled(rows, "Risk ratio")] == pytest.approx(ratios)
    assert rows_labelled(rows, f"From: {SHIFT} is Day. To: it is Night.")


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("log(years) + pw", "np.log(years) + pw"), ("years * pw", "years * pw"), ("years:pw", "years:pw")],
)
def test_risk_fits_the_model_as_it_was_given(filled, ours, theirs):
    flags = ("--model", f"Hurt? ~ {ours}", "--set", "From=2", "--set", "To=20")
    rows = filled("risk", "calc", *flags, gone=[])["Measures"]
    fit = smf.logit(f"hurt ~ {theirs}", ROWS).fit(disp=False)
    low, high = (fit.predict(ROWS.assign(years=years)).mean() for years in (2, 20))
    assert rows_labelled(rows, "Risk ratio")[0][0] == pytest.approx(high / low)


def test_risk_forgets_the_values_of_an_exposure_that_is_replaced(filled, tmp_path):
    filled("risk", "calc", "--model", "Hurt? ~ years", "--set", "From=2", "--set", "To=20", gone=[])
    succeed("fill", tmp_path / "out.xlsx", "--model", MODEL, "-o", tmp_path / "next.xlsx")
    rows = sheets_of(tmp_path / "next.xlsx")["Measures"]
    assert rows_labelled(rows, f"From: {SHIFT} is Day. To: it is Night.")


def test_compare_keeps_only_the_models_given(filled):
    flags = ("--model", "Hurt? ~ years", "--model", MODEL)
    rows = filled("compare", "calc", *flags, gone=["manager", "minority"])["Models"]
    fits = [smf.logit(model, ROWS).fit(disp=False) for model in ("hurt ~ years", "hurt ~ shift + years")]
    assert beside(rows, "AIC") == pytest.approx([fit.aic for fit in fits])


@pytest.mark.parametrize(
    ("name", "flags", "words"),
    [
        ("survey", ["--model", MODEL], 'strata=Stratum; psu=PSU". Give your own with --model and --options'),
        ("risk", ["--model", "Hurt?"], "Which column is the exposure?"),
        ("compare", ["--model", MODEL] * 6, "room for 5 models"),
        ("chd", ["--model", MODEL], "--set"),
    ],
)
def test_what_is_still_to_be_said_is_asked_for(built, tmp_path, name, flags, words):
    shutil.copy(built(name, "excel"), tmp_path / "template.xlsx")
    assert words in refusal(*arguments(tmp_path / "template.xlsx", NAMED, "out.xlsx"), *flags)
