"""A statistic or test as a record, with the reason when it is withheld."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from logit_xl.fitting.evidence import Shortfall
from logit_xl.libraries import chdtrc


class Withheld(Enum):
    POISSON = auto()
    LINEAR = auto()
    SURVEY = auto()
    CLUSTERED = auto()
    ROBUST = auto()
    PENALISED = auto()
    OVERDISPERSED = auto()
    PUBLISHED = auto()
    DIFFERENT_ROWS = auto()
    NOT_NESTED = auto()
    NO_EVENTS = auto()
    LEVELS = auto()
    MATCHED = auto()
    GEE = auto()
    IMPUTED = auto()
    NO_PREDICTORS = auto()
    NO_ERRORS = auto()
    FEW_DEGREES = auto()
    FEW_RISKS = auto()
    UNEQUAL_ROWS = auto()


class Remark(Enum):
    PENALISED = auto()
    F_TEST = auto()
    RAISED = auto()  # its p-value, to allow for thin evidence
    APPARENT = auto()  # measured on the fitted rows
    WEIGHTED = auto()
    POOLED = auto()  # over imputed copies


class Figure(NamedTuple):
    value: float = np.nan
    null: float = np.nan  # the value for the intercept alone
    df: float = np.nan
    p: float = np.nan
    withheld: Withheld | Shortfall | None = None
    remarks: tuple[Remark, ...] = ()

    def unless(self, reason: Withheld | None) -> "Figure":
        return Figure(withheld=reason) if reason else self


def chi_square(value: float, df: int, *remarks: Remark) -> Figure:
    return Figure(value, df=df, p=float(chdtrc(df, value)) if df > 0 else np.nan, remarks=remarks)
