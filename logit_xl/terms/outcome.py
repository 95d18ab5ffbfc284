"""The outcome as zeros and ones, and which value is the event."""

import re
from dataclasses import dataclass

import numpy as np

from logit_xl.arrays import Floats, Integers
from logit_xl.cells.columns import Column
from logit_xl.cells.labels import non_answers
from logit_xl.cells.reading import as_missing
from logit_xl.cells.table import Table
from logit_xl.cells.words import level_key, plain_event
from logit_xl.choices import Choice, typed_option
from logit_xl.errors import LogitError, Part, counted, either, listed, quoted, suggestion
from logit_xl.language.conditions import Comparison, Condition
from logit_xl.language.options import Options, list_values
from logit_xl.terms.left_out import LeftOut, reasons_text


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
    return value if (column.values == value).any() else None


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
            problem = (
                f"The option event lists {quoted(parts[0])}, which is not a value of {quoted(column.name)}. "
            )
            raise LogitError(
                (problem + suggestion(parts[0], column.levels or ())).strip(), column=column.name
            )
        else:
            break
    return list(dict.fromkeys(values))


def any_of(name: str, labels: list[str]) -> Condition:
    return Condition(tuple((Comparison(name, "=", label),) for label in labels))


def _too_many_values(table: Table, column: Column, rows: Integers) -> LogitError:
    values, first, counts = np.unique(column.values[rows], return_index=True, return_counts=True)
    labels = [column.label(value) for value in values[:50]]
    problem = (
        f"The outcome {quoted(column.name)} must have two values, but it has {len(values):,}: "
        f"{listed(map(quoted, labels))}. "
    )
    codes = non_answers(labels)
    has_two_answers = len(values) - len(codes) == 2
    rarest = labels.index(codes[0]) if has_two_answers else int(np.argsort(-counts, kind="stable")[2])
    cell = table.place(None, rows[first[rarest]])
    found: list[Part] = [problem, cell, f" holds {quoted(column.label(values[rarest]))}. "]
    if has_two_answers:
        choice = as_missing(column.name, codes)
        return LogitError(*found, "To leave such rows out, add the option ", choice, ".", column=column.name)
    if column.levels:
        example = f"= {next((label for label in reversed(labels) if label not in codes), labels[0])}"
    else:
        example = f">= {column.label(values[len(values) // 2])}"
    advice = (
        f"Correct it; or declare it with the option missing({column.name})=…; "
        f'or make the outcome a condition, as in "{column.name} {example} ~ …".'
    )
    if column.levels is None and values[0] >= 0 and not (values % 1).any():
        advice += " If it counts events, name the column of totals with the option trials=…."
    return LogitError(*found, advice, column=column.name)


def code_outcome(
    table: Table, column: Column, rows: Integers, left_out: tuple[LeftOut, ...], event: str | None
) -> tuple[Floats, Coding]:
    values = column.values if len(rows) == len(table) else column.values[rows]
    low, high = float(values.min()), float(values.max())
    labels = {low: column.label(low), high: column.label(high)}
    if low == high:
        raise never_varies(f"The outcome {quoted(column.name)} is {quoted(labels[low])}", len(rows), left_out)
    is_high = values == high
    if np.count_nonzero(is_high) + np.count_nonzero(values == low) < len(values):
        raise _too_many_values(table, column, rows)
    events = either(Choice(options=typed_option("event", label)) for label in labels.values())
    if event is not None:
        chosen = column.value_of(event)
        if chosen not in labels:
            problem = f"The option event={event} is not a value of {quoted(column.name)}. Choose "
            raise LogitError(problem, *events, ".", column=column.name)
    elif set(labels.values()) == {"0", "1"}:
        chosen = column.value_of(1)
    elif plain := plain_event([level_key(label) for label in labels.values()]):
        chosen = column.value_of(plain)
    else:
        problem = f"The outcome {quoted(column.name)} is coded {listed(map(quoted, labels.values()))}. "
        raise LogitError(problem, "Say which is the event with the option ", *events, ".", column=column.name)
    other = low if chosen == high else high
    return (is_high if chosen == high else ~is_high).astype(float), Coding(labels[chosen], labels[other])


def never_varies(subject: str, rows: int, left_out: tuple[LeftOut, ...]) -> LogitError:
    message = f"{subject} in all {counted(rows, 'row')} used, so it never varies and cannot be modelled."
    return LogitError(f"{message} Left out: {reasons_text(left_out)}." if left_out else message)
