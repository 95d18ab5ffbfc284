"""Finds the rows of people whom a model would describe apart from everyone else."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from logit_xl.arrays import Floats, Mask, patterns
from logit_xl.estimands.people import FEWEST, People
from logit_xl.fitting.models import Fit
from logit_xl.language.model import Term
from logit_xl.terms.basis import full_rank_basis
from logit_xl.terms.design import Design
from logit_xl.terms.specification import Variable

_ALONE = 0.99  # the share of what is known about some mixture of terms that comes from one small group
_LEAST_LEVERAGE = 0.002  # rows with less add too little to such a share to matter


def in_small_cells(term: Term, variables: Mapping[str, Variable], people: People) -> Mask:
    """The rows whose combination of this term's categories and flags is rare."""
    crossed = (variables[atom.column] for atom in term)
    columns = [one.column.values for one in crossed if one.is_category]
    return people.are_few(patterns(columns, len(people.counts))[1])


def singled_out(fit: Fit, people: People) -> Mask:
    """The rows of small groups that some mixture of terms fits on their own.

    Such are the few people with none of a set of dummies, or in whom two columns disagree.
    """
    counts = fit.sample.counts
    found = np.zeros(len(counts), dtype=bool)
    found[fit.rows] = _fitted_alone(fit.likelihood.design, counts[fit.rows])
    if fit.divergence:
        whole = full_rank_basis(fit.specification.regressors, fit.frame.values, len(counts))
        found |= _fitted_alone(whole.design, counts) | people.are_few(fit.divergence.separated * 1)
    return found


def _fitted_alone(design: Design, counts: Floats) -> Mask:
    """The rows S that have a mixture of terms to themselves: the hat matrix's H[S, S] has the eigenvalue 1.

    One of k such rows then has a leverage of 1/k or more. Its group is grown from the rows most tied to it.
    """
    roots = np.sqrt(counts)
    triangle: Any = np.zeros((0, design.rank))
    for rows, block in design.dense_blocks():
        triangle = np.linalg.qr(np.vstack([triangle, (block * roots[rows]).T]), mode="r")
    inverse, places, parts = np.linalg.inv(triangle), [], []
    for rows, block in design.dense_blocks():
        part = (block * roots[rows]).T @ inverse
        matters = ((part * part).sum(axis=1) > _LEAST_LEVERAGE) & (counts[rows] < FEWEST)
        places.append(rows.start + np.flatnonzero(matters))
        parts.append(part[matters])
    place, axes = np.concatenate(places), np.vstack(parts)
    found = np.zeros(design.size, dtype=bool)
    leverage = (axes * axes).sum(axis=1)
    for first in np.flatnonzero(leverage >= _ALONE / (FEWEST - 1)).tolist():
        group = [first]
        while counts[place[group]].sum() < FEWEST:
            _, sizes, mixtures = np.linalg.svd(axes[group], full_matrices=False)
            if sizes[0] ** 2 >= _ALONE:
                found[place[group]] = True
                break
            ties = np.abs(axes @ mixtures[0])
            ties[group] = -1
            group.append(int(ties.argmax()))
            if len(group) > len(axes):
                break
    return found
