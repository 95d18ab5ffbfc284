"""Levels such as 10-19, which Excel takes for dates unless their cell has the Text format."""

import numpy as np
import openpyxl
import pytest
import statsmodels.formula.api as smf

from logit_xl.workbooks.contents import EDITIONS
from logit_xl.workbooks.gallery import GALLERY
from logit_xl.workbooks.write import write_book
from tests.fill.designed import filled
from tests.hosts.calc.office import running_office
from tests.workbooks.engine import Engine
from tests.workbooks.studies import at, people, report, what_if

BANDED = people(90).assign(
    region=lambda rows: rows.region.map({"North": "1-9", "South": "10-19", "West": "20+"})
)
MODEL = "ill ~ age + region"


def average(**values):
    fit = smf.logit(MODEL, BANDED).fit(disp=False, tol=1e-12)
    return pytest.approx(np.mean(fit.predict(BANDED.assign(**values))), abs=1e-9)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("banded")
    return {edition: report(folder, BANDED, MODEL, edition=edition) for edition in EDITIONS}


def grid_corner(document, book, age, region):
    grid, ((down, side), (across, top)) = what_if(book, "PROB_GRID")
    for cell, typed in zip((down, side, across, top), ("age", age, "region", region), strict=True):
        document.set(at(cell.cell(0)), typed)
    return document.get(at(grid.cell(0)))


def test_a_typed_level_gives_its_probability(program, written):
    book, path = written["portable"]
    document = program.open(path)
    result, ((_, inputs),) = what_if(book, "PROB_AT")
    document.set(at(inputs), [[41], ["10-19"]])
    assert document.get(at(result)) == average(age=41, region="10-19")
    assert grid_corner(document, book, "41", "10-19") == average(age=41, region="10-19")
    table, _ = what_if(book, "PROB_TABLE")
    row = [cells[0] for cells in document.rows(at(table))].index("region")
    document.set(at(table.cell(row, 1)), "10-19")
    assert document.get(at(table.cell(row, 3))) == average(region="10-19")


def test_a_text_cell_takes_a_number_but_never_a_date_for_one(program, written):
    book, path = written["portable"]
    document = program.open(path)
    for typed in ("41.5", "41.50", " -3", "0"):
        assert grid_corner(document, book, typed, "1-9") == average(age=float(typed), region="1-9")
    for typed in ("10-19", "1/2", "2021-03-04", "4:30", "+5", "5%", "1,500"):
        assert grid_corner(document, book, typed, "1-9") == "#N/A", typed


def test_a_number_typed_as_text_stays_live_through_a_fill(office, written, tmp_path):
    book, path = written["portable"]
    document = office.open(path)
    grid_corner(document, book, "41.50", "10-19")
    document.save(tmp_path / "saved.xlsx")
    refilled, (grid, _) = office.open(filled(tmp_path / "saved.xlsx", BANDED)), what_if(book, "PROB_GRID")
    assert refilled.get(at(grid.cell(0))) == average(age=41.5, region="10-19")
    assert grid_corner(refilled, book, "30", "1-9") == average(age=30, region="1-9")


def test_the_calc_edition_takes_both_as_text(written, tmp_path):
    book, path = written["calc"]
    with running_office(tmp_path, extension=True) as office:
        assert grid_corner(office.open(path), book, "41.5", "10-19") == average(age=41.5, region="10-19")


@pytest.mark.parametrize("edition", EDITIONS)
def test_a_report_keeps_levels_as_typed_and_the_calculators_numbers_as_numbers(written, edition):
    book, path = written[edition]
    document = Engine().open(path)
    (_, ((_, inputs),)), (_, settings) = what_if(book, "PROB_AT"), what_if(book, "PROB_GRID")
    for cell in (inputs.cell(1), *(ref.cell(0) for pair in settings for ref in pair)):
        document.set(at(cell), "10-19")
        assert document.get(at(cell)) == "10-19"
    document.set(at(inputs.cell(0)), "=40+1")
    assert document.get(at(inputs.cell(0))) == 41


def test_where_no_level_needs_text_the_heat_map_takes_a_formula(tmp_path):
    book, path = report(tmp_path, people(90), MODEL)
    document, (_, ((_, side), _)) = Engine().open(path), what_if(book, "PROB_GRID")
    document.set(at(side.cell(0)), "=40+1")
    assert document.get(at(side.cell(0))) == 41


@pytest.mark.parametrize("edition", EDITIONS)
def test_the_blank_templates_grid_is_ready_for_any_level(tmp_path, edition):
    book = GALLERY["blank"].describe()
    write_book(book, tmp_path / "blank.xlsx", edition)
    sheet, (_, settings) = (
        openpyxl.load_workbook(tmp_path / "blank.xlsx")["Start"],
        what_if(book, "PROB_GRID"),
    )
    cells = [ref.cell(*offset).area.a1 for pair in settings for ref in pair for offset in ref.offsets()]
    assert {sheet[cell].number_format for cell in cells} == {"@"}
