"""Ordered and unordered outcomes against R and statsmodels, and what must hold for any data."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.discrete.discrete_model import MNLogit
from statsmodels.miscmodels.ordinal_model import OrderedModel

import logit_xl as lx
from tests.reference import tables
from tests.reference.frozen import FOLDER, from_r, people, with_replicate_columns
from tests.reference.tables import coefficients, figures, labelled, numbers

CASES = from_r("levels")
STEPS = CASES.pop("steps")
OUTCOMES = {"ordinal": "view", "multinomial": "travel"}
SCALE = ["Disagree", "Neutral", "Agree", "Strongly agree"]


def rows():
    return people().join(pd.read_csv(FOLDER / "generated_levels.csv"))


def close(expected):
    return tables.close(expected, rel=1e-5, absolute=1e-10)


@pytest.fixture(scope="module", params=CASES)
def case(request):
    return CASES[request.param]


@pytest.fixture(scope="module")
def model(case):
    return lx.logit_model(rows(), case["model"], with_replicate_columns(case["options"]))


def with_se(function, *arguments, **named):
    return np.column_stack(
        [np.ravel(function(*arguments, show=show, **named)) for show in ("estimate", "se")]
    )


def test_coefficients(case, model):
    # A spline's basis is not R's, so only the terms that do not move with it compare.
    kept = lx.logit_fit(model)["Term"].str.contains("sex|smoker" if "spline" in case["model"] else "")
    assert coefficients(model)[kept] == close(numbers(case["coefficients"])[kept])


def test_joint_tests(case, model):
    table, wald = lx.logit_test(model), numbers(case["wald"])
    assert numbers(table.iloc[:, 1:3]) == close(wald[:, :2])
    is_raised = "p-value is raised" in tables.words(table)
    assert (
        (table["p"] >= wald[:, 2] * (1 - 1e-5)).all()
        if is_raised
        else numbers(table["p"]) == close(wald[:, 2])
    )
    if "ratios" in case:
        assert numbers(table[["LR chi-square", "df", "LR p"]]) == close(case["ratios"])
    else:
        assert table["LR p"].isna().all()


def test_proportional_odds(case, model):
    ours = lx.logit_test(model).filter(like="Proportional odds")
    assert numbers(ours) == close(case["unequal"]) if case["unequal"] else ours.empty


def test_averages(case, model):
    for outcome, expected in case["what_ifs"].items():
        sexes = with_se(lx.avg_prob, model, "sex", ["Female", "Male"], outcome=outcome)
        assert sexes == close(expected["sexes"])
        assert numbers(lx.prob_table(model, "sex", outcome=outcome)[["Mean", "SE"]]) == close(
            expected["sexes"]
        )
        older = with_se(lx.avg_prob, model, "sex", "Male", where="age > 50", outcome=outcome)
        assert older[0] == close(expected["older_men"])
        grid = with_se(lx.prob_grid, model, "age", [30, 60], "smoker", 1, outcome=outcome)
        assert grid == close(expected["grid"])


def test_contrasts_and_effects(case, model):
    for outcome, expected in case["what_ifs"].items():
        table = labelled(lx.prob_diff(model, "sex", "Female", "Male", outcome=outcome))
        measures = table.loc[["Risk difference", "Risk ratio", "Odds ratio"], ["Estimate", "SE"]]
        assert numbers(measures) == close(expected["contrasts"])
        effects = lx.avg_effect(model, ["age", "sex"], outcome=outcome)[["Effect", "SE"]]
        assert numbers(effects) == close([expected["slope"], expected["contrasts"][0]])


def test_profiles_rows_and_groups(case, model):
    data = rows().loc[lambda rows: rows.index.repeat(rows["copies"] if "counts" in case["options"] else 1)]
    first = data.query("tries > 1" if "subpop" in case["options"] else "tries > 0").head(3)
    for outcome, expected in case["what_ifs"].items():
        assert with_se(lx.prob_at, model, "age", 60, outcome=outcome)[0] == close(expected["profile"])
        assert with_se(lx.logit_predict, model, first, outcome=outcome) == close(expected["rows"])
    level, expected = next(iter(case["what_ifs"].items()))
    groups = lx.prob_by(model, "sex").set_index("Outcome").loc[level, ["Proportion", "Mean fitted"]]
    assert numbers(groups)[:2] == close(expected["by_sex"])


@pytest.mark.parametrize("name", [name for name in CASES if "statistics" in CASES[name]])
def test_statistics_and_nested_models(name):
    case = CASES[name]
    model = lx.logit_model(rows(), case["model"], case["options"])
    ours = labelled(lx.logit_stats(model)).loc[list(case["statistics"]), "Value"]
    assert numbers(ours) == close(list(case["statistics"].values()))
    smaller = lx.logit_model(rows(), case["model"].rpartition(" + ")[0], case["options"])
    compared = figures(lx.logit_compare(smaller, model))
    for figure in (*case["ratios"][-1], case["statistics"]["AIC"]):
        assert np.isclose(compared, figure, rtol=1e-5, atol=0).any()


@pytest.mark.parametrize("family", OUTCOMES)
def test_backward_selection(family):
    terms = "age + sex + smoker + region + noise"
    steps = lx.logit_step(
        lx.logit_model(rows(), f"{OUTCOMES[family]} ~ {terms}", f"family={family}"), "backward"
    )
    assert [action.split()[-1] for action in steps["Action"][1:]] == STEPS[family]["dropped"]
    assert numbers(steps["AIC"]) == close(STEPS[family]["aic"])


@pytest.mark.parametrize("link", ["logit", "probit"])
def test_ordinal_against_statsmodels(link):
    data = rows()
    peer = OrderedModel(data["view"].map(SCALE.index), data[["noise", "smoker"]], distr=link)
    peer = peer.fit(method="newton", disp=False)
    model = lx.logit_model(data, "view ~ noise + smoker", f"family=ordinal; link={link}")
    assert coefficients(model)[:2] == close(np.column_stack([peer.params, peer.bse])[:2])
    assert np.transpose([lx.logit_predict(model, outcome=level) for level in SCALE]) == close(peer.predict())


def test_multinomial_against_statsmodels():
    data = rows().assign(one=1)
    peer = MNLogit(data["travel"], data[["one", "age", "smoker"]]).fit(disp=False)
    model = lx.logit_model(data, "travel ~ age + smoker", "family=multinomial")
    assert close([numbers(part).T.ravel() for part in (peer.params, peer.bse)]) == coefficients(model).T
    effects, ours = peer.get_margeff(), lx.avg_effect(model, "age")
    assert close([effects.margeff[0], effects.margeff_se[0]]) == numbers(ours[["Effect", "SE"]]).T


@pytest.mark.parametrize("seed", range(12))
def test_levels_sum_to_one_and_their_effects_to_zero(seed):
    generator, count = np.random.default_rng(seed), 3 + seed % 9
    data = pd.DataFrame({"x": generator.normal(size=400), "g": generator.choice(["a", "b"], 400)})
    data["y"] = pd.qcut(data["x"] + generator.logistic(size=400), count, labels=False)
    data["w"] = generator.uniform(1, 4, 400)
    options = ["family=ordinal", "family=multinomial", "family=ordinal; link=probit; weights=w"][seed % 3]
    model = lx.logit_model(data, "y ~ x*g", options)
    means = lx.prob_table(model).groupby(["Variable", "Value"], sort=False)["Mean"].sum()
    assert numbers(means) == pytest.approx(1, abs=1e-12)
    assert sum(lx.logit_predict(model, outcome=level) for level in range(count)) == pytest.approx(
        1, abs=1e-12
    )
    assert numbers(lx.avg_effect(model).groupby("Variable")["Effect"].sum()) == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("design", ["", "weights=wt; strata=stratum; psu=village"])
@pytest.mark.parametrize("family", OUTCOMES)
def test_row_order_and_units_do_not_matter(family, design):
    def answers(data):
        model = lx.logit_model(data, f"{OUTCOMES[family]} ~ age + sex + income", f"family={family}; {design}")
        found = (
            lx.prob_table(model, "sex"),
            lx.logit_test(model),
            lx.prob_diff(model, "sex", "Female", "Male"),
        )
        return np.nan_to_num(np.concatenate([figures(table).ravel() for table in found]))

    changed = (
        rows()
        .sample(frac=1, random_state=1)
        .eval("age = 1e9 + age * 1e3\nincome = income / 1e13\nwt = wt * 1e6")
    )
    assert answers(changed) == close(answers(rows()))


def test_two_routes_agree():
    """With one category, a multinomial model is a logit for each level. A scale may run either way."""
    several = lx.logit_model(rows(), "travel ~ region", "family=multinomial")
    two = lx.logit_model(rows(), "travel = Car ~ region")
    ours = lx.prob_table(several, outcome="Car")[["Mean", "SE", "Lower 95%", "Upper 95%"]]
    assert numbers(ours) == close(lx.prob_table(two)[ours.columns])
    up = lx.logit_model(rows(), "view ~ age + sex", "family=ordinal")
    down = lx.logit_model(
        rows().assign(view=-rows()["view"].map(SCALE.index)), "view ~ age + sex", "family=ordinal"
    )
    for one, other in [("at least Agree", "at most -2"), ("Agree or Strongly agree", "< -1")]:
        expected = with_se(lx.avg_prob, down, "age", 30, outcome=other)
        assert with_se(lx.avg_prob, up, "age", 30, outcome=one) == close(expected)
