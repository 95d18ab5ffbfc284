"""Native formulas that notice when the table of data changes.

Each cell gets a code, each row the weighted sum of its codes, and the table the sum of the rows' sines.
So changing, adding or removing a value shows, and sorting the rows does not.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from logit_xl.areas import LAST_ROW
from logit_xl.cells.values import Grid
from logit_xl.workbooks.portable.codes import READINGS, Codes, column_codes
from logit_xl.workbooks.portable.workings import Workings
from logit_xl.workbooks.references import Ref, literal

_COLUMNS_PER_FORMULA = 25  # with codes under a million, a row stays below 2^27, where Excel's SIN fails
_CHARACTERS_PER_FORMULA = 7_000


def data_checks(workings: Workings, table: Ref, rows: Grid) -> list[Ref]:
    """Cells that are TRUE while `table` holds `rows`, and nothing stands below it."""
    columns = range(table.columns)
    checks = [workings.unchanged(table.cell(0, column), rows[0][column]) for column in columns]
    # A plain formula over the table, because Calc may not pass a first change on through the arrays below.
    checks.append(workings.value("The table is there", True, f"COUNTA({table})>0"))
    if below := LAST_ROW - table.area.bottom:
        empty = f"COUNTA({table.part(table.rows, 0, min(below, 1_000))})=0"
        checks.append(workings.value("No rows have been added", True, empty))
    codes = [
        column_codes(workings, table.down(column, first=1), str(name), [row[column] for row in rows[1:]])
        for column, name in enumerate(rows[0])
    ]
    return checks + [
        workings.value("The rows are unchanged", True, _comparison(group, len(rows)), array=True)
        for group in _groups(codes)
    ]


def _groups(columns: Sequence[Codes]) -> Iterator[list[Codes]]:
    """The columns of each formula. All start with the most varied, so that sorting one group alone shows."""
    anchor = max(columns, key=lambda column: len(np.unique(column.readings[0][:1_000])))
    group = [anchor]
    for column in (column for column in columns if column is not anchor):
        length = sum(len(one.formula) for one in (*group, column))
        if len(group) == _COLUMNS_PER_FORMULA or length > _CHARACTERS_PER_FORMULA:
            yield group
            group = [anchor]
        group.append(column)
    yield group


def _comparison(group: Sequence[Codes], rows: int) -> str:
    """A formula that is TRUE while Σ sin(Σ weight × code) is what it is now, in any program's reading."""
    weighted = [(round(math.sqrt(place + 2.5), 4), column) for place, column in enumerate(group)]
    totals = dict.fromkeys(
        float(np.sin(sum(weight * column.readings[reading] for weight, column in weighted)).sum())
        for reading in range(READINGS)
    )
    rounding = 2e-16 * rows**2 + sum(weight * column.rounding for weight, column in weighted)
    row = "+".join(f"{weight}*{column.formula}" for weight, column in weighted)
    gap = f"MIN(ABS(SUM(SIN({row}))-{{{','.join(map(literal, totals))}}}))"
    return f"IFERROR({gap}<{1e-7 + rounding:.1E},FALSE)"
