"""Labels that stand for ranges of a number, such as `Under 5`, `5-9`, `(9,20]` and `$20,000 or more`."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from logit_xl.cells.numbers import CURRENCIES
from logit_xl.cells.scale_words import spellings, table, word_key

_SIGNS = str.maketrans({"–": "-", "—": "-", "−": "-", "≤": "<=", "≥": ">=", "&": "and"})
_NUMBER = r"(?:\d{1,3}(?:[, ]\d{3})+|\d+)(?:\.\d+)?|\.\d+"
_UNIT = r"(?:[^\W\d_]|[%°/ ])*?"
_AMOUNT = rf"(-?)[{CURRENCIES}]? ?({_NUMBER})(k\b)?[{CURRENCIES}]?({_UNIT})"
_END = r" ?([-+]?(?:inf|\d*\.?\d+(?:e[-+]?\d+)?)) ?"
_INTERVAL = re.compile(rf"([(\[]){_END},{_END}([)\]])")  # as R and pandas write one
_DOTTED_THOUSANDS = re.compile(r"(?<![\d.])[1-9]\d{0,2}\.\d{3}(?!\d)")

Edge = tuple[float, int]  # a number, and -1 or 1 for just below or just above it


class Band(NamedTuple):
    low: Edge
    high: Edge
    unit: str = ""

    @property
    def is_single(self) -> bool:
        return self.low == self.high


@cache
def _pattern(form: str) -> re.Pattern[str]:
    words = " ?".join(map(re.escape, form.split())).replace(r"\#", _AMOUNT)
    return re.compile(rf"(?:aged? )?{words}({_UNIT})\.?")


def _readings(text: str) -> Iterator[tuple[tuple[str, ...], str]]:
    """The text's parts under each form of band that fits it, with the ends that the form includes."""
    for ends, forms in table()["bands"].items():
        for form in forms.split("|"):
            has_words = all(word in text for word in form.replace("#", " ").split())  # spares compiling it
            if has_words and (found := _pattern(form).fullmatch(text)):
                yield found.groups(""), ends


def _band(opening: str, low: float, high: float, closing: str, unit: str = "") -> Band | None:
    band = Band((low, int(opening == "(")), (high, -int(closing == ")")), unit)
    return band if band.low <= band.high else None


def _read(label: str) -> Band | None:
    text = label.casefold().translate(_SIGNS)
    if word_key(text) in spellings(table()["units"]["zero"]):
        return Band((0, 0), (0, 0))
    if found := _INTERVAL.fullmatch(text):
        return _band(found[1], float(found[2]), float(found[3]), found[4])
    readings = list(_readings(text))
    if not readings or _DOTTED_THOUSANDS.search(text):
        return None
    # The form that leaves the fewest letters for a unit: in `-9 to -5`, "to" is none.
    (*parts, last_unit), ends = min(readings, key=lambda one: sum(map(str.isalpha, "".join(one[0]))))
    signs, digits, thousands, units = (parts[k::4] for k in range(4))
    numbers = [float(sign + re.sub("[, ]", "", one)) for sign, one in zip(signs, digits, strict=True)]
    if thousands[-1] and numbers[0] <= numbers[-1]:  # 10-20k
        thousands[0] = "k"
    numbers = [number * (1000 if k else 1) for number, k in zip(numbers, thousands, strict=True)]
    if re.fullmatch(r"(19|20)\d\d-\d\d", text):  # 1960-64
        numbers[1] += numbers[0] // 100 * 100
    named = {re.sub(r"(?<=\w\w)s\b| old\b| of age\b", "", unit).strip() for unit in [*units, last_unit]} - {
        ""
    }
    if len(named) > 1:
        return None
    low, high = -math.inf if ends[1] == "," else numbers[0], math.inf if ends[-2] == " " else numbers[-1]
    return _band(ends[0], low, high, ends[-1], "".join(named))


def _have_one_unit(labels: Sequence[str], bands: Sequence[Band]) -> bool:
    """Whether the numbers can be compared. A range may state the unit for all, as in `0-9 km, 10-19`."""
    units = {band.unit for band in bands} - {""}
    if len(units) > 1 or len(set(CURRENCIES).intersection("".join(labels))) > 1:
        return False
    if not spellings(table()["units"]["unsafe"]).isdisjoint(" ".join(units).split()):
        return False
    stated = [band for band in bands if band.unit]
    is_everywhere = all(band.unit or band.high == (0, 0) for band in bands)
    return not stated or is_everywhere or not all(band.is_single for band in stated)


def read_bands(labels: Sequence[str]) -> dict[str, Band] | None:
    """Each label's band, from low to high. None unless all are bands of one unit, and none overlap."""
    found = {}
    for label in labels:
        is_band = re.search(r"\d", label) or word_key(label) in spellings(table()["units"]["zero"])
        if not (band := is_band and _read(label)):
            return None
        found[label] = band
    if not _have_one_unit(labels, list(found.values())):
        return None
    if min(band.high for band in found.values()) == (0, 0):  # beside None, Under 5 starts above zero
        found = {
            label: band._replace(low=(0, 1)) if band.low[0] == -math.inf and band.high > (0, 0) else band
            for label, band in found.items()
        }
    ordered = dict(sorted(found.items(), key=lambda item: item[1]))
    for one, after in pairwise(ordered.values()):  # 0-10 and 10-20 may share an end, but 3 and 3+ may not
        if one.high > after.low or (one.high == after.low and (one.is_single or after.is_single)):
            return None
    return ordered
