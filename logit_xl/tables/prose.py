"""Figures, values and names as they read in a sentence."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from logit_xl.estimands.outcomes import outcome_of
from logit_xl.fitting.models import Model
from logit_xl.terms.specification import Variable

_SHORT, _LONGEST_QUOTE = 60, 60  # characters
_CODE = re.compile(r"[A-Za-z]{0,3}\d[\w.]*[.:)]? ")  # as in "Q3. "
_FIGURES = 7  # beyond them, a number that was once saved in single precision has noise
_MOST_PLACES = 2  # for a tiny percentage among larger ones
_LONG_STEM = 4  # words that a battery of questions shares
YEARS = 1000, 2200


@dataclass(frozen=True)
class Rounding:
    """Averages and their gaps to one number of decimals: in percent and points, or in the outcome's units."""

    places: int
    in_percent: bool

    def _scaled(self, number: float) -> float:
        """A half rounds away from zero, as in a cell, whatever the last digits of the sum."""
        return round(number * (100 if self.in_percent else 1) * (1 + 1e-9), self.places) + 0.0

    def plain(self, number: float) -> str:
        return f"{self._scaled(number):,.{self.places}f}".replace("-", "−")

    def average(self, number: float) -> str:
        if not self.in_percent:
            return self.plain(number)
        rest = min(number, 1 - number)
        if 0 < rest < 0.95 * 10.0 ** -(self.places + 2):  # so that it never reads as never or always
            if self.places >= _MOST_PLACES:
                step = 10.0 ** -(self.places + 2)
                return f"under {self.plain(step)}%" if number < 0.5 else f"over {self.plain(1 - step)}%"
            return Rounding(self.places + 1, True).average(number)
        return f"{self.plain(number)}%"

    def limit(self, number: float) -> str:
        """An end of an interval, whose side of zero must show."""
        finer = (Rounding(self.places + more, self.in_percent) for more in range(5))
        return next((one for one in finer if one._scaled(number)), self).plain(number)

    def gap(self, low: float, high: float) -> str:
        """The gap, which is "about" so much where the rounded figures do not add up to it."""
        shown = self.plain(high - low)
        adds_up = math.isclose(self._scaled(high) - self._scaled(low), self._scaled(high - low))
        return "about " * (not adds_up) + shown + self.in_percent * (" point" if shown == "1" else " points")


def rounding_for(fit: Model, averages: Iterable[float]) -> Rounding:
    """Whole percent, or two figures of the outcome's SD; finer for rare events and for narrow gaps."""
    heights, in_percent = np.array(list(averages)), outcome_of(fit).has_risks
    if in_percent:
        size, spread = 125 * min(heights.max(), 1 - heights.min()), 100 * np.ptp(heights)
    else:
        size, spread = fit.sample.outcome.std(), np.ptp(heights)
    places = max(0, 1 - math.floor(math.log10(size))) if size > 1e-9 * in_percent else 0
    return Rounding(places + int(0 < spread * 10**places < 3), in_percent)


def in_quotes(text: str, most: int = _LONGEST_QUOTE) -> str:
    return f"“{_cut(text, most)}”"


def level_text(label: str) -> str:
    """A level. Only yes, no and numbers are plain without quotes."""
    return label if re.fullmatch(r"yes|no|-?[\d.]+", label, re.IGNORECASE) else in_quotes(label)


def value_text(variable: Variable, value: float) -> str:
    label, (low, high) = variable.column.label(value), variable.span
    if variable.levels:
        return in_quotes(label) if label[0].isdigit() else level_text(label)  # a code is no amount
    if variable.column.is_date or YEARS[0] < low < high < YEARS[1]:
        return label
    shown = np.format_float_positional(value + 0.0, _FIGURES, fractional=False, trim="-")
    return (shown if abs(value) < 1000 else f"{value:,.{2 if '.' in shown else 0}f}").replace("-", "−")


def _cut(text: str, most: int) -> str:
    line = " ".join(text.split())
    if len(line) <= most:
        return line
    start = line[:most].rpartition(" ")[0] if " " in line[most // 2 : most] else line[:most]
    return f"{start.rstrip(' ,-:')}…"


def _without_middle(text: str, most: int) -> str:
    """A question's subject comes late as often as early, so a label keeps both its ends."""
    if len(text) <= most:
        return text
    return f"{_cut(text, most // 2)} {text[-(most // 2) :].split(' ', 1)[-1]}"


def _shared_start(first: list[str], second: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, first, second)))


def short_labels(names: Iterable[str], most: int = _SHORT) -> dict[str, str]:
    """A distinct label for each name: a long one's code, and the words that set it apart."""
    codes = {name: found[0] if (found := _CODE.match(name)) else "" for name in names}
    long = {name: name.removeprefix(code).split() for name, code in codes.items() if len(name) > _SHORT // 2}
    labels = {name: name for name in codes}
    for name, words in long.items():
        stem = max((_shared_start(words, rest) for other, rest in long.items() if other != name), default=0)
        own = f"…{' '.join(words[stem:])}" if _LONG_STEM <= stem < len(words) else " ".join(words)
        labels[name] = _without_middle(codes[name] + own, most)
    shown = list(labels.values())
    return {name: label if shown.count(label) == 1 else name for name, label in labels.items()}


def is_phrase(name: str) -> bool:
    """Whether a name is a question or a statement, which a sentence can only quote."""
    return len(name.split()) > 4 or bool(re.search("[?,…]|[.:!] ", f"{name} "))


def name_text(label: str) -> str:
    return f"“{label}”" if is_phrase(label) else label


def sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!", "…")) else f"{text}."
