"""All that is to be said of one predictor: its pattern, its groups, its bend, and the outcome as observed."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from logit_xl.arrays import Mask
from logit_xl.errors import LogitError
from logit_xl.estimands.bends import Bend, bends_of
from logit_xl.estimands.defaults import compared_levels
from logit_xl.estimands.drivers import Driver, drivers_of, joint_test
from logit_xl.estimands.observed import cut_between
from logit_xl.estimands.people import FEWEST, people_of
from logit_xl.estimands.shapes import Audience, Pattern, Shape, between, pattern_of, widest
from logit_xl.fitting.models import Fit, once_for_all_levels
from logit_xl.language.conditions import Comparison, Condition
from logit_xl.terms.specification import Variable

_FEWEST_CASES = 20  # in a group that is named
_MOST_GROUPS = 40


class Subgroup(NamedTuple):
    rows: Comparison
    members: Mask
    pattern: Pattern


@dataclass(frozen=True, eq=False)
class Finding:
    driver: Driver
    pattern: Pattern | str  # or the message that refuses it
    bend: Bend | None
    partner: Variable | None  # with which it most clearly interacts
    subgroups: list[Subgroup]  # of the partner, in its order


def _partner(fit: Fit, driver: Driver) -> Variable | None:
    others = (one for one in drivers_of(fit) if one.variable is not driver.variable)
    shared = {one.variable: one.regressors & driver.regressors for one in others}
    p_values = {other: joint_test(fit, both).p for other, both in shared.items() if both.any()}
    clear = [other for other, p in p_values.items() if p < 1 - fit.options.level]
    return min(clear, key=p_values.__getitem__, default=None)


def _groups_of(fit: Fit, partner: Variable, audience: Audience) -> dict[Comparison, Mask]:
    """The partner's larger levels, or its two sides."""
    name, label, values = partner.name, partner.column.label, partner.column.values
    if levels := sorted(compared_levels(partner)):
        groups = {Comparison(name, "=", label(level)): values == level for level in levels}
    else:
        cut = cut_between(partner, *audience.compared(partner))
        groups = {
            Comparison(name, "<", label(cut)): values < cut,
            Comparison(name, ">=", label(cut)): values >= cut,
        }
    people = people_of(fit.sample, fit.options)
    sizes = {
        group: fit.sample.counts[rows].sum()
        for group, rows in groups.items()
        if audience.sees_rows or people.among(rows) >= FEWEST
    }
    largest = sorted(sizes, key=lambda group: -sizes[group])[:_MOST_GROUPS]
    return {one: rows for one, rows in groups.items() if one in largest and sizes[one] >= _FEWEST_CASES}


def _subgroups(fit: Fit, pattern: Pattern, partner: Variable, audience: Audience) -> list[Subgroup]:
    """The pattern's two values, compared within each group that can answer."""

    def within(model: Fit, rows: Comparison) -> Pattern:
        return between(model, pattern.variable, pattern.values, Condition(((rows,),)))

    groups, found = _groups_of(fit, partner, audience), []
    try:
        # Effects that cancel overall may have chosen any level of an unordered outcome.
        first = widest(fit, lambda model: within(model, next(iter(groups)))) if groups else ""
    except LogitError:
        return []
    for rows, members in groups.items():
        try:
            found.append(
                Subgroup(rows, members, within(pattern.fit if isinstance(first, str) else first.fit, rows))
            )
        except LogitError:
            continue
    return found if len(found) > 1 else []


@once_for_all_levels
@np.errstate(all="ignore")
def finding_of(fit: Fit, driver: Driver, audience: Audience) -> Finding:
    pattern, partner = pattern_of(fit, driver.variable, driver.regressors, audience), _partner(fit, driver)
    subgroups = []
    if partner and isinstance(pattern, Pattern) and pattern.shape is Shape.TWO and not fit.options.matched:
        subgroups = _subgroups(fit, pattern, partner, audience)
    return Finding(driver, pattern, bends_of(fit, audience).get(driver.variable.name), partner, subgroups)


def ranked(fit: Fit, audience: Audience) -> dict[Driver, float]:
    """The drivers with their shares, greatest first. Where the data bend, the shares allow for the curves."""
    curved = [fit, *(bend.curve.fit for bend in bends_of(fit, audience).values())][-1]
    drivers = {one.variable.name: one for one in drivers_of(fit)}
    return {drivers[one.variable.name]: one.share for one in drivers_of(curved)}
