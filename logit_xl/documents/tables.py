"""Draws a table, and any chart that stands beside its rows."""

from collections.abc import Iterator, Sequence
from typing import Any

from docx.document import Document
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT, WD_ROW_HEIGHT_RULE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Pt

from logit_xl.documents.blocks import Figure, Piece, Row, Table
from logit_xl.documents.charts import AXIS_HEIGHT, is_scatter, native_chart
from logit_xl.documents.columns import INDENT, MARGIN, Cell, Fitted, fitted
from logit_xl.documents.drawings import add_chart
from logit_xl.documents.styles import TABLE_STYLE, TABLE_TEXT, TEXT_HEIGHT, TEXT_WIDTH, element
from logit_xl.workbooks.heights import height_of
from logit_xl.workbooks.styles import look_of

_ALIGNMENTS = {"right": WD_ALIGN_PARAGRAPH.RIGHT, "center": WD_ALIGN_PARAGRAPH.CENTER}
_KEPT_WHOLE, _FEWEST_ROWS = 16, 3  # a longer table may run over a page's end, after its first few rows
_TALLEST_CHART = TEXT_HEIGHT - 150  # points, which leave room for a heading and a header
_LEAST_ROW, _PADDING = 18.0, 3.0
_SHEET_PADDING = 9  # pixels that `height_of` allows for a cell's margins and a last space
Rows = Sequence[tuple[Row, list[Cell]]]


def add_table(document: Document, table: Table) -> None:
    for part in fitted(table, TEXT_WIDTH):
        if table.figure and part.chart_column is not None:
            for heights in _pages(part, table.figure):
                _add_with_chart(document, part, table.figure, heights)
        else:
            _add_rows(document, part, part.rows, len(part.rows) <= _KEPT_WHOLE)


def keep_with_notes(document: Document) -> None:
    """Keep the last row of the last table, and the gap under it, on the page of the note just added."""
    last_row = (cell.paragraphs[0] for cell in document.tables[-1].rows[-1].cells)
    for paragraph in (*last_row, document.paragraphs[-2]):
        paragraph.paragraph_format.keep_with_next = True


def _add_rows(document: Document, part: Fitted, rows: Rows, is_whole: bool) -> Any:
    drawn = document.add_table(0, len(part.widths), TABLE_STYLE)
    drawn.autofit = False
    for column, width in zip(drawn.columns, part.widths, strict=True):
        column.width = Pt(width)
    for at, (row, cells) in enumerate(rows, 1):
        line = drawn.add_row()
        if row.is_header:
            line._tr.get_or_add_trPr().append(element("<w:tblHeader/>"))
        leads_on = at < len(rows) and (is_whole or at <= _FEWEST_ROWS or len(row.pieces) == 1)
        places = iter(line.cells)
        for piece, span in cells:
            cell, *covered = (next(places) for _ in range(span))
            for other in covered:
                cell.width += other.width
                line._tr.remove(other._tc)
            cell._tc.grid_span, cell.vertical_alignment = span, WD_CELL_VERTICAL_ALIGNMENT.CENTER
            _write(cell.paragraphs[0], piece, part.font_size, leads_on)
    gap = document.add_paragraph().paragraph_format  # without it, Word would join two tables
    gap.line_spacing, gap.space_after = Pt(6), Pt(0)
    return drawn


def _write(paragraph: Any, piece: Piece | None, size: int, keeps_with_next: bool) -> None:
    paragraph._p.style = TABLE_TEXT  # by its id, since python-docx is slow to find a style
    paragraph.paragraph_format.keep_with_next = keeps_with_next or None
    if piece:
        look, font = look_of(piece.style), paragraph.add_run(piece.text).font
        font.bold, font.size = look.get("bold"), Pt(size)
        paragraph.alignment = _ALIGNMENTS.get(look["align"])
        paragraph.paragraph_format.left_indent = Pt(INDENT * look.get("indent", 0)) or None


def _pages(part: Fitted, figure: Figure) -> Iterator[dict[int, float]]:
    """The height of each row beside a chart, by its number, for as many at a time as fit a page."""
    heights = {row.number: _height(part, cells) for row, cells in part.rows if not row.is_header}
    page: dict[int, float] = {}
    for number, height in heights.items():
        height = height if is_scatter(figure) else max(heights.values())
        if page and sum(page.values()) + height > _TALLEST_CHART:
            yield page
            page = {}
        page[number] = height
    yield page


def _height(part: Fitted, cells: Sequence[Cell]) -> float:
    needed, at = [_LEAST_ROW], 0
    for piece, span in cells:
        if piece:
            look = look_of(piece.style) | {"font_size": part.font_size}
            room = sum(part.widths[at : at + span]) - 2 * MARGIN - INDENT * look.get("indent", 0)
            needed.append(height_of(piece.text, look, int(room / 0.75) + _SHEET_PADDING) + _PADDING)
        at += span
    return max(needed)


def _add_with_chart(document: Document, part: Fitted, figure: Figure, heights: dict[int, float]) -> None:
    """Rows of exact heights, and one more for the axis. The chart fills a cell that runs down them all."""
    assert part.chart_column is not None
    rows = [(row, cells) for row, cells in part.rows if row.is_header or row.number in heights]
    axis = Row(0, [Piece("", "text", range(0))]), [Cell(None)] * len(part.widths)
    lines = _add_rows(document, part, [*rows, axis], is_whole=True).rows[len(rows) - len(heights) :]
    beside = [line.cells[part.chart_column] for line in lines]
    for line, cell, height in zip(lines, beside, [*heights.values(), AXIS_HEIGHT + _PADDING], strict=True):
        line.height, line.height_rule = Pt(height), WD_ROW_HEIGHT_RULE.EXACTLY
        cell._tc.vMerge, cell.vertical_alignment = "continue" if cell is not beside[0] else "restart", None
    paragraph = beside[0].paragraphs[0]
    paragraph.paragraph_format.space_before = paragraph.paragraph_format.space_after = Pt(0)
    size = part.widths[part.chart_column] - 2 * MARGIN, sum(heights.values()) + AXIS_HEIGHT
    add_chart(paragraph, native_chart(figure, heights), *size, figure.caption or "A chart of these rows")
