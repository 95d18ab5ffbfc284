"""Which predictors a model lets interact, whether by its terms or by helper columns such as a product."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, combinations, product
from math import prod
from typing import NamedTuple

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.derived.arithmetic import WeightedSum
from logit_xl.derived.helpers import Helpers
from logit_xl.derived.rules import Feature
from logit_xl.derived.search import helpers_of
from logit_xl.fitting.models import Model
from logit_xl.scenarios.scenario import Group, Scenario, changed_values, group_of
from logit_xl.terms.pieces import Piece, Regressor


class _Factor(NamedTuple):
    """One of the things that a regressor multiplies together."""

    name: str
    part: Piece | Feature

    def of(self, columns: Mapping[str, Floats]) -> Floats:
        return self.part.of(columns[self.name]) if isinstance(self.part, Piece) else self.part.of(columns)


def _factors(helpers: Helpers, regressor: Regressor) -> list[_Factor]:
    """A regressor's pieces. A helper that joins several columns, other than by adding, stands for those."""
    joining = (rule for rule in helpers.rules if len(rule.names) > 1 and not isinstance(rule, WeightedSum))
    sources = {rule.helper: rule.sources for rule in joining if rule.certain}

    def opened(factor: _Factor) -> Iterator[_Factor]:
        if factor.name not in sources:
            yield factor
        for source in sources.get(factor.name, ()):
            yield from opened(_Factor(source.name, source))

    return [one for piece in regressor.pieces for one in opened(_Factor(piece.variable, piece))]


def _lineage(helpers: Helpers, name: str) -> set[str]:
    """A column, and all that it is made from."""
    rules = (rule for rule in helpers.rules if rule.helper == name and rule.certain)
    return {name}.union(*(_lineage(helpers, source) for rule in rules for source in rule.names))


def interacting_pairs(fit: Model) -> list[tuple[str, str]]:
    """Each two columns that interact, in the model's order. A derived column gives way to its sources."""
    helpers, pairs = helpers_of(fit), dict[frozenset[str], tuple[str, str]]()

    for regressor in fit.specification.regressors:
        names = [helpers.sources(factor.name) for factor in _factors(helpers, regressor)]
        for first, second in chain.from_iterable(product(*two) for two in combinations(names, 2)):
            if first != second:
                pairs.setdefault(frozenset((first, second)), (first, second))
    return list(pairs.values())


def moved_columns(fit: Model, start: Scenario, end: Scenario) -> set[str]:
    """The columns that either scenario changes, with those that follow."""
    return {name for one in (start, end) for name in changed_values(fit, one, group_of(fit, None))}


class Modification(NamedTuple):
    """How a model lets a comparison differ between groups."""

    means: list[Floats]  # each group's mean of each function of its column that alters the comparison
    regressors: tuple[int, ...]  # all that join the two; none if some stand in for a missing main effect


def _lacks_main_effects(fit: Model, regressor: Regressor) -> bool:
    """Whether it stands in for a simpler term, as `age:sex` does where there is no `age`."""
    helpers = helpers_of(fit)
    every = (_factors(helpers, one) for one in fit.specification.regressors)
    alone = {factors[0].name for factors in every if len(factors) == 1}
    levels = (piece for piece in regressor.pieces if piece.kind == "level")
    has_reference = any(piece.level == fit.variables[piece.variable].reference for piece in levels)
    return has_reference or any(factor.name not in alone for factor in _factors(helpers, regressor))


def modification(
    fit: Model, start: Scenario, end: Scenario, by: str, groups: Sequence[Group]
) -> Modification | None:
    """The interaction of this comparison with the groups of `by`, if the model has one."""
    helpers, everyone, regressors = helpers_of(fit), group_of(fit, None), fit.specification.regressors
    before, after = ({**everyone.values, **changed_values(fit, one, everyone)} for one in (start, end))
    moved, kin = moved_columns(fit, start, end), _lineage(helpers, by)

    def tells_groups_apart(factor: _Factor) -> bool:
        """Whether it is made from `by`, or fixed by it, as hand-made dummies are by their category."""
        if factor.name in moved:
            return False
        is_fixed = not any(np.ptp(group.values[factor.name]) for group in groups)
        return is_fixed or bool(kin & _lineage(helpers, factor.name))

    means: dict[tuple[_Factor, ...], Floats] = {}
    joining = []
    for j, regressor in enumerate(regressors):
        factors = _factors(helpers, regressor)
        if any(one.name in moved for one in factors) and (own := tuple(filter(tells_groups_apart, factors))):
            joining.append(j)
            if own not in means and np.any(regressor.of(after) != regressor.of(before)):
                each = (prod(factor.of(group.values) for factor in own) @ group.shares for group in groups)
                means[own] = np.fromiter(each, float)
    if not means:
        return None
    is_whole = not any(_lacks_main_effects(fit, regressors[j]) for j in joining)
    return Modification(list(means.values()), tuple(joining) * is_whole)
