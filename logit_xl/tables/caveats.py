"""What a reader must be told beside one number: why its interval is wide or absent, and whom it describes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from logit_xl.errors import counted, listed, quoted
from logit_xl.estimands.figures import Withheld
from logit_xl.estimands.imputed import odds_tests
from logit_xl.estimands.people import FEWEST
from logit_xl.fitting.evidence import Evidence, Shortfall, Widening
from logit_xl.fitting.models import Fit, Model
from logit_xl.language.model import Term
from logit_xl.scenarios.collinearity import NearlyFixed, nearly_fixed, pulled_apart
from logit_xl.scenarios.scenario import Group, Scenario

APPARENT = "Measured on the fitted rows, which flatters the model."
RAISED = "The p-value is raised, since the test rests on little evidence."
_CLEAR = 0.05  # shared among the terms that are tested
_USE_LOGIT = "for this model; use logistic regression"
_REASONS = {
    Shortfall.ONE_UNIT: "it rests largely on a single {unit}, which cannot show how {unit}s vary",
    Shortfall.FEW_EVENTS: f"it rests on too few events {_USE_LOGIT}",
    Shortfall.FEW_NON_EVENTS: f"it rests on too few cases without the event {_USE_LOGIT}",
    Widening.FEW_UNITS: "it rests mostly on a few {unit}s",
    Widening.DISPERSION: "the rows may vary more than binomially",
    Widening.SKEW: "it rests on very few cases of one outcome",
    Widening.SEPARATED_ROWS: "it rests on rows that all had the same outcome",
    Withheld.POISSON: "family=poisson has no binomial likelihood",
    Withheld.LINEAR: "family=gaussian has no binomial likelihood",
    Withheld.SURVEY: "with sampling weights or a survey design there is no true likelihood",
    Withheld.CLUSTERED: "the likelihood treats clustered rows as independent",
    Withheld.ROBUST: "se=robust doubts the likelihood that this rests on",
    Withheld.PENALISED: "method=firth maximises a penalised likelihood",
    Withheld.OVERDISPERSED: "the rows vary more than the binomial likelihood allows",
    Withheld.PUBLISHED: "a published model has no likelihood",
    Withheld.DIFFERENT_ROWS: "the models were not fitted to the same rows",
    Withheld.NOT_NESTED: "neither model is nested in the other",
    Withheld.NO_EVENTS: "a linear regression has no events",
    Withheld.LEVELS: "it is for an outcome with two values",
    Withheld.MATCHED: "a matched model gives no probabilities",
    Withheld.GEE: "GEE has no likelihood",
    Withheld.IMPUTED: "imputed copies have no one likelihood",
    Withheld.NO_PREDICTORS: "the model has no predictors",
    Withheld.NO_ERRORS: "some terms have no SE",
    Withheld.FEW_DEGREES: "too few degrees of freedom",
    Withheld.FEW_RISKS: "there are too few distinct risks",
    Withheld.UNEQUAL_ROWS: "it assumes independent rows of equal weight",
}
INTERVAL_NOTES = {
    (reason, unit): f"interval {fate}: {_REASONS[reason].format(unit=unit)}"
    for fate, reasons in (("withheld", Shortfall), ("widened", Widening))
    for reason, unit in product(reasons, ("row", "cluster", "PSU"))
}


def _unit(fit: Model) -> str:
    return "cluster" if fit.options.cluster else "PSU" if fit.options.psu or fit.options.replicates else "row"


def why(fit: Model, reason: Shortfall | Widening | Withheld) -> str:
    """A clause that follows "withheld:" or "widened:"."""
    return _REASONS[reason].format(unit=_unit(fit))


def clauses(*parts: str) -> str:
    """The clauses that are not empty, as one note."""
    return "; ".join(filter(None, parts))


def refusal_note(message: str, with_values: bool) -> str:
    return message if with_values else "The data cannot answer this."  # the message may quote a value


def counted_unless_few(number: float, noun: str) -> str:
    return f"fewer than {FEWEST} {noun}s" if 0 < number < FEWEST else counted(number, noun)


def evidence_note(fit: Model, evidence: Evidence) -> str:
    """A clause on an interval that is not the usual one; empty for one that is."""
    reason = evidence.shortfall or evidence.widening
    return INTERVAL_NOTES[reason, _unit(fit)] if reason else ""


def going_together(column: NearlyFixed) -> str:
    return f"{listed(map(quoted, column.names), most=4)} go closely together"


def scenario_note(fit: Model, scenarios: Sequence[Scenario], group: Group) -> str:
    """Clauses for scenarios that make up people who do not exist, or cannot move some; empty for others."""
    column = pulled_apart(fit, scenarios, group)
    unlike = f"describes people unlike any in the data, where {going_together(column)}" if column else ""
    moved = dict.fromkeys(name for scenario in scenarios for name, one in scenario if one.kind == "levels")
    off = (replace(fit.variables[name].column, values=group.values[name]).off_scale() for name in moved)
    labels = listed(quoted(level) for levels in off for level in levels)
    return clauses(unlike, labels and f"rows with {labels} are off the scale, and stay as they are")


def small_changes_note(fit: Model, name: str) -> str:
    """A clause for a slope that holds still the predictors which all but fix its own; empty for others."""
    column = next((column for column in nearly_fixed(fit) if column.names[0] == name), None)
    return f"true only of small changes, since {going_together(column)}" if column else ""


def uneven_terms(fit: Fit) -> list[Term]:
    """The terms for which proportional odds clearly fail."""
    tests = odds_tests(fit)
    return [fit.specification.terms[k] for k, test in tests.items() if test.p * len(tests) < _CLEAR]


def unequal_odds(fit: Fit) -> str:
    """Sentences on those terms; empty if there are none."""
    if not (failing := uneven_terms(fit)):
        return ""
    names = listed((quoted(":".join(atom.text() for atom in term)) for term in failing), most=4)
    return (
        f"Proportional odds fail for {names}: the effect differs along the scale, so one figure for all of "
        "it misleads, and single levels' probabilities may be off. Use family=multinomial, which gives each "
        "level its own effects, or model one cut of the scale."
    )
