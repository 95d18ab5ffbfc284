"""Model cells and LOGIT_WHY, across reopened files and a Python that dies."""

import os
import signal
from pathlib import Path

import pytest
import xlsxwriter

from logit_xl import LogitError, avg_prob, logit_fit, logit_model, odds
from logit_xl.formulas import calc_name
from tests.hosts.calc.office import running_office


def workers(office):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            ours = os.getsid(int(process.name)) == office.process.pid
            if ours and b"calc.worker" in (process / "cmdline").read_bytes():
                found.append(int(process.name))
        except OSError:  # it ended meanwhile
            continue
    return found


def kill_worker(office):
    (worker,) = workers(office)
    os.kill(worker, signal.SIGKILL)


def at_age(people, age):
    return pytest.approx(avg_prob(logit_model(people, "ill"), "age", age), rel=1e-9)


@pytest.fixture
def what_if(book, people):
    book.set("F1", 50)
    book.enter("G1", '=AVG_PROB(E1,"age",F1)')
    assert book.get("G1") == at_age(people, 50)
    return book


def test_the_next_edit_is_right_after_python_dies(office, what_if, people):
    for age in (30, 60):
        kill_worker(office)
        what_if.set("F1", age)
        assert what_if.get("G1") == at_age(people, age)


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_the_next_edit_is_right_after_reopening(office, what_if, people, tmp_path, suffix):
    what_if.save(path := tmp_path / f"saved.{suffix}")
    kill_worker(office)
    reopened = office.open(path)
    reopened.set("F1", 35)
    assert reopened.get("G1") == at_age(people, 35)
    reopened.close()


def test_the_first_edit_after_reopening_reaches_formulas_that_read_a_table(book, people, tmp_path):
    book.enter("G1:O7", "=LOGIT_FIT(E1)")
    book.enter("E2", "=2*H3")
    book.save(path := tmp_path / "saved.xlsx")
    people.loc[0, "ill"] = 1 - people.loc[0, "ill"]
    with running_office(tmp_path, extension=True) as fresh:
        for _first_and_later_documents in range(2):
            reopened = fresh.open(path)
            reopened.set("A2", people.loc[0, "ill"])
            assert reopened.get("E2") == pytest.approx(2 * logit_fit(people, "ill")["Estimate"][1], rel=1e-9)


def test_a_workbook_that_does_not_call_us_is_left_alone(office, book, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "other.xlsx") as other:
        other.add_worksheet().write_formula("A1", "=1+1", None, 7)
    assert office.open(path).get("A1") == 7


def test_models_given_to_a_comparison_come_back_too(office, book):
    book.enter("E2", '=LOGIT_MODEL(A1:C201,"ill ~ age")')
    book.enter("G1", "=INDEX(LOGIT_COMPARE(E2,E1),2,2)")
    before = book.get("G1")
    kill_worker(office)
    book.enter("G2", "=INDEX(LOGIT_COMPARE(E2,E1),2,2)")
    assert isinstance(before, float) and book.get("G2") == pytest.approx(before)


def test_a_label_pasted_as_text_ends_in_a_refusal(office, what_if):
    what_if.set("E1", what_if.get("E1"))
    kill_worker(office)
    what_if.set("F1", 30)
    what_if.enter("G2", "=LOGIT_WHY(G1)")
    assert what_if.get("G1").startswith("Err:") and "LOGIT_MODEL" in what_if.get("G2")


def test_python_opens_no_socket(office, what_if):
    (worker,) = workers(office)
    assert not [fd for fd in Path(f"/proc/{worker}/fd").iterdir() if "socket" in str(fd.readlink())]


def test_why_follows_the_formula_now_in_the_cell(book):
    book.enter("G1", '=AVG_PROB(E1,"agee",50)')
    book.enter("G2", '=AVG_PROB(E1,"smoke"&"z",1)')
    book.enter("G3", "=SUM(G1,1)")
    book.enter("G4", '=IFERROR(G1,"noticed")')
    for row in (1, 2, 3):
        book.enter(f"H{row}", f"=LOGIT_WHY(G{row})")
    assert '"agee"' in book.get("H1") and '"smokez"' in book.get("H2")
    assert book.get("H3") == book.get("H1") and book.get("G4") == "noticed"
    book.enter("G1", '=AVG_PROB(E1,"age",50)')
    assert "agee" not in book.get("H1")


def test_why_reads_a_refused_table(book):
    book.enter("G1", '=LOGIT_FIT(A1:C201,"il")')
    book.enter("H1", "=LOGIT_WHY(G1)")
    assert book.get("G1") == "⚠ " + book.get("H1")


def test_why_explains_a_nested_model(book):
    book.enter("G1", '=AVG_PROB(LOGIT_MODEL(A1:C201,"ill"),"age",50)')
    book.enter("H1", "=LOGIT_WHY(G1)")
    assert book.get("G1") == "Err:504" and "cell of its own" in book.get("H1")


def test_why_explains_an_error_that_the_file_stored(office, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "stored.xlsx") as stored:
        stored.add_worksheet().write_formula("A1", f"={calc_name('ODDS')}(7)", None, "#VALUE!")
    book = office.open(path)
    book.enter("B1", "=LOGIT_WHY(A1)")
    with pytest.raises(LogitError) as refusal:
        odds(7)
    assert book.get("B1") == str(refusal.value)
    book.close()
