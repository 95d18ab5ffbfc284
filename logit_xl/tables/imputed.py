"""The columns and sentences that an imputed model adds to its tables."""

from collections.abc import Iterator

import numpy as np

from logit_xl.errors import counted, listed, quoted
from logit_xl.fitting.models import Model
from logit_xl.fitting.pooled import ImputedFit
from logit_xl.tables.schema import Field, Schema

_MOSTLY = 0.6
MISSING_INFORMATION = Field("missing", "Missing information", "0%")
COMPLETE_ROWS = (
    Field("complete", "Complete rows alone"),
    Field("complete_lower", "Their lower {level}%"),
    Field("complete_upper", "Their upper {level}%"),
)


def if_imputed(fit: Model, schema: Schema, *fields: Field) -> Schema:
    """The schema, with these columns at its end for an imputed model."""
    return Schema([*schema.fields, *fields], schema.first_rows) if isinstance(fit, ImputedFit) else schema


def imputation_method(fit: ImputedFit) -> str:
    return (
        f"Blank predictors were imputed {len(fit.copies)} times by chained equations with predictive mean"
        f" matching (seed {fit.options.seed}), which assumes that the model's other columns explain why they"
        " are blank. Estimates are pooled by Rubin's rules, with Barnard-Rubin degrees of freedom."
    )


def mostly_imputed(fit: ImputedFit) -> str:
    """Sentences on a term that rests more on the imputation than on the data; empty if none does."""
    shares = fit.between_shares(np.eye(len(fit.estimates)))
    regressors = (fit.specification.regressors[j] for j in fit.regressors_of(range(len(shares))))
    terms = [(share, one.label) for share, one in zip(shares, regressors, strict=True) if one.pieces]
    share, label = max(terms)
    return bool(share > _MOSTLY) * (
        f"Most of the information on {quoted(label)} is missing, so its result rests on the imputation."
        " Compare it with that of the complete rows, and use more copies, such as impute=100."
    )


def imputation_notes(fit: Model) -> Iterator[tuple[str, str]]:
    if isinstance(fit, ImputedFit):
        each = [f"{counted(rows.sum(), 'blank')} in {quoted(name)}" for name, rows in fit.blanks.items()]
        yield "Imputed", f"{listed(each, most=30)}. A row with no outcome is still left out."
