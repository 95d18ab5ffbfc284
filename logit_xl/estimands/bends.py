"""Finds the predictors that the model takes as straight lines, and along which the data clearly bend."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from logit_xl.errors import LogitError
from logit_xl.estimands.defaults import FEW_VALUES, outcomes_to_compare, values_along
from logit_xl.estimands.drivers import drivers_of
from logit_xl.estimands.joint_tests import joint_wald
from logit_xl.estimands.outcomes import outcome_of
from logit_xl.estimands.people import FEWEST, people_of
from logit_xl.estimands.shapes import Audience, Pattern, along_curve, is_curved, profile, widest
from logit_xl.estimands.submodels import submodels_of
from logit_xl.fitting.estimate import fit_frame
from logit_xl.fitting.models import Fit, once_for_all_levels
from logit_xl.fitting.pooled import copies_of
from logit_xl.language.model import USUAL_SPLINE_SIZE, Atom
from logit_xl.libraries import chdtrc, unique
from logit_xl.terms.pieces import Piece, Regressor
from logit_xl.terms.specification import Variable, framed, level_piece, spline_pieces

_GROUPS, _COPIES = 8, 10
_WORTH_A_REFIT, _MOST_REFITS = 0.05, 4
_CLEAR = 0.01  # shared among the predictors that are checked
_MATTERS = 0.2  # of the curve's range, by which the line must miss it: many rows can show any slight bend


class Bend(NamedTuple):
    curve: Pattern  # in a model that can follow it
    atom: Atom  # to put in the line's place


def _doubt(fit: Fit, variable: Variable) -> float:
    """A rough p-value for the line, from the residuals in groups along it."""
    cuts = np.unique(variable.quantiles(*np.linspace(0, 1, _GROUPS + 1)[:-1]))
    groups, weights = np.searchsorted(cuts, variable.column.values), fit.sample.weights
    if (count := np.count_nonzero(np.bincount(groups))) < 3:
        return 1.0
    squares = []
    for model in outcomes_to_compare(fit):
        means = model.fitted_means
        residuals = model.family.observed(fit.sample.outcome) - means
        variances = np.abs(means * (1 - means)) if outcome_of(fit).has_risks else residuals**2
        spread = np.bincount(groups, weights**2 / fit.sample.counts * variances)
        squares.append(np.nansum(np.bincount(groups, weights * residuals) ** 2 / spread))
    return float(chdtrc(count - 2, max(squares)))


def _curve_for(variable: Variable) -> tuple[Atom, list[Piece]] | None:
    """A category for few values, or else a spline, with the pieces that it adds to the line.

    A square would do for neither, since it makes a turn out of a curve that only levels off.
    """
    if len(unique(variable.column.values)) <= FEW_VALUES:
        pieces = [level_piece(variable.column, value) for value in values_along(variable)[1:-1]]
        return Atom(variable.name, "factor"), pieces
    for size in range(USUAL_SPLINE_SIZE, 1, -1):
        with suppress(LogitError):  # ties leave too few knots
            return (atom := Atom(variable.name, "spline", size=size)), spline_pieces(atom, variable)[1:]
    return None


def _hides_everyone(fit: Fit, variable: Variable) -> bool:
    """Whether each part of a curve would rest on enough people for readers who may not see the rows."""
    people, (distinct, places) = (
        people_of(fit.sample, fit.options),
        np.unique(variable.column.values, False, True),
    )
    if len(distinct) <= FEW_VALUES:
        return not people.are_few(places).any()
    return people.among(places >= 0) >= 4 * FEWEST * USUAL_SPLINE_SIZE


def _bend(fit: Fit, variable: Variable, audience: Audience, checked: int) -> Bend | None:
    if not (found := _curve_for(variable)) or not (audience.sees_rows or _hides_everyone(fit, variable)):
        return None
    (atom, pieces), terms, own = found, fit.specification.terms, fit.specification.regressors
    regressors = [*own, *(Regressor((piece,), len(terms)) for piece in pieces)]
    curved = fit_frame(
        fit.formula, framed([*terms, (atom,)], regressors, fit.variables, fit.sample), fit.options
    )
    if not joint_wald(curved, submodels_of(curved).places([len(terms)])).p < _CLEAR / checked:
        return None
    curve = widest(curved, lambda model: along_curve(model, variable, audience.along(variable)))
    if isinstance(curve, str):
        return None
    line = profile(replace(fit, family=curve.fit.family), variable, curve.values)[1]
    is_far = len(line) == len(curve.values) and np.abs(curve.heights - line).max() > _MATTERS * abs(
        curve.swing
    )
    return Bend(curve, atom) if is_far else None


def _lines(fit: Fit) -> Iterator[Variable]:
    for driver in drivers_of(fit):
        one = driver.variable
        is_plain = (Atom(one.name),) in fit.specification.terms and not one.is_category
        if is_plain and not is_curved(fit, one, driver.regressors):
            yield one


@once_for_all_levels
def bends_of(fit: Fit, audience: Audience) -> dict[str, Bend]:
    """The bends, by predictor. Each one's model has the curves of those before it.

    An imputed model must show a bend in each of its first few copies. Matched sets have no residuals.
    """
    if fit.options.matched:
        return {}
    (model, *others), bends = (copy.fitted for copy in copies_of(fit)[:_COPIES]), {}
    doubts = {one.name: _doubt(model, model.variables[one.name]) for one in _lines(fit)}
    for name in sorted(doubts, key=doubts.__getitem__)[:_MOST_REFITS]:
        found = (_bend(one, one.variables[name], audience, len(doubts)) for one in (model, *others))
        with suppress(LogitError):  # the rows cannot bear a curve
            if doubts[name] < _WORTH_A_REFIT and (bend := next(found)) and all(found):
                bends[name], model = bend, bend.curve.fit
    return bends
