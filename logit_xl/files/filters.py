"""Finds the rows that a filter hides. calamine reads them like any other."""

import re

from logit_xl.files.areas import LAST_ROW, parse_area
from logit_xl.files.package import ODS_TABLE, Element, Package, streamed

_TRUE = ("1", "true")
_HIDDEN_ROW = re.compile(rb"""row [^>]*hidden=["'](?:1|true)""")


def _filtered_rows(auto_filter: Element) -> range:
    """The rows under a filter that has some criterion. Its buttons alone hide nothing."""
    area = parse_area(auto_filter.get("ref", ""), "")
    is_on = auto_filter.find("{*}filterColumn/*") is not None
    # Excel also filters rows that were added below the range.
    return range(area.top + 1, LAST_ROW + 1) if area and is_on else range(0)


def in_xlsx(package: Package, sheet: str) -> list[int]:
    part = package.sheet_parts()[sheet]
    xml = package.archive.read(part)
    if b"hidden=" not in xml or not _HIDDEN_ROW.search(xml):
        return []
    tables = map(package.xml, package.related(part, "table"))
    spans = [_filtered_rows(found) for table in tables for found in table.iterfind("{*}autoFilter")]
    hidden, number = [], 0
    for element in streamed(xml, "{*}row", "{*}autoFilter", "{*}sheetPr"):
        if element.tag.endswith("row"):
            number = int(element.get("r", number + 1))
            if element.get("hidden") in _TRUE:
                hidden.append(number)
        elif element.get("filterMode") in _TRUE:  # all that an advanced filter leaves
            spans.append(range(LAST_ROW + 1))
        else:
            spans.append(_filtered_rows(element))
    return [row for row in hidden if any(row in span for span in spans)]


def in_ods(package: Package, sheet: str) -> list[int]:
    xml = package.archive.read("content.xml")
    hidden: list[int] = []
    top = 1
    for row in streamed(xml, f"{ODS_TABLE}table-row") if b':visibility="filter"' in xml else ():
        if next(row.iterancestors(f"{ODS_TABLE}table")).get(f"{ODS_TABLE}name") == sheet:
            bottom = top + int(row.get(f"{ODS_TABLE}number-rows-repeated", 1))
            if row.get(f"{ODS_TABLE}visibility") == "filter":
                hidden += range(top, min(bottom, LAST_ROW + 1))
            top = bottom
    return hidden
