"""A cursor over typed text that knows the headers, so that they can be typed as they stand."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import accumulate

from logit_xl import limits
from logit_xl.cells.names import Names, names_of
from logit_xl.cells.words import name_key, tidy
from logit_xl.errors import LogitError, quoted, suggestion

_AFTER_NAME = re.compile(r" ?(?:$|[-+*×:^~(),=<>!≥≤≠])| (?:and|or|between|at least|at most) ", re.IGNORECASE)
_COMPARED = re.compile(r" ?[=<>!≥≤≠]| (?:between|at least|at most) ", re.IGNORECASE)
_UNKNOWN_NAME = re.compile(r"(?:[^-+*×:^~()\[\],=<>!≥≤≠]|(?<=\w)-(?=[^\W\d]\w*\b(?! ?\()))*")


class Scanner:
    """A place in typed text. With `headers` None any name is a column, as in a model that has no data."""

    def __init__(self, text: str, headers: Sequence[str] | None, what: str) -> None:
        limits.require(len(text), limits.TEXT_LENGTH, f"characters in the {what}", "Shorten it.")
        self.text, self.at, self.what, self.headers = tidy(text), 0, what, headers
        self._names = names_of(headers or ())
        self._by_key = self._names.aliases | {name_key(header): header for header in self._names}
        self._lengths = sorted(
            {*map(len, self._names), *map(len, self._by_key), *map(len, self._names.labels.values())},
            reverse=True,
        )

    @property
    def rest(self) -> str:
        return self.text[self.at :].lstrip()

    def _skip_space(self) -> None:
        if self.text.startswith(" ", self.at):
            self.at += 1

    def take(self, pattern: str) -> str | None:
        """Pass over the pattern and return what it matched, if it comes next."""
        self._skip_space()
        found = re.compile(pattern, re.IGNORECASE).match(self.text, self.at)
        if found:
            self.at = found.end()
        return found[0] if found else None

    def error(self, expected: str) -> LogitError:
        place = f"at {quoted(self.rest, 30)}" if self.rest else "at its end"
        return LogitError(f"Cannot read the {self.what} {place}: expected {expected}.")

    def _ends_a_name(self, end: int) -> bool:
        is_alias = self.text[self.at : end].casefold() in self._names.aliases
        follows_joint = self.text[: self.at].casefold().endswith((" or ", " and "))
        if is_alias and follows_joint:  # as in `pet = Cat or Dog`
            return bool(_COMPARED.match(self.text, end))
        return bool(_AFTER_NAME.match(self.text, end))

    def known_header(self) -> str | None:
        """The header of the longest name or label that comes next, bare or in brackets."""
        self._skip_space()
        bracketed = self.text.startswith("[", self.at)
        for length in self._lengths:
            end = self.at + length
            header = self._by_key.get(self.text[self.at : end].casefold())
            if header and self._ends_a_name(min(end, len(self.text))):
                self.at = min(end, len(self.text))
                return header
            if bracketed and self.text.startswith("]", end + 1):
                header = self._by_key.get(self.text[self.at + 1 : end + 1].casefold())
                if header:
                    self.at = end + 2
                    return header
        return None

    def header(self) -> str:
        if header := self.known_header():
            return header
        bracketed = self.take(r"\[[^\]]*\]")
        typed = (bracketed[1:-1] if bracketed else self.take(_UNKNOWN_NAME.pattern) or "").strip()
        if not typed:
            raise self.error("a column name")
        if self.headers is None:
            return typed
        if name_key(typed) in self._by_key:
            return self._by_key[name_key(typed)]
        offered = [*self._names, *self._names.labels.values()]
        raise LogitError(f"No column {quoted(typed)}. {suggestion(typed, offered)}")


def as_typed(header: str) -> str:
    """A header as it can safely be written in a model."""
    return header if re.fullmatch(r"[^\W\d][\w .?#%/]*", header) else f"[{header}]"


def without_labels(text: str, headers: Sequence[str], read: Callable[[str], object]) -> str:
    """The text with a column's name wherever it had the label, for rows that are copied without their labels.

    A label may also be a level, so a change stands only if `read` makes the same of the text.
    """
    aliases, lasting, key = names_of(headers).aliases, Names(headers).aliases, name_key(text)
    typed = sorted(
        (alias for alias in aliases.keys() - lasting if alias in key), key=lambda alias: (-len(alias), alias)
    )
    if not typed:
        return text
    meaning, text = read(text), tidy(text)
    for alias in typed:
        folded = [letter.casefold() for letter in text]  # ß folds to ss
        places = {at: place for place, at in enumerate(accumulate(map(len, folded), initial=0))}
        for found in reversed([*re.finditer(rf"(?<!\w){re.escape(alias)}(?!\w)", "".join(folded))]):
            before, after = text[: places.get(found.start())], text[places.get(found.end()) :]
            with suppress(LogitError):
                if read(changed := before + aliases[alias] + after) == meaning:
                    text = changed
    return text
