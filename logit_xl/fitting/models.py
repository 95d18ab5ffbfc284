"""The kinds of model, as frozen records. They are all that later stages see."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import Concatenate, ParamSpec, Self, TypeVar

import numpy as np

from logit_xl.arrays import Floats, Integers
from logit_xl.cells.columns import Column
from logit_xl.errors import LogitError
from logit_xl.fitting.answers import Answers
from logit_xl.fitting.covariance import Covariance
from logit_xl.fitting.divergence import Divergence
from logit_xl.fitting.family import Family, regressor_of
from logit_xl.fitting.likelihood import Likelihood
from logit_xl.fitting.links import Link
from logit_xl.fitting.newton import Solution
from logit_xl.fitting.scales import Scale
from logit_xl.language.model import ModelFormula
from logit_xl.language.options import Options
from logit_xl.terms.outcome_levels import Asked
from logit_xl.terms.sample import Sample
from logit_xl.terms.specification import ModelFrame, Specification, Variable


@dataclass(frozen=True, eq=False, kw_only=True)
class Model:
    """Coefficients, and the rows that averages are taken over. That is enough for a what-if."""

    options: Options
    family: Family
    frame: ModelFrame
    estimates: Floats  # as reported; zero for a regressor that was dropped
    coefficients: Floats  # as used for probabilities; they differ only in Firth's intercept
    covariance: Covariance | None = None
    redundant: tuple[int, ...] = ()  # regressors
    not_estimable: tuple[int, ...] = ()  # parameters
    null_direction: Floats | None = None  # of redundant terms; an estimable design row is orthogonal to it
    divergence: Divergence | None = None  # under separation
    notes: tuple[str, ...] = ()
    asked: str = ""  # of an outcome's several levels, those whose probability it gives, in words
    answers: Answers = field(default_factory=Answers)  # written only by `once_per_model`

    @property
    def specification(self) -> Specification:
        return self.frame.specification

    @property
    def sample(self) -> Sample:
        return self.frame.sample

    @property
    def variables(self) -> Mapping[str, Variable]:
        return self.frame.variables

    @property
    def has_rows(self) -> bool:
        """Whether there are rows. If not, the sample is one person, known only by what a scenario says."""
        return bool(self.sample.table.columns)

    @property
    def link(self) -> Link:
        return self.family.link

    @property
    def scale(self) -> Scale:
        return self.family.scale

    @property
    def degrees_of_freedom(self) -> float:
        return self.covariance.degrees_of_freedom if self.covariance else np.inf

    @cached_property
    def places(self) -> Integers:
        """For each linear predictor and regressor, its parameter."""
        return self.family.places(len(self.specification.regressors))

    def parameters_of(self, regressors: Iterable[int]) -> list[int]:
        return np.unique(self.places[:, list(regressors)]).tolist()

    def regressors_of(self, parameters: Iterable[int]) -> list[int]:
        return regressor_of(self.places)[list(parameters)].tolist()

    @property
    def rank(self) -> int:
        """How many parameters are free."""
        return len(self.estimates) - len(self.parameters_of(self.redundant))

    @property
    def intercepts(self) -> int:
        """How many parameters it would have with no predictors."""
        return 0 if self.options.matched else len(self.places)

    def as_observed(self, column: Column) -> Column:
        """A column of the sample's rows, without any values that were imputed."""
        return column

    def asking(self, asked: Asked) -> Self:
        """The same model, giving the probability of these levels of its outcome."""
        return replace(self, family=replace(self.family, asked=asked.levels), asked=asked.label)

    @property
    def fitted(self) -> "Fit":
        """The same model, for work that needs its likelihood or its outcomes."""
        if not isinstance(self, Fit):
            raise LogitError(
                "This needs a model fitted to data. A model from LOGIT_COEFS has only its coefficients."
            )
        return self

    @property
    def separation(self) -> str:
        """A sentence that names the columns and levels that separate; empty when none does."""
        return str(self.divergence.cause) if self.divergence else ""

    @property
    def nbytes(self) -> int:
        """Roughly the memory that it takes, with its answers and without the table, which models share."""
        copies = len(self.variables) + 12  # and the rows, outcome, weights, means and the like
        return 8 * copies * len(self.sample) + self.answers.nbytes

    def _parts(self) -> Iterator[object]:
        """What an answer may point to, and is counted already."""
        yield from (self, self.sample, self.specification, *vars(self).values(), *vars(self.sample).values())
        for variable in self.variables.values():
            yield from (variable, variable.column, variable.column.values)


@dataclass(frozen=True, eq=False, kw_only=True)
class PublishedModel(Model):
    """A model typed in from a table of coefficients, which has no covariance."""

    errors: Floats  # NaN where none was given


@dataclass(frozen=True, eq=False, kw_only=True)
class Fit(Model):
    """A model estimated here, from its own sample."""

    formula: ModelFormula
    likelihood: Likelihood  # of the rows that are not separated
    solution: Solution
    rows: slice | Integers  # those rows, in the sample
    log_likelihood: float
    on_boundary: bool = False

    @cached_property
    def fitted_means(self) -> Floats:
        """μ for each sample row. A separated row has its limiting value, which is its own outcome."""
        means = self.family.observed(self.sample.outcome).copy()
        eta = self.likelihood.predictors(self.solution.coefficients)
        means[self.rows] = self.family.mean(eta + (self.coefficients[0] - self.estimates[0]))[0]
        return means

    @property
    def nbytes(self) -> int:
        deviations = self.covariance.deviations if self.covariance else None
        held = self.likelihood.design.held_cells + (0 if deviations is None else deviations.size)
        return super().nbytes + 8 * held


class FirthFit(Fit):
    """A fit by Firth's penalised likelihood, whose profile gives its tests and limits."""


Kind = TypeVar("Kind", bound=Model)
Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


def once_per_model(
    work_out: Callable[Concatenate[Kind, Arguments], Answer], for_any_outcome: bool = False
) -> Callable[Concatenate[Kind, Arguments], Answer]:
    """Keeps a function's answers with their model, within the cache's bound. Its arguments must hash."""

    @wraps(work_out)
    def answer(model: Kind, /, *given: Arguments.args, **named: Arguments.kwargs) -> Answer:
        question: Hashable = (work_out, for_any_outcome or model.family.asked, given, tuple(named.items()))
        return model.answers.get(question, lambda: work_out(model, *given, **named), model._parts())

    return answer


def once_for_all_levels(
    work_out: Callable[Concatenate[Kind, Arguments], Answer],
) -> Callable[Concatenate[Kind, Arguments], Answer]:
    """`once_per_model`, for an answer that is the same whichever levels of the outcome are asked for."""
    return once_per_model(work_out, for_any_outcome=True)
