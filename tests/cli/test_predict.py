"""Scoring a list. The rows are generated, and the expected numbers are statsmodels'."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import logit_xl as lx
from logit_xl.files.csv_bytes import csv_bytes
from logit_xl.workbooks.scores import describe_scores, xlsx_bytes
from tests.cli.running import refusal, succeed
from tests.workbooks.repair import repair_causes


def staff(count, seed):
    random = np.random.default_rng(seed)
    age, team = random.integers(20, 60, count), random.choice(["Desk", "Field"], count)
    left = random.random(count) < 0.6 - 0.008 * age + 0.1 * (team == "Field")
    return pd.DataFrame({"ID": [f"{n:04}" for n in range(count)], "age": age, "team": team, "left": 1 * left})


PAST, LIST = staff(400, 1), staff(12, 2).drop(columns="left")
FIT = smf.glm("left ~ age + team", PAST, family=sm.families.Binomial()).fit(tol=1e-13)
COMMAND = ("predict", "past.csv", "--rows", "june.csv")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    PAST.to_csv("past.csv", index=False)
    LIST.to_csv("june.csv", index=False)
    return tmp_path


def scored(path):
    header, *rows = openpyxl.load_workbook(path)["Data"].values
    return pd.DataFrame(rows, columns=header)


def test_each_id_gets_its_own_probability_past_titles_and_blank_rows(folder):
    lines = LIST[["team", "ID", "age"]].to_csv(index=False).splitlines()
    (folder / "june.csv").write_text("\n".join(["June", "", *lines[:5], ",,", *lines[5:]]))
    printed = succeed(*COMMAND).stdout
    assert "The model is left ~ age + team." in printed and "june-predicted.xlsx with 12 rows" in printed
    rows, expected = scored("june-predicted.xlsx"), FIT.get_prediction(LIST).summary_frame()
    assert list(rows["ID"]) == list(LIST["ID"])
    np.testing.assert_allclose(
        rows[["Probability", "Lower 95%", "Upper 95%"]],
        expected[["mean", "mean_ci_lower", "mean_ci_upper"]],
        rtol=1e-6,
    )
    assert repair_causes(folder / "june-predicted.xlsx") == []


def test_a_note_explains_a_gap_or_a_guess():
    LIST.head(3).assign(age=[None, 90, 30]).to_csv("june.csv", index=False)
    assert "a note on 2 of them" in succeed(*COMMAND).stdout
    rows = scored("june-predicted.xlsx")
    assert list(rows["Note"].fillna("")) == ["Missing: age", "Outside the observed range: age", ""]
    for name in ("Rank", "Probability", "Reason 1"):
        assert list(rows[name].isna()) == [True, False, False]


def test_a_cell_that_cannot_be_used_costs_only_its_row():
    rows = LIST.head(7).astype(object)
    rows.loc[:4, "age"], rows.loc[[0, 5], "team"] = [None, "forty", "Yes", "1e200", "NA"], ["Lab", "#REF!"]
    rows.to_csv("june.csv", index=False)
    assert "a note on 6 of them" in succeed(*COMMAND).stdout
    rows = scored("june-predicted.xlsx")
    assert list(rows["Note"][:6]) == [
        "A level that the model has not seen: team. Missing: age",
        *["Not a usable value: age"] * 3,
        "Missing: age",
        "Not a usable value: team",
    ]
    assert rows["Probability"][:6].isna().all()
    assert rows["Probability"][6] == pytest.approx(FIT.predict(LIST)[6])


def test_rows_with_no_outcome_yet_are_scored_in_the_data_file_itself():
    pd.concat([PAST, LIST.assign(ID="N" + LIST["ID"])]).to_csv("all.csv", index=False)
    succeed("predict", "all.csv", "--model", "left", "-o", "out.csv")
    assert list(pd.read_csv("out.csv")["Probability"][-12:]) == pytest.approx(list(FIT.predict(LIST)))


def test_the_list_may_be_another_sheet_of_the_same_workbook():
    with pd.ExcelWriter("both.xlsx") as book:
        PAST.to_excel(book, sheet_name="Data", index=False)
        LIST.to_excel(book, sheet_name="June", index=False)
    succeed("predict", "both.xlsx", "--rows-sheet", "June")
    assert list(scored("both-predicted.xlsx")["Probability"]) == pytest.approx(list(FIT.predict(LIST)))


def test_the_lists_own_columns_are_kept_and_stay_text():
    LIST.assign(Note="=1+1").to_csv("june.csv", index=False)
    succeed(*COMMAND, "-o", "out.csv")
    rows = pd.read_csv("out.csv")
    assert set(rows["Note"]) == {"'=1+1"} and list(rows.columns[-4:]) == ["Note (2)", "age", "team", "Note"]


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (LIST.drop(columns="age"), 'No column "age"'),
        (LIST.assign(team="Lab"), '"Lab"'),
        (LIST.assign(age="old"), '"old" among numbers'),
        (LIST.assign(age=None), "Missing: age"),
    ],
)
def test_a_fault_in_the_list_names_its_file(folder, rows, words):
    rows.to_csv("june.csv", index=False)
    message = refusal(*COMMAND)
    assert '"june.csv"' in message and words in message
    assert not (folder / "june-predicted.xlsx").exists()


def test_the_list_is_never_overwritten():
    assert "is an input" in refusal(*COMMAND, "-o", "june.csv", "--force")


RESULTS = ["Probability", "Lower 95%", "Upper 95%", "Reason 1", "Reason 2", "Reason 3", "Note"]


def test_the_results_come_first_and_the_csv_has_the_same_cells():
    rows = LIST[["team", "age", "ID"]].assign(Name=list("ABCDEFGHIJKL"))
    rows.to_csv("june.csv", index=False)
    succeed(*COMMAND)
    succeed(*COMMAND, "-o", "out.csv")
    sheet, text = scored("june-predicted.xlsx"), pd.read_csv("out.csv", dtype={"ID": str})
    assert list(sheet) == ["Rank", "ID", "Name", *RESULTS, "team", "age"]
    pd.testing.assert_frame_equal(sheet.astype(object).fillna(""), text.astype(object).fillna(""))
    assert list(sheet["Rank"]) == list(FIT.predict(LIST).rank(method="min", ascending=False))


def test_a_list_with_no_identifier_gets_its_files_row_numbers(folder):
    (folder / "june.csv").write_text("June\n\nteam,age\nDesk,30\nField,31\n,\nDesk,50\n")
    succeed(*COMMAND)
    rows = scored("june-predicted.xlsx")
    assert list(rows) == ["Rank", "Row", *RESULTS, "team", "age"] and list(rows["Row"]) == [4, 5, 7]


def test_the_first_sheet_has_the_highest_rows_in_order_and_owns_up_to_a_tie():
    rows = pd.concat(
        [LIST.head(3).assign(age=[59, None, 20], team="Field"), PAST[20:50].assign(age=40, team="Desk")]
    )
    rows.drop(columns="left").to_csv("june.csv", index=False)
    succeed(*COMMAND)
    _, about, _, header, *lines = openpyxl.load_workbook("june-predicted.xlsx").worksheets[0].values
    assert about[0].startswith("The 25 highest of 33 rows. Rank 2 is shared by 6 more rows. 1 row could not")
    assert header[:3] == ("Rank", "ID", "Probability") and "Note" not in header
    assert [line[:2] for line in lines[:3]] == [(1, "0002"), (2, "0020"), (2, "0021")]


@pytest.mark.parametrize(("extra", "printed"), [(0, "K"), (40, "I")])
def test_the_sheet_keeps_who_in_sight_and_prints_only_what_fits(folder, extra, printed):
    LIST.assign(**{f"Question {k} is a long one": "Agree" for k in range(extra)}).to_csv(
        "june.csv", index=False
    )
    succeed(*COMMAND)
    sheet = openpyxl.load_workbook("june-predicted.xlsx")["Data"]
    assert (sheet.freeze_panes, sheet.print_area) == ("C2", f"'Data'!$A$1:${printed}$13")
    assert sheet.tables["Data"].autoFilter and sheet.print_title_rows == "$1:$1"
    assert sheet["C2"].number_format.endswith("0.0%") and sheet["F2"].alignment.wrap_text
    assert repair_causes(folder / "june-predicted.xlsx") == []


def test_a_reason_or_a_name_that_reads_as_a_formula_stays_text():
    PAST.rename(columns={"age": "=age"}).assign(ID="=A" + PAST["ID"]).to_csv("past.csv", index=False)
    succeed("predict", "past.csv")
    for sheet in openpyxl.load_workbook("past-predicted.xlsx"):
        assert all(cell.data_type != "f" for row in sheet.rows for cell in row)
    succeed("predict", "past.csv", "-o", "out.csv")
    starts = {text[:2] for text in pd.read_csv("out.csv")["Reason 1"]}
    assert "'=" in starts and "=a" not in starts


def test_the_same_files_come_as_bytes_with_no_command(folder):
    book = describe_scores(lx.logit_model(PAST, "left ~ age + team"), LIST)
    succeed(*COMMAND)
    succeed(*COMMAND, "-o", "out.csv")
    assert csv_bytes(book.data, book.data_looks) == (folder / "out.csv").read_bytes()
    assert scored(io.BytesIO(xlsx_bytes(book))).equals(scored("june-predicted.xlsx"))


def test_several_levels_are_ranked_by_those_asked_for():
    view = np.take(["Disagree", "Neutral", "Agree"], PAST["left"] + (PAST.index % 3 == 0))
    PAST.assign(view=view).to_csv("past.csv", index=False)
    flags = "--model", "view ~ age + team", "--options", "family=ordinal"
    succeed(*COMMAND, *flags, "--outcome", "at most Neutral")
    rows = scored("june-predicted.xlsx")
    low = rows["Probability: Disagree"] + rows["Probability: Neutral"]
    assert list(rows.iloc[:, 2]) == pytest.approx(list(low)) and rows.columns[2].endswith("at most Neutral")
    assert rows["Rank"][rows["Probability: Agree"].idxmin()] == 1
    assert "no level to rank by" in refusal(*COMMAND, "--model", "left", "--outcome", "Agree", "--force")


def test_a_choice_is_offered_as_the_flag_to_use():
    PAST.assign(left=PAST["left"].map({0: "red", 1: "blue"})).to_csv("past.csv", index=False)
    message = refusal(*COMMAND, "--model", "left ~ age", "--strict")
    assert ', use --options "event=' in message and "add the option" not in message
