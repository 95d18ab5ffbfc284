"""Whether the rows that blanks cost are mostly those of one outcome, which biases every probability."""

from typing import NamedTuple

import numpy as np

from logit_xl.fitting.models import Fit
from logit_xl.language.conditions import evaluate
from logit_xl.terms.left_out import Reason

_MOST_LOST = 0.1
_FEWEST_LOST = 5  # cases
_BEYOND_CHANCE = 3.0  # SEs


class UnevenLoss(NamedTuple):
    outcome: str  # such as "left = Yes"
    share: float  # of its cases that were left out
    others: float  # the same share of the rest


def uneven_loss(fit: Fit) -> UnevenLoss | None:
    """The outcome that lost the largest share, if that is over a tenth and plainly more than the rest's."""
    sample, name = fit.sample, fit.formula.outcome_columns[0]
    gaps = [gap.rows for gap in sample.left_out if gap.reason is Reason.MISSING]
    if not gaps or not (sample.coding or sample.condition or sample.levels):
        return None
    outcome = evaluate(sample.condition, sample.column) if sample.condition else sample.column(name).values
    sizes = (
        np.nan_to_num(sample.column(fit.options.counts).values)
        if fit.options.counts
        else np.ones(len(outcome))
    )
    held, rows = np.unique(outcome[sample.rows]), np.concatenate(gaps)
    lost, kept = ((outcome[some] == held[:, None]) @ sizes[some] for some in (rows, sample.rows))
    cases, worst = lost + kept, int(np.argmax(lost / (lost + kept)))
    overall, rest = lost.sum() / cases.sum(), cases.sum() - cases[worst]
    share, others = lost[worst] / cases[worst], (lost.sum() - lost[worst]) / rest
    error = np.sqrt(overall * (1 - overall) * (1 / cases[worst] + 1 / rest))
    if share <= _MOST_LOST or lost[worst] < _FEWEST_LOST or share - others < _BEYOND_CHANCE * error:
        return None
    if sample.condition:
        return UnevenLoss(sample.event if held[worst] else f"not ({sample.event})", share, others)
    return UnevenLoss(f"{name} = {sample.column(name).label(held[worst])}", share, others)
