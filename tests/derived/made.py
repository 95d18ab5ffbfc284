"""Generated people, and statsmodels' averages with the helper columns rebuilt by hand."""

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

import logit_xl as lx
from tests.reference.tables import labelled


def people(rows=2000, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "age": rng.integers(20, 85, rows),
            "kg": rng.normal(82, 14, rows).round(1),
            "height": rng.normal(1.72, 0.09, rows).round(2),
            "left": rng.integers(0, 40, rows),
            "right": rng.integers(0, 40, rows),
            "male": rng.integers(0, 2, rows),
            "urban": (rng.random(rows) < 0.6) * 1,
            "region": rng.choice(["East", "Hill", "North", "South", "West"], rows),
        }
    )


def with_outcome(data, log_odds, seed=1):
    return data.assign(y=(np.random.default_rng(seed).random(len(data)) < lx.expit(log_odds)) * 1)


def averager(data, terms):
    """A function from new columns to statsmodels' average probability."""
    fitted = smf.logit(f"y ~ {terms}", data).fit(disp=0, tol=1e-12)
    return lambda **columns: fitted.predict(data.assign(**columns)).mean()


def three_groups():
    """500 rows in each of three groups, with risks of 30% (neither), 30% (black) and 60% (other)."""
    black, other = np.repeat([0, 1, 0], 500), np.repeat([0, 0, 1], 500)
    return pd.DataFrame({"black": black, "other": other, "y": (np.arange(1500) % 10 < 3 + 3 * other) * 1})


def smokers(rows=3000, seed=2):
    rng = np.random.default_rng(seed)
    cigs = (rng.random(rows) < 0.4) * rng.integers(1, 41, rows)
    data = pd.DataFrame({"age": rng.integers(30, 80, rows), "cigs": cigs, "smoker": (cigs > 0) * 1})
    return with_outcome(data, -3.5 + 0.02 * data.age + 0.07 * cigs + 0.4 * data.smoker)


def arms(table):
    """PROB_DIFF's two probabilities."""
    return labelled(table).loc[["Probability (from)", "Probability (to)"], "Estimate"].tolist()


def habits(rows=3000):
    """Smokers, with amounts that are zero for the rest. One smoker has `reported` none."""
    data, rng = smokers(rows), np.random.default_rng(3)
    status = np.where(data.smoker, "Current", rng.choice(["Former", "Never"], rows))
    years = rng.integers(1, 30, rows)
    return data.assign(
        status=status,
        years=years * data.smoker,
        ever=years * (status != "Never"),
        reported=data.cigs.where(data.index != data.cigs.idxmax(), 0),
    )
