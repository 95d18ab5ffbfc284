"""Predictors that the others all but fix, and the scenarios that pull them apart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from logit_xl.arrays import Floats, odd_stride
from logit_xl.derived.search import helpers_of
from logit_xl.fitting.models import Model, once_for_all_levels
from logit_xl.products import product
from logit_xl.scenarios.scenario import Group, Scenario, changed_values
from logit_xl.terms.pieces import Piece

_ROWS, _ROWS_PER_PIECE, _FEWEST_SPARE_ROWS = 2000, 10, 10
_UNEXPLAINED = 0.15  # of a column's variance
_EXACT = 1e-6  # such a column is redundant, and a scenario that breaks it is refused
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


def _nearly_fixed(pieces: Sequence[Piece], columns: Floats, own: str, weights: Floats) -> NearlyFixed:
    owners = np.array([piece.variable for piece in pieces])
    others = set(owners.tolist()) - {own}
    parts = {name: (weights[owners == name] @ columns[owners == name]).std() for name in others}
    ranked = sorted(parts, key=lambda name: -parts[name])
    partners = [name for name in ranked if parts[name] >= _PARTNER * parts[ranked[0]]]
    residuals = weights @ columns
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
    columns = np.array([piece.of(values[piece.variable]) for piece in pieces])
    size, spare = columns.shape[1], columns.shape[1] - len(pieces) - 1
    if spare < _FEWEST_SPARE_ROWS:
        return []
    centred = columns - columns.mean(axis=1, keepdims=True)
    gram = product(centred, centred.T)
    lengths = np.sqrt(np.diag(gram)) + (np.diag(gram) == 0)
    precision = np.linalg.inv(gram / np.outer(lengths, lengths) + 1e-10 * np.eye(len(pieces)))
    most = _UNEXPLAINED * spare / size  # many columns explain some of each other by chance

    def regressions(names: set[str]) -> tuple[list[int], Floats, Floats]:
        """These predictors' pieces, each one's unexplained share, and the weights of its residual."""
        places = [j for j, piece in enumerate(pieces) if piece.variable in names]
        left = np.linalg.inv(precision[np.ix_(places, places)])
        unexplained = np.where(np.diag(gram)[places] > 0, np.diag(left), 1)
        return places, unexplained, left @ precision[places] / lengths

    found = []
    for name in dict.fromkeys(pieces[j].variable for j in np.flatnonzero(np.diag(precision) * most > 1)):
        if regressions({name})[1].min() > most:  # spares most fits the search for helper columns
            continue
        for j, left, weights in zip(*regressions(helpers_of(fit).related(name)), strict=True):
            if pieces[j].variable == name and _EXACT < left < most:
                found.append(_nearly_fixed(pieces, columns, name, weights))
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
