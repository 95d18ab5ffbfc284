"""The sheet for a model with interactions: which of them it shows, and which way round."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from logit_xl.cells.values import Cell
from logit_xl.errors import LogitError
from logit_xl.estimands.defaults import compared_values, main_variables, with_a_mean
from logit_xl.functions.subgroups import prob_subgroups
from logit_xl.scenarios.interactions import interacting_pairs
from logit_xl.terms.specification import Variable
from logit_xl.workbooks.contents import Formula
from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.heights import width_for
from logit_xl.workbooks.report.shared import SharedStudy
from logit_xl.workbooks.report.study import Study
from logit_xl.workbooks.sections.subgroups import WIDTHS, group_curves, subgroup_forest, work_out
from logit_xl.workbooks.sections.what_ifs import setting

_MOST_SHOWN = 3
_SPARE_GROUPS, _MOST_BANDS = 2, 10
_ROWS_ON_A_PAGE = 110
HOW_TO_READ = (
    "Each row takes one group, gives everyone in it first one value and then the other, and leaves all else"
    " as observed. To judge whether the groups differ, use the test: one interval may cross zero and another"
    " not, by chance alone."
)


class _Interaction(NamedTuple):
    variable: Variable
    by: str
    labels: list[Cell]  # of the groups
    comparisons: int
    doubt: float  # the smallest p for equal differences, times the number of comparisons


def _has_curve(variable: Variable) -> bool:
    return not (variable.is_category or variable.column.is_date)


def _interaction(study: Study, variable: Variable, by: str) -> _Interaction:
    outcome = with_a_mean(study.model.fit).asked or None
    table = prob_subgroups(study.model, variable.name, None, None, by, outcome)
    comparisons = len(compared_values(variable)) - 1
    size = len(table.column("p")) // comparisons
    groups = list(table.column("where")).index("")
    doubt = np.nan_to_num(table.column("p")[groups + 1 :: size], nan=1).min() * comparisons
    return _Interaction(variable, by, table.column("group")[:groups], comparisons, doubt)


def _interactions(study: Study) -> Iterator[_Interaction]:
    """Each pair that has an answer. A category makes the groups, and of two, the one with more levels."""

    def rank(variable: Variable) -> float:
        if not variable.is_category:
            return 0 if _has_curve(variable) else math.inf
        return len(compared_values(variable))

    for pair in interacting_pairs(study.model.fit):
        allowed = [one for name in pair for one in main_variables(study.model.fit) if one.name == name]
        for variable in sorted(allowed, key=rank):
            with suppress(LogitError):
                yield _interaction(study, variable, pair[pair[0] == variable.name])
                break


def subgroups(study: Study, title: str | Formula) -> Sheet | None:
    """The clearest few interactions. With none, or in a report without the rows, there is no sheet."""
    if isinstance(study, SharedStudy) or not (found := list(_interactions(study))):
        return None
    clearest = sorted(found, key=lambda one: one.doubt)[:_MOST_SHOWN]
    labels = (f"{label} [1]" for one in clearest for label in (one.by, *one.labels))
    sheet = Sheet("Subgroups", (width_for(labels, 20, 40), *WIDTHS))
    with sheet.in_document():
        _panels(study, sheet, title, found, clearest)
    sheet.one_page = sheet.row <= _ROWS_ON_A_PAGE
    return sheet


def _panels(
    study: Study, sheet: Sheet, title: str | Formula, found: list[_Interaction], clearest: list[_Interaction]
) -> None:
    fit, look_ups = study.model.fit, study.look_ups
    sheet.title("Does the effect differ between groups?", title)
    sheet.text(HOW_TO_READ, "note")
    if len(found) > len(clearest):
        chosen = (
            f"Of the model's {len(found)} interactions, these were the clearest when the report was made."
        )
        sheet.text(f"{chosen} Being picked from so many flatters their p-values.", "note")
    outcome = None
    if levels := study.levels:
        outcome = sheet.labelled("Probability of", setting(levels.usual, levels.choices), "text", 3)
    for one in (one for one in found if one in clearest):
        name, groups = one.variable.name, len(one.labels)
        is_banded = one.by in fit.variables and len(np.unique(fit.variables[one.by].column.values)) > groups
        room = _MOST_BANDS if is_banded else groups + _SPARE_GROUPS
        worked = work_out(look_ups, study.cell, (name, one.by), outcome, one.comparisons, groups)
        subgroup_forest(sheet, worked, one.comparisons, one.labels, room, study.words)
        if _has_curve(one.variable):
            offered = study.suggestions
            own = f"IF({offered.is_of(worked.var)},{offered.table.column('value')})"
            ends = [study.look_up(end, f"IFERROR({end}({own}),0)") for end in ("MIN", "MAX")]
            group_curves(sheet, worked, ends, room, study.words)
