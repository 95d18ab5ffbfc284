"""The zip of XML parts that an xlsx or ods file is."""

import io
import posixpath
import shutil
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeAlias
from urllib.parse import unquote
from zipfile import BadZipFile, ZipFile

from lxml import etree

from logit_xl import limits
from logit_xl.areas import Area, parse_area
from logit_xl.errors import damaged, quoted
from logit_xl.held import DataFile, for_library

Element: TypeAlias = etree._Element
ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


@dataclass(frozen=True)
class TablePart:
    name: str
    part: str | None  # None for a plain range
    area: Area  # the header and the data, without a totals row
    has_totals: bool = False
    has_header: bool = True


@dataclass(frozen=True)
class Package:
    archive: ZipFile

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

    def tables(self) -> Iterator[TablePart]:
        for sheet, sheet_part in self.sheet_parts().items():
            for part in self.related(sheet_part, "table"):
                root = self.xml(part)
                if area := parse_area(root.get("ref", ""), sheet):
                    totals, header = root.get("totalsRowCount", "0") != "0", root.get("headerRowCount") != "0"
                    area = area._replace(bottom=area.bottom - totals)
                    yield TablePart(root.get("displayName", ""), part, area, totals, header)

    def copy_to(self, target: ZipFile, changed: Mapping[str, bytes | None]) -> None:
        """Copy every part but the `changed` ones, which get new content or, with None, are left out."""
        for name in dict.fromkeys([*self.archive.NameToInfo, *changed]):
            if name not in changed:
                with self.archive.open(name) as original, target.open(name, "w") as copy:
                    shutil.copyfileobj(original, copy)
            elif content := changed[name]:
                target.writestr(name, content)


def link_keys(element: Element) -> list[str]:
    """The names of its attributes that hold a relationship's id."""
    return [str(key) for key in element.attrib if str(key).endswith("}id")]


def parse_xml(data: bytes) -> Element:
    return etree.fromstring(data, etree.XMLParser(resolve_entities=False))


def xml_bytes(root: Element) -> bytes:
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)


def remove(root: Element, unwanted: Callable[[Element], object], path: str = "*") -> list[Element]:
    """Take out the unwanted ones among the elements at `path`, and give them back."""
    found = list(filter(unwanted, root.iterfind(path)))
    for element in found:
        next(element.iterancestors()).remove(element)
    return found


def streamed(xml: bytes, *tags: str) -> Iterator[Element]:
    """Each element with one of these tags, which is emptied once it has been seen."""
    for _, element in etree.iterparse(io.BytesIO(xml), tag=tags, resolve_entities=False):
        yield element
        element.clear()


@contextmanager
def open_package(path: DataFile) -> Iterator[Package]:
    try:
        with ZipFile(for_library(path)) as archive:
            size = sum(member.file_size for member in archive.infolist())
            advice = "Keep only the sheets and columns that are needed, or save the data as parquet."
            limits.require(size, limits.UNZIPPED_BYTES, f"bytes in {quoted(path.name)} once unzipped", advice)
            yield Package(archive)
    except (BadZipFile, KeyError, NotImplementedError, zlib.error, etree.XMLSyntaxError) as error:
        raise damaged(path, error) from error
