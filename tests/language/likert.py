"""Answers on a scale of agreement, and statsmodels' fits of them."""

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


def answers(labels=AGREEMENT, rows=300):
    """`place` is each answer's place among the labels, from 0."""
    random = np.random.default_rng(7)
    place, age = random.integers(0, len(labels), rows), random.integers(20, 65, rows)
    left = random.random(rows) < 1 / (1 + np.exp(0.5 * (place - 2) - 0.03 * (age - 40)))
    return pd.DataFrame({"left": left * 1, "pay": np.array(labels)[place], "age": age, "place": place})


def fitted(formula, data):
    return smf.logit(formula, data).fit(disp=False, tol=1e-12)
