"""What every part of the report is laid out from: the fit, its model cell, and the predictors to show."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from logit_xl.equations.parts import settable
from logit_xl.estimands.defaults import (
    compared_levels,
    default_values,
    main_variables,
    with_a_mean,
)
from logit_xl.estimands.drivers import drivers_of
from logit_xl.fitting.models import Model
from logit_xl.fitting.pooled import ImputedFit
from logit_xl.functions.models import NamedModel
from logit_xl.functions.sheet import call
from logit_xl.tables.imputed import COMPLETE_ROWS, MISSING_INFORMATION, if_imputed
from logit_xl.tables.notes import cautions
from logit_xl.tables.schema import Schema
from logit_xl.tables.schemas import ORDINAL_TESTS, SCHEMAS, with_outcome
from logit_xl.tables.vocabulary import Vocabulary, vocabulary_of
from logit_xl.terms.specification import Variable
from logit_xl.workbooks.calls import outcome_place
from logit_xl.workbooks.contents import Formula
from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.heights import width_for
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.sections.distribution import Levels, list_levels, outcome_picker
from logit_xl.workbooks.sections.page_one import PageOne, page_one_of
from logit_xl.workbooks.sections.tables import PlacedTable, probability_table, result_table, widths_of
from logit_xl.workbooks.sections.what_ifs import Suggestions
from logit_xl.workbooks.styles import AS_TYPED

_BY_LEVEL = ("PROB_TABLE", "AVG_EFFECT")
_WHEN_IMPUTED = {"LOGIT_FIT": (MISSING_INFORMATION,), "AVG_EFFECT": (MISSING_INFORMATION, *COMPLETE_ROWS)}


@dataclass(frozen=True)
class Study:
    model: NamedModel
    cell: Ref  # holds LOGIT_MODEL
    look_ups: Sheet  # takes the cells behind drop-downs, sentences and charts

    @property
    def words(self) -> Vocabulary:
        return vocabulary_of(self.model.fit)

    @property
    def value_style(self) -> str:
        """The style for any predictor's value: Text, which takes no formula, if a level needs it."""
        levels = (level for one in self.choices for level in one.column.levels or ())
        return AS_TYPED * any(re.search(r"\d|^[-+=@]", level) for level in levels) + "value"

    @cached_property
    def predictors(self) -> list[Variable]:
        """The main predictors, from the greatest down."""
        return [one.variable for one in drivers_of(self.model.fit.fitted)]

    @property
    def has_averages(self) -> bool:
        return bool(self.predictors) and not self.model.fit.options.matched

    @cached_property
    def name_width(self) -> float:
        return width_for(self.model.fit.variables, 28, 55)

    @cached_property
    def level_width(self) -> float:
        variables = self.model.fit.variables.values()
        return width_for((one.column.label(level) for one in variables for level in one.levels or ()), 14, 32)

    def widths(self, function: str, *without: str, **chosen: float) -> list[float]:
        """The widths for a function's table, with room for this model's names."""
        fit = self.model.fit
        outcomes = width_for(fit.sample.levels.labels if fit.sample.levels else (), 14, 32)
        return widths_of(
            schema_of(function, fit), *without, variable=self.name_width, outcome=outcomes, **chosen
        )

    @property
    def effect_count(self) -> int:
        return sum(max(len(compared_levels(one)) - 1, 1) for one in self.predictors)

    @cached_property
    def choices(self) -> list[Variable]:
        """Those that a what-if can set."""
        allowed = settable(self.model.fit)
        return [one for one in self.predictors if one in allowed]

    @cached_property
    def page_one(self) -> PageOne:
        return page_one_of(self.cell, self.look_ups)

    def names(self, variables: list[Variable]) -> list[str]:
        """The variables' names, in the model's order."""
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

    @property
    def spare_scenarios(self) -> int:
        return 20 + self.scenario_count // 2

    @cached_property
    def suggestions(self) -> Suggestions:
        """The values that the what-ifs offer, from a PROB_TABLE that no reader edits."""
        first = self.levels.names.cell(0) if self.levels else None
        return Suggestions(self.probabilities(self.look_ups, first), self.look_ups)

    @cached_property
    def levels(self) -> Levels | None:
        """The look-ups for an outcome with several levels."""
        fit = self.model.fit
        return list_levels(self.look_ups, self.cell, fit) if fit.sample.levels else None

    def outcome_picker(self, sheet: Sheet, columns: int) -> Ref | None:
        return outcome_picker(sheet, self.levels, columns) if self.levels else None

    def answers(self, function: str, *arguments: Any) -> bool:
        given = [self.model.label, *arguments]
        if arguments and (asked := with_a_mean(self.model.fit).asked):
            given += [*[None] * (outcome_place(function) - len(given)), asked]
        return call(function, given).message is None

    def table(
        self, sheet: Sheet, function: str, spare: int, rows: int | None = None, outcome: Ref | None = None
    ) -> PlacedTable:
        """A function's table, with spare rows for a refit. `rows` saves working it out just to measure it.

        A table of probabilities or effects is for `outcome`. Without it, each level has that many rows.
        """
        schema = SCHEMAS[function] if outcome else schema_of(function, self.model.fit)
        each = self.levels.names.rows if self.levels and function in _BY_LEVEL and not outcome else 1
        rows = each * (rows + spare) if rows else len(call(function, [self.model.label]).cells) + each * spare
        style = self.words.style
        if function == "PROB_TABLE" and sheet is not self.look_ups and each == 1:
            return probability_table(sheet, self.cell, rows, self.value_style, style, outcome)
        return result_table(
            sheet, function, self.cell, rows=rows, average=style, schema=schema, outcome=outcome
        )

    def probabilities(self, sheet: Sheet, outcome: Ref | None = None) -> PlacedTable:
        return self.table(sheet, "PROB_TABLE", self.spare_scenarios, self.scenario_count + 1, outcome)

    def range_warning(self, sheet: Sheet, inputs: dict[Variable, Ref]) -> None:
        """A line under the calculator, for a study whose range checks cannot be live."""

    def look_up(self, label: str, formula: str) -> Ref:
        """A labelled cell among the look-ups, with this array formula."""
        return self.look_ups.cells([[label, Formula(formula, array=True)]], ["flag", "value"]).cell(0, 1)


def layout_of(fit: Model) -> list[str]:
    """The options for which this model's tables are not the usual ones."""
    applies = {
        f"family={fit.options.family}": fit.sample.levels,
        "matched": fit.options.matched,
        "impute": isinstance(fit, ImputedFit),
    }
    return [option for option, is_so in applies.items() if is_so]


def schema_of(function: str, fit: Model) -> Schema:
    """The columns that a function gives for this model, when no outcome is named."""
    if function == "LOGIT_TEST" and fit.options.family == "ordinal":
        return ORDINAL_TESTS
    schema = if_imputed(fit, SCHEMAS[function], *_WHEN_IMPUTED.get(function, ()))
    return with_outcome(schema) if fit.sample.levels and function in _BY_LEVEL else schema
