"""Outcomes with several levels, under separation and with rare levels. The data are generated."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2
from statsmodels.discrete.discrete_model import MNLogit

import logit_xl as lx
from tests.reference.tables import close, figures, numbers, statistic, words


def scale(size, seed=0):
    generator = np.random.default_rng(seed)
    data = pd.DataFrame({"x": generator.normal(size=size), "g": generator.choice(list("abc"), size)})
    return data.assign(y=pd.qcut(data["x"] + generator.logistic(size=size), 4, labels=False) + 1)


@pytest.mark.parametrize("seed", range(20))
def test_zero_cells_leave_each_other_cell_its_own_share(seed):
    generator = np.random.default_rng(seed)
    counts = generator.integers(2, 9, (4, 4)) * (generator.random((4, 4)) > 0.3)
    counts[generator.integers(4)] += 2
    counts[:, generator.integers(4)] += 2
    cells = pd.DataFrame([(f"g{g}", y, n) for (g, y), n in np.ndenumerate(counts)], columns=["g", "y", "n"])
    model = lx.logit_model(cells, "y ~ g", "family=multinomial; counts=n")
    sizes = counts.sum(axis=1, keepdims=True)
    shares = counts / sizes
    expected = np.column_stack([shares.ravel(), np.sqrt(shares * (1 - shares) / sizes).ravel()])
    is_inside = expected[:, 1] > 0
    ours = figures(lx.prob_table(model, "g", ["g0", "g1", "g2", "g3"])[["Mean", "SE"]])
    assert ours[is_inside] == close(expected[is_inside])
    assert np.isnan(ours[~is_inside]).all()
    assert statistic(model, "-2 log L") == pytest.approx(-2 * counts[counts > 0] @ np.log(shares[counts > 0]))


@pytest.mark.parametrize("options", ["family=ordinal", "family=ordinal; link=probit", "family=multinomial"])
@pytest.mark.parametrize("end", [1, 4])
def test_a_group_wholly_at_one_end_tells_nothing_of_the_others(end, options):
    data = scale(300)
    data.loc[data["g"] == "c", "y"] = end
    model = lx.logit_model(data, "y ~ x + g", options)
    ours = lx.logit_fit(model).set_index("Term")[["Estimate", "SE"]]
    rest = lx.logit_fit(data[data["g"] != "c"], "y ~ x + g", options).set_index("Term")[ours.columns]
    assert figures(ours.loc[rest.index]) == close(numbers(rest))
    assert np.isnan(figures(ours.drop(rest.index))).all()
    with pytest.raises(lx.LogitError, match=f'"g" = "c" has only "{end}"'):
        lx.avg_prob(model, "g", "c", outcome=2)


@pytest.mark.parametrize("family", ["ordinal", "multinomial"])
def test_complete_separation_is_refused(family):
    data = scale(100)
    with pytest.raises(lx.LogitError, match='"x" predicts the outcome of 100 rows perfectly'):
        lx.logit_model(data.assign(y=pd.qcut(data["x"], 4, labels=False)), "y ~ x + g", f"family={family}")


def test_a_level_that_a_number_rules_out_leaves_the_others_their_odds():
    data = scale(400).query("y < 4")
    data.loc[data["x"] > 1, "y"] = 4
    rest = data.query("y < 4").assign(one=1)
    peer = MNLogit(rest["y"], rest[["one", "x"]]).fit(disp=False)
    ours = figures(lx.logit_fit(data, "y ~ x", "family=multinomial")[["Estimate", "SE"]])
    assert close([numbers(part).T.ravel() for part in (peer.params, peer.bse)]) == ours[:4].T
    assert np.isnan(ours[4:]).all()


@pytest.mark.parametrize("family", ["ordinal", "multinomial"])
def test_a_level_that_a_replicate_lacks_is_refused(family):
    data = scale(200).assign(w=1, **{f"r{k}": (np.arange(200) % 5 != k) * 1.25 for k in range(5)})
    data.loc[2, "y"] = 5
    options = f"family={family}; weights=w; replicates=r0, r1, r2, r3, r4; replicate type=jk1"
    with pytest.raises(lx.LogitError, match='replicate weight "r2"'):
        lx.logit_model(data, "y ~ x", options)


@pytest.mark.parametrize("family", ["ordinal", "multinomial"])
@pytest.mark.parametrize("rare", [0, 2.5, 5])
def test_many_rows_with_a_level_that_the_warm_start_lacks(rare, family):
    data = scale(12_000).assign(x=lambda rows: rows["x"].round(), y=lambda rows: rows["y"] * 1.0)
    data.loc[[1, 2], ["x", "y"]] = [[-1, rare], [1, rare]]
    options = f"family={family}; missing(y)=none"
    grouped = lx.logit_fit(data.value_counts(["y", "x"]).reset_index(), "y ~ x", f"{options}; counts=count")
    ours = lx.logit_fit(data, "y ~ x", options)[["Estimate", "SE"]]
    assert numbers(ours) == close(grouped[ours.columns])


def test_one_unlikely_case_does_not_fail_proportional_odds():
    data = scale(400, seed=1)
    data.loc[:6, "g"] = "few"
    data.loc[[0, 100], "y"] = 5
    table = lx.logit_test(lx.logit_model(data, "y ~ x + g", "family=ordinal"))
    value, freedom, p = numbers(table.filter(like="Proportional odds"))[1]
    assert chi2.sf(value, freedom) < 0.01
    assert p > 0.025
    assert "Proportional odds fail" not in words(table)


def test_unequal_odds_are_found():
    data = scale(400, seed=1)
    data.loc[data["g"] == "c", "y"] = data["y"].replace({1: 2, 4: 3})
    assert 'Proportional odds fail for "g"' in words(lx.logit_fit(data, "y ~ x + g", "family=ordinal"))


@pytest.mark.parametrize("family", ["ordinal", "multinomial"])
def test_one_harmless_outlier_changes_nothing(family):
    rng = np.random.default_rng(4)
    x = rng.normal(size=300)
    data = pd.DataFrame({"y": np.digitize(x + rng.logistic(size=300), [-1, 1]) + 1, "x": x})
    wild = pd.concat([data, pd.DataFrame({"y": [3], "x": [1e4]})])
    without, found = (lx.logit_fit(rows, "y ~ x", f"family={family}")["Estimate"] for rows in (data, wild))
    assert list(found) == pytest.approx(list(without), rel=1e-6)


def test_a_file_s_own_order_serves_as_the_scale_unless_it_is_the_alphabet_s():
    data = scale(300)
    medals = pd.Categorical.from_codes(data["y"] - 1, ["Tin", "Zinc", "Brass", "Onyx"])
    fitted = [
        lx.logit_fit(lx.logit_model(data.assign(y=y), "y", "family=ordinal")) for y in (medals, data["y"])
    ]
    assert figures(fitted[0][["Estimate", "SE"]]) == close(figures(fitted[1][["Estimate", "SE"]]))
    with pytest.raises(lx.LogitError, match=r"levels\(y\)"):
        lx.logit_model(data.assign(y=pd.Categorical(list(medals))), "y", "family=ordinal")


@pytest.mark.parametrize("seed", range(8))
def test_a_predictor_that_separates_one_cut_leaves_the_other_terms_their_tests(seed):
    data = scale(300, seed)
    tests = lx.logit_test(lx.logit_model(data.assign(high=data["y"] > 2), "y ~ x + high", "family=ordinal"))
    assert tests["Proportional odds df"][0] == 1  # of the three cuts, two still show a slope
