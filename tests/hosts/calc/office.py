"""Drives a real, headless LibreOffice with a private profile."""

import json
import os
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import uuid
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support import needs

UNO_PYTHON = "/usr/bin/python3"  # Debian's python3-uno is built for this interpreter only
PATIENCE = 300  # seconds


def needs_office():
    present = shutil.which("soffice") and shutil.which(UNO_PYTHON)
    present = (
        present and subprocess.run([UNO_PYTHON, "-c", "import uno"], capture_output=True).returncode == 0
    )
    needs(present, "LibreOffice Calc and python3-uno are not installed")


@dataclass(frozen=True)
class Office:
    folder: Path
    process: subprocess.Popen
    bridge: subprocess.Popen

    def ask(self, method, *arguments):
        print(json.dumps([method, arguments]), file=self.bridge.stdin, flush=True)
        if not select.select([self.bridge.stdout], [], [], PATIENCE)[0]:
            raise TimeoutError(f"LibreOffice did not answer {method}")
        error, result = json.loads(self.bridge.stdout.readline())
        if error:
            raise RuntimeError(error)
        return result

    def open(self, path=None):
        """Open a copy of a workbook (so that no lock file is left beside it), or a new empty one."""
        if path is None:
            return Document(self, self.ask("open", "private:factory/scalc"))
        copy = shutil.copy(path, tempfile.mkdtemp(dir=self.folder))
        return Document(self, self.ask("open", Path(copy).as_uri()))


@dataclass(frozen=True)
class Document:
    """`where` is `B2`, `Sheet!A1:C3`, a defined name, a table's name, or a whole sheet's name."""

    office: Office
    number: int

    def ask(self, method, *arguments):
        return self.office.ask(method, self.number, *arguments)

    def rows(self, where):
        """Numbers as floats, a blank as "", and an error as its text, such as "#N/A"."""
        return self.ask("rows", where)

    def get(self, where):
        return self.rows(where)[0][0]

    def set(self, where, value):
        """Put a number, text, None (a blank) or a list of rows, starting at the top left of `where`."""
        self.ask("set", where, value if isinstance(value, list) else [[value]])

    def enter(self, where, formula):
        """Type a formula. Over a range such as `A1:C9` it is an array formula."""
        self.ask("enter", where, formula)

    def formula(self, where):
        return self.ask("formula", where)

    def sheets(self):
        return self.ask("sheets")

    def recalculate(self):
        """Calculate every formula afresh, whatever result the file stored."""
        self.ask("recalculate")

    def save(self, path):
        """Write a copy as xlsx, xls, ods or pdf, by the suffix."""
        self.ask("save", Path(path).resolve().as_uri())

    def close(self):
        self.ask("close")


def private_environment(folder):
    """Variables that keep LibreOffice's profile, and the extensions that root installs, inside `folder`."""
    folder = Path(folder).resolve()
    for part in ("profile", "shared/cache"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    # LibreOffice's own Python takes its library from the first python3 on the PATH.
    return {
        "PATH": os.pathsep.join([str(Path(UNO_PYTHON).parent), *os.get_exec_path()]),
        "UserInstallation": (folder / "profile").as_uri(),
        "UNO_SHARED_PACKAGES": (folder / "shared").as_uri(),
    }


@contextmanager
def running_office(folder, extension=False, locale="C.UTF-8"):
    """Start LibreOffice with its settings in `folder`, and our extension installed if asked."""
    needs_office()
    environment = os.environ | private_environment(folder)
    if extension:
        script = "from logit_xl.hosts.calc.install import install; install()"
        subprocess.run([sys.executable, "-c", script], env=environment, check=True)
    pipe = uuid.uuid4().hex
    process = subprocess.Popen(
        ["soffice", "--headless", "--norestore", f"--accept=pipe,name={pipe};urp;"],
        env=environment | {"LC_ALL": locale},
        stdin=subprocess.DEVNULL,
        start_new_session=True,
    )
    script = Path(__file__).with_name("uno_bridge.py")
    with subprocess.Popen(
        [UNO_PYTHON, "-I", script, pipe], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as bridge:
        try:
            yield Office(Path(folder).resolve(), process, bridge)
        finally:
            bridge.kill()
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
