"""Differences between average probabilities, and average marginal effects."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from logit_xl.cells.raw import cell_text
from logit_xl.errors import LogitError, NotEstimableError
from logit_xl.estimands.intervals import Inference, Test, evidence_for_averages, infer
from logit_xl.estimands.pairs import Pair, sole_tests
from logit_xl.fitting.evidence import evidence_for
from logit_xl.fitting.models import Model, once_per_model
from logit_xl.language.changes import Change
from logit_xl.scenarios.averaging import average, require_size
from logit_xl.scenarios.profiles import average_slope
from logit_xl.scenarios.scenario import Group, Scenario, at_level, is_outside
from logit_xl.tables.caveats import evidence_note, scenario_note, small_changes_note
from logit_xl.tables.helper_notes import following_note, slope_note
from logit_xl.tables.probabilities import OUTSIDE, average_limits, require_probabilities
from logit_xl.tables.schema import BLANK, Line, ResultTable
from logit_xl.tables.schemas import (
    DIFFERENCE,
    DIFFERENCES,
    EFFECTS,
)
from logit_xl.tables.vocabulary import level_of, vocabulary_of
from logit_xl.terms.specification import Variable

NOT_ESTIMABLE = ("not estimable", BLANK, BLANK, BLANK, BLANK)


def pairs_of(fit: Model, start: Scenario, ends: Sequence[Scenario], group: Group) -> list[Pair]:
    """Each of the ends against the start."""
    averages = average(fit, [start, *ends], group)
    require_probabilities(fit, averages.mean)
    tests = sole_tests(fit, start, ends, group)
    return [Pair(fit, averages, place, test) for place, test in enumerate(tests, 1)]


def _attributable_fraction(ratio: Inference, from_observed: bool) -> Inference:
    """1 - (the scenario's probability / the observed one)."""
    if from_observed:
        kept, lower, upper = ratio.estimate, ratio.lower, ratio.upper
    else:
        kept, lower, upper = 1 / ratio.estimate, 1 / ratio.upper, 1 / ratio.lower
    return Inference(1 - kept, kept * ratio.se / ratio.estimate, 1 - upper, 1 - lower, ratio.p)


def _is_observed(scenario: Scenario) -> bool:
    return all(change.kind == "observed" for _, change in scenario)


@dataclass(frozen=True)
class _Comparison:
    """PROB_DIFF's rows for one pair of scenarios, and the lines that go below them."""

    rows: list[list[Any]]
    about_start: list[str]
    about_end: list[str]
    has_cautions: bool


def _ratio_rows(pair: Pair, gap: Inference, start: Scenario, end: Scenario) -> list[list[Any]]:
    needed = sorted([1 / abs(gap.lower), 1 / abs(gap.upper)]) if gap.lower * gap.upper > 0 else []
    ratio = pair.ratio(of_odds=False)
    rows: list[list[Any]] = [
        ["Risk ratio", *ratio],
        ["Odds ratio", *pair.ratio(of_odds=True)],
        ["Number needed to treat", 1 / abs(gap.estimate) if gap.estimate else BLANK, BLANK, *needed],
    ]
    if _is_observed(start) != _is_observed(end):
        rows.append(["Attributable fraction", *_attributable_fraction(ratio, _is_observed(start))])
    return rows


def _comparison(fit: Model, start: Scenario, end: Scenario, group: Group) -> _Comparison:
    (pair,) = pairs_of(fit, start, [end], group)
    averages, gap, cautions = pair.averages, pair.difference(), []
    measure, gap_name = vocabulary_of(fit).average, vocabulary_of(fit).difference
    numbers = np.column_stack([averages.mean, averages.se, *average_limits(fit, averages)]).tolist()
    rows, lines = [], []
    for side, scenario, row, evidence in zip(
        ("from", "to"), (start, end), numbers, evidence_for_averages(fit, averages), strict=True
    ):
        rows.append([f"{measure} ({side})", *row])
        doubts = [f"is {OUTSIDE}" * is_outside(fit, scenario, group), scenario_note(fit, [scenario], group)]
        lines.append([f'The "{side}" value {doubt}.' for doubt in doubts if doubt])
        cautions += lines[-1]
        if note := evidence_note(fit, evidence):
            lines[-1].append(f"{measure} ({side}), {note}.")
    rows.append([gap_name, *gap])
    about_start, about_end = lines
    if note := following_note(fit, [start, end], group):
        about_end.append(note)
    if note := evidence_note(fit, pair.test.evidence):
        about_end.append(f"The comparison, {note}.")
    if not fit.is_linear:
        rows += _ratio_rows(pair, gap, start, end)
        if gap.lower <= 0 <= gap.upper:
            about_end.append(
                "The number needed to treat has no finite interval, since the difference may be zero."
            )
    return _Comparison(rows, about_start, about_end, bool(cautions or pair.test.evidence.shortfall))


def difference_table(fit: Model, start: Scenario, end: Scenario, group: Group) -> ResultTable:
    found = _comparison(fit, start, end, group)
    rows, footer = (
        found.rows,
        [Line(line, found.has_cautions) for line in found.about_start + found.about_end],
    )
    return DIFFERENCE.worded(level=level_of(fit)).of_rows(
        [dict(zip([f.key for f in DIFFERENCE.fields], row, strict=False)) for row in rows], footer
    )


def differences_table(
    fit: Model, start: Scenario, ends: Sequence[Scenario], labels: Sequence[Any], group: Group
) -> ResultTable:
    """Several scenarios against one. Each measure's rows lie together, ready for a chart."""
    require_size(len(ends), len(group.shares))
    comparisons = [_comparison(fit, start, end, group) for end in ends]
    measures: dict[str, list[list[Any]]] = {}
    footer = list(comparisons[0].about_start)
    for found, label in zip(comparisons, labels, strict=True):
        for row in found.rows[1:]:
            measures.setdefault(row[0], []).append(
                [*row, *[BLANK] * (len(DIFFERENCE.fields) - len(row)), label]
            )
        footer += [f"To {cell_text(label)}: {line}" for line in found.about_end]
    rows = [comparisons[0].rows[0], *(row for measure in measures.values() for row in measure)]
    lines = [Line(line, any(found.has_cautions for found in comparisons)) for line in footer]
    return DIFFERENCES.worded(level=level_of(fit)).of_rows(
        [dict(zip([f.key for f in DIFFERENCES.fields], row, strict=False)) for row in rows], lines
    )


@dataclass(frozen=True)
class Effect:
    variable: Variable
    levels: tuple[float, float] | None  # from and to; None for a slope
    numbers: Sequence[float]  # estimate, SE, limits and p
    doubts: str = ""  # why there are no numbers, or why to be wary of them
    following: str = ""  # which other columns move too

    @property
    def note(self) -> str:
        return _note(self.doubts, self.following)

    @property
    def change(self) -> str:
        if self.levels is None:
            return "per day" if self.variable.column.is_date else "per unit"
        return " vs ".join(self.variable.column.label(level) for level in self.levels[::-1])


def _note(*clauses: str) -> str:
    return "; ".join(filter(None, clauses))


def _level_effects(
    fit: Model, variable: Variable, base: float, others: list[float], group: Group
) -> Iterator[Effect]:
    start, *ends = (at_level(fit, variable, level) for level in (base, *others))
    try:
        pairs = pairs_of(fit, start, ends, group)
    except NotEstimableError as refusal:
        if len(others) == 1:
            yield Effect(variable, (base, others[0]), (), str(refusal))
        else:
            for level in others:
                yield from _level_effects(fit, variable, base, [level], group)
        return
    for level, end, pair in zip(others, ends, pairs, strict=True):
        doubts = _note(scenario_note(fit, [start, end], group), evidence_note(fit, pair.test.evidence))
        following = following_note(fit, [start, end], group)
        yield Effect(variable, (base, level), pair.difference(), doubts, following)


def _slope_effect(fit: Model, variable: Variable, group: Group) -> Effect:
    slope = average_slope(fit, variable, group)
    nudged = ((variable.name, Change("plus", (variable.span[1] - variable.span[0]) / 1000)),)
    estimate, se = slope.mean[0], slope.se[0]
    test = sole_tests(fit, (), [nudged], group)[0] or Test(estimate / se, *evidence_for(fit, slope.gradient))
    doubts = _note(small_changes_note(fit, variable.name), evidence_note(fit, test.evidence))
    return Effect(variable, None, infer(fit, estimate, se, test), doubts, slope_note(fit, variable, group))


@once_per_model
def effects_of(fit: Model, variable: Variable, group: Group) -> list[Effect]:
    if not fit.has_rows:
        raise LogitError("An average effect needs rows to average over. Give LOGIT_COEFS a range of data.")
    if variable.levels is not None or variable.two_valued:
        base = variable.span[0] if variable.levels is None else variable.reference
        others = [level for level in variable.levels or variable.span if level != base]
        return list(_level_effects(fit, variable, base, others, group))
    try:
        return [_slope_effect(fit, variable, group)]
    except NotEstimableError as refusal:
        return [Effect(variable, None, (), str(refusal))]


def effect_table(fit: Model, variables: Sequence[Variable], group: Group) -> ResultTable:
    rows = [
        [variable.name, effect.change, *(effect.numbers or NOT_ESTIMABLE), effect.note]
        for variable in variables
        for effect in effects_of(fit, variable, group)
    ]
    return EFFECTS.worded(level=level_of(fit)).of_rows(
        [dict(zip([f.key for f in EFFECTS.fields], row, strict=False)) for row in rows]
    )
