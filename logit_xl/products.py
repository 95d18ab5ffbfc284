"""Matrix products with one long side, kept on one thread.

OpenBLAS hands a product above a small size to its threads. When another program has a core, as a
spreadsheet often does, each hand-over waits for milliseconds, a hundred times the product's own cost.
Limiting its threads instead would limit the whole process, of which a user's own program may be part.
"""

from functools import reduce

import numpy as np

from logit_xl.arrays import Floats

_ONE_THREAD = 230_000  # multiplications; just under OpenBLAS's threshold
_SHORTEST_PIECE = 100  # a product that needs shorter pieces is large enough to gain from threads
_FEW_ROWS = 16
_LARGE = 100**3  # multiplications


def dot(a: Floats, b: Floats) -> float:
    return float(np.einsum("i,i", a, b))


def lengths(rows: Floats) -> Floats:
    return np.sqrt(np.einsum("...j,...j", rows, rows))


def product(a: Floats, b: Floats) -> Floats:
    """a @ b, in pieces along the inner side or b's columns, whichever is longer."""
    if a.ndim == 1 or len(a) * b.size <= _ONE_THREAD:
        return a @ b
    (rows, inner), columns = a.shape, b.shape[1]
    length = max(inner, columns)
    step = _ONE_THREAD // max(1, rows * min(inner, columns))
    if not _SHORTEST_PIECE <= step < length:
        return a @ b
    pieces = [slice(start, start + step) for start in range(0, length, step)]
    if inner > columns:
        return reduce(np.add, (a[:, piece] @ b[piece] for piece in pieces))
    result = np.empty((rows, columns))
    for piece in pieces:
        np.matmul(a, b[:, piece], out=result[:, piece])
    return result


def sparse_product(a: Floats, b: Floats) -> Floats:
    """a @ b, where most rows of a large `a` may only pick one row of b."""
    if a.ndim == 1 or len(a) * b.size <= _LARGE:
        return a @ b
    is_used = a != 0
    picked, mixed = is_used.argmax(axis=1), np.count_nonzero(is_used, axis=1) > 1
    result = b[picked]
    result *= a[np.arange(len(a)), picked, None]
    result[mixed] = a[mixed] @ b
    return result


def weighted_squares(block: Floats, weights: Floats) -> Floats:
    """Z diag(w) Z'. The symmetric routine does half the work, but is the slower one for few rows."""
    if len(block) <= _FEW_ROWS or weights.min() < 0:
        return product(block * weights, block.T)
    scaled = block * np.sqrt(weights)
    return product(scaled, scaled.T)
