"""The process that the Calc extension starts. It answers calls until its input is closed."""

import pickle
import sys
from typing import Any, BinaryIO

from logit_xl.cells.values import Cell, CellError, Range, from_serial_number
from logit_xl.functions import sheet

PROTOCOL = 4  # LibreOffice's Python may be older than ours
LAST_DATE = 2_958_465  # 31 December 9999


def from_calc(argument: Any) -> Cell | Range:
    if not isinstance(argument, tuple):
        return argument
    rows, first_row, errors, date_columns = argument
    if errors or date_columns:
        rows = list(map(list, rows))
        for index, column, code in errors:
            rows[index][column] = CellError(code)
        for column in date_columns:
            for row in rows:
                if isinstance(row[column], float) and 0 < row[column] <= LAST_DATE:
                    row[column] = from_serial_number(row[column])
    if len(rows) == len(rows[0]) == 1:
        return None if rows[0][0] == "" else rows[0][0]
    return Range(rows, first_row)


def to_calc(cell: Cell) -> object:
    """A cell in built-in types only, since the other side has neither numpy nor this package."""
    if isinstance(cell, CellError):
        return (cell.code,)
    return float(cell) if isinstance(cell, int | float) else str(cell)


def serve(requests: BinaryIO, replies: BinaryIO) -> None:
    while True:
        try:
            name, arguments = pickle.load(requests)
        except EOFError:
            return
        answer = sheet.call(name, [from_calc(argument) for argument in arguments])
        cells = [[to_calc(cell) for cell in row] for row in answer.cells]
        pickle.dump((cells, answer.message, answer.model_gone), replies, PROTOCOL)
        replies.flush()


if __name__ == "__main__":
    serve(sys.stdin.buffer, sys.stdout.buffer)
