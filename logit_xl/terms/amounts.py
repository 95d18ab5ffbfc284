"""Which columns a model takes as amounts, so that their spelling means nothing."""

from collections.abc import Iterable

from logit_xl.language.model import ModelFormula, Term
from logit_xl.language.options import Options


def factors_in(terms: Iterable[Term]) -> set[str]:
    return {atom.column for term in terms for atom in term if atom.function == "factor"}


def weights_in(options: Options) -> set[str]:
    """The columns that the options name, but for those that only group the rows."""
    return set(options.columns) - {options.strata, options.psu, options.cluster}


def amounts_in(formula: ModelFormula, options: Options) -> set[str]:
    """The outcome, weights and predictors, but for the factors. A column of words is among them."""
    categories = factors_in(formula.terms) | dict(options.levels).keys()
    return {*formula.outcome_columns, *formula.predictors, *weights_in(options)} - categories
