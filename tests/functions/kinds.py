"""Generated rows, a model of each kind, and what every function must do with it."""

import numpy as np
import pandas as pd

from logit_xl.functions import FUNCTIONS
from tests.cells.sheets import as_rows

_RNG, _SIZE = np.random.default_rng(8), 160
_AGE, _SMOKES = _RNG.integers(20, 70, _SIZE) * 1.0, _RNG.integers(0, 2, _SIZE) * 1.0
_LATENT = 0.04 * _AGE + 0.6 * _SMOKES + _RNG.logistic(size=_SIZE)
ROWS = as_rows(
    pd.DataFrame({
        "ill": (_LATENT > 2) * 1.0,
        "view": np.take(["Disagree", "Neutral", "Agree"], np.digitize(_LATENT, [1.3, 2.7])),
        "age": _AGE,
        "smokes": _SMOKES,
        "told": np.where(_RNG.random(_SIZE) < 0.2, None, _SMOKES),
        "site": np.arange(_SIZE) // 4 * 1.0,
    })
)  # fmt: skip
KINDS = {
    "ordinal": ("view ~ age + smokes", "family=ordinal"),
    "multinomial": ("view ~ age + smokes", "family=multinomial"),
    "imputed": ("ill ~ age + told", "impute=3"),
    "imputed ordinal": ("view ~ age + told", "family=ordinal; impute=3; cluster=site"),
    "matched": ("ill ~ age + smokes", "matched=site"),
    "GEE": ("ill ~ age + smokes", "cluster=site; correlation=exchangeable"),
    "imputed GEE": ("ill ~ age + told", "cluster=site; correlation=exchangeable; impute=2"),
}
_ARGUMENTS = {
    "AVG_PROB": ',"age",40,"lower",,{outcome}',
    "PROB_GRID": ',"age",40,"{flag}",1,"upper",,{outcome}',
    "PROB_AT": ',"age",40,"se",{outcome}',
    "LOGIT_PREDICT": ',,"lower",{outcome}',
    "PROB_DIFF": ',"age",30,50',
    "PROB_SUBGROUPS": ',"age",30,50,"{flag}"',
    "PROB_BY": ',"age"',
    "LOGIT_CUTOFF": ",5,1",
    "LOGIT_COMPARE": ",{model}",
}
NAMES = [name for name, one in FUNCTIONS.items() if one.arguments[0].name in ("data", "model1")]

_CHECKS = ["LOGIT_CLASSIFY", "LOGIT_ROC", "LOGIT_CALIBRATION", "LOGIT_LINKS"]
_CHOICES = ["LOGIT_SUBSETS", "LOGIT_STEP"]
_WHAT_IFS = [name for name in NAMES if "PROB" in name] + ["AVG_EFFECT", "LOGIT_PREDICT"]
_LEVELS = dict.fromkeys(
    [*_CHECKS, "LOGIT_CUTOFF", "LOGIT_INFLUENCE", "LOGIT_FORMULA"], "needs an outcome with two values"
)
_IMPUTED = {
    **dict.fromkeys(_CHECKS, "imputed from the outcome"),
    **dict.fromkeys(_CHOICES, "imputed copies have no one likelihood"),
    "LOGIT_INFLUENCE": "differs in each imputed copy",
}
_GEE = {**dict.fromkeys(_CHOICES, "GEE has no likelihood"), "LOGIT_INFLUENCE": "for independent rows"}
REFUSALS = {  # every other function answers
    "ordinal": _LEVELS,
    "multinomial": _LEVELS,
    "imputed": _IMPUTED,
    "imputed ordinal": _IMPUTED | _LEVELS,
    "matched": dict.fromkeys(
        [*_WHAT_IFS, *_LEVELS, "LOGIT_VALIDATE"], "gives odds ratios, and no probabilities"
    ),
    "GEE": _GEE,
    "imputed GEE": _IMPUTED | {"LOGIT_INFLUENCE": _GEE["LOGIT_INFLUENCE"]},
}


def model_formula(kind, data):
    return 'LOGIT_MODEL({},"{}","{}")'.format(data, *KINDS[kind])


def formula(name, kind, model):
    """A call of the function on this model, which is a cell or a formula."""
    outcome = '"Agree"' if KINDS[kind][0].startswith("view") else '""'
    rest = _ARGUMENTS.get(name, "").format(outcome=outcome, flag=KINDS[kind][0].split()[-1], model=model)
    return f"{name}({model}{rest})"
