"""Total rows among grouped data. There a total looks like any other row, and would count everyone twice."""

import re

import numpy as np

from logit_xl.arrays import Floats, Integers, Mask
from logit_xl.cells.raw import RawColumn
from logit_xl.cells.table import Table
from logit_xl.errors import LogitError

_LABEL = re.compile(r"total|^\s*(all|overall|sum|combined|both)\b|gesamt|summe", re.IGNORECASE)


def _sums_a_run(amounts: Floats) -> tuple[Mask, Mask]:
    """Whether each row is the sum of the rows just above or below it; and whether of two or more."""
    rows = np.arange(amounts.shape[1])
    of_any, of_several = np.zeros((2, len(rows)), dtype=bool)
    for order in (slice(None), slice(None, None, -1)):
        ordered = amounts[:, order]
        above = np.cumsum(ordered, axis=1) - ordered
        start = np.searchsorted(above[0], above[0] - ordered[0])
        is_sum = (above - above[:, start] == ordered).all(axis=0)
        of_any |= is_sum[order]
        of_several |= (is_sum & (rows - start > 1))[order]
    return of_any, of_several


def _labelled_totals(column: RawColumn, amounts: Floats) -> Mask:
    """Rows with a label such as Total, whose amounts bear it out. "Both" may be only a trial's arm."""
    reads_as_total = np.array([False, *(bool(_LABEL.search(text)) for text in column.texts)])
    if column.codes is None or not reads_as_total.any():
        return np.zeros(amounts.shape[1], dtype=bool)
    labels = column.codes + 1

    def by_label(values: Floats | Mask | None = None) -> Floats:
        return np.bincount(labels, values, len(reads_as_total)).astype(float)

    holds_half = np.all([2 * by_label(amount) == amount.sum() for amount in amounts], axis=0)
    sums_the_rest = holds_half & (2 * by_label() < len(labels))
    of_any, of_several = _sums_a_run(amounts)
    sums_runs = (by_label(~of_any) == 0) & (by_label(of_several) > 0)
    return (reads_as_total & (sums_the_rest | sums_runs))[labels]


def refuse_total_rows(table: Table, rows: Integers, amounts: Floats) -> None:
    """Refuse a row that totals others. `amounts` has a row of counts, or one each of trials and events."""
    is_total = np.zeros(len(rows), dtype=bool)
    if len(amounts) > 1 and len(rows) > 3:  # half of the trials and half of the events is no coincidence
        is_total = (2 * amounts == amounts.sum(axis=1, keepdims=True)).all(axis=0)
    for column in table.columns:
        if column.texts:
            is_total |= _labelled_totals(column.take(rows), amounts)
    if is_total.any():
        raise LogitError(
            table.place(None, rows[np.argmax(is_total)]),
            " is a total of other rows, so its cases would be counted twice. "
            "Take the total rows out of the range.",
        )
