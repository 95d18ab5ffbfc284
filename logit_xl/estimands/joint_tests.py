"""Tests that some terms add nothing, within one model or between two. Wald's statistic is W = b'V⁻¹b."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.estimands.coefficients import inference_of
from logit_xl.estimands.figures import Figure, Remark, Withheld, chi_square
from logit_xl.estimands.intervals import Test
from logit_xl.estimands.likelihoods import deviance, ratio_test, why_no_ratio_tests
from logit_xl.estimands.submodels import Submodels, Subset, submodels_of
from logit_xl.fitting.evidence import Evidence, evidence_for, usual_evidence
from logit_xl.fitting.models import Fit, Model
from logit_xl.fitting.pooled import ImputedFit
from logit_xl.libraries import fdtrc, ndtri, stdtrit
from logit_xl.terms.basis import full_rank_basis


def whitening(fit: Model, root: Floats) -> Floats | None:
    """The uncorrelated contrasts, each with an SE of one, that lie nearest the estimates with this root."""
    errors = np.linalg.norm(root, axis=1)
    if not 0 < len(root) <= min(fit.degrees_of_freedom, root.shape[1]) or not (errors > 0).all():
        return None
    axes, sizes, _ = np.linalg.svd(root / errors[:, None], full_matrices=False)
    return None if sizes[-1] < 1e-11 * sizes[0] else (axes / sizes) @ axes.T / errors


def _independent_contrasts(fit: Model, places: list[int]) -> Floats | None:
    if fit.covariance is None or set(places) & set(fit.not_estimable):
        return None
    if (mixing := whitening(fit, fit.covariance.root[places])) is None:
        return None
    contrasts = np.zeros((len(places), len(fit.estimates)))
    contrasts[:, places] = mixing
    return contrasts


def wald_statistic(fit: Model, places: list[int]) -> float:
    contrasts = _independent_contrasts(fit, places)
    return np.nan if contrasts is None else float(((contrasts @ fit.estimates) ** 2).sum())


def _usual_ratio(fit: Model, test: Test) -> float:
    """The ratio that would have this test's p-value on the usual evidence."""
    if test.p == usual_evidence(fit).p(test.ratio):
        return test.ratio
    tail, freedom = max(test.p / 2, 1e-300), fit.degrees_of_freedom
    return float(ndtri(tail) if np.isinf(freedom) else stdtrit(freedom, tail))


def joint_wald(fit: Model, places: list[int]) -> Figure:
    """Wald's test that these coefficients are zero."""
    if (contrasts := _independent_contrasts(fit, places)) is None:
        return Figure()
    return wald_of(fit, contrasts @ fit.estimates, evidence_for(fit, contrasts))


def wald_of(fit: Model, ratios: Floats, evidence: Sequence[Evidence]) -> Figure:
    """Wald's test of uncorrelated contrasts; with finite degrees of freedom, by F = W / q.

    W is a sum of squared ratios. For the p-value, each counts as its own evidence allows.
    """
    tests, count, freedom = list(map(Test, ratios, evidence)), len(ratios), fit.degrees_of_freedom
    if shortfall := next(filter(None, (test.evidence.shortfall for test in tests)), None):
        return Figure(withheld=shortfall)
    statistic, allowed = float(ratios @ ratios), sum(_usual_ratio(fit, test) ** 2 for test in tests)
    raised = (Remark.RAISED,) if allowed < statistic * (1 - 1e-6) else ()
    raised = (Remark.POOLED,) if isinstance(fit, ImputedFit) else raised
    if np.isinf(freedom):
        return chi_square(allowed, count, *raised)._replace(value=statistic)
    p = float(fdtrc(count, freedom, allowed / count))
    return Figure(statistic / count, df=count, p=p, remarks=(Remark.F_TEST, *raised))


def term_tests(models: Submodels, subset: Subset) -> tuple[Figure, Figure]:
    """The Wald and likelihood-ratio tests that these terms have no effect."""
    fit, places = models.fit, models.places(subset)
    wald = joint_wald(fit, places)._replace(df=len(places))
    if own := inference_of(fit).own_ratio_test(places):
        return wald._replace(p=own.p, withheld=None, remarks=own.remarks if places else ()), own
    if objection := why_no_ratio_tests(fit):
        return wald, Figure(withheld=objection)
    ratio = ratio_test((deviance(fit), fit.rank), models.deviance_and_rank(models.everything - subset))
    # With fewer degrees of freedom, a redundant term stands in for the one under test.
    return wald, ratio if ratio.df == len(places) else Figure()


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


def kind_of(fit: Model) -> tuple[object, ...]:
    """What two models must share for one to be nested in the other."""
    options = fit.options
    return fit.link.name, len(fit.places), options.has_levels and options.family, options.matched


def _same_question(first: Model, second: Model) -> bool:
    return len({(kind_of(fit), fit.sample.event, len(fit.sample.table)) for fit in (first, second)}) == 1


def _why_not_tested(smaller: Model, larger: Model) -> Withheld | None:
    if not isinstance(smaller, Fit) or not isinstance(larger, Fit):
        return Withheld.PUBLISHED
    if objection := why_no_ratio_tests(smaller, under_test=True) or why_no_ratio_tests(larger):
        return objection
    if not _same_rows(smaller, larger):
        return Withheld.DIFFERENT_ROWS
    regressors = [*larger.specification.regressors, *smaller.specification.regressors[1:]]
    together = full_rank_basis(regressors, smaller.frame.values | larger.frame.values, len(larger.sample))
    is_among = set(smaller.specification.regressors) <= set(larger.specification.regressors)
    spanned = is_among or len(larger.specification.regressors) - len(larger.redundant) == together.design.rank
    nested = kind_of(smaller) == kind_of(larger) and smaller.rank < larger.rank and spanned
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
            scores = ((deviance(one.fitted), one.rank) for one in (larger, smaller))
            return NestedTest(number, ratio_test(*scores))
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
