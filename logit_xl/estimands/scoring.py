"""Outcomes beside predicted risks, for the fitted rows or a hold-out range, in order of risk."""

from dataclasses import dataclass, replace

import numpy as np

from logit_xl.arrays import Floats, Integers, quantiles
from logit_xl.cells.table import Table
from logit_xl.cells.words import YES_NO, level_key
from logit_xl.errors import LogitError, counted, quoted
from logit_xl.fitting.models import Fit
from logit_xl.scenarios.averaging import depends_on_redundancy, depends_on_separation
from logit_xl.scenarios.prediction import linear_predictions, new_values
from logit_xl.terms.sample import Sample, draw_sample, require_variation
from logit_xl.terms.specification import expected_kinds

APPARENT = "Measured on the fitted rows, which flatters the model."


@dataclass(frozen=True, eq=False)
class Scored:
    """An entry for each distinct risk, rising."""

    risk: Floats
    events: Floats
    others: Floats
    place: Integers  # of each sample row
    notes: tuple[str, ...]
    why_no_tests: str  # empty when the rows are independent and equally weighted

    @property
    def cases(self) -> Floats:
        return self.events + self.others


def _meaning(label: str) -> str:
    """The same for No, FALSE and 0."""
    key = level_key(label)
    return "0" if YES_NO.get(key) == 0 else key


def _hold_out(fit: Fit, table: Table) -> tuple[Sample, Floats]:
    coding, formula = fit.sample.coding, fit.formula
    options = replace(
        fit.options,
        event=coding.event if coding else None,
        strata=None,
        psu=None,
        fpc=None,
        cluster=None,
        replicates=(),
    )
    sample = draw_sample(table, formula, options, expected_kinds(formula, options))
    require_variation(sample)
    if coding and sample.coding and _meaning(coding.other) != _meaning(sample.coding.other):
        raise LogitError(
            f"The hold-out rows have the outcome {quoted(sample.coding.other)}, which the fitted rows do not."
        )
    eta, _ = linear_predictions(fit, new_values(fit, table, sample.rows), len(sample))
    if np.isnan(eta).any():
        row = table.row_numbers(sample.rows[np.argmax(np.isnan(eta))])
        reason: object = "A log or square root has no value there."
        if fit.divergence or fit.redundant:
            reason = depends_on_separation(fit) if fit.divergence else depends_on_redundancy(fit)
        raise LogitError(f"Row {row} of the hold-out range cannot be predicted. {reason}")
    return sample, fit.link.mean(eta)


def scored_rows(fit: Fit, table: Table | None, weights: Floats | None = None) -> Scored:
    if fit.is_linear:
        raise LogitError("This needs a model of probabilities, and family=gaussian is a linear regression.")
    sample, risk = (fit.sample, fit.fitted_means) if table is None else _hold_out(fit, table)
    weights = sample.average_weights if weights is None else weights
    order = np.argsort(risk)
    ordered = risk[order]
    starts = np.append(True, np.diff(ordered) > 1e-13 * np.abs(ordered[1:]))  # closer than that is rounding
    place = np.empty(len(risk), dtype=np.intp)
    place[order] = np.cumsum(starts) - 1
    events, others = (
        np.bincount(place, weights * share).astype(float) for share in (sample.outcome, 1 - sample.outcome)
    )
    weighted, notes = fit.options.weighted_by, []
    if weighted:
        notes.append(f"Weighted by {quoted(weighted)}, scaled to the number of cases.")
    if table is None:
        notes.append(f"{APPARENT} Expect less of new rows; give some as the argument rows to check.")
    else:
        used = counted(sample.rows_used, "row")
        notes.append(f"Hold-out range: {used} used, {sample.rows_left_out:,} left out.")
    designed = weighted or fit.options.is_survey or fit.options.cluster
    objection = "it assumes independent rows of equal weight" if designed else ""
    return Scored(ordered[starts], events, others, place, tuple(notes), objection)


def area_under_curve(scored: Scored) -> tuple[float, float]:
    """P(an event's risk > another case's) + ½ P(tie), with DeLong's standard error."""
    events, others = scored.events, scored.others
    beaten = (np.cumsum(others) - others / 2) / others.sum()
    beaten_by = 1 - (np.cumsum(events) - events / 2) / events.sum()
    area = events @ beaten / events.sum()
    variance = sum(
        n @ (share - area) ** 2 / (n.sum() * (n.sum() - 1))
        for n, share in ((events, beaten), (others, beaten_by))
    )
    return float(area), float(np.sqrt(variance))


def risk_groups(scored: Scored, count: int) -> Integers:
    """The group of each distinct risk, cut at quantiles so that ties stay together."""
    cuts = quantiles(scored.risk, scored.cases, np.arange(1, count) / count)
    return np.unique(np.searchsorted(cuts, scored.risk), return_inverse=True)[1]
