"""addin/mac-app.command, with a temporary folder for the Mac's disk and a shell script for each Python."""

import os
import re
import shutil
import subprocess

import pytest

from logit_xl.hosts import addin_sources
from tests.support import needs

SCRIPT = addin_sources() / "mac-app.command"
PYTHON_ORG = "Library/Frameworks/Python.framework/Versions/{}/bin/python3"
TOOLS = "cat cksum dirname find ln mkdir mktemp readlink rm sort"
STAND_IN = """#!/bin/sh
case "$2 $3" in
    -c*) echo "asked {name}" >> "$LOG"; exit {too_old} ;;
    "-m venv") echo "venv {name}" >> "$LOG"; mkdir "$4/bin" && ln -s "$0" "$4/bin/python" ;;
    "-m pip") echo pip >> "$LOG"; for last; do :; done; test -f "$last/pyproject.toml" && eval "$PIP" ;;
    *) echo "$*" >> "$LOG" ;;
esac
"""
APP = "-I -m logit_xl app"
BREW = "opt/homebrew/bin/python3"
INSTALLS = [f"asked {BREW}", f"venv {BREW}", "pip"]


class Mac:
    def __init__(self, disk):
        self.disk, self.log = disk, disk / "log"
        self.project = disk / "Zoë Müller/Downloads/logit_xl (1)"
        self.folder = disk / "Zoë Müller/Library/Application Support/logit_xl"
        for folder in self.project / "addin", self.project / "logit_xl", disk / "usr/bin":
            folder.mkdir(parents=True)
        for name in "pyproject.toml", "logit_xl/__init__.py":
            (self.project / name).write_text("first")
        for tool in TOOLS.split():
            (disk / "usr/bin" / tool).symlink_to(shutil.which(tool))
        # The copy looks for Python on this disk alone.
        copy = self.project / "addin" / SCRIPT.name
        copy.write_text(re.sub(r"(?<=[ {,])(?=/Library/|/opt/|/usr/)", str(disk), SCRIPT.read_text()))
        shutil.copymode(SCRIPT, copy)
        self.add_python("usr/bin/python3", too_old=True)

    def add_python(self, name, too_old=False):
        path = self.disk / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(STAND_IN.format(name=name, too_old=int(too_old)))
        path.chmod(0o755)

    def double_click(self, pip="true"):
        """The exit status, and what the Pythons were asked to do. `pip` is run in pip's place."""
        self.log.write_text("")
        variables = {"HOME": self.disk / "Zoë Müller", "PATH": f"{self.disk}/own:{self.disk}/usr/bin"}
        script = self.project / "addin" / SCRIPT.name
        variables |= {"LOG": self.log, "PIP": pip, "SCRIPT": script}
        run = subprocess.run([script], env=variables, capture_output=True, text=True, timeout=60)
        self.complaint = run.stderr
        return run.returncode, self.log.read_text().splitlines()

    def environments(self):
        return list(self.folder.glob("python.*"))


@pytest.fixture
def bare_mac(tmp_path):
    needs(os.name == "posix" and shutil.which("/bin/bash"), "/bin/bash is missing")
    return Mac(tmp_path)


@pytest.fixture
def mac(bare_mac):
    bare_mac.add_python(BREW)
    return bare_mac


def test_it_installs_once_and_then_only_starts_the_app(mac):
    assert (mac.double_click(), mac.complaint) == ((0, [*INSTALLS, APP]), "")
    for litter in "logit_xl/.DS_Store", "logit_xl/cells.pyc":
        (mac.project / litter).write_text("")
    mac.project = mac.project.rename(mac.project.with_name("moved"))
    assert (mac.double_click(), mac.complaint) == ((0, [APP]), "")


@pytest.mark.parametrize("changed", ["pyproject.toml", "logit_xl/__init__.py", "addin/new.bas"])
def test_another_download_replaces_the_installation(mac, changed):
    mac.double_click()
    (mac.project / changed).write_text("other")
    assert mac.double_click() == (0, [*INSTALLS, APP])
    assert mac.environments() == [(mac.folder / "python").resolve()]


@pytest.mark.parametrize(
    "name", [PYTHON_ORG.format("3.13"), "opt/homebrew/bin/python3.12", "usr/local/bin/python3", "own/python3"]
)
def test_it_passes_over_an_old_python_for_a_new_one(bare_mac, name):
    bare_mac.add_python(PYTHON_ORG.format("3.10"), too_old=True)
    bare_mac.add_python(name)
    status, calls = bare_mac.double_click()
    assert (status, calls[-3:]) == (0, [f"venv {name}", "pip", APP])


def test_with_only_apples_python_it_says_where_to_get_one_and_never_runs_it(bare_mac):
    assert bare_mac.double_click() == (1, [])
    assert "https://www.python.org/downloads/macos/" in bare_mac.complaint
    assert not bare_mac.folder.exists()


def test_it_installs_anew_when_its_python_has_gone(mac):
    mac.double_click()
    (mac.disk / BREW).unlink()
    mac.add_python("own/python3")
    assert mac.double_click() == (0, ["asked own/python3", "venv own/python3", "pip", APP])


@pytest.mark.parametrize(
    ("pip", "left"),
    [("false", 0), ("kill -HUP $PPID", 0), ("kill -KILL $PPID", 1)],
    ids=["pip fails", "the window is closed", "the power fails"],
)
def test_an_unfinished_installation_is_done_again(mac, pip, left):
    status, calls = mac.double_click(pip)
    assert (status != 0, calls) == (True, INSTALLS)
    assert len(mac.environments()) == left
    assert mac.double_click() == (0, [*INSTALLS, APP])


def test_a_failed_update_leaves_the_earlier_download_working(mac):
    mac.double_click()
    (mac.project / "pyproject.toml").write_text("other")
    assert mac.double_click("false") == (1, INSTALLS)
    assert "was not installed" in mac.complaint
    (mac.project / "pyproject.toml").write_text("first")
    assert mac.double_click() == (0, [APP])


def test_a_second_double_click_while_it_installs_spoils_nothing(mac):
    assert mac.double_click('PIP=true "$SCRIPT"') == (0, [*INSTALLS, *INSTALLS, APP, APP])
    assert (mac.double_click(), len(mac.environments())) == ((0, [APP]), 1)


def test_away_from_the_download_it_says_so(mac):
    (mac.project / "pyproject.toml").unlink()
    assert mac.double_click() == (1, [])
    assert "whole download" in mac.complaint
