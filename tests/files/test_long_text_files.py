"""A long csv file's numbers are read by a shorter way, which must give what a short file's reading gives."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logit_xl.cells.plain import given_rows
from logit_xl.cells.reading import typed_column
from logit_xl.cells.table import read_table
from logit_xl.cells.values import Range
from logit_xl.errors import LogitError

NUMBERS = ["0", "7", "-12", "950", "0.5", "1.1", "1.234", "12.503", "-0.0625", "2.5e-07", ""]
ODD = [
    "007",
    "1.10",
    "2E2",
    "1,234",
    "2,5",
    "NA",
    "5%",
    "+44",
    "1234567890123456789",
    "1_0",
    "1\n2",
    " 3",
    "inf",
]


def reading(columns, copies):
    rows = [[*cells, str(k % 2)] for k, cells in enumerate(zip(*columns, strict=True))]
    table = read_table(Range([["a", "b", "y"], *rows * copies], is_text=True))

    def typed(name):
        try:
            column = typed_column(table, name)
        except LogitError:
            return "refused"
        return column.levels, np.nan_to_num(column.values[: len(rows)], nan=-1).tolist()

    return typed("a"), typed("b"), given_rows(table, amounts=["a", "b"])[1 : len(rows) + 1]


CELLS = st.lists(st.sampled_from(NUMBERS), min_size=5, max_size=5)
COLUMNS = st.builds(lambda cells, last: [*cells, last], CELLS, st.sampled_from(NUMBERS * 2 + ODD))


@settings(max_examples=60)
@given(COLUMNS, COLUMNS)
def test_a_long_file_reads_as_a_short_one(a, b):
    assert reading([a, b], 900) == reading([a, b], 6)


@pytest.mark.parametrize("late", ["007", "1.10", "1234567890123456789"])
def test_a_code_in_the_last_rows_keeps_its_whole_column_as_text(late):
    rows = [[str(k % 2), f"{k}.5"] for k in range(6000)] + [["0", late], ["1", "3.5"]]
    written = given_rows(read_table(Range([["y", "code"], *rows], is_text=True)))
    assert [row[1] for row in written[1:]] == [row[1] for row in rows]
    assert written[2][0] == 1


def test_points_that_may_part_thousands_are_still_refused():
    rows = [[str(k % 2), ["950", "1.234", "800", "2.517"][k % 4]] for k in range(6000)]
    with pytest.raises(LogitError, match="ambiguous"):
        typed_column(read_table(Range([["y", "pay"], *rows], is_text=True)), "pay")
