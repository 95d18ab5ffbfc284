"""The first page of a report: how common the outcome is, what matters most, and how sure that is."""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from typing import Any

import numpy as np

from logit_xl.errors import LogitError, counted, listed
from logit_xl.estimands.bends import bends_of
from logit_xl.estimands.drivers import joint_test
from logit_xl.estimands.findings import finding_of
from logit_xl.estimands.observed import confounder_of
from logit_xl.estimands.shapes import Pattern, Shape
from logit_xl.estimands.validation import Measure, validation_of
from logit_xl.fitting.models import Fit
from logit_xl.language.scanner import as_typed
from logit_xl.tables.explanation import Account, Lead, labels_of, leads, on_causes
from logit_xl.tables.findings import finding_text
from logit_xl.tables.headline import event_clause, how_common, question
from logit_xl.tables.prose import name_text, sentence
from logit_xl.tables.schema import Field, ResultTable, Schema
from logit_xl.tables.vocabulary import level_of

FINDINGS, BARS, _CAUTIONS, _MOST_NAMED = 5, 8, 3, 6
_LONGEST_LIST = 320  # characters
_GRADES = ((0.9, "very well"), (0.8, "well"), (0.7, "fairly well"), (0.6, "only roughly"), (0, "poorly"))
_Line = dict[str, Any]


class Part(Enum):
    TITLE = "Title"
    COMMON = "How common"
    MATTERS = "What matters most"
    SHARES = "Shares"
    SURE = "How sure we are"


MOST_LINES = {Part.MATTERS: FINDINGS + 5, Part.SHARES: BARS, Part.SURE: 4 + _CAUTIONS}
PAGE_ONE = Schema(
    [
        Field("part", "Part", "text"), Field("lead", "Lead", "label"), Field("text", "Text", "text"),
        Field("variable", "Variable", "text"), Field("share", "Share", "percent"),
    ],
    first_rows=(Part.TITLE, Part.COMMON),
)  # fmt: skip


def _named(fit: Fit, some: Sequence[Lead], last: str = "and") -> str:
    """The predictors in full, if that is not too long to read."""
    names, labels = [one.driver.variable.name for one in some], labels_of(fit, are_cut=False)
    if sum(len(labels[name]) for name in names[:_MOST_NAMED]) > _LONGEST_LIST:
        labels = labels_of(fit)
    return listed((name_text(labels[name]) for name in names), _MOST_NAMED, last)


def _explained_away(account: Account, linked: list[Lead], is_first: bool) -> _Line:
    """The line for predictors that are linked with the outcome only until the others are allowed for."""
    fit, others, (first, *rest) = account.fit, "the other predictors", linked
    together = np.any([one.driver.regressors for one in linked], axis=0)
    if is_first and rest and joint_test(fit, together, is_dominant=True).p < 1 - fit.options.level:
        text = "each goes with the outcome in the raw figures, but the data cannot tell their parts apart."
        return {"lead": "These matter together.", "text": f"{_named(fit, linked)}: {text}"}
    if account.audience.sees_rows and not (rest or fit.options.matched):
        pattern = finding_of(fit, first.driver, account.audience).pattern
        if isinstance(pattern, Pattern) and pattern.shape is Shape.TWO:
            other = confounder_of(pattern.fit, pattern.variable, pattern.ends)
            others = name_text(labels_of(fit)[other.name]) if other else others
    how_much = "most of it" if any(one.driver.is_clear for one in linked) else "it"
    text = f"{_named(fit, linked)}: the raw figures show a link, but {others} could account for {how_much}."
    return {"lead": "Links in doubt." if rest else "Link in doubt.", "text": text}


def _findings(account: Account, clear: list[Lead]) -> Iterator[_Line]:
    fit, audience, labels = account.fit, account.audience, labels_of(account.fit)
    for number, (driver, _, _, words) in enumerate(clear[:FINDINGS], 1):
        text = finding_text(fit, finding_of(fit, driver, audience), labels, audience.sees_rows, in_full=False)
        lead = f"{number}. {words}" if len(clear) > 1 else words
        yield {"lead": lead, "text": text, "variable": driver.variable.name}
    if more := _named(fit, clear[FINDINGS:]):
        yield {"lead": "Also linked.", "text": sentence(more)}


def _what_matters(account: Account, each: list[Lead]) -> list[_Line]:
    fit, unclear = account.fit, [one for one in each if not one.is_clear]
    lines = list(_findings(account, [one for one in each if one.is_clear]))
    weak = [one for one in unclear if one.driver.is_clear and not one.driver.is_linked]
    untested = [one for one in unclear if np.isnan(one.driver.test.p)]
    if linked := [one for one in unclear if one.driver.is_linked and len(each) > 1]:
        is_first = linked[0] is each[0]
        lines.insert(0 if is_first else len(lines), _explained_away(account, linked, is_first))
    if (rest := [one for one in unclear if one not in weak + untested + linked]) and not lines:
        text = f"These data show no clear link with {_named(fit, rest, 'or')}. More rows might show one."
        lines, rest = [{"lead": "Nothing stands out.", "text": text}], []
    for lead, some, text in (
        ("Weak signs.", weak, f"{{}}: among {len(each)} predictors, a link this weak could be a fluke."),
        ("No clear link.", rest, "{}"),
        ("No verdict.", untested, "{}: these data allow no test."),
    ):
        lines += [{"lead": lead, "text": sentence(text.format(_named(fit, some)))}] * bool(some)
    return lines or [{"lead": "Nothing to compare.", "text": "The model has no predictors."}]


def _shares(fit: Fit, each: list[Lead]) -> Iterator[_Line]:
    """The bars. Where no predictor has a link, the model explains nothing that could be shared out."""
    labels, is_real = labels_of(fit), any(one.is_clear or one.driver.is_linked for one in each)
    for driver, share, is_clear, _ in each[:BARS]:
        name, text = driver.variable.name, "" if is_clear else "Not clear"
        yield {"lead": labels[name], "text": text, "variable": name, "share": share * is_real}


def _on_bends(account: Account) -> Iterator[_Line]:
    if atoms := [bend.atom for bend in bends_of(account.fit, account.audience).values()]:
        labels = labels_of(account.fit)
        names = listed(name_text(labels[atom.column]) for atom in atoms)
        terms, ending = listed(atom.text(as_typed) for atom in atoms), "s" * (len(atoms) > 1)
        text = (
            f"Only this page's ranking and the finding{ending} for {names} follow the bend{ending}. All other"
            f" figures assume a straight line, unless you put {terms} in the model."
        )
        yield {"lead": "The data bend.", "text": text}


def _prediction(fit: Fit) -> str | None:
    """The model's skill on rows that it was not fitted to."""
    try:
        measures = validation_of(fit).measures
    except LogitError:
        return None
    is_auc, start = Measure.AUC in measures, "On rows that it had not seen, the model"
    found = measures[Measure.AUC if is_auc else Measure.R_SQUARED].validated
    (lower, upper), value = found.limits, found.value
    if not value <= 1:
        return None
    interval = f", {level_of(fit)}% interval {lower:.2f} to {upper:.2f}" if lower <= upper else ""
    figures = f"({'AUC' if is_auc else 'R²'} {value:.2f}{interval})".replace("-", "−")
    if min(value, lower) <= (0.5 if is_auc else 0):
        return f"{start} does not clearly beat a guess {figures}."
    if not is_auc:
        return f"{start} explains {value:.0%} of the outcome's variation {figures}."
    grade = next(words for least, words in _GRADES if round(value, 2) >= least)
    if fit.sample.levels:  # its AUC is a mean over several splits, and no chance of picking rightly
        return f"{start} tells the levels apart {grade} {figures}. Guessing gives an AUC of 0.50."
    odds = f"it picks the right one {100 * value:.0f} times in 100, where a coin gets 50"
    return f"{start} tells cases apart {grade}. Shown one with the outcome and one without, {odds} {figures}."


def _how_sure(account: Account) -> Iterator[_Line]:
    fit, cautions = account.fit, [one.brief or one.text for one in account.cautions]
    if (more := len(cautions) - _CAUTIONS + 1) > 1:
        cautions[-more:] = [f"The notes on the model have {counted(more, 'more caution')}."]
    yield from ({"lead": "⚠ Caution.", "text": caution} for caution in cautions)
    yield from _on_bends(account)
    if fit.variables and (skill := _prediction(fit)):
        yield {"lead": "Prediction.", "text": skill}
    has_event = fit.sample.coding or fit.sample.condition
    meaning = f" Counted as the outcome: {event_clause(fit)}." if fit.options.label and has_event else ""
    yield {"lead": "Rows.", "text": account.about_rows + meaning}
    if fit.variables:
        yield {"lead": "Links, not causes.", "text": on_causes(fit)}


def page_one_table(account: Account) -> ResultTable:
    fit, each = account.fit, list(leads(account))
    parts: dict[Part, Iterable[_Line]] = {
        Part.TITLE: [{"text": question(fit)}],
        Part.COMMON: [{"text": how_common(fit, account.audience.sees_rows)}],
        Part.MATTERS: _what_matters(account, each),
        Part.SHARES: _shares(fit, each),
        Part.SURE: _how_sure(account),
    }
    return PAGE_ONE.of_rows({"part": part.value, **line} for part, lines in parts.items() for line in lines)
