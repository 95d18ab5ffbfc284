"""Reads typed options against a table, whose columns and cells they name."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from logit_xl import limits
from logit_xl.cells.numbers import looks_like_number, read_number
from logit_xl.cells.table import Table
from logit_xl.cells.words import level_key, name_key, tidy
from logit_xl.choices import Choice
from logit_xl.errors import LogitError, quoted, suggestion
from logit_xl.language.conditions import parse_condition
from logit_xl.language.option_text import IN_QUOTES, list_values, option_column, option_name, unquoted
from logit_xl.language.options import CHOICES, COLUMN_OPTIONS, NAMES, Options, checked_options
from logit_xl.language.scanner import Scanner

_NONE, _NO_CODES = "none", "no codes"
_WEIGHTINGS = frozenset({"weights", "counts", "average weights"})


def _number(name: str, text: str) -> float:
    number = read_number(text)
    if number is None:
        raise LogitError(f"The option {name} needs a number, not {quoted(text)}.")
    if name == "fay" and not 0 <= number < 1:
        raise LogitError(f"The option fay is Fay's factor, from 0 to below 1, not {quoted(text)}.")
    if name == "level" and not (0.5 <= number < 1 or 50 <= number < 100):
        raise LogitError(f"The option level is a confidence level such as 95 or 0.95, not {quoted(text)}.")
    return number / 100 if number > 1 else number


def _whole_number(name: str, text: str) -> int:
    low, high = (2, limits.IMPUTATIONS) if name == "impute" else (0, 2**31)
    number = read_number(text)
    if number is None or not low <= number <= high or number % 1 or "%" in text:
        raise LogitError(
            f"The option {name} is a whole number from {low} to {high:,}, such as 20, not {quoted(text)}."
        )
    return int(number)


def _replicate_columns(text: str, table: Table) -> tuple[str, ...]:
    """A list, a span (`rep1:rep80`), a common start (`rep*`), or the stem of numbered columns (`rep`)."""
    stem = re.compile(re.escape(name_key(text)) + r"\W?_?\d+")
    numbered = [name for name in table.names if stem.fullmatch(name_key(name))]
    names: list[str] = []
    for part in list_values(text):
        ends = re.split(r" ?: ?| to | ?- ?", part)
        if part.endswith("*"):
            names += [name for name in table.names if name_key(name).startswith(name_key(part[:-1]))]
        elif numbered:
            names += numbered
        elif len(ends) == 2 and not table.has(part):
            first, last = (table.names.index(table.name(end)) for end in ends)
            names += table.names[first : last + 1]
        else:
            names.append(table.name(part))
        limits.require(len(names), limits.REPLICATES, "replicate weights", "Use fewer.")
    if len(names) < 2 or len(set(names)) < len(names):
        raise LogitError(
            f"The option replicates={text[:60]} must name two or more columns, each once, as in rep1:rep80."
        )
    return tuple(names)


def _listed_columns(text: str, table: Table) -> tuple[str, ...]:
    scanner = Scanner(text, table.names, "option complete")
    names: list[str] = []
    while not names or scanner.take("[,+]"):
        typed = scanner.known_header() or unquoted(scanner.take(IN_QUOTES) or "")
        names.append(table.name(typed or scanner.header()))
    if scanner.rest:
        raise scanner.error("a comma between columns")
    return tuple(names)


def _missing_codes(column: str | None, text: str, table: Table) -> tuple[str, ...]:
    """The codes. Numbers in one pair of quotes, as in "9, 99", are a list unless some cell holds a list."""
    codes, inside = list_values(text), list_values(unquoted(text))
    if len(inside) > len(codes) == 1 and all(map(looks_like_number, inside)):
        labels = (cell for raw in ([table.raw(column)] if column else table.columns) for cell in raw.texts)
        has_lists = any("," in label and not looks_like_number(label) for label in labels)
        if not has_lists and not looks_like_number(codes[0]):  # "9,99" has a decimal comma
            codes = inside
    for code in codes:
        if column is None and (number := read_number(code)) is not None and number >= 0:
            raise LogitError(
                f"missing={code} would blank a real {code} in every column. "
                f"Name the column, as in missing(Q1)={code}."
            )
    return tuple(codes)


def _levels(column: str, text: str) -> tuple[str, ...]:
    levels = list_values(text)
    uses = Counter(map(level_key, levels))
    if twice := next((level for level in levels if uses[level_key(level)] > 1), None):
        raise LogitError(f"The option levels({column}) lists {quoted(twice)} twice. Keep one.")
    return tuple(levels)


def _fewest_rows(column: str, text: str) -> int:
    number = read_number(text)
    if number is None or not number >= 1 or number % 1 or "%" in text:
        raise LogitError(f"The option pool({column}) is a number of rows such as 20, not {quoted(text)}.")
    return int(number)


_BY_COLUMN: dict[str, Callable[[str, str], Any]] = {
    "reference": lambda _, text: unquoted(text),
    "levels": _levels,
    "pool": _fewest_rows,
}


def no_codes(table: Table, column: str) -> str:
    """The value of `missing(column)` that says all is real. Where None is a level, `none` is that level."""
    return _NO_CODES if any(level_key(text) == _NONE for text in table.raw(column).texts) else _NONE


def _value(name: str, text: str, table: Table) -> Any:
    if name in COLUMN_OPTIONS:
        text = text if table.has(text) else unquoted(text)
        if "=" in text and not table.has(text):
            raise LogitError(f"No column {quoted(text)}. Put a semicolon between one option and the next.")
        return table.name(text)
    if name in CHOICES:
        if text.lower() not in CHOICES[name]:
            raise LogitError(f"The option {name} cannot be {quoted(text)}. {suggestion(text, CHOICES[name])}")
        return text.lower()
    if name == "subpop":
        return parse_condition(text, table.names, "subpop condition")
    if name == "complete":
        return _listed_columns(text, table)
    if name == "replicates":
        return _replicate_columns(text, table)
    if name in ("impute", "seed"):
        return _whole_number(name, text)
    return unquoted(text) if name in ("event", "label") else _number(name, text)


def saved_weight_option(pairs: Sequence[tuple[str, str]], table: Table) -> list[tuple[str, str]]:
    """The option for the weight that a file was saved with, unless `pairs` say how to weight."""
    weight, given = table.saved.weight, {option_name(typed): text for typed, text in pairs}
    if not weight or not table.has(weight.column) or given.keys() & _WEIGHTINGS:
        return []
    if name_key(weight.column) in (name_key(given.get(name, "")) for name in ("trials", "non-events")):
        return []
    as_counts = weight.as_counts and not given.keys() & {"strata", "psu", "fpc", "replicates"}
    return [("counts" if as_counts else "weights", weight.column)]


def read_options(pairs: Sequence[tuple[str, str]], table: Table) -> Options:
    """The options typed, and the weight that the table's file was saved with."""
    saved = saved_weight_option(pairs, table)
    try:
        return _read_options([*pairs, *saved], table)
    except LogitError as error:
        if not saved:
            raise
        _read_options(pairs, table)  # a fault in the typed options comes first
        cause = f" The file was saved with a weight on, which gives {'='.join(saved[0])}. "
        way_on = Choice(options="weights=none")
        raise LogitError(*error.parts, cause, "To ignore it, add the option ", way_on, ".") from error


def _read_options(pairs: Sequence[tuple[str, str]], table: Table) -> Options:
    all_real: list[str] = []
    given: dict[str, Any] = {}
    by_column: dict[str, dict[str, Any]] = {name: {} for name in _BY_COLUMN}
    missing: list[tuple[str | None, tuple[str, ...]]] = []
    for typed, text in pairs:
        name, column, text = option_name(typed), option_column(typed), tidy(text)
        if name not in NAMES:
            unknown = typed.partition("(")[0]
            raise LogitError(f"There is no option {quoted(unknown)}. {suggestion(name, NAMES)}")
        column = None if column is None else table.name(column)
        if name == "missing":
            codes = _missing_codes(column, text, table)
            if column and (said := {no_codes(table, column), _NO_CODES} & set(map(name_key, codes))):
                all_real.append(column)
                codes = tuple(code for code in codes if name_key(code) not in said)
            missing.append((column, codes))
        elif (name in by_column) != (column is not None):
            raise LogitError(
                "Only reference, levels, pool and missing name a column, and the first three must: "
                "reference(race)=White."
            )
        elif name in given or column in by_column.get(name, ()):
            raise LogitError(f"The option {tidy(typed)} is given twice. Keep one.")
        elif column:
            by_column[name][column] = _BY_COLUMN[name](column, text)
        elif name not in _WEIGHTINGS or name_key(text) != _NONE or table.has(text):
            given[name] = _value(name, text, table)
    if "fay" in given and "replicates" in given and given.get("replicate type", "brr") == "brr":
        given["replicate type"] = "fay"
    if "replicates" in given:
        given["replicates"] = tuple(name for name in given["replicates"] if name != given.get("weights"))
    return checked_options(
        given,
        references=tuple(by_column["reference"].items()),
        levels=tuple(by_column["levels"].items()),
        pools=tuple(by_column["pool"].items()),
        missing=tuple(missing),
        all_real=tuple(all_real),
    )
