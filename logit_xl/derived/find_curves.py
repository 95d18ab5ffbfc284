"""Finds helpers that are a copy, power, log or product of others, up to scale, shift and rounding."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, islice, product

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.derived.arithmetic import Copy, Cube, Curve, Interaction, Log, LogOfOneMore, Square, SquareRoot
from logit_xl.derived.curve_fits import EXACT, fit_curve
from logit_xl.derived.predictors import Predictors, features_of, representative, standardised
from logit_xl.derived.rules import Feature, Rule

_ROWS_CHECKED = 20_000
_PAIRS_AT_ONCE = 500
_UNEXPLAINED = 0.3  # the most variance that a promising fit to a few rows may leave


def find_curves(predictors: Predictors, outsiders: Mapping[str, Floats]) -> list[Rule]:
    """The simplest curve from each set of sources to each helper. `outsiders` may be part of a product."""
    variables = predictors.variables.values()
    helpers = [one.name for one in variables if one.column.levels is None or one.two_valued]
    search = _Search(helpers, {**outsiders, **predictors.columns})
    sources = [source for variable in variables for source in features_of(variable)]
    for kind in (Copy, Square, Log, LogOfOneMore, SquareRoot, Cube):  # simplest first
        search.look_for(kind, ((source,) for source in sources if source.level is None))
    search.look_for(Interaction, (pair for pair in combinations(sources, 2) if pair[0].name != pair[1].name))
    search.look_for(Interaction, product(sources, map(Feature, outsiders)))
    return list(search.found.values())


def _is_clearly_better(rule: Rule, other: Rule) -> bool:
    if rule.certain != other.certain:
        return rule.certain
    return other.miss > 2 * rule.miss + EXACT


class _Search:
    """Screens every candidate on a few rows at once, then checks the promising ones on many."""

    def __init__(self, helpers: Sequence[str], columns: Mapping[str, Floats]) -> None:
        self._few, self._many = representative(columns, 100), representative(columns, _ROWS_CHECKED)
        size = max(map(len, self._few.values()))
        self._helpers = [name for name in helpers if size > 4 and np.ptp(self._few[name]) > 0]
        self._targets = standardised(np.reshape([self._few[name] for name in self._helpers], (-1, size)))
        self.found: dict[tuple[str, frozenset[str]], Rule] = {}

    def _promising(
        self, kind: type[Curve], choices: Sequence[tuple[Feature, ...]]
    ) -> Iterator[tuple[tuple[Feature, ...], str]]:
        columns = {source: source.of(self._few) for choice in choices for source in choice}
        inputs = [np.array([columns[source] for source in sources]) for sources in zip(*choices, strict=True)]
        parts = kind.basis(inputs, inputs[0].mean(axis=1, keepdims=True))
        matrices = np.nan_to_num(np.stack([np.ones_like(inputs[0]), *parts], axis=2), posinf=0, neginf=0)
        axes, triangle = np.linalg.qr(matrices)
        sizes = np.abs(np.diagonal(triangle, axis1=1, axis2=2))
        independent = (sizes > 1e-10 * np.linalg.norm(matrices, axis=1)).all(axis=1)
        explained = (axes.transpose(0, 2, 1) @ self._targets.T) ** 2
        promising = (explained.sum(axis=1) > 1 - _UNEXPLAINED) & independent[:, None]
        if kind is Interaction:  # the product itself must take a good share of what its two sources leave
            promising &= explained[:, 3] > 0.2 * (1 - explained[:, :3].sum(axis=1))
        for choice, helper in zip(*np.nonzero(promising), strict=True):
            yield choices[choice], self._helpers[helper]

    def _check(self, kind: type[Curve], helper: str, sources: tuple[Feature, ...]) -> None:
        glance = fit_curve(kind, helper, sources, self._few)
        if glance is None or np.median(glance.errors) > 0.15 * glance.target.std():
            return
        fitted = fit_curve(kind, helper, sources, self._many)
        if fitted is not None and (rule := fitted.rule()) is not None:
            key = helper, frozenset(rule.names)
            if key not in self.found or _is_clearly_better(rule, self.found[key]):
                self.found[key] = rule

    def look_for(self, kind: type[Curve], choices: Iterable[tuple[Feature, ...]]) -> None:
        """Tries each choice, but for a product with a source that already explains the helper."""
        exact = (rule for rule in self.found.values() if rule.miss < 1e-6 and kind is Interaction)
        explained, choices = {(rule.helper, name) for rule in exact for name in rule.names}, iter(choices)
        while self._helpers and (chunk := list(islice(choices, _PAIRS_AT_ONCE))):
            for sources, helper in self._promising(kind, chunk):
                if not any(one.name == helper or (helper, one.name) in explained for one in sources):
                    self._check(kind, helper, sources)
