"""Refits a portable workbook, whose logit_xl formulas survive only in a hidden record."""

from logit_xl.areas import LAST_COLUMN, LAST_ROW, Area
from logit_xl.errors import LogitError
from logit_xl.fill.draft import Draft
from logit_xl.formulas.sheets import Sheets
from logit_xl.workbooks.portable.freezing import freeze
from logit_xl.workbooks.portable.record import RECORD_SHEET, ResultBlock, recorded_blocks
from logit_xl.workbooks.portable.workings import WORKINGS_SHEET
from logit_xl.workbooks.written import reader_of

_WORKINGS = Area(WORKINGS_SHEET, 1, 1, LAST_ROW, LAST_COLUMN)  # `freeze` writes all of it anew


def take_out_blocks(draft: Draft) -> list[ResultBlock]:
    """The recorded blocks, with their stored cells taken out. Any other workbook has none."""
    if not (record := draft.template.sheets.get(RECORD_SHEET)):
        return []
    height = max((cell.row for cell in record.values), default=1)
    blocks = recorded_blocks(record.rows(Area(RECORD_SHEET, 1, 1, height, 2)), draft.template.names())
    draft.take_out([*(block.ref.area for block in blocks), _WORKINGS])
    return blocks


def store_blocks(draft: Draft, blocks: list[ResultBlock], calculation: Sheets) -> None:
    for block in blocks:
        if cause := calculation.results.absent.get(block.ref.start):
            raise cause.needed_by(block.ref.start)
        rows = calculation.results.cells[block.ref.start]
        if len(rows) > block.ref.rows or len(rows[0]) > block.ref.columns:
            raise LogitError(
                f"The results in {block.ref.area} now need {len(rows)} rows and {len(rows[0])} columns. "
                "Insert rows inside that table, or make a new workbook with logit-xl report."
            )
    table, sheets = draft.data.area, draft.template.sheets
    frozen = freeze(blocks, reader_of(calculation), table, calculation.rows(table))
    if WORKINGS_SHEET in sheets:
        sheets[WORKINGS_SHEET].remove(_WORKINGS)
    for one in frozen:
        if (sheet := one.place.sheet) not in sheets:
            raise LogitError(f'The sheet "{sheet}" has been deleted or renamed. Make the workbook anew.')
        sheets[sheet].write(one.place, "" if one.formula and one.value is None else one.value, one.formula)
        if sheet != WORKINGS_SHEET:
            calculation.store.put(one.place, [[one.value]])  # the charts show what is stored
