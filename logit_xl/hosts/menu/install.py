"""Installs, removes and checks the shortcut that opens the app, for the current user."""

import site
import sys
from pathlib import Path
from typing import Any

import pythoncom
from win32com.shell import shell, shellcon

from logit_xl.errors import LogitError
from logit_xl.hosts.setup import Check, refuse_store_python

FILE_NAME = "logit_xl.lnk"
PYTHON = Path(sys.executable).with_name("pythonw.exe")
_EVEN_IF_MISSING = 0x4000  # CSIDL_FLAG_DONT_VERIFY


def present() -> bool:
    return True


def write_files(directory: Path) -> list[Path]:
    link, path = _new_link(), directory.absolute() / FILE_NAME
    link.SetPath(str(PYTHON))
    # -I would hide a `pip install --user`, and pythonw would then fail without a word.
    link.SetArguments(f"{'-E -P' if site.ENABLE_USER_SITE else '-I'} -m logit_xl app")
    link.SetWorkingDirectory(str(Path.home()))
    link.SetDescription("Logistic regression, answered in probabilities")
    try:
        directory.mkdir(parents=True, exist_ok=True)
        link.QueryInterface(pythoncom.IID_IPersistFile).Save(str(path), True)
    except (OSError, pythoncom.com_error):
        raise LogitError(f'Cannot write {path}. To open the app, run: "{PYTHON}" -m logit_xl app') from None
    return [path]


def install() -> None:
    (path,) = write_files(_programs_folder())
    refuse_store_python(path, "the Start menu")


def uninstall() -> bool:
    try:
        (_programs_folder() / FILE_NAME).unlink()
    except FileNotFoundError:
        return False
    return True


def diagnose() -> list[Check]:
    name, remedy = "Start menu entry", 'Run "logit-xl install menu".'
    link, path = _new_link(), _programs_folder() / FILE_NAME
    if not path.exists():
        # No fault: someone who installed only an add-in has none.
        return [Check(name, True, 'none. "logit-xl install menu" adds one')]
    try:
        link.QueryInterface(pythoncom.IID_IPersistFile).Load(str(path))
    except pythoncom.com_error:
        return [Check(name, False, f"{path} is damaged", remedy)]
    ours = Path(link.GetPath(0)[0]).resolve() == PYTHON.resolve()
    return [Check(name, ours, str(path) if ours else "made for another Python", remedy)]


def _new_link() -> Any:
    return pythoncom.CoCreateInstance(
        shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink
    )


def _programs_folder() -> Path:
    """The user's own part of the Start menu, which a managed PC may keep outside AppData."""
    return Path(shell.SHGetFolderPath(0, shellcon.CSIDL_PROGRAMS | _EVEN_IF_MISSING, None, 0))
