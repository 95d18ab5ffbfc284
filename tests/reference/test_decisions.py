"""LOGIT_VALIDATE and LOGIT_CUTOFF, against statsmodels on the same folds and against counting."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx
from scipy.special import logit

import logit_xl as lx
from benchmarks.validation import Study, measured, noise
from logit_xl.estimands import held_out as refits
from logit_xl.estimands.held_out import held_out
from logit_xl.functions.models import fit_of
from tests.reference.frozen import FOLDER, people, with_replicate_columns
from tests.reference.tables import labelled

MODEL, PEOPLE = "ill ~ age + income + sex + region", people()
pytestmark = pytest.mark.filterwarnings("ignore::statsmodels.tools.sm_exceptions.DomainWarning")


def validate(data, model=MODEL, options=None, folds=None):
    return labelled(lx.logit_validate(lx.logit_model(data, model, options), folds))


def notes(data, model=MODEL, options=None):
    return " ".join(lx.logit_validate(lx.logit_model(data, model, options)).attrs["notes"])


def dealt(data, model=MODEL, options=None):
    """The rows as the folds hold them, with the cases in each."""
    fit = fit_of(lx.logit_model(data, model, options)).fitted
    folds = held_out(fit, 10).folds
    return data.iloc[fit.sample.rows[folds.rows]].assign(fold=folds.fold, n=folds.counts).reset_index()


def glm(model, rows, link=None):
    return smf.glm(model, rows, family=sm.families.Binomial(link), var_weights=rows.w).fit(tol=1e-12)


def cross_validated(rows, link=None):
    rows = rows.assign(p=np.nan, rate=np.nan)
    for fold, held in rows.groupby("fold"):
        rest = rows[rows.fold != fold]
        rows.loc[held.index, "p"] = glm(MODEL, rest, link).predict(held)
        rows.loc[held.index, "rate"] = np.average(rest.ill, weights=rest.w)
    return rows


def measures(rows, apart="index"):
    pairs = rows[rows.ill == 1].merge(rows[rows.ill == 0], on="fold")
    pairs = pairs[pairs[f"{apart}_x"] != pairs[f"{apart}_y"]]
    return [
        np.average((1 + np.sign(pairs.p_x - pairs.p_y)) / 2, weights=pairs.w_x * pairs.w_y),
        np.average((rows.ill - rows.p) ** 2, weights=rows.w),
        glm("ill ~ x", rows.assign(x=logit(rows.p) - logit(rows.rate))).params["x"],
    ]


@pytest.mark.parametrize(
    ("options", "weight", "apart"),
    [
        (None, "n", "index"),
        ("link=cloglog; seed=7", "n", "index"),
        ("counts=copies", "n", "index"),
        ("weights=wt", "wt", "index"),
        ("cluster=village", "n", "village"),
        ("weights=wt; strata=stratum; psu=unit", "wt", "village"),
    ],
)
def test_the_measures_match_statsmodels_on_the_same_folds(options, weight, apart):
    link = sm.families.links.CLogLog() if "cloglog" in str(options) else None
    rows, table = dealt(PEOPLE, MODEL, options), validate(PEOPLE, MODEL, options)
    rows = rows.assign(w=rows[weight])
    assert list(table.index) == ["AUC", "Brier", "Calibration slope"]
    assert list(table["Validated"]) == approx(measures(cross_validated(rows, link), apart), abs=1e-5)
    whole = rows.assign(p=glm(MODEL, rows, link).predict(rows), rate=0.5, fold=0)
    assert list(table["Apparent"]) == approx(measures(whole), abs=1e-5)


@pytest.mark.parametrize(
    ("model", "options", "from_r"),
    [  # by geepack's geeglm at the model's correlation, ordinal's clm and nnet's multinom, on our folds
        (
            "ill ~ age + treated + sex",
            "cluster=clinic; correlation=exchangeable",
            [0.638380, 0.234366, 0.838799],
        ),
        ("view ~ age + sex", "family=ordinal", [0.665640, 0.204797, 1.008766]),
        ("travel ~ age + sex", "family=multinomial", [0.629157, 0.209228, 0.810254]),
    ],
)
def test_other_models_match_r(model, options, from_r):
    visits, levels = (pd.read_csv(FOLDER / f"generated_{name}.csv") for name in ("visits", "levels"))
    table = validate(visits if "clinic" in options else PEOPLE.join(levels), model, options)
    assert list(table["Validated"]) == approx(from_r, abs=2e-6)
    assert table.index[0] == ("AUC" if "clinic" in options else "Mean AUC")


def test_a_linear_model_has_its_r_squared():
    model = "score ~ age + sex"
    rows = dealt(PEOPLE, model, "family=gaussian")
    errors = [
        held.score - smf.ols(model, rows[rows.fold != k]).fit().predict(held)
        for k, held in rows.groupby("fold")
    ]
    expected = (
        smf.ols(model, rows).fit().rsquared,
        1 - (pd.concat(errors) ** 2).mean() / rows.score.var(ddof=0),
    )
    assert list(validate(PEOPLE, model, "family=gaussian").loc["R²", ["Apparent", "Validated"]]) == approx(
        expected
    )


def test_the_apparent_auc_and_its_interval_are_those_of_logit_roc():
    area, _, lower, upper = lx.logit_roc(lx.logit_model(PEOPLE, MODEL))["Value"][:4]
    assert list(validate(PEOPLE).loc["AUC"][:3]) == approx([area, lower, upper])


def test_folds_share_out_the_events_and_keep_units_whole():
    assert np.ptp(dealt(PEOPLE).groupby("fold").ill.sum()) <= 1
    for options in (
        "cluster=village",
        with_replicate_columns("weights=wt; replicates={jk}; replicate type=jk1"),
    ):
        rows = dealt(PEOPLE, MODEL, options)
        assert set(rows.groupby("village").fold.nunique()) == {1}
        assert set(rows.groupby("fold").village.nunique()) == {3}


@pytest.mark.parametrize("options", [None, "weights=wt", "cluster=village", "counts=copies"])
def test_only_the_seed_changes_the_folds(options):
    table, other = validate(PEOPLE, MODEL, options), PEOPLE.sample(frac=1, random_state=1)
    other = other.assign(income=other.income / 1000, village=-other.village)
    assert validate(other, MODEL, options).to_numpy() == approx(table.to_numpy(), abs=1e-5, nan_ok=True)
    assert validate(PEOPLE, MODEL, f"{options or 'level=0.95'}; seed=2").iloc[0, 3] != table.iloc[0, 3]


def test_counts_and_trials_are_split_by_person():
    model, keys = "ill ~ sex + region + smoker", ["sex", "region", "smoker"]
    counts = PEOPLE.groupby([*keys, "ill"]).size().reset_index(name="n")
    trials = PEOPLE.groupby(keys).ill.agg(ill="sum", n="size").reset_index()
    expected = approx(validate(PEOPLE, model).to_numpy(), abs=1e-5)
    assert validate(counts, model, "counts=n").to_numpy() == expected
    assert validate(trials, model, "trials=n; se=model").to_numpy() == expected
    vast = validate(counts.assign(n=counts.n * 10**8), model, "counts=n")
    assert list(vast["Validated"]) == approx(list(validate(PEOPLE, model)["Apparent"]), abs=1e-3)


def test_copies_of_a_row_are_held_out_together():
    rows, model = noise(Study(200, 10), np.random.default_rng(1))
    copied = pd.concat([rows] * 5)
    assert validate(copied, model).iloc[0, 3] == approx(validate(rows, model).iloc[0, 3])
    assert "copies" in notes(copied, model) and "copies" not in notes(PEOPLE, "ill ~ age")


@pytest.mark.parametrize("study", [Study(200, 10), Study(300, 6, options="cluster=site", clusters=30)])
def test_noise_gives_a_half(study):
    found = measured(study, 150)
    assert found["Validated"] == approx(0.5, abs=0.015) and found["Validated misses"] <= 0.08
    assert found["Apparent"] > 0.58


def test_no_held_out_outcome_reaches_the_imputation(monkeypatch):
    seen, completed = [], refits.completed
    monkeypatch.setattr(refits, "completed", lambda *given: seen.append(given[1]) or completed(*given))
    rows = dealt(PEOPLE, "ill ~ gappy + sex", "impute=2")
    assert rows.gappy.notna().all() and len(rows) == PEOPLE.gappy.count() and len(seen) == 10
    for fold, sample in enumerate(seen):
        assert np.isnan(sample.used("gappy").values).sum() == PEOPLE.gappy.isna().sum()
        shuffled = set(rows.fold[sample.outcome[rows["index"]] != rows.ill])
        assert shuffled == {fold}


def test_an_unseen_level_gets_the_overall_risk_whichever_is_the_reference():
    rows = PEOPLE.assign(region=PEOPLE.region.mask(PEOPLE.index == 0, "Alone"))
    for options in (None, "reference(region)=East", "method=firth"):
        fit = fit_of(lx.logit_model(rows, "ill ~ region", options)).fitted
        held = held_out(fit, 10)
        assert held.means(fit)[held.folds.rows == 0] == approx(PEOPLE.ill.mean(), abs=0.01)


@pytest.mark.parametrize("family", ["ordinal", "multinomial"])
@pytest.mark.parametrize("lone", [0, 2])
def test_a_level_of_the_outcome_with_one_case_barely_matters(family, lone):
    rows, options = PEOPLE.assign(y=1 + 2 * PEOPLE.ill + PEOPLE.smoker * PEOPLE.ill), f"family={family}"
    without = validate(rows, "y ~ age + income", options)["Validated"]
    with_it = validate(rows.assign(y=rows.y.mask(rows.index == 0, lone)), "y ~ age + income", options)
    assert list(with_it["Validated"][:2]) == approx(list(without[:2]), abs=0.02)


def test_separation_by_a_skewed_number_is_not_shrunk_away():
    rng = np.random.default_rng(2)
    spent = rng.lognormal(4, 1.5, 600) * (rng.random(600) < 0.7)
    rows = pd.DataFrame({"spent": spent, "card": np.where(spent > 0, 1, rng.random(600) < 0.1)})
    brier = validate(rows, "card ~ spent").loc["Brier"]
    assert brier["Validated"] == approx(brier["Apparent"], abs=0.003)


def test_few_events_or_clusters_make_fewer_folds_and_too_few_are_refused():
    three, one = (PEOPLE.assign(ill=1 * PEOPLE.index.isin(rows)) for rows in ([3, 50, 99], [3]))
    assert "3 folds, as many as the rows allow" in notes(three, "ill ~ age")
    assert np.isnan(
        validate(PEOPLE, MODEL, "cluster=village").loc["Calibration slope", "Validated lower 95%"]
    )
    for rows, model, options, cause in (
        (one, "ill ~ age", None, "each outcome in at least 2"),
        (PEOPLE.assign(site=PEOPLE.village % 3), "ill ~ age", "cluster=site", "at least 4"),
        (PEOPLE, "ill ~ 1", None, "no predictors"),
    ):
        with pytest.raises(lx.LogitError, match=cause):
            validate(rows, model, options)


def counted(rows, cutoff, missed, false_alarm):
    """The cost per case, the share flagged and the share caught."""
    flagged = rows.p >= np.nan_to_num(cutoff, nan=2)
    cost = np.where(flagged, false_alarm * (1 - rows.ill), missed * rows.ill)
    return [
        np.average(one, weights=w)
        for one, w in ((cost, rows.w), (flagged, rows.w), (flagged, rows.w * rows.ill))
    ]


@pytest.mark.parametrize("hold_out", [False, True])
@pytest.mark.parametrize(("options", "costs"), [(None, (3, 2)), ("weights=wt", (250, 100)), (None, (1, 50))])
def test_cutoffs_match_counting(options, costs, hold_out):
    rows = PEOPLE.assign(w=PEOPLE.wt if options else 1.0)
    fitted, judged = (rows[:240], rows[240:]) if hold_out else (rows, rows)
    table = lx.logit_cutoff(lx.logit_model(fitted, MODEL, options), *costs, judged if hold_out else None)
    judged = judged.assign(p=glm(MODEL, fitted).predict(judged))
    expected = [counted(judged, cutoff, *costs) for cutoff in table["Cutoff"]]
    assert table[["Cost per case", "Flagged", "Caught"]].to_numpy() == approx(np.array(expected))
    assert list(table["Rule"][:4]) == ["Cheapest", "Break-even", "Flag nobody", "Flag everybody"]
    assert table["Cost per case"][0] == approx(min(counted(judged, p, *costs)[0] for p in [*judged.p, 2]))
    assert table["Cutoff"][1] == round(costs[1] / sum(costs), 2)
    assert ("Validated cost" in table) != hold_out


def test_the_validated_costs_are_from_the_folds_and_leave_out_hindsight():
    table = lx.logit_cutoff(lx.logit_model(PEOPLE, MODEL), 3, 2).filter(like="Validated")
    rows = cross_validated(dealt(PEOPLE).assign(w=1.0))
    assert list(table.iloc[1]) == approx(counted(rows, 0.4, 3, 2)) and table.iloc[0].isna().all()


@pytest.mark.parametrize("cost", [0, -1, None, "dear"])
def test_a_cost_must_be_above_zero(cost):
    with pytest.raises(lx.LogitError, match="false_alarm_cost"):
        lx.logit_cutoff(lx.logit_model(PEOPLE, MODEL), 1, cost)


def test_a_few_rows_of_separated_levels_do_not_swamp_the_slope():
    """The model is true, so the slope is near 1. Each small site's lone event is a surprise when held out."""
    random = np.random.default_rng(0)
    x = random.normal(size=3000)
    rows = pd.DataFrame({"x": x, "site": "main", "y": (random.logistic(size=3000) < x) * 1})
    small = pd.DataFrame({"x": 0.0, "site": np.repeat([*"abcdefgh"], 5), "y": [1, 0, 0, 0, 0] * 8})
    slope = lx.logit_validate(lx.logit_model(pd.concat([rows, small]), "y ~ x + site")).iloc[2]
    assert slope["Validated lower 95%"] < 1 < slope["Validated upper 95%"] < slope["Validated"] + 0.15
