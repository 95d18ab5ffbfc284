"""A copy of a workbook in which each scattered sheet has its cells packed together.

calamine takes memory for every cell up to a sheet's last, so one space in XFD1 would cost gigabytes.
"""

import io
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any
from zipfile import ZipFile

from logit_xl.areas import Address, Area, column_letters, column_number
from logit_xl.files.biff import Biff
from logit_xl.files.package import Package

Read = Callable[[str], bytes]  # gives a part of the package

_WIDTH = 256  # of a packed sheet; an xls file has no more
_FEW_CELLS = 500_000  # up to which empty ones cost little
_NOWHERE = Area("", 1, 1, 0, 0)
_XLSX_TAG = re.compile(rb"(<(?:\w+:)?(row|c))(\s[^>]*?)?(/?>)")
_ADDRESS = re.compile(rb"""\sr=["']([A-Z]{0,3})(\d{1,9})["']""")
_ODS_SHEET = re.compile(rb"(<table:table\s[^>]*(?<!/)>)(.*?)(?=</table:table>)", re.DOTALL)
_ODS_TAG = re.compile(
    rb"<table:table-row\b([^>]*)>|<(table:(?:covered-)?table-cell)\b([^>]*?)(?:/>|>.*?</\2>)", re.DOTALL
)
_ODS_REPEAT = re.compile(rb"""\stable:number-(?:rows|columns)-repeated=["'](\d{1,9})["']""")
_ODS_FILLED = rb"(?:value-type|:formula)="
_ODS_GAPS = [  # a hundred empty columns before a cell in their row, or rows before a cell in their sheet
    re.compile(rb"""%s-repeated=["']\d{3}(?:[^<]*<(?!/?table:%s[ >]))*?[^<]*?%s""" % (way, end, _ODS_FILLED))
    for way, end in [(b"columns", b"table-row"), (b"rows", b"table")]
]


@dataclass
class Packed:
    content: bytes = b""  # empty if no sheet is scattered
    homes: dict[int, list[Area]] = field(default_factory=dict)  # of each packed cell, by the sheet's place


def unpacked(rows: list[list[Any]], homes: list[Area]) -> Iterator[tuple[Area, Any]]:
    """Each value of a packed sheet, and where it belongs."""
    for start, row in zip(range(0, len(homes), _WIDTH), rows, strict=False):
        pairs = zip(homes[start : start + _WIDTH], row, strict=False)
        yield from ((home, value) for home, value in pairs if value is not None)


def _next_place(homes: list[Area]) -> Address:
    row, column = divmod(len(homes), _WIDTH)
    return Address("", row + 1, column + 1)


def _with_parts(package: Package, parts: Mapping[str, bytes]) -> bytes:
    if not parts:
        return b""
    with ZipFile(copy := io.BytesIO(), "w") as archive:
        package.copy_to(archive, parts)
    return copy.getvalue()


def _is_scattered(xml: bytes) -> bool:
    """Whether an xlsx sheet spans more cells than it has bytes. What it says of its own size may be wrong."""
    end = xml.rfind(b"</c>")
    end = xml.rfind(b":c>") if end < 0 else end
    last = _ADDRESS.match(xml, max(xml.rfind(b' r="', 0, max(end, 0)), 0))
    widest = max(len(xml), _FEW_CELLS) // max(int(last[2]), 1) if last else None
    if not widest:
        return widest == 0
    filled = re.compile(rb' r="([A-Z]{%d,3})\d[^>/]*>' % min(len(column_letters(widest)), 3))
    return any(column_number(letters.decode()) > widest for letters in set(filled.findall(xml)))


def _packed_xlsx_sheet(xml: bytes, homes: list[Area]) -> bytes:
    row = column = 0

    def moved(tag: re.Match[bytes]) -> bytes:
        nonlocal row, column
        start, kind, attributes, end = tag.groups(b"")
        given = _ADDRESS.search(attributes)
        if kind == b"row":
            row, column = int(given[2]) if given else row + 1, 0
            return tag[0]
        row, column = (int(given[2]), column_number(given[1].decode())) if given else (row, column + 1)
        if end == b"/>":
            return b""
        place = _next_place(homes).a1.encode()
        homes.append(Area("", row, column, row, column))
        return b'%s r="%s"%s>' % (start, place, _ADDRESS.sub(b"", attributes))

    return _XLSX_TAG.sub(moved, xml)


def pack_xlsx(package: Package, read: Read, wanted: str) -> Packed:
    """The workbook with its scattered cells packed. If a sheet is called `wanted`, only that is seen to."""
    sheets = list(enumerate(package.sheet_parts().items()))
    named = [(place, sheet) for place, sheet in sheets if sheet[0].casefold() == wanted.casefold()]
    homes: dict[int, list[Area]] = {}
    parts = {
        part: _packed_xlsx_sheet(read(part), homes.setdefault(place, []))
        for place, (_, part) in named or sheets
        if part in package.archive.NameToInfo and _is_scattered(read(part))
    }
    return Packed(_with_parts(package, parts), homes)


def _packed_ods_sheet(xml: bytes, homes: list[Area]) -> bytes:
    cells, top, bottom, right = [], 0, 0, 0
    for tag in _ODS_TAG.finditer(xml):
        repeat = _ODS_REPEAT.search(tag[1] or tag[3] or b"")
        count = int(repeat[1]) if repeat else 1
        if not tag[2]:
            top, bottom, right = bottom + 1, bottom + count, 0
            continue
        left, right = right + 1, right + count
        if b"value-type=" in tag[3]:
            cells.append(_ODS_REPEAT.sub(b"", tag[0], 1))
            homes.append(Area("", top, left, bottom, right))
    lines = (b"".join(cells[start : start + _WIDTH]) for start in range(0, len(cells), _WIDTH))
    return b"".join(b"<table:table-row>%s</table:table-row>" % line for line in lines)


def pack_ods(package: Package, read: Read) -> Packed:
    """The workbook, with every sheet packed if one is scattered, since calamine reads them all."""
    xml = read("content.xml")
    if not any(gap.search(xml) for gap in _ODS_GAPS):
        return Packed()
    homes: dict[int, list[Area]] = {}
    xml = _ODS_SHEET.sub(
        lambda one: one[1] + _packed_ods_sheet(one[2], homes.setdefault(len(homes), [])), xml
    )
    return Packed(_with_parts(package, {"content.xml": xml}), homes)


def pack_xls(file: Biff) -> Packed:
    most = max(len(file.stream), _FEW_CELLS)
    scattered: dict[int, list[Area]] = {k: [] for k in range(len(file.sheets)) if file.extent(k) > most}
    for sheet, homes in scattered.items():
        for record, row, left, count in file.cells(sheet):
            if len(homes) % _WIDTH + count > _WIDTH:  # a record's cells stay in one row
                homes += [_NOWHERE] * (-len(homes) % _WIDTH)
            file.move(record, *_next_place(homes)[1:], count)
            homes += [Area("", row, column, row, column) for column in range(left, left + count)]
    return Packed(file.saved() if scattered else b"", scattered)
