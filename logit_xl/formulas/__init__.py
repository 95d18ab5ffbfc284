"""Calculates spreadsheet formulas, ours and the native ones, with no spreadsheet program."""

from logit_xl.formulas.recalculation import calculate
from logit_xl.formulas.spreadsheet import CellFormula, SheetTable, Spreadsheet
from logit_xl.formulas.syntax import calc_name

__all__ = ["CellFormula", "SheetTable", "Spreadsheet", "calc_name", "calculate"]
