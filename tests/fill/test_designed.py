"""Filling a workbook that a user designed."""

import re

import openpyxl
import pytest

import logit_xl
from logit_xl.formulas import calc_name
from tests.cli.running import refusal, succeed
from tests.files.samples import as_rows, expected, sample
from tests.fill.designed import arguments, chart_series, close, design, filled, parts, refused, stored
from tests.hosts.calc.office import running_office
from tests.workbooks.repair import repair_causes

MORE, FEWER = sample(90, sites=("East", "North", "South", "West")), sample(25, seed=3)
BOTH = pytest.mark.parametrize("new", [MORE, FEWER], ids=["more rows", "fewer rows"])

pytestmark = pytest.mark.filterwarnings("ignore:.*extension is not supported")  # openpyxl, on sparklines


@pytest.fixture
def template(tmp_path):
    return tmp_path / "mine.xlsx"


@BOTH
def test_only_the_parts_that_must_change_do(template, new):
    before = design(template).read_bytes()
    old, out = parts(template), parts(filled(template, new))
    assert template.read_bytes() == before
    assert list(out) == list(old)
    assert {name for name in old if old[name] != out[name]} == {
        *("xl/workbook.xml", "xl/sharedStrings.xml", "xl/tables/table1.xml"),
        *(
            "xl/worksheets/sheet1.xml",
            "xl/worksheets/sheet2.xml",
            "xl/charts/chart1.xml",
            "xl/charts/chart2.xml",
        ),
    }
    assert {"xl/media/image1.png", "xl/drawings/drawing1.xml", "xl/charts/chart3.xml"} < old.keys()
    results = "xl/worksheets/sheet1.xml"
    assert out[results].partition(b"</sheetData>")[2] == old[results].partition(b"</sheetData>")[2]
    assert not any(b"Old north" in content for content in out.values())
    assert repair_causes(template.with_name("out.xlsx")) == []


@BOTH
def test_results_charts_and_ranges_follow_the_new_rows(template, new):
    path, last = (
        filled(design(template), new[["site", "Größe", "ill"]].rename(columns=str.upper)),
        len(new) + 3,
    )
    results = stored(path, "Results")
    probabilities = [expected(new, height) for height in (1.5, 1.75, 2.0)]
    assert [row[1] for row in results[2:5]] == probabilities
    assert results[8][1] == pytest.approx(len(new))
    rows = stored(path, "Rows")
    assert [row[1:5] for row in rows[3:]] == close([[*row, row[1] * 100] for row in as_rows(new)[1:]])
    out = parts(path)
    assert chart_series(out["xl/charts/chart1.xml"])["Results!$B$3:$B$5"] == probabilities
    assert chart_series(out["xl/charts/chart2.xml"])[f"Rows!$C$4:$C${last}"] == list(new["Größe"])
    sheet = openpyxl.load_workbook(path)["Rows"]
    assert sheet.tables["People"].ref == sheet.tables["People"].autoFilter.ref == f"B3:E{last}"
    assert [str(rule.sqref) for rule in sheet.conditional_formatting] == [f"C4:C{last}"]
    assert str(sheet.data_validations.dataValidation[0].sqref) == f"B4:B{last}"
    assert sheet[f"C{last}"].number_format == "0.00"


@BOTH
def test_stored_results_equal_calcs_own_recalculation(tmp_path, template, new):
    def arrays(book, results, data):
        data.write_array_formula("G3:G43", f"={calc_name('LOGIT_PREDICT')}(Results!B1)")
        results.write_array_formula("D1:L5", f"={calc_name('LOGIT_FIT')}(B1)")
        results.write_formula("B11", "=SUM(Rows!G4:G43)+Rows!C44+E3")

    path = filled(design(template, arrays, calc_name, totals=True), new)
    with running_office(tmp_path, extension=True) as office:
        document = office.open(path)
        document.recalculate()
        recalculated = {sheet: document.rows(sheet) for sheet in document.sheets()}
    assert recalculated["Results"][3][1] == expected(new)
    assert recalculated["Rows"][-1][1:3] == ["Total", new["Größe"].max()]
    for sheet, rows in recalculated.items():
        ours = stored(path, sheet)
        width = len(ours[0])
        assert [row[:width] for row in rows[: len(ours)]] == close(ours)


def with_spills(book, results, data):
    data.write_dynamic_array_formula("G3:G43", "=LOGIT_PREDICT(Results!B1)")
    results.write_dynamic_array_formula("D1:D3", "=_xlfn._xlws.SORT(_xlfn.UNIQUE(People[site]))")
    results.write_formula("B11", "=SUM(_xlfn.ANCHORARRAY(Rows!G3))")


@BOTH
def test_spills_grow_and_shrink(template, new):
    path = filled(design(template, with_spills), new)
    predicted = logit_xl.logit_predict(logit_xl.logit_model(new, "ill ~ Größe + site"))
    assert [row[6] for row in stored(path, "Rows")[3:]] == pytest.approx(list(predicted.ravel()))
    assert stored(path, "Results")[10][1] == pytest.approx(new["ill"].sum())
    assert [row[3] for row in stored(path, "Results") if row[3]] == sorted(set(new["site"]))
    anchor = f'<c r="G3" cm="1" t="str"><f t="array" ref="G3:G{len(new) + 3}">'
    assert anchor in parts(path)["xl/worksheets/sheet2.xml"].decode()
    assert repair_causes(path) == []


@BOTH
def test_formulas_beside_the_table_follow_its_rows(template, new):
    def beside(book, results, data):
        with_spills(book, results, data)
        for row in range(4, 44):
            data.write_formula(f"I{row}", f"=I{row - 1}+B{row}" if row > 4 else "=B4")
            data.write_formula(f"J{row}", f"=SUM($B$4:B{row})/SUM($B$4:$B$43)")
        results.write_formula("B12", "=SUM(Rows!G4:G43)-MAX(Rows!I4:I43)")

    path = filled(design(template, beside), new)
    running = new["ill"].cumsum()
    assert [row[8:10] for row in stored(path, "Rows")[3:]] == close(
        zip(running, running / running.max(), strict=True)
    )
    assert stored(path, "Results")[11][1] == pytest.approx(0, abs=1e-7)


def test_a_filled_workbook_can_be_filled_again(template):
    twice = filled(filled(design(template, with_spills, totals=True), FEWER), MORE, "twice.xlsx")
    once = filled(template, MORE, "once.xlsx")
    for sheet in ("Results", "Rows"):
        assert stored(twice, sheet) == close(stored(once, sheet))


@pytest.mark.parametrize(
    ("obstacle", "message"),
    [
        (lambda results, data: data.write("C60", "footnote"), "The 90 new rows would cover Rows!C60"),
        (lambda results, data: data.merge_range("A70:B70", "", None), "the merged cells Rows!A70:B70"),
        (
            lambda results, data: data.write("G50", 1),
            "Rows!G3 needs G3:G93 for its result, and would cover G50",
        ),
        (lambda results, data: results.merge_range("D4:E4", "", None), "the merged cells Results!D4:E4"),
        (
            lambda results, data: results.write_column("F1", ["=ARABIC(ROMAN(B9))", "=F1/9", "=ODDS(F2)"]),
            'Results!F3 needs Results!F1, whose formula uses "ARABIC"',
        ),
        (lambda results, data: results.write("F1", "=ODDS(F1)"), "Results!F1 depends on its own result"),
    ],
)
def test_what_stands_in_the_way_is_named_and_nothing_is_written(template, obstacle, message):
    design(template, lambda book, results, data: (with_spills(book, results, data), obstacle(results, data)))
    assert message in refused(template, MORE)


def test_data_that_do_not_suit(template):
    design(template)
    assert 'needs "Größe"' in refused(template, MORE.rename(columns={"Größe": "height"}))
    stray = MORE.astype(object)
    stray.iloc[6, 1] = "tall"
    assert re.search(r'Results!B1 cannot be fitted.*row 10 holds "tall".*as row 3', refused(template, stray))


def test_unused_columns_and_new_errors_are_reported(template):
    design(template, lambda book, results, data: results.write("F1", '=AVG_PROB(B1,"site","Old north")'))
    printed = succeed(*arguments(template, MORE.assign(age=1), "out.xlsx")).stderr
    assert 'Not used: the data\'s "age"' in printed
    assert 'See Results!F1: Column "site" has no level "Old north"' in printed


def test_users_text_stays_text(template):
    sites = ("=1+1", 'a"<b>&', "_x0041_\x07")
    new = sample(90, sites=sites)
    path = filled(design(template), new)
    assert {row[3] for row in stored(path, "Rows")[3:]} == set(sites)
    assert {cell.data_type for cell in openpyxl.load_workbook(path)["Rows"]["D"][3:]} == {"s"}


def test_the_template_is_never_the_output(template):
    design(template)
    assert "is an input" in refusal(*arguments(template, MORE, template.name), "--force")
