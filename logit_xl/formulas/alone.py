"""One formula with no workbook round it, as `logit-xl eval` is given."""

from pyopenvba.formula._calc.nodes import NameReference, StructuredReference, render, walk

from logit_xl.areas import Address
from logit_xl.cells.plain import plain_rows
from logit_xl.cells.values import Cell, CellError
from logit_xl.errors import quoted
from logit_xl.formulas.recalculation import calculate
from logit_xl.formulas.spreadsheet import CellFormula, FormulaError, SheetTable, Spreadsheet
from logit_xl.formulas.syntax import ADDRESSES, parse
from logit_xl.functions.sheet import REFUSAL_MARK

_CELL = Address("Formula", 1, 1)


def evaluate_alone(formula: str, data: object | None) -> list[list[Cell]]:
    """A formula's cells. `Data` is the data with its header, `Data[age]` one column. A refusal is raised."""
    nodes = list(walk(parse(formula)))
    for node in nodes:
        if isinstance(node, ADDRESSES):  # an empty cell would pass for a skipped argument
            raise FormulaError(
                f"has {quoted(render(node))}, but there are no cells here. Text goes in double quotes."
            )
    named = {
        render(node).casefold() for node in nodes if isinstance(node, NameReference | StructuredReference)
    }
    parts = {name for name in named if name.partition("[")[0] == "data"}
    if parts and data is None:
        raise FormulaError("uses Data. Name the data file before the formula.")
    by_column = parts - {"data", "data[#all]"}
    tables = [SheetTable("Data", Address("Data", 1, 1), plain_rows(data))] if by_column else []
    formulas = {_CELL: CellFormula(formula, spills=True)}
    book = Spreadsheet([_CELL.sheet, "Data"], {}, formulas, tables, data={"data": data})
    try:
        results = calculate(book).results
    except FormulaError as error:
        raise FormulaError(error.reason) from error
    rows, refusal = results.cells[_CELL], results.refusals.get(_CELL)
    cells = [cell for row in rows for cell in row]
    if refusal and any(isinstance(cell, CellError) or REFUSAL_MARK in str(cell) for cell in cells):
        raise refusal
    if len(cells) == 1 and isinstance(cells[0], CellError):
        raise FormulaError(f"gives {cells[0]}.")
    return rows
