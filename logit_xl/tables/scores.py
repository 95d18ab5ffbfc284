"""A list's results: each row's rank, prediction and reasons, or the cause of its having none."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from logit_xl.arrays import Floats, Mask
from logit_xl.cells.numbers import looks_like_number
from logit_xl.cells.table import Table
from logit_xl.cells.words import name_key
from logit_xl.errors import LogitError, listed, quoted
from logit_xl.estimands.defaults import with_a_mean
from logit_xl.estimands.predictions import predictions
from logit_xl.estimands.reasons import Reasons, ranks_of, reasons_for
from logit_xl.fitting.matched import no_probabilities
from logit_xl.fitting.models import Fit
from logit_xl.scenarios.new_rows import NewRows, read_new_rows
from logit_xl.scenarios.prediction import predict_rows
from logit_xl.tables.probabilities import OUTSIDE
from logit_xl.tables.reasons import Texts, reason_texts
from logit_xl.terms.identifiers import identifier

_MOST_IDENTIFIERS = 2  # such as a number and a name
_LONGEST_NAME = 60  # characters; more make a remark


@dataclass(frozen=True, eq=False)
class Scores:
    """Each array has a place for each of the table's rows, and NaN or None where that row has nothing."""

    fit: Fit  # where the outcome has several levels, it asks for those by which the rows are ranked
    table: Table
    identifiers: list[int]  # the places of the table's columns that say which row is which
    ranks: Floats
    estimates: Floats
    limits: list[Floats]  # lower and upper, unless the model has no SEs
    by_level: dict[str, Floats]  # each other level's probability
    reasons: Reasons
    reason_texts: Texts  # a line for each reason
    notes: Texts


def ranked_by(fit: Fit, outcome: str | None = None) -> Fit:
    """The model, giving the probability of these levels of its outcome, or else of the usual ones."""
    if fit.options.matched:
        no_probabilities()
    if outcome and not fit.sample.levels:
        raise LogitError(
            f"The model predicts one thing only, {quoted(fit.sample.event)}, so it has no level to rank by."
        )
    return fit.asking(fit.sample.levels.named(outcome)) if outcome and fit.sample.levels else with_a_mean(fit)


@np.errstate(all="ignore")
def score_rows(fit: Fit, table: Table) -> Scores:
    """The results of a model for a list. The numbers are LOGIT_PREDICT's."""
    fit, size = fit if fit.asked else ranked_by(fit), len(table)
    read, levels = read_new_rows(fit, table), fit.sample.levels.each if fit.sample.levels else []
    estimates = predictions(fit, read.values, size, "estimate")
    limits = [predictions(fit, read.values, size, end) for end in ("lower", "upper") if fit.covariance]
    notes = _notes(fit, read, np.isnan(estimates), np.isnan(limits).sum(axis=0) > 0)
    if np.isnan(estimates).all():
        raise LogitError("No row can be scored. ", table.place(None, 0), f" has the note: {notes[0]}.")
    by_level = {
        one.label: predictions(fit.asking(one), read.values, size, "estimate")
        for one in levels
        if one.label != fit.asked
    }
    ranks, reasons = ranks_of(fit, estimates), reasons_for(fit, read.values, estimates)
    texts = reason_texts(fit, table, read.values, reasons)
    return Scores(
        fit, table, _identifiers(fit, table), ranks, estimates, limits, by_level, reasons, texts, notes
    )


def _identifiers(fit: Fit, table: Table) -> list[int]:
    """The columns whose headers and values say who a row is; or else a first column of distinct words."""
    modelled = {
        table.name(name) for name in (*fit.variables, *fit.formula.outcome_columns) if _has(table, name)
    }
    places = [
        place
        for place, (name, look) in enumerate(zip(table.names, table.given.looks, strict=True))
        if _has(table, name) and name not in modelled and not look.hidden
    ]
    found = {place: one for place in places if (one := identifier(table, table.names[place]))}
    chosen = [place for place, one in found.items() if one.is_nearly_unique]
    if 0 in places and 0 not in chosen and _are_names(table):
        chosen.insert(0, 0)
    return chosen[:_MOST_IDENTIFIERS] or [place for place, one in found.items() if one.can_cluster][:1]


def _has(table: Table, name: str) -> bool:
    """Whether just one column has this header."""
    return list(map(name_key, table.names)).count(name_key(name)) == 1


def _are_names(table: Table) -> bool:
    texts = table.columns[0].texts
    return len(texts) == len(table) and all(
        len(t) <= _LONGEST_NAME and not looks_like_number(t) for t in texts
    )


def _notes(fit: Fit, read: NewRows, unscored: Mask, no_limits: Mask) -> Texts:
    """Why a row has no result, or why its result is a guess."""
    values, unusable, new_levels = read
    spans = {name: one.span for name, one in fit.variables.items() if one.levels is None}
    faults = {
        "A level that the model has not seen": new_levels,
        "Not a usable value": unusable,
        "Missing": {name: np.isnan(x) & ~unusable[name] & ~new_levels[name] for name, x in values.items()},
    }
    beyond = {name: (values[name] < low) | (values[name] > high) for name, (low, high) in spans.items()}
    at_limit = np.zeros(len(unscored), dtype=bool)
    if fit.divergence:
        for one in map(fit.asking, fit.sample.levels.each) if fit.sample.levels else [fit]:
            at_limit |= np.isinf(predict_rows(one, values, len(unscored)).eta[0])
    alike = "never had some of the outcomes" if fit.sample.levels else "all had the same outcome"

    def note(row: int) -> str:
        if unscored[row]:
            found = {fault: [name for name in values if rows[name][row]] for fault, rows in faults.items()}
            causes = (f"{fault}: {listed(names)}" for fault, names in found.items() if names)
            return ". ".join(causes) or "The model cannot predict this row"
        if at_limit[row]:
            return f"Not a certainty: the fitted rows like this one {alike}"
        if names := [name for name, rows in beyond.items() if rows[row]]:
            return f"{OUTSIDE.capitalize()}: {listed(names)}"
        return "Too little evidence for an interval"

    notes = np.full(len(unscored), None, dtype=object)
    noted = np.flatnonzero(reduce(np.logical_or, beyond.values(), unscored | at_limit | no_limits))
    notes[noted] = list(map(note, noted.tolist()))
    return notes
