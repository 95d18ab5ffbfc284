"""Each case's prediction from a refit that never saw its outcome."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from logit_xl.arrays import Floats, Integers, Mask
from logit_xl.errors import LogitError
from logit_xl.estimands.folds import FEWEST_UNITS, Folds, folds_of
from logit_xl.fitting.correlated import CorrelatedFit, pooled_within
from logit_xl.fitting.estimate import likelihood_of
from logit_xl.fitting.firth import Penalised, with_refitted_intercept
from logit_xl.fitting.likelihood import Likelihood
from logit_xl.fitting.matched import no_probabilities
from logit_xl.fitting.models import FirthFit, Fit, once_for_all_levels
from logit_xl.fitting.newton import Objective, Solution, State, maximise
from logit_xl.fitting.pooled import ImputedFit
from logit_xl.fitting.scales import MEANS
from logit_xl.imputation.copies import completed
from logit_xl.products import dot, product
from logit_xl.terms.basis import full_rank_basis
from logit_xl.terms.sample import draw_sample

FOLDS = 10
_TOLERANCE = 1e-4  # on the last step, which leaves an error of about its square
_FAINT = 1e-7  # of the information in all the rows
_TRACE = 1e-3  # of a row's weight
_UNSETTLED = 1e3  # an SE, in units of η


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The parts of the folds that can be tested, with what was predicted for them."""

    folds: Folds
    outcome: Floats
    weights: Floats  # for averaging
    eta: Floats  # a row for each linear predictor
    null_eta: Floats  # the same, had the refit no predictors
    steadied: int  # refits that needed the prior

    def means(self, fit: Fit) -> Floats:
        """The predictions. Risks keep seven digits, so that a refit's last rounding breaks no tie."""
        means = fit.family.mean(self.eta)[0]
        return means if fit.scale is MEANS else means.astype(np.float32).astype(float)


def _correlated(likelihood: Likelihood, clusters: Integers, correlation: float) -> Objective:
    """The equations of `fitting/correlated.py` at a given correlation, for Newton's steps to solve."""
    columns = likelihood.design.times(np.eye(likelihood.design.rank))

    def equations(at: Floats) -> State:
        terms = likelihood.family.terms(product(at[None], columns), likelihood.outcome)
        factors = np.sqrt(terms.expected[0])
        slopes, residuals = columns * factors, terms.score[0] / (factors + 1e-300)
        shared, totals, bread = pooled_within(slopes, clusters, correlation)
        score = slopes @ residuals - totals @ (shared * np.bincount(clusters, residuals))
        return State(0 * terms.log_likelihood.sum(), score, bread)  # level wherever the risks are possible

    return equations


def _is_settled(solution: Solution, scale: Floats) -> bool:
    return solution.root is not None and (np.linalg.norm(solution.root, axis=1) * scale).max() < _UNSETTLED


def _as_fitted(fit: Fit, training: Likelihood, start: Floats, clusters: Integers | None) -> Floats | None:
    """The parameters by the model's own method; None if these rows leave some open, or on a boundary."""
    if fit.divergence or fit.on_boundary:
        return None
    objective: Objective = Penalised(training) if isinstance(fit, FirthFit) else training
    if isinstance(fit, CorrelatedFit) and clusters is not None:
        objective = _correlated(training, clusters, fit.correlation)
    scale = training.column_scale
    solution = maximise(objective, start, scale, tolerance=_TOLERANCE)
    if not isinstance(fit, FirthFit):
        return solution.coefficients if _is_settled(solution, scale) else None
    with suppress(LogitError):
        if _is_settled(solution := solution if solution.converged else Penalised(training).maximum(), scale):
            return with_refitted_intercept(training, solution.coefficients)
    return None


def _steadied(fit: Fit, training: Likelihood, whole: Likelihood, start: Floats | None = None) -> Floats:
    """The maximum of ℓ - ½ ε (β - β₀)' I₀ (β - β₀), under a faint prior that everyone is alike.

    So an unseen level gets the overall risk, whichever is the reference, and separation stays finite.
    """
    null, cases = whole.null_coefficients(), whole.weights.sum()
    share = 1 / cases if isinstance(fit, FirthFit) else _FAINT  # Firth's own penalty is worth about a case
    prior = whole(null, expected=True).information * share
    if training.family.edges:  # a barrier, which keeps the risks within 0 to 1
        rate = np.average(whole.outcome, weights=whole.weights)
        training = replace(training, outcome=training.outcome + (rate - training.outcome) / cases)

    def posterior(at: Floats) -> State:
        value, score, information = training(at)
        pull = prior @ (at - null)
        return State(value - dot(pull, at - null) / 2, score - pull, information + prior)

    for at in [null] if start is None else [start, null]:
        if (
            best := maximise(posterior, at, whole.column_scale, patient=True, tolerance=_TOLERANCE)
        ).converged:
            return best.coefficients
    raise LogitError(
        "The model cannot be validated, because it does not converge once some rows are held out. "
        "Pool rare levels, or use fewer terms."
    )


def _imputed_afresh(fit: Fit, whole: Likelihood, is_held: Mask, seed: int) -> Likelihood:
    """The rows with their blanks imputed again, while the held-out outcomes are shuffled to say nothing."""
    sample = draw_sample(fit.sample.table, fit.formula, fit.options)  # the fit's own has its blanks filled
    outcome = sample.outcome.copy()
    outcome[is_held] = np.random.default_rng(seed).permutation(outcome[is_held])
    (frame,) = completed(fit.formula, replace(sample, outcome=outcome), fit.options, 1, seed)
    return replace(whole, design=replace(whole.design, values=frame.values))


@once_for_all_levels
def held_out(fit: Fit, wanted: int) -> HeldOut:
    """The predictions of cross-validation. An imputed model is tested on its complete rows."""
    if fit.options.matched:
        no_probabilities()
    if fit.rank == fit.intercepts:
        raise LogitError("The model has no predictors, so there is nothing to validate.")
    sample, whole, folds = fit.sample, fit.likelihood, folds_of(fit, wanted)
    if fit.divergence:  # its likelihood has set the separated rows aside
        basis = full_rank_basis(fit.specification.regressors, fit.frame.values, len(sample))
        whole = likelihood_of(basis, sample, fit.options, slice(None))
    # Each refit has one maximum, so a start that has seen every outcome gives none away.
    start = _steadied(fit, whole, whole) if fit.divergence or fit.on_boundary else fit.solution.coefficients
    eta, null_eta = np.empty((2, len(whole.places), len(folds.rows)))
    steadied, family = 0, whole.family
    for fold in range(folds.number):
        own = np.flatnonzero(folds.fold == fold)
        left = 1 - np.bincount(folds.rows[own], folds.counts[own], len(sample)) / sample.counts
        if fit.options.family == "ordinal":  # with no trace of a level, the cuts on its two sides would cross
            left[~np.isin(sample.outcome, sample.outcome[left > 0])] = _TRACE
        source, rows = whole, np.flatnonzero(left)
        if isinstance(fit, ImputedFit):
            source = _imputed_afresh(fit, whole, left < 1, fit.options.seed + 1 + fold)
        outcome, weights = sample.outcome[rows], (sample.weights * left)[rows]
        training = replace(source, design=source.design.take(rows), outcome=outcome, weights=weights)
        at = _as_fitted(fit, training, start, None if folds.units is None else folds.units[rows])
        if at is None:
            at, steadied = _steadied(fit, training, source, start), steadied + 1
        eta[:, own] = whole.design.take(folds.rows[own]).times(at[whole.places])
        null_eta[:, own] = family.null_predictors(sample.outcome, sample.weights * (left + _FAINT))[:, None]
    if isinstance(fit, ImputedFit):
        kept = ~fit.is_imputed[folds.rows]
        units = None if folds.units is None else np.unique(folds.units[kept], return_inverse=True)[1]
        folds = folds._replace(rows=folds.rows[kept], counts=folds.counts[kept], fold=folds.fold[kept])
        folds, eta, null_eta = folds._replace(units=units), eta[:, kept], null_eta[:, kept]
        if len(np.unique(sample.outcome[folds.rows])) < 2 or len(folds.rows) < FEWEST_UNITS:
            raise LogitError("An imputed model is tested on the rows without a blank, and they are too few.")
    weights = (sample.average_weights / sample.counts)[folds.rows] * folds.counts
    return HeldOut(folds, sample.outcome[folds.rows], weights, eta, null_eta, steadied)
