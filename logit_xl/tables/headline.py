"""The question that a model answers, and how common its outcome is."""

import re

from logit_xl.cells.words import YES_NO, level_key
from logit_xl.errors import counted, listed
from logit_xl.estimands.outcomes import outcome_of
from logit_xl.fitting.matched import MatchedFit
from logit_xl.fitting.models import Fit
from logit_xl.products import dot
from logit_xl.scenarios.scenario import group_of
from logit_xl.tables.prose import in_quotes, level_text, rounding_for

# A label that starts so can follow "Who". Other past forms may be passive, as in "admitted to hospital".
_DEED = re.compile(
    r"(was|were|is|are|has|have|had|did|would|will|can|could|left|quit|got|won|lost|paid|bought|sold|went|came"
    r"|made|took|gave|said|felt|fell|chose|became|died|survived|defaulted|churned|voted|responded|passed|failed"
    r"|resigned|renewed|graduated|recovered|relapsed|agreed|cancell?ed|subscribed|smoked|stayed|dropped|clicked"
    r"|attended|applied|complained|switched|moved|replied|retired|claimed"
    r"|\w+ed (the|an?|their|our))(?![\w-])",
    re.IGNORECASE,
)
_PLURALS = {"was": "were", "is": "are", "has": "have"}
_IN_A_TITLE, _IN_FULL = 140, 400  # characters


def deed_of(fit: Fit, for_several: bool = True) -> str | None:
    """The label as what someone did, if it reads so."""
    label = fit.options.label
    if not (label and _DEED.match(label)) or fit.sample.levels or not outcome_of(fit).has_risks:
        return None
    verb, space, rest = label.rstrip(".?").partition(" ")
    forms = _PLURALS if for_several else {several: one for one, several in _PLURALS.items()}
    return forms.get(verb.lower(), verb.lower()) + space + rest


def _event_levels(fit: Fit) -> str | None:
    """The value or values that make the event, unless a condition or a count does."""
    sample = fit.sample
    return sample.event.removeprefix(f"{fit.formula.outcome_columns[0]} = ") if sample.coding else None


def question(fit: Fit) -> str:
    if deed := deed_of(fit, for_several=False):
        return f"Who {deed}?"
    levels = _event_levels(fit)
    is_plain = fit.options.counts_events or (levels and (levels == "1" or YES_NO.get(level_key(levels))))
    subject = fit.formula.outcome_columns[0] if is_plain else fit.sample.event
    return f"What predicts {in_quotes(fit.options.label or subject, _IN_A_TITLE)}"


def event_clause(fit: Fit) -> str:
    """The event, in words that can follow "In 20 cases,"."""
    name, coding = in_quotes(fit.formula.outcome_columns[0], _IN_FULL), fit.sample.coding
    if coding and (levels := _event_levels(fit)):
        return f"{name} is {level_text(levels) if coding.other else levels}"
    return f"{name} occurs" if fit.options.counts_events else f"{in_quotes(fit.sample.event, _IN_FULL)} holds"


def how_common(fit: Fit, sees_rows: bool) -> str:
    sample, label, cases = fit.sample, fit.options.label, counted(fit.sample.cases, "case")
    events, name = outcome_of(fit).events(sample), in_quotes(label or sample.event, _IN_FULL)
    if isinstance(fit, MatchedFit):
        return (
            f"In {counted(fit.sets, 'matched set')}, {counted(events, 'row')} where {event_clause(fit)} are"
            f" compared with {sample.cases - events:,.0f} others. Matching hides how common that is, so the"
            " findings are odds ratios, and not probabilities."
        )
    shares, weighted = group_of(fit, None).shares, " (weighted)" if fit.options.weighted_by else ""
    if levels := sample.levels:
        sizes = outcome_of(fit).sizes(sample, shares)
        average = rounding_for(fit, [sizes.max()]).average
        each = [
            f"{level_text(one)} for {average(size)}" for one, size in zip(levels.labels, sizes, strict=True)
        ]
        return f"Of {cases}, {name} is {listed(each, most=len(each))}{weighted}."
    mean = dot(shares, sample.outcome)
    rate = rounding_for(fit, [mean]).average(mean)
    if not outcome_of(fit).has_risks:
        return f"Over {cases}, the average of {name} is {rate}{weighted}."
    deed = deed_of(fit)
    whole, note = f"{sample.cases:,.0f}" if deed else cases, ""
    amount = f"{events:,.0f} of {whole} ({rate})" if sees_rows else f"{rate} of {whole}"
    if weighted:
        amount = f"an estimated {rate}" + " of cases" * (not deed)
        note = f" (weighted; {f'{events:,.0f} of the ' * sees_rows}{sample.cases:,.0f} sampled)"
    told = (
        f"{amount} {deed}" if deed else f"{label}: {amount}" if label else f"In {amount}, {event_clause(fit)}"
    )
    return f"{told[0].upper()}{told[1:]}{note}."
