"""Fitting a specification to a sample: the order in which the loop, its checks and the covariance run."""

from dataclasses import replace

import numpy as np

from logit_xl.arrays import Floats, Integers, Mask
from logit_xl.cells.table import Table
from logit_xl.errors import LogitError
from logit_xl.fitting.correlated import fit_correlated
from logit_xl.fitting.covariance import estimate_covariance
from logit_xl.fitting.divergence import Divergence, mixture, scaled
from logit_xl.fitting.family import Family, regressor_of
from logit_xl.fitting.firth import Penalised, with_refitted_intercept
from logit_xl.fitting.glm import Binomial, Gaussian, Glm, Logistic, Poisson
from logit_xl.fitting.levels import Multinomial, Ordinal
from logit_xl.fitting.likelihood import Likelihood, Limit
from logit_xl.fitting.links import LINKS
from logit_xl.fitting.matched import fit_matched, informative_sets
from logit_xl.fitting.models import FirthFit, Fit
from logit_xl.fitting.newton import Solution, State
from logit_xl.fitting.separation import moving_only, separated_margins
from logit_xl.fitting.separation_cause import separation_cause
from logit_xl.language.model import ModelFormula
from logit_xl.language.options import Options
from logit_xl.products import lengths
from logit_xl.roots import inverse_root
from logit_xl.terms.basis import Basis, full_rank_basis
from logit_xl.terms.choosing import choose_formula
from logit_xl.terms.outcome_levels import OutcomeLevels
from logit_xl.terms.sample import Sample, draw_sample, require_variation
from logit_xl.terms.specification import ModelFrame, learn

_VAST_ERROR = 1e3  # in units of η, where real effects are a few units
_CLEAR_OF_EDGE = 1e-6
_ON_EDGE = 1e-5  # the barrier stops just short of the edge


def family_of(options: Options, levels: OutcomeLevels | None = None) -> Family:
    if levels and options.family == "ordinal":
        return Ordinal(LINKS[options.link], count=len(levels.labels))
    if levels and options.family == "multinomial":
        return Multinomial(LINKS[options.link], count=len(levels.labels), reference=levels.reference)
    binomial = Logistic if options.link == "logit" else Binomial
    kinds: dict[str, type[Family]] = {"binomial": binomial, "poisson": Poisson, "gaussian": Gaussian}
    return kinds[options.family](LINKS[options.link])


class SeparationError(LogitError):
    """No estimate is finite, or none has a usable SE. `columns` bring that about, if they are known."""

    def __init__(self, problem: str, options: Options, columns: tuple[str, ...] = ()) -> None:
        super().__init__(f"{problem} {separation_remedy(options)}")
        self.columns = columns


def separation_remedy(options: Options) -> str:
    plain = options.link == "logit" and options.se == "model"
    firth = "add the option method=firth" if plain else "try a plain logit model with method=firth"
    last = "merge levels of the outcome" if options.has_levels else firth
    return (
        "Leave out a column that was recorded after the outcome. "
        f"If the cause is only that rows are few, pool rare levels, or {last}."
    )


def _all_but_separated(options: Options) -> SeparationError:
    return SeparationError(
        "The outcome is all but separated: only an extreme value keeps some estimate finite, so it has "
        "no usable SE. Look for that value first.",
        options,
    )


def likelihood_of(basis: Basis, sample: Sample, options: Options, rows: slice | Integers) -> Likelihood:
    family, outcome = family_of(options, sample.levels), sample.outcome[rows]
    scale = basis.column_scale[regressor_of(family.places(basis.design.rank))] / family.unit(outcome)
    return Likelihood(basis.design, scale, family, outcome, sample.weights[rows])


def _has_vast_errors(likelihood: Likelihood, root: Floats) -> bool:
    return bool((lengths(root) * likelihood.column_scale).max() > _VAST_ERROR)


def _is_nearly_separated(likelihood: Likelihood, at: Floats, state: State) -> bool:
    """Whether several rows are fitted perfectly by an η that the data do not fix. One is just an outlier."""
    try:
        root = inverse_root(state.information)
    except np.linalg.LinAlgError:
        return True
    if not _has_vast_errors(likelihood, root):
        return False
    diverging, family, places = 0, likelihood.family, likelihood.places
    for block in likelihood.design.blocks():
        eta = block.times(at[places])
        errors = np.sqrt([block.variances(root[own]) for own in places])
        is_loose = errors > np.maximum(_VAST_ERROR, 100 * np.abs(eta))
        if isinstance(family, Glm):
            is_loose &= family.terms(eta, likelihood.outcome[block.rows]).expected < _VAST_ERROR**-2
        diverging += int(np.count_nonzero(is_loose.any(axis=0)))
    return diverging > 1


def _edge_distance(likelihood: Likelihood, solution: Solution) -> float:
    """How near some fitted mean comes to an end of its range that a finite η can reach."""
    link, eta = likelihood.family.link, likelihood.predictors(solution.coefficients)
    return float(min((link.complement if end else link.mean)(eta).min() for end in likelihood.family.edges))


def _finish(likelihood: Likelihood, solution: Solution) -> tuple[Solution, bool]:
    """The maximum, once separation is ruled out, and whether it lies on the boundary."""
    has_edges = bool(likelihood.family.edges)
    if has_edges:
        if solution.converged and _edge_distance(likelihood, solution) > _CLEAR_OF_EDGE:
            return solution, False
        solution = likelihood.maximum_within_bounds()
        if solution.converged and _edge_distance(likelihood, solution) < _ON_EDGE:
            return solution, True
    if has_edges or not solution.converged:
        solution = likelihood.maximum(solution.coefficients, patient=True)
    if not solution.converged:
        last = "try the logit link with method=firth" if len(likelihood.places) == 1 else "merge rare levels"
        raise LogitError(
            "The fit did not converge, so there are no numbers to give. Look for extreme values or nearly "
            f"identical predictors, use fewer terms, or {last}."
        )
    # The barrier stays well clear of a maximum that is level with the edge, which only this last fit reaches.
    return solution, has_edges and _edge_distance(likelihood, solution) <= _CLEAR_OF_EDGE


def _without_separated_rows(
    frame: ModelFrame, whole: Basis, widened: Mask, options: Options
) -> tuple[Likelihood, slice | Integers, Floats]:
    """The likelihood at its limit, the rows that it has, and the directions that they do not fix."""
    rows = np.flatnonzero(~widened[0])
    values = whole.design.take(rows).values
    basis = full_rank_basis(frame.specification.regressors, values, len(rows), whole.dropped)
    return likelihood_of(basis, frame.sample, options, rows), rows, basis.null_space


def _without_ruled_out_levels(
    frame: ModelFrame, likelihood: Likelihood, widened: Mask
) -> tuple[Likelihood, slice | Integers, Floats]:
    """The same for an outcome with several levels, where a separated row may still choose among some."""
    free, family = moving_only(likelihood, widened), likelihood.family
    limit = Limit(family.margins.sides(likelihood.outcome, widened), free * likelihood.column_scale**2)
    owners = regressor_of(family.places(len(frame.specification.regressors)))
    span = scaled(free @ likelihood.to_raw.T, frame, owners, rounding=1e-9)
    return replace(likelihood, limit=limit), slice(None), span


def _by_likelihood(formula: ModelFormula, frame: ModelFrame, options: Options, errors: bool) -> Fit:
    regressors, sample = frame.specification.regressors, frame.sample
    kind = FirthFit if options.method == "firth" else Fit
    whole = full_rank_basis(regressors, frame.values, len(sample))
    rows: slice | Integers = slice(None)
    likelihood, divergence = likelihood_of(whole, sample, options, rows), None
    family = likelihood.family
    solution = (Penalised(likelihood) if kind is FirthFit else likelihood).maximum()
    can_separate = kind is Fit and family.open_ends
    is_suspect = can_separate and (solution.root is None or _has_vast_errors(likelihood, solution.root))
    if is_suspect:
        widened = separated_margins(likelihood, solution)
        if widened.all():
            cause = separation_cause(frame, family, widened, range(len(regressors)))
            raise SeparationError(f"{cause} No term can be estimated.", options, cause.columns)
        if widened.any():
            likelihood, rows, span = (
                _without_separated_rows(frame, whole, widened, options)
                if isinstance(family, Glm)
                else _without_ruled_out_levels(frame, likelihood, widened)
            )
            if not len(span):  # beside a vast value, the other rows only seemed not to move
                raise _all_but_separated(options)
            solution, divergence = likelihood.maximum(), Divergence(frame, family, widened, span)
    solution, on_boundary = _finish(likelihood, solution)

    at, to_raw = solution.coefficients, likelihood.to_raw
    # In a plain logit the loop's own information is already the expected one.
    state = solution.state if kind is Fit and isinstance(family, Logistic) else likelihood(at, expected=True)
    covariance = None
    if errors and not on_boundary:
        is_cleared = state is solution.state and not is_suspect
        if can_separate and not is_cleared and _is_nearly_separated(likelihood, at, state):
            raise _all_but_separated(options)
        covariance = estimate_covariance(likelihood, at, state.information, rows, sample, options)
    return kind(
        options=options, family=family, frame=frame, formula=formula,
        estimates=to_raw @ at,
        coefficients=to_raw @ (with_refitted_intercept(likelihood, at) if kind is FirthFit else at),
        covariance=covariance, likelihood=likelihood, solution=solution, rows=rows,
        log_likelihood=state.value, on_boundary=on_boundary,
        redundant=whole.dropped,
        not_estimable=divergence.not_estimable if divergence else (),
        null_direction=mixture(scaled(whole.null_space, frame)) if whole.dropped else None,
        divergence=divergence,
    )  # fmt: skip


def fit_frame(formula: ModelFormula, frame: ModelFrame, options: Options, errors: bool = True) -> Fit:
    """The fit of a specification to a sample. Without `errors`, it has no covariance."""
    if options.matched:
        return fit_matched(formula, frame, options, errors)
    fit = _by_likelihood(formula, frame, options, errors)
    return fit_correlated(fit) if options.correlation == "exchangeable" else fit


def fit_table(table: Table, model: str | None, options: Options) -> Fit:
    formula, notes = choose_formula(model, table, options)
    sample = draw_sample(table, formula, options)
    require_variation(sample)
    sample = informative_sets(sample, options.matched) if options.matched else sample
    fit = fit_frame(formula, learn(formula, sample, options), options)
    return replace(fit, notes=tuple(notes))
