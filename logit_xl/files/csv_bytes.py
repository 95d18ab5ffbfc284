"""Rows as the content of a csv file that a spreadsheet opens rightly."""

import io
from collections.abc import Mapping

from logit_xl.cells.values import ColumnLook, Grid
from logit_xl.files.output import write_csv


def csv_bytes(rows: Grid, looks: Mapping[str, ColumnLook]) -> bytes:
    """The rows, header first. `looks` are by header, and keep a postcode's leading zeros."""
    content = io.BytesIO()
    with io.TextIOWrapper(content, encoding="utf-8-sig", newline="") as stream:  # Excel needs the mark
        write_csv(rows, stream, [looks.get(str(name), ColumnLook()).number_format for name in rows[0]])
        stream.flush()
        return content.getvalue()
