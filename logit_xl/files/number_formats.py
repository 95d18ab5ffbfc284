"""Finds the number formats of an xlsx sheet's columns, such as the 00000 that gives a postcode its zero."""

import re
from collections import defaultdict

from logit_xl.areas import column_number
from logit_xl.files.package import Package

# ECMA-376, 18.8.30. The others are dates, or differ between countries.
_BUILT_IN = {"1": "0", "2": "0.00", "3": "#,##0", "4": "#,##0.00", "9": "0%", "10": "0.00%", "11": "0.00E+00"}
_NUMBER_CELL = re.compile(rb'c r="([A-Z]{1,3})\d+"(?: s="(\d+)")?(?: t="n")?>')


def in_xlsx(package: Package, xml: bytes) -> dict[int, frozenset[str]]:
    """The formats of each column's numbers. Dates and General count as an empty one."""
    codes: dict[int, str] = {}
    for root in map(package.xml, package.related(package.workbook_part, "styles")):
        known = {one.get("numFmtId"): one.get("formatCode", "") for one in root.iterfind("{*}numFmts/*")}
        for style, one in enumerate(root.iterfind("{*}cellXfs/*")):
            code = known.get(one.get("numFmtId")) or _BUILT_IN.get(one.get("numFmtId", ""), "")
            codes |= {style: code} if re.search(r"[0#]", re.sub(r"\[.*?\]", "", code)) else {}
    found = defaultdict(set)
    for letters, number in set(_NUMBER_CELL.findall(xml)) if codes else ():
        found[column_number(letters.decode())].add(codes.get(int(number or 0), ""))
    return {column: frozenset(formats) for column, formats in found.items()}
