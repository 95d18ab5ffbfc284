"""Writes the marked parts of a described workbook as a Word document."""

import re
from io import BytesIO

from docx.document import Document
from docx.text.paragraph import Paragraph as Drawn

from logit_xl.documents.blocks import Figure, Key, Paragraph, Table
from logit_xl.documents.charts import native_chart
from logit_xl.documents.drawings import add_chart
from logit_xl.documents.outline import legible, outline
from logit_xl.documents.styles import TEXT_WIDTH, element, field, new_document, rgb
from logit_xl.documents.tables import add_table, keep_with_notes
from logit_xl.workbooks.description import Book
from logit_xl.workbooks.styles import ink_on

_STYLES = {
    "title": "Title", "heading": "Heading 1", "subheading": "Heading 2", "note": "Note", "remark": "Note",
    "headline": "Subtitle", "caption": "Caption", "warning": "Warning", "flag": "Warning",
}  # fmt: skip
_BULLET, _NUMBER = "• ", re.compile(r"([1-9][0-9]?)\.(?: +|$)")
_NARROWEST, _TALLEST = 330.0, 300.0  # a figure, in points


def document_bytes(book: Book) -> bytes:
    """The docx file of the rows that are marked `in_document`. It never holds the table of data."""
    document = new_document(legible(book.title))
    figures = 0
    lists: dict[int, int] = {}
    blocks = outline(book)
    for previous, block in zip([None, *blocks], blocks, strict=False):
        match block:
            case Paragraph():
                paragraph = _add_paragraph(document, block, lists)
                if block.style == "note" and isinstance(previous, Paragraph):  # it may introduce a table
                    paragraph.paragraph_format.keep_with_next = previous.style.endswith("heading") or None
                elif block.style == "note" and isinstance(previous, Table):
                    keep_with_notes(document)
            case Key():
                _add_key(document, block)
            case Table():
                add_table(document, block)
            case Figure():
                figures += bool(block.caption)
                _add_figure(document, block, figures)
    document.save(file := BytesIO())
    return file.getvalue()


def _add_paragraph(document: Document, block: Paragraph, lists: dict[int, int]) -> Drawn:
    """A paragraph, in which a typed bullet, or a lead's number, becomes that of a list."""
    lead, text, style = block.lead, block.text, _STYLES.get(block.style, "Body Text")
    if numbered := _NUMBER.match(lead):
        lead, style = lead[numbered.end() :], "List Number"
    elif style == "Body Text" and (lead or text).startswith(_BULLET):
        lead, text, style = lead.removeprefix(_BULLET), text.removeprefix(_BULLET), "List Bullet"
    paragraph = document.add_paragraph(style=style)
    if lead:
        paragraph.add_run(lead + " " * bool(text), "Strong")
    paragraph.add_run(text, "Strong" if block.style == "label" else None)
    if numbered:
        _number(document, paragraph, int(numbered[1]), lists)
    return paragraph


def _number(document: Document, paragraph: Drawn, number: int, lists: dict[int, int]) -> None:
    """Give a paragraph this number. `lists` has the id of each list, by the number that would continue it."""
    if number not in lists:
        numbering = document.part.numbering_part.element
        usual = numbering.num_having_numId(document.styles["List Number"].element.pPr.numPr.numId.val)
        new = numbering.add_num(usual.abstractNumId.val)
        new.add_lvlOverride(0).add_startOverride(number)
        lists[number] = new.numId
    lists[number + 1] = lists.pop(number)
    settings = paragraph._p.get_or_add_pPr().get_or_add_numPr()  # type: ignore[attr-defined]
    settings.get_or_add_ilvl().val, settings.get_or_add_numId().val = 0, lists[number + 1]


def _add_key(document: Document, key: Key) -> None:
    paragraph = document.add_paragraph(style="Note")
    paragraph.paragraph_format.keep_with_next = True
    for colour, name in key.names:
        run = paragraph.add_run(f" {name} ".replace(" ", "\N{NO-BREAK SPACE}"))
        run.font.color.rgb = rgb(ink_on(colour))
        run._r.get_or_add_rPr().append(element(f'<w:shd w:val="clear" w:fill="{rgb(colour)}"/>'))
        paragraph.add_run("  ")


def _add_figure(document: Document, figure: Figure, number: int) -> None:
    width = min(max(figure.width * 0.75, _NARROWEST), TEXT_WIDTH)
    height = min(width * sum(figure.heights) / figure.width, _TALLEST)
    paragraph = document.add_paragraph(style="Figure")
    add_chart(paragraph, native_chart(figure), width, height, figure.caption or "Chart")
    if figure.caption:
        paragraph.paragraph_format.keep_with_next = True
        caption = document.add_paragraph("Figure ", "Caption")
        caption._p.append(field("SEQ Figure", number))
        caption.add_run(f". {figure.caption}")
