"""The options' text as clicks read and change it. It need not be a set of options that can go together."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from logit_xl.cells.table import Table
from logit_xl.choices import typed_option
from logit_xl.errors import LogitError
from logit_xl.language.option_reading import no_codes
from logit_xl.language.option_text import (
    list_values,
    option_column,
    option_name,
    options_text,
    split_options,
    unquoted,
)
from logit_xl.language.options import COLUMN_OPTIONS


@dataclass(frozen=True)
class TypedOptions:
    table: Table
    text: str

    def __str__(self) -> str:
        return self.text

    def _column(self, typed: str | None) -> str | None:
        for spelling in (typed, unquoted(typed)) if typed else ():
            with suppress(LogitError):
                return self.table.name(spelling)
        return typed

    def column_of(self, typed: str) -> str | None:
        """The column in a name such as `levels(size)`."""
        return self._column(option_column(typed))

    def _is(self, typed: str, name: str, column: str | None) -> bool:
        return option_name(typed) == name and self.column_of(typed) == column

    def _less(self, is_unwanted: Callable[[str, str], bool]) -> "TypedOptions":
        return replace(self, text=options_text(p for p in split_options(self.text) if not is_unwanted(*p)))

    def values(self, name: str, column: str | None = None) -> list[str]:
        own = (text for typed, text in split_options(self.text) if self._is(typed, name, column))
        return [value for text in own for value in list_values(text)]

    def value(self, name: str) -> str:
        return ", ".join(self.values(name))

    def codes(self, column: str) -> list[str]:
        """A column's own codes for missing."""
        says_none = no_codes(self.table, column)
        return [code for code in self.values("missing", column) if code.casefold() != says_none]

    def says_rest_is_real(self, column: str) -> bool:
        return self.codes(column) != self.values("missing", column)

    @property
    def roles(self) -> dict[str | None, str]:
        """By column, the option that names it, such as weights."""
        named = ((self._column(text), option_name(typed)) for typed, text in split_options(self.text))
        return {column: name for column, name in named if name in COLUMN_OPTIONS}

    def setting(self, name: str, *values: str, column: str | None = None) -> "TypedOptions":
        """The options with this one in place of any before it. With no values, it is only taken out."""
        kept = self._less(lambda typed, _: self._is(typed, name, column)).text
        added = typed_option(name, *values, column=column) if values else ""
        return replace(self, text="; ".join(filter(None, [kept, added])))

    def without(self, *names: str) -> "TypedOptions":
        return self._less(lambda typed, _: option_name(typed) in names)

    def without_role(self, column: str) -> "TypedOptions":
        return self.without(self.roles.get(column, ""))
