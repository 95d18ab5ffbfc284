"""Native formulas in real LibreOffice give what Python gives, or no number, as the reader changes inputs."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import logit_xl as lx
from tests.derived.made import habits, people, smokers, three_groups, with_outcome
from tests.workbooks.conftest import office as office
from tests.workbooks.studies import assert_same_cells, at, report, stored, what_if


def everything():
    data, rng = people(600), np.random.default_rng(4)
    data = data.assign(
        east=(data.region == "East") * 1,
        west=np.where(data.region == "West", "Yes", "No"),
        hill=(data.region == "Hill") * 1,
        pregnant=(1 - data.male) * (rng.random(600) < 0.3),
        cigs=smokers(600).cigs,
        smoker=smokers(600).smoker,
        status=habits(600).status,
        ever=habits(600).ever,
        reported=habits(600).reported,
        years=habits(600).years,
        quit=(1 - smokers(600).smoker) * (rng.random(600) < 0.4),
        old_man=np.where((data.age > 60) & (data.male == 1), "Yes", "No"),
        age_east=data.age * (data.region == "East"),
        larger=np.maximum(data.left, data.right),
        high=(data.left + data.right >= 45) * 1,
        obese=(data.kg / data.height**2 >= 30) * 1,
    )
    return with_outcome(data, -1 + data.east + data.pregnant + 0.03 * data.cigs)


MODELS = {
    "dummies": (
        "age + east + west + hill + age_east",
        {"age": [30, 70], "east": [0, 1], "west": ["No", "Yes"]},
    ),
    "criteria": ("age + male + pregnant + old_man", {"age": [60.5, 70], "male": [0, 1], "pregnant": [0, 1]}),
    "bands": (
        "age + cigs + smoker + quit",
        {"age": [30, 70], "cigs": [0, 9], "smoker": [0, 1], "quit": [0, 1]},
    ),
    "a level that is not the only one with none": (
        "age + cigs + status",
        {"age": [30, 70], "status": ["Never", "Current"]},
    ),
    "one smoker reports none": (
        "age + reported + smoker",
        {"reported": [0, 9], "age": [30, 70], "smoker": [0, 1]},
    ),
    "a level with none": ("age + ever + status", {"age": [30, 70], "status": ["Never", "Former"]}),
    "two amounts": ("age + cigs + years + smoker", {"age": [30, 70], "smoker": [0, 1]}),
    "sums": ("left + right + larger + high", {"left": [3, 30], "right": [10, 14.5]}),
}


def python(function, *arguments):
    try:
        return np.ravel(function(*arguments)).tolist()
    except lx.LogitError:
        return None


def both_move_a_source(first, values, second, other):
    """A formula gives no number where both axes of the grid would move "cigs"."""
    settings = {first: values, second: [other]}
    return "smoker" in settings and 1 in settings.get("quit", [])


@pytest.mark.parametrize("name", MODELS)
def test_the_heat_map_and_the_calculator(name, office, tmp_path):
    terms, choices = MODELS[name]
    fit = lx.logit_model(everything(), f"y ~ {terms}")
    book, path = report(tmp_path, everything(), f"y ~ {terms}")
    sheet = office.open(path)
    sheet.recalculate()
    for title, rows in stored(path).items():
        assert_same_cells(rows, sheet.rows(title), title)

    grid, ((down, side), (across, top)) = what_if(book, "PROB_GRID")
    for first, second in permutations(choices, 2):
        for values in (choices[first], choices[first][:1], choices[first][1:]):
            for other in choices[second]:
                sheet.set(at(down), first)
                sheet.set(at(across), second)
                sheet.set(at(side), [[value] for value in values] + [[None]] * (side.rows - len(values)))
                sheet.set(at(top), [[other] + [None] * (top.columns - 1)])
                shown = [row[0] for row in sheet.rows(at(grid.part(0, 0, len(values), 1)))]
                expected = python(lx.prob_grid, fit, first, values, second, [other])
                case = first, values, second, other
                if expected is None or both_move_a_source(first, values, second, other):
                    assert "#N/A" in shown, case
                else:
                    assert shown == approx(expected, abs=1e-9), case

    result, ((names, inputs),) = what_if(book, "PROB_AT")
    names = [row[0] for row in sheet.rows(at(names))]
    for var, value in [(var, value) for var, values in choices.items() for value in values]:
        sheet.set(at(inputs.cell(names.index(var))), value)
        expected = python(lx.prob_at, fit, names, [row[0] for row in sheet.rows(at(inputs))])
        assert [sheet.get(at(result))] == approx(expected or ["#N/A"], abs=1e-9), (var, value)
    sheet.close()


def test_the_tables_zero_is_read_by_what_stands_beside_it(office, tmp_path):
    book, path = report(tmp_path, three_groups(), "y ~ black + other")
    sheet, (table, _) = office.open(path), what_if(book, "PROB_TABLE")

    def column(place):
        return [row[0] for row in sheet.rows(at(table.part(1, place, 4, 1)))]

    sheet.set(at(table.cell(2, 1)), 0)  # the very first change after opening
    assert column(3) == approx(["#N/A", "#N/A", 0.3, 0.6])
    assert column(8)[:2] == ["", ""]
    sheet.set(at(table.cell(1, 1)), 1)
    assert column(3) == approx([0.3, 0.3, 0.3, 0.6])
    assert all('"other" is held at 0' in note for note in column(10)[:2])
    sheet.set(at(table.cell(1, 1)), 0.5)
    assert column(3)[0] == "#N/A"
    sheet.close()


def test_a_ratio_and_a_grouping_follow_in_the_table(office, tmp_path):
    data = everything().assign(zone=lambda d: d.region.isin(["East", "Hill"]).map({True: '="a"', False: "b"}))
    model = "y ~ kg + height + obese + region + zone"
    book, path = report(tmp_path, data, model)
    sheet, (table, _) = office.open(path), what_if(book, "PROB_TABLE")
    sheet.recalculate()
    expected = lx.prob_table(lx.logit_model(data, model))
    shown = pd.DataFrame(sheet.rows(at(table.part(1, 0, len(expected)))), columns=expected.columns)
    assert shown["Mean"].tolist() == approx(expected["Mean"].tolist(), abs=1e-9)
    assert shown["Note"].iloc[[0, -1]].tolist() == ['"obese" follows.', '"zone" follows.']
    sheet.close()
