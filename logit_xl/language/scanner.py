"""A cursor over typed text that knows the headers, so that they can be typed as they stand."""

import re
from collections.abc import Sequence

from logit_xl import limits
from logit_xl.cells.words import name_key, tidy
from logit_xl.errors import LogitError, quoted, suggestion

_AFTER_NAME = re.compile(r" ?(?:$|[-+*×:^~(),=<>!≥≤≠])| (?:and|or|between|at least|at most) ", re.IGNORECASE)
_UNKNOWN_NAME = re.compile(r"(?:[^-+*×:^~()\[\],=<>!≥≤≠]|(?<=\w)-(?=[^\W\d]\w*\b(?! ?\()))*")


class Scanner:
    """A place in typed text. With `headers` None any name is a column, as in a model that has no data."""

    def __init__(self, text: str, headers: Sequence[str] | None, what: str) -> None:
        limits.require(len(text), limits.TEXT_LENGTH, f"characters in the {what}", "Shorten it.")
        self.text, self.at, self.what, self.headers = tidy(text), 0, what, headers
        self._by_key = {name_key(header): header for header in headers or ()}
        self._lengths = sorted({len(header) for header in headers or ()}, reverse=True)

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

    def known_header(self) -> str | None:
        """The longest header that comes next, bare or in brackets."""
        self._skip_space()
        bracketed = self.text.startswith("[", self.at)
        for length in self._lengths:
            end = self.at + length
            header = self._by_key.get(self.text[self.at : end].casefold())
            if header and _AFTER_NAME.match(self.text, min(end, len(self.text))):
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
        raise LogitError(f"No column {quoted(typed)}. {suggestion(typed, self.headers)}")


def as_typed(header: str) -> str:
    """A header as it can safely be written in a model."""
    return header if re.fullmatch(r"[^\W\d][\w .?#%/]*", header) else f"[{header}]"
