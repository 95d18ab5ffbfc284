"""The weight and the filter that an SPSS file was saved with."""

import math
import struct

import pandas as pd

from logit_xl.cells.saved import SPSS_FILTER, Weight
from logit_xl.errors import damaged
from logit_xl.held import DataFile

# The layout is from "System File Format" in the GNU PSPP Developers Guide.
_HEADER_BYTES, _LAYOUT_CODE_AT, _WEIGHT_INDEX_AT = 176, 64, 76
_VARIABLE_RECORD, _NUMERIC = 2, 0
_LARGEST_MEAN_COUNT = 10
_LEAST_FILLED = 1 / 3  # of the cells of a table of counts


def weight_place(path: DataFile) -> int | None:
    """The weight's place among the numeric variables, if one is on. pyreadstat does not pass it on."""
    with path.open("rb") as file:
        header = file.read(_HEADER_BYTES)
        order = "<" if struct.unpack_from("<i", header, _LAYOUT_CODE_AT)[0] in (2, 3) else ">"
        [index] = struct.unpack_from(f"{order}i", header, _WEIGHT_INDEX_AT)
        widths = []
        for _ in range(index):  # the index counts records, and a long text takes several
            record, width, has_label, missing_values = struct.unpack(f"{order}4i16x", file.read(32))
            if record != _VARIABLE_RECORD:
                break
            label_bytes = struct.unpack(f"{order}i", file.read(4))[0] if has_label else 0
            file.seek(4 * math.ceil(label_bytes / 4) + 8 * abs(missing_values), 1)
            widths.append(width)
    if index and (len(widths) != index or widths[-1] != _NUMERIC):
        raise damaged(path, "its weight is not one of its numeric variables")
    return widths.count(_NUMERIC) - 1 if index else None


def _is_table_of_counts(frame: pd.DataFrame) -> bool:
    """Whether the rows are the cells of a cross-tabulation, each once."""
    cells = math.prod(frame.nunique(dropna=False).tolist())
    return len(frame) / cells > _LEAST_FILLED and not frame.duplicated().any()


def saved_weight(frame: pd.DataFrame, column: str | None) -> Weight | None:
    """The file's weight. Whole numbers are counts, as in SPSS, unless they gross up to a population.

    Counted as cases, such weights would give intervals of almost no width.
    """
    if column is None:
        return None
    weights = frame[column].dropna()
    is_whole = not (weights % 1).any()
    return Weight(
        column,
        is_whole
        and (weights.mean() <= _LARGEST_MEAN_COUNT or _is_table_of_counts(frame.drop(columns=column))),
    )


def unselected_rows(frame: pd.DataFrame) -> int:
    """The rows that Select Cases last left out. The file does not record whether that filter was still on."""
    return int((frame[SPSS_FILTER].fillna(0) == 0).sum()) if SPSS_FILTER in frame else 0
