"""Runs the Windows Python that `.ci/wine-setup` builds. The benchmarks use this too."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[3]
FOLDER = Path(os.environ.get("LOGIT_XL_WINE") or Path.home() / ".cache/logit_xl/wine")
PYTHON = FOLDER / "Zoë Müller" / "python" / "python.exe"
MISSING = "Wine or its Windows Python is missing: install wine and run .ci/wine-setup"


def available():
    return bool(shutil.which("wine")) and (FOLDER / "prefix" / "ready").exists()


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def _environment():
    return {
        **os.environ,
        "LC_ALL": "C.UTF-8",
        "WINEPREFIX": str(FOLDER / "prefix"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml=;ucrtbase=n,b",  # numpy aborts on Wine's own ucrtbase
    }


@contextmanager
def kept_running():
    """Without a program that stays open, each command waits for Wine's services to start and stop."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["wine", "cmd"], env=_environment(), **pipes) as prompt:
        prompt.stdout.readline()
        yield
        prompt.stdin.write(b"exit\r\n")
        prompt.stdin.close()
        prompt.wait()


def wine(*command, cwd=None, stdin="", **variables):
    return subprocess.run(
        ["wine", *command], cwd=cwd or FOLDER, env=_environment() | variables, input=stdin,
        capture_output=True, encoding="utf-8", errors="replace", timeout=600,
    )  # fmt: skip


def python(*arguments, **options):
    # An editable install of this checkout, whichever checkout ran the set-up.
    (PYTHON.parent / "Lib/site-packages/logit_xl.pth").write_text(windows_path(PROJECT))
    return wine(str(PYTHON), "-X", "utf8", "-P", *arguments, **options)


def call_server(calls, *, dll=None, command=None, **options):
    """Make `[name, *arguments]` calls through the real DLL and COM server. See windows_client.py."""
    request = json.dumps({"calls": calls, "dll": dll, "command": command})
    run = python(windows_path(Path(__file__).with_name("windows_client.py")), stdin=request, **options)
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout.splitlines()[-1])
