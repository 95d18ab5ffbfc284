"""The outcome and predictors that are meant when the model does not spell them out."""

import re
from collections.abc import Sequence
from itertools import product

import numpy as np

from logit_xl.arrays import has_two_values
from logit_xl.cells.raw import RawColumn
from logit_xl.cells.reading import typed_column
from logit_xl.cells.table import Table
from logit_xl.choices import Choice, typed_option
from logit_xl.errors import LogitError, Part, either, quoted
from logit_xl.language.model import Atom, ModelFormula, read_outcome, read_terms
from logit_xl.language.options import Options
from logit_xl.language.scanner import Scanner, as_typed
from logit_xl.libraries import unique

_IDENTIFIER = re.compile(
    r"\b(id|ids|identifier|key|uuid|guid|name|surname|e ?mail|seqn|serial|index|rownames?)\b|#"
    r"|^(case|row|obs|record|subject|respondent|patient|person|participant|employee|emp|customer|student|user"
    r"|account|member|p|hh)? ?(id|no|nr|num|number|code|ref)?$|\w (no|nr|number)$"
)
_NEARLY_ALL = 0.9
_DESIGN_HEADERS = {
    "weights": re.compile(
        r"^(?!(birth|body|baby|net|gross|over|under))(\w+ )?(weights?|wt|wgt|wght)( ?\d+)?$"
        r"|^(p|f|samp|sample|survey|final|per|hh|person)(w|wt|wgt|weight)$|^wt(mec|int)\w*|^(finl|fnl)wgt$|^wtssall$"
    ),
    "strata": re.compile(r"\b(strata|stratum|sdmvstra|vstrat\w*|ststr)\b"),
    "psu": re.compile(r"\b(psu|sdmvpsu|vpsu)\b"),
    "counts": re.compile(r"^(counts?|freq|frequency)$"),
}


def _spaced(header: str) -> str:
    """`EmployeeID` and `employee_id` both as `employee id`."""
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_.\-]", " ", header).casefold().split())


def _is_empty(raw: RawColumn) -> bool:
    return raw.cell(0) is None and bool(raw.blank().all())


def _share_distinct(raw: RawColumn) -> float:
    filled = ~raw.blank()
    is_number = ~np.isnan(raw.numbers)
    distinct = len(unique(raw.numbers[is_number]))
    if raw.codes is not None:
        distinct += len(unique(raw.codes[filled & ~is_number]))
    return distinct / int(np.count_nonzero(filled))


def _has_fractions(table: Table, name: str) -> bool:
    """Whether a column has fractions, as the body mass index has and a code has not."""
    try:
        return bool((typed_column(table, name).values % 1 > 0).any())
    except LogitError:  # codes may mix numbers with words
        return False


def _why_not_a_predictor(table: Table, name: str) -> str | None:
    raw, is_unnamed = table.raw(name), name in table.unnamed
    if _is_empty(raw):
        return "it is empty"
    if name in table.saved.bookkeeping:
        return "it is the file's weight or filter"
    if is_unnamed and raw.cell(0) is None and raw.blank().mean() > 0.5:
        return "it has no header and is mostly empty"
    says_id = re.search(r"\b(id|identifier)\b", _spaced(name))
    if is_unnamed or says_id or (_IDENTIFIER.search(_spaced(name)) and not _has_fractions(table, name)):
        distinct = _share_distinct(raw)
        if distinct == 1:
            return "it identifies the rows"
        if says_id or (distinct > _NEARLY_ALL and not is_unnamed):
            raise LogitError(
                f"Column {quoted(name)} looks like an identifier, but some of its values repeat. Name the "
                "predictors in the model; if rows with one value belong together, add the option ",
                Choice(options=typed_option("cluster", name)),
                ".",
            )
    if is_unnamed:
        raise LogitError(f"{name} of the range has data but no header. Give it a name, or leave it out.")
    return None


def _has_two_values(table: Table, name: str, options: Options) -> bool:
    return has_two_values(typed_column(table, name, options.missing_codes(name), "either").values)


def _default_outcome(table: Table, options: Options) -> str:
    passed_over = {*options.columns, *table.unnamed, *table.saved.bookkeeping}
    names = [name for name in table.names if name not in passed_over and not _is_empty(table.raw(name))]
    ends = list(dict.fromkeys(names[:1] + names[-1:]))
    binary = [name for name in ends if _has_two_values(table, name, options)]
    if len(binary) == 1:
        return binary[0]
    for name in ends:  # a stray word is a likelier cause than a missing outcome
        typed_column(table, name, options.missing_codes(name))
    both = " and ".join(map(quoted, ends))
    if binary:
        problem, examples = f"both {both} have two values", binary
    else:
        problem = f"neither the first nor the last column ({both}) has two values"
        examples = [name for name in names[:50] if _has_two_values(table, name, options)][-1:]
    offered = either(map(Choice, examples)) or ['"outcome"']
    raise LogitError(
        f"Which column is the outcome? Here {problem}. Give its name as the model, as in ", *offered, "."
    )


def _refuse_design_column(outcome: str, predictors: Sequence[str], options: Options) -> None:
    for name, (option, pattern) in product(predictors, _DESIGN_HEADERS.items()):
        is_settled = options.weighted_by if option == "weights" else getattr(options, option)
        if is_settled or not pattern.search(_spaced(name)):
            continue
        parts: list[Part] = [f"Column {quoted(name)} may describe the sample rather than predict. Say which:"]
        parts += [f" as {option}, ", Choice(outcome, typed_option(option, name))]
        if option == "weights":
            of_averages = Choice(outcome, typed_option("average weights", name))
            parts += ["; to weight only the averages, ", of_averages]
        parts += ["; as a predictor, ", Choice(f"{outcome} ~ .")]
        raise LogitError(*parts, "; to leave it out, ", Choice(f"{outcome} ~ . - {as_typed(name)}"), ".")


def choose_formula(text: str | None, table: Table, options: Options) -> tuple[ModelFormula, list[str]]:
    """The model in full, and a note for each column that was passed over."""
    scanner = Scanner(text or "", table.names, "model")
    outcome = read_outcome(scanner) if scanner.rest else _default_outcome(table, options)
    outcome_columns = ModelFormula(outcome, ()).outcome_columns
    taken = {*outcome_columns, *options.columns, *(options.subpop.columns if options.subpop else ())}
    others = [name for name in table.names if name not in taken]
    notes: dict[str, str] = {}

    def admits(name: str) -> bool:
        if why := _why_not_a_predictor(table, name):
            notes[name] = f"Column {quoted(name)} is not a predictor: {why}."
        return not why

    if scanner.rest:
        formula = ModelFormula(outcome, read_terms(scanner, others, admits))
    else:
        predictors = list(filter(admits, others))
        _refuse_design_column(str(outcome), predictors, options)
        formula = ModelFormula(outcome, tuple((Atom(name),) for name in predictors))
    for name in formula.predictors:
        if name in outcome_columns:
            raise LogitError(f"Column {quoted(name)} is the outcome, so it cannot also be a predictor.")
    return formula, [note for name, note in notes.items() if name not in formula.predictors]
