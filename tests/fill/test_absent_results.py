"""A stored result is right or absent. The spreadsheet works out the absent ones on opening."""

import re

import openpyxl
import pytest

from logit_xl.formulas import calc_name, recalculation
from tests.cli.running import succeed
from tests.files.samples import expected, sample
from tests.fill.designed import (
    KINDS,
    MAIN,
    OLD,
    arguments,
    chart_series,
    design,
    filled,
    linking,
    parts,
    patch,
    refused,
    stored,
)
from tests.hosts.calc.office import running_office
from tests.workbooks.repair import repair_causes

NEW = sample(90, sites=("East", "Old west", "South"))
RESULTS = "xl/worksheets/sheet1.xml"

pytestmark = pytest.mark.filterwarnings("ignore:.*extension is not supported")  # openpyxl, on sparklines


@pytest.fixture
def template(tmp_path):
    return tmp_path / "mine.xlsx"


def results_of(path):
    return openpyxl.load_workbook(path, data_only=True)["Results"]


def with_unknowns(book, results, data):
    results.write("F1", "=ROMAN(COUNT(People[ill]))", None, "XL")
    results.write("F2", "=LEN(F1)", None, 2)
    results.write_array_formula("F3:F4", "=FREQUENCY(Rows!B4:B43,0)", None, 17)
    results.write("F5", "=F4+0", None, 23)
    results.write("F6", "=ROMAN(A5)", None, "II")
    results.insert_textbox("H2", "old words", {"textlink": "=$F$1"})
    chart = book.add_chart({"type": "line"})
    chart.add_series({"values": "=Results!$F$3:$F$4", "values_data": [17, 23]})
    results.insert_chart("H20", chart)


def test_a_formula_that_is_not_known_loses_its_result_and_so_do_its_readers(template):
    printed = succeed(*arguments(design(template, with_unknowns), NEW, "out.xlsx")).stderr
    assert 'Results!F1 and Results!F2. The formula in Results!F1 uses "ROMAN"' in printed
    path = template.with_name("out.xlsx")
    results, out = results_of(path), parts(path)
    assert [results[f"F{row}"].value for row in range(1, 7)] == [None] * 5 + ["II"]
    assert results["B4"].value == expected(NEW)
    assert openpyxl.load_workbook(path)["Results"]["F3"].value.text == "=FREQUENCY(Rows!B4:B93,0)"
    assert chart_series(out["xl/charts/chart3.xml"]) == {"Results!$F$3:$F$4": []}
    assert b"old words" not in out["xl/drawings/drawing1.xml"]
    assert all(cause.endswith("has no stored result") for cause in repair_causes(path))


def test_calc_works_them_out_on_opening(tmp_path, template):
    patch(
        design(template, with_unknowns, calc_name),
        {"xl/workbook.xml": lambda text: re.sub("<calcPr.*?>", "", text)},
    )
    path = filled(template, NEW)
    assert b'</definedNames><calcPr fullCalcOnLoad="1"/>' in parts(path)["xl/workbook.xml"]
    with running_office(tmp_path, extension=True) as office:
        rows = office.open(path).rows("Results")
    ill = NEW["ill"].sum()
    assert [row[5] for row in rows[:6]] == ["XC", 2, 90 - ill, ill, ill, "II"]


@pytest.mark.parametrize(
    "formula",
    [
        "=MINE(ROWS(People[ill]))",
        "=F1+B7",
        "=MATCH(1.7,Rows!C4:C43)",
        "=SUM(Rows!C4:C43*2)",
        '=COUNTIF(Rows!C4:C43,">1/2/2024")',
        '=ROMAN(INDIRECT("Rows!B4"))',
        "=ROMAN(ROWS(Heights))",
        "=ROMAN(100*ODDS(B4))",
    ],
)
def test_a_result_in_doubt_is_absent(template, formula):
    path = filled(design(template, lambda book, results, data: results.write("F1", formula, None, 123)), NEW)
    assert results_of(path)["F1"].value is None


def test_a_spill_of_unknown_size_leaves_the_cells_that_it_may_reach_unknown(template):
    def spill(book, results, data):
        results.write_dynamic_array_formula("F1:F2", "=_xlfn.TOCOL(People[ill])", None, 1)
        results.write_column("D1", ["=COUNT(F30:F60)", "=A3*2"])

    path = filled(design(template, spill), NEW)
    assert [results_of(path)[cell].value for cell in ("F1", "F2", "D1", "D2")] == [None, None, None, 3]
    assert all(cause.endswith("has no stored result") for cause in repair_causes(path))


def test_a_what_if_data_table_is_kept_without_its_results(template):
    table = '<f t="dataTable" ref="F2:F3" dt2D="0" dtr="0" r1="A3"/>'
    design(template, lambda book, results, data: results.write_column("F2", [0.125, 0.375]))
    patch(template, {RESULTS: lambda text: text.replace("<v>0.125", f"{table}<v>0.125")})
    path = filled(template, NEW)
    assert f'<c r="F2">{table}</c>' in parts(path)[RESULTS].decode()
    assert results_of(path)["F3"].value is None


def test_slow_formulas_are_left_to_the_spreadsheet_unless_ours_need_them(template, monkeypatch):
    def slow(book, results, data):
        results.write_column("F1", ["=SUM(People[ill])", "=AVERAGE(People[ill])", "=ODDS(F2)"])

    monkeypatch.setattr(recalculation, "_CELLS_ALLOWED", 0)
    monkeypatch.setattr(recalculation, "_READINGS_OF_TABLES", 0)
    many = sample(1500)
    results, share = results_of(filled(design(template, slow), many)), many["ill"].mean()
    assert (results["F1"].value, results["F3"].value) == (None, pytest.approx(share / (1 - share)))


def add_pivot(template, source):
    """Illness by site at About!E3:F7, as Excel saves it, with each height listed too."""
    sites, heights = sorted(set(OLD["site"])), sorted(set(OLD["Größe"]))
    records = "".join(
        f'<r><n v="{ill}"/><x v="{heights.index(height)}"/><x v="{sites.index(site)}"/>'
        f'<n v="{height * 100}"/></r>'
        for ill, height, site in OLD[["ill", "Größe", "site"]].itertuples(index=False)
    )
    numbers = 'containsSemiMixedTypes="0" containsString="0" containsNumber="1"'
    fields = {
        "ill": f'<sharedItems {numbers} containsInteger="1" minValue="0" maxValue="1"/>',
        "Größe": f'<sharedItems {numbers} minValue="{heights[0]}" maxValue="{heights[-1]}">'
        + "".join(f'<n v="{height}"/>' for height in heights)
        + "</sharedItems>",
        "site": "<sharedItems>" + "".join(f'<s v="{site}"/>' for site in sites) + "</sharedItems>",
        "cm": f"<sharedItems {numbers}/>",
    }
    cache = (
        f'<pivotCacheDefinition xmlns="{MAIN}" xmlns:r="{KINDS}" r:id="pivotCacheRecords" recordCount="40">'
        f'<cacheSource type="worksheet"><worksheetSource {source}/></cacheSource><cacheFields count="4">'
        + "".join(f'<cacheField name="{name}">{items}</cacheField>' for name, items in fields.items())
        + "</cacheFields></pivotCacheDefinition>"
    )
    items = '<items><item x="0"/><item x="1"/><item x="2"/><item t="default"/></items>'
    table = (
        f'<pivotTableDefinition xmlns="{MAIN}" name="By site" cacheId="1" dataCaption="Values">'
        '<location ref="E3:F7" firstHeaderRow="1" firstDataRow="1" firstDataCol="1"/><pivotFields>'
        f'<pivotField dataField="1"/><pivotField/><pivotField axis="axisRow" showAll="0">{items}</pivotField>'
        '<pivotField/></pivotFields><rowFields><field x="2"/></rowFields>'
        '<dataFields><dataField name="Sum of ill" fld="0"/></dataFields></pivotTableDefinition>'
    )
    listed = '<pivotCaches><pivotCache cacheId="1" r:id="pivotCacheDefinition"/></pivotCaches></workbook>'
    patch(
        template,
        {
            "xl/workbook.xml": lambda text: text.replace("</workbook>", listed),
            "xl/_rels/workbook.xml.rels": linking("pivotCacheDefinition", "cache.xml"),
            "xl/worksheets/_rels/sheet3.xml.rels": linking("pivotTable", "../pivot.xml"),
            "xl/pivot.xml": lambda _: table,
            "xl/_rels/pivot.xml.rels": linking("pivotCacheDefinition", "/xl/cache.xml"),
            "xl/cache.xml": lambda _: cache,
            "xl/_rels/cache.xml.rels": linking("pivotCacheRecords", "records.xml"),
            "xl/records.xml": lambda _: f'<pivotCacheRecords xmlns="{MAIN}">{records}</pivotCacheRecords>',
        },
    )
    return template


def pivot_cells(book, results, data):
    about, sums = book.get_worksheet_by_name("About"), OLD.groupby("site")["ill"].sum()
    about.write_column("E3", ["site", *sums.index, "Grand Total"])
    about.write_column("F3", ["Sum of ill", *sums, sums.sum()])
    results.write("F1", "=About!F7*2", None, sums.sum() * 2)
    results.write("F3", "=SUM(About!F8)")


@pytest.mark.parametrize("source", ['name="People"', 'ref="B3:E43" sheet="Rows"'])
def test_a_pivot_table_is_emptied_and_refreshes_on_opening(tmp_path, template, source):
    add_pivot(design(template, pivot_cells), source)
    assert 'The pivot table "By site" on "About"' in succeed(*arguments(template, NEW, "out.xlsx")).stderr
    path = template.with_name("out.xlsx")
    out = parts(path)
    cache = out["xl/cache.xml"].decode()
    assert not any(b"Old north" in content or b"records.xml" in content for content in out.values())
    assert "xl/records.xml" not in out and 'refreshOnLoad="1"' in cache
    assert "Old west" in cache  # a filter on a site that is still there goes on working
    assert not any(f'"{height}"' in cache for height in set(OLD["Größe"]) - set(NEW["Größe"]))
    assert not any(cell for row in stored(path, "About") for cell in row[4:])
    assert results_of(path)["F1"].value is results_of(path)["F3"].value is None
    with running_office(tmp_path) as office:
        shown = {row[4]: row[5] for row in office.open(path).rows("About")[3:6]}
    assert shown == NEW.groupby("site")["ill"].sum().to_dict()


def test_a_pivot_table_of_other_cells_is_left_alone(template):
    add_pivot(design(template, pivot_cells), 'ref="A1:A3" sheet="About"')
    assert parts(filled(template, NEW))["xl/records.xml"] == parts(template)["xl/records.xml"]


def test_our_formula_cannot_read_a_pivot_table(template):
    def reads(book, results, data):
        results.write("F2", "=ODDS(About!F7/100)")

    add_pivot(design(template, reads), 'name="People"')
    assert "Results!F2 reads a pivot table" in refused(template, NEW)


def test_a_data_model_is_refused(template):
    design(template, lambda book, results, data: book.define_name("_xlcn.WorksheetConnection_1", "=People[]"))
    assert "Data Model has its own copy of the rows" in refused(template, NEW)
