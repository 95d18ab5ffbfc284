"""The outcome and predictors that are meant when the model does not spell them out."""

import re

from logit_xl.arrays import has_two_values
from logit_xl.cells.raw import RawColumn
from logit_xl.cells.reading import typed_column
from logit_xl.cells.table import Table
from logit_xl.choices import Choice
from logit_xl.errors import LogitError, Question, either, quoted
from logit_xl.language.conditions import Condition
from logit_xl.language.model import Atom, ModelFormula, read_outcome, read_terms
from logit_xl.language.options import Options
from logit_xl.language.scanner import Scanner, as_typed
from logit_xl.terms.edits import keeping, leaving_out
from logit_xl.terms.headers import spaced
from logit_xl.terms.identifiers import Identifier, cluster_among, identifier, identifier_question
from logit_xl.terms.sampling import sampling_question

_OUTCOME_HEADER = re.compile(
    r"\b(outcome|target|label|class|status|result|response|event|y|churn|default|death|dead|left|won|success"
    r"|fraud|attrition)\b|ed\b"
)
_TRAIT_HEADER = re.compile(r"\b(sex|gender|male|female|married|has|is|group|arm|treat\w*)\b")
_MOST_OFFERED = 12


def _is_empty(raw: RawColumn) -> bool:
    return raw.cell(0) is None and bool(raw.blank().all())


def why_no_data(table: Table, name: str) -> str | None:
    """Why a column is plainly neither outcome nor predictor, if it is not."""
    raw = table.raw(name)
    if _is_empty(raw):
        return "it is empty"
    if name in table.saved.bookkeeping:
        return "it is the file's weight or filter"
    if name in table.unnamed and raw.cell(0) is None and raw.blank().mean() > 0.5:
        return "it has no header and is mostly empty"
    return None


def _has_two_values(table: Table, name: str, options: Options) -> bool:
    try:
        return has_two_values(typed_column(table, name, options.missing_codes(name), "either").values)
    except LogitError:
        return False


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
    problem = f"neither the first nor the last column ({both}) has two values"
    problem = f"both {both} have two values" if binary else problem

    def likeliness(name: str) -> tuple[int, bool]:
        header = spaced(name)
        return bool(_OUTCOME_HEADER.search(header)) - bool(_TRAIT_HEADER.search(header)), name in ends

    found = [
        name for name in reversed(names) if names.count(name) == 1 and _has_two_values(table, name, options)
    ]
    found.sort(key=likeliness, reverse=True)
    offered = either(Choice(as_typed(name)) for name in found[:_MOST_OFFERED]) or ['"outcome"']
    more = f" There are {len(found) - _MOST_OFFERED:,} more with two values." * (len(found) > _MOST_OFFERED)
    raise LogitError(
        f"Which column is the outcome? Here {problem}. Give its name as the model, as in ",
        *offered,
        ".",
        more,
    )


def read_model(
    text: str | None, table: Table, options: Options
) -> tuple[str | Condition, Scanner, list[str]]:
    """The outcome; a scanner at the terms, if there are any; and the columns that `.` may stand for."""
    scanner = Scanner(text or "", table.names, "model")
    outcome = read_outcome(scanner) if scanner.rest else _default_outcome(table, options)
    taken = {*ModelFormula(outcome, ()).outcome_columns, *options.columns}
    taken |= set(options.subpop.columns if options.subpop else ())
    return outcome, scanner, [name for name in table.names if name not in taken]


def with_terms(text: str | None, outcome: str | Condition, has_terms: bool) -> str:
    """The model as typed, in a form to which terms can be added."""
    return (text or "").strip() if has_terms else f"{(text or '').strip() or as_typed(str(outcome))} ~ ."


def choose_formula(text: str | None, table: Table, options: Options) -> tuple[ModelFormula, list[str]]:
    """The model in full, and a note for each column that was passed over."""
    outcome, scanner, others = read_model(text, table, options)
    has_terms = bool(scanner.rest)
    model = with_terms(text, outcome, has_terms)
    passed_over: dict[str, str] = {}
    repeated: list[Identifier] = []

    def admits(name: str) -> bool:
        why = why_no_data(table, name)
        found = None if why else identifier(table, name)
        if why or (found and found.is_unique):
            passed_over[name] = why or "it identifies the rows"
        elif found and not found.can_be_a_predictor:
            repeated.append(found)
        return name not in passed_over

    terms = read_terms(scanner, others, admits) if has_terms else [(Atom(n),) for n in others if admits(n)]
    formula = ModelFormula(outcome, tuple(terms))
    taken_in = set(formula.predictors) - named_in(model, table, options) - options.categories
    for name in formula.predictors:
        if name in formula.outcome_columns:
            raise LogitError(f"Column {quoted(name)} is the outcome, so it cannot also be a predictor.")
        if name in taken_in and name in table.unnamed:
            cause = f"{name} of the range has data but no header."
            raise Question(cause, leaving_out(model, [name]), keeping(model, name))
    for name in () if has_terms else formula.predictors:
        columns = formula.outcome_columns, formula.predictors
        if question := sampling_question(table, model, *columns, name, options):
            raise question
    if repeated := [one for one in repeated if one.name in taken_in]:
        cluster = cluster_among(repeated, options)
        raise identifier_question(table, model, cluster or repeated[0], bool(cluster))
    notes = (
        f"Column {quoted(name)} is not a predictor: {why}."
        for name, why in passed_over.items()
        if name not in formula.predictors
    )
    return formula, list(notes)


def named_in(model: str, table: Table, options: Options) -> set[str]:
    """The predictors that a model names, and does not just take in with `.`."""
    outcome, scanner, _ = read_model(model, table, options)
    return set(ModelFormula(outcome, read_terms(scanner, ())).predictors)
