"""A workbook in pyOpenVBA's formula engine, whose rules its makers measured in Excel."""

from openpyxl.utils.escape import unescape
from pyopenvba.apps.excel import ExcelApplication
from pyopenvba.formula._values import ExcelError
from pyopenvba.interpreter._values import EMPTY

from logit_xl.areas import parse_area
from logit_xl.workbooks.references import Ref


class Engine:
    """Has the verbs of `tests.hosts.calc.office.Office`, so that one test can run in both."""

    def open(self, path):
        return Document(ExcelApplication.open(path))


class Document:
    def __init__(self, app):
        self.app, self.book = app, app.application.active_book
        for cell in self.cells():
            if isinstance(cell.value, str):  # the engine's reader leaves a carriage return as _x000D_
                cell.value = unescape(cell.value)

    def cells(self):
        return [cell for sheet in self.book.sheets_ for cell in sheet.cells_.values()]

    def _ref(self, where):
        sheet, _, cells = where.rpartition("!")
        if not sheet:
            return Ref.to(parse_area(self.app.evaluate(f'Names("{where}").RefersTo').removeprefix("=")))
        return Ref.to(parse_area(cells, sheet.strip("'")))

    def rows(self, where):
        """As LibreOffice gives them: a blank as "", a truth value as a number, and an error as its text."""
        if where in self.sheets():
            *_, bottom, right = self.app.sheet(where).sheet.used_bounds()
            name, rows, columns = where, range(1, bottom + 1), range(1, right + 1)
        else:
            area = self._ref(where).area
            name, rows, columns = area.sheet, area.rows, area.columns
        return [[_shown(self.book.calculator.value_of(name, row, at)) for at in columns] for row in rows]

    def get(self, where):
        return self.rows(where)[0][0]

    def set(self, where, value):
        """Type a value, or a list of rows. Like Excel, the engine reads text by the cell's format."""
        corner = self._ref(where)
        for row, cells in enumerate(value if isinstance(value, list) else [[value]]):
            for column, cell in enumerate(cells):
                place = corner.cell(row, column).area.a1
                self.app.sheet(corner.sheet).set_value(place, "" if cell is None else cell)

    def sheets(self):
        return [sheet.name for sheet in self.book.sheets_]

    def recalculate(self):
        """Calculate every formula afresh, whatever result the file stored."""
        calculator = self.book.calculator
        calculator.rebuild()
        calculator.calculate_all()
        assert not calculator.circular and not any(one.unread for one in calculator.compiled.values())

    def close(self):
        self.app = self.book = None


def _shown(value):
    if isinstance(value, ExcelError):
        return value.name
    return "" if value is EMPTY or value is None else value if isinstance(value, str) else float(value)
