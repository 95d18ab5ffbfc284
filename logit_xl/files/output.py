"""Writing that loses nothing and runs nothing."""

import csv
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from itertools import chain, repeat
from pathlib import Path
from typing import TextIO

from logit_xl.cells.values import Cell, Grid
from logit_xl.errors import LogitError, quoted
from logit_xl.scratch import scratch_folder

# A spreadsheet starts a new cell at a semicolon, tab or line break too, whatever the quotes say. A number
# followed only by words, such as "-2 log L", can call nothing.
_FORMULA_START = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[-+=@＝＋－＠])(?![-+]\d[\w .%]*\Z)")  # noqa: RUF001


@contextmanager
def replacing(path: str | Path, overwrite: bool) -> Iterator[Path]:
    """A path to write to. The file takes the name `path` only once it is whole."""
    path = Path(path)
    if path.is_dir():
        raise LogitError(f"{quoted(path, 200)} is a folder. Give a file name.")
    if not path.parent.is_dir():
        raise LogitError(f"There is no folder {quoted(path.parent, 200)} to write in.")
    _require_free(path, overwrite)
    try:
        with scratch_folder(path) as folder:
            draft = folder / path.name
            yield draft
            _require_free(path, overwrite)
            if path.exists():
                shutil.copymode(path, draft)  # a private file stays private
            draft.replace(path)
    except PermissionError as error:
        if error.filename and ".logit-xl-" not in str(error.filename):
            raise
        advice = "Close it if it is open, or choose another place with -o."
        raise LogitError(f"Cannot write {quoted(path, 200)}. {advice}") from error


def write_bytes(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise LogitError(f"Cannot write {quoted(path.name, 200)}: {error.strerror}.") from error


def _require_free(path: Path, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        raise LogitError(f"{quoted(path, 200)} exists. Add --force to replace it, or name another with -o.")


def _field(cell: Cell, number_format: str | None) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(abs(cell.total_seconds()), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:02g}"
    if number_format and not number_format.strip("0") and isinstance(cell, int | float) and not cell % 1:
        return f"{int(cell):0{len(number_format)}}"  # a postcode's leading zeros
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, str):
        return _FORMULA_START.sub(r"\1'", cell)
    return "" if cell is None else str(cell)


def write_csv(rows: Grid, stream: TextIO, number_formats: Sequence[str | None] = ()) -> None:
    """Write numbers in full, and an apostrophe before text that a spreadsheet would run as a formula."""
    csv.writer(stream, lineterminator="\n").writerows(
        map(_field, row, chain(number_formats, repeat(None))) for row in rows
    )
