"""The model that a shared report shows: the user's own, refitted where it would describe a few people.

Hiding a small group's results is not enough, since the totals and the other groups would give them back.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from logit_xl.arrays import Floats, Mask
from logit_xl.errors import LogitError, listed, quoted
from logit_xl.estimands.people import FEWEST, People, people_of
from logit_xl.fitting.estimate import fit_frame
from logit_xl.fitting.models import Fit
from logit_xl.fitting.pooled import ImputedFit
from logit_xl.language.model import Term, scores_in, term_text
from logit_xl.tables.caveats import counted_unless_few
from logit_xl.tables.sharing.small_groups import in_small_cells, singled_out
from logit_xl.terms.left_out import LeftOut, Reason
from logit_xl.terms.sample import Sample
from logit_xl.terms.specification import Variable, build

POOLED = "Other (small groups)"


@dataclass(frozen=True, eq=False)
class SharedModel:
    """The user's own fit, and the one to show, which is the same when nothing had to change."""

    own: Fit
    fit: Fit
    people: People  # behind the fit that is shown
    people_left_out: float
    pooled: tuple[str, ...]  # columns
    references_moved: tuple[str, ...]  # columns
    terms_left_out: tuple[Term, ...]

    @property
    def differences(self) -> str:
        """Sentences on how it differs from the user's model; empty if it does not."""
        changes = []
        if self.people_left_out:
            unit = "cluster" if self.fit.options.cluster else "case"
            whose = "rows from " * bool(self.fit.options.cluster)
            people = counted_unless_few(self.people_left_out, unit)
            changes.append(f"{whose}{people} that it would single out are left out")
        if self.pooled:
            changes.append(f"the rare levels of {listed(map(quoted, self.pooled))} become {quoted(POOLED)}")
        if self.references_moved:
            changes.append(f"the reference level changes for {listed(map(quoted, self.references_moved))}")
        if self.terms_left_out:
            changes.append(f"it goes without {listed(quoted(term_text(t)) for t in self.terms_left_out)}")
        if _has_spline(self.fit.specification.terms):
            changes.append("spline knots are moved to round numbers")
        start = "The figures differ from the full report's, because the model was refitted to protect people"
        return f"{start}: {'; '.join(changes)}." if changes else ""


@dataclass(frozen=True, eq=False, kw_only=True)
class _RoundKnots(Variable):
    """A variable with round quantiles. A spline's formula shows its knots, else people's own values."""

    people: People

    def quantiles(self, *fractions: float) -> Floats:
        return self.people.round_quantiles(Variable(self.column, counts=self.counts), fractions)


@np.errstate(all="ignore")
def shared_model(own: Fit) -> SharedModel:
    """The model to show. Each change can leave another group small, so the search goes on until none is."""
    if refusal := why_not_shared(own):
        raise LogitError(refusal)
    everyone = people_of(own.sample, own.options)
    kept, terms = np.ones(len(own.sample), dtype=bool), own.specification.terms
    while True:
        sample = _only(own.sample, kept)
        people = people_of(sample, own.options)
        if not people.vary_in(sample.outcome):
            raise _refusal(own, bool(kept.all()))
        found = {
            name: _pooled(one, kept, people, name in scores_in(terms)) for name, one in own.variables.items()
        }
        variables = {name: variable for name, (variable, _) in found.items()}
        staying = tuple(
            term for term in terms if all(_can_be_shown(variables[a.column], people) for a in term)
        )
        exposed = np.zeros(len(sample), dtype=bool)
        for atom in {atom for term in staying for atom in term}:
            exposed |= in_small_cells((atom,), variables, people)
        if not exposed.any():  # the term goes, since an emptied cell would leave most averages unknown
            staying = tuple(term for term in staying if not in_small_cells(term, variables, people).any())
        if staying != terms:  # rows that were left out for a term's sake can come back
            kept[:], terms = True, staying
            continue
        if not exposed.any():
            pooled = tuple(name for name, (_, is_pooled) in found.items() if is_pooled)
            is_same = kept.all() and terms == own.specification.terms and not (pooled or _has_spline(terms))
            is_same &= not any(one.column.pooled for one in own.variables.values())
            fit = own if is_same else _refit(own, terms, variables, sample, people)
            exposed = singled_out(fit, people)
        if not exposed.any():
            break
        kept[np.flatnonzero(kept)[exposed]] = False
        if not kept.any():
            raise _refusal(own, False)
    shown = fit.variables
    return SharedModel(
        own,
        fit,
        people,
        everyone.among(~kept),
        tuple(name for name in pooled if name in shown),
        tuple(name for name in shown if _reference(shown[name]) != _reference(own.variables[name])),
        tuple(term for term in own.specification.terms if term not in terms),
    )


def why_not_shared(own: Fit) -> str:
    """The refusal for a kind of model in which the search for small groups could miss some. Else empty."""
    if own.sample.levels:
        kind, way = "an outcome with several levels", "Cut the outcome in two, or share"
    elif own.options.matched:
        kind, way = "matched sets, each of which is a small group", "Share"
    elif isinstance(own, ImputedFit):
        kind, way = "imputed values", "Take out the option impute, or share"
    else:
        return ""
    return (
        f"A report without the rows must not describe fewer than {FEWEST} people, and that cannot be "
        f"checked for {kind}. {way} the full report with those who may see the rows."
    )


def _has_spline(terms: tuple[Term, ...]) -> bool:
    return any(atom.function == "spline" for term in terms for atom in term)


def _reference(variable: Variable) -> str | None:
    return variable.column.label(variable.reference) if variable.levels else None


def _can_be_shown(variable: Variable, people: People) -> bool:
    """Whether its effect is a contrast between groups that are large enough."""
    values = variable.column.values
    if variable.levels is None:
        return people.vary_in(values)
    sizes = people.in_each(np.unique(values, return_inverse=True)[1])
    return len(sizes[sizes >= FEWEST]) > 1


def _only(sample: Sample, kept: Mask) -> Sample:
    """The sample less some rows, which stay in a survey's design as any row that is left out does."""
    if kept.all():
        return sample
    counts = sample.counts[kept]
    weights, average_weights = (
        whole[kept] * (counts.sum() / whole[kept].sum()) for whole in (sample.weights, sample.average_weights)
    )
    gone = np.setdiff1d(sample.rows[~kept], sample.rows[kept])
    return replace(
        sample,
        rows=sample.rows[kept],
        counts=counts,
        weights=weights,
        average_weights=average_weights,
        outcome=sample.outcome[kept],
        left_out=(*sample.left_out, LeftOut(Reason.SMALL_GROUP, gone)),
    )


def _pooled(variable: Variable, kept: Mask, people: People, is_scored: bool) -> tuple[Variable, bool]:
    """The variable in the rows kept, and whether its rare levels had enough people to become one."""
    # The levels that the option `pool` merged are rare, so they go unnamed.
    column = replace(variable.column, values=variable.column.values[kept], pooled=(), notes=())
    if variable.levels is None:
        return Variable(column, counts=people.counts), False
    levels, codes = np.unique(column.values, return_inverse=True)
    is_rare = people.in_each(codes) < FEWEST
    reference = variable.reference if variable.reference in levels else float(levels[0])
    if is_scored or people.among(is_rare[codes]) < FEWEST:
        return Variable(column, tuple(levels.tolist()), reference), False
    common = levels[~is_rare].tolist()
    labels = [column.label(level) for level in common]
    places = np.where(is_rare, len(common), np.cumsum(~is_rare) - 1).astype(float)
    if POOLED in labels:
        places[is_rare] = labels.index(POOLED)
    names = tuple(dict.fromkeys([*labels, POOLED]))
    column = replace(column, values=places[codes], levels=names, is_date=False, numbers=())
    base = float(common.index(reference)) if reference in common else 0.0
    return Variable(column, tuple(map(float, range(len(names)))), base), True


def _refit(
    own: Fit, terms: tuple[Term, ...], variables: Mapping[str, Variable], sample: Sample, people: People
) -> Fit:
    knotted = {
        name: one if one.levels else _RoundKnots(one.column, counts=one.counts, people=people)
        for name, one in variables.items()
    }
    try:
        built = build(terms, knotted, sample)
        frame = replace(built, variables={name: variables[name] for name in built.variables})
        fit = fit_frame(replace(own.formula, terms=terms), frame, own.options)
    except LogitError as error:
        raise LogitError(
            f"A report without the rows must not describe fewer than {FEWEST} people, and the model cannot "
            f"be refitted so. {error}"
        ) from error
    return replace(fit, notes=own.notes)


def _refusal(own: Fit, at_the_start: bool) -> LogitError:
    who = "clusters (each may be one person)" if own.options.cluster else "people"
    cause = "" if at_the_start else ", once those whom the model singles out are set aside. Use fewer terms"
    return LogitError(
        f"A report without the rows needs at least {FEWEST} {who} with each outcome, high and low. "
        f"These data have fewer{cause}."
    )
