"""What reaches the statistics from a real Calc cell."""

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from logit_xl import avg_prob, logit_fit, logit_model, logit_predict, prob_grid, prob_table
from tests.hosts.calc.office import running_office


def close(expected):
    return pytest.approx(expected, rel=1e-9)


def result(book, formula):
    book.enter("G1", formula)
    return book.get("G1")


def refusal(book, formula):
    assert result(book, formula).startswith("Err:")
    book.enter("G2", "=LOGIT_WHY(G1)")
    return book.get("G2")


def test_not_available_and_blank_cells_are_missing_values(book, people):
    book.enter("B5", "=NA()")
    book.set("C9", None)
    book.enter("B12", '=""')
    expected = avg_prob(logit_model(people.drop([3, 7, 10]), "ill"), "age", 50)
    assert result(book, '=AVG_PROB(E1,"age",50)') == close(expected)


@pytest.mark.parametrize(
    ("formula", "shown"),
    [("=1/0", "#DIV/0!"), ("=nothing", "#NAME?"), ('="a"+1', "#VALUE!"), ("=SQRT(-1)", "#NUM!")],
)
def test_other_errors_are_refused_by_column_and_sheet_row(book, people, formula, shown):
    book.set("J11", [list(people.columns), *people.to_numpy().tolist()])
    book.enter("K40", formula)
    message = result(book, '=LOGIT_MODEL(J11:L211,"ill")')
    assert message.startswith("⚠") and book.get("K40") in message and "age" in message and "40" in message
    assert book.get("K40") in (shown, "Err:502")


def test_whole_columns(book, people):
    book.enter("E1", '=LOGIT_MODEL(A:C,"ill")')
    book.set("A202", [[1, 25, 0]])
    people.loc[200] = [1, 25, 0]
    assert result(book, '=AVG_PROB(E1,"age",50)') == close(avg_prob(logit_model(people, "ill"), "age", 50))
    assert result(book, "=ROWS(LOGIT_PREDICT(E1))") == 202


def test_a_whole_column_as_new_rows(book, people):
    book.enter("E1", '=LOGIT_MODEL(A1:C201,"ill ~ age")')
    book.set("J1", [["age"], [30], [None], [0]])
    book.enter("K1:K5", "=LOGIT_PREDICT(E1,J:J)")
    expected = avg_prob(logit_model(people, "ill ~ age"), "age", [30, 0])
    assert book.rows("K2:K5") == [[close(expected[0])], [""], [close(expected[1])], ["#N/A"]]


def test_predictions_line_up_with_their_rows(book, people):
    book.enter("B3", "=NA()")
    book.enter("E1", '=LOGIT_MODEL(A1:C205,"ill")')
    book.enter("H1:H205", "=LOGIT_PREDICT(E1)")
    column = [row[0] for row in book.rows("H1:H205")]
    assert column[2] == "#N/A" and column[201:] == [""] * 4
    assert [column[1], *column[3:201]] == close(np.ravel(logit_predict(logit_model(people.drop(1), "ill"))))


def test_true_false_and_dates(book, people):
    for row, smokes in enumerate(people["smokes"], start=2):
        book.enter(f"C{row}", "=TRUE()" if smokes else "=FALSE()")
    book.ask("format", "B2:B201", "YYYY-MM-DD")
    book.set("B2", [[40_000 + 100 * age] for age in people["age"]])
    born = pd.Timestamp("1899-12-30") + pd.to_timedelta(40_000 + 100 * people["age"], "D")
    model = logit_model(people.assign(age=born, smokes=people["smokes"] == 1), "ill")
    assert result(book, '=AVG_PROB(E1,"smokes",TRUE())') == close(avg_prob(model, "smokes", True))
    expected = avg_prob(model, "age", pd.Timestamp("2020-03-01"))
    assert result(book, '=AVG_PROB(E1,"age",DATE(2020,3,1))') == close(expected)
    assert result(book, '=INDEX(PROB_TABLE(E1,"age",DATE(2020,3,1)),2,2)') == "2020-03-01"


def test_dates_counted_from_1904_are_refused(office, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "old.xlsx", {"date_1904": True}) as old:
        sheet, dated = old.add_worksheet(), old.add_format({"num_format": "yyyy-mm-dd"})
        sheet.write_column("A1", ["ill", 0, 1, 0, 1])
        sheet.write_column("B1", ["seen", 40_000, 40_001, 40_002, 40_003], dated)
    assert "1904" in result(office.open(path), '=LOGIT_MODEL(A1:B5,"ill")')


def test_a_blank_value_is_refused_and_zero_is_not(book, people):
    assert "blank" in refusal(book, '=AVG_PROB(E1,"smokes",H1)')
    book.set("H1", 0)
    assert book.get("G1") == close(avg_prob(logit_model(people, "ill"), "smokes", 0))
    assert refusal(book, "=EXPIT(H2)")


def test_a_skipped_value_is_an_error(book):
    assert "missing" in refusal(book, '=AVG_PROB(E1,"smokes",,"se")')


@pytest.mark.parametrize("show", ["", "H1"])
def test_a_skipped_or_blank_option_takes_its_default(book, people, show):
    expected = avg_prob(logit_model(people, "ill"), "age", 50, None, "smokes = 1")
    assert result(book, f'=AVG_PROB(E1,"age",50,{show},"smokes = 1")') == close(expected)


def test_a_blank_that_could_be_zero_is_refused_with_a_way_out(book, people):
    assert '"0"' in result(book, '=PROB_TABLE(E1,"smokes",H1)')
    expected = prob_table(logit_model(people, "ill"), "smokes", 0)["Mean"][0]
    assert result(book, '=INDEX(PROB_TABLE(E1,"smokes","0"),2,4)') == close(expected)


def test_values_ignore_the_format_that_shows_them(book, people):
    book.set("H2", [[100 / 3], [50.125]])
    book.ask("format", "H2:H3", "0")
    book.set("I1", [[0, 1]])
    book.enter("I2:J3", '=PROB_GRID(E1,"age",H2:H3,"smokes",I1:J1)')
    expected = prob_grid(logit_model(people, "ill"), "age", [100 / 3, 50.125], "smokes", [0, 1])
    assert np.array(book.rows("I2:J3")) == close(expected)


def test_values_that_calc_would_round_are_refused(book):
    book.ask("configure", "StandardDecimals", 2)
    assert "Limit decimals" in refusal(book, "=LOG_ODDS({0.004})")


def test_text_with_a_comma_is_not_a_decimal_in_english(book):
    assert "1,234" in refusal(book, '=AVG_PROB(E1,"age","1,234")')


def test_decimal_commas(tmp_path, people):
    with running_office(tmp_path, extension=True, locale="de_DE.UTF-8") as german:
        book = german.open()
        book.set("A1", [list(people.columns), *people.to_numpy().tolist()])
        book.set("D1", 41.234)
        assert result(book, '=D1&""') == "41,234"
        book.enter("E1", '=LOGIT_MODEL(A1:C201;"ill")')
        model = logit_model(people, "ill")
        assert result(book, '=AVG_PROB(E1;"age";D1)') == close(avg_prob(model, "age", 41.234))
        book.enter("H1:H1", '=AVG_PROB(E1;"age";D1:D1/2)')
        assert book.get("H1") == close(avg_prob(model, "age", 20.617))


def test_text_that_looks_like_a_formula_stays_text(book):
    book.set("B1", "=1+1")
    assert result(book, "=INDEX(LOGIT_FIT(E1),3,1)") == "=1+1"


def test_text_results_compare_as_the_manual_says(book, people):
    book.ask("configure", "IgnoreCase", True)  # as in every xlsx file
    book.enter("E2", '=LOGIT_MODEL(A1:C201,"ill ~ age")')
    assert result(book, "=E1=E2") == 0
    book.enter("I1:Q4", "=LOGIT_FIT(E1)")
    slope = logit_fit(people, "ill")["Estimate"][1]
    assert result(book, '=INDEX(J1:J4,MATCH("age",I1:I4&"",0))') == close(slope)
    assert result(book, '=I3&""="age"') == 1


def test_data_made_of_formulas_that_call_us(book, people):
    book.set("J1", [["ill", "risk"], *[[ill, None] for ill in people["ill"]]])
    book.enter("G1", '=AVG_PROB(J1:K201,"risk",0.5)')
    book.enter("K2:K201", "=EXPIT((B2:B201-45)/10)")
    book.set("B2", 33)
    people.loc[0, "age"] = 33
    risks = pd.DataFrame({"ill": people["ill"], "risk": 1 / (1 + np.exp((45 - people["age"]) / 10))})
    assert book.get("G1") == close(avg_prob(risks, "risk", 0.5))
