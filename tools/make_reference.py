"""Write docs/functions.md from the declarations: `python -m tools.make_reference`."""

from pathlib import Path

from logit_xl import examples
from logit_xl.cells.values import Cell
from logit_xl.files import read_data
from logit_xl.formulas.alone import evaluate_alone
from logit_xl.functions import FUNCTIONS
from logit_xl.functions.declaration import Function

PAGE = Path(__file__).resolve().parents[1] / "docs" / "functions.md"
_ROWS_SHOWN = 6
_INTRODUCTION = """\
# Functions

<!-- Written by tools/make_reference.py from the declarations in logit_xl/functions. -->

Arguments in [brackets] may be left out. In the examples, `Data` is the generated staff records of the
[tutorial](tutorial.md), with their header row. [Models, options and scenarios](syntax.md) says what to type.

In Python each function is `logit_xl.` and its name in lower case, with the same arguments. `data` is a
DataFrame, a list of rows with the header first, or what `logit_model` returned. One number comes back as a
float, several as an array, and a table as a DataFrame whose `attrs["notes"]` has the lines below it.
A refusal raises `logit_xl.LogitError`, which is a `ValueError`. The package has types for mypy and editors.
"""


def _shown(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:.0f}" if abs(cell) >= 1000 else f"{cell:.4g}"
    return str(cell).replace("|", "\\|")


def _table(rows: list[list[Cell]]) -> list[str]:
    lines = [f"| {' | '.join(map(_shown, row))} |" for row in rows]
    return [lines[0], "|---" * len(rows[0]) + "|", *lines[1:]]


def _result(function: Function, data: object) -> list[str]:
    if function.sheets_only or function.returns in ("model", "text"):
        return []
    rows = evaluate_alone(function.example, data)
    if len(rows) == len(rows[0]) == 1:
        return [f"gives {_shown(rows[0][0])}.", ""]
    if not isinstance(rows[0][0], str):
        rows = [[""] * len(rows[0]), *rows]
    rows = rows[: next((k for k, row in enumerate(rows) if k and set(row) == {""}), None)]
    more = ["", "The first rows are shown."] if len(rows) > _ROWS_SHOWN + 1 else []
    return [*_table(rows[: _ROWS_SHOWN + 1]), *more, ""]


def _section(function: Function, data: object) -> list[str]:
    names = {a.name: f"[{a.name}]" if a.optional else a.name for a in function.arguments}
    by_help: dict[str, list[str]] = {}
    for argument in function.arguments:
        by_help.setdefault(argument.help, []).append(f"`{argument.name}`")
    return [
        f"## {function.name}\n",
        f"`{function.name}({', '.join(names.values())})`\n",
        " ".join(f"{function.summary} {function.details}".split()) + "\n",
        *(f"- {', '.join(sharing)}: {text}" for text, sharing in by_help.items()),
        f"\n```text\n={function.example}\n```\n",
        *_result(function, data),
    ]


def reference_page() -> str:
    data = read_data(examples.path("staff"))
    index: list[list[Cell]] = [[f"[{f.name}](#{f.name.lower()})", f.summary] for f in FUNCTIONS.values()]
    sections = (line for function in FUNCTIONS.values() for line in _section(function, data))
    return "\n".join([_INTRODUCTION, *_table([["Function", "Gives"], *index]), "", *sections])


if __name__ == "__main__":
    PAGE.write_text(reference_page(), encoding="utf-8")
