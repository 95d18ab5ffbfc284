"""A table as tidy rows again, for writing into a workbook. Any model gives the same answers on them."""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import compress, filterfalse, starmap
from typing import Any

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.cells.given import DIGITS, FIRST_SURE_DAY
from logit_xl.cells.labels import with_code
from logit_xl.cells.missing import match_codes
from logit_xl.cells.numbers import (
    CURRENCIES,
    AmbiguousTextError,
    looks_like_number,
    read_numbers,
    uses_decimal_commas,
)
from logit_xl.cells.raw import RawColumn
from logit_xl.cells.reading import has_padded_codes, padded_texts, read_texts
from logit_xl.cells.table import Table, read_table
from logit_xl.cells.values import LAST_DAY, Cell, from_serial_number
from logit_xl.cells.words import MISSING, level_key, number_text
from logit_xl.errors import LogitError

Codes = Callable[[str], Sequence[str]]  # gives a column's codes for missing
Changes = dict[str, Cell]  # what is written in place of each text

_CODE = re.compile(r"\0[\s']*+(0\d|\d++[eE]\d+\s*\0)")  # 007 and 2E2, among texts that are set between nulls
_DECIMAL = re.compile(r"-?\d+(\.\d+)?")


def _numbers(table: Table, name: str, raw: RawColumn) -> tuple[dict[str, float], bool]:
    """What a model reads in the texts that are numbers or dates, and whether any is a date."""
    try:
        numbers, _, has_dates = read_texts(table, name, raw, raw.text_counts() > 0)
    except LogitError:  # then they stay as they are, and are refused only if a model uses them
        return {}, False
    found = compress(zip(raw.texts, numbers.tolist(), strict=True), (~np.isnan(numbers)).tolist())
    return dict(found), has_dates


def _is_too_long(text: str, number: float) -> bool:
    """Whether it has digits that a spreadsheet drops, other than those of a fraction written in full."""
    if len(text) <= DIGITS or text.replace(",", ".") == repr(number):
        return False
    return len(re.sub(r"[eE].*|\D", "", text).strip("0")) > DIGITS


def _are_codes(raw: RawColumn, numbers: dict[str, float]) -> bool:
    """Whether as numbers they would lose a zero or a last digit, or 1.10 would become another row's 1.1."""
    if _CODE.search("\0".join(["", *numbers, ""])):
        return True
    if max(map(len, numbers), default=0) > DIGITS and any(starmap(_is_too_long, numbers.items())):
        return True
    if not has_padded_codes(raw):
        return False
    padded = {raw.texts[place] for place in padded_texts(raw)} & numbers.keys()
    others = [number for text, number in numbers.items() if text not in padded]
    return bool(np.isin([numbers[text] for text in padded], [*others, *raw.numbers]).any())


def _has_signs_to_keep(texts: Collection[str]) -> bool:
    """A leading plus, as of a telephone number, or more than one currency."""
    joined = "\n".join(texts)
    has_plus = "+" in joined and re.search(r"^[ ']*\+", joined, re.MULTILINE)
    return bool(has_plus) or sum(c in joined for c in CURRENCIES) > 1


def _as_amounts(table: Table, name: str, raw: RawColumn, keep_signs: bool = True) -> Changes:
    """Every text that is a number or date as that, unless one of them would lose something."""
    found, has_dates = _numbers(table, name, raw)
    days = {text: x for text, x in found.items() if not looks_like_number(text)} if has_dates else {}
    numbers = {text: x for text, x in found.items() if text not in days} if days else found
    if _are_codes(raw, numbers) or (keep_signs and _has_signs_to_keep(numbers)):
        return {}
    if not all(FIRST_SURE_DAY <= day < LAST_DAY for day in days.values()):
        return {}
    changes: Changes = {**numbers}
    for text, day in days.items():
        changes[text] = from_serial_number(day) if day % 1 else from_serial_number(day).date()
    return changes


def _is_category(raw: RawColumn, changes: Changes) -> bool:
    """Whether the numbers among its texts may be levels, whose spelling counts."""
    counts, is_number = raw.text_counts(), np.fromiter(map(changes.__contains__, raw.texts), bool)
    words = sum(counts[at] for at in np.flatnonzero(~is_number) if level_key(raw.texts[at]) not in MISSING)
    return raw.declared_levels or has_padded_codes(raw) or bool(words > counts[is_number].sum())


def _as_spelled(table: Table, name: str, raw: RawColumn) -> Changes:
    """A text file's numbers, if every one would be written back as the very same text."""
    numbers = {}
    for text, count in zip(raw.texts, raw.text_counts().tolist(), strict=True):
        if _DECIMAL.fullmatch(text) and number_text(float(text)) == text:
            numbers[text] = float(text)
        elif count and level_key(text) not in MISSING:
            return {}
    read = _numbers(table, name, raw)[0]  # 1.234 may stand for 1234
    return {**read} if read.items() <= numbers.items() else {}


def _reads_alike(texts: Sequence[str]) -> bool:
    """Whether it makes no difference to these texts that another column has decimal commas."""

    def reading(commas_nearby: bool) -> Floats:
        try:
            return read_numbers(texts, commas_nearby)
        except AmbiguousTextError:
            return np.empty(0)

    return np.array_equal(reading(True), reading(False), equal_nan=True)


def _keep_decimal_mark(table: Table, changes: list[Changes], order: list[int]) -> None:
    """Leave one column as text, if only its `2,5` shows what another column's `1,234` means."""
    left = [
        list(filterfalse(changed.__contains__, raw.texts))
        for raw, changed in zip(table.columns, changes, strict=True)
    ]
    commas = table.decimal_commas
    if uses_decimal_commas(left) == commas or all(map(_reads_alike, filter(None, left))):
        return
    witnesses = (j for j in order if uses_decimal_commas([*left, table.columns[j].texts]) == commas)
    witness = next(witnesses, None)
    for j in order if witness is None else [witness]:
        changes[j] = {}


def _coded_labels(table: Table, name: str, raw: RawColumn, missing: Codes) -> Changes:
    """Each label that stands for a code for missing, carrying that code so that it still matches."""
    return {
        raw.texts[place]: code.typed if code.number is None else with_code(raw.texts[place], code.number)
        for code in match_codes(table, name, missing(name) if name in table.saved.labels else ())
        for place in code.labels
    }


def _rows(table: Table, changes: list[Changes], summed: Collection[str]) -> list[list[Cell]]:
    columns = []
    for j, (name, changed) in enumerate(zip(table.names, changes, strict=True)):
        raw = table.columns[j]
        if table.given.is_text and raw.codes is None:
            cells = np.where(np.isnan(raw.numbers), np.array(None), raw.numbers).tolist()
        elif table.given.is_text and np.isnan(raw.numbers).all():  # each text once
            written = [changed.get(text, text or None) for text in raw.texts]
            cells = np.array([*written, None], dtype=object)[raw.codes].tolist()
        else:
            cells = table.given.cells(j, table.positions)
            cells = [changed.get(c, c) if isinstance(c, str) else c for c in cells] if changed else cells
        columns.append([float(c) if type(c) is bool else c for c in cells] if name in summed else cells)
    header: list[Cell] = [None if name in table.unnamed else name for name in table.names]
    return [header, *map(list, zip(*columns, strict=True))]


def given_rows(
    table: Table, amounts: Collection[str] = (), summed: Collection[str] = (), missing: Codes = lambda _: ()
) -> list[list[Cell]]:
    """The header, then the data rows with their cells as they came: no titles, blank rows or totals.

    Text becomes numbers or dates, where nothing is lost by it, in the columns that a model takes as
    `amounts`, and in those that formulas may have `summed`. There TRUE becomes 1 too.
    """

    def changed(name: str, raw: RawColumn) -> Changes:
        if not raw.texts:
            return {}
        changes = _as_amounts(table, name, raw) if name in amounts or name in summed else {}
        if changes and (name in summed or not _is_category(raw, changes)):
            return changes
        return _as_spelled(table, name, raw) if table.given.is_text else {}

    named = list(zip(table.names, table.columns, strict=True))
    changes = [changed(name, raw) for name, raw in named]
    _keep_decimal_mark(table, changes, sorted(range(len(named)), key=lambda j: table.names[j] in summed))
    for (name, raw), own in zip(named, changes, strict=True):
        own |= _coded_labels(table, name, raw, missing)
    return _rows(table, changes, summed)


def plain_rows(data: Any) -> list[list[Cell]]:
    """The header, then the data rows for a formula to work on: numbers as numbers, and codes as text."""
    table = read_table(data)
    named = zip(table.names, table.columns, strict=True)
    changes = [_as_amounts(table, name, raw, keep_signs=False) if raw.texts else {} for name, raw in named]
    return _rows(table, changes, table.names)
