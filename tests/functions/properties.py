"""What must hold of each function's answer, whatever the data and the model."""

import re

import numpy as np
import pandas as pd
from pytest import approx

import logit_xl as lx
from tests.reference.tables import labelled, statistic


def column(table, start):
    """The numbers under the header that starts so, with NaN for text."""
    [header] = [start] if start in table else [name for name in table.columns if name.startswith(start)]
    return pd.to_numeric(table[header], errors="coerce").to_numpy(dtype=float)


def assert_ordered(*series):
    """Each is no greater than those after it, to rounding. A blank is passed over."""
    values = np.array(np.broadcast_arrays(*series), dtype=float)
    highest = np.fmax.accumulate(values)
    assert not np.any(values < highest - 1e-9 * np.abs(highest) - 1e-12), values


def assert_inference(table, estimate, null):
    """The interval holds the estimate, and leaves out the null value just when p is small."""
    lower, upper, p = (column(table, name) for name in ("Lower", "Upper", "p"))
    assert_ordered(lower, column(table, estimate), upper)
    assert_ordered(0, p, 1)
    assert_ordered(0, column(table, "SE"))
    [level] = [float(name.removeprefix("Lower ")[:-1]) for name in table.columns if name.startswith("Lower")]
    alpha = 1 - level / 100
    clear = np.isfinite(lower + upper + p) & (np.abs(p - alpha) > 1e-6) & (lower < upper)
    assert list(((lower > null) | (upper < null))[clear]) == list(p[clear] < alpha)


def bounds(model):
    is_linear = "R²" in labelled(lx.logit_stats(model)).index
    return (-1e300, 1e300) if is_linear else (0, 1)


def scenarios(model):
    """For each predictor, the values that PROB_TABLE chooses and can answer, with their averages."""
    table = lx.prob_table(model)
    answered = table[np.isfinite(column(table, "Mean"))]
    if answered.empty:
        raise lx.LogitError("No scenario has an answer.")
    return [
        (name, list(rows["Value"]), list(rows["Mean"]))
        for name, rows in answered.groupby("Variable", sort=False)
    ]


def logit_fit(model):
    table = lx.logit_fit(model)
    [effect] = [name for name in table.columns if name.endswith((" ratio", " difference", "Effect"))]
    assert table["Term"].iloc[0] == "Intercept"
    assert_inference(table, effect, null=1 if effect.endswith("ratio") else 0)


def logit_stats(model):
    table = labelled(lx.logit_stats(model))
    assert_ordered(0, statistic(model, "Events"), statistic(model, "N"))
    assert_ordered(0, column(table, "p"), 1)
    assert_ordered(table.loc["-2 log L", "Value"], table.loc["AIC", "Value"])
    assert_ordered(0, column(table.filter(["AUC", "R²"], axis=0), "Value"), 1)


def logit_notes(model):
    assert {"Model", "Rows"} <= set(lx.logit_notes(model)["Topic"])


def logit_explain(model):
    table = lx.logit_explain(model)
    assert {"Summary", "Methods"} <= set(table["Topic"])
    assert not table["Text"].str.contains(r"\b(?:nan|inf)\b(?:%| percentage| to|\))").any()


def logit_formula(model):
    formula = lx.logit_formula(model)
    assert formula.startswith("=") and not re.search(r"\b(nan|inf)\b", formula)


def logit_predict(model):
    low, high = bounds(model)
    assert_ordered(low, lx.logit_predict(model), high)
    assert_ordered(low, *(lx.logit_predict(model, None, show) for show in ("lower", None, "upper")), high)


def prob_table(model):
    table, (low, high) = lx.prob_table(model), bounds(model)
    assert_ordered(low, *(column(table, name) for name in ("Min", "Mean", "Max")), high)
    assert_ordered(low, *(column(table, name) for name in ("Lower", "Mean", "Upper")), high)
    assert_ordered(0, column(table, "SD"), column(table, "Max") - column(table, "Min"))


def avg_prob(model):
    for name, values, means in scenarios(model):
        assert list(np.ravel(lx.avg_prob(model, name, values))) == approx(means)


def prob_at(model):
    name, values, _ = scenarios(model)[0]
    low, high = bounds(model)
    assert_ordered(low, *(lx.prob_at(model, name, values, show) for show in ("lower", None, "upper")), high)


def prob_grid(model):
    (name, values, means), *others = scenarios(model)
    for other, *_ in others[:1]:
        assert list(lx.prob_grid(model, name, values, other, "observed").ravel()) == approx(means)


def prob_diff(model):
    name, values, _ = scenarios(model)[0]
    there, back = (labelled(lx.prob_diff(model, name, values[i], values[j])) for i, j in [(0, -1), (-1, 0)])
    before, after = there.filter(regex=r"\((from|to)\)", axis=0)["Estimate"]
    gap, opposite = (table.filter(regex="[Dd]ifference", axis=0) for table in (there, back))
    assert gap["Estimate"].item() == approx(after - before, abs=1e-9)
    assert_inference(gap, "Estimate", null=0)
    assert_inference(there.filter(like="ratio", axis=0), "Estimate", null=1)
    for ours, mirrored in [("Estimate", "Estimate"), ("Lower", "Upper")]:
        assert column(gap, ours) == approx(-column(opposite, mirrored), rel=1e-4, abs=1e-6, nan_ok=True)


def avg_effect(model):
    assert_inference(lx.avg_effect(model), "Effect", null=0)


def prob_by(model):
    table = lx.prob_by(model, scenarios(model)[0][0])
    *groups, total = column(table, "n")
    assert sum(groups) == total == statistic(model, "N")
    assert_ordered(bounds(model)[0], column(table, "Mean fitted"), bounds(model)[1])


def logit_test(model):
    table = lx.logit_test(model)
    assert_ordered(0, [column(table, "p"), column(table, "LR p")], 1)
    assert_ordered(0, column(table, "LR chi-square"), statistic(model, "Likelihood-ratio test") + 1e-6)


def logit_subsets(model):
    table = lx.logit_subsets(model)
    assert_ordered(*column(table, "AIC"))
    assert_ordered(statistic(model, "-2 log L") - 1e-6, column(table, "-2 log L"))


def logit_step(model):
    assert_ordered(*column(lx.logit_step(model), "AIC")[::-1])


def logit_links(model):
    groups = labelled(lx.logit_links(model)).filter(regex=r"^Risk group \d+$", axis=0)
    assert len(groups) == 10
    assert_ordered(0, [column(groups, name) for name in groups.columns], 1)


def logit_classify(model):
    counts = labelled(lx.logit_classify(model)).filter(regex="^(True|False) ", axis=0)["Value"]
    assert counts.sum() == approx(statistic(model, "N"))


def logit_roc(model):
    table = lx.logit_roc(model)
    for name in ("Sensitivity", "1 - specificity"):
        assert_ordered(0, *column(table, name), 1)
        assert np.nanmax(column(table, name)) == approx(1)


def logit_calibration(model):
    table = lx.logit_calibration(model)
    groups = table[np.isfinite(column(table, "Group"))]
    assert column(groups, "n").sum() == approx(statistic(model, "N"))
    assert_ordered(0, *column(groups, "Mean predicted"), 1)


def logit_drivers(model):
    shares = column(lx.logit_drivers(model), "Share")
    assert_ordered(0, *shares[::-1], 1)
    assert shares.sum() in (0, approx(1))
    lines = " ".join(lx.logit_explain(model, "summary")["Text"])
    assert not re.search(r"\b(nan|inf)\b|\de-\d|−0(\.0+)?(?![.\d])", lines)


def logit_odds(model):
    table = lx.logit_odds(model)
    for way in ("Crude", "Adjusted"):
        effect = next(name for name in table.columns if name.startswith(way))
        assert_ordered(*(column(table, name) for name in (f"{way} lower", effect, f"{way} upper")))


def logit_describe(model):
    table = lx.logit_describe(model)
    assert_ordered(0, column(table[table["Statistic"] == "%"], "All"), 100)


def logit_validate(model):
    table = lx.logit_validate(model)
    for way in ("Apparent", "Validated"):
        assert_ordered(*(column(table, name) for name in (f"{way} lower", way, f"{way} upper")))


def logit_cutoff(model):
    table = lx.logit_cutoff(model, 3, 1)
    assert_ordered(table["Cost per case"][0], column(table, "Cost per case"))
    assert_ordered(0, [column(table, name) for name in ("Flagged", "Caught")], 1)


def logit_influence(model):
    table = lx.logit_influence(model)
    leverage = column(table, "Leverage")
    assert_ordered(0, leverage, 1 + 1e-6)
    assert leverage.sum() == approx(round(leverage.sum()), abs=1e-5)  # the rank
    assert_ordered(0, column(table, "Pearson residual") * column(table, "Deviance residual"))


CHECKS = {
    check.__name__: check
    for check in [
        logit_fit, logit_stats, logit_notes, logit_explain, logit_formula, logit_predict, prob_table,
        avg_prob, prob_at, prob_grid, prob_diff, avg_effect, prob_by, logit_test, logit_subsets, logit_step,
        logit_links, logit_classify, logit_roc, logit_calibration, logit_influence, logit_validate,
        logit_cutoff, logit_drivers, logit_odds, logit_describe,
    ]
}  # fmt: skip
WHAT_IFS = ["prob_table", "avg_prob", "prob_at", "prob_grid", "prob_diff", "avg_effect"]
