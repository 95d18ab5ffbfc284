"""The model grammar.

model   = outcome ["~" sum]                 outcome = column | condition
sum     = product {("+" | "," | "-") product}     product = crossed {"*" crossed}
crossed = primary {":" primary}             primary = atom ["^" power] | "(" sum ")" | "." | "1"
atom    = column | ("log" | "sqrt" | "factor" | "score") "(" column ")" | "spline" "(" column ["," size] ")"
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from logit_xl import limits
from logit_xl.errors import LogitError, quoted, suggestion
from logit_xl.language.conditions import Condition, read_condition, starts_comparison
from logit_xl.language.scanner import Scanner, as_typed

_FUNCTIONS = ("log", "sqrt", "factor", "score", "spline")
_SIGNS = ("[-+,]", r"\*", "[:×]")  # the loosest first
_HIGHEST_POWER = 6
_SPLINE_SIZES = range(2, 11)
USUAL_SPLINE_SIZE = 4


@dataclass(frozen=True, order=True)
class Atom:
    column: str
    function: str = ""
    power: int = 1
    size: int = 0  # a spline's degrees of freedom

    def text(self, name: Callable[[str], str] = str) -> str:
        inner = f"{name(self.column)}, {self.size}" if self.size else name(self.column)
        base = f"{self.function}({inner})" if self.function else inner
        return f"{base}^{self.power}" if self.power > 1 else base


Term: TypeAlias = tuple[Atom, ...]


@dataclass(frozen=True)
class ModelFormula:
    outcome: str | Condition
    terms: tuple[Term, ...]

    @property
    def predictors(self) -> list[str]:
        return list(dict.fromkeys(atom.column for term in self.terms for atom in term))

    @property
    def outcome_columns(self) -> list[str]:
        return [self.outcome] if isinstance(self.outcome, str) else self.outcome.columns

    def with_factors(self, names: Collection[str]) -> "ModelFormula":
        """The model with `factor` round these columns, where they stand bare."""
        return self.with_wrapped(Atom(name, "factor") for name in names)

    def with_wrapped(self, atoms: Iterable[Atom]) -> "ModelFormula":
        """The model with these atoms in place of their columns, where those stand bare."""
        wrapped = {Atom(atom.column): atom for atom in atoms}
        return replace(self, terms=tuple(tuple(wrapped.get(a, a) for a in term) for term in self.terms))

    def without_score(self, name: str) -> "ModelFormula":
        """The model with this column bare, in place of its score and that score's powers."""
        terms = (
            tuple(dict.fromkeys(Atom(name) if (a.column, a.function) == (name, "score") else a for a in term))
            for term in self.terms
        )
        return replace(self, terms=tuple(_distinct(terms)))

    def __str__(self) -> str:
        outcome = as_typed(self.outcome) if isinstance(self.outcome, str) else self.outcome
        return f"{outcome} ~ {terms_text(self.terms)}"


def term_text(term: Term) -> str:
    return ":".join(atom.text(as_typed) for atom in term)


def terms_text(terms: Iterable[Term]) -> str:
    return " + ".join(map(term_text, terms)) or "1"


def factors_in(terms: Iterable[Term]) -> set[str]:
    return {atom.column for term in terms for atom in term if atom.function == "factor"}


def scores_in(terms: Iterable[Term]) -> set[str]:
    return {atom.column for term in terms for atom in term if atom.function == "score"}


def _distinct(terms: Iterable[Term]) -> list[Term]:
    found: dict[frozenset[Atom], Term] = {}
    for term in terms:
        found.setdefault(frozenset(term), term)
        limits.require(len(found), limits.TERMS, "terms", "Leave some predictors or interactions out.")
    return list(found.values())


def _raised(atom: Atom, power: int) -> Atom:
    if atom.function in ("factor", "spline") or not 1 <= power <= _HIGHEST_POWER:
        raise LogitError(
            f"The model cannot raise {atom.text()} to the power {power}. "
            f"Powers are whole numbers from 2 to {_HIGHEST_POWER}, of a number column."
        )
    return replace(atom, power=power)


def _times(left: Term, right: Term) -> Term:
    """The product of two terms. A number column times itself is its square, as it would be in a cell."""
    atoms = {replace(atom, power=1): atom for atom in left}
    for atom in right:
        base = replace(atom, power=1)
        if base not in atoms:
            atoms[base] = atom
        elif atom.function not in ("factor", "spline"):
            atoms[base] = _raised(atom, atoms[base].power + atom.power)
    return tuple(atoms.values())


def _crossed(left: list[Term], right: list[Term]) -> list[Term]:
    limits.require(len(left) * len(right), 2 * limits.TERMS, "terms", "Leave some interactions out.")
    return _distinct(_times(a, b) for a in left for b in right)


def _spline_size(scanner: Scanner) -> int:
    if not scanner.take("[,;]"):
        return USUAL_SPLINE_SIZE
    size = int(scanner.take(r"[0-9]{1,3}") or 0)
    if size not in _SPLINE_SIZES:
        raise LogitError("A spline has from 2 to 10 degrees of freedom, as in spline(age, 4).")
    return size


def read_atom(scanner: Scanner) -> Atom:
    ahead = copy(scanner)
    column = ahead.known_header()
    if column and not (column.casefold() in _FUNCTIONS and ahead.rest.startswith("(")):  # a column "score"
        atom, scanner.at = Atom(column), ahead.at
    elif call := scanner.take(r"[a-z_]\w*\("):
        function = {"ln": "log"}.get(call[:-1].lower(), call[:-1].lower())
        if function not in _FUNCTIONS:
            raise LogitError(
                f"A model has no function {quoted(call[:-1])}. {suggestion(function, _FUNCTIONS)}"
            )
        atom = Atom(scanner.header(), function)
        if function == "spline":
            atom = replace(atom, size=_spline_size(scanner))
        if not scanner.take(r"\)"):
            raise scanner.error(f'")", since {function}() takes a column and no arithmetic')
    else:
        atom = Atom(scanner.header())
    if not scanner.take(r"\^|\*\*"):
        return atom
    power = scanner.take(r"[0-9]{1,3}(?![0-9.,])")
    if power is None:
        raise scanner.error("a whole power such as 2")
    return _raised(atom, int(power))


# Terms as they were typed. A list holds operands with a sign before each, to be worked from left to right.
Operand: TypeAlias = list[tuple[str, "Operand"]] | Atom | Literal[".", "1"]


def _steps(operand: Operand) -> Iterator[tuple[str, Operand]]:
    """Each operand within this one, at any depth, with its sign."""
    for sign, inner in operand if isinstance(operand, list) else ():
        yield sign, inner
        yield from _steps(inner)


def _expand(operand: Operand, dot: Sequence[str] | None) -> list[Term]:
    """An operand's terms, with the intercept as an empty one. `dot` is None if the model has no `.`."""
    if isinstance(operand, Atom):
        return [(operand,)]
    if isinstance(operand, str):
        return _distinct((Atom(name),) for name in dot or ()) if operand == "." else [()]
    terms: list[Term] = []
    for sign, inner in operand:
        more = _expand(inner, dot)
        if sign in ":×":
            terms = _crossed(terms, more)
        elif sign != "-":
            terms = _distinct([*terms, *more, *(_crossed(terms, more) if sign == "*" else ())])
        elif () in more:
            raise LogitError('A model always has an intercept. Take out the "- 1".')
        else:
            unwanted = set(map(frozenset, more))
            if dot is None and unwanted.isdisjoint(map(frozenset, terms)):
                raise LogitError(
                    f'The model takes out {quoted(terms_text(more))}, which is not in it. "-" removes a'
                    " term; for a difference, add a column to the data."
                )
            terms = [term for term in terms if frozenset(term) not in unwanted]
    return terms


def _read_expression(scanner: Scanner, depth: int, signs: Sequence[str] = _SIGNS) -> Operand:
    steps: list[tuple[str, Operand]] = []
    while sign := scanner.take(signs[0]) if steps else "+":
        operand = _read_expression(scanner, depth, signs[1:]) if signs[1:] else _read_primary(scanner, depth)
        steps.append((sign, operand))
    return steps


def _read_primary(scanner: Scanner, depth: int) -> Operand:
    if copy(scanner).known_header():
        return read_atom(scanner)
    if scanner.take(r"\("):
        limits.require(depth + 1, limits.NESTING, "nested brackets", "Write the terms out.")
        inner = _read_expression(scanner, depth + 1)
        if not scanner.take(r"\)"):
            raise scanner.error('")"')
        return inner
    if scanner.take(r"\.(?!\w)"):
        return "."
    if scanner.take(r"0(?![\w.])"):
        raise LogitError('A model always has an intercept. Take out the "0".')
    return "1" if scanner.take(r"1(?![\w.])") else read_atom(scanner)


def read_terms(
    scanner: Scanner, others: Sequence[str], admits: Callable[[str], bool] = lambda _: True
) -> tuple[Term, ...]:
    """The rest of the text as terms, main effects first.

    `.` stands for those `others` that it `admits`. A column that a minus takes out by name needs no check.
    """
    typed, dot = _read_expression(scanner, 0), None
    if scanner.rest:
        raise scanner.error("+, -, * or : between terms")
    if any(operand == "." for _, operand in _steps(typed)):
        removed = {term for sign, operand in _steps(typed) if sign == "-" for term in _expand(operand, [])}
        dot = [name for name in others if (Atom(name),) in removed or admits(name)]
    return tuple(sorted(filter(None, _expand(typed, dot)), key=len))


def read_outcome(scanner: Scanner) -> str | Condition:
    """The outcome, leaving the scanner at the terms, if there are any."""
    column = scanner.header()
    outcome = read_condition(scanner, column) if starts_comparison(scanner) else column
    if scanner.rest and not scanner.take(r"~(?= ?\S)"):
        raise scanner.error('"~" and then the predictors, as in chd ~ age + sex')
    return outcome
