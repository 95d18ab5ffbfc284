"""Answers as a spreadsheet gets them."""

from pytest import approx

from logit_xl.cells.values import BAD_VALUE, NOT_AVAILABLE, CellError, Range
from logit_xl.functions import FUNCTIONS
from logit_xl.functions.sheet import call

ROWS = [["dose", "ill"], *([0, ill] for ill in (1, 0, 0, 0)), *([5, ill] for ill in (1, 1, 1, 0))]


def model():
    return call("LOGIT_MODEL", [ROWS, "ill"]).cells


def test_numbers_take_the_shape_of_the_values():
    assert call("AVG_PROB", [model(), "dose", [[0, 5]]]).cells == [approx([0.25, 0.75])]
    assert call("AVG_PROB", [model(), "dose", [[0], [5]]]).cells == [[approx(0.25)], [approx(0.75)]]


def test_a_refused_number_is_an_error_value_and_a_refused_table_shows_why():
    number = call("AVG_PROB", [model(), "doze", 5])
    assert (number.cells, number.message) == ([[BAD_VALUE]], 'No column "doze". Did you mean "dose"?')
    assert call("PROB_TABLE", [model(), "doze"]).cells == [[f"⚠ {number.message}"]]


def test_a_refused_model_passes_its_message_on():
    refused = call("LOGIT_MODEL", [ROWS, "ill ~ doze"])
    assert call("AVG_PROB", [refused.cells, "dose", 5]).message == refused.message


def test_a_blank_or_an_error_is_never_zero():
    assert "blank" in call("AVG_PROB", [model(), "dose"]).message
    assert "#DIV/0!" in call("AVG_PROB", [model(), "dose", CellError("#DIV/0!")]).message


def test_predictions_line_up_with_the_range():
    rows = [["Trial 7", None], [None, None], *ROWS[:3], [None, 1], [None, None], *ROWS[3:], ["Total", 5]]
    cells = [cell for (cell,) in call("LOGIT_PREDICT", [call("LOGIT_MODEL", [rows, "ill"]).cells]).cells]
    low, high = approx(0.25), approx(0.75)
    assert cells == ["", "", "Probability", low, low, NOT_AVAILABLE, "", low, low, high, high, high, high, ""]


def test_messages_give_the_sheets_own_row_number():
    rows = [*ROWS[:2], ["five", 1], *ROWS[2:]]
    assert 'Column "dose", row 22 holds "five"' in call("LOGIT_FIT", [Range(rows, 20), "ill"]).message


def test_a_caution_shows_in_the_top_left_cell_and_below_the_table():
    column = [row[0] for row in call("LOGIT_FIT", [model()]).cells]
    assert column[:6] == [
        "Term (see cautions)",
        "Intercept",
        "dose",
        "",
        "The event is ill = 1.",
        "8 rows used; none left out.",
    ]
    assert column[6].startswith("Caution: Only 4 cases")


def test_every_function_refuses_a_call_with_nothing_in_it():
    messages = {
        name: call(name, []).message for name, function in FUNCTIONS.items() if not function.sheets_only
    }
    assert all(message and "fault of its own" not in message for message in messages.values()), messages


def test_a_compared_model_keeps_its_arguments_number():
    rows = call("LOGIT_COMPARE", [call("LOGIT_MODEL", [ROWS, "ill ~ 1"]).cells, "", model()]).cells
    assert rows[0][1:] == ["Model 1", "SE 1", "Model 3", "SE 3"]
    assert ["Tested against", "", "", "Model 1", ""] in rows
