"""The formats for numbers that a style's own would show badly: as -0.0, as 1.000, or with no figure left.

A sheet takes them as conditional formats, which follow a refit. A document applies them itself.
"""

import re
from dataclasses import dataclass

from pyopenvba.formula._display import format_value

from logit_xl.workbooks.styles import look_of

_NOISE = 1e-14  # what rounding leaves of an exact zero
_SCIENTIFIC = "0.00E+00"  # only where a row of zeros would be too long to count
P_ROWS = ("p", "LR p")  # in a column of statistics, the rows that hold p-values


@dataclass(frozen=True)
class Band:
    """The format for numbers that lie more than `near` from `centre`, and less than `far`."""

    number_format: str
    near: float
    far: float
    centre: float = 0

    def holds(self, number: float) -> bool:
        return self.near < abs(number - self.centre) < self.far

    def test(self, cell: str) -> str:
        """The same as a formula."""
        distance = f"ABS(N({cell})-{self.centre:G})" if self.centre else f"ABS(N({cell}))"
        return f"AND({distance}>{self.near:G},{distance}<{self.far:G})"


def _decimals(places: int) -> str:
    return "0." + "0" * places


# The first band that holds a number gives its format.
_EXTREMES = (
    Band(_SCIENTIFIC, _NOISE, 1e-10),
    *(Band(_decimals(places), _NOISE, 1000 / 10**places) for places in (11, 9, 7)),
    Band(_decimals(5), _NOISE, 0.005),
    *(Band(_decimals(places), 5e-10, 150 / 10**places, centre=1) for places in (9, 7, 5)),  # ratios
    Band(_SCIENTIFIC, 1e12, 1e308),
)
_BANDS = {
    "number": (*_EXTREMES, Band("#,##0.0", 999.9995, 9999.95), Band("#,##0", 999.9995, 1e308)),
    "statistic": (*_EXTREMES, Band("#,##0.0", 1e5, 1e308)),  # an AIC is read by its last digits
    "percent": (Band("0.000%", 5e-6, 9.5e-5), Band("0.00%", 5e-6, 9.5e-4)),
    "value": (Band("0.0###########", 1e-10, 1e-4),),
}


def bands_of(style: str) -> tuple[Band, ...]:
    """A style's bands. A format that spells out its signs has one, for what rounds to zero."""
    signed = re.match(r"\+([#,0]+\.?(0*)(%?));", look_of(style).get("num_format", ""))
    if not signed:
        return _BANDS.get(style, ())
    unsigned, decimals, percent = signed.groups()
    return (Band(f"{unsigned};{unsigned}", 0, 0.5 / 10 ** (len(decimals) + 2 * len(percent))),)


def number_format(number: float, style: str, row_label: object = None) -> str:
    """The format in which a sheet shows this number."""
    if style == "statistic" and row_label in P_ROWS and 0 <= number <= 1:
        style = "p"
    elif style == "statistic" and not number % 1:
        style = "integer"
    fitting = (band.number_format for band in bands_of(style) if band.holds(number))
    return next(fitting, look_of(style).get("num_format", "General"))


def as_shown(number: float, style: str, row_label: object = None) -> str:
    """The number as a sheet shows it."""
    return format_value(number, number_format(number, style, row_label))
