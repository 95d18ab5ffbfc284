"""Removes the comments, links, merges and highlights that are attached to the old rows' cells."""

from collections.abc import Iterator
from contextlib import suppress

from lxml import etree

from logit_xl.areas import Address, Area, parse_area
from logit_xl.files.package import Element, Package, link_keys
from logit_xl.fill.template import TemplateFile
from logit_xl.formulas.store import Places


def drop_annotations(template: TemplateFile, areas: list[Area]) -> list[Address]:
    """The cells in these areas that had one."""
    return [cell for sheet in {area.sheet for area in areas} for cell in _drop_on(template, sheet, areas)]


def _comment_parts(template: TemplateFile, sheet: str) -> list[str]:
    part, related = template.sheet_parts[sheet], template.package.related
    return related(part, "comments") + related(part, "threadedComment")


def commented_columns(template: TemplateFile, area: Area) -> set[int]:
    comments = (one for part in _comment_parts(template, area.sheet) for one in template.tree(part).iter())
    cells = (parse_area(comment.get("ref", ""), area.sheet) for comment in comments)
    return {cell.left for cell in cells if cell and cell.overlap(area)}


def _drop_on(template: TemplateFile, sheet: str, areas: list[Area]) -> Iterator[Address]:
    places, has_several_rows = Places(areas), len(areas[0].rows) > 1
    part, related = template.sheet_parts[sheet], template.package.related

    def cell_of(element: Element) -> Address | None:
        area = parse_area(element.get("ref", ""), sheet)
        return area.corner if area and places.meeting(area) else None

    def is_their_box(shape: Element) -> bool:
        note = "{*}ClientData[@ObjectType='Note']"
        row, column = (int(shape.findtext(f"{note}/{{*}}{tag}") or -1) + 1 for tag in ("Row", "Column"))
        return bool(places.meeting(Address(sheet, row, column).block()))

    def is_one_rows(rule: Element) -> bool:
        area = parse_area(rule.get("sqref", ""), sheet)
        return bool(area and len(area.rows) == 1 and places.meeting(area))

    listings = _comment_parts(template, sheet)
    comments = [comment for one in listings for comment in template.remove(one, cell_of, ".//*[@ref]")]
    for drawing in related(part, "vmlDrawing") if comments else ():
        with suppress(etree.XMLSyntaxError):  # a button's caption can make it HTML; a box has no text
            template.remove(drawing, is_their_box, "{*}shape")
    links = template.remove(part, cell_of, "{*}hyperlinks/*")
    template.remove(part, cell_of, "{*}mergeCells/*")
    if has_several_rows:
        template.remove(part, is_one_rows, "{*}conditionalFormatting")
    for tag in ("{*}hyperlinks", "{*}mergeCells"):
        template.remove(part, lambda listing: len(listing) == 0, tag)
        for listing in template.tree(part).iterfind(f"{tag}[@count]"):
            listing.set("count", str(len(listing)))
    if targets := _targets(links) - _targets(template.tree(part).findall("{*}hyperlinks/*")):
        template.remove(Package.listing(part), lambda link: link.get("Id") in targets)
    return filter(None, map(cell_of, comments + links))


def _targets(links: list[Element]) -> set[str]:
    return {link.get(key, "") for link in links for key in link_keys(link)}
