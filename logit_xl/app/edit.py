"""One click or entry, on its way to changing the study."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from logit_xl.app.shelf import Shelf
from logit_xl.app.study import Study
from logit_xl.app.typed_model import TypedModel, read_typed
from logit_xl.app.typed_options import TypedOptions
from logit_xl.cells.table import Table
from logit_xl.choices import Choice
from logit_xl.language.option_text import edited, option_name, options_text, split_options
from logit_xl.language.options import ABOUT_OUTCOME


@dataclass(frozen=True)
class Edit:
    study: Study
    shelf: Shelf
    about: str
    value: Any  # from the control's action
    entered: Any  # by the user
    remarks: list[str]  # takes anything that the user must be told

    @cached_property
    def table(self) -> Table:
        assert self.study.data
        return self.shelf.loaded(self.study.data).table

    @cached_property
    def model(self) -> TypedModel:
        return read_typed(self.study.model, self.table)

    @cached_property
    def options(self) -> TypedOptions:
        return TypedOptions(self.table, self.study.options)

    def keeping(self, *columns: str, design: bool = False, file_orders: bool = False) -> "Edit":
        """The edit, once what was assumed about these columns, or the design, is typed into the options.

        The controls showed it, but a column that the model names, or lacks, gets no suggestions.
        """

        def is_kept(typed: str) -> bool:
            if not (column := self.options.column_of(typed)):
                return design and option_name(typed) not in ABOUT_OUTCOME
            is_from_file = option_name(typed) == "levels" and self.table.raw(column).declared_levels
            return column in columns and (file_orders or not is_from_file)

        assumed = split_options(self.study.assumed)
        kept = [pair for pair in assumed if is_kept(pair[0])]
        options = edited(Choice(options=options_text(kept)), None, self.study.options)[1]
        rest = options_text(pair for pair in assumed if pair not in kept)
        return replace(self, study=replace(self.study, options=options, assumed=rest))

    def giving(self, model: TypedModel | None = None, options: TypedOptions | None = None) -> Study:
        study = replace(self.study, model=str(model)) if model else self.study
        return replace(study, options=str(options)) if options else study
