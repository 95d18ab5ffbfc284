"""Installing, checking and removing the extension, with the real unopkg and a private profile."""

import os
import pwd
import subprocess
import sys
import tempfile
import zipfile
from functools import partial
from pathlib import Path

import pytest

from logit_xl import LogitError
from logit_xl.hosts.calc import extension, install
from tests.hosts.calc.office import needs_office, private_environment, running_office


@pytest.fixture
def home(monkeypatch):
    needs_office()
    with tempfile.TemporaryDirectory(prefix="José María ") as folder:
        for name, value in private_environment(folder).items():
            monkeypatch.setenv(name, value)
        yield Path(folder)


def failures():
    return {check.name: check.detail for check in install.diagnose() if not check.ok}


def odds_of_a_half(home):
    with running_office(home) as office:
        book = office.open()
        book.enter("A1", "=ODDS(0.5)")
        book.enter("A2", "=LOGIT_FIT(B1:B2)")
        return book.get("A1"), book.get("A2")


def test_install_check_and_remove(home):
    assert failures() == {"Calc extension": "not installed"}
    install.install()
    install.install()
    assert failures() == {}
    assert odds_of_a_half(home)[0] == 1
    assert install.uninstall() is True
    assert install.uninstall() is False
    assert odds_of_a_half(home)[0] == "#NAME?"


def test_an_ordinary_user_installs_into_their_own_profile(home, monkeypatch):
    (path,) = install.write_files(home)
    if os.geteuid() == 0:
        _, _, user, group, *_ = pwd.getpwnam("nobody")
        for part in (home, *home.rglob("*")):
            os.chown(part, user, group)
        monkeypatch.setenv("HOME", str(home))
        monkeypatch.setattr(os, "geteuid", lambda: user)
        monkeypatch.setattr(subprocess, "run", partial(subprocess.run, user=user, group=group, cwd=home))
        monkeypatch.setattr(
            install, "write_files", lambda folder: [path]
        )  # root's own folder is closed to them
    install.install()
    assert list((home / "profile").rglob("settings.json")) and not list(
        (home / "shared").rglob("settings.json")
    )
    assert install.uninstall() is True


def test_a_python_that_has_gone_is_reported_in_the_cell_and_by_doctor(home, monkeypatch):
    with monkeypatch.context() as moved:
        moved.setattr(extension, "WORKER_COMMAND", [str(home / "old" / "python")])
        install.install()
    assert "another Python" in failures()["Calc extension"]
    number, table = odds_of_a_half(home)
    assert number.startswith("Err:") and "Cannot start" in table and "logit-xl doctor" in table


def test_a_python_that_always_dies_is_reported(home, monkeypatch):
    broken = [sys.executable, "-E", "-c", "import numpi"]
    monkeypatch.setattr(extension, "WORKER_COMMAND", broken)
    monkeypatch.setattr(install, "WORKER_COMMAND", broken)
    install.install()
    assert "numpi" in failures()["Python behind the extension"]
    assert "stopped before it answered" in odds_of_a_half(home)[1]


def test_without_libreoffice(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(install, "_usual_folders", list)
    assert not install.present() and not install.uninstall()
    assert failures() == {"LibreOffice": "not found"}
    with pytest.raises(LogitError, match="LibreOffice was not found"):
        install.install()
    (path,) = install.write_files(tmp_path / "new folder")
    assert "META-INF/manifest.xml" in zipfile.ZipFile(path).namelist()
