"""Predictors that give the outcome away, as one that was recorded after it does."""

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.errors import Question
from logit_xl.questions.draft import Draft
from logit_xl.terms.outcome import is_measured

_NEARLY = 0.1  # wrong guesses, as a share of those made without the column
_ROWS_PER_CODE = 10
_MOST_CODES = 20
_FEWEST_GIVEN_AWAY = 10  # cases


def _groupings(values: Floats, cases: Floats, is_amount: bool) -> list[Floats]:
    """The cases of each outcome at each level; for an amount, also at its commonest value and elsewhere."""
    places = np.unique(values, return_inverse=True)[1]
    by_value = np.array([np.bincount(places, line) for line in cases], dtype=float)
    commonest = by_value[:, by_value.sum(axis=0).argmax()]
    off_and_on = np.column_stack([commonest, by_value.sum(axis=1) - commonest])
    return [by_value, off_and_on] if is_amount else [by_value]


def _gives_away(groups: Floats) -> bool:
    """Whether groups that hold only events, or only the rarer outcome, have most of those cases."""
    totals = groups.sum(axis=1)
    for side in {1, int(totals.argmin())}:
        pure = groups[side][(groups[1 - side] == 0) & (groups[side] >= _FEWEST_GIVEN_AWAY)].sum()
        if 2 * pure > totals[side] and pure * totals[1 - side] / totals.sum() >= _FEWEST_GIVEN_AWAY:
            return True
    return False


def _splits(draft: Draft) -> list[Floats]:
    """Each way to make the outcome two-valued: at each cut of a scale, or each level against the rest."""
    cases = draft.cases_by_outcome(draft.sample)
    if len(cases) == 2:
        return [cases]
    sides = np.cumsum(cases[:0:-1], axis=0) if draft.options.family == "ordinal" else cases
    splits = sorted((np.array([cases.sum(axis=0) - side, side]) for side in sides), key=_rarer)
    return [split for split in splits if _rarer(split) >= _FEWEST_GIVEN_AWAY] or splits[-1:]


def _rarer(split: Floats) -> float:
    return float(split.sum(axis=1).min())


def _wrong_guesses(values: Floats, cases: Floats, is_amount: bool) -> float:
    groupings = _groupings(values, cases, is_amount)
    totals, wrong = cases.sum(axis=1), []
    if is_amount:
        below = np.cumsum(groupings[0], axis=1)
        wrong += [(below[side] + totals[1 - side] - below[1 - side]).min() for side in (0, 1)]
        if groupings[0].shape[1] > min(_MOST_CODES, totals.sum() / _ROWS_PER_CODE):
            groupings = groupings[1:]
    share = float(min(wrong + [groups.min(axis=0).sum() for groups in groupings]) / _rarer(cases))
    return min(share, _NEARLY) if any(map(_gives_away, groupings)) else share


def wrong_guesses(draft: Draft, name: str) -> float:
    """The cases whose outcome this column alone gets wrong, as a share of those of the rarer outcome."""
    values = draft.sample.used(name).values
    return min(_wrong_guesses(values, cases, name in draft.amounts) for cases in _splits(draft))


def giveaways(draft: Draft) -> Question | None:
    if is_measured(draft.options) or not np.ptp(draft.sample.outcome):
        return None
    wrong = {name: wrong_guesses(draft, name) for name in draft.optional}
    names = [name for name, share in wrong.items() if share <= _NEARLY]
    if len(names) == len(draft.formula.predictors):  # such as a dose: there is nothing else to learn from
        return None
    how = "perfectly in many rows" if any(wrong[name] for name in names) else "perfectly"
    return draft.leave_out(
        names,
        f"It predicts the outcome {how}, so it was probably recorded after it, or restates it.",
        f"They each predict the outcome {how}, so they were probably recorded after it, or restate it.",
    )
