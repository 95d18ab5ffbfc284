"""The columns and sentences that an imputed model adds to its tables."""

from collections.abc import Iterator

import numpy as np

from logit_xl.errors import counted, listed, quoted
from logit_xl.fitting.models import Model
from logit_xl.fitting.pooled import ImputedFit
from logit_xl.tables.schema import Field, Schema

MISSING_INFORMATION = Field("missing", "Missing information", "0%")
COMPLETE_ROWS = (
    Field("complete", "Complete rows alone"),
    Field("complete_lower", "Their lower {level}%"),
    Field("complete_upper", "Their upper {level}%"),
)


def if_imputed(fit: Model, schema: Schema, *fields: Field) -> Schema:
    """The schema, with these columns at its end for an imputed model."""
    return Schema([*schema.fields, *fields], schema.first_rows) if isinstance(fit, ImputedFit) else schema


def imputed_rows(fit: ImputedFit) -> int:
    return int(np.any(list(fit.blanks.values()), axis=0).sum())


def imputation_method(fit: ImputedFit) -> str:
    return (
        f"Blank predictors were imputed {len(fit.copies)} times by chained equations with predictive mean"
        f" matching (seed {fit.options.seed}), which assumes that the model's other columns explain why they"
        " are blank. Estimates are pooled by Rubin's rules, with Barnard-Rubin degrees of freedom."
    )


def imputation_notes(fit: Model) -> Iterator[tuple[str, str]]:
    if isinstance(fit, ImputedFit):
        each = [f"{counted(rows.sum(), 'blank')} in {quoted(name)}" for name, rows in fit.blanks.items()]
        yield "Imputed", f"{listed(each, most=30)}. A row with no outcome is still left out."
