"""The order of a column's levels from low to high, where their words or numbers leave no doubt of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache
from itertools import combinations, pairwise

from logit_xl.cells.bands import MIXED, Band, minutes_in, read_bands
from logit_xl.cells.labels import non_answers, split_label
from logit_xl.cells.scale_words import matches, spellings, table, word_key
from logit_xl.cells.words import level_key, number_text

_MOST_LEVELS, _LONGEST_LABEL = 120, 100
_MOST_PAIRED = 21
_STARTS_WITH_CODE = re.compile(r"[(\[]?[-−]?\d")


class Basis(Enum):
    """What gives the order."""

    WORDS = auto()
    CYCLE = auto()  # weekdays or months
    BANDS = auto()
    NUMBERING = auto()
    LIST = auto()


@dataclass(frozen=True)
class Scale:
    points: tuple[str, ...]  # from low to high: the levels, and any points that no row holds
    basis: Basis
    fuller: tuple[str, ...] = ()  # the points, with some between them that the question may have had too

    def held(self, levels: Sequence[str]) -> list[str]:
        """Those of the levels that are on the scale, from low to high."""
        return [point for point in self.points if point in levels]


def _bare(label: str) -> str:
    """The label less its code, or a remark in brackets."""
    coded = split_label(label)
    return re.sub(r"(?<=\S) ?\(.*\)$", "", coded.words if coded else label)


def answers_among(labels: Sequence[str]) -> list[str]:
    """The labels that could be on a scale: not Don't know, Refused or Other."""
    aside, words = non_answers(labels), spellings(table()["aside"])
    return [label for label in labels if label not in aside and word_key(_bare(label)) not in words]


def _by_words(labels: Sequence[str], among: int) -> Scale | None:
    found = matches(list(map(_bare, labels)), among)
    if len({tuple(sorted(range(len(labels)), key=match.places.__getitem__)) for match in found}) != 1:
        return None
    points, places, section = min(found, key=lambda match: len(match.points))
    is_cycle = section == "cycles"
    if is_cycle and re.search(r"\d", "".join(labels)):  # Dec (2019) comes before Jan (2020)
        return None
    own = dict(zip(places, labels, strict=True))
    names = {at: own.get(at, point.name) for at, point in enumerate(points)}
    sure = {at: name for at, name in names.items() if at in own or not points[at].is_optional}
    middle, inner = (len(points) - 1) / 2, range(min(own), max(own) + 1)
    lacks_middle = len(own) > 2 and middle in inner and middle not in sure
    between = [at for at in inner if at in sure or (at == middle and lacks_middle)]
    # Agree vouches for its opposite, but Poor, Good and Excellent may never have had a Fair.
    is_unsure = lacks_middle or (section in ("scales", "degrees") and len(between) > len(own))
    fuller = tuple(names[at] for at in between) if is_unsure else ()
    return Scale(tuple(sure.values()), Basis.CYCLE if is_cycle else Basis.WORDS, fuller)


def _with_gaps(bands: dict[str, Band]) -> Iterator[str]:
    """The bands, and a name for each stretch that they skip."""
    yield next(iter(bands))
    for (_, one), (label, after) in pairwise(bands.items()):
        if after.low[0] - one.high[0] > 1 and after.unit != MIXED:
            yield f"between {number_text(one.high[0])} and {number_text(after.low[0])}"
        yield label


def _by_bands(labels: Sequence[str]) -> Scale | None:
    if not (bands := read_bands(labels)):
        return None
    fuller = tuple(_with_gaps(bands))
    has_holes = len(bands) < len(fuller) < 1.5 * len(bands)  # doses of 5, 10 and 20 skip nothing
    return Scale(tuple(bands), Basis.BANDS, fuller if has_holes else ())


def _rising(labels: Sequence[str], among: int) -> set[bool]:
    """For each two of the labels that have an order of their own, whether they stand in it."""
    pairs = map(list, combinations(labels[:_MOST_PAIRED], 2))
    scales = ((pair, _by_words(pair, among) or _by_bands(pair)) for pair in pairs)
    return {one.held(pair) == pair for pair, one in scales if one and one.basis is not Basis.CYCLE}


def code_of(label: str) -> float | None:
    """The number that a label is, or is numbered with."""
    if re.fullmatch(r"-?\d+", label):
        return float(label)
    coded = split_label(label) if _STARTS_WITH_CODE.match(label) else None
    if not coded or minutes_in(word_key(coded.words).removesuffix("s")):  # 3-month is not numbered 3
        return None
    return coded.code


def _by_numbering(labels: Sequence[str]) -> Scale | None:
    """The order of labels such as `1 - Poor`, 2, 3, where only the ends have words, or theirs are known.

    `1. North` to `4. West` is only numbered, and `1 - Very good` to `5 - Very poor` runs both ways.
    """
    own = {int(code): label for label in labels if (code := code_of(label)) is not None and not code % 1}
    if len(own) < max(len(labels), 3) or any(after - one > 2 for one, after in pairwise(sorted(own))):
        return None
    worded = [own[code] for code in sorted(own) if split_label(own[code])]
    ends = [own[min(own)], own[max(own)]]
    if not (set(worded) <= set(ends) or _rising(ends, len(own))) or not all(_rising(worded, len(own))):
        return None
    first = 1 if 1 < min(own) < len(own) else min(own)
    return Scale(tuple(own.get(code, str(code)) for code in range(first, max(own) + 1)), Basis.NUMBERING)


@lru_cache(maxsize=256)
def recognise(levels: tuple[str, ...]) -> Scale | None:
    """The scale that all the answers among these levels are on, if there is one."""
    if len(levels) > _MOST_LEVELS or any(len(level) > _LONGEST_LABEL for level in levels):
        return None
    if len(answers := answers_among(levels)) < 2:
        return None
    worded, numbered = _by_words(answers, len(answers)), _by_numbering(answers)
    if worded and numbered:  # the numbers show which points the question had
        is_same = worded.held(answers) == numbered.held(answers)
        return replace(numbered, basis=Basis.WORDS) if is_same else worded
    return worded or _by_bands(answers) or numbered


def _listed_points(listed: Sequence[str]) -> list[str]:
    """The answers in a list, with a Not sure that was put in their very middle, and not by the alphabet."""
    points = answers_among(listed)
    half, is_odd = divmod(len(points), 2)
    if is_odd or not half or list(listed) == sorted(listed, key=level_key):
        return points
    between = listed[listed.index(points[half - 1]) + 1 : listed.index(points[half])]
    is_torn = len(between) == 1 and word_key(_bare(between[0])) in spellings(table()["torn"])
    return [*points[:half], *between, *points[half:]] if is_torn else points


def as_listed(listed: Sequence[str], levels: Sequence[str], known: Scale | None) -> Scale | None:
    """The scale of a column whose levels the user has `listed`, and which is `known` to have that order.

    A list may only say how tables run, as one taken from a file does. So it never makes Agree the lower
    of Agree and Disagree.
    """
    points, answers = _listed_points(listed), answers_among(levels)
    if len(answers) < 2 or not set(answers) <= set(points):
        return known
    if not known or known.basis in (Basis.CYCLE, Basis.NUMBERING):
        rising = _rising([point for point in points if point in answers], len(answers))
        if all(rising):
            return Scale(tuple(points), Basis.LIST)
        return known if any(rising) else Scale(tuple(points[::-1]), Basis.WORDS)
    scale = Scale(tuple(points), known.basis)
    both_ways = scale, replace(scale, points=scale.points[::-1])
    return next((one for one in both_ways if one.held(answers) == known.held(answers)), known)


def place_on(scale: Scale, levels: Sequence[str], text: str) -> float | None:
    """Where a text that names no level stands among the scale's points, which may be between two."""
    places = {level_key(point): place for place, point in enumerate(scale.points)}
    codes = [code for code in map(code_of, scale.points) if code is not None]
    if len(codes) == len(scale.points) and codes == sorted(codes):
        places |= {number_text(code): place for place, code in enumerate(codes)}
    if level_key(text) in places:
        return places[level_key(text)]
    held = scale.held(levels)
    wider = recognise((*held, text)) if scale.basis in (Basis.WORDS, Basis.BANDS) else None
    if not wider or text not in wider.points or wider.held(held) != held:
        return None
    below = wider.held(held)[: wider.held([*held, text]).index(text)]
    return scale.points.index(below[-1]) + 0.5 if below else -0.5
