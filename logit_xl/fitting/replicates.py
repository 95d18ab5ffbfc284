"""Replicate weights: V = Σᵣ factorᵣ (θᵣ - θ)², about the full-sample estimate."""

from dataclasses import dataclass, replace

import numpy as np

from logit_xl.arrays import Floats, Integers
from logit_xl.errors import LogitError, quoted
from logit_xl.fitting.likelihood import Likelihood
from logit_xl.language.options import Options
from logit_xl.terms.sample import Sample, require_amounts

_ROUNDING = 1e-3  # in the ratio of two weights, which files often round


@dataclass(frozen=True, eq=False)
class Replicates:
    factors: Floats
    degrees_of_freedom: float
    coefficients: Floats  # the design's own, a row for each replicate


def replicate_weights(sample: Sample, name: str) -> Floats:
    weights = sample.counts * sample.used(name).values
    if not weights.any():
        raise LogitError(f"The replicate weight {quoted(name)} is zero in every row used.")
    return weights / weights.sum() * sample.cases


def _require_full_weights(sample: Sample, options: Options, weights: Floats) -> None:
    """Refuses mere multipliers. Dividing by the weight adds spread to those, and steadies full weights."""
    first = sample.column(options.replicates[0]).values
    both = (first > 0) & (weights > 0)
    if not both.any():
        return
    replicate, weight = np.log(first[both]), np.log(weights[both])
    if (replicate - weight).var() > replicate.var() + weight.var() / 2 + 1e-9:
        raise LogitError(
            f"The replicate weight {quoted(options.replicates[0])} does not follow {quoted(options.weights)}."
            " If the replicate columns are multipliers, multiply them by the weight first."
        )


def _jackknife_strata(sample: Sample, options: Options, weights: Floats) -> list[float]:
    """Each replicate's stratum: from the strata column, or as the rows whose weights it changes."""
    strata: list[float] = []
    for name in options.replicates:
        ratio = sample.column(name).values / np.where(weights > 0, weights, np.nan)
        if options.strata:
            found = np.unique(sample.column(options.strata).values[ratio == 0])
        else:
            changed = np.abs(ratio - 1) > _ROUNDING
            raised = ratio[changed & (ratio > 0)]
            found = np.flatnonzero(changed)[:1] if raised.size and np.ptp(raised) < _ROUNDING else np.empty(0)
        strata.append(float(found[0]) if len(found) == 1 else np.nan)
    return strata


def _factors(sample: Sample, options: Options) -> tuple[Floats, int]:
    """Each replicate's factor, and the degrees of freedom."""
    count, weights = len(options.replicates), sample.column(str(options.weights)).values
    for name in options.replicates:
        require_amounts(sample.table, sample.column(name), "replicate weights")
    _require_full_weights(sample, options, weights)
    if options.replicate_type != "jkn":
        factors = {"jk1": count - 1, "brr": 1, "fay": (1 - options.fay) ** -2, "sdr": 4}
        return np.full(count, factors[str(options.replicate_type)] / count), count - 1
    strata = _jackknife_strata(sample, options, weights)
    _, places, sizes = np.unique(strata, return_inverse=True, return_counts=True)
    if np.isnan(strata).any() or (sizes < 2).any():
        raise LogitError(
            "With replicate type=jkn, each replicate must drop one PSU of one stratum, and each stratum needs"
            " a replicate for each of its PSUs. These weights do not show that. Add the strata option, or"
            " check the type."
        )
    return (1 - 1 / sizes)[places], count - len(sizes)


def refit_replicates(
    likelihood: Likelihood, at: Floats, rows: slice | Integers, sample: Sample, options: Options
) -> Replicates:
    """The fit under each replicate weight. The likelihood has the sample's `rows`."""
    (factors, freedom), refits = _factors(sample, options), []
    for name in options.replicates:
        solution = replace(likelihood, weights=replicate_weights(sample, name)[rows]).maximum(at)
        if not solution.converged:
            raise LogitError(
                f"The model cannot be fitted with the replicate weight {quoted(name)}: a rare level may have"
                " no rows or no events in it. Merge rare levels, or use the strata and psu options."
            )
        refits.append(solution.coefficients)
    return Replicates(factors, freedom, np.array(refits))
