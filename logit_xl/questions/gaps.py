"""Cells that hold no answer: codes for missing, and blanks that cost most of the rows."""

from collections.abc import Iterator

import numpy as np

from logit_xl.arrays import Mask
from logit_xl.cells.columns import Column
from logit_xl.errors import Question, counted
from logit_xl.language.conditions import Condition
from logit_xl.questions.draft import Draft
from logit_xl.terms.codes import Doubt, codes_question, doubt_in, doubt_in_condition
from logit_xl.terms.sample import require_variation

_FEW = 0.05  # of the rows
_FEWEST_KEPT = 0.5  # of each outcome's cases


def unreadable_outcome(draft: Draft) -> None:
    """Raises any question about the outcome's values, such as which is the event."""
    require_variation(draft.answered)


def unreadable_predictors(draft: Draft) -> None:
    """Raises the question about the first predictor whose cells cannot be read."""
    for name in draft.formula.predictors:
        draft.column(name)


def _few_non_answers(column: Column) -> Doubt | None:
    """The levels such as Refused, unless they hold enough rows to be a group worth keeping."""
    doubt = doubt_in(column) if column.levels else None
    return doubt if doubt and np.isin(column.values, list(doubt.codes)).mean() <= _FEW else None


def _doubts(draft: Draft) -> Iterator[Doubt | None]:
    if isinstance(outcome := draft.formula.outcome, Condition):
        found = (doubt_in_condition(outcome, draft.column(name)) for name in outcome.columns)
        yield from (doubt for doubt in found if doubt and (doubt.is_plain or doubt.column.levels))
    elif draft.options.has_levels:  # a 9 above a scale of 1 to 5 would be its highest level
        yield doubt_in(draft.column(outcome))
    for name in draft.formula.predictors:
        doubt = doubt_in(draft.column(name)) if name in draft.amounts else None
        yield doubt if doubt and doubt.is_plain else _few_non_answers(draft.column(name))


def missing_codes(draft: Draft) -> Question | None:
    return next((codes_question(draft.table, [doubt]) for doubt in _doubts(draft) if doubt), None)


def costly_blanks(draft: Draft) -> Question | None:
    """The columns to leave out, the emptiest first, until half the cases of each outcome are complete."""
    if draft.options.impute:
        return None
    sample = draft.answered
    cases = draft.cases_by_outcome(sample)
    blank = {name: np.isnan(draft.column(name).values[sample.rows]) for name in draft.formula.predictors}
    optional = [name for name in draft.optional if blank[name].any()]
    usable = ~np.any([np.zeros(len(sample), bool), *(blank[n] for n in blank if n not in optional)], axis=0)

    def share(rows: Mask) -> float:
        """Of the outcome that has most of its cases among these rows."""
        return float((cases @ (rows & usable) / np.maximum(cases @ usable, 1)).max())

    optional.sort(key=lambda name: share(blank[name]))
    lost, kept = np.zeros(len(sample), dtype=bool), 0
    while kept < len(optional) and share(more := lost | blank[optional[kept]]) <= 1 - _FEWEST_KEPT:
        lost, kept = more, kept + 1
    if not (names := [name for name in draft.optional if name in optional[kept:]]):
        return None
    complete = usable & ~np.any([blank[name] for name in optional], axis=0)
    before, after = (len(np.unique(sample.rows[rows])) for rows in (complete, usable & ~lost))
    saved = f"{counted(after, 'row')} can be used, against {before:,}"
    if 2 * before >= after:
        saved += " that lacked most cases of one outcome"
    return draft.leave_out(
        names, f"It is often blank. Without it {saved}.", f"They are often blank. Without them {saved}."
    )


def constants(draft: Draft) -> Question | None:
    names = [name for name in draft.optional if not np.ptp(draft.sample.used(name).values)]
    return draft.leave_out(names, "It is the same in every row used.", "They are the same in every row used.")
