"""Deciding what a column's cells mean: numbers, dates, levels or missing values."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from logit_xl import limits
from logit_xl.arrays import Floats, Integers, Mask
from logit_xl.cells import words
from logit_xl.cells.columns import LARGEST, Column
from logit_xl.cells.dates import read_dates
from logit_xl.cells.missing import MissingCode, match_codes
from logit_xl.cells.numbers import AmbiguousTextError, read_numbers
from logit_xl.cells.raw import RawColumn
from logit_xl.cells.scales import Basis, recognise
from logit_xl.cells.strays import stray_question
from logit_xl.cells.table import Table
from logit_xl.cells.values import ERROR_CODES, NO_STORED_RESULT
from logit_xl.cells.words import is_padded, level_key, number_text, tidy
from logit_xl.errors import LogitError, counted, listed, quoted
from logit_xl.products import dot

# "either" lets numbers and words stand side by side as levels, as in 0, 1, 2, 3+.
# "spelled" also keeps 1.10 apart from 1.1, even where these rows alone give no reason to.
# "ordered" lets them only if together they make a scale.
Expected = Literal["unknown", "numbers", "either", "spelled", "ordered"]

_BROKEN = {level_key(code) for code in (*ERROR_CODES, NO_STORED_RESULT)} - words.MISSING
_MOST_NUMBERS_AMONG_LEVELS = 12
_MOST_NOTES = 10


def _finish_numbers(
    table: Table, name: str, values: Floats, missing: Sequence[MissingCode], is_date: bool
) -> Column:
    found = {code.typed: values == code.number for code in missing if code.number is not None}
    unmatched = tuple(
        code.typed for code in missing if not (code.texts or np.any(found.get(code.typed, False)))
    )
    if found:
        values = np.where(np.any(list(found.values()), axis=0), np.nan, values)
    complete = dot(values, values) < LARGEST**2  # one pass finds both NaN and overflow
    if not complete and (huge := np.flatnonzero(np.abs(values) > LARGEST)).size:
        raise LogitError(
            table.place(name, huge[0]), f" holds {values[huge[0]]:g}, which is too large to use."
        )
    notes = ("Dates are counted in days.",) if is_date else ()
    return Column(name, values, None, is_date, notes, complete, unmatched=unmatched)


def _levels(name: str, raw: RawColumn, labels: list[str | None], codes: Integers, counts: Integers) -> Column:
    """A category with each level's spellings merged. `labels` has None for a text that is missing."""
    spellings: dict[str, dict[str, int]] = {}
    keys = [level_key(label) if label else None for label in labels]
    if {key for key in keys if key} <= words.YES_NO.keys():  # Y and Yes are one level
        keys = [str(words.YES_NO[key]) if key else None for key in keys]
    for key, label, count in zip(keys, labels, counts.tolist(), strict=True):
        if key and label:
            seen = spellings.setdefault(key, {})
            seen[label] = seen.get(label, 0) + count
    shown = {key: min(seen, key=lambda s: (-seen[s], s)) for key, seen in spellings.items()}  # commonest
    order = list(shown) if raw.declared_levels else sorted(shown, key=words.natural_order)
    scale = recognise(tuple(shown[key] for key in order))
    if scale and not raw.declared_levels:
        ranks = {point: rank for rank, point in enumerate(scale.points)}
        order.sort(key=lambda key: ranks.get(shown[key], len(ranks)))
    places = {key: float(place) for place, key in enumerate(order)}
    values = np.array([*(places[key] if key else np.nan for key in keys), np.nan])[codes]
    notes = [
        f"{listed(map(quoted, sorted(seen)))} are one level, {quoted(shown[key])}."
        for key, seen in spellings.items()
        if len(seen) > 1
    ]
    if "na" in shown:
        notes.append(f'"NA" is read as a place. If it means missing, add the option missing({name})=NA.')
    levels = tuple(shown[key] for key in order)
    return Column(name, values, levels, notes=tuple(notes[:_MOST_NOTES]), scale=scale)


def read_texts(table: Table, name: str, raw: RawColumn, live: Mask) -> tuple[Floats, dict[int, str], bool]:
    """Each text as a number or date; the keys of the texts that are neither; and whether any is a date."""
    numbers = np.full(len(raw.texts), np.nan)
    places = np.flatnonzero(live)
    try:
        texts = raw.texts if live.all() else [raw.texts[i] for i in places]
        numbers[places] = read_numbers(texts, table.decimal_commas)
        places = places[np.isnan(numbers[places])]
        numbers[places] = dates = read_dates([raw.texts[i] for i in places])
    except AmbiguousTextError as error:
        row = int(np.argmax(raw.codes == raw.texts.index(error.text)))
        raise LogitError(table.place(name, row), f": {error}") from None
    keys = {int(i): level_key(raw.texts[i]) for i in places[np.isnan(dates)]}
    return numbers, keys, not np.isnan(dates).all()


def _words_are_ones_and_zeros(keys: set[str], numbers: Floats) -> bool:
    """Whether the words stand for 1 and 0. TRUE always does, and so does Yes among ones and zeros."""
    if keys <= words.TRUTH.keys():
        return True
    known = numbers[~np.isnan(numbers)]
    return keys <= words.YES_NO.keys() and known.size > 0 and bool(np.isin(known, (0, 1)).all())


def _real_words(table: Table, name: str, codes: Integers, keys: dict[int, str]) -> dict[int, str]:
    """Of the texts that are not numbers, those that do not mean missing. An error value is refused."""
    if broken := [i for i, key in keys.items() if key in _BROKEN]:
        raise stray_question(table, name, codes, broken)
    real = {i: key for i, key in keys.items() if key not in words.MISSING}
    if words.na_is_a_place(name, set(real.values())):
        texts = table.raw(name).texts
        real |= {i: key for i, key in keys.items() if tidy(texts[i]) == "NA"}
    return real


def _make_a_scale(texts: list[str], numbers: list[str], with_bands: bool) -> bool:
    """Whether the words among some numbers label points of their scale, as `1 - Poor` does, or `3+`."""
    scale = recognise(tuple(dict.fromkeys([*texts, *numbers])))
    return bool(scale and scale.held(texts) and (with_bands or scale.basis is not Basis.BANDS))


def padded_texts(raw: RawColumn) -> list[int]:
    """The places of texts such as 1.10, in a column that could be a category."""
    texts = raw.texts if len(raw.texts) <= limits.LEVELS else ()
    return [place for place, text in enumerate(texts) if is_padded(text)]


def has_padded_codes(raw: RawColumn) -> bool:
    """Whether a value such as 1.9 shows that the zero of a text such as 1.10 is no mere format."""
    if not padded_texts(raw):
        return False
    texts = [*map(str.strip, raw.texts), *map(number_text, np.unique(raw.numbers)[: limits.LEVELS])]
    return len({len(found[1]) for text in texts if (found := re.fullmatch(r"\d+\.(\d+)", text))}) > 1


def expected_like(column: Column) -> Expected:
    """How to read a category in new rows, so that its levels are those of `column`."""
    return "spelled" if any(map(is_padded, column.levels or ())) else "either"


def typed_column(
    table: Table, name: str, missing: Sequence[str] = (), expected: Expected = "unknown"
) -> Column:
    """A column as numbers or levels. `missing` lists the user's own codes for a missing value."""
    raw, matches = table.raw(name), match_codes(table, name, missing)
    wants_order, expected = expected == "ordered", "unknown" if expected == "ordered" else expected
    if expected == "unknown" and raw.declared_levels and name not in table.saved.labels:
        expected = "either"  # a value label among numbers, by contrast, may only mark a code for missing
    if raw.codes is None:
        return _finish_numbers(table, name, raw.numbers, matches, raw.has_dates)

    counts = raw.text_counts()
    live = counts > 0
    live[[place for code in matches for place in code.texts]] = False
    numbers, keys, has_dates = read_texts(table, name, raw, live)
    real = _real_words(table, name, raw.codes, keys)
    if real and _words_are_ones_and_zeros(set(real.values()), np.append(numbers, raw.numbers)):
        numbers[list(real)] = [words.YES_NO[key] for key in real.values()]
        real = {}
    has_words = bool(real)
    if expected in ("either", "spelled") or (expected == "unknown" and raw.declared_levels):
        spelled = expected == "spelled" or has_padded_codes(raw)
        padded = [
            place for place in padded_texts(raw) if spelled and float(raw.texts[place]) == numbers[place]
        ]
        real |= {place: level_key(raw.texts[place]) for place in padded}
        numbers[padded] = np.nan
        matches = [
            replace(code, number=None) if spelled and is_padded(code.typed) else code for code in matches
        ]
    values = np.where(raw.codes < 0, raw.numbers, np.append(numbers, np.nan)[raw.codes])
    column = _finish_numbers(table, name, values, matches, has_dates or raw.has_dates)
    if converted := int(counts[~np.isnan(numbers)].sum()):
        note = f"Read {counted(converted, 'text cell')} as {'dates' if has_dates else 'numbers'}."
        column = replace(column, notes=(note, *column.notes))
    if not real:
        return column

    # Words remain, so this is a category, in which any numbers are levels too; or else they are mistakes.
    numeric = ~np.isnan(column.values)
    distinct, places, repeats = np.unique(column.values[numeric], return_inverse=True, return_counts=True)
    stray = numeric.sum() >= counts[list(real)].sum() or len(distinct) > _MOST_NUMBERS_AMONG_LEVELS
    labels = [tidy(text) if i in real else None for i, text in enumerate(raw.texts)]
    if stray and expected == "unknown" and len(distinct) <= _MOST_NUMBERS_AMONG_LEVELS:
        stray = not _make_a_scale([*filter(None, labels)], [*map(column.label, distinct)], wants_order)
    if expected == "numbers" or (stray and expected == "unknown" and has_words):
        could_be_levels = expected != "numbers" and len(distinct) <= _MOST_NUMBERS_AMONG_LEVELS
        others = [column.label(value) for value in distinct] if could_be_levels else []
        raise stray_question(table, name, raw.codes, list(real), others)
    codes = raw.codes.copy()
    codes[numeric] = len(raw.texts) + places
    levels = _levels(name, raw, [*labels, *map(column.label, distinct)], codes, np.append(counts, repeats))
    if raw.declared_levels and distinct.size:  # its numbers have their places among the words
        levels = replace(levels.ordered(raw.texts), scale=levels.scale)
    return replace(levels, unmatched=column.unmatched)


def group_codes(table: Table, name: str) -> Floats:
    """A number for each distinct code of a cluster or stratum. Text stays text here, so 1.1 is not 1.10."""
    raw = table.raw(name)
    if (long := np.flatnonzero(np.abs(raw.numbers) >= 1e15)).size:
        raise LogitError(
            table.place(name, long[0]),
            " holds a code of more than 15 digits, which a number cannot keep "
            "exactly. Store the codes as text.",
        )
    if raw.codes is None:
        return raw.numbers
    numbers, places = np.unique(raw.numbers, return_inverse=True)
    keys = [*map(words.name_key, raw.texts), *map(number_text, numbers)]
    codes = np.unique(keys, return_inverse=True)[1].astype(float)
    return codes[np.where(raw.codes < 0, len(raw.texts) + places, raw.codes)]
