"""Filling the blank template with other columns. The rows are generated; the fits are statsmodels'."""

from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.api as sm

from tests.cli.running import refusal, succeed
from tests.fill.designed import arguments, close, parts, stored
from tests.hosts.calc.office import running_office
from tests.workbooks.gallery.reading import beside, sheets_of, troubles
from tests.workbooks.repair import repair_causes

OUTCOME = ("--set", "Outcome=Bought?")


def customers(predictors):
    random = np.random.default_rng(predictors)
    x = random.normal(10, 2, (700, predictors)).round(2)
    rows = pd.DataFrame(x, columns=[f'Answer <{number}> & "why"' for number in range(predictors)])
    return rows.assign(**{"Bought?": 1 * (random.logistic(size=700) < 0.5 * (x[:, 0] - x[:, 1]))})


def blank(folder, edition="portable"):
    succeed("new", "blank", "--edition", edition, "-o", folder / "blank.xlsx")
    return folder / "blank.xlsx"


def filled(template, rows, *flags):
    succeed(*arguments(template, rows, "out.xlsx"), *flags)
    return template.with_name("out.xlsx")


def assert_fitted(path, rows):
    names, found = rows.columns[:-1], sheets_of(path)["Coefficients"]
    fit = sm.Logit(rows["Bought?"], sm.add_constant(rows[names])).fit(disp=False)
    assert [beside(found, name)[0] for name in names] == pytest.approx(list(fit.params)[1:])


@pytest.mark.parametrize(
    ("edition", "predictors"), [("portable", 2), ("portable", 25), ("excel", 2), ("calc", 25)]
)
def test_fewer_or_more_columns_replace_the_examples(tmp_path, edition, predictors):
    rows = customers(predictors)
    path = filled(blank(tmp_path, edition), rows, *OUTCOME)
    assert_fitted(path, rows)
    assert stored(path, "Data") == [list(rows.columns), *rows.to_numpy().tolist()]
    assert troubles({"Start": sheets_of(path)["Start"]}) == []
    assert repair_causes(path) == []
    assert b"Monthly income" not in b"".join(parts(path).values())


@pytest.mark.parametrize("edition", ["portable", "calc"])
def test_calc_recalculates_to_the_same_first_sheet(tmp_path, edition):
    path = filled(blank(tmp_path, edition), customers(2), *OUTCOME)

    def cells(rows):
        return [[cell for row in rows for cell in row if cell != "" and not str(cell).startswith("Model: ")]]

    with running_office(tmp_path, extension=edition == "calc") as office:
        document = office.open(path)
        document.recalculate()
        assert cells(document.rows("Start")) == close(cells(stored(path, "Start")))


def test_with_one_predictor_the_empty_grid_is_explained(tmp_path):
    rows = customers(2).iloc[:, 1:]
    path = filled(blank(tmp_path), rows, *OUTCOME)
    assert_fitted(path, rows)
    start = str(sheets_of(path)["Start"])
    assert "needs a second predictor" in start and "tied to others" not in start


def test_a_new_column_of_dates_shows_as_dates(tmp_path):
    rows = customers(2).assign(Joined=pd.date_range("2020-01-01", periods=700))
    path = filled(blank(tmp_path), rows, *OUTCOME)
    assert openpyxl.load_workbook(path)["Data"]["D2"].value == datetime(2020, 1, 1)


def test_several_cells_can_be_set_by_name_or_address(tmp_path):
    rows = customers(3)
    kept = rows.drop(columns=rows.columns[2])
    terms = " + ".join(f"[{name}]" for name in kept.columns[:2])
    flags = ["--set", f"predictors={terms}", "--set", "Start!K1=2.5"]
    path = filled(blank(tmp_path), rows, *OUTCOME, *flags)
    assert_fitted(path, kept)
    assert openpyxl.load_workbook(path)["Start"]["K1"].value == 2.5


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ([], "Give your own with --model"),
        (["--set", "Outcom=Bought?"], 'Did you mean "Outcome"'),
        (["--set", "Model=x"], "holds a result"),
        (["--set", "Data!A2=1"], "holds a result or data"),
        (["--set", "Outcome"], "the cell, =, and its value"),
    ],
)
def test_a_missing_outcome_or_a_bad_setting_is_refused(tmp_path, flags, words):
    assert words in refusal(*arguments(blank(tmp_path), customers(2), "out.xlsx"), *flags)
    assert not (tmp_path / "out.xlsx").exists()
