"""Chained equations: each column's blanks are drawn in turn, given the others as they then stand."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from logit_xl.arrays import Floats, Integers, has_two_values, patterns
from logit_xl.derived.rules import Rule
from logit_xl.derived.steps import Gate
from logit_xl.imputation.equations import Equation, System, columns_in
from logit_xl.imputation.matching import (
    FEWEST_IN_CLASS,
    Covariates,
    group_means,
    likeness_order,
    match,
    match_clusters,
    match_levels,
    ridge,
)
from logit_xl.products import product

_MOST_BINS = 20
_ENOUGH_DONORS = 5000  # for a sweep whose draws are not kept
_SWEEPS, _MORE_SWEEPS = 5, 10
_MANY_BLANKS = 0.25  # as a share of the rows, in two columns: their draws then lean on each other for longer


def sweeps(system: System) -> int:
    if len(system.equations) < 2:
        return 1
    second = system.equations[-2]
    return _MORE_SWEEPS if len(second.blanks) > _MANY_BLANKS * system.outcomes.shape[1] else _SWEEPS


def _split(classes: Integers, keys: list[Floats], donors: int) -> Integers:
    """The classes, cut at quantiles of each key in turn for as long as every part keeps enough donors."""
    bins = min(_MOST_BINS, round(donors ** (1 / (2 + len(keys)))))
    for key in keys:
        cuts = np.unique(np.quantile(key[:donors], np.arange(1, bins) / bins, method="lower"))
        if has_two_values(key):
            cuts = key.min(keepdims=True)
        finer = classes * (len(cuts) + 1) + np.searchsorted(cuts, key)
        finer = (np.cumsum(np.bincount(finer) > 0) - 1)[finer]
        if np.bincount(finer[:donors], minlength=finer.max() + 1).min() >= FEWEST_IN_CLASS:
            classes = finer
    return classes


class Chain:
    """One copy of the predictors on its way to being completed."""

    def __init__(self, system: System, rng: Generator) -> None:
        self._system, self._rng, self._observed = system, rng, system.helpers.values
        self._weights: Floats = rng.exponential(size=len(system.helpers.counts))
        self.values = dict(self._observed)
        for name in {*(rule.helper for rule in system.rules), *(one.name for one in system.equations)}:
            if (blank := np.isnan(values := self.values[name])).any():
                self.values[name] = np.where(blank, values[blank.argmin()], values)
        self._columns = [columns_in(one) for one in system.regressors]
        for rule in system.rules:
            self._follow(rule, np.arange(len(self._weights)))
        self._matrix = np.ones((len(system.regressors), len(self._weights)))
        for row, regressor in zip(self._matrix[1:], system.regressors[1:], strict=True):
            row[:] = regressor.of(self.values)
        self._centre = np.append(0, self._matrix[1:].mean(axis=1))
        self._matrix -= self._centre[:, None]

    def run(self) -> dict[str, Floats]:
        """The completed columns. The first sweep uses no column that it has yet to reach."""
        equations, last = self._system.equations, sweeps(self._system) - 1
        for sweep in range(last + 1):
            for place, equation in enumerate(equations):
                later = set().union(*(one.moves for one in equations[place + 1 :]))
                self._impute(equation, later, later if sweep == 0 else set(), sweep == last)
        return self.values

    @np.errstate(all="ignore")
    def _follow(self, rule: Rule, rows: Integers) -> None:
        """Works a helper's blanks out again in these rows, where its rule settles them."""
        if not (rows := rows[np.isnan(self._observed[rule.helper][rows])]).size:
            return
        made = rule.values({name: self.values[name][rows] for name in rule.names})
        pieces = (piece for one in self._system.regressors for piece in one.pieces)
        checked = [made, *(piece.of(made) for piece in pieces if piece.variable == rule.helper)]
        is_settled = np.isfinite(checked).all(axis=0)
        if (levels := self._system.discrete.get(rule.helper)) is not None:  # arithmetic may just miss a level
            made = levels[np.searchsorted((levels[1:] + levels[:-1]) / 2, made)]
        self.values[rule.helper][rows[is_settled]] = made[is_settled]

    def _covariates(self, equation: Equation, unused: set[str], rows: Integers, donors: int) -> Covariates:
        """What predicts a column in these rows, of which the `donors` come first."""
        system, weights, outcomes = self._system, self._weights[rows], self._system.outcomes[:, rows]
        used = [row for row, names in zip(self._matrix, self._columns, strict=True) if not unused & names]
        large = (np.searchsorted(system.discrete[n], self.values[n]) for n in system.large if n not in unused)
        groupings = [*system.groupings, *large]
        parts = [row[rows] for row in (*used, *system.design)] + list(outcomes)
        parts += [means[one[rows]] for one in groupings for means in group_means(system.outcomes, one)]
        classes = np.zeros_like(rows) if system.classes is None else system.classes[rows]
        partners = [one.of(self.values)[rows] for one in equation.partners if not unused & columns_in(one)]
        if partners or equation.is_curved:
            # What the other predictors leave of the outcome is what it says about this one.
            others = np.array(parts[: len(used)])
            residuals = outcomes - product(ridge(others, outcomes, weights), others)
            for centred in (partner - partner.mean() for partner in partners):
                parts += [centred, *(centred * one for one in (centred, *outcomes, *residuals))]
            # One predicted mean cannot carry a curve or a changing slope, so donors are also alike in these.
            classes = _split(classes, [*(residuals if system.classes is None else ()), *partners], donors)
        return Covariates(np.array(parts), weights, classes, [one[rows] for one in groupings])

    def _alike(self, equation: Equation, later: set[str]) -> Iterator[tuple[Integers, Integers, set[str]]]:
        """Sets of donors and blanks that agree on the tied columns, and those that are blank in the latter.

        A tied column's blank counts only once it has been drawn in this sweep. Otherwise each would hold the
        other where it started.
        """
        donors, blanks = equation.donors, equation.blanks
        if not equation.ties:
            yield donors, blanks, set()
            return
        helpers, waiting = self._system.helpers, later | equation.moves
        amounts = {rule.names[0] for rule in helpers.rules if isinstance(rule, Gate)}
        states = {}
        for name in equation.ties:
            values = (self._observed if name in waiting else self.values)[name]
            states[name] = np.abs(np.sign(values)) if name in amounts else values
        for one in helpers.exclusions:  # most blanks of a set of dummies are settled at once
            if one.certain and one.sibling == equation.name:
                is_off = states[one.flag][blanks] == one.on
                yield donors[self.values[one.sibling][donors] == one.off], blanks[is_off], set()
                blanks = blanks[~is_off]
        wanted, offered = (np.array([one[rows] for one in states.values()]) for rows in (blanks, donors))
        firsts, codes = patterns(wanted, len(blanks))
        for code, first in enumerate(firsts):
            disagreements = (offered != wanted[:, first, None]).sum(axis=0)
            unknown = {name for name, state in zip(states, wanted[:, first], strict=True) if np.isnan(state)}
            yield donors[disagreements == disagreements.min()], blanks[codes == code], unknown

    def _match(self, equation: Equation, unused: set[str], donors: Integers, blanks: Integers) -> Integers:
        """A donor for each blank."""
        values, rows = self.values[equation.name][donors], np.concatenate([donors, blanks])
        if not np.ptp(values):
            return self._rng.choice(donors, len(blanks))
        given = self._covariates(equation, unused, rows, len(donors))
        if equation.target is None:
            target = likeness_order(values.astype(np.intp), given.matrix[:, : len(donors)])
        else:
            target = equation.target[donors]
        matcher = match_levels if equation.has_dummies else match
        if equation.is_of_cluster:
            return donors[match_clusters(matcher, target, given, self._system.groupings[-1][rows], self._rng)]
        return donors[matcher(target, given, self._rng)]

    def _impute(self, equation: Equation, later: set[str], unused: set[str], is_last: bool) -> None:
        for donors, blanks, unknown in self._alike(equation, later):
            if not is_last and len(donors) > (most := max(_ENOUGH_DONORS, len(blanks))):
                donors = np.sort(self._rng.choice(donors, most, replace=False, shuffle=False))
            left_out = {name for one in self._system.equations if one.name in unknown for name in one.moves}
            chosen = self._match(equation, unused | left_out | equation.moves, donors, blanks)
            for name in equation.moves:  # a helper keeps the donor's value where its rule does not settle it
                if (is_blank := np.isnan(self._observed[name][blanks])).any():
                    self.values[name][blanks[is_blank]] = self.values[name][chosen[is_blank]]
        for rule in (rule for rule in self._system.rules if rule.helper in equation.moves):
            self._follow(rule, equation.blanks)
        for j, regressor in enumerate(self._system.regressors):
            if not equation.moves.isdisjoint(self._columns[j]):
                changed = {name: self.values[name][equation.blanks] for name in self._columns[j]}
                self._matrix[j, equation.blanks] = regressor.of(changed) - self._centre[j]
