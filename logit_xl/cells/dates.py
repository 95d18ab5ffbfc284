"""Dates written as text. A column's texts settle whether the day or the month comes first."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.cells.numbers import AmbiguousTextError
from logit_xl.cells.values import serial_number
from logit_xl.cells.words import name_key

_MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
_PART = r"([0-9]{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?"
_CLOCK = r"([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}(?:\.[0-9]+)?))? ?([ap]m)?(?:z|[-+][0-9]{2}:?[0-9]{2})?"
_DATE = re.compile(rf"(?:[a-z]+day, )?{_PART}([-/., ]{{1,2}}){_PART}[-/., ]{{1,2}}{_PART}(?:,?[ t]{_CLOCK})?")


def _day(year: str, month: str, day: str) -> float:
    """The serial number, or NaN. A year of two digits runs from 1930 to 2029, as Excel reads it."""
    named = [number for number, name in enumerate(_MONTHS, 1) if name.startswith(month)]
    with suppress(ValueError):
        if len(year) in (2, 4) and len(day) <= 2:
            century = 0 if len(year) == 4 else 2000 if int(year) < 30 else 1900
            return serial_number(date(century + int(year), named[0] if named else int(month), int(day)))
    return np.nan


def _readings(text: str) -> tuple[float, float]:
    """The date with the day first, and with the month first. NaN where there is none."""
    found = _DATE.fullmatch(name_key(text))
    if not found:
        return np.nan, np.nan
    first, separator, second, third, hour, minute, seconds, half = found.groups()
    hours = int(hour or 0)
    if half is not None:
        hours = hours % 12 + (12 if half == "pm" else 0)
    clock = (hours * 3600 + int(minute or 0) * 60 + float(seconds or 0)) / 86400
    if first.isalpha():
        only = _day(third, first, second)
    elif len(first) == 4:
        only = _day(first, second, third)
    elif second.isalpha() or separator.startswith("."):
        only = _day(third, second, first)
    else:
        return _day(third, second, first) + clock, _day(third, first, second) + clock
    return only + clock, only + clock


def read_dates(texts: Sequence[str]) -> Floats:
    """Serial numbers, NaN where a text is no date."""
    readings: Floats = np.array([_readings(text) for text in texts]).reshape(-1, 2)
    day_first, month_first = readings[:, 0], readings[:, 1]
    only_day = np.isnan(month_first) & ~np.isnan(day_first)
    only_month = np.isnan(day_first) & ~np.isnan(month_first)
    unsettled = np.flatnonzero(np.abs(day_first - month_first) > 0)
    if only_day.any() == only_month.any() and unsettled.size:
        raise AmbiguousTextError(
            texts[unsettled[0]], "day/month or month/day. Use real dates, or write them as 2024-12-31."
        )
    likely, other = (day_first, month_first) if only_day.any() else (month_first, day_first)
    return np.where(np.isnan(likely), other, likely)
