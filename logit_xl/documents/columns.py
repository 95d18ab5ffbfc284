"""Fits a table to the page: which columns it has, how wide they are, and how large its text is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from xlsxwriter.utility import xl_pixel_width

from logit_xl.documents.blocks import Piece, Row, Table
from logit_xl.workbooks.styles import FONT_SIZE, look_of

MARGIN, INDENT = 4.0, 9.0  # points, at each side of a cell and for each step of an indent
_SIZES = (10, 9, 8)
_MOST_LABELS = 3  # columns that each part of a wide table repeats
_SLACK = 1.12  # for bold text, and for a font that stands in for ours
_UNBROKEN = 115.0  # points; longer text may wrap
_CHART_WIDTHS = 110.0, 220.0  # the least, and what it would take
_STRETCH = 1.4  # the most that a narrow table is widened


class Cell(NamedTuple):
    piece: Piece | None
    span: int = 1


@dataclass(frozen=True)
class Fitted:
    """A table, or some of its columns, as it will stand on the page."""

    rows: Sequence[tuple[Row, list[Cell]]]
    widths: Sequence[float]  # in points
    font_size: int
    chart_column: int | None


def fitted(table: Table, room: float) -> list[Fitted]:
    """The table without empty columns. One too wide for small text comes in parts, each with the labels."""
    chart = [table.figure.place.column] if table.figure else []
    body = [row for row in table.rows if not row.is_header]
    columns = sorted({piece.columns.start for row in body for piece in row.pieces}.union(chart))
    labels = _labels(body, columns)
    others = columns[len(labels) :]
    steps = [math.ceil(len(others) / parts) or 1 for parts in range(1, len(others) + 2)]
    steps[1:1] = [others.index(column) + 1 for column in chart if column in others]  # it ends its figures
    for step, size in product(steps, _SIZES):
        split = ([*labels, *others[at : at + step]] for at in range(0, len(others) or 1, step))
        tables = [_fit(table.rows, some, chart, size, room) for some in split]
        if all(fits for _, fits in tables):
            break
    return [one for one, _ in tables]


def _labels(rows: Sequence[Row], columns: Sequence[int]) -> Sequence[int]:
    """The first columns, as many as it takes to name each row and tell it from the next."""
    for some in (columns[:count] for count in range(1, _MOST_LABELS + 1)):
        names = [[piece.text for piece in row.pieces if piece.columns.start in some] for row in rows]
        if all(names) and all(name != following for name, following in pairwise(names)):
            return some
    return columns[:1]


def _cells(row: Row, columns: Sequence[int], chart: Sequence[int]) -> list[Cell]:
    """A row's cells over these columns. A label that stands alone runs across, as far as any chart."""
    is_alone = len(row.pieces) == 1 and row.pieces[0].columns.start == columns[0] and not row.is_header
    cells: list[Cell] = []
    for column in columns:
        piece = next((one for one in row.pieces if column in one.columns or is_alone), None)
        if not row.is_header and any(column >= at and piece and piece.columns.start < at for at in chart):
            piece = None
        cells.append(Cell(piece, cells.pop().span + 1 if piece and cells and cells[-1].piece is piece else 1))
    return cells


def _fit(
    rows: Sequence[Row], columns: Sequence[int], chart: Sequence[int], size: int, room: float
) -> tuple[Fitted, bool]:
    """These columns at this size of text, and whether each has the least width that it needs."""
    laid = [(row, _cells(row, columns, chart)) for row in rows]
    least, full = np.full(len(columns), 4 * MARGIN), np.zeros(len(columns))
    for row, cells in laid:
        at = 0
        for piece, span in cells:
            if piece and span == 1 and columns[at] not in chart:
                whole = _width(piece.text, piece, size)
                needed = (
                    max(_width(word, piece, size) for word in piece.text.split()) if row.is_header else whole
                )
                least[at], full[at] = max(least[at], min(needed, _UNBROKEN)), max(full[at], whole)
            at += span
    chart_column = next((columns.index(column) for column in chart if column in columns), None)
    if chart_column is not None:
        least[chart_column], full[chart_column] = _CHART_WIDTHS
    wanted = np.clip(full, least, room) - least
    widths = least + wanted * np.clip((room - least.sum()) / (wanted.sum() or 1), 0, 1)
    if chart_column is not None:
        widths[chart_column] += max(room - widths.sum(), 0)
    widths *= min(room / widths.sum(), _STRETCH)
    return Fitted(laid, widths.tolist(), size, chart_column), bool(least.sum() <= room)


def _width(text: str, piece: Piece, size: int) -> float:
    points = xl_pixel_width(text) * 0.75 * size / FONT_SIZE * _SLACK
    return points + 2 * MARGIN + INDENT * look_of(piece.style).get("indent", 0)
