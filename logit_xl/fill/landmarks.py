"""The parts of a workbook of format 1 that only their words identify. Nothing else goes by a label.

The words are those that users' saved files hold, so they stay as they are when a report's wording changes.
"""

from logit_xl.areas import Address
from logit_xl.cells.values import Cell
from logit_xl.fill.draft import Draft


def journal_test(draft: Draft) -> Address | None:
    """A report's cell that compares the fit's terms with those that its journal table was laid out for."""
    if not draft.template.area_named("Model"):
        return None
    labels = (cell for cell, value in draft.values.items() if value == "Same terms")
    beside = (cell._replace(column=cell.column + 1) for cell in labels if cell.column == 1)
    return next((cell for cell in beside if cell in draft.formulas), None)


def says_outgrown(value: Cell) -> bool:
    """Whether a cell under a table warns that the table has been cut short."""
    return str(value).startswith("⚠ More rows than fit here.")
