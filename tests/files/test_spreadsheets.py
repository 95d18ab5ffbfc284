import zipfile
from datetime import date

import openpyxl
import pytest
import xlsxwriter
import xlwt

from logit_xl import limits
from logit_xl.cells.table import read_table
from logit_xl.cells.values import serial_number
from logit_xl.errors import LogitError
from logit_xl.files import read_data
from tests.cli.running import number, refusal
from tests.files.samples import FORMULA, as_rows, expected, sample, write_xlsx
from tests.hosts.calc.office import running_office

DATA = sample()


def with_cell(value, row=11):
    """The sample with one height replaced. `row` is the sheet's own number."""
    rows = as_rows(DATA)
    rows[row - 1][1] = value
    return rows


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    with running_office(tmp_path_factory.mktemp("office")) as running:
        yield running


@pytest.mark.parametrize("suffix", [".xlsx", ".xlsm"])
def test_data_anywhere_on_the_only_sheet_with_a_table(tmp_path, suffix):
    rows = [["Patients"], [], *as_rows(DATA)]
    path = write_xlsx(
        tmp_path / f"d{suffix}", {"Empty": [], "Read me": [["A line"]] * 9, "Mine": rows}, top=3, left=2
    )
    assert number(path, FORMULA) == expected(DATA)


def test_xls(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("One")
    for row, cells in enumerate(as_rows(DATA)):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(tmp_path / "d.xls")
    assert number(tmp_path / "d.xls", FORMULA) == expected(DATA)


@pytest.mark.parametrize("suffix", [".xlsx", ".xls", ".ods"])
def test_errors_and_empty_results_as_libreoffice_saves_them(tmp_path, office, suffix):
    def saved(formula):
        document = office.open(write_xlsx(tmp_path / "start.xlsx", {"One": with_cell(formula)}))
        document.recalculate()
        document.save(tmp_path / f"d{suffix}")
        document.close()
        return tmp_path / f"d{suffix}"

    assert number(saved(f"={DATA.iloc[9, 1]}+0"), FORMULA) == expected(DATA)
    assert number(saved("=NA()"), FORMULA) == expected(DATA.drop(9))
    assert number(saved('=""'), FORMULA) == expected(DATA.drop(9))
    assert 'Column "Größe", row 11 holds the error #DIV/0!' in refusal("eval", saved("=1/0"), FORMULA)
    assert "row 11 holds the error" in refusal("eval", saved("=SQRT(-1)"), FORMULA)


def openpyxl_book(path, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    if rows[10][1] == "#SPILL!":
        book.active["B11"].data_type = "e"
    book.save(path)
    return path


def test_a_newer_error_value_is_named(tmp_path):
    path = openpyxl_book(tmp_path / "d.xlsx", with_cell("#SPILL!"))
    assert "row 11 holds the error #SPILL!" in refusal("eval", path, FORMULA)


def test_a_formula_that_was_never_calculated_is_not_a_blank(tmp_path):
    path = openpyxl_book(tmp_path / "d.xlsx", with_cell("=1+0.5"))
    assert "row 11 is a formula with no stored result" in refusal("eval", path, FORMULA)


def test_xlsxwriters_stand_in_zero_is_not_a_result(tmp_path):
    path = write_xlsx(tmp_path / "d.xlsx", {"One": with_cell("=1+0.5")})
    assert "row 11 is a formula with no stored result" in refusal("eval", path, FORMULA)


def test_an_uncalculated_formula_in_an_ods_file(tmp_path, office):
    document = office.open(write_xlsx(tmp_path / "start.xlsx", {"One": with_cell(("=1+0.625", 1.625))}))
    document.save(tmp_path / "saved.ods")
    stored = (
        b' office:value-type="float" office:value="1.625" calcext:value-type="float"><text:p>1.625</text:p>'
    )
    with zipfile.ZipFile(tmp_path / "saved.ods") as saved, zipfile.ZipFile(tmp_path / "d.ods", "w") as bare:
        for name in saved.namelist():
            bare.writestr(name, saved.read(name).replace(stored, b">"))
    assert "row 11 is a formula with no stored result" in refusal("eval", tmp_path / "d.ods", FORMULA)


def test_choosing_the_sheet(tmp_path):
    other = sample(seed=2)
    path = write_xlsx(tmp_path / "d.xlsx", {"May": as_rows(DATA), "It's June": as_rows(other)})
    assert 'Add --sheet "May" or --sheet "It\'s June"' in refusal("eval", path, FORMULA)
    assert 'Did you mean "May"?' in refusal("eval", path, FORMULA, "--sheet", "Mai")
    assert number(path, FORMULA, "--sheet", "it's june") == expected(other)
    assert number(path, FORMULA, "--range", "'It''s June'!$A$1:$C$41") == expected(other[:40])
    path = write_xlsx(tmp_path / "e.xlsx", {"Notes": [["About"]], "Data": as_rows(DATA)})
    assert number(path, FORMULA) == expected(DATA)


def test_a_table_by_its_name(tmp_path):
    header, *rows = as_rows(DATA)
    with xlsxwriter.Workbook(tmp_path / "d.xlsx") as book:
        book.add_worksheet().write("A1", "Cover")
        sheet = book.add_worksheet()
        sheet.write_column("A1", range(200))
        columns = [{"header": name} for name in header]
        sheet.add_table(
            4, 2, 5 + len(rows), 4, {"name": "Sick", "data": rows, "columns": columns, "total_row": True}
        )
        sheet.write_row(5 + len(rows), 2, [1, 1.5, "Nord"])
    assert number(tmp_path / "d.xlsx", FORMULA, "--range", "sick") == expected(DATA)


@pytest.mark.parametrize("suffix", [".xlsx", ".xls", ".ods", ".parquet", ".sav", ".dta", ".sas7bdat"])
@pytest.mark.parametrize("content", [b"", b"ill,x\n1,2\n" * 200])
def test_a_file_of_another_format_is_refused(tmp_path, suffix, content):
    (tmp_path / f"d{suffix}").write_bytes(content)
    is_text = content and suffix in (".xlsx", ".xls", ".ods")
    said = (
        f'is text, not a {suffix} workbook. Rename it "d.csv"' if is_text else f"cannot be read as a {suffix}"
    )
    assert said in refusal("eval", tmp_path / f"d{suffix}", FORMULA)


def test_a_file_that_unzips_past_the_limit_is_refused_unread(tmp_path):
    path = write_xlsx(tmp_path / "d.xlsx", {"One": as_rows(DATA)})
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("xl/worksheets/sheet2.xml", "")
        archive.getinfo("xl/worksheets/sheet2.xml").file_size = limits.UNZIPPED_BYTES + 1
    assert "once unzipped" in refusal("eval", path, FORMULA)


def test_cells_strewn_over_too_many_rows_and_columns_are_refused(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "d.xlsx", {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for place in range(10_001):
            sheet.write(place, place, 1)
    assert "far below or beside the data" in refusal("eval", tmp_path / "d.xlsx", FORMULA)


def test_a_file_that_understates_its_unzipped_size_is_refused(tmp_path):
    whole = write_xlsx(tmp_path / "whole.xlsx", {"One": as_rows(DATA)})
    with zipfile.ZipFile(whole) as source, zipfile.ZipFile(tmp_path / "d.xlsx", "w") as archive:
        for name in source.namelist():
            archive.writestr(name, source.read(name), zipfile.ZIP_DEFLATED)
        archive.getinfo("xl/sharedStrings.xml").file_size = 10
    assert "cannot be read as a .xlsx file" in refusal("eval", tmp_path / "d.xlsx", FORMULA)


def test_a_label_merged_down_its_rows_stands_for_each_and_hidden_rows_count(tmp_path):
    data = DATA.sort_values("site", ignore_index=True)
    with xlsxwriter.Workbook(tmp_path / "d.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A1:C2", "Patients")
        for place, row in enumerate(as_rows(data), 2):
            sheet.write_row(place, 0, row)
        for site, rows in data.groupby("site").groups.items():
            sheet.merge_range(rows[0] + 3, 2, rows[-1] + 3, 2, site, book.add_format())
        sheet.set_row(9, options={"hidden": True})
    assert number(tmp_path / "d.xlsx", FORMULA) == expected(DATA)


def test_dates_counted_from_1904(tmp_path):
    with xlsxwriter.Workbook(
        tmp_path / "d.xlsx", {"date_1904": True, "default_date_format": "d/m/y"}
    ) as book:
        book.add_worksheet().write("A1", date(2024, 1, 31))
    assert read_data(tmp_path / "d.xlsx").rows == [[date(2024, 1, 31)]]


def test_small_numbers_formatted_as_dates_keep_their_values(tmp_path):
    days = [0.5, 1.25, 30, 58, 61, 45000]
    with xlsxwriter.Workbook(tmp_path / "d.xlsx") as book:
        book.add_worksheet().write_row("A1", [*days, 60], book.add_format({"num_format": "d/m/y h:mm"}))
    *cells, phantom = read_data(tmp_path / "d.xlsx").rows[0]
    assert list(map(serial_number, cells)) == days
    assert phantom == "59 or 60, formatted as a date"


def test_the_models_columns_choose_the_sheet(tmp_path):
    sheets = {
        "Codebook": [["variable", "meaning"], *([name, f"All about {name}"] for name in [*DATA, "a", "b"])],
        "Pivot": [["ill", "count"], *([k, k + 9] for k in range(5))],
        "Prices": [["year", "price"], *([k, k + 0.5] for k in range(300))],
        "May": as_rows(DATA),
    }
    path = write_xlsx(tmp_path / "d.xlsx", sheets)
    table = read_table(read_data(path, model="ill"))
    assert len(table) == len(DATA) and '"May"' in table.notes[0]
    path = write_xlsx(tmp_path / "e.xlsx", sheets | {"June": as_rows(DATA[:9])})
    with pytest.raises(LogitError) as asked:
        read_data(path, model="ill")
    assert [choice.sheet for choice in asked.value.choices] == ["May", "June"]


def test_a_web_page_named_as_a_workbook(tmp_path):
    (tmp_path / "d.xls").write_text("<html><table><tr><td>ill</td></tr></table></html>", "utf-16")
    assert "a web page" in refusal("eval", tmp_path / "d.xls", FORMULA)
