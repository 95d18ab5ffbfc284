"""The options: their names, their values, and the combinations that are refused."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from logit_xl import limits
from logit_xl.cells.numbers import looks_like_number, read_number
from logit_xl.cells.table import Table
from logit_xl.cells.words import level_key, name_key, tidy
from logit_xl.choices import Choice, typed_list
from logit_xl.errors import LogitError, listed, quoted, suggestion
from logit_xl.language.conditions import Condition, parse_condition
from logit_xl.language.scanner import Scanner

_COLUMN_OPTIONS = (
    "weights", "average weights", "counts", "trials", "non-events", "strata", "psu", "fpc", "cluster",
    "matched",
)  # fmt: skip
_CHOICES = {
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
    "event", "reference", "levels", "pool", "missing", "complete", *_COLUMN_OPTIONS, "subpop", "replicates",
    "fay", *_CHOICES, "level", "impute", "seed",
)  # fmt: skip
_IN_QUOTES = r'"(?:[^"]|"")*+"'  # a quote within is doubled, as in a formula
# A semicolon in [brackets] ends no option. Nor does one in quotes, if they hold a whole value.
_OPTION = rf"(?:\[[^\[\]]*\]|[=,>] *{_IN_QUOTES}(?=\s*(?:[,;+\n]|$|(?i:and|or) ))|[^;\n])+"
_NONE, _NO_CODES = "none", "no codes"
_LISTS = ("levels", "missing", "complete", "replicates")
_WEIGHTINGS = frozenset({"weights", "counts", "average weights"})
_LINKS = {
    "binomial": _CHOICES["link"], "poisson": ("log", "identity"), "gaussian": ("identity",),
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
        return {name: column for name in _COLUMN_OPTIONS if (column := getattr(self, _field(name)))}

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


def split_options(text: str) -> list[tuple[str, str]]:
    """`a=1; b(x)=2` as names and values."""
    limits.require(len(text), limits.TEXT_LENGTH, "characters in the options", "Shorten them.")
    pairs = []
    for part in filter(str.strip, re.findall(_OPTION, text)):
        found = re.fullmatch(r"([^=(]*(?:\((?:\[.*?\]|.*?)\) ?)?)=(.+)", tidy(part))
        if not found:
            hint = 'Write name=value, as in "weights=wt; link=probit"'
            raise LogitError(f"The option {quoted(part)} has no value. {hint}.")
        pairs.append((found[1], found[2]))
    return pairs


def options_text(pairs: Iterable[tuple[str, str]]) -> str:
    """The text that `split_options` reads as these options. In a cell of its own, a value may hold `;`."""

    def written(name: str, text: str) -> str:
        if ";" in re.sub(_IN_QUOTES, "", text) and option_name(name) != "subpop":
            text = typed_list(*list_values(text) if option_name(name) in _LISTS else [text])
        return f"{name}={text}"

    return "; ".join(written(tidy(name), tidy(text)) for name, text in pairs)


def edited(choice: Choice, model: str | None, options: str | None) -> tuple[str | None, str]:
    """The model and options once a choice is taken. Codes for missing add up; other options are replaced."""
    added = split_options(choice.options)
    replaced = {name_key(name) for name, _ in added if option_name(name) != "missing"}
    kept = [pair for pair in split_options(options or "") if name_key(pair[0]) not in replaced]
    return choice.edited_model or model, options_text(kept + added)


def _unquoted(text: str) -> str:
    return text[1:-1].replace('""', '"') if re.fullmatch(_IN_QUOTES, text) else text


def list_values(text: str) -> list[str]:
    """The values of a list, which has commas between them."""
    found = re.findall(rf" ?({_IN_QUOTES}(?= ?,|$)|[^,]+)", text)
    return [value for typed in found if (value := _unquoted(typed.strip()).strip())]


def _number(name: str, text: str) -> float:
    number = read_number(text)
    if number is None:
        raise LogitError(f"The option {name} needs a number, not {quoted(text)}.")
    if name == "fay" and not 0 <= number < 1:
        raise LogitError(f"The option fay is Fay's factor, from 0 to below 1, not {quoted(text)}.")
    if name == "level" and not (0.5 <= number < 1 or 50 <= number < 100):
        raise LogitError(f"The option level is a confidence level such as 95 or 0.95, not {quoted(text)}.")
    return number / 100 if number > 1 else number


def _whole_number(name: str, text: str) -> int:
    low, high = (2, limits.IMPUTATIONS) if name == "impute" else (0, 2**31)
    number = read_number(text)
    if number is None or not low <= number <= high or number % 1 or "%" in text:
        raise LogitError(
            f"The option {name} is a whole number from {low} to {high:,}, such as 20, not {quoted(text)}."
        )
    return int(number)


def _replicate_columns(text: str, table: Table) -> tuple[str, ...]:
    """A list, a span (`rep1:rep80`), a common start (`rep*`), or the stem of numbered columns (`rep`)."""
    stem = re.compile(re.escape(name_key(text)) + r"\W?_?\d+")
    numbered = [name for name in table.names if stem.fullmatch(name_key(name))]
    names: list[str] = []
    for part in list_values(text):
        ends = re.split(r" ?: ?| to | ?- ?", part)
        if part.endswith("*"):
            names += [name for name in table.names if name_key(name).startswith(name_key(part[:-1]))]
        elif numbered:
            names += numbered
        elif len(ends) == 2 and not table.has(part):
            first, last = (table.names.index(table.name(end)) for end in ends)
            names += table.names[first : last + 1]
        else:
            names.append(table.name(part))
        limits.require(len(names), limits.REPLICATES, "replicate weights", "Use fewer.")
    if len(names) < 2 or len(set(names)) < len(names):
        raise LogitError(
            f"The option replicates={text[:60]} must name two or more columns, each once, as in rep1:rep80."
        )
    return tuple(names)


def _listed_columns(text: str, table: Table) -> tuple[str, ...]:
    scanner = Scanner(text, table.names, "option complete")
    names: list[str] = []
    while not names or scanner.take("[,+]"):
        typed = scanner.known_header() or _unquoted(scanner.take(_IN_QUOTES) or "")
        names.append(table.name(typed or scanner.header()))
    if scanner.rest:
        raise scanner.error("a comma between columns")
    return tuple(names)


def _missing_codes(column: str | None, text: str, table: Table) -> tuple[str, ...]:
    """The codes. Numbers in one pair of quotes, as in "9, 99", are a list unless some cell holds a list."""
    codes, inside = list_values(text), list_values(_unquoted(text))
    if len(inside) > len(codes) == 1 and all(map(looks_like_number, inside)):
        labels = (cell for raw in ([table.raw(column)] if column else table.columns) for cell in raw.texts)
        has_lists = any("," in label and not looks_like_number(label) for label in labels)
        if not has_lists and not looks_like_number(codes[0]):  # "9,99" has a decimal comma
            codes = inside
    for code in codes:
        if column is None and (number := read_number(code)) is not None and number >= 0:
            raise LogitError(
                f"missing={code} would blank a real {code} in every column. "
                f"Name the column, as in missing(Q1)={code}."
            )
    return tuple(codes)


def _levels(column: str, text: str) -> tuple[str, ...]:
    levels = list_values(text)
    uses = Counter(map(level_key, levels))
    if twice := next((level for level in levels if uses[level_key(level)] > 1), None):
        raise LogitError(f"The option levels({column}) lists {quoted(twice)} twice. Keep one.")
    return tuple(levels)


def _fewest_rows(column: str, text: str) -> int:
    number = read_number(text)
    if number is None or not number >= 1 or number % 1 or "%" in text:
        raise LogitError(f"The option pool({column}) is a number of rows such as 20, not {quoted(text)}.")
    return int(number)


_BY_COLUMN: dict[str, Callable[[str, str], Any]] = {
    "reference": lambda _, text: _unquoted(text),
    "levels": _levels,
    "pool": _fewest_rows,
}


def no_codes(table: Table, column: str) -> str:
    """The value of `missing(column)` that says all is real. Where None is a level, `none` is that level."""
    return _NO_CODES if any(level_key(text) == _NONE for text in table.raw(column).texts) else _NONE


def _value(name: str, text: str, table: Table) -> Any:
    if name in _COLUMN_OPTIONS:
        text = text if table.has(text) else _unquoted(text)
        if "=" in text and not table.has(text):
            raise LogitError(f"No column {quoted(text)}. Put a semicolon between one option and the next.")
        return table.name(text)
    if name in _CHOICES:
        if text.lower() not in _CHOICES[name]:
            raise LogitError(
                f"The option {name} cannot be {quoted(text)}. {suggestion(text, _CHOICES[name])}"
            )
        return text.lower()
    if name == "subpop":
        return parse_condition(text, table.names, "subpop condition")
    if name == "complete":
        return _listed_columns(text, table)
    if name == "replicates":
        return _replicate_columns(text, table)
    if name in ("impute", "seed"):
        return _whole_number(name, text)
    return _unquoted(text) if name == "event" else _number(name, text)


def _refuse_combinations(given: dict[str, Any], options: Options) -> None:
    said = {*given, *(f"{name}={value}" for name, value in given.items() if name in _CHOICES)}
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


def option_name(typed: str) -> str:
    return re.sub("^non ?events$", "non-events", name_key(typed.partition("(")[0].replace("_", " ")))


def option_column(typed: str) -> str | None:
    """The column in a name such as `reference(race)`."""
    _, bracket, inside = tidy(typed).partition("(")
    return inside.removesuffix(")") if bracket else None


def saved_weight_option(pairs: Sequence[tuple[str, str]], table: Table) -> list[tuple[str, str]]:
    """The option for the weight that a file was saved with, unless `pairs` say how to weight."""
    weight, given = table.saved.weight, {option_name(typed): text for typed, text in pairs}
    if not weight or not table.has(weight.column) or given.keys() & _WEIGHTINGS:
        return []
    if name_key(weight.column) in (name_key(given.get(name, "")) for name in ("trials", "non-events")):
        return []
    as_counts = weight.as_counts and not given.keys() & {"strata", "psu", "fpc", "replicates"}
    return [("counts" if as_counts else "weights", weight.column)]


def read_options(pairs: Sequence[tuple[str, str]], table: Table) -> Options:
    """The options typed, and the weight that the table's file was saved with."""
    saved = saved_weight_option(pairs, table)
    try:
        return _read_options([*pairs, *saved], table)
    except LogitError as error:
        if not saved:
            raise
        _read_options(pairs, table)  # a fault in the typed options comes first
        cause = f" The file was saved with a weight on, which gives {'='.join(saved[0])}. "
        way_on = Choice(options="weights=none")
        raise LogitError(*error.parts, cause, "To ignore it, add the option ", way_on, ".") from error


def _read_options(pairs: Sequence[tuple[str, str]], table: Table) -> Options:
    all_real: list[str] = []
    given: dict[str, Any] = {}
    by_column: dict[str, dict[str, Any]] = {name: {} for name in _BY_COLUMN}
    missing: list[tuple[str | None, tuple[str, ...]]] = []
    for typed, text in pairs:
        name, column, text = option_name(typed), option_column(typed), tidy(text)
        if name not in NAMES:
            unknown = typed.partition("(")[0]
            raise LogitError(f"There is no option {quoted(unknown)}. {suggestion(name, NAMES)}")
        column = None if column is None else table.name(column)
        if name == "missing":
            codes = _missing_codes(column, text, table)
            if column and (said := {no_codes(table, column), _NO_CODES} & set(map(name_key, codes))):
                all_real.append(column)
                codes = tuple(code for code in codes if name_key(code) not in said)
            missing.append((column, codes))
        elif (name in by_column) != (column is not None):
            raise LogitError(
                "Only reference, levels, pool and missing name a column, and the first three must: "
                "reference(race)=White."
            )
        elif name in given or column in by_column.get(name, ()):
            raise LogitError(f"The option {tidy(typed)} is given twice. Keep one.")
        elif column:
            by_column[name][column] = _BY_COLUMN[name](column, text)
        elif name not in _WEIGHTINGS or name_key(text) != _NONE or table.has(text):
            given[name] = _value(name, text, table)
    if "fay" in given and "replicates" in given and given.get("replicate type", "brr") == "brr":
        given["replicate type"] = "fay"
    if "replicates" in given:
        given["replicates"] = tuple(name for name in given["replicates"] if name != given.get("weights"))
    options = Options(
        references=tuple(by_column["reference"].items()),
        levels=tuple(by_column["levels"].items()),
        pools=tuple(by_column["pool"].items()),
        missing=tuple(missing),
        all_real=tuple(all_real),
        strictly_binomial=given.get("se") == "model",
        **{_field(name): value for name, value in (_defaults(given) | given).items()},
    )
    _refuse_combinations(given, options)
    return options
