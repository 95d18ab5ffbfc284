"""Choosing among a model's terms: best subsets, and stepwise selection."""

import bisect

import numpy as np

from logit_xl.estimands.joint_tests import wald_statistic
from logit_xl.estimands.likelihoods import criterion, ratio_test
from logit_xl.estimands.submodels import Submodels, Subset


def best_subsets(models: Submodels, name: str, count: int) -> list[Subset]:
    """The best subsets in order. Branch and bound is exact: leaving terms out never lowers -2 log L."""
    best: list[tuple[float, list[int]]] = []
    everything, cases = models.everything, models.fit.sample.cases

    def could_be_best(within: Subset, kept: Subset) -> bool:
        fewest = models.fit.intercepts + len(models.places(kept))
        bound = criterion(name, models.deviance_and_rank(within)[0], fewest, cases)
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


def mallows(models: Submodels, subset: Subset) -> float:
    """Cp of the weighted regression of z = η + (y - μ)/μ'.

    Its residual sum of squares is Pearson's statistic, plus Wald's for the terms left out.
    """
    fit, sample = models.fit, models.fit.sample
    if fit.divergence or fit.redundant or sample.levels:
        return np.nan
    mean = fit.fitted_means
    pearson = float(sample.weights @ ((sample.outcome - mean) ** 2 / np.maximum(mean * (1 - mean), 1e-300)))
    dropped = models.places(models.everything - subset)
    wald = wald_statistic(fit, dropped) if dropped else 0
    return (1 + wald / pearson) * (sample.cases - fit.rank) + 2 * (fit.rank - len(dropped)) - sample.cases


def _next_step(models: Submodels, now: Subset, terms: Subset, rule: str | float) -> tuple[int, float] | None:
    """The best of these terms to add or drop, with its p, if the rule wants one."""
    moves = []
    models.prepare(now ^ {k} for k in terms)
    for k in sorted(terms):
        after = now ^ {k}
        if not models.is_whole(after):
            continue
        test = ratio_test(models.deviance_and_rank(now | {k}), models.deviance_and_rank(now - {k}))
        known_p = 1.0 if np.isnan(test.p) else test.p  # a redundant term adds nothing
        if isinstance(rule, str):
            gain = models.score(rule, now) - models.score(rule, after)
            wanted, merit = gain > 1e-9, (gain, 0.0)
        elif k in now:  # any drop comes before any addition; the statistic settles a tie in p
            wanted, merit = known_p > rule, (1 + known_p, -test.value)
        else:
            wanted, merit = known_p < rule, (-known_p, test.value)
        if wanted:
            moves.append((merit, k, test.p))
    return max(moves)[1:] if moves else None


def steps(models: Submodels, direction: str, rule: str | float) -> dict[Subset, float]:
    """Each model in turn, with the p of the step to it.

    `rule` is AIC, BIC, or the p below which a term enters and above which it leaves.
    """
    now: Subset = models.everything if direction == "backward" else frozenset()
    seen, p = {}, np.nan
    while now not in seen:
        seen[now] = p
        movable = {"forward": models.everything - now, "backward": now}.get(direction, models.everything)
        if step := _next_step(models, now, movable, rule):
            now, p = now ^ {step[0]}, step[1]
    return seen
