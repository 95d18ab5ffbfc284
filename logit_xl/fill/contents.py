"""What the filled workbook holds, on its way from the template to the calculation and back."""

from dataclasses import replace
from typing import TypeVar

from logit_xl.areas import Address, Area
from logit_xl.cells.values import Cell, Grid
from logit_xl.errors import LogitError
from logit_xl.fill.cell_xml import StoredFormula
from logit_xl.fill.destination import header_of
from logit_xl.fill.resizing import Resize
from logit_xl.fill.template import TablePart, Template
from logit_xl.formulas import Formula, Results, Spreadsheet, Table
from logit_xl.formulas.spreadsheet import FormulaError, Refill

Held = TypeVar("Held")


def _popped(held: dict[Address, Held], areas: list[Area]) -> dict[Address, Held]:
    taken: dict[Address, Held] = {}
    for area in areas:
        sheet, rows, columns = area.sheet, area.rows, area.columns
        cells = area.addresses() if area.size < len(held) // 4 else list(held)
        inside = [
            cell for cell in cells if cell.row in rows and cell.column in columns and cell.sheet == sheet
        ]
        taken |= {cell: held.pop(cell) for cell in inside if cell in held}
    return taken


def extent(cell: Address, formula: StoredFormula) -> Area:
    return cell.block(*formula.size or (1, 1))


class Contents:
    """The template's constants and formulas, and the new rows that go with them."""

    def __init__(self, template: Template, table: TablePart, rows: Grid) -> None:
        self.template = template
        sheets = template.sheets.values()
        self.formulas = {cell: formula for sheet in sheets for cell, formula in sheet.formulas.items()}
        self.values = {cell: value for sheet in sheets for cell, value in sheet.values.items()}
        for cell, formula in self.formulas.items():
            for result in extent(cell, formula).addresses():
                self.values.pop(result, None)
        self.data = Table(table.name, table.area.corner, rows, table.has_totals)
        self.changed: list[Area] = []  # where values have been replaced or taken out
        self.formats: dict[Address, int] = {}  # the row whose format a new or moved formula takes

    def take_out(self, areas: list[Area]) -> tuple[dict[Address, Cell], dict[Address, StoredFormula]]:
        """Remove what lies in these areas, and give it back."""
        self.changed += areas
        return _popped(self.values, areas), _popped(self.formulas, areas)

    def require_empty(self, area: Area, what: str, own: Address | None = None) -> None:
        covered = [cell for cell in self.values if area.top <= cell.row and area.overlap(cell.block())]
        arrays = (
            area.overlap(extent(cell, formula)) for cell, formula in self.formulas.items() if cell != own
        )
        if covered := covered + [shared.corner for shared in arrays if shared]:
            raise LogitError(f"{what} would cover {min(covered)}. Make room there.")
        self.template.sheets[area.sheet].require_unmerged(area, what)

    def spreadsheet(self, pivots: list[Area]) -> Spreadsheet:
        tables = [self.data]
        for other in self.template.tables:
            if other.name != self.data.name:  # its cells are among the values and formulas
                header = header_of(self.template.sheets[other.area.sheet], other.area)
                blanks: list[list[Cell]] = [[None] * len(header)] * (len(other.area.rows) - 1)
                tables.append(Table(other.name, other.area.corner, [header, *blanks], other.has_totals))
        formulas = {cell: self._formula(cell, formula) for cell, formula in self.formulas.items()}
        template = self.template
        hidden = {(name, row) for name, sheet in template.sheets.items() for row in sheet.hidden_rows()}
        refill = Refill([self.data.area, *self.changed], pivots, hidden)
        sheets, names = list(template.sheet_parts), template.names()
        return Spreadsheet(sheets, self.values, formulas, tables, names, refill=refill)

    def _formula(self, cell: Address, formula: StoredFormula) -> Formula:
        sheet = self.template.sheets[cell.sheet]
        unchanged = sheet.formulas.get(cell) == formula and cell in sheet.values and cell not in self.formats
        stored = sheet.rows(extent(cell, formula)) if unchanged and formula.text else None
        size = None if formula.spill_mark else formula.size or (1, 1)
        return Formula(formula.text or "TABLE()", size, stored, array=formula.size is not None)

    def store(self, results: Results) -> list[Resize]:
        """Write every formula, with its result if it has one. Gives the spills that grew or shrank."""
        before = {
            cell: extent(cell, formula)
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
                formula = replace(formula, size=(1, 1)) if formula.spill_mark else formula
                sheet.write(cell, None, formula, self.formats.get(cell, cell.row))
                continue
            area = cell.block(len(grid), len(grid[0]))
            if not area.on_sheet:
                raise FormulaError("spills past the edge of the sheet.", cell)
            if area != before.get(cell, area):
                sheet.require_unmerged(area, f"The result of {cell}")
                spills.append(Resize(before[cell], area.bottom))
            first, *rest = (value for row in grid for value in row)
            size = formula.size and (len(grid), len(grid[0]))
            sheet.write(cell, first, replace(formula, size=size), self.formats.get(cell, 0))
            for place, value in zip(area.addresses()[1:], rest, strict=True):
                sheet.write(place, value)
        return spills
