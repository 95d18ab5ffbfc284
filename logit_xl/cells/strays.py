"""The question about words among numbers, and error values: are they missing, or levels?"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from logit_xl.arrays import Integers
from logit_xl.cells.labels import carried_code, non_answers
from logit_xl.cells.scales import recognise
from logit_xl.cells.table import Table
from logit_xl.cells.values import ERROR_CODES, NO_STORED_RESULT
from logit_xl.cells.words import natural_order, number_text, tidy
from logit_xl.choices import Choice, typed_option
from logit_xl.errors import LogitError, StrayTextError, counted, quoted

AS_MISSING = "treat such values of {} as missing"
_LONGEST_OPTION = 400  # characters
_FEW = 0.1  # of the rows
_FEWEST_AT_A_LEVEL = 3  # rows


def as_missing(name: str, labels: Sequence[str]) -> Choice:
    """The choice that makes these labels missing, by their codes if they all carry one."""
    codes = [number_text(code) for code in map(carried_code, labels) if code is not None]
    option = typed_option("missing", *(codes if len(codes) == len(labels) else labels), column=name)
    is_plain = len(non_answers(labels)) == len(labels)
    return Choice(options=option, meaning=AS_MISSING, columns=(name,), suggested=is_plain)


def as_category(name: str, levels: Sequence[str], suggested: bool) -> Choice:
    option = typed_option("levels", *levels, column=name)
    return Choice(options=option, meaning="treat {} as a category", columns=(name,), suggested=suggested)


def stray_question(
    table: Table, name: str, codes: Integers, places: list[int], numbers: Sequence[str] = ()
) -> LogitError:
    """`places` are among the column's texts. `numbers` are its other values, if they could be levels."""
    raw = table.raw(name)
    row, counts = int(np.argmax(np.isin(codes, places))), raw.text_counts()
    text, cell = raw.shown(row), table.place(name, row)
    if text == NO_STORED_RESULT:
        return LogitError(
            cell, " is a formula with no stored result. Open the file, recalculate and save it."
        )
    strays: Counter[str] = Counter()
    for place in places:
        strays[tidy(raw.texts[place])] += int(counts[place])
    what = f"the error {text}" if text in ERROR_CODES else f"{quoted(text)} among numbers"
    others = f", and {counted(strays.total() - 1, 'more cell')} like it" * (strays.total() > 1)
    cause = (cell, f" holds {what}{others}.")
    if len("".join(strays)) + 2 * len(strays) > _LONGEST_OPTION:
        return StrayTextError((*cause, " Correct them, or leave the column out."))
    # A question mark beside 3+ is dealt with first, so that it does not become a level.
    missing = as_missing(name, non_answers(strays) or list(strays))
    levels = sorted([*numbers, *strays], key=natural_order)
    scale = recognise(tuple(levels)) if numbers else None
    is_category = bool(numbers and (scale or min(strays.values()) >= _FEWEST_AT_A_LEVEL))
    if not missing.suggested and not is_category:
        missing = replace(missing, suggested=strays.total() <= max(_FEW * len(table), 1))
    ways = [missing]
    if text in non_answers(strays) and sum(text in column.texts for column in table.columns) > 1:
        everywhere = f"treat {quoted(text)} as missing in every column"
        ways.append(Choice(options=typed_option("missing", text), meaning=everywhere))
    if numbers:
        levels = list(dict.fromkeys([*(scale.points if scale else ()), *levels]))
        ways.append(as_category(name, levels, is_category and not missing.suggested))
    return StrayTextError(cause, *sorted(ways, key=lambda way: not way.suggested))
