"""The findings in plain sentences, which describe the model and claim no cause."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from logit_xl.derived.search import helpers_of
from logit_xl.errors import listed
from logit_xl.estimands.bends import bends_of
from logit_xl.estimands.defaults import main_variables
from logit_xl.estimands.drivers import Driver
from logit_xl.estimands.findings import finding_of, ranked
from logit_xl.estimands.shapes import Audience
from logit_xl.fitting.models import Fit
from logit_xl.language.model import Atom
from logit_xl.tables.findings import finding_text
from logit_xl.tables.headline import how_common
from logit_xl.tables.methods import averaging_method, error_method, rows_line
from logit_xl.tables.notes import Caution, caution_records
from logit_xl.tables.prose import is_phrase, sentence, short_labels
from logit_xl.tables.schema import ResultTable
from logit_xl.tables.schemas import EXPLANATION, Topic, by_topic
from logit_xl.tables.vocabulary import vocabulary_of

_UNCUT = 400  # characters
_AHEAD = 1.2  # times the next share, for a predictor to matter most


class Account(NamedTuple):
    """A model, with what its readers may be told of it."""

    fit: Fit
    audience: Audience
    cautions: Sequence[Caution]
    about_rows: str
    about_errors: str


def full_account(fit: Fit) -> Account:
    return Account(fit, Audience(), caution_records(fit), rows_line(fit), error_method(fit))


class Lead(NamedTuple):
    driver: Driver
    share: float
    is_clear: bool  # by its test or by its bend, and beyond a fluke
    words: str  # that name it


def labels_of(fit: Fit, are_cut: bool = True) -> dict[str, str]:
    """Each predictor's label. Uncut, it loses only the stem that a battery of questions shares."""
    names = [one.name for one in main_variables(fit)]
    return short_labels(names) if are_cut else short_labels(names, _UNCUT)


def leads(account: Account) -> Iterator[Lead]:
    """Each predictor from the greatest down. Only the first of a battery of questions has its stem."""
    fit, audience, labels, has_stem = account.fit, account.audience, labels_of(account.fit, False), False
    shares, bends = ranked(fit, audience), bends_of(fit, audience)
    for place, (driver, share) in enumerate(shares.items()):
        name = driver.variable.name
        is_clear = name in bends or (driver.is_clear and not driver.is_among_many)
        words = labels[name] if has_stem else name
        has_stem |= is_clear and labels[name] != name
        if is_clear and place == 0 and len(shares) > 1 and share > _AHEAD * list(shares.values())[1]:
            is_awkward = is_phrase(name) or re.search("[^siu]s$", name)  # as a plural would be
            words = f"Matters most: {name}" if is_awkward else f"{name} matters most"
        yield Lead(driver, share, is_clear, sentence(words))


def on_causes(fit: Fit) -> str:
    unless = ", unless it says otherwise" * bool(helpers_of(fit))
    others = f"Each comparison leaves the other predictors as observed{unless}. " * (len(fit.variables) > 1)
    return f"{others}These are patterns in the data, and need not be what a real change would bring."


def methods_paragraph(account: Account) -> str:
    fit, formula = account.fit, account.fit.formula
    averaging = (
        " Each average sets a predictor to one value for every row and averages the model's predictions"
        " (marginal standardisation)."
    ) * (not fit.options.matched)
    names = listed(short_labels(formula.predictors, _UNCUT).values(), most=30) or "an intercept alone"
    is_plain = all(term == (Atom(term[0].column),) for term in formula.terms)
    return (
        f"We fitted a {vocabulary_of(fit).name} regression of {fit.sample.event} on"
        f" {names}{f' ({formula})' * (not is_plain)}. {account.about_rows}"
        f" {account.about_errors}{averaging} {averaging_method(fit)}"
    )


def explanation_table(account: Account) -> ResultTable:
    """The summary, a finding for each predictor from the greatest down, the cautions and the methods."""
    fit, audience, labels = account.fit, account.audience, labels_of(account.fit)
    rest = on_causes(fit) if labels else "The model has no predictors."
    rows = [(Topic.SUMMARY.value, f"{how_common(fit, audience.sees_rows)} {rest}")]
    for driver, _, _, lead in leads(account):
        text = finding_text(fit, finding_of(fit, driver, audience), labels, audience.sees_rows, in_full=True)
        rows.append((driver.variable.name, f"{lead} {text}"))
    rows += [(Topic.CAUTION.value, caution.text) for caution in account.cautions]
    return by_topic(EXPLANATION, [*rows, (Topic.METHODS.value, methods_paragraph(account))])
