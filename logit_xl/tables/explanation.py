"""The findings in plain sentences, which describe the model and claim no cause."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from logit_xl.derived.search import helpers_of
from logit_xl.errors import listed
from logit_xl.estimands.bends import bends_of
from logit_xl.estimands.defaults import main_variables
from logit_xl.estimands.drivers import Driver
from logit_xl.estimands.findings import finding_of, ranked
from logit_xl.estimands.shapes import Audience
from logit_xl.fitting.models import Fit
from logit_xl.tables.findings import finding_text
from logit_xl.tables.headline import how_common
from logit_xl.tables.methods import averaging_method, error_method, rows_line
from logit_xl.tables.notes import cautions
from logit_xl.tables.prose import is_phrase, sentence, short_labels
from logit_xl.tables.schema import ResultTable
from logit_xl.tables.schemas import EXPLANATION, Topic, by_topic
from logit_xl.tables.vocabulary import vocabulary_of

_AHEAD = 1.2  # times the next share, for a predictor to matter most


class Account(NamedTuple):
    """A model, with what its readers may be told of it."""

    fit: Fit
    audience: Audience
    cautions: Iterable[str]
    about_rows: str
    about_errors: str


def full_account(fit: Fit) -> Account:
    return Account(fit, Audience(), cautions(fit), rows_line(fit), error_method(fit))


def labels_of(fit: Fit) -> dict[str, str]:
    return short_labels(one.name for one in main_variables(fit))


def leads(account: Account) -> Iterator[tuple[Driver, bool, str]]:
    """Each predictor from the greatest down, whether it has a clear link, and the words that name it."""
    fit, audience = account.fit, account.audience
    shares, bends = ranked(fit, audience), bends_of(fit, audience)
    for place, (driver, share) in enumerate(shares.items()):
        name, is_bent = driver.variable.name, driver.variable.name in bends
        is_first = place == 0 and len(shares) > 1 and share > _AHEAD * list(shares.values())[1]
        if is_first and (is_bent or (driver.is_clear and not driver.is_among_many)):
            name = f"Matters most: {name}" if is_phrase(name) else f"{name} matters most"
        yield driver, driver.is_clear or is_bent, sentence(name)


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
    return (
        f"We fitted a {vocabulary_of(fit).name} regression of {fit.sample.event} on"
        f" {listed(formula.predictors, most=30) or 'an intercept alone'} ({formula}). {account.about_rows}"
        f" {account.about_errors}{averaging} {averaging_method(fit)}"
    )


def explanation_table(account: Account) -> ResultTable:
    """The summary, a finding for each predictor from the greatest down, the cautions and the methods."""
    fit, audience, labels = account.fit, account.audience, labels_of(account.fit)
    rest = on_causes(fit) if labels else "The model has no predictors."
    rows = [(Topic.SUMMARY.value, f"{how_common(fit, audience.sees_rows)} {rest}")]
    for driver, _, lead in leads(account):
        text = finding_text(fit, finding_of(fit, driver, audience), labels, audience.sees_rows, in_full=True)
        rows.append((driver.variable.name, f"{lead} {text}"))
    rows += [(Topic.CAUTION.value, caution) for caution in account.cautions]
    return by_topic(EXPLANATION, [*rows, (Topic.METHODS.value, methods_paragraph(account))])
