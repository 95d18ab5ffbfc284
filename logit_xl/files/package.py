"""The zip of XML parts that an xlsx or ods file is."""

import io
import posixpath
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias
from urllib.parse import unquote
from zipfile import BadZipFile, ZipFile

from lxml import etree

from logit_xl import limits
from logit_xl.errors import damaged, quoted

Element: TypeAlias = etree._Element
ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


class Package:
    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive

    def xml(self, part: str) -> Element:
        return parse_xml(self.archive.read(part))

    @staticmethod
    def listing(part: str) -> str:
        """The part that lists what `part` points to."""
        folder, name = posixpath.split(part)
        return posixpath.join(folder, "_rels", f"{name}.rels")

    def relationships(self, part: str) -> list[tuple[str, str, str]]:
        """The id, the kind (such as "table") and the part of each thing that a part points to."""
        folder, listing = posixpath.dirname(part), self.listing(part)
        links = self.xml(listing).findall("{*}Relationship") if listing in self.archive.NameToInfo else []
        return [
            (
                link.get("Id", ""),
                posixpath.basename(link.get("Type", "")),
                posixpath.normpath(posixpath.join("/", folder, unquote(link.get("Target", "")))).lstrip("/"),
            )
            for link in links
            if link.get("TargetMode") != "External"
        ]

    def related(self, part: str, kind: str) -> list[str]:
        return [target for _, found, target in self.relationships(part) if found == kind]

    @property
    def workbook_part(self) -> str:
        return [*self.related("", "officeDocument"), "xl/workbook.xml"][0]

    def sheet_parts(self) -> dict[str, str]:
        """Each sheet's part, in the order of the tabs. Chart sheets are among them."""
        targets = {key: target for key, _, target in self.relationships(self.workbook_part)}
        return {
            sheet.get("name", ""): targets[sheet.get(key, "")]
            for sheet in self.xml(self.workbook_part).iterfind("{*}sheets/{*}sheet")
            for key in link_keys(sheet)
        }


def link_keys(element: Element) -> list[str]:
    """The names of its attributes that hold a relationship's id."""
    return [str(key) for key in element.attrib if str(key).endswith("}id")]


def parse_xml(data: bytes) -> Element:
    return etree.fromstring(data, etree.XMLParser(resolve_entities=False))


def streamed(xml: bytes, *tags: str) -> Iterator[Element]:
    """Each element with one of these tags, which is emptied once it has been seen."""
    for _, element in etree.iterparse(io.BytesIO(xml), tag=tags, resolve_entities=False):
        yield element
        element.clear()


@contextmanager
def open_package(path: Path) -> Iterator[Package]:
    try:
        with ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            advice = "Keep only the sheets and columns that are needed, or save the data as parquet."
            limits.require(size, limits.UNZIPPED_BYTES, f"bytes in {quoted(path.name)} once unzipped", advice)
            yield Package(archive)
    except (BadZipFile, KeyError, NotImplementedError, zlib.error, etree.XMLSyntaxError) as error:
        raise damaged(path, error) from error
