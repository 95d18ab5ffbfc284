"""Any text gives a result or a LogitError, and never a crash. FUZZ_EXAMPLES=50000 makes this a long run."""

import io
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logit_xl.areas import Address
from logit_xl.cells.values import CellError, Range
from logit_xl.errors import LogitError
from logit_xl.files.output import write_csv
from logit_xl.formulas import CellFormula, SheetTable, Spreadsheet, calculate
from logit_xl.formulas.alone import evaluate_alone
from logit_xl.formulas.checked import CHECKED
from logit_xl.functions import FUNCTIONS
from tests.files.samples import as_rows, sample

ROWS = as_rows(sample(30))
EXAMPLES = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 200)))
SPECIAL = [
    "OFFSET",
    "INDIRECT",
    "ROW",
    "ROWS",
    "COLUMN",
    "COLUMNS",
    "_xlfn.SINGLE",
    "_xlfn.ANCHORARRAY",
    "",
    "X",
]
NAMES = st.sampled_from([*FUNCTIONS, *CHECKED, *SPECIAL * 4])
ATOMS = [
    *(
        "Data",
        "Data[#All]",
        "Data[ill]",
        "Data[[site]:[ill]]",
        "Data[@ill]",
        "Data[",
        '"ill"',
        '"site"',
        '"Größe"',
    ),
    *(
        "0",
        "1",
        "-1",
        "2.5",
        "1E9",
        "-1E18",
        "1E308",
        "1E999",
        "TRUE",
        '""',
        '"é😀"',
        '"0.0"',
        "#N/A",
        "#REF!",
        "",
    ),
    *(
        "{1,2;3,4}",
        '{"a",1}',
        "{1,2;3}",
        "{}",
        "x",
        "Name",
        "B1",
        "B1:C3",
        "T!A1:A40",
        "COUNT(T!A:A)",
        "COUNTA(T!1:1)",
        "No!A1",
        "A1#",
    ),
]
SIGNS = st.sampled_from([*"+-*/^&=<>:,;%@#!() \"'[]{}", "<>", ">="])
FORMULAS = st.recursive(
    st.sampled_from(ATOMS),
    lambda inner: (
        st.builds(lambda name, parts: f"{name}({','.join(parts)})", NAMES, st.lists(inner, max_size=5))
        | st.tuples(inner, SIGNS, inner).map("".join)
    ),
    max_leaves=10,
)

MODEL = 'LOGIT_MODEL(Data, "ill ~ Größe + site")'
# For each function, arguments that it accepts.
SOUND = {
    "LOGIT_MODEL": ["Data", '"ill"', '"link=probit"'],
    "LOGIT_FIT": ["Data", '"ill"', '{"level", 90}'],
    "LOGIT_STATS": [MODEL],
    "LOGIT_NOTES": [MODEL],
    "LOGIT_EXPLAIN": [MODEL, '"summary"'],
    "LOGIT_DRIVERS": [MODEL],
    "LOGIT_DESCRIBE": [MODEL, '"site"', '"printed"'],
    "LOGIT_ODDS": [MODEL, '{"Größe", 0.2}', '"printed"'],
    "LOGIT_WHY": ["1"],
    "LOGIT_FORMULA": [MODEL],
    "LOGIT_COEFS": ['{"Intercept"; "Größe"}', "{-7; 4}", "Data", '"link=probit"'],
    "AVG_PROB": [MODEL, '"Größe"', "1.7", '"upper"', '"site = Nord"'],
    "PROB_TABLE": [MODEL, '"Größe"', "{1.6; 1.8}", '"site = Nord"'],
    "PROB_GRID": [MODEL, '"Größe"', "{1.6; 1.8}", '"site"', '{"Nord", "West"}', '"se"', '"ill = 1"'],
    "PROB_BY": [MODEL, '"Größe"', "{1.6; 1.8}"],
    "LOGIT_PREDICT": [MODEL, "Data", '"lower"'],
    "PROB_AT": [MODEL, '"Größe"', "1.7", '"se"'],
    "PROB_DIFF": [MODEL, '"Größe"', '"observed"', '"up 5%"', '"site = Nord"'],
    "PROB_SUBGROUPS": [MODEL, '"Größe"', '"observed"', '"up 5%"', '"site"'],
    "AVG_EFFECT": [MODEL, '"site"', '"Größe > 1.6"'],
    "LOGIT_COMPARE": ['LOGIT_MODEL(Data, "ill ~ site")', MODEL],
    "LOGIT_TEST": [MODEL, '"site"'],
    "LOGIT_SUBSETS": [MODEL, "2"],
    "LOGIT_STEP": [MODEL, '"backward"', "0.2"],
    "LOGIT_LINKS": [MODEL],
    "LOGIT_CLASSIFY": [MODEL, "0.4", "Data"],
    "LOGIT_ROC": [MODEL, "Data"],
    "LOGIT_CALIBRATION": [MODEL, "4", "Data"],
    "LOGIT_VALIDATE": [MODEL, "3"],
    "LOGIT_CUTOFF": [MODEL, "5", "1", "Data"],
    "LOGIT_INFLUENCE": [MODEL],
    "ODDS": ["0.2"],
    "LOG_ODDS": ["0.2"],
    "EXPIT": ["-1"],
    "ODDS_RATIO": ["0.2", "{0.1; 0.4}"],
}


def check(compute, crashes):
    """A crash comes back as a refusal, which another function may swallow, so `crashes` has the last word."""
    crashes.clear()
    try:
        rows = compute()
    except LogitError as error:
        assert str(error).strip()
        return
    finally:
        assert crashes == []
    assert len({len(row) for row in rows}) == 1
    for cell in (cell for row in rows for cell in row):
        assert isinstance(cell, str | bool | CellError) or abs(cell) < float("inf")
    write_csv(rows, io.StringIO())


@EXAMPLES
@given(FORMULAS | st.text(max_size=30))
def test_a_formula_alone(crashes, formula):
    check(lambda: evaluate_alone(formula, Range(ROWS)), crashes)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_sound_call_is_answered(name):
    rows = evaluate_alone(f"{name}({','.join(SOUND[name])})", Range(ROWS))  # a refusal would be raised
    assert rows[0][0] != ""


@pytest.mark.parametrize("name", FUNCTIONS)
@settings(max_examples=EXAMPLES.max_examples // 8)
@given(st.integers(0, 6), st.sampled_from(ATOMS) | FORMULAS)
def test_a_sound_call_with_any_one_argument(crashes, name, place, formula):
    """The other arguments pass their checks, so that this one gets as far as it can."""
    arguments = SOUND[name].copy()
    arguments[-1 - place % len(arguments)] = formula
    check(lambda: evaluate_alone(f"{name}({','.join(arguments)})", Range(ROWS)), crashes)


@EXAMPLES
@given(FORMULAS, st.sampled_from([(None, True), (None, False), ((2, 3), False)]))
def test_a_formula_in_a_workbook(crashes, formula, entry):
    cell = Address("S", 5, 5)
    book = Spreadsheet(
        ["S", "T"],
        {Address("S", 1, 2): 2.0, Address("S", 2, 3): "text"},
        {cell: CellFormula(formula, *entry), Address("S", 1, 1): CellFormula("{1;2}", spills=True)},
        [SheetTable("Data", Address("T", 1, 1), ROWS)],
        {"Name": "S!$B$1:$B$2"},
    )
    check(lambda: calculate(book).results.cells[cell], crashes)
