"""Classification, ROC, calibration, influence and predictions against R."""

import numpy as np
import pytest
from scipy.stats import chi2

import logit_xl as lx
from tests.reference.frozen import from_r, people
from tests.reference.tables import close, labelled, numbers

R = from_r("diagnostics")
MODEL = "ill ~ age + income + sex + region"
CLASSIFIED = {
    "tp": "True positives",
    "fp": "False positives",
    "tn": "True negatives",
    "fn": "False negatives",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
    "accuracy": "Accuracy",
}


@pytest.fixture(params=["fitted", "holdout", "tied", "counts"])
def judged(request):
    """A model, the hold-out rows if any, and R's figures."""
    name, data = request.param, people()
    model = lx.logit_model(
        data[:240] if name == "holdout" else data,
        "ill ~ sex + region + smoker" if name == "tied" else MODEL,
        "counts=copies" if name == "counts" else None,
    )
    return model, data[240:] if name == "holdout" else None, R[name]


def test_classification(judged):
    model, rows, expected = judged
    ours = labelled(lx.logit_classify(model, 0.4, rows))["Value"]
    assert numbers(ours[list(CLASSIFIED.values())]) == close(
        [expected["classified"][key] for key in CLASSIFIED]
    )


def test_auc_with_delongs_interval(judged):
    model, rows, expected = judged
    table = lx.logit_roc(model, rows)
    assert numbers(table["Value"][:4]) == close(expected["auc"])
    area_drawn = np.trapezoid(table["Sensitivity"], table["1 - specificity"])
    assert area_drawn == pytest.approx(expected["auc"][0], abs=0.003)


def test_each_point_of_the_curve_is_the_classification_at_its_cutoff(judged):
    model, rows, _ = judged
    for _, point in lx.logit_roc(model, rows).iloc[1:-1:7].iterrows():
        classified = labelled(lx.logit_classify(model, point["Cutoff"], rows))["Value"]
        ours = [classified["Sensitivity"], 1 - classified["Specificity"]]
        assert ours == close(point[["Sensitivity", "1 - specificity"]])


def test_calibration(judged):
    model, rows, expected = judged
    table = lx.logit_calibration(model, 10, rows)
    groups, summary = table.iloc[:-4], numbers(table.iloc[-4:, 1])
    size, observed = numbers(expected["n"]), numbers(expected["observed"])
    counted = numbers(groups[["n", "Observed events", "Expected events"]]).T
    assert counted == close([size, observed, expected["expected"]])
    assert numbers(groups["Lift"]) == close(observed / size / (observed.sum() / size.sum()))
    statistic, freedom = expected["hosmer_lemeshow"], len(size) - (2 if rows is None else 0)
    assert summary == close([statistic, freedom, chi2.sf(statistic, freedom), expected["brier"]], 1e-5)


@pytest.mark.parametrize(
    ("name", "model", "options"),
    [
        ("logit", MODEL, ""),
        ("cloglog", MODEL, "link=cloglog"),
        ("trials", "hits ~ age + sex", "trials=tries; se=model"),
    ],
)
def test_influence_and_predictions(name, model, options):
    fitted, expected = lx.logit_model(people(), model, options), R[f"influence {name}"]
    table = lx.logit_influence(fitted)[:12]
    assert list(table["Row"]) == list(range(2, 14))
    for column in table.columns[2:]:
        assert numbers(table[column]) == close(expected[column]), column
    risk = numbers(expected["Fitted"])
    assert lx.logit_predict(fitted)[:12] == close(risk)
    assert lx.logit_predict(fitted, None, "se")[:12] == close(expected["se"])
    assert lx.logit_predict(fitted, None, "log odds")[:12] == close(np.log(risk / (1 - risk)))
