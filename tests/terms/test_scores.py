"""The term `score`, and what the notes say of ordered levels."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import logit_xl as lx
from logit_xl.language.option_text import edited
from tests.cells.sheets import notes
from tests.cli.running import succeed
from tests.language.likert import AGREEMENT, answers, fitted
from tests.workbooks.engine import Engine
from tests.workbooks.studies import assert_recalculates, at, report, stored, text_of, what_if

DATA = answers().assign(score=lambda rows: rows.place + 1)
MODEL = "left ~ score(pay) + age"
GAPPED = DATA[DATA.pay != "Disagree"]


def estimates(data, model=MODEL, options=None):
    return list(lx.logit_fit(data, model, options)["Estimate"])


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("score(pay) + age", "score + age"),
        ("score(pay) * age", "score * age"),
        ("score(pay) + score(pay)^2", "score + I(score**2)"),
    ],
)
@pytest.mark.parametrize("data", [DATA, GAPPED, GAPPED.assign(pay=pd.Categorical(GAPPED.pay))])
def test_a_score_is_the_levels_as_numbers_and_scenarios_name_levels(data, ours, theirs):
    fit, model = fitted(f"left ~ {theirs}", data), lx.logit_model(data, f"left ~ {ours}")
    assert estimates(data, f"left ~ {ours}") == approx(list(fit.params))
    table = lx.prob_table(model, "pay")
    assert list(table["Value"]) == AGREEMENT
    assert list(table["Mean"]) == approx([fit.predict(data.assign(score=k)).mean() for k in range(1, 6)])
    stepped = data.assign(score=np.minimum(data.score + 1, 5))
    assert lx.avg_prob(model, "pay", "up 1") == approx(fit.predict(stepped).mean())
    assert list(lx.logit_predict(model, DATA[:9])) == approx(list(fit.predict(DATA[:9])))


def test_a_list_keeps_the_place_of_a_level_that_no_row_has():
    data = GAPPED.assign(pay=np.array(list("vwxyz"))[GAPPED.place])
    expected = fitted("left ~ score + age", data).params
    assert estimates(data, options="levels(pay)=v, w, x, y, z") == approx(list(expected))


@pytest.mark.parametrize(
    ("data", "scores"),
    [
        (DATA[DATA.pay != "Neutral"], [[1, 2, 0, 3, 4], [1, 2, 0, 4, 5]]),
        (answers(["Poor", "Good", "Excellent"]), [[1, 2, 3], [1, 3, 4]]),
        (answers(["None", "Light", "Heavy"]), [[1, 2, 3], [1, 2, 4]]),
        (answers([*AGREEMENT, "Don't know"]), [[1, 2, 3, 4, 5, np.nan], None]),
        (DATA.assign(pay=DATA.place * 2), [[0, 2, 4, 6, 8]]),
    ],
)
def test_each_answer_to_a_question_about_a_score_works(data, scores):
    with pytest.raises(lx.LogitError) as question:
        estimates(data)
    for choice, own in zip(question.value.choices, scores, strict=True):
        theirs = fitted("left ~ x + age", data.assign(x=np.array(own)[data.place] if own else data.pay))
        found = lx.logit_predict(lx.logit_model(data, *edited(choice, MODEL, None)))
        assert list(found[~np.isnan(found)]) == approx(list(theirs.predict()))


def test_the_formulas_score_the_levels(tmp_path):
    fit, data = fitted("left ~ score * age", GAPPED), GAPPED[["left", "pay", "age"]]
    book, path = report(tmp_path, data, "left ~ score(pay) * age")
    assert_recalculates(Engine(), path)
    document, (result, ((_, inputs),)) = Engine().open(path), what_if(book, "PROB_AT")
    document.set(at(inputs), [["Disagree"], [41]])
    expected = approx(fit.predict({"score": 2, "age": 41})[0])
    assert document.get(at(result)) == expected
    formula = lx.logit_formula(lx.logit_model(data, "left ~ score(pay) * age"))
    document.set("Summary!Z1", formula.replace("[@pay]", '"Disagree"').replace("[@age]", "41"))
    assert document.get("Summary!Z1") == expected


def test_a_report_without_rows_does_not_pool_a_score(tmp_path):
    data = pd.concat([DATA[DATA.place.isin([1, 2, 3])], *(DATA[DATA.place == k][:3] for k in (0, 4))])
    _, path = report(tmp_path, data, MODEL, with_data=False)
    assert "score(pay)" in text_of(stored(path)["Coefficients"])


def test_a_refill_keeps_a_gap_that_was_listed(tmp_path):
    data = GAPPED.assign(pay=np.array(list("vwxyz"))[GAPPED.place])
    _, path = report(tmp_path, data, MODEL, "levels(pay)=v, w, x, y, z")
    succeed("fill", path, "--data", path, "--sheet", "Data", "-o", tmp_path / "new.xlsx")
    assert "levels(pay)=v, w, x, y, z" in text_of(stored(tmp_path / "new.xlsx")["Methods"])


def test_the_notes_give_the_order_and_the_scores():
    data = answers(["Low", "Medium", "High", "Refused"])
    assert 'low to high: "Low", "Medium", "High". Off the scale: "Refused".' in notes(data, "left ~ pay")
    assert '"Strongly disagree" = 1, "Neutral" = 3' in notes(GAPPED, MODEL)
    lost = f'leaves out "Refused" in "pay" ({(data.place == 3).sum()} rows)'
    assert lost in notes(data, "pay at least Medium ~ age")


@pytest.mark.parametrize(
    ("level", "caution"),
    [
        ("Agree", 'counts "Strongly agree" as no. To count it as yes, write pay >= Agree.'),
        ("Disagree", 'counts "Strongly disagree" as no. To count it as yes, write pay <= Disagree.'),
    ],
)
def test_an_outcome_of_one_level_says_what_lies_beyond_it(level, caution):
    assert caution in notes(DATA, f"pay = {level} ~ age")
    assert "as no" not in notes(DATA, f"pay = {level} or Strongly {level} ~ age")


def test_a_comparison_reads_an_open_band_among_numbers():
    data = answers(["0", "1", "2", "3+"])
    assert estimates(data, "pay >= 2 ~ age") == approx(estimates(data, "place >= 2 ~ age"))
