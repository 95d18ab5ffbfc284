"""What it costs to flag the cases at or above a risk, and which risk that should be."""

import math
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import numpy as np

from logit_xl.arrays import Floats, Integers
from logit_xl.cells.table import Table
from logit_xl.errors import LogitError
from logit_xl.estimands.held_out import FOLDS, held_out
from logit_xl.estimands.scoring import Scored, own_means, require_risks, scored, scored_rows
from logit_xl.fitting.models import Fit
from logit_xl.fitting.pooled import ImputedFit

# Whole percentages, and single digits below 1% for rare events.
ROUND_CUTOFFS = np.concatenate([np.arange(10) / 10_000, np.arange(1, 10) / 1000, np.arange(1, 101) / 100])
MOST_CORNERS = 100


class Rule(Enum):
    CHEAPEST = "Cheapest"  # on these rows, with hindsight
    BREAK_EVEN = "Break-even"  # from the costs alone
    NOBODY = "Flag nobody"
    EVERYBODY = "Flag everybody"
    ROUND = "Round"
    CORNER = "Cheapest at some costs"


class Costs(NamedTuple):
    missed: float
    false_alarm: float

    @property
    def break_even(self) -> float:
        """The risk p at which flagging costs what passing does: (1 - p) · false alarm = p · missed."""
        return 1 / (1 + self.missed / self.false_alarm)

    @property
    def round_break_even(self) -> float:
        """The round cutoff nearest to that risk; on a tie, the higher."""
        inner = ROUND_CUTOFFS[1:-1]
        return float(inner[np.searchsorted((inner[:-1] + inner[1:]) / 2, self.break_even + 1e-12)])


class Results(NamedTuple):
    """What each cutoff brings."""

    cost: Floats  # per case
    flagged: Floats  # as a share of the cases
    caught: Floats  # as a share of the events


@dataclass(frozen=True, eq=False)
class Cutoffs:
    rules: list[Rule]
    cutoffs: Floats  # infinite for nobody
    found: Results
    validated: Results | None  # NaN for a cutoff that was chosen with hindsight
    scored: Scored


def _results(rows: Scored, cutoffs: Floats, costs: Costs) -> Results:
    hits, alarms = rows.flagged_from(np.append(np.where(cutoffs > 0, cutoffs, -np.inf), -np.inf))
    events, cases = hits[-1], hits[-1] + alarms[-1]
    hits, alarms = hits[:-1], alarms[:-1]
    cost = costs.missed * ((events - hits) / cases) + costs.false_alarm * (alarms / cases)
    return Results(cost, (hits + alarms) / cases, hits / events)


def _corners(rows: Scored) -> Integers:
    """The corners of the ROC curve's convex hull, from nobody to everybody, each as its first risk flagged.

    No other cutoff can be the cheapest, whatever the costs.
    """
    hits, alarms = (np.append(0, np.cumsum(n[::-1])) for n in (rows.events, rows.others))
    kept = np.flatnonzero(np.append(True, rows.cases[::-1] > 0))
    while True:
        up, across = np.diff(hits[kept]), np.diff(alarms[kept])
        bends = up[:-1] * across[1:] > up[1:] * across[:-1] * (1 + 1e-9)
        if bends.all():
            return len(rows.risk) - kept
        kept = kept[np.concatenate([[True], bends, [True]])]


def _cutoff_at(risks: Floats, first: int) -> float:
    """The roundest cutoff that flags this risk, and none below it."""
    if first in (0, len(risks)):
        return math.inf if first else 0.0
    below, risk = risks[first - 1 : first + 1]
    floors = (math.floor((risk + 1e-13) * 10**digits) / 10**digits for digits in range(2, 12))
    return next((one for one in floors if one > max(below + 2e-12, 0)), risk)


def _own_rows(fit: Fit) -> Scored:
    """The fitted rows; of an imputed model, those that had no blank."""
    if not isinstance(fit, ImputedFit):
        return scored_rows(fit, None)
    require_risks(fit)
    held = held_out(fit, FOLDS)
    return scored(own_means(fit)[held.folds.rows], held.outcome, held.weights)


@np.errstate(all="ignore")
def cutoffs_of(fit: Fit, costs: Costs, table: Table | None) -> Cutoffs:
    """The four named rules, then the round cutoffs, and then the corners."""
    rows = _own_rows(fit) if table is None else scored_rows(fit, table)
    corners = np.array([_cutoff_at(rows.risk, first) for first in _corners(rows)])
    each = _results(rows, corners, costs).cost
    cheapest = corners[np.argmax(each <= each.min() * (1 + 1e-9))]  # on a tie, the one that flags fewest
    corners = corners[np.unique(np.linspace(0, len(corners) - 1, MOST_CORNERS).round().astype(np.intp))]
    cutoffs = np.concatenate([[cheapest, costs.round_break_even, np.inf, 0], ROUND_CUTOFFS, corners])
    rules = [*Rule][:4] + [Rule.ROUND] * len(ROUND_CUTOFFS) + [Rule.CORNER] * len(corners)
    validated = None
    if table is None:
        with suppress(LogitError):
            held = held_out(fit, FOLDS)
            results = _results(scored(held.means(fit), held.outcome, held.weights), cutoffs, costs)
            hindsight = [rule in (Rule.CHEAPEST, Rule.CORNER) for rule in rules]
            validated = Results(*np.where(hindsight, np.nan, results))
    return Cutoffs(rules, cutoffs, _results(rows, cutoffs, costs), validated, rows)
