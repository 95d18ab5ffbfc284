"""Calculates spreadsheet formulas, ours and the native ones, with no spreadsheet program."""

from logit_xl.areas import Address, Area
from logit_xl.formulas.calculation import calculate
from logit_xl.formulas.names import calc_name
from logit_xl.formulas.spreadsheet import Formula, Results, Spreadsheet, Table

__all__ = ["Address", "Area", "Formula", "Results", "Spreadsheet", "Table", "calc_name", "calculate"]
