"""Finds the number formats of an xlsx sheet's columns, such as the 00000 that gives a postcode its zero."""

import re
from collections import defaultdict
from statistics import mode

from logit_xl.areas import column_number
from logit_xl.files.package import Package

# ECMA-376, 18.8.30. The others are dates, or differ between countries.
_BUILT_IN = {"1": "0", "2": "0.00", "3": "#,##0", "4": "#,##0.00", "9": "0%", "10": "0.00%", "11": "0.00E+00"}
_CELL = re.compile(rb'c r="([A-Z]{1,3})\d+"(?:[^>]*? s="(\d+)")?[^>/]*>')
_SAMPLE_BYTES = 200_000


def in_xlsx(package: Package, xml: bytes) -> dict[int, str]:
    """Each column's commonest format near the middle of the sheet, if it is one for numbers."""
    styles = defaultdict(list)
    start = max(len(xml) - _SAMPLE_BYTES, 0) // 2
    for letters, style in _CELL.findall(xml, start, start + _SAMPLE_BYTES):
        styles[column_number(letters.decode())].append(int(style or 0))
    codes: dict[int, str] = {}
    for root in map(package.xml, package.related(package.workbook_part, "styles")):
        known = {one.get("numFmtId"): one.get("formatCode", "") for one in root.iterfind("{*}numFmts/*")}
        numbers = (one.get("numFmtId", "") for one in root.iterfind("{*}cellXfs/*"))
        codes |= enumerate(known.get(number) or _BUILT_IN.get(number, "") for number in numbers)
    usual = {column: codes.get(mode(found), "") for column, found in styles.items()}
    return {
        column: code for column, code in usual.items() if re.search(r"[0#]", re.sub(r"\[.*?\]", "", code))
    }
