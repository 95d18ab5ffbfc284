"""Whether rows of trials vary more than binomially: φ = Pearson's X² / its degrees of freedom."""

from dataclasses import dataclass

import numpy as np

from logit_xl.arrays import Floats, Integers
from logit_xl.fitting.likelihood import Likelihood
from logit_xl.language.options import Options
from logit_xl.libraries import chdtrc
from logit_xl.terms.sample import Sample

_CLEAR = 0.05
_POSSIBLE = 0.2  # on a few rows the test at 0.05 often misses a variance that is twice the binomial


@dataclass(frozen=True, eq=False)
class Dispersion:
    factor: float
    degrees_of_freedom: float
    p: float
    of_rows: Floats  # Williams's 1 + (trials - 1) × a correlation: large rows are the more dispersed

    @property
    def is_clear(self) -> bool:
        return self.p < _CLEAR


def dispersion_of(
    likelihood: Likelihood, at: Floats, rows: slice | Integers, sample: Sample, options: Options
) -> Dispersion | None:
    """The overdispersion. None if there is no sign of it, it is ruled out, or clusters allow for it."""
    if sample.trials is None or options.strictly_binomial or options.cluster or options.psu:
        return None
    _, first, place = np.unique(sample.rows[rows], return_index=True, return_inverse=True)
    counts, trials = sample.counts[rows], sample.trials[sample.rows[rows]]
    cases, events = np.bincount(place, counts), np.bincount(place, counts * likelihood.outcome)
    mean = likelihood.family.link.mean(likelihood.design.times(at))[first]
    usable = (mean > 0) & (mean < 1)  # a Poisson mean may pass 1
    copies = (cases / trials[first])[usable]
    statistic = float(((events / cases - mean) ** 2 * cases / (mean * (1 - mean)))[usable].sum())
    freedom = float(copies.sum()) - likelihood.design.rank
    extra_trials = cases[usable].sum() / copies.sum() - 1
    if freedom < 1 or not extra_trials > 0 or (p := float(chdtrc(freedom, statistic))) >= _POSSIBLE:
        return None
    factor = statistic / freedom
    return Dispersion(factor, freedom, p, 1 + (trials - 1) * (factor - 1) / extra_trials)
