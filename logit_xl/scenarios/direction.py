"""The one combination of coefficients, if there is one, on which two scenarios' difference turns."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.fitting.divergence import signs_along
from logit_xl.fitting.glm import Glm
from logit_xl.fitting.models import Model, once_for_all_levels
from logit_xl.products import dot
from logit_xl.scenarios.scenario import Group, Scenario, changed_values

Values: TypeAlias = Mapping[str, Any]


@once_for_all_levels
def _readers(fit: Model) -> dict[tuple[str, float | None], list[int]]:
    """The regressors that read each variable: by the level that they mark, or else under None."""
    readers = defaultdict(list)
    for j, regressor in enumerate(fit.specification.regressors):
        for piece in regressor.pieces:
            readers[piece.variable, piece.level if piece.kind == "level" else None].append(j)
    return dict(readers)


def regressor_changes(
    fit: Model, rows: Values, first: Values, second: Values
) -> Iterator[tuple[int, Floats]]:
    """The regressors that may differ between two sets of changes to the rows, and by how much."""
    before, after, readers, places = {**rows, **first}, {**rows, **second}, _readers(fit), set[int]()
    for name in {*first, *second}:
        if np.any(before[name] != after[name]):
            is_set = not (np.ndim(before[name]) or np.ndim(after[name]))  # then two levels at most matter
            levels = (
                [None, float(before[name]), float(after[name])]
                if is_set
                else [k for n, k in readers if n == name]
            )
            places.update(*(readers.get((name, level), ()) for level in levels))
    for j in sorted(places):
        regressor = fit.specification.regressors[j]
        yield j, np.atleast_1d(regressor.of(after) - regressor.of(before))


def sole_direction(fit: Model, start: Scenario, end: Scenario, group: Group) -> Floats | None:
    """k such that every row's η changes by a multiple of k·β, and no multiple is below zero.

    The difference then has the sign of k·β, so that one test serves for both.
    """
    if not isinstance(fit.family, Glm):  # then μ need not rise with η
        return None
    changes = [changed_values(fit, scenario, group) for scenario in (start, end)]
    direction, multiples = np.zeros(len(fit.coefficients)), None
    for j, shift in regressor_changes(fit, group.values, *changes):
        if not shift.any():
            continue
        if multiples is None:
            multiples = np.abs(shift) / np.abs(shift).max()
        shift, multiples = np.broadcast_arrays(shift, multiples)
        direction[j] = dot(shift, multiples) / dot(multiples, multiples)
        if np.abs(shift - direction[j] * multiples).max() > 1e-7 * abs(direction[j]):
            return None
    if multiples is None:
        return None
    direction /= np.abs(direction).max()
    return None if fit.divergence and signs_along(fit.divergence.direction, direction) else direction
