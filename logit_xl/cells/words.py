"""When two texts are the same, and which texts mean yes, no or missing."""

import math
import re
import unicodedata
from collections.abc import Collection

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\ufeff\u00ad\u2060\u200e\u200f"))
_PADDED = re.compile(r"\d+\.\d*[1-9]0+")
_RUNS = re.compile(r"([0-9]*)([^0-9]*)")

MISSING = frozenset({"", ".", "na", "n/a", "n.a.", "#n/a", "#na", "nan", "<na>", "null", "#nv"})
NON_ANSWERS = frozenset({
    "refused", "refusal", "don'tknow", "dontknow", "donotknow", "don'tknow/refused", "dk/refused", "noanswer",
    "noresponse", "notanswered", "notstated", "notasked", "notapplicable", "notascertained", "unknown",
    "missing", "prefernottosay", "prefernottoanswer", "declinedtoanswer", "dk", "inapplicable",
})  # fmt: skip
TRUTH = {
    **dict.fromkeys(("true", "wahr", "vrai", "verdadero", "vero", "verdadeiro", "waar"), 1.0),
    **dict.fromkeys(("false", "falsch", "faux", "falso", "onwaar"), 0.0),
}
YES_NO = {
    **TRUTH,
    **dict.fromkeys(("yes", "y", "ja", "oui", "sí", "si", "sì", "sim"), 1.0),
    **dict.fromkeys(("no", "n", "nein", "nee", "non", "não"), 0.0),
}
_EVENT_PAIRS = (("t", "f"), ("present", "absent"), ("positive", "negative"), ("case", "control"))
_WORLD_REGIONS = frozenset({
    "eu", "emea", "apac", "apj", "latam", "mea", "mena", "anz", "sa", "af", "oc",
    "europe", "asia", "africa", "oceania", "southamerica", "latinamerica", "asiapacific",
})  # fmt: skip


def tidy(text: str) -> str:
    """Text as it looks on screen: single spaces, no line breaks, nothing invisible."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return " ".join(text.split())


def name_key(text: str) -> str:
    return tidy(text).casefold()


def level_key(text: str) -> str:
    return name_key(text).replace(" ", "").replace("’", "'")  # autocorrect curls a typed apostrophe


def may_mean_missing(label: str) -> bool:
    """Whether a level reads as no answer. Only the analyst can be sure, so it is never dropped."""
    return level_key(label) in NON_ANSWERS or not label.strip("-–—?_")


def is_padded(text: str) -> bool:
    """Whether it is written as 1.10 is, which as a code is not 1.1."""
    return bool(_PADDED.fullmatch(text.strip()))


def natural_order(text: str) -> list[tuple[float, str, str]]:
    """A sort key that puts `5-9` before `10-14`, and both before a word."""
    key: list[tuple[float, str, str]] = []
    for digits, rest in _RUNS.findall(text.casefold()):
        number = digits.lstrip("0")
        starts_with_word = rest and not digits
        key.append((math.inf if starts_with_word else len(number), number, rest))
    return key


def number_text(number: float) -> str:
    return f"{number + 0.0:.15g}"  # adding zero turns -0 into 0


def plain_event(keys: Collection[str]) -> str | None:
    """Which of two labels is plainly the event, if either is."""
    if {YES_NO.get(key) for key in keys} == {0.0, 1.0}:
        return next(key for key in keys if YES_NO[key])
    return next((event for event, other in _EVENT_PAIRS if {event, other} == set(keys)), None)


def na_is_a_place(header: str, other_keys: Collection[str]) -> bool:
    """Whether `NA` stands for North America or Namibia among these levels."""
    if "northamerica" in other_keys or not other_keys:
        return False
    about_places = bool(re.search("region|continent|countr|market|geo|territor|iso", header.casefold()))
    if about_places and "countr" in header.casefold() and all(len(key) == 2 for key in other_keys):
        return True
    places = len(_WORLD_REGIONS.intersection(other_keys))
    return places >= 1 and (about_places or 2 * places >= len(other_keys))
