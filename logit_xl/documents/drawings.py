"""Puts a native chart in a document, which python-docx cannot do."""

from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.part import Part
from docx.oxml.ns import nsmap, qn
from docx.shared import Pt
from docx.text.paragraph import Paragraph

from logit_xl.documents.chart_xml import for_document
from logit_xl.documents.charts import NativeChart
from logit_xl.documents.styles import element

_WORKBOOK = "rId1"


def add_chart(
    paragraph: Paragraph, chart: NativeChart, width: float, height: float, description: str
) -> None:
    """Add the chart as if it were a character, at this size in points."""
    owner = paragraph.part
    package = owner.package
    assert package
    name = package.next_partname("/word/embeddings/Microsoft_Excel_Sheet%d.xlsx")
    cells = Part(name, CONTENT_TYPE.SML_SHEET, chart.workbook, package)
    name = package.next_partname("/word/charts/chart%d.xml")
    part = Part(name, CONTENT_TYPE.DML_CHART, for_document(chart.xml, _WORKBOOK), package)
    part.load_rel(RELATIONSHIP_TYPE.PACKAGE, cells, _WORKBOOK)
    drawing = element(
        f'<w:drawing><wp:inline distT="0" distB="0" distL="0" distR="0">'
        f'<wp:extent cx="{Pt(width)}" cy="{Pt(height)}"/><wp:docPr id="{name.idx}" name="Chart {name.idx}"/>'
        f'<a:graphic><a:graphicData uri="{nsmap["c"]}">'
        f'<c:chart r:id="{owner.relate_to(part, RELATIONSHIP_TYPE.CHART)}"/>'
        "</a:graphicData></a:graphic></wp:inline></w:drawing>"
    )
    drawing.find(f".//{qn('wp:docPr')}").set("descr", description)
    paragraph.add_run()._r.append(drawing)
