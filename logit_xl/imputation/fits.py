"""A table's fit under the option impute, and the fit to its complete rows for comparison."""

from dataclasses import replace

import numpy as np

from logit_xl.cells.table import Table
from logit_xl.errors import LogitError, quoted
from logit_xl.fitting.estimate import fit_frame, fit_table
from logit_xl.fitting.models import Fit, once_for_all_levels
from logit_xl.fitting.pooled import ImputedFit, pooled
from logit_xl.imputation.copies import blanks_in, completed
from logit_xl.language.options import Options
from logit_xl.terms.choosing import choose_formula
from logit_xl.terms.sample import draw_sample, require_variation


def fit_imputed(table: Table, model: str | None, options: Options) -> Fit:
    formula, notes = choose_formula(model, table, options)
    sample = draw_sample(table, formula, options)
    require_variation(sample)
    for name in options.subpop.columns if options.subpop else ():
        if name in formula.predictors and not sample.column(name).complete:
            raise LogitError(
                f"The option subpop leaves out the rows where {quoted(name)} is blank, so they cannot be"
                " imputed. Fit all the rows and give the condition as where, or take out the option impute."
            )
    if not (blanks := blanks_in(formula, sample)):
        fit = fit_table(table, model, options)
        return replace(fit, notes=(*fit.notes, "No predictor has a blank, so nothing was imputed."))
    frames = completed(formula, sample, options, options.impute, options.seed)
    fit = pooled([fit_frame(formula, frame, options) for frame in frames], blanks)
    return replace(fit, notes=tuple(notes))


@once_for_all_levels
def _on_complete_rows(fit: ImputedFit) -> Fit | None:
    options = replace(fit.options, impute=0)
    try:
        sample = draw_sample(fit.sample.table, fit.formula, options)
        if sample.cases <= fit.rank or len(np.unique(sample.outcome)) < len(fit.places) + 1:
            return None
        return fit_frame(fit.formula, fit.specification.frame(sample), options)
    except LogitError:
        return None


def on_complete_rows(fit: ImputedFit) -> Fit | None:
    """The same model without the rows that have a blank; None if the rest cannot be fitted."""
    plain = _on_complete_rows(fit)
    return plain and replace(plain, family=fit.family, asked=fit.asked)
