"""A function's table on a sheet. Its schema gives its formats, its widths and the place of each cell."""

from collections import defaultdict
from dataclasses import dataclass, replace
from enum import Enum

from logit_xl.tables.schema import Schema
from logit_xl.tables.schemas import PROBABILITIES, SCHEMAS
from logit_xl.workbooks.calls import call_text
from logit_xl.workbooks.contents import WhatIf
from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.references import Ref, literal

ABOUT_PROBABILITIES = (
    "Each row sets one predictor for everyone, and leaves all else as observed unless its note says so."
)
_WIDEST_HEADER = 18  # a longer one wraps
_FORMAT_WIDTHS = {"text": 40, "label": 20, "remark": 44, "value": 14, "number": 12, "statistic": 13, "p": 9}


@dataclass(frozen=True)
class PlacedTable:
    ref: Ref  # the header, the rows and the spare rows
    schema: Schema

    def header(self, key: str) -> Ref:
        return self.ref.cell(0, self.schema.place(key))

    def column(self, key: str) -> Ref:
        """The cells under a header."""
        return self.ref.down(self.schema.place(key), first=1)

    def cell(self, row: Enum, key: str) -> Ref:
        """A cell in one of the named rows with which the table begins."""
        return self.ref.cell(self.schema.row(row), self.schema.place(key))

    def first(self, rows: int) -> "PlacedTable":
        return replace(self, ref=self.ref.part(rows=1 + rows))


def styles_of(schema: Schema, average: str = "percent") -> list[str]:
    """Each column's style, with `average` for the columns that hold the model's averages."""
    styles = {field.key: average if field.format == "percent" else field.format for field in schema.fields}
    return ["indented" if key == "outcome" else style for key, style in styles.items()]  # clear of a value


def widths_of(table: Schema | str, *without: str, **chosen: float) -> list[float]:
    """Each column's width: the one chosen for its key, or else one that suits its format and header."""
    widths = []
    for field in (SCHEMAS[table] if isinstance(table, str) else table).without(*without).fields:
        header = field.header.format_map(defaultdict(str))
        widths.append(
            chosen.get(
                field.key, max(_FORMAT_WIDTHS.get(field.format, 11), min(len(header) + 3, _WIDEST_HEADER))
            )
        )
    return widths


def result_table(
    sheet: Sheet,
    function: str,
    *arguments: object,
    rows: int,
    average: str = "percent",
    schema: Schema | None = None,
    outcome: Ref | None = None,
) -> PlacedTable:
    """The table of one call, with room for `rows`. It has the function's usual columns, or else `schema`."""
    call, schema = call_text(function, *arguments, outcome=outcome), schema or SCHEMAS[function]
    return PlacedTable(sheet.table(call, rows, styles_of(schema, average)), schema)


def probability_table(
    sheet: Sheet,
    model: Ref,
    rows: int,
    value_style: str,
    average: str = "percent",
    outcome: Ref | None = None,
) -> PlacedTable:
    """A PROB_TABLE whose means follow its values in the portable edition."""
    styles = styles_of(PROBABILITIES, average)
    styles[PROBABILITIES.place("value")] = value_style
    return PlacedTable(sheet.table(WhatIf("PROB_TABLE", model, outcome=outcome), rows, styles), PROBABILITIES)


def look_up(function: str, model: object, label: str, key: str) -> str:
    """A formula for one cell of a table that stands on no sheet, in the first row with this label."""
    table = f"{function}({model})"  # Calc's VLOOKUP finds no text in an add-in's result
    return f"INDEX({table},MATCH({literal(label)},INDEX({table},0,1),0),{SCHEMAS[function].place(key) + 1})"
