import os
import subprocess
import sys

import openpyxl
import pytest

from logit_xl.examples import ORIGINS
from logit_xl.workbooks.gallery import GALLERY
from tests.cli.running import number, refusal, succeed, table
from tests.files.samples import FORMULA, expected, sample
from tests.fill.designed import parts

DATA = sample()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    DATA.to_csv("d.csv", index=False)
    return tmp_path


def texts(path):
    return [
        str(cell) for sheet in openpyxl.load_workbook(path) for row in sheet.values for cell in row if cell
    ]


def python(*arguments, **environment):
    command = [sys.executable, *arguments]
    return subprocess.run(command, capture_output=True, env=os.environ | environment, check=True)


def test_help_loads_no_large_library():
    result = python("-X", "importtime", "-m", "logit_xl", "--help")
    loaded = {line.split("|")[-1].strip() for line in result.stderr.decode().splitlines()}
    assert not loaded & {"numpy", "pandas", "xlsxwriter", "pyopenvba", "tqdm", "xlwings", "lxml.etree"}
    for command in ("report", "predict", "eval", "new", "fill", "install", "uninstall", "doctor"):
        assert f"\n  {command} " in result.stdout.decode()


def test_csv_is_utf8_and_a_report_prints_on_any_console():
    result = python("-m", "logit_xl", "eval", "d.csv", "LOGIT_FIT(Data)", PYTHONIOENCODING="ascii")
    assert "site = Süd" in result.stdout.decode("utf-8")
    assert result.stderr == b""
    assert (
        b"Wrote d-report.xlsx"
        in python("-m", "logit_xl", "report", "d.csv", PYTHONIOENCODING="cp1251").stdout
    )


def test_eval_nests_calls_and_mixes_in_native_functions():
    model = 'LOGIT_MODEL(Data, "ill ~ .")'
    assert number("d.csv", f'=1 - (1 - avg_prob({model}, "Größe", 1.75))') == expected(DATA)
    assert number("d.csv", 'AVG_PROB(Data, "Größe", MAX(Data[Größe]))') == expected(DATA, DATA["Größe"].max())
    assert number("d.csv", f'LET(m, {model}, AVG_PROB(m, "Größe", 1.75, , ))') == expected(DATA)
    assert table("d.csv", 'IFERROR(AVG_PROB(Data, "nothing", 1), "no")') == [["no"]]
    assert number("ODDS(0.75)") == pytest.approx(3)


def test_eval_gives_the_published_chd_figures(shared_data):
    path = shared_data / "chdage.csv"
    assert number(path, 'AVG_PROB(Data, "age", 50)') == pytest.approx(0.55887652, abs=1e-8)
    rows = table(path, "LOGIT_FIT(Data)")
    assert [float(row[1]) for row in rows[1:3]] == pytest.approx([-5.30945337, 0.11092114], abs=1e-7)


def test_users_text_is_disarmed_in_the_csv_and_negative_numbers_are_not():
    sample(sites=("=1+1", 'a"b', "z")).rename(columns={"site": "@site"}).to_csv("e.csv", index=False)
    rows = table("e.csv", 'PROB_TABLE(Data, "@site")')
    assert [row[:2] for row in rows[1:3]] == [["'@site", "'=1+1"], ["'@site", 'a"b']]
    assert float(table("e.csv", "LOGIT_FIT(Data)")[1][1]) < 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["eval", "d.csv", 'AVG_PROB(Data, "sit", 1)'], 'No column "sit". Did you mean "site"?'),
        (["eval", "d.csv", 'LOGIT_FIT(Data, "ill ~ sit")'], 'Error: No column "sit"'),
        (["eval", "d.csv", 'AVG_PROB(Data, "Größe", , "se")'], "value"),
        (["eval", "d.csv", "AVG_PROB(Data, site, 1)"], "Text goes in double quotes"),
        (["eval", "d.csv", "PROB_TABLE(Data, Q1)"], "there are no cells here"),
        (["eval", "d.csv", 'AVG_PROB(Data; "site"; 1)'], "Put commas between arguments"),
        (["eval", "d.csv", "LOGIT_FIT(Data"], "Check its brackets"),
        (["eval", "d.csv", "__import__(1)"], "cannot be calculated"),
        (["eval", "d.csv", "1/0"], "gives #DIV/0!"),
        (["eval", "d.csv", "(" * 2000 + "1" + ")" * 2000], "too long to calculate"),
        (["eval", "d.csv", "1+" * 20_000 + "1"], "Too many characters"),
        (["eval", "d.csv", "AVG_PROB(Data,", "1)"], "Put quotes round it"),
        (["eval", "d.csv"], "Add a formula"),
        (["eval", FORMULA], "Name the data file"),
        (["eval", "gone.csv", FORMULA], 'no file "gone.csv"'),
        (["report"], "Name a data file or an --example"),
        (["report", "d.csv", "--example", "chd"], "one of the two"),
        (["report", "--example", "povrety"], 'Did you mean "poverty"?'),
        (["report", "d.csv", "--model", "ill ~ sit"], 'No column "sit"'),
        (["report", "d.csv", "--options", "wieghts=ill"], 'Did you mean "weights"?'),
        (["report", "d.csv", "--edition", "mac"], "'mac' is not one of"),
        (["report", "d.csv", "--edition", "excel", "--no-data"], "Only the portable"),
        (["report", "d.csv", "-o", "d.csv", "--force"], "must end in .xlsx"),
        (["report", "d.csv", "-o", "nowhere/out.xlsx"], 'no folder "nowhere"'),
        (["report", "d.csv", "-o", "."], "is a folder"),
        (["new", "povrety"], 'Did you mean "poverty"?'),
    ],
)
def test_bad_input_gets_one_line_and_leaves_no_file(folder, arguments, message):
    assert message in refusal(*arguments)
    assert [path.name for path in folder.iterdir()] == ["d.csv"]


def test_a_report_is_portable_and_prints_its_probabilities():
    printed = succeed("report", "d.csv").stdout
    share = number("d.csv", 'AVG_PROB(Data, "site", "Süd")')
    assert any(line.split()[:3] == ["site", "Süd", f"{share:.4f}"] for line in printed.splitlines())
    assert not any(text.startswith("=") and "LOGIT_" in text for text in texts("d-report.xlsx"))
    assert number("d-report.xlsx", FORMULA) == expected(DATA)


def test_a_report_in_the_excel_edition_has_our_formulas():
    succeed("report", "d.csv", "--edition", "excel", "-o", "live")
    assert any(text.startswith("=LOGIT_MODEL(") for text in texts("live.xlsx"))


def test_no_data_leaves_out_the_rows():
    DATA.assign(name=[f"Person {row}" for row in DATA.index]).to_csv("named.csv", index=False)
    succeed("report", "named.csv", "--model", "ill ~ Größe", "--no-data", "-o", "out.xlsx")
    assert not any("Person" in text for text in texts("out.xlsx"))
    assert "Data" not in openpyxl.load_workbook("out.xlsx").sheetnames


def test_a_report_from_an_example_says_where_the_rows_come_from():
    assert "stand-in rows" in succeed("report", "--example", "chd").stdout
    assert any(b"stand-in rows" in part for part in parts("chd-report.xlsx").values())


def test_a_report_says_which_columns_it_left_out_and_whether_it_holds_rows():
    DATA.assign(ID=range(len(DATA))).to_csv("e.csv", index=False)
    printed = succeed("report", "e.csv", "--model", "ill").stdout
    assert 'leave out "ID"' in printed and "e-report.xlsx, which holds every row" in printed
    printed = succeed("report", "e.csv", "--model", "ill", "--no-data").stdout
    assert "e-report-no-data.xlsx, which holds none" in printed


@pytest.mark.parametrize("flags", [[], ["--no-data"]])
def test_an_examples_report_says_on_its_first_sheet_that_the_rows_are_generated(flags):
    succeed("report", "--example", "staff", "-o", "out", *flags)
    assert "generated rows" in openpyxl.load_workbook("out.xlsx", data_only=True)["Summary"]["A2"].value


@pytest.mark.parametrize("command", ["report", "predict"])
def test_a_suggested_model_is_spelled_as_the_command_takes_it(command):
    DATA.assign(weight=DATA["Größe"] + 1).to_csv("e.csv", index=False)
    message = refusal(command, "e.csv", "--model", "ill", "--strict")
    assert (
        '--options "weights=weight"' in message
        and '--model "ill ~ . + weight"' in message
        and "LOGIT_MODEL" not in message
    )


def test_a_long_note_is_printed_once():
    DATA.assign(ill=DATA["ill"].where(DATA["site"] == "Nord", 0)).to_csv("e.csv", index=False)
    printed = succeed("report", "e.csv").stdout
    assert printed.count("see note 1") > 1 and printed.count("Note 1: ") == 1


@pytest.mark.parametrize("name", ORIGINS)
def test_every_example_makes_a_report(name):
    assert f"Wrote {name}-report-no-data.xlsx" in succeed("report", "--example", name, "--no-data").stdout


@pytest.mark.parametrize("command", [["report", "d.csv"], ["new", "chd"]])
def test_a_file_is_replaced_only_when_asked(folder, command):
    (folder / "out.xlsx").write_text("mine")
    assert "--force" in refusal(*command, "-o", "out.xlsx")
    assert (folder / "out.xlsx").read_text() == "mine"
    succeed(*command, "-o", "out.xlsx", "--force")
    assert texts("out.xlsx")


def test_a_report_never_replaces_its_own_data():
    DATA.to_excel("d.xlsx", index=False)
    assert "is an input" in refusal("report", "d.xlsx", "-o", "d.xlsx", "--force")


def test_new_lists_the_gallery():
    listed = {line.split()[0] for line in succeed("new").stdout.splitlines() if line}
    assert listed >= GALLERY.keys()


def test_a_refusal_is_worded_where_numpy_is_broken():
    program = "import sys; sys.modules['numpy'] = None; from logit_xl.cli import main; main()"
    result = subprocess.run(
        [sys.executable, "-c", program, "report", "--example", "stuff"], capture_output=True, text=True
    )
    assert result.stderr == 'Error: No example "stuff". Did you mean "staff"?\n'
