"""A large category is held as codes. statsmodels, which multiplies its dummies out, says what is right."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

import logit_xl as lx
from logit_xl.roots import inverse_root


@pytest.fixture(scope="module")
def people():
    random = np.random.default_rng(3)
    town, x, year = random.integers(0, 60, 6000), random.normal(size=6000), random.integers(1990, 2020, 6000)
    y = random.random(6000) < expit(0.6 * x + np.sin(town) / 2 - 0.5)
    named = {"town": [f"t{code:02}" for code in town], "region": [f"r{code // 20}" for code in town]}
    return pd.DataFrame({"y": y * 1, "x": x, "year": year, "z": random.normal(size=6000), **named})


def assert_row(table, term, theirs, name):
    row = table.set_index("Term").loc[term]
    assert [row["Estimate"], row["SE"]] == pytest.approx([theirs.params[name], theirs.bse[name]], rel=1e-7)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("x + town + z", "x + town + z"),
        ("town + x + year + year^2", "town + x + year + I((year - 2005)**2)"),
        ("town + region + x", "town + x"),
    ],
    ids=["plain", "nearly collinear", "redundant"],
)
def test_estimates_averages_and_leverages(people, ours, theirs):
    model, fit = lx.logit_model(people, f"y ~ {ours}"), smf.logit(f"y ~ {theirs}", people).fit(disp=False)
    assert model.fit.likelihood.design.coded
    assert_row(lx.logit_fit(model), "x", fit, "x")
    assert_row(lx.logit_fit(model), "town = t41", fit, "town[T.t41]")
    assert lx.avg_prob(model, "x", 1) == pytest.approx(fit.predict(people.assign(x=1)).mean(), rel=1e-9)
    slope = lx.avg_effect(model, "x").iloc[0]
    margins = fit.get_margeff().summary_frame().loc["x"]
    assert [slope["Effect"], slope["SE"]] == pytest.approx(list(margins.iloc[:2]), rel=1e-6)
    assert lx.logit_influence(model)["Leverage"].max() <= fit.get_influence().hat_matrix_diag.max() + 1e-10


@pytest.mark.parametrize("town", ["t00", "t07"], ids=["the reference", "another"])
def test_a_town_with_no_events_leaves_the_rest_as_they_are(people, town):
    rows = people.assign(y=people.y * (people.town != town))
    fit = smf.logit("y ~ x + town", rows[rows.town != town]).fit(disp=False)
    assert_row(lx.logit_fit(rows, "y ~ x + town"), "x", fit, "x")


@pytest.mark.parametrize("link", ["logit", "probit"])
def test_each_terms_likelihood_ratio(people, link):
    terms = ["x", "town", "z", "year"]

    def deviance(kept):
        family = sm.families.Binomial(getattr(sm.families.links, link.title())())
        return smf.glm(f"y ~ {' + '.join(kept)}", people, family=family).fit(tol=1e-13).deviance

    table = lx.logit_test(lx.logit_model(people, f"y ~ {' + '.join(terms)}", f"link={link}"))
    expected = [deviance([one for one in terms if one != term]) - deviance(terms) for term in terms]
    assert list(table.iloc[:, -2]) == pytest.approx(expected, rel=1e-8, abs=1e-9)


@settings(max_examples=25)
@given(st.integers(0, 5), st.integers(30, 50), st.integers(0, 5))
def test_a_root_that_eliminates_a_diagonal_part_gives_the_inverse_and_the_determinant(before, levels, after):
    random = np.random.default_rng(levels)
    dummies = np.eye(levels)[np.arange(200) % levels]
    columns = np.hstack([random.normal(size=(200, before)), dummies, random.normal(size=(200, after))])
    root = inverse_root(matrix := columns.T @ columns)
    assert root @ root.T @ matrix == pytest.approx(np.eye(len(matrix)), abs=1e-10)
    assert -2 * np.log(np.diag(root)).sum() == pytest.approx(np.linalg.slogdet(matrix)[1])
