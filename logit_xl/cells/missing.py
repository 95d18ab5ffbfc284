"""Which cells the user's own codes for a missing value stand for."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from logit_xl.cells.dates import read_dates
from logit_xl.cells.labels import split_label
from logit_xl.cells.numbers import AmbiguousTextError, read_number
from logit_xl.cells.raw import cell_text
from logit_xl.cells.table import Table
from logit_xl.cells.words import level_key


@dataclass(frozen=True)
class MissingCode:
    typed: str
    number: float | None
    texts: frozenset[int]  # places among the column's texts
    labels: frozenset[int]  # those of them that only the file ties to this code


def _number(code: str) -> float | None:
    number = read_number(code)
    if number is None:
        with suppress(AmbiguousTextError):  # it may still match as text
            number = float(read_dates([code])[0])
    return None if number is None or np.isnan(number) else number


def match_codes(table: Table, name: str, codes: Sequence[str]) -> list[MissingCode]:
    """A code matches its own text, a label that carries it, that label's words, or its label in the file."""
    if not codes:
        return []
    texts: dict[str, set[int]] = {}
    carriers: dict[tuple[float | None, bool], set[int]] = {}
    for place, text in enumerate(table.raw(name).texts):
        texts.setdefault(level_key(text), set()).add(place)
        if (coded := split_label(text)) and not coded.may_be_amount:
            texts.setdefault(level_key(coded.words), set()).add(place)
            carriers.setdefault((coded.code, text.rstrip().endswith(")")), set()).add(place)
    labels = {level_key(cell_text(code)): label for code, label in table.saved.labels.get(name, {}).items()}

    def match(code: str) -> MissingCode:
        number = _number(code)
        own, label = texts.get(level_key(code), set()), labels.get(level_key(cell_text(number) or code))
        # The surest reading wins: 9 is the label "9", or else the file's 9, or "Refused (9)", or "9. Other".
        in_file = set() if own or label is None else texts.get(level_key(label), set())
        carrying = in_file or carriers.get((number, True)) or carriers.get((number, False), set())
        return MissingCode(code, number, frozenset(own | carrying), frozenset(in_file))

    return list(map(match, codes))
