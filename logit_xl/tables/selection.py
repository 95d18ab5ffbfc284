"""The tables of best subsets and of stepwise selection."""

from dataclasses import replace
from itertools import pairwise

from logit_xl import limits
from logit_xl.errors import LogitError
from logit_xl.estimands.likelihoods import why_no_ratio_tests
from logit_xl.estimands.selection import best_subsets, mallows, steps
from logit_xl.estimands.submodels import Submodels, Subset, submodels_of
from logit_xl.fitting.models import Fit
from logit_xl.tables.caveats import why
from logit_xl.tables.schema import Line, ResultTable, caution_line
from logit_xl.tables.schemas import STEPS, SUBSETS

_AFTER_SELECTION = "A model chosen from these data has p-values and intervals that are too hopeful."


def _candidates(fit: Fit) -> Submodels:
    if not fit.formula.terms:
        raise LogitError("The model has no predictors to choose among.")
    if objection := why_no_ratio_tests(fit):
        raise LogitError(f"Terms cannot be chosen by likelihood here: {why(fit, objection)}. Use LOGIT_TEST.")
    return submodels_of(fit)


def _separation_caution(models: Submodels, chosen: Subset, name: str) -> list[Line]:
    """A caution when the chosen model separates, which only part of a separated model can."""
    cause = models.refit(chosen).separation if models.fit.divergence else ""
    reason = "A column that separates always looks good, and may have been recorded after the outcome."
    return [caution_line(f"{cause} {reason}", name)] if cause else []


def subsets_table(fit: Fit, count: int) -> ResultTable:
    models = _candidates(fit)
    limits.require(len(models.everything), limits.SUBSET_TERMS, "terms for best subsets", "Use LOGIT_STEP.")
    best, (by_bic,) = best_subsets(models, "AIC", count), best_subsets(models, "BIC", 1)
    rows = [
        {
            "terms": models.text(subset),
            "size": len(subset),
            "cp": mallows(models, subset),
            "aic": models.score("AIC", subset),
            "bic": models.score("BIC", subset),
            "deviance": models.deviance_and_rank(subset)[0],
        }
        for subset in best
    ]
    lowest = f"The lowest BIC of all is {models.score('BIC', by_bic):.3f}, for {models.text(by_bic)}."
    cautions = _separation_caution(models, best[0], "the best subset")
    return SUBSETS.of_rows(rows, [*cautions, f"In order of AIC. {lowest}", _AFTER_SELECTION])


def steps_table(fit: Fit, direction: str, rule: str | float) -> ResultTable:
    models, name = _candidates(fit), rule if isinstance(rule, str) else "AIC"
    path = steps(models, direction, rule)
    moves = (f"{'Drop' if now < last else 'Add'} {models.text(now ^ last)}" for last, now in pairwise(path))
    columns = {
        "step": list(range(len(path))),
        "action": ["Start", *moves],
        "model": [str(replace(fit.formula, terms=models.terms(subset))) for subset in path],
        "score": [models.score(name, subset) for subset in path],
        "deviance": [models.deviance_and_rank(subset)[0] for subset in path],
        "p": list(path.values()),
    }
    cautions = _separation_caution(models, list(path)[-1], "the last model")
    return STEPS.worded(criterion=name).of_columns(columns, [*cautions, _AFTER_SELECTION])
