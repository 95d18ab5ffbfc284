"""Rows that pandas works out from the data are left out and named, and rows of data never are."""

import numpy as np
import pytest

from logit_xl.cells.raw import cell_text
from logit_xl.cells.table import read_table
from tests.cells.sheets import as_rows, assert_fits_as, clean

DATA = clean()[["region", "age", "income", "sex"]]
HEADER, *ROWS = as_rows(DATA)
BLANK = [None] * 4

pytestmark = pytest.mark.parametrize("spelled", [lambda cell: cell, cell_text], ids=["numbers", "text"])


def summary(label, statistic, data=DATA):
    return [label, *data[["age", "income"]].agg(statistic).astype(float).round(3), None]


def read(rows, spelled):
    return read_table([list(map(spelled, row)) for row in [HEADER, *rows]])


@pytest.mark.parametrize("gap", [0, 1])
@pytest.mark.parametrize(
    "last",
    [
        *([summary(None, statistic)] for statistic in ("sum", "mean", "count", "std", "sem", "var")),
        [summary("Mittelwert", "mean")],
        [summary("Median", "median")],
        [summary(name, name) for name in ("min", "max", "mean")],
        [summary(None, name) for name in ("mean", "std", "count", "max")],
        [summary(None, "mean"), ["Source: HR", None, None, None], ["* provisional", None, None, None]],
    ],
)
def test_summaries_below_the_data(last, gap, spelled):
    table = read([*ROWS, *[BLANK] * gap, *last], spelled)
    assert len(table) == 360
    assert [note.split()[1] for note in table.notes] == [str(362 + gap + k) for k in range(len(last))]


def test_a_total_under_the_header(spelled):
    table = read([summary("Total", "sum"), *ROWS], spelled)
    assert table.notes == ("Row 2 is a total row, not data.",)


@pytest.mark.parametrize(
    ("label", "statistic"), [("{} Total", "sum"), ("Subtotal", "sum"), ("{} Average", "mean"), ("", "sum")]
)
def test_subtotals(label, statistic, spelled):
    rows, groups = [], DATA.groupby("region")
    for region, group in groups:
        rows += [*as_rows(group)[1:], summary(label.format(region), statistic, group)]
    table = read([*rows, summary(label.format("Grand"), statistic)], spelled)
    assert (len(table), len(table.notes)) == (360, len(groups) + 1)


def test_the_header_again(spelled):
    header, *rows = (list(map(spelled, row)) for row in as_rows(clean()))
    assert_fits_as(clean(), [header, *rows[:99], header, *rows[99:]])


@pytest.mark.parametrize("level", ["Average", "Total knee"])
def test_a_level_that_reads_as_a_summary(level, spelled):
    first = [[level if k % 3 == 2 else "Other", 1 + k % 3, 1 + k % 2, "Male"] for k in range(5)]
    rest = [[level, *row[1:]] if row[0] == "North" else row for row in ROWS]
    assert len(read([*first, *rest], spelled)) == 365


def test_a_last_case_whose_gaps_were_filled_with_means(spelled):
    assert len(read([*ROWS, [*summary("North", "mean")[:3], "Male"]], spelled)) == 361


def test_a_small_sum_by_chance(spelled):
    first = [["North", 1, 1, "Male"], ["South", 2, 3, "Male"], [None, 3, 4, None]]
    assert len(read([*first, *ROWS], spelled)) == 363


def test_a_case_that_holds_a_count_and_a_spread_by_chance(spelled):
    rows = [[None, a, b, None] for a, b in zip([2, 4, 6, 8, 10, 12, 14], range(1, 8), strict=True)]
    assert len(read([*rows, [None, 7, 4, None]], spelled)) == 8
    rows = [[None, 2 * k, 24 - 2 * k, None] for k in range(1, 12)]
    assert len(read([*rows, [None, 11, 11, None]], spelled)) == 12


def test_no_case_of_a_small_table_is_lost_to_a_chance_sum(spelled):
    rng = np.random.default_rng(1)
    for size in rng.integers(7, 25, 1000).tolist():
        counts = rng.poisson(rng.choice([0.5, 4], 2), (size, 2)).astype(float).tolist()
        rows = [list(map(spelled, row)) for row in (sorted(counts) if size % 2 else counts)]
        assert len(read_table([["a", "b"], *rows])) == size
        assert (
            len(read_table([["name", "a", "b"], *([f"Ward {k}", *row] for k, row in enumerate(rows))]))
            == size
        )
