"""A fit's helper columns: every search for ties, and the choice among those that it finds."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.errors import LogitError
from logit_xl.fitting.published import NO_DATA
from logit_xl.fitting.record import Fit
from logit_xl.scenarios.tie_curves import CURVES, CurveSearch
from logit_xl.scenarios.tie_groups import find_dummy_sets, find_products, find_totals
from logit_xl.scenarios.tie_steps import find_steps
from logit_xl.scenarios.ties import Source, Tie
from logit_xl.terms.specification import Variable

_MOST_LEVELS = 12
_MOST_OUTSIDERS = 20
_PREFERENCE = (*CURVES, "product", "gated", "sum", "bands", "curve")


@dataclass(frozen=True, eq=False)
class Helpers:
    ties: tuple[Tie, ...]  # a helper's tie comes after the ties of its sources
    values: Mapping[str, Floats]  # of the predictors, and of any other column that a helper was built from

    def others_in_set(self, name: str) -> list[Tie]:
        """The ties that turn other dummies off when this one is on."""
        return [t for t in self.ties if t.shape == "exclusive" and t.certain and t.sources[0].name == name]

    def related(self, name: str) -> set[str]:
        names = {name}
        for _ in self.ties:
            for tie in self.ties:
                tied = {tie.helper, *(source.name for source in tie.sources)}
                names |= tied if tied & names else set()
        return names

    def derived(self, name: str) -> bool:
        """Whether this column is made from others, so that they are the ones to vary."""
        return any(tie.helper == name and tie.certain and not tie.is_step for tie in self.ties)


def _sources(variable: Variable) -> list[Source]:
    """What a helper may be built from: a number column's values, and a small category's dummies."""
    is_number, levels = variable.column.levels is None, variable.levels or ()
    if len(levels) > _MOST_LEVELS or (is_number and len(levels) <= 2):
        levels = ()
    elif len(levels) == 2:  # one dummy says it all
        levels = levels[1:]
    dummies = [Source(variable.name, level) for level in levels]
    return [Source(variable.name), *dummies] if is_number else dummies


def _outsiders(fit: Fit) -> list[Variable]:
    """Two-valued columns outside the model: `age*male` needs `male`, whether or not that is a predictor."""
    found, table = [], fit.sample.table
    for name in [name for name in table.names if name not in fit.specification.variables][:_MOST_OUTSIDERS]:
        try:
            if len(table.raw(name).texts) <= 10 and (variable := Variable(fit.sample.used(name))).two_valued:
                found.append(variable)
        except LogitError:
            continue  # a column that the model does not use may hold anything
    return found


def _without_cycles(ties: list[Tie], order: list[str], predictors: Container[str]) -> list[Tie]:
    """One tie for each helper. Where two columns explain each other, the later one is the helper."""

    def rank(tie: Tie) -> tuple[object, ...]:
        """The lowest is chosen first."""
        names = {tie.helper, *(source.name for source in tie.sources)}
        least_miss = min(t.miss for t in ties if t is tie or (t.shape == "product" and t.helper in names))
        place = max(order.index(source.name) for source in tie.sources)
        outside = any(source.name not in predictors for source in tie.sources)
        rough = tie.miss > 10 * least_miss + 1e-9  # beside a product that ties these columns more exactly
        backwards = place > order.index(tie.helper)
        return rough, not tie.certain, tie.is_step, outside, backwards, _PREFERENCE.index(tie.shape), place

    chosen: dict[str, Tie] = {}

    def ancestors(tie: Tie) -> set[str]:
        names = {source.name for source in tie.sources}
        return names.union(*(ancestors(chosen[name]) for name in names if name in chosen))

    for tie in sorted(ties, key=rank):
        if tie.helper not in chosen and tie.helper not in ancestors(tie):
            chosen[tie.helper] = tie
    return sorted(chosen.values(), key=lambda tie: len(ancestors(tie)))


def _curves(fit: Fit, others: list[Variable], values: Mapping[str, Floats]) -> list[Tie]:
    predictors = fit.specification.variables.values()
    search = CurveSearch([v.name for v in predictors if v.column.levels is None or v.two_valued], values)
    sources = [source for variable in predictors for source in _sources(variable)]
    for shape in CURVES:
        search.look_for(shape, ((source,) for source in sources if source.level is None or shape == "copy"))
    search.look_for("product", (pair for pair in combinations(sources, 2) if pair[0].name != pair[1].name))
    search.look_for("product", product(sources, [Source(other.name) for other in others]))
    return search.ties


def _has_plain_direction(tie: Tie, order: list[str], values: Mapping[str, Floats]) -> bool:
    """If income = size × income per head, which was built from which? Its name or place may tell."""
    return (
        tie.shape != "product"
        or any(not source.of(values).all() for source in tie.sources)
        or all(order.index(source.name) < order.index(tie.helper) for source in tie.sources)
        or all(source.name.casefold()[:3] in tie.helper.casefold() for source in tie.sources)
    )


@np.errstate(all="ignore")  # logs and roots are tried on columns that have none
def _find(fit: Fit) -> Helpers:
    variables, table = fit.specification.variables, fit.sample.table
    if table is NO_DATA or len(variables) < 2:
        return Helpers((), fit.specification.values)
    predictors, others = list(variables.values()), _outsiders(fit)
    values = {variable.name: variable.column.values for variable in (*others, *predictors)}
    order = [*(other.name for other in others), *(name for name in table.names if name in variables)]
    ties = [
        tie if _has_plain_direction(tie, order, values) else replace(tie, certain=False)
        for tie in _curves(fit, others, values)
    ]
    paired = {frozenset((tie.helper, source.name)) for tie in ties for source in tie.sources}
    ties += find_products(predictors, {tie.helper for tie in ties if tie.certain})
    ties += find_steps(predictors, paired, fit.sample.counts)
    if fit.redundant:
        ties += find_totals(predictors)
    ties = _without_cycles(ties, order, variables)
    made = {tie.helper for tie in ties if tie.certain}
    dummies = find_dummy_sets(
        [variable for variable in predictors if variable.name not in made], fit.sample.counts
    )
    needed = {source.name for tie in ties for source in tie.sources} | set(variables)
    return Helpers((*dummies, *ties), {name: column for name, column in values.items() if name in needed})


def helpers_of(fit: Fit) -> Helpers:
    return fit.remember("helpers", lambda: _find(fit))
