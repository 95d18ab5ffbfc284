"""The table of one comparison in each group, with the tests that the groups differ."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from logit_xl import limits
from logit_xl.cells.columns import Column
from logit_xl.cells.raw import cell_text
from logit_xl.choices import formula_string
from logit_xl.errors import LogitError, counted, listed, quoted
from logit_xl.estimands.contrasts import Pair
from logit_xl.estimands.defaults import FEW_VALUES
from logit_xl.estimands.figures import Figure, Remark
from logit_xl.estimands.outcomes import outcome_of
from logit_xl.estimands.subgroups import Heterogeneity, Subgroups, Untested, compare_within
from logit_xl.fitting.models import Fit, Model
from logit_xl.language.model import Atom
from logit_xl.language.scanner import as_typed
from logit_xl.scenarios.averaging import require_size
from logit_xl.scenarios.scenario import Group, Scenario, group_of, is_outside
from logit_xl.tables.caveats import clauses, evidence_note, scenario_note, why
from logit_xl.tables.groups import bands_of
from logit_xl.tables.helper_notes import following_note
from logit_xl.tables.probabilities import OUTSIDE
from logit_xl.tables.schema import Field, Line, ResultTable, Schema, caution_line
from logit_xl.tables.schemas import cells_of
from logit_xl.tables.vocabulary import level_of, vocabulary_of

SUBGROUPS = Schema([
    Field("group", "{column}", "text"), Field("cases", "N", "integer"),
    Field("before", "{average} (from)", "percent"), Field("after", "{average} (to)", "percent"),
    Field("estimate", "{difference}"), Field("se", "SE"),
    Field("lower", "Lower {level}%"), Field("upper", "Upper {level}%"), Field("p", "p", "p"),
    Field("ratio", "Risk ratio"),
    Field("ratio_lower", "Ratio lower {level}%"), Field("ratio_upper", "Ratio upper {level}%"),
    Field("from", "From", "value"), Field("to", "To", "value"), Field("where", "Where", "text"),
    Field("note", "Note", "remark"),
])  # fmt: skip
OVERALL = "Overall"
_UNTESTED = {
    Untested.NO_INTERACTION: "the model has no such interaction",
    Untested.GROUPS_CHANGE: "the scenarios change the column that makes the groups",
    Untested.FEW_GROUPS: "too few groups have an answer with an interval",
    Untested.NO_ERRORS: "the model gives no SEs",
    Untested.NO_MAIN_EFFECT: "the model lacks a term that the interaction is built on",
}
_QUOTES = ('""', "''", "“”")


class Side(NamedTuple):
    """A scenario, and its value as it is to be shown."""

    scenario: Scenario
    label: Any


def _in_quotes(level: str) -> str:
    if marks := next((marks for marks in _QUOTES if marks[1] not in level), None):
        return marks[0] + level + marks[1]
    raise LogitError(f"The level {quoted(level)} has every kind of quotation mark. Take one out.")


def conditions_of(fit: Model, by: str) -> Iterator[tuple[Any, str]]:
    """The label of each of PROB_BY's groups that has any rows, and the `where` that picks them."""
    column = _column(fit, by)
    labels, bounds = bands_of(column)
    known = column.values[~np.isnan(column.values)]
    name, is_banded = as_typed(column.name), not np.isin(known, bounds).all()

    def compared(sign: str, value: float) -> str:
        typed = _in_quotes(column.label(value)) if column.levels else repr(value).removesuffix(".0")
        return f"{name} {sign} {typed}"

    edges = [*bounds.tolist(), np.inf]
    for place in np.unique(np.searchsorted(bounds, known, side="right") - 1).tolist():
        ends = zip((">=", "<"), edges[place : place + 2], strict=True) if is_banded else [("=", edges[place])]
        yield labels[place], " and ".join(compared(*end) for end in ends if np.isfinite(end[1]))


def _column(fit: Model, by: str) -> Column:
    """The column that makes the groups, in the rows that count towards an average."""
    variable = fit.variables.get(by)
    column = fit.as_observed(variable.column if variable and variable.column.pooled else fit.sample.used(by))
    return replace(column, values=np.where(fit.sample.average_weights > 0, column.values, np.nan))


def _unseen_values(fit: Model, sides: Sequence[Side], group: Group) -> Iterator[str]:
    """Clauses on the values that others have and this group does not, so that the model must reach."""
    for word, side in zip(("from", "to"), sides, strict=True):
        for name, change in side.scenario:
            variable, own, value = fit.variables[name], group.values[name], change.amount
            is_seen = value in own if variable.levels else own.min() <= value <= own.max()
            if change.kind == "set" and variable.span[0] <= value <= variable.span[1] and not is_seen:
                yield f'the "{word}" value is outside this group\'s own range'


def _row(fit: Model, sides: Sequence[Side], group: Group, pair: Pair | str) -> dict[str, Any]:
    row = {"cases": group.cases, "where": group.where or ""}
    if isinstance(pair, str):
        return row | cells_of(pair) | {"note": pair}
    gap = pair.difference()
    row |= dict(zip(("before", "after"), pair.means, strict=True)) | cells_of(gap)
    if outcome_of(fit).has_risks:
        ratio = pair.ratio(of_odds=False)
        row |= zip(("ratio", "ratio_lower", "ratio_upper"), (ratio.value, *ratio.limits), strict=True)
    doubts = [*_unseen_values(fit, sides, group), scenario_note(fit, [one.scenario for one in sides], group)]
    return row | {"note": clauses(*dict.fromkeys(doubts), evidence_note(fit, gap.test.evidence))}


def _test_row(fit: Model, name: str, test: Figure | Untested, remark: str = "") -> dict[str, Any]:
    row = {"group": f"Test of {name}"}
    if isinstance(test, Untested):
        return row | {"note": f"no test: {_UNTESTED[test]}"}
    if test.withheld:
        return row | {"note": f"no test: {why(fit, test.withheld)}"}
    kind = "penalised likelihood-ratio" if Remark.PENALISED in test.remarks else "Wald"
    statistic = f"chi-square = {test.value:.2f} on {test.df:g}"
    if Remark.F_TEST in test.remarks:
        statistic = f"F = {test.value:.2f} on {test.df:g} and {fit.degrees_of_freedom:,.0f}"
    raised = "p is raised, since the test rests on little evidence" * (Remark.RAISED in test.remarks)
    return row | {"p": test.p, "note": clauses(f"{kind} {statistic} df", remark, raised)}


def _test_rows(fit: Model, found: Subgroups) -> Iterator[dict[str, Any]]:
    across, groups, remark = found.heterogeneity, len(found.each), ""
    differences, ratios = (across, across) if isinstance(across, Untested) else across[:2]
    if isinstance(across, Heterogeneity):
        remark = clauses(
            "it tests the trend that the model allows" * across.is_trend,
            f"only {across.groups} of the {groups} groups could be compared" * (across.groups < groups),
        )
    yield _test_row(fit, "equal differences", differences, remark)
    if ratios and outcome_of(fit).has_risks:
        yield _test_row(fit, "equal ratios", ratios, remark)
    yield _test_row(fit, "the model's interaction", found.interaction)


def _main_effects(fit: Model, name: str) -> list[Atom]:
    """The forms in which a column stands alone in the model, or else the one that it should take."""
    own = [term[0] for term in fit.specification.terms if len(term) == 1 and term[0].column == name]
    column = fit.sample.used(name)
    is_code = column.levels is None and 2 < len(np.unique(column.values)) <= FEW_VALUES
    return own or [Atom(name, "factor" * (is_code and name not in fit.variables))]


def _no_interaction(fit: Model, names: Sequence[str], by: str) -> str:
    """Why the rows cannot show that the groups differ, and the model under which they could."""
    text = (
        f"the model has no interaction of {listed(map(quoted, names))} with {quoted(by)}. Any gaps between"
        " the groups follow from the model's form and its other predictors, and are not a finding."
    )
    if isinstance(fit, Fit) and by not in fit.formula.outcome_columns:
        pairs = product((atom for name in names for atom in _main_effects(fit, name)), _main_effects(fit, by))
        terms = " + ".join(f"{first.text(as_typed)}*{second.text(as_typed)}" for first, second in pairs)
        text += f" To let the data decide, use the model {formula_string(f'{fit.formula} + {terms}')}."
    return text


def _footer(fit: Model, sides: Sequence[Side]) -> Iterator[Line]:
    everyone = group_of(fit, None)
    for word, side in zip(("from", "to"), sides, strict=True):
        if is_outside(fit, side.scenario, everyone):
            yield Line(f'The "{word}" value, {cell_text(side.label)}, is {OUTSIDE}.', is_caution=True)
    if note := following_note(fit, [side.scenario for side in sides], everyone):
        yield Line(note)


def subgroup_table(fit: Model, start: Side, ends: Sequence[Side], by: str) -> ResultTable:
    """For each of the ends against the start: a row for each group of `by`, one for all, and the tests."""
    conditions, everyone = list(conditions_of(fit, by)), group_of(fit, None)
    if not conditions:
        raise LogitError(f"Column {quoted(by)} is blank in every row used, so it makes no groups.")
    limits.require(len(conditions), limits.SUBGROUPS, "groups", "Group by a column with fewer values.")
    require_size(len(ends) * len(conditions), len(fit.sample))
    labels, groups = [label for label, _ in conditions], [group_of(fit, where) for _, where in conditions]
    rows, untested, footer = [], [], list[Line]()
    for end in ends:
        found = compare_within(fit, start.scenario, end.scenario, by, groups)
        parts = zip([*labels, OVERALL], [*groups, everyone], [*found.each, found.overall], strict=True)
        own = [{"group": label, **_row(fit, (start, end), group, pair)} for label, group, pair in parts]
        own += _test_rows(fit, found)
        rows += [row | {"from": start.label, "to": end.label} for row in own]
        untested += [cell_text(end.label)] * (found.heterogeneity is Untested.NO_INTERACTION)
        footer += _footer(fit, (start, end))
    if untested:
        about = f"to {listed(untested)}" * (len(untested) < len(ends))
        footer.insert(0, caution_line(_no_interaction(fit, [name for name, _ in start.scenario], by), about))
    if blank := fit.sample.counts[np.isnan(fit.sample.used(by).values)].sum():
        footer.append(Line(f"{OVERALL} includes {counted(blank, 'case')} with no value of {quoted(by)}."))
    if weighted := fit.options.weighted_by:
        footer.append(Line(f"The averages are weighted by {quoted(weighted)}; N is not."))
    words = vocabulary_of(fit)
    return SUBGROUPS.worded(
        column=by, average=words.average, difference=words.difference, level=level_of(fit)
    ).of_rows(rows, dict.fromkeys(footer))
