"""Average probabilities as numbers and as a table."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.errors import LogitError, NotEstimableError
from logit_xl.estimands.intervals import evidence_for_averages, reaches
from logit_xl.fitting.models import Fit, Model
from logit_xl.scenarios.averaging import Averages, average, require_size
from logit_xl.scenarios.scenario import Group, Scenario, is_outside
from logit_xl.tables.caveats import evidence_note, scenario_note, why_no_interval
from logit_xl.tables.helper_notes import following_note
from logit_xl.tables.schema import BLANK, ResultTable
from logit_xl.tables.schemas import (
    PROBABILITIES,
)
from logit_xl.tables.vocabulary import level_of

SHOWN = ("estimate", "se", "lower", "upper")
OUTSIDE = "outside the observed range"


def require_errors(fit: Model) -> None:
    if fit.covariance is None:
        raise LogitError(
            "This fit lies on the boundary, where SEs and intervals are not valid. Try family=poisson, or the"
            " logit link."
            if isinstance(fit, Fit)
            else "SEs and intervals need the coefficients' covariance, which a published table does not give."
        )


def require_probabilities(fit: Model, means: Floats) -> None:
    if (wrong := fit.scale.excludes(means) | ~np.isfinite(means)).any():
        raise NotEstimableError(
            f"Here the model gives {means[wrong][0]:.4g}, which is not a probability. "
            "Stay nearer the observed values, or use the logit link."
        )


def average_limits(fit: Model, averages: Averages) -> tuple[Floats, Floats]:
    """Each average's lower and upper limit; NaN where its interval is withheld."""
    reach = reaches(fit, evidence_for_averages(fit, averages))
    return fit.scale.limits(averages.mean, *reach * averages.se)


def shown_numbers(fit: Model, averages: Averages, show: str) -> Floats:
    require_probabilities(fit, averages.mean)
    if show == "estimate":
        return fit.scale.clip(averages.mean)
    require_errors(fit)
    if fit.options.replicates and np.isnan(averages.se).any():
        raise LogitError(
            "Some replicate weight is zero in all the rows averaged over, so no SE can be found. "
            "Widen the where condition, or add the option covariates=fixed."
        )
    if show == "se":
        return averages.se.copy()
    for evidence in evidence_for_averages(fit, averages):
        if evidence.shortfall:
            raise NotEstimableError(f"The interval is withheld: {why_no_interval(fit, evidence.shortfall)}.")
    lower, upper = average_limits(fit, averages)
    return lower if show == "lower" else upper


def _summaries(fit: Model, scenarios: Sequence[Scenario], group: Group) -> list[list[Any]]:
    """Mean, SD, min, max, SE, limits and a note. One scenario that is refused does not spoil the others."""
    try:
        found = average(fit, scenarios, group, spread=True)
        require_probabilities(fit, found.mean)
    except NotEstimableError as refusal:
        if len(scenarios) == 1:
            return [["not estimable", *[BLANK] * 6, str(refusal)]]
        return [row for scenario in scenarios for row in _summaries(fit, [scenario], group)]
    extremes = np.column_stack([found.lowest, found.highest])
    wrong = fit.scale.excludes(extremes)
    extremes[wrong] = BLANK
    numbers, rows = (
        np.column_stack([found.mean, found.sd, extremes, found.se, *average_limits(fit, found)]),
        [],
    )
    for place, evidence in enumerate(evidence_for_averages(fit, found)):
        notes = [
            OUTSIDE * is_outside(fit, scenarios[place], group),
            "the average includes predictions outside 0 to 1" * bool(wrong[place].any()),
            scenario_note(fit, [scenarios[place]], group),
            evidence_note(fit, evidence),
            following_note(fit, [scenarios[place]], group),
        ]
        rows.append([*numbers[place].tolist(), "; ".join(filter(None, notes))])
    return rows


def probability_table(
    fit: Model, scenarios: Sequence[Scenario], typed: Sequence[Any], group: Group
) -> ResultTable:
    """`typed` has each scenario's value as it is to be shown."""
    require_size(len(scenarios), len(group.shares))
    cases = BLANK if not fit.has_rows else group.cases
    rows = [
        [", ".join(name for name, _ in scenario), value, cases, *summary]
        for scenario, value, summary in zip(scenarios, typed, _summaries(fit, scenarios, group), strict=True)
    ]
    return PROBABILITIES.worded(level=level_of(fit)).of_rows(
        [dict(zip([f.key for f in PROBABILITIES.fields], row, strict=False)) for row in rows]
    )
