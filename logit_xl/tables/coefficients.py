"""The table of coefficients."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.errors import listed, quoted
from logit_xl.estimands.coefficients import coefficients_of, inference_of, standard_errors, standardized
from logit_xl.estimands.intervals import Estimate
from logit_xl.fitting.evidence import usual_evidence
from logit_xl.fitting.levels import Multinomial, Ordinal
from logit_xl.fitting.models import Model, once_per_model
from logit_xl.tables.caveats import evidence_note
from logit_xl.tables.imputed import MISSING_INFORMATION, if_imputed
from logit_xl.tables.methods import event_line, rows_line
from logit_xl.tables.notes import cautions
from logit_xl.tables.schema import BLANK, Line, ResultTable, Schema, caution_line
from logit_xl.tables.schemas import COEFFICIENTS
from logit_xl.tables.vocabulary import level_of, vocabulary_of


def term_labels(fit: Model) -> list[str]:
    """Each parameter's label. An ordinal model's cut-points come last."""
    labels = [regressor.label for regressor in fit.specification.regressors]
    if fit.sample.levels is None:
        return labels
    family, levels = fit.family, fit.sample.levels.labels
    if isinstance(family, Multinomial):
        return [f"{levels[level]}: {label}" for level in family.others for label in labels]
    return [*labels[1:], *(f"Cut-point: {low} | {high}" for low, high in pairwise(levels))]


def _as_reported(fit: Model) -> Floats:
    """The estimates, with cut-points as Stata and R give them: the negatives of the intercepts."""
    estimates = fit.estimates.copy()
    if isinstance(fit.family, Ordinal):
        estimates[fit.parameters_of([0])] *= -1
    return estimates


def shown_estimates(fit: Model) -> list[Any]:
    words = dict.fromkeys(fit.parameters_of(fit.redundant), "redundant")
    words |= dict.fromkeys(fit.not_estimable, "not estimable")
    return [words.get(j, estimate) for j, estimate in enumerate(_as_reported(fit).tolist())]


def _evidence_lines(fit: Model, coefficients: list[Estimate]) -> Iterator[Line]:
    """A line for each reason why some coefficients' intervals are not the usual ones."""
    terms: dict[Line, list[str]] = {}
    for label, found in zip(term_labels(fit), coefficients, strict=True):
        if note := evidence_note(fit, found.test.evidence):
            is_same = found.test.p == usual_evidence(fit).p(found.test.ratio)
            line = Line(note if is_same else f"p-value and {note}", bool(found.test.evidence.shortfall))
            terms.setdefault(line, []).append(quoted(label))
    for line, labels in terms.items():
        yield Line(f"For {listed(labels, most=5)}, {line.text}.", line.is_caution)


def coefficients_under(schema: Schema, fit: Model, about_rows: str, cautions: Iterable[str]) -> ResultTable:
    """The coefficients in these columns, above a line about the rows and these cautions."""
    regressors, found, words = fit.specification.regressors, coefficients_of(fit), vocabulary_of(fit)
    errors, effects = standard_errors(fit), np.transpose([(one.value, *one.limits) for one in found])
    effects = np.vstack([np.exp(effects) if words.is_ratio else effects, standardized(fit)])
    # A spline's coefficients mean nothing one by one.
    splines = [j for j, r in enumerate(regressors) if any(piece.of_spline for piece in r.pieces)]
    effects[:, [*fit.parameters_of([0, *splines, *fit.redundant]), *fit.not_estimable]] = BLANK
    test, power = ("Wald chi-square", 2) if np.isinf(fit.degrees_of_freedom) else ("t", 1)
    columns: dict[str, Any] = {
        "term": term_labels(fit),
        "estimate": shown_estimates(fit),
        "se": errors,
        "statistic": (_as_reported(fit) / errors) ** power,
        "p": [one.test.p for one in found],
        "missing": np.where(np.isnan(errors), BLANK, [one.test.evidence.missing for one in found]),
        **dict(zip(("effect", "lower", "upper", "standardized"), effects, strict=True)),
    }
    if not fit.intercepts:
        columns = {key: column[1:] for key, column in columns.items()}
    warnings = [*map(caution_line, cautions), *_evidence_lines(fit, found)]
    if not inference_of(fit).has_wald_tests:
        warnings.append(
            Line("Under method=firth, p and the limits are from the likelihood ratio, not from the SE.")
        )
    schema = if_imputed(fit, schema, MISSING_INFORMATION).worded(
        test=test, effect=words.effect, level=level_of(fit)
    )
    return schema.of_columns(columns, [event_line(fit), about_rows, *warnings])


@once_per_model
def coefficient_table(fit: Model) -> ResultTable:
    return coefficients_under(COEFFICIENTS, fit, rows_line(fit), cautions(fit))
