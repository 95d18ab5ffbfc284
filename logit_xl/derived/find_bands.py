"""Finds helpers that one other column determines: bands, groups of levels, and curves of no known shape.

A figure that belongs to a group, such as each year's jobless rate, is no helper of the number `year`: it
neither keeps its value from one year to the next nor moves smoothly.
"""

import math
from collections.abc import Container, Iterator

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.derived.chance import CERTAIN, DOUBTFUL, log_orders
from logit_xl.derived.predictors import MOST_LEVELS, Predictors, is_measured, representative, rounding, spread
from logit_xl.derived.rules import Feature, Rule, Unknown
from logit_xl.derived.steps import Bands, Cut, Grouping
from logit_xl.terms.specification import Variable

_MOST_BANDS = 20
_NARROWEST_BAND = 1.5  # distinct values of the source in a band, on average
_FEWEST_CASES = 30
_FEWEST_MOVES = 12  # with more steps than this, it may be a rounded curve
_MOST_TURNS = 2


def graph(helper: Floats, source: Floats) -> tuple[Floats, Floats] | None:
    """The source's distinct values and the helper's value at each, if it has only one."""
    order = np.argsort(source)
    x, h = source[order], helper[order]
    new = np.append(True, np.diff(x) > 1e-12 * np.abs(x[1:]))
    return None if np.diff(h)[~new[1:]].any() else (x[new], h[new])


def cuts_and_levels(x: Floats, h: Floats) -> tuple[tuple[Cut, ...], tuple[float, ...]]:
    """Where a graph steps, and its level before, between and after those places."""
    steps, scale = np.flatnonzero(np.diff(h)), spread(x)
    cuts = tuple(Cut.between(float(x[k]), float(x[k + 1]), scale) for k in steps)
    return cuts, tuple(h[[*steps, -1]].tolist())


def turns(h: Floats) -> int:
    """How often a graph changes between rising and falling."""
    moves = np.sign(np.diff(h))
    return int(np.count_nonzero(np.diff(moves[moves != 0])))


def _is_smooth(x: Floats, h: Floats) -> bool:
    """Whether most points lie on the line between their neighbours. Two series that both rise do not."""
    rises = h[2:] - h[:-2]
    off_line = np.abs(h[:-2] + rises * (x[1:-1] - x[:-2]) / (x[2:] - x[:-2]) - h[1:-1])
    return bool(np.mean(off_line <= 0.05 * np.abs(rises) + 2 * rounding(h)) > 0.6) and turns(h) <= _MOST_TURNS


def _evidence_of_runs(values: Floats, counts: Floats, groups: int, runs: int) -> float:
    """The evidence against the groups of a shuffled column falling into so few runs."""
    return log_orders(values, counts) - math.lgamma(groups + 1) - (runs - groups) * math.log(counts.sum())


def _are_codes(x: Floats) -> bool:
    """Whether some sorted values are whole numbers that lie close together."""
    return bool(not (x % 1).any() and x[-1] - x[0] < 3 * len(x))


def _may_be_chance(x: Floats, h: Floats, groups: int, runs: int) -> bool:
    """Whether these are a few figures, such as the rainfall at four sites, that any grouping might sort.

    The points of a scale or a list of doses were chosen, so there every row counts.
    """
    is_scale = _are_codes(x) or 0 in x or all(float(f"{one:.2g}") == one for one in x[:_MOST_BANDS])
    return not is_scale and _evidence_of_runs(h, np.ones(len(h)), groups, runs) < math.log(100)


def _rule(helper: Variable, source: str, x: Floats, h: Floats, predictors: Predictors) -> Rule | None:
    """The bands or curve that a graph shows. The cases behind a few grouped rows can only raise a doubt."""
    runs, groups, sources = int(np.count_nonzero(np.diff(h))) + 1, len(np.unique(h)), (Feature(source),)
    counts, values = predictors.counts, helper.column.values
    is_banded = runs < len(x) and (runs == 2 or _NARROWEST_BAND * runs < len(x))
    if is_banded and runs <= min(groups + 1, _MOST_BANDS) and not _may_be_chance(x, h, groups, runs):
        by_cases, by_rows = (_evidence_of_runs(values, one, groups, runs) for one in (counts, counts * 0 + 1))
        if by_cases > CERTAIN + 2 * math.log(len(predictors.variables)):
            cuts, levels = cuts_and_levels(x, h)
            certain = bool(by_rows > 2 * CERTAIN and runs < _FEWEST_MOVES)
            return Bands(helper.name, sources, certain, cuts=cuts, levels=levels)
    is_curve = runs > _FEWEST_MOVES and helper.column.levels is None and _is_smooth(x, h)
    return Unknown(helper.name, sources) if is_curve else None


def find_bands(predictors: Predictors, explained: Container[frozenset[str]]) -> Iterator[Rule]:
    """Bands and unknown curves of a number, apart from the pairs of columns that are already `explained`."""
    if predictors.counts.sum() < _FEWEST_CASES:
        return
    variables = list(predictors.variables.values())
    glance = np.array(list(representative(predictors.columns, 60).values()))
    for source, seen in zip(variables, glance, strict=True):
        if not is_measured(source):
            continue
        rough = np.argsort(seen)
        moves = np.sign(np.diff(glance[:, rough]))
        is_orderly = np.count_nonzero(moves[:, 1:] * moves[:, :-1] < 0, axis=1) <= _MOST_BANDS // 4
        for k in np.flatnonzero(is_orderly & ~moves[:, np.diff(seen[rough]) == 0].any(axis=1)).tolist():
            helper, runs = variables[k], np.count_nonzero(moves[k])
            plausible = runs < len(np.unique(glance[k])) + 1 or turns(glance[k, rough]) <= _MOST_TURNS
            is_new = helper is not source and frozenset((helper.name, source.name)) not in explained
            if not (is_new and runs and plausible):
                continue
            points = graph(helper.column.values, source.column.values)
            if points and (rule := _rule(helper, source.name, *points, predictors)):
                yield rule


def _evidence_of_grouping(helper: Floats, source: Floats) -> float:
    """The evidence against the rows of every level agreeing by chance: -Σ over levels of log Σ shareⁿ."""
    shares = np.unique(helper, return_counts=True)[1] / len(helper)
    sizes = np.unique(source, return_counts=True)[1]
    return float(-np.logaddexp.reduce(np.outer(sizes, np.log(shares)), axis=1).sum())


def find_groupings(predictors: Predictors) -> Iterator[Rule]:
    """Any column that a category fixes, and a category or flag that groups the codes in a number column."""
    sample = predictors.sample
    for name, source in predictors.variables.items():
        codes = predictors.distinct[name]
        is_coded = source.levels is None and 2 < len(codes) <= MOST_LEVELS and _are_codes(codes)
        if len(codes) < 2 or not (source.levels or is_coded):
            continue
        _, first, places = np.unique(sample[name], return_index=True, return_inverse=True)
        alike = first[places]  # for each row, the first row at its level
        for other, helper in predictors.variables.items():
            groups, seen = len(predictors.distinct[other]), sample[other]
            if other == name or not 1 < groups <= len(codes) or (seen[alike] != seen).any():
                continue
            if is_coded and (is_measured(helper) or _NARROWEST_BAND * groups > len(codes)):
                continue
            points = graph(helper.column.values, source.column.values)
            needed = 2 * CERTAIN if is_coded else DOUBTFUL  # a category's helper is redundant in any case
            if points and _evidence_of_grouping(helper.column.values, source.column.values) > needed:
                levels = tuple(Feature(name, level) for level in points[0].tolist())
                yield Grouping(other, levels, levels=tuple(points[1].tolist()))
