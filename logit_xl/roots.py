"""The square root of a symmetric matrix's inverse."""

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.products import product

_SHORTEST_DIAGONAL = 32


def _diagonal_part(matrix: Floats) -> slice | None:
    """A long run of rows and columns that meet only on the diagonal, as a category's dummies do."""
    if len(matrix) <= _SHORTEST_DIAGONAL:
        return None
    starts = np.flatnonzero(np.concatenate([[1], np.diag(matrix, 1), [1]]))
    longest = np.diff(starts).argmax()
    run = slice(starts[longest], starts[longest + 1])
    diagonal = np.diag(matrix)[run]
    is_diagonal = _SHORTEST_DIAGONAL <= np.count_nonzero(matrix[run, run] != 0) == len(diagonal)
    return run if is_diagonal and (diagonal > 0).all() else None


def inverse_root(matrix: Floats) -> Floats:
    """R such that R R' is the inverse. Raises LinAlgError unless the matrix is positive definite.

    It is triangular in some order of the rows and columns, so its diagonal gives the determinant.
    """
    if run := _diagonal_part(matrix):  # eliminated first, which leaves only the rest to factor
        places = np.arange(len(matrix))
        rest, diagonal = np.delete(places, run), np.diag(matrix)[run]
        across = matrix[run, rest] / diagonal[:, None]
        factor = inverse_root(matrix[np.ix_(rest, rest)] - product(matrix[rest, run], across))
        root = np.zeros(matrix.shape)
        root[places[run], places[run]] = diagonal**-0.5
        root[np.ix_(rest, rest)], root[run, rest] = factor, -product(across, factor)
        return root
    root = np.linalg.inv(np.linalg.cholesky(matrix)).T
    if not np.isfinite(root).all():
        raise np.linalg.LinAlgError
    return root
