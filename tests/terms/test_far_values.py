"""A value that piles up far from the rest stops a fit, and the ordinary shapes of real columns do not."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import logit_xl as lx
from logit_xl.cells.far_values import Strength, far_values
from tests.cells.sheets import notes, ways_on


def readings(code=-200, rows=200):
    """Two sensors, each of which writes `code` when it fails."""
    random = np.random.default_rng(3)
    temp = random.integers(5, 35, rows).astype(float)
    data = pd.DataFrame({"gas": (temp / 8 + random.uniform(0, 2, rows)).round(1), "temp": temp})
    data.loc[:3, "temp"] = data.loc[4:17, "gas"] = code
    return data


def estimates(data, model, options):
    return lx.logit_fit(data, model, options)["Estimate"].to_numpy(dtype=float)


def by_statsmodels(data):
    fit = sm.Logit(data["gas"] > 3.5, sm.add_constant(data["temp"])).fit(disp=False, tol=1e-12)
    return pytest.approx(fit.params.to_numpy(), rel=1e-7)


@pytest.mark.parametrize("code", [-200, -9, 555, 999.9, -1234.5678, 1e6 / 3])
def test_one_refusal_names_both_columns_and_both_ways_on_work(code):
    data, model = readings(code), "gas > 3.5 ~ temp"
    as_missing, as_real = ways_on(data, model)
    assert estimates(data, model, as_missing) == by_statsmodels(data[18:])
    assert estimates(data, model, as_real) == by_statsmodels(data)
    assert "Caution" not in notes(data, model, as_real)


def test_the_option_can_be_pasted_whatever_the_header():
    data = readings().rename(columns={"temp": "Temp; outside (°C)"})
    as_missing, _ = ways_on(data, "gas > 3.5")
    assert estimates(data, "gas > 3.5", as_missing) == by_statsmodels(readings()[18:])


def test_a_date_that_stands_for_unknown():
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(100), "D")
    data = pd.DataFrame({"late": np.arange(100) % 2, "sent": days.where(np.arange(100) > 5, "1970-01-01")})
    as_missing, _ = ways_on(data, "late ~ sent")
    assert as_missing == "missing(sent)=1970-01-01"
    assert "94 rows used" in notes(data, "late ~ sent", as_missing)


@pytest.mark.parametrize(
    ("model", "options"),
    [("gas ~ 1", "family=gaussian"), ("temp > 20 ~ 1", "subpop=gas < 4; missing(temp)=-200")],
)
def test_a_measured_outcome_and_a_subpopulation_are_checked_too(model, options):
    assert ways_on(readings(), model, options)[0] == "missing(gas)=-200"


def test_a_category_and_a_value_that_the_condition_names_are_left_alone():
    assert "far from" not in notes(readings(), "gas = -200 ~ factor(temp)", "method=firth")


def test_one_far_row_with_telling_digits_is_a_caution():
    data = readings()[18:].copy()
    data.loc[20, "temp"] = 9999
    assert "missing(temp)=9999" in notes(data, "gas > 3.5 ~ temp", "method=firth")


def column(rest, *piles):
    return np.concatenate([rest, *(np.full(rows, value) for value, rows in piles)]).astype(float)


AGES = np.resize(np.arange(18, 90), 500)
COUNTS = np.repeat(np.arange(6), [200, 150, 80, 30, 8, 2])


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (column(AGES, (-9, 5), (999, 5)), (-9, 999)),
        (column(AGES, (555, 9), (1200, 1)), (555,)),
        (column(AGES * 1000, (-9, 5), (-8, 1)), (-9, -8)),
        (column(np.resize([0, 1], 100), (9, 5)), (9,)),
        (column(np.zeros(5000), (1, 12), (99, 3)), (99,)),
        (column(np.resize(AGES, 100_000), (-200, 3)), (-200,)),
    ],
)
def test_codes_are_found_at_both_ends_behind_an_outlier_and_among_many_rows(values, codes):
    found = far_values(values)
    assert (found.values, found.evidence) == (codes, Strength.STRONG)


@pytest.mark.parametrize(
    "values",
    [
        column(COUNTS, (8, 1)),
        column(COUNTS, (8, 2), (9, 1)),
        column(AGES, (90, 60)),
        column(AGES, (0, 300)),
        column(np.repeat([0, 0.1, 1, 10, 100, 1000], 20)),
        column(np.repeat([1988, 1989, 2020], 20)),
        column(np.resize(np.arange(-3, 30), 200)),
    ],
    ids=["count", "longer count", "top code", "zeros", "doses", "years", "frost"],
)
def test_real_values_are_not_raised(values):
    assert far_values(values) is None


def test_far_zeros_are_never_refused():
    assert far_values(column(AGES + 1900, (0, 50))).evidence is Strength.WEAK


@pytest.mark.parametrize("rows", [30, 300, 3000])
def test_skewed_counts_and_amounts_are_never_refused(rows):
    random = np.random.default_rng(rows)
    for _ in range(200):
        for values in random.negative_binomial(0.5, 0.3, rows), random.lognormal(2, 1.5, rows).round():
            found = far_values(values.astype(float))
            assert not found or found.evidence is Strength.WEAK


@pytest.mark.parametrize("values", [(0, 1, 2, 5, 100), (12, 24, 36, 360), (500, 1000, 2000, 50_000)])
def test_the_largest_of_a_few_doses_or_terms_is_not_refused(values):
    data = pd.DataFrame({"x": np.repeat(values, 50), "y": np.arange(50 * len(values)) % 3 // 2})
    assert lx.logit_stats(lx.logit_model(data, "y ~ x"))["Value"][0] == len(data)
