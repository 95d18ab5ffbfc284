"""The report as a Word document."""

import math
import shutil
import subprocess
import sys

import docx
import pytest
import statsmodels.api as sm

from logit_xl.documents.write import document_bytes
from logit_xl.functions.models import model_of
from logit_xl.tables.notes import cautions
from logit_xl.workbooks.report import describe_report
from tests.cli.running import refusal, succeed
from tests.documents.reading import opened, paragraphs, parts, rows
from tests.hosts.calc.office import private_environment
from tests.support import needs
from tests.workbooks.studies import PAIRS, answers, people


@pytest.fixture
def data(tmp_path):
    frame = people()[["ill", "age", "smoker"]]
    frame.assign(name=[f"Person {k}" for k in frame.index]).to_csv(path := tmp_path / "d.csv", index=False)
    return path


@pytest.mark.parametrize("flags", [[], ["--no-data"]])
def test_it_has_the_odds_ratios_and_the_methods_and_no_row(data, flags):
    path = data.with_name("r.DOCX")
    said = succeed("report", data, "--model", "ill ~ age + smoker", "-o", path, *flags).stdout
    assert "which holds none of the rows" in said
    document, frame = docx.Document(path), people()
    ratio = math.exp(sm.Logit(frame.ill, sm.add_constant(frame[["age", "smoker"]])).fit().params.smoker)
    figures = [text.split(" ")[0] for table in document.tables for row in rows(table) for text in row]
    assert {f"{ratio:.2f}", f"{ratio:.3f}"} & set(figures)
    shown = paragraphs(document)
    assert shown[0][0] == "Title"
    assert shown[-2] == ("Heading 1", "Methods")
    assert shown[-1][1].startswith("We fitted a logistic regression of ill")
    assert not any("sheet" in text or "yellow" in text for _, text in shown)
    found = parts(path.read_bytes())
    assert not any(b"Person " in part for part in found.values())
    assert not any(b"python-docx" in part or b"Macintosh" in part for part in found.values())
    assert (bool(document.core_properties.title), document.core_properties.author) == (True, "")


@pytest.mark.parametrize(
    ("frame", "model", "options", "kind"),
    [
        (answers(), "answer ~ age + region", "family=ordinal", "proportional-odds logistic"),
        (answers(), "travel ~ age", "family=multinomial", "multinomial logistic"),
        (PAIRS, "ill ~ smokes", "matched=set", "conditional logistic"),
        (people(), "ill ~ 1", None, "logistic"),
    ],
)
def test_other_kinds_of_model(frame, model, options, kind):
    texts = [text for _, text in paragraphs(opened(describe_report(frame, model, options)))]
    assert texts[texts.index("Methods") + 1].startswith(f"We fitted a {kind} regression")


def test_every_caution_is_given():
    frame = people(40)
    book = describe_report(frame.assign(smoker=frame.ill * frame.smoker), "ill ~ age + smoker + region + wt")
    expected = cautions(model_of(book.data, "ill ~ age + smoker + region + wt").fit)
    text = "\n".join(text for _, text in paragraphs(opened(book)))
    assert expected
    assert all(caution in text for caution in expected)


@pytest.mark.parametrize(
    ("flags", "words"),
    [(["-o", "r.docx", "--edition", "calc"], "has no editions"), (["-o", "r.doc"], ".xlsx or .docx")],
)
def test_refusals(data, flags, words):
    assert words in refusal("report", data, "--model", "ill", *flags)


def test_a_workbook_needs_no_library_for_documents(data):
    arguments = ["report", str(data), "--model", "ill ~ age", "-o", str(data.with_name("r.xlsx"))]
    script = f"import sys; sys.modules['docx'] = None; from logit_xl.cli import main; main({arguments})"
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
    assert data.with_name("r.xlsx").exists()


def test_writer_shows_every_row_of_a_table_that_runs_over_pages(tmp_path, monkeypatch):
    needs(shutil.which("lowriter") and shutil.which("pdftotext"), "Writer and pdftotext are not installed")
    frame = people(1500).assign(town=[f"Town {k % 50:02}" for k in range(1500)])
    (tmp_path / "r.docx").write_bytes(document_bytes(describe_report(frame, "ill ~ age + town")))
    for name, value in private_environment(tmp_path).items():
        monkeypatch.setenv(name, value)
    subprocess.run(["soffice", "--headless", "--convert-to", "pdf", "r.docx"], cwd=tmp_path, check=True)
    text = subprocess.check_output(["pdftotext", "-layout", tmp_path / "r.pdf", "-"], text=True)
    pages = [page for page in text.split("\f") if "/30 " in page]
    assert all(f"Town {k:02}  " in text for k in range(50))
    assert len(pages) > 1
    assert all("Predictor" in page for page in pages)
