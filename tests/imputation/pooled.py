"""A DataFrame's imputed copies, and their pooled coefficients."""

import logit_xl as lx
from logit_xl.cells.table import read_table
from logit_xl.imputation.copies import completed
from logit_xl.language.option_reading import read_options
from logit_xl.language.option_text import split_options
from logit_xl.terms.choosing import choose_formula
from logit_xl.terms.sample import draw_sample


def imputed(data, model, options="", copies=3, seed=1):
    table = read_table(data, model)
    options = read_options(split_options(f"{options}; impute={copies}"), table)
    formula = choose_formula(model, table, options)[0]
    return completed(formula, draw_sample(table, formula, options), options, copies, seed)


def pooled(data, model, options="", copies=20, seed=1):
    """Each term's estimate, SE and share of information that is missing."""
    table = lx.logit_fit(data, model, f"{options}; impute={copies}; seed={seed}").set_index("Term")
    return {term: tuple(row) for term, row in table[["Estimate", "SE", "Missing information"]].iterrows()}
