"""A list's predictors, read so that a cell which the model cannot use costs only its own row."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from logit_xl.arrays import Floats, Mask
from logit_xl.cells.columns import LARGEST, Column
from logit_xl.cells.missing import match_codes
from logit_xl.cells.reading import read_texts
from logit_xl.cells.table import Table
from logit_xl.cells.values import ERROR_CODES
from logit_xl.cells.words import MISSING, YES_NO, level_key
from logit_xl.errors import LogitError
from logit_xl.fitting.models import Model
from logit_xl.scenarios.prediction import new_columns, new_values

_ERRORS = frozenset(map(level_key, ERROR_CODES))


class NewRows(NamedTuple):
    values: dict[str, Floats]  # coded as in the fit; NaN where a cell is missing, or is one of those below
    unusable: dict[str, Mask]  # an error value, or what is no number in a column of numbers
    new_levels: dict[str, Mask]


def _blanked(table: Table, name: str, cells: Mask) -> Table:
    raw = table.raw(name)
    codes = None if raw.codes is None else np.where(cells, -1, raw.codes)
    blanked = replace(raw, numbers=np.where(cells, np.nan, raw.numbers), codes=codes)
    return replace(table, columns=tuple(blanked if one is raw else one for one in table.columns))


def _suspect_cells(fit: Model, table: Table, name: str) -> list[Mask]:
    """The cells that may keep a column from being read: first without Yes and No, which may be 1 and 0."""
    raw = table.raw(name)
    live = np.ones(len(raw.texts), dtype=bool)
    for code in match_codes(table, name, fit.options.missing_codes(name)):
        live[list(code.texts)] = False
    numbers, keys, _ = read_texts(table, name, raw, live)
    is_amount = fit.variables[name].levels is None
    words = {at: key for at, key in keys.items() if key not in MISSING and (is_amount or key in _ERRORS)}
    codes = np.full(len(table), -1) if raw.codes is None else raw.codes
    huge = np.abs(np.where(codes < 0, raw.numbers, np.append(numbers, np.nan)[codes])) > LARGEST
    surest = [at for at, key in words.items() if key not in YES_NO]
    return [huge | np.isin(codes, places) for places in (surest, list(words))]


def _readable(fit: Model, table: Table, name: str) -> tuple[Column, Mask]:
    """The column, less the cells that keep it from being read; and those cells."""
    try:
        return new_columns(fit, table)(name), np.zeros(len(table), dtype=bool)
    except LogitError:
        fewer, more = _suspect_cells(fit, table, name)
    try:
        return new_columns(fit, _blanked(table, name, fewer))(name), fewer
    except LogitError:
        return new_columns(fit, _blanked(table, name, more))(name), more


def read_new_rows(fit: Model, table: Table) -> NewRows:
    """Every row of the table. If such cells leave no row whole, the first of them is refused."""
    found = NewRows({}, {}, {})
    for name, predictor in fit.specification.predictors.items():
        column, found.unusable[name] = _readable(fit, table, name)
        found.values[name] = predictor.coded(column)
        found.new_levels[name] = np.isnan(found.values[name]) & ~np.isnan(column.values)
    faults = (*found.unusable.values(), *found.new_levels.values())
    if any(map(np.any, faults)) and np.isnan(list(found.values.values())).any(axis=0).all():
        new_values(fit, table, np.arange(len(table)))
    return found
