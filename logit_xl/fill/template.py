"""The workbook being filled: its parts as XML, and the saving of those that changed."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from logit_xl.areas import Area, parse_area
from logit_xl.errors import LogitError
from logit_xl.files.package import Element, Package
from logit_xl.fill.cell_xml import rich_text
from logit_xl.fill.worksheet import Worksheet, xml_bytes

_BEFORE_CALCULATION = ("sheets", "functionGroups", "externalReferences", "definedNames")  # ECMA-376, 18.2.27


@dataclass(frozen=True)
class TablePart:
    name: str
    part: str | None  # None for a plain range
    area: Area  # the header and the data, without a totals row
    has_totals: bool


class TemplateFile:
    def __init__(self, package: Package) -> None:
        self.package = package
        self._trees: dict[str, Element] = {}
        self._changed: set[str] = set()
        self._dropped: set[str] = set()
        self.workbook = self.tree(package.workbook_part)
        if any(flags.get("date1904") in ("1", "true") for flags in self.workbook.iterfind("{*}workbookPr")):
            raise LogitError(
                "The workbook counts dates from 1904. Turn that off in Excel's advanced options."
            )
        self.sheet_parts = package.sheet_parts()
        self._string_parts = package.related(package.workbook_part, "sharedStrings")
        strings = [
            rich_text(item) for part in self._string_parts for item in self.tree(part).findall("{*}si")
        ]
        self.sheets = {
            name: Worksheet(name, self.tree(part), strings)
            for name, part in self.sheet_parts.items()
            if self.tree(part).find("{*}sheetData") is not None
        }
        self.tables = [
            table
            for name in self.sheets
            for part in package.related(self.sheet_parts[name], "table")
            if (table := self._table(name, part))
        ]

    def _table(self, sheet: str, part: str) -> TablePart | None:
        root = self.tree(part)
        area = parse_area(root.get("ref", ""), sheet)
        if not area or root.get("headerRowCount") == "0":
            return None
        totals = root.get("totalsRowCount", "0") != "0"
        area = area._replace(bottom=area.bottom - totals)
        return TablePart(root.get("displayName", ""), part, area, totals)

    def tree(self, part: str) -> Element:
        if part not in self._trees:
            self._trees[part] = self.package.xml(part)
        return self._trees[part]

    def touch(self, part: str) -> None:
        self._changed.add(part)

    def drop(self, owner: str, kind: str) -> None:
        """Leave out the parts of one kind that `owner` points to."""
        if parts := self.package.related(owner, kind):
            self._dropped.update(parts, map(Package.listing, parts))
            self.remove("[Content_Types].xml", lambda entry: entry.get("PartName", "").lstrip("/") in parts)
            self.remove(Package.listing(owner), lambda link: link.get("Type", "").endswith(f"/{kind}"))

    def remove(self, part: str, unwanted: Callable[[Element], object], path: str = "*") -> list[Element]:
        """Take out of a part the unwanted ones among the elements at `path`, and give them back."""
        found = list(filter(unwanted, self.tree(part).iterfind(path)))
        for element in found:
            next(element.iterancestors()).remove(element)
            self.touch(part)
        return found

    def calculate_on_opening(self) -> None:
        settings = self.workbook.find("{*}calcPr")
        if settings is None:
            settings = self.workbook.makeelement(self.workbook.tag.removesuffix("workbook") + "calcPr")
            [*_, before] = self.workbook.iterchildren(*(f"{{*}}{tag}" for tag in _BEFORE_CALCULATION))
            before.addnext(settings)
        settings.set("fullCalcOnLoad", "1")
        self.touch(self.package.workbook_part)

    def names(self) -> dict[str, str]:
        """Each defined name's formula. One that belongs to a single sheet has that sheet in front."""
        tabs = [name.replace("'", "''") for name in self.sheet_parts]
        found = {}
        for name in self.workbook.iterfind("{*}definedNames/*"):
            tab = name.get("localSheetId")
            found[(f"'{tabs[int(tab)]}'!" if tab else "") + name.get("name", "")] = name.text or ""
        return found

    def area_named(self, text: str, sheet: str = "") -> Area | None:
        """The cells that a defined name or an address on `sheet` stands for."""
        names = {name.casefold(): formula for name, formula in self.names().items()}
        return parse_area(names.get(text.casefold(), text), sheet)

    def chart_references(self) -> Iterator[tuple[str, str, Element]]:
        """The sheet, the part and the element of each reference in a chart."""
        for sheet, drawing in self.drawings():
            for part in self.package.related(drawing, "chart"):
                yield from ((sheet, part, reference) for reference in self.tree(part).iter("{*}f"))

    def drawings(self) -> list[tuple[str, str]]:
        """The sheet and the part of each layer of charts, pictures and text boxes."""
        related = self.package.related
        return [
            (name, drawing) for name, part in self.sheet_parts.items() for drawing in related(part, "drawing")
        ]

    def save(self, path: Path) -> None:
        sheets = {self.sheet_parts[name]: sheet for name, sheet in self.sheets.items()}
        new = {part: sheet.finished(part in self._changed) for part, sheet in sheets.items()}
        self._forget_unused_text()
        if any(sheet.formulas_removed for sheet in self.sheets.values()):
            # Excel offers a repair if this lists a cell with no formula. It builds a missing one anew.
            self.drop(self.package.workbook_part, "calcChain")
        new |= {part: xml_bytes(self._trees[part]) for part in self._changed - new.keys()}
        source = self.package.archive
        with ZipFile(path, "w", ZIP_DEFLATED) as target:
            for name in (name for name in source.NameToInfo if name not in self._dropped):
                if content := new.get(name):
                    target.writestr(name, content)
                else:
                    with source.open(name) as original, target.open(name, "w") as copy:
                        shutil.copyfileobj(original, copy)

    def _forget_unused_text(self) -> None:
        """Blank the shared texts that no cell uses: the old rows', which may be names, must not travel."""
        cells = (cell for sheet in self.sheets.values() for cell in sheet.root.iter("{*}c"))
        used = {cell.findtext("{*}v") for cell in cells if cell.get("t") == "s"}
        for part in self._string_parts:
            for number, item in enumerate(self.tree(part).findall("{*}si")):
                if str(number) not in used and rich_text(item):
                    item[:] = [item.makeelement(item.tag.removesuffix("si") + "t")]
                    self.touch(part)
