"""A paper's Table 2: each predictor's crude and adjusted ratios, beside its counts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any

import numpy as np

from logit_xl.errors import LogitError, quoted
from logit_xl.estimands.comparisons import Spacing
from logit_xl.estimands.defaults import main_variables
from logit_xl.estimands.intervals import Estimate
from logit_xl.estimands.odds import Found, Obstacle, Ratio, ratios_of
from logit_xl.estimands.steps import step_wording
from logit_xl.fitting.models import Fit, once_per_model
from logit_xl.fitting.pooled import ImputedFit
from logit_xl.fitting.scales import MEANS
from logit_xl.scenarios.scenario import group_of, is_outside
from logit_xl.tables.caveats import evidence_note, refusal_note
from logit_xl.tables.helper_notes import following_note
from logit_xl.tables.methods import event_line, rows_line
from logit_xl.tables.notes import cautions
from logit_xl.tables.probabilities import OUTSIDE
from logit_xl.tables.schema import Field, ResultTable, Schema, caution_line
from logit_xl.tables.vocabulary import level_of, vocabulary_of

REFERENCE = "reference"  # the note of a reference row
_OBSTACLES = {
    Obstacle.SEPARATION: "not estimable: the outcomes separate, as when a group has no events or only events",
    Obstacle.REDUNDANCY: "not estimable: a group has no rows, or the other terms fix this one",
    Obstacle.DISCLOSURE: "withheld: it rests on a value from the data",
}


def _figures(kind: str) -> list[Field]:
    head = kind.capitalize()
    return [
        Field(kind, f"{head} {{effect}}"), Field(f"{kind} lower", f"{head} lower {{level}}%"),
        Field(f"{kind} upper", f"{head} upper {{level}}%"), Field(f"{kind} p", f"{head} p", "p"),
    ]  # fmt: skip


_RATIOS = Schema([
    Field("variable", "Variable", "text"), Field("group", "Group", "text"), Field("value", "Value", "value"),
    Field("events", "Events", "integer"), Field("cases", "N", "integer"), *_figures("crude"),
    *_figures("adjusted"), Field("footnote", "Footnote", "text"), Field("note", "Note", "remark"),
])  # fmt: skip
_ADJUSTED_ONLY = _RATIOS.without("events", "cases", *(field.key for field in _figures("crude")))


@dataclass(frozen=True, eq=False)
class Listing:
    """What the table holds, whether it is given as numbers or as a journal prints it."""

    schema: Schema
    rows: Sequence[Mapping[str, Any]]  # by the schema's keys, with "outcome", "where" and "is step"
    is_ratio: bool  # or else the figures are differences
    level: str  # of the intervals, in percent
    legend: Sequence[str]
    footnotes: Sequence[str]


def _effect(fit: Fit) -> str:
    words = vocabulary_of(fit)
    return (words.difference if fit.scale is MEANS else words.effect).lower()


def _group(fit: Fit, ratio: Ratio) -> dict[str, str]:
    """The outcome levels that a row compares and the values of its partners, apart and together."""
    where = "; ".join(f"{one.name} = {one.column.label(value)}" for one, value in ratio.comparison.where)
    outcome = ""
    if ratio.outcome is not None and (levels := fit.sample.levels):
        outcome = f"outcome: {levels.labels[ratio.outcome]} vs {levels.labels[levels.reference]}"
    return {"outcome": outcome, "where": where, "group": "; ".join(filter(None, [outcome, where]))}


def _cells(fit: Fit, kind: str, found: Found | None) -> dict[str, Any]:
    if found is not None and not isinstance(found, Estimate):
        return {kind: "withheld" if found is Obstacle.DISCLOSURE else "not estimable"}
    figures = [found.value, *found.limits] if found else [0, np.nan, np.nan]
    value, lower, upper = np.exp(figures) if vocabulary_of(fit).is_ratio else np.array(figures, dtype=float)
    p = found.test.p if found else np.nan
    return {kind: value, f"{kind} lower": lower, f"{kind} upper": upper, f"{kind} p": p}


def _doubt(fit: Fit, found: Found | None, with_rows: bool) -> str:
    """Why an estimate is absent or its interval is not the usual one, to follow "Crude" or "Adjusted"."""
    if isinstance(found, Obstacle):
        return f"{_OBSTACLES[found]}."
    if isinstance(found, LogitError):
        return f"not estimable. {refusal_note(str(found), with_rows)}"
    if found and np.isnan(found.se):
        return "interval withheld: some fitted risk is exactly 0 or 1."
    return f"{note}." if found and (note := evidence_note(fit, found.test.evidence)) else ""


def _note(fit: Fit, ratio: Ratio, with_rows: bool) -> str:
    crude, adjusted = (_doubt(fit, found, with_rows) for found in (ratio.crude, ratio.adjusted))
    doubts = {"Crude and adjusted": crude} if crude == adjusted else {"Crude": crude, "Adjusted": adjusted}
    sentences = [f"{kind} {doubt}" for kind, doubt in doubts.items() if doubt]
    arms, group = ratio.comparison.arms, group_of(fit, None)
    if any(is_outside(fit, tuple(one for one in arm if one[0] in fit.variables), group) for arm in arms):
        sentences.append(f"A value lies {OUTSIDE}.")
    return " ".join(filter(None, [*sentences, following_note(fit, arms, group, with_rows)]))


def _row(fit: Fit, ratio: Ratio, with_rows: bool) -> dict[str, Any]:
    one, variable = ratio.comparison, ratio.comparison.variable
    return {
        "variable": variable.name,
        **_group(fit, ratio),
        "is step": bool(one.step),
        "value": step_wording(variable, one.step) if one.step else variable.shown(one.end),
        "events": ratio.events,
        "cases": ratio.cases,
        **_cells(fit, "crude", ratio.crude),
        **_cells(fit, "adjusted", ratio.adjusted),
        "note": REFERENCE if one.is_reference else _note(fit, ratio, with_rows),
    }


def _outcome_line(fit: Fit) -> str:
    if not (fit.options.family == "ordinal" and vocabulary_of(fit).is_ratio and fit.sample.levels):
        return event_line(fit)
    levels = ", ".join(map(quoted, fit.sample.levels.labels))
    return f"The outcome is {fit.sample.event}, from low to high: {levels}. A ratio above 1 means higher."


def _method(fit: Fit, ratios: Sequence[Ratio], with_rows: bool) -> Iterator[str]:
    """Sentences on what the columns hold."""
    if vocabulary_of(fit).effect == "Effect" and fit.scale is not MEANS:
        yield f"Effects are on the {fit.link.name} scale."
    yield "Adjusted figures come from one model with every predictor listed."
    has_partners = any(ratio.comparison.where for ratio in ratios)
    if has_partners:
        yield "A predictor in an interaction has figures for each group named, and they hold only there."
    if len(main_variables(fit)) < len(fit.variables):
        yield "A column that follows a predictor is worked out from it, and has no rows of its own."
    if with_rows:
        others = ", with those that name its groups," * has_partners
        yield f"Crude figures come from each predictor alone{others} on the same rows."
        if fit.options.family == "multinomial":
            yield "Events counts the first outcome named, and N counts every outcome."
        if fit.options.weights:
            yield f"The fits are weighted by {quoted(fit.options.weights)}; the counts are not."
        if isinstance(fit, ImputedFit):
            yield f"Figures are pooled over {len(fit.copies)} imputed copies, and counts are averaged."


def listing_under(fit: Fit, spacing: Spacing, about_rows: str, with_rows: bool = True) -> Listing:
    """The rows, with a legend that has this line about the data.

    Without `with_rows` it has the adjusted figures alone, and its notes quote no value from the data.
    """
    ratios, level = ratios_of(fit, spacing, with_rows), level_of(fit)
    rows = [_row(fit, ratio, with_rows) for ratio in ratios]
    notes = dict.fromkeys(row["note"] for row in rows if row["note"] not in ("", REFERENCE))
    letters = {note: ascii_lowercase[k % 26] * (k // 26 + 1) for k, note in enumerate(notes)}
    return Listing(
        (_RATIOS if with_rows else _ADJUSTED_ONLY).worded(effect=_effect(fit), level=level),
        [row | {"footnote": letters.get(row["note"], "")} for row in rows],
        vocabulary_of(fit).is_ratio,
        level,
        list(filter(None, [_outcome_line(fit), about_rows, " ".join(_method(fit, ratios, with_rows))])),
        [f"({letter}) {note}" for note, letter in letters.items()],
    )


@once_per_model
def ratio_listing(fit: Fit, spacing: Spacing) -> Listing:
    return listing_under(fit, spacing, rows_line(fit))


def ratio_table(fit: Fit, spacing: Spacing) -> ResultTable:
    """The listing with one figure in each cell, above the model's cautions."""
    listing = ratio_listing(fit, spacing)
    lines = filter(None, [*listing.legend, " ".join(listing.footnotes)])
    return listing.schema.of_rows(listing.rows, [*lines, *map(caution_line, cautions(fit))])
