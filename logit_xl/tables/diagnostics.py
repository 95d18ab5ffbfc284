"""The tables of how well the risks sort and match the outcomes, and of which rows sway the fit."""

from collections.abc import Callable

import numpy as np

from logit_xl.arrays import Integers
from logit_xl.cells.table import Table
from logit_xl.errors import LogitError, counted, quoted
from logit_xl.estimands.averages import on_scale
from logit_xl.estimands.influence import influence_of
from logit_xl.estimands.scoring import Scored, scored_rows
from logit_xl.fitting.models import Fit
from logit_xl.tables.caveats import APPARENT, why
from logit_xl.tables.schema import ResultTable
from logit_xl.tables.schemas import CALIBRATION, CLASSIFICATION, INFLUENCE, ROC
from logit_xl.tables.vocabulary import level_of


def _notes(fit: Fit, scored: Scored) -> list[str]:
    weighted = fit.options.weighted_by
    notes = [f"Weighted by {quoted(weighted)}, scaled to the number of cases."] if weighted else []
    if scored.hold_out is None:
        return [*notes, f"{APPARENT} Expect less of new rows: see LOGIT_VALIDATE, or give the argument rows."]
    used = counted(scored.hold_out.rows_used, "row")
    return [*notes, f"Hold-out range: {used} used, {scored.hold_out.rows_left_out:,} left out."]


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
    columns = {"measure": list(measures), "value": list(measures.values())}
    return CLASSIFICATION.of_columns(columns, _notes(fit, scored))


def roc_table(fit: Fit, rows: Table | None) -> ResultTable:
    scored = scored_rows(fit, rows)
    area, footer = scored.area_estimate(fit.options.level), _notes(fit, scored)
    if scored.why_no_tests:
        footer.append(f"The interval is withheld: {why(fit, scored.why_no_tests)}.")
    alarms, hits, cutoffs = scored.roc_curve()
    measures = ["AUC", "SE", f"Lower {level_of(fit)}%", f"Upper {level_of(fit)}%"]
    curve = {"false_alarms": alarms, "sensitivity": hits, "cutoff": on_scale(fit, cutoffs)}
    return ROC.of_columns(
        {"measure": measures, "value": [area.value, area.se, *area.limits], **curve}, footer
    )


def calibration_table(
    fit: Fit, count: int, rows: Table | None, join: Callable[[Integers], Integers] = np.unique
) -> ResultTable:
    """Observed and expected events by group of risk. `join` turns rows' groups into each group's line."""
    scored = scored_rows(fit, rows)
    if fit.scale.excludes(scored.risk).any():
        raise LogitError(
            "Some predicted risks are outside 0 to 1, so they cannot be calibrated. Use the logit link."
        )
    groups = scored.risk_groups(count)
    test, footer = scored.hosmer_lemeshow(groups), _notes(fit, scored)
    if test.withheld:
        footer.append(f"The test is withheld: {why(fit, test.withheld)}.")
    cases, events, expected = scored.group_counts(join(groups[scored.place])[groups])
    summary = {"Hosmer-Lemeshow": test.value, "df": test.df, "p": test.p, "Brier score": scored.brier_score()}
    columns = {
        "group": [*range(1, len(cases) + 1), *summary],
        "cases": [*cases, *summary.values()],
        "events": events,
        "expected": expected,
        "observed": events / cases,
        "predicted": expected / cases,
        "lift": events / cases * cases.sum() / events.sum(),
    }
    return CALIBRATION.of_columns(columns, footer)


def influence_table(fit: Fit) -> ResultTable:
    return INFLUENCE.of_columns(influence_of(fit)._asdict())
