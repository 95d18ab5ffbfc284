"""What installing an add-in means for every host."""

import math
import subprocess
import sys
from compileall import compile_dir
from dataclasses import dataclass
from pathlib import Path

import logit_xl
from logit_xl.errors import LogitError

_FIRST_FIT = """
import logit_xl
rows = [["x", "y"], [0, 0], [0, 1], [1, 0], [1, 0], [1, 0], [1, 1]]
print(logit_xl.avg_prob(logit_xl.logit_model(rows, "y ~ x"), "x", 1))
"""


@dataclass(frozen=True)
class Check:
    """One link in the chain from a cell to the statistics."""

    name: str
    ok: bool
    detail: str  # what was found
    remedy: str = ""  # what to do, shown only when the check fails


def compile_bytecode() -> None:
    """Compile the package. Some installers do not, and the first formula would then wait for it.

    Of the libraries, only what a fit imports is needed, and `check_statistics` leaves that compiled.
    """
    compile_dir(Path(logit_xl.__file__).parent, quiet=2)


def refuse_store_python(written: Path, host: str) -> None:
    """Take back a file that the host would never see, and say why."""
    # Windows quietly moves what a Store program writes under AppData to a folder of that program's own.
    if "LocalCache" in written.resolve().parts:
        written.unlink()
        raise LogitError(
            f"Python from the Microsoft Store cannot install into {host}. "
            "Double-click addin\\windows-setup.cmd, or use Python from python.org."
        )


def check_statistics() -> Check:
    """Fit a model in a fresh Python, which like the add-ins' takes nothing from this one's environment."""
    run = subprocess.run(
        [sys.executable, "-E", "-P", "-c", _FIRST_FIT], capture_output=True, text=True, errors="replace"
    )
    # One event in the four rows with x = 1.
    ok = run.returncode == 0 and math.isclose(float(run.stdout), 0.25, rel_tol=1e-6)
    last_words = (run.stderr or run.stdout).strip().rpartition("\n")[2]
    return Check(
        "Statistics",
        ok,
        f"logit_xl {logit_xl.__version__} in {sys.executable}" if ok else last_words,
        "Install logit-xl again, into this Python. The add-ins ignore PYTHONPATH.",
    )
