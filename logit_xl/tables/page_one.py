"""The first page of a report: how common the outcome is, what matters most, and how sure that is."""

from collections.abc import Iterable, Iterator
from enum import Enum
from typing import Any

import numpy as np

from logit_xl.errors import LogitError, counted, listed
from logit_xl.estimands.bends import bends_of
from logit_xl.estimands.drivers import Driver, drivers_of
from logit_xl.estimands.findings import finding_of
from logit_xl.estimands.observed import confounder_of
from logit_xl.estimands.shapes import Pattern, Shape
from logit_xl.estimands.validation import Measure, validation_of
from logit_xl.fitting.models import Fit
from logit_xl.tables.explanation import Account, labels_of, leads, on_causes
from logit_xl.tables.findings import finding_text
from logit_xl.tables.headline import event_clause, how_common, question
from logit_xl.tables.prose import name_text, sentence
from logit_xl.tables.schema import Field, ResultTable, Schema
from logit_xl.tables.vocabulary import level_of

FINDINGS, BARS, CAUTIONS, _MOST_NAMED = 5, 8, 3, 6
_GRADES = ((0.9, "very well"), (0.8, "well"), (0.7, "fairly well"), (0.6, "only roughly"), (0, "poorly"))
_Line = dict[str, Any]


class Part(Enum):
    TITLE = "Title"
    COMMON = "How common"
    MATTERS = "What matters most"
    SHARES = "Shares"
    SURE = "How sure we are"


MOST_LINES = {Part.MATTERS: FINDINGS + 4, Part.SHARES: BARS, Part.SURE: 3 + CAUTIONS}
PAGE_ONE = Schema(
    [
        Field("part", "Part", "text"), Field("lead", "Lead", "label"), Field("text", "Text", "text"),
        Field("variable", "Variable", "text"), Field("share", "Share", "percent"),
    ],
    first_rows=(Part.TITLE, Part.COMMON),
)  # fmt: skip


def _named(fit: Fit, drivers: Iterable[Driver], last: str = "and") -> str:
    labels = labels_of(fit)
    return listed((name_text(labels[one.variable.name]) for one in drivers), _MOST_NAMED, last)


def _explained_away(account: Account, drivers: list[Driver], is_first: bool) -> _Line:
    """The line for predictors that are linked with the outcome only until the others are allowed for."""
    fit, others, (first, *rest) = account.fit, "the other predictors are", drivers
    if is_first and rest:
        text = "each goes with the outcome, but they overlap too much for the data to tell their own parts."
        return {"lead": "These matter together.", "text": f"{_named(fit, drivers)}: {text}"}
    if account.audience.sees_rows and not (rest or fit.options.matched):
        pattern = finding_of(fit, first, account.audience).pattern
        if isinstance(pattern, Pattern) and pattern.shape is Shape.TWO:
            other = confounder_of(pattern.fit, first.variable, pattern.ends)
            others = f"{name_text(labels_of(fit)[other.name])} is" if other else others
    text = f"the raw figures show a link, which is no longer clear once {others} allowed for."
    return {
        "lead": f"No clear link of {'their' if rest else 'its'} own.",
        "text": f"{_named(fit, drivers)}: {text}",
    }


def _findings(account: Account, clear: list[tuple[Driver, str]]) -> Iterator[_Line]:
    fit, audience, labels = account.fit, account.audience, labels_of(account.fit)
    for number, (driver, lead) in enumerate(clear[:FINDINGS], 1):
        text = finding_text(fit, finding_of(fit, driver, audience), labels, audience.sees_rows, in_full=False)
        lead = f"{number}. {lead}" if len(clear) > 1 else lead
        yield {"lead": lead, "text": text, "variable": driver.variable.name}
    if more := _named(fit, (driver for driver, _ in clear[FINDINGS:])):
        yield {"lead": "Also linked.", "text": sentence(more)}


def _what_matters(account: Account) -> list[_Line]:
    fit, each = account.fit, list(leads(account))
    lines = list(_findings(account, [(driver, lead) for driver, is_clear, lead in each if is_clear]))
    unclear = [driver for driver, is_clear, _ in each if not is_clear]
    untested = [one for one in unclear if np.isnan(one.test.p)]
    if linked := [one for one in unclear if one.is_linked and len(each) > 1]:
        is_first = linked[0] is each[0][0]
        lines.insert(0 if is_first else len(lines), _explained_away(account, linked, is_first))
    if (rest := [one for one in unclear if one not in untested + linked]) and lines:
        lines.append({"lead": "No clear link.", "text": sentence(_named(fit, rest))})
    elif rest:
        text = f"These data show no clear link with {_named(fit, rest, 'or')}. More rows might show one."
        lines.append({"lead": "Nothing stands out.", "text": text})
    if untested:
        lines.append(
            {"lead": "No verdict.", "text": f"These data cannot test {_named(fit, untested, 'or')}."}
        )
    return lines or [{"lead": "Nothing to compare.", "text": "The model has no predictors."}]


def _shares(account: Account) -> Iterator[_Line]:
    """The bars. Where no predictor has a link, the model explains nothing that could be shared out."""
    fit = account.fit
    drivers, labels, bends = drivers_of(fit), labels_of(fit), bends_of(fit, account.audience)
    is_real = any(one.is_linked or (one.is_clear and not one.is_among_many) for one in drivers)
    for one in drivers[:BARS]:
        name, text = one.variable.name, "" if one.is_clear else "No clear link of its own"
        label = labels[name] + " (as a line)" * (name in bends)
        yield {"lead": label, "text": text, "variable": name, "share": one.share * is_real}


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
    pair = "two with different outcomes" if fit.sample.levels else "one with the outcome and one without"
    odds = f"Given {pair}, it picks rightly {value:.0%} of the time"
    return f"{start} tells cases apart {grade}. {odds} {figures}."


def _how_sure(account: Account) -> Iterator[_Line]:
    fit, cautions = account.fit, list(account.cautions)
    if len(cautions) > CAUTIONS:
        cautions[CAUTIONS - 1 :] = [
            f"The notes on the model have {counted(len(cautions) - CAUTIONS + 1, 'more caution')}."
        ]
    yield from ({"lead": "⚠ Caution.", "text": caution} for caution in cautions)
    if fit.variables and (skill := _prediction(fit)):
        yield {"lead": "Prediction.", "text": skill}
    has_event = fit.sample.coding or fit.sample.condition
    meaning = f" Counted as the outcome: {event_clause(fit)}." if fit.options.label and has_event else ""
    yield {"lead": "Rows.", "text": account.about_rows + meaning}
    if fit.variables:
        yield {"lead": "Links, not causes.", "text": on_causes(fit)}


def page_one_table(account: Account) -> ResultTable:
    fit = account.fit
    parts: dict[Part, Iterable[_Line]] = {
        Part.TITLE: [{"text": question(fit)}],
        Part.COMMON: [{"text": how_common(fit, account.audience.sees_rows)}],
        Part.MATTERS: _what_matters(account),
        Part.SHARES: _shares(account),
        Part.SURE: _how_sure(account),
    }
    return PAGE_ONE.of_rows({"part": part.value, **line} for part, lines in parts.items() for line in lines)
