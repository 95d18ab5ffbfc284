"""What was learned from the data, so that other rows are encoded alike; and the rows so encoded."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from logit_xl import limits
from logit_xl.arrays import Floats, Integers, has_two_values, quantiles
from logit_xl.cells.columns import Column
from logit_xl.cells.table import Table
from logit_xl.cells.words import name_key
from logit_xl.choices import Choice, typed_option
from logit_xl.errors import LogitError, Question, counted, listed, quoted, suggestion
from logit_xl.language.model import Atom, ModelFormula, Term, factors_in, scores_in
from logit_xl.language.options import Options
from logit_xl.libraries import unique
from logit_xl.terms.pieces import Kind, Piece, Regressor
from logit_xl.terms.sample import Sample
from logit_xl.terms.scores import scored

_USUAL_POOL = 20


@dataclass(frozen=True, eq=False)
class Predictor:
    column: Column  # for its name and labels
    levels: tuple[float, ...] | None = None  # the values that a category takes, in order
    reference: float = 0.0

    @property
    def name(self) -> str:
        return self.column.name

    def shown(self, value: float) -> str | float:
        return self.column.shown(value)

    def require_level(self, value: float) -> None:
        if self.levels is not None and value not in self.levels:
            choices = listed((quoted(self.column.label(level)) for level in self.levels), last="or")
            raise LogitError(
                f"Column {quoted(self.name)} has no level {quoted(self.column.label(value))} in the rows"
                f" used. Choose from {choices}."
            )

    def coded(self, column: Column) -> Floats:
        """Another table's column, with our codes for its levels, and NaN for a new level."""
        if self.levels is None:
            return column.values
        seen, places = np.unique(column.values, return_inverse=True)
        codes = np.full(len(seen), np.nan)
        for k in np.flatnonzero(~np.isnan(seen)):
            label = column.label(seen[k])
            if self.column.levels is None:
                with suppress(LogitError):
                    codes[k] = self.column.value_of(label if column.levels else seen[k])
            elif self.column.has_level(label):
                codes[k] = self.column.value_of(label)
        return np.where(np.isin(codes, self.levels), codes, np.nan)[places]

    def encode(self, column: Column, table: Table, rows: Integers) -> Floats:
        """These rows of another table's column, with our codes for its levels. A new level is refused."""
        codes = self.coded(column)[rows]
        for row in rows[np.isnan(codes) & ~np.isnan(column.values[rows])][:1]:
            known = listed(quoted(self.column.label(level)) for level in self.levels or ())
            raise LogitError(
                table.place(column.name, row),
                f" holds {quoted(column.label(column.values[row]))}, a level that the model has not seen."
                f" It knows {known}.",
            )
        return codes


@dataclass(frozen=True, eq=False)
class Variable(Predictor):
    """A predictor whose column holds a sample's rows."""

    counts: Floats | None = None  # the cases in each row, where rows stand for several

    @cached_property
    def span(self) -> tuple[float, float]:
        return float(self.column.values.min()), float(self.column.values.max())

    @cached_property
    def two_valued(self) -> bool:
        return has_two_values(self.column.values)

    @property
    def is_category(self) -> bool:
        """Whether it is shown and set by its levels, as a flag of ones and zeros is too."""
        return self.levels is not None or self.two_valued

    def quantiles(self, *fractions: float) -> Floats:
        values = self.column.values
        return quantiles(
            values, np.ones(len(values)) if self.counts is None else self.counts, np.array(fractions)
        )


@dataclass(frozen=True, eq=False)
class Specification:
    """A model's terms, levels and knots. It holds no rows."""

    terms: tuple[Term, ...]
    predictors: Mapping[str, Predictor]
    regressors: tuple[Regressor, ...]  # the intercept first

    def frame(self, sample: Sample) -> "ModelFrame":
        """Other rows, such as a resample or a hold-out, encoded as the first were."""
        variables = {}
        for name, one in self.predictors.items():
            values = one.encode(sample.column(name), sample.table, sample.rows)
            variables[name] = Variable(
                replace(one.column, values=values), one.levels, one.reference, sample.counts
            )
        return ModelFrame(self, sample, variables)


@dataclass(frozen=True, eq=False)
class ModelFrame:
    specification: Specification
    sample: Sample
    variables: Mapping[str, Variable]

    @property
    def values(self) -> dict[str, Floats]:
        return {name: variable.column.values for name, variable in self.variables.items()}

    def variable(self, typed: str) -> Variable:
        for name, variable in self.variables.items():
            if name_key(typed) in (name_key(name), f"[{name_key(name)}]"):
                return variable
        if self.sample.table.has(typed):
            if (name := self.sample.table.name(typed)) in self.variables:  # typed by its label or code
                return self.variables[name]
            raise LogitError(
                f"Column {quoted(typed)} is not a predictor in this model. {suggestion('', self.variables)}"
            )
        raise LogitError(f"No column {quoted(typed)}. {suggestion(typed, self.variables)}")


def framed(
    terms: Sequence[Term], regressors: Sequence[Regressor], variables: Mapping[str, Variable], sample: Sample
) -> ModelFrame:
    """The sample's variables, with a specification that keeps their labels and none of their rows."""
    predictors = {}
    for name, one in variables.items():
        labels = Column(
            one.name, np.empty(0), one.column.levels, one.column.is_date, pooled=one.column.pooled
        )
        predictors[name] = Predictor(labels, one.levels, one.reference)
    return ModelFrame(Specification(tuple(terms), predictors, tuple(regressors)), sample, variables)


def _too_many_levels(formula: ModelFormula, sample: Sample, name: str, count: int) -> Question:
    problem = f"Column {quoted(name)} has {count:,} levels in {counted(sample.cases, 'row')}."
    if count > (most := limits.LEVELS):
        problem = f"Too many levels in column {quoted(name)}: {count:,}, and the limit is {most:,}."
    kept = tuple(term for term in formula.terms if all(atom.column != name for atom in term))
    choices = [Choice(str(replace(formula, terms=kept)), meaning=f"leave {quoted(name)} out")]
    sizes = np.bincount(np.unique(sample.used(name).values, return_inverse=True)[1], sample.counts)
    if 0 < np.count_nonzero(sizes >= _USUAL_POOL) < limits.most_levels(sample.cases):
        option = typed_option("pool", str(_USUAL_POOL), column=name)
        choices.append(Choice(options=option, meaning="merge its rare levels"))
    return Question(f"{problem} It may be an identifier or free text.", *choices, column=name)


def _variable(
    formula: ModelFormula, sample: Sample, name: str, as_category: bool, options: Options
) -> Variable:
    column, reference = sample.used(name), dict(options.references).get(name)
    if fewest := dict(options.pools).get(name):
        column = column.with_rare_pooled(sample.counts, fewest)
    if name in scores_in(formula.terms):
        column = scored(formula, column)
    if column.levels is None and not as_category:
        if reference is not None:
            raise LogitError(
                f"reference({name}) is for a category. Write factor({name}) in the model, or take it out."
            )
        return Variable(column, counts=sample.counts)
    levels = np.sort(unique(column.values))
    if len(levels) > limits.most_levels(sample.cases):
        raise _too_many_levels(formula, sample, name, len(levels))
    if all(atom.function == "score" for term in formula.terms for atom in term if atom.column == name):
        levels = np.arange(levels[0], levels[-1] + 1)  # its line passes through those that no row has
    base = float(levels[0]) if reference is None else column.value_of(reference)
    variable = Variable(column, tuple(levels.tolist()), base)
    variable.require_level(base)
    return variable


def spline_pieces(atom: Atom, variable: Variable) -> list[Piece]:
    """A natural cubic spline with its knots at evenly spaced quantiles of the cases."""
    knots = variable.quantiles(*np.linspace(0, 1, atom.size + 1)).tolist()
    if len(set(knots)) < len(knots):
        raise LogitError(
            f"Column {quoted(atom.column)} has too many tied values for {atom.text()}. Try a smaller spline,"
            " or a square."
        )
    pieces = [Piece(atom.column, f"{atom.text()} #1", of_spline=True)]
    for number, knot in enumerate(knots[:-2], 2):
        label, own_knots = f"{atom.text()} #{number}", (knots[0], knot, *knots[-2:])
        pieces.append(Piece(atom.column, label, "spline", knots=own_knots, of_spline=True))
    return pieces


def number_piece(atom: Atom) -> Piece:
    kinds: dict[str, Kind] = {"": "value", "log": "log", "sqrt": "sqrt", "score": "score"}
    return Piece(atom.column, atom.text(), kinds[atom.function], atom.power)


def level_piece(column: Column, level: float) -> Piece:
    return Piece(column.name, f"{column.name} = {column.label(level)}", "level", level=level)


def require_domain(piece: Piece, values: Floats, place: str | Sample) -> None:
    """Refuses values that have no log or root. `place` says where they come from, or is their sample."""
    if piece.kind == "log":
        wrong, needs = np.flatnonzero(values <= 0), "above zero"
    elif piece.kind == "sqrt":
        wrong, needs = np.flatnonzero(values < 0), "of zero or more"
    else:
        return
    if wrong.size:
        cell = place.table.place(piece.variable, place.rows[wrong[0]]) if isinstance(place, Sample) else place
        raise LogitError(
            cell, f" has the value {values[wrong[0]]:g}, but {piece.label} needs values {needs}."
        )


def _pieces(atom: Atom, variable: Variable, all_levels: bool, sample: Sample) -> list[Piece]:
    if variable.levels is not None and atom.function in ("", "factor") and atom.power == 1:
        wanted = [level for level in variable.levels if all_levels or level != variable.reference]
        return [level_piece(variable.column, level) for level in wanted or variable.levels]
    if variable.levels is not None and atom.function != "score":
        raise LogitError(
            f"Column {quoted(atom.column)} is a category, so the model cannot have {atom.text()}."
        )
    if atom.function == "spline":
        return spline_pieces(atom, variable)
    piece = number_piece(atom)
    require_domain(piece, variable.column.values, sample)
    return [piece]


def build(terms: Sequence[Term], variables: Mapping[str, Variable], sample: Sample) -> ModelFrame:
    """The terms' regressors. As in R, a category drops its reference where the term without it is there."""
    plain = [
        frozenset(replace(a, function="") if a.function == "factor" else a for a in term) for term in terms
    ]
    present = {frozenset(), *plain}
    regressors = [Regressor(())]
    for place, term in enumerate(terms):
        choices = [
            _pieces(atom, variables[atom.column], plain[place] - {Atom(atom.column)} not in present, sample)
            for atom in term
        ]
        size = len(regressors) - 1 + math.prod(map(len, choices))
        limits.require(
            size, limits.TERMS, "terms, counting each level", "Leave some out, or merge rare levels."
        )
        regressors += [Regressor(pieces, place) for pieces in product(*choices)]
    used = {atom.column: variables[atom.column] for term in terms for atom in term}
    return framed(terms, regressors, used, sample)


def learn(formula: ModelFormula, sample: Sample, options: Options) -> ModelFrame:
    if formula.outcome in dict(options.references) and not sample.levels:
        raise LogitError(
            f"The option reference({formula.outcome}) names the outcome, which is not a predictor. "
            "Take it out, and say which value is the event with the option event=…."
        )
    factors = factors_in(formula.terms) | options.categories
    factors |= {name for name in formula.predictors if sample.table.raw(name).declared_levels}
    variables = {
        name: _variable(formula, sample, name, name in factors, options) for name in formula.predictors
    }
    frame = build(formula.terms, variables, sample)
    size = len(frame.specification.regressors)
    if sample.levels:
        others = len(sample.levels.labels) - 1
        size = size * others if options.family == "multinomial" else size + others - 1
        limits.require(size, limits.TERMS, "terms, counting each level", "Merge some levels of the outcome.")
    if size > sample.cases:
        raise LogitError(
            f"The model has more terms ({size:,}, counting the intercept and each level) than rows "
            f"({sample.cases:,.0f}). Use fewer predictors, or more rows."
        )
    limits.require(len(sample) * size**2, limits.FIT_WORK, "rows × terms²", "Use fewer terms or rows.")
    return frame
