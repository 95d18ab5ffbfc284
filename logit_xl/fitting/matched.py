"""The conditional logit for matched sets, which asks only which rows of each set are its cases.

A set with k cases has the likelihood exp(Σ η over its cases) / Σ exp(Σ η over each k of its rows),
from which its own intercept has cancelled.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from logit_xl import limits
from logit_xl.arrays import Floats, Integers, Mask
from logit_xl.cells.reading import group_codes
from logit_xl.errors import LogitError, counted, listed, quoted
from logit_xl.fitting.covariance import Covariance
from logit_xl.fitting.divergence import mixture, scaled
from logit_xl.fitting.family import Family
from logit_xl.fitting.glm import Logistic
from logit_xl.fitting.likelihood import Likelihood
from logit_xl.fitting.links import LINKS
from logit_xl.fitting.models import Fit
from logit_xl.fitting.newton import Solution, State, maximise
from logit_xl.fitting.separation import separable
from logit_xl.language.model import ModelFormula
from logit_xl.language.options import Options
from logit_xl.libraries import conditional_logit, expit, factorize
from logit_xl.products import weighted_squares
from logit_xl.terms.basis import full_rank_basis
from logit_xl.terms.design import Design
from logit_xl.terms.left_out import LeftOut, Reason, reasons_text
from logit_xl.terms.pieces import Piece, Regressor
from logit_xl.terms.sample import Sample
from logit_xl.terms.specification import ModelFrame

_VAST_ERROR = 1e3  # in units of η
_ROUNDING = 1e-14


def no_probabilities(*_: Any, **__: Any) -> NoReturn:
    raise LogitError(
        "A matched model gives odds ratios, and no probabilities: it compares rows only within their sets, "
        "and does not estimate how common the outcome is in any of them."
    )


class Conditional(Family):
    """The family of a matched model, in which a row has no likelihood or probability of its own."""

    null_predictors = terms = mean = curvature = no_probabilities

    def places(self, columns: int) -> Integers:
        return np.arange(columns)[None]


def _state_of_sets(sets: Floats, cases: int, slopes: Floats) -> State:
    """ℓ, U and I for an array of sets × rows × columns, in which each set's cases come first and total zero.

    Those are minus the log of the denominator, and minus the mean and the variance of the columns' total over
    k rows. A choice of j among the first rows either takes the last of them or leaves it (Gail's recursion).
    """
    count, size, width = sets.shape
    log_sums, means = np.full((count, cases + 1), -np.inf), np.zeros((count, cases + 1, width))
    log_sums[:, 0], steps = 0, []
    for row in range(size):
        chosen = slice(max(1, cases - size + row + 1), min(row + 1, cases) + 1)  # from which k can be reached
        fewer = slice(chosen.start - 1, chosen.stop - 1)
        taking = log_sums[:, fewer] + (sets[:, row] @ slopes)[:, None]
        log_odds, gaps = taking - log_sums[:, chosen], means[:, fewer] + sets[:, row, None] - means[:, chosen]
        log_sums[:, chosen] = np.logaddexp(taking, log_sums[:, chosen])
        means[:, chosen] += expit(log_odds)[..., None] * gaps
        steps.append((chosen, fewer, log_odds, gaps))
    # By the law of total variance, each choice adds its own, times the chance that it is met.
    chances, information = np.zeros((count, cases + 1)), np.zeros((width, width))
    chances[:, cases] = 1
    for chosen, fewer, log_odds, gaps in reversed(steps):
        taken, left = chances[:, chosen] * expit(log_odds), expit(-log_odds)
        information += weighted_squares(gaps.reshape(taken.size, width).T, (taken * left).ravel())
        chances[:, chosen] *= left
        chances[:, fewer] += taken
    return State(-float(log_sums[:, cases].sum()), -means[:, cases].sum(axis=0), information)


@dataclass(frozen=True, eq=False, kw_only=True)
class ConditionalLikelihood(Likelihood):
    """The likelihood of the design's slopes, whose rows are in order of set, with the cases first."""

    sizes: Integers  # of the sets
    cases: Integers

    predictors = influences = no_probabilities

    @cached_property
    def _starts(self) -> Integers:
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def to_raw(self) -> Floats:
        return np.vstack([np.zeros(self.design.rank - 1), self.design.to_raw[1:, 1:]])

    def null_coefficients(self) -> Floats:
        return np.zeros(self.design.rank - 1)

    def _columns(self) -> Floats:
        """Each row less the mean of its set's cases, so that a denominator is just 1 / the likelihood."""
        columns = np.hstack([block[1:] for _, block in self.design.dense_blocks()]).T
        means = np.add.reduceat(columns * self.outcome[:, None], self._starts) / self.cases[:, None]
        return columns - np.repeat(means, self.sizes, axis=0)

    def __call__(self, parameters: Floats, expected: bool = False) -> State:
        columns, states = self._columns(), []
        for size, cases in np.unique([self.sizes, self.cases], axis=1).T:
            starts = self._starts[(self.sizes == size) & (self.cases == cases)]
            states.append(_state_of_sets(columns[starts[:, None] + np.arange(size)], cases, parameters))
        return State(*map(sum, zip(*states, strict=True)))  # type: ignore[arg-type]

    def finished(self, start: Floats) -> Solution:
        """The maximum of statsmodels' likelihood. Its own Hessian is a rough and slow difference."""
        sets = np.repeat(np.arange(len(self.sizes)), self.sizes)
        theirs = conditional_logit(self.outcome, self._columns(), sets)

        def objective(slopes: Floats) -> State:
            value, score = theirs(slopes)
            return State(value if np.isfinite(score).all() else np.nan, score, self(slopes).information)

        with np.errstate(all="ignore"):  # an overflow leaves the loop stuck
            return maximise(objective, start, self.column_scale, patient=True)


@dataclass(frozen=True, eq=False, kw_only=True)
class MatchedFit(Fit):
    """A conditional logit. The intercept never varies within a set, so it is the first of the `redundant`."""

    null_log_likelihood: float
    sets: int


def _sets(sample: Sample, name: str) -> tuple[Integers, Mask]:
    """Each row's set, and whether that set has both a case and a control. It is refused if none has."""
    sets, _ = factorize(group_codes(sample.table, name)[sample.rows])
    cases = np.bincount(sets, sample.outcome)
    is_informative = ((cases > 0) & (cases < np.bincount(sets)))[sets]
    if not is_informative.any():
        left_out = f" Left out: {reasons_text(sample.left_out)}." if sample.left_out else ""
        raise LogitError(
            f"No set in column {quoted(name)} has both a case ({sample.event}) and a control. "
            f"The option matched needs the column whose code a case shares with its controls.{left_out}",
            column=name,
        )
    return sets, is_informative


def informative_sets(sample: Sample, name: str) -> Sample:
    """The sample less the sets that have no case or no control, which say nothing about any slope."""
    _, kept = _sets(sample, name)
    if kept.all():
        return sample
    return replace(
        sample, rows=sample.rows[kept], outcome=sample.outcome[kept], counts=sample.counts[kept],
        weights=sample.weights[kept], average_weights=sample.average_weights[kept],
        left_out=(*sample.left_out, LeftOut(Reason.NO_CASE_OR_CONTROL, sample.rows[~kept], name)),
    )  # fmt: skip


def _require_size(name: str, sizes: Integers, cases: Integers, terms: int) -> None:
    advice = f"With sets so large, take out the option matched and put factor({name}) in the model."
    limits.require(sizes.max(), limits.MATCHED_SET, f"rows in one set of {quoted(name)}", advice)
    pairs = int(cases @ (sizes - cases))
    advice = advice if sizes.mean() > 50 else "Use fewer sets."
    limits.require(pairs, limits.MATCHED_PAIRS, "pairs of a case and a control within sets", advice)
    limits.require(
        pairs * terms, limits.MATCHED_WORK, "case-control pairs × terms", "Use fewer terms or sets."
    )


def _differences(
    frame: ModelFrame, places: Sequence[int], rows: Integers, others: Integers
) -> tuple[list[Regressor], dict[str, Floats]]:
    """Regressors and values for the differences between these rows and the others, less rounding error."""
    regressors, values = [], {}
    for j in places:
        one = frame.specification.regressors[j]
        column = one.of(frame.values)
        gaps = column[rows] - column[others]
        values[str(j)] = np.where(np.abs(gaps) > _ROUNDING * np.abs(column[rows]), gaps, 0)
        regressors.append(Regressor((Piece(str(j), one.label),)))
    return regressors, values


def _refuse_separation(frame: ModelFrame, rows: Integers, sizes: Integers, cases: Integers) -> None:
    """Refuses if some direction ranks a case above its control, and none below. It names the columns."""
    sets = zip(np.split(rows, np.cumsum(sizes)[:-1]), cases, strict=True)
    pairs = np.hstack([(np.repeat(own[:k], len(own) - k), np.tile(own[k:], k)) for own, k in sets])
    regressors, ones = frame.specification.regressors, np.ones(pairs.shape[1])

    def separated(names: Sequence[str]) -> Mask:
        places = [j for j, r in enumerate(regressors) if j and all(p.variable in names for p in r.pieces)]
        if not places:
            return ones == 0
        gaps, values = _differences(frame, places, *pairs)
        scale = np.array([np.median(np.abs(v[v != 0])) if v.any() else 1 for v in values.values()])
        design = Design(gaps, values, len(ones), np.zeros(len(gaps)))
        return separable(Likelihood(design, scale, Logistic(LINKS["logit"]), ones, ones), ones[None] == 1)[0]

    names = list(frame.variables)
    if not (found := separated(names)).any():
        return
    for name in reversed(list(frame.variables)):
        if separated(fewer := [other for other in names if other != name])[found].all():
            names = fewer
    count = len(np.unique(np.repeat(np.arange(len(sizes)), cases * (sizes - cases))[found]))
    raise LogitError(
        f"Separation: {listed(map(quoted, names))} {'tells' if len(names) == 1 else 'together tell'} cases "
        f"from their controls in {counted(count, 'set')} without a single exception, so an odds ratio is "
        "zero or infinite. Leave out a column that was recorded after the outcome. If the cause is only "
        "that sets are few, pool rare levels or use fewer terms.",
        column=names[0],
    )


def _maximum(likelihood: ConditionalLikelihood, frame: ModelFrame, rows: Integers) -> Solution:
    """The estimates. statsmodels takes the sets one by one, so it starts at our own maximum."""
    solution = likelihood.maximum(likelihood.null_coefficients())
    if not len(solution.coefficients):
        return solution
    root = solution.root
    if root is None or (np.linalg.norm(root, axis=1) * likelihood.column_scale).max() > _VAST_ERROR:
        _refuse_separation(frame, rows, likelihood.sizes, likelihood.cases)
        solution = likelihood.maximum(solution.coefficients, patient=True)
    if solution.converged and (solution := likelihood.finished(solution.coefficients)).converged:
        return solution
    raise LogitError(
        "The matched fit did not converge, so there are no numbers to give. "
        "Look for extreme values or nearly identical predictors, or use fewer terms."
    )


def fit_matched(formula: ModelFormula, frame: ModelFrame, options: Options, errors: bool) -> MatchedFit:
    """The conditional logit within the matched sets. Without `errors`, it has no covariance."""
    sample, terms, name = frame.sample, len(frame.specification.regressors), str(options.matched)
    sets, is_informative = _sets(sample, name)
    rows = np.lexsort((-sample.outcome, sets))
    rows = rows[is_informative[rows]]
    _, starts, sizes = np.unique(sets[rows], return_index=True, return_counts=True)
    outcome = sample.outcome[rows]
    cases = np.add.reduceat(outcome, starts).astype(np.intp)
    _require_size(name, sizes, cases, terms)
    regressors, values = _differences(frame, range(1, terms), rows, np.repeat(rows[starts], sizes))
    basis = full_rank_basis([Regressor(()), *regressors], values, len(rows))
    family = Conditional(LINKS["logit"])
    likelihood = ConditionalLikelihood(
        basis.design, basis.column_scale[1:], family, outcome, np.ones(len(rows)), sizes=sizes, cases=cases
    )
    solution, to_raw = _maximum(likelihood, frame, rows), likelihood.to_raw
    root, estimates = solution.root, to_raw @ solution.coefficients
    assert root is not None
    return MatchedFit(
        options=options, family=family, frame=frame, formula=formula,
        estimates=estimates, coefficients=estimates,
        covariance=Covariance(to_raw @ root, to_raw, root) if errors else None,
        likelihood=likelihood, solution=solution, rows=rows, sets=len(sizes),
        log_likelihood=solution.state.value,
        null_log_likelihood=likelihood(likelihood.null_coefficients()).value,
        redundant=(0, *basis.dropped),
        null_direction=mixture(scaled(basis.null_space, frame)) if basis.dropped else None,
    )  # fmt: skip
