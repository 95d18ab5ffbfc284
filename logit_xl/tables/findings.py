"""One predictor's finding in sentences, which stay good English round any header or level."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from logit_xl.errors import listed
from logit_xl.estimands.defaults import compared_levels, outcomes_to_compare
from logit_xl.estimands.findings import Finding, Subgroup
from logit_xl.estimands.imputed import effect_in_complete_rows
from logit_xl.estimands.observed import confounder_of, observed_at
from logit_xl.estimands.shapes import Pattern, Shape
from logit_xl.fitting.models import Fit
from logit_xl.scenarios.scenario import at_level, group_of
from logit_xl.tables.caveats import scenario_note, uneven_terms
from logit_xl.tables.helper_notes import following_note
from logit_xl.tables.patterns import Telling, is_clear, subject_of
from logit_xl.tables.prose import (
    name_text,
    rounding_for,
    value_text,
)
from logit_xl.terms.specification import Variable

_LISTED_GROUPS = 3


def _near(variable: Variable, rates: list[str], cuts: list[float]) -> str:
    """The observed figures in a number's ranges."""
    first, *_, last = rates
    below = variable.column.values[variable.column.values < cuts[0]]
    low = f"under {value_text(variable, cuts[0])}" if np.ptp(below) else value_text(variable, below[0])
    if len(cuts) == 1:
        return f"{first} where it is {low}, and {last} elsewhere"
    high = value_text(variable, cuts[1])
    return f"{first} where it is {low}, {rates[1]} from there to under {high}, and {last} from {high} up"


def _with_observed(fit: Fit, telling: Telling, labels: dict[str, str]) -> Iterator[str]:
    """The pattern with the observed rates at its values, and why those point the other way if they do."""
    pattern, variable, show = telling.pattern, telling.pattern.variable, telling.rounding.average
    # A bend's own model may be of an imputed copy, whose values were not all observed.
    fit = next(one for one in outcomes_to_compare(fit) if one.asked == pattern.fit.asked)
    rates, fitted, cuts = observed_at(
        fit, variable, pattern.steep or [pattern.values[place] for place in telling.named]
    )
    shown = list(map(show, rates)) if np.isfinite(rates).all() else []
    is_same = shown == list(map(telling.height, telling.named))
    if pattern.shape is Shape.LEVELS and not is_same:
        yield str(replace(telling, beside=shown))
    else:
        yield str(telling)
        if is_same:
            yield "The observed figures are the same." * (len(labels) > 1)
        elif shown:
            yield f"As observed: {_near(variable, shown, cuts) if cuts else listed(shown)}."
    if pattern.shape is Shape.LEVELS or is_clear(pattern.gap):
        start, end = map(telling.named.index, (pattern.start, pattern.end))
        if (rates[end] - rates[start]) * pattern.swing < 0 and show(rates[start]) != show(rates[end]):
            cause = "and nothing in the model explains why"
            if (fitted[end] - fitted[start]) * pattern.swing < 0:
                other = confounder_of(fit, variable, pattern.steep or pattern.ends)
                others = f"{name_text(labels[other.name])} above all" if other else "the other predictors"
                cause = f"as those rows also differ in {others}"
            yield f"The raw figures point the other way, {cause}."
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


def _rows_in(group: Subgroup, partner: Variable) -> str:
    operator, value = group.rows.operator, group.rows.value
    shown = value_text(partner, partner.column.value_of(value))
    return {"=": shown, "<": f"under {shown}", ">=": f"{shown} or more"}[operator]


def _by_group(groups: list[Subgroup], partner: Variable, name: str, sees_rows: bool) -> str:
    """The two averages in each of a few groups, or in the two that differ most."""
    rest = f" Those are the extremes of the {len(groups)} groups compared." * (len(groups) > _LISTED_GROUPS)
    if rest:
        groups = [pick(groups, key=lambda one: one.pattern.swing) for pick in (max, min)]
    telling, sentences = Telling(groups[0].pattern), list[str]()
    show = rounding_for(telling.pattern.fit, (x for group in groups for x in group.pattern.heights)).average
    for group in groups:
        pattern, joint = group.pattern, "with" if telling.pattern.variable.is_category else "at"
        figures = list(map(show, pattern.heights))
        rates = observed_at(
            pattern.fit, pattern.variable, pattern.steep or pattern.values, group.members
        ).rates
        is_shown = sees_rows and np.isfinite(rates).all() and list(map(show, rates)) != figures
        observed = f" (observed: {listed(map(show, rates))})" if is_shown else ""
        if sentences:
            sentences.append(
                f"Where it is {_rows_in(group, partner)}: {' against '.join(figures)}{observed}."
            )
        else:
            told = " against ".join(f"{figures[k]} {joint} {telling.value(k)}" for k in range(2))
            start = f"Where {name} is {_rows_in(group, partner)}, {subject_of(pattern.fit)}"
            sentences.append(f"{start} would be {told}{observed}.")
    return " ".join(sentences) + rest


def _refusal(fit: Fit, variable: Variable, message: str, sees_rows: bool, in_full: bool) -> Iterator[str]:
    levels = compared_levels(variable) if sees_rows and fit.separation and not fit.sample.levels else []
    yield from _beyond_the_model(fit, variable, levels)
    if sees_rows and (in_full or not fit.separation):
        yield message
    elif not levels:
        cause = ", since it predicts some rows perfectly" * bool(fit.separation)
        yield f"The data cannot say by how much{cause}."


def _about_pattern(
    fit: Fit, finding: Finding, pattern: Pattern, labels: dict[str, str], sees_rows: bool
) -> Iterator[str]:
    """The pattern overall, unless its groups go opposite ways, and then in those groups."""
    partner, groups = finding.partner, [] if finding.bend else finding.subgroups
    if not groups or len({one.pattern.swing > 0 for one in groups if is_clear(one.pattern.gap)}) < 2:
        has_observed = sees_rows and pattern.shape is not Shape.WAVE and not fit.options.matched
        yield from _with_observed(fit, Telling(pattern), labels) if has_observed else [str(Telling(pattern))]
        yield _too_small(pattern)
    if partner:
        name = name_text(labels[partner.name])
        yield f"The link depends on {name}."
        yield _by_group(groups, partner, name, sees_rows) if groups else ""
    if fit.options.family == "ordinal" and any(
        atom.column == pattern.variable.name for term in uneven_terms(fit) for atom in term
    ):
        yield (
            "The model fits this one badly along the scale"
            + ", so go by the observed figures" * sees_rows
            + "."
        )


def _asides(fit: Fit, pattern: Pattern, sees_rows: bool, in_full: bool) -> Iterator[str]:
    if in_full and (plain := effect_in_complete_rows(pattern.fit, pattern.variable, pattern.ends, None)):
        way = "" if plain.value * pattern.swing >= 0 else ", the other way"
        gap = Telling(pattern).rounding.gap(0, abs(plain.value))
        yield f"The complete rows alone give a gap of {gap}{way}."
    arms, group = [at_level(fit, pattern.variable, value) for value in pattern.ends], group_of(fit, None)
    yield following_note(fit, arms, group, sees_rows)
    if doubt := scenario_note(fit, arms, group):
        yield f"This {doubt}."


def finding_text(fit: Fit, finding: Finding, labels: dict[str, str], sees_rows: bool, in_full: bool) -> str:
    """The finding, without its predictor's name. `labels` has a short one for each predictor."""
    driver, bend = finding.driver, finding.bend
    if isinstance(pattern := bend.curve if bend else finding.pattern, str):
        return " ".join(_refusal(fit, driver.variable, pattern, sees_rows, in_full))
    sentences = list(_about_pattern(fit, finding, pattern, labels, sees_rows))
    if bend:
        offer = f" For the curve, use the model {fit.formula.with_wrapped([bend.atom])}."
        sentences.append(f"The model's straight line misses that bend.{offer}" * in_full)
    else:
        sentences += () if fit.options.matched else _asides(fit, pattern, sees_rows, in_full)
        if driver.test.p >= 0 and not driver.is_clear and (finding.subgroups or not pattern.gap):
            sentences.append("The differences may be chance.")
        if driver.is_among_many:
            sentences.append(f"Among {len(labels)} predictors, a link this weak could be a fluke.")
    return " ".join(filter(None, sentences))
