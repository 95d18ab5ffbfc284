"""A report's first page after a refit, under a title or a label, and without the rows."""

import re

import docx
import numpy as np
import openpyxl
import pytest
from lxml import etree

from logit_xl.workbooks.contents import EDITIONS
from logit_xl.workbooks.heights import height_of, pixel_width
from tests.cli.running import succeed
from tests.documents.reading import cached, paragraphs
from tests.fill.designed import filled, parts
from tests.hosts.calc.office import running_office
from tests.workbooks.gallery.reading import beside
from tests.workbooks.studies import people, report, stored, text_of

MODEL, COLUMNS = "ill ~ age + region + smoker", ["ill", "age", "region", "smoker"]
OLD = people()[COLUMNS]  # age leads, and smoker comes next


def other_rows(count=600):
    """Region leads, by its new level, and the risk is least in middle age."""
    rows = people(count, seed=8)[COLUMNS]
    rows["region"] = rows.region.mask(rows.index % 4 == 0, "East of the river")
    log_odds = -2.5 + 3 * (rows.index % 4 == 0) + ((rows.age - 45) / 17) ** 2 + rows.smoker
    return rows.assign(ill=1 * (np.random.default_rng(1).logistic(size=count) < log_odds))


NEW = other_rows()


def numbered(rows):
    return [row[0] for row in rows if re.match(r"\d\. ", str(row[0]))]


def shown(path):
    return [[cell or "" for cell in row] for row in stored(path)["Summary"]]


def bars(book, path):
    """Each series' labels and lengths: as the cells have them, and as the chart has kept them."""
    sheets, ((_, chart),) = stored(path), book.sheets[0].charts

    def cells(ref):
        return [sheets[ref.sheet][one.row - 1][one.column - 1] for one in ref.cells()]

    def named(labels, lengths):
        return [(label, round(float(x), 10)) for label, x in zip(labels, lengths, strict=False) if label]

    kept = etree.fromstring(parts(path)["xl/charts/chart1.xml"]).iter("{*}ser")
    return (
        [named(cells(one.x), cells(one.y)) for one in chart.series],
        [named(cached(one, "cat"), cached(one, "val")) for one in kept],
    )


def cramped(book, path):
    """The Summary's cells whose rows are closed, or too short for their text."""
    sheet, found = openpyxl.load_workbook(path, data_only=True)["Summary"], []
    for ref in (entry.ref for entry in book.sheets[0].entries):
        cell, row = sheet.cell(ref.row, ref.column), sheet.row_dimensions[ref.row]
        look = {"font_size": cell.font.size, "bold": cell.font.bold}
        needed = height_of(cell.value, look, pixel_width(book.sheets[0], ref)) if cell.value else 0
        # A row with no height of its own takes that of one line.
        if needed > (0 if row.hidden else row.height or height_of("", look, 1000)):
            found.append(cell.coordinate)
    return found


@pytest.mark.parametrize("edition", EDITIONS)
def test_a_refill_reads_as_a_fresh_report_and_every_row_fits_its_text(tmp_path, edition):
    book, path = report(tmp_path, OLD, MODEL, edition=edition)
    assert numbered(shown(path)) == ["1. age matters most.", "2. smoker."] and cramped(book, path) == []
    refilled = filled(path, NEW)
    fresh_book, fresh = report(tmp_path, NEW, MODEL, edition=edition)
    assert numbered(shown(fresh)) == ["1. region matters most.", "2. age.", "3. smoker."]
    assert "East of the river" in text_of(shown(fresh)) and beside(shown(fresh), "The data bend.")
    assert shown(refilled) == shown(fresh)
    cells, kept = bars(book, refilled)
    assert (cells, kept) == bars(fresh_book, fresh) and cells == kept
    assert [label for label, _ in cells[0]] == ["region", "age", "smoker"]
    assert cramped(book, refilled) == cramped(fresh_book, fresh) == []


def test_in_calc_an_edit_of_the_data_or_the_model_reorders_the_findings(tmp_path):
    _, path = report(tmp_path, OLD, MODEL, edition="calc")
    with running_office(tmp_path, extension=True) as office:
        document = office.open(path)
        document.set("Data!A2", NEW.to_numpy().tolist())
        rows = document.rows("Summary")
        assert numbered(rows) == ["1. region matters most.", "2. age.", "3. smoker."]
        assert text_of(rows).split() == text_of(shown(report(tmp_path, NEW, MODEL)[1])).split()
        document.set("ModelText", "ill ~ smoker + spline(age, 4)")
        assert numbered(document.rows("Summary")) == ["1. age matters most.", "2. smoker."]


@pytest.mark.parametrize("title", ["Staff turnover, 2026", "=1+1"])
def test_a_title_heads_page_one_and_the_document_as_text_and_outlasts_a_refill(tmp_path, title):
    OLD.to_csv(data := tmp_path / "d.csv", index=False)
    for name in ("r.xlsx", "r.docx"):
        succeed("report", data, "--model", MODEL, "--title", title, "-o", tmp_path / name)
    assert paragraphs(docx.Document(tmp_path / "r.docx"))[0] == ("Title", title)
    for path in (tmp_path / "r.xlsx", filled(tmp_path / "r.xlsx", NEW)):
        cell = openpyxl.load_workbook(path)["Summary"]["A1"]
        assert (cell.value, cell.data_type) == (title, "s")


@pytest.mark.parametrize(
    ("label", "title", "headline"),
    [
        ("left the company", "Who left the company?", "{} of {} ({:.0%}) left the company."),
        ("long illness", "What predicts “long illness”", "Long illness: {} of {} cases ({:.0%})."),
    ],
)
def test_a_label_reaches_the_title_and_the_headline(tmp_path, label, title, headline):
    _, path = report(tmp_path, OLD, MODEL, f"label={label}")
    for rows, one in ((OLD, path), (NEW, filled(path, NEW))):
        top = text_of(stored(one)["Summary"]).splitlines()[:2]
        assert top == [title, headline.format(rows.ill.sum(), len(rows), rows.ill.mean())]


def test_without_the_rows_it_has_no_observed_rate_and_no_count_of_events(tmp_path):
    rates = OLD.groupby("smoker").ill.mean()
    secrets = [str(OLD.ill.sum()), "As observed", *(f"{rate:.0%}" for rate in rates)]

    def told(with_data):
        sheets = stored(report(tmp_path, OLD, MODEL, with_data=with_data)[1])
        words = text_of(sheets["Summary"] + sheets["Drivers"])
        header = next(row for row in sheets["Drivers"] if row[0] == "Variable")
        columns = [header.index(f"Observed ({end})") for end in ("from", "to")]
        observed = {row[0]: [row[at] for at in columns] for row in sheets["Drivers"] if row[0] in COLUMNS}
        assert beside(sheets["Summary"], "2. smoker.")
        return [secret for secret in secrets if secret in words], observed

    said, observed = told(True)
    assert (said, observed["smoker"]) == (secrets, pytest.approx(list(rates)))
    assert told(False) == ([], {name: [None, None] for name in COLUMNS[1:]})
