"""A user's columns come back as they came, and any model gives the same numbers on the copy."""

import csv
import random
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import openpyxl
import pandas as pd
import pytest
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.table import Table

import logit_xl as lx
from logit_xl.cells.plain import given_rows
from logit_xl.cells.raw import cell_text
from logit_xl.cells.table import read_table
from logit_xl.cells.values import Range
from logit_xl.files import read_data
from logit_xl.workbooks.report.rows import report_inputs
from logit_xl.workbooks.report.sheets import describe_report
from logit_xl.workbooks.write import write_book
from tests.cli.running import refusal, succeed
from tests.workbooks.repair import repair_causes

MODEL = "left ~ age + team"
SPELLINGS = {
    "phone": lambda r: f"+4420794{r.randrange(60000, 61000)}",
    "price": lambda r: f"{r.choice('€£')}{r.randrange(38, 44)}",
    "seat": lambda r: f"{r.randrange(1, 5)}E{r.randrange(1, 4)}",
    "clause": lambda r: r.choice(["1.1", "1.10", "1.2", "1.20"]),
    "postcode": lambda r: f"{r.randrange(20000):05}",
    "account": lambda r: str(12345678901234560000 + r.randrange(10**4)),
    "card": lambda r: str(4000000000000000 + r.randrange(10**4)),
    "order": lambda r: str(123456789012 + r.randrange(99)),
    "years": lambda r: r.choice(["NA", "", *map(str, range(12))]),
    "rate": lambda r: f"{r.randrange(1, 99) / 8:g}",
    "cost": lambda r: f"{r.uniform(1, 9):.2f}",
    "share": lambda r: f"{r.randrange(99)}%",
    "comma": lambda r: f"{r.randrange(9)},{r.randrange(1, 9)}",
    "three after a comma": lambda r: f"{r.randrange(1, 9)},{r.randrange(100, 999)}",
    "three after a point": lambda r: f"{r.randrange(1, 9)}.{r.randrange(10, 99)}5",
    "day first": lambda r: f"{r.randrange(1, 29):02}/{r.randrange(1, 13):02}/2024",
    "born": lambda r: f"{r.randrange(1880, 1920)}-02-03",
    "answer": lambda r: r.choice(["TRUE", "FALSE"]),
    "remark": lambda r: r.choice(["#N/A", " two  spaces ", "(5)", "1-2-03", "none"]),
}
TYPED = {
    "count": lambda r: r.randrange(9) / 4,
    "flag": lambda r: r.random() < 0.5,
    "flag or number": lambda r: r.choice([True, 1, 0, False, 2]),
    "day": lambda r: datetime(2024, 1, 1) + timedelta(r.randrange(300)),
    "day or number": lambda r: r.choice([datetime(2024, 5, 6, 7, 8), 45000, "soon"]),
    "clock": lambda r: time(r.randrange(1, 24), 30),
    "took": lambda r: timedelta(hours=r.randrange(25, 90)),
}


def people(seed, makers, count=60):
    r = random.Random(seed)
    usual = {"left": lambda r: r.choice("01"), "age": lambda r: str(r.randrange(20, 60))}
    usual |= {"team": lambda r: r.choice(["Desk", "Field"])}
    return {name: [make(r) for _ in range(count)] for name, make in (usual | makers).items()}


def rows_of(columns):
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def save(path, columns, hidden=(), table=False):
    if path.suffix == ".csv":
        with path.open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream, delimiter=";").writerows(rows_of(columns))
        return path
    book = openpyxl.Workbook()
    for row in rows_of(columns):
        book.active.append([None if cell == "" else cell for cell in row])
    for name in hidden:
        book.active.column_dimensions[get_column_letter(list(columns).index(name) + 1)].hidden = True
    if table:
        book.active.title = "Data"
        book.active.add_table(Table(displayName="Data", ref=book.active.dimensions))
    book.save(path)
    return path


def written(path):
    """The Data sheet's columns, and the headers of those that are hidden."""
    sheet = openpyxl.load_workbook(path)["Data"]
    columns = {
        name: ["" if c is None else c for c in cells] for name, *cells in zip(*sheet.values, strict=True)
    }
    runs = [one for one in sheet.column_dimensions.values() if one.hidden]
    return columns, [name for one in runs for name in list(columns)[one.min - 1 : one.max]]


def estimates(data, model):
    """The numbers, or None if the model is refused."""
    try:
        return lx.logit_fit(data, model)["Estimate"].tolist()
    except lx.LogitError:
        return None


def write_with(command, path):
    output = path.with_name(f"{command}.xlsx")
    if command == "fill":
        succeed("new", "blank", "-o", blank := path.with_name("blank.xlsx"))
        settings = ["--set", "Outcome=left", "--set", "Predictors=age + team"]
        printed = succeed("fill", blank, "--data", path, *settings, "-o", output)
    else:
        printed = succeed(command, path, "--model", MODEL, "-o", output)
    assert repair_causes(output) == []
    return output, printed.output


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("command", ["predict", "report", "fill"])
def test_unused_columns_come_back_as_they_came(tmp_path, command, suffix):
    is_sheet = suffix == ".xlsx"
    columns, hidden = people(1, SPELLINGS | (TYPED if is_sheet else {})), ["price", "cost"] * is_sheet
    path = save(tmp_path / f"d{suffix}", columns, hidden)
    output, _ = write_with(command, path)
    back, still_hidden = written(output)
    assert still_hidden == hidden
    for name in list(columns)[2:]:
        if (command, name) == ("fill", "day or number"):  # it gives a column one format
            assert list(map(cell_text, back[name])) == list(map(cell_text, columns[name]))
            assert datetime in map(type, back[name])
        elif is_sheet:
            assert [(type(c) is bool, c) for c in back[name]] == [(type(c) is bool, c) for c in columns[name]]
        else:
            assert list(map(cell_text, back[name])) == columns[name]
    assert back["age"] == list(map(int, columns["age"]))
    assert is_sheet or {type(cell) for cell in back["years"] if cell not in ("", "NA")} == {int}
    original, copy = read_data(path), read_data(output)
    for name in columns:
        assert estimates(copy, f"left ~ [{name}]") == pytest.approx(estimates(original, f"left ~ [{name}]"))


def test_a_csv_file_comes_back_as_the_same_text(tmp_path):
    columns = people(2, SPELLINGS, 3000)
    columns["postcode"] = [f"{k:05}" for k in range(11_499, 8_499, -1)]  # no zero in the first 1,500
    columns["account"] = [str(10**15 - 1200 + k) for k in range(3000)]
    succeed("predict", save(tmp_path / "d.csv", columns), "--model", MODEL, "-o", tmp_path / "p.csv")
    back = pd.read_csv(tmp_path / "p.csv", dtype=str, keep_default_na=False)
    assert back[list(columns)].to_dict("list") == columns


@pytest.mark.parametrize("seed", range(40))
def test_any_model_gives_the_same_numbers_on_the_written_rows(seed):
    r = random.Random(seed)
    names = r.sample([*SPELLINGS, *["comma", "three after a comma", "three after a point"] * 3], 4)
    columns = people(seed, {name: SPELLINGS[name] for name in names})
    original = Range(rows_of(columns), is_text=seed % 2 == 0)
    used = next((name for name in names if estimates(original, f"left ~ [{name}]")), "age")
    rows = report_inputs(original, f"left ~ [{used}]", None).rows
    for name, *cells in zip(*rows, strict=True):
        assert name in ("left", used) or list(map(cell_text, cells)) == columns[name]
        for model in (f"left ~ [{name}]", f"left ~ factor([{name}])"):
            assert estimates(rows, model) == pytest.approx(estimates(original, model))


@pytest.mark.parametrize("other", ["three after a comma", "three after a point"])
def test_the_only_column_that_shows_the_decimal_mark_stays_text(other):
    columns = people(3, {name: SPELLINGS[name] for name in ("comma", other)})
    rows = report_inputs(Range(rows_of(columns), is_text=True), "left ~ comma", None).rows
    assert [row[3:] for row in rows] == [row[3:] for row in rows_of(columns)]
    del columns[other]
    assert type(report_inputs(rows_of(columns), "left ~ comma", None).rows[1][3]) is float


@pytest.mark.parametrize("command", ["predict", "report"])
def test_a_category_keeps_its_spelling(tmp_path, command):
    levels = {
        "band": lambda r: r.choice(["01", "2.0", "$3"]),
        "size": lambda r: r.choice(["1.50", "S", "M", "L"]),
    }
    columns, output = people(4, levels), tmp_path / "out.xlsx"
    succeed(command, save(tmp_path / "d.csv", columns), "--model", "left ~ factor(band) + size", "-o", output)
    back, _ = written(output)
    assert (back["band"], back["size"]) == (columns["band"], columns["size"])


def test_a_frames_values_that_no_sheet_holds_become_text():
    frame = pd.DataFrame(
        {
            "long": [2**60 + 1, 7],
            "exact": [Decimal("0.12345678901234567891"), Decimal("1.5")],
            "born": pd.to_datetime(["1850-03-04", "1990-05-06"]),
            "ratio": pd.Series([float("inf"), 0.2], dtype="float32"),
            "flag": pd.array([True, None], dtype="boolean"),
        }
    )
    assert given_rows(read_table(frame))[1:] == [
        [str(2**60 + 1), "0.12345678901234567891", "1850-03-04", "inf", True],
        [7, 1.5, datetime(1990, 5, 6), 0.2, None],
    ]


def test_dates_and_long_numbers_show_as_such_however_far_down(tmp_path):
    columns = people(5, {"order": SPELLINGS["order"]}, 600) | {"ended": [""] * 599 + [date(2024, 3, 4)]}
    columns["order"] = list(map(int, columns["order"]))
    output, _ = write_with("predict", save(tmp_path / "d.xlsx", columns))
    *_, order, ended = openpyxl.load_workbook(output)["Data"][601]
    assert (order.number_format, ended.value) == ("0", datetime(2024, 3, 4))


def test_a_note_on_the_rows_shows_beside_dates_and_booleans(tmp_path):
    data = Range(rows_of(people(9, TYPED)), hidden_rows=7)
    write_book(describe_report(data, MODEL), tmp_path / "r.xlsx", "portable")
    summary = openpyxl.load_workbook(tmp_path / "r.xlsx", data_only=True)["Summary"]
    assert "including 7 hidden rows" in str(list(summary.values))


def test_a_csv_copy_says_that_it_shows_hidden_columns(tmp_path):
    path = save(tmp_path / "d.xlsx", people(6, {"price": SPELLINGS["price"]}), ["price"])
    assert 'it shows "price"' in succeed("predict", path, "--model", MODEL, "-o", tmp_path / "p.csv").stdout


def test_a_report_keeps_names_that_have_no_header_and_takes_them_again(tmp_path):
    columns = {None: [""] * 60, "": [f"P{k}" for k in range(60)], **people(7, {}), " ": [""] * 59 + ["ask"]}
    report, printed = write_with("report", path := save(tmp_path / "d.xlsx", columns))
    assert written(report)[0]["Column 2"] == columns[""] and "Column 6 is left out" in printed
    succeed("fill", report, "--data", path, "-o", tmp_path / "again.xlsx")
    assert written(tmp_path / "again.xlsx") == written(report)


@pytest.mark.parametrize("command", ["predict", "report", "fill"])
def test_a_person_called_sum_stays_and_a_total_is_said_to_go(tmp_path, command):
    columns = people(8, {}) | {"name": [*(f"P{k}" for k in range(59)), "Sum"]}
    totals = {name: str(sum(map(int, columns[name]))) for name in ("left", "age")} | {
        "team": "",
        "name": "Sum",
    }
    columns = {name: [*cells, totals[name]] for name, cells in columns.items()}
    output, printed = write_with(command, save(tmp_path / "d.csv", columns))
    assert written(output)[0]["name"] == columns["name"][:-1]
    assert "Row 62 is a total row, not data." in printed


@pytest.mark.parametrize(
    ("old", "texts", "new"),
    [
        (1.5, ["$1,200.50", "$40", "n/a"], [1200.5, 40, "n/a"]),
        (1.5, ["2,5", "1.234,50", "7"], [2.5, 1234.5, 7]),
        (1.5, ["13.20", "12.5", "0.30000000000000004"], [13.2, 12.5, 0.1 + 0.2]),
        (
            date(2020, 1, 1),
            ["03/04/2024", "25/04/2024", ""],
            [datetime(2024, 4, 3), datetime(2024, 4, 25), ""],
        ),
        ("text", ["$40", "2.50", "7"], ["$40", "2.50", "7"]),
        (1.5, ["12", "007", "9"], None),
        (1.5, ["12", "+442079460000", "9"], None),
        (1.5, ["12", "12345678901234567", "9"], None),
        (1.5, ["€40", "£40", "9"], None),
        (1.5, ["2E2", "200", "9"], None),
        (1.5, ["1.1", "1.10", "9"], None),
    ],
)
def test_fill_gives_numbers_where_the_workbook_had_them_unless_that_loses_something(
    tmp_path, old, texts, new
):
    template = save(tmp_path / "t.xlsx", {"who": ["a", "b"], "x": [old, old]}, table=True)
    data = save(tmp_path / "d.csv", {"who": ["c", "d", "e"], "x": texts})
    printed = succeed("fill", template, "--data", data, "-o", tmp_path / "out.xlsx").output
    assert written(tmp_path / "out.xlsx")[0]["x"] == (new or texts)
    assert ('Column "x" held numbers or dates' in printed) == (new is None)


@pytest.mark.parametrize("command", ["predict", "report"])
def test_a_columns_number_format_comes_back(tmp_path, command):
    path = save(tmp_path / "d.xlsx", people(6, {"price": SPELLINGS["price"]}))
    book = openpyxl.load_workbook(path)
    sheet, formats = book.active, {"postcode": "00000", "share": "0%"}
    for column, (name, code) in enumerate(formats.items(), sheet.max_column + 1):
        sheet.cell(1, column, name)
        for row in range(2, sheet.max_row + 1):
            sheet.cell(row, column, row).number_format = code
    book.save(path)
    header, first, *_ = openpyxl.load_workbook(write_with(command, path)[0])["Data"].rows
    found = {name.value: cell.number_format for name, cell in zip(header, first, strict=True)}
    assert formats.items() <= found.items() and found["age"] == "General"


def test_mixed_formats_are_named_and_a_csv_keeps_zeros_and_hours(tmp_path):
    path = save(tmp_path / "d.xlsx", people(6, {}))
    book = openpyxl.load_workbook(path)
    sheet, first = book.active, book.active.max_column + 1
    for row in range(1, sheet.max_row + 1):
        cells = ["fee", "postcode", "wait"] if row == 1 else [40, 501, timedelta(hours=30)]
        formats = ['"€"0' if row == 9 else '"$"0', "00000", "[h]:mm:ss"]
        for column, (cell, code) in enumerate(zip(cells, formats, strict=True), first):
            sheet.cell(row, column, cell).number_format = code
    book.save(path)
    output, printed = write_with("predict", path)
    assert 'The numbers in "fee" had several formats' in printed
    assert openpyxl.load_workbook(output)["Data"][9][-3].number_format == "General"
    succeed("predict", path, "--model", MODEL, "-o", tmp_path / "p.csv")
    assert ",40,00501,30:00:00\n" in (tmp_path / "p.csv").read_text(encoding="utf-8")


def test_text_too_long_for_a_cell_is_refused_and_not_cut(tmp_path):
    path = save(tmp_path / "d.csv", people(6, {}) | {"essay": ["a" * 40_000, *["b"] * 59]})
    assert "characters in a cell" in refusal("report", path, "--model", MODEL, "-o", tmp_path / "r.xlsx")
