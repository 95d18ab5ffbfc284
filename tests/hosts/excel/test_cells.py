"""Formulas in cells, through the add-in's VBA in an interpreter, against the Python API."""

import numpy as np
import pytest
from pyopenvba.apps.excel._engine_book import ERROR_NUMBERS

import logit_xl
from logit_xl.cells.values import CellError, Range
from logit_xl.functions import FUNCTIONS, sheet
from logit_xl.hosts.excel import conversion


@pytest.fixture
def received(monkeypatch):
    """The arguments of each call, as the statistics got them."""
    calls, call = [], sheet.call
    monkeypatch.setattr(
        sheet, "call", lambda name, arguments: calls.append(arguments) or call(name, arguments)
    )
    return calls


def test_a_number_equals_the_python_apis(chd, chd_rows):
    assert chd.enter("D1", '=AVG_PROB(A1:B101,"age",50)') == logit_xl.avg_prob(chd_rows, "age", 50)


def test_a_table_spills(chd, chd_rows):
    table, expected = chd.enter("D1", "=LOGIT_FIT(A1:B101)"), logit_xl.logit_fit(chd_rows)
    assert table[0] == list(expected.columns)
    assert [row[:3] for row in table[1:3]] == expected.iloc[:, :3].values.tolist()


@pytest.mark.parametrize(
    ("values", "shape"), [("{30,50,70}", (1, 3)), ("{30;50;70}", (3, 1)), ("{30,50;70,90}", (2, 2))]
)
def test_a_result_has_the_shape_of_its_values(chd, chd_rows, values, shape):
    expected = logit_xl.avg_prob(chd_rows, "age", [30, 50, 70, 90][: np.prod(shape)])
    assert chd.enter("D1", f'=AVG_PROB(A1:B101,"age",{values})') == np.reshape(expected, shape).tolist()


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_wrapper_passes_its_arguments_in_order(excel, name):
    marks = [f"argument {place}" for place in range(len(FUNCTIONS[name].arguments))]
    excel.enter("A1", f"""={name}("{'","'.join(marks)}")""")
    called, (origin, *parcels) = excel.server.calls[0]
    assert called == f"sheet_{name}"
    assert origin[0].endswith("Sheet1!$A$1")
    assert [parcel[0] for parcel in parcels][: len(marks)] == marks


def test_skipped_and_blank_arguments_never_become_zero(chd, received):
    chd.enter("D1", '=AVG_PROB(A1:B101,"age",Z9,,"age > 30")')
    assert received[0][1:] == ["age", None, None, "age > 30", None]
    assert chd.get("D1") == "#VALUE!"


def test_whole_columns_are_cut_before_they_cross(chd, chd_rows, received):
    chd.put("H150", "something else on the sheet")
    assert chd.enter("D1", '=AVG_PROB(A:B,"age",50)') == logit_xl.avg_prob(chd_rows, "age", 50)
    assert len(chd.server.calls[0][1][1][0]) == 150
    assert len(received[0][0].rows) == 101


def test_a_cut_keeps_the_top_so_that_predictions_line_up(excel, chd_rows):
    excel.put("B4", [*chd_rows[:3], [None, 1.0], *chd_rows[3:]])
    predicted = [row[0] for row in excel.enter("E1", "=LOGIT_PREDICT(B:C)")]
    assert predicted[:3] == ["", "", ""]
    assert predicted[6] == "#N/A"
    assert predicted[4:6] + predicted[7:] == pytest.approx(logit_xl.expit(_log_odds(chd_rows)))


def _log_odds(rows):
    intercept, slope = logit_xl.logit_fit(rows)["Estimate"]
    return [intercept + slope * age for age, _ in rows[1:]]


def test_a_range_knows_its_first_row(excel, chd_rows):
    excel.put("A5", chd_rows)
    excel.enter("A20", "=1/0")
    message = excel.enter("D1", "=LOGIT_MODEL(A5:B105)")
    assert "#DIV/0!" in message
    assert "20" in message


def test_empty_whole_columns_are_refused_with_a_message(chd):
    assert chd.enter("D1", "=LOGIT_FIT(X:Z)").startswith(sheet.REFUSAL_MARK)


def test_a_range_in_several_parts_is_refused(chd):
    assert "separate parts" in chd.enter("D1", "=LOGIT_FIT((A1:B50,A60:B101))")


def test_currency_keeps_its_decimals(excel):
    excel.put("A1", 0.123456789)
    excel.range("A1").vba_set("NumberFormat", "$0.00")
    assert excel.enter("B1", "=ODDS(A1)") == logit_xl.odds(0.123456789)


@pytest.mark.parametrize(("code", "number"), [*ERROR_NUMBERS.items(), ("#UNKNOWN!", 2099)])
def test_every_error_value_is_recognised(code, number):
    sent = 0x800A0000 + number - 2**32
    cells = conversion.argument(conversion.Parcel(((sent, float(sent)), (True, "a")), 3, False, 1))
    assert cells == Range([(CellError(code), float(sent)), (True, "a")], 3)
    assert conversion.argument(conversion.Parcel(sent, 0, False, 1)) == CellError(code)


def _answering(monkeypatch, cells):
    monkeypatch.setattr(sheet, "call", lambda *_: sheet.Answer(cells))


def test_a_table_of_long_text_arrives_whole(excel, monkeypatch):
    cells = [["Topic", "Text"], ["Methods", "word " * 400]]
    _answering(monkeypatch, cells)
    assert excel.enter("A1", "=LOGIT_EXPLAIN()") == cells


def test_long_text_beside_numbers_carries_on_to_the_right(excel, monkeypatch):
    words = " ".join(f"word{number}" for number in range(60))
    _answering(monkeypatch, [[1, 2.5, words], [words, "", ""]])
    (one, _, note), footer = excel.enter("A1", "=LOGIT_FIT()")
    assert one == 1
    assert note.endswith("…")
    assert words.startswith(note[:-1])
    assert " ".join(footer).strip() == words


def test_cells_that_are_calculated_while_a_workbook_opens_get_their_results(chd):
    probability = chd.enter("D1", '=AVG_PROB(A1:B101,"age",50)')
    table = chd.enter("D2", "=LOGIT_FIT(A1:B101)")
    chd.server.calls.clear()
    chd.reopen()
    assert (chd.get("D1"), chd.get("D2")) == (probability, table)
    assert chd.server.calls


def test_a_dll_that_will_not_load_is_named_with_windows_error(excel):
    excel.dll_loads = False
    assert ".dll (error 126)." in excel.enter("A1", "=LOGIT_FIT()")


def test_a_failed_start_gives_the_dlls_reason(excel):
    excel.python_starts = False
    excel.enter("A1", "=ODDS(0.5)")
    excel.range("A1").vba_get("Select")
    for message in excel.enter("A2", "=LOGIT_WHY(A1)"), *excel.press("why"), *excel.press("help"):
        assert "Could not create Python process. Error message: Access is denied. Run" in message
        assert "security software" in message


@pytest.mark.parametrize("broken", ["python_starts", "dll_loads"])
def test_a_failed_start_is_explained_and_not_repeated_for_every_cell(excel, broken):
    setattr(excel, broken, False)
    assert excel.enter("A1", "=ODDS(0.5)") == "#VALUE!"
    assert "logit-xl doctor" in excel.enter("A2", "=LOGIT_WHY(A1)")
    assert len(excel.dlls) == 1
    assert len(excel.commands) == (broken == "python_starts")
    setattr(excel, broken, True)
    excel.press("recalculate")
    assert excel.get("A1") == 1


def test_a_written_date_is_refused_where_days_count_from_1904(chd, chd_rows):
    chd.dates_from_1904 = True
    assert chd.enter("D1", '=AVG_PROB(A1:B101,"age",50,,"age <= 2024-01-31")') == "#VALUE!"
    assert 'from 1904. In place of the text "2024-01-31"' in chd.enter("D2", "=LOGIT_WHY(D1)")
    assert chd.enter("D1", '=AVG_PROB(A1:B101,"age",50)') == logit_xl.avg_prob(chd_rows, "age", 50)
