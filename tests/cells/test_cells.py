"""Outcomes, levels, numbers, dates and missing values as people really type them."""

from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

import logit_xl as lx
from logit_xl.cells.values import NO_STORED_RESULT, CellError
from tests.cells.sheets import MODEL, as_rows, assert_fits_as, assert_refused, clean, notes, with_cell
from tests.reference.tables import statistic


@pytest.fixture(params=["rows", "frame"])
def given(request):
    """The same cells as a range, and as a DataFrame."""
    return (
        (lambda rows: rows)
        if request.param == "rows"
        else lambda rows: pd.DataFrame(rows[1:], columns=rows[0])
    )


def recoded(column, *spellings):
    """The sheet with each row's cell rewritten by the spellings in turn."""
    cells = [spellings[row % len(spellings)](value) for row, value in enumerate(clean()[column].tolist())]
    return as_rows(clean().assign(**{column: pd.Series(cells, dtype=object)}))


def outcome(*pairs):
    return recoded("ill", *[pair.__getitem__ for pair in pairs])


@pytest.mark.parametrize(
    "pairs",
    [
        [("No", "Yes")], [("N", "Y")], [(False, True)], [("FALSE", "TRUE")], [("0", "1")], [(0.0, 1.0)],
        [("no", "YES"), (" No", "yes\u00a0")], [(0, 1), ("0", "1"), (False, True)],
    ],
    ids=str,
)  # fmt: skip
def test_the_event_is_yes(given, pairs):
    assert_fits_as(clean(), given(outcome(*pairs)))


@pytest.mark.parametrize("pair", [(1, 2), ("Stayed", "Left"), ("Dead", "Alive"), (2, 4)], ids=str)
def test_an_unclear_event_is_asked_for(given, pair):
    data = given(outcome(pair))
    assert_refused("ill", "event", *map(str, pair), by=lambda: lx.logit_fit(data, MODEL))
    assert_fits_as(clean(), data, options=f"event={pair[1]}")


@pytest.mark.parametrize(("pair", "third"), [((0, 1), 9), ((0, 1), 0.5), (("No", "Yes"), "Maybe")])
def test_a_third_outcome_is_listed(given, pair, third):
    rows = outcome(pair)
    rows[6][0] = third
    assert_refused("ill", str(third), by=lambda: lx.logit_fit(given(rows), MODEL))


@pytest.mark.parametrize("model", [MODEL, "age > 500 ~ sex"])
def test_an_outcome_that_never_varies(given, model):
    assert_refused(model[:3], by=lambda: lx.logit_fit(given(outcome((0, 0))), model))


def test_a_missing_answer_does_not_fail_an_outcome_condition():
    assert statistic(lx.logit_model(with_cell("age", None), "age >= 50 ~ sex"), "N") == 359
    assert statistic(lx.logit_model(with_cell("region", ""), "region = East ~ sex"), "N") == 359


def test_levels_that_differ_by_case_or_spaces_are_one(given):
    spellings = [str, str.upper, str.lower, " {} ".format, "{}\u00a0".format, "\u2009{}\t".format]
    assert_fits_as(clean(), given(recoded("region", *spellings)))


def test_composed_and_decomposed_accents_are_one_level(given):
    spellings = [lambda level, accent=accent: level.replace("e", accent) for accent in ("\u00e9", "e\u0301")]
    assert_fits_as(clean(), given(recoded("sex", *spellings)))


@pytest.mark.parametrize(
    "spelling", ["{}", " {} ", "{}.0", "{},0", "{}\u00a0", "+{}", "{:.3e}", "0{}"], ids=repr
)
@pytest.mark.parametrize("mixed", [True, False])
def test_a_number_stored_as_text_is_that_number(given, spelling, mixed):
    assert_fits_as(clean(), given(recoded("age", spelling.format, *[int] * mixed)))


@pytest.mark.parametrize("spelling", ["${:,.2f}", "{:,.2f}", "{} €", "{}%", "{} kg", "{:_}"], ids=repr)
def test_formatted_numbers_never_become_a_category(given, spelling):
    data = given(recoded("age", spelling.format))
    try:
        terms = list(lx.logit_fit(data, "ill ~ age")["Term"])
    except lx.LogitError as refusal:
        assert "age" in str(refusal)
    else:
        assert terms == ["Intercept", "age"] or spelling == "{} kg"


@pytest.mark.parametrize("kind", [date, datetime, pd.Timestamp, "iso"])
def test_dates_count_days(given, kind):
    def spelled(days):
        moment = datetime(2020, 1, 1) + timedelta(days=days)
        return f"{moment:%Y-%m-%d}" if kind == "iso" else kind(moment.year, moment.month, moment.day)

    model = lx.logit_model(given(recoded("age", spelled)), MODEL)
    expected = lx.avg_prob(lx.logit_model(clean(), MODEL), "age", 50)
    for value in (date(2020, 2, 20), "2020-02-20", 43_881):
        assert lx.avg_prob(model, "age", value) == pytest.approx(expected)


@pytest.mark.parametrize("column", ["ill", "age", "sex"])
@pytest.mark.parametrize(
    "cell",
    [None, "", "  ", "\u00a0", CellError("#N/A"), "#N/A", "n/a", "N/A", ".", np.nan, pd.NA, pd.NaT],
    ids=repr,
)
def test_missing_is_never_zero_or_a_level(given, column, cell):
    data = given(with_cell(column, cell))
    assert_fits_as(clean().drop(index=5), data)
    assert column in notes(data, MODEL).partition("left out")[2]


@pytest.mark.parametrize("column", ["ill", "age", "sex"])
def test_na_is_missing(given, column):
    assert_fits_as(clean().drop(index=5), given(with_cell(column, "NA")))


@pytest.mark.parametrize("levels", [("APAC", "EMEA", "LATAM", "NA"), ("None", "Low", "Medium", "High")])
def test_na_and_none_can_be_real_levels(given, levels):
    names = dict(zip(["East", "North", "South", "West"], levels, strict=True))
    assert_fits_as(clean(), given(recoded("region", names.get)))


@pytest.mark.parametrize(
    ("column", "cell", "options"),
    [
        ("age", 99, "missing(age)=98, 99"),
        ("age", "99", "missing(AGE)=99"),
        ("age", -9, "missing=-9, Refused"),
        ("age", "refused ", "missing=-9, Refused"),
        ("ill", 9, "missing(ill)=9"),
        ("sex", "Refused", "missing=Refused"),
        ("region", -9, "missing=-9"),
        ("age", 99, "missing(age)=98,99"),
        ("age", -9, "missing=-8,-9"),
    ],
)
def test_missing_codes(given, column, cell, options):
    assert_fits_as(clean().drop(index=5), given(with_cell(column, cell)), options=options)


def test_a_positive_code_cannot_apply_to_every_column():
    assert_refused("missing(", by=lambda: lx.logit_fit(clean(), MODEL, "missing=99"))


def test_gaps_and_errors_in_unused_columns_lose_no_rows(given):
    data = clean().assign(comment=None, spare=CellError("#REF!"))
    assert_fits_as(clean(), given(as_rows(data)))


@pytest.mark.parametrize(
    "cell",
    ["forty", "1,234", "<18", "4O", "inf", *map(CellError, ["#REF!", "#DIV/0!", "#SPILL!"]), "#REF!"],
    ids=repr,
)
def test_a_bad_cell_in_a_number_column_is_named(cell):
    assert_refused("age", "row 7", str(cell), by=lambda: lx.logit_fit(with_cell("age", cell), MODEL))


@pytest.mark.parametrize("column", ["ill", "sex"])
@pytest.mark.parametrize("cell", [CellError("#REF!"), "#DIV/0!"], ids=repr)
def test_an_error_is_never_a_level(column, cell):
    assert_refused(column, "row 7", str(cell), by=lambda: lx.logit_fit(with_cell(column, cell), MODEL))


def test_a_formula_with_no_stored_result():
    rows = with_cell("age", CellError(NO_STORED_RESULT))
    assert_refused("age", "row 7", "formula", by=lambda: lx.logit_fit(rows, MODEL))


def test_infinity_is_refused(given):
    assert_refused("age", by=lambda: lx.logit_fit(given(with_cell("age", np.inf)), MODEL))


@pytest.mark.parametrize("term", ["log(age)", "sqrt(age)"])
def test_a_value_outside_a_functions_domain_is_named(term):
    assert_refused("age", "row 7", by=lambda: lx.logit_fit(with_cell("age", -1), f"ill ~ {term}"))


@pytest.mark.parametrize(
    "types",
    [
        {"ill": "boolean", "age": "Int64", "income": "Float64", "sex": "string", "region": "category"},
        {"ill": "bool", "age": "uint8", "income": "float32", "sex": "object"},
        {"ill": "int8[pyarrow]", "age": "double[pyarrow]", "sex": "string[pyarrow]"},
    ],
)
def test_every_pandas_type(types):
    assert_fits_as(clean(), clean().astype(types).set_axis([7] * 360))


def test_an_unused_category_is_not_a_level():
    levels = ["Abroad", "East", "North", "South", "West"]
    assert_fits_as(clean(), clean().astype({"region": pd.CategoricalDtype(levels)}))


def test_the_callers_data_are_left_as_they_were():
    data = clean().astype({"age": float})
    lx.prob_table(lx.logit_model(data, MODEL, "missing(age)=40"))
    pd.testing.assert_frame_equal(data, clean().astype({"age": float}))


def test_edited_data_never_get_an_old_answer():
    data = clean().astype({"age": float})
    model = lx.logit_model(data, MODEL)
    before = lx.avg_prob(model, "sex", "Male")
    data.loc[200, "age"] += 30
    assert lx.avg_prob(lx.logit_model(data, MODEL), "sex", "Male") != before
    assert lx.avg_prob(model, "region", "East") == lx.avg_prob(
        lx.logit_model(clean(), MODEL), "region", "East"
    )
