"""One predictor's finding in sentences, which stay good English round any header or level."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from logit_xl.errors import listed
from logit_xl.estimands.bends import Bend
from logit_xl.estimands.defaults import compared_levels
from logit_xl.estimands.findings import Finding, Subgroup
from logit_xl.estimands.imputed import effect_in_complete_rows
from logit_xl.estimands.observed import confounder_of, observed_at
from logit_xl.estimands.shapes import Pattern, Shape
from logit_xl.fitting.models import Fit
from logit_xl.language.scanner import as_typed
from logit_xl.scenarios.scenario import at_level, group_of
from logit_xl.tables.caveats import scenario_note
from logit_xl.tables.helper_notes import following_note
from logit_xl.tables.patterns import Telling, is_clear, subject_of
from logit_xl.tables.prose import (
    Rounding,
    is_phrase,
    level_text,
    name_text,
    rounding_for,
    value_text,
)
from logit_xl.terms.specification import Variable

_LISTED_GROUPS = 3


def _as_observed(telling: Telling, labels: dict[str, str]) -> Iterator[str]:
    """The observed rates at the values named, and why they point the other way if they do."""
    pattern, show = telling.pattern, telling.rounding.average
    fit, variable = pattern.fit, pattern.variable
    rates, cut = observed_at(fit, variable, [pattern.values[place] for place in telling.named])
    if list(map(show, rates)) == list(map(telling.height, telling.named)):
        yield "The observed figures are the same." * (len(labels) > 1)
    elif np.isfinite(rates).all():
        told = listed(map(show, rates))
        if cut is not None:
            below, above = map(show, rates)
            told = f"{below} where it is under {value_text(variable, cut)}, and {above} elsewhere"
        yield f"As observed: {told}."
    before, after = (rates[telling.named.index(place)] for place in (pattern.start, pattern.end))
    is_sure = pattern.shape is Shape.LEVELS or is_clear(pattern.gap)
    if is_sure and (after - before) * pattern.swing < 0 and show(before) != show(after):
        other = confounder_of(fit, variable, pattern.ends)
        cause = f"{name_text(labels[other.name])} above all" if other else "the other predictors"
        yield f"That points the other way, as those rows also differ in {cause}, which the model evens out."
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
        each = (f"{show(rate)} with {value_text(variable, x)}" for x, rate in zip(levels, rates, strict=True))
        yield f"As observed, it is {listed(each, most=3)}, which the model cannot adjust."


def _in_group(group: Subgroup, partner: Variable, name: str, show: Rounding) -> str:
    pattern, operator, value = group.pattern, group.rows.operator, group.rows.value
    way = "rises" if pattern.swing > 0 else "falls"
    before, after = map(show.average, pattern.heights)
    change = (
        f"{way} from {before} to {after}"
        if is_clear(pattern.gap)
        else f"shows no clear change ({before} to {after})"
    )
    cut = "" if operator == "=" else value_text(partner, partner.column.value_of(value))
    rows = {"=": level_text(value), "<": f"under {cut}", ">=": f"{cut} or more"}[operator]
    return f"{change} where {name} is {rows}"


def _by_group(finding: Finding, partner: Variable, name: str) -> str:
    groups = finding.subgroups
    if len(groups) > _LISTED_GROUPS:
        groups = [pick(groups, key=lambda one: one.pattern.swing) for pick in (max, min)]
    telling = Telling(groups[0].pattern)
    show = rounding_for(telling.pattern.fit, (x for group in groups for x in group.pattern.heights))
    changes = "; it ".join(_in_group(group, partner, name, show) for group in groups)
    rest = " Other groups lie between." * (len(groups) < len(finding.subgroups))
    move = f"From {telling.value(0)} to {telling.value(1)}"
    return f"Its link depends on {name}. {move}, {subject_of(telling.pattern.fit)} {changes}.{rest}"


def _bend(bend: Bend, in_full: bool) -> str:
    curve, atom = bend
    if in_full:
        edit = f"use the model {curve.fit.formula.with_wrapped([atom])}"
    elif is_phrase(atom.column):
        edit = f"write {replace(atom, column='…').text()} round this predictor in the model"
    else:
        edit = f"put {atom.text(as_typed)} in the model in place of {as_typed(atom.column)}"
    return f"{Telling(curve)} The model's straight line misses that bend. To follow it everywhere, {edit}."


def _sentences(
    fit: Fit, finding: Finding, labels: dict[str, str], sees_rows: bool, in_full: bool
) -> Iterator[str]:
    pattern, variable, partner = finding.pattern, finding.driver.variable, finding.partner
    if finding.bend:
        yield _bend(finding.bend, in_full)
        return
    if isinstance(pattern, str):
        levels = compared_levels(variable) if sees_rows and fit.separation and not fit.sample.levels else []
        yield from _beyond_the_model(fit, variable, levels)
        if sees_rows and (in_full or not fit.separation):
            yield pattern
        elif not levels:
            cause = ", since it predicts some rows perfectly" * bool(fit.separation)
            yield f"The data cannot say by how much{cause}."
        return
    telling, name = Telling(pattern), name_text(labels[partner.name]) if partner else ""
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
