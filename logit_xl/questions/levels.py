"""Categories that are read as amounts, or have more levels than the rows can support."""

from dataclasses import replace

import numpy as np

from logit_xl.arrays import Floats, patterns
from logit_xl.cells.strays import as_category
from logit_xl.choices import Choice, typed_option
from logit_xl.errors import Question, counted, quoted
from logit_xl.questions.draft import Draft
from logit_xl.terms.codes import may_be_group_codes
from logit_xl.terms.edits import keeping
from logit_xl.terms.identifiers import cluster_among, identifier, identifier_question

_TINY, _SMALL = 3, 5  # cases: levels below the first call for pooling, of all those below the second
_LEVELS_ALLOWED = (12, 50)  # however few the events, and however many
_EVENTS_PER_LEVEL = 5


def group_codes(draft: Draft) -> Question | None:
    for name in draft.optional:
        if name in draft.amounts and may_be_group_codes(column := draft.sample.used(name)):
            cause = f"{quoted(name)} holds a few whole numbers, and its header suggests codes for groups."
            return Question(
                cause,
                as_category(name, column.ordered(()).levels or (), True),
                replace(keeping(draft.typed, name), meaning="use {} as an amount"),
                column=name,
            )
    return None


def _sizes(draft: Draft, name: str) -> Floats:
    """The cases at each level, the commonest first."""
    places = np.unique(draft.sample.used(name).values, return_inverse=True)[1]
    return -np.sort(-np.bincount(places, draft.sample.counts).astype(float))


def _pooling(name: str, sizes: Floats, fewest: int) -> Question:
    def pool(size: int, meaning: str) -> Choice:
        option = typed_option("pool", str(size), column=name)
        return Choice(options=option, meaning=meaning, columns=(name,), suggested=size > 1)

    return Question(
        f"{quoted(name)} has {counted((sizes < fewest).sum(), 'level')} with fewer than {fewest} cases.",
        pool(fewest, 'pool the rare levels of {} as "Other"'),
        pool(1, "keep every level of {}"),
        column=name,
    )


def _names_the_clusters(draft: Draft, name: str) -> bool:
    if not draft.options.cluster:
        return False
    columns = [draft.sample.used(one).values for one in (name, draft.options.cluster)]
    return (
        len(patterns(columns, len(draft.sample))[0]) == len(np.unique(columns[1])) == len(_sizes(draft, name))
    )


def rare_levels(draft: Draft) -> Question | None:
    """Pooling, where most cases then keep their level; or else clustering, or leaving the column out."""
    allowed = int(np.clip(draft.rarer / _EVENTS_PER_LEVEL, *_LEVELS_ALLOWED))
    for name in draft.formula.predictors:
        if name in draft.amounts or name in dict(draft.options.pools):
            continue
        sizes, is_optional = _sizes(draft, name), name in draft.optional
        fewest = _SMALL if (sizes < _TINY).sum() > 1 else 0
        if is_crowded := is_optional and (sizes >= fewest).sum() > allowed:
            if _names_the_clusters(draft, name):
                return draft.leave_out([name], "It names the clusters.")
            found = identifier(draft.table, name)
            if found and cluster_among([found], draft.options):
                return identifier_question(draft.table, draft.typed, found, clusters=True)
            fewest = _SMALL * (int(sizes[allowed]) // _SMALL + 1)
        keeps_most = 2 * sizes[sizes >= fewest].sum() > sizes.sum()
        if fewest and keeps_most and (is_crowded or not draft.column(name).is_ordered):
            return _pooling(name, sizes, fewest)
        if fewest and is_optional and len(sizes) > _LEVELS_ALLOWED[0]:
            return draft.leave_out(
                [name], f"It has {len(sizes):,} levels, too many for these rows to measure."
            )
    return None
