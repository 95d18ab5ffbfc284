"""Ways to read a Word document, and to mark a whole sheet for one."""

from io import BytesIO
from zipfile import ZipFile

import docx
from lxml import etree

from logit_xl.documents.write import document_bytes


def opened(book):
    return docx.Document(BytesIO(document_bytes(book)))


def paragraphs(document):
    return [(one.style.name, one.text) for one in document.paragraphs if one.text]


def rows(table):
    """Each row's texts, with a cell that spans several columns given once."""
    return [["".join(t.text for t in cell.iter("{*}t")) for cell in row._tr.tc_lst] for row in table.rows]


def parts(content):
    """Every part of a package, and of the packages inside it."""
    with ZipFile(BytesIO(content)) as package:
        found = {name: package.read(name) for name in package.namelist()}
    for name in [name for name in found if name.endswith(".xlsx")]:
        found |= {f"{name}/{inner}": part for inner, part in parts(found.pop(name)).items()}
    return found


def charts(book):
    found = parts(document_bytes(book))
    return [etree.fromstring(found[name]) for name in sorted(found) if name.startswith("word/charts/chart")]


def cached(series, tag):
    return [value.text for value in series.iterfind(f"{{*}}{tag}//{{*}}v")]
