"""The outcome as zeros and ones, and which value is the event."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from logit_xl.arrays import Floats, Integers
from logit_xl.cells.columns import Column
from logit_xl.cells.table import Table
from logit_xl.cells.words import level_key, plain_event
from logit_xl.choices import Choice, typed_option
from logit_xl.errors import LogitError, Question, counted, listed, quoted, suggestion
from logit_xl.language.conditions import Comparison, Condition
from logit_xl.language.model import ModelFormula
from logit_xl.language.option_text import list_values
from logit_xl.language.options import Options
from logit_xl.terms.events import likely_event
from logit_xl.terms.left_out import LeftOut, reasons_text
from logit_xl.terms.outcome_questions import too_many_values


@dataclass(frozen=True)
class Coding:
    """The event, as the option takes it, and the label of its absence."""

    event: str
    other: str = ""  # empty where several values make the event, and any other is its absence


def is_measured(options: Options) -> bool:
    """Whether the outcome is read as an amount, and not as an event."""
    return options.family == "gaussian"


def _held(column: Column, text: str) -> float | None:
    """The value that a text names, if some cell holds it."""
    try:
        value = column.value_of(text)
    except LogitError:
        return None
    if value in column.values:
        return value
    near = column.values[np.isclose(column.values, value, rtol=1e-14, atol=0)]  # a label has 15 digits
    return float(near[0]) if near.size else None


def _not_a_value(column: Column, text: str) -> LogitError:
    problem = f"The option event lists {quoted(text)}, which is not a value of {quoted(column.name)}. "
    return LogitError((problem + suggestion(text, column.levels or ())).strip(), column=column.name)


def event_values(column: Column, event: str) -> list[float]:
    """The values that the option `event` lists; none if it is one unknown value.

    Where a level holds a comma and has no quotes, the longest reading wins.
    """
    if (whole := _held(column, event)) is not None:
        return [whole]
    parts, values = list_values(event), []
    longest = 1 + max((level.count(",") for level in column.levels or ()), default=0)
    while parts:
        runs = ((size, _held(column, ", ".join(parts[:size]))) for size in range(longest, 0, -1))
        size, value = next((run for run in runs if run[1] is not None), (0, None))
        if value is not None:
            values.append(value)
            del parts[:size]
        elif len(alternatives := re.split(" or ", parts[0], flags=re.IGNORECASE)) > 1:
            parts[:1] = alternatives
        elif values or parts[1:]:
            raise _not_a_value(column, parts[0])
        else:
            break
    return list(dict.fromkeys(values))


def any_of(name: str, labels: list[str]) -> Condition:
    return Condition(tuple((Comparison(name, "=", label),) for label in labels))


def usual_event(labels: Collection[str]) -> str | None:
    """Which of two labels is plainly the event, if either is."""
    keys = {level_key(label): label for label in labels}
    return keys.get("1" if keys.keys() == {"0", "1"} else plain_event(list(keys)) or "")


def _event_question(name: str, cases: dict[str, float], typed: str | None) -> Question:
    """Which of two labels is the event. An option that names neither may be a slip, so nothing is assumed."""
    cause = f"The outcome {quoted(name)} is coded {listed(map(quoted, cases))}."
    cause = f"The option event={typed} is not a value of {quoted(name)}." if typed else cause
    likely = likely_event(name, cases)
    choices = (
        Choice(
            options=typed_option("event", label),
            meaning=f"count {quoted(label)} as the event",
            suggested=label == likely and not typed,
        )
        for label in sorted(cases, key=lambda label: label != likely)
    )
    return Question(cause, *choices, column=name)


def code_outcome(
    table: Table,
    column: Column,
    rows: Integers,
    counts: Floats,
    left_out: tuple[LeftOut, ...],
    formula: ModelFormula,
    options: Options,
) -> tuple[Floats, Coding]:
    values = column.values if len(rows) == len(table) else column.values[rows]
    low, high = float(values.min()), float(values.max())
    labels = {low: column.label(low), high: column.label(high)}
    if low == high:
        raise never_varies(f"The outcome {quoted(column.name)} is {quoted(labels[low])}", len(rows), left_out)
    is_high, event = values == high, options.event or usual_event(labels.values())
    chosen = next(iter(event_values(column, event)), None) if event else None
    if np.count_nonzero(is_high) + np.count_nonzero(values == low) < len(values):
        if options.event and chosen is None:
            raise _not_a_value(column, options.event)
        raise too_many_values(table, column, rows, formula, options, chosen if options.event else None)
    if chosen is None or chosen not in labels:
        cases = {labels[value]: counts[values == value].sum() for value in labels}
        raise _event_question(column.name, cases, event)
    other = low if chosen == high else high
    return (is_high if chosen == high else ~is_high).astype(float), Coding(labels[chosen], labels[other])


def never_varies(subject: str, rows: int, left_out: tuple[LeftOut, ...]) -> LogitError:
    message = f"{subject} in all {counted(rows, 'row')} used, so it never varies and cannot be modelled."
    return LogitError(f"{message} Left out: {reasons_text(left_out)}." if left_out else message)
