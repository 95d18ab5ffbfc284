"""Arguments as hosts and Python callers give them, turned into text, numbers and grids."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logit_xl import limits
from logit_xl.cells.numbers import read_number
from logit_xl.cells.raw import cell_text, is_blank, plain_cell
from logit_xl.cells.values import CellError, Range
from logit_xl.cells.words import name_key, tidy
from logit_xl.choices import typed_list
from logit_xl.errors import LogitError, quoted, suggestion
from logit_xl.language.option_text import split_options
from logit_xl.libraries import DataFrame

Cells = NDArray[np.object_]


def cells(argument: Any, name: str, most: int = limits.SCENARIOS) -> Cells:
    """The argument in its own shape: one cell, a list, or a grid."""
    if isinstance(argument, Range):
        argument = argument.rows
    if isinstance(argument, range):
        limits.require(len(argument), most, f"cells in {name}", "Use a smaller range.")
    grid = np.array(argument, dtype=object)
    limits.require(grid.size, most, f"cells in {name}", "Use a smaller range.")
    if (
        grid.ndim > 2
        or not grid.size
        or any(isinstance(cell, list | tuple | np.ndarray) for cell in grid.flat)
    ):
        raise LogitError(f"The argument {name} must be one cell, or a rectangle of cells.")
    if error := next((cell for cell in grid.flat if isinstance(cell, CellError)), None):
        raise LogitError(f"The argument {name} holds the error {error}. Mend that cell first.")
    return grid


def filled(argument: Any, name: str) -> list[Any]:
    return [cell for cell in cells(argument, name).flat if not is_blank(cell)]


def text(argument: Any, name: str) -> str | None:
    """The argument's one cell as text, or None when it is skipped or blank."""
    found = filled(argument, name)
    if len(found) > 1:
        raise LogitError(f"The argument {name} must be one cell, not a range of {len(found):,}.")
    return cell_text(found[0]) if found else None


def choice(argument: Any, name: str, choices: Sequence[str], synonyms: Mapping[str, str] = {}) -> str:
    """The choice that the argument names. The first is the default."""
    typed = name_key(text(argument, name) or choices[0])
    if typed not in choices and typed not in synonyms:
        hint = suggestion(typed, choices)
        if name == "show" and any(sign in typed for sign in "=<>"):
            hint += " A condition goes in the argument where, which comes after show."
        raise LogitError(f"The argument {name} cannot be {quoted(typed)}. {hint}")
    return synonyms.get(typed, typed)


def as_number(cell: Any, name: str) -> float:
    plain = plain_cell(cell)
    found = read_number(plain) if isinstance(plain, str) else plain
    if found is None or not np.isfinite(found):
        raise LogitError(
            f"The argument {name} needs a number, but it is {'blank' if is_blank(cell) else quoted(cell)}."
        )
    return found


def number(argument: Any, name: str, default: float, low: float, high: float, whole: bool = False) -> float:
    typed = text(argument, name)
    found = default if typed is None else as_number(filled(argument, name)[0], name)
    if not low <= found <= high or (whole and found % 1):
        kind = "whole number" if whole else "number"
        raise LogitError(f"The argument {name} must be a {kind} from {low:g} to {high:g}, not {found:g}.")
    return found


def option_pairs(argument: Any) -> list[tuple[str, str]]:
    """The options' names and values, from text, a column of texts, a two-column range or a dict."""
    if isinstance(argument, Mapping):
        argument = [
            [name, typed_list(*map(cell_text, v)) if isinstance(v, list | tuple) else v]
            for name, v in argument.items()
        ] or None
    grid = cells(argument, "options")
    rows = (
        [[cell_text(cell) for cell in row] for row in grid] if grid.ndim == 2 and grid.shape[1] == 2 else []
    )
    if not rows or any("=" in name.rpartition(")")[2] for name, _ in rows):
        return [pair for cell in filled(grid, "options") for pair in split_options(cell_text(cell))]
    if unnamed := next((value for name, value in rows if tidy(value) and not tidy(name)), None):
        raise LogitError(f"The options have the value {quoted(unnamed)} with no name beside it.")
    return [
        (name, value) for name, value in rows if tidy(value) and name_key(name) not in ("option", "options")
    ]


def single_cell(argument: Any) -> Any:
    """The cell of a one-cell range; anything else as it is."""
    match argument:
        case [[cell]] | Range(rows=[[cell]]):
            return cell
    return argument


def is_skipped(argument: Any) -> bool:
    cell = single_cell(argument)
    return not isinstance(cell, DataFrame | Range | list | tuple | np.ndarray) and is_blank(cell)
