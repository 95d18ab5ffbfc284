"""Every choice that a refusal offers leads to a fit, however an interface spells it."""

import re
import shlex

import numpy as np
import openpyxl
import pytest

import logit_xl as lx
from logit_xl.cells.values import Range
from logit_xl.errors import Place
from logit_xl.formulas.alone import evaluate_alone
from logit_xl.functions.sheet import call
from logit_xl.hosts.excel import buttons
from logit_xl.language.option_text import edited
from tests.cells.sheets import as_rows, clean, with_cell
from tests.cli.running import refusal, succeed
from tests.reference.tables import statistic


def labelled(no, yes):
    return clean().assign(ill=clean()["ill"].map({0: no, 1: yes}))


def graded(stray):
    return with_cell("grade", stray, frame=clean().assign(grade=np.arange(len(clean())) % 3))


def coded():
    return clean().assign(age=clean()["age"].mask(clean().index < 12, -999))


def question(data, model, options=None):
    with pytest.raises(lx.LogitError) as raised:
        lx.logit_model(data, model, options)
    return raised.value


@pytest.mark.parametrize(
    ("data", "model", "options", "offered"),
    [
        (labelled("Alive", "Dead"), "ill ~ age", "link=probit", 2),
        (labelled('Stayed; "so far"', "Left, " + "at long last " * 9), "ill ~ age", None, 2),
        (clean(), "ill ~ age", "event=2", 2),
        (labelled(1.1 / 3, 2.2 / 3), "ill ~ age", None, 2),
        (with_cell("ill", "Refused", frame=labelled("No", "Yes")), "ill ~ age", None, 1),
        (coded(), "ill ~ age", "missing(age)=-1", 2),
        (graded("3+, or more"), "ill ~ age + grade", None, 2),
        (with_cell("age", "unsure"), "ill ~ log(age)", None, 1),
        (clean().assign(weight=clean()["income"].abs() + 1), "ill", None, 4),
        (clean().assign(**{"Ward; ID": np.arange(len(clean())) // 6}), "ill", None, 3),
        (clean()[["ill", "age", "sex"]].replace({"sex": {"Male": 1, "Female": 0}}), None, None, 2),
    ],
)
def test_each_choice_gives_a_fit(data, model, options, offered):
    choices = question(data, model, options).choices
    assert len(choices) == offered and sum(choice.suggested for choice in choices) <= 1
    for choice in choices:
        assert len(lx.logit_fit(data, *edited(choice, model, options))) > 1


def test_a_choice_means_what_it_says():
    data = labelled("Alive, so far", "Dead")
    models = [
        lx.logit_model(data, *edited(c, "ill ~ age", None)) for c in question(data, "ill ~ age").choices
    ]
    assert [statistic(model, "Events") for model in models] == list(
        data["ill"].value_counts()[["Dead", "Alive, so far"]]
    )


def test_a_refusal_points_at_its_cell():
    refused = question(coded(), "ill ~ age")
    assert [choice.options for choice in refused.choices if choice.suggested] == ["missing(age)=-999"]
    assert question(with_cell("age", "unsure", row=9), "ill ~ age").place == Place(9, "age")
    assert call("LOGIT_FIT", [with_cell("ill", 7, row=5), "ill ~ age"]).refusal.place == Place(5)


def test_quotes_are_escaped_as_a_formula_and_python_need():
    data = labelled("A", "B, C")
    assert '"event=""B, C"""' in call("LOGIT_FIT", [as_rows(data), "ill ~ age"]).message
    assert """'event="B, C"'""" in str(question(data, "ill ~ age"))


def test_the_command_line_offers_flags_that_keep_the_other_options(tmp_path):
    labelled("Under $5", "Over, by far").to_csv(path := tmp_path / "d.csv", index=False)
    flags = "--model", "ill ~ age", "--options", "link=probit", "--strict"
    message = refusal("report", path, *flags, "-o", tmp_path / "r.xlsx")
    offered = re.findall(r"--options '[^']*'", message)
    assert len(offered) == 2
    for flags in map(shlex.split, offered):
        assert flags[1].startswith("link=probit; event=")
        succeed("predict", path, "--model", "ill ~ age", *flags, "-o", tmp_path / "p.csv", "--force")


def test_excels_button_offers_a_whole_formula(monkeypatch):
    rows = as_rows(clean().assign(ill=clean().index * 1.37))
    monkeypatch.setattr(buttons.conversion, "argument", lambda _: Range(rows))
    with pytest.raises(lx.LogitError, match="type a formula") as raised:
        buttons.analysis_steps((None,) * len(buttons.conversion.Parcel._fields), "Data", "ill", "")
    assert evaluate_alone(str(raised.value).partition("such as =")[2], rows)[1][0] == "Intercept"


def test_a_list_has_its_own_sheet_flag_and_its_text_is_left_alone(tmp_path):
    clean().to_csv(path := tmp_path / "d.csv", index=False)
    book = openpyxl.Workbook()
    book.active.title = "--sheet"
    for sheet in (book.active, book.create_sheet("June")):
        for row in as_rows(clean()):
            sheet.append(row)
    book.save(listing := tmp_path / "list.xlsx")
    message = refusal("predict", path, "--model", "ill ~ age", "--rows", listing, "-o", tmp_path / "p.csv")
    assert 'Add --rows-sheet "--sheet" or --rows-sheet "June"' in message
