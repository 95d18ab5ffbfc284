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
_TURN_OF_CENTURY = re.compile(r"'?00'?s")  # which follows the 90s
_CODE = re.compile(r"-\d+|9+[6-9]|7{2,}|8{2,}")  # as surveys write no answer
_LONG_AGO = 10080  # minutes

MIXED = "mixed"  # the unit of times that were given in several, and are now in minutes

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


def minutes_in(unit: str) -> int:
    """The length of a unit of time, or 0 if it is none."""
    lengths = table()["units"]["minutes"]
    return next((lengths[names] for names in lengths if unit.removesuffix(" ago") in spellings(names)), 0)


def _read(label: str) -> Band | None:
    text = label.casefold().translate(_SIGNS)
    if word_key(text) in spellings(table()["units"]["zero"]):
        return Band((0, 0), (0, 0))
    if found := _INTERVAL.fullmatch(text):
        return _band(found[1], float(found[2]), float(found[3]), found[4])
    readings = list(_readings(text))
    if not readings or _DOTTED_THOUSANDS.search(text) or _TURN_OF_CENTURY.fullmatch(text):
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
    bare = (re.sub(r"(?<=\w\w)s\b| old\b| of age\b", "", unit).strip() for unit in [*units, last_unit])
    named = list(dict.fromkeys(filter(None, bare)))
    if len(named) == len(numbers) == 2 and all(map(minutes_in, named)):  # 6 months to 1 year
        numbers[0] *= minutes_in(named.pop(0)) / minutes_in(named[0])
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


def _in_minutes(bands: dict[str, Band]) -> dict[str, Band]:
    """The bands in one unit, if each is a time and their units differ."""
    units = {band.unit for band in bands.values() if band.high != (0, 0)}
    if len(units) < 2 or not all(map(minutes_in, units)):
        return bands
    return {
        label: Band((round(low[0] * size, 3), low[1]), (round(high[0] * size, 3), high[1]), MIXED)
        for label, (low, high, unit) in bands.items()
        for size in [minutes_in(unit) or 1]
    }


def _never_may_be_last(bands: dict[str, Band]) -> bool:
    """Whether Never stands among times that may be since something last happened."""
    is_long_ago = (band.unit.endswith("ago") or minutes_in(band.unit) >= _LONG_AGO for band in bands.values())
    return "never" in map(word_key, bands) and any(is_long_ago)


def _has_stray_code(ordered: dict[str, Band]) -> bool:
    """Whether a bare number such as -9 or 99 stands apart from the ranges, at either end."""
    (first, *_, last), bands = ordered, list(ordered.values())
    is_below = first.startswith("-") and _CODE.fullmatch(first) and not -math.inf < bands[1].low[0] < 0
    is_above = _CODE.fullmatch(last) and bands[-1].low[0] - bands[-2].high[0] > 1
    return bool(is_below or is_above) and not all(band.is_single for band in bands)


def read_bands(labels: Sequence[str]) -> dict[str, Band] | None:
    """Each label's band, from low to high. None unless all are bands of one unit, and none overlap."""
    found = {}
    for label in labels:
        is_band = re.search(r"\d", label) or word_key(label) in spellings(table()["units"]["zero"])
        if not (band := is_band and _read(label)):
            return None
        found[label] = band
    if len(found) < 2 or _never_may_be_last(found):
        return None
    found = _in_minutes(found)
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
    return None if _has_stray_code(ordered) else ordered


def sides_of(labels: Sequence[str], amount: str, with_higher: bool) -> dict[str, int] | None:
    """For each band, 1 if it lies above an amount, -1 if below, and 0 if on both sides.

    The amount itself counts `with_higher` ones, or else with lower. None unless it is in the bands' unit.
    """
    bands, own = read_bands(labels), _read(amount)
    if not (bands and own and own.is_single):
        return None
    units = {band.unit for band in bands.values()}
    if MIXED in units or own.unit not in {"", *units}:
        return None
    lowest_above = (own.low[0], int(not with_higher))
    return {label: (band.low >= lowest_above) - (band.high < lowest_above) for label, band in bands.items()}
