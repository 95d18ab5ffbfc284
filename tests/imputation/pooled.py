"""Imputes a DataFrame, and pools the copies' fits by Rubin's rules."""

from dataclasses import replace

import numpy as np

from logit_xl.cells.table import read_table
from logit_xl.fitting.estimate import fit_frame
from logit_xl.imputation.copies import completed
from logit_xl.language.model import ModelFormula
from logit_xl.language.options import read_options, split_options
from logit_xl.terms.choosing import choose_formula
from logit_xl.terms.sample import column_reader, draw_sample, expected_kinds


def arguments(data, model, options=""):
    table = read_table(data, model)
    options = read_options(split_options(options), table)
    formula = choose_formula(model, table, options)[0]
    sample = draw_sample(table, ModelFormula(formula.outcome, ()), options)
    column = column_reader(table, options, expected_kinds(formula, options))
    return formula, replace(sample, column=column), options


def imputed(data, model, options="", copies=3, seed=1):
    return completed(*arguments(data, model, options), copies, seed)


def pooled(data, model, options="", copies=20, seed=1):
    """Each term's estimate, SE and share of variance that is due to the blanks."""
    formula, sample, options = arguments(data, model, options)
    frames = completed(formula, sample, options, copies, seed).frames
    fits = [fit_frame(formula, frame, options) for frame in frames]
    estimates = np.array([fit.estimates for fit in fits])
    between = (1 + 1 / copies) * estimates.var(axis=0, ddof=1)
    total = between + np.mean([(fit.covariance.root**2).sum(axis=1) for fit in fits], axis=0)
    labels = [regressor.label for regressor in frames[0].specification.regressors]
    return dict(
        zip(labels, zip(estimates.mean(axis=0), np.sqrt(total), between / total, strict=True), strict=True)
    )
