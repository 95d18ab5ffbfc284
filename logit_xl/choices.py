"""The ways on that a refusal can offer, each an exact edit, and how they are typed."""

import re
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Choice:
    """One answer to a question. `language.option_text.edited` applies it to a model and options."""

    model: str | None = None  # in place of the model
    options: str = ""  # added to the options
    terms: str = ""  # added to the end of `model`, such as `- id`
    sheet: str | None = None  # of the data file. Empty means that none is named
    cells: str | None = None  # the range to read, such as A3:F200
    meaning: str = ""  # what taking it does, such as "leave out {}". A suggestion's quotes no one's values
    columns: tuple[str, ...] = ()  # for which the {} stands
    suggested: bool = False  # the result under it is true as labelled
    is_draft: bool = False  # it lists levels that the user may have to put in order

    @property
    def edited_model(self) -> str | None:
        return f"{self.model} {self.terms}" if self.terms else self.model

    @property
    def added(self) -> str:
        return self.terms or self.options

    @property
    def is_option(self) -> bool:
        return bool(self.options) and not self.model


@dataclass(frozen=True)
class Flags(Choice):
    """A way on that only commands and the app have: flags, each with its value."""

    pairs: tuple[tuple[str, str], ...] = ()


class ForCommand(str):
    """Words of a refusal that name a command or a flag, and that the app therefore leaves out."""


def typed_list(*values: str) -> str:
    """An option's values, with quotes round any that would otherwise be split."""
    return ", ".join(formula_string(one) if re.search(r'[,;\[]|^"', one) else one for one in values)


def typed_option(name: str, *values: str, column: str | None = None) -> str:
    """`name=a, b` or `name(column)=a, b`."""
    if column:
        name += f"([{column}])" if re.search("[;=]", column) else f"({column})"
    return f"{name}={typed_list(*values)}"


def formula_string(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def python_string(text: str) -> str:
    return repr(text) if re.search(r'["\\]', text) else f'"{text}"'


def in_formula(choice: Choice, string: Callable[[str], str] = formula_string) -> str:
    """The edit as something to paste into a formula."""
    if choice.sheet is not None:
        return f"sheet={string(choice.sheet)}" if choice.sheet else "sheet"
    if choice.cells:
        return choice.cells
    arguments = ", ".join(string(text) for text in (choice.edited_model, choice.options) if text)
    return f"LOGIT_MODEL(data, {arguments})" if choice.model else arguments
