"""What a reader must be told beside one number: why its interval is wide or absent, and whom it describes."""

from collections.abc import Sequence

from logit_xl.errors import listed, quoted
from logit_xl.fitting.evidence import Evidence, Shortfall, Widening
from logit_xl.fitting.models import Model
from logit_xl.scenarios.collinearity import NearlyFixed, nearly_fixed, pulled_apart
from logit_xl.scenarios.scenario import Group, Scenario

RAISED = "The p-value is raised, since the test rests on little evidence."


def _unit(fit: Model) -> str:
    return "cluster" if fit.options.cluster else "PSU" if fit.options.psu or fit.options.replicates else "row"


def why_no_interval(fit: Model, shortfall: Shortfall) -> str:
    """A clause that follows "withheld:"."""
    unit, remedy = _unit(fit), "for this model; use logistic regression"
    return {
        Shortfall.ONE_UNIT: f"it rests largely on a single {unit}, which cannot show how {unit}s vary",
        Shortfall.FEW_EVENTS: f"it rests on too few events {remedy}",
        Shortfall.FEW_NON_EVENTS: f"it rests on too few cases without the event {remedy}",
    }[shortfall]


def evidence_note(fit: Model, evidence: Evidence) -> str:
    """A clause on an interval that is not the usual one; empty for one that is."""
    if evidence.shortfall:
        return f"interval withheld: {why_no_interval(fit, evidence.shortfall)}"
    if not evidence.widening:
        return ""
    reason = {
        Widening.FEW_UNITS: f"it rests mostly on a few {_unit(fit)}s",
        Widening.DISPERSION: "the rows may vary more than binomially",
        Widening.SKEW: "it rests on very few cases of one outcome",
        Widening.SEPARATED_ROWS: "it rests on rows that all had the same outcome",
    }[evidence.widening]
    return f"interval widened: {reason}"


def going_together(column: NearlyFixed) -> str:
    return f"{listed(map(quoted, column.names), most=4)} go closely together"


def scenario_note(fit: Model, scenarios: Sequence[Scenario], group: Group) -> str:
    """A clause for scenarios that make up people who do not exist; empty for others."""
    column = pulled_apart(fit, scenarios, group)
    return f"describes people unlike any in the data, where {going_together(column)}" if column else ""


def small_changes_note(fit: Model, name: str) -> str:
    """A clause for a slope that holds still the predictors which all but fix its own; empty for others."""
    column = next((column for column in nearly_fixed(fit) if column.names[0] == name), None)
    return f"true only of small changes, since {going_together(column)}" if column else ""
