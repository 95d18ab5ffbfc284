"""LOGIT_FORMULA's text, calculated by another spreadsheet engine."""

import numpy as np
import openpyxl
import pandas as pd
import statsmodels.formula.api as smf
from pytest import approx

import logit_xl as lx
from tests.hosts.calc.office import running_office


def test_a_spline_reads_a_number_that_is_stored_as_text(tmp_path):
    random = np.random.default_rng(0)
    age = random.integers(20, 80, 300)
    data = pd.DataFrame({"age": age, "y": (random.random(300) < 0.2 + ((age - 50) / 45) ** 2) * 1})
    formula = lx.logit_formula(lx.logit_model(data, "y ~ spline(age, 2)"))
    sheet = openpyxl.Workbook().active
    for row, value in enumerate(age[:8], 1):
        sheet.append([str(value), formula.replace("[@age]", f"A{row}")])
    sheet.parent.save(path := tmp_path / "formula.xlsx")
    expected = smf.logit(f"y ~ cr(age, knots=[{np.median(age)}]) - 1", data).fit(disp=False).predict()[:8]
    with running_office(tmp_path) as office:
        opened = office.open(path)
        opened.recalculate()
        assert np.ravel(opened.rows("Sheet!B1:B8")) == approx(expected, rel=1e-6)
