"""Model cells after a restart, and LOGIT_WHY. In the VBA interpreter."""

import pytest

import logit_xl


def test_after_a_restart_the_next_edit_gives_the_right_answer(chd, chd_rows):
    chd.enter("D1", "=LOGIT_MODEL(A1:B101)")
    chd.put("D2", 50.0)
    chd.enter("D3", '=IFERROR(AVG_PROB(D1,"age",D2),-1)')
    assert chd.full_calculations == 0
    chd.restart_python()
    chd.put("D2", 60.0)
    assert chd.get("D3") == logit_xl.avg_prob(chd_rows, "age", 60)
    assert chd.full_calculations == 1


def test_a_model_pasted_as_a_value_does_not_recalculate_for_ever(chd):
    chd.put("D1", chd.enter("D1", "=LOGIT_MODEL(A1:B101)"))
    chd.restart_python()
    assert chd.enter("D2", '=AVG_PROB(D1,"age",50)') == "#VALUE!"
    chd.calculate()
    assert chd.full_calculations == 1


def test_edited_data_gets_a_new_answer(chd, chd_rows):
    chd.enter("D1", "=LOGIT_MODEL(A1:B101)")
    chd.enter("D2", '=AVG_PROB(D1,"age",50)')
    chd.put("A2", 65.0)
    edited = [chd_rows[0], [65.0, chd_rows[1][1]], *chd_rows[2:]]
    assert chd.get("D2") == logit_xl.avg_prob(edited, "age", 50)


@pytest.mark.parametrize(
    "formula",
    [
        '=AVG_PROB(A1:B101,"wage",1)',
        '=AVG_PROB(A1:B101,"wage",1)-AVG_PROB(A1:B101,"age",50)',
        '=ODDS(AVG_PROB(A1:B101,"wage",1))',
        '=PROB_TABLE(A1:B101,"wage")',
    ],
)
def test_why_gives_the_first_cause(chd, formula):
    chd.enter("D1", formula)
    assert 'No column "wage"' in chd.enter("D2", "=LOGIT_WHY(D1)")


def test_why_takes_a_call_in_place_of_a_cell(chd):
    assert 'No column "wage"' in chd.enter("D2", '=LOGIT_WHY(AVG_PROB(A1:B101,"wage",1))')


def test_why_drops_a_reason_that_no_longer_holds(chd):
    chd.put("E1", "wage")
    chd.enter("D1", "=AVG_PROB(A1:B101,E1,50)+E1")
    assert "wage" in chd.enter("D2", "=LOGIT_WHY(D1)")
    chd.put("E1", "age")
    assert chd.get("D1") == "#VALUE!"  # now from adding text
    assert "wage" not in chd.get("D2")
    assert chd.full_calculations == 0


def test_why_finds_the_reason_again_after_a_restart(chd):
    chd.enter("D1", '=AVG_PROB(A1:B101,"wage",1)')
    chd.restart_python()
    assert 'No column "wage"' in chd.enter("D2", "=LOGIT_WHY(D1)")


def test_why_explains_a_blocked_spill(chd):
    chd.put("E2", "in the way")
    assert chd.enter("D1", "=LOGIT_FIT(A1:B101)") == "#SPILL!"
    assert "empty cells" in chd.enter("C1", "=LOGIT_WHY(D1)")
