"""The tables of differences between averages, and of average effects."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from logit_xl.cells.raw import cell_text
from logit_xl.errors import LogitError
from logit_xl.estimands.averages import estimates_of
from logit_xl.estimands.contrasts import (
    attributable_fraction,
    level_effects,
    number_needed,
    pairs_of,
    slope_effect,
)
from logit_xl.estimands.defaults import compared_levels
from logit_xl.estimands.imputed import effect_in_complete_rows
from logit_xl.estimands.intervals import Estimate
from logit_xl.estimands.outcomes import outcome_of
from logit_xl.fitting.models import Model, once_per_model
from logit_xl.scenarios.averaging import require_size
from logit_xl.scenarios.scenario import Group, Scenario, at_level, is_outside
from logit_xl.tables.caveats import clauses, evidence_note, refusal_note, scenario_note, small_changes_note
from logit_xl.tables.helper_notes import following_note, slope_note
from logit_xl.tables.imputed import COMPLETE_ROWS, MISSING_INFORMATION, if_imputed
from logit_xl.tables.probabilities import OUTSIDE
from logit_xl.tables.schema import Line, ResultTable
from logit_xl.tables.schemas import DIFFERENCE, DIFFERENCES, EFFECTS, cells_of
from logit_xl.tables.vocabulary import level_of, vocabulary_of
from logit_xl.terms.specification import Variable


class _Comparison(NamedTuple):
    """PROB_DIFF's rows for one pair of scenarios, and the lines that go below them."""

    rows: list[dict[str, Any]]
    about_start: list[Line]
    about_end: list[Line]


def _comparison(fit: Model, start: Scenario, end: Scenario, group: Group) -> _Comparison:
    (pair,) = pairs_of(fit, start, [end], group)
    words, gap = vocabulary_of(fit), pair.difference()
    found: dict[str, Estimate | None] = {}
    lines, means = [], estimates_of(fit, pair.averages)
    for side, scenario, mean in zip(("from", "to"), (start, end), means, strict=True):
        found[f"{words.average} ({side})"] = mean
        doubts = [f"is {OUTSIDE}" * is_outside(fit, scenario, group), scenario_note(fit, [scenario], group)]
        lines.append([Line(f'The "{side}" value {doubt}.', is_caution=True) for doubt in doubts if doubt])
        if note := evidence_note(fit, mean.test.evidence):
            lines[-1].append(Line(f"{words.average} ({side}), {note}."))
    found[words.difference] = gap
    if note := following_note(fit, [start, end], group):
        lines[-1].append(Line(note))
    if note := evidence_note(fit, gap.test.evidence):
        lines[-1].append(Line(f"The comparison, {note}.", bool(gap.test.evidence.shortfall)))
    if outcome_of(fit).has_risks:
        found["Risk ratio"] = ratio = pair.ratio(of_odds=False)
        found["Odds ratio"] = pair.ratio(of_odds=True)
        found["Number needed to treat"] = number_needed(gap)
        found["Attributable fraction"] = attributable_fraction(ratio, start, end)
        if gap.limits[0] <= 0 <= gap.limits[1]:
            note = "The number needed to treat has no finite interval, since the difference may be zero."
            lines[-1].append(Line(note))
    return _Comparison([{"measure": name, **cells_of(one)} for name, one in found.items() if one], *lines)


def difference_table(fit: Model, start: Scenario, end: Scenario, group: Group) -> ResultTable:
    rows, about_start, about_end = _comparison(fit, start, end, group)
    return DIFFERENCE.worded(level=level_of(fit)).of_rows(rows, about_start + about_end)


def differences_table(
    fit: Model, start: Scenario, ends: Sequence[Scenario], labels: Sequence[Any], group: Group
) -> ResultTable:
    """Several scenarios against one. Each measure's rows lie together, ready for a chart."""
    require_size(len(ends), len(group.shares))
    comparisons = [_comparison(fit, start, end, group) for end in ends]
    measures: dict[str, list[dict[str, Any]]] = {}
    footer = list(comparisons[0].about_start)
    for found, label in zip(comparisons, labels, strict=True):
        for row in found.rows[1:]:
            measures.setdefault(row["measure"], []).append(row | {"to": label})
        footer += [Line(f"To {cell_text(label)}: {line.text}", line.is_caution) for line in found.about_end]
    rows = chain(comparisons[0].rows[:1], *measures.values())
    return DIFFERENCES.worded(level=level_of(fit)).of_rows(rows, footer)


@dataclass(frozen=True)
class Effect:
    variable: Variable
    levels: tuple[float, float] | None  # from and to; None for a slope
    found: Estimate | str  # or the message that refuses it

    @property
    def change(self) -> str:
        if self.levels is None:
            return "per day" if self.variable.column.is_date else "per unit"
        return " vs ".join(self.variable.column.label(level) for level in self.levels[::-1])


@once_per_model
def effects_of(fit: Model, variable: Variable, group: Group) -> list[Effect]:
    if not fit.has_rows:
        raise LogitError("An average effect needs rows to average over. Give LOGIT_COEFS a range of data.")
    if not (levels := compared_levels(variable)):
        return [Effect(variable, None, slope_effect(fit, variable, group))]
    return [
        Effect(variable, (levels[0], level), pair if isinstance(pair, str) else pair.difference())
        for level, pair in zip(levels[1:], level_effects(fit, variable, levels, group), strict=True)
    ]


def _effect_row(fit: Model, effect: Effect, group: Group, with_values: bool) -> dict[str, Any]:
    variable, found = effect.variable, effect.found
    row = {"variable": variable.name, "change": effect.change, **cells_of(found)}
    if isinstance(found, str):
        return row | {"note": refusal_note(found, with_values)}
    row["missing"] = found.test.evidence.missing
    if plain := effect_in_complete_rows(fit, variable, effect.levels, group.where):
        row |= zip((field.key for field in COMPLETE_ROWS), (plain.value, *plain.limits), strict=True)
    if effect.levels:
        arms = [at_level(fit, variable, level) for level in effect.levels]
        doubt, following = scenario_note(fit, arms, group), following_note(fit, arms, group, with_values)
    else:
        doubt = small_changes_note(fit, variable.name)
        following = slope_note(fit, variable, group, with_values)
    return row | {"note": clauses(doubt, evidence_note(fit, found.test.evidence), following)}


def effect_table(
    fit: Model, variables: Sequence[Variable], group: Group, with_values: bool = True
) -> ResultTable:
    """The average effects. Without `with_values`, the notes quote no value from the data."""
    effects = (effect for variable in variables for effect in effects_of(fit, variable, group))
    rows = (_effect_row(fit, effect, group, with_values) for effect in effects)
    return (
        if_imputed(fit, EFFECTS, MISSING_INFORMATION, *COMPLETE_ROWS)
        .worded(level=level_of(fit))
        .of_rows(rows)
    )
