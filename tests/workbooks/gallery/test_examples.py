"""The bundled data are what their generators give, and the stand-ins match the published summaries.

The fits here are statsmodels', so that nothing rests on our own fitter.
"""

import io
import shutil
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from logit_xl import LogitError, examples
from logit_xl.examples import published


def example(name):
    return pd.read_csv(examples.path(name))


@pytest.fixture(scope="module")
def poverty():
    rows = example("poverty")
    return rows, smf.logit("inpov ~ pubhouse + bigcit + wagehd + edhd", rows).fit(disp=False)


def average_probability(rows, fit, variable, value):
    return np.average(fit.predict(rows.assign(**{variable: value})), weights=rows["weight"])


@pytest.mark.parametrize("name", examples.ORIGINS)
def test_file_is_what_its_generator_gives(name):
    if name == "nhanes" and not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    generated = import_module(f"tools.examples.{name}").generate().to_csv(index=False)
    pd.testing.assert_frame_equal(example(name), pd.read_csv(io.StringIO(generated)))


def test_the_poverty_settings_are_what_the_tuning_finds():
    generator = import_module("tools.examples.poverty")
    assert generator.tuned_settings() == pytest.approx(generator.TUNED, abs=0.01)


def test_unknown_example_is_refused_with_the_nearest_name():
    with pytest.raises(LogitError, match='Did you mean "staff"'):
        examples.path("staf")


def test_poverty_fit_matches_the_handout(poverty):
    rows, fit = poverty
    assert (len(rows), rows["inpov"].sum()) == (15_406, 3_208)
    assert fit.params.round(4).tolist() == [1.0972, 1.4513, 0.3778, -0.2556, -0.0964]
    assert fit.bse.tolist() == pytest.approx([0.1038, 0.0832, 0.0568, 0.00592, 0.00908], rel=0.005)
    assert -2 * fit.llf == pytest.approx(10450.511, abs=0.01)


@pytest.mark.parametrize("scenario", published.POVERTY_SCENARIOS, ids=lambda s: f"{s.variable}={s.value}")
def test_poverty_average_matches_the_handout(poverty, scenario):
    average = average_probability(*poverty, scenario.variable, scenario.value)
    assert average == pytest.approx(scenario.mean, abs=0.0001)


def test_the_handouts_slip_explains_its_misprinted_row(poverty):
    with_wage_coefficient = average_probability(*poverty, "edhd", 16 * 0.2556 / 0.0964)
    assert with_wage_coefficient == pytest.approx(published.POVERTY_MISPRINT.mean, abs=0.0005)
    assert average_probability(*poverty, "edhd", 16) == pytest.approx(0.14, abs=0.005)


def test_chd_matches_the_published_table_and_fit():
    rows = example("chd")
    groups = rows.groupby(
        pd.cut(rows["age"], [20, 30, 35, 40, 45, 50, 55, 60, 70], right=False), observed=True
    )
    assert groups.size().tolist() == [10, 15, 12, 15, 13, 8, 17, 10]
    assert groups["chd"].sum().tolist() == [1, 2, 3, 5, 6, 5, 13, 8]
    assert (len(rows), rows["age"].min(), rows["age"].max()) == (100, 20, 69)
    fit = smf.logit("chd ~ age", rows).fit(disp=False)
    assert fit.params.round(3).tolist() == [-5.309, 0.111]
    assert fit.bse.round(3).tolist() == [1.134, 0.024]


def test_chd_stand_ins_are_not_the_studys_rows(shared_csv):
    ours, real = (rows[["age", "chd"]].value_counts() for rows in (example("chd"), shared_csv("chdage")))
    assert ours.sub(real, fill_value=0).clip(lower=0).sum() > 25
