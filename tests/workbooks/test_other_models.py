"""Reports on matched sets, on correlated rows and on imputed ones."""

import numpy as np
import pytest
import statsmodels.formula.api as smf

import logit_xl
from tests.cli.running import refusal, succeed
from tests.workbooks.gallery.reading import beside, troubles
from tests.workbooks.repair import repair_causes
from tests.workbooks.studies import PAIRS, answers, assert_recalculates, at, report, stored, text_of, what_if
from tests.workbooks.test_outcome_levels import refilled
from tests.workbooks.test_portable_in_calc import REGION, check_changed_inputs

DATA, MODEL = answers().assign(set=lambda frame: frame.index // 5), "ill ~ age + region + smoker"
GAPS = DATA.assign(age=DATA.age.where(DATA.index % 7 > 0), region=DATA.region.where(DATA.index % 11 > 0))


@pytest.mark.parametrize("edition", ["portable", "excel", "calc"])
def test_a_matched_report_gives_odds_ratios_and_says_why_it_has_no_what_ifs(edition, tmp_path):
    _, path = report(tmp_path, PAIRS, "ill", "matched=set", edition)
    sheets = stored(path)
    assert list(sheets)[:7] == ["Summary", "Drivers", "Table 1", "Table 2", "Coefficients", "Fit", "Methods"]
    assert "the odds at Yes are 3.00 times those at No" in beside(sheets["Methods"], "smokes")[0]
    assert "so the findings are odds ratios, and not probabilities" in text_of(sheets["Summary"])
    assert beside(sheets["Coefficients"], "smokes = Yes")[4] == pytest.approx(9 / 3)
    assert not troubles(sheets) and not repair_causes(path)


def test_page_one_gives_a_clear_odds_ratio(tmp_path):
    thrice = [PAIRS[0], *([k + 12 * copy, *rest] for copy in range(3) for k, *rest in PAIRS[1:])]
    summary = stored(report(tmp_path, thrice, "ill", "matched=set")[1])["Summary"]
    assert "the odds at Yes are 3.00 times those at No" in beside(summary, "smokes.")[0]


def test_a_matched_reports_reference_level_does_not_outlast_its_data(office, tmp_path):
    _, path = report(tmp_path, DATA, MODEL, "matched=set")
    assert_recalculates(office, path)
    succeed(*refilled(path, DATA[:250]))
    assert not troubles(stored(tmp_path / "new.xlsx"))
    succeed(*refilled(path, DATA.replace("North", "East")))
    assert not any("North" in text_of(rows) for rows in stored(tmp_path / "new.xlsx").values())


def test_the_commands_on_matched_sets(tmp_path):
    (data := tmp_path / "d.csv").write_text("\n".join(",".join(map(str, row)) for row in PAIRS))
    flags = data, "--model", "ill", "--options", "matched=set", "-o"
    assert "smokes = Yes      3.0000" in succeed("report", *flags, tmp_path / "r.xlsx").stdout
    assert "no probabilities" in refusal("predict", *flags, tmp_path / "p.xlsx")
    assert "matched sets" in refusal("report", *flags, tmp_path / "s.xlsx", "--no-data")


def test_a_report_by_gee_is_live_as_usual(office, tmp_path):
    check_changed_inputs(office, tmp_path, DATA, MODEL, "cluster=set; correlation=exchangeable", REGION)


@pytest.mark.parametrize("edition", ["portable", "excel", "calc"])
def test_an_imputed_report_sets_its_effects_beside_the_complete_rows(edition, tmp_path):
    _, path = report(tmp_path, GAPS, MODEL, "impute=3", edition)
    sheets, complete = stored(path), GAPS.dropna()
    oracle = smf.logit(MODEL, complete).fit(disp=0)
    effect = np.mean(oracle.predict(complete.assign(smoker=1)) - oracle.predict(complete.assign(smoker=0)))
    header, row = (
        next(row for row in sheets["Effects"] if row[0] == name) for name in ("Variable", "smoker")
    )
    assert row[header.index("Complete rows alone")] == pytest.approx(effect)
    assert "Missing information" in text_of(sheets["Coefficients"])
    assert "Break-even" in text_of(sheets["Decision"]) and "Lift" not in text_of(sheets["Decision"])
    assert not troubles(sheets) and not repair_causes(path)


def test_imputed_averages_are_stored_and_the_calculator_is_live(office, tmp_path):
    book, path = report(tmp_path, GAPS, MODEL, "impute=3")
    assert_recalculates(office, path)
    sheet, (result, ((_, inputs),)) = office.open(path), what_if(book, "PROB_AT")
    sheet.set(at(inputs), [[33], ["West"], [1]])
    estimates = logit_xl.logit_fit(GAPS, MODEL, "impute=3").Estimate
    assert sheet.get(at(result)) == pytest.approx(1 / (1 + np.exp(-estimates @ [1, 33, 0, 1, 1])))
    grid, ((_, side), _) = what_if(book, "PROB_GRID")
    sheet.set(at(side.cell(0)), sheet.get(at(side.cell(1))))
    assert sheet.get(at(grid)) == ""

    succeed(*refilled(path, GAPS[:250]))
    succeed(*refilled(path, DATA))
    with pytest.raises(logit_xl.LogitError, match="imputed values"):
        report(tmp_path, GAPS, MODEL, "impute=3", with_data=False)
