"""What is learned once from the observed cells, whatever the seed: the specification and helper columns."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from graphlib import CycleError, TopologicalSorter

import numpy as np

from logit_xl.arrays import Floats, Mask
from logit_xl.cells.columns import Column
from logit_xl.derived.dummies import Exclusion
from logit_xl.derived.helpers import Helpers
from logit_xl.derived.rules import Rule, Unknown
from logit_xl.derived.search import helpers_in
from logit_xl.errors import LogitError, Question
from logit_xl.language.model import ModelFormula
from logit_xl.language.options import Options
from logit_xl.terms.sample import Sample
from logit_xl.terms.specification import ModelFrame, Variable, build, learn

_ENOUGH_ROWS = 300  # complete ones, to show every helper column
_FEWEST_ROWS = 10


def _rows_of(sample: Sample, kept: Mask) -> Sample:
    return replace(sample, rows=sample.rows[kept], counts=sample.counts[kept])


def with_values(variable: Variable, values: Floats, counts: Floats) -> Variable:
    return replace(variable, column=replace(variable.column, values=values), counts=counts)


def with_columns(sample: Sample, filled: Mapping[str, Floats]) -> Sample:
    """The sample with these values in its rows. It shares every other column that it has read."""
    used = {name: replace(sample.used(name), values=values) for name, values in filled.items()}

    def column(name: str) -> Column:
        whole = sample.column(name)
        if name not in filled:
            return whole
        values = whole.values.copy()
        values[sample.rows] = filled[name]
        return replace(whole, values=values)

    copy = replace(sample, column=cache(column))
    copy._used.update(sample._used | used)
    return copy


def observed_frame(
    formula: ModelFormula, sample: Sample, options: Options, blanks: Mapping[str, Mask]
) -> ModelFrame:
    """A frame with NaN for its blanks. A column's levels and knots come from its observed values alone."""
    # With the value above in each blank, the model as a whole meets its usual checks and questions.
    above = {name: np.maximum(np.cumsum(~blank) - 1, 0) for name, blank in blanks.items()}
    padded = {name: sample.used(name).values[~blanks[name]][rows] for name, rows in above.items()}
    variables = dict(learn(formula, with_columns(sample, padded), options).variables)
    for name, blank in blanks.items():
        own = dict.fromkeys((atom,) for term in formula.terms for atom in term if atom.column == name)
        try:
            alone = learn(replace(formula, terms=tuple(own)), _rows_of(sample, ~blank), options)
        except Question as question:  # its choices would edit a model of this column alone
            raise LogitError(question.cause, " Leave it out, or pool its rare levels.", column=name) from None
        variables[name] = alone.variables[name]
    specification = build(formula.terms, variables, sample).specification
    for name, blank in blanks.items():
        values = np.full(len(sample), np.nan)
        values[~blank] = variables[name].column.values
        variables[name] = with_values(variables[name], values, sample.counts)
    return ModelFrame(specification, sample, variables)


def _searches(frame: ModelFrame) -> Iterator[tuple[Mask, Helpers]]:
    """The helpers in the complete rows. If those are few, first in the rows that have each column."""
    seen = {name: ~np.isnan(values) for name, values in frame.values.items()}
    choices = [complete := np.all(list(seen.values()), axis=0)]
    if complete.sum() < min(_ENOUGH_ROWS, len(complete) / 2):  # a helper is blank wherever a source is
        choices = sorted({rows.tobytes(): rows for rows in (*seen.values(), complete)}.values(), key=np.sum)
    for rows in (rows for rows in reversed(choices) if rows.sum() >= _FEWEST_ROWS):
        sample = _rows_of(frame.sample, rows)
        variables = {
            name: with_values(one, values, sample.counts)
            for name, one in frame.variables.items()
            if np.ptp(values := one.column.values[rows]) > 0  # not so with a blank
        }
        yield rows, helpers_in(ModelFrame(frame.specification, sample, variables))


@np.errstate(all="ignore")
def misses(rule: Rule, values: Mapping[str, Floats]) -> Floats:
    """How far each row is from a rule, in SDs of the helper. Zero where that is not known."""
    helper = values[rule.helper]
    is_known = ~np.isnan([values[name] for name in rule.names]).any(axis=0)
    return np.nan_to_num(np.abs(rule.values(values) - helper) / np.nanstd(helper), posinf=0) * is_known


def breaks(rule: Rule, values: Mapping[str, Floats], usual: Floats) -> Mask:
    """The rows that miss a rule by far more than the `usual` misses, which rounding explains."""
    return misses(rule, values) > 5 * usual.max(initial=0) + 1e-6


def _in_order(rules: Collection[Rule]) -> list[Rule]:
    """The rules, each after those of its sources."""
    graph: TopologicalSorter[str] = TopologicalSorter()
    for rule in rules:
        graph.add(rule.helper, *rule.names)
    order = list(graph.static_order())
    return sorted(rules, key=lambda rule: order.index(rule.helper))


def observed_helpers(frame: ModelFrame) -> Helpers:
    """The rules and exclusions that complete rows show, and no other row's observed cells contradict."""
    values = frame.values
    rules: list[Rule] = []
    exclusions: dict[Exclusion, Exclusion] = {}
    for rows, found in _searches(frame):
        values |= {name: frame.sample.used(name).values for name in found.values if name not in values}
        explained = {rule.helper for rule in rules}
        for rule in (rule for rule in found.rules if rule.helper not in explained):
            if isinstance(rule, Unknown) or not breaks(rule, values, misses(rule, values)[rows]).any():
                with suppress(CycleError):  # an earlier search had it the other way round
                    rules = _in_order([*rules, rule])
        for one in found.exclusions:
            if not (np.abs(values[one.sibling][values[one.flag] == one.on] - one.off) > 0).any():
                exclusions.setdefault(replace(one, certain=True), one)
    return Helpers(values, tuple(rules), tuple(exclusions.values()), frame.sample.counts)
