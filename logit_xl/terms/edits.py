"""The choices that several questions offer."""

from collections.abc import Sequence
from contextlib import suppress

from logit_xl import limits
from logit_xl.cells.reading import typed_column
from logit_xl.cells.table import Table
from logit_xl.choices import Choice
from logit_xl.errors import LogitError, quoted
from logit_xl.language.scanner import as_typed


def leaving_out(model: str, names: Sequence[str], suggested: bool = True) -> Choice:
    terms = " ".join(f"- {as_typed(name)}" for name in names)
    return Choice(model, terms=terms, meaning="leave out {}", columns=tuple(names), suggested=suggested)


def keeping(model: str, name: str, suggested: bool = False) -> Choice:
    """A column that the model names is used as it stands."""
    meaning = f"use {quoted(name)} as a predictor"
    return Choice(model, terms=f"+ {as_typed(name)}", meaning=meaning, suggested=suggested)


def keeping_first(table: Table, model: str, names: Sequence[str]) -> list[Choice]:
    """The choice to keep the first of these that a model could take, if there is one. Names it cannot."""
    for name in names:
        with suppress(LogitError):
            if len(typed_column(table, name).levels or ()) <= limits.most_levels(len(table)):
                return [keeping(model, name)]
    return []
