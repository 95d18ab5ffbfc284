"""Reasons in words, such as "Overtime is Yes (+21 points)". Each distinct phrase is made only once."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import compress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logit_xl.arrays import Floats, Integers
from logit_xl.cells.table import Table
from logit_xl.cells.words import number_text, tidy
from logit_xl.derived.search import helpers_of
from logit_xl.errors import listed
from logit_xl.estimands.reasons import Reasons, is_implied, outcome_sd
from logit_xl.fitting.models import Model
from logit_xl.fitting.scales import MEANS
from logit_xl.tables.prose import YEARS

Texts: TypeAlias = NDArray[np.object_]

ORDINARY = "No one thing stands out"
_MOST_NAMED = 3  # columns in one reason
_LONGEST_NAME, _KEPT_END = 60, 18  # characters
_MOST_WORDS = 4  # in a header that "is" can follow


def _each(word: Callable[[Any], str], keys: Floats) -> Texts:
    distinct, places = np.unique(keys, return_inverse=True)
    return np.array(list(map(word, distinct.tolist())), dtype=object)[places]


def decimals_for(spread: float) -> int:
    """The decimal places that show three figures of a spread."""
    return max(0, 2 - int(np.floor(np.log10(spread or 1))))


def _openings(names: Iterable[str]) -> dict[str, str]:
    """How each column's reasons begin. A question takes a colon, and a long one loses its middle."""
    start = _LONGEST_NAME - _KEPT_END
    short = {
        name: f"{name[:start].rsplit(' ', 1)[0]} … {name[-_KEPT_END:].split(' ', 1)[-1]}"
        if len(name) > _LONGEST_NAME
        else name
        for name in names
    }
    uses = Counter(short.values())

    def opening(name: str) -> str:
        if name.endswith(("?", ":")):
            return f"{name} "
        return f"{name}: " if len(name.split()) > _MOST_WORDS else f"{name} is "

    return {name: opening(cut if uses[cut] == 1 else name) for name, cut in short.items()}


def _amounts(fit: Model, table: Table, name: str, values: Floats, sides: Integers) -> Texts:
    """Numbers rounded for reading, as "low, 2,100", "35%" or "late, 2024-03-01"."""
    variable = fit.variables[name]
    is_year = YEARS[0] <= variable.span[0] and variable.span[1] <= YEARS[1]
    if variable.column.is_date:
        return np.array(["", "late, ", "early, "], dtype=object)[sides] + _each(variable.column.label, values)
    look = table.given.looks[table.names.index(table.name(name))]
    in_percent = (look.number_format or "").endswith("%") or "%" in "".join(table.raw(name).texts[:20])
    factor, unit = (100, "%") if in_percent else (1, "")
    values, for_two_figures = (
        factor * values,
        1 - np.floor(np.log10(np.where(values, factor * abs(values), 1))),
    )
    steps = 10.0 ** np.maximum(decimals_for(factor * variable.column.values.std()), for_two_figures)
    shown = _each(f"{{:{',' * (not is_year)}.15g}}{unit}".format, np.round(values * steps) / steps + 0.0)
    return np.array(["", "high, ", "low, "], dtype=object)[sides] + shown


def _levels(fit: Model, table: Table, name: str, values: Floats, rows: Integers) -> Texts:
    """Levels by name. A pooled one, or a flag that the model holds as 1 or 0, is spelled as in its row."""
    column = fit.variables[name].column
    shown, raw = _each(column.label, values), table.raw(name)
    if column.pooled:
        is_pooled = values == len(column.levels or ()) - 1
        codes = np.full(len(rows), -1) if raw.codes is None else raw.codes[rows]
        own = np.where(codes < 0, _each(number_text, raw.numbers[rows]), np.array([*raw.texts, ""])[codes])
        return np.where(is_pooled, own, shown)
    if column.levels is None:
        distinct, first = np.unique(values, return_index=True)
        cells = table.given.cells(table.names.index(table.name(name)), table.positions[rows[first]])
        for value, cell in zip(distinct, cells, strict=True):
            if isinstance(cell, bool | str):
                shown[values == value] = tidy(cell) if isinstance(cell, str) else str(cell).upper()
    return shown


def _worth_naming(fit: Model, names: Sequence[str], values: Mapping[str, Floats]) -> dict[str, Floats]:
    """For each column, 1 in the rows whose reason names it. A dummy that is on speaks for its siblings."""
    named = {name: np.ones(len(values[name])) for name in names}
    for one in helpers_of(fit).exclusions:
        if one.certain and named.keys() >= {one.flag, one.sibling}:
            is_told = (values[one.flag] == one.on) & (values[one.sibling] == one.off)
            named[one.sibling] *= 1 - named[one.flag] * is_told
    return named


def _points(points: float) -> str:
    if not points:  # a row that is near 0 or 1 has its reasons, though none moves it far
        return ""
    return f" ({points:+g} point{'s' * (abs(points) != 1)})"


def _effects(fit: Model, effects: Floats) -> Texts:
    if fit.scale is MEANS:
        decimals = decimals_for(outcome_sd(fit))
        return _each(f" ({{:+,.{decimals}f}})".format, effects.round(decimals))
    points = 100 * effects
    return _each(
        _points,
        np.select(
            [abs(points) < 0.095, abs(points) < 0.95], [points.round(2), points.round(1)], points.round()
        ),
    )


def reason_texts(fit: Model, table: Table, values: Mapping[str, Floats], reasons: Reasons) -> Texts:
    """A line for each reason and a column for each of the table's rows, with None where it has none."""
    texts, openings = np.full(reasons.chosen.shape, None, dtype=object), _openings(fit.variables)
    for place, columns in enumerate(reasons.predictors):
        cells = np.nonzero(reasons.chosen == place)
        names, rows = [name for name in columns if not is_implied(fit, name)], cells[1]
        own = {name: values[name][rows] for name in names}
        phrases = [
            openings[name] + _levels(fit, table, name, own[name], rows)
            if fit.variables[name].is_category
            else openings[name] + _amounts(fit, table, name, own[name], reasons.sides[cells])
            for name in names
        ]
        if len(names) > 1:
            named = _worth_naming(fit, names, own)
            lines = zip(zip(*phrases, strict=True), zip(*named.values(), strict=True), strict=True)
            phrases = [np.array([listed(compress(*line), _MOST_NAMED) for line in lines], dtype=object)]
        texts[cells] = phrases[0] + _effects(fit, reasons.effects[cells])
    texts[0, reasons.is_ordinary] = ORDINARY
    return texts
