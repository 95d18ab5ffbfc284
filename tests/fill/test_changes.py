"""Renamed and absent columns, and a changed model. The rows are generated; the fits are statsmodels'."""

import re
import shlex

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from logit_xl.cells.table import read_table
from logit_xl.errors import LogitError
from logit_xl.fill.renames import likely_renames, read_renames, renamed
from tests.cli.running import refusal, succeed
from tests.fill.designed import arguments
from tests.workbooks.gallery.reading import beside, rows_labelled, sheets_of
from tests.workbooks.repair import repair_causes
from tests.workbooks.studies import drop_downs

OPTIONS = "event=Dead; missing(age)=-99; cluster=id"


def patients(seed, count=120):
    random = np.random.default_rng(seed)
    age, dose = random.integers(20, 80, count), random.normal(5, 1, count).round(1)
    ward = random.choice(["North", "South"], count)
    dead = random.logistic(size=count) < 0.05 * (age - 50) + 2 * (ward == "South") - 1
    return pd.DataFrame(
        {
            "Name": [f"Person {seed}-{row}" for row in range(count)],
            "id": np.arange(count) // 2,
            "age": np.where(np.arange(count) < 4, -99, age),
            "ward": ward,
            "dose": dose,
            "y": np.where(dead, "Dead", "Alive"),
        }
    )


OLD, NEW = patients(1), patients(2, 150)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    OLD.to_csv(folder / "old.csv", index=False)
    model = ("--model", "y ~ . - Name", "--options", OPTIONS, "--edition", "excel")
    succeed("report", folder / "old.csv", *model, "-o", folder / "report.xlsx")
    return (folder / "report.xlsx").read_bytes()


@pytest.fixture
def report(saved, tmp_path):
    (tmp_path / "report.xlsx").write_bytes(saved)
    return tmp_path / "report.xlsx"


def assert_fitted(path, rows, terms="age + ward + dose", event="Dead"):
    fit = smf.logit(f"event ~ {terms}", rows[rows.age > 0].assign(event=1 * (rows.y == event))).fit(
        disp=False
    )
    assert rows_labelled(sheets_of(path)["Coefficients"], "age")[-1][0] == pytest.approx(fit.params["age"])


def test_the_offered_renames_work_when_pasted(report):
    headers = {"age": 'Age, in years (1="one" or $2\'s)', "ward": "Unit", "id": "household"}
    command = arguments(report, NEW.rename(columns=headers).iloc[:, ::-1], "out.xlsx")
    offered = re.search(r"add (--rename .*)\.$", refusal(*command))[1]
    assert "keeps its headers" in succeed(*command, *shlex.split(offered)).stderr
    assert_fitted(report.with_name("out.xlsx"), NEW)
    assert repair_causes(report.with_name("out.xlsx")) == []
    assert sheets_of(report.with_name("out.xlsx"))["Data"][0] == list(OLD.columns)


@pytest.mark.parametrize(
    ("texts", "names"),
    [
        (["a=1=b=2"], ["a=1", "c", "d"]),
        (["B=2 = A=1"], ["a=1", "c", "d"]),
        (["c=d", "d=c"], ["b=2", "d", "c"]),
        (["c=d"], ["b=2", "c (replaced)", "c"]),
    ],
)
def test_a_pair_is_old_then_new_unless_only_the_other_order_fits(texts, names):
    data = read_table([["b=2", "c", "d"], [1, 2, 3]])
    assert list(renamed(data, read_renames(texts, ["a=1", "c", "d"], data)).names) == names


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        (["wage=salry"], 'Did you mean "salary"'),
        (["wages=salary"], 'Did you mean "wage"'),
        (["wage"], "must be the workbook's header"),
        (["wage=salary", "age=salary"], "already matched"),
    ],
)
def test_a_pair_that_does_not_fit_is_refused(texts, words):
    with pytest.raises(LogitError, match=words):
        read_renames(texts, ["wage", "age"], read_table([["salary", "age"], [1, 2]]))


def test_a_column_of_another_kind_is_not_offered():
    assert likely_renames([["y", "wage"], [1, 5]], [["Remarks", "y"], ["Late", 1]]) == []


def test_yes_and_no_do_not_make_two_columns_one():
    assert likely_renames([["Smoker", "y"], ["Yes", 1]], [["employed", "y", "rich"], ["Yes", 1, "No"]]) == []


def test_a_column_that_the_model_leaves_out_may_go_and_a_new_one_stays_out(report):
    printed = succeed(
        *arguments(report, NEW.drop(columns="Name").assign(bill=NEW.dose**2), "out.xlsx")
    ).stderr
    assert 'Left empty: "Name"' in printed and 'Not used: the data\'s "bill"' in printed
    assert_fitted(report.with_name("out.xlsx"), NEW)
    assert {row[0] for row in sheets_of(report.with_name("out.xlsx"))["Data"][1:]} == {None}


@pytest.mark.parametrize("column", ["id", "dose", "y"])
def test_a_column_that_the_model_or_options_read_may_not(report, column):
    assert f'needs "{column}"' in refusal(*arguments(report, NEW.drop(columns=column), "out.xlsx"))


@pytest.mark.parametrize("formula", ["=COUNTA(Data!A:A)", "=COUNTA(Data[Name])", "=INDEX(Data!A:F,2,1)"])
def test_nor_may_one_that_the_users_formula_reads(report, formula):
    book = openpyxl.load_workbook(report)
    book.create_sheet("Mine")["A1"] = formula
    book.save(report)
    assert 'needs "Name"' in refusal(*arguments(report, NEW.drop(columns="Name"), "out.xlsx"))


def test_with_no_data_an_edited_cell_and_rows_typed_below_are_fitted(tmp_path):
    dated = pd.concat([OLD, NEW[:9]], ignore_index=True).assign(seen=pd.date_range("2024-01-01", periods=129))
    dated[:120].to_csv(tmp_path / "old.csv", index=False)
    model = ("--model", "y ~ age + seen", "--options", OPTIONS)
    succeed("report", tmp_path / "old.csv", *model, "-o", tmp_path / "report.xlsx")
    book = openpyxl.load_workbook(tmp_path / "report.xlsx")
    [(sheet, cell)] = book.defined_names["Options"].destinations
    book[sheet][cell] = OPTIONS.replace("Dead", "Alive")
    for row in dated[120:].to_numpy().tolist():
        book["Data"].append(row)
    book["Data"]["A2"].comment = openpyxl.comments.Comment("Moved away", "me")
    book.save(tmp_path / "report.xlsx")
    assert "129 rows" in succeed("fill", tmp_path / "report.xlsx", "-o", tmp_path / "out.xlsx").stdout
    assert_fitted(tmp_path / "out.xlsx", dated.assign(day=range(129)), "age + day", event="Alive")
    after = openpyxl.load_workbook(tmp_path / "out.xlsx", data_only=True)
    assert "Alive" in after["Summary"]["A1"].value and after["Data"]["A2"].comment.text == "Moved away"
    assert after["Data"].tables["Data"].ref == "A1:G130"
    assert "per day" in str(list(after["Effects"].values))


def test_the_heat_map_follows_a_model_that_drops_its_predictor(report):
    out = report.with_name("out.xlsx")
    printed = succeed("fill", report, "--model", "y ~ age + dose", "-o", out).stderr
    assert_fitted(out, OLD, "age + dose")
    assert repair_causes(out) == []
    rows = sheets_of(out)["What if"]
    assert {beside(rows, label)[0] for label in ("Down the side", "Across the top")} == {"age", "dose"}
    assert drop_downs(out, "What if")["Down the side"] == ["age", "dose"]
    flags = shlex.split(re.search(r"with (--sheet .*)\.$", printed, re.MULTILINE)[1])
    succeed("report", out, *flags, "--edition", "excel", "-o", report.with_name("anew.xlsx"))
    assert_fitted(report.with_name("anew.xlsx"), OLD, "age + dose")


def test_a_question_offers_all_the_options_as_a_flag(report):
    message = refusal("fill", report, "--options", "cluster=id", "-o", report.with_name("out.xlsx"))
    assert '--options "cluster=id; event=Dead"' in message


def test_a_rename_needs_data(report):
    assert "need --data" in refusal("fill", report, "--rename", "a=b")
