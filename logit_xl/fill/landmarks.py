"""The parts of a workbook of format 1 that only their words identify. Nothing else goes by a label.

The words are those that users' saved files hold, so they stay as they are when a report's wording changes.
"""

import re

from logit_xl.areas import Address, Area, parse_area
from logit_xl.cells.values import Cell
from logit_xl.fill.draft import Draft
from logit_xl.workbooks.written import REPORT


def report_look_ups(draft: Draft) -> str | None:
    """The name of a report's sheet of look-ups. None for a workbook that is no report."""
    mark = draft.template.area_named(REPORT) or journal_test(draft)
    return mark.sheet if mark else None


def journal_test(draft: Draft) -> Address | None:
    """An older report's cell that tests whether its journal table was laid out for the fit's terms."""
    if draft.template.area_named(REPORT) or not draft.template.area_named("Model"):
        return None
    labels = (cell for cell, value in draft.values.items() if value == "Same terms")
    beside = (cell._replace(column=cell.column + 1) for cell in labels if cell.column == 1)
    return next((cell for cell in beside if cell in draft.formulas), None)


def old_findings(draft: Draft) -> list[tuple[Address, Area]]:
    """An older report's bullets from the top down, each with LOGIT_EXPLAIN's texts that it picks from."""
    formulas = draft.formulas if journal_test(draft) else {}
    found = ((cell, re.search(r'"• "&INDEX\(([^,]+),', one.text)) for cell, one in formulas.items())
    areas = ((cell, parse_area(call[1], cell.sheet)) for cell, call in found if call)
    return sorted((cell, area) for cell, area in areas if area)


def says_outgrown(value: Cell) -> bool:
    """Whether a cell under a table warns that the table has been cut short."""
    return str(value).startswith("⚠ More rows than fit here.")
