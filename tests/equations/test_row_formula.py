"""LOGIT_FORMULA's text, calculated by another spreadsheet engine."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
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


@pytest.mark.parametrize(
    ("values", "order"),
    [([False, True], "TRUE, FALSE"), (pd.to_datetime(["2020-01-03", "2021-05-01"]).date, "2021-05-01")],
)
def test_ordered_dates_and_flags_are_matched_by_value(tmp_path, values, order):
    data = pd.DataFrame({"x": np.repeat(values, 10), "y": [1] * 2 + [0] * 8 + [1] * 7 + [0] * 3})
    formula = lx.logit_formula(lx.logit_model(data, "y ~ x", f"levels(x)={order}"))
    sheet = openpyxl.Workbook().active
    for row, value in enumerate([*values, None], 1):
        sheet.append([value, f"=IFERROR({formula[1:].replace('[@x]', f'A{row}')},-1)"])
    sheet.parent.save(path := tmp_path / "formula.xlsx")
    with running_office(tmp_path) as office:
        opened = office.open(path)
        opened.recalculate()
        assert np.ravel(opened.rows("Sheet!B1:B3")) == approx([0.2, 0.7, -1])
