"""Reads a workbook's cells without any of our own code."""

import openpyxl


def sheets_of(path, stored=True):
    """Each sheet's rows: the stored results, or else the formulas."""
    book = openpyxl.load_workbook(path, read_only=True, data_only=stored)
    try:
        return {sheet.title: [list(row) for row in sheet.iter_rows(values_only=True)] for sheet in book}
    finally:
        book.close()


def rows_labelled(rows, label):
    """What follows the label in each row that starts with it, less the empty cells."""
    return [[cell for cell in row[1:] if cell not in (None, "")] for row in rows if row and row[0] == label]


def beside(rows, label):
    return rows_labelled(rows, label)[0]


def troubles(sheets):
    """Error values and warnings."""
    return [
        (name, cell)
        for name, rows in sheets.items()
        for row in rows
        for cell in row
        if isinstance(cell, str) and cell.startswith(("#", "⚠", "Err:"))
    ]
