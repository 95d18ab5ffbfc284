"""A model typed in from a published table of coefficients."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from logit_xl import limits
from logit_xl.cells.columns import Column
from logit_xl.cells.reading import Expected
from logit_xl.cells.table import Table, read_table
from logit_xl.cells.words import level_key, name_key
from logit_xl.errors import LogitError, listed, quoted
from logit_xl.fitting.estimate import family_of
from logit_xl.fitting.models import PublishedModel
from logit_xl.language.model import Atom, read_atom
from logit_xl.language.options import Options
from logit_xl.language.scanner import Scanner
from logit_xl.terms.pieces import Piece, Regressor
from logit_xl.terms.sample import Sample, column_reader, select_rows
from logit_xl.terms.specification import Variable, framed, level_piece, number_piece, require_domain

OPTIONS = (
    "link",
    "family",
    "reference",
    "missing",
    "weights",
    "average weights",
    "counts",
    "subpop",
    "level",
)
_INTERCEPTS = ("intercept", "(intercept)", "constant", "(constant)", "const", "_cons", "1")

Part = tuple[Atom, str | None]  # with the level, where the part is one level of a category


def _read_term(text: str, headers: Sequence[str] | None) -> list[Part]:
    if name_key(text) in _INTERCEPTS:
        return []
    scanner, parts = Scanner(text, headers, f"term {quoted(text)}"), []
    while True:
        atom = read_atom(scanner)
        if atom.function == "spline":
            raise LogitError("LOGIT_COEFS cannot take a spline, since its knots are not in the table.")
        if atom.function == "score":
            raise LogitError("LOGIT_COEFS cannot take a score. Put the scores in a column, and name that.")
        level = (scanner.take(r"(?:(?! × | \* ).)+") or "") if scanner.take("=") else None
        parts.append((atom, level))
        if not scanner.rest:
            return parts
        if not scanner.take("[×*:]") or len(parts) > limits.NESTING:
            raise scanner.error('a term such as age, age^2, log(age), "race = Black" or "age × male"')


def _unobserved_column(name: str, levels: list[str], reference: str | None) -> Column:
    named = {level_key(level): level for level in [reference or "reference", *levels]}
    return Column(name, np.array([np.nan]), tuple(named.values()) if levels else None)


def _variable(column: Column, levels: list[str], reference: str | None, has_data: bool) -> Variable:
    """The variable with its levels, of which only the reference may go without a coefficient."""
    if not levels:
        return Variable(column)
    named = {column.value_of(level) for level in levels}
    others = (set(np.unique(column.values).tolist()) if has_data else {0.0}) - named
    if reference is not None:
        others |= {column.value_of(reference)} - named
    if len(others) > 1:
        raise LogitError(
            f"The levels {listed(quoted(column.label(level)) for level in sorted(others))} of"
            f" {quoted(column.name)} have no coefficient, but only the reference level may lack one. Add a"
            " term for each of the others."
        )
    return Variable(column, tuple(sorted(named | others)), min(others or named))


def _piece(atom: Atom, level: str | None, variable: Variable, sample: Sample) -> Piece:
    if level is not None:
        return level_piece(variable.column, variable.column.value_of(level))
    if variable.levels is not None or variable.column.levels is not None or atom.function == "factor":
        example = variable.column.levels[-1] if variable.column.levels else "2"
        raise LogitError(
            f'Column {quoted(atom.column)} is a category. Name the level, as in "{atom.column} = {example}".'
        )
    require_domain(number_piece(atom), variable.column.values, sample)
    return number_piece(atom)


def _read_terms(terms: Sequence[str], headers: Sequence[str] | None) -> list[list[Part]]:
    """Each term's parts. With no headers to go by, each column keeps its first spelling."""
    spelled: dict[str, str] = {}

    def respelled(atom: Atom) -> Atom:
        return replace(atom, column=spelled.setdefault(name_key(atom.column), atom.column))

    parsed = [[(respelled(atom), level) for atom, level in _read_term(term, headers)] for term in terms]
    if parsed.count([]) != 1:
        raise LogitError('The terms must include the intercept once. Call it "Intercept" or "Constant".')
    return parsed


def _refuse_repeats(regressors: Sequence[Regressor]) -> None:
    times = Counter(frozenset(regressor.pieces) for regressor in regressors)
    for regressor in regressors:
        if times[frozenset(regressor.pieces)] > 1:
            raise LogitError(f"The term {quoted(regressor.label)} is given twice. Keep one.")


def published_model(
    rows: Sequence[tuple[str, float, float]], table: Table | None, options: Options
) -> PublishedModel:
    """The model whose terms, estimates and SEs are these rows."""
    limits.require(len(rows), limits.TERMS, "terms", "Leave some out.")
    has_data = table is not None
    table = replace(read_table([["unknown"], [0]]), names=(), columns=()) if table is None else table
    parsed = _read_terms([term for term, _, _ in rows], table.names if has_data else None)
    levels: dict[str, list[str]] = {}  # those that the terms name; a number column has none
    for atom, level in chain.from_iterable(parsed):
        levels.setdefault(atom.column, []).extend([] if level is None else [level])
    expected: dict[str, Expected] = {name: "either" if found else "unknown" for name, found in levels.items()}
    column = column_reader(table, options, expected)
    sample = select_rows(table, column, list(levels) if has_data else [], options)
    references = {name_key(name): level for name, level in options.references}
    variables = {}
    for name, found in levels.items():
        reference = references.get(name_key(name))
        used = sample.used(name) if has_data else _unobserved_column(name, found, reference)
        variables[name] = _variable(used, found, reference, has_data)
    intercept_first = sorted(range(len(parsed)), key=lambda j: bool(parsed[j]))
    regressors = tuple(
        Regressor(tuple(_piece(atom, level, variables[atom.column], sample) for atom, level in parsed[j]))
        for j in intercept_first
    )
    _refuse_repeats(regressors)
    estimates, errors = np.array([rows[j][1:] for j in intercept_first]).T
    frame = framed((), regressors, variables, sample)
    if options.has_levels:
        raise LogitError(f"LOGIT_COEFS cannot use family={options.family}. It takes one equation's terms.")
    family = family_of(options)
    return PublishedModel(
        options=options,
        family=family,
        frame=frame,
        estimates=estimates,
        coefficients=estimates,
        errors=errors,
    )
