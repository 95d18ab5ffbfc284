"""What every part of the report is laid out from: the fit, its model cell, and the predictors to show."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from logit_xl.equations.parts import settable
from logit_xl.estimands.defaults import default_values, main_variables
from logit_xl.functions.models import NamedModel
from logit_xl.functions.sheet import call
from logit_xl.scenarios.scenario import group_of
from logit_xl.tables.contrasts import Effect, effects_of
from logit_xl.tables.notes import cautions
from logit_xl.terms.specification import Variable
from logit_xl.workbooks.blocks import STYLES
from logit_xl.workbooks.contents import Formula, WhatIf
from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.styles import AS_TYPED


@dataclass(frozen=True)
class Study:
    model: NamedModel
    cell: Ref  # holds LOGIT_MODEL
    helpers: Sheet  # takes the look-ups and the charts' coordinates

    @property
    def style(self) -> str:
        return "number" if self.model.fit.is_linear else "percent"

    @property
    def measure(self) -> str:
        return "Average" if self.model.fit.is_linear else "Probability"

    @property
    def value_style(self) -> str:
        """For a cell that takes any predictor's value: Text, which takes no formula, if a level needs it."""
        levels = (level for one in self.choices for level in one.column.levels or ())
        return AS_TYPED * any(re.search(r"\d|^[-+=@]", level) for level in levels) + "value"

    @cached_property
    def effects(self) -> list[Effect]:
        fit = self.model.fit
        group = group_of(fit, None)
        return [effect for variable in main_variables(fit) for effect in effects_of(fit, variable, group)]

    @cached_property
    def strongest(self) -> list[Effect]:
        """The effects, clearest first."""

        def doubt(effect: Effect) -> tuple[float, float]:
            estimate, se, *_, p = effect.numbers or (0.0, 1.0, 1.0)
            return 1.0 if math.isnan(p) else p, -abs(estimate / se) if se > 0 else 0.0  # p may round to zero

        return sorted(self.effects, key=doubt)

    @cached_property
    def choices(self) -> list[Variable]:
        """The predictors that a what-if can set, clearest first."""
        allowed = settable(self.model.fit)
        return list(dict.fromkeys(effect.variable for effect in self.strongest if effect.variable in allowed))

    def names(self, variables: list[Variable]) -> list[str]:
        """In the model's order."""
        return [name for name, one in self.model.fit.variables.items() if one in variables]

    @property
    def cautions(self) -> list[str]:
        return list(cautions(self.model.fit))

    def values(self, variable: Variable) -> list[str | float]:
        """The levels or round values at which a predictor is shown."""
        return default_values(variable)

    @cached_property
    def scenario_count(self) -> int:
        return sum(len(self.values(variable)) for variable in main_variables(self.model.fit))

    def answers(self, function: str, *arguments: Any) -> bool:
        return call(function, [self.model.label, *arguments]).message is None

    def table(self, sheet: Sheet, function: str, spare: int, rows: int | None = None) -> Ref:
        """A function's table, with spare rows for a refit. `rows` saves working it out just to measure it."""
        rows = rows or len(call(function, [self.model.label]).cells)
        styles = [self.style if style == "percent" else style for style in STYLES[function]]
        content = WhatIf("PROB_TABLE", self.cell) if function == "PROB_TABLE" else f"{function}({self.cell})"
        if function == "PROB_TABLE":
            styles[1] = self.value_style
        return sheet.table(content, rows + spare, styles)

    def suggested(self, spare: int) -> Ref:
        """A PROB_TABLE that no reader edits, from which the what-ifs take their values."""
        rows = self.scenario_count + 1 + spare
        return self.helpers.table(f"PROB_TABLE({self.cell})", rows, STYLES["PROB_TABLE"])

    def range_warning(self, sheet: Sheet, inputs: dict[Variable, Ref]) -> None:
        """A line under the calculator, for a study whose range checks cannot be live."""

    def helper(self, label: str, formula: str) -> Ref:
        return self.helpers.cells([[label, Formula(formula, array=True)]], ["flag", "value"]).cell(0, 1)

    def place_of(self, wanted: Ref | str, column: Ref) -> Ref:
        """Where `wanted` first stands in a column, or 0. MATCH alone would take ? and * as wild."""
        return self.helper("Place", f"IFERROR(MATCH(TRUE,{column}={wanted},0),0)")


def is_measured(variable: Variable) -> bool:
    return variable.levels is None and not variable.two_valued


def step_of(variable: Variable) -> tuple[float, str]:
    """A round change of about one SD, with its wording: an effect per dollar would read as zero."""
    values = variable.column.values
    middle = float(np.ptp(variable.quantiles(0.05, 0.95))) / 2  # a few outliers can make most of an SD
    most = 1.5 * (min(float(values.std()), middle or math.inf) or 1)
    step = 10.0 ** math.floor(math.log10(most))
    step *= 5 if 5 * step <= most else 1
    step = step if (values % 1).any() else max(step, 1)
    amount = f"{step:,.0f}" if step >= 1 else f"{step:g}"
    if variable.column.is_date:
        return step, "per day" if step == 1 else f"per {amount} days"
    return step, "per unit" if step == 1 else f"per {amount}"
