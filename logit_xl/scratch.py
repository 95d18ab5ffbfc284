"""Where a file's parts are kept until it is whole."""

import shutil
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

_STOPS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
]


@contextmanager
def scratch_folder(beside: Path) -> Iterator[Path]:
    """A private folder for a file's unfinished parts, which goes even if the program is told to stop."""

    def stop(number: int, _: object) -> None:
        shutil.rmtree(folder.name, ignore_errors=True)  # here, since this may have broken into the clean-up
        raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)

    folder = TemporaryDirectory(prefix=".logit-xl-", dir=beside.parent)
    usual = (signal.SIG_DFL, signal.default_int_handler)  # a caller's own handler stays, and so does nohup
    stops = _STOPS if threading.current_thread() is threading.main_thread() else []
    before = {number: signal.signal(number, stop) for number in stops if signal.getsignal(number) in usual}
    try:
        with folder:
            yield Path(folder.name)
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
