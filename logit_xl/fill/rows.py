"""Puts the new rows in place of the old, and makes all that goes with the rows follow them."""

from dataclasses import replace

from logit_xl import limits
from logit_xl.areas import LAST_ROW, Address, Area
from logit_xl.cells.values import Cell
from logit_xl.files.package import TablePart
from logit_xl.fill.annotations import drop_annotations
from logit_xl.fill.destination import Matched
from logit_xl.fill.draft import Draft
from logit_xl.fill.followers import followers_of
from logit_xl.fill.patterns import refilled
from logit_xl.fill.resizing import Resize, resize_settings, resized
from logit_xl.fill.side_notes import side_notes
from logit_xl.formulas import CellFormula


def replace_rows(draft: Draft, table: TablePart, new: Matched) -> tuple[list[Resize], list[Address]]:
    """The blocks that changed size, and the cells whose entries stay behind with the old rows."""
    old, sheets = table.area, draft.template.sheets
    body, bottom = old._replace(top=old.top + 1), draft.data.area.bottom
    growth = bottom - old.bottom
    limits.require(bottom + table.has_totals, LAST_ROW, "rows for a sheet", "Use logit-xl report --no-data.")
    what = f"The {len(new.rows) - 1:,} new rows"
    added = old._replace(top=old.bottom + table.has_totals + 1, bottom=bottom + table.has_totals)
    draft.require_empty(added, what)
    followers = followers_of(draft, body, growth)
    notes = side_notes(draft, body, followers)
    left_behind = [cell for held in draft.take_out(notes) for cell in held]
    for area in notes:
        sheets[area.sheet].remove(area)
    left_behind += drop_annotations(draft.template, [body, *followers.columns, *followers.arrays, *notes])

    # Each column of formulas, with the row at which it will end.
    filled_down = {body._replace(left=column, right=column): bottom for column in new.calculated}
    resizes = [Resize(old, bottom, table.has_totals)]
    resizes += [Resize(area, area.bottom + growth) for area in followers.arrays]
    for area, spare in followers.columns.items():
        column = area._replace(bottom=area.bottom + spare)
        filled_down[column] = end = area.bottom + (max(growth, spare) if spare else growth)
        draft.require_empty(column._replace(top=column.bottom + 1, bottom=end), what)
        resizes.append(Resize(column._replace(top=column.top - 1), end))
    resizes += [Resize(area._replace(top=area.top - 1), area.bottom + growth) for area in notes]
    resize_settings(draft.template, resizes)
    per_row = {cell for area in filled_down for cell in area.addresses()}
    for cell, formula in draft.formulas.items():
        text = resized(formula.text, cell.sheet, resizes, cell in per_row)
        draft.formulas[cell] = replace(formula, text=text)
    for area in followers.arrays:
        if not draft.formulas[area.corner].spills:  # a spill finds its own size
            draft.resize_array(area._replace(bottom=area.bottom + growth), what)
    left_behind += _swap_cells(draft, table, new, filled_down)
    filtered = draft.template.tree(table.part) if table.part else sheets[old.sheet].root
    for choice in filtered.findall("{*}autoFilter/{*}filterColumn"):  # it was made for the old data
        choice[:] = []
    return resizes, left_behind


def _swap_cells(draft: Draft, table: TablePart, new: Matched, filled_down: dict[Area, int]) -> list[Address]:
    """Write the new rows and fill the formulas down. Gives the cells that broke their column's rule."""
    old, sheets, count = table.area, draft.template.sheets, len(new.rows) - 1
    body, sheet = old._replace(top=old.top + 1), sheets[old.sheet]
    gone = [body._replace(bottom=old.bottom + table.has_totals), *filled_down]
    values, formulas = draft.take_out(gone)
    for area in gone:
        sheets[area.sheet].remove(area)
    sheet.level_rows(body.rows)
    sheet.write_rows(body.corner, new.rows[1:], like=body.rows)

    def put(cell: Address, held: Cell | CellFormula, like: int) -> None:
        if isinstance(held, CellFormula):
            draft.formulas[cell], draft.formats[cell] = held, like
        else:
            sheets[cell.sheet].write(cell, held, like=like)
            draft.values |= {} if held is None else {cell: held}

    exceptions = []
    for area, end in filled_down.items():
        cells = area._replace(bottom=end).addresses()
        was = [formulas.get(at, values.get(at)) for at in area.addresses()]
        entries, odd_rows = refilled(area, was, len(cells))
        usual = sheets[area.sheet].usual_row(area.left, area.rows)
        for cell, held in zip(cells, entries, strict=True):
            put(cell, held, usual)
        exceptions += odd_rows
    for column in old.columns if table.has_totals else ():
        source = Address(old.sheet, old.bottom + 1, column)
        put(source._replace(row=body.top + count), formulas.get(source, values.get(source)), source.row)
    return exceptions
