"""The blanks that cannot be imputed responsibly."""

from collections.abc import Iterable, Mapping
from itertools import permutations

import numpy as np

from logit_xl import limits
from logit_xl.arrays import Floats, Mask
from logit_xl.derived.chance import CERTAIN, DOUBTFUL, log_choose
from logit_xl.errors import LogitError, counted, listed, quoted
from logit_xl.imputation.chain import sweeps
from logit_xl.imputation.equations import System
from logit_xl.imputation.observed import breaks, misses
from logit_xl.terms.sample import Sample
from logit_xl.terms.specification import ModelFrame

_FEWEST_VALUES, _LEAST_SHARE = 10, 0.1
_MOST_LEVELS = 12


def require_observed(sample: Sample, blanks: Mapping[str, Mask]) -> None:
    for name, blank in blanks.items():
        if (seen := np.count_nonzero(~blank)) < max(_FEWEST_VALUES, _LEAST_SHARE * len(sample)):
            raise LogitError(
                f"Column {quoted(name)} has a value in only {seen:,} of {counted(len(sample), 'row')}. To "
                f"impute the rest takes at least {_FEWEST_VALUES} values, and {_LEAST_SHARE:.0%} of the "
                "rows. Leave it out of the model.",
                column=name,
            )


def _deciding_values(values: Floats) -> Floats:
    """The values that may decide who is asked a question: each of a few, or else the lowest, such as none."""
    distinct = np.unique(values[~np.isnan(values)])
    return distinct if len(distinct) <= _MOST_LEVELS else distinct[:1]


def require_donors(frame: ModelFrame, system: System, blanks: Mapping[str, Mask]) -> None:
    """Refuses a column that is blank for a whole group, as when a question does not apply to it."""
    groups = {f"{quoted(name)} has a value": ~blank for name, blank in blanks.items()}
    groups |= {
        f"{quoted(name)} is {quoted(frame.variables[name].column.label(level))}": values == level
        for name, values in frame.values.items()
        for level in _deciding_values(values)
    }
    if system.classes is not None:
        for level, first in zip(*np.unique(system.classes, return_index=True), strict=True):
            row = frame.sample.table.place("", frame.sample.rows[first]).row
            groups[f"the outcome is the same as in row {row}"] = system.classes == level
    for name in (equation.name for equation in system.equations):
        blank = blanks[name]
        for words, rows in groups.items():
            size = int(rows.sum()) if blank[rows].all() else 0
            if log_choose(len(blank), size) - log_choose(int(blank.sum()), size) > CERTAIN:
                raise LogitError(
                    f"Column {quoted(name)} is blank in every row where {words}, so nothing shows what those "
                    "rows would hold. If it does not apply to them, fill in a value that says so, such as 0 "
                    "or Not asked. Otherwise leave out the column, or those rows.",
                    column=name,
                )


def require_size(system: System, columns: int, copies: int) -> None:
    rows, advice = system.outcomes.shape[1], "Use fewer copies, rows or predictors."
    limits.require(
        copies * rows * columns, limits.IMPUTED_CELLS, "copies × rows × columns with blanks", advice
    )
    work = copies * sweeps(system) * len(system.equations) * rows * len(system.regressors) ** 2
    limits.require(work, limits.IMPUTATION_WORK, "regressions × rows × terms² to impute", advice)


def _not_blank(sample: Sample, row: int, name: str, lacking: Iterable[str]) -> LogitError:
    return LogitError(
        sample.table.place(name, sample.rows[row]),
        f" has a value, though it goes with {listed(map(quoted, lacking))}, which that row lacks. A formula "
        f"may have taken a blank for 0. Fill in the blank, clear such cells of {quoted(name)}, or leave that "
        "column out of the model.",
    )


def require_blank_helpers(sample: Sample, system: System) -> None:
    """Refuses a column that has one and the same value wherever the column that it is made from is blank."""
    observed = system.helpers.values
    for rule in (rule for rule in system.rules if len(rule.names) == 1):
        for name, other in permutations([rule.helper, *rule.names]):
            values = observed[name]
            rows = np.flatnonzero(np.isnan(observed[other]) & ~np.isnan(values))
            if len(rows) > 1 and not np.ptp(values[rows]):
                share = np.mean(values[~np.isnan(values)] == values[rows[0]])
                if -(len(rows) - 1) * np.log(share) > DOUBTFUL:
                    raise _not_blank(sample, rows[0], name, [other])


def require_agreement(sample: Sample, system: System, values: Mapping[str, Floats]) -> None:
    """Refuses a helper whose own value, beside a blank source, the imputed source does not give."""
    observed = system.helpers.values
    for rule in (rule for rule in system.rules if rule.certain):
        given = {**values, rule.helper: observed[rule.helper]}
        for row in np.flatnonzero(breaks(rule, given, misses(rule, observed)))[:1]:
            raise _not_blank(sample, row, rule.helper, (n for n in rule.names if np.isnan(observed[n][row])))
