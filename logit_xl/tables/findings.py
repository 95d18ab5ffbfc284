"""One predictor's finding in sentences, which stay good English round any header or level."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from logit_xl.errors import listed
from logit_xl.estimands.bends import Bend
from logit_xl.estimands.defaults import compared_levels
from logit_xl.estimands.findings import Finding, Subgroup
from logit_xl.estimands.imputed import effect_in_complete_rows
from logit_xl.estimands.intervals import Estimate
from logit_xl.estimands.observed import confounder_of, observed_at
from logit_xl.estimands.outcomes import outcome_of
from logit_xl.estimands.shapes import Pattern, Shape
from logit_xl.fitting.models import Fit
from logit_xl.language.scanner import as_typed
from logit_xl.scenarios.scenario import at_level, group_of
from logit_xl.tables.caveats import scenario_note, why
from logit_xl.tables.helper_notes import following_note
from logit_xl.tables.prose import (
    Rounding,
    in_quotes,
    is_phrase,
    level_text,
    name_text,
    rounding_for,
    value_text,
)
from logit_xl.tables.vocabulary import level_of
from logit_xl.terms.specification import Variable

_LISTED_LEVELS, _LISTED_GROUPS = 5, 3
_EXACT_VALUES = 7  # a curve with no more is drawn through all of its values


def _subject(fit: Fit) -> str:
    if fit.asked:
        return f"the share for {in_quotes(fit.asked)}"
    return "the share" if outcome_of(fit).has_risks else "the average"


def _ratio(logarithm: float) -> str:
    return f"{np.exp(logarithm):#.3g}".rstrip(".")


def _is_clear(gap: Estimate | None) -> bool:
    return bool(gap and gap.limits[0] * gap.limits[1] > 0)


@dataclass(frozen=True)
class _Telling:
    """A pattern, with the words for its parts."""

    pattern: Pattern

    @cached_property
    def rounding(self) -> Rounding:
        return rounding_for(self.pattern.fit, self.pattern.heights)

    @property
    def is_category(self) -> bool:
        return bool(self.pattern.variable.levels or self.pattern.variable.two_valued)

    def height(self, place: int) -> str:
        return self.rounding.average(self.pattern.heights[place])

    def value(self, place: int) -> str:
        return value_text(self.pattern.variable, self.pattern.values[place])

    def point(self, place: int) -> str:
        return f"{self.height(place)} at {self.value(place)}"

    @cached_property
    def named(self) -> list[int]:
        """The places that the sentence names, in its order."""
        pattern, variable = self.pattern, self.pattern.variable
        places = list(range(len(pattern.values)))
        in_order = variable.column.scale or variable.column.numbers or not variable.column.levels
        if len(places) > _LISTED_LEVELS:
            return [pattern.start, pattern.end]
        if not self.is_category or (in_order and pattern.shape is Shape.LEVELS):
            return places
        return sorted(places, key=lambda place: -pattern.heights[place])

    def certainty(self, show: Rounding | None) -> str:
        """The end of a comparison: its interval, or why it has none. Without `show`, it is of a ratio."""
        fit, gap = self.pattern.fit, self.pattern.gap
        assert gap
        if shortfall := gap.test.evidence.shortfall:
            return f". The interval is withheld: {why(fit, shortfall)}."
        if np.isnan(gap.limits[0]):
            return "."
        way = -1 if gap.value < 0 else 1
        ends = map(show.limit, sorted(way * end for end in gap.limits)) if show else map(_ratio, gap.limits)
        return f"{', which may be chance' * (not _is_clear(gap))} ({level_of(fit)}% interval {' to '.join(ends)})."

    def two(self) -> str:
        pattern, (first, second) = self.pattern, self.named
        if self.is_category:
            told = (
                f"would be {self.height(first)} if this were {self.value(first)} for everyone, and"
                f" {self.height(second)} if it were {self.value(second)}"
            )
        elif self.height(0) == self.height(1):
            told = f"is {self.height(0)} both at {self.value(0)} and at {self.value(1)}"
        else:
            told = f"{'rises' if pattern.swing > 0 else 'falls'} from {self.point(0)} to {self.point(1)}"
        return (
            f"{told}: a gap of {self.rounding.gap(*sorted(pattern.heights))}{self.certainty(self.rounding)}"
        )

    def levels(self) -> str:
        each = [f"{self.height(place)} with {self.value(place)}" for place in self.named]
        told = (
            f"be {listed(each)}" if len(each) == len(self.pattern.values) else f"run from {' to '.join(each)}"
        )
        return f"would {told}."

    def curve(self) -> str:
        pattern, heights = self.pattern, self.pattern.heights
        low, high, near = pattern.start, pattern.end, "near" if len(heights) > _EXACT_VALUES else "at"
        lowest, highest = (f"{near} {self.value(place)} ({self.height(place)})" for place in (low, high))
        if pattern.shape is Shape.WAVE:
            return f"rises and falls: it is lowest {lowest}, and highest {highest}."
        if pattern.shape is Shape.SLOPE:
            chord = np.interp(pattern.values, pattern.ends, heights[[low, high]])
            knee = low + int(np.abs(heights - chord)[low : high + 1].argmax())
            points = listed(map(self.point, sorted({low, knee, high})))
            return f"{'rises' if pattern.swing > 0 else 'falls'} unevenly: {points}."
        is_trough = pattern.shape is Shape.TROUGH
        turn, away = (low, heights) if is_trough else (high, -heights)
        sides = map(self.point, (int(away[:turn].argmax()), turn + int(away[turn:].argmax())))
        told = f"is lowest {lowest}, and higher" if is_trough else f"is highest {highest}, and lower"
        return f"{told} on both sides: {listed(sides)}."

    def odds(self) -> str:
        pattern = self.pattern
        base, other = self.value(pattern.start), self.value(pattern.end)
        told = f"Within a set, the odds at {other} are {_ratio(pattern.swing)} times those at {base}"
        return told + (self.certainty(None) if pattern.gap else ": those two lie furthest apart.")

    def __str__(self) -> str:
        if self.pattern.fit.options.matched:
            return self.odds()
        tell = {Shape.TWO: self.two, Shape.LEVELS: self.levels}.get(self.pattern.shape, self.curve)
        start = "If everyone had the same value, t" if self.pattern.shape is Shape.LEVELS else "T"
        return f"{start}{_subject(self.pattern.fit)[1:]} {tell()}"


def _as_observed(telling: _Telling, labels: dict[str, str]) -> Iterator[str]:
    """The observed rates at the values named, and why they point the other way if they do."""
    pattern, show = telling.pattern, telling.rounding.average
    fit, variable = pattern.fit, pattern.variable
    rates, cut = observed_at(fit, variable, [pattern.values[place] for place in telling.named])
    if list(map(show, rates)) != list(map(telling.height, telling.named)) and np.isfinite(rates).all():
        told = listed(map(show, rates))
        if cut is not None:
            told = f"{show(rates[0])} where it is under {value_text(variable, cut)}, and {show(rates[1])} elsewhere"
        yield f"As observed: {told}."
    before, after = (rates[telling.named.index(place)] for place in (pattern.start, pattern.end))
    is_sure = pattern.shape is Shape.LEVELS or _is_clear(pattern.gap)
    if is_sure and (after - before) * pattern.swing < 0 and show(before) != show(after):
        other = confounder_of(fit, variable, pattern.ends)
        cause = f"{name_text(labels[other.name])} above all" if other else "other ways"
        yield f"That points the other way because those rows also differ in {cause}, which the model evens out."
    yield from _beyond_the_model(fit, variable, pattern.refused)


def _too_small(pattern: Pattern) -> str:
    small = sorted({*(pattern.variable.levels or ())} - {*pattern.values, *pattern.refused})
    if len(small) > _LISTED_GROUPS:
        return f"That leaves out its {len(small):,} smallest groups."
    names = listed((value_text(pattern.variable, level) for level in small), last="or")
    return names and f"Too few rows have {names} to say."


def _beyond_the_model(fit: Fit, variable: Variable, levels: Sequence[float]) -> Iterator[str]:
    if levels:
        rates = observed_at(fit, variable, levels).rates
        show = rounding_for(fit, [*rates, 0.5]).average
        each = (f"{show(rate)} for {value_text(variable, x)}" for x, rate in zip(levels, rates, strict=True))
        yield f"The model cannot adjust the observed {listed(each, most=3)}."


def _in_group(group: Subgroup, partner: Variable, name: str, show: Rounding) -> str:
    pattern, operator, value = group.pattern, group.rows.operator, group.rows.value
    way = "rises" if pattern.swing > 0 else "falls"
    before, after = map(show.average, pattern.heights)
    change = (
        f"{way} from {before} to {after}"
        if _is_clear(pattern.gap)
        else f"shows no clear change ({before} to {after})"
    )
    cut = "" if operator == "=" else value_text(partner, partner.column.value_of(value))
    rows = {"=": level_text(value), "<": f"under {cut}", ">=": f"{cut} or more"}[operator]
    return f"{change} where {name} is {rows}"


def _by_group(finding: Finding, partner: Variable, name: str) -> str:
    groups = finding.subgroups
    if len(groups) > _LISTED_GROUPS:
        groups = [pick(groups, key=lambda one: one.pattern.swing) for pick in (max, min)]
    telling = _Telling(groups[0].pattern)
    show = rounding_for(telling.pattern.fit, (x for group in groups for x in group.pattern.heights))
    changes = "; it ".join(_in_group(group, partner, name, show) for group in groups)
    rest = " Other groups lie between." * (len(groups) < len(finding.subgroups))
    move = f"From {telling.value(0)} to {telling.value(1)}"
    return f"Its link depends on {name}. {move}, {_subject(telling.pattern.fit)} {changes}.{rest}"


def _bend(bend: Bend, in_full: bool) -> str:
    curve, atom = bend
    if in_full:
        edit = f"use the model {curve.fit.formula.with_wrapped([atom])}"
    elif is_phrase(atom.column):
        edit = f"write {replace(atom, column='…').text()} round this predictor in the model"
    else:
        edit = f"put {atom.text(as_typed)} in the model in place of {as_typed(atom.column)}"
    return f"{_Telling(curve)} The model's straight line misses that bend: for every result to follow it, {edit}."


def _sentences(
    fit: Fit, finding: Finding, labels: dict[str, str], sees_rows: bool, in_full: bool
) -> Iterator[str]:
    pattern, variable, partner = finding.pattern, finding.driver.variable, finding.partner
    if finding.bend:
        yield _bend(finding.bend, in_full)
        return
    if isinstance(pattern, str):
        levels = compared_levels(variable) if sees_rows and fit.separation and not fit.sample.levels else []
        yield from (
            _beyond_the_model(fit, variable, levels) if levels else ["The data cannot compare its values."]
        )
        yield pattern * (sees_rows and (in_full or not levels))
        return
    telling, name = _Telling(pattern), name_text(labels[partner.name]) if partner else ""
    if partner and finding.subgroups:
        yield _by_group(finding, partner, name)
    else:
        yield str(telling)
        if sees_rows and pattern.shape in (Shape.TWO, Shape.LEVELS) and not fit.options.matched:
            yield from _as_observed(telling, labels)
        yield _too_small(pattern)
        if partner:
            yield f"These are averages: the pattern depends on {name}."
    if fit.options.matched:
        return
    if in_full and (plain := effect_in_complete_rows(pattern.fit, variable, pattern.ends, None)):
        way = "" if plain.value * pattern.swing >= 0 else ", the other way"
        yield f"The complete rows alone give a gap of {telling.rounding.gap(0, abs(plain.value))}{way}."
    arms, group = [at_level(fit, variable, value) for value in pattern.ends], group_of(fit, None)
    yield following_note(fit, arms, group, sees_rows)
    if doubt := scenario_note(fit, arms, group):
        yield f"This {doubt}."


def finding_text(fit: Fit, finding: Finding, labels: dict[str, str], sees_rows: bool, in_full: bool) -> str:
    """The finding, without its predictor's name. `labels` has a short one for each predictor."""
    sentences, driver = list(_sentences(fit, finding, labels, sees_rows, in_full)), finding.driver
    is_one_test = isinstance(finding.pattern, str) or (finding.pattern.gap and not finding.subgroups)
    if driver.test.p >= 0 and not (driver.is_clear or finding.bend or is_one_test):
        sentences.append("The differences may be chance.")
    if driver.is_among_many and not finding.bend:
        sentences.append(f"Among {len(labels)} predictors, a link this weak could be a fluke.")
    return " ".join(filter(None, sentences))
