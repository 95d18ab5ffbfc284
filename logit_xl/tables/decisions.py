"""The tables for acting on a model: how well it predicts new rows, and which cases to flag."""

from enum import Enum

import numpy as np

from logit_xl.cells.table import Table
from logit_xl.errors import counted, quoted
from logit_xl.estimands.cutoffs import Costs, Results, Rule, cutoffs_of
from logit_xl.estimands.folds import Unit
from logit_xl.estimands.held_out import FOLDS
from logit_xl.estimands.validation import Measure, Validation, validation_of
from logit_xl.fitting.models import Fit
from logit_xl.fitting.pooled import ImputedFit
from logit_xl.tables.schema import BLANK, Field, ResultTable, Schema
from logit_xl.tables.vocabulary import level_of

VALIDATION = Schema([
    Field("measure", "Measure", "text"),
    Field("apparent", "Apparent", "0.000"),
    Field("apparent lower", "Apparent lower {level}%", "0.000"),
    Field("apparent upper", "Apparent upper {level}%", "0.000"),
    Field("validated", "Validated", "0.000"),
    Field("validated lower", "Validated lower {level}%", "0.000"),
    Field("validated upper", "Validated upper {level}%", "0.000"),
], first_rows=(Measure.AUC,))  # fmt: skip
CUTOFFS = Schema([
    Field("rule", "Rule", "text"), Field("cutoff", "Cutoff", "0.00%"), Field("cost", "Cost per case"),
    Field("flagged", "Flagged", "percent"), Field("caught", "Caught", "percent"),
    Field("validated cost", "Validated cost"), Field("validated flagged", "Validated flagged", "percent"),
    Field("validated caught", "Validated caught", "percent"),
], first_rows=(*Rule,)[:5])  # fmt: skip

WORTH_IT = 0.99  # of the cost without a model


class Advice(Enum):
    """The sentence to act on. A workbook chooses and fills it by formula, and the app in Python."""

    USE = (
        "At these costs, flag every case whose risk is {cutoff} or more. Here that flags {flagged} of the "
        "cases and catches {caught} of the events. On new cases it should cost about {saving} less than "
        "flagging {whom}."
    )
    UNTESTED = "The model cannot be tested on these rows, so there is no advice."
    CHANCE = "Do not flag cases by this model: it does not predict new ones clearly better than chance."
    NO_GAIN = "At these costs, flag {whom}: choosing by the model saves little or nothing."


_TOGETHER = {
    Unit.CASE: "",
    Unit.CLUSTER: " Each cluster is held out whole.",
    Unit.PSU: " Each PSU is held out whole.",
    Unit.ROW: " Each row of trials is held out whole, since the rows vary more than binomially.",
    Unit.COPIES: " Many rows seem to be copies of one another, so copies are held out together.",
}
_MEANS_OVER = {
    "ordinal": "Each figure is a mean over the cuts of the scale: above the cut, against below it.",
    "multinomial": "Each figure is a mean over the levels: each one, against all the rest.",
}


def _rows_notes(fit: Fit, are_own: bool = True) -> list[str]:
    notes = [f"Weighted by {quoted(name)}."] if (name := fit.options.weighted_by) else []
    if are_own and isinstance(fit, ImputedFit):
        notes.append("Tested on the rows without a blank, since only those can be predicted.")
    return notes


def _validation_notes(fit: Fit, found: Validation, wanted: int) -> list[str]:
    fewer = ", as many as the rows allow" * (found.folds < wanted)
    notes = [
        "Apparent: on the fitted rows, which flatters the model. Validated: on rows that a refit never saw.",
        "A lower Brier score is better. " * (Measure.BRIER in found.measures)
        + "A slope below 1 means that the predictions are too extreme.",
        f"{found.folds} folds{fewer}; seed {fit.options.seed}.{_TOGETHER[found.unit]}",
        *_rows_notes(fit),
    ]
    if fit.sample.levels:
        notes.append(_MEANS_OVER[fit.options.family])
    if found.steadied:
        refits = counted(found.steadied, "refit")
        notes.append(
            f"In {refits}, some level was unseen or some risk reached 0 or 1. The slope omits such risks."
        )
    if np.isnan([estimate.limits for skill in found.measures.values() for estimate in skill]).any():
        notes.append("A blank means too few cases or clusters, or outcomes too cleanly split, to tell.")
    return notes


def validation_table(fit: Fit, folds: int = FOLDS) -> ResultTable:
    found, rows = validation_of(fit, folds), []
    for measure, skill in found.measures.items():
        name = measure.value
        if fit.sample.levels:
            name = f"Mean {name.lower() if measure is Measure.SLOPE else name}"
        row: dict[str, object] = {"measure": name}
        for key, estimate in skill._asdict().items():
            row[key], (row[f"{key} lower"], row[f"{key} upper"]) = estimate.value, estimate.limits
        rows.append(row)
    return VALIDATION.worded(level=level_of(fit)).of_rows(rows, _validation_notes(fit, found, folds))


def cutoff_table(fit: Fit, costs: Costs, rows: Table | None) -> ResultTable:
    found = cutoffs_of(fit, costs, rows)
    columns = {
        "rule": [rule.value for rule in found.rules],
        "cutoff": np.where(np.isinf(found.cutoffs), BLANK, found.cutoffs),
        **found.found._asdict(),
    }
    validated = {f"validated {key}": getattr(found.validated, key, []) for key in Results._fields}
    notes = [
        "A case is flagged when its risk is at or above the cutoff. Caught is the share of events flagged.",
        "Cheapest is chosen with hindsight, so expect it to cost more on new rows.",
        f"Break-even is the safer choice. It is {100 * costs.break_even:.3g}%, taken to a round cutoff.",
        *_rows_notes(fit, rows is None),
    ]
    if sample := found.scored.hold_out:
        notes.append(
            f"Hold-out range: {counted(sample.rows_used, 'row')} used, {sample.rows_left_out:,} left out."
        )
        return CUTOFFS.without(*validated).of_columns(columns, notes)
    source = "are from rows that a refit never saw" if found.validated else "are blank: see LOGIT_VALIDATE"
    notes.append(f"The fitted rows flatter the model. The validated columns {source}.")
    return CUTOFFS.of_columns(columns | validated, notes)
