"""Reads the marked rows of a calculated description as paragraphs, tables and figures."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from pyopenvba.formula._display import format_value

from logit_xl.cells.values import Cell, CellError
from logit_xl.documents.blocks import Block, Figure, Key, Paragraph, Piece, Row, Table
from logit_xl.formulas.sheets import for_engine
from logit_xl.workbooks.calculation import calculated, entries_for
from logit_xl.workbooks.charts import AXIS_ROWS
from logit_xl.workbooks.contents import ByEdition, Chart, Entry, Input, Notice
from logit_xl.workbooks.description import Book, Sheet
from logit_xl.workbooks.heights import pixel_heights, pixel_width
from logit_xl.workbooks.number_formats import as_shown
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.styles import HEADER_OVER, KEY
from logit_xl.workbooks.written import Reader, reader_of

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_CONTROL_PICTURES = 0x2400
_CAPTIONS = ("caption", "centred")  # the styles of a line that names the chart under it
_RANKS = {"heading": 1, "subheading": 2}


def legible(text: str) -> str:
    """Text with a visible sign for each character that a document cannot hold."""
    return _NOT_IN_XML.sub(
        lambda odd: chr(_CONTROL_PICTURES + ord(odd[0])) if odd[0] < " " else "\ufffd", text
    )


def outline(book: Book) -> list[Block]:
    """The blocks in the order of the sheets. Later titles become headings, and a warning is given once."""
    entries = entries_for((entry for sheet in book.sheets for entry in sheet.entries), "portable")
    values = reader_of(calculated(book, entries))

    def read(ref: Ref) -> list[list[Cell]]:
        return [[legible(cell) if isinstance(cell, str) else cell for cell in row] for row in values(ref)]

    blocks: list[Block] = []
    for sheet in book.sheets:
        own = [one for one in _blocks(sheet, read) if not (_style(one) == "warning" and one in blocks)]
        blocks += map(_demoted, own) if blocks and "title" in map(_style, own) else own
    return _without_bare_headings(blocks)


def _style(block: Block) -> str:
    return block.style if isinstance(block, Paragraph) else ""


def _demoted(block: Block) -> Block:
    lower = {"title": "heading", "heading": "subheading"}.get(_style(block))
    return replace(block, style=lower) if lower and isinstance(block, Paragraph) else block


def _without_bare_headings(blocks: Sequence[Block]) -> list[Block]:
    kept: list[Block] = []
    for block in reversed(blocks):
        rank, next_rank = _RANKS.get(_style(block)), _RANKS.get(_style(kept[-1]), 3) if kept else 0
        if not rank or next_rank > rank:
            kept.append(block)
    return kept[::-1]


def _blocks(sheet: Sheet, read: Reader) -> Iterator[Block]:
    """A sheet's blocks from the top down. A figure follows any table or key that stands next to it."""
    pieces, footers = _pieces(sheet, read)
    figures = [
        _figure(sheet, place, chart, pieces, read)
        for place, chart in sheet.charts
        if sheet.is_in_document(place.row)
    ]
    beside = {
        row: one for one in figures if one.chart.beside_rows for row in one.place.area.rows[:-AXIS_ROWS]
    }
    tables = [entry.ref for entry in sheet.entries if entry.shape == "table"]
    tables += [ref for ref, rule in sheet.rules if rule == "lines"]
    in_tables = {row for ref in tables for row in ref.area.rows}.union(beside) - footers
    placed: list[tuple[int, Block]] = []
    runs: list[list[Row]] = []
    last: Row | None = None  # of a table that is still open
    for number in sorted(number for number in pieces if pieces[number]):
        row = Row(number, sorted(pieces[number], key=lambda piece: piece.columns.start))
        if text := None if number in in_tables or row.is_header else _prose(row):
            around = (one.place.row for one in figures if number in one.place.area.rows)
            _add_prose(placed, min(around, default=number) if isinstance(text, Key) else number, text)
        elif last and _continues(last, row, beside):
            runs[-1].append(row)
        else:
            runs.append([row])
        last = None if text else row
    filled = (rows for rows in runs if not rows[-1].is_header)
    placed += [(rows[0].number, Table(rows, beside.get(rows[-1].number))) for rows in filled]
    placed += [(one.place.row, one) for one in figures if not one.chart.beside_rows and _has_points(one)]
    return (block for _, block in sorted(placed, key=lambda item: item[0]))


def _add_prose(placed: list[tuple[int, Block]], number: int, text: Paragraph | Key) -> None:
    """Place a row of text. A key may run over several rows."""
    if placed and isinstance(before := placed[-1][1], Key) and isinstance(text, Key):
        text, number = Key([*before.names, *text.names]), placed.pop()[0]
    placed.append((number, text))


def _continues(last: Row, row: Row, beside: dict[int, Figure]) -> bool:
    """Whether a row belongs to the same table as the one before it."""
    if row.is_header:
        return last.is_header and row.number == last.number + 1
    return last.is_header or beside.get(last.number) is beside.get(row.number)


def _prose(row: Row) -> Paragraph | Key | None:
    """A row as running text, unless it has columns."""
    first, *rest = row.pieces
    if keys := [(one.style.removeprefix(KEY), one.text) for one in row.pieces if one.style.startswith(KEY)]:
        return Key(keys)
    if first.style == "lead":
        return Paragraph("text", " ".join(piece.text for piece in rest), first.text)
    return None if rest else Paragraph(first.style, first.text)


def _pieces(sheet: Sheet, read: Reader) -> tuple[dict[int, list[Piece]], set[int]]:
    """What each marked row shows, and which rows are the lines under a table. An input takes its row away."""
    live = {entry.ref.row for entry in sheet.entries if _is_for_sheets(entry)}
    pieces: dict[int, list[Piece]] = defaultdict(list)
    footers: set[int] = set()
    for entry in sheet.entries:
        if rows := [row for row in entry.ref.area.rows if sheet.is_in_document(row) and row not in live]:
            shown = _shown(entry, read)
            lines = _footer(entry, shown)
            shown |= lines
            footers |= lines.keys()
            for row in rows:
                pieces[row] += shown.get(row, [])
    return pieces, footers


def _footer(entry: Entry, shown: dict[int, list[Piece]]) -> dict[int, list[Piece]]:
    """A table's last rows as notes, where they fill only its first column. So does a refusal."""
    if entry.shape != "table" or entry.ref.columns == 1:
        return {}
    rows = takewhile(lambda row: all(entry.ref.column in one.columns for one in shown[row]), reversed(shown))
    return {
        row: [replace(one, style="warning" if one.text[0] == "⚠" else "note") for one in shown[row]]
        for row in rows
    }


def _is_for_sheets(entry: Entry) -> bool:
    content = entry.content
    held = (content.portable, content.live) if isinstance(content, ByEdition) else (content,)
    return entry.style(0) == "model" or any(isinstance(one, Input | Notice) for one in held)


def _shown(entry: Entry, read: Reader) -> dict[int, list[Piece]]:
    """The pieces in each of an entry's rows."""
    ref, span = (entry.ref.cell(0), entry.ref.columns) if entry.shape == "merged" else (entry.ref, 1)
    shown: dict[int, list[Piece]] = {}
    for row, values in enumerate(read(ref), ref.row):
        [[label]], shown[row] = read(Ref(ref.sheet, row, 1)), []
        for offset, value in enumerate(values):
            style = HEADER_OVER * (entry.shape == "table" and row == ref.row) + entry.style(offset)
            if text := _text(value, style, label):
                shown[row].append(Piece(text, style, range(ref.column + offset, ref.column + offset + span)))
    return shown


def _text(value: Cell, style: str, row_label: Cell) -> str:
    if value is None or isinstance(value, CellError):
        return ""
    if isinstance(value, str):
        return value.rstrip().lstrip(" \t\r\n")  # no-break spaces indent a label
    number = for_engine(value)
    return as_shown(number, style, row_label) if isinstance(number, float) else format_value(number, "")


def _figure(sheet: Sheet, place: Ref, chart: Chart, pieces: dict[int, list[Piece]], read: Reader) -> Figure:
    """A chart with its caption: its own title, or else the line over it, which leaves `pieces`."""
    caption = (
        str(read(chart.title)[0][0] or "") if isinstance(chart.title, Ref) else legible(chart.title or "")
    )
    for entry in sheet.entries:
        if entry.style(0) in _CAPTIONS and entry.ref.area.overlap(place.cell(-1).area) and not caption:
            over = [one for one in pieces[entry.ref.row] if one.columns.start == entry.ref.column]
            pieces[entry.ref.row] = [one for one in pieces[entry.ref.row] if one not in over]
            caption = "".join(one.text for one in over)
    size = pixel_width(sheet, place), pixel_heights(sheet.heights, place)
    return Figure(replace(chart, title=None), place, *size, read, caption)


def _has_points(figure: Figure) -> bool:
    values = (cell for one in figure.chart.series for row in figure.read(one.y) for cell in row)
    return any(isinstance(cell, int | float) for cell in values)
