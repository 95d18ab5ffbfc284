"""The shapes that an answer takes: tables, whose columns are declared once, and values beside rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from logit_xl.arrays import Floats, Mask

BLANK = np.nan


@dataclass(frozen=True)
class Field:
    key: str  # by which code knows the column
    header: str  # the model decides what stands for a word in braces
    format: str = "number"  # the name of a workbook's style, or a number format


@dataclass(frozen=True)
class Schema:
    """A table's columns, in order."""

    fields: tuple[Field, ...]

    def place(self, key: str) -> int:
        return [field.key for field in self.fields].index(key)

    def without(self, *keys: str) -> "Schema":
        return Schema(tuple(field for field in self.fields if field.key not in keys))

    def worded(self, **words: object) -> "Schema":
        return Schema(tuple(replace(field, header=field.header.format(**words)) for field in self.fields))

    def of_rows(
        self, rows: Iterable[Mapping[str, Any]], footer: Sequence[str] = (), has_cautions: bool = False
    ) -> "ResultTable":
        """A cell that a row does not give is blank."""
        rows = list(rows)
        columns = {field.key: [row.get(field.key, BLANK) for row in rows] for field in self.fields}
        return self.of_columns(columns, footer, has_cautions)

    def of_columns(
        self, columns: Mapping[str, Any], footer: Sequence[str] = (), has_cautions: bool = False
    ) -> "ResultTable":
        """A short column is filled out with blanks."""
        height = max(map(len, columns.values()))
        given = (columns[field.key] for field in self.fields)
        full = [column if len(column) == height else padded(column, height) for column in given]
        return ResultTable([field.header for field in self.fields], full, footer, has_cautions, self)


@dataclass(frozen=True, eq=False)
class ResultTable:
    header: Sequence[str]
    columns: Sequence[Any]  # each a sequence of numbers and texts, with NaN for a blank
    footer: Sequence[str] = ()
    has_cautions: bool = False
    schema: Schema = Schema(())

    def column(self, key: str) -> Any:
        return self.columns[self.schema.place(key)]


def padded(cells: Sequence[Any], length: int) -> list[Any]:
    return [*cells, *[BLANK] * (length - len(cells))]


def from_rows(
    header: Sequence[str],
    rows: Iterable[Sequence[Any]],
    footer: Sequence[str] = (),
    has_cautions: bool = False,
) -> ResultTable:
    """A short row is filled out with blanks."""
    full = [padded(row, len(header)) for row in rows]
    return ResultTable(header, [[row[j] for row in full] for j in range(len(header))], footer, has_cautions)


def from_columns(
    header: Sequence[str], columns: Sequence[Any], footer: Sequence[str] = (), has_cautions: bool = False
) -> ResultTable:
    """A short column is filled out with blanks."""
    height = max(map(len, columns))
    return ResultTable(header, [padded(column, height) for column in columns], footer, has_cautions)


@dataclass(frozen=True, eq=False)
class RowValues:
    """A number for each row of a range, to be shown beside it."""

    label: str
    rows_above: int  # the titles above the header
    values: Floats  # from the row below the header on; NaN where there is no answer
    is_data: Mask


def limit_headers(level: float) -> list[str]:
    return [f"{side} {100 * level:g}%" for side in ("Lower", "Upper")]
