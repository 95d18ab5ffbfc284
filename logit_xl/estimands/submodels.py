"""Exact refits of a model on its own rows: with some of its terms left out, or under another link."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeAlias

from logit_xl.estimands.likelihoods import criterion, deviance
from logit_xl.fitting.estimate import fit_frame
from logit_xl.fitting.glm import Binomial
from logit_xl.fitting.models import Fit, once_per_model
from logit_xl.fitting.nearby import maxima_without
from logit_xl.language.model import Term, terms_text

Subset: TypeAlias = frozenset[int]  # places among the model's terms
_MOST_AT_ONCE = 50


def _is_part_of(small: Term, large: Term) -> bool:
    """Whether one term is built on the other, as `age:sex` and `age^2` are on `age`."""
    bases = {(atom.column, atom.function.replace("factor", "")): atom.power for atom in large}
    return all(
        atom.power <= bases.get((atom.column, atom.function.replace("factor", "")), 0) for atom in small
    )


@dataclass(frozen=True, eq=False)
class Submodels:
    fit: Fit
    _known: dict[Subset, tuple[float, int]] = field(default_factory=dict)

    @property
    def everything(self) -> Subset:
        return frozenset(range(len(self.fit.specification.terms)))

    def places(self, subset: Iterable[int]) -> list[int]:
        """The parameters of these terms, less the redundant ones."""
        fit, wanted = self.fit, set(subset)
        regressors = enumerate(fit.specification.regressors)
        return fit.parameters_of(j for j, r in regressors if r.term in wanted and j not in fit.redundant)

    def terms(self, subset: Iterable[int]) -> tuple[Term, ...]:
        return tuple(self.fit.specification.terms[k] for k in sorted(subset))

    def text(self, subset: Iterable[int]) -> str:
        return terms_text(self.terms(subset))

    def refit(self, subset: Subset, errors: bool = False) -> Fit:
        fit, whole = self.fit, self.fit.specification
        kept = tuple(one for one in whole.regressors if one.term in subset or one.term < 0)
        frame = replace(fit.frame, specification=replace(whole, regressors=kept))
        return fit_frame(fit.formula, frame, fit.options, errors)

    def prepare(self, subsets: Iterable[Subset]) -> None:
        """Finds together the deviances of those that are near the whole model, which spares their refits."""
        fit = self.fit
        is_plain = type(fit) is Fit and isinstance(fit.family, Binomial) and not fit.family.edges
        if not is_plain or fit.divergence or fit.redundant:
            return
        dropped = {one: self.places(self.everything - one) for one in subsets if one not in self._known}
        near = [subset for subset, places in dropped.items() if 0 < 2 * len(places) < fit.rank]
        for start in range(0, len(near), _MOST_AT_ONCE):
            some = near[start : start + _MOST_AT_ONCE]
            maxima = maxima_without(
                fit.likelihood, fit.solution, [fit.likelihood.to_raw[dropped[one]] for one in some]
            )
            for subset, maximum in zip(some, maxima.tolist(), strict=True):
                if math.isfinite(maximum):
                    self._known[subset] = -2 * maximum, fit.rank - len(dropped[subset])

    def deviance_and_rank(self, subset: Subset) -> tuple[float, int]:
        if subset not in self._known:
            smaller = self.refit(subset)
            self._known[subset] = deviance(smaller), smaller.rank
        return self._known[subset]

    def score(self, name: str, subset: Subset) -> float:
        return criterion(name, *self.deviance_and_rank(subset), self.fit.sample.cases)

    @cached_property
    def _parts(self) -> list[Subset]:
        terms = self.fit.specification.terms
        return [frozenset(k for k, small in enumerate(terms) if _is_part_of(small, large)) for large in terms]

    def is_whole(self, subset: Subset) -> bool:
        """Whether each interaction or square keeps the terms that it is built on."""
        return all(self._parts[k] <= subset for k in subset)


@once_per_model
def submodels_of(fit: Fit) -> Submodels:
    return Submodels(fit)


def under_link(fit: Fit, family: str, link: str) -> Fit:
    options = fit.options
    if family == "poisson":
        se = "robust"
    elif options.is_survey or options.cluster or options.family == "binomial":
        se = options.se
    else:  # robust only because the model given is Poisson
        se = "model"
    return fit_frame(fit.formula, fit.frame, replace(options, family=family, link=link, se=se))
