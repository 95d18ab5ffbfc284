"""The fits to several imputed copies of the rows, as one model, by Rubin's rules."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from logit_xl.arrays import Floats, Integers, Mask
from logit_xl.cells.columns import Column
from logit_xl.errors import LogitError
from logit_xl.fitting.answers import Answers
from logit_xl.fitting.models import Fit, Model
from logit_xl.terms.outcome_levels import Asked

_FEW_IMPUTED = 0.02


@dataclass(frozen=True, eq=False, kw_only=True)
class ImputedFit(Fit):
    """Pooled coefficients, whose covariance root ends with a column for each copy's part of the spread.

    Its rows and likelihood are one copy's, and serve only for levels, ranges and the like.
    """

    copies: tuple[Fit, ...]
    blanks: Mapping[str, Mask]  # the sample's rows that were imputed, in each column that had any

    def asking(self, asked: Asked) -> Self:
        return replace(super().asking(asked), copies=tuple(copy.asking(asked) for copy in self.copies))

    def as_observed(self, column: Column) -> Column:
        blank = self.blanks.get(column.name, False)
        return replace(column, values=np.where(blank, np.nan, column.values))

    def imputed_without(self, names: Iterable[str], rows: slice | Integers = slice(None)) -> str | None:
        """One of these columns that the imputation did not see, if more than a few of the rows are imputed.

        Such rows were given values like everyone's, which would blur groups that the column makes.
        """
        seen = {*self.variables, *self.formula.outcome_columns, *self.options.named_columns.values()}
        unseen = next((name for name in names if name not in seen), None)
        return unseen if unseen and self.is_imputed[rows].mean() > _FEW_IMPUTED else None

    @cached_property
    def is_imputed(self) -> Mask:
        """The sample's rows that had any blank."""
        return np.max(list(self.blanks.values()), axis=0)

    @cached_property
    def fitted_means(self) -> Floats:
        return np.mean([copy.fitted_means for copy in self.copies], axis=0)

    @property
    def nbytes(self) -> int:
        return self.answers.nbytes + sum(copy.nbytes for copy in self.copies)

    def between_shares(self, gradients: Floats) -> Floats:
        """For each combination of the coefficients, the share of its variance that lies between copies."""
        assert self.covariance is not None
        roots = gradients @ self.covariance.root
        roots /= np.abs(roots).max(axis=1, keepdims=True) + 1e-300  # a tiny one's square would underflow
        return (roots[:, -len(self.copies) :] ** 2).sum(axis=1) / ((roots**2).sum(axis=1) + 1e-300)


def copies_of(fit: Model) -> Sequence[Model]:
    """The fits to an imputed model's copies, or any other model alone."""
    return fit.copies if isinstance(fit, ImputedFit) else [fit]


def between(estimates: Floats) -> Floats:
    """D with a column for each copy, such that D D' is (1 + 1/m) times the covariance of their estimates."""
    copies = len(estimates)
    return (estimates - estimates.mean(axis=0)).T * np.sqrt((1 + 1 / copies) / (copies - 1))


def barnard_rubin(share: float, copies: int, complete: float) -> float:
    """The degrees of freedom, given the share of the variance between copies, and those of complete data."""
    observed = (complete + 1) / (complete + 3) * complete * (1 - share)
    return 1 / (share**2 / (copies - 1) + 1 / max(observed, 1e-3))


def pooled(copies: Sequence[Fit], blanks: Mapping[str, Mask]) -> ImputedFit:
    """One model from these, which share a specification."""
    model = max(copies, key=lambda copy: len(copy.redundant) + len(copy.not_estimable))
    covariances = [copy.covariance for copy in copies if copy.covariance]
    if model.covariance is None or len(covariances) < len(copies):
        raise LogitError("Some imputed copy's fit lies on the boundary, so it has no SE. Use the logit link.")
    if any(c.redundant != model.redundant or set(c.not_estimable) - set(model.not_estimable) for c in copies):
        raise LogitError(
            "The imputed copies differ in which terms they can estimate, since some group has very few rows "
            "or events. Pool rare levels, or use fewer terms."
        )
    estimates = np.array([copy.estimates for copy in copies])
    roots = np.hstack([one.root for one in covariances]) / np.sqrt(len(copies))
    within = np.transpose(np.linalg.qr(roots.T, mode="r"))  # as square as one copy's, with the same R R'
    covariance = replace(
        model.covariance,
        root=np.hstack([within, between(estimates)]),
        degrees_of_freedom=min(model.degrees_of_freedom, model.sample.cases - model.rank),
    )
    changed: dict[str, Any] = {
        "estimates": estimates.mean(axis=0), "coefficients": estimates.mean(axis=0),
        "covariance": covariance, "log_likelihood": np.nan, "answers": Answers(),
    }  # fmt: skip
    kept = {field.name: getattr(model, field.name) for field in fields(Fit)}
    return ImputedFit(**kept | changed, copies=tuple(copies), blanks=blanks)
