"""A cell far from the data changes no result, and costs no memory."""

import subprocess
import sys
from datetime import date

import pytest
import xlsxwriter
import xlwt

from logit_xl.cells.table import read_table
from logit_xl.cells.values import CellError
from logit_xl.files import read_data, spreadsheets
from tests.cli.running import number, refusal
from tests.files.samples import FORMULA, as_rows, expected, sample
from tests.hosts.calc.office import running_office

DATA = sample(1500)
RIGHT, BOTTOM = (0, 16_383), (1_048_575, 0)
STRAYS = {"right": [RIGHT], "bottom": [BOTTOM], "both": [RIGHT, BOTTOM], "corner": [(BOTTOM[0], RIGHT[1])]}
SUFFIXES = [".xlsx", ".xls", ".ods"]
PEAK = """
import re, sys
from logit_xl.cells.table import read_table
from logit_xl.files import read_data
for path in sys.argv[1:]:
    read_table(read_data(path))
    print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    """Writes rows and stray cells, with the second column hidden and a cover that holds only a space."""
    folder = tmp_path_factory.mktemp("scattered")

    def write(name, suffix, strays, value=" ", rows=None):
        path = folder / f"{name}{suffix}"
        if suffix == ".ods":
            document = office.open(write(name, ".xlsx", strays, value, rows))
            document.save(path)
            document.close()
            return path
        cells = {(i, j): cell for i, row in enumerate(rows or as_rows(DATA)) for j, cell in enumerate(row)}
        (write_xls if suffix == ".xls" else write_xlsx)(path, cells, dict.fromkeys(strays, value))
        return path

    with running_office(folder) as office:
        yield write


def write_xlsx(path, cells, strays):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        cover, sheet = book.add_worksheet("Cover"), book.add_worksheet("People")
        sheet.set_column(1, 1, options={"hidden": True})
        for place, cell in cells.items():
            sheet.write(*place, cell, *([None, "#DIV/0!"] if cell == "=1/0" else []))
        for place, cell in strays.items():
            cover.write(*place, " ")
            sheet.write(*place, cell, book.add_format({"bg_color": "yellow"}))


def write_xls(path, cells, strays):
    book, dated = xlwt.Workbook(), xlwt.easyxf("", "yyyy-mm-dd")
    cover, sheet = book.add_sheet("Cover"), book.add_sheet("People")
    sheet.col(1).hidden = True
    for place, cell in cells.items():
        if cell == "=1/0":
            sheet.row(place[0]).set_cell_error(place[1], "#DIV/0!")
        else:
            sheet.write(*place, cell, *([dated] if isinstance(cell, date) else []))
    for (row, column), cell in strays.items():
        cover.write(min(row, 65_535), min(column, 255), " ")
        sheet.write(min(row, 65_535), min(column, 255), cell)
    book.save(path)


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("value", [" ", None])
@pytest.mark.parametrize("where", STRAYS)
def test_a_far_space_or_format_changes_nothing(save, suffix, value, where):
    assert number(save("d", suffix, STRAYS[where], value), FORMULA) == expected(DATA)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_ordinary_file_is_read_the_quick_way(save, suffix, monkeypatch):
    monkeypatch.delattr(spreadsheets, "_scattered_rows")
    assert number(save("plain", suffix, []), FORMULA) == expected(DATA)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_memory_follows_the_filled_cells(save):
    clean = [save("clean", suffix, []) for suffix in SUFFIXES]
    cases = [("right", " "), ("both", " "), ("both", "x")]
    far = [save(f"{at}-{len(cell.strip())}", end, STRAYS[at], cell) for at, cell in cases for end in SUFFIXES]
    done = subprocess.run([sys.executable, "-c", PEAK, *clean, *far], capture_output=True, check=True)
    kilobytes = list(map(int, done.stdout.split()))
    assert kilobytes[-1] - kilobytes[len(clean) - 1] < 100_000


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_kind_of_cell_keeps_its_place(save, suffix):
    rows = [list("abcdefghij")]
    rows += [
        [k, 7, 7, 7, None, f"t{k}", k % 2 == 0, date(2024, 1, 1 + k % 28), k / 7, "=1/0"] for k in range(99)
    ]
    clean = read_data(save("near", suffix, [], rows=rows))
    assert read_data(save("far", suffix, STRAYS["both"], rows=rows)) == clean
    assert clean.rows[3][5:8] == ["t2", True, date(2024, 1, 3)] and clean.rows[3][9] == CellError("#DIV/0!")
    assert [place for place, look in enumerate(clean.looks) if look.hidden] == [1]


def test_far_notes_are_read_and_keep_their_row_numbers(save):
    path = save("notes", ".xlsx", STRAYS["both"], "Checked")
    table = read_table(read_data(path))
    assert table.names == tuple(DATA) and len(table) == len(DATA)
    left_out = "Left out, as other tables or notes: XFD1 and A1048576."
    assert table.notes == (f"The data are in A1:C{len(DATA) + 1}. {left_out}",)
    assert number(path, FORMULA, "--range", "A1:C901") == expected(DATA[:900])
    assert "no data in D1:Z9" in refusal("eval", path, FORMULA, "--range", "D1:Z9")


def test_tables_and_merged_cells_beside_a_far_space(tmp_path):
    data = DATA.sort_values("site", ignore_index=True)
    with xlsxwriter.Workbook(tmp_path / "d.xlsx") as book:
        table, merged = book.add_worksheet(), book.add_worksheet("Data")
        columns = [{"header": name} for name in data]
        table.add_table(
            2, 3, 2 + len(data), 5, {"name": "Sick", "data": as_rows(data)[1:], "columns": columns}
        )
        for place, row in enumerate(as_rows(data)):
            merged.write_row(place, 4, row)
        for site, rows in data.groupby("site").groups.items():
            merged.merge_range(rows[0] + 1, 6, rows[-1] + 1, 6, site, book.add_format())
        for sheet in (table, merged):
            sheet.write("XFD1048576", " ")
    assert number(tmp_path / "d.xlsx", FORMULA) == expected(DATA)
    assert number(tmp_path / "d.xlsx", FORMULA, "--range", "Sick") == expected(DATA)
