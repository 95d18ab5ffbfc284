"""The choices that several questions offer."""

from collections.abc import Sequence

from logit_xl.cells.columns import Column
from logit_xl.choices import Choice, typed_option
from logit_xl.errors import listed, quoted
from logit_xl.language.scanner import as_typed


def leaving_out(model: str, names: Sequence[str], suggested: bool = True) -> Choice:
    terms = " ".join(f"- {as_typed(name)}" for name in names)
    return Choice(model, terms=terms, meaning=f"leave out {listed(map(quoted, names))}", suggested=suggested)


def keeping(model: str, name: str, suggested: bool = False) -> Choice:
    """A column that the model names is used as it stands."""
    meaning = f"use {quoted(name)} as a predictor"
    return Choice(model, terms=f"+ {as_typed(name)}", meaning=meaning, suggested=suggested)


def as_category(column: Column, suggested: bool) -> Choice:
    levels = column.ordered(()).levels or ()
    return Choice(
        options=typed_option("levels", *levels, column=column.name),
        meaning=f"treat {quoted(column.name)} as a category",
        suggested=suggested,
    )
