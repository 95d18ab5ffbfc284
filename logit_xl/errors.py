"""Refusals, and the wording that their messages share."""

import re
from collections.abc import Iterable
from difflib import get_close_matches


class LogitError(ValueError):
    """A refusal. The message names the column, cell or argument, and says what to do."""


class ModelGoneError(LogitError):
    """A model cell names a fit that is no longer in memory; recalculating that cell brings it back."""


class NotEstimableError(LogitError):
    """The data say nothing about this one scenario, though the model can answer others."""


class UnsettledError(NotEstimableError):
    """Separation or a helper's rule leaves the answer open here, as a native formula can also tell."""


def quoted(text: object, most: int = 60) -> str:
    """Users' text as it appears in a one-line message."""
    line = " ".join(str(text)[: 4 * most].split())
    return f'"{line}"' if len(line) <= most else f'"{line[:most]}…"'


def listed(items: Iterable[object], most: int = 8, last: str = "and") -> str:
    """`a, b and c`, cut short after `most` items."""
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def counted(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'' if number == 1 else 's'}"


def suggestion(typed: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or lists them when none is near."""
    by_key = {choice.casefold(): choice for choice in choices}
    key = typed.casefold()[:200]
    near = (  # a whole word comes first: "wage" means "Hourly wage", though it is nearer to "Age"
        [k for k in by_key if key and re.search(rf"(?<![^\W_]){re.escape(key)}(?![^\W_])", k)]
        or get_close_matches(key, by_key, n=1)
        or [k for k in by_key if len(key) > 2 and key in k]
    )
    if near:
        return f"Did you mean {quoted(by_key[near[0]])}?"
    return f"Choose from {listed(map(quoted, by_key.values()), most=12, last='or')}." if by_key else ""
