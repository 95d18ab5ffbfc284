"""How well the risks sort and match the outcomes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from logit_xl.arrays import Integers
from logit_xl.cells.table import Table
from logit_xl.errors import LogitError
from logit_xl.estimands.scoring import area_under_curve, risk_groups, scored_rows
from logit_xl.fitting.covariance import critical_value
from logit_xl.fitting.models import Fit
from logit_xl.libraries import chdtrc
from logit_xl.tables.schema import BLANK, ResultTable
from logit_xl.tables.schemas import (
    CALIBRATION,
    CLASSIFICATION,
    ROC,
)
from logit_xl.tables.vocabulary import level_of

_CURVE_POINTS = 101


def classification_table(fit: Fit, cutoff: float, rows: Table | None) -> ResultTable:
    scored = scored_rows(fit, rows)
    flagged = scored.risk >= cutoff - 1e-12
    hits, misses = scored.events[flagged].sum(), scored.events[~flagged].sum()
    alarms, passes = scored.others[flagged].sum(), scored.others[~flagged].sum()
    total = scored.cases.sum()
    measures = {
        "Cutoff": cutoff,
        "True positives": hits,
        "False positives": alarms,
        "False negatives": misses,
        "True negatives": passes,
        "Sensitivity": hits / (hits + misses),
        "Specificity": passes / (passes + alarms),
        "Positive predictive value": hits / (hits + alarms),
        "Negative predictive value": passes / (passes + misses),
        "Accuracy": (hits + passes) / total,
        "Accuracy with no model": max(hits + misses, passes + alarms) / total,
    }
    return CLASSIFICATION.of_columns(
        {"measure": list(measures), "value": list(measures.values())}, scored.notes
    )


def roc_table(fit: Fit, rows: Table | None) -> ResultTable:
    scored = scored_rows(fit, rows)
    area, se = area_under_curve(scored)
    footer = list(scored.notes)
    if scored.why_no_tests:
        se = BLANK
        footer.append(f"The interval is withheld: {scored.why_no_tests}.")
    limits = np.clip(area + np.array([-1, 1]) * critical_value(fit.options.level) * se, 0, 1)
    alarms, hits = (np.append(0, np.cumsum(n[::-1]) / n.sum()) for n in (scored.others, scored.events))
    cutoffs = np.append(BLANK, scored.risk[::-1])
    if len(hits) > _CURVE_POINTS:  # evenly along the curve
        points = np.searchsorted(alarms + hits, np.linspace(0, 2, _CURVE_POINTS)[:-1])
        points = np.unique(np.append(points, len(hits) - 1))
        alarms, hits, cutoffs = alarms[points], hits[points], cutoffs[points]
    cutoffs[fit.scale.excludes(cutoffs)] = BLANK
    measures = ["AUC", "SE", f"Lower {level_of(fit)}%", f"Upper {level_of(fit)}%"]
    curve = {"false_alarms": alarms, "sensitivity": hits, "cutoff": cutoffs}
    return ROC.of_columns({"measure": measures, "value": [area, se, *limits], **curve}, footer)


def calibration_table(
    fit: Fit, count: int, rows: Table | None, join: Callable[[Integers], Integers] = np.unique
) -> ResultTable:
    """Observed and expected events by group of risk. `join` turns rows' groups into each group's line."""
    scored = scored_rows(fit, rows)
    if fit.scale.excludes(scored.risk).any():
        raise LogitError(
            "Some predicted risks are outside 0 to 1, so they cannot be calibrated. Use the logit link."
        )
    groups = risk_groups(scored, count)
    cases, events = np.bincount(groups, scored.cases), np.bincount(groups, scored.events)
    expected = np.bincount(groups, scored.cases * scored.risk)
    line_of = join(groups[scored.place])
    n, seen, due = (np.bincount(line_of, amounts) for amounts in (cases, events, expected))
    lines = np.column_stack([n, seen, due, seen / n, due / n, seen / n * n.sum() / seen.sum()]).tolist()
    freedom: float = len(cases) - 2 if rows is None else len(cases)  # nothing was fitted to a hold-out
    statistic = float(np.nansum((events - expected) ** 2 / (expected * (1 - expected / cases))))
    footer = list(scored.notes)
    if scored.why_no_tests or freedom < 1:
        statistic = freedom = BLANK
        footer.append(f"The test is withheld: {scored.why_no_tests or 'there are too few distinct risks'}.")
    brier = (scored.events @ (1 - scored.risk) ** 2 + scored.others @ scored.risk**2) / cases.sum()
    summary = {
        "Hosmer-Lemeshow": statistic,
        "df": freedom,
        "p": chdtrc(freedom, statistic),
        "Brier score": brier,
    }
    rows_: list[Any] = [*([k, *line] for k, line in enumerate(lines, 1)), *summary.items()]
    return CALIBRATION.of_rows(
        [dict(zip([f.key for f in CALIBRATION.fields], row, strict=False)) for row in rows_], footer
    )
