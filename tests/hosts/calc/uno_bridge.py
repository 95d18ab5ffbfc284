"""The half of the LibreOffice driver that needs `uno`. It runs in the system's Python.

Reads one JSON request a line, `[method, arguments]`, and prints `[error, result]`.
"""

import json
import re
import sys
import time
import traceback

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException
from com.sun.star.lang import Locale
from com.sun.star.sheet import CellFlags

FILTERS = {"xlsx": "Calc MS Excel 2007 XML", "xls": "MS Excel 97", "ods": "calc8", "pdf": "calc_pdf_Export"}
CONTENTS = CellFlags.VALUE | CellFlags.DATETIME | CellFlags.STRING | CellFlags.FORMULA


def properties(**values):
    return tuple(PropertyValue(Name=name, Value=value) for name, value in values.items())


def to_cell(value):
    return "" if value is None else value if isinstance(value, str) else float(value)


def connect(pipe):
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
    deadline = time.monotonic() + 180
    while True:
        try:
            return resolver.resolve(f"uno:pipe,name={pipe};urp;StarOffice.ComponentContext")
        except NoConnectException:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)


class Bridge:
    def __init__(self, pipe):
        self.create = connect(pipe).ServiceManager.createInstance
        self.desktop = self.create("com.sun.star.frame.Desktop")
        self.documents = []

    def open(self, url):
        document = self.desktop.loadComponentFromURL(url, "_blank", 0, properties(Hidden=True))
        if document is None:
            raise OSError(f"LibreOffice could not open {url}")
        self.documents.append(document)
        return len(self.documents) - 1

    def area(self, book, where):
        document = self.documents[book]
        for names in (document.NamedRanges, document.DatabaseRanges):
            if names.hasByName(where):
                return names.getByName(where).ReferredCells
        if document.Sheets.hasByName(where):
            cursor = document.Sheets.getByName(where).createCursor()
            cursor.gotoEndOfUsedArea(False)
            end = cursor.RangeAddress
            return cursor.Spreadsheet.getCellRangeByPosition(0, 0, end.EndColumn, end.EndRow)
        sheet, _, address = where.rpartition("!")
        name = re.sub(r"^'(.*)'$", r"\1", sheet).replace("''", "'")
        return (document.Sheets.getByName(name) if name else document.Sheets[0]).getCellRangeByName(address)

    def calculate(self, book, where):
        self.area(book, where).getDataArray()  # Calc calculates a cell when it is first read

    def rows(self, book, where):
        self.calculate(book, where)
        self.create("com.sun.star.awt.Toolkit").processEventsToIdle()  # runs what the calculation queued
        area = self.area(book, where)
        return [
            [area.getCellByPosition(c, r).String if value is None else value for c, value in enumerate(row)]
            for r, row in enumerate(area.getDataArray())
        ]

    def set(self, book, where, rows):
        area = self.area(book, where)
        left, top = area.RangeAddress.StartColumn, area.RangeAddress.StartRow
        block = area.Spreadsheet.getCellRangeByPosition(
            left, top, left + len(rows[0]) - 1, top + len(rows) - 1
        )
        if rows == [[None]]:
            block.clearContents(CONTENTS)
        else:
            block.setDataArray([[to_cell(value) for value in row] for row in rows])

    def enter(self, book, where, formula):
        area = self.area(book, where)
        parser = self.documents[book].createInstance("com.sun.star.sheet.FormulaParser")
        parser.CompileEnglish = False  # the names that a user types
        cell = area.getCellByPosition(0, 0)
        tokens = parser.parseFormula(formula, cell.CellAddress)
        if ":" in where:
            area.setArrayTokens(tokens)
        else:
            cell.setTokens(tokens)

    def formula(self, book, where):
        return self.area(book, where).getCellByPosition(0, 0).FormulaLocal

    def sheets(self, book):
        return self.documents[book].Sheets.ElementNames

    def configure(self, book, name, value):
        self.documents[book].setPropertyValue(name, value)

    def format(self, book, where, code):
        formats, locale = self.documents[book].NumberFormats, Locale("en", "US", "")
        key = formats.queryKey(code, locale, False)
        self.area(book, where).NumberFormat = formats.addNew(code, locale) if key < 0 else key

    def recalculate(self, book):
        self.documents[book].calculateAll()

    def save(self, book, url):
        self.documents[book].storeToURL(url, properties(FilterName=FILTERS[url.rpartition(".")[2]]))

    def close(self, book):
        self.documents[book].close(True)

    def wizard_help(self, name):
        entry = self.create("com.sun.star.sheet.FunctionDescriptions").getByName(name)
        found = {item.Name: item.Value for item in entry}
        return found["Description"], [(a.Name, a.Description, a.IsOptional) for a in found["Arguments"]]


if __name__ == "__main__":
    bridge = Bridge(sys.argv[1])
    for line in sys.stdin:
        method, arguments = json.loads(line)
        try:
            reply = [None, getattr(bridge, method)(*arguments)]
        except Exception:
            reply = [traceback.format_exc(), None]
        print(json.dumps(reply), flush=True)
