"""Excel's published limits: 8,192 characters, 255 in a text, 64 levels of calls and 255 arguments."""

import pytest

from logit_xl import LogitError
from logit_xl.workbooks.contents import Formula
from logit_xl.workbooks.description import Book
from logit_xl.workbooks.references import fits_excel
from logit_xl.workbooks.write import write_book
from tests.files.samples import sample
from tests.fill.designed import filled
from tests.workbooks.gallery.reading import sheets_of
from tests.workbooks.repair import repair_causes
from tests.workbooks.studies import people, report, stored, text_of


@pytest.mark.parametrize(
    "formula, most",
    [
        (lambda n: "1" + " " * (n - 2), 8192),  # with its equals sign
        (lambda n: '"' + '""' * n + '"', 255),
        (lambda n: '"' + "👍" * n + '"', 127),
        (lambda n: "ABS((" * n + '"("' + "))" * n, 64),
        (lambda n: "SUM(" + ",".join(["MAX('a,b'!A1,{1,2},\",\")"] * n) + ")", 255),
    ],
)
def test_each_limit(formula, most):
    assert fits_excel(formula(most)) and not fits_excel(formula(most + 1))


def test_no_workbook_is_written_with_a_formula_past_a_limit(tmp_path):
    book = Book("Long")
    book.sheet("Sums", [20]).text(Formula('"' + "x" * 256 + '"'))
    with pytest.raises(LogitError, match="Sums!A1 is too long for Excel"):
        write_book(book, tmp_path / "long.xlsx", "excel")


def test_seventy_levels_stay_live_and_within_the_limits_through_a_fill(tmp_path):
    sites = [f"Site {number}" for number in range(70)]
    _, path = report(tmp_path, sample(2_000, sites=sites), "ill ~ Größe + site")
    refilled = filled(path, sample(2_000, seed=2, sites=sites))
    assert repair_causes(path) == repair_causes(refilled) == []
    assert "Live: change a yellow cell" in text_of(stored(refilled)["What if"])
    formulas = (getattr(row[1], "text", "") for row in sheets_of(refilled, stored=False)["Workings"])
    assert max(map(len, formulas)) > 5_000


def test_a_stored_text_longer_than_a_formula(program, tmp_path):
    book = Book("Long", [["ill", "age"], *people(60)[["ill", "age"]].to_numpy().tolist()])
    sheet = book.sheet("Text", [20])
    long = sheet.text("ab" * 5_000)
    sheet.text(Formula(f'IF(EXPIT(0)=0.5,{long},"")'))
    write_book(book, tmp_path / "long.xlsx", "portable")
    assert repair_causes(tmp_path / "long.xlsx") == []
    document = program.open(tmp_path / "long.xlsx")
    document.recalculate()
    assert document.get("Text!A2") == "ab" * 5_000
