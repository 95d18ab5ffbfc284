"""Titles, blanks, totals and odd headers give the same result as clean data."""

import pytest

import logit_xl as lx
from logit_xl.cells.raw import cell_text
from logit_xl.cells.table import read_table
from logit_xl.cells.values import CellError, Range
from logit_xl.functions.sheet import call
from tests.cells.sheets import MODEL, as_rows, assert_fits_as, assert_refused, clean, notes, with_cell
from tests.reference.tables import coefficients, statistic

ROWS = as_rows(clean())
BLANK = [None] * 5


def titled(*cells):
    return [*cells, *BLANK][:5]


LAYOUTS = {
    "title": [titled("Health survey"), *ROWS],
    "title, subtitle and a gap": [titled("Health survey"), titled("Wave 3, all regions"), BLANK, *ROWS],
    "title with a date beside it": [titled("Health survey", None, None, "Printed", 45_000), BLANK, *ROWS],
    "group headings over the header": [titled("Outcome", "Person", None, None, "Place"), *ROWS],
    "blank rows around and inside": [BLANK, BLANK, *ROWS[:50], BLANK, [""] * 5, *ROWS[50:], BLANK],
    "blank row under the header": [ROWS[0], BLANK, *ROWS[1:]],
    "blank columns around and inside": [[None, *row[:2], "", *row[2:], None] for row in ROWS],
    "footnote": [*ROWS, BLANK, titled("Source: generated for this test")],
    "total in the outcome's column": [*ROWS, ["Total", 16_000, 12_000_000, None, None]],
    "total in a text column": [*ROWS, [149, 16_000, 12_000_000, "Total", None]],
    "grand total after a gap": [*ROWS, BLANK, ["GRAND TOTAL:", 16_000, 12_000_000, None, None]],
    "total and average": [*ROWS, [149, 16_000, 1.2e7, "Total", None], [0.41, 46.1, 33_000, "Average", None]],
    "unlabelled sums": [*ROWS, [*clean().iloc[:, :3].sum().tolist(), None, None]],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("model", [MODEL, "ill"])
def test_layout_changes_nothing(layout, model):
    assert_fits_as(clean(), LAYOUTS[layout], model)


@pytest.mark.parametrize("label", ["Total", "All", None])
def test_a_total_under_grouped_rows_is_not_another_group(label):
    groups = [
        ["site", "dose", "dead", "n"],
        ["A", 1, 2, 20],
        ["B", 2, 7, 20],
        ["C", 3, 9, 20],
        ["D", 4, 17, 20],
    ]
    model = lx.logit_model([*groups, [label, 10, 35, 80]], "dead ~ dose", "trials=n")
    assert statistic(model, "N") == 80


def test_a_last_row_that_only_starts_with_total_is_a_person():
    data = clean().assign(employer="Acme")
    data.loc[359, "employer"] = "Total Energies"
    assert_fits_as(clean(), as_rows(data[["employer", *clean()]]))


def named(last, columns=ROWS[0]):
    return as_rows(clean()[list(columns)].assign(name=[*(f"P{k}" for k in range(359)), last]))


@pytest.mark.parametrize("name", ["Sum", "Suma", "Total", "Max"])
def test_a_last_row_like_any_other_is_a_person_whatever_its_name(name):
    rows = named(name)
    assert_fits_as(clean(), rows)
    rows[-1][0] = None  # no outcome yet
    assert len(read_table(rows)) == 360
    below_a_gap = read_table([*rows[:-1], [None] * 6, rows[-1]])
    assert len(below_a_gap) == (360 if name.startswith("Sum") else 359)


def test_a_person_called_sum_among_numbers_alone():
    assert len(read_table(named("Sum", ["ill", "age"]))) == 360


@pytest.mark.parametrize("spelled", [lambda cell: cell, cell_text])
@pytest.mark.parametrize(
    "last",
    [
        [None, clean()["age"].sum(), None, "Sum"],
        [None, clean()["age"].sum(), "North", "Sum"],
        [None, 900, None, "Sum"],
        [0.4, 46, None, "Sum"],
        [None, None, None, "Sum"],
        [None, 46, None, "Total"],
        [1, 46.3, "North", "Total"],
        [*clean()[["ill", "age"]].sum(), None, None],
    ],
)
def test_a_real_total_is_left_out_and_said_to_be(last, spelled):
    rows = [list(map(spelled, row)) for row in [*named("Lee", ["ill", "age", "region"]), last]]
    assert "Row 362 is a total row" in notes(rows, "ill ~ age")


@pytest.mark.parametrize(
    "header",
    [
        "Age at entry", "Age (years)", "2024 age", "Age\nin years", "年齢", "العمر", "Âge", "age?",
        "% of life", "age-group", "a+b", "x:y", "age*", "Q1.a", "log(age)", "age^2", "=1+1", 'a"b', "it's",
        "age >= 18", " age ", "age\u00a0now", 2024,
    ],
)  # fmt: skip
def test_any_header_can_be_typed_as_it_stands(header):
    rows = as_rows(clean().rename(columns={"age": header}))
    typed = " ".join(str(header).split()).upper()
    expected = lx.avg_prob(lx.logit_model(clean(), MODEL), "age", 50)
    for name in (typed, f"[{typed}]"):
        model = lx.logit_model(rows, f"ILL ~ {name} + Income + sex + region")
        assert lx.avg_prob(model, typed, 50) == pytest.approx(expected)


def test_a_header_that_holds_another_is_not_split():
    data = clean().rename(columns={"income": "age - 18", "ill": "Left company?"})
    assert_fits_as(clean(), data, "Left company? ~ age + age - 18 + sex + region")


def test_predictions_line_up_with_the_range():
    rows = with_cell("age", None, row=3)
    plain = list(lx.logit_predict(lx.logit_model(rows, MODEL)))
    assert len(plain) == 360
    model = call("LOGIT_MODEL", [Range([titled("Survey"), *rows[:4], BLANK, *rows[4:]]), MODEL, None]).cells[
        0
    ][0]
    cells = [row[0] for row in call("LOGIT_PREDICT", [model, None, None]).cells]
    assert [cells[0], cells[3], cells[5]] == ["", CellError("#N/A"), ""]
    assert isinstance(cells[1], str) and cells[1]
    assert [cells[2], cells[4], *cells[6:]] == pytest.approx([plain[0], *plain[2:]])


def test_row_identifiers_are_left_out_and_named():
    data = clean()[["ill", "age", "income"]]
    data.insert(1, "Employee ID", range(1001, 1361))
    data.insert(2, "Case no", [f"C{number}" for number in range(360)])
    assert len(coefficients(lx.logit_model(data))) == 3
    assert "Employee ID" in notes(data) and "Case no" in notes(data)


@pytest.mark.parametrize("header", ["paid", "humidity", "lipid", "Number of visits"])
def test_a_measurement_with_distinct_values_is_not_an_identifier(header):
    data = clean()[["ill", "age"]].assign(**{header: [(7 * row) % 360 for row in range(360)]})
    assert header in list(lx.logit_fit(data)["Term"])


def test_a_repeated_header():
    assert_refused(
        "age", by=lambda: lx.logit_fit([["ill", "age", "Age ", "sex", "region"], *ROWS[1:]], "ill ~ age")
    )


@pytest.mark.parametrize("columns", [3, 5])
def test_no_header(columns):
    assert_refused("header", by=lambda: lx.logit_fit([row[:columns] for row in ROWS[1:]]))


def test_a_column_of_data_with_no_header_is_not_lost_in_silence():
    rows = [["ill", "age", None, "sex", "region"], *ROWS[1:]]
    try:
        said = notes(rows, "ill ~ .")
    except lx.LogitError as refusal:
        said = str(refusal)
    assert "header" in said.lower()


def test_a_message_gives_the_sheets_own_row_number():
    rows = Range([titled("Survey"), BLANK, *with_cell("age", "forty", row=7)], first_row=100)
    assert_refused("age", "108", "forty", by=lambda: lx.logit_fit(rows, MODEL))


def test_a_total_below_a_gap_is_no_person_whatever_it_holds():
    people = [[f"P{k}", 20 + k, ["No", "Yes"][k % 2]] for k in range(40)]
    assert len(read_table([["name", "age", "left"], *people, [None] * 3, ["Total", 40, "Yes"]])) == 40
