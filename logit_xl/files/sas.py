"""A SAS file as ReadStat will take it.

ReadStat refuses a file for two harmless entries in its header. pandas opens those, but reads the rows that
were deleted in SAS as if they were data, and has no value labels.
"""

import mmap
import re
from pathlib import Path

# The layout is from "SAS7BDAT Database Binary Format", by Shotwell and Cummins.
_WIDE_AT, _PADDED_AT, _ENCODING_AT, _RELEASE_AT, _RELEASE_BYTES = 32, 35, 70, 216, 8
_FOUR_MORE = 0x33  # at either of the first two, moves the release by four bytes
_USUAL_RELEASE = re.compile(rb"[\dV]\.\d{4}[MJ]\d")
_WRITTEN_BY_SAS = b"9.0401M0"  # a release that ends in zeros would mean another program, and other padding
_DEFAULT_ENCODING = 0


def with_usual_header(path: Path, has_encoding: bool) -> mmap.mmap | Path:
    """The file, with a release that ReadStat knows, and no encoding of its own if the user named one."""
    if path.stat().st_size < _RELEASE_AT + 2 * _RELEASE_BYTES:
        return path
    with path.open("rb") as file:
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)  # changes stay in memory
    start = _RELEASE_AT + 4 * sum(content[at] == _FOUR_MORE for at in (_WIDE_AT, _PADDED_AT))
    release = slice(start, start + _RELEASE_BYTES)
    if not _USUAL_RELEASE.fullmatch(content[release]):
        content[release] = _WRITTEN_BY_SAS
    if has_encoding:
        content[_ENCODING_AT] = _DEFAULT_ENCODING
    return content
