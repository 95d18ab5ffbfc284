"""Portable reports in real LibreOffice with no extension, and some in pyOpenVBA, against the Python API."""

from datetime import datetime, timedelta
from itertools import combinations

import numpy as np
import openpyxl
import pytest
import statsmodels.formula.api as smf

import logit_xl
from logit_xl.workbooks.portable.freezing import REFIT
from logit_xl.workbooks.references import Ref
from tests.workbooks.engine import Engine
from tests.workbooks.studies import assert_same_cells, at, people, report, stored, text_of, what_if

PEOPLE = people()
BY_HAND = PEOPLE.assign(
    age2=PEOPLE.age**2 / 100,
    south=(PEOPLE.region == "South") * 1,
    west=(PEOPLE.region == "West") * 1,
    age_west=PEOPLE.age * (PEOPLE.region == "West"),
)
GAPS = PEOPLE.astype(object)
GAPS.loc[3, "age"], GAPS.loc[4, "age"], GAPS.loc[7, "region"], GAPS.loc[9, "age"] = (
    None,
    "n/a",
    " north ",
    "44",
)
SEPARATED = PEOPLE.assign(  # a few people at night have no events, and a few at weekends only events
    shift=np.where(
        PEOPLE.index < 12, np.where(PEOPLE.ill, "Weekend", "Night"), np.where(PEOPLE.index % 2, "Day", "Late")
    )
)
PLAIN = "ill ~ age + region + smoker"
REGION = ("region", ["West", "North", "South"])
MODELS = {
    "categories": (PEOPLE, "ill ~ age + region + factor(grade)", None, ("grade", [5, 1])),
    "interactions": (PEOPLE, "ill ~ age * region + age^2 + smoker:region + log(income)", None, REGION),
    "spline": (PEOPLE, "ill ~ spline(age, 3) + sqrt(income) + region", None, ("income", [11.5, 30])),
    "weights": (PEOPLE, PLAIN, "weights=wt; subpop=income > 12", REGION),
    "average weights": (PEOPLE, PLAIN, "average weights=wt; counts=n", REGION),
    "trials": (PEOPLE, "cases ~ age + region", "trials=n", REGION),
    "firth": (PEOPLE, PLAIN, "method=firth", REGION),
    "linear": (PEOPLE, "income ~ age + region", "family=gaussian; weights=wt", REGION),
    "poisson": (PEOPLE, PLAIN, "family=poisson", REGION),
    "untidy cells": (GAPS, PLAIN, None, REGION),
    "separation": (SEPARATED, "ill ~ age + region + shift", None, REGION),
    "separated reference": (SEPARATED, "ill ~ age + region + shift", "reference(shift)=Night", REGION),
    "helper columns": (BY_HAND, "ill ~ age + age2 + south + west + age_west", None, ("south", [1, 0])),
    **{link: (PEOPLE, PLAIN, f"link={link}", REGION) for link in ("probit", "cloglog", "log", "identity")},
}


def close(expected):
    return pytest.approx(np.asarray(expected), abs=1e-9, rel=0)


def column(values):
    return [[value] for value in values]


@pytest.mark.parametrize("name", MODELS)
def test_changed_inputs_give_the_python_numbers(name, office, tmp_path):
    check_changed_inputs(office, tmp_path, *MODELS[name])


@pytest.mark.parametrize("name", ["untidy cells", "separation", "helper columns"])
def test_they_do_by_excels_rules_too(name, tmp_path):
    data, *rest = MODELS[name]
    check_changed_inputs(Engine(), tmp_path, data[:80], *rest)  # the engine is slow


def check_changed_inputs(program, folder, data, model, options, second):
    fit, (other, values) = logit_xl.logit_model(data, model, options), second
    book, path = report(folder, data, model, options)
    sheet = program.open(path)
    sheet.recalculate()
    for title, rows in stored(path).items():
        assert_same_cells(rows, sheet.rows(title), title)

    grid, ((down, side), (across, top)) = what_if(book, "PROB_GRID")
    sheet.set(at(down), "age")
    sheet.set(at(across), other)
    sheet.set(at(side), column([23.5, 41, 66, None, None, None, None]))
    sheet.set(at(top), [values + [None] * (top.columns - len(values))])
    shown = np.array(sheet.rows(at(grid.part(0, 0, 3, len(values)))))
    assert shown == close(logit_xl.prob_grid(fit, "age", [23.5, 41, 66], other, values))
    assert sheet.get(at(grid.cell(3))) == ""

    result, ((names, inputs),) = what_if(book, "PROB_AT")
    names = [row[0] for row in sheet.rows(at(names))]
    sheet.set(at(inputs.cell(names.index("age"))), 57.25)
    sheet.set(at(inputs.cell(names.index(other))), values[0])
    person = [row[0] for row in sheet.rows(at(inputs))]
    assert sheet.get(at(result)) == close(logit_xl.prob_at(fit, names, person))

    curve, ((name_cell, steps),) = what_if(book, "AVG_PROB")
    sheet.set(at(name_cell), "age")
    sheet.set(at(name_cell.cell(1)), column([25, 61]))
    assert np.array(sheet.rows(at(steps))).ravel() == close(np.linspace(25, 61, steps.rows))
    expected = logit_xl.avg_prob(fit, "age", np.linspace(25, 61, steps.rows))
    assert np.array(sheet.rows(at(curve))).ravel() == close(expected)

    table, _ = what_if(book, "PROB_TABLE")
    sheet.set(at(table.cell(1, 1)), 33.3)
    assert sheet.get(at(table.cell(1, 3))) == close(logit_xl.avg_prob(fit, "age", 33.3))
    sheet.close()


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    return report(tmp_path_factory.mktemp("report"), GAPS, PLAIN)


@pytest.fixture
def opened(office, written):
    book, path = written
    sheet = office.open(path)
    yield book, sheet
    sheet.close()


def test_the_very_first_change_after_opening_shows(office, written):
    """Reading a cell makes Calc calculate what it rests on, so each case opens the file afresh."""
    book, path = written
    fit = logit_xl.logit_model(GAPS, PLAIN)
    result, ((_, inputs),) = what_if(book, "PROB_AT")
    grid, ((down, side), (across, top)) = what_if(book, "PROB_GRID")
    curve, ((name, steps),) = what_if(book, "AVG_PROB")
    table, _ = what_if(book, "PROB_TABLE")
    notice = Ref("Summary", 2, 1)

    def corner(sheet):
        return logit_xl.avg_prob(
            fit, *([sheet.get(at(ref)) for ref in refs] for refs in ((down, across), (side, top)))
        )

    for cell, value, shown, expected in [
        (inputs, 61, result, lambda s: logit_xl.prob_at(fit, "age, region, smoker", s.rows(at(inputs)))),
        (inputs, 61, result.cell(1), lambda _: ""),
        (top, 33, grid, corner),
        (down, "region", grid, corner),
        (name.cell(1), 35, curve, lambda s: logit_xl.avg_prob(fit, "age", s.get(at(steps)))),
        (name.cell(1), 35, curve.cell(0, 1), lambda _: "#N/A"),
        (table.cell(1, 1), 31, table.cell(1, 3), lambda _: logit_xl.avg_prob(fit, "age", 31)),
        (table.cell(1, 1), 31, table.cell(1, 8), lambda _: ""),
        (book.data_cells.cell(1), 99, notice, lambda _: REFIT),
    ]:
        sheet = office.open(path)
        sheet.set(at(cell.cell(0)), value)
        assert sheet.get(at(shown.cell(0))) == pytest.approx(expected(sheet), abs=1e-9), (cell, shown)
        sheet.close()


def test_the_grids_values_follow_its_drop_downs(opened):
    book, sheet = opened
    grid, ((down, side), (across, _)) = what_if(book, "PROB_GRID")
    sheet.set(at(down), "region")
    sheet.set(at(across), "smoker")
    assert sheet.rows(at(side.part(rows=4))) == column(["North", "South", "West", ""])
    expected = logit_xl.prob_grid(
        logit_xl.logit_model(GAPS, PLAIN), "region", ["North", "West"], "smoker", [0, 1]
    )
    assert np.array(sheet.rows(at(grid.part(0, 0, 3, 2))))[::2] == close(expected)


def test_no_stored_interval_stays_beside_a_changed_input(opened):
    book, sheet = opened
    table, _ = what_if(book, "PROB_TABLE")
    first, second = sheet.rows(at(table.part(1, 0, 2)))
    sheet.set(at(table.cell(1, 1)), first[1] + 1)
    changed, untouched = sheet.rows(at(table.part(1, 0, 2)))
    assert changed[4:10] == [""] * 6 and untouched == second
    sheet.set(at(table.cell(1, 1)), first[1])
    assert sheet.rows(at(table.part(1, 0, 1)))[0] == pytest.approx(first)

    result, ((_, inputs),) = what_if(book, "PROB_AT")
    lower, upper = (row[0] for row in sheet.rows(at(result.part(1, 0, 2))))
    assert lower < sheet.get(at(result)) < upper
    sheet.set(at(inputs.cell(0)), 61)
    assert sheet.rows(at(result.part(1, 0, 2))) == column(["", ""])

    curve, ((name, _),) = what_if(book, "AVG_PROB")
    sheet.set(at(name.cell(2)), 55)
    assert {cell for row in sheet.rows(at(curve.part(0, 1, columns=2))) for cell in row} == {"#N/A"}


@pytest.mark.parametrize(
    "place, value", [(0, "old"), (0, None), (0, "up 10%"), (1, "East"), (1, "*"), (1, 1)]
)
def test_a_value_that_a_predictor_cannot_take_gives_no_number(opened, place, value):
    book, sheet = opened
    result, ((_, inputs),) = what_if(book, "PROB_AT")
    sheet.set(at(inputs.cell(place)), value)
    assert sheet.get(at(result)) == "#N/A"


@pytest.mark.parametrize("name", ["age", "wt", None])
def test_a_grid_needs_two_different_predictors(opened, name):
    book, sheet = opened
    grid, ((down, _), (across, top)) = what_if(book, "PROB_GRID")
    sheet.set(at(down), "age")
    sheet.set(at(across), name)
    sheet.set(at(top.cell(0)), 1)
    assert sheet.get(at(grid.cell(0))) == "#N/A"
    assert "Pick two different predictors" in text_of(sheet.rows("What if"))


def test_a_value_outside_the_observed_range_is_marked(opened):
    book, sheet = opened
    (_, ((_, inputs),)), (table, _) = what_if(book, "PROB_AT"), what_if(book, "PROB_TABLE")
    for title, cell in (("What if", inputs.cell(0)), ("Probabilities", table.cell(1, 1))):
        sheet.set(at(cell), 69)
        assert "outside the observed range" not in text_of(sheet.rows(title))
        sheet.set(at(cell), 70)
        assert "outside the observed range" in text_of(sheet.rows(title))


def test_a_straight_line_that_leaves_zero_to_one_gives_no_number(office, tmp_path):
    book, path = report(tmp_path, PEOPLE, PLAIN, "link=identity")
    sheet, (table, _) = office.open(path), what_if(book, "PROB_TABLE")
    sheet.set(at(table.cell(1, 1)), 900)
    assert sheet.get(at(table.cell(1, 3))) == "#N/A"


@pytest.mark.parametrize(
    "cell, value",
    [
        ("Data!A2", 21.001),
        ("Data!A5", 0),  # was blank
        ("Data!A6", 30),  # was n/a
        ("Data!B20", None),
        ("Data!C9", "South"),
        ("Data!C30", "East"),
        ("Data!H301", 2),
        ("Data!A302", 40),  # a new row
        ("Data!A1", "years"),
        ("ModelText", "ill ~ age"),
        ("Options", "link=probit"),
    ],
)
def test_a_change_to_the_data_or_model_asks_for_a_refit(opened, cell, value):
    book, sheet = opened
    shown = [one.name for one in book.sheets if not one.hidden]
    before = sheet.get(cell)
    assert not any(REFIT in text_of(sheet.rows(title)) for title in shown)
    sheet.set(cell, value)
    assert all(REFIT in text_of(sheet.rows(title)) for title in shown)
    sheet.set(cell, None if before == "" else before)
    assert REFIT not in text_of(sheet.rows("Summary"))


def test_sorting_the_rows_needs_no_refit_but_sorting_one_column_does(opened):
    _, sheet = opened
    rows = [[None if cell == "" else cell for cell in row] for row in sheet.rows("Data")[1:]]
    sheet.set("Data!A2", rows[::-1])
    assert REFIT not in text_of(sheet.rows("Summary"))
    sheet.set("Data!A2", column(row[0] for row in rows))
    assert REFIT in text_of(sheet.rows("Summary"))


def test_dates_and_truth_values_raise_no_false_alarm(program, tmp_path):
    days = [datetime(2020, 1, 1, 8) + timedelta(days=3 * k) for k in range(len(PEOPLE))]
    data = PEOPLE.assign(seen=days, smoker=PEOPLE.smoker == 1, note=["👍", "a|b", "#N/A"] * 100)[:120]
    book, path = report(tmp_path, data, "ill ~ seen + smoker")
    sheet = program.open(path)
    sheet.recalculate()
    values = stored(path)
    for one in book.sheets:
        assert_same_cells(values[one.name], sheet.rows(one.name), one.name)
    result, ((_, inputs),) = what_if(book, "PROB_AT")
    sheet.set(at(inputs), column(["2021-03-04", 1]))
    expected = logit_xl.prob_at(
        logit_xl.logit_model(data, "ill ~ seen + smoker"), "seen, smoker", ["2021-03-04", 1]
    )
    assert sheet.get(at(result)) == close(expected)


def test_a_level_is_never_taken_for_one_that_only_sorts_alike(program, tmp_path):
    data = PEOPLE[:80].assign(region=PEOPLE.region.map({"North": "Næs", "South": "Naes", "West": "Bær"}))
    book, path = report(tmp_path, data, "ill ~ region")
    sheet, (result, ((_, inputs),)) = program.open(path), what_if(book, "PROB_AT")
    for typed, level in (("NÆS", "Næs"), ("naes", "Naes")):
        sheet.set(at(inputs), typed)
        assert sheet.get(at(result)) == close(data.ill[data.region == level].mean())
    sheet.set(at(inputs), "Baer")
    assert sheet.get(at(result)) == "#N/A"


def test_without_rows_the_calculator_is_live_and_the_grid_is_stored(office, tmp_path):
    model = "ill ~ age * region + age^2"
    book, path = report(tmp_path, PEOPLE, model, "weights=wt", with_data=False)
    sheet, fit = office.open(path), logit_xl.logit_model(PEOPLE, model, "weights=wt")
    sheet.recalculate()
    result, ((_, inputs),) = what_if(book, "PROB_AT")
    sheet.set(at(inputs), column([63, "west"]))
    assert sheet.get(at(result)) == close(logit_xl.prob_at(fit, ["age", "region"], [63, "West"]))

    grid, ((down, side), (across, top)) = what_if(book, "PROB_GRID")
    first = [sheet.get(at(ref.cell(0))) for ref in (down, side, across, top)]
    assert sheet.get(at(grid)) == close(logit_xl.avg_prob(fit, first[::2], first[1::2]))
    sheet.set(at(top.cell(0)), 44)
    assert {cell for row in sheet.rows(at(grid)) for cell in row} == {""}


def test_with_a_redundant_column_the_table_stays_live(office, tmp_path):
    data, model = PEOPLE.assign(months=12 * PEOPLE.age), "ill ~ age + months + region"
    book, path = report(tmp_path, data, model)
    sheet, (table, _) = office.open(path), what_if(book, "PROB_TABLE")
    sheet.set(at(table.cell(1, 1)), 47)
    expected = logit_xl.avg_prob(logit_xl.logit_model(PEOPLE, "ill ~ age + region"), "age", 47)
    assert sheet.get(at(table.cell(1, 3))) == close(expected)
    assert "Some what-ifs are stored" in text_of(sheet.rows("What if"))


def test_under_separation_a_formula_answers_where_python_does(office, tmp_path):
    """The night shift has its own slope, so its limit is known only within its own ages."""
    data = SEPARATED.assign(night=(SEPARATED["shift"] == "Night") * 1)
    model, ages = "ill ~ age*night + smoker", data.query("night == 1")["age"]
    book, path = report(tmp_path, data, model)
    sheet, (result, ((_, inputs),)) = office.open(path), what_if(book, "PROB_AT")
    assert 0 < sheet.get(at(result)) < 1
    sheet.set(at(inputs.cell(1)), 1)
    assert sheet.get(at(result)) == "#N/A"
    table, _ = what_if(book, "PROB_TABLE")
    row = next(row for row in range(1, 8) if isinstance(sheet.get(at(table.cell(row, 3))), float))
    for age in (int(ages.min()), int(ages.max())):
        sheet.set(at(table.cell(row, 1)), age)
        assert sheet.get(at(table.cell(row, 3))) == close(
            logit_xl.avg_prob(logit_xl.logit_model(data, model), "age", age)
        )
    sheet.set(at(table.cell(row, 1)), int(ages.max()) + 1)
    assert sheet.get(at(table.cell(row, 3))) == "#N/A"


@pytest.mark.parametrize("options", [None, "reference(shift)=Night"])
def test_logit_formula_gives_the_limits_under_separation(office, tmp_path, options):
    rows, sheet = SEPARATED[:16], openpyxl.Workbook().active
    formula = logit_xl.logit_formula(logit_xl.logit_model(SEPARATED, "ill ~ age + shift", options))
    for row, (age, shift) in enumerate(rows[["age", "shift"]].to_numpy(), 1):
        sheet.append([age, shift, formula.replace("[@age]", f"A{row}").replace("[@shift]", f"B{row}")])
    sheet.parent.save(path := tmp_path / "formula.xlsx")
    rest = smf.logit("ill ~ age + shift", SEPARATED[12:]).fit(disp=False, tol=1e-12)
    opened = office.open(path)
    opened.recalculate()
    assert np.ravel(opened.rows("Sheet!C1:C16")) == close([*rows["ill"][:12], *rest.predict(rows[12:])])
    opened.close()


def test_a_grouping_follows_its_number_and_can_also_be_set_alone(office, tmp_path):
    data, model = PEOPLE.assign(band=np.where(PEOPLE.age < 45, "young", "old")), "ill ~ age + band + smoker"
    book, path = report(tmp_path, data, model)
    sheet, (grid, ((down, side), (across, top))) = office.open(path), what_if(book, "PROB_GRID")
    fit = logit_xl.logit_model(data, model)
    for first, second in combinations({"age": 30, "band": "old", "smoker": 1}.items(), 2):
        for cell, value in zip((down, side, across, top), (*first, *second), strict=True):
            sheet.set(at(cell.cell(0)), value)
        assert sheet.get(at(grid.cell(0))) == close(np.ravel(logit_xl.prob_grid(fit, *first, *second))[0])


@pytest.mark.parametrize(
    "terms",
    [
        "income + log_income + age + age_cubed",
        "age + age_if_smoker",
        "age + smoker + age_if_smoker",
        "age + over_45 + region",
        "age + south + west + north",
        "region + west + age",
    ],
)
def test_native_formulas_agree_with_the_core_on_hand_made_columns(office, tmp_path, terms):
    data = BY_HAND.assign(
        log_income=np.log(PEOPLE.income).round(4),
        age_cubed=PEOPLE.age**3,
        age_if_smoker=PEOPLE.age * PEOPLE.smoker,
        over_45=(PEOPLE.age > 45) * 1,
        north=(PEOPLE.region == "North") * 1,
    )
    book, path = report(tmp_path, data, f"ill ~ {terms}")
    sheet, values = office.open(path), stored(path)
    sheet.recalculate()
    for one in book.sheets:
        assert_same_cells(values[one.name], sheet.rows(one.name), one.name)
    sheet.close()
