"""All that was done to the data, and the cautions that a reader of the results needs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from logit_xl.cells.table import Table
from logit_xl.errors import counted, listed, quoted
from logit_xl.estimands.coefficients import inference_of
from logit_xl.estimands.losses import uneven_loss
from logit_xl.estimands.outcomes import outcome_of
from logit_xl.fitting.correlated import CorrelatedFit
from logit_xl.fitting.estimate import separation_remedy
from logit_xl.fitting.models import Fit, Model, once_for_all_levels
from logit_xl.fitting.pooled import ImputedFit, copies_of
from logit_xl.scenarios.collinearity import nearly_fixed
from logit_xl.tables.caveats import going_together, unequal_odds
from logit_xl.tables.helper_notes import helper_notes
from logit_xl.tables.imputed import imputation_notes, mostly_imputed
from logit_xl.tables.methods import averaging_method, error_method, event_line, rows_line
from logit_xl.tables.orders import order_notes
from logit_xl.tables.schema import ResultTable
from logit_xl.tables.schemas import NOTES, Topic, by_topic
from logit_xl.tables.vocabulary import vocabulary_of
from logit_xl.terms.left_out import LeftOut, Reason
from logit_xl.terms.specification import Variable
from logit_xl.terms.suspicions import outcome_suspicions, scale_suspicions, suspicions, unmatched_codes

_FEWEST_DEGREES_OF_FREEDOM = 10
_MOST_MISSING = 0.1
_AT_OWN_OUTCOME = "hold those rows at their own outcome"
_IMPUTE = " To keep the rows that lack only predictors, add the option impute=20."
_ROWS_NAMED = 10
_UNEQUAL_ODDS = (
    "Some predictors move one end of the scale more than the other, which this model cannot show. The option"
    " family=multinomial can."
)


def columns_read(fit: Model) -> list[str]:
    """The outcome, the predictors, and the columns that the options name."""
    outcome = fit.formula.outcome_columns if isinstance(fit, Fit) else []
    return list(dict.fromkeys([*outcome, *fit.variables, *fit.options.columns_read]))


class Caution(NamedTuple):
    text: str
    shared: str  # for readers who may not see the rows: it names columns, and no level, value or count
    brief: str = ""  # for a first page, where the text has a remedy or a term of art


@once_for_all_levels
def caution_records(fit: Model) -> tuple[Caution, ...]:
    return tuple(_cautions(fit))


def cautions(fit: Model) -> tuple[str, ...]:
    return tuple(caution.text for caution in caution_records(fit))


def _for_anyone(text: str) -> Caution:
    return Caution(text, text)


def _columns_in(fit: Model, regressors: Sequence[int]) -> str:
    pieces = (piece for j in regressors for piece in fit.specification.regressors[j].pieces)
    return listed(map(quoted, dict.fromkeys(piece.variable for piece in pieces)))


def _reading_cautions(fit: Fit) -> Iterator[Caution]:
    for text in unmatched_codes(fit.sample, fit.options, columns_read(fit)):
        yield Caution(text, "The options name a level or a code that no cell holds. It may be misspelt.")
    if outcome := fit.sample.condition:
        for text in outcome_suspicions(outcome, fit.sample):
            yield Caution(text, "The outcome may count a code for missing as a real answer.")
        for text in scale_suspicions(outcome, fit.sample):
            yield Caution(text, "The outcome leaves out some levels of a scale, or counts them as no.")
    for name, variable in fit.variables.items():
        for text in suspicions(variable):
            yield Caution(text, f"Column {quoted(name)} may hold codes that were taken at face value.")


def _missing_caution(fit: Model) -> Iterator[Caution]:
    sample, counts = fit.sample, fit.options.counts
    unit, used = ("case", sample.cases) if counts else ("row", sample.rows_used)
    sizes = sample.column(counts).values if counts else None  # a blank one is taken as typical
    gaps = {
        gap: len(gap.rows)
        if sizes is None
        else np.nan_to_num(sizes[gap.rows], nan=used / sample.rows_used).sum()
        for gap in sample.left_out
        if gap.reason in (Reason.MISSING, Reason.NO_OUTCOME)
    }
    missing = sum(gaps.values())
    if (share := missing / (missing + used)) > _MOST_MISSING:
        reason = max(gaps, key=gaps.__getitem__)
        can_fill = isinstance(fit, Fit) and fit.options.allows_imputation
        fillable = sum(size for gap, size in gaps.items() if gap.subject in fit.variables)
        remedy = _IMPUTE * bool(can_fill and fillable > _MOST_MISSING * missing)
        yield Caution(
            f"Missing values left out {share:.0%} of the {unit}s."
            f" In {counted(len(reason.rows), 'row')}, {reason}.{remedy}",
            f"Missing values left out more than {_MOST_MISSING:.0%} of the {unit}s.",
            f"Missing values left out {share:.0%} of the {unit}s, which may differ from the rest.",
        )


def _few_cases_caution(fit: Fit) -> Iterator[Caution]:
    sizes = outcome_of(fit).sizes(fit.sample, fit.sample.counts)
    terms = len(fit.specification.regressors) - len({0, *fit.redundant})
    cases, which = sizes.min(), "of the rarest level" if fit.sample.levels else "of the rarer outcome"
    if fit.options.family == "ordinal":
        cases, which = sizes.sum() - sizes.max(), "outside the commonest level"
    if cases < inference_of(fit).events_per_term * terms:
        end = f"{which} for {counted(terms, 'term')}: the estimates may be unstable."
        few = f"Only {counted(cases, 'case')}"
        rough = f"{few} {which} for so many comparisons: treat these figures as rough."
        yield Caution(f"{few} {end}", f"There are few cases {end}", rough)


def _cautions(fit: Model) -> Iterator[Caution]:
    sample, options = fit.sample, fit.options
    if fit.separation:
        held = "give those rows no chance of a level that they never have" if sample.levels else ""
        result = f"The terms concerned are not estimable, and averages {held or _AT_OWN_OUTCOME}."
        names = _columns_in(fit, fit.regressors_of(fit.not_estimable))
        yield Caution(
            f"{fit.separation} {result} {separation_remedy(options)}",
            f"Some values of {names} separate the outcomes. {result}",
            f"{fit.separation.removeprefix('Separation: ')} The model can give no estimate there.",
        )
    if dropped := [j for j in fit.redundant if j]:  # a matched model has no intercept to drop
        labels = listed((quoted(fit.specification.regressors[j].label) for j in dropped), most=4)
        within = " within sets" * bool(options.matched)
        start = f"Dropped as redundant (constant{within}, or fixed by the other terms)"
        yield Caution(f"{start}: {labels}.", f"{start}: some terms in {_columns_in(fit, dropped)}.")
    yield from _missing_caution(fit)
    if not isinstance(fit, Fit):
        return
    if loss := uneven_loss(fit):
        effect = "so its probabilities may be too low."
        text = (
            f"Missing values left out {loss.share:.0%} of the cases with {loss.outcome}, against"
            f" {loss.others:.0%} of the rest, {effect}"
        )
        yield Caution(
            text + _IMPUTE * (options.allows_imputation and not options.impute),
            f"Missing values left out more of one outcome's cases than of the rest, {effect}",
            text,
        )
    yield from _reading_cautions(fit)
    if fit.on_boundary:
        yield _for_anyone(
            "The fit lies on the boundary: some fitted risk is exactly 0 or 1, so SEs and intervals are not"
            " valid and are withheld. For intervals, use the logit link with PROB_DIFF."
        )
    if options.family == "poisson" and (wrong := fit.scale.excludes(fit.fitted_means)).any():
        rows = counted(len(np.unique(sample.rows[wrong])), "row")
        yield Caution(
            f"The fitted risk is above 1 for {rows}, which is not a probability.",
            "Some fitted risks are above 1, which is not a probability.",
        )
    if (covariance := fit.covariance) and covariance.overdispersion > 1:
        yield _for_anyone(
            f"The rows vary {covariance.overdispersion:,.1f} times as much as independent trials would,"
            " and the SEs allow for that. A missing term may be the cause."
        )
    if columns := {frozenset(column.names): column for column in nearly_fixed(fit)}:
        first, *others = columns.values()
        more = f", and so do {counted(len(others), 'other set')} of predictors" if others[1:] else ""
        together = listed(map(going_together, [first] if more else columns.values())) + more
        text = (
            f"{together}. A what-if that moves one alone describes people unlike any in the data. Set them"
            " together, or leave one out."
        )
        yield Caution(text, text, f"{together}. Their separate links are uncertain.")
    if any(isinstance(copy, CorrelatedFit) and copy.held_at_zero for copy in copies_of(fit)):
        yield _for_anyone(
            "The correlation within clusters came out below zero, which would let the largest cluster "
            "dominate. It is taken as zero, so the estimates are those without the option correlation."
        )
    if isinstance(fit, ImputedFit) and (doubt := mostly_imputed(fit)):
        yield _for_anyone(doubt)
    if failure := unequal_odds(fit):
        yield Caution(failure, failure, _UNEQUAL_ODDS)
    yield from _few_cases_caution(fit)
    if (options.is_survey or options.cluster) and fit.degrees_of_freedom < _FEWEST_DEGREES_OF_FREEDOM:
        end = "of freedom, so the SEs are themselves uncertain."
        yield Caution(
            f"The design has only {counted(fit.degrees_of_freedom, 'degree')} {end}",
            f"The design has few degrees {end}",
        )


def _left_out_note(table: Table, group: LeftOut) -> str:
    rows = group.rows
    numbers = table.row_numbers(rows[:_ROWS_NAMED]).tolist()
    if len(rows) > _ROWS_NAMED:
        numbers.append(f"{len(rows) - _ROWS_NAMED:,} more")
    word = "Row" if len(rows) == 1 else "Rows"
    return f"{counted(len(rows), 'row')}: {group}. {word} {listed(numbers, most=len(numbers))}."


def _data_notes(fit: Model) -> Iterator[tuple[str, str]]:
    sample, table = fit.sample, fit.sample.table
    yield from (("Left out", _left_out_note(table, group)) for group in sample.left_out)
    yield from imputation_notes(fit)
    yield from (("Range", note) for note in table.notes)
    yield from (("Columns", note) for note in fit.notes)
    for name in columns_read(fit):
        column = fit.variables[name].column if name in fit.variables else sample.column(name)
        yield from (("Conversion", f"Column {quoted(name)}: {note}") for note in column.notes)
    if sample.levels and sample.levels.empty:
        empty = listed(map(quoted, sample.levels.empty), last="or")
        yield "Empty level", f"No row used has {empty} as its outcome, so the model gives it no probability."
    yield from order_notes(fit, columns_read(fit))
    yield from (("Helper column", note) for note in helper_notes(fit))


def model_notes(fit: Model, about_rows: str) -> list[tuple[str, str]]:
    """The notes that come first: the model, its event and its rows."""
    formula = fit.formula if isinstance(fit, Fit) else "Published coefficients"
    model = f"{formula} ({vocabulary_of(fit).name} regression)"
    return [(Topic.MODEL.value, model), (Topic.EVENT.value, event_line(fit)), ("Rows", about_rows)]


def reference_note(variable: Variable) -> tuple[str, str]:
    level = quoted(variable.column.label(variable.reference))
    return "Reference level", f"The levels of {quoted(variable.name)} are compared with {level}."


def notes_table(fit: Model) -> ResultTable:
    rows = model_notes(fit, rows_line(fit))
    rows += [(Topic.CAUTION.value, caution) for caution in cautions(fit)]
    rows += [reference_note(variable) for variable in fit.variables.values() if variable.levels is not None]
    if fit.has_rows:
        rows += _data_notes(fit)
    rows.append(("Standard errors", error_method(fit)))
    if fit.covariance:
        rows.append(("Averages", averaging_method(fit)))
    return by_topic(NOTES, rows)
