"""The sheet Decision: its live costs, its advice, and what a refit or sharing does to it."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from pytest import approx

import logit_xl as lx
from logit_xl.workbooks.contents import EDITIONS
from tests.fill.designed import filled
from tests.workbooks.gallery.reading import beside
from tests.workbooks.studies import answers, assert_same_cells, people, report, stored, text_of

PEOPLE, MODEL = people(400), "ill ~ age + smoker + region"


def test_the_costs_are_live_without_the_add_in(program, tmp_path):
    document, model = program.open(report(tmp_path, PEOPLE, MODEL)[1]), lx.logit_model(PEOPLE, MODEL)
    risk = smf.logit(MODEL, PEOPLE).fit(disp=False).predict()
    flagged, caught = (int(100 * one.mean() + 0.5) for one in (risk >= 0.4, risk[PEOPLE.ill == 1] >= 0.4))
    for missed, false_alarm, advice in (
        (3, 2, f"40% or more. Here that flags {flagged}% of the cases and catches {caught}% of the events."),
        (7, 1, "flag everybody:"),
        (1, 30, "flag nobody:"),
    ):
        document.set("MissedCost", missed)
        document.set("FalseAlarmCost", false_alarm)
        rows = document.rows("Decision")
        assert advice in text_of(rows)
        for _, line in lx.logit_cutoff(model, missed, false_alarm)[:4].iterrows():
            cost, new_cost = 1000 * line[["Cost per case", "Validated cost"]]
            figures = [*line[["Cutoff", "Flagged", "Caught"]], cost, line["Validated caught"], new_cost]
            assert beside(rows, line["Rule"]) == approx([one for one in figures if not np.isnan(one)])
    for wrong in (0, -2, "dear", None):
        document.set("MissedCost", wrong)
        rows = document.rows("Decision")
        assert "Type two costs above zero." in text_of(rows) and beside(rows, "Break-even") == []
    document.close()


@pytest.mark.parametrize("edition", EDITIONS)
def test_a_refilled_sheet_says_what_a_fresh_one_does(tmp_path, edition):
    rare = people(900, seed=8).query("ill == 0 or (smoker == 1 and age > 50) or age == 30")
    refilled = stored(filled(report(tmp_path, PEOPLE, MODEL, edition=edition)[1], rare))["Decision"]
    assert_same_cells(
        stored(report(tmp_path, rare, MODEL, edition=edition)[1])["Decision"], refilled, edition
    )
    assert beside(refilled, "Cost of a missed event") == [round(1 / rare.ill.mean() - 1)]


def test_noise_is_not_advised_and_the_validated_auc_is_quoted(tmp_path):
    sheets = stored(report(tmp_path, PEOPLE, "ill ~ income + wt + grade")[1])
    area = lx.logit_validate(lx.logit_model(PEOPLE, "ill ~ income + wt + grade"))["Validated"][0]
    assert "Do not flag cases by this model" in text_of(sheets["Decision"])
    assert all(f"The validated AUC is {area:.2f}" in text_of(sheets[name]) for name in ("Decision", "Fit"))


def test_a_refit_that_cannot_be_validated_gives_no_advice(tmp_path):
    lone = PEOPLE.assign(ill=1 * (PEOPLE.index == 1))
    said = text_of(stored(filled(report(tmp_path, PEOPLE, "ill ~ income")[1], lone))["Decision"])
    assert "there is no advice" in said and "The validated AUC" not in said


def test_a_shared_report_has_the_validation_and_no_cutoffs(tmp_path):
    sheets = stored(report(tmp_path, PEOPLE, MODEL, with_data=False)[1])
    assert "The validated AUC" in text_of(sheets["Decision"])
    assert not any("Cheapest" in text_of(rows) for rows in sheets.values())


def test_an_ordinal_model_is_validated_beside_its_fit(tmp_path):
    sheets = stored(report(tmp_path, answers(), "answer ~ age")[1])
    assert "Decision" not in sheets and len(beside(sheets["Fit"], "Mean AUC")) == 6
