"""Fitting a specification to a sample: the order in which the loop, its checks and the covariance run."""

from dataclasses import replace

import numpy as np

from logit_xl.arrays import Floats, Integers
from logit_xl.cells.table import Table
from logit_xl.errors import LogitError
from logit_xl.fitting.covariance import estimate_covariance
from logit_xl.fitting.divergence import Divergence, mixture, scaled
from logit_xl.fitting.families import family_of
from logit_xl.fitting.firth import Penalised, with_refitted_intercept
from logit_xl.fitting.likelihood import Likelihood
from logit_xl.fitting.models import FirthFit, Fit
from logit_xl.fitting.newton import Solution, inverse_root
from logit_xl.fitting.separation import separated_rows
from logit_xl.fitting.separation_cause import describe_separation
from logit_xl.language.model import ModelFormula
from logit_xl.language.options import Options
from logit_xl.terms.choosing import choose_formula
from logit_xl.terms.design import Basis, full_rank_basis
from logit_xl.terms.sample import Sample, draw_sample, require_variation
from logit_xl.terms.specification import ModelFrame, expected_kinds, learn

_VAST_ERROR = 1e3  # in units of η, where real effects are a few units
_CLEAR_OF_EDGE = 1e-6
_ON_EDGE = 1e-5  # the barrier stops just short of the edge


def separation_remedy(options: Options) -> str:
    plain = options.link == "logit" and options.se == "model"
    firth = "Add the option method=firth" if plain else "Try a plain logit model with method=firth"
    return f"{firth}, merge levels, or leave the column out."


def _all_but_separated(options: Options) -> LogitError:
    return LogitError(
        "The outcome is all but separated: only an extreme value keeps some estimate finite, so it has "
        f"no usable SE. Look for that value first. {separation_remedy(options)}"
    )


def likelihood_of(basis: Basis, sample: Sample, options: Options, rows: slice | Integers) -> Likelihood:
    outcome = sample.outcome[rows]
    # A linear regression's η is in the outcome's units, so its steps are judged against their spread.
    unit = outcome.std() + 1e-6 * np.abs(outcome).max() if options.family == "gaussian" else 1
    family = family_of(options.family, options.link)
    return Likelihood(basis.design, basis.reach / unit, family, outcome, sample.weights[rows])


def _has_vast_errors(likelihood: Likelihood, information: Floats) -> bool:
    try:
        errors = np.linalg.norm(inverse_root(information), axis=1)
    except np.linalg.LinAlgError:
        return True
    return bool((errors * likelihood.reach).max() > _VAST_ERROR)


def _may_be_separated(likelihood: Likelihood, solution: Solution) -> bool:
    if not likelihood.family.link.open_ends:
        return False
    return not solution.converged or _has_vast_errors(likelihood, solution.state.information)


def _is_nearly_separated(likelihood: Likelihood, at: Floats, information: Floats) -> bool:
    """Whether several rows are fitted perfectly by an η that the data do not fix. One is just an outlier."""
    if not likelihood.family.link.open_ends or not _has_vast_errors(likelihood, information):
        return False
    try:
        root = inverse_root(information)
    except np.linalg.LinAlgError:
        return True
    adrift = 0
    for rows, block in likelihood.design.blocks():
        eta, errors = at @ block, np.linalg.norm(root.T @ block, axis=0)
        is_perfect = likelihood.family.terms(eta, likelihood.outcome[rows]).expected < _VAST_ERROR**-2
        adrift += int(np.count_nonzero(is_perfect & (errors > np.maximum(_VAST_ERROR, 100 * np.abs(eta)))))
    return adrift > 1


def _edge_distance(likelihood: Likelihood, solution: Solution) -> float:
    """How near some fitted mean comes to an end of its range that a finite η can reach."""
    link, eta = likelihood.family.link, likelihood.design.times(solution.coefficients)
    from_zero = link.mean(eta).min() if link.name == "identity" else 1.0
    from_one = link.complement(eta).min() if likelihood.family.name == "binomial" else 1.0
    return float(min(from_zero, from_one))


def _finish(likelihood: Likelihood, solution: Solution) -> tuple[Solution, bool]:
    """See a fit through once separation is ruled out. Also says whether it ends on the boundary."""
    if likelihood.family.has_boundary:
        if solution.converged and _edge_distance(likelihood, solution) > _CLEAR_OF_EDGE:
            return solution, False
        solution = likelihood.maximum_within_bounds()
        if solution.converged and _edge_distance(likelihood, solution) < _ON_EDGE:
            return solution, True
    if likelihood.family.has_boundary or not solution.converged:
        solution = likelihood.maximum(solution.coefficients, patient=True)
    if not solution.converged:
        raise LogitError(
            "The fit did not converge, so there are no numbers to give. Look for extreme values or nearly "
            "identical predictors, use fewer terms, or try the logit link with method=firth."
        )
    # The barrier stays well clear of a maximum that is level with the edge, which only this last fit reaches.
    return solution, likelihood.family.has_boundary and _edge_distance(likelihood, solution) <= _CLEAR_OF_EDGE


def fit_frame(formula: ModelFormula, frame: ModelFrame, options: Options, errors: bool = True) -> Fit:
    regressors, sample, firth = frame.specification.regressors, frame.sample, options.method == "firth"
    basis = whole = full_rank_basis(regressors, frame.values, len(sample))
    rows: slice | Integers = slice(None)
    likelihood = likelihood_of(basis, sample, options, rows)
    solution = Penalised(likelihood).maximum() if firth else likelihood.maximum()
    divergence, unknown = None, []
    if not firth and _may_be_separated(likelihood, solution):
        separated = separated_rows(likelihood, solution)
        if separated.all():
            cause = describe_separation(frame, separated, range(len(regressors)))
            raise LogitError(f"{cause} No term can be estimated. {separation_remedy(options)}")
        if separated.any():
            rows = np.flatnonzero(~separated)
            basis = full_rank_basis(regressors, whole.design.take(rows).values, len(rows), whole.dropped)
            if not len(basis.blind):  # beside a vast value, the other rows only seemed not to move
                raise _all_but_separated(options)
            likelihood = likelihood_of(basis, sample, options, rows)
            solution = likelihood.maximum()
            unknown = np.flatnonzero(basis.blind.any(axis=0)).tolist()
            divergence = Divergence(frame, separated * (2 * sample.outcome - 1), basis.blind)
    solution, on_boundary = _finish(likelihood, solution)

    at, to_raw = solution.coefficients, basis.design.to_raw
    # Under the logit link the loop's own information is already the expected one.
    state = solution.state if options.link == "logit" and not firth else likelihood(at, expected=True)
    fit = (FirthFit if firth else Fit)(
        options=options, frame=frame, formula=formula,
        estimates=to_raw @ at,
        coefficients=to_raw @ (with_refitted_intercept(likelihood, at) if firth else at),
        likelihood=likelihood, solution=solution, rows=rows,
        log_likelihood=state.value, on_boundary=on_boundary,
        redundant=whole.dropped,
        not_estimable=tuple(unknown),
        null_direction=mixture(scaled(whole.blind, frame)) if whole.dropped else None,
        divergence=divergence,
    )  # fmt: skip
    if on_boundary or not errors:
        return fit
    if not firth and _is_nearly_separated(likelihood, at, state.information):
        raise _all_but_separated(options)
    covariance = estimate_covariance(likelihood, at, state.information, rows, sample, options)
    return replace(fit, covariance=covariance)


def fit_table(table: Table, model: str | None, options: Options) -> Fit:
    formula, notes = choose_formula(model, table, options)
    sample = draw_sample(table, formula, options, expected_kinds(formula, options))
    require_variation(sample)
    fit = fit_frame(formula, learn(formula, sample, options), options)
    return replace(fit, notes=tuple(notes))
