"""The built add-in in Chromium, behind Microsoft's runtime and a stand-in Excel. One file, for one start."""

import io
import json
import re
from datetime import date, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from lxml import etree

from logit_xl import examples
from logit_xl.areas import Address
from logit_xl.cells.values import BAD_VALUE, NOT_AVAILABLE
from logit_xl.functions import FUNCTIONS
from logit_xl.hosts.office import calls
from tests.cli.running import refusal, succeed
from tests.hosts.office.excel import MICROSOFT, Excel
from tests.support import ADD_IN_ADDRESS, without_digests

CHD, POVERTY = (pd.read_csv(examples.path(name)) for name in ("chd", "poverty"))
MODEL = 'LOGIT_MODEL(Data!A1:B101,"chd ~ age")'
WITH_BLANKS = CHD.assign(age=CHD.age.mask(CHD.index % 10 == 3))
AT_50, WITHOUT_THEM = (
    pytest.approx(smf.logit("chd ~ age", rows).fit(disp=0).predict(pd.DataFrame({"age": [50]}))[0])
    for rows in (CHD, WITH_BLANKS)
)
both_blanks = pytest.mark.parametrize("blank", [None, 0])


def rows_of(frame):
    return [list(frame), *frame.astype(object).values.tolist()]


@pytest.fixture(scope="module")
def running(browser, one_file):
    excel = Excel(browser, one_file.parent)
    yield excel
    excel.pane.page.context.close()


@pytest.fixture
def excel(running):
    yield running.new(blank=0).put("A1", rows_of(CHD))
    assert all("telemetry" in one and "has been blocked" in one for one in running.pane.errors)
    allowed = ADD_IN_ADDRESS, MICROSOFT, "blob:", "data:"
    assert [one for one in running.pane.requests if not one.startswith(allowed)] == []


@both_blanks
def test_chd_gives_the_published_figures(excel, blank):
    excel.new(blank).put("A1", rows_of(CHD))
    _, intercept, age, *_ = excel.enter(A3='LOGIT_FIT(Data!A1:B140,"chd ~ age",Z1)')
    assert (round(intercept[1], 2), round(age[1], 3)) == (-5.31, 0.111)
    assert excel.enter(A1=MODEL, A2='AVG_PROB(A1,"age",50)') == AT_50


@both_blanks
def test_poverty_with_blank_wages_agrees_with_statsmodels(excel, blank):
    frame = POVERTY.assign(wagehd=POVERTY.wagehd.mask(POVERTY.index % 10 == 0))
    text, kept = "inpov ~ pubhouse + bigcit + wagehd + edhd", frame.dropna()
    fit = smf.logit(text, kept).fit(disp=0)
    excel.new(blank).put("A1", rows_of(frame))
    found = excel.enter(
        A1=f'LOGIT_MODEL(Data!A1:F15407,"{text}","average weights=weight")',
        A2="LOGIT_FIT(A1)",
        A20='AVG_PROB(A1,"pubhouse",{0;1})',
    )
    table = excel.sheets.results.cells[Address("My results", 2, 1)]
    assert (kept.wagehd == 0).any()
    assert [row[1] for row in table[1:6]] == pytest.approx(list(fit.params), rel=1e-7)
    shares = [np.average(fit.predict(kept.assign(pubhouse=value)), weights=kept.weight) for value in (0, 1)]
    assert np.ravel(found) == pytest.approx(shares, rel=1e-7)


@both_blanks
def test_the_selfcheck_passes(excel, blank, tmp_path):
    succeed("new", "selfcheck", "--edition", "office", "-o", tmp_path / "check.xlsx")
    excel.new(blank).load(tmp_path / "check.xlsx")
    [result] = [cell for cell, value in excel.values.items() if value == "Result" and cell.column == 1]
    excel.put(f"'Self-check'!B{result.row - 1}", [[1]]).calculate()
    assert [row for row in excel.rows(result.block(30, 4)) if "wrong" in row] == []
    assert excel.rows(result.block(1, 2))[0][1] == "PASS"


def test_the_office_edition_comes_to_its_stored_results(excel, tmp_path):
    succeed("new", "chd", "--edition", "office", "-o", path := tmp_path / "chd.xlsx")
    excel.new(0).load(path).calculate()
    stored = openpyxl.load_workbook(path, data_only=True)
    calling = [cell for cell, formula in excel.formulas.items() if "_xldudf_" in formula.text]
    assert len(calling) > 3
    for cell in calling:
        for place in cell.block_of(excel.sheets.results.cells[cell]).addresses():
            expected = stored[place.sheet].cell(place.row, place.column).value
            # A browser has its own hash function for a model's digest.
            ((found, expected),) = without_digests([[excel.rows(place.block())[0][0], expected]])
            assert found == pytest.approx("" if expected is None else expected)


def test_every_function_is_declared_and_answers(excel):
    assert list(excel.declared) == list(FUNCTIONS)
    excel.new(0).put("A1", rows_of(pd.read_csv(examples.path("staff")))).make_table("Staff", "Data!A1:Z601")
    excel.tables[0].rows[:] = [row[: excel.tables[0].rows[0].index(None)] for row in excel.tables[0].rows]
    for function in FUNCTIONS.values():
        shown = excel.enter(A1=re.sub(r"\bData\b", "Staff[#All]", function.example))
        assert not excel.messages and not str(np.ravel(shown)[0]).startswith("⚠"), function.name


@pytest.mark.parametrize(
    "data", ["Data!A1:B101", "Data!A:B", "Named", "People[#All]", 'IF(Data!A1:B101="","",Data!A1:B101)']
)
def test_a_zero_that_was_a_blank_is_found_out_with_or_without_an_address(excel, data):
    excel.new(0).put("A1", rows_of(WITH_BLANKS)).make_table("People", "Data!A1:B101")
    excel.names, excel.gives_named_addresses = {"Named": "Data!$A$1:$B$101"}, False
    assert excel.enter(A1=f'AVG_PROB(LOGIT_MODEL({data},"chd ~ age"),"age",50)') == WITHOUT_THEM


@pytest.mark.parametrize(
    "data",
    [
        "CHOOSECOLS(Data!A1:B101,1,2)",
        "IF(1,Data!A1:B101)",
        'INDIRECT("Data!A1:B101")',
        "LET(d,Data!A1:B101,d)",
    ],
)
def test_a_calculated_array_that_may_hide_blanks_is_refused(excel, data):
    excel.new(0).put("A1", rows_of(WITH_BLANKS))
    assert "may have passed blank cells as 0 in the argument data" in excel.enter(A1=f"LOGIT_MODEL({data})")


@pytest.mark.parametrize(
    "formula",
    [
        "LOGIT_MODEL(CHOOSECOLS(Data!A1:B101,2,1),A2)",
        "LOGIT_MODEL(VSTACK(People[#Headers],FILTER(People,People[age]>0)),A2)",
        "LET(d,People[#All],LOGIT_MODEL(CHOOSECOLS(d,1,2),A2))",
    ],
)
def test_a_calculated_array_of_full_ranges_is_taken(excel, formula):
    excel.make_table("People", "Data!A1:B101").put("'My results'!A2", [["chd ~ age"]])
    assert excel.enter(A1=formula, A3='AVG_PROB(A1,"age",50)') == AT_50


@pytest.mark.parametrize("formula", ["EXPIT(MIN(Data!B:B))", "LET(v,0,EXPIT(v))", "EXPIT(Data!B2*1)"])
def test_a_calculated_zero_is_a_zero(excel, formula):
    assert excel.enter(A1=formula) == 0.5


def test_a_name_on_the_formulas_own_sheet_comes_first(excel):
    excel.put("D1", rows_of(WITH_BLANKS))
    excel.names = {"Rows": "Data!$A$1:$B$101", "My results!Rows": "Data!$D$1:$E$101"}
    assert "blank cells as 0" in excel.enter(A1="LOGIT_MODEL(CHOOSECOLS(Rows,1,2))")


def test_a_range_that_arrives_in_part_is_refused(excel):
    excel.most_rows = 30
    assert "passed only part of the argument data" in excel.enter(A1=MODEL)


def test_a_sheet_that_is_behind_is_read_again_and_never_believed(excel, monkeypatch):
    held, readings = excel.rows, []

    def behind(area):
        readings.append(area)
        return [[99.0, row[1]] for row in held(area)] if len(readings) <= stale else held(area)

    monkeypatch.setattr(excel, "rows", behind)
    stale = 2
    assert excel.enter(A1=f'AVG_PROB({MODEL},"age",50)') == AT_50
    stale = 100
    assert "are changing" in excel.enter(A1=MODEL)


def test_a_refusal_is_a_real_error_with_its_message(excel):
    why = excel.enter(A1=MODEL, A2='AVG_PROB(A1,"wage",1)', A3='AVG_PROB(A1,"age",Z9)', A4="LOGIT_WHY(A2)")
    assert excel.rows(Address("My results", 2, 1).block(2)) == [[BAD_VALUE], [BAD_VALUE]]
    assert "wage" in why and why == excel.messages["A2"]
    assert "blank" in excel.messages["A3"]


def test_predictions_line_up_and_hold_real_errors(excel):
    excel.new(0).put("A1", rows_of(WITH_BLANKS))
    column = excel.enter(A1='LOGIT_PREDICT(LOGIT_MODEL(Data!A:B,"chd ~ age"))')
    assert [row == [NOT_AVAILABLE] for row in column[1:]] == list(WITH_BLANKS.age.isna())


@pytest.mark.parametrize("value", ['"2024-03-01"', '{50;"2024-03-01"}'])
def test_a_written_date_is_refused_where_days_count_from_1904(excel, value):
    excel.from_1904 = True
    excel.enter(A1=MODEL, A2=f'AVG_PROB(A1,"age",{value})')
    assert "counts dates from 1904" in excel.messages["A2"]


def test_a_model_that_has_gone_has_the_workbook_recalculated_once(excel):
    excel.put("'My results'!A1", [[excel.enter(B1=MODEL)]])
    excel.formulas.clear()
    excel.pane.page.reload()
    for _ in range(2):
        assert excel.enter(A3='LOGIT_FIT(A1,"chd")', A2='AVG_PROB(A1,"age",50)') == BAD_VALUE
        excel.pane.page.wait_for_timeout(300)
    assert excel.recalculations == ["Full"]
    assert excel.enter(A1=MODEL, A2='AVG_PROB(A1,"age",50)') == AT_50


@pytest.mark.parametrize("name", ["Region", "Country", "ModelRows"])
def test_a_function_that_cannot_be_seen_into_may_hide_blanks(name):
    parcel = {"rows": [["x", "y"], [0, 1], [1, 0]], "height": 3, "address": ""}
    read = {"formula S!A1": f'=LOGIT_MODEL({name}("North"))'}
    reply = calls.answer({"function": "LOGIT_MODEL", "cell": "S!A1", "arguments": [parcel], "read": read})
    assert "blank cells as 0" in reply["message"]


def use_selection(excel, address):
    pane = excel.select(address).pane.click("Data", "Use the selection")
    pane.page.wait_for_selector("#blocks :text('Data!'), #notices .error")
    return pane.wait()


def test_the_pane_inserts_a_report_and_a_formula_on_the_selection(excel):
    frame = WITH_BLANKS.assign(seen=[date(2024, 1, 1) + timedelta(days=7 * at % 90) for at in CHD.index])
    excel.new(0).put("C3", rows_of(frame))
    excel.number_formats[Address("Data", 4, 5)] = "[$-409]d-mmm-yy"
    excel.titles["Analysis"] = "Analysis"
    pane = use_selection(excel, "D9")
    assert "100 rows and 3 columns" in pane.text() and "2024-01-08" in pane.text()
    assert pane.serious_faults() == []
    pane.type("Model", "chd ~ age + seen").click("Take away", "Insert the report")
    pane.page.wait_for_selector("text=The report is on the new sheet Analysis 2.")

    excel.select("'My results'!A1").pane.page.click("#formula")
    pane.click("Insert in the selected cell").page.wait_for_selector(
        "text=The formula is in 'My results'!A1."
    )
    typed = excel.formulas[Address("My results", 1, 1)].text
    assert typed == 'LOGIT_MODEL(Data!$C$3:$E$103, "chd ~ age + seen")'
    excel.select("C4").pane.page.click("#formula")
    pane.click("Insert in the selected cell").page.wait_for_selector("text=Select an empty cell")

    assert not excel.messages
    days = frame.assign(seen=[day.toordinal() for day in frame.seen] - np.int64(738_000))
    expected = smf.logit("chd ~ age + seen", days).fit(disp=0).params
    tables = (grid for cell, grid in excel.sheets.results.cells.items() if cell.sheet == "Sheet4")
    [fit] = [grid for grid in tables if grid[0][:2] == ["Term", "Estimate"]]
    assert [row[1] for row in fit[2:4]] == pytest.approx(list(expected[1:]))


def test_the_pane_opens_the_whole_report_as_a_new_workbook(excel):
    pane = use_selection(excel.make_table("People", "Data!A1:B101"), "B2")
    pane.type("Model", "chd ~ age").click("Take away", "Open the workbook")
    while not excel.opened:
        pane.page.wait_for_timeout(50)
    assert "LOGIT_MODEL(People[[#Headers],[#Data]]," in pane.page.text_content("#formula")
    assert openpyxl.load_workbook(io.BytesIO(excel.opened[0]))["Data"].max_row == 101


def test_the_manifest_names_only_files_that_were_written(one_file):
    manifest = etree.parse(one_file.with_name("manifest.xml"))
    addresses = {one for one in manifest.xpath("//@DefaultValue") if "://" in one}
    assert all(one_file.with_name(one.removeprefix(ADD_IN_ADDRESS)).is_file() for one in addresses)
    assert set(manifest.xpath("//@resid")) == set(manifest.xpath("//*[local-name()='Resources']//@id"))
    declared = json.loads(one_file.with_name("functions.json").read_text())
    assert declared["allowErrorForDataTypeAny"] is True
    sections = re.findall(r'<section id="(\w+)"', one_file.with_name("help.html").read_text(encoding="utf-8"))
    assert [one["helpUrl"].partition("#")[2] for one in declared["functions"]] == sections


@pytest.mark.parametrize("url", ["http://a.test/", "a.test", "https://", "https://a.test/?x=1"])
def test_an_address_that_excel_cannot_use_is_refused_before_any_work(tmp_path, url):
    assert "https address" in refusal("web", "--to", tmp_path / "out", "--url", url)
    assert not (tmp_path / "out").exists()
