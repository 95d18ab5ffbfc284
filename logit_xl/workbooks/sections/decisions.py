"""Which cases to flag, and how far to trust the model. The costs are live in every edition.

LOGIT_CUTOFF's shares do not depend on the costs, so one call serves, and native formulas do the rest.
"""

from dataclasses import dataclass

from logit_xl.estimands.cutoffs import MOST_CORNERS, ROUND_CUTOFFS, Rule
from logit_xl.estimands.validation import Measure
from logit_xl.tables.decisions import CUTOFFS, WORTH_IT, Advice
from logit_xl.workbooks.contents import Axis, Chart, Content, Formula, Input, Series
from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.sections.tables import PlacedTable, result_table

TypedCosts = tuple[float | None, float | None]  # of a missed event, and of a false alarm
TITLE, SKILL = "Which cases to flag", "How well does it predict new cases?"
DECISION_WIDTHS = (36, *[14] * 6)
VALIDATION_ROWS = 13  # with the header and the most notes
_ROUND, _CORNERS = CUTOFFS.row(Rule.ROUND), CUTOFFS.row(Rule.ROUND) + len(ROUND_CUTOFFS)  # their first rows
_PER = 1000  # cases, for which a cost is given
_LINE_HEIGHT = 17.0  # points
ABOUT_COSTS = (
    "They are in any one unit, and start as examples. A missed event is one that was not flagged. A false "
    "alarm is a flagged case that has no event."
)
_RULES = (
    "Break-even is the risk at which flagging a case pays for itself. Cheapest is picked with hindsight, so "
    "it looks better than it will be: prefer it only if it saves much, on thousands of cases. The figures "
    "for new cases come from cross-validation, which tests each row on a refit that never saw it."
)


def _percent(share: object) -> str:
    """A share in words: whole percentages, but never 0% for a few or 100% for nearly all."""
    places = f"IF(AND({share}>0,{share}<1),MAX(0,-INT(LOG10(100*MIN({share},1-{share}))+1E-9)),0)"
    return f'ROUND(100*{share}+1E-9,{places})&"%"'


def _paragraph(sheet: Sheet, place: Ref, formula: str, style: str, lines: int) -> None:
    """A sentence with room for its longest form, since a merged cell's row never grows."""
    sheet.heights[place.row] = lines * _LINE_HEIGHT
    sheet.merge(place, Formula(formula), style)


def _has_auc(validation: PlacedTable) -> str:
    """A test that the table has an AUC, which it may not after a refit."""
    name, area = (validation.cell(Measure.AUC, key) for key in ("measure", "validated"))
    return f'IFERROR(AND({name}&""="{Measure.AUC.value}",ISNUMBER({area})),FALSE)'


def skill_sentence(sheet: Sheet, validation: PlacedTable) -> None:
    """The validated AUC, in words."""
    keys = "validated", "validated lower", "validated upper", "apparent"
    area, lower, upper, apparent = (validation.cell(Measure.AUC, key) for key in keys)
    limits = f'IF(ISNUMBER({lower})," ("&FIXED({lower},2)&" to "&FIXED({upper},2)&")","")'
    words = (
        f'"The validated AUC is "&FIXED({area},2)&{limits}&", against "&FIXED({apparent},2)&" on the fitted '
        'rows. It is how often the model ranks a new case with the event above one without; guessing gives "&'
        'FIXED(0.5,2)&"."'
    )
    _paragraph(sheet, sheet.take(1), f'IF({_has_auc(validation)},{words},"")', "text", 2)


@dataclass(frozen=True)
class _Costing:
    """Native formulas over LOGIT_CUTOFF's table at costs of 1 and 1."""

    table: PlacedTable
    break_even: Ref  # empty unless both costs are usable, and so are the next three
    of_nobody: Ref
    per_flagged: Ref
    per_caught: Ref

    def rows(self, key: str, first: int, count: int) -> Ref:
        return self.table.ref.down(CUTOFFS.place(key), first, count)

    def at(self, key: str, row: object) -> str:
        return f"INDEX({self.table.column(key)},{row})"

    def cost(self, flagged: object, caught: object) -> str:
        return f"({self.of_nobody}+{self.per_flagged}*{flagged}-{self.per_caught}*{caught})"


def _costing(look_ups: Sheet, table: PlacedTable, missed: Ref, false_alarm: Ref) -> _Costing:
    """Missed · rate · (1 - caught) + false alarm · (flagged - rate · caught), gathered by share."""
    rate = table.cell(Rule.NOBODY, "cost")
    are_costs = f"AND(COUNT({missed},{false_alarm},{rate})=3,MIN({missed},{false_alarm})>0)"
    parts = {
        "Exact break-even": f"{false_alarm}/({missed}+{false_alarm})",
        "Cost of nobody": f"{_PER}*{missed}*{rate}",
        "Per share flagged": f"{_PER}*{false_alarm}",
        "Per share caught": f"{_PER}*({missed}+{false_alarm})*{rate}",
    }
    usable = {label: Formula(f'IFERROR(IF({are_costs},{part},""),"")') for label, part in parts.items()}
    return _Costing(table, *(look_ups.labelled(label, part) for label, part in usable.items()))


def _chosen_rows(look_ups: Sheet, costing: _Costing) -> dict[Rule, Ref]:
    """The row of the table that each rule takes at these costs, as `estimands/cutoffs.py` chooses it."""
    below, above = (costing.rows("cutoff", _ROUND + k, len(ROUND_CUTOFFS) - 3) for k in (1, 2))
    flagged, caught = (costing.rows(key, _CORNERS, MOST_CORNERS) for key in ("flagged", "caught"))
    each = f"IF(ISNUMBER({flagged}),{costing.cost(flagged, caught)}/{costing.per_caught})"
    rows = {
        Rule.BREAK_EVEN: f"{_ROUND + 1}+SUM(IF(({below}+{above})/2<{costing.break_even}+1E-12,1,0))",
        Rule.CHEAPEST: f"{_CORNERS - 1}+MATCH(1,IF({each}<=MIN({each})+1E-9,1,0),0)",
        **{rule: str(CUTOFFS.row(rule)) for rule in (Rule.NOBODY, Rule.EVERYBODY)},
    }
    chosen = {}
    for rule, row in rows.items():
        found = look_ups.labelled(rule.value, Formula(f'IFERROR({row},"")', array=True))
        # Calc passes no first change on through an array formula, so a plain one must read the costs too.
        chosen[rule] = look_ups.labelled("Its row", Formula(f'IF({costing.break_even}="","",{found})'))
    return chosen


def _comparison(sheet: Sheet, costing: _Costing, chosen: dict[Rule, Ref]) -> dict[Rule, Ref]:
    """A line for each rule: name, cutoff, flagged, caught and cost, and then the last two validated."""
    lines: list[list[Content]] = []
    for rule, row in chosen.items():
        keys = "cutoff", "flagged", "caught", "validated flagged", "validated caught"
        cutoff, flagged, caught, new_flagged, new_caught = (costing.at(key, row) for key in keys)
        figures = [
            (cutoff, cutoff), (flagged, flagged), (caught, caught), (caught, costing.cost(flagged, caught)),
            (new_caught, new_caught), (new_caught, costing.cost(new_flagged, new_caught)),
        ]  # fmt: skip
        cells = [Formula(f'IF(ISNUMBER({needed}),{figure},"")') for needed, figure in figures]
        lines.append([rule.value, *cells])
    header = ["Rule", "Cutoff", "Cases flagged", "Events caught", f"Cost per {_PER:,} cases"]
    styles = "text", "0.00%", "percent", "percent", "#,##0", "percent", "#,##0"
    body = sheet.cells(lines, styles, [*header, "Caught, on new cases", "Cost, on new cases"])
    return {rule: body.part(row, rows=1) for row, rule in enumerate(chosen)}


def _advice(lines: dict[Rule, Ref], validation: PlacedTable) -> str:
    """The sentence to act on. The model must beat both chance and the better rule that needs no model."""
    _, cutoff, flagged, caught, _, _, cost = lines[Rule.BREAK_EVEN].cells()
    nobody, everybody = (lines[rule].cells()[-1] for rule in (Rule.NOBODY, Rule.EVERYBODY))
    simple, whom = f"MIN({nobody},{everybody})", f'IF({nobody}<={everybody},"nobody","everybody")'
    area, lower = (validation.cell(Measure.AUC, key) for key in ("validated", "validated lower"))
    shares = {"cutoff": cutoff, "flagged": flagged, "caught": caught, "saving": f"(1-{cost}/{simple})"}
    parts = {name: f'"&{_percent(share)}&"' for name, share in shares.items()} | {"whom": f'"&{whom}&"'}

    def worded(advice: Advice) -> str:
        return f'"{advice.value.format(**parts)}"'

    instead = {
        f"NOT({_has_auc(validation)})": worded(Advice.UNTESTED),
        f'{cost}=""': '"Type two costs above zero."',
        f"IF(ISNUMBER({lower}),{lower}<=0.5,{area}<1)": worded(Advice.CHANCE),
        f"OR({cost}>{WORTH_IT}*{simple},{flagged}=0,{flagged}=1)": worded(Advice.NO_GAIN),
    }
    tests = "".join(f"IF({test},{words}," for test, words in instead.items())
    return tests + worded(Advice.USE) + ")" * len(instead)


def _cost_chart(look_ups: Sheet, costing: _Costing, chosen: dict[Rule, Ref]) -> Chart:
    def costed(flagged: Ref, caught: Ref) -> Formula:
        return Formula(f"IFERROR({costing.cost(flagged, caught)},NA())")

    keys = "validated flagged", "validated caught"
    flagged, caught = (costing.rows(key, _ROUND, len(ROUND_CUTOFFS)) for key in keys)
    line = look_ups.cells([[costed(*pair)] for pair in zip(flagged.cells(), caught.cells(), strict=True)])
    series = [Series("Any cutoff", flagged, line)]
    for rule, colour in ((Rule.BREAK_EVEN, 1), (Rule.NOBODY, 2), (Rule.EVERYBODY, 3)):
        shares = [Formula(f"IFERROR({costing.at(key, chosen[rule])}+0,NA())") for key in keys]
        x, its_caught = look_ups.cells([shares]).cells()
        series.append(Series(rule.value, x, look_ups.cells([[costed(x, its_caught)]]), "points", colour))
    across, up = Axis("Cases flagged, from the highest risk down", "0%", 0, 1), f"Cost per {_PER:,} cases"
    return Chart("The cost on new cases", series, across, Axis(up, "#,##0", low=0))


def costs(
    sheet: Sheet, look_ups: Sheet, model: object, validation: PlacedTable, typed: TypedCosts = (None, None)
) -> None:
    """The advice, the two costs, the rules side by side, and their chart."""
    table = result_table(
        look_ups, "LOGIT_CUTOFF", model, 1, 1, rows=_CORNERS + MOST_CORNERS + 8, schema=CUTOFFS
    )
    rate, place = table.cell(Rule.NOBODY, "cost"), sheet.take(1)
    # The examples follow the rows, and make flagging nobody cost about what flagging everybody does.
    missed, false_alarm = (
        sheet.labelled(label, Input(own or Formula(f"IFERROR(MAX(1,ROUND({odds},0)),1)")), name=name)
        for label, own, odds, name in (
            ("Cost of a missed event", typed[0], f"(1-{rate})/{rate}", "MissedCost"),
            ("Cost of a false alarm", typed[1], f"{rate}/(1-{rate})", "FalseAlarmCost"),
        )
    )
    sheet.text(f"Type your own costs in the yellow cells. {ABOUT_COSTS}", "note")
    costing = _costing(look_ups, table, missed, false_alarm)
    chosen = _chosen_rows(look_ups, costing)
    _paragraph(sheet, place, _advice(_comparison(sheet, costing, chosen), validation), "label", 3)
    sheet.text(_RULES, "note")
    sheet.chart(_cost_chart(look_ups, costing, chosen), rows=15)
