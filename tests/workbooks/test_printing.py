"""What a workbook prints: the results, whole, with their numbers legible."""

import re
import shutil
import subprocess

import openpyxl
import pytest

from logit_xl.documents.outline import outline
from logit_xl.workbooks.contents import EDITIONS
from logit_xl.workbooks.description import Book
from logit_xl.workbooks.write import write_book
from tests.cli.running import succeed
from tests.support import needs
from tests.workbooks.studies import people, report

SHOWN = [
    ("number", 1.63e-05, "0.0000163"), ("number", -2.5e-9, "-0.00000000250"), ("number", 0.00038, "0.00038"),
    ("number", -3e-17, "0.000"), ("number", 1.63e-12, "1.63E-12"), ("number", 1.0000163, "1.00002"),
    ("number", 0.9999984, "0.9999984"), ("number", 1, "1.000"), ("number", 23456789.4, "23,456,789"),
    ("number", 93221.097, "93,221"), ("number", -2555.115, "-2,555.1"), ("statistic", 123456.78, "123,456.8"),
    ("number", -0.0364, "-0.036"), ("points", -0.04, "0.0"), ("points", 0.04, "0.0"),
    ("points", -0.06, "-0.1"), ("+0%;-0%", -0.004, "0%"), ("percent", -1e-7, "0.0%"),
    ("percent", 0.00003, "0.003%"),
    ("percent", 0.0004, "0.04%"), ("percent", 0.261, "26.1%"), ("statistic", 1593, "1,593"),
    ("statistic", 0.00002, "0.0000200"), ("p", 1e-30, "<0.001"), ("value", 1.5e-6, "0.0000015"),
]  # fmt: skip


@pytest.fixture
def printed(office, tmp_path):
    """The text of each page that Calc prints."""
    needs(shutil.which("pdftotext"), "pdftotext is not installed")

    def pages(path):
        document = office.open(path)
        document.save(tmp_path / "printed.pdf")
        document.close()
        text = subprocess.check_output(["pdftotext", "-layout", tmp_path / "printed.pdf", "-"], text=True)
        return text.split("\f")[:-1]

    return pages


def towns(count):
    return people(1200).assign(town=[f"Town {k % count:02}" for k in range(1200)])[["ill", "age", "town"]]


def refilled(path, frame):
    frame.to_csv(data := path.with_name("new.csv"), index=False)
    succeed("fill", path, "--data", data, "-o", new := path.with_name(f"new-{path.name}"))
    return new


def test_a_report_prints_numbered_pages_of_results_and_no_rows(tmp_path, printed):
    book, path = report(tmp_path, towns(3), "ill ~ age + town")
    for pages in map(printed, (path, refilled(path, towns(6)))):
        footers = [re.split(r"\s{2,}", page.strip().splitlines()[-1].strip()) for page in pages]
        assert list(dict.fromkeys(name for name, _ in footers)) == [
            s.name for s in book.sheets if not s.hidden
        ]
        assert [place for _, place in footers] == [f"Page {k + 1} of {len(pages)}" for k in range(len(pages))]
        assert all(len(page.split()) > 20 for page in pages)
        assert not re.search(r"#[0-9a-f]{8}", "".join(pages))
    assert any(re.search(r"town = Town 05 +-?\d", page) for page in pages)


@pytest.mark.parametrize("edition", EDITIONS)
def test_no_print_area_can_cut_off_a_refit(tmp_path, edition):
    sheets = openpyxl.load_workbook(report(tmp_path, towns(3), "ill ~ age + town", edition=edition)[1])
    areas = {s.title: s.print_area for s in sheets if s.print_area and s.title != "Workings"}
    assert areas == {"Data": "'Data'!$AMJ$1:$AMJ$2"}


def test_calc_and_a_document_show_each_number_legibly(tmp_path, printed):
    book = Book("Numbers")
    sheet = book.sheet("Numbers", [12, 20])
    with sheet.in_document():
        for style, number, _ in SHOWN:
            sheet.cells([["is", number]], ["text", style])
        sheet.cells([["LR p", 1e-18]], ["text", "statistic"])
    write_book(book, tmp_path / "numbers.xlsx", "portable")
    expected = [*(text for *_, text in SHOWN), "<0.001"]
    assert re.findall(r"(?:is|LR p) +(\S+)", printed(tmp_path / "numbers.xlsx")[0]) == expected
    assert [row.pieces[1].text for row in outline(book)[0].rows] == expected


def test_an_empty_column_has_no_header(tmp_path, printed):
    _, path = report(tmp_path, towns(3), "ill ~ age + town")
    pages = printed(path)
    fit, effects = (next(page for page in pages if word in page) for word in ("McFadden", "per unit"))
    assert "Denominator" not in fit and "Chi-square" in fit
    assert "Note" not in effects and "Upper 95%" in effects


def test_a_header_stays_over_figures_in_a_second_block(tmp_path, printed):
    book = Book("Blocks")
    sheet = book.sheet("Blocks", [12] * 3)
    sheet.cells([["N", 10]], header=["Name", "Full", "Null"])
    sheet.cells([["AIC", 20, 30]])
    write_book(book, tmp_path / "blocks.xlsx", "portable")
    assert "Null" in printed(tmp_path / "blocks.xlsx")[0]
