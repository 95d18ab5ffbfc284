"""Installs, removes and checks the add-in, for the current user."""

import os
import sys
from pathlib import Path
from zipfile import BadZipFile

from pyopenvba import ExcelFile
from pyopenvba.exceptions import PyOpenVBAError

from logit_xl.errors import LogitError
from logit_xl.hosts.excel import registry, vba
from logit_xl.hosts.excel.build import FILE_NAME, addin_bytes
from logit_xl.hosts.excel.client import started_server
from logit_xl.hosts.excel.launch import Launch, local_launch
from logit_xl.hosts.setup import Check, refuse_store_python

REINSTALL = 'Close Excel and run "logit-xl install excel".'
WINDOWS_ONLY = 'Elsewhere, use LibreOffice Calc, or the workbook that "logit-xl report" writes.'


def present() -> bool:
    return registry.excel_version() is not None


def write_files(directory: Path) -> list[Path]:
    content, path = addin_bytes(local_launch()), directory / FILE_NAME
    try:
        directory.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except PermissionError:
        raise LogitError(f"Cannot write {path}. Close Excel and try again.") from None
    return [path]


def install() -> None:
    if sys.platform != "win32":
        raise LogitError(f"The Excel add-in runs only on Windows. {WINDOWS_ONLY}")
    (path,) = write_files(_start_folder())
    refuse_store_python(path, "Excel")


def uninstall() -> bool:
    if sys.platform != "win32":
        return False
    try:
        (_start_folder() / FILE_NAME).unlink()
    except FileNotFoundError:
        return False
    except PermissionError:
        raise LogitError(f"Cannot remove {FILE_NAME}. Close Excel and try again.") from None
    return True


def diagnose() -> list[Check]:
    if sys.platform != "win32":
        return [Check("Excel for Windows", False, "this is not Windows", WINDOWS_ONLY)]
    launch = local_launch()
    settings = [registry.check_excel(), registry.check_trust(), registry.check_defender()]
    return [*settings, _check_addin(launch), _check_server(launch)]


def _start_folder() -> Path:
    """The folder whose files Excel opens and trusts, with no administrator and no setting changed."""
    return Path(os.environ["APPDATA"], "Microsoft", "Excel", "XLSTART")


def _check_addin(launch: Launch) -> Check:
    path = _start_folder() / FILE_NAME
    if not path.exists():
        return Check("Excel add-in", False, "not installed", REINSTALL)
    try:
        with ExcelFile(path) as addin:
            installed = "".join(map(addin.get_module, addin.module_names())).replace("\r\n", "\n")
    except (PyOpenVBAError, BadZipFile):
        return Check("Excel add-in", False, f"{path} is damaged", REINSTALL)
    if all(source in installed for source in vba.modules(launch).values()):
        return Check("Excel add-in", True, str(path))
    return Check("Excel add-in", False, "made for another Python, or another version of logit_xl", REINSTALL)


def _check_server(launch: Launch) -> Check:
    """Start Python as the add-in does, and ask for the odds of one half."""
    name = "Python behind the add-in"
    remedy = (
        "Run: pip install --force-reinstall xlwings pywin32. Security software may also block pythonw.exe."
    )
    try:
        with started_server(launch.dll(64 if sys.maxsize > 2**32 else 32), launch.command) as server:
            odds = server.call("ODDS", 0.5)
    except (LogitError, OSError, ImportError) as error:
        return Check(name, False, str(error), remedy)
    return Check(name, odds == [[1.0]], launch.python, remedy)
