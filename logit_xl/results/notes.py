"""All that was done to the data, and the cautions that a reader of the results needs."""

from collections.abc import Iterator

import numpy as np

from logit_xl.arrays import Integers
from logit_xl.cells.table import Table
from logit_xl.errors import counted, listed, quoted
from logit_xl.fitting.estimate import separation_remedy
from logit_xl.fitting.published import NO_DATA
from logit_xl.fitting.record import Fit
from logit_xl.language.conditions import Condition
from logit_xl.products import dot
from logit_xl.results.caveats import going_together
from logit_xl.results.helper_notes import helper_notes
from logit_xl.results.methods import averaging_method, error_method, event_line, model_name, rows_line
from logit_xl.results.probabilities import impossible
from logit_xl.results.shapes import ResultTable, from_rows
from logit_xl.results.suspicions import outcome_suspicions, suspicions, unmatched_codes
from logit_xl.scenarios.collinearity import nearly_fixed

_FEWEST_EVENTS_PER_TERM = 5
_FEWEST_DEGREES_OF_FREEDOM = 10
_MOST_MISSING = 0.2
_ROWS_NAMED = 10


def columns_read(fit: Fit) -> list[str]:
    """The outcome, the predictors, and the columns that the options name."""
    outcome = fit.estimation.formula.outcome_columns if fit.estimation else []
    subpop = fit.options.subpop.columns if fit.options.subpop else []
    named = [*fit.options.columns, *subpop, *fit.options.complete]
    return list(dict.fromkeys([*outcome, *fit.specification.variables, *named]))


def cautions(fit: Fit) -> tuple[str, ...]:
    return fit.remember("cautions", lambda: tuple(_cautions(fit)))


def _cautions(fit: Fit) -> Iterator[str]:
    sample, options = fit.sample, fit.options
    if fit.separation:
        yield (
            f"{fit.separation} The terms concerned are not estimable, and averages hold those rows at"
            f" their own outcome. {separation_remedy(options)}"
        )
    if fit.redundant:
        labels = listed((quoted(fit.specification.regressors[j].label) for j in fit.redundant), most=4)
        yield f"Dropped as redundant (constant, or fixed by the other terms): {labels}."
    gaps = {reason: len(rows) for reason, rows in sample.left_out if " is missing" in reason}
    missing = sum(gaps.values())
    if (share := missing / (missing + sample.rows_used)) > _MOST_MISSING:
        reason = max(gaps, key=gaps.__getitem__)
        yield f"Missing values left out {share:.0%} of the rows. In {counted(gaps[reason], 'row')}, {reason}."
    if fit.estimation is None:
        return
    yield from unmatched_codes(sample, options, columns_read(fit))
    if isinstance(outcome := fit.estimation.formula.outcome, Condition):
        yield from outcome_suspicions(outcome, sample)
    for variable in fit.specification.variables.values():
        yield from suspicions(variable)
    if fit.estimation.on_boundary:
        yield (
            "The fit lies on the boundary: some fitted risk is exactly 0 or 1, so SEs and intervals are not"
            " valid and are withheld. For intervals, use the logit link with PROB_DIFF."
        )
    if options.family == "poisson" and (wrong := impossible(fit, fit.fitted_means)).any():
        rows = counted(len(np.unique(sample.rows[wrong])), "row")
        yield f"The fitted risk is above 1 for {rows}, which is not a probability."
    if (covariance := fit.covariance) and covariance.overdispersion > 1:
        yield (
            f"The rows vary {covariance.overdispersion:,.1f} times as much as independent trials would,"
            " and the SEs allow for that. A missing term may be the cause."
        )
    if columns := {frozenset(column.names): column for column in nearly_fixed(fit)}:
        yield (
            f"{listed(map(going_together, columns.values()), most=2)}. A what-if that moves one alone"
            " describes people unlike any in the data. Set them together, or leave one out of the model."
        )
    events = dot(sample.counts, sample.outcome)
    rarer = min(events, sample.cases - events)
    if not fit.is_linear and options.method != "firth" and rarer < _FEWEST_EVENTS_PER_TERM * (fit.rank - 1):
        yield (
            f"Only {counted(rarer, 'case')} of the rarer outcome for {counted(fit.rank - 1, 'term')}: the"
            " estimates may be unstable."
        )
    if (options.is_survey or options.cluster) and fit.degrees_of_freedom < _FEWEST_DEGREES_OF_FREEDOM:
        yield (
            f"The design has only {counted(fit.degrees_of_freedom, 'degree')} of freedom, so the SEs are"
            " themselves uncertain."
        )


def _left_out_note(table: Table, reason: str, rows: Integers) -> str:
    numbers = table.row_numbers(rows[:_ROWS_NAMED]).tolist()
    if len(rows) > _ROWS_NAMED:
        numbers.append(f"{len(rows) - _ROWS_NAMED:,} more")
    word = "Row" if len(rows) == 1 else "Rows"
    return f"{counted(len(rows), 'row')}: {reason}. {word} {listed(numbers, most=len(numbers))}."


def _data_notes(fit: Fit) -> Iterator[tuple[str, str]]:
    sample, table = fit.sample, fit.sample.table
    yield from (("Left out", _left_out_note(table, reason, rows)) for reason, rows in sample.left_out)
    yield from (("Range", note) for note in table.notes)
    yield from (("Columns", note) for note in fit.notes)
    for name in columns_read(fit):
        yield from (("Conversion", f"Column {quoted(name)}: {note}") for note in sample.column(name).notes)
    yield from (("Helper column", note) for note in helper_notes(fit))


def notes_table(fit: Fit) -> ResultTable:
    formula = fit.estimation.formula if fit.estimation else "Published coefficients"
    rows = [
        ("Model", f"{formula} ({model_name(fit)} regression)"),
        ("Event", event_line(fit)),
        ("Rows", rows_line(fit)),
    ]
    rows += [("Caution", caution) for caution in cautions(fit)]
    for variable in fit.specification.variables.values():
        if variable.levels is not None:
            level = quoted(variable.column.label(variable.reference))
            rows.append(
                ("Reference level", f"The levels of {quoted(variable.name)} are compared with {level}.")
            )
    if fit.sample.table is not NO_DATA:
        rows += _data_notes(fit)
    rows.append(("Standard errors", error_method(fit)))
    if fit.covariance:
        rows.append(("Averages", averaging_method(fit)))
    return from_rows(["Topic", "Note"], rows)
