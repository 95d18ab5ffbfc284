"""The records of an xls file, for what calamine does not tell. [MS-XLS] gives their layout."""

import struct
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from logit_xl.held import DataFile

_EOF, _SHEET, _COLUMNS, _DIMENSIONS, _MULRK = 0x0A, 0x85, 0x7D, 0x200, 0xBD
_CELLS = {0x06, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E, _MULRK}  # those with a value


class Record(NamedTuple):
    kind: int
    start: int  # of its content
    end: int


class Biff:
    """An xls file's records. An unexpected file has no sheets here, and is left for calamine to judge."""

    def __init__(self, path: DataFile) -> None:
        from pyopenvba.cfb import CFB  # slow to load, and only these files need it
        from pyopenvba.exceptions import CFBError

        try:
            self._file = CFB.from_bytes(path.read_bytes())
            self.stream = bytearray(self._file.get_stream("Workbook"))
        except (CFBError, KeyError, IndexError, struct.error):
            self.stream = bytearray()
        self.sheets = [self._read("<I", one)[0] for one in self._records(0) if one.kind == _SHEET]

    def _read(self, layout: str, record: Record) -> tuple[int, ...]:
        size = struct.calcsize(layout)
        return struct.unpack(layout, self.stream[record.start : record.start + size].ljust(size, b"\0"))

    def _records(self, start: int) -> Iterator[Record]:
        while start + 4 <= len(self.stream):
            kind, size = struct.unpack_from("<HH", self.stream, start)
            if kind == _EOF or start + 4 + size > len(self.stream):
                return
            yield Record(kind, start + 4, start := start + 4 + size)

    def _head(self, sheet: int, kind: int) -> Iterator[Record]:
        """The records of this kind that come before a sheet's cells."""
        starts = self.sheets[sheet : sheet + 1]
        records = (record for start in starts for record in self._records(start))
        return (one for one in takewhile(lambda one: one.kind not in _CELLS, records) if one.kind == kind)

    def hidden_columns(self, sheet: int) -> list[range]:
        found = (self._read("<5H", record) for record in self._head(sheet, _COLUMNS))
        return [range(first + 1, last + 2) for first, last, _, _, flags in found if flags & 1]

    def extent(self, sheet: int) -> int:
        """How many cells lie between A1 and the sheet's last."""
        found = (self._read("<IIHH", record) for record in self._head(sheet, _DIMENSIONS))
        return max((rows * columns for _, rows, _, columns in found), default=0)

    def cells(self, sheet: int) -> Iterator[tuple[Record, int, int, int]]:
        """Each record of cells, with its row, its first column, and how many it holds side by side."""
        for record in self._records(self.sheets[sheet]):
            if record.kind in _CELLS and record.end - record.start >= 6:
                row, column = self._read("<HH", record)
                count = (record.end - record.start - 6) // 6 if record.kind == _MULRK else 1
                yield record, row + 1, column + 1, count

    def move(self, record: Record, row: int, column: int, count: int) -> None:
        struct.pack_into("<HH", self.stream, record.start, row - 1, column - 1)
        if record.kind == _MULRK:
            struct.pack_into("<H", self.stream, record.end - 2, column + count - 2)

    def saved(self) -> bytes:
        self._file.write_stream("Workbook", bytes(self.stream))
        return self._file.to_bytes()
