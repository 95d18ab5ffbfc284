"""A paper's Table 2 as a journal prints it: "2.61 (1.40 to 4.87)"."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from logit_xl.cells.raw import cell_text
from logit_xl.tables.odds import REFERENCE, Listing
from logit_xl.tables.printed import bounded, decimals_for, fixed, printed_table
from logit_xl.tables.schema import ResultTable

_Row = Mapping[str, Any]
_LEAST_RATIO, _GREATEST_RATIO = 0.001, 9999
_LEGEND = "CI is the confidence interval."


def _labels(row: _Row) -> tuple[str, ...]:
    """A step stands beside its predictor's name, and a level stands under it."""
    outcome = row["outcome"][:1].upper() + row["outcome"][1:]
    if row["is step"]:
        return outcome, f"{row['variable']} ({row['value']})", row["where"]
    return outcome, row["variable"], row["where"], cell_text(row["value"])


def _counts(row: _Row) -> str:
    return "/".join(filter(None, (fixed(row[key], 0) for key in ("events", "cases"))))


def _ratio_decimals(lower: float, upper: float) -> int:
    """Two, and more where the interval is narrow or comes near zero."""
    if not 0 < lower < upper:
        return 3
    return int(np.log10(100 + 40 / np.log(upper / lower) + 10 / max(lower, 0.005)))


def _difference_decimals(listing: Listing) -> int:
    """Those that show the narrowest interval, since a column of differences shares them."""
    widths = (row.get("adjusted upper", np.nan) - row.get("adjusted lower", np.nan) for row in listing.rows)
    return max((decimals_for(width, 100) for width in widths if width > 0), default=3)


def _estimate(row: _Row, kind: str, decimals: int | None) -> str:
    """A figure with its interval. Without `decimals` it is a ratio, and a wild one is beyond a bound."""
    if isinstance(value := row[kind], str):
        return value
    if row["note"] == REFERENCE:
        return f"{value:g} ({REFERENCE})"
    figures = value, row[f"{kind} lower"], row[f"{kind} upper"]
    if decimals is None:
        texts = [
            bounded(one, _ratio_decimals(*figures[1:]), _LEAST_RATIO, _GREATEST_RATIO) for one in figures
        ]
    else:
        texts = [fixed(one, decimals) for one in figures]
    return "{} ({} to {})".format(*texts) if all(texts) else texts[0]


def printed_ratios(listing: Listing) -> ResultTable:
    """The table above its legend and its footnotes. The cautions are for the author, so it has none."""
    rows, numbers = listing.rows, {field.key: field.header for field in listing.schema.fields}
    decimals = None if listing.is_ratio else _difference_decimals(listing)
    headers, columns = {"label": "Predictor"}, []
    if "cases" in numbers:
        headers["cases"] = "N" if all(np.isnan(row["events"]) for row in rows) else "Events/N"
        columns.append(list(map(_counts, rows)))
    for kind in (kind for kind in ("crude", "adjusted") if kind in numbers):
        headers |= {kind: f"{numbers[kind]}\n({listing.level}% CI)", f"{kind} p": numbers[f"{kind} p"]}
        columns.append([_estimate(row, kind, decimals) for row in rows])
        columns.append([bounded(row.get(f"{kind} p", np.nan), 3, 0.001, 0.999) for row in rows])
    if listing.footnotes:
        headers["footnote"] = "Note"
        columns.append([row["footnote"] for row in rows])
    entries = zip(map(_labels, rows), zip(*columns, strict=True), strict=True)
    return printed_table(headers, entries, [" ".join([*listing.legend, _LEGEND]), *listing.footnotes])
