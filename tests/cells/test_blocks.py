"""Other tables round the data change nothing, and gaps within the data cut nothing."""

import pytest

import logit_xl as lx
from logit_xl.cells.raw import cell_text
from logit_xl.cells.table import read_table
from logit_xl.cells.values import Range
from logit_xl.errors import Question
from tests.cells.sheets import MODEL, as_rows, assert_fits_as, assert_refused, clean

ROWS = as_rows(clean())[:81]
NAMES = tuple(ROWS[0])
OTHERS = {
    "summary": [["Statistic", "Value"], ["Mean age", 41.5], ["Share ill", 0.31]],
    "pairs": [["Intercept", -2.13], ["Slope", 0.051], ["Log likelihood", -88.2]],
    "pivot": [["Count of ill", "Column Labels"], ["Row Labels", 0, 1], ["North", 11, 12], ["South", 7, 9]],
    "look-up": [["Code", "Meaning"], [1, "Never"], [2, "Sometimes"], [3, "Often"]],
    "solver": [["Solver cells"], ["Term", "Value"], ["b0", -2.1], ["b1", 0.05]],
}


def sheet(*parts, spelled=lambda cell: cell):
    """Each part is some rows, then the row and column of their first cell, counted from 0."""
    grid = [[None] * 16 for _ in range(max(top + len(rows) for rows, top, _ in parts))]
    for rows, top, left in parts:
        for at, row in enumerate(rows, top):
            grid[at][left : left + len(row)] = map(spelled, row)
    return Range(grid, letters="ABCDEFGHIJKLMNOP")


@pytest.mark.parametrize("other", OTHERS.values(), ids=OTHERS)
@pytest.mark.parametrize("gap", [0, 1])
@pytest.mark.parametrize("spelled", [lambda cell: cell, cell_text])
def test_a_table_on_any_side(other, gap, spelled):
    height, width = len(other) + gap, max(map(len, other)) + gap
    for data_at, other_at, cells in [
        ((0, 0), (81 + gap, 0), "A1:E81"),
        ((height, 0), (0, 0), f"A{height + 1}:E{height + 81}"),
        ((0, 0), (2 - 2 * gap, 5 + gap), "A1:E81"),
        ((0, width), (2 - 2 * gap, 0), f"{'ABCDE'[width]}1:{'EFGHI'[width]}81"),
    ]:
        table = read_table(sheet((ROWS, *data_at), (other, *other_at), spelled=spelled))
        assert (table.names, len(table)) == (NAMES, 80)
        assert cells in table.notes[0] or table.notes[0].startswith(f"The header is row {height + 1};")


def test_tables_on_every_side_and_predictions_that_line_up():
    gapped = [[*row[:2], None, *row[2:]] for row in [*ROWS[:40], [None] * 5, *ROWS[40:]]]
    cells = sheet(
        (OTHERS["summary"], 0, 0), (gapped, 5, 1), (OTHERS["look-up"], 43, 8), (OTHERS["pivot"], 89, 1)
    )
    assert_fits_as(clean()[:80], cells)
    table = read_table(cells)
    assert table.notes[0] == (
        "The data are in B6:G87. Left out, as other tables or notes: A1:B3, I44:J47 and B90:D93."
    )
    assert (table.height, table.row_numbers(79)) == (93, 87)


@pytest.mark.parametrize(
    "last",
    [
        [[0, 30 + k, 900.5 + k, "Male", "Abroad"] for k in range(3)],
        [[None, 30 + k, None, None, None] for k in range(3)],
        [[k % 2, "withdrew", "withdrew", "Male", None] for k in range(3)],
        [["Second wave", None, None, None, None], *ROWS[1:9]],
    ],
)
@pytest.mark.parametrize("gap", [0, 1])
def test_odd_last_rows_are_still_data(last, gap):
    assert len(read_table(sheet((ROWS, 0, 0), (last, 81 + gap, 0)))) == 80 + len(last)


def test_a_sparse_column_beyond_a_gap_stays():
    late = [["comment"], *[[None]] * 60, ["moved away"]]
    assert read_table(sheet((ROWS, 0, 0), (late, 0, 6))).names == (*NAMES, "comment")


def test_a_short_column_stays_if_the_model_names_it():
    cells = sheet((ROWS, 0, 0), ([["dose"], *([k] for k in range(20))], 0, 6))
    assert "G1:G21" in read_table(cells).notes[0]
    assert read_table(cells, "ill ~ dose").names == (*NAMES, "dose")


@pytest.mark.parametrize(("place", "second"), [((83, 0), "A84:E94"), ((0, 6), "G1:K11")])
def test_two_tables_with_one_header_are_asked_about(place, second):
    cells = sheet((ROWS, 0, 0), (ROWS[:11], *place))
    with pytest.raises(Question) as asked:
        read_table(cells, MODEL)
    assert [choice.cells for choice in asked.value.choices] == ["A1:E81", second]
    assert_refused("select", "rows 1 to 81", by=lambda: lx.logit_model(cells.rows, MODEL))


def test_the_model_tells_two_large_tables_apart():
    cells = sheet((ROWS, 0, 0), ([["age", "curve"], *([k, k / 300] for k in range(300))], 83, 0))
    with pytest.raises(Question):
        read_table(cells)
    assert len(read_table(cells, "ill")) == 80
    assert len(read_table(cells, "curve ~ age")) == 300


def test_questions_that_few_answered_are_not_another_table():
    top = [["ID", "Age", "Pets", None], [None, "Response", "Cat", "Dog"]]
    rows = [[k, 20 + k, "Cat" * (k < 3), "Dog" * (k == 4)] for k in range(40)]
    assert read_table(sheet(([*top, *rows], 0, 0))).names == ("ID", "Age", "Pets - Cat", "Pets - Dog")
