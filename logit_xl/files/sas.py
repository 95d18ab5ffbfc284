"""A SAS file as ReadStat will take it, and its dates.

ReadStat refuses a file for two harmless entries in its header. pandas opens those, but reads the rows that
were deleted in SAS as if they were data, and has no value labels.
"""

import mmap
import re
from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd
from pandas.io.sas.sas_constants import sas_date_formats, sas_datetime_formats

from logit_xl.held import DataFile, for_library, size_of

# The layout is from "SAS7BDAT Database Binary Format", by Shotwell and Cummins.
_WIDE_AT, _PADDED_AT, _ENCODING_AT, _RELEASE_AT, _RELEASE_BYTES = 32, 35, 70, 216, 8
_FOUR_MORE = 0x33  # at either of the first two, moves the release by four bytes
_USUAL_RELEASE = re.compile(rb"[\dV]\.\d{4}[MJ]\d")
_WRITTEN_BY_SAS = b"9.0401M0"  # a release that ends in zeros would mean another program, and other padding
_DEFAULT_ENCODING = 0
_TIMES = ("TIME", "HHMM", "TOD", "TIMEAMPM", "E8601TM", "B8601TM")
_SECONDS_IN_UNIT = dict.fromkeys((*sas_datetime_formats, *_TIMES), 1) | dict.fromkeys(
    sas_date_formats, 86_400
)
_DAY_ZERO, _FIRST_DAY, _END = np.array(["1960-01-01", "0001-01-01", "10000-01-01"], dtype="datetime64[us]")


def with_usual_header(path: DataFile, has_encoding: bool) -> mmap.mmap | Path | BinaryIO:
    """The file, with a release that ReadStat knows, and no encoding of its own if the user named one."""
    if size_of(path) < _RELEASE_AT + 2 * _RELEASE_BYTES:
        return for_library(path)
    if isinstance(path, Path):
        with path.open("rb") as file:
            content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)  # changes stay in memory
    else:
        content = mmap.mmap(-1, len(path.content))
        content[:] = path.content
    start = _RELEASE_AT + 4 * sum(content[at] == _FOUR_MORE for at in (_WIDE_AT, _PADDED_AT))
    release = slice(start, start + _RELEASE_BYTES)
    if not _USUAL_RELEASE.fullmatch(content[release]):
        content[release] = _WRITTEN_BY_SAS
    if has_encoding:
        content[_ENCODING_AT] = _DEFAULT_ENCODING
    return content


def convert_dates(frame: pd.DataFrame, formats: Mapping[str, str | None]) -> None:
    """Turn numbers shown as dates or times into those. pyreadstat knows fewer formats, such as MONYY.

    A column with a value that is no date, such as a code of 99999999, stays as SAS's numbers.
    """
    first, end = (np.array([_FIRST_DAY, _END]) - _DAY_ZERO) / np.timedelta64(1, "s")
    for name, shown_as in formats.items():
        kind = (shown_as or "").upper().rstrip("0123456789.").replace("IS8601", "E8601")
        if kind not in _SECONDS_IN_UNIT or frame[name].dtype.kind != "f":
            continue
        seconds = frame[name].to_numpy() * _SECONDS_IN_UNIT[kind]
        if not ((seconds < first) | (seconds >= end)).any():
            elapsed = np.round(seconds * 1e6).astype("timedelta64[us]")
            frame[name] = elapsed if kind in _TIMES else _DAY_ZERO + elapsed
