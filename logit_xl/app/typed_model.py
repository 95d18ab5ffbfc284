"""The model's text as clicks change it. A `.` stays, so that suggestions can still leave columns out."""

from dataclasses import dataclass, replace
from itertools import product

from logit_xl.cells.table import Table
from logit_xl.language.model import Atom, ModelFormula, Term, read_outcome, read_terms, term_text
from logit_xl.language.scanner import Scanner, as_typed
from logit_xl.terms.choosing import why_no_data

_ANY = "\0"  # a column that only a `.` can bring in


def _holds(term: Term, name: str) -> bool:
    return any(atom.column == name for atom in term)


@dataclass(frozen=True)
class TypedModel:
    outcome: str  # as typed, and so perhaps a condition
    outcome_columns: tuple[str, ...]
    takes_the_rest: bool = True
    removed: tuple[str, ...] = ()  # from the rest
    terms: tuple[Term, ...] = ()  # that it names

    def __str__(self) -> str:
        named = list(map(term_text, self.terms))
        if not self.takes_the_rest:
            return f"{self.outcome} ~ {' + '.join(named) or 1}"
        steps = [*(f"- {as_typed(name)}" for name in self.removed), *(f"+ {term}" for term in named)]
        return f"{self.outcome} ~ . {' '.join(steps)}" if steps else self.outcome

    def atoms(self, name: str) -> list[Atom]:
        """The forms in which a column stands alone."""
        own = [term[0] for term in self.terms if len(term) == 1 and _holds(term, name)]
        return [Atom(name)] * (self.uses_bare(name) and Atom(name) not in own) + own or [Atom(name)]

    def uses_bare(self, name: str) -> bool:
        return self.takes_the_rest and name not in (*self.removed, *self.outcome_columns)

    def uses(self, name: str) -> bool:
        return self.uses_bare(name) or any(_holds(term, name) for term in self.terms)

    def partners(self, name: str) -> list[str]:
        """The columns that interact with this one."""
        found = (atom.column for term in self.terms if _holds(term, name) for atom in term)
        return [other for other in dict.fromkeys(found) if other != name]

    def unnamed(self, name: str) -> "TypedModel":
        """The model with no mention of a column."""
        removed = tuple(other for other in self.removed if other != name)
        return replace(self, removed=removed, terms=tuple(t for t in self.terms if not _holds(t, name)))

    def without(self, name: str) -> "TypedModel":
        rest = self.unnamed(name)
        return replace(rest, removed=(*rest.removed, name))

    def with_atoms(self, *atoms: Atom) -> "TypedModel":
        """The model with one column in these forms, in its interactions too."""
        name = atoms[0].column
        own = [term for term in self.terms if len(term) > 1 and _holds(term, name)]
        crossed = (tuple(new if old.column == name else old for old in t) for t in own for new in atoms)
        rest = self.unnamed(name) if Atom(name) in atoms else self.without(name)
        return replace(rest, terms=(*rest.terms, *((atom,) for atom in atoms), *dict.fromkeys(crossed)))

    def crossing(self, first: str, second: str) -> "TypedModel":
        both = self.with_atoms(*self.atoms(first)).with_atoms(*self.atoms(second)).uncrossing(first, second)
        return replace(both, terms=(*both.terms, *product(self.atoms(first), self.atoms(second))))

    def uncrossing(self, first: str, second: str) -> "TypedModel":
        return replace(
            self, terms=tuple(t for t in self.terms if not (_holds(t, first) and _holds(t, second)))
        )


def read_typed(text: str, table: Table) -> TypedModel:
    def terms_with(others: list[str]) -> tuple[Term, ...]:
        return read_terms(Scanner(rest, table.names, "model"), others)

    scanner = Scanner(text, table.names, "model")
    columns = tuple(ModelFormula(read_outcome(scanner), ()).outcome_columns)
    outcome = scanner.text[: scanner.at].rstrip("~ ")
    if not (rest := scanner.rest):
        return TypedModel(outcome, columns)
    named, others = terms_with([]), [name for name in dict.fromkeys(table.names) if name not in columns]
    if set(terms_with([_ANY])) - set(named) != {(Atom(_ANY),)}:  # there is no `.`, or it is in a product
        usable = [name for name in others if not why_no_data(table, name)]
        return TypedModel(outcome, columns, False, terms=terms_with(usable))
    taken = set(terms_with(others))
    return TypedModel(outcome, columns, True, tuple(n for n in others if (Atom(n),) not in taken), named)
