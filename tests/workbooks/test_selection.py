"""The one sheet that Analyse selection adds, calculated by the formula engine."""

import numpy as np
import pytest

import logit_xl
from logit_xl.areas import Address
from logit_xl.cells.values import CellError, Range
from logit_xl.formulas import CellFormula, Spreadsheet, calculate
from logit_xl.workbooks.selection import analysis_sheet
from tests.workbooks.studies import people

DATA = people()[["age", "ill", "region"]].rename(columns={"ill": "Ill (last year)?"})
ROWS = [list(DATA.columns), *DATA.to_numpy().tolist()]


def test_its_formulas_give_the_python_numbers_from_the_users_range():
    layout = analysis_sheet(Range(ROWS, 3), "'My data'!$B$3:$D$303", "Ill (last year)?", "New sheet")
    assert {placed.ref.sheet for placed in layout.cells} == {"New sheet"}
    values = {
        Address("My data", r, c): cell for r, row in enumerate(ROWS, 3) for c, cell in enumerate(row, 2)
    }
    values |= {placed.ref.start: placed.value for placed in layout.cells if placed.value is not None}
    formulas = {
        placed.ref.start: CellFormula(placed.formula, spills=True)
        for placed in layout.cells
        if placed.formula
    }
    results = calculate(Spreadsheet(["My data", "New sheet"], values, formulas)).results.cells
    assert not [
        cell for rows in results.values() for row in rows for cell in row if isinstance(cell, CellError)
    ]

    fit = logit_xl.logit_model(DATA, "[Ill (last year)?] ~ age + region")
    (grid,) = layout.heat_maps
    expected = logit_xl.prob_grid(fit, "region", ["North", "South", "West"], "age", [20, 30, 40, 50])
    assert np.array([row[:4] for row in results[grid.start][:3]]) == pytest.approx(expected)
    coefficients = next(results[cell] for cell, one in formulas.items() if one.text.startswith("LOGIT_FIT("))
    assert [row[1] for row in coefficients[1:5]] == pytest.approx(list(logit_xl.logit_fit(fit).Estimate))
    assert sum(placed.choices is not None for placed in layout.cells) == 3  # the grid's two, and region


def test_an_outcome_that_cannot_be_modelled_is_refused_before_any_sheet_is_made():
    with pytest.raises(logit_xl.LogitError, match='"age" must have two values'):
        analysis_sheet(Range(ROWS), "A1:C301", "age", "New sheet")
