"""What each kind of model and its answers are called, and how their numbers are shown."""

from dataclasses import dataclass, replace

from logit_xl.fitting.models import FirthFit, Model
from logit_xl.fitting.scales import MEANS


@dataclass(frozen=True)
class Vocabulary:
    """A kind of model's words and formats. The defaults are those of a model of probabilities."""

    name: str  # before "regression"
    effect: str = "Effect"  # of a coefficient
    is_ratio: bool = False  # whether that effect is the coefficient's exponential
    information: str = "expected"  # from which SEs come
    on_errors: str = ""  # sentences on the method
    on_averages: str = ""
    outcome: str = "event"
    average: str = "Probability"  # in a table's row
    measure: str = "Probability"  # in a heading, or on an axis
    prediction: str = "Probability"
    observed: str = "Proportion"
    difference: str = "Risk difference"
    swing: str = "Swing, in points"
    title: str = "Probability of “{outcome}”"
    style: str = "percent"  # of an average in a workbook
    difference_factor: int = 100  # by which a chart multiplies a difference
    difference_style: str = "points"  # once multiplied
    effects_note: str = "An effect of 0.01 is one percentage point."


_LINEAR = Vocabulary(
    "linear", outcome="outcome", average="Mean", measure="Average", prediction="Predicted",
    observed="Mean observed", difference="Difference", swing="Swing", title="Average {outcome}",
    style="number", difference_factor=1, difference_style="number",
    effects_note="",
)  # fmt: skip
_LEVELS = Vocabulary(
    "multinomial logistic", "Odds ratio", is_ratio=True, information="observed", outcome="outcome",
    title="Probability of each level of “{outcome}”",
)  # fmt: skip
_BY_FAMILY_AND_LINK = {
    ("binomial", "logit"): Vocabulary("logistic", "Odds ratio", is_ratio=True),
    ("binomial", "probit"): Vocabulary("probit"),
    ("binomial", "cloglog"): Vocabulary("complementary log-log", "Hazard ratio", is_ratio=True),
    ("binomial", "log"): Vocabulary("log-binomial", "Risk ratio", is_ratio=True),
    ("binomial", "identity"): Vocabulary("linear-binomial", "Risk difference"),
    ("poisson", "log"): Vocabulary("log-Poisson", "Risk ratio", is_ratio=True),
    ("poisson", "identity"): Vocabulary("linear-Poisson", "Risk difference"),
    ("ordinal", "logit"): replace(_LEVELS, name="proportional-odds logistic"),
    ("ordinal", "probit"): replace(_LEVELS, name="cumulative probit", effect="Effect", is_ratio=False),
    ("multinomial", "logit"): _LEVELS,
}
_FIRTH = replace(
    _BY_FAMILY_AND_LINK["binomial", "logit"],
    name="Firth's penalised logistic",
    on_errors="Intervals and p-values for coefficients come from the penalised profile likelihood.",
    on_averages="Probabilities use a refitted intercept (FLIC).",
)


_MATCHED = replace(
    _BY_FAMILY_AND_LINK["binomial", "logit"],
    name="conditional logistic",
    information="observed",
    swing="Odds ratio",
    title="Odds of “{outcome}” within matched sets",
)


def vocabulary_of(model: Model) -> Vocabulary:
    if model.options.matched:
        return _MATCHED
    if isinstance(model, FirthFit):
        return _FIRTH
    return _LINEAR if model.scale is MEANS else _BY_FAMILY_AND_LINK[model.options.family, model.link.name]


def level_of(model: Model) -> str:
    """The intervals' level in percent, as in "95"."""
    return f"{100 * model.options.level:g}"
