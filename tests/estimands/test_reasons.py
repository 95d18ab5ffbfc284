"""Ranks and reasons. The rows are generated, and each effect is found again by brute force in statsmodels."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.special import expit, softmax
from statsmodels.miscmodels.ordinal_model import OrderedModel

import logit_xl as lx
from logit_xl.cells.table import read_table
from logit_xl.tables.reasons import ORDINARY
from logit_xl.tables.scores import ranked_by, score_rows
from tests.functions import kinds


def people(count=500, seed=4):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "age": random.integers(20, 71, count) * 1.0,
            "pay": np.exp(random.normal(8, 0.5, count)).round(),
            "team": random.choice(["Desk", "Field", "Lab"], count, p=[0.5, 0.3, 0.2]),
            "night": random.integers(0, 2, count) * 1.0,
            "wt": random.integers(1, 5, count) * 1.0,
        }
    )
    eta = (
        (rows.age - 45) ** 2 / 400 - np.log(rows.pay) + 6.5 + (rows.team == "Field") * (2 * rows.night - 0.5)
    )
    latent = eta + random.logistic(size=count)
    view = np.take(["Disagree", "Neutral", "Agree"], np.digitize(latent, [-1.5, 0.3]))
    return rows.assign(left=(latent > 0) * 1.0, hours=40 + 3 * latent, view=view)


ROWS = people()
LIST = ROWS.head(25)
OURS, THEIRS = "age + age^2 + log(pay) + team * night", "age + I(age**2) + np.log(pay) + team * night"
LINKS = sm.families.links


def scored(model, options=None, rows=ROWS, listing=None, outcome=None):
    fit = ranked_by(lx.logit_model(rows, model, options).fit, outcome)
    return score_rows(fit, read_table(rows.head(25) if listing is None else listing))


def check(scores, linear, mean, rows=ROWS, weights=None, groups=("age", "pay", "team", "night"), sd=None):
    """Every row's reasons are the largest effects in its direction, and all that are not negligible."""
    groups, listing = [tuple(group.split()) for group in groups], rows.head(25)
    assert sorted(scores.reasons.predictors) == sorted(groups)
    own, pairs = mean(linear(listing)), listing.loc[listing.index.repeat(len(rows))].reset_index(drop=True)
    typical = mean(np.average(linear(rows), axis=0, weights=weights)[None])[0]
    assert scores.reasons.typical == pytest.approx(typical, abs=1e-4)
    effects = {}
    for group in groups:
        eta = linear(pairs.assign(**{name: np.tile(rows[name], 25) for name in group}))
        effects[group] = own - mean(np.average(eta.reshape(25, len(rows), *eta.shape[1:]), 1, weights))
    share = np.average(
        scores.fit.family.observed(scores.fit.sample.outcome), weights=scores.fit.sample.weights
    )
    for row in range(25):
        side = 1 if own[row] > typical else -1
        best = sorted(groups, key=lambda group: -side * effects[group][row])[:3]
        least = 0.05 * sd if sd else 0.1 * own[row] * (1 - own[row])
        later = max(least, 0.05 * side * effects[best[0]][row], 0 if sd else 0.02 * share * (1 - share))
        best = [one for k, one in enumerate(best) if side * effects[one][row] >= (later if k else least)]
        chosen = [scores.reasons.predictors[k] for k in scores.reasons.chosen[:, row] if k >= 0]
        assert chosen == best
        found = scores.reasons.effects[: len(best), row]
        assert found == pytest.approx([effects[one][row] for one in best], abs=1e-4)
    assert (scores.reasons.chosen[1] >= 0).any()


def glm(formula, family=None, rows=ROWS, weights=None):
    fit = smf.glm(formula, rows, family=family or sm.families.Binomial(), var_weights=weights).fit(tol=1e-12)
    return lambda some: np.asarray(fit.predict(some, which="linear")), fit.family.link.inverse


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("link", [LINKS.Logit, LINKS.Probit, LINKS.CLogLog])
def test_curves_categories_and_interactions_under_each_link(link, weighted):
    weights = ROWS.wt if weighted else None
    scores = scored(f"left ~ {OURS}", f"link={link.__name__.lower()}" + "; weights=wt" * weighted)
    check(scores, *glm(f"left ~ {THEIRS}", sm.families.Binomial(link()), weights=weights), weights=weights)


@pytest.mark.filterwarnings("ignore:The Identity link")
@pytest.mark.parametrize("link", [LINKS.Log, LINKS.Identity])
def test_links_that_can_leave_the_scale(link):
    scores = scored(
        "left ~ pay + team + night",
        f"family=poisson; link={link.__name__.lower()}",
        rows := ROWS[ROWS.pay < 5000],
    )
    oracle = glm("left ~ pay + team + night", sm.families.Poisson(link()), rows)
    check(scores, *oracle, rows, groups=("pay", "team", "night"))


def test_a_measured_outcome_has_reasons_in_its_own_units():
    scores = scored(f"hours ~ {OURS}", "family=gaussian")
    check(scores, *glm(f"hours ~ {THEIRS}", sm.families.Gaussian()), sd=ROWS.hours.std(ddof=0))
    assert scores.reason_texts[0, 0].endswith(f"({scores.reasons.effects[0, 0]:+.2f})")


def test_a_spline_is_one_reason():
    knots = ROWS.age.quantile([1 / 3, 2 / 3]).tolist()
    spline = f"cr(age, knots={knots}, lower_bound=20, upper_bound=70, constraints='center')"
    check(scored("left ~ spline(age, 3) + pay + team + night"), *glm(f"left ~ {spline} + pay + team + night"))


def columns(rows):
    field, lab = rows.team == "Field", rows.team == "Lab"
    return np.column_stack(
        [rows.age / 10, rows.pay / 1000, field, lab, rows.night, rows.night * rows.age / 10]
    )


def test_ordered_levels():
    y = ROWS.view.map({"Disagree": 0, "Neutral": 1, "Agree": 2})
    fit = OrderedModel(y.to_numpy(), columns(ROWS), distr="logit").fit(method="newton", disp=False)
    _, low, high, _ = fit.model.transform_threshold_params(fit.params)
    for outcome, mean in (
        ("at least Neutral", lambda eta: expit(eta - low)),
        ("Disagree", lambda eta: expit(low - eta)),
        ("Agree", lambda eta: expit(eta - high)),
    ):
        scores = scored("view ~ age * night + pay + team", "family=ordinal", outcome=outcome)
        check(scores, lambda rows: columns(rows) @ fit.params[:6], mean)


@pytest.mark.parametrize("reference", ["Agree", "Neutral"])
def test_unordered_levels(reference):
    fit = sm.MNLogit(ROWS.view, sm.add_constant(columns(ROWS))).fit(disp=False)
    slopes = np.insert(np.asarray(fit.params), 0, 0, axis=1)
    options = f"family=multinomial; reference(view)={reference}"
    scores = scored("view ~ age * night + pay + team", options, outcome="Agree")
    check(scores, lambda rows: slopes[0] + columns(rows) @ slopes[1:], lambda eta: softmax(eta, axis=1)[:, 0])


def test_no_reference_level_row_order_or_grouping_has_a_say():
    plain = scored(f"left ~ {OURS}", "counts=wt").reason_texts
    spread = ROWS.loc[ROWS.index.repeat(ROWS.wt)][::-1]
    assert (scored(f"left ~ {OURS}", "reference(team)=Lab", spread, LIST).reason_texts == plain).all()


@pytest.mark.parametrize(
    ("helpers", "model"),
    [
        ({"age2": (ROWS.age - 40) ** 2 / 100}, "age + pay + night + age^2"),
        ({"both": ROWS.age * ROWS.night}, "age + pay + night + age:night"),
        (
            {"both": (ROWS.age - 45) * (ROWS.night - 0.5), "also": ROWS.pay * ROWS.night},
            "age * night + pay * night",
        ),
        ({"age2": ROWS.age**2, "both": ROWS.age * ROWS.pay}, "age * pay + night + age^2"),
    ],
)
def test_columns_made_by_hand_give_the_reasons_of_the_models_own_terms(helpers, model):
    by_hand = scored(f"left ~ age + pay + night + {' + '.join(helpers)}", rows=ROWS.assign(**helpers))
    typed = scored(f"left ~ {model}")
    np.testing.assert_allclose(by_hand.reasons.effects, typed.reasons.effects, atol=1e-7)
    assert (by_hand.reason_texts == typed.reason_texts).all()


def test_dummies_are_one_predictor_and_the_one_that_is_on_is_named():
    rows = ROWS.assign(field=(ROWS.team == "Field") * 1.0, lab=(ROWS.team == "Lab") * 1.0)
    dummies, category = (scored(f"left ~ pay + {terms}", rows=rows) for terms in ("field + lab", "team"))
    np.testing.assert_allclose(dummies.reasons.effects, category.reasons.effects, atol=1e-7)
    pairs = zip(category.reason_texts.flat, dummies.reason_texts.flat, strict=True)
    said = {(a.split(" (")[0], b.split(" (")[0]) for a, b in pairs if a and a.startswith("team")}
    assert {("team is Field", "field is 1"), ("team is Desk", "field is 0 and lab is 0")} <= said


def test_a_band_goes_with_its_number():
    rows = ROWS.assign(senior=(ROWS.age >= 60) * 1.0)
    scores = scored("left ~ age + senior + pay + team", rows=rows)
    check(
        scores,
        *glm("left ~ age + senior + pay + team", rows=rows),
        rows,
        groups=("age senior", "pay", "team"),
    )
    assert not any("senior" in text for text in scores.reason_texts.flat if text)


def test_a_separated_level_is_its_rows_reason_and_spoils_no_other():
    rows = ROWS.assign(left=ROWS.left * (ROWS.team != "Lab"))
    rest, model = rows[rows.team != "Lab"], "left ~ pay + team + night"
    check(
        scored(model, rows=rows, listing=rest.head(25)),
        *glm(model, rows=rest),
        rest,
        groups=("pay", "team", "night"),
    )
    lab = scored(model, rows=rows, listing=rows[rows.team == "Lab"])
    assert all(re.fullmatch(r"team is Lab \(-\d+ points\)", text) for text in lab.reason_texts[0])
    assert set(lab.reason_texts[1]) == {None} and set(lab.ranks) == {1}


def test_columns_whose_interaction_lacks_a_cell_make_one_reason():
    rows = ROWS[(ROWS.team != "Lab") | (ROWS.night == 0)].assign(cell=ROWS.team + ROWS.night.astype(str))
    crossed, cells = (scored(f"left ~ pay + {terms}", rows=rows) for terms in ("team * night", "cell"))
    np.testing.assert_allclose(crossed.reasons.effects, cells.reasons.effects, atol=1e-7)
    assert any(text.startswith("team is Field and night is 1 (+") for text in crossed.reason_texts[0])


def test_with_every_row_separated_there_are_ranks_and_no_reasons():
    never = ROWS.team.map({"Desk": "Agree", "Field": "Neutral", "Lab": "Disagree"})
    scores = scored("view ~ team", "family=multinomial", ROWS[ROWS.view != never])
    assert set(scores.reason_texts.flat) == {None} and len(set(scores.ranks)) == 3


def test_ties_share_a_rank_and_an_unscored_row_has_nothing():
    listing = pd.DataFrame({"pay": [3000, 1000, None, 3000, 9000, 1000], "night": 1})
    scores = scored("left ~ pay + night", listing=listing)
    np.testing.assert_array_equal(scores.ranks, [3, 1, np.nan, 3, 5, 1])
    assert list(scores.reason_texts[:, 2]) == [None] * 3 and scores.notes[2] == "Missing: pay"


def first_reasons(model, rows, options=None, **listing):
    texts = scored(model, options, rows, pd.DataFrame(listing)).reason_texts[0]
    return [re.sub(r" \([-+].*", "", text) for text in texts]


def test_a_number_is_called_high_or_low_only_where_that_is_the_cause():
    assert first_reasons("left ~ age + age^2", ROWS, age=[20, 45, 70]) == [
        "age is low, 20", "age is 45", "age is high, 70",
    ]  # fmt: skip
    # The top third begins below the mean, so there the effect is that of low pay.
    rows = ROWS.assign(pay=(ROWS.pay / 1000) ** 4, left=ROWS.left.where(ROWS.pay < 5000, 0))
    assert rows.pay.quantile(2 / 3) < 200 < rows.pay.mean()
    assert first_reasons("left ~ pay", rows, pay=[200, 2100.4]) == ["pay is 200", "pay is high, 2,100"]


def test_a_row_near_the_typical_one_has_no_reason():
    assert first_reasons("left ~ pay", ROWS, pay=[ROWS.pay.mean() + 20]) == [ORDINARY]


def test_a_rare_event_has_reasons_of_less_than_a_point():
    rows = pd.DataFrame({"smokes": ["No", "Yes"], "ill": [10, 40], "n": 10_000})
    texts = scored("ill ~ smokes", "trials=n", rows).reason_texts[0]
    assert list(texts) == ["smokes is No (-0.1 points)", "smokes is Yes (+0.2 points)"]


QUESTION = "Q3. I am impressed by the quality of leadership in my part of the organisation"


@pytest.mark.parametrize(
    ("name", "cells", "words"),
    [
        ("Year", 1950 + ROWS.age, "Year is high, 2020"),
        ("Share", ROWS.age.map("{:.0f}%".format), "Share is high, 70%"),
        ("Start", pd.Timestamp("2020-01-01") + pd.to_timedelta(ROWS.age, "D"), "Start is late, 2020-03-11"),
        ("Senior", ROWS.age > 55, "Senior is TRUE"),
        ("Senior?", (ROWS.age > 55).map({True: "Yes", False: "No"}), "Senior? Yes"),
        (
            QUESTION,
            (ROWS.age > 55).map({True: "Agree", False: "Disagree"}),
            "Q3. I am impressed by the quality of … the organisation: Agree",
        ),
    ],
)
def test_each_kind_of_value_reads_naturally(name, cells, words):
    rows = pd.DataFrame({name: cells, "left": ROWS.left.where(ROWS.age > 40, 0)})
    assert first_reasons(f"left ~ [{name}]", rows, **{name: [cells[ROWS.age.idxmax()]]}) == [words]


def test_a_pooled_level_keeps_its_own_name():
    rows = ROWS.assign(team=ROWS.team.where(ROWS.age < 66, "Site " + ROWS.age.astype(str)))
    assert first_reasons("left ~ team", rows, "pool(team)=30", team=["Site 70.0"]) == ["team is Site 70.0"]


def test_an_imputed_model_takes_its_typical_row_from_every_copy():
    rows = ROWS.assign(pay=ROWS.pay.mask(ROWS.index % 3 == 1))
    scores = scored("left ~ pay", "impute=3", rows)
    means = [copy.variables["pay"].column.values.mean() for copy in scores.fit.copies]
    assert scores.reasons.typical == pytest.approx(expit(scores.fit.estimates @ [1, np.mean(means)]))


@pytest.mark.parametrize("kind", kinds.KINDS)
def test_every_kind_of_model_is_scored_as_by_logit_predict_or_refused(kind):
    model = lx.logit_model(kinds.ROWS, *kinds.KINDS[kind])
    if kind == "matched":
        with pytest.raises(lx.LogitError, match="no probabilities"):
            score_rows(model.fit, read_table(kinds.ROWS))
        return
    scores = score_rows(model.fit, read_table(kinds.ROWS))
    expected = lx.logit_predict(model, kinds.ROWS, outcome=scores.fit.asked or None)
    np.testing.assert_array_equal(scores.estimates, np.ravel(expected))
    assert [bool(text) for text in scores.reason_texts[0]] == list(np.isfinite(scores.estimates))
