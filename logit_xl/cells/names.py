"""A table's column names, their labels, and the other texts that can be typed for a column."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from logit_xl.cells.words import name_key

LONGEST_NAME = 255  # of a column in an Excel table, in UTF-16 units
_KEPT_START, _KEPT_END = 80, 40  # of a longer header; a matrix's columns differ at the end

_CODE = r"[a-z]{1,4}[ _]?\d+[a-z]?(?:[._]\d+[a-z]?)*"
_CODED = re.compile(rf"({_CODE})(?:[.:)]| [-–]|(?= ))\s+(.+)", re.IGNORECASE)
_ITEM = re.compile(r".+ - (.+)|.+ \[(.+)\]|.+ \(choice=(.+)\)")  # SurveyMonkey, Google Forms, REDCap
_NOT_A_VALUE = r"(?<![\w=<>])(?<![=<>] )(?<! or )"
_FIRST_OPERAND = re.compile(r"\(*(?:\w+\()?(.+?) ?(?:[-+*×:^~,)=<>!≥≤≠]| and | or | between )")


class Names(tuple[str, ...]):
    """The names, in order. A label or a part of a header also names a column, if it fits no other."""

    labels: Mapping[str, str]  # by name

    def __new__(cls, names: Iterable[str], labels: Mapping[str, str] | None = None) -> "Names":
        made = super().__new__(cls, names)
        made.labels = labels or {}
        return made

    @cached_property
    def aliases(self) -> dict[str, str]:
        """The name for each other text that can be typed, by that text's key."""
        meanings: dict[str, set[str]] = {}
        for name in self:
            for text in _other_texts(name, self.labels.get(name)):
                meanings.setdefault(name_key(text), set()).add(name)
        keys = set(map(name_key, self)) if meanings else set()

        def is_free(key: str) -> bool:
            """A label such as `age^2` or `log(income)` must not hide what those words mean in a model."""
            operand = _FIRST_OPERAND.match(key)
            return key not in keys and any(map(str.isalpha, key)) and not (operand and operand[1] in keys)

        return {key: min(names) for key, names in meanings.items() if len(names) == 1 and is_free(key)}

    def found_in(self, typed: str) -> set[str]:
        """The columns that a model's text seems to name, for use before it is known which table it is for."""
        text, found = name_key(typed), set()
        known = {**self.aliases, **{name_key(name): name for name in self if name}}
        for key in sorted((key for key in known if key in text), key=len, reverse=True):
            text, count = re.subn(rf"{_NOT_A_VALUE}{re.escape(key)}(?!\w)", "~", text)
            found |= {known[key]} if count else set()
        return found


def _other_texts(name: str, label: str | None) -> Iterator[str]:
    for text in filter(None, (name, label)):
        yield text
        if coded := _CODED.fullmatch(text):
            is_question = text[0] in "Qq" or text[coded.end(1)] != " " or text[coded.end(1) + 1] in "-–"
            yield from coded.groups() if is_question else ()  # "CD4 count" is all one name
        if item := _ITEM.fullmatch(text[-LONGEST_NAME:]):
            yield from filter(None, item.groups())
    if label:
        yield label.removesuffix(" - Selected Choice")  # Qualtrics adds it where Other has a box for text


def names_of(headers: Sequence[str]) -> Names:
    return headers if isinstance(headers, Names) else Names(headers)


def short_names(headers: Sequence[str], labels: Sequence[str]) -> Names:
    """The headers as names that a workbook can hold. A longer one loses its middle, and is the label."""
    cut = {
        header: f"{header[:_KEPT_START].rstrip()}…{header[-_KEPT_END:].lstrip()}"
        for header in headers
        if len(header.encode("utf-16-le", "replace")) > 2 * LONGEST_NAME
    }
    uses = Counter(map(name_key, cut.values()))
    for header, short in cut.items():
        if uses[name_key(short)] > 1:  # by its text and not its place, so that the next export matches
            cut[header] += f" {hashlib.sha256(header.encode(errors='replace')).hexdigest()[:6]}"
    names = [cut.get(header, header) for header in headers]
    texts = [header if header in cut else label for header, label in zip(headers, labels, strict=True)]
    labelled = zip(names, texts, strict=True)
    return Names(names, {name: text for name, text in labelled if text and name_key(text) != name_key(name)})
