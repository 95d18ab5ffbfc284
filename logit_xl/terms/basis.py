"""A design that is fit to solve with: centred, of full rank and well conditioned."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.errors import LogitError, quoted
from logit_xl.roots import inverse_root
from logit_xl.terms.design import Design
from logit_xl.terms.pieces import Regressor

_ROWS_SAMPLED = 2000
_REDUNDANT = 1e-9  # the share of a column that the earlier ones must leave unexplained
_WELL_CONDITIONED = 1e-5  # the least eigenvalue of the columns' correlations


@dataclass(frozen=True, eq=False)
class Basis:
    design: Design
    column_scale: Floats  # each column's largest size in Z, by which a change in its coefficient is judged
    dropped: tuple[int, ...]
    null_space: Floats  # for each dropped regressor, a direction of the raw coefficients that moves no row


def _column_scale(design: Design) -> Floats:
    return np.max([block.extents() for block in design.blocks()], axis=0)


def _gram_and_scale(design: Design) -> tuple[Floats, Floats]:
    gram, column_scale = design.gram(), _column_scale(design)
    if not np.isfinite(gram).all():
        label = design.regressors[int(np.argmax(column_scale))].label
        raise LogitError(
            f"The values of {quoted(label)} are too large to use. Divide the column by a million or so."
        )
    return gram, column_scale


def _is_well_conditioned(gram: Floats, centre: Floats) -> bool:
    norms = np.sqrt(np.diag(gram))
    if (norms <= 1e-9 * np.abs(centre) * norms[0]).any():
        return False
    lessened = gram.copy()
    np.fill_diagonal(lessened, (1 - _WELL_CONDITIONED) * norms**2)
    try:
        inverse_root(lessened)
    except np.linalg.LinAlgError:
        return False
    return True


def _independent(columns: Floats, noise: Floats, never: Sequence[int]) -> list[int]:
    """The columns that the earlier ones do not explain."""
    axes, kept = np.empty(columns.T.shape), list[int]()
    for j in sorted(set(range(len(noise))) - set(never)):
        earlier = axes[: len(kept)]
        rest = columns[:, j] - (earlier @ columns[:, j]) @ earlier
        rest -= (earlier @ rest) @ earlier  # a second pass restores orthogonality lost to rounding
        if (length := np.linalg.norm(rest)) > noise[j]:
            axes[len(kept)] = rest / length
            kept.append(j)
    return kept


def _orthogonal_basis(design: Design, never: Sequence[int]) -> Basis:
    """The independent columns, made orthogonal. Coded dummies are so already, and stay as they are."""
    size, triangle = len(design.regressors), design.triangle()
    norms = np.linalg.norm(triangle, axis=0)
    noise = _REDUNDANT * norms + 1e-13 * np.abs(design.centre) * norms[0]  # centring itself rounds
    in_order = _independent(triangle, noise, never)
    as_given = [0, *(j for j in in_order if j in design.coded)]
    kept = [*as_given, *sorted(set(in_order) - set(as_given))]
    axes, factor = np.linalg.qr(triangle[:, kept])
    inverse = np.linalg.inv(factor)
    mixing = np.zeros((size, size))
    mixing[np.ix_(kept, kept)] = inverse * (norms[0] * np.sign(np.diag(inverse)))
    mixing[:, as_given] = np.eye(size)[:, as_given]
    dropped = sorted(set(range(size)) - {*kept, *never})
    # Each dropped column, less the mixture of kept ones that equals it, is zero in every row.
    null_space = np.zeros((len(dropped), size))
    null_space[:, kept] = -(inverse @ (axes.T @ triangle[:, dropped])).T
    null_space[np.abs(null_space) * norms <= 100 * noise[dropped, None]] = 0
    null_space[range(len(dropped)), dropped] = 1
    intercepts = null_space[:, 0] - null_space @ design.centre
    negligible = 1e-9 * (np.abs(null_space) @ (np.abs(design.centre) + norms / norms[0]))
    null_space[:, 0] = np.where(np.abs(intercepts) > negligible, intercepts, 0)
    mixed = replace(design, mixing=mixing[:, in_order])
    return Basis(mixed, _column_scale(mixed), tuple(dropped), null_space)


def centred(regressors: Sequence[Regressor], values: Mapping[str, Floats], size: int) -> Design:
    """The design about a centre that is among the rows, so that squares lose no digits."""
    plain = Design(regressors, values, size, np.zeros(len(regressors)))
    few = np.hstack([block for _, block in plain.thinned(100).dense_blocks()])
    centre = np.sort(few, axis=1)[:, few.shape[1] // 2]  # a median, which one wild value cannot move
    centre[[0, *plain.coded]] = 0
    return replace(plain, centre=centre)


def full_rank_basis(
    regressors: Sequence[Regressor], values: Mapping[str, Floats], size: int, never: Sequence[int] = ()
) -> Basis:
    """The centred design, less its redundant regressors. `never` lists those already known to be so."""
    design = centred(regressors, values, size)
    # If some of the rows have full rank then all of them have, so a sample usually settles it.
    parts = [design] if size < 2 * _ROWS_SAMPLED else [design.thinned(_ROWS_SAMPLED), design]
    for part in parts:
        gram, column_scale = _gram_and_scale(part)
        if not never and _is_well_conditioned(gram, design.centre):
            return Basis(design, column_scale, (), np.zeros((0, len(regressors))))
    return _orthogonal_basis(design, never)
