"""Models side by side, with a test of what each adds to an earlier one."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from logit_xl.errors import listed
from logit_xl.estimands.joint_tests import joint_wald
from logit_xl.estimands.likelihoods import deviance
from logit_xl.estimands.scoring import APPARENT
from logit_xl.estimands.submodels import submodels_of
from logit_xl.fitting.models import Fit, Model
from logit_xl.language.scanner import as_typed
from logit_xl.tables.coefficients import coefficient_table, shown_estimates, standard_errors
from logit_xl.tables.notes import cautions
from logit_xl.tables.schema import BLANK, Line, ResultTable
from logit_xl.tables.schemas import (
    comparison_schema,
)
from logit_xl.tables.selection import ratio_test
from logit_xl.tables.statistics import statistic, why_no_ratio_tests
from logit_xl.tables.vocabulary import vocabulary_of
from logit_xl.terms.design import full_rank_basis

_SUMMARY = ("N", "Events", "-2 log L", "AIC", "SC", "McFadden R²", "AUC")
_RATIO_TEST = ("LR chi-square", "LR df", "LR p")

Pairs = dict[str, tuple[Any, Any]]  # a model's two cells in each row that it fills


def _same_rows(first: Model, second: Model) -> bool:
    ours, theirs = first.frame.values, second.frame.values
    return (
        np.array_equal(first.sample.rows, second.sample.rows)
        and np.array_equal(first.sample.outcome, second.sample.outcome)
        and np.array_equal(first.sample.counts, second.sample.counts)
        and all(np.array_equal(ours[name], theirs[name]) for name in ours.keys() & theirs.keys())
    )


def _why_not_tested(smaller: Model, larger: Model) -> str:
    if not isinstance(smaller, Fit) or not isinstance(larger, Fit):
        return "a published model has no likelihood"
    if objection := why_no_ratio_tests(smaller, under_test=True) or why_no_ratio_tests(larger):
        return objection
    if not _same_rows(smaller, larger):
        return "the models were not fitted to the same rows"
    regressors = [*larger.specification.regressors, *smaller.specification.regressors[1:]]
    together = full_rank_basis(regressors, smaller.frame.values | larger.frame.values, len(larger.sample))
    nested = smaller.link is larger.link and smaller.rank < larger.rank == together.design.rank
    return "" if nested else "neither model is nested in the other"


def _ratio_test(smaller: Model, larger: Model) -> dict[str, Any]:
    if _why_not_tested(smaller, larger):
        return {}
    found = ratio_test((deviance(larger.fitted), larger.rank), (deviance(smaller.fitted), smaller.rank))
    return dict(zip(_RATIO_TEST, found, strict=True))


def _wald_test(smaller: Model, larger: Model) -> dict[str, Any]:
    """That the added terms are zero. It uses only the larger fit, so it holds for any design or rows."""
    if not isinstance(smaller, Fit) or not isinstance(larger, Fit) or larger.options.method == "firth":
        return {}
    kept, terms = ([frozenset(term) for term in fit.specification.terms] for fit in (smaller, larger))
    if not _same_question(smaller, larger) or not set(kept) < set(terms):
        return {}
    places = submodels_of(larger).places(k for k, term in enumerate(terms) if term not in kept)
    wald, p, *_ = joint_wald(larger, places)
    if np.isnan(wald) or len(places) != larger.rank - smaller.rank:
        return {}
    name = "Wald chi-square" if np.isinf(larger.degrees_of_freedom) else "Wald F"
    return {name: wald, "Wald df": len(places), "Wald p": p}


def _same_question(first: Model, second: Model) -> bool:
    return len({(fit.link.name, fit.sample.event, len(fit.sample.table)) for fit in (first, second)}) == 1


def _test(fit: Model, earlier: Mapping[int, Model]) -> tuple[dict[str, Any], str]:
    """Against the nearest earlier model that it nests, or is nested in; and why not by likelihood."""
    objections = []
    for number in reversed(list(earlier)):
        pair = sorted((earlier[number], fit), key=lambda model: model.rank)
        objections.append(_why_not_tested(*pair))
        if found := _ratio_test(*pair) or _wald_test(*pair):
            return {"Tested against": f"Model {number}", **found}, objections[-1]
    return {}, objections[0] if objections else ""


def _ratios(fit: Model) -> Pairs:
    """Each odds ratio, or risk ratio, with its interval as text beside it."""
    if not vocabulary_of(fit).is_ratio:
        return {}
    columns, level = coefficient_table(fit).columns, f"{100 * fit.options.level:g}% interval"
    rows: Pairs = {"Ratios": (vocabulary_of(fit).effect, level)}
    for label, ratio, *limits in zip(columns[0], *columns[5:8], strict=True):
        if np.isfinite(ratio):
            interval = " to ".join(_rounded(limit, ratio) for limit in limits)
            rows[f"Ratio for {label}"] = (float(ratio), interval if np.isfinite(limits).all() else BLANK)
    return rows if len(rows) > 1 else {}


def _rounded(limit: float, ratio: float) -> str:
    """Three figures, or as many more as it takes to tell the limit from 1 and from the ratio."""
    digits = next((n for n in range(3, 9) if len({f"{x:.{n}g}" for x in (limit, ratio, 1)}) == 3), 3)
    return f"{limit:#.{digits}g}".removesuffix(".")


def _different_rows(fits: Sequence[Model]) -> Iterator[Line]:
    """Names the predictors whose missing values cost one model rows that another uses."""
    fitted = [fit for fit in fits if isinstance(fit, Fit) and _same_question(fit, fits[0])]
    used = np.zeros(len(fits[0].sample.table), dtype=bool)
    for fit in fitted:
        used[fit.sample.rows] = True
    names = dict.fromkeys(
        name
        for fit in fitted
        for name in fit.variables
        if np.isnan(fit.sample.column(name).values[used]).any()
    )
    if names:
        yield Line(
            "Caution: The models use different rows, which may itself move the estimates. For the same rows, "
            f"give every model the option complete={', '.join(map(as_typed, names))}.",
            is_caution=True,
        )


def _cautions(fits: Mapping[int, Model]) -> Iterator[Line]:
    """Each caution once, with the models that it concerns."""
    models: dict[str, list[int]] = {}
    for number, fit in fits.items():
        for caution in cautions(fit):
            models.setdefault(caution, []).append(number)
    for caution, numbers in models.items():
        yield Line(
            f"Caution, {'Model' if len(numbers) == 1 else 'Models'} {listed(numbers, most=10)}: {caution}",
            True,
        )


def _estimates(fit: Model) -> Pairs:
    labels = [regressor.label for regressor in fit.specification.regressors]
    return dict(zip(labels, zip(shown_estimates(fit), standard_errors(fit), strict=True), strict=True))


def _block(models: Sequence[Pairs], always: Sequence[str] = ()) -> Iterator[list[Any]]:
    for label in dict.fromkeys([*always, *(label for model in models for label in model)]):
        yield [label, *(cell for model in models for cell in model.get(label, (BLANK, BLANK)))]


def comparison_table(numbered: Mapping[int, Model]) -> ResultTable:
    """Each model goes by its argument's number, even where an earlier argument was left out."""
    fits = list(numbered.values())
    summaries: list[Pairs] = []
    footer: list[Line | str] = [*_different_rows(fits)]
    for number, fit in numbered.items():
        test, objection = _test(fit, {k: other for k, other in numbered.items() if k < number})
        if objection:
            instead = " The added terms have a Wald test." if test else ""
            footer.append(f"Model {number} has no likelihood-ratio test: {objection}.{instead}")
        if (fit.link, fit.sample.event) != (fits[0].link, fits[0].sample.event):
            outcome = fit.sample.event or "its own outcome"
            footer.append(
                f"Model {number} is a {vocabulary_of(fit).name} regression of {outcome}, unlike the first."
            )
        figures = {name: statistic(fit, name) for name in _SUMMARY if isinstance(fit, Fit)} | test
        summaries.append({name: (figure, BLANK) for name, figure in figures.items()})
    footer += _cautions(numbered)
    if any(np.isfinite(statistic(fit, "AUC")) for fit in fits if isinstance(fit, Fit)):
        footer.append(f"AUC: {APPARENT}")
    rows = [
        *_block([_estimates(fit) for fit in fits]),
        *_block(summaries, (*_SUMMARY, "Tested against", *_RATIO_TEST)),
        *_block([_ratios(fit) for fit in fits]),
    ]
    schema = comparison_schema(numbered)
    return schema.of_rows(
        [dict(zip([f.key for f in schema.fields], row, strict=False)) for row in rows], footer
    )
