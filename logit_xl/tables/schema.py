"""The shapes that an answer takes: tables, whose columns are declared once, and values beside rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any, NamedTuple

import numpy as np

from logit_xl.arrays import Floats, Mask

BLANK = np.nan


@dataclass(frozen=True)
class Field:
    key: str  # by which code knows the column
    header: str  # the model decides what stands for a word in braces
    format: str = "number"  # the name of a workbook's style, or a number format


class Line(NamedTuple):
    """A line below a table. A plain string stands for one that is no caution."""

    text: str
    is_caution: bool = False


def caution_line(text: str, about: str = "") -> Line:
    return Line(f"Caution, {about}: {text}" if about else f"Caution: {text}", is_caution=True)


@dataclass(frozen=True)
class Schema:
    """A table's columns, in order, and the named rows with which it always begins."""

    fields: Sequence[Field]
    first_rows: tuple[Enum, ...] = ()

    def place(self, key: str) -> int:
        return [field.key for field in self.fields].index(key)

    def row(self, key: Enum) -> int:
        """The place of a named row, the header's being 0."""
        return 1 + self.first_rows.index(key)

    def without(self, *keys: str) -> "Schema":
        return replace(self, fields=[field for field in self.fields if field.key not in keys])

    def worded(self, **words: object) -> "Schema":
        """The same columns, with these words in their headers."""
        fields = [Field(field.key, field.header.format(**words), field.format) for field in self.fields]
        return Schema(fields, self.first_rows)

    def of_rows(self, rows: Iterable[Mapping[str, Any]], footer: Iterable[Line | str] = ()) -> "ResultTable":
        """The table of these rows. A cell that a row does not give is blank."""
        rows = list(rows)
        columns = {field.key: [row.get(field.key, BLANK) for row in rows] for field in self.fields}
        return self.of_columns(columns, footer)

    def of_columns(self, columns: Mapping[str, Any], footer: Iterable[Line | str] = ()) -> "ResultTable":
        """The table of these columns. A short one is filled out with blanks."""
        height = max(map(len, columns.values()))
        given = (columns[field.key] for field in self.fields)
        full = [one if len(one) == height else [*one, *[BLANK] * (height - len(one))] for one in given]
        lines = [Line(line) if isinstance(line, str) else line for line in footer]
        header = [field.header for field in self.fields]
        cautions = frozenset(line.text for line in lines if line.is_caution)
        return ResultTable(header, full, [line.text for line in lines], cautions, self)


@dataclass(frozen=True, eq=False)
class ResultTable:
    header: Sequence[str]
    columns: Sequence[Any]  # each a sequence of numbers and texts, with NaN for a blank
    footer: Sequence[str]
    cautions: frozenset[str]  # among those lines
    schema: Schema

    def column(self, key: str) -> Any:
        return self.columns[self.schema.place(key)]


@dataclass(frozen=True, eq=False)
class RowValues:
    """A number for each row of a range, to be shown beside it."""

    label: str
    rows_above: int  # the titles above the header
    values: Floats  # from the row below the header on; NaN where there is no answer
    is_data: Mask
