"""Scoring a list. The rows are generated, and the expected numbers are statsmodels'."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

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
    assert list(rows["Probability"].isna()) == [True, False, False]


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
    assert set(rows["Note"]) == {"'=1+1"} and rows.columns[-1] == "Note (2)"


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
