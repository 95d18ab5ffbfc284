"""The list of what was assumed: in the terminal, on page one, and after an edit or a refill."""

import re
import shlex

import numpy as np
import pytest

from logit_xl.cli import questions
from logit_xl.workbooks.selection import analysis_sheet
from tests.cells.sheets import as_rows
from tests.cli.running import refusal, succeed
from tests.workbooks.studies import assert_recalculates, people, report, stored, text_of


def patients(seed=5):
    frame = people(seed=seed)[["ill", "age", "region"]]
    age = frame.age.astype(object).mask(frame.index == 3, "ask Canary")
    return frame.assign(ill=np.where(frame.ill, "Dead", "Alive"), age=age, uid=frame.index + 100)


@pytest.fixture
def data(tmp_path):
    patients().to_csv(path := tmp_path / "d.csv", index=False)
    return path


def page_one(path):
    return text_of(stored(path)["Summary"])


@pytest.mark.parametrize("command", ["report", "predict"])
def test_the_terminal_lists_each_assumption_with_flags_that_undo_it(data, command):
    arguments = [command, data, "--model", "ill", "-o", data.with_name("out.xlsx"), "--force"]
    said = succeed(*arguments).stdout.partition("What we assumed")[2]
    assert said.count("We chose to") == 3 and 'count "Dead" as the event' in said
    undone = [succeed(*arguments, *shlex.split(flags)).stdout for flags in re.findall(r": (--.*)", said)]
    assert ["Alive." in text for text in undone] == [False, True]
    assert text_of(next(iter(stored(data.with_name("out.xlsx")).values()))).count("We chose to") == 2
    assert ['leave out "uid"' in text for text in undone] == [False, True]
    assert "among numbers" in refusal(*arguments, "--strict", "--options", "event=Dead")


def test_page_one_lists_them_and_a_refill_keeps_them(data):
    succeed("report", data, "--model", "ill", "-o", path := data.with_name("r.xlsx"))
    assert "What we assumed" in page_one(path) and "Canary" in page_one(path)
    assert "change “event=Dead” to “event=Alive”" in page_one(path)
    patients(seed=6).assign(uid=7, age=people(seed=6).age).to_csv(data, index=False)
    succeed("fill", path, "--data", data, "-o", path := data.with_name("next.xlsx"))
    assert page_one(path).count("We chose to") == 3 and "ill = Dead" in page_one(path)
    (quoting,) = (line for line in page_one(path).splitlines() if "Canary" in line)
    assert quoting.startswith('The option missing names "ask Canary", which no cell holds')


def test_a_line_goes_when_its_edit_is_undone(program, tmp_path):
    _, path = report(tmp_path, patients(), "ill")
    assert_recalculates(program, path)
    document = program.open(path)
    document.set("ModelText", "ill ~ . - uid + uid")
    shown = text_of(document.rows("Summary"))
    document.close()
    assert 'leave out "uid"' not in shown and "as the event" in shown and "have been edited" in shown


def test_a_report_without_rows_quotes_no_cell(tmp_path):
    _, path = report(tmp_path, patients(), "ill", with_data=False)
    assert page_one(path).count("We chose to") == 3
    assert not any("Canary" in text_of(rows) for rows in stored(path).values())


def test_analyse_selection_types_them_into_its_cells():
    values = [cell.value for cell in analysis_sheet(as_rows(patients()), "Data", "ill", "Analysis").cells]
    assert {"What we assumed", "ill ~ . - uid", "event=Dead; missing(age)=ask Canary"} <= set(values)


def test_a_terminal_asks_where_nothing_is_suggested(tmp_path, monkeypatch):
    people()[["ill", "age", "smoker"]].to_csv(path := tmp_path / "d.csv", index=False)
    assert "Which column is the outcome?" in refusal("report", path, "-o", tmp_path / "r.xlsx")
    monkeypatch.setattr(questions, "_has_a_person", lambda: True)
    monkeypatch.setattr(questions.click, "prompt", lambda *_, **__: 2)
    offered = succeed("report", path, "-o", tmp_path / "r.xlsx")
    second = re.search(r'2\. --model "(\w+)"', offered.stderr)[1]
    assert f"The event is {second} = 1" in offered.stdout


def test_a_report_with_no_predictor_left_says_why(data):
    frame = patients()[["ill", "uid"]]
    frame.to_csv(data, index=False)
    said = succeed("report", data, "--model", "ill", "-o", path := data.with_name("r.xlsx")).stdout
    assert "No column is left" in said and 'leave out "uid"' in said
    dead = frame.ill == "Dead"
    assert f"In {dead.sum()} of 300 cases ({dead.mean():.0%}), “ill” is “Dead”." in page_one(path)
    assert "The model has no predictors." in page_one(path)
