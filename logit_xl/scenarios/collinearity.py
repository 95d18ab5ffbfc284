"""Predictors that the others all but fix, and the scenarios that pull them apart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from logit_xl.arrays import Floats, odd_stride
from logit_xl.derived.search import helpers_of
from logit_xl.fitting.models import Model, once_for_all_levels
from logit_xl.products import lengths
from logit_xl.roots import inverse_root
from logit_xl.scenarios.scenario import Group, Scenario, changed_values
from logit_xl.terms.basis import centred
from logit_xl.terms.design import Design
from logit_xl.terms.pieces import Piece, Regressor

_ROWS, _ROWS_PER_PIECE, _FEWEST_SPARE_ROWS = 2000, 10, 10
_UNEXPLAINED = 0.15  # of a column's variance
_EXACT = 1e-6  # such a column is redundant, and a scenario that breaks it is refused
_RIDGE = 1e-10
_TAIL = 0.005  # of the residuals, at each end, that count as unseen
_MOST_UNSEEN = 0.25  # of a scenario's rows
_PARTNER = 0.3  # of the largest part that a predictor plays in fixing the column


@dataclass(frozen=True, eq=False)
class NearlyFixed:
    """A column, with the range of its residuals from a regression on the other predictors."""

    names: tuple[str, ...]  # its predictor, then the chief ones that fix it
    weights: Mapping[Piece, float]  # the residual is the weighted sum of these pieces
    low: float
    high: float

    def unseen(self, values: Mapping[str, Any]) -> Any:
        """Which rows have a residual beyond that range."""
        residuals = sum(weight * piece.of(values[piece.variable]) for piece, weight in self.weights.items())
        return (residuals < self.low) | (residuals > self.high)


def _nearly_fixed(pieces: Sequence[Piece], design: Design, own: str, weights: Floats) -> NearlyFixed:
    owners = np.array([piece.variable for piece in pieces])
    others = set(owners.tolist()) - {own}
    parts = {name: design.times(np.append(0, weights * (owners == name))).std() for name in others}
    ranked = sorted(parts, key=lambda name: -parts[name])
    partners = [name for name in ranked if parts[name] >= _PARTNER * parts[ranked[0]]]
    residuals = design.times(np.append(weights @ design.centre[1:], weights))
    low, high = np.quantile(residuals, [_TAIL, 1 - _TAIL]) + np.array([-1e-3, 1e-3]) * residuals.std()
    return NearlyFixed((own, *partners), dict(zip(pieces, weights.tolist(), strict=True)), low, high)


@once_for_all_levels
def nearly_fixed(fit: Model) -> list[NearlyFixed]:
    if not fit.has_rows or len(fit.variables) < 2 or fit.options.matched:  # which has no what-ifs
        return []
    regressors = fit.specification.regressors
    pieces = list(dict.fromkeys(piece for regressor in regressors for piece in regressor.pieces))
    stride = odd_stride(len(fit.sample), max(_ROWS, _ROWS_PER_PIECE * len(pieces)))
    values = {name: column[::stride] for name, column in fit.frame.values.items()}
    size = len(range(len(fit.sample))[::stride])
    if (spare := size - len(pieces) - 1) < _FEWEST_SPARE_ROWS:
        return []
    design = centred([Regressor(()), *(Regressor((piece,)) for piece in pieces)], values, size)
    gram = design.gram()
    squares = np.diag(gram)[1:] - gram[0, 1:] ** 2 / size  # about the means
    spreads = np.sqrt(np.where(squares > 0, squares, size))
    np.fill_diagonal(gram[1:, 1:], np.diag(gram)[1:] + _RIDGE * spreads**2)
    root = inverse_root(gram)[1:]  # scaled, it is that of the inverse of the correlations
    root *= spreads[:, None]
    most = _UNEXPLAINED * spare / size  # many columns explain some of each other by chance

    def regressions(names: set[str]) -> tuple[list[int], Floats, Floats]:
        """These predictors' pieces, each one's unexplained share, and the weights of its residual."""
        places = [j for j, piece in enumerate(pieces) if piece.variable in names]
        precision = root[places] @ root.T
        left = np.linalg.inv(precision[:, places])
        return places, np.where(squares[places] > 0, np.diag(left), 1), left @ precision / spreads

    found = []
    for name in dict.fromkeys(pieces[j].variable for j in np.flatnonzero(lengths(root) ** 2 * most > 1)):
        if regressions({name})[1].min() > most:  # spares most fits the search for helper columns
            continue
        for j, left, weights in zip(*regressions(helpers_of(fit).related(name)), strict=True):
            if pieces[j].variable == name and _EXACT < left < most:
                found.append(_nearly_fixed(pieces, design, name, weights))
    return found


def pulled_apart(fit: Model, scenarios: Sequence[Scenario], group: Group) -> NearlyFixed | None:
    """A column that some scenario takes, for many rows, further from the others than the data ever do."""
    if not (columns := nearly_fixed(fit)):
        return None
    rows = slice(None, None, odd_stride(len(group.shares), _ROWS))
    observed, shares = {name: column[rows] for name, column in group.values.items()}, group.shares[rows]
    for scenario in scenarios:
        changed = {
            name: new[rows] if np.ndim(new) else new
            for name, new in changed_values(fit, scenario, group).items()
        }
        for column in columns:
            if changed.keys() & set(column.names):
                newly_unseen = column.unseen(observed | changed) & ~column.unseen(observed)
                if shares @ newly_unseen > _MOST_UNSEEN * shares.sum():
                    return column
    return None
