"""Numbers written as text, with a decimal point or a decimal comma."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.cells.words import tidy
from logit_xl.errors import LogitError, quoted


class AmbiguousTextError(LogitError):
    """Text that can be read as two different numbers or dates."""

    def __init__(self, text: str, readings: str) -> None:
        super().__init__(f"{quoted(text)} is ambiguous: it could be {readings}")
        self.text = text


def _spelling(mark: str, thousands: str, currency: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:(?:[{thousands}]\d\d)*[{thousands}]\d{{3}}|(?:[{thousands}]\d{{3}})+)"
    digits = rf"(?:{grouped}|\d+)(?:[{mark}]\d*)?|[{mark}]\d+"
    return re.compile(
        rf"(?P<sign>[-+(]?) ?(?:[{currency}] ?(?P<late_sign>-?))?(?P<digits>{digits})"
        rf"(?P<exponent>[eE][-+]?\d+)? ?(?P<unit>[%{CURRENCIES}]?)(?P<close>\)?)"
    )


CURRENCIES = "$£€¥₹"
# A leading $ or £ goes with a decimal point, which settles "$1,234".
_SPELLINGS = {".": _spelling(".", ", '’", CURRENCIES), ",": _spelling(",", ". '’", "€")}
# No zero leads or trails, as in the codes 007 and 1.10, and a cell keeps all of a whole number's digits.
_SURE = re.compile(
    r"(?:(?:-?(?:(?:0|[1-9]\d{0,5}+)\.(?:\d{1,20}+(?<!0)|0)(?:e-\d\d)?|[1-9](?:e-\d\d|\d{0,14}+)|0))?\n)*+",
    re.ASCII,
)
_MAY_BE_THOUSANDS, _NOT_THOUSANDS = re.compile(r"\.\d{3}\n"), re.compile(r"\.(\d\d?|\d{4,})\n")
_LONGEST = 60
_MANY_TEXTS = 50  # worth trying the quick way first


def _read(text: str, mark: str) -> float:
    found = _SPELLINGS[mark].fullmatch(text) if len(text) <= _LONGEST else None
    if not found or (found["sign"] == "(") != (found["close"] == ")"):
        return math.nan
    digits = re.sub(rf"[^\d{mark}]", "", found["digits"]).replace(",", ".")
    number = float(digits + (found["exponent"] or "")) / (100 if found["unit"] == "%" else 1)
    negative = found["sign"] in ("-", "(") or found["late_sign"]
    return (-number if negative else number) if math.isfinite(number) else math.nan


def _readings(text: str) -> tuple[float, float]:
    """The value with a decimal point, and with a decimal comma. NaN where there is none."""
    text = tidy(text).replace("−", "-").removeprefix("'")
    return _read(text, "."), _read(text, ",")


def looks_like_number(text: str) -> bool:
    return not all(map(math.isnan, _readings(text)))


def uses_decimal_commas(columns: Iterable[Sequence[str]]) -> bool:
    """Whether some of these columns' first texts need a decimal comma, and none needs a point."""
    readings = [_readings(text) for texts in columns for text in texts[:50] if "," in text or "." in text]
    needs = {math.isnan(point) for point, comma in readings if math.isnan(point) != math.isnan(comma)}
    return needs == {True}


def _plain_numbers(texts: Sequence[str]) -> Floats | None:
    """The quick way, for a column in which every text is a number as Python spells one."""
    if "_" in "".join(texts):  # Python would read the age band 18_24 as 1824
        return None
    try:
        numbers = np.fromiter(map(float, texts), float, len(texts))
    except ValueError:
        try:  # a short text may be a mark for missing, such as NA
            numbers = np.array([float(text) if len(text) > 3 else _read(text.strip(), ".") for text in texts])
        except ValueError:
            return None
    return np.where(np.isfinite(numbers), numbers, np.nan) if np.isfinite(numbers).mean() > 0.9 else None


def sure_numbers(cells: Sequence[Any]) -> Floats | None:
    """A text file's cells, if each is blank or a number that has no other reading and loses no spelling."""
    try:
        lines = "\n".join([*cells, ""])
    except TypeError:  # a short row was made up with None
        return None
    if not _SURE.fullmatch(lines) or lines.count("\n") != len(cells):
        return None
    if _MAY_BE_THOUSANDS.search(lines) and not _NOT_THOUSANDS.search(lines):
        return None
    return np.fromiter(map(float, [cell or "nan" for cell in cells] if "" in cells else cells), float)


def _refuse_dotted_thousands(texts: Sequence[str]) -> None:
    """Refuse 1.234 and 12.500 beside 950, which is how much of Europe writes whole numbers."""
    dotted, whole = [], []
    for text in map(str.strip, texts):
        if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text):
            dotted.append(text)
        elif re.fullmatch(r"\d{1,3}", text):
            whole.append(int(text))
        elif looks_like_number(text):
            return
    if dotted and whole and np.median(whole) > 2 * np.median(list(map(float, dotted))):
        readings = f"{dotted[0]} or {dotted[0].replace('.', '')}. Write it without a thousands separator."
        raise AmbiguousTextError(dotted[0], readings)


def read_numbers(texts: Sequence[str], commas_nearby: bool = False) -> Floats:
    """One column's texts as numbers, NaN where a text is none. The texts settle each other's spelling."""
    _refuse_dotted_thousands(texts)
    if len(texts) > _MANY_TEXTS and not commas_nearby and (plain := _plain_numbers(texts)) is not None:
        return plain
    readings: Floats = np.array([_readings(text) for text in texts]).reshape(-1, 2)
    point, comma = readings[:, 0], readings[:, 1]
    only_point, only_comma = np.isnan(comma) & ~np.isnan(point), np.isnan(point) & ~np.isnan(comma)
    needs_point, needs_comma = only_point.any(), only_comma.any()
    if needs_comma and not needs_point:
        return comma
    comma_is_decimal = commas_nearby and not needs_point
    comma_is_thousands = any("," in texts[i] for i in np.flatnonzero(only_point).tolist())
    for i in np.flatnonzero(np.abs(point - comma) > 0).tolist():  # such as 1,234 and 1.234
        has_comma = "," in texts[i]
        point_reading_holds = comma_is_thousands if has_comma else not comma_is_decimal
        if has_comma and comma_is_decimal:
            point[i] = comma[i]
        elif needs_comma or not point_reading_holds:
            raise AmbiguousTextError(
                texts[i], f"{point[i]:.15g} or {comma[i]:.15g}. Write it without a thousands separator."
            )
    return np.where(np.isnan(point), comma, point)


def read_number(text: str) -> float | None:
    number = float(read_numbers([text])[0])
    return None if math.isnan(number) else number
