"""The completed copies of a sample, ready to be fitted."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from logit_xl.arrays import Floats, Mask
from logit_xl.cells.columns import Column
from logit_xl.derived.search import FrameWithHelpers
from logit_xl.imputation import refusals
from logit_xl.imputation.chain import Chain
from logit_xl.imputation.equations import system_of
from logit_xl.imputation.observed import observed_frame, observed_helpers, with_columns, with_values
from logit_xl.language.model import ModelFormula
from logit_xl.language.options import Options
from logit_xl.terms.sample import Sample


def blanks_in(formula: ModelFormula, sample: Sample) -> dict[str, Mask]:
    """The sample's blank rows, for each predictor that has any."""
    return {name: rows for name in formula.predictors if (rows := np.isnan(sample.used(name).values)).any()}


def _as_read(column: Column, coded: Column, blank: Mask, rng: Generator) -> Floats:
    """A completed predictor in its column's own levels. A pooled level becomes one of those in the pool."""
    if coded.levels == column.levels:
        return coded.values
    donors = np.flatnonzero(~blank)[np.argsort(coded.values[~blank], kind="stable")]
    first, last = (np.searchsorted(coded.values[donors], coded.values[blank] + step) for step in (0, 0.5))
    values = column.values.copy()
    values[blank] = values[donors[rng.integers(first, last)]]
    return values


def completed(
    formula: ModelFormula, sample: Sample, options: Options, copies: int, seed: int
) -> list[FrameWithHelpers]:
    """The sample with its predictors' blanks imputed. More copies leave the first ones as they are."""
    blanks = blanks_in(formula, sample)
    refusals.require_observed(sample, blanks)
    frame = observed_frame(formula, sample, options, blanks)
    system = system_of(frame, observed_helpers(frame), options)
    refusals.require_size(system, len(blanks), copies)
    refusals.require_donors(frame, system, blanks)
    refusals.require_blank_helpers(sample, system)
    frames = []
    for rng in np.random.default_rng(seed).spawn(copies):
        values = Chain(system, rng).run()
        refusals.require_agreement(sample, system, values)
        filled = {name: with_values(frame.variables[name], values[name], sample.counts) for name in blanks}
        read = {name: _as_read(sample.used(name), filled[name].column, blanks[name], rng) for name in blanks}
        variables, helpers = {**frame.variables, **filled}, replace(system.helpers, values=values)
        frames.append(FrameWithHelpers(frame.specification, with_columns(sample, read), variables, helpers))
    return frames
