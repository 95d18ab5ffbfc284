"""A slider or a drop-down for each predictor, and what the changes that they are set to would bring."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from logit_xl.app.analysis import Analysis, Call
from logit_xl.app.blocks import (
    Action,
    Block,
    Button,
    Entry,
    Figure,
    Formula,
    Group,
    Paragraph,
    Result,
    Slider,
)
from logit_xl.app.figures import figure, footer, gap_figure, gap_name
from logit_xl.app.refusals import or_refusal
from logit_xl.app.view import View
from logit_xl.cells.numbers import read_number
from logit_xl.cells.raw import cell_text
from logit_xl.estimands.defaults import compared_values, default_values, round_values
from logit_xl.tables.vocabulary import level_of
from logit_xl.terms.specification import Variable

_PREFIX, _AS_OBSERVED = "change ", "As observed"  # the start of each setting's name
_SHOWN, _STOPS = 6, 100


def _drop_down(view: View, variable: Variable) -> tuple[Block, str]:
    levels = [cell_text(value) for value in default_values(variable)]
    moves = {"up 1": "One level up", "down 1": "One level down"} if variable.column.scale else {}
    choices = {"": _AS_OBSERVED} | dict(zip(levels, levels, strict=True)) | (moves if len(levels) > 2 else {})
    pick = view.pick(variable.name, _PREFIX + variable.name, choices)
    return pick, pick.value


def _slider(view: View, variable: Variable) -> tuple[Block, str | float]:
    action = Action("set", _PREFIX + variable.name)
    typed = str(view.settings.get(action.name, "")).strip()
    number = None if "%" in typed or typed.startswith("+") else read_number(typed)
    low, middle, high = variable.quantiles(0.01, 0.5, 0.99)
    low, high = (low, high) if low < high else variable.span
    stops = round_values(low, high, _STOPS, not (variable.column.values % 1).any())
    place = int(np.abs(stops - (middle if number is None else number)).argmin())
    floor, ceiling = map(cell_text, compared_values(variable))
    words = ["up 10%", "down 10%", f"at least {floor}", f"at most {ceiling}"]
    entry = Entry(variable.name, action, typed, _AS_OBSERVED, words)
    slider = Slider(f"{variable.name}, by slider", action, stops.tolist(), place, number is not None)
    return Group("slider", [entry, slider]), typed if number is None else number


def _results(
    analysis: Analysis, asking: Callable[..., Call], tried: dict[str, str | float]
) -> Iterator[Block]:
    words = analysis.words
    if not tried:
        yield Paragraph(
            "Move a slider or pick a value. You can also type a change, such as “up 10%”.", "note"
        )
        return
    # A level may itself be called observed.
    same = ["as " * analysis.fit.variables[name].column.has_level("observed") + "observed" for name in tried]
    var, start, end = (
        (tuple(row),) if len(tried) > 1 else next(iter(row)) for row in (tried, same, tried.values())
    )
    asked = asking("PROB_DIFF", var=var, from_value=start, to_value=end)
    table = analysis.answer(asked)

    def result(text: str, row: int, shown: Callable[..., Figure], formula: Formula) -> Result:
        ends = [shown(table.column(key)[row]).text for key in ("lower", "upper")]
        detail = f"{level_of(analysis.fit)}% interval {' to '.join(ends)}" if all(ends) else "No interval"
        return Result(text, shown(table.column("estimate")[row], formula=formula), detail)

    mean, gap = partial(figure, style=words.style), partial(gap_figure, words=words)
    results = [
        result("As things are", 0, mean, asking("AVG_PROB", var=var, value=start).formula()),
        result("With the change", 1, mean, asking("AVG_PROB", var=var, value=end).formula()),
        result(gap_name(words), 2, gap, asked.formula(4, table.schema.place("estimate") + 1)),
    ]
    yield Group("results", results)
    yield from footer(table)


def changes(view: View, analysis: Analysis, asking: Callable[..., Call]) -> Iterator[Block]:
    controls, tried, rest = [], dict[str, str | float](), {"": "Choose one"}
    for place, variable in enumerate(analysis.predictors):
        name = variable.name
        if place >= _SHOWN and not view.settings.get(_PREFIX + name) and view.settings.get("also") != name:
            rest[name] = name
            continue
        is_listed = variable.is_category or variable.column.is_date
        control, value = (_drop_down if is_listed else _slider)(view, variable)
        controls.append(Group("change", [control], name))
        tried |= {name: value} if value != "" else {}
    controls += [Group("change", [view.pick("Another predictor", "also", rest)])] * (len(rest) > 1)
    answer = or_refusal(_results(analysis, asking, tried))
    if tried:
        cleared = Action("set", value={_PREFIX + name: "" for name in tried})
        answer.append(Group("row", [Button("Put everything back", cleared, "quiet")]))
    yield Group("halves", [Group("changes", controls), Group("stack", answer)])
