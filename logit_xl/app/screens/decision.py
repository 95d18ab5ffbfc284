"""The screen Decision: which cases to flag at the user's costs, and how well the model predicts."""

import math
from collections.abc import Iterator

import numpy as np

from logit_xl.app.analysis import Analysis, call
from logit_xl.app.blocks import Action, Axis, Block, Chart, Entry, Group, Heading, Paragraph, Trace
from logit_xl.app.figures import footer, grid, numbers, whole_table
from logit_xl.app.refusals import or_refusal
from logit_xl.app.view import View
from logit_xl.cells.numbers import AmbiguousTextError, read_number
from logit_xl.errors import LogitError
from logit_xl.estimands.cutoffs import Rule
from logit_xl.estimands.outcomes import outcome_of
from logit_xl.estimands.scoring import RISK_GROUPS
from logit_xl.fitting.pooled import ImputedFit
from logit_xl.tables.decisions import WORTH_IT, Advice
from logit_xl.tables.printed import fixed
from logit_xl.tables.schema import ResultTable
from logit_xl.workbooks.sections.decisions import ABOUT_COSTS, SKILL, TITLE
from logit_xl.workbooks.styles import FAINT, PALETTE

_VALIDATION = call("LOGIT_VALIDATE")
_SKILL = ("measure", "validated", "validated lower", "validated upper", "apparent")
_NAMED = (Rule.CHEAPEST, Rule.BREAK_EVEN, Rule.NOBODY, Rule.EVERYBODY)  # the table's first rows


def _percent(share: float) -> str:
    """Whole percentages, but never 0% for a few or 100% for nearly all."""
    places = max(0, -math.floor(math.log10(100 * min(share, 1 - share)) + 1e-9)) if 0 < share < 1 else 0
    return f"{fixed(100 * share + 1e-9, places)}%"


def _advice(cutoffs: ResultTable, validation: ResultTable) -> str:
    def at(rule: Rule, key: str) -> float:
        return cutoffs.column(key)[_NAMED.index(rule)]

    area, lower = (validation.column(key)[0] for key in ("validated", "validated lower"))
    cost, nobody, everybody = (at(rule, "validated cost") for rule in _NAMED[1:])
    simple, whom = min((nobody, "nobody"), (everybody, "everybody"), key=lambda pair: pair[0])
    shares = {key: at(Rule.BREAK_EVEN, key) for key in ("cutoff", "flagged", "caught")}
    if np.isnan([area, cost]).any():
        return Advice.UNTESTED.value
    if area < 1 if np.isnan(lower) else lower <= 0.5:
        return Advice.CHANCE.value
    if cost > WORTH_IT * simple or shares["flagged"] in (0, 1):
        return Advice.NO_GAIN.value.format(whom=whom)
    shares["saving"] = 1 - cost / simple
    return Advice.USE.value.format(whom=whom, **{key: _percent(share) for key, share in shares.items()})


def _cost_chart(cutoffs: ResultTable) -> Chart:
    rules = np.array(cutoffs.column("rule"))
    flagged, cost = (np.array(numbers(cutoffs, f"validated {key}")) for key in ("flagged", "cost"))
    traces = []
    for rule, colour in zip((Rule.ROUND, *_NAMED[1:]), PALETTE, strict=False):
        x, y = (figures[rules == rule.value].tolist() for figures in (flagged, cost))
        is_line = rule is Rule.ROUND
        traces.append(
            Trace("line", "Any cutoff", x, y, colour)
            if is_line
            else Trace("points", rule.value, x, y, colour)
        )
    across = Axis("Cases flagged, riskiest first", in_percent=True)
    return Chart("The cost on new cases", traces, across, Axis("Cost per case", from_zero=True))


def read_cost(typed: str) -> float | None:
    try:
        return read_number(typed)
    except AmbiguousTextError as error:
        raise LogitError(f"Under Decision, the cost {error}") from None


def _cutoff(view: View, analysis: Analysis) -> Iterator[Block]:
    """The example costs make flagging nobody cost about what flagging everybody does."""
    even = analysis.answer(call("LOGIT_CUTOFF", missed_cost=1, false_alarm_cost=1))
    rate = even.column("cost")[_NAMED.index(Rule.NOBODY)]
    entries = [
        Entry(text, Action("edit", "text", field), getattr(view.study, field) or str(max(1, round(odds))))
        for text, field, odds in (
            ("Cost of a missed event", "missed_cost", (1 - rate) / rate),
            ("Cost of a false alarm", "false_alarm_cost", rate / (1 - rate)),
        )
    ]
    yield Group("fields", entries)
    yield Paragraph(f"Type your own costs. {ABOUT_COSTS}", "note")
    missed, false_alarm = (read_cost(entry.value) or 0 for entry in entries)
    if min(missed, false_alarm) <= 0:
        raise LogitError("Type two costs above zero.")
    asked = call("LOGIT_CUTOFF", missed_cost=missed, false_alarm_cost=false_alarm)
    table = analysis.answer(asked)
    yield Paragraph(_advice(table, analysis.answer(_VALIDATION)), "headline")
    yield _cost_chart(table)
    yield grid("The rules side by side", table, asked, rows=range(len(_NAMED)))
    yield from footer(table)


def _risk_charts(analysis: Analysis) -> Iterator[Block]:
    groups, roc = (analysis.answer(call(name)) for name in ("LOGIT_CALIBRATION", "LOGIT_ROC"))
    predicted, observed = (numbers(groups, key)[:RISK_GROUPS] for key in ("predicted", "observed"))
    most = [0, float(np.nanmax(predicted + observed))]
    calibration = [
        Trace("guide", "Perfect", most, most, FAINT),
        Trace("points", "Groups of risk", predicted, observed, PALETTE[0]),
    ]
    curve = [
        Trace("guide", "Guessing", [0, 1], [0, 1], FAINT),
        Trace("line", "The model", numbers(roc, "false_alarms"), numbers(roc, "sensitivity"), PALETTE[0]),
    ]
    charts = [
        Chart(f"{caption}, on the fitted rows", traces, Axis(across, True, True), Axis(up, True, True))
        for caption, traces, across, up in (
            ("Calibration", calibration, "Predicted risk", "Observed rate"),
            ("ROC curve", curve, "Non-events flagged", "Events caught"),
        )
    ]
    yield Group("halves", charts)


def decision(view: View) -> Iterator[Block]:
    analysis = view.analysis
    fit = analysis.fit
    has_risks = outcome_of(fit).has_risks and not (fit.sample.levels or fit.options.matched)
    skill = or_refusal(whole_table("Checked by cross-validation", analysis, _VALIDATION, *_SKILL))
    if has_risks:
        yield Group("card", [Heading(TITLE), *or_refusal(_cutoff(view, analysis))])
        skill += [] if isinstance(fit, ImputedFit) else or_refusal(_risk_charts(analysis))
    yield Group("card", [Heading(SKILL), *skill])
    if fit.sample.levels:
        yield Paragraph("For a cutoff, click the values that make the event, under Columns.", "note")
