"""The figures on the sheets, against publications, Stata, R and algebra."""

import math

import pandas as pd
import pytest
from click.testing import CliRunner
from statsmodels.miscmodels.ordinal_model import OrderedModel

from logit_xl import examples
from logit_xl.cli import main
from logit_xl.workbooks.contents import EDITIONS
from tests.workbooks.gallery.reading import beside, rows_labelled, sheets_of, troubles

every_edition = pytest.mark.parametrize("edition", EDITIONS)


def expit(log_odds):
    return 1 / (1 + math.exp(-log_odds))


def filled(template, data, folder):
    result = CliRunner().invoke(
        main, ["fill", str(template), "--data", str(data), "-o", str(folder / "filled.xlsx")]
    )
    assert result.exit_code == 0, result.output
    return sheets_of(folder / "filled.xlsx")


@every_edition
def test_poverty_stands_beside_the_handout(built, edition):
    rows = sheets_of(built("poverty", edition))["Handout"]
    estimate, *scenarios = rows_labelled(rows, "edhd")
    assert estimate[:4] == pytest.approx([-0.0964, -0.0964, 0.00908, 0.00908], abs=5e-5)
    assert beside(rows, "-2 log L") == pytest.approx([10450.511, 10450.511, 15763.507, 15763.507], abs=0.01)
    ten, twelve, sixteen = scenarios
    assert ten[:5] == pytest.approx([10, 0.1962643, 0.1962643, 0.2239156, 0.2239156], abs=5e-4)
    assert twelve[7:9] == pytest.approx([0.8543479, 0.8543479], abs=1e-4)
    assert (sixteen[1], sixteen[2], sixteen[7]) == pytest.approx((0.139, 0.0174886, 0.800), abs=5e-4)


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("poverty", "stand-in rows"),
        ("chd", "stand-in rows"),
        ("blank", "generated rows"),
        ("risk", "generated rows"),
        ("compare", "generated rows"),
        ("survey", "NHANES"),
    ],
)
def test_the_first_sheet_says_where_its_rows_come_from(built, name, label):
    first_sheet = next(iter(sheets_of(built(name, "excel")).values()))
    assert label in first_sheet[1][0]


@every_edition
def test_chd_filled_with_the_studys_rows_gives_its_figures(built, edition, shared_data, tmp_path):
    sheets = filled(built("chd", edition), shared_data / "chdage.csv", tmp_path)
    assert beside(sheets["What if"], "Probability of CHD") == pytest.approx([0.55887652], abs=1e-7)
    assert beside(sheets["What if"], "Intercept")[:2] == pytest.approx([-5.30945337, 1.13365464], abs=1e-6)
    assert beside(sheets["Age groups"], "55-59")[:3] == [17, 4, 13]
    assert rows_labelled(sheets["What if"], "Log odds = -5.31 + 0.111 × age")


@pytest.mark.parametrize(
    ("name", "example", "edition", "count"),
    [
        ("blank", "staff", "excel", 1500),
        ("blank", "staff", "portable", 300),
        ("poverty", "poverty", "portable", 3000),
        ("survey", "nhanes", "calc", 2000),
        ("risk", "cohort", "portable", 4000),
    ],
)
def test_fill_takes_fewer_or_more_rows(built, name, example, edition, count, tmp_path):
    rows = pd.read_csv(examples.path(example)).dropna().sample(count, replace=True, random_state=1)
    rows["Employee ID"] = range(count)  # only blank has this column, where a repeat would be refused
    rows.to_csv(tmp_path / "rows.csv", index=False)
    sheets = filled(built(name, edition), tmp_path / "rows.csv", tmp_path)
    assert beside(sheets["Notes"], "Rows")[0].startswith(f"{len(rows):,} rows used")
    assert troubles(sheets) == []


@every_edition
def test_surveys_uncut_answer_is_an_ordinal_model(built, edition):
    rows = pd.read_csv(examples.path("opinion")).query("Satisfaction < 9")
    columns = pd.get_dummies(rows[["Region", "Customer"]], drop_first=True, dtype=float)
    oracle = OrderedModel(rows.Satisfaction, columns, distr="logit").fit(method="newton", disp=0)
    table = rows_labelled(sheets_of(built("survey", edition))["All five points"], "Customer")
    expected = oracle.predict(columns.assign(Customer_Returning=1)).mean()
    assert [row[3] for row in table if row[0] == "Returning"] == pytest.approx(list(expected), 1e-5)


@every_edition
def test_survey_gives_statas_averages(built, edition):
    rows = sheets_of(built("survey", edition))["Survey"]
    averages = {row[0]: (row[1], row[2]) for row in rows_labelled(rows, "Sex")}
    assert averages["Male"] == pytest.approx((7846, 0.1020398), abs=1e-7)
    assert averages["Female"] == pytest.approx((7846, 0.1215787), abs=1e-7)


@every_edition
def test_kleinmans_example(built, edition):
    women, men, _, risk_ratio, odds_ratio = beside(sheets_of(built("risk", edition))["Homelessness"], 50)
    assert (women, men) == pytest.approx((0.0015012, 0.0109869), abs=1e-7)
    assert (risk_ratio, odds_ratio) == pytest.approx((7.319, 7.389), abs=1e-3)


@every_edition
def test_the_gcse_example(built, edition):
    rows = sheets_of(built("published", edition))["Published"]
    assert beside(rows, "score")[1] == pytest.approx(1.265, abs=5e-4)
    for score in (-10, 0):
        log_odds = -0.337 + 0.235 * score
        expected = [log_odds, math.exp(log_odds), expit(log_odds), expit(log_odds + 0.235)]
        assert beside(rows, score)[:4] == pytest.approx(expected)


@every_edition
def test_compare_filled_with_the_employee_data_shows_models_a_to_e(built, edition, shared_data, tmp_path):
    sheets = filled(built("compare", edition), shared_data / "employee_450.csv", tmp_path)
    assert troubles({name: sheets[name] for name in ("Models", "Subsets", "Calibration", "ROC")}) == []
    models = sheets["Models"]
    for term, estimates in {
        "Intercept": [-28.301107, -11.255000, -0.910871, -1.191310, -20.981326],
        "sex": [-0.805050, -1.990551, 0.398583],
        "minority": [-2.442213, -2.319944],
        "educ": [1.772076, 0.712220],
        "exper": [0.001690, -0.003089, 0.007040],
    }.items():
        assert beside(models, term)[::2] == pytest.approx(estimates, abs=1e-6)
    assert beside(models, "salary")[::2] == pytest.approx([0.00023882, 0.00019886], abs=1e-8)
    deviances = [165.88662, 115.25709, 387.79724, 427.52483, 95.47933]
    assert beside(models, "-2 log L") == pytest.approx(deviances, abs=1e-5)
    assert beside(sheets["Subsets"], "educ")[1:3] == pytest.approx([-0.431562, 185.387], abs=5e-4)
    assert beside(sheets["Subsets"], "sex + minority + educ")[2] == pytest.approx(174.287, abs=5e-4)
