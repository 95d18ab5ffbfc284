"""Outcomes beside predicted risks, for the fitted rows or a hold-out range: in order of risk, or by group."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from logit_xl.arrays import Floats, Integers, quantiles
from logit_xl.cells.table import Table
from logit_xl.cells.words import YES_NO, level_key
from logit_xl.errors import LogitError, quoted
from logit_xl.estimands.figures import Figure, Withheld, chi_square
from logit_xl.estimands.intervals import Estimate, Test
from logit_xl.estimands.outcomes import outcome_of, require_two_values
from logit_xl.fitting.evidence import Evidence
from logit_xl.fitting.models import Fit
from logit_xl.fitting.pooled import ImputedFit
from logit_xl.scenarios.averaging import depends_on_redundancy, depends_on_separation
from logit_xl.scenarios.prediction import new_values, predict_rows
from logit_xl.terms.sample import Sample, draw_sample, require_variation

RISK_GROUPS, ROC_POINTS = 10, 101  # the usual number of groups, and the most points on a curve


@dataclass(frozen=True, eq=False)
class Scored:
    """The events and other cases at each distinct risk, rising."""

    risk: Floats
    events: Floats
    others: Floats
    place: Integers  # of each sample row
    hold_out: Sample | None = None
    why_no_tests: Withheld | None = None  # none when the rows are independent and equally weighted

    @property
    def cases(self) -> Floats:
        return self.events + self.others

    def area_under_curve(self) -> tuple[float, float]:
        """P(an event's risk > another case's) + ½ P(tie), with DeLong's standard error."""
        events, others = self.events, self.others
        beaten = (np.cumsum(others) - others / 2) / others.sum()
        beaten_by = 1 - (np.cumsum(events) - events / 2) / events.sum()
        area = events @ beaten / events.sum()
        variance = sum(
            n @ (share - area) ** 2 / (n.sum() * (n.sum() - 1))
            for n, share in ((events, beaten), (others, beaten_by))
        )
        return float(area), float(np.sqrt(variance))

    def area_estimate(self, level: float) -> Estimate:
        """That area with its limits, which are withheld unless the rows are independent and equal."""
        area, se = self.area_under_curve()
        found = Estimate(area, np.nan if self.why_no_tests else se, Test(np.nan, Evidence()), level)
        lower, upper = np.clip(found.limits, 0, 1)
        return replace(found, region=(lower, upper))

    def roc_curve(self) -> tuple[Floats, Floats, Floats]:
        """The shares of false alarms and of hits, and the cutoffs, at some points along the curve."""
        alarms, hits = (np.append(0, np.cumsum(n[::-1]) / n.sum()) for n in (self.others, self.events))
        points = np.arange(len(hits))
        if len(hits) > ROC_POINTS:  # evenly along the curve
            marks = np.linspace(0, 2, ROC_POINTS)[:-1]
            points = np.unique(np.append(np.searchsorted(alarms + hits, marks), points[-1]))
        return alarms[points], hits[points], np.append(np.nan, self.risk[::-1])[points]

    def flagged_from(self, cutoffs: Floats) -> tuple[Floats, Floats]:
        """The events and the other cases whose risk is at or above each cutoff."""
        first = np.searchsorted(self.risk, cutoffs - 1e-12)
        hits, alarms = (np.append(np.cumsum(n[::-1])[::-1], 0)[first] for n in (self.events, self.others))
        return hits, alarms

    def brier_score(self) -> float:
        return (self.events @ (1 - self.risk) ** 2 + self.others @ self.risk**2) / self.cases.sum()

    def group_counts(self, groups: Integers) -> list[Any]:
        """The cases, events and expected events in each group, given each distinct risk's."""
        return [np.bincount(groups, each) for each in (self.cases, self.events, self.cases * self.risk)]

    def hosmer_lemeshow(self, groups: Integers) -> Figure:
        cases, events, expected = self.group_counts(groups)
        freedom = len(cases) - 2 if self.hold_out is None else len(cases)  # nothing was fitted to a hold-out
        if objection := self.why_no_tests or (Withheld.FEW_RISKS if freedom < 1 else None):
            return Figure(withheld=objection)
        parts = (events - expected) ** 2 / (expected * (1 - expected / cases))
        return chi_square(float(np.nansum(parts)), freedom)

    def risk_groups(self, count: int) -> Integers:
        """The group of each distinct risk, cut at quantiles so that ties stay together."""
        cuts = quantiles(self.risk, self.cases, np.arange(1, count) / count)
        return np.unique(np.searchsorted(cuts, self.risk), return_inverse=True)[1]


def _meaning(label: str) -> str:
    """A level's key, which is the same for No, FALSE and 0."""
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
        impute=0,
    )
    sample = draw_sample(table, formula, options)
    require_variation(sample)
    if coding and sample.coding and _meaning(coding.other) != _meaning(sample.coding.other):
        raise LogitError(
            f"The hold-out rows have the outcome {quoted(sample.coding.other)}, which the fitted rows do not."
        )
    (eta,), risk, _ = predict_rows(fit, new_values(fit, table, sample.rows), len(sample))
    if np.isnan(eta).any():
        row = table.row_numbers(sample.rows[np.argmax(np.isnan(eta))])
        reason: object = "A log or square root has no value there."
        if fit.divergence or fit.redundant:
            reason = depends_on_separation(fit) if fit.divergence else depends_on_redundancy(fit)
        raise LogitError(f"Row {row} of the hold-out range cannot be predicted. {reason}")
    return sample, risk


def distinct_risks(risk: Floats) -> tuple[Floats, Integers]:
    """The distinct risks, rising, and each row's place among them."""
    order = np.argsort(risk)
    ordered = risk[order]
    starts = np.append(True, np.diff(ordered) > 1e-13 * np.abs(ordered[1:]))  # closer than that is rounding
    place = np.empty(len(risk), dtype=np.intp)
    place[order] = np.cumsum(starts) - 1
    return ordered[starts], place


def scored(risk: Floats, outcome: Floats, weights: Floats) -> Scored:
    distinct, place = distinct_risks(risk)
    events, others = (np.bincount(place, weights * share).astype(float) for share in (outcome, 1 - outcome))
    return Scored(distinct, events, others, place)


def own_means(fit: Fit) -> Floats:
    """Each sample row's prediction. An imputed model's comes from its pooled coefficients."""
    if isinstance(fit, ImputedFit):
        return predict_rows(fit, fit.frame.values, len(fit.sample)).mean
    return fit.fitted_means


def require_risks(fit: Fit) -> None:
    if not outcome_of(fit).has_risks:
        raise LogitError("This needs a model of probabilities, and family=gaussian is a linear regression.")
    require_two_values(fit)


def scored_rows(fit: Fit, table: Table | None, weights: Floats | None = None) -> Scored:
    require_risks(fit)
    if table is None and isinstance(fit, ImputedFit):
        raise LogitError(
            "The blanks were imputed from the outcome, so the model's own rows would flatter it. Take out "
            "the option impute or, where the function takes them, give other rows."
        )
    sample, risk = (fit.sample, fit.fitted_means) if table is None else _hold_out(fit, table)
    is_designed = fit.options.weighted_by or fit.options.is_survey or fit.options.cluster
    return replace(
        scored(risk, sample.outcome, sample.average_weights if weights is None else weights),
        hold_out=None if table is None else sample,
        why_no_tests=Withheld.UNEQUAL_ROWS if is_designed else None,
    )


class Groups(NamedTuple):
    """A grouping of rows. Each answer has an entry for each group, and then one for all the rows."""

    places: Integers  # each row's group
    size: int
    weights: Floats

    def totals(self, amounts: Floats) -> Floats:
        return np.append(np.bincount(self.places, amounts, self.size), amounts.sum())

    def means(self, values: Floats) -> Floats:
        weights = self.weights * ~np.isnan(values)
        return self.totals(weights * np.nan_to_num(values)) / self.totals(weights)
