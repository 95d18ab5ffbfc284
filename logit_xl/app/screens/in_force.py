"""The model and options that the controls show: with the suggestions taken, or with no fit as typed."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from logit_xl.app.model_edits import PREDICTOR, UNUSED
from logit_xl.app.profiles import Profile, profile_of
from logit_xl.app.shelf import Loaded
from logit_xl.app.typed_model import TypedModel, read_typed
from logit_xl.app.typed_options import TypedOptions
from logit_xl.app.view import View
from logit_xl.cells.strays import AS_MISSING
from logit_xl.cells.table import Table
from logit_xl.errors import LogitError
from logit_xl.fitting.models import Fit
from logit_xl.language.option_text import split_options
from logit_xl.questions.settling import Assumption


@dataclass(frozen=True)
class InForce:
    loaded: Loaded
    model: TypedModel | None  # none until there is an outcome
    options: TypedOptions
    fit: Fit | None
    assumed_missing: set[str]  # the columns in which a suggestion made values missing

    @property
    def table(self) -> Table:
        return self.loaded.table

    @cached_property
    def _roles(self) -> dict[str | None, str]:
        return self.options.roles

    def is_outcome(self, name: str) -> bool:
        return bool(self.model and name in self.model.outcome_columns)

    def role(self, name: str) -> str:
        is_used = name in self.fit.formula.predictors if self.fit else self.model and self.model.uses(name)
        return self._roles.get(name) or (PREDICTOR if is_used else UNUSED)

    def profile(self, name: str, is_ordered: bool = True) -> Profile:
        codes = [*self.options.values("missing"), *self.options.codes(name)]
        return profile_of(self.loaded, name, codes, self.options.values("levels", name) * is_ordered)


def in_force(view: View) -> InForce:
    """It is refused if the text cannot be read, since no control could then show or change it."""
    loaded, text, options, fit = view.loaded, view.study.model, view.study.options, None
    assumed: list[Assumption] = []
    with suppress(LogitError):  # the answer beside the screen gives the reason
        analysis = view.analysis
        text, options, fit = analysis.settled.model or text, analysis.settled.options, analysis.fit
        assumed += analysis.settled.assumptions
    split_options(options)
    missing = {
        name for one in assumed if one.taken.meaning == AS_MISSING for name in (*one.taken.columns, *one.more)
    }
    model = read_typed(text, loaded.table) if text else None
    return InForce(loaded, model, TypedOptions(loaded.table, options), fit, missing)
