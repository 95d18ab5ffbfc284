"""A report keeps the order of levels that a file declares, and fits its model once."""

import re

import openpyxl
import pandas as pd
import pyreadstat
import pytest

import logit_xl as lx
from logit_xl import limits
from logit_xl.functions import models
from logit_xl.workbooks.contents import EDITIONS
from logit_xl.workbooks.report.rows import report_inputs
from tests.cli.running import succeed
from tests.fill.designed import parts
from tests.language.test_levels import sizes
from tests.workbooks.engine import Engine

NAMES = ["Small, or none", 'Medium; "usual"', "Large"]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def declared(names):
    return sizes(*names).assign(size=lambda rows: pd.Categorical(rows["size"], names))


def written(kind, names):
    if kind == "parquet":
        declared(names).to_parquet("d.parquet")
    else:
        write = {"sav": pyreadstat.write_sav, "dta": pyreadstat.write_dta}[kind]
        write(sizes(1, 2, 3), f"d.{kind}", variable_value_labels={"size": dict(enumerate(names, 1))})
    return f"d.{kind}"


def sheet(path, name):
    return list(openpyxl.load_workbook(path, data_only=True)[name].values)


def probabilities(path):
    return [(str(row[1]), round(row[3], 9)) for row in sheet(path, "Probabilities") if row[0] == "size"]


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("sav", NAMES),
        ("dta", NAMES),
        ("sav", ["None", "1", "More"]),
        ("parquet", NAMES),
        ("parquet", ["1", "2", "4"]),
        ("parquet", ["1", "2", "4+"]),
    ],
)
def test_the_order_is_kept_by_one_fit_that_the_workbook_can_repeat(kind, names, monkeypatch):
    fits, fit_table = [], models.fit_table
    monkeypatch.setattr(models, "fit_table", lambda *given: fits.append(1) or fit_table(*given))
    models.forget_all()
    succeed("report", written(kind, names), "--model", "ill", "-o", "r.xlsx")
    assert len(fits) == 1
    assert probabilities("r.xlsx") == list(zip(names, [0.2, 0.5, 0.8], strict=True))
    terms = [row[0] for row in sheet("r.xlsx", "Coefficients") if str(row[0]).startswith("size = ")]
    assert terms == [f"size = {name}" for name in names[1:]]
    cells = {row[0]: row[1] for row in sheet("r.xlsx", "Methods")}
    again = lx.logit_model(sheet("r.xlsx", "Data"), cells["Model, if given"], cells["Options, if given"])
    assert repr(again) == cells["Status"]


def test_numbers_in_a_typed_order_stay_live_without_the_add_in():
    sizes(3, 1, 2).to_csv("d.csv", index=False)
    succeed("report", "d.csv", "--options", "levels(size)=3, 1, 2", "-o", "r.xlsx")
    document = Engine().open("r.xlsx")
    document.recalculate()
    shown = [(row[1], row[3]) for row in document.rows("Probabilities") if row[0] == "size"]
    assert shown == [("3", pytest.approx(0.2)), ("1", pytest.approx(0.5)), ("2", pytest.approx(0.8))]


def test_a_refill_may_lose_the_first_level_and_bring_a_new_one():
    succeed("report", written("sav", NAMES), "--model", "ill", "-o", "r.xlsx")
    sizes("Huge", *NAMES[1:]).to_csv("new.csv", index=False)
    succeed("fill", "r.xlsx", "--data", "new.csv", "-o", "f.xlsx")
    assert probabilities("f.xlsx") == [(NAMES[1], 0.5), ("Large", 0.8), ("Huge", 0.2)]


@pytest.mark.parametrize("edition", EDITIONS)
@pytest.mark.parametrize("kind", ["sav", "parquet"])
def test_a_refill_with_other_levels_keeps_their_order_and_no_old_one(kind, edition):
    old, new = ["Zermatt", "Davos", "Arosa"], ["Ystad", "Malmo", "Boden"]
    succeed("report", written("sav", old), "--model", "ill", "--edition", edition, "-o", "r.xlsx")
    said = succeed("fill", "r.xlsx", "--data", written(kind, new), "-o", "f.xlsx").stderr
    assert [name for name, xml in parts("f.xlsx").items() if re.search(b"Zermatt|Davos|Arosa", xml)] == []
    assert probabilities("f.xlsx") == list(zip(new, [0.2, 0.5, 0.8], strict=True))
    assert "levels(size)" in said and '"Zermatt"' in said and "spelling" not in said


def test_a_category_of_numbers_stays_one_when_all_its_levels_change():
    succeed("report", written("parquet", ["1", "2", "4"]), "--model", "ill", "-o", "r.xlsx")
    sizes(5, 6, 9).to_csv("new.csv", index=False)
    succeed("fill", "r.xlsx", "--data", "new.csv", "-o", "f.xlsx")
    assert probabilities("f.xlsx") == [("5", 0.2), ("6", 0.5), ("9", 0.8)]


def test_an_order_that_is_set_for_the_refill_stays_as_typed():
    succeed("report", written("sav", NAMES), "--model", "ill", "-o", "r.xlsx")
    sizes("S", "M", "L").to_csv("new.csv", index=False)
    succeed(
        "fill", "r.xlsx", "--data", "new.csv", "--set", "Options=levels(size)=XS, S, M, L", "-o", "f.xlsx"
    )
    assert ("Options, if given", "levels(size)=XS, S, M, L") in [
        row[:2] for row in sheet("f.xlsx", "Methods")
    ]


@pytest.mark.parametrize(
    ("header", "setting"),
    [
        ("size", "Options=levels(size)=1.10, 1.20, 2.10"),
        ("size~cm", "ModelText=ill ~ factor(size~cm)"),
        ("size~cm", "ModelText=ill ~ factor([size~cm])"),
    ],
)
def test_a_refill_keeps_the_spelling_of_levels_in_a_column_that_held_numbers(header, setting):
    sizes(1, 2, 3).rename(columns={"size": header}).to_csv("d.csv", index=False)
    succeed("report", "d.csv", "--model", "ill", "-o", "r.xlsx")
    sizes("1.10", "1.20", "2.10").rename(columns={"size": header}).to_csv("new.csv", index=False)
    succeed("fill", "r.xlsx", "--data", "new.csv", "--set", setting, "-o", "f.xlsx")
    assert {row[1] for row in sheet("f.xlsx", "Data")[1:]} == {"1.10", "1.20", "2.10"}
    means = [row[3] for row in sheet("f.xlsx", "Probabilities") if row[0] == header]
    assert sorted(means) == pytest.approx([0.2, 0.5, 0.8])


def test_levels_too_long_for_a_cell_keep_their_reference():
    names = [letter * 12_000 for letter in "zyx"]
    data = declared(names).assign(side=pd.Categorical(["Right", "Left"] * 15, ["Right", "Left"]))
    inputs = report_inputs(data, "ill", None)
    assert inputs.settled.options == f"levels(size)={names[0]}; levels(side)=Right, Left"
    assert len(inputs.settled.options) <= limits.TEXT_LENGTH and "order is lost" in inputs.file_notes[-1]


def test_a_list_of_levels_longer_than_a_formula_is_written():
    names = [f"{letter} " + "word " * 700 + "end" for letter in "zyx"]
    succeed("report", written("parquet", names), "--model", "ill", "-o", "r.xlsx")
    assert probabilities("r.xlsx") == list(zip(names, [0.2, 0.5, 0.8], strict=True))


def test_a_report_takes_no_log_of_a_category():
    with pytest.raises(lx.LogitError, match="is a category"):
        report_inputs(declared(["1", "2", "4"]), "ill ~ log(size)", None)
