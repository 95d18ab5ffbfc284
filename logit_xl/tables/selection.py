"""Choosing among a model's terms: best subsets, and stepwise selection."""

import bisect
from dataclasses import replace
from typing import Any

import numpy as np

from logit_xl import limits
from logit_xl.errors import LogitError
from logit_xl.estimands.joint_tests import wald_statistic
from logit_xl.estimands.likelihoods import criterion
from logit_xl.estimands.submodels import Submodels, Subset, submodels_of
from logit_xl.fitting.models import Fit
from logit_xl.libraries import chdtrc
from logit_xl.tables.schema import BLANK, Line, ResultTable
from logit_xl.tables.schemas import (
    STEPS,
    SUBSETS,
)
from logit_xl.tables.statistics import why_no_ratio_tests

_AFTER_SELECTION = "A model chosen from these data has p-values and intervals that are too hopeful."


def _candidates(fit: Fit) -> Submodels:
    if not fit.formula.terms:
        raise LogitError("The model has no predictors to choose among.")
    if objection := why_no_ratio_tests(fit):
        raise LogitError(f"Terms cannot be chosen by likelihood here: {objection}. Use LOGIT_TEST.")
    return submodels_of(fit)


def _best_subsets(models: Submodels, name: str, count: int) -> list[Subset]:
    """Branch and bound, which is exact: leaving terms out never lowers -2 log L."""
    best: list[tuple[float, list[int]]] = []
    everything, cases = models.everything, models.fit.sample.cases

    def could_be_best(within: Subset, kept: Subset) -> bool:
        bound = criterion(name, models.deviance_and_rank(within)[0], 1 + len(models.places(kept)), cases)
        return len(best) < count or bound < best[-1][0]

    def visit(subset: Subset, optional: list[int]) -> None:
        if subset and models.is_whole(subset):
            bisect.insort(best, (models.score(name, subset), sorted(subset)))
            del best[count:]
        # Dropping the weakest terms first finds good models early; the big branches then lack a strong term.
        for k in reversed(range(len(optional))):
            kept, smaller = subset - set(optional[k:]), subset - {optional[k]}
            if could_be_best(subset, kept) and could_be_best(smaller, kept):
                visit(smaller, optional[k + 1 :])

    visit(everything, sorted(everything, key=lambda k: -models.score(name, everything - {k})))
    return [frozenset(subset) for _, subset in best]


def _mallows(fit: Fit, models: Submodels, subset: Subset) -> float:
    """Cp of the weighted regression of z = η + (y - μ)/μ'.

    Its residual sum of squares is Pearson's statistic, plus Wald's for the terms left out.
    """
    sample, mean = fit.sample, fit.fitted_means
    pearson = float(sample.weights @ ((sample.outcome - mean) ** 2 / np.maximum(mean * (1 - mean), 1e-300)))
    dropped = models.places(models.everything - subset)
    wald = wald_statistic(fit, dropped) if dropped else 0
    return (1 + wald / pearson) * (sample.cases - fit.rank) + 2 * (fit.rank - len(dropped)) - sample.cases


def _separation_caution(models: Submodels, chosen: Subset, name: str) -> list[Line]:
    """A caution when the chosen model separates, which only part of a separated model can."""
    cause = models.refit(chosen).separation if models.fit.divergence else ""
    reason = "A column that separates always looks good, and may have been recorded after the outcome."
    return [Line(f"Caution, {name}: {cause} {reason}", True)] if cause else []


def subsets_table(fit: Fit, count: int) -> ResultTable:
    models = _candidates(fit)
    limits.require(len(models.everything), limits.SUBSET_TERMS, "terms for best subsets", "Use LOGIT_STEP.")
    best = _best_subsets(models, "AIC", count)
    rows = [
        [
            models.text(subset),
            len(subset),
            BLANK if fit.divergence or fit.redundant else _mallows(fit, models, subset),
            models.score("AIC", subset),
            models.score("BIC", subset),
            models.deviance_and_rank(subset)[0],
        ]
        for subset in best
    ]
    by_bic = _best_subsets(models, "BIC", 1)[0]
    footer = [
        f"In order of AIC. The lowest BIC of all is {models.score('BIC', by_bic):.3f}, for"
        f" {models.text(by_bic)}."
    ]
    cautions = _separation_caution(models, best[0], "the best subset")
    return SUBSETS.of_rows(
        [dict(zip([f.key for f in SUBSETS.fields], row, strict=False)) for row in rows],
        [*cautions, *footer, _AFTER_SELECTION],
    )


def ratio_test(larger: tuple[float, int], smaller: tuple[float, int]) -> tuple[float, int, float]:
    """Chi-square, df and p, from each model's -2 log L and rank."""
    statistic, freedom = max(0.0, smaller[0] - larger[0]), larger[1] - smaller[1]
    return statistic, freedom, float(chdtrc(freedom, statistic)) if freedom > 0 else BLANK


def _next_step(models: Submodels, now: Subset, terms: Subset, rule: str | float) -> tuple[int, float] | None:
    """The best of these terms to add or drop, with its p, if the rule wants one."""
    moves = []
    for k in sorted(terms):
        after = now ^ {k}
        if not models.is_whole(after):
            continue
        statistic, _, p = ratio_test(models.deviance_and_rank(now | {k}), models.deviance_and_rank(now - {k}))
        known_p = 1.0 if np.isnan(p) else p  # a redundant term adds nothing
        if isinstance(rule, str):
            gain = models.score(rule, now) - models.score(rule, after)
            wanted, merit = gain > 1e-9, (gain, 0.0)
        elif k in now:  # any drop comes before any addition; the statistic settles a tie in p
            wanted, merit = known_p > rule, (1 + known_p, -statistic)
        else:
            wanted, merit = known_p < rule, (-known_p, statistic)
        if wanted:
            moves.append((merit, k, p))
    if not moves:
        return None
    _, term, p = max(moves)
    return term, p


def steps_table(fit: Fit, direction: str, rule: str | float) -> ResultTable:
    """`rule` is AIC, BIC, or the p below which a term enters and above which it leaves."""
    models, name = _candidates(fit), rule if isinstance(rule, str) else "AIC"
    now: Subset = models.everything if direction == "backward" else frozenset()
    rows: list[list[Any]] = []
    seen, action, p = set(), "Start", BLANK
    while now not in seen:
        seen.add(last := now)
        model = str(replace(fit.formula, terms=models.terms(now)))
        rows.append([len(rows), action, model, models.score(name, now), models.deviance_and_rank(now)[0], p])
        movable = {"forward": models.everything - now, "backward": now}.get(direction, models.everything)
        if step := _next_step(models, now, movable, rule):
            term, p = step
            action, now = f"{'Drop' if term in now else 'Add'} {models.text([term])}", now ^ {term}
    cautions = _separation_caution(models, last, "the last model")
    return STEPS.worded(criterion=name).of_rows(
        [dict(zip([f.key for f in STEPS.fields], row, strict=False)) for row in rows],
        [*cautions, _AFTER_SELECTION],
    )
