"""Columns that may describe the sample and not predict: weights, counts, strata and PSUs."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from logit_xl.arrays import Floats, patterns
from logit_xl.cells.reading import typed_column
from logit_xl.cells.table import Table
from logit_xl.choices import Choice, typed_option
from logit_xl.errors import LogitError, Question, quoted
from logit_xl.language.options import Options
from logit_xl.terms.edits import keeping, leaving_out
from logit_xl.terms.headers import spaced
from logit_xl.terms.identifiers import cell_codes, identifier

_WEIGHT = r"(weights?|wt|wgt|wght)"
_ANY_WEIGHT = re.compile(rf"^(?!(birth|body|baby|net|gross|over|under))(\w+ )?{_WEIGHT}( ?\d+)?$")
_SAMPLING_WEIGHT = re.compile(
    rf"^(p|samp|sampl(e|ing)|survey|design|rim|per|hh|household|person|pop) ?({_WEIGHT}|w)( ?\d+)?$"
    r"|^final(w|wt|wgt|weight)$|^wt(mec|int)\w*|^(finl|fnl)wgt$|^wtssall$"
)
_COUNT = re.compile(r"^(counts?|freq|frequency|f(w|wt|wgt|weight))$")
_NUMBERED = re.compile(rf"^((rep(licate)?|p|jk|brr|boot) ?)?({_WEIGHT}p?|count|freq) ?(rep)? ?\d+$")
_MAY_COUNT = re.compile(r"^(n|num|number|total|cases|people|persons)$")
_STRATA = re.compile(r"\b(strata|stratum|sdmvstra|vstrat\w*|ststr)\b")
_PSU = re.compile(r"\b(psu|sdmvpsu|vpsu)\b")
_SIZE = re.compile(r"\b(height|ht|bmi|length|width|waist|volume)\b")
_MEANINGS = {
    "weights": "weight the rows by {}",
    "average weights": "weight only the averages by {}",
    "counts": "let each row stand for {} cases",
    "strata": "take {} as the survey's strata",
    "psu": "take {} as the survey's PSUs",
}
_EVEN = 0.4  # SD over mean: bodies vary less than this, and sampling weights seldom do
_SURVEY_ROWS = 1000
_MOST_ANSWERS = 11  # that the outcome of a table of counts has


def is_spare_weight(name: str) -> bool:
    """Whether the header is one that a second weight, a replicate weight or a second count would have."""
    return bool(_SAMPLING_WEIGHT.search(spaced(name)) or _NUMBERED.search(spaced(name)))


def _amounts(table: Table, name: str, options: Options) -> Floats | None:
    """The column's values, if they could be weights."""
    try:
        values = typed_column(table, name, options.missing_codes(name), "numbers").values
    except LogitError:
        return None
    values = values[~np.isnan(values)]
    return (
        values
        if values.max(initial=0) > 0 and values.min() >= 0 and not np.isin(values, (0, 1)).all()
        else None
    )


def _is_cross_table(table: Table, outcome: Sequence[str], others: Sequence[str]) -> bool | None:
    """Whether each combination has one row, and many have a row for each outcome. None if it may be."""
    columns = [cell_codes(table.raw(name)) for name in (*others, *outcome)]
    answers = len(patterns(columns[len(others) :], len(table))[0])
    if answers > _MOST_ANSWERS or len(patterns(columns, len(table))[0]) < len(table):
        return False
    if len(patterns(columns[: len(others)], len(table))[0]) <= 0.8 * len(table):
        return True
    return None if all(4 * len(np.unique(column)) <= max(len(table), 12) for column in columns) else False


def _sign_of_sampling(name: str, values: Floats, is_survey: bool) -> str | None:
    """What shows that these are sampling weights, if anything does."""
    has_fractions, is_uneven = bool((values % 1).any()), values.std() > _EVEN * values.mean()
    if _SAMPLING_WEIGHT.search(spaced(name)):
        return "is named as a sampling weight is"
    if has_fractions and abs(values.mean() - 1) < 0.05:
        return "averages 1, as a sampling weight does"
    is_calculated = (np.abs(values - values.round(3)) > 1e-6).mean() > 0.5
    is_shared = has_fractions and values.mean() > 100 and 20 * len(np.unique(values)) < len(values)
    if (is_uneven or np.ptp(values) == 0) and (is_survey or is_calculated or is_shared):
        return "has values like a sampling weight's"
    return None


def _question(model: str, name: str, cause: str, options: Sequence[str], suggested: str | None) -> Question:
    """`suggested` is an option, or "predictor"."""
    ways = [
        Choice(options=typed_option(one, name), meaning=_MEANINGS[one].format(quoted(name)))
        for one in options
    ]
    ways = [replace(way, suggested=one == suggested) for way, one in zip(ways, options, strict=True)]
    rest = keeping(model, name, suggested == "predictor"), leaving_out(model, [name], suggested=False)
    return Question(f"Column {quoted(name)} {cause}.", ways[0], *rest, *ways[1:], column=name)


def sampling_question(
    table: Table, model: str, outcome: Sequence[str], predictors: Sequence[str], name: str, options: Options
) -> Question | None:
    """What a predictor is, if its header reads as a weight's, a count's, a stratum's or a PSU's."""
    header = spaced(name)
    is_weight = _ANY_WEIGHT.search(header) or _SAMPLING_WEIGHT.search(header)
    is_count, is_stratum = _COUNT.search(header), _STRATA.search(header)
    if not (is_weight or is_count or is_stratum or _PSU.search(header) or _MAY_COUNT.search(header)):
        return None
    headers = [spaced(one) for one in table.names]
    has_psu = any(map(_PSU.search, headers))
    if is_stratum or _PSU.search(header):
        option = "strata" if is_stratum else "psu"
        is_survey = has_psu or options.weights
        if (
            getattr(options, option)
            or options.cluster
            or options.matched
            or (not is_survey and identifier(table, name))
        ):
            return None
        cause = "is named as part of a survey's design" + ("" if is_survey else ", but no other column is")
        return _question(model, name, cause, [option], option if is_survey else "predictor")
    if (values := _amounts(table, name, options)) is None:
        return None
    others = [one for one in predictors if one != name and not is_spare_weight(one)]
    if not (options.counts or options.trials):
        is_table = _is_cross_table(table, outcome, others)
        option = "weights" if (values % 1).any() else "counts"
        if is_table and (option == "counts" or (is_count and not options.weighted_by)):
            return _question(model, name, "seems to count the cases in each row of a table", [option], option)
        if is_count and option == "counts" and is_table is None:
            return _question(model, name, "may count the cases in each row", [option], None)
        if is_count and option == "counts":
            cause = "is named like a count of cases, but the rows do not form a table of counts"
            return _question(model, name, cause, [option], "predictor")
    if not is_weight or options.weighted_by or (any(map(_SIZE.search, headers)) and not has_psu):
        return None
    ways = ["weights", "average weights"]
    if sign := _sign_of_sampling(name, values, has_psu or any(map(_STRATA.search, headers))):
        return _question(model, name, sign, ways, "weights")
    if not re.fullmatch(rf"(final )?{_WEIGHT}( ?\d+)?", header):  # it says what is weighed
        return None
    if values.std() > _EVEN * values.mean() and len(values) >= _SURVEY_ROWS:
        return _question(model, name, "may be a sampling weight, or a measurement", ways, None)
    cause = "is named like a sampling weight, but its values look like measurements"
    return _question(model, name, cause, ways, "predictor")
