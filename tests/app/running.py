"""The command `logit-xl app`, running."""

import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def running_app(*arguments, before="", **settings):
    """The process and its address. `before` is Python to run first."""
    program = f"{before}\nfrom logit_xl.cli import main\nmain()"
    command = [sys.executable, "-c", program, "app", "--no-browser", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **settings) as process:
        try:
            yield process, process.stdout.readline().split()[-1]
        finally:
            process.kill()
