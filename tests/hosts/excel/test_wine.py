"""The Windows side, in Windows Python under Wine: the commands, xlwings' real DLL and its COM server."""

import json
import shutil
from pathlib import Path

import pytest

import logit_xl
from logit_xl.functions import sheet
from logit_xl.hosts.excel.conversion import COM_ERROR_BASE
from tests.hosts.excel import wine
from tests.hosts.excel.interpreted import InterpretedExcel
from tests.hosts.excel.test_registry import CHILD_PROCESSES, GROUP_POLICY
from tests.support import needs

EXCEL_KEY = r"HKCR\Excel.Application"
TRUST_KEY = r"HKCU\Software\Microsoft\Office\16.0\Excel\Security"
PRODUCTS_KEY = r"HKLM\Software\Microsoft\Office\ClickToRun\Configuration"
RULES_KEY = rf"HKLM\{GROUP_POLICY}"


def command_line(*arguments):
    run = wine.python("-m", "logit_xl", *arguments)
    return run.returncode, run.stdout + run.stderr


def installed_files():
    return list((wine.FOLDER / "prefix/drive_c/users").glob("*/AppData/Roaming/Microsoft/Excel/XLSTART/*"))


def remove_registry_keys():
    for key in EXCEL_KEY, TRUST_KEY, PRODUCTS_KEY, RULES_KEY:
        wine.wine("reg", "delete", key, "/f")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A copy of the add-in that `install` wrote. Registry keys stand in for Excel."""
    needs(wine.available(), wine.MISSING)
    remove_registry_keys()
    wine.wine("reg", "add", EXCEL_KEY + r"\CurVer", "/ve", "/d", "Excel.Application.16", "/f")
    wine.wine("reg", "add", PRODUCTS_KEY, "/v", "ProductReleaseIds", "/d", "O365ProPlusRetail", "/f")
    status, output = command_line("install")
    assert (status, output.startswith("Installed for Excel")) == (0, True), output
    (path,) = installed_files()
    yield Path(shutil.copy(path, tmp_path_factory.mktemp("installed")))
    remove_registry_keys()


@pytest.fixture(scope="module")
def call_server(installed, tmp_path_factory):
    """Starts Python with the DLL and the command line that the installed add-in's own VBA comes to."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        excel = InterpretedExcel(installed, monkeypatch)
        excel.enter("A1", "=ODDS(0.5)")
    (dll,), (command,) = excel.dlls, excel.commands
    assert "Zoë Müller" in command
    # Excel's current folder is often a workbook's. Python files that lie there must not be imported.
    folder = tmp_path_factory.mktemp("beside a workbook")
    for name in "pandas.py", "statsmodels.py", "scipy.py":
        (folder / name).write_text("raise SystemExit('imported from beside the workbook')")
    return lambda calls: [
        each["cells"] for each in wine.call_server(calls, dll=dll, command=command, cwd=folder)
    ]


def test_the_com_server_answers_as_the_python_api_does(call_server, chd_rows):
    gaps = [*chd_rows, [None, 1.0], [COM_ERROR_BASE + 2042, 0.0]]
    spilled = [*chd_rows, [COM_ERROR_BASE + 2045, 0.0]]
    model, probability, grid, table, predicted, refused, why, spill = call_server(
        [
            ["LOGIT_MODEL", gaps],
            ["AVG_PROB", {"result": 0}, "age", 50.0],
            ["AVG_PROB", {"result": 0}, "age", [[30.0, 40.0, 50.0], [60.0, 70.0, 80.0]], "se"],
            ["LOGIT_FIT", chd_rows],
            ["LOGIT_PREDICT", {"result": 0}],
            ["AVG_PROB", {"result": 0}, "wage", 50.0],
            ["PROB_TABLE", {"result": 0}, "âge 東京"],
            ["LOGIT_MODEL", spilled],
        ]
    )
    assert model[0][0].startswith(sheet.MODEL_MARK)
    assert probability[0] == pytest.approx([logit_xl.avg_prob(chd_rows, "age", 50)], rel=1e-9)
    assert grid[1] == pytest.approx(logit_xl.avg_prob(chd_rows, "age", [60, 70, 80], "se"), rel=1e-9)
    assert [row[1] for row in table[1:3]] == pytest.approx(
        list(logit_xl.logit_fit(chd_rows)["Estimate"]), rel=1e-9
    )
    assert [(type(cell), cell) for (cell,) in predicted[-2:]] == [(int, 2042)] * 2
    assert refused == [[2015]]
    assert why[0][0].startswith(sheet.REFUSAL_MARK + 'No column "âge 東京"')
    assert "#SPILL!" in spill[0][0]


def test_the_com_server_takes_an_outcome_and_loads_statsmodels_for_matched_sets(call_server):
    # With one flag, the levels get their observed shares, and pairs the ratio of the discordant ones.
    trips = [["x", "y"], *([x, y] for x, some in ((0.0, "ABC"), (1.0, "AABC")) for y in some * 5)]
    sets = enumerate([1, 1, 1, 0] * 3)
    pairs = [["set", "x", "y"], *([float(k), float(x == y), float(y)] for k, x in sets for y in (0, 1))]
    _, share, odds = call_server(
        [
            ["LOGIT_MODEL", trips, "y ~ x", "family=multinomial"],
            ["AVG_PROB", {"result": 0}, "x", 1.0, None, None, "A"],
            ["LOGIT_FIT", pairs, "y ~ x", "matched=set"],
        ]
    )
    assert (share[0][0], odds[1][5]) == pytest.approx((0.5, 3))


def test_the_com_server_gives_the_published_chd_results(call_server, shared_csv):
    frame = shared_csv("chdage")
    rows = [list(frame.columns), *frame.map(lambda x: x if isinstance(x, str) else float(x)).values.tolist()]
    table, at_fifty = call_server([["LOGIT_FIT", rows], ["AVG_PROB", rows, "age", 50.0]])
    assert [row[1] for row in table[1:3]] == pytest.approx([-5.309453, 0.110921], abs=1e-6)
    assert at_fifty[0] == pytest.approx([0.558877], abs=1e-6)


def test_doctor_passes_and_after_uninstall_says_what_to_do(installed):
    status, output = command_line("doctor")
    assert (status, output.count("ok  ")) == (0, 6), output

    assert command_line("uninstall", "excel") == (0, "Removed from Excel.\n")
    assert not installed_files()

    wine.wine("reg", "add", TRUST_KEY, "/v", "DisableAllAddins", "/t", "REG_DWORD", "/d", "1", "/f")
    wine.wine("reg", "add", PRODUCTS_KEY, "/v", "ProductReleaseIds", "/d", "ProPlus2019Volume", "/f")
    wine.wine("reg", "add", RULES_KEY, "/v", CHILD_PROCESSES.upper(), "/d", "1", "/f")
    status, output = command_line("doctor", "excel")
    assert status == 1
    assert "FAIL  Excel add-in: not installed" in output
    assert "logit-xl install excel" in output
    assert "all add-ins are switched off" in output
    assert "FAIL  Excel: ProPlus2019Volume looks like Excel 2016 or 2019" in output
    assert 'FAIL  Microsoft Defender: the rule "Block all Office applications' in output


def test_the_real_dlls_reason_reads_well_in_a_cell(installed, monkeypatch):
    script = (
        "from logit_xl.hosts.excel.launch import local_launch; import ctypes, json, pythoncom;"
        "result = (ctypes.c_void_p * 3)();"
        "ctypes.WinDLL(str(local_launch().dll(64))).XLPyDLLActivateAuto(result, b'missing.exe', 1);"
        "print(json.dumps(ctypes.wstring_at(result[1])))"
    )
    excel = InterpretedExcel(installed, monkeypatch)
    excel.python_starts, excel.dll_report = False, json.loads(wine.python("-c", script).stdout)
    assert "Could not create Python process. Error message: File not found. Run" in excel.enter(
        "A1", "=LOGIT_FIT()"
    )


def test_the_set_up_script_stops_when_it_is_run_from_inside_a_zip(tmp_path):
    needs(wine.available(), wine.MISSING)
    (tmp_path / "addin").mkdir()
    script = shutil.copy(wine.PROJECT / "addin/windows-setup.cmd", tmp_path / "addin")
    run = wine.wine("cmd", "/c", wine.windows_path(script), stdin="\n")
    assert (run.returncode, "Extract All" in run.stdout) == (1, True)
