"""Statistics of the whole fit."""

from enum import Enum


class Statistic(Enum):
    CASES = "N"
    EVENTS = "Events"
    DEVIANCE = "-2 log L"
    AIC = "AIC"
    SC = "SC"
    RATIO_TEST = "Likelihood-ratio test"
    SCORE_TEST = "Score test"
    WALD_TEST = "Wald test"
    R_SQUARED = "R²"
    MCFADDEN = "McFadden R²"
    COX_SNELL = "Cox-Snell R²"
    NAGELKERKE = "Nagelkerke R²"
    TJUR = "Tjur R²"
    AUC = "AUC"
