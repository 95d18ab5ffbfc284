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
USERS = wine.FOLDER / "prefix/drive_c/users"
ENTRY = "*/AppData/Roaming/Microsoft/Windows/Start Menu/Programs/logit_xl.lnk"
READ_ENTRY = """
import json, sys, pythoncom
from win32com.shell import shell
link = pythoncom.CoCreateInstance(shell.CLSID_ShellLink, None, pythoncom.CLSCTX_ALL, shell.IID_IShellLink)
link.QueryInterface(pythoncom.IID_IPersistFile).Load(sys.argv[1])
print(json.dumps([link.GetPath(0)[0], link.GetArguments()]))
"""
APP_STAND_IN = """
import os, sys
if sys.orig_argv[-1] == "app":
    os.mkdir(sys.prefix + "/started")
    os._exit(0)
"""


@pytest.fixture(scope="module", autouse=True)
def running():
    needs(wine.available(), wine.MISSING)
    with wine.kept_running():
        yield


def command_line(*arguments):
    run = wine.python("-m", "logit_xl", *arguments)
    return run.returncode, run.stdout + run.stderr


def installed_files():
    return list(USERS.glob("*/AppData/Roaming/Microsoft/Excel/XLSTART/*"))


def start_menu_entry():
    """The program that the entry runs, and its arguments."""
    (path,) = USERS.glob(ENTRY)
    return json.loads(wine.python("-c", READ_ENTRY, wine.windows_path(path)).stdout)


def remove_installed():
    for path in [*USERS.glob(ENTRY), *installed_files()]:
        (shutil.rmtree if path.is_dir() else Path.unlink)(path)


def add_excel():
    wine.wine("reg", "add", EXCEL_KEY + r"\CurVer", "/ve", "/d", "Excel.Application.16", "/f")
    wine.wine("reg", "add", PRODUCTS_KEY, "/v", "ProductReleaseIds", "/d", "O365ProPlusRetail", "/f")


def remove_registry_keys():
    for key in EXCEL_KEY, TRUST_KEY, PRODUCTS_KEY, RULES_KEY:
        wine.wine("reg", "delete", key, "/f")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A copy of the add-in that `install` wrote. Registry keys stand in for Excel."""
    remove_registry_keys()
    add_excel()
    status, output = command_line("install")
    assert (status, "Installed for Excel" in output) == (0, True), output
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
    assert (status, output.count("ok  ")) == (0, 7), output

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
    (tmp_path / "addin").mkdir()
    script = shutil.copy(wine.PROJECT / "addin/windows-setup.cmd", tmp_path / "addin")
    run = wine.wine("cmd", "/c", wine.windows_path(script), stdin="\n")
    assert (run.returncode, "Extract All" in run.stdout) == (1, True)


@pytest.fixture
def bare_windows():
    """Windows with no spreadsheet program, and nothing of ours installed."""
    remove_registry_keys()
    remove_installed()
    yield
    remove_registry_keys()
    remove_installed()


def test_with_no_spreadsheet_program_the_entry_is_installed_checked_and_removed(bare_windows):
    status, output = command_line("install")
    assert (status, "Found neither" in output, "Added logit_xl to the Start menu" in output) == (
        0,
        True,
        True,
    )
    # This Python is no environment, so it may have packages of the user's own, which -I would hide.
    pythonw = wine.windows_path(wine.PYTHON.with_name("pythonw.exe"))
    assert start_menu_entry() == [pythonw, "-E -P -m logit_xl app"]

    (path,) = USERS.glob(ENTRY)
    path.write_bytes(path.read_bytes()[:10])
    status, output = command_line("doctor", "menu")
    assert (status, "is damaged" in output, "logit-xl install menu" in output) == (1, True, True)

    assert command_line("uninstall")[1].startswith("Removed from the Start menu.")
    assert not path.exists()
    status, output = command_line("doctor", "menu")
    assert (status, "Start menu entry: none" in output) == (0, True)


def test_a_start_menu_that_cannot_be_written_does_not_stop_the_add_in(bare_windows):
    add_excel()
    (app_data,) = USERS.glob("*/AppData")
    (app_data / ENTRY.removeprefix("*/AppData/")).mkdir()
    status, output = command_line("install")
    assert (status, "Installed for Excel" in output, "To open the app, run" in output) == (1, True, True)


@pytest.fixture(scope="module")
def local_app_data(tmp_path_factory):
    """A folder in which the set-up script finds Python, and needs no network: pip does nothing."""
    # Wine's shortcuts keep only the letters of its code page, so 東京 cannot be tried here.
    folder = tmp_path_factory.mktemp("user") / "Zoë Müller (1)"
    packages = folder / "logit_xl/python/Lib/site-packages"
    for each in packages, folder / "Programs/Python":
        each.mkdir(parents=True)
    (folder / "Programs/Python/Python312").symlink_to(wine.PYTHON.parent)
    (folder / "logit_xl/pip.py").touch()
    (folder / "logit_xl/sitecustomize.py").write_text(APP_STAND_IN)
    (packages / "stand_ins.pth").write_text(
        "import site, sys; site.addsitedir(sys.base_prefix + '/Lib/site-packages');"
        "sys.path.insert(0, sys.prefix + '/..')"
    )
    # Wine sets LOCALAPPDATA itself, whatever it is given.
    (folder / "run.cmd").write_text('@set "LOCALAPPDATA=%CD%"\n@"%SCRIPT%"\n')
    wine.python("-V")  # makes this checkout the installed one
    return folder


def set_up(local_app_data):
    """The script's exit status, and its last two lines before it waits for a key."""
    script = wine.windows_path(wine.PROJECT / "addin/windows-setup.cmd")
    run = wine.wine("cmd", "/c", "run.cmd", cwd=local_app_data, stdin="\n", SCRIPT=script)
    assert "Traceback" not in run.stderr, run.stderr
    return run.returncode, *run.stdout.splitlines()[-3:-1]


def test_the_set_up_script_leaves_an_entry_that_starts_the_app(bare_windows, local_app_data):
    status, verdict, advice = set_up(local_app_data)
    assert (status, verdict, "press the Windows key" in advice) == (0, "Set-up is finished.", True)
    environment = local_app_data / "logit_xl/python"
    pythonw = wine.windows_path(environment / "Scripts/pythonw.exe")
    assert start_menu_entry() == [pythonw, "-I -m logit_xl app"]
    wine.wine("start", "/wait", "/unix", *USERS.glob(ENTRY))
    assert (environment / "started").exists()
    assert "FAIL  Start menu entry: made for another Python" in command_line("doctor")[1]


def test_the_set_up_script_leaves_an_entry_when_the_add_in_fails(bare_windows, local_app_data):
    add_excel()
    (app_data,) = USERS.glob("*/AppData")
    (app_data / "Roaming/Microsoft/Excel/XLSTART/logit_xl.xlam").mkdir(parents=True)
    status, verdict, advice = set_up(local_app_data)
    assert (status, "did not finish" in verdict, "press the Windows key" in advice) == (1, True, True)
    assert start_menu_entry()[1] == "-I -m logit_xl app"


def test_the_set_up_script_leaves_an_entry_when_a_check_fails(bare_windows, local_app_data):
    add_excel()
    wine.wine("reg", "add", TRUST_KEY, "/v", "DisableAllAddins", "/t", "REG_DWORD", "/d", "1", "/f")
    status, verdict, advice = set_up(local_app_data)
    assert (status, "a check failed" in verdict, "press the Windows key" in advice) == (1, True, True)
    assert start_menu_entry()[1] == "-I -m logit_xl app"
