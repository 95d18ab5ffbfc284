"""Tests of what one model adds to another."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from logit_xl.estimands.figures import Figure, Withheld
from logit_xl.estimands.inference import inference_of
from logit_xl.estimands.joint_tests import joint_wald
from logit_xl.estimands.likelihoods import deviance, ratio_test, why_no_ratio_tests
from logit_xl.estimands.submodels import submodels_of
from logit_xl.fitting.models import Fit, Model
from logit_xl.terms.design import full_rank_basis


class NestedTest(NamedTuple):
    against: int | None = None  # the earlier model's number
    figure: Figure = Figure()
    objection: Withheld | None = None  # to a likelihood-ratio test; with one, the figure is Wald's


def _same_rows(first: Model, second: Model) -> bool:
    ours, theirs = first.frame.values, second.frame.values
    return (
        np.array_equal(first.sample.rows, second.sample.rows)
        and np.array_equal(first.sample.outcome, second.sample.outcome)
        and np.array_equal(first.sample.counts, second.sample.counts)
        and all(np.array_equal(ours[name], theirs[name]) for name in ours.keys() & theirs.keys())
    )


def _same_question(first: Model, second: Model) -> bool:
    return len({(fit.link.name, fit.sample.event, len(fit.sample.table)) for fit in (first, second)}) == 1


def _why_not_tested(smaller: Model, larger: Model) -> Withheld | None:
    if not isinstance(smaller, Fit) or not isinstance(larger, Fit):
        return Withheld.PUBLISHED
    if objection := why_no_ratio_tests(smaller, under_test=True) or why_no_ratio_tests(larger):
        return objection
    if not _same_rows(smaller, larger):
        return Withheld.DIFFERENT_ROWS
    regressors = [*larger.specification.regressors, *smaller.specification.regressors[1:]]
    together = full_rank_basis(regressors, smaller.frame.values | larger.frame.values, len(larger.sample))
    nested = smaller.link is larger.link and smaller.rank < larger.rank == together.design.rank
    return None if nested else Withheld.NOT_NESTED


def _wald_test(smaller: Model, larger: Model) -> Figure | None:
    """The test that the added terms are zero. Using only the larger fit, it suits any design or rows."""
    if not (isinstance(smaller, Fit) and isinstance(larger, Fit) and inference_of(larger).has_wald_tests):
        return None
    kept, terms = ([frozenset(term) for term in fit.specification.terms] for fit in (smaller, larger))
    if not _same_question(smaller, larger) or not set(kept) < set(terms):
        return None
    places = submodels_of(larger).places(k for k, term in enumerate(terms) if term not in kept)
    wald = joint_wald(larger, places)
    return None if np.isnan(wald.value) or len(places) != larger.rank - smaller.rank else wald


def nested_test(fit: Model, earlier: Mapping[int, Model]) -> NestedTest:
    """The test against the nearest earlier model that this one nests, or is nested in."""
    nearest = None
    for number in reversed(list(earlier)):
        smaller, larger = sorted((earlier[number], fit), key=lambda model: model.rank)
        if not (objection := _why_not_tested(smaller, larger)):
            return NestedTest(
                number, ratio_test(*((deviance(one.fitted), one.rank) for one in (larger, smaller)))
            )
        if wald := _wald_test(smaller, larger):
            return NestedTest(number, wald, objection)
        nearest = nearest or objection
    return NestedTest(objection=nearest)


def costing_rows(fits: Sequence[Model]) -> list[str]:
    """The predictors whose missing values cost one model rows that another uses."""
    fitted = [fit for fit in fits if isinstance(fit, Fit) and _same_question(fit, fits[0])]
    used = np.zeros(len(fits[0].sample.table), dtype=bool)
    for fit in fitted:
        used[fit.sample.rows] = True
    columns = ((name, fit.sample.column(name)) for fit in fitted for name in fit.variables)
    return list(dict.fromkeys(name for name, column in columns if np.isnan(column.values[used]).any()))
