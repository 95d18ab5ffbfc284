"""Puts a statistics file's value labels in place of its codes, and records what stood for what."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from itertools import groupby
from typing import Any

import pandas as pd

from logit_xl.cells.labels import non_answer_codes, with_code
from logit_xl.cells.raw import cell_text
from logit_xl.cells.saved import RatingScale, Renumbering, Saved

_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
_SCALE_TOPS = (3, 4, 5, 6, 7, 10)  # 8 and 9 are too often codes for no answer


def apply_labels(
    frame: pd.DataFrame, labels: Mapping[str, Mapping[Any, str]], as_codes: Collection[str]
) -> Saved:
    """Label the frame's columns, but for those in `as_codes`."""
    shown, scales, renumbered = {}, {}, {}
    for name, given in labels.items():
        codes = sorted(frame[name].dropna().unique().tolist())
        known = {code: label.strip() for code, label in given.items() if label.strip()}
        numeric = {code: label for code, label in known.items() if not isinstance(code, str)}
        all_codes = {*numeric, *(code for code in codes if isinstance(code, int | float))}
        no_answer = non_answer_codes(numeric, all_codes)
        numbers = {code: float(label) for code, label in numeric.items() if _NUMBER.fullmatch(label)}
        answers = sorted(all_codes.difference(no_answer))
        scale = _scale(numeric.keys() - numbers.keys(), numbers, answers)
        if name in as_codes:
            if other := {code: label for code, label in (scale or numbers).items() if code != label}:
                renumbered[name] = Renumbering(other, bool(scale) or numbers.keys() >= set(answers))
            continue
        # The sign of its code may be all that marks a label as no answer, so the cell keeps it.
        known |= {code: with_code(known[code], code) for code in no_answer if code < 0}
        names = _distinct({code: known[code] for code in codes if code in known and code not in scale})
        if scale:
            low, *_, high = scale
            scales[name] = RatingScale(scale[low], scale[high], known[low], known[high])
            frame[name] = frame[name].astype(object).map(scale | names)
        elif all(label == cell_text(code) for code, label in names.items()):
            continue  # labels that only repeat their codes make no category
        else:
            frame[name] = _with_labels(frame[name], names)
        if names:
            shown[name] = names
    return Saved(shown, scales, renumbered)


def _longest_run(codes: list[float]) -> list[float]:
    """The most codes that follow one another in steps of one."""
    runs = groupby(enumerate(codes), lambda numbered: numbered[1] - numbered[0])
    return max(([code for _, code in run] for _, run in runs), key=len, default=[])


def _scale(
    worded: Collection[float], numbers: Mapping[float, float], answers: list[float]
) -> dict[float, float]:
    """Each code's point on a rating scale that has words at its two ends only. Empty for any other column."""
    codes = _longest_run(answers)
    between = codes[1:-1]
    if len(between) < 2 or between != [code for code in answers if code not in worded]:
        return {}
    shift = numbers.get(between[0], between[0]) - between[0]
    low, high = codes[0] + shift, codes[-1] + shift
    is_even = all(numbers.get(code, code) == code + shift for code in between)
    is_usual = high in _SCALE_TOPS and low in (0, 1, -high)
    return {code: code + shift for code in codes} if is_even and is_usual else {}


def _distinct(names: dict[Any, str]) -> dict[Any, str]:
    uses = Counter(names.values())
    return {code: name if uses[name] == 1 else f"{name} ({cell_text(code)})" for code, name in names.items()}


def _with_labels(column: pd.Series, names: Mapping[Any, str]) -> pd.Series:
    """Labels in the order of their codes.

    Where only some codes have labels, the rest stay numbers. The core then asks about the labels, so that a
    99 labelled "Refused" never counts as ninety-nine.
    """
    if len(names) < column.nunique():
        return column.astype(object).map(lambda code: names.get(code, code))
    return pd.Series(pd.Categorical(column.map(names), categories=list(names.values())), index=column.index)
