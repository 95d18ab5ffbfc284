"""The options: their names, their values, and the combinations that are refused."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from logit_xl.errors import LogitError, listed
from logit_xl.language.conditions import Condition

COLUMN_OPTIONS = (
    "weights", "average weights", "counts", "trials", "non-events", "strata", "psu", "fpc", "cluster",
    "matched",
)  # fmt: skip
CHOICES = {
    "lonely psu": ("fail", "adjust", "average", "certainty"),
    "replicate type": ("jk1", "jkn", "brr", "fay", "sdr"),
    "covariates": ("fixed", "sampled"),
    "se": ("robust", "model"),
    "link": ("logit", "probit", "cloglog", "log", "identity"),
    "family": ("binomial", "poisson", "gaussian", "ordinal", "multinomial"),
    "correlation": ("independent", "exchangeable"),
    "method": ("ml", "firth"),
}
NAMES = (
    "event", "reference", "levels", "pool", "missing", "complete", *COLUMN_OPTIONS, "subpop", "replicates",
    "fay", *CHOICES, "level", "impute", "seed", "label",
)  # fmt: skip
ABOUT_OUTCOME = ("event", "label", "family", "trials", "non-events")  # and so go when it changes
_LINKS = {
    "binomial": CHOICES["link"], "poisson": ("log", "identity"), "gaussian": ("identity",),
    "ordinal": ("logit", "probit"), "multinomial": ("logit",),
}  # fmt: skip
_DESIGN = ("weights", "strata", "psu", "fpc", "subpop", "replicates")
_SANDWICH = (*_DESIGN, "cluster", "se=robust", "covariates=sampled")
_GROUPED = ("counts", "trials", "non-events")
_SEVERAL_LEVELS = ("family=ordinal", "family=multinomial")
_NOT_BINOMIAL = ("family=poisson", "family=gaussian", *_SEVERAL_LEVELS)
_CONFLICTS = {
    "average weights": ("weights",),
    "cluster": ("strata", "psu", "fpc", "subpop", "replicates", "se=model"),
    "replicates": ("fpc", "lonely psu", "se=robust"),
    "se=model": _DESIGN,
    "method=firth": (*_SANDWICH, *_NOT_BINOMIAL),
    **dict.fromkeys(("family=gaussian", *_SEVERAL_LEVELS), ("event", "trials", "non-events")),
    "trials": ("event", "non-events"),
    "non-events": ("event",),
    "impute": (*_GROUPED, "method=firth", "matched"),
    "matched": (*_SANDWICH, *_GROUPED, *_NOT_BINOMIAL, "average weights", "method=firth"),
    "correlation=exchangeable": (*_GROUPED, *_SEVERAL_LEVELS, "weights"),
}
_NEEDS = {
    "replicates": ("weights", "replicate type"),
    "replicate type": ("replicates",),
    "replicate type=fay": ("fay",),
    "fay": ("replicates", "replicate type=fay"),
    "lonely psu": ("strata",),
    "correlation=exchangeable": ("cluster",),
}


def _field(name: str) -> str:
    return re.sub("[ -]", "_", name)


@dataclass(frozen=True)
class Options:
    event: str | None = None  # one value or a list, which only the outcome's levels can tell apart
    references: tuple[tuple[str, str], ...] = ()
    levels: tuple[tuple[str, tuple[str, ...]], ...] = ()  # by column, in their order
    pools: tuple[tuple[str, int], ...] = ()  # by column, the fewest cases that keep a level apart
    missing: tuple[tuple[str | None, tuple[str, ...]], ...] = ()  # by column; None is every column
    all_real: tuple[str, ...] = ()  # columns in which no other value is a code for missing
    complete: tuple[str, ...] = ()  # a row that lacks any of these is left out, as if they were predictors
    weights: str | None = None
    counts: str | None = None
    trials: str | None = None
    non_events: str | None = None
    average_weights: str | None = None
    strata: str | None = None
    psu: str | None = None
    fpc: str | None = None
    cluster: str | None = None
    correlation: str = "independent"
    matched: str | None = None
    subpop: Condition | None = None
    lonely_psu: str = "fail"
    replicates: tuple[str, ...] = ()
    replicate_type: str | None = None
    fay: float = 0.0
    covariates: str = "fixed"
    se: str = "model"
    strictly_binomial: bool = False  # se=model was typed, so trials get no allowance for overdispersion
    link: str = "logit"
    family: str = "binomial"
    method: str = "ml"
    level: float = 0.95
    impute: int = 0  # copies of the data
    seed: int = 1
    label: str | None = None  # the outcome in the reader's words

    @property
    def has_levels(self) -> bool:
        """Whether the outcome is one of several levels."""
        return self.family in ("ordinal", "multinomial")

    @property
    def allows_levels(self) -> bool:
        """Whether a family for several levels could be added to these options."""
        is_plain = (self.family, self.method, self.correlation) == ("binomial", "ml", "independent")
        return is_plain and self.link == "logit" and not (self.event or self.matched)

    @property
    def allows_imputation(self) -> bool:
        return not (self.impute or self.counts or self.counts_events or self.matched or self.method != "ml")

    @property
    def is_survey(self) -> bool:
        return self.cluster is None and any(getattr(self, name) for name in _DESIGN)

    @property
    def counts_events(self) -> bool:
        """Whether the outcome is a number of events among each row's trials."""
        return bool(self.trials or self.non_events)

    @property
    def named_columns(self) -> dict[str, str]:
        """The options that name one column, each with its column."""
        return {name: column for name in COLUMN_OPTIONS if (column := getattr(self, _field(name)))}

    @property
    def weighted_by(self) -> str | None:
        """The column that weights the averages."""
        return self.weights or self.average_weights

    @cached_property
    def columns(self) -> list[str]:
        """The columns that describe the sample, and so are not predictors unless the model names them."""
        return [*self.named_columns.values(), *self.replicates]

    @property
    def columns_read(self) -> list[str]:
        """Every column that the options name for the design, the subpopulation or completeness."""
        return [*self.columns, *(self.subpop.columns if self.subpop else ()), *self.complete]

    @property
    def amounts(self) -> set[str]:
        """The `columns`, but for those that only group the rows."""
        return set(self.columns) - {self.strata, self.psu, self.cluster, self.matched}

    @property
    def categories(self) -> set[str]:
        """The columns that are categories even if they hold numbers."""
        return {name for name, _ in (*self.levels, *self.pools)}

    def missing_codes(self, name: str) -> list[str]:
        return [code for column, codes in self.missing if column in (None, name) for code in codes]


def _refuse_combinations(given: dict[str, Any], options: Options) -> None:
    said = {*given, *(f"{name}={value}" for name, value in given.items() if name in CHOICES)}
    for option, others in _CONFLICTS.items():
        if option in said and (clash := next((other for other in others if other in said), None)):
            raise LogitError(
                f"The option {option} cannot be used together with {clash}. Take one of them out."
            )
    for option, others in _NEEDS.items():
        if option in said and (absent := [other for other in others if other not in said]):
            raise LogitError(f"The option {option} needs {listed(absent)} as well.")
    if options.link not in _LINKS[options.family]:
        allowed = listed(_LINKS[options.family], last="or")
        raise LogitError(
            f"family={options.family} cannot be used with link={options.link}. Use link={allowed}."
        )
    if options.link != "logit" and (only := next(iter(said & {"method=firth", "matched"}), None)):
        raise LogitError(f"{only} cannot be used with link={options.link}. It is for the logit link.")
    if options.replicates and (options.strata or options.psu) and options.replicate_type != "jkn":
        raise LogitError(
            "Replicate weights already carry the design, so take out the strata and psu options."
        )


def _defaults(given: dict[str, Any]) -> dict[str, Any]:
    """The defaults that depend on other options."""
    family = given.get("family", "binomial")
    designed = not given.keys().isdisjoint((*_DESIGN, "cluster"))
    return {
        "link": _LINKS[family][0],
        "se": "robust" if designed or family == "poisson" else "model",
        "covariates": "sampled" if designed else "fixed",
    }


def checked_options(given: dict[str, Any], **by_column: Any) -> Options:
    """The options with these values by name, and defaults for the rest, unless they cannot go together."""
    fields = {_field(name): value for name, value in (_defaults(given) | given).items()}
    options = Options(strictly_binomial=given.get("se") == "model", **fields, **by_column)
    _refuse_combinations(given, options)
    return options
