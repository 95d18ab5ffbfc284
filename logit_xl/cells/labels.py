"""Labels that carry their code, such as `-9. Refused` or `Refused (-9)`, and which of them are no answer."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from logit_xl.cells.words import YES_NO, level_key, may_mean_missing, number_text, tidy

_CODE = r"(?P<code>[-−]?\d+(?:\.\d+)?)"
_SPELLINGS = (
    re.compile(rf"(?P<words>.+?) ?[(\[]{_CODE}[)\]]"),
    re.compile(rf"[(\[]{_CODE}[)\]] ?(?P<words>.+)"),
    re.compile(rf"{_CODE}(?:[.:)] | ?= ?| ?[-–.:)] ?(?=[^\W\d]))(?P<words>.+)"),
)
_AFTER_A_SPACE = re.compile(rf"{_CODE} (?P<words>[^\W\d].*)")
_LONGEST = 300


class Coded(NamedTuple):
    code: float
    words: str
    may_be_amount: bool = False  # as in "9 Months"


def split_label(label: str) -> Coded | None:
    """The code and the words. A band or an amount, such as `5-9` or `2 or more`, carries no code."""
    if len(label) > _LONGEST:
        return None
    text = tidy(label)
    found = next(filter(None, (spelling.fullmatch(text) for spelling in _SPELLINGS)), None)
    is_marked, found = bool(found), found or _AFTER_A_SPACE.fullmatch(text)
    if not found:
        return None
    code, words = float(found["code"].replace("−", "-")), found["words"]
    if is_marked or may_mean_missing(words):
        return Coded(code, words)
    return Coded(code, words, code >= 0) if len(words) > 1 and words[:2].istitle() else None


def carried_code(label: str) -> float | None:
    """The code that a label surely carries."""
    coded = split_label(label)
    return coded.code if coded and not coded.may_be_amount else None


def with_code(label: str, code: float) -> str:
    """The label, carrying its code."""
    return label if carried_code(label) == code else f"{label} ({number_text(code)})"


def non_answer_codes(labels: Mapping[float, str], codes: Collection[float]) -> list[float]:
    """The labelled codes that mean no answer, by their words or by being negative. `codes` has them all.

    A negative code is an answer where it mirrors a positive one on a scale through zero, or in -1 against 1.
    """
    yes_or_no = all(level_key(labels.get(code, "")) in YES_NO for code in codes if code >= 0)
    is_scale = set(codes) == {-1, 1} or (0 in codes and not yes_or_no)
    lowest = 0
    while is_scale and lowest - 1 in codes and 1 - lowest in codes:
        lowest -= 1
    return sorted(code for code, words in labels.items() if code < lowest or may_mean_missing(words))


def coded_non_answers(levels: Collection[str]) -> dict[str, float]:
    """The levels that carry a code and mean no answer, each with its code."""
    coded = {level: parts for level in levels if (parts := split_label(level))}
    labels = {parts.code: parts.words for parts in coded.values()}
    codes = non_answer_codes(labels, set(labels))
    return {level: parts.code for level, parts in coded.items() if parts.code in codes}


def non_answers(levels: Collection[str]) -> list[str]:
    """The levels that may mean no answer, with a code or without."""
    coded = coded_non_answers(levels)
    return [level for level in levels if level in coded or may_mean_missing(level)]
