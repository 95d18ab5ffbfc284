"""Headers of several rows, and the texts that name a column."""

import csv
import json

import pandas as pd
import pytest

import logit_xl as lx
from logit_xl.cells.table import read_table
from logit_xl.errors import Question
from logit_xl.files import read_data
from logit_xl.language.option_reading import read_options
from logit_xl.language.option_text import split_options
from logit_xl.language.scanner import without_labels
from logit_xl.terms.choosing import choose_formula
from tests.cells.sheets import MODEL, as_rows, assert_fits_as, assert_refused, clean, notes

NAMES, *BODY = as_rows(clean())
CODES = ["Q1", "Q2", "Q3", "Q4", "Q5_1"]
QUESTIONS = ["Were you ill?", "How old are you, in years?", "Income (€) - Text", "Your sex", "Where + when?"]
IMPORTS = [json.dumps({"ImportId": f"QID{k}"}) for k in range(5)]


def model_in(names):
    return f"{names[0]} ~ {' + '.join(names[1:])}"


@pytest.mark.parametrize("top", [[CODES, QUESTIONS, IMPORTS], [CODES, QUESTIONS], [QUESTIONS, CODES]])
@pytest.mark.parametrize("as_frame", [False, True])
def test_the_code_is_the_name_and_the_question_the_label(top, as_frame):
    data = pd.DataFrame([*top[1:], *BODY], columns=top[0]) if as_frame else [["Survey"], *top, *BODY]
    table = read_table(data)
    assert table.labels == dict(zip(CODES, QUESTIONS, strict=True))
    assert table.row_numbers(0) == len(top) + 2 - as_frame
    assert_fits_as(clean(), data, model_in(CODES))
    assert_fits_as(clean(), data, model_in(QUESTIONS))


def test_blank_rows_within_a_header_and_a_rule_under_one():
    spaced = [row for filled in [CODES, QUESTIONS, IMPORTS, *BODY] for row in (filled, [None] * 5)]
    assert_fits_as(clean(), spaced, model_in(QUESTIONS))
    assert_fits_as(clean(), [NAMES, ["---"] * 5, *BODY])


def test_a_row_of_units():
    rows = [NAMES, [None, "years", "(EUR)", "-", None], *BODY]
    assert read_table(rows).labels == {"age": "age (years)", "income": "income (EUR)"}
    assert_fits_as(clean(), rows, "ill ~ Age (years) + income + sex + region")
    assert "The header is rows 1 and 2." in notes(rows, MODEL)


@pytest.mark.parametrize("spread", [None, "About you"])
@pytest.mark.parametrize("plain", ["Response", None])
def test_questions_over_their_items(spread, plain):
    top = [["Ill?", "About you", spread, "Sex", "Region"], [plain, "Age", "Income", plain, plain]]
    rows = [*top, *BODY]
    assert read_table(rows).names == ("Ill?", "About you - Age", "About you - Income", "Sex", "Region")
    assert_fits_as(clean(), rows, "Ill? ~ Age + About you - Income + sex + region")


def test_ticked_boxes_hold_their_items_names():
    top = [["Respondent ID", "Pets", None, "Pet"], [None, "Cat", "Dog", "Response"]]
    rows = [[k, "Cat" * (k % 2), "Dog" * (k % 3 > 0), ["Cat", "Dog", "Fish"][k % 3]] for k in range(30)]
    table = read_table([*top, *rows])
    assert (table.names, len(table)) == (("Respondent ID", "Pets - Cat", "Pets - Dog", "Pet"), 30)
    formula = choose_formula("Pet = Cat or Dog ~ 1", table, read_options([], table))[0]
    assert formula.outcome_columns == ["Pet"]


@pytest.mark.parametrize(
    "first",
    [
        ["Refused", "Refused", "Refused", None, None],
        [None, "<18", "#DIV/0!", None, None],
        [None, "forty or so, I think", None, "Male", "North"],
        [None, None, None, "Other", "Abroad"],
        [None, 40, None, None, "Response"],
    ],
)
def test_an_odd_first_row_is_still_data(first):
    assert len(read_table([NAMES, first, *BODY])) == len(BODY) + 1


def test_a_file_whose_second_row_could_be_either_is_asked_about(tmp_path):
    with (tmp_path / "d.csv").open("w", newline="") as file:
        csv.writer(file).writerows([NAMES, ["sick", "old", "rich", "who", "where"], *BODY])
    with pytest.raises(Question, match="Row 2") as asked:
        read_table(read_data(tmp_path / "d.csv"))
    tables = [read_table(read_data(tmp_path / "d.csv", None, way.cells)) for way in asked.value.choices]
    assert [(table.names[0], len(table)) for table in tables] == [("sick", 360), ("ill", 361)]


@pytest.mark.parametrize(
    ("header", "typed"),
    [
        ("Q3. I am this old", "q3"), ("Q3. I am this old", "I am this old"), ("Q3a How old?", "Q3a"),
        ("A12_1: Years", "A12_1"), ("About you [Years]", "Years"), ("About you (choice=Years)", "Years"),
    ],
)  # fmt: skip
def test_a_part_of_a_header_names_its_column(header, typed):
    data = clean().rename(columns={"age": header})
    assert_fits_as(clean(), data, MODEL.replace("age", typed))
    assert_fits_as(clean(), data, MODEL.replace("age", header))


def test_a_real_header_wins_and_a_shared_code_names_nothing():
    assert read_table(clean().rename(columns={"age": "Q3", "income": "Q3. Pay"})).name("q3") == "Q3"
    twins = clean().rename(columns={"age": "Q3. Age", "income": "Q3. Pay", "sex": "CD4 count"})
    assert_refused("No column", by=lambda: lx.logit_model(twins, "ill ~ Q3"))
    assert not read_table(twins).has("count")


@pytest.mark.parametrize("label", ["age^2", "log(age)", "age * sex"])
def test_a_label_never_hides_a_term(label):
    rows = [NAMES, ["ill", "age", label, "sex", "region"], IMPORTS, *BODY]
    assert "income" not in lx.logit_model(rows, f"ill ~ {label}").label


def test_labels_become_names_but_levels_stay():
    table = read_table([CODES, ["Ill?", "Größe", "Pay", "Sex", "North"], IMPORTS, *BODY])
    options = "missing(GRÖSSE)=9; reference(North)=North; subpop=Pay > 0"
    spelled = without_labels(options, table.names, lambda text: read_options(split_options(text), table))
    assert spelled == "missing(Q2)=9; reference(Q5_1)=North; subpop=Q3 > 0"


def test_long_headers_get_short_names_that_differ():
    long = [f"{'Read this first. ' * 10}{middle}{' Then answer.' * 10}" for middle in ("Age", "Income")]
    data = clean().rename(columns=dict(zip(["age", "income"], long, strict=True)))
    table = read_table(data)
    assert len(set(table.names)) == 5 and max(map(len, table.names)) < 130
    assert set(read_table(data[data.columns[::-1]]).names) == set(table.names)
    assert_fits_as(clean(), data, model_in(list(data)))
