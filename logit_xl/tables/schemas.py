"""The columns of each function's table."""

from collections.abc import Iterable
from enum import Enum
from itertools import takewhile
from typing import Any

from logit_xl.estimands.intervals import Estimate
from logit_xl.tables.decisions import VALIDATION
from logit_xl.tables.schema import Field, ResultTable, Schema

_TWO_PLACES = "#,##0.00"
_SE, _P, _NOTE = Field("se", "SE"), Field("p", "p", "p"), Field("note", "Note", "remark")
_TERM, _VARIABLE = Field("term", "Term", "text"), Field("variable", "Variable", "text")
_MEASURE, _TOPIC = Field("measure", "Measure", "text"), Field("topic", "Topic", "label")


class Topic(Enum):
    """The topics of LOGIT_NOTES and LOGIT_EXPLAIN that sheet formulas look for."""

    MODEL = "Model"
    EVENT = "Event"
    SUMMARY = "Summary"
    CAUTION = "Caution"
    METHODS = "Methods"


def _limits(format: str = "number") -> tuple[Field, Field]:
    return Field("lower", "Lower {level}%", format), Field("upper", "Upper {level}%", format)


COEFFICIENTS = Schema([
    _TERM, Field("estimate", "Estimate"), _SE, Field("statistic", "{test}", _TWO_PLACES), _P,
    Field("effect", "{effect}"), *_limits(), Field("standardized", "Standardized", "0.000"),
])  # fmt: skip
STATISTICS = Schema([
    Field("statistic", "Statistic", "text"), Field("value", "Value", "statistic"),
    Field("null", "Intercept only", "statistic"), Field("df", "df", "integer"), _P, _NOTE,
])  # fmt: skip
NOTES = Schema([_TOPIC, Field("text", "Note", "text")], first_rows=(Topic.MODEL, Topic.EVENT))
EXPLANATION = Schema([_TOPIC, Field("text", "Text", "text")], first_rows=(Topic.SUMMARY,))
PROBABILITIES = Schema([
    _VARIABLE, Field("value", "Value", "value"), Field("cases", "N", "integer"),
    Field("mean", "Mean", "percent"), Field("sd", "SD", "percent"), Field("min", "Min", "percent"),
    Field("max", "Max", "percent"), Field("se", "SE", "percent"), *_limits("percent"), _NOTE,
])  # fmt: skip
PERSONAL = ("sd", "min", "max")  # of those columns, the ones that can give away one person's result
GROUPS = Schema([
    Field("group", "{column}", "text"), Field("cases", "n", "integer"), Field("absent", "Absent", "integer"),
    Field("present", "Present", "integer"), Field("observed", "{observed}", "percent"),
    Field("mean", "Mean {column}", "#,##0.0"), Field("fitted", "Mean fitted", "percent"),
])  # fmt: skip
TWO_WAY_GROUPS = Schema([GROUPS.fields[0], Field("second", "{second}", "text"), *GROUPS.fields[1:]])
DIFFERENCE = Schema([_MEASURE, Field("estimate", "Estimate"), _SE, *_limits(), _P])
DIFFERENCES = Schema([*DIFFERENCE.fields, Field("to", "To", "value")])
EFFECTS = Schema(
    [_VARIABLE, Field("change", "Change", "value"), Field("estimate", "Effect"), _SE, *_limits(), _P, _NOTE]
)
DRIVERS = Schema([
    _VARIABLE, Field("share", "Share", "0%"),
    Field("from", "From", "value"), Field("to", "To", "value"), Field("swing", "{swing}", "points"),
    Field("before", "{average} (from)", "percent"), Field("after", "{average} (to)", "percent"),
    Field("observed before", "Observed (from)", "percent"),
    Field("observed after", "Observed (to)", "percent"), Field("df", "df", "integer"), _P, _NOTE,
])  # fmt: skip
TESTS = Schema([
    _TERM, Field("statistic", "{test}", _TWO_PLACES), Field("df", "df", "integer"),
    Field("denominator", "Denominator df", "integer"), _P,
    Field("ratio", "LR chi-square", _TWO_PLACES), Field("ratio_p", "LR p", "p"),
])  # fmt: skip
ORDINAL_TESTS = Schema([
    *TESTS.fields, Field("unequal", "Proportional odds {test}", _TWO_PLACES),
    Field("unequal_df", "Proportional odds df", "integer"), Field("unequal_p", "Proportional odds p", "p"),
])  # fmt: skip
SUBSETS = Schema([
    Field("terms", "Terms", "text"), Field("size", "Size", "integer"), Field("cp", "Cp", _TWO_PLACES),
    Field("aic", "AIC", _TWO_PLACES), Field("bic", "BIC", _TWO_PLACES),
    Field("deviance", "-2 log L", _TWO_PLACES),
])  # fmt: skip
STEPS = Schema([
    Field("step", "Step", "integer"), Field("action", "Action", "text"), Field("model", "Model", "text"),
    Field("score", "{criterion}", _TWO_PLACES), Field("deviance", "-2 log L", _TWO_PLACES), _P,
])  # fmt: skip
LINKS = Schema([
    Field("row", "Row", "text"), Field("observed", "Observed"), Field("logit", "Logit"),
    Field("probit", "Probit"), Field("cloglog", "Cloglog"), Field("log_binomial", "Log-binomial"),
    Field("linear_binomial", "Linear-binomial"), Field("log_poisson", "Log-Poisson"),
    Field("linear_poisson", "Linear-Poisson"),
])  # fmt: skip
CLASSIFICATION = Schema([_MEASURE, Field("value", "Value", "statistic")])
ROC = Schema([
    _MEASURE, Field("value", "Value", "0.000"), Field("false_alarms", "1 - specificity", "0.000"),
    Field("sensitivity", "Sensitivity", "0.000"), Field("cutoff", "Cutoff", "0.000"),
])  # fmt: skip
CALIBRATION = Schema([
    Field("group", "Group", "text"), Field("cases", "n", "statistic"),
    Field("events", "Observed events", "integer"), Field("expected", "Expected events", "#,##0.0"),
    Field("observed", "Observed rate", "percent"), Field("predicted", "Mean predicted", "percent"),
    Field("lift", "Lift", "0.00"),
])  # fmt: skip
INFLUENCE = Schema([
    Field("row", "Row", "integer"), Field("observed", "Observed"), Field("fitted", "Fitted"),
    Field("pearson", "Pearson residual"), Field("deviance", "Deviance residual"),
    Field("leverage", "Leverage"), Field("cook", "Cook's distance"),
])  # fmt: skip

# Those that workbooks lay out, by the function that gives them.
SCHEMAS = {
    "LOGIT_FIT": COEFFICIENTS, "LOGIT_STATS": STATISTICS, "LOGIT_NOTES": NOTES, "LOGIT_EXPLAIN": EXPLANATION,
    "PROB_TABLE": PROBABILITIES, "PROB_BY": GROUPS, "PROB_DIFF": DIFFERENCE, "AVG_EFFECT": EFFECTS,
    "LOGIT_TEST": TESTS, "LOGIT_SUBSETS": SUBSETS, "LOGIT_LINKS": LINKS, "LOGIT_CLASSIFY": CLASSIFICATION,
    "LOGIT_ROC": ROC, "LOGIT_CALIBRATION": CALIBRATION, "LOGIT_DRIVERS": DRIVERS,
    "LOGIT_VALIDATE": VALIDATION,
}  # fmt: skip


def with_outcome(schema: Schema) -> Schema:
    """The columns of a table for every level of the outcome, which is named before the figures begin."""
    fields = list(schema.fields)
    labels = takewhile(lambda field: field.format in ("text", "value") and field != _MEASURE, fields)
    fields.insert(len(list(labels)), Field("outcome", "Outcome", "text"))
    return Schema(fields)


def cells_of(found: Estimate | str, key: str = "estimate") -> dict[str, Any]:
    """An estimate's cells, its value going under `key`. A message stands for one that was refused."""
    if isinstance(found, str):
        return {key: "not estimable"}
    lower, upper = found.limits
    return {key: found.value, "se": found.se, "lower": lower, "upper": upper, "p": found.test.p}


def by_topic(schema: Schema, rows: Iterable[tuple[str, str]]) -> ResultTable:
    """The table of these topics and their texts."""
    return schema.of_rows({"topic": topic, "text": text} for topic, text in rows)


def comparison_schema(numbers: Iterable[int]) -> Schema:
    """Two columns for each of the numbered models."""
    pairs = ((Field(f"model {k}", f"Model {k}", "statistic"), Field(f"se {k}", f"SE {k}")) for k in numbers)
    return Schema([_TERM, *(field for pair in pairs for field in pair)])
