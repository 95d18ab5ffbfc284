"""LOGIT_DRIVERS, against statsmodels' fits of every subset of the predictors."""

import math
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx
from scipy import stats

import logit_xl as lx
from tests.reference.frozen import people
from tests.reference.tables import labelled, numbers

DATA = people("ill", "score", "age", "sex", "region", "wt", "copies")
TERMS = {"age": 1, "sex": 1, "region": DATA["region"].nunique() - 1}


def shapley(worth, names):
    def gains(name):
        others = [one for one in names if one != name]
        for size in range(len(names)):
            for before in combinations(others, size):
                yield (worth([*before, name]) - worth(before)) / math.comb(len(others), size)

    return pd.Series({name: sum(gains(name)) / len(names) for name in names})


def terms(names):
    return " + ".join(names) or "1"


def drivers(data, model, options=""):
    return labelled(lx.logit_drivers(lx.logit_model(data, model, options)))


def shares(beyond_chance):
    return dict(beyond_chance.clip(0) / beyond_chance.clip(0).sum())


@pytest.mark.parametrize("options", ["", "counts=copies"])
def test_a_linear_models_shares_are_lmgs_less_what_chance_gives(options):
    rows = DATA.loc[DATA.index.repeat(DATA["copies"])] if options else DATA
    gains = shapley(lambda names: smf.ols(f"score ~ {terms(names)}", rows).fit().ess, list(TERMS))
    by_chance = smf.ols(f"score ~ {terms(TERMS)}", rows).fit().scale * pd.Series(TERMS)
    found = drivers(DATA, f"score ~ {terms(TERMS)}", f"family=gaussian; {options}")
    assert dict(found["Share"]) == approx(shares(gains - by_chance), abs=1e-7)
    assert found["Share"].is_monotonic_decreasing


@pytest.mark.parametrize("options", ["", "link=probit", "weights=wt"])
def test_other_shares_are_near_those_of_the_deviance(options):
    weights = DATA["wt"] / DATA["wt"].mean() if "wt" in options else None
    family = sm.families.Binomial(sm.families.links.Probit() if "probit" in options else None)

    def worth(names):
        return -smf.glm(f"ill ~ {terms(names)}", DATA, family=family, var_weights=weights).fit().deviance

    design_effect = 1 if weights is None else (weights**2).mean()
    expected = shares(shapley(worth, list(TERMS)) - design_effect * pd.Series(TERMS))
    assert dict(drivers(DATA, f"ill ~ {terms(TERMS)}", options)["Share"]) == approx(expected, abs=0.02)


def generated(rows=2000, seed=1):
    generator = np.random.default_rng(seed)
    data = pd.DataFrame(generator.normal(size=(rows, 9)), columns=list("abcdefghi"))
    data["twin"] = data["a"] + generator.normal(size=rows) / 3
    data["town"] = [f"Town {number}" for number in generator.integers(60, size=rows)]
    return data.assign(y=1 * (generator.logistic(size=rows) < data["a"] + data["b"] / 2))


def test_twins_share_the_credit_and_many_levels_earn_none():
    share = drivers(generated(), "y ~ a + twin + b + town")["Share"]
    assert share["twin"] == approx(share["a"], rel=0.35) and share["twin"] > share["b"]
    assert share["town"] < 0.04


def test_drawn_orders_come_near_all_of_them_whatever_the_columns_order():
    data, names = generated(300), ["a", "twin", *"bcdef"]
    data["y"] = data["y"] + data["c"] / 4

    def explained(some):
        return sm.OLS(data["y"], data[list(some)].assign(one=1)).fit().ess

    by_chance = smf.ols(f"y ~ {terms(names)}", data).fit().scale
    forward, back = (
        drivers(data, f"y ~ {terms(order)}", "family=gaussian") for order in (names, names[::-1])
    )
    assert dict(forward["Share"]) == approx(shares(shapley(explained, names) - by_chance), abs=0.005)
    assert dict(back["Share"]) == approx(dict(forward["Share"]), abs=1e-9)


def test_a_helper_column_credits_its_source():
    data = DATA.assign(squared=DATA["age"] ** 2)
    by_column, by_term = (drivers(data, f"ill ~ age + {one} + sex") for one in ("squared", "age^2"))
    assert numbers(by_column[["Share", "Swing, in points", "p"]]) == approx(
        numbers(by_term[["Share", "Swing, in points", "p"]]), rel=1e-6
    )


@pytest.mark.parametrize("options", ["", "average weights=wt"])
def test_swings_observed_rates_and_joint_tests(options):
    fit = smf.logit("ill ~ age*sex + region", DATA).fit(disp=False, tol=1e-12)
    weights = DATA["wt"] if options else pd.Series(1, DATA.index)
    for name, row in drivers(DATA, "ill ~ age*sex + region", options).iterrows():
        means = [
            np.average(fit.predict(DATA.assign(**{name: x})), weights=weights) for x in row[["From", "To"]]
        ]
        assert list(row[["Probability (from)", "Probability (to)"]]) == approx(means)
        assert row["Swing, in points"] == approx(100 * (means[1] - means[0]))
        own = np.eye(len(fit.params))[[name in term for term in fit.params.index]]
        assert (row["df"], row["p"]) == approx((len(own), fit.wald_test(own, scalar=True).pvalue), rel=1e-5)
        if name == "age":
            assert list(row[["From", "To"]]) == approx(list(DATA["age"].quantile([0.25, 0.75])), abs=0.5)
            continue
        groups = (DATA[name] == level for level in row[["From", "To"]])
        observed = [np.average(DATA["ill"][rows], weights=weights[rows]) for rows in groups]
        assert list(row[["Observed (from)", "Observed (to)"]]) == approx(observed)


def test_a_predictor_that_separates_is_tested_by_likelihoods_and_still_leads():
    data = generated(400)
    data["barred"] = 1 * ((data["y"] == 0) & (data.index % 4 > 0))
    found = drivers(data, "y ~ c + barred")
    smaller, larger = (smf.logit("y ~ c", rows).fit(disp=False) for rows in (data, data.query("barred == 0")))
    expected = stats.chi2.sf(2 * (larger.llf - smaller.llf), 1)
    assert found.index[0] == "barred" and found["p"].iloc[0] == approx(expected, rel=1e-4, abs=0)
