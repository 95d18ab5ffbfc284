"""The table of scales in `scales.toml`, and the scales in it that have all of a column's labels."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple


class Point(NamedTuple):
    name: str
    keys: frozenset[str]
    is_optional: bool


class Match(NamedTuple):
    points: tuple[Point, ...]
    places: list[int]  # each label's point
    section: str  # of the table


@cache
def table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("scales.toml").read_text(encoding="utf-8"))


def word_key(text: str) -> str:
    """The letters and digits, so that `very_good` is `Very good`. A sign is kept, since `Good+` is not."""
    return re.sub(r"[^\w+<>]|_", "", text.casefold())


@cache
def spellings(text: str) -> frozenset[str]:
    return frozenset(map(word_key, text.split("|")))


@lru_cache(maxsize=1024)
def _points(line: str, word: str = "") -> tuple[Point, ...]:
    texts = re.split(r" <\s+", line.replace("*", word))
    return tuple(
        Point(one.split("|")[0].strip(" ?").capitalize(), spellings(one), "?" in one) for one in texts
    )


@cache
def _lines(section: str) -> list[tuple[Point, ...]]:
    return [_points(line) for line in table()[section]]


def _between(low: str, high: str) -> Iterator[tuple[Point, ...]]:
    """The scales from one word to its opposite."""
    opposites = table()["opposites"]
    both = [f"neither {a} {joint} {b}" for a, b in ((low, high), (high, low)) for joint in ("nor", "or")]
    middle = _points("|".join([opposites["middle"], *both]))
    for line in opposites["strengths"]:
        yield (*_points(line, low)[::-1], *middle, *_points(line, high))


def _matches(scales: Iterable[tuple[Point, ...]], keys: Sequence[str], section: str) -> list[Match]:
    found = []
    for points in scales:
        places = {at for at, point in enumerate(points) if not point.keys.isdisjoint(keys)}
        if len(places) == len(keys):
            own = [next((at for at in places if key in points[at].keys), -1) for key in keys]
            found += [Match(points, own, section)] * (set(own) == places)
    return found


def matches(labels: Sequence[str], among: int) -> list[Match]:
    """The scales on which each label has a point of its own. The column has `among` answers in all."""
    opposites = table()["opposites"]
    keys = [word_key(re.sub(opposites["openings"], "", label)) for label in labels]
    is_pair = among < 3  # S and M, or Insured and Uninsured, are too little to go by
    if is_pair and min(map(len, keys)) < 2:
        return []
    for section in ("scales", "cycles"):
        if found := _matches(_lines(section), keys, section):
            return found
    words = Counter(word for label in labels for word in re.findall(r"[^\W\d_]{3,}", label.casefold()))
    pairs = [
        (low, high)
        for lows, highs in (pair.split(" < ") for pair in opposites["pairs"])
        for low, high in product(lows.split("|"), highs.split("|"))
        if low in words or high in words
    ]
    stems = [word for pair in pairs for word in pair if word in words]
    if not is_pair:
        stems += ["", *(word for word, uses in words.most_common(3) if uses > 1)]
        prefixes = opposites["prefixes"].split("|")
        pairs += [(one + word, word) for word in words for one in prefixes if one + word in words]
    found = _matches((scale for pair in pairs for scale in _between(*pair)), keys, "opposites")
    if any(high in words for _, high in pairs) and found:
        return found
    # Very unhappy is the bottom of happiness and the top of unhappiness, so both readings are given.
    degrees = (_points(line, stem) for stem in dict.fromkeys(stems) for line in table()["degrees"])
    return found + _matches(degrees, keys, "degrees")
