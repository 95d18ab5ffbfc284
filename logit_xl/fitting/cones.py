"""The edges of a cone that is given by its faces, by the double description method."""

import numpy as np

from logit_xl.arrays import Floats

_ON_FACE = 1e-9
_SPARE_EDGES = 200  # beyond one for each dimension


def _unit(rows: Floats) -> Floats:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def _independent(faces: Floats) -> Floats:
    """As many of the faces as there are dimensions, each the furthest from the span of those before."""
    rest, chosen = faces.copy(), []
    for _ in range(faces.shape[1]):
        chosen.append(int(np.argmax(np.einsum("ij,ij->i", rest, rest))))
        axis = rest[chosen[-1]] / np.linalg.norm(rest[chosen[-1]])
        rest -= np.outer(rest @ axis, axis)
    return faces[chosen]


def _cut(edges: Floats, faces: Floats, new_face: Floats) -> Floats:
    """The edges that the new face leaves, and one on it between each two neighbours that it parts."""
    heights, on = edges @ new_face, (np.abs(edges @ faces.T) < _ON_FACE) * 1.0
    above, below = np.flatnonzero(heights > _ON_FACE), np.flatnonzero(heights < -_ON_FACE)
    first, second = np.nonzero(on[above] @ on[below].T >= edges.shape[1] - 2)
    above, below = above[first], below[second]
    shared = on[above] * on[below]
    neighbours = (shared @ on.T == shared.sum(axis=1, keepdims=True)).sum(axis=1) == 2
    above, below = above[neighbours], below[neighbours]
    between = heights[above, None] * edges[below] - heights[below, None] * edges[above]
    return np.vstack([edges[heights >= -_ON_FACE], _unit(between)])


def cone_edges(faces: Floats) -> Floats | None:
    """Rows whose positive mixtures are the t with faces · t ≥ 0; None when they cannot be listed."""
    triangle = np.linalg.qr(faces, mode="r")
    whitening = np.linalg.inv(triangle)  # so that one tolerance suits every dimension
    faces = _unit(faces @ whitening)
    faces = faces[np.unique(faces.round(11), axis=0, return_index=True)[1]]
    used = _independent(faces)
    edges = _unit(np.linalg.inv(used).T.astype(float))
    while 0 <= len(edges) - faces.shape[1] <= _SPARE_EDGES:  # only rounding can leave too few
        lowest = (faces @ edges.T).min(axis=1)
        if not (lowest < -_ON_FACE).any():
            return edges @ whitening.T
        worst, faces = faces[np.argmin(lowest)], faces[lowest < -_ON_FACE]
        edges, used = _cut(edges, used, worst), np.vstack([used, worst])
    return None
