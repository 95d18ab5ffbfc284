"""Makes XlsxWriter's chart fit to stand in a document.

It is written as Excel 2007 would, leaving out what was then the default. Any other file is read by the
standard's defaults, which hide the axes, smooth the lines and label every bar with its name.
"""

from typing import Any

from docx.opc.oxml import serialize_part_xml
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from logit_xl.documents.styles import element

_AXIS = """axId scaling delete=0 axPos majorGridlines minorGridlines title numFmt majorTickMark=out
    minorTickMark=none"""
_LABELS = """dLbl idx layout tx numFmt spPr txPr dLblPos showLegendKey=0 showVal=0 showCatName=0 showSerName=0
    showPercent=0 showBubbleSize=0"""
# The first children of an element in the order of ECMA-376, 21.2.2, with a value for those to spell out.
_CHILDREN = {
    "/c:chartSpace": "date1904 lang roundedCorners=0",
    "//c:title": "tx layout overlay=0",
    "//c:legend": "legendPos legendEntry layout overlay=0",
    "//c:chart": "title autoTitleDeleted plotArea legend plotVisOnly=0 dispBlanksAs=gap",
    "//c:barChart": "barDir grouping varyColors=0",
    "//c:barChart/c:ser": "idx order tx spPr invertIfNegative=0",
    "//c:scatterChart": "scatterStyle varyColors=0",
    "//c:scatterChart/c:ser": "idx order tx spPr marker dPt dLbls trendline errBars xVal yVal smooth=0",
    "//c:dLbls[not(c:delete)] | //c:dLbl[not(c:delete)]": _LABELS,
    "//c:catAx | //c:valAx": _AXIS,
}


def for_document(xml: bytes, workbook_id: str) -> bytes:
    """The chart with its defaults spelled out, and a link to its workbook in place of its print settings."""
    space: Any = parse_xml(xml)
    for path, children in _CHILDREN.items():
        for parent in space.xpath(path, namespaces=space.nsmap):
            at = 0
            for tag, _, value in (child.partition("=") for child in children.split()):
                present = len(parent.findall(qn(f"c:{tag}")))
                if value and not present:
                    parent.insert(at, element(f'<c:{tag} val="{value}"/>'))
                at += present or bool(value)
    for number_format in space.iter(qn("c:numFmt")):  # the copied cells have no formats
        number_format.set("sourceLinked", "0")
    link = element(f'<c:externalData r:id="{workbook_id}"><c:autoUpdate val="0"/></c:externalData>')
    space.replace(space.find(qn("c:printSettings")), link)
    return serialize_part_xml(space)
