"""An empty document with our page, styles and properties."""

from datetime import UTC, datetime
from typing import Any, NamedTuple

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Pt, RGBColor

from logit_xl.documents.columns import MARGIN
from logit_xl.workbooks.styles import AMBER, FONT, GREY, INK, NAVY, RULE

_A4, _PAGE_MARGIN = (595.3, 841.9), 60  # points
TEXT_WIDTH, TEXT_HEIGHT = (side - 2 * _PAGE_MARGIN for side in _A4)
TABLE_STYLE, TABLE_TEXT = "Results", "TableText"  # their ids
_TEMPLATE_PARTS = ("thumbnail", "extended-properties", "stylesWithEffects", "customXml")


class _Look(NamedTuple):
    size: float
    colour: str = INK
    bold: bool = False
    before: float = 0
    after: float = 6


_LOOKS = {
    "Normal": _Look(11),
    "Title": _Look(22, NAVY, True, after=8),
    "Subtitle": _Look(14, after=8),
    "Heading 1": _Look(14, NAVY, True, before=16),
    "Heading 2": _Look(12, NAVY, True, before=12),
    "Body Text": _Look(11),
    "List Bullet": _Look(11),
    "List Number": _Look(11),
    "Caption": _Look(10, INK, True, before=4, after=10),
    "Note": _Look(9, GREY, after=4),
    "Warning": _Look(11, AMBER, True),
    "Figure": _Look(11, before=6, after=0),
    "Table Text": _Look(10, before=2, after=2),
    "Footer": _Look(9, GREY, after=0),
}


def element(xml: str) -> Any:
    """The element that this text spells, in Word's usual prefixes. It must hold no user's text."""
    return parse_xml(f"<root {nsdecls('w', 'wp', 'a', 'c', 'r')}>{xml}</root>")[0]


def new_document(title: str) -> Document:
    document = docx.Document()
    _own_properties(document, title)
    for name, look in _LOOKS.items():
        _restyle(document, name, look)
    document.styles["Normal"].font.name = FONT
    # A row that is itself marked as unbreakable can make Writer lose the rest of its table.
    document.styles["Table Text"].paragraph_format.keep_together = True
    document.styles.element.append(_table_style())
    document.styles.element.find(f".//{qn('w:lang')}").set(qn("w:val"), "en-GB")
    page = document.sections[0]
    page.page_width, page.page_height = map(Pt, _A4)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Pt(_PAGE_MARGIN)
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    footer._p.append(field("PAGE", 1))
    return document


def field(instruction: str, value: int) -> Any:
    """A number that Word keeps up to date."""
    return element(f'<w:fldSimple w:instr="{instruction}"><w:r><w:t>{value}</w:t></w:r></w:fldSimple>')


def _own_properties(document: Document, title: str) -> None:
    """Replace what python-docx's template says of itself: its author, dates, picture and version of Word."""
    core = document.core_properties
    core.title, core.author, core.comments = title[:255], "", ""
    core.created = core.modified = datetime.now(UTC)
    for links in (document.part.package.rels, document.part.rels):
        for key in [key for key, link in links.items() if link.reltype.endswith(_TEMPLATE_PARTS)]:
            del links[key]
    uri = "http://schemas.microsoft.com/office/word"
    mode = f'<w:compatSetting w:name="compatibilityMode" w:uri="{uri}" w:val="15"/>'
    document.settings.element[:] = [element(f"<w:compat>{mode}</w:compat>")]


def _restyle(document: Document, name: str, look: _Look) -> None:
    styles = document.styles
    if name not in styles:
        styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
    style = styles[name]
    for unwanted in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:contextualSpacing"):
        unwanted.getparent().remove(unwanted)
    style.hidden, style.font.size, style.font.bold = False, Pt(look.size), look.bold or None
    style.font.color.rgb = rgb(look.colour)
    spacing = style.paragraph_format
    spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(look.before), Pt(look.after), 1


def rgb(colour: str) -> RGBColor:
    return RGBColor.from_string(colour.removeprefix("#"))


def _table_style() -> Any:
    """A journal's table: a rule above, below and under the header, and faint ones between the rows."""

    def rule(side: str, colour: str, eighths: int) -> str:
        return f'<w:{side} w:val="single" w:sz="{eighths}" w:space="0" w:color="{colour[1:]}"/>'

    margins = "".join(f'<w:{side} w:w="{MARGIN * 20:.0f}" w:type="dxa"/>' for side in ("left", "right"))
    return element(
        f'<w:style w:type="table" w:customStyle="1" w:styleId="{TABLE_STYLE}">'
        f'<w:name w:val="{TABLE_STYLE}"/><w:basedOn w:val="TableNormal"/><w:tblPr><w:tblBorders>'
        f"{rule('top', NAVY, 8)}{rule('bottom', NAVY, 8)}{rule('insideH', RULE, 2)}"
        f"</w:tblBorders><w:tblCellMar>{margins}</w:tblCellMar></w:tblPr>"
        f'<w:tblStylePr w:type="firstRow"><w:tcPr><w:tcBorders>{rule("bottom", NAVY, 6)}</w:tcBorders>'
        "</w:tcPr></w:tblStylePr></w:style>"
    )
