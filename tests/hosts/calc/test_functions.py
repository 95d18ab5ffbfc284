"""Every function, typed into a real Calc cell."""

import csv
import re

import pytest
from openpyxl.utils import get_column_letter

from logit_xl import examples
from logit_xl.formulas.alone import evaluate_alone
from logit_xl.functions import FUNCTIONS
from logit_xl.functions.sheet import call

NESTED_MODEL = re.compile(r"(?<=[( ])LOGIT_MODEL\([^()]*\)")


def typed(text):
    return float(text) if re.fullmatch(r"-?[\d.]+", text) else text


@pytest.fixture(scope="module")
def staff(office):
    """The rows that the declarations' examples are written for, and their address."""
    with examples.path("staff").open(encoding="utf-8", newline="") as file:
        rows = [list(map(typed, row)) for row in csv.reader(file)]
    book = office.open()
    book.set("A1", rows)
    return book, rows, f"A1:{get_column_letter(len(rows[0]))}{len(rows)}"


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_declared_example_gives_what_python_gives(staff, name):
    book, rows, address = staff
    example = FUNCTIONS[name].example
    expected = call(name, [None]).cells if name == "LOGIT_WHY" else evaluate_alone(example, rows)
    formula = example.replace("Data", address)
    for row, model in enumerate(NESTED_MODEL.findall(formula), start=1):
        book.enter(f"Z{row}", f"={model}")
        formula = formula.replace(model, f"Z{row}")
    left = 27 + 20 * list(FUNCTIONS).index(name)
    area = f"{get_column_letter(left)}1:{get_column_letter(left + len(expected[0]) - 1)}{len(expected)}"
    book.enter(area, f"={formula}")
    for found, wanted in zip(book.rows(area), expected, strict=True):
        assert found == [
            pytest.approx(cell, rel=1e-9) if isinstance(cell, float) else str(cell) for cell in wanted
        ]
    assert not str(expected[0][0]).startswith("⚠")


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_function_wizard_has_help(office, staff, name):
    summary, arguments = office.ask("wizard_help", name)
    assert summary == FUNCTIONS[name].summary
    assert arguments == [[a.name, a.help, a.optional] for a in FUNCTIONS[name].arguments]
