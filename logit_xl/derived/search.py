"""Runs every search for helper columns, and chooses one rule for each helper. No header has a say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from logit_xl.arrays import Floats, has_two_values
from logit_xl.derived.arithmetic import Interaction
from logit_xl.derived.dummies import Flags
from logit_xl.derived.find_bands import find_bands, find_groupings
from logit_xl.derived.find_criteria import find_criteria
from logit_xl.derived.find_curves import find_curves
from logit_xl.derived.find_gates import find_gated_curves, find_gates
from logit_xl.derived.find_products import find_extremes, find_products
from logit_xl.derived.find_sums import find_sums
from logit_xl.derived.find_thresholds import find_threshold
from logit_xl.derived.find_trees import find_tree
from logit_xl.derived.helpers import Helpers
from logit_xl.derived.predictors import Predictors
from logit_xl.derived.rules import Rule, Unknown
from logit_xl.derived.steps import Criteria
from logit_xl.errors import LogitError
from logit_xl.fitting.models import Model, once_for_all_levels
from logit_xl.terms.specification import ModelFrame

_MOST_OUTSIDERS = 20


def _ancestors(rule: Rule, chosen: Mapping[str, Rule]) -> set[str]:
    found: set[str] = set()
    waiting = list(rule.names)
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += chosen[name].names if name in chosen else ()
    return found


def _choose(rules: Sequence[Rule], predictors: Predictors) -> dict[str, Rule]:
    """One rule for each helper, with no cycle. Where columns explain each other, the last is the helper."""
    kinds = list(dict.fromkeys(map(type, rules)))  # the searches run from the simplest
    places = {name: predictors.order.index(name) for name in predictors.variables}
    products = [rule for rule in rules if isinstance(rule, Interaction)]

    def rank(rule: Rule) -> tuple[object, ...]:
        """The rule's place in the order of preference, lowest first."""
        misses = [other.miss for other in products if other.helper in (rule.helper, *rule.names)]
        last = max(places.get(name, -1) for name in rule.names)
        return (
            rule.miss > 10 * min(misses, default=np.inf) + 1e-9,  # a product links them more exactly
            not rule.certain,
            isinstance(rule, Unknown),
            rule.jumps,
            isinstance(rule, Criteria) and rule.has_negation,  # "a or b" is made, more often than a or b is
            not places.keys() >= set(rule.names),
            last > places[rule.helper],
            kinds.index(type(rule)),
            last,
        )

    chosen: dict[str, Rule] = {}
    for rule in sorted(rules, key=rank):
        if rule.helper not in chosen and rule.helper not in _ancestors(rule, chosen):
            chosen[rule.helper] = rule
    return chosen


def _with_direction(rule: Rule, predictors: Predictors, columns: Mapping[str, Floats]) -> Rule:
    """The rule, in doubt if it could run backwards, as income = size × income per head could."""
    pairs = permutations(rule.inputs(columns)) if isinstance(rule, Interaction) else ()
    is_reversible = any(
        divisor.all() and (other.all() or not has_two_values(other)) for divisor, other in pairs
    )
    is_plain = not is_reversible or predictors.are_before(rule.names, rule.helper)
    return rule if is_plain else replace(rule, certain=False)


def _candidates(predictors: Predictors, chosen: Mapping[str, Rule], never: set[str]) -> dict[str, list[str]]:
    """Each column that has no certain rule yet, with the others that are not made from it."""
    names, made_from = predictors.variables, {name: _ancestors(rule, chosen) for name, rule in chosen.items()}
    return {
        helper: [name for name in names if name != helper and helper not in made_from.get(name, ())]
        for helper in names
        if helper not in never and not (helper in chosen and chosen[helper].certain)
    }


@np.errstate(all="ignore")  # logs and roots are tried on columns that have none
def _find_helpers(predictors: Predictors, outsiders: Mapping[str, Floats]) -> Helpers:
    """The rules and exclusions among the predictors. `outsiders` are flags that the model does not use."""
    columns = {**outsiders, **predictors.columns}
    rules = [_with_direction(rule, predictors, columns) for rule in find_curves(predictors, outsiders)]
    explained = {frozenset((rule.helper, name)) for rule in rules for name in rule.names}
    rules += find_products(predictors, {rule.helper for rule in rules if rule.certain})
    rules += [*find_extremes(predictors), *find_bands(predictors, explained), *find_groupings(predictors)]
    chosen = _choose(rules, predictors)
    gated = {rule.helper: rule for rule in find_gated_curves(predictors, chosen)}
    # A flag seems to be a band of a column that it switches off, which has the link backwards.
    rules = [*(rule for rule in rules if not (rule.settable and rule.names[0] in gated)), *gated.values()]
    chosen = _choose(rules, predictors)

    flags = Flags(list(predictors.variables.values()), predictors.counts)
    # The others of a complete set determine each dummy, and none of them is a helper for that.
    complete = flags.in_complete_sets([name for name in predictors.variables if name not in chosen])
    sums = find_sums(predictors, _candidates(predictors, chosen, complete))
    rules += [rule for rule in sums if not flags.is_remainder(rule.helper, rule.names)]
    chosen = _choose(rules, predictors)
    for find in (find_criteria, find_threshold, find_tree):
        for helper, names in _candidates(predictors, chosen, complete).items():
            rule = find(helper, names, predictors)
            if rule and (isinstance(rule, Criteria) or not flags.is_remainder(helper, rule.names)):
                rules.append(rule)
        chosen = _choose(rules, predictors)

    needed = {name for rule in chosen.values() for name in rule.names} | set(predictors.variables)
    gates = list(find_gates(predictors, chosen))
    chosen |= {gate.helper: gate for gate in gates}
    kept = [*gates, *(rule for rule in chosen.values() if rule not in gates)]
    helpers = Helpers(
        {name: column for name, column in columns.items() if name in needed},
        tuple(sorted(kept, key=lambda rule: len(_ancestors(rule, chosen)))),
        counts=predictors.counts,
    )
    free = [name for name in predictors.variables if not helpers.derived(name)]
    return replace(helpers, exclusions=tuple(flags.exclusions(free)))


def _outsiders(frame: ModelFrame) -> dict[str, Floats]:
    """Two-valued columns outside the model: `age*male` needs `male`, whether or not that is a predictor."""
    found, table = {}, frame.sample.table
    for name in [name for name in table.names if name not in frame.variables][:_MOST_OUTSIDERS]:
        try:
            if len(table.raw(name).texts) <= 10 and has_two_values(values := frame.sample.used(name).values):
                found[name] = values
        except LogitError:
            continue  # a column that the model does not use may hold anything
    return found


@dataclass(frozen=True, eq=False)
class FrameWithHelpers(ModelFrame):
    """Rows whose helper columns are known already, as an imputed copy's are."""

    helpers: Helpers


def helpers_in(frame: ModelFrame) -> Helpers:
    """The helper columns that a frame's rows show."""
    if isinstance(frame, FrameWithHelpers):
        return frame.helpers
    if len(frame.variables) < 2:
        return Helpers(frame.values)
    sample = frame.sample
    return _find_helpers(Predictors(frame.variables, sample.counts, sample.table.names), _outsiders(frame))


@once_for_all_levels
def helpers_of(fit: Model) -> Helpers:
    """A model's helper columns, which are searched for once."""
    return helpers_in(fit.frame) if fit.has_rows else Helpers(fit.frame.values)
