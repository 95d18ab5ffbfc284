"""What the filled workbook holds, on its way from the template to the calculation and back."""

from dataclasses import replace
from typing import TypeVar

from logit_xl.areas import Address, Area
from logit_xl.cells.values import Cell, Grid
from logit_xl.errors import LogitError
from logit_xl.files.package import TablePart
from logit_xl.fill.destination import header_of
from logit_xl.fill.resizing import Resize
from logit_xl.fill.template import TemplateFile
from logit_xl.formulas import CellFormula, SheetTable, Spreadsheet
from logit_xl.formulas.spreadsheet import FormulaError, Refill, Results
from logit_xl.workbooks.portable.record import ResultBlock

Held = TypeVar("Held")


def _popped(held: dict[Address, Held], areas: list[Area]) -> dict[Address, Held]:
    taken: dict[Address, Held] = {}
    for area in areas:
        cells = area.addresses() if area.size < len(held) // 4 else list(filter(area.holds, held))
        taken |= {cell: held.pop(cell) for cell in cells if cell in held}
    return taken


class Draft:
    """The template's constants and formulas, and the new rows that go with them."""

    def __init__(self, template: TemplateFile, table: TablePart, rows: Grid) -> None:
        self.template = template
        sheets = template.sheets.values()
        self.formulas = {cell: formula for sheet in sheets for cell, formula in sheet.formulas.items()}
        self.values = {cell: value for sheet in sheets for cell, value in sheet.values.items()}
        for cell, formula in self.formulas.items():
            for result in formula.extent(cell).addresses():
                self.values.pop(result, None)
        self.data = SheetTable(table.name, table.area.corner, rows, table.has_totals)
        self.changed: list[Area] = []  # where values have been replaced or taken out
        self.formats: dict[Address, int] = {}  # the row whose format a new or moved formula takes

    def take_out(self, areas: list[Area]) -> tuple[dict[Address, Cell], dict[Address, CellFormula]]:
        """Remove what lies in these areas, and give it back."""
        self.changed += areas
        return _popped(self.values, areas), _popped(self.formulas, areas)

    def put(self, cell: Address, value: Cell) -> None:
        """Type a constant into a cell, or clear it."""
        self.take_out([cell.block()])
        if value is not None:
            self.values[cell] = value
        self.template.sheets[cell.sheet].write(cell, value)

    def require_empty(self, area: Area, what: str, own: Address | None = None) -> None:
        covered = list(filter(area.holds, self.values))
        arrays = (area.overlap(one.extent(cell)) for cell, one in self.formulas.items() if cell != own)
        if covered := covered + [shared.corner for shared in arrays if shared]:
            raise LogitError(f"{what} would cover {min(covered)}. Make room there.")
        self.template.sheets[area.sheet].require_unmerged(area, what)

    def resize_array(self, area: Area, what: str) -> None:
        """Make the fixed array at the area's corner fill it."""
        self.require_empty(area, what, own=area.corner)
        self.formulas[area.corner] = replace(self.formulas[area.corner], size=area.shape)

    def spreadsheet(self, pivots: list[Area], blocks: list[ResultBlock]) -> Spreadsheet:
        """What there is to calculate, with a portable workbook's blocks as the formulas that they were."""
        template, tables = self.template, [self.data]
        for other in template.tables:
            if other.name != self.data.name:  # its cells are among the values and formulas
                header = header_of(template.sheets[other.area.sheet], other.area)
                blanks: list[list[Cell]] = [[None] * len(header)] * (len(other.area.rows) - 1)
                tables.append(SheetTable(other.name, other.area.corner, [header, *blanks], other.has_totals))
        formulas, stored = dict(self.formulas), {}
        for cell, formula in self.formulas.items():
            sheet = template.sheets[cell.sheet]
            if not formula.text:
                formulas[cell] = replace(formula, text="TABLE()")
            elif sheet.formulas.get(cell) == formula and cell in sheet.values and cell not in self.formats:
                stored[cell] = sheet.rows(formula.extent(cell))
        formulas |= {block.ref.start: CellFormula(block.formula, spills=True) for block in blocks}
        hidden = {(name, row) for name, sheet in template.sheets.items() for row in sheet.hidden_rows()}
        refill = Refill([self.data.area, *self.changed], pivots, hidden, stored)
        sheets = list(template.sheet_parts)
        return Spreadsheet(sheets, self.values, formulas, tables, template.names(), refill=refill)

    def store(self, results: Results) -> list[Resize]:
        """Write every formula, with its result if it has one. Gives the spills that grew or shrank."""
        before = {
            cell: formula.extent(cell)
            for sheet in self.template.sheets.values()
            for cell, formula in sheet.formulas.items()
            if formula.size and cell in self.formulas and cell not in self.formats
        }
        for old in before.values():
            for cell in old.addresses():
                self.template.sheets[cell.sheet].write(cell, None)
        spills = []
        for cell, formula in self.formulas.items():
            sheet, grid = self.template.sheets[cell.sheet], results.cells.get(cell)
            if grid is None:
                formula = replace(formula, size=(1, 1)) if formula.spills else formula
                sheet.write(cell, None, formula, self.formats.get(cell, cell.row))
                continue
            area = cell.block_of(grid)
            if not area.on_sheet:
                raise FormulaError("spills past the edge of the sheet.", cell)
            if area != before.get(cell, area):
                sheet.require_unmerged(area, f"The result of {cell}")
                spills.append(Resize(before[cell], area.bottom))
            first, *rest = (value for row in grid for value in row)
            size = formula.size and area.shape
            sheet.write(cell, first, replace(formula, size=size), self.formats.get(cell, 0))
            for place, value in zip(area.addresses()[1:], rest, strict=True):
                sheet.write(place, value)
        return spills
